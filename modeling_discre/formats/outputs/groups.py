"""A row per author, or per any other group. Each batch gives sums, and the sums are merged at the end."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ..posts import Posts
from .results import Record, column, free_names, sense_class, text_labels, vector_column

_TEXTS, _SKIPPED, _RELATIONS, _COUNTS = range(4)  # every row of sums starts with three counts
_TABLE_ROWS = 2000


def _keys(columns: Iterable[Any]) -> Iterator[tuple]:
    """Each row's values. NaN counts as missing."""
    return zip(*([cell if cell == cell else None for cell in cells.to_pylist()] for cells in columns), strict=True)


def _sums(posts: Posts, records: list[Record] | None, values: np.ndarray, owners: np.ndarray) -> pa.Table:
    """Sums `values` by group. `owners` gives the post of each value."""
    keys = {}
    for index, (name, kind) in enumerate(posts.kept_types.items()):
        if pa.types.is_nested(kind):
            raise ValueError(f"Cannot group by {name!r}, which holds lists. Pick a column of names or numbers.")
        keys[name] = column([None if cells[index] == "" else cells[index] for cells in posts.kept], kind)
    slots: dict[tuple, int] = {}
    groups = np.array([slots.setdefault(key, len(slots)) for key in _keys(keys.values())], np.int64)
    skipped = np.isin(np.arange(len(groups)), list(posts.errors))
    relations = [len(record["relations"]) for record in records] if records else np.zeros(len(groups))
    sums = np.zeros((len(slots), _COUNTS + values.shape[1]))
    np.add.at(sums[:, :_COUNTS], groups, np.column_stack([~skipped, skipped, relations]))
    totals = sums[:, _COUNTS:]
    for group, value, passed in zip(groups[owners].tolist(), values, skipped[owners].tolist(), strict=True):
        if not passed:
            totals[group] += value
    firsts = np.unique(groups, return_index=True)[1]
    return pa.Table.from_arrays(
        [*(cells.take(firsts) for cells in keys.values()), vector_column(sums)], [*keys, "sums"]
    )


def class_sums(posts: Posts, records: list[Record], classes: Sequence[str]) -> pa.Table:
    """For each class: the texts that have it, then its relations."""
    counts = np.zeros((len(records), len(classes)))
    for position, record in enumerate(records):
        labels = text_labels(record)
        for name in map(sense_class, record["relations"]) if labels is None else labels:
            counts[position, classes.index(name)] += 1
    return _sums(posts, records, np.hstack([counts > 0, counts]), np.arange(len(records)))


def vector_sums(posts: Posts, records: list[Record] | None, vectors: np.ndarray) -> pa.Table:
    """The vectors are of relations if their records are given, and otherwise of texts."""
    owners = np.arange(len(posts.texts))
    if records is not None:
        owners = owners.repeat([len(record["relations"]) for record in records])
    return _sums(posts, records, vectors, owners)


def merge_sums(tables: Iterable[pa.Table], width: int, folder: Path) -> Iterator[tuple[pa.Table, np.ndarray]]:
    """Keys and totals, in order of first appearance. Totals wait on disk: a million authors' vectors are 7 GB."""
    slots: dict[Any, int] = {}
    width += _COUNTS
    size = width * 8
    with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
        for table in tables:
            fields = list(table.schema)[:-1]
            sums = table.columns[-1].combine_chunks().flatten().to_numpy().reshape(-1, width).astype(np.float64)
            for key, row in zip(_keys(table.columns[:-1]), sums, strict=True):
                offset = size * slots.setdefault(key, len(slots))
                file.seek(offset)
                if earlier := file.read(size):
                    row += np.frombuffer(earlier)
                    file.seek(offset)
                rest = row.tobytes()
                while rest:  # an unbuffered write may be short when the disk is nearly full
                    rest = rest[file.write(rest) :]
        keys = list(slots)
        file.seek(0)
        for start in range(0, max(len(keys), 1), _TABLE_ROWS):
            part = keys[start : start + _TABLE_ROWS]
            totals = np.frombuffer(file.read(size * len(part))).reshape(len(part), width)
            yield pa.table({f.name: pa.array([key[i] for key in part], f.type) for i, f in enumerate(fields)}), totals


def _group_table(keys: pa.Table, totals: np.ndarray, results: dict[str, pa.Array]) -> pa.Table:
    counts = {"texts": totals[:, _TEXTS].astype(np.int64), "skipped": totals[:, _SKIPPED].astype(np.int64)}
    names = free_names(keys.column_names, [*counts, *results])
    return pa.table({**dict(zip(names, keys.columns, strict=True)), **counts, **results})


def rate_table(keys: pa.Table, totals: np.ndarray, classes: Sequence[str]) -> pa.Table:
    """A class's rate is the share of the group's texts that have at least one relation of that class."""
    texts = totals[:, _TEXTS]
    having, counts = np.hsplit(totals[:, _COUNTS:], 2)
    results = {"relations": pa.array(totals[:, _RELATIONS].astype(np.int64))}
    for index, name in enumerate(classes):
        results[f"{name}_rate"] = pa.array(having[:, index] / np.maximum(texts, 1), mask=texts == 0)
    for index, name in enumerate(classes):
        results[f"{name}_count"] = pa.array(counts[:, index].astype(np.int64))
    return _group_table(keys, totals, results)


def mean_table(keys: pa.Table, totals: np.ndarray, of_relations: bool) -> pa.Table:
    """The mean vector of the group's texts or relations, null if it has none."""
    count = totals[:, _RELATIONS if of_relations else _TEXTS]
    results = {"relations": pa.array(count.astype(np.int64))} if of_relations else {}
    results["embedding"] = vector_column(totals[:, _COUNTS:] / np.maximum(count, 1)[:, None], count == 0)
    return _group_table(keys, totals, results)
