"""Finds the columns of a user's table that hold the text, or a pair of arguments, and the id."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from .tables import Table
from .tables.json_files import likely_records
from .tables.table import list_columns

FILE = "file"  # a column that every table has: its path, unless it has one of its own

# The first tier that a table matches decides. Two matches within a tier are put to the user.
_TEXT_TIERS = (
    ("full_text",),
    ("text",),
    ("message", "body", "selftext", "tweet_text", "post_text", "comment_text", "review_text", "message_text"),
    ("content", "raw_content", "tweet", "post", "comment", "review", "sentence", "utterance", "response", "caption"),
    ("texts", "messages", "tweets", "posts", "comments", "reviews", "responses", "document", "transcript", "answer"),
)
_PAIRS = (
    *(("text", "text_pair"), ("arg1", "arg2"), ("argument1", "argument2"), ("sentence1", "sentence2")),
    *(("text1", "text2"), ("text_a", "text_b"), ("premise", "hypothesis")),
)
_MARKED_UP = ("full_text", "body", "selftext", "content", "textDisplay")  # what an adaptor makes its `text` from
_ID_TIERS = (("id_str",), ("id",), ("tweet_id", "status_id", "message_id", "comment_id", "review_id"), ("post_id",))


@dataclass(frozen=True)
class Columns:
    """The columns that the user named. `keep` may be `("all",)`. With `pair`, `text` holds the first argument."""

    text: str | None = None
    id: str | None = None
    keep: tuple[str, ...] = ()
    pair: str | None = None

    def expected(self) -> list[str]:
        """Names of which a header should hold one."""
        known = [name for names in (*_TEXT_TIERS, *_PAIRS, ["unit1_txt"]) for name in names]
        return [self.text] if self.text else known


def _matches(table: Table, tiers: Sequence[Sequence[str]], parent: str = "") -> list[list[str]]:
    found = ([column for name in tier if (column := table.find(parent + name))] for tier in tiers)
    return [columns for columns in found if columns]


def named_column(table: Table, name: str) -> str:
    if name == FILE:
        return table.find(name) or name
    try:
        return table.require(name)
    except ValueError as error:
        if name.isdigit() and not table.types and "1" not in table.columns:
            raise ValueError(f"{error} If the first row is data, add --no-header: columns are then 1, 2, 3.") from None
        raise ValueError(f"{error}{_records_advice(table)}") from None


def _records_advice(table: Table) -> str:
    path = None if table.adapted else likely_records(table.first[:20])
    return f" If the posts are the records under {path!r}, add --records {path!r}." if path else ""


def _named_text(table: Table) -> list[list[str]]:
    """The columns that are named like a text, by tier. Top-level fields come before such as `tweet.full_text`."""
    parents = sorted({name[: name.rfind(".") + 1] for name in table.columns}, key=lambda name: (name.count("."), name))
    for parent in parents:
        tiers = [
            texts
            for columns in _matches(table, _TEXT_TIERS, parent)
            if (texts := [column for column in columns if not pa.types.is_integer(table.types.get(column, pa.null()))])
        ]
        if tiers:
            return tiers
    return []


def _text_column(table: Table, header: bool) -> str:
    if tiers := _named_text(table):
        if len(tiers[0]) > 1:
            raise ValueError(
                f"{table.name} has several columns that could hold the text: {list_columns(tiers[0])}. "
                f"Pick one, as in --text-column {tiers[0][0]!r}."
            )
        if len(tiers) > 1:
            table.notes.append(f"the text is taken from {tiers[0][0]!r}, not {tiers[1][0]!r}; see --text-column")
        if len(table.first) == 1 and (advice := _records_advice(table)):
            if f"{tiers[0][0]}." in advice.replace("'", "."):
                raise ValueError(f"{table.name} holds one object, and no text of its own.{advice}")
            table.notes.append(f"it holds one object, which is read as one post.{advice}".rstrip("."))
        return tiers[0][0]
    if len(table.columns) == 1 and (table.types or not header):
        return table.columns[0]

    spaces = dict.fromkeys(table.columns, 0)
    for _, row in zip(range(50), table.rows(table.columns), strict=False):
        for column, cell in zip(table.columns, row.cells, strict=True):
            spaces[column] += cell.count(" ") if isinstance(cell, str) else 0
    ranked = sorted(spaces, key=spaces.__getitem__, reverse=True)
    advice = _records_advice(table)
    if not advice and header and not table.types and not table.adapted:
        advice = " If the first row is a text and not a header, add --no-header."
    raise ValueError(
        f"Cannot tell which column of {table.name} holds the text. Likeliest first, they are {list_columns(ranked)}. "
        f"Pick one, as in --text-column {ranked[0][:200]!r}.{advice}"
    )


def text_columns(table: Table, asked: Columns, header: bool) -> list[str]:
    """The column of the text, or those of the two arguments."""
    if asked.text or asked.pair:
        first = named_column(table, asked.text) if asked.text else _text_column(table, header)
        if table.adapted and first in _MARKED_UP and "text" in table.columns:
            table.notes.append(f"{first!r} is read as the platform wrote it; without --text-column, posts are as typed")
        return [first, named_column(table, asked.pair)] if asked.pair else [first]
    if table.adapted and "text" in table.columns:
        return ["text"]
    pair = next((found for found in _matches(table, _PAIRS) if len(found) == 2), None)
    text = table.find("text") or table.find("full_text")
    if pair and text in (None, pair[0]):
        return pair
    if pair:
        table.notes.append(
            f"whole texts are read; for the pairs, add --text-column {pair[0]!r} --pair-column {pair[1]!r}"
        )
    return [_text_column(table, header)]


def guess_id(table: Table, text: str) -> str | None:
    if table.adapted and "id" in table.columns:
        return "id"
    ids = _matches(table, _ID_TIERS, text[: text.rfind(".") + 1])
    return ids[0][0] if ids and len(ids[0]) == 1 and ids[0][0] != text else None
