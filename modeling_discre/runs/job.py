"""What is done to one batch of posts. The same code runs in this process and on a cluster's workers."""

import hashlib
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ..cascade import AUTO, CAREFUL, FAST
from ..formats.languages import ANY, ENGLISH, foreign_error, foreign_language, is_english_only, skips_foreign
from ..formats.outputs import CSV_VERSION, FORMAT_VERSION, encoding, groups, own_words, results, schema
from ..formats.outputs.counts import Counts
from ..formats.posts import Posts
from ..loading import BUNDLED, checkpoint_path, is_cascade
from ..models.shared.batching import collector_paused
from ..models.shared.selection import Selection, parser_senses
from ..view.html import MOST_POSTS, render_posts
from .measured import model_record
from .training_texts import TRAINING_FACTS, training_texts

# A piece of output is bytes by the name of the file that they are appended to.
DATA, SUMS, ROWS, SKIPPED, SHARD = "data", "sums", "rows.csv", "skipped.jsonl", "shard"
RECORDS = "records"  # the form of a job whose records go to a caller, not to a file
_NOT_THE_MODEL = (TRAINING_FACTS, "trainer_state.json")
_batches_here = count()  # those that this process has worked on


@dataclass(frozen=True)
class Job:
    command: str  # parse or embed
    form: str  # jsonl, csv, parquet, shards, npy, html or RECORDS
    level: str | None = None  # for embed: message or relation
    grouped: bool = False
    selection: Selection = Selection()
    language: str | None = None  # as --language gives it
    named_columns: bool = False
    all_rows: bool = False

    def skips_foreign(self, model: "ModelFacts") -> bool:
        return skips_foreign(self.language, model.english_only)

    def outcomes(self, model: "ModelFacts") -> groups.GroupOutcomes:
        return groups.GroupOutcomes(model.classes, model.senses, self.selection.senses, model.labelled)

    @property
    def reads_quotations(self) -> bool:
        """A text's own vector is of the whole text."""
        return self.all_rows or (self.level == "message" and not self.grouped)


@dataclass(frozen=True)
class ModelFacts:
    fingerprint: str
    classes: list[str]
    dimension: int | None  # of the vectors, if the job has any
    senses: list[str] = field(default_factory=list)  # every label, at every level
    labelled: bool = False  # the classes are a fine-tuned classifier's own labels
    dimension_names: list[str] = field(default_factory=list)  # if the job asks for them
    english_only: bool = True
    names_model: bool = False  # each record says which of two models gave it
    training: dict[str, Any] = field(default_factory=dict)  # what tells the texts that a user trained it on
    record: dict[str, Any] = field(default_factory=dict)  # its name and measured accuracy


@dataclass
class Piece:
    """The output of one batch."""

    streams: dict[str, bytes]
    counts: Counts
    digest: str
    fraction_read: float | None
    records: list[results.Record] = field(default_factory=list)  # for the form RECORDS


def checkpoint_fingerprint(checkpoint: str | Path) -> str:
    """A hash of the weights, configuration and vocabulary of a bundled model, a checkpoint folder or a Hub id."""
    if is_cascade(checkpoint):
        both = "".join(checkpoint_fingerprint(BUNDLED[name]) for name in (FAST, CAREFUL))
        return hashlib.sha256(both.encode()).hexdigest()[:16]
    folder = Path(checkpoint_path(checkpoint) if checkpoint in BUNDLED else checkpoint)
    if not folder.is_dir():
        from transformers.utils import cached_file

        folder = Path(cached_file(str(checkpoint), "config.json")).parent
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.suffix in (".safetensors", ".json", ".txt") and path.name not in _NOT_THE_MODEL:
            with path.open("rb") as file:
                digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def model_fingerprint(model: Any) -> str:
    """Of a model that is named or loaded."""
    if is_cascade(model):
        return checkpoint_fingerprint(AUTO)
    return checkpoint_fingerprint(
        model.model.name_or_path if hasattr(model, "embed_relations") else checkpoint_path(model)
    )


def _dimension_names(parser: Any, job: Job, dimension: int) -> list[str]:
    names = getattr(parser.model.config, f"{job.level}_feature_names", ())
    if len(set(names)) != dimension:
        raise ValueError("This model has no names for its dimensions. Leave out --named-columns.")
    return list(names)


def describe_model(parser: Any, job: Job, checkpoint: str | Path | None = None) -> ModelFacts:
    """Asks the model about one pair, so that even an empty output has the right columns."""
    pair = [("It rained", "so we stayed in")]
    if is_cascade(parser) and job.command != "embed":
        fast = describe_model(parser.fast, job)
        return replace(fast, fingerprint=checkpoint_fingerprint(AUTO), names_model=True, record={"name": AUTO})
    (record,), vectors = parser.embed_relations(pair)
    if job.level == "message":
        vectors = parser.embed(pair)
    classes = list(record["relations"][0]["classes"])
    senses = parser_senses(parser)
    job.selection.check(senses)
    return ModelFacts(
        fingerprint := model_fingerprint(checkpoint or parser),
        classes,
        vectors.shape[1] if job.command == "embed" else None,
        senses,
        labelled="scores" in record,
        dimension_names=_dimension_names(parser, job, vectors.shape[1]) if job.named_columns else [],
        english_only=is_english_only(parser.model.config),
        training=training_texts(parser.model.name_or_path),
        record=model_record(parser.model.name_or_path, fingerprint),
    )


def output_facts(job: Job, model: ModelFacts) -> dict[str, Any]:
    """What every output records about itself."""
    is_saved_parse = job.command == "parse" and job.form != "html" and not job.grouped
    language = ENGLISH if job.skips_foreign(model) else ANY if model.english_only else None
    return {
        "format_version": CSV_VERSION if is_saved_parse and job.form == "csv" else FORMAT_VERSION,
        "command": job.command,
        "level": job.level,
        "grouped": job.grouped,
        "fingerprint": model.fingerprint,
        **({"senses": model.senses} if job.level != "message" else {}),
        **({"selection": asdict(job.selection)} if job.selection else {}),
        **({"language": language} if language else {}),
        **({"all_rows": True} if job.all_rows else {}),
        **({"training": model.training} if model.training and is_saved_parse else {}),
        **({"model": model.record} if is_saved_parse else {}),
        **({"named_columns": True} if job.named_columns else {}),
    }


def digest_posts(posts: Posts) -> str:
    content = posts.ids, posts.texts, posts.kept, sorted(posts.errors), posts.id_type, posts.kept_types
    return hashlib.sha256(repr(content).encode()).hexdigest()


def encode_table(table: pa.Table, job: Job, model: ModelFacts, first: bool) -> dict[str, bytes]:
    if job.form == "jsonl":
        return {DATA: encoding.encode_records(table.to_pylist())}
    if job.form == "csv":
        if job.command == "parse" and not job.grouped:
            table = encoding.offsets_for_csv(table, schema.TABLE_OFFSETS)
        return {DATA: encoding.encode_csv(table, first, model.dimension, model.dimension_names)}
    if job.form == "shards":
        return {SHARD: encoding.encode_parquet(table, output_facts(job, model))}
    if job.form == "npy":
        # The header is filled in last, so that a part can't be loaded.
        header = bytes(len(encoding.npy_header(0, model.dimension or 0)) if first else 0)
        vectors = results.vector_matrix(table, model.dimension or 0).astype("<f4", copy=False)
        return {DATA: header + vectors.tobytes(), ROWS: encoding.encode_csv(table.drop_columns("embedding"), first)}
    return {DATA: encoding.encode_arrow(table)}


def _selected(record: results.Record, selection: Selection) -> results.Record:
    """A classifier's labels for a whole text are chosen as its relations would be."""
    record = selection.apply(record)
    if labels := results.text_labels(record):
        by_label = replace(selection, explicit_only=False)
        kept = [name for name in labels if by_label.keeps({"sense": name, "score": record["scores"][name]})]
        best = next(iter(kept), None)
        record |= {"labels": kept, "label": best, "score": record["scores"].get(best)}
    return record


class _Batch(NamedTuple):
    """Posts as the model is to read them."""

    posts: Posts  # a skipped one is empty, and the others lack what they quote
    quoting: dict[int, str]  # the whole text of each that quotes
    counts: Counts

    def complete(self, records: list[results.Record]) -> list[results.Record]:
        own_words.restore_quotations(records, self.quoting)
        results.blank_skipped(self.posts, records)
        self.counts.count_relations(records)
        return records

    def losses(self, job: Job) -> np.ndarray:
        """For a grouped output."""
        losses = groups.post_losses(self.posts, job.all_rows)
        names = list(own_words.LOSSES)
        self.counts.left_out.update(names[loss] for loss in losses[losses > own_words.UNREADABLE])
        return losses


def _records(parser: Any, job: Job, batch: _Batch) -> list[results.Record]:
    texts = batch.posts.texts
    records = parser(texts, explicit_only=True) if job.selection.explicit_only else parser(texts)  # a shorter way
    return batch.complete([_selected(record, job.selection) for record in records] if job.selection else records)


def _parse(parser: Any, job: Job, model: ModelFacts, batch: _Batch) -> pa.Table | bytes:
    posts, records = batch.posts, _records(parser, job, batch)
    if job.grouped:
        return groups.class_sums(posts, batch.losses(job), records, job.outcomes(model))
    if job.form == "jsonl":
        return encoding.encode_records(results.joined_records(posts, records))
    if job.form == "html":
        shown = results.joined_records(posts, records)[: max(MOST_POSTS - posts.start, 0)]
        return render_posts(shown, model.classes).encode(errors="backslashreplace")
    return results.relation_table(posts, records, model.classes, model.labelled, model.names_model)


def _embed(parser: Any, job: Job, model: ModelFacts, batch: _Batch) -> pa.Table:
    posts = batch.posts
    if job.level == "relation":
        records, vectors = parser.embed_relations(posts.texts)
        if job.selection:
            vectors = vectors[[job.selection.keeps(found) for record in records for found in record["relations"]]]
            records = list(map(job.selection.apply, records))
        batch.complete(records)
    else:
        records, vectors = None, parser.embed(posts.texts)
    vectors = vectors.reshape(len(vectors), model.dimension)
    if job.grouped:
        return groups.vector_sums(posts, batch.losses(job), records, vectors)
    if records is None:
        return results.message_vector_table(posts, vectors)
    return results.relation_vector_table(posts, records, vectors)


def _screen(posts: Posts, job: Job, model: ModelFacts) -> _Batch:
    """Counts the texts, and sets aside their quotations and those in other languages."""
    counts, texts, errors, quoting = Counts(len(posts.texts)), list(posts.texts), dict(posts.errors), {}
    skipping = job.skips_foreign(model)
    for position, text in enumerate(posts.whole_texts()):
        counts.empty += not text.strip() and position not in errors
        is_pair = isinstance(texts[position], tuple)
        own = text if job.reads_quotations or is_pair else own_words.without_quotations(text)
        if skipping and (language := foreign_language(own)):
            counts.languages[language] += 1
            texts[position], errors[position] = "", foreign_error(language)
        elif own != text:
            texts[position], quoting[position] = own, text
    counts.skipped = len(errors)
    return _Batch(replace(posts, texts=texts, errors=dict(sorted(errors.items()))), quoting, counts)


@collector_paused()
def work(parser: Any, job: Job, model: ModelFacts, posts: Posts) -> Piece:
    if next(_batches_here) % 4 == 3:  # what batches free piles up in pieces, but taking it anew for each would be slow
        pa.default_memory_pool().release_unused()
    digest = digest_posts(posts)
    batch = _screen(posts, job, model)
    posts, counts = batch.posts, batch.counts
    if job.form == RECORDS:
        records = _records(parser, job, batch)
        records = [record | {"id": row_id} for record, row_id in zip(records, posts.ids, strict=True)]
        return Piece({}, counts, digest, posts.fraction_read, records)
    result = (_parse if job.command == "parse" else _embed)(parser, job, model, batch)
    if isinstance(result, bytes):
        streams = {DATA: result}
    elif job.grouped:
        streams = {SUMS: encoding.encode_arrow(result)}
    else:
        streams = encode_table(result, job, model, first=posts.number == 0)
        counts.long_cells = encoding.count_long_cells(result) if job.form == "csv" else 0
    if counts.skipped:
        streams[SKIPPED] = encoding.encode_records(
            {"position": posts.start + position, "id": posts.ids[position], "error": error}
            for position, error in posts.errors.items()
        )
    return Piece(streams, counts, digest, posts.fraction_read)
