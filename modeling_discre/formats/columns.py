"""Finds the columns of a user's table that hold the text or a pair of arguments, the id and the writer."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from .authorship import is_set, names_share, writer_of
from .tables import Table
from .tables.json_files import likely_records
from .tables.table import column_key, list_columns

FILE = "file"  # a column that every table has: its path, unless it has one of its own

# The first tier that a table matches decides. Two matches within a tier are put to the user.
_TEXT_TIERS = (
    ("full_text",),
    ("text",),
    ("message", "body", "selftext", "tweet_text", "post_text", "comment_text", "review_text", "message_text"),
    ("content", "raw_content", "tweet", "post", "comment", "review", "sentence", "utterance", "response", "caption"),
    ("texts", "messages", "tweets", "posts", "comments", "reviews", "responses", "document", "transcript", "answer"),
    ("contents", "video_description"),
)
_PAIRS = (
    *(("text", "text_pair"), ("arg1", "arg2"), ("argument1", "argument2"), ("sentence1", "sentence2")),
    *(("text1", "text2"), ("text_a", "text_b"), ("premise", "hypothesis")),
)
_MARKED_UP = ("full_text", "body", "selftext", "content", "textDisplay")  # what an adaptor makes its `text` from
_ABOUT_THE_REQUEST = ("error", "errors")  # an API's `error.message` is no post
_ID_TIERS = (("id_str",), ("id",), ("tweet_id", "status_id", "message_id", "comment_id", "review_id"), ("post_id",))

# In order of preference. A dot matches as an underscore does, so `user_id` also finds `user.id`.
_WRITERS = ("author", "user", "from", "sender", "speaker", "participant", "respondent", "account", "writer", "reviewer")
_WRITER_IDS = (
    *(f"{writer}_{end}" for writer in _WRITERS for end in ("id_str", "id")),
    *("author_fullname", "author_did", "author_channel_id", "subject_id", "worker_id", "prolific_pid", "prolific_id"),
)
_WRITER_NAMES = (
    *("author", "username", "screen_name", "handle", "user_screen_name", "author_username", "author_handle"),
    *(f"{writer}{end}" for writer in _WRITERS for end in ("", "_name") if writer + end != "from"),
    *("user_username", "from_user", "owner_username", "author_display_name", "commenter", "poster", "interviewee"),
)
_SHARE_FLAGS = (
    *("is_share", "is_retweet", "is_rt", "is_repost", "is_reblog", "is_forward", "is_forwarded", "forwarded_from"),
    *("retweet_id", "retweeted_id", "retweeted_status_id", "retweeted_status_id_str", "retweeted_tweet_id"),
    *("referenced_tweets_retweeted_id", "referenced_posts_retweeted_id", "retweeted_user_id", "reblog_id", "fwd_from"),
)
_POST_TYPES = ("tweet_type", "post_type", "sourcetweet_type", "reference_type", "referenced_tweets_type", "type")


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
    for parent in (parent for parent in parents if parent.partition(".")[0] not in _ABOUT_THE_REQUEST):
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
    if not advice and header and table.headed and not table.adapted:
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


def _named(columns: Sequence[str], names: Sequence[str]) -> list[str]:
    keys = {column_key(column.replace(".", "_")): column for column in reversed(columns)}
    return [keys[key] for name in names if (key := column_key(name)) in keys]


def author_columns(columns: Sequence[str]) -> list[str]:
    """The column of the writer's id and that of the writer's name, as far as they are there. The better comes first."""
    return _named(columns, _WRITER_IDS)[:1] + _named(columns, _WRITER_NAMES)[:1]


class Origins:
    """The columns that tell who posted a row and whether it is a share, and what their cells say."""

    def __init__(self, table: Table, texts: Sequence[str]) -> None:
        others = [column for column in table.columns if column not in texts]
        made: list[str] = [column for column in ("author_id", "author") if table.adapted and column in others]
        self.authors: list[str] = made or author_columns(others)
        flags, types = _named(others, _SHARE_FLAGS), _named(others, _POST_TYPES)
        self.columns = [*self.authors, *flags, *types]
        self._tests = [is_set] * len(flags) + [names_share] * len(types)

    def writer(self, cells: Sequence[Any]) -> str | None:
        return next(filter(None, map(writer_of, cells[: len(self.authors)])), None)

    def is_share(self, cells: Sequence[Any]) -> bool:
        return any(map(operator.call, self._tests, cells[len(self.authors) :]))
