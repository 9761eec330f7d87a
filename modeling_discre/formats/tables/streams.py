"""Turns a file or a pipe into plain bytes or text, with a look at its start."""

import bz2
import codecs
import gzip
import io
import json
import lzma
import re
from typing import Any, NamedTuple

import pyarrow as pa

HEAD_BYTES = 1 << 18
_DECOMPRESSORS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"\x28\xb5\x2f\xfd": lambda stream: pa.CompressedInputStream(stream, "zstd"),
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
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
    for magic, decompressor in _DECOMPRESSORS.items():
        if re.match(magic, content.head):
            return _peek(decompressor(content.stream))._replace(compressed=True)
    return content


def decode(content: Bytes, encoding: str | None) -> Text:
    """Bytes that don't fit the encoding are kept as surrogates, so that `encoding_fault` can name their row."""
    notes = []
    if encoding is None:
        encoding = json.detect_encoding(content.head)  # UTF-8, -16 or -32, with or without a byte-order mark
        # High bytes of which none form a UTF-8 character: what Excel's plain "CSV" is on Windows.
        start = content.head if len(content.head) < HEAD_BYTES else content.head.rstrip(bytes(range(128, 256)))
        if encoding == "utf-8" and not start.isascii() and start.decode("utf-8", "ignore").isascii():
            encoding = "cp1252"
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
