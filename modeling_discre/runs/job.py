"""What is done to one batch of posts. The same code runs in this process and on a cluster's workers."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..formats.outputs import FORMAT_VERSION, encoding, groups, results
from ..formats.outputs.counts import Counts
from ..formats.posts import Posts
from ..view.html import MOST_POSTS, render_posts

# A piece of output is bytes by the name of the file that they are appended to.
DATA, SUMS, ROWS, SKIPPED, SHARD = "data", "sums", "rows.csv", "skipped.jsonl", "shard"
_NOT_THE_MODEL = ("training_facts.json", "trainer_state.json")


@dataclass(frozen=True)
class Job:
    command: str  # parse or embed
    form: str  # jsonl, csv, parquet, shards, npy or html
    level: str | None = None  # for embed: message or relation
    grouped: bool = False


@dataclass(frozen=True)
class ModelFacts:
    fingerprint: str
    classes: list[str]
    dimension: int | None  # of the vectors, if the job has any


@dataclass
class Piece:
    """The output of one batch."""

    streams: dict[str, bytes]
    counts: Counts
    digest: str
    fraction_read: float | None


def checkpoint_fingerprint(checkpoint: str | Path) -> str:
    """A hash of the weights, configuration and vocabulary of a checkpoint folder or Hub id."""
    folder = Path(checkpoint)
    if not folder.is_dir():
        from transformers.utils import cached_file

        folder = Path(cached_file(str(checkpoint), "config.json")).parent
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.suffix in (".safetensors", ".json", ".txt") and path.name not in _NOT_THE_MODEL:
            with path.open("rb") as file:
                digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def describe_model(parser: Any, job: Job) -> ModelFacts:
    """Asks the model about one pair, so that even an empty output has the right columns."""
    pair = [("It rained", "so we stayed in")]
    (record,), vectors = parser.embed_relations(pair)
    if job.level == "message":
        vectors = parser.embed(pair)
    return ModelFacts(
        checkpoint_fingerprint(parser.model.name_or_path),
        list(record["relations"][0]["classes"]),
        vectors.shape[1] if job.command == "embed" else None,
    )


def output_facts(job: Job, model: ModelFacts) -> dict[str, Any]:
    """What every output records about itself."""
    return {
        "format_version": FORMAT_VERSION,
        "command": job.command,
        "level": job.level,
        "grouped": job.grouped,
        "fingerprint": model.fingerprint,
    }


def digest_posts(posts: Posts) -> str:
    content = posts.ids, posts.texts, posts.kept, sorted(posts.errors), posts.id_type, posts.kept_types
    return hashlib.sha256(repr(content).encode()).hexdigest()


def encode_table(table: pa.Table, job: Job, model: ModelFacts, first: bool) -> dict[str, bytes]:
    if job.form == "jsonl":
        return {DATA: encoding.encode_records(table.to_pylist())}
    if job.form == "csv":
        return {DATA: encoding.encode_csv(table, first, model.dimension)}
    if job.form == "shards":
        return {SHARD: encoding.encode_parquet(table, output_facts(job, model))}
    if job.form == "npy":
        header = bytes(encoding.NPY_HEADER_BYTES if first else 0)  # filled in last, so that a part can't be loaded
        vectors = results.vector_matrix(table, model.dimension or 0).astype("<f4", copy=False)
        return {DATA: header + vectors.tobytes(), ROWS: encoding.encode_csv(table.drop_columns("embedding"), first)}
    return {DATA: encoding.encode_arrow(table)}


def _parse(parser: Any, job: Job, model: ModelFacts, posts: Posts, counts: Counts) -> pa.Table | bytes:
    records = parser(posts.texts)
    counts.count_relations(records)
    if job.grouped:
        return groups.class_sums(posts, records, model.classes)
    if job.form == "jsonl":
        return encoding.encode_records(results.joined_records(posts, records))
    if job.form == "html":
        shown = results.joined_records(posts, records)[: max(MOST_POSTS - posts.start, 0)]
        return render_posts(shown, model.classes).encode(errors="backslashreplace")
    return results.relation_table(posts, records, model.classes)


def _embed(parser: Any, job: Job, model: ModelFacts, posts: Posts, counts: Counts) -> pa.Table:
    if job.level == "relation":
        records, vectors = parser.embed_relations(posts.texts)
        counts.count_relations(records)
    else:
        records, vectors = None, parser.embed(posts.texts)
    vectors = vectors.reshape(len(vectors), model.dimension)
    if job.grouped:
        return groups.vector_sums(posts, records, vectors)
    if records is None:
        return results.message_vector_table(posts, vectors)
    return results.relation_vector_table(posts, records, vectors)


def work(parser: Any, job: Job, model: ModelFacts, posts: Posts) -> Piece:
    skipped = len(posts.errors)
    counts = Counts(len(posts.texts), sum(not text.strip() for text in posts.texts) - skipped, skipped)
    result = (_parse if job.command == "parse" else _embed)(parser, job, model, posts, counts)
    if isinstance(result, bytes):
        streams = {DATA: result}
    elif job.grouped:
        streams = {SUMS: encoding.encode_arrow(result)}
    else:
        streams = encode_table(result, job, model, first=posts.number == 0)
    if skipped:
        streams[SKIPPED] = encoding.encode_records(
            {"position": posts.start + position, "id": posts.ids[position], "error": error}
            for position, error in posts.errors.items()
        )
    return Piece(streams, counts, digest_posts(posts), posts.fraction_read)
