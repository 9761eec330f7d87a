"""Tables whose rows are dictionaries. A nested field is a column with a dotted name: `user.name`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from .table import SAMPLE_ROWS, Row, Table, take_sample

_SAMPLE_RECORDS = 1000


class Record(NamedTuple):
    value: Any
    line: int | None = None
    fault: str | None = None


def _paths(record: Mapping, above: tuple = ()) -> Iterator[tuple]:
    for key, value in record.items():
        if isinstance(value, dict) and value and len(above) < 4:
            yield from _paths(value, (*above, key))
        else:
            yield (*above, key)


def _follow(value: Any, path: tuple) -> Any:
    for key in path:
        if not isinstance(value, Mapping):
            return None
        value = value.get(key)
    return value


def _checked(record: Record) -> Record:
    if record.fault or isinstance(record.value, Mapping):
        return record
    if record.value is None or isinstance(record.value, str):
        return record._replace(value={"text": record.value})
    return record._replace(fault='it is neither a text nor an object such as {"text": "..."}')


def record_table(name: str, records: Iterable[Record], notes: list[str] | None = None) -> Table:
    """The columns are the fields of the first thousand records."""
    records = map(_checked, records)
    sample = take_sample(records, _SAMPLE_RECORDS, lambda record: () if record.fault else record.value.values())
    found = dict.fromkeys(path for record in sample if not record.fault for path in _paths(record.value))
    if sample and not found:
        fault = sample[0].fault or "it has no fields"
        raise ValueError(f"{name}, {f'line {sample[0].line}' if sample[0].line else 'row 1'}: {fault}.")
    paths = {".".join(map(str, path)): path for path in found}
    known = {path[0] for path in found}
    notes = [] if notes is None else notes

    def rows(columns: Sequence[str]) -> Iterator[Row]:
        picked = [paths[column] for column in columns]
        watching = set(columns) == set(paths)
        for value, line, fault in chain(sample, records):
            if fault:
                yield Row([None] * len(picked), line, fault)
                continue
            if watching and not known.issuperset(value):
                watching = False
                late = next(key for key in value if key not in known)
                notes.append(f"fields that first appear after row {len(sample):,}, such as {late!r}, aren't read")
            yield Row([value.get(path[0]) if len(path) == 1 else _follow(value, path) for path in picked], line)

    first = [record.value for record in sample[:SAMPLE_ROWS] if not record.fault]
    return Table(name, list(paths), rows, notes=notes, first=first)
