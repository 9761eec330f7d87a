"""Opens a file with the reader that fits it."""

import lzma
import os
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import pyarrow as pa
from xopen import isal_zlib, zstd

from .columnar import read_object, read_parquet
from .delimited import find_layout, read_delimited
from .finding import FORMATS, format_by_name, is_saved_dataset
from .finding import table_files as table_files
from .grids import filled
from .json_files import read_json, starts_with_json
from .plain_text import read_document, read_lines
from .streams import Text, decode, decompress
from .table import ReadOptions, Row, Table
from .workbooks import read_workbook

_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"%PDF-": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"SQLite format 3": "a database",
    b"$FL2@": "an SPSS file",
    b"<stata_dta>": "a Stata file",
    b"\x93NUMPY": "a NumPy array",
    b"ARROW1": "an Arrow file",
}
_DAMAGE = (
    OSError,
    EOFError,
    UnicodeError,
    (isal_zlib or zlib).error,  # xopen takes the faster library where there is one
    zstd.ZstdError,
    lzma.LZMAError,
    zipfile.BadZipFile,
    ParseError,
    pa.ArrowException,
)
# Is offered a file's name, text and format before the general readers are, and gives None to leave it to them.
TextReader = Callable[[str, Text, str], Table | None]


def _format_by_content(text: Text, expected: Collection[str], named_text: bool) -> str:
    if starts_with_json(text.head):
        return "json"
    layout = find_layout(text.head, expected)
    if layout.header is None:
        widths = [len(cells) for cells in layout.rows[:-1] if cells]
        if len(widths) > 1 and min(widths) == max(widths) > 1:
            text.notes.append("it looks like a table but was read as a text per line; if it is one, add --format csv")
        return "text"
    header, *body = [cells for cells in layout.rows[layout.header :] if filled(cells)]
    if len(header) == 1:
        return "text" if named_text or layout.header else "csv"
    even = sum(len(cells) == len(header) for cells in body)
    return "csv" if even > len(body) / 2 else "text"


@contextmanager
def _damage_named(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        if isinstance(error, UnicodeError):
            cure = "Give the right --encoding, or save it as UTF-8."
        else:
            cure = "It may be damaged or cut short: copy or export it again."
        raise ValueError(f"Cannot read {name} ({str(error).rstrip('.')}). {cure}") from error


def _read_text(name: str, text: Text, kind: str, expected: Collection[str], options: ReadOptions) -> Table:
    if kind == "text":
        return read_lines(name, text)
    if kind == "document":
        return read_document(name, text)
    if kind in ("json", "jsonl"):
        return read_json(name, text, expected, kind == "jsonl", options.records)
    return read_delimited(name, text, expected, options, tabs=kind == "tsv")


def _read_file(
    name: str, file: Any, expected: Collection[str], options: ReadOptions, stack: ExitStack, special: TextReader | None
) -> Table:
    content = decompress(file)
    kind = options.format or format_by_name(name)
    if not content.head:
        return Table(name, [], lambda columns: iter(()))
    if content.head.startswith((b"PAR1\x15", b"PK\x03\x04")) or kind in ("parquet", "xlsx"):
        if content.compressed or not file.seekable():  # both formats keep their index at the end
            file = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            shutil.copyfileobj(content.stream, file)
        if content.head.startswith(b"PAR1"):
            return read_parquet(name, file)
        if content.head.startswith(b"PK"):
            return read_workbook(name, file, expected, options, stack)
    for magic, what in _UNREADABLE.items():
        if content.head.startswith(magic):
            raise ValueError(f"{name} is {what}. Save its texts as CSV, .xlsx or plain text.")
    if kind in ("parquet", "xlsx"):
        raise ValueError(f"{name} is not in the {kind} format. If it is text, give --format, such as --format csv.")

    text = decode(content, options.encoding)
    controls = len(re.findall("[\0-\x08]", text.head))
    if controls > 2 and controls + text.head.count("\ufffd") > len(text.head) / 10:
        raise ValueError(f"{name} doesn't look like text. If it is, give its --encoding, such as utf-16.")
    told: list[str] = []  # notes on the format, which don't hold if the file is read in a special way
    if kind is None or (kind == "text" and options.format is None):
        table_like = options.delimiter or (kind is None and not options.header)
        kind = "csv" if table_like else _format_by_content(text._replace(notes=told), expected, kind == "text")
    if not (table := special(name, text, kind) if special else None):
        table = _read_text(name, text, kind, expected, options)
        text.notes.extend(told)
    table.notes[:0] = text.notes
    if file.seekable() and (size := os.path.isfile(name) and os.path.getsize(name)):
        table.fraction_read = lambda: (file if content.compressed else content.stream).tell() / size
    return table


@contextmanager
def open_table(
    source: Any, expected: Collection[str] = (), options: ReadOptions | None = None, special: TextReader | None = None
) -> Iterator[Table]:
    """Opens a file, `-` for standard input, or a table in memory.

    `expected` are names of which the header should hold one. They tell it from a title, and pick the delimiter and
    the sheet.

        with open_table("posts.csv", ["text"]) as table:
            for (text, label), line, fault in table.rows([table.require("text"), table.require("label")]):
                ...
    """
    options = options or ReadOptions()
    if options.format not in (None, *FORMATS):
        raise ValueError(f"Unknown format {options.format!r}. The formats are {', '.join(FORMATS)}.")
    if not isinstance(source, str | os.PathLike):
        yield read_object(source)
        return
    name = os.fspath(source)
    if is_saved_dataset(Path(name)):
        from datasets import load_from_disk

        yield read_object(load_from_disk(name))
        return
    with ExitStack() as stack:
        if name == "-":
            # Unbuffered, since a thread that waits on sys.stdin's own buffer aborts Python at exit.
            name, file = "standard input", getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
        else:
            file = stack.enter_context(open(name, "rb"))
        with _damage_named(name):
            table = _read_file(name, file, expected, options, stack, special)
        unguarded = table.rows

        def rows(columns: Sequence[str]) -> Iterator[Row]:
            with _damage_named(name):
                yield from unguarded(columns)

        table.rows = rows
        yield table
