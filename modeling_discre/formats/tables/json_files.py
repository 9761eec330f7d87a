"""JSON and JSON Lines. Lines and top-level arrays are streamed."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any, TextIO

from .records import Record, record_table
from .streams import Text, encoding_fault
from .table import Table, names_any

_SPACE = re.compile(r"\s*")
_CHUNK = 1 << 18


class _Decimal(float):
    """A number that remembers how it was typed, in case it is an id."""

    typed: str

    def __new__(cls, typed: str) -> "_Decimal":
        number = super().__new__(cls, typed)
        number.typed = str(typed)
        return number

    def __str__(self) -> str:
        return self.typed


_DECODER = json.JSONDecoder(parse_float=_Decimal, strict=False)


def starts_with_json(head: str) -> bool:
    """Tells JSON from a post that starts with a bracket."""
    return bool(re.match(r'\s*(\[\s*)?\{\s*"[^\n]*?"\s*:|\s*\[\s*"[^\n]*?"\s*(,\s*"|\]\s*$)', head))


def _unwrap(value: Any, expected: Collection[str]) -> list[Any]:
    """The records in one JSON value: itself, a list inside it, or the rows of a table that pandas wrote."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    kinds = set(map(type, value.values()))
    if not kinds & {list, dict}:
        return [value]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        with suppress(ValueError, TypeError):
            return [dict(zip(value["columns"], row, strict=True)) for row in value["data"]]
    if names_any(value, expected):
        columns = list(value.values())
        if kinds == {list} and len(set(map(len, columns))) == 1:
            return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]
        if kinds == {dict} and all(map(str.isdigit, columns[0])) and len({tuple(c) for c in columns}) == 1:
            return [{name: column[key] for name, column in value.items()} for key in columns[0]]
        if any(isinstance(cell, str) for name, cell in value.items() if names_any([name], expected)):
            return [value]
    lists = [cell for cell in value.values() if isinstance(cell, list) and cell]
    tables = [rows for rows in lists if isinstance(rows[0], dict) and names_any(rows[0], expected)]
    if len(tables) == 1:
        return tables[0]
    if kinds == {dict} and len(value) > 1 and all(names_any(row, expected) for row in value.values()):
        return [{"id": key, **row} for key, row in value.items()]
    return [value]


def _lines(stream: TextIO, expected: Collection[str]) -> Iterator[Record]:
    for number, line in enumerate(stream, 1):
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        if fault := encoding_fault(line):
            yield Record(None, number, fault)
            continue
        try:
            value = _DECODER.decode(line)
        except (ValueError, RecursionError) as error:
            yield Record(None, number, f"it is not valid JSON ({getattr(error, 'msg', error)})")
            continue
        # Only pages of an API's answers are unwrapped here; a post's own lists (its replies, say) are not rows.
        page = isinstance(value, dict) and isinstance(value.get("data"), list)
        for record in _unwrap(value, expected) if page else [value]:
            yield Record(record, number)


def _values(name: str, stream: TextIO, expected: Collection[str]) -> Iterator[Record]:
    """The items of a top-level array, or values that follow one another."""
    buffer, position, line = "", 0, 1

    def refill() -> bool:
        nonlocal buffer, position
        more = stream.read(max(_CHUNK, len(buffer) - position))
        buffer, position = buffer[position:] + more, 0
        return bool(more)

    def advance(end: int) -> None:
        nonlocal position, line
        line += buffer.count("\n", position, end)
        position = end

    def peek() -> str:
        while True:
            advance(_SPACE.match(buffer, position).end())  # type: ignore[union-attr]
            if position < len(buffer) or not refill():
                return buffer[position : position + 1]

    def invalid(reason: str, line: int) -> ValueError:
        return ValueError(f"{name}, line {line}: it is not valid JSON ({reason}). Mend it, or export it again.")

    def take() -> Record:
        while True:
            try:
                value, end = _DECODER.raw_decode(buffer, position)
            except json.JSONDecodeError as error:
                at = line + buffer.count("\n", position, error.pos)
                cut_short = error.pos > len(buffer) - 16 or error.msg.startswith("Unterminated")
                if not (cut_short and refill()):
                    raise invalid(error.msg, at) from None
            except RecursionError:
                raise invalid("nested too deeply", line) from None
            else:
                record = Record(value, line, encoding_fault(buffer[position:end]))
                advance(end)
                return record

    while mark := peek():
        if mark != "[":
            record = take()
            yield from [record] if record.fault else (Record(value) for value in _unwrap(record.value, expected))
            continue
        advance(position + 1)
        while peek() != "]":
            yield take()
            if peek() == ",":
                advance(position + 1)
            elif peek() != "]":
                raise invalid("a comma is missing" if peek() else "the file ends inside the list", line)
        advance(position + 1)


def read_json(name: str, text: Text, expected: Collection[str], lines: bool) -> Table:
    """The content decides between the two forms, since either extension is used for both."""
    first, *rest = re.split(r"[\r\n]+", text.head.strip(), maxsplit=1)
    if first.startswith("[") or first.strip() == "{":
        lines = False
    elif rest and first.rstrip().endswith("}"):
        lines = True
    return record_table(name, _lines(text.stream, expected) if lines else _values(name, text.stream, expected))
