"""Finds the header in a grid of cells, and reads the rows below it. For delimited text and worksheets."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from .table import SAMPLE_ROWS, Row, Table, names_any, take_sample

_MOST_TITLE_ROWS = 30


def filled(cells: Sequence[Any]) -> int:
    return sum(cell is not None and bool(str(cell).strip()) for cell in cells)


def usual_width(rows: Sequence[Sequence[Any]]) -> int:
    widths = Counter(len(cells) for cells in rows if filled(cells))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def find_header(rows: Sequence[Sequence[Any]], expected: Collection[str]) -> int | None:
    """The row that names an expected column and has nothing but titles above it."""
    single = None
    for index, cells in enumerate(rows[:_MOST_TITLE_ROWS]):
        if not names_any(cells, expected):
            continue
        if index and filled(rows[index - 1][:4]) == 4 and not filled(cells[:4]):
            continue  # the second row of a survey's header, which names only the questions' parts
        above = [filled(row) for row in rows[:index] if filled(row) and not str(row[0]).startswith("#")]
        if filled(cells) > 1:
            set_apart = index > 0 and not filled(rows[index - 1]) and len(above) <= 5
            if not above or (usual_width(rows[index + 1 :]) != 1 and (set_apart or max(above) < filled(cells))):
                return index
        elif single is None and (not above or (len(above) <= 2 and not filled(rows[index - 1]))):
            single = index  # it may yet be a title, such as "Comments"
    return single


def grid_table(name: str, grid: Iterable[Row], expected: Collection[str], header: bool, delimited: bool) -> Table:
    """Names the grid's columns. Those without a name are called by their position: 1, 2, 3."""
    grid = iter(grid)
    sample = take_sample(grid, SAMPLE_ROWS, lambda row: row.cells)
    cells = [row.cells for row in sample]
    start = find_header(cells, expected) if header else None
    if start is None:
        least = 2 if header and sum(filled(row) > 1 for row in cells) > len(cells) / 2 else 1
        start = next((index for index, row in enumerate(sample) if row.fault or filled(row.cells) >= least), None)
    if start is None:
        return Table(name, [], lambda columns: iter(()))

    notes = []
    if titles := sum(filled(row) > 0 for row in cells[:start]):
        notes.append(f"the header is on line {sample[start].line}; passed over {titles} line(s) above it")
    if header and sample[start].fault:
        raise ValueError(f"{name}, line {sample[start].line}: {sample[start].fault}.")
    names = ["" if cell is None else str(cell).strip() for cell in cells[start]] if header else []
    body = sample[start + header :]
    width = len(names) if header and delimited else max(usual_width(cells[start:]), len(names))
    positions: dict[str, int] = {}
    for index in range(width):
        label = names[index] if index < len(names) else ""
        if not label and not any(filled(row.cells[index : index + 1]) for row in body):
            continue
        if label in positions:
            notes.append(f"two columns are called {label!r}; the later is read as '{label} {index + 1}'")
            label = f"{label} {index + 1}"
        positions[label or str(index + 1)] = index
    used = max(positions.values(), default=0) + 1
    alone = len(positions) == 1

    def rows(columns: Sequence[str]) -> Iterator[Row]:
        picked = [positions[column] for column in columns]
        missing = [None] * len(picked)
        blanks: list[int | None] = []
        passed = short = 0
        for cells, line, fault in chain(body, grid):
            if not fault and not (cells and isinstance(cells[0], str) and cells[0].strip()) and not filled(cells):
                if alone and delimited and cells == [""]:
                    yield Row([""] * len(picked), line)  # written as "": an empty cell, not a blank line
                else:
                    blanks.append(line)
                continue
            if blanks:
                if alone and not delimited:
                    yield from (Row(missing, blank) for blank in blanks)
                else:
                    passed += len(blanks)
                blanks.clear()
            if delimited and len(cells) > used and filled(cells[width:]):
                fault = (
                    f"it has {len(cells)} cells where the table has {width}; "
                    "a text that holds the delimiter must be in double quotes"
                )
            if fault:
                yield Row(missing, line, fault)
                continue
            if len(cells) < used:
                if delimited and not short:
                    notes.append(f"line {line} is the first with too few cells; the missing ones are read as empty")
                short += 1
                cells = [*cells, *[None] * used]
            yield Row([cells[index] for index in picked], line)
        if passed:
            notes.append(f"passed over {passed:,} blank row(s)")

    full = (row.cells for row in body if filled(row.cells))
    first = [{label: cells[i] for label, i in positions.items() if i < len(cells)} for cells in full]
    return Table(name, list(positions), rows, notes=notes, first=first, headed=True)
