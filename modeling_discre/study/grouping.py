"""Sorts posts into groups, and accounts for every post that a study leaves out."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from typing import Any

from ..formats.languages import FOREIGN
from ..formats.tables import as_text
from ..formats.tables.table import list_columns
from .periods import Periods
from .posts import Post

MOST_GROUPS, MOST_PERIODS = 500, 4000
EVERYONE = "all"  # the one group of a sample that is drawn without --by


def cell_text(cell: Any) -> str:
    """A whole number reads the same whether a file holds it as 2 or, as pandas does beside a blank, as 2.0."""
    text = as_text(int(cell) if isinstance(cell, float) and cell.is_integer() else cell) or ""
    return text.strip().encode(errors="backslashreplace").decode()  # half of an emoji can't be stored


def _natural(name: str) -> tuple[float, str]:
    number = name.removeprefix("-").replace(".", "", 1).isdecimal()
    return float(name) if number else float("inf"), name.casefold()


class Grouping:
    """The group is in each post's first cell."""

    def __init__(
        self, by: str | None, every: str | None, date_format: str | None, chosen: str | Sequence[str] | None
    ) -> None:
        if by is not None and (not by.strip() or by == "all"):
            raise ValueError("--by takes the name of one column, such as --by author.")
        if (every and not by) or (date_format and not every):
            raise ValueError("For dates, name their column after --by and add --every day, week or month.")
        self.by, self.periods = by, Periods(by, every, date_format) if by and every else None
        listed = [chosen] if isinstance(chosen, str) else list(map(cell_text, chosen or ()))
        self._listed = [name.strip() for name in listed]
        self._chosen = {part.strip() for name in listed for part in (name, *name.split(","))}
        if listed and not by:
            raise ValueError("--groups chooses among the values of a column. Name the column after --by.")
        self.posts: Counter[str] = Counter()
        self.empty: Counter[str] = Counter()  # among the posts
        self.foreign: Counter[str] = Counter()
        self.unreadable: Counter[str] = Counter()
        self._unnamed = self._unchosen = 0
        self._others: set[str] = set()
        self._digest = hashlib.sha256()

    def _name(self, post: Post) -> str:
        if not self.by:
            return EVERYONE
        if isinstance(post.cells[0], list | dict):
            raise ValueError(f"Cannot group by {self.by!r}, which holds lists. Pick a column with one value a post.")
        name = cell_text(post.cells[0])
        return self.periods.label(name) if self.periods and name else name

    def members(self, batches: Iterable[list[Post]], columns: int) -> Iterator[tuple[int, str, Post]]:
        """The posts that count, each with its number among them and its group. Each should have `columns` cells."""
        number = 0
        for batch in batches:
            if batch and len(batch[0].cells) > columns:
                raise ValueError("--by and --cluster take one column each. Join your columns into one first.")
            if self.periods:
                self.periods.learn_order(post.cells[0] for post in batch)
            for post in batch:
                if not (name := self._name(post)):
                    self._unnamed += 1
                elif self._chosen and name not in self._chosen:
                    self._unchosen += 1
                    self._others.update([name] * (len(self._others) < MOST_GROUPS))
                elif post.error:
                    (self.foreign if post.error.startswith(FOREIGN) else self.unreadable)[name] += 1
                else:
                    self.posts[name] += 1
                    self.empty[name] += not post.text.strip()
                    self._digest.update(" ".join(post.text.lstrip("'").split()).encode(errors="replace") + b"\n")
                    yield number, name, post
                    number += 1
            self._check_size()

    def _check_size(self) -> None:
        if self.periods and len(self.posts) > MOST_PERIODS:
            raise ValueError(f"{self.by!r} spans over {MOST_PERIODS:,} {self.periods.unit}s. Take a longer --every.")
        if not self.periods and len(self.posts) > MOST_GROUPS:
            raise ValueError(
                f"The column {self.by!r} has over {MOST_GROUPS} values, too many to compare. If it holds dates, add "
                "--every month. Otherwise choose some with --groups, or get a row for each from `parse --group-by`."
            )

    @property
    def digest(self) -> str:
        """Tells these posts from any others. It starts with a letter, so that a spreadsheet leaves it as it is."""
        return f"d{self._digest.hexdigest()[:15]}"

    def names(self) -> list[str]:
        """The groups that have posts, in the order asked for or else sorted. Call it after the last post."""
        seen = {*self.posts, *self.foreign, *self.unreadable}
        asked = [part.strip() for name in self._listed for part in ([name] if name in seen else name.split(","))]
        for name in asked:
            if name not in seen:
                raise ValueError(self.no_such_group(name))
            if not self.posts[name]:
                raise ValueError(f"The group {name!r} is empty: {self._losses(name)}.")
        if not self.posts:
            causes = [f"the column {self.by!r} is empty in {self._unnamed:,} row(s)"] * bool(self._unnamed)
            causes += [f"in {name!r} {self._losses(name)}" for name in sorted(seen)[:5]]
            raise ValueError(f"There are no posts to study: {'; '.join(causes) or 'the input has no rows'}.")
        return list(dict.fromkeys(asked)) if asked and not self.periods else sorted(self.posts, key=_natural)

    def no_such_group(self, name: str) -> str:
        values = sorted({*self.posts, *self._others}, key=_natural)
        close = "".join(f" Did you mean {found!r}?" for found in get_close_matches(name, values, n=1))
        return f"The group {name!r} is empty: no post has it in {self.by!r}.{close} It has {list_columns(values)}."

    def _losses(self, name: str) -> str:
        kinds = {"not English": self.foreign[name], "unreadable": self.unreadable[name]}
        return "every post was skipped, as " + " or ".join(f"{kind} ({n:,})" for kind, n in kinds.items() if n)

    def notes(self) -> Iterator[str]:
        if self._unnamed:
            yield f"{self._unnamed:,} row(s) have an empty {self.by!r}, and are left out"
        if self._unchosen:
            yield f"{self._unchosen:,} row(s) are in other groups, and are left out"
        for name in sorted({*self.foreign, *self.unreadable} - set(self.posts))[:10]:
            yield f"the group {name!r} is empty and is left out: {self._losses(name)}"
        for lost, why in ((self.foreign, "are not English"), (self.unreadable, "could not be parsed")):
            if lost:
                sizes = self.posts + self.foreign + self.unreadable
                names = sorted(sizes, key=lambda name: -lost[name] / sizes[name])
                each = ", ".join(f"{name} {lost[name]:,} of {sizes[name]:,}" for name in names[:10])
                yield f"{lost.total():,} post(s) {why}, and are left out: {each}{', and so on' * (len(names) > 10)}"
        spellings = Counter(name.casefold() for name in self.posts)
        if alike := sorted(name for name in self.posts if spellings[name.casefold()] > 1):
            yield f"these count as different groups, though only their capitals differ: {list_columns(alike)}"
