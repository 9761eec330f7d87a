"""Finds the files that a user names, and opens each with the reader that fits it."""

import glob
import lzma
import os
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import pyarrow as pa

from .columnar import read_object, read_parquet
from .delimited import find_layout, read_delimited
from .grids import filled
from .json_files import read_json, starts_with_json
from .plain_text import read_document, read_lines
from .streams import Text, decode, decompress
from .table import ReadOptions, Row, Table
from .workbooks import read_workbook

FORMATS = ("csv", "tsv", "json", "jsonl", "parquet", "xlsx", "text", "document")
_SUFFIXES = {
    **{f".{name}": name for name in FORMATS[:-2]},
    **{".txt": "text", ".text": "text", ".tab": "tsv", ".ndjson": "jsonl", ".pq": "parquet", ".xlsm": "xlsx"},
}
_COMPRESSED = re.compile(r"\.(gz|gzip|zst|zstd|bz2|xz)$")
_OWN_FILES = re.compile(r"\.(partial|discre\.json|skipped\.jsonl|npy\.rows\.csv)$")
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
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    ParseError,
    pa.ArrowException,
)


def _format_by_name(path: str) -> str | None:
    return _SUFFIXES.get(Path(_COMPRESSED.sub("", path.lower())).suffix)


def _is_saved_dataset(path: Path) -> bool:
    return (path / "dataset_dict.json").is_file() or all(
        (path / name).is_file() for name in ("state.json", "dataset_info.json")
    )


def table_files(paths: Sequence[str | os.PathLike], notes: list[str] | None = None) -> list[str]:
    """Expands folders and patterns, in sorted order. `-` is standard input. Files passed over go into `notes`."""
    files = []
    for given in [os.fspath(path) for path in paths]:
        path = Path(given).expanduser()
        if given == "-":
            files.append(given)
        elif path.is_dir() and not _is_saved_dataset(path):
            inside = [
                str(file)
                for file in sorted(path.rglob("*"))
                if file.is_file()
                and not any(
                    p.startswith((".", "_", "~$")) or _OWN_FILES.search(p) for p in file.relative_to(path).parts
                )
            ]
            if not (known := [file for file in inside if _format_by_name(file)]):
                raise FileNotFoundError(f"The folder {given} has no file that ends in {', '.join(_SUFFIXES)}.")
            if notes is not None and (others := sorted(set(inside) - set(known))):
                notes.append(f"{given}: passed over {len(others)} file(s) of other kinds, such as {others[0]}")
            files += known
        elif path.exists():
            files.append(str(path))
        elif matches := [name for name in sorted(glob.glob(str(path), recursive=True)) if os.path.isfile(name)]:
            files += [name for name in matches if not any(map(_OWN_FILES.search, Path(name).parts))]
        else:
            advice = " To give a text itself, use --text." if " " in given and not path.suffix.strip(".") else ""
            raise FileNotFoundError(f"No file or folder matches {given}.{advice}")
    return files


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
        if "too much memory" in str(error):
            cure = f"Unpack it on the way in: zstd -dc --long=31 {name} | discre parse -"
        elif isinstance(error, UnicodeError):
            cure = "Give the right --encoding, or save it as UTF-8."
        else:
            cure = "It may be damaged or cut short: copy or export it again."
        raise ValueError(f"Cannot read {name} ({str(error).rstrip('.')}). {cure}") from error


def _read_file(name: str, file: Any, expected: Collection[str], options: ReadOptions, stack: ExitStack) -> Table:
    content = decompress(file)
    kind = options.format or _format_by_name(name)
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
    if options.format is None and kind in (None, "text"):
        table_like = options.delimiter or (kind is None and not options.header)
        kind = "csv" if table_like else _format_by_content(text, expected, named_text=kind == "text")
    if kind == "text":
        table = read_lines(name, text)
    elif kind == "document":
        table = read_document(name, text)
    elif kind in ("json", "jsonl"):
        table = read_json(name, text, expected, lines=kind == "jsonl")
    else:
        table = read_delimited(name, text, expected, options, tabs=kind == "tsv")
    table.notes[:0] = text.notes
    if file.seekable() and (size := os.path.isfile(name) and os.path.getsize(name)):
        table.fraction_read = lambda: (file if content.compressed else content.stream).tell() / size
    return table


@contextmanager
def open_table(source: Any, expected: Collection[str] = (), options: ReadOptions | None = None) -> Iterator[Table]:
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
    if _is_saved_dataset(Path(name)):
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
            table = _read_file(name, file, expected, options, stack)
        unguarded = table.rows

        def rows(columns: Sequence[str]) -> Iterator[Row]:
            with _damage_named(name):
                yield from unguarded(columns)

        table.rows = rows
        yield table
