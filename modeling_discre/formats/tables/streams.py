"""Turns a file or a pipe into plain bytes or text, with a look at its start."""

import codecs
import io
import re
from typing import Any, NamedTuple

import chardet
from xopen import xopen

HEAD_BYTES = 1 << 18
_ENCODINGS = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "cp1252",
    *(f"utf-{n}{end}" for n in (16, 32) for end in ("", "-le", "-be")),
)
# The detector sees a file to the end of its first line beyond ASCII, in whole UTF-32 units. A stray byte further on
# then spoils only its own row.
_TELLING = re.compile(rb"(?:[\0-\x7f]{4})*.{0,4}(?:[^\n]{4})*.{0,4}", re.DOTALL)
# Posts hold these, but the detector reads them as not ASCII.
_CONTROLS = re.compile(rb"[\x01-\x08\x0b\x0c\x0e-\x1f\x7f]")
_UNDECODED = re.compile("[\udc80-\udcff]")


class Bytes(NamedTuple):
    head: bytes
    stream: io.BufferedReader  # from the start, head included
    compressed: bool = False


class Text(NamedTuple):
    head: str
    stream: io.TextIOWrapper
    notes: list[str]


class _Replay(io.RawIOBase):
    """Gives back the bytes that were looked at, then the rest. A pipe can't be rewound."""

    def __init__(self, head: bytes, rest: Any) -> None:
        self.head, self.rest = io.BytesIO(head), rest
        self.given = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.head.read(len(buffer)) or self.rest.read(len(buffer))
        buffer[: len(data)] = data
        self.given += len(data)
        return len(data)

    def tell(self) -> int:
        return self.given


def _peek(stream: Any) -> Bytes:
    head = b""
    while len(head) < HEAD_BYTES and (data := stream.read(HEAD_BYTES - len(head))):
        head += data
    return Bytes(head, io.BufferedReader(_Replay(head, stream), 1 << 16))


def decompress(stream: Any) -> Bytes:
    """The stream's content, whether it is compressed or not."""
    content = _peek(stream)
    plain = xopen(content.stream, "rb", threads=0)
    return content if plain is content.stream else _peek(plain)._replace(compressed=True)


def decode(content: Bytes, encoding: str | None) -> Text:
    """Bytes that don't fit the encoding are kept as surrogates, so that `encoding_fault` can name their row."""
    notes = []
    if encoding is None:
        sample = _CONTROLS.sub(b" ", next(_TELLING.finditer(content.head))[0])
        found = chardet.detect(sample, max_bytes=HEAD_BYTES, include_encodings=_ENCODINGS, compat_names=False)
        encoding = "utf-8" if found["encoding"] in (None, "ascii") else str(found["encoding"])
        if encoding == "cp1252":
            notes.append("not UTF-8, so read as Windows-1252; if accents look wrong, give --encoding")
    try:
        encoding = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        stream = io.TextIOWrapper(content.stream, encoding, "surrogateescape", newline="")
    except LookupError:
        raise ValueError(f"Unknown encoding {encoding!r}. Common ones are utf-8, utf-16 and cp1252.") from None
    return Text(content.head.decode(encoding, "replace"), stream, notes)


def encoding_fault(text: str) -> str | None:
    """Why a piece of a decoded stream can't be trusted, if it can't."""
    if text.isascii() or not (found := _UNDECODED.search(text)):
        return None
    return (
        f"the byte 0x{ord(found[0]) - 0xDC00:02X} doesn't fit the file's encoding; "
        "give the right one, such as --encoding cp1252, or save the file as UTF-8"
    )
