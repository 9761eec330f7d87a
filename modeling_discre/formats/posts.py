"""Reads the texts of users' tables in batches, with their ids and the columns that travel with them."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from .tables import ReadOptions, Table, as_text, open_table, table_files
from .tables.table import list_columns

MAX_CHARS = 1_000_000
BATCH_ROWS = 2000
_BATCH_CHARS_PER_ROW = 500  # a batch of long documents closes early
_MOST_NOTES = 20
_FILE = "file"  # a column that every table has: its path, unless it has one of its own

# The first tier that a table matches decides. Two matches within a tier are put to the user.
_TEXT_TIERS = (
    ("full_text",),
    ("text",),
    ("message", "body", "selftext", "tweet_text", "post_text", "comment_text", "review_text", "message_text"),
    ("content", "raw_content", "tweet", "post", "comment", "review", "sentence", "utterance", "response", "caption"),
    ("texts", "messages", "tweets", "posts", "comments", "reviews", "responses", "document", "transcript", "answer"),
)
_ID_TIERS = (("id_str",), ("id",), ("tweet_id", "status_id", "message_id", "comment_id", "review_id"), ("post_id",))
_SURROGATE = re.compile("[\ud800-\udfff]")
_ROUNDED = re.compile(r"\d[.,]\d+e\+?(1[1-9]|2\d)", re.IGNORECASE)


@dataclass(frozen=True)
class Columns:
    """The columns that the user named. `keep` may be `("all",)`."""

    text: str | None = None
    id: str | None = None
    keep: tuple[str, ...] = ()


@dataclass
class Posts:
    """Consecutive rows of the input. A skipped row has an empty text, and its reason in `errors`."""

    number: int  # of the batch
    start: int  # rows before it
    id_type: pa.DataType
    kept_types: dict[str, pa.DataType]
    ids: list[Any] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    kept: list[Sequence[Any]] = field(default_factory=list)  # [rows, kept columns]
    errors: dict[int, str] = field(default_factory=dict)  # by position in the batch
    fraction_read: float | None = None


def _matches(table: Table, tiers: Sequence[Sequence[str]], parent: str = "") -> list[list[str]]:
    found = ([column for name in tier if (column := table.find(parent + name))] for tier in tiers)
    return [columns for columns in found if columns]


def _named(table: Table, name: str) -> str:
    return (table.find(name) or name) if name == _FILE else table.require(name)


def _text_column(table: Table, header: bool) -> str:
    parents = sorted({name[: name.rfind(".") + 1] for name in table.columns}, key=lambda name: (name.count("."), name))
    for parent in parents:  # top-level fields first, then nested ones such as `tweet.full_text`
        tiers = [
            texts
            for columns in _matches(table, _TEXT_TIERS, parent)
            if (texts := [column for column in columns if not pa.types.is_integer(table.types.get(column, pa.null()))])
        ]
        if tiers and len(tiers[0]) > 1:
            raise ValueError(
                f"{table.name} has several columns that could hold the text: {list_columns(tiers[0])}. "
                f"Pick one, as in --text-column {tiers[0][0]!r}."
            )
        if tiers:
            if len(tiers) > 1:
                table.notes.append(f"the text is taken from {tiers[0][0]!r}, not {tiers[1][0]!r}; see --text-column")
            return tiers[0][0]
    if len(table.columns) == 1 and (table.types or not header):
        return table.columns[0]

    spaces = dict.fromkeys(table.columns, 0)
    for _, row in zip(range(50), table.rows(table.columns), strict=False):
        for column, cell in zip(table.columns, row.cells, strict=True):
            spaces[column] += cell.count(" ") if isinstance(cell, str) else 0
    ranked = sorted(spaces, key=spaces.__getitem__, reverse=True)
    advice = " If the first row is a text and not a header, add --no-header." if header and not table.types else ""
    raise ValueError(
        f"Cannot tell which column of {table.name} holds the text. Likeliest first, they are {list_columns(ranked)}. "
        f"Pick one, as in --text-column {ranked[0][:200]!r}.{advice}"
    )


class PostReader:
    """Iterates over one or more tables as batches of posts. There is always a first batch, though it may be empty."""

    def __init__(
        self,
        source: Any,
        columns: Columns | None = None,
        options: ReadOptions | None = None,
        *,
        skip_errors: bool = False,
        max_chars: int = MAX_CHARS,
        batch_rows: int = BATCH_ROWS,
    ) -> None:
        self.columns, self.options = columns or Columns(), options or ReadOptions()
        self.skip_errors, self.max_chars, self.batch_rows = skip_errors, max_chars, batch_rows
        self.notes: list[str] = []
        self.text_column: str | None = None
        self.id_column: str | None = None
        self._kept: dict[str, pa.DataType] = {}
        self._id_type = pa.int64()
        paths = [source] if isinstance(source, str | os.PathLike) else source
        if isinstance(paths, list | tuple) and paths and all(isinstance(path, str | os.PathLike) for path in paths):
            self.files = table_files(paths, self.notes)
            self._sources: list[Any] = list(self.files)
        else:
            self.files, self._sources = [], [source]

    def _note(self, table: Table, note: str) -> None:
        if len(self.notes) < _MOST_NOTES:
            self.notes.append(f"{table.name}: {note}")
        elif len(self.notes) == _MOST_NOTES:
            self.notes.append("further notes are left out")

    def _choose_columns(self, table: Table) -> tuple[str, str | None, list[str | None]]:
        """The table's text, id and kept columns. The first table fixes those of the output."""
        asked = self.columns
        text = table.require(asked.text) if asked.text else _text_column(table, self.options.header)
        everything = asked.keep == ("all",)
        if self.text_column is None:
            ids = _matches(table, _ID_TIERS, text[: text.rfind(".") + 1])
            guess = ids[0][0] if ids and len(ids[0]) == 1 and ids[0][0] != text else None
            self.text_column, self.id_column = text, _named(table, asked.id) if asked.id else guess
            if self.id_column:
                self._id_type = table.types.get(self.id_column, pa.string())
            if everything:
                names = [name for name in table.columns if name not in (text, self.id_column)]
            else:
                listed = (part for name in asked.keep for part in ([name] if table.find(name) else name.split(",")))
                names = [_named(table, name) for name in listed]
            self._kept = {name: table.types.get(name, pa.string()) for name in names}
        id_column = table.find(_named(table, self.id_column)) if self.id_column else None
        kept = [table.find(name if everything else _named(table, name)) for name in self._kept]
        if everything and (extra := [name for name in table.columns if name not in (text, id_column, *kept)]):
            table.notes.append(f"columns that the first file lacks are not kept: {list_columns(extra)}")
        for name, kind in ((id_column, self._id_type), *zip(kept, self._kept.values(), strict=True)):
            found = table.types.get(name or "", pa.string())
            if name and not _fits(found, kind):
                raise ValueError(
                    f"The column {name!r} of {table.name} holds {found}, but in the first file it holds {kind}. "
                    "Run the files apart, or export them alike."
                )
        return text, id_column, kept

    def _rows(self, table: Table) -> Iterator[tuple[Any, str, Sequence[Any], str | None]]:
        """Each row's id, text, kept cells and error."""
        text_column, id_column, kept = self._choose_columns(table)
        present = [column for column in kept if column]
        filler = [table.name if name == _FILE else None for name in self._kept]
        untyped_id = id_column not in table.types
        mended = 0
        rows = table.rows([text_column, id_column or text_column, *present])
        for number, (cells, line, fault) in enumerate(rows, 1):
            text, row_id, *others = cells
            if len(present) < len(kept):
                others = [others.pop(0) if column else cell for column, cell in zip(kept, filler, strict=True)]
            if id_column is None:
                row_id = table.name  # used only for `--id-column file`
            elif untyped_id and not isinstance(row_id, str | int):
                row_id = as_text(row_id)
            if number <= 20 and id_column and _ROUNDED.fullmatch(str(row_id)):
                note = "ids such as 1.23E+18 were rounded before they got here, as spreadsheets do; export them as text"
                if note not in table.notes:
                    table.notes.append(note)
            if not isinstance(text, str):
                if isinstance(text, list | dict):
                    fault = f"{text_column!r} holds a list or an object, not a text; pick another --text-column"
                text = as_text(text) or ""
            if len(text) > self.max_chars:
                fault = (
                    f"the text has {len(text):,} characters and the limit is {self.max_chars:,}; "
                    "split it, or raise --max-chars"
                )
            if fault:
                where = f"{table.name}, row {number}" + (f" (line {line})" if line not in (None, number) else "")
                if not self.skip_errors:
                    raise ValueError(f"{where}: {fault}. To record such rows and go on, add --on-error skip.")
                yield row_id, "", others, f"{where}: {fault}"
                continue
            if not text.isascii():
                text, count = _SURROGATE.subn("\ufffd", text)
                mended += bool(count)
            yield row_id, text, others, None
        if mended:
            table.notes.append(f"{mended:,} text(s) hold half of an emoji, which is read as U+FFFD")

    def __iter__(self) -> Iterator[Posts]:
        expected = [self.columns.text] if self.columns.text else [name for tier in _TEXT_TIERS for name in tier]
        most_chars = max(MAX_CHARS, self.batch_rows * _BATCH_CHARS_PER_ROW)
        sizes = [max(os.path.getsize(file), 1) if file != "-" else 1 for file in self.files] or [1]
        total, before, chars = sum(sizes), 0, 0
        posts = None
        for source, size in zip(self._sources, sizes, strict=True):
            with open_table(source, expected, self.options) as table:
                if not table.columns:
                    table.notes.append("it is empty")
                for row_id, text, kept, error in self._rows(table) if table.columns else ():
                    if posts is None:
                        posts = Posts(0, 0, self._id_type, self._kept)
                    elif len(posts.ids) == self.batch_rows or chars >= most_chars:
                        fraction = table.fraction_read()
                        posts.fraction_read = None if fraction is None else (before + fraction * size) / total
                        yield posts
                        posts = Posts(posts.number + 1, posts.start + len(posts.ids), self._id_type, self._kept)
                        chars = 0
                    if error:
                        posts.errors[len(posts.ids)] = error
                    posts.ids.append(row_id if self.id_column else posts.start + len(posts.ids))
                    posts.texts.append(text)
                    posts.kept.append(kept)
                    chars += len(text)
                for note in table.notes:
                    self._note(table, note)
            before += size
        if self.text_column is None:
            self._kept = {name: pa.string() for name in self.columns.keep if name != "all"}
        posts = posts or Posts(0, 0, self._id_type, self._kept)
        posts.fraction_read = 1.0
        yield posts


def _fits(found: pa.DataType, kind: pa.DataType) -> bool:
    """Whether cells of the first type can go in a column of the second without loss."""
    texts = (pa.string(), pa.large_string())
    return kind in texts or found in (kind, pa.null()) or (kind == pa.int64() and pa.types.is_signed_integer(found))
