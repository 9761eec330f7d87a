"""Joins a batch of posts with the model's results, as records or as an Arrow table."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ..posts import Posts
from ..tables import as_text

Record = dict[str, Any]

LONGEST_REPEATED_TEXT = 10_000  # beyond this, a copy per relation would grow with the square of the length
_SPANS = ("arg1", "arg2", "connective")
_RELATION_SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in _SPANS),
        *((f"{name}_{edge}", pa.int64()) for name in _SPANS for edge in ("start", "end")),
        ("sense", pa.string()),
        ("score", pa.float64()),
        ("class", pa.string()),
    ]
)
_NO_SPAN = {"text": None, "start": None, "end": None}


def sense_class(relation: Record) -> str:
    return relation["sense"].partition(".")[0]


def column(cells: Sequence[Any], kind: pa.DataType) -> pa.Array:
    """An input column in Arrow form. In a column of text, whatever isn't text is written out as text."""
    if kind not in (pa.string(), pa.large_string()):
        return pa.array(cells, kind)
    texts = list(map(as_text, cells))
    try:
        return pa.array(texts, kind)
    except UnicodeEncodeError:  # half of a surrogate pair
        return pa.array([text and text.encode(errors="backslashreplace") for text in texts], kind)


def vector_column(vectors: np.ndarray, missing: np.ndarray | None = None) -> pa.Array:
    """[rows, dimension] as a column of lists, null where `missing`."""
    lengths = np.full(len(vectors), vectors.shape[1])
    mask = None
    if missing is not None and missing.any():
        vectors, lengths, mask = vectors[~missing], lengths * ~missing, pa.array(missing)
    offsets = pa.array(np.concatenate([[0], lengths.cumsum()]), pa.int32())
    return pa.ListArray.from_arrays(offsets, pa.array(vectors.astype(np.float32, copy=False).ravel()), mask=mask)


def vector_matrix(table: pa.Table, dimension: int) -> np.ndarray:
    """The `embedding` column as float32 [rows, dimension], NaN where it is null."""
    lists = table["embedding"].combine_chunks()
    vectors = np.full((len(lists), dimension), np.nan, np.float32)
    vectors[lists.is_valid().to_numpy(zero_copy_only=False)] = lists.flatten().to_numpy().reshape(-1, dimension)
    return vectors


def free_names(names: Collection[str], taken: Collection[str]) -> list[str]:
    """A kept column whose name the results use, such as Reddit's `score`, becomes `input_score`."""
    used = {name.casefold() for name in taken}
    renamed: list[str] = []
    for original in names:
        name = original
        while name.casefold() in used or (name != original and name in names):
            name = f"input_{name}"
        renamed.append(name)
    return renamed


def joined_records(posts: Posts, records: list[Record]) -> list[Record]:
    """Gives the parser's records the input's ids, kept columns and errors."""
    names = free_names(posts.kept_types, ("id", "text", "arguments", "relations", "error"))
    for record, row_id, cells in zip(records, posts.ids, posts.kept, strict=True):
        record["id"] = row_id
        for name, cell in zip(names, cells, strict=True):
            record[name] = None if isinstance(cell, float) and not np.isfinite(cell) else cell
    for position, error in posts.errors.items():
        records[position].update(text=None, arguments=[], relations=[], error=error)
    return records


def _joined_table(posts: Posts, owners: Sequence[int], results: dict[str, pa.Array]) -> pa.Table:
    """`owners` gives the post of each result row."""
    index = pa.array(owners, pa.int64())
    columns = {"id": column(posts.ids, posts.id_type).take(index), **results}
    names = free_names(posts.kept_types, columns)
    for position, (name, kind) in enumerate(zip(names, posts.kept_types.values(), strict=True)):
        columns[name] = column([cells[position] for cells in posts.kept], kind).take(index)
    return pa.table(columns)


def _relation_columns(rows: list[tuple[Record, Record | None]]) -> dict[str, pa.Array]:
    cells: list[tuple] = []
    for record, relation in rows:
        if relation is None:
            cells.append((None,) * len(_RELATION_SCHEMA))
            continue
        first, second = record["arguments"][relation["arg1"]], record["arguments"][relation["arg2"]]
        connective = relation["connective"] or _NO_SPAN
        texts = first["text"], second["text"], connective["text"]
        edges = first["start"], first["end"], second["start"], second["end"], connective["start"], connective["end"]
        cells.append((*texts, *edges, relation["sense"], relation["score"], sense_class(relation)))
    return {f.name: pa.array([row[i] for row in cells], f.type) for i, f in enumerate(_RELATION_SCHEMA)}


def relation_table(posts: Posts, records: list[Record], classes: Sequence[str]) -> pa.Table:
    """A row per relation, and a row with empty relation fields for a text without one."""
    owners, texts, rows = [], [], []
    for position, record in enumerate(records):
        text = None if position in posts.errors else record["text"]
        for relation in record["relations"] or [None]:
            owners.append(position)
            texts.append(text)
            rows.append((record, relation))
            if text and len(text) > LONGEST_REPEATED_TEXT:
                text = None
    results = {"text": pa.array(texts, pa.string()), **_relation_columns(rows)}
    for name in classes:
        results[f"p_{name}"] = pa.array([relation and relation["classes"][name] for _, relation in rows], pa.float64())
    results["error"] = pa.array([posts.errors.get(owner) for owner in owners], pa.string())
    return _joined_table(posts, owners, results)


def message_vector_table(posts: Posts, vectors: np.ndarray) -> pa.Table:
    """A row per text. A skipped row's vector is null."""
    missing = np.isin(np.arange(len(vectors)), list(posts.errors))
    return _joined_table(posts, range(len(vectors)), {"embedding": vector_column(vectors, missing)})


def relation_vector_table(posts: Posts, records: list[Record], vectors: np.ndarray) -> pa.Table:
    """A row per relation."""
    owners = [position for position, record in enumerate(records) for _ in record["relations"]]
    rows = [(record, relation) for record in records for relation in record["relations"]]
    return _joined_table(posts, owners, {**_relation_columns(rows), "embedding": vector_column(vectors)})
