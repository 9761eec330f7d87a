"""The `discourse-relations` pipeline. It serves any model that keeps the contract in documents.py."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from transformers import Pipeline

from .batching import batches, in_threads, like_texts, worker_count
from .documents import Document, LabelsPresetPairs, RelationPrediction, Text
from .records import Record, make_records

CHUNK_TEXTS = 4096  # texts taken from a generator at a time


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
    return pair or isinstance(inputs, str | bytes | Mapping) or not isinstance(inputs, Iterable)


class DiscourseRelationsPipeline(Pipeline):
    """Finds the discourse relations in texts, or names the relation between two given arguments.

    A string, an `(arg1, arg2)` tuple or `{"text": ..., "text_pair": ...}` gives one record. A list or a column gives
    a list of records, and a generator gives a generator. `batch_size` caps the texts in a batch.
    """

    _load_processor = True
    _load_tokenizer = _load_image_processor = _load_video_processor = _load_feature_extractor = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if hasattr(self.processor, "to"):
            self.processor.to(self.device)

    def _sanitize_parameters(self, **parameters: Any) -> tuple[dict, dict, dict]:
        if parameters:
            raise TypeError(f"The discourse-relations pipeline has no option {', '.join(parameters)}.")
        return {}, {}, {}

    def preprocess(self, input_: list[Document]) -> Any:
        return self.processor.collate(input_)

    def _forward(self, input_tensors: Any, documents: Sequence[Document] = ()) -> dict[str, Any]:
        parse = getattr(type(self.model), "parse", LabelsPresetPairs.parse)  # a checkpoint's own code may lack it
        return vars(parse(self.model, documents, **input_tensors))

    def postprocess(self, model_outputs: dict[str, Any]) -> RelationPrediction:
        return RelationPrediction(**model_outputs)

    def _predict(
        self, texts: list[Text], batch_size: int | None = None
    ) -> Iterator[tuple[list[int], list[Document], RelationPrediction]]:
        """Batches are made here: the stock batching pads one text at a time, and can't sort by length."""
        self.model.eval()

        def work(group: list[int]) -> list[tuple[list[int], list[Document], RelationPrediction]]:
            documents, done = self.processor.prepare([texts[i] for i in group]), []
            for indices in batches(documents, batch_size or self._batch_size):
                batch = [documents[i] for i in indices]
                done.append(([group[i] for i in indices], batch, self.run_single(batch, {}, {"documents": batch}, {})))
            return done

        threaded = self.device.type == "cpu" and getattr(self.processor, "thread_safe", False)
        workers = worker_count(texts) if threaded else 1
        return chain.from_iterable(in_threads(work, like_texts(texts), workers))

    def _parse(self, inputs: Iterable[Any], batch_size: int | None) -> Iterator[Record]:
        numbered, first = enumerate(inputs), 0
        while texts := [as_text(item, position) for position, item in islice(numbered, CHUNK_TEXTS)]:
            records: dict[int, Record] = {}
            for indices, documents, prediction in self._predict(texts, batch_size):
                records.update(zip(indices, make_records(documents, prediction)[0], strict=True))
            yield from ({"id": first + i, **records[i]} for i in range(len(texts)))
            first += len(texts)

    def __call__(self, inputs: Any, *, batch_size: int | None = None, num_workers: int | None = None) -> Any:
        if _is_single(inputs):
            return next(self._parse([inputs], batch_size))
        records = self._parse(_rows(inputs), batch_size)
        return records if isinstance(inputs, Iterator) else list(records)

    def embed(self, inputs: Any) -> np.ndarray:
        """The message vectors, [texts, dimension]. A single text counts as a list of one."""
        texts = _as_texts(inputs)
        vectors = None
        for indices, _, prediction in self._predict(texts or [("", "")]):
            batch = prediction.message_embeddings.float().numpy()
            if vectors is None:
                vectors = np.empty((len(texts) or 1, batch.shape[1]), np.float32)
            vectors[indices] = batch
        assert vectors is not None
        return vectors[: len(texts)]

    def embed_relations(self, inputs: Any) -> tuple[list[Record], np.ndarray]:
        """The records, and a vector for each of their relations in the same order: [relations, dimension]."""
        texts = _as_texts(inputs)
        records: dict[int, Record] = {}
        vectors: dict[int, np.ndarray] = {}
        for indices, documents, prediction in self._predict(texts or [("", "")]):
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
    return inputs


def _as_texts(inputs: Any) -> list[Text]:
    return [as_text(item, position) for position, item in enumerate([inputs] if _is_single(inputs) else _rows(inputs))]
