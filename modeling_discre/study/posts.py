"""Parsed posts as every study takes them, whether a model has just read them or a saved output holds them."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..formats.authorship import PLACEHOLDER, PLACEHOLDER_PATTERN, SHARE, SHARE_PATTERN
from ..formats.languages import FOREIGN, foreign_language
from ..formats.outputs import own_words
from ..formats.outputs.own_words import COUNTED, NOT_ENGLISH, UNREADABLE, Words
from ..formats.outputs.parsed import WHOLE_TEXT, ParsedBatch, flags, numbers
from ..formats.outputs.schema import KINDS, WHOLES
from ..models.shared.batching import awaited
from ..models.shared.selection import Selection


@dataclass
class Parsed:
    """Posts to be read once, and what is known about them. All but the columns may grow until the last is read."""

    batches: Iterable["Batch"] = ()
    title: str = ""
    columns: list[str] = field(default_factory=list)  # of the cells, as the input spells them
    types: dict[str, pa.DataType] = field(default_factory=dict)  # of the columns, where the input declares them
    id_type: pa.DataType = field(default_factory=pa.string)
    fingerprint: str | None = None
    model: dict[str, Any] = field(default_factory=dict)  # its `name` and measured `tests`, if they are on record
    classes: list[str] = field(default_factory=list)
    senses: list[str] = field(default_factory=list)  # all that the model can give, if that is on record
    selection: Selection = field(default_factory=Selection)  # as asked, and as a saved output was already narrowed
    all_rows: bool = False
    skips_foreign: bool = False
    training: dict[str, Any] = field(default_factory=dict)  # what tells the texts that a user trained the model on
    notes: list[str] = field(default_factory=list)


class Batch:
    """Some posts, and which of them are their writers' own words.

    `writers` are names from a kept column, or None to go by `writer_number`. With `identify`, the posts' languages are
    yet to be checked.
    """

    def __init__(self, found: ParsedBatch, all_rows: bool, identify: bool = False, writers: Any = None) -> None:
        self.found, self.all_rows, self.identify, self.writers = found, all_rows, identify, writers
        self.texts: pa.Array = found.posts["text"]
        self.unparsed = flags(found.posts["error"].is_valid())
        self._own_texts = self.texts
        if not all_rows:
            self._own_texts, quoting = own_words.own_texts(self.texts)
            self.found = _without_quoted(found, quoting)

    def __len__(self) -> int:
        return len(self.found)

    @cached_property
    def words(self) -> Words:
        return own_words.count_words(self._own_texts)

    @cached_property
    def wordless(self) -> np.ndarray:
        return own_words.is_wordless(self._own_texts)

    def _kinds(self) -> pa.Array:
        """Records straight from a model, and the outputs of earlier releases, show a kind only by their text."""
        if not self.found.posts["post_number"].null_count:
            return self.found.posts["post_kind"]
        matches = [pc.match_substring_regex(self.texts, pattern) for pattern in (SHARE_PATTERN, PLACEHOLDER_PATTERN)]
        return pc.case_when(pc.make_struct(*matches), KINDS[SHARE], KINDS[PLACEHOLDER])

    def losses(self) -> np.ndarray:
        """Why each post is left out, or COUNTED."""
        losses = np.full(len(self), COUNTED)
        if not self.all_rows:
            losses = own_words.unwritten(self._kinds(), self.wordless)
        if self.identify:
            losses[[bool(foreign_language(text)) for text in self._own_texts.to_pylist()]] = NOT_ENGLISH
        losses[self.unparsed] = UNREADABLE
        losses[flags(pc.starts_with(self.found.posts["error"], FOREIGN))] = NOT_ENGLISH
        return losses


def with_words(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Counting a batch's words is a third of a comparison's work, so a second core does it a batch ahead."""

    def counted(batch: Batch) -> Batch:
        batch.wordless = batch.words.counts == 0
        return batch

    with ThreadPoolExecutor(1, "discre") as pool:
        yield from map(Future.result, awaited((pool.submit(counted, batch) for batch in batches), lambda: 1))


def _without_quoted(found: ParsedBatch, quoting: dict[int, str]) -> ParsedBatch:
    """Drops the relations with an argument that lies wholly in a quotation. A model that was shown none gives none."""
    rows = np.flatnonzero(np.isin(found.owners, list(quoting)) & ~flags(pc.equal(found.relations["type"], WHOLE_TEXT)))
    if not len(rows):
        return found
    kept = np.ones(len(found.owners), bool)
    for name in WHOLES:
        starts, ends = (numbers(found.relations[f"{name}_{edge}"]) for edge in ("start", "end"))
        kept[rows] &= [any(map(str.isalnum, quoting[found.owners[row]][starts[row] : ends[row]])) for row in rows]
    return replace(found, relations=found.relations.filter(kept), owners=found.owners[kept])
