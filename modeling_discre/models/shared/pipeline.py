"""The `discourse-relations` pipeline. It serves any model that keeps the contract in documents.py."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.utils.data import Dataset
from tqdm.auto import tqdm
from transformers import Pipeline

from .annotating import Annotator
from .batching import batches, collector_paused, in_threads, like_texts, text_size, worker_count
from .documents import Document, LabelsPresetPairs, RelationPrediction, Text
from .labels import MULTI_LABEL, LabelPrediction, label_unit, own_labels
from .records import Record, make_records
from .selection import Selection, parser_senses
from .windows import LONGEST_TEXT, read_in_windows

CHUNK_TEXTS = 4096  # texts taken from a generator at a time
NEVER_CUT = "max_length is ignored: this model reads a text of any length whole."


def as_text(item: Any, position: int = 0) -> Text:
    """A text or a pair of arguments, from any of the forms that the pipeline takes."""
    if isinstance(item, Mapping) and "text" in item:
        item = item["text"] if item.get("text_pair") is None else (item["text"], item["text_pair"])
    if isinstance(item, str):
        return item
    if isinstance(item, tuple | list | np.ndarray) and len(item) == 2 and all(isinstance(part, str) for part in item):
        return item[0], item[1]
    raise ValueError(
        f"Input {position} is {item!r:.80}, which is not text. Give a string, an (arg1, arg2) tuple or "
        '{"text": ..., "text_pair": ...}. For a table with empty cells, use column.fillna("").'
    )


def _is_single(inputs: Any) -> bool:
    pair = isinstance(inputs, tuple) and len(inputs) == 2 and all(isinstance(part, str) for part in inputs)
    return pair or isinstance(inputs, str | bytes | Mapping) or not isinstance(inputs, Iterable | Dataset)


class DiscourseRelationsPipeline(Pipeline):
    """Finds the discourse relations in texts, or names the relation between two given arguments.

    A string, an `(arg1, arg2)` tuple or `{"text": ..., "text_pair": ...}` gives one record. A list or a column gives
    a list of records. A generator, a `KeyDataset` or a `KeyPairDataset` gives a generator. `batch_size` caps the texts
    in a batch. `truncation` and `padding` are accepted and change nothing, since every text is read whole.

    `sense`, `min_score` and `explicit_only` choose among the relations, as the commands' options of those names do.
    They may be given to `pipeline` or to a call.
    """

    _load_processor = True
    _load_tokenizer = _load_image_processor = _load_video_processor = _load_feature_extractor = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if hasattr(self.processor, "to"):
            self.processor.to(self.device)

    @property
    def labels(self) -> list[str] | None:
        """A fine-tuned classifier's own labels, or None for a model that gives PDTB senses."""
        return own_labels(self.model.config) if type(self.model).__name__.endswith("SequenceClassification") else None

    @property
    def label_unit(self) -> str | None:
        """Whether those labels are of a "text" or of a "pair"."""
        return label_unit(self.model.config) if self.labels else None

    @property
    def multi_label(self) -> bool:
        """Whether a text may have several of those labels, or none."""
        return bool(self.labels) and self.model.config.problem_type == MULTI_LABEL

    def _sanitize_parameters(
        self, truncation: Any = None, padding: Any = None, max_length: int | None = None, **choices: Any
    ) -> tuple[dict, dict, dict]:
        if unknown := [name for name in choices if name not in ("sense", "min_score", "explicit_only")]:
            raise TypeError(f"The discourse-relations pipeline has no option {', '.join(unknown)}.")
        if max_length:
            warnings.warn(NEVER_CUT, stacklevel=3)
        return {}, {}, choices

    @cached_property
    def _senses(self) -> list[str]:
        return parser_senses(self)

    def _selection(self, options: dict[str, Any]) -> Selection:
        selection = Selection.from_options(**self._postprocess_params | self._sanitize_parameters(**options)[2])
        if selection.senses:
            selection.check(self._senses)
        return selection

    def get_inference_context(self) -> Any:
        return torch.inference_mode

    def preprocess(self, input_: list[Document]) -> Any:
        return self.processor.collate(input_)

    def _forward(self, input_tensors: Any, documents: Sequence[Document] = (), only: str = "") -> dict[str, Any]:
        """`only` is "records", "explicit" or "messages" where no more is needed. A model may have a shorter way."""
        parse = getattr(type(self.model), "parse", LabelsPresetPairs.parse)  # a checkpoint's own code may lack it
        for way in ("records", only) if only == "explicit" else (only,):
            parse = getattr(type(self.model), f"parse_for_{way}", parse)
        return vars(parse(self.model, documents, **input_tensors))

    def postprocess(self, model_outputs: dict[str, Any]) -> RelationPrediction:
        return (LabelPrediction if "label_unit" in model_outputs else RelationPrediction)(**model_outputs)

    def _read_window(self, text: Text, relation_vectors: bool) -> tuple[Document, RelationPrediction]:
        batch = self.processor.prepare([text])
        prediction = self.run_single(batch, {}, {"documents": batch}, {})
        if not relation_vectors:  # those of all a text's windows can take a gigabyte
            prediction.relation_embeddings = prediction.relation_embeddings[..., :0].clone()
        return batch[0], prediction

    def _predict(
        self, texts: list[Text], batch_size: int | None = None, relation_vectors: bool = False, only: str = ""
    ) -> Iterator[tuple[list[int], list[Document], RelationPrediction]]:
        """Batches are made here: the stock batching pads one text at a time, and can't sort by length."""
        read = partial(self._read_window, relation_vectors=relation_vectors)
        if self.model.training:  # switching visits every module, which takes as long as reading a post
            self.model.eval()
        longest = getattr(self.processor, "longest_text", LONGEST_TEXT)

        def work(group: list[int]) -> list[tuple[list[int], list[Document], RelationPrediction]]:
            done = []
            for index in (i for i in group if text_size(texts[i]) > longest):
                maxima = getattr(self.model.config, "message_maxima", None)
                document, prediction = read_in_windows(texts[index], read, longest, maxima)
                done.append(([index], [document], prediction))
            group = [i for i in group if text_size(texts[i]) <= longest]
            documents = self.processor.prepare([texts[i] for i in group]) if group else []
            for indices in batches(documents, batch_size or self._batch_size):
                batch = [documents[i] for i in indices]
                prediction = self.run_single(batch, {}, {"documents": batch, "only": only}, {})
                done.append(([group[i] for i in indices], batch, prediction))
            return done

        threaded = self.device.type == "cpu" and getattr(self.processor, "thread_safe", False)
        workers = worker_count(texts) if threaded else 1
        return chain.from_iterable(in_threads(work, like_texts(texts), workers))

    @collector_paused()
    def _records(self, texts: list[Text], batch_size: int | None, only: str = "records") -> dict[int, Record]:
        records: dict[int, Record] = {}
        for indices, documents, prediction in self._predict(texts, batch_size, only=only):
            records.update(zip(indices, make_records(documents, prediction)[0], strict=True))
        return records

    def _parse(self, inputs: Iterable[Any], batch_size: int | None, selection: Selection) -> Iterator[Record]:
        numbered, first = enumerate(inputs), 0
        choose = selection.apply if selection else dict
        while texts := [as_text(item, position) for position, item in islice(numbered, CHUNK_TEXTS)]:
            records = self._records(texts, batch_size, "explicit" if selection.explicit_only else "records")
            yield from ({"id": first + i, **choose(records[i])} for i in range(len(texts)))
            first += len(texts)

    def __call__(
        self, inputs: Any, *, batch_size: int | None = None, num_workers: int | None = None, **options: Any
    ) -> Any:
        selection = self._selection(options)
        if _is_single(inputs):
            return next(self._parse([inputs], batch_size, selection))
        rows = _rows(inputs)
        records = self._parse(rows, batch_size, selection)
        return records if isinstance(rows, Iterator) else list(records)

    def annotate(
        self, data: Any, column: str = "text", *, pair_column: str | None = None, prefix: str = "", **options: Any
    ) -> Any:
        """A copy of a dataset or a pandas frame, with each row's `arguments` and `relations` as further columns.

        >>> parse.annotate(load_dataset("csv", data_files="posts.csv"), column="body", sense="Cause")

        Args:
            pair_column: Holds second arguments, so that each row is a given pair.
            prefix: Is put before the names of the new columns.
            options: `batch_size`, `sense`, `min_score` and `explicit_only`, as in a call.
        """
        self([], **options)  # refuses a wrong option before a lazy dataset is read
        example = self._records([("It rained", "so we stayed in")], None)[0]
        columns = [column, pair_column] if pair_column else [column]
        return Annotator(partial(self, **options), example, columns, prefix)(data)

    def encode(
        self,
        texts: Any,
        batch_size: int | None = None,
        *,
        normalize_embeddings: bool = False,
        show_progress_bar: bool | None = None,
        convert_to_numpy: bool = True,
        convert_to_tensor: bool = False,
    ) -> Any:
        """The message vectors, as sentence-transformers gives them: [texts, dimension], or [dimension] for one text."""
        inputs = _as_texts(texts)
        with tqdm(total=len(inputs), desc="Encoding", unit=" texts", disable=not show_progress_bar) as bar:
            vectors = torch.from_numpy(self._messages(inputs, batch_size, bar.update))
        if normalize_embeddings:
            vectors = torch.nn.functional.normalize(vectors)
        vectors = vectors[0] if _is_single(texts) else vectors
        return vectors.to(self.device) if convert_to_tensor or not convert_to_numpy else vectors.numpy()

    def embed(self, inputs: Any) -> np.ndarray:
        """The message vectors, [texts, dimension]. A single text counts as a list of one."""
        return self._messages(_as_texts(inputs))

    def _messages(
        self, texts: list[Text], batch_size: int | None = None, advance: Callable[[int], Any] = lambda _: None
    ) -> np.ndarray:
        vectors = None
        for indices, _, prediction in self._predict(texts or [("", "")], batch_size, only="messages"):
            batch = prediction.message_embeddings.float().numpy()
            if vectors is None:
                vectors = np.empty((len(texts) or 1, batch.shape[1]), np.float32)
            vectors[indices] = batch
            advance(len(indices))
        assert vectors is not None
        return vectors[: len(texts)]

    def embed_relations(self, inputs: Any) -> tuple[list[Record], np.ndarray]:
        """The records, and a vector for each of their relations in the same order: [relations, dimension]."""
        texts = _as_texts(inputs)
        records: dict[int, Record] = {}
        vectors: dict[int, np.ndarray] = {}
        for indices, documents, prediction in self._predict(texts or [("", "")], relation_vectors=True):
            batch = prediction.relation_embeddings.float().numpy()
            for index, rows, record, kept in zip(indices, batch, *make_records(documents, prediction), strict=True):
                records[index], vectors[index] = {"id": index, **record}, rows[kept]
        order = range(len(texts))
        return [records[i] for i in order], np.concatenate([vectors[0][:0], *(vectors[i] for i in order)])

    def save_pretrained(self, save_directory: str | Path, **kwargs: Any) -> None:
        """The stock method leaves out the processor, and records a path of this machine."""
        self.model.save_pretrained(save_directory, **kwargs)
        self.processor.save_pretrained(save_directory)


def _rows(inputs: Any) -> Iterable[Any]:
    if hasattr(inputs, "columns"):  # iterating over a data frame would parse its column names
        raise ValueError('Give one column of the table, such as table["text"], or a list of (arg1, arg2) tuples.')
    if isinstance(inputs, Dataset) and not isinstance(inputs, Iterable):  # it has only a length and items
        return (inputs[index] for index in range(len(inputs)))  # type: ignore[arg-type]
    return inputs


def _as_texts(inputs: Any) -> list[Text]:
    return [as_text(item, position) for position, item in enumerate([inputs] if _is_single(inputs) else _rows(inputs))]
