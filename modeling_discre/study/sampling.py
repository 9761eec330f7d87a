"""Draws posts for a person to check, from strata by group and by the class that the model gave."""

import heapq
import math
import os
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from ..formats.outputs.results import column
from ..runs import Options
from .grouping import Grouping
from .outcomes import full_name, outcomes_of
from .reading import input_files, open_parsed
from .saving import checked_path
from .sheets import COLUMNS, ENDINGS, NONE, SHEET_VERSION, holds_labels, write_sheet

Stratum = tuple[str, str]  # a group, and the class of its posts' best-scored relation, which is "" without one
LARGEST_SAMPLE = 100_000


def allocate(sizes: Counter[Stratum], total: int) -> Counter[Stratum]:
    """An equal part for each group, shared among its strata by the square roots of their sizes.

    Equal strata would suit the precision of rare classes, and proportional ones the corrected shares. This is between.
    """
    if total < len(sizes):
        raise ValueError(
            f"--size {total} is too small for {len(sizes):,} combinations of group and class, which each need a post. "
            f"Give --size {10 * len(sizes)} or so, or fewer --groups."
        )
    roots: defaultdict[str, float] = defaultdict(float)
    for (group, _), size in sizes.items():
        roots[group] += math.sqrt(size)
    drawn = Counter(dict.fromkeys(sizes, 1))

    def claim(stratum: Stratum) -> tuple[float, Stratum]:
        return (drawn[stratum] + 0.5) * roots[stratum[0]] / math.sqrt(sizes[stratum]), stratum

    claims = sorted(claim(stratum) for stratum in sizes if sizes[stratum] > 1)
    for _ in range(min(total, sizes.total()) - len(sizes)):
        _, stratum = heapq.heappop(claims)
        drawn[stratum] += 1
        if drawn[stratum] < sizes[stratum]:
            heapq.heappush(claims, claim(stratum))
    return drawn


def draw_sheet(source: Any, grouping: Grouping, size: int, seed: int, options: Options) -> tuple[pa.Table, list[str]]:
    """The sheet, and notes. Each post gets a lot, and each stratum keeps those with the highest."""
    if not 1 <= size <= LARGEST_SAMPLE:
        raise ValueError(f"--size is the number of posts to check, from 1 to {LARGEST_SAMPLE:,}, not {size}.")
    generator = random.Random(seed)
    sizes: Counter[Stratum] = Counter()
    leaders: defaultdict[Stratum, list[tuple]] = defaultdict(list)
    with open_parsed(source, options) as parsed:
        for number, group, post in grouping.members(parsed.batches, bool(grouping.by)):
            if not post.text.strip():
                continue
            ranked = sorted(post.relations, key=lambda relation: -relation["score"])
            depth = None if parsed.selection.senses else 1
            found = [name for relation in ranked for name in outcomes_of(relation, parsed.selection)[:depth]]
            stratum = group, next(iter(found), "")
            sizes[stratum] += 1
            push = heapq.heappush if len(leaders[stratum]) < size else heapq.heappushpop
            push(leaders[stratum], (generator.random(), number, post.id, post.text, found))
    grouping.names()
    if not sizes:
        raise ValueError("There are no posts to draw: every text is empty. Check --text-column.")

    titles = {name: full_name(name, parsed.senses) for name in parsed.selection.senses or parsed.classes}
    drawn, rows = allocate(sizes, size), []
    for (group, name), count in sorted(drawn.items()):
        design = f"{group} / {titles.get(name, NONE)}", sizes[group, name], count, grouping.digest
        for _, number, post_id, text, found in heapq.nlargest(count, leaders[group, name]):
            predicted = "; ".join(sorted({titles[name] for name in found})) or NONE
            choices = "; ".join(titles.values())
            rows.append((post_id, text, None, None, choices, group, predicted, *design, number, SHEET_VERSION))
    generator.shuffle(rows)
    numbers = ("stratum_size", "stratum_drawn", "key", "sheet_version")
    cells = zip(COLUMNS, zip(*rows, strict=True), strict=True)
    table = pa.table({name: column(values, pa.int64() if name in numbers else pa.string()) for name, values in cells})
    notes = [*parsed.notes, *grouping.notes()]
    if len(rows) < size:
        notes.append(f"there are only {len(rows):,} posts with a text, and the sheet has them all")
    return table, notes


def sample(
    source: Any,
    output: str | os.PathLike | None = None,
    *,
    by: str | None = None,
    size: int = 200,
    seed: int = 0,
    groups: str | Sequence[str] | None = None,
    every: str | None = None,
    date_format: str | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Draws a sheet of posts to label, as a pandas table with its notes in `attrs["notes"]`, and to a .csv or .xlsx.

    `source` is posts or a saved output of `parse`, and `options` are those of `discre sample`, with underscores.
    Once its `label` column is filled in, the sheet goes to `compare(..., checked=sheet)`.
    """
    path = None if output is None else checked_path(output, ENDINGS, input_files(source))
    if path and holds_labels(path):
        raise FileExistsError(f"{path} is a sheet with labels in it, which would be lost. Give a new name.")
    grouping = Grouping(by, every, date_format, groups)
    table, notes = draw_sheet(source, grouping, size, seed, Options(**options, keep=[by] if by else ()))
    if path:
        write_sheet(table, path)
    frame = table.to_pandas()
    frame.attrs["notes"] = notes
    return frame
