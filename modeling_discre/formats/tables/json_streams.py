"""Streams a JSON document through ijson, and reads it as Python's own `json` would."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from io import StringIO
from typing import Any, TextIO

import ijson
import regex

from .streams import encoding_fault

_CHUNK = 1 << 18
# What scrapers and pandas users write but ijson refuses or garbles: NaN, raw line breaks, half of an emoji.
_LOOSE = regex.compile(
    r"""
    "(?:[^"\\\x00-\x1f\ud800-\udfff]++|\\(?!u[dD]).)*+"(*SKIP)(*FAIL)
    | (?P<string>"(?:[^"\\]++|\\.)*+") | (?P<unfinished>".*|[-\w]++\Z) | NaN | -?Infinity
    """,
    regex.VERBOSE | regex.DOTALL,
)
_HALF = regex.compile("[\ud800-\udfff]")


class _Typed(float):
    """A number that remembers how it was typed, in case it is an id."""

    typed: str

    def __new__(cls, typed: str) -> "_Typed":
        number = super().__new__(cls, typed)
        number.typed = str(typed)
        return number

    def __str__(self) -> str:
        return self.typed


DECODER = json.JSONDecoder(parse_float=_Typed, strict=False)


def _with_floats(value: Any) -> Any:
    if type(value) is dict:
        return {key: cell if type(cell) is str else _with_floats(cell) for key, cell in value.items()}
    if type(value) is list:
        return list(map(_with_floats, value))
    return _Typed(str(value)) if type(value) is Decimal else value


class _Strict:
    """A stream's lines in strict JSON, with the number of the last one given."""

    def __init__(self, stream: TextIO) -> None:
        self.stream, self.held, self.line, self.halves = stream, "", 1, 0

    def _mend(self, found: Any) -> str:
        if found["unfinished"]:
            self.held = found[0]
        elif not found["string"]:
            return "null"
        elif encoding_fault(found[0]):
            return found[0]
        else:
            with suppress(ValueError):
                text, halves = _HALF.subn("\ufffd", DECODER.decode(found[0]))
                self.halves += bool(halves)
                return json.dumps(text) + "\n" * found[0].count("\n")
        return found["string"] or ""

    def __iter__(self) -> Iterator[bytes]:
        while chunk := self.stream.read(max(_CHUNK, len(self.held))):
            chunk, self.held = self.held + chunk, ""
            for line in StringIO(_LOOSE.sub(self._mend, chunk)):
                if fault := encoding_fault(line):
                    raise ijson.JSONError(fault)
                yield line.encode()
                self.line += line.endswith("\n")
        yield self.held.encode(errors="replace")


def stream_values(name: str, stream: TextIO, prefix: str, notes: list[str]) -> Iterator[Any]:
    """The values at an ijson prefix: "item" for those of a top-level list, "" for values that follow one another."""
    lines = _Strict(stream)
    try:
        yield from map(_with_floats, ijson.items(ijson.from_iter(lines), prefix, multiple_values=True))
    except (ijson.JSONError, RecursionError) as error:
        reason = str(error).partition("\n")[0].rstrip(".").replace("premature EOF", "the file ends inside the list")
        raise ValueError(
            f"{name}, line {lines.line}: it is not valid JSON ({reason}). Mend it, or export it again."
        ) from None
    if lines.halves:
        notes.append(f"{lines.halves:,} string(s) hold half of an emoji, which is read as U+FFFD")


def list_prefix(head: str, path: Sequence[str]) -> str | None:
    """The ijson prefix of the items of the list at a path, if that list starts in the head of the file."""
    with suppress(ijson.JSONError):
        for prefix, event, _ in ijson.parse(ijson.from_iter(_Strict(StringIO(head))), multiple_values=True):
            if event == "start_array" and [step for step in prefix.split(".") if step != "item"] == list(path):
                return f"{prefix}.item"
    return None
