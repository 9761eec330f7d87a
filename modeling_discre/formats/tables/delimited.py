"""CSV and TSV. Every cell stays the string that was typed."""

import csv
import io
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from .grids import filled, find_header, grid_table, usual_width
from .streams import Text, encoding_fault
from .table import SAMPLE_ROWS, ReadOptions, Row, Table

_NO_DELIMITER = "\ue000"  # a private-use character: in a file of one column, commas are text
_LARGEST_CELL = 100_000_000  # bounds what an unclosed quote can swallow
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[\r\n]', re.IGNORECASE)


class Layout(NamedTuple):
    delimiter: str
    padded: bool  # a space follows each delimiter
    header: int | None  # the row that names an expected column
    rows: list[list[str]]


def find_layout(head: str, expected: Collection[str], delimiter: str | None = None, tabs: bool = False) -> Layout:
    """Prefers the delimiter that reveals an expected column, then the one that gives even rows."""
    csv.field_size_limit(max(csv.field_size_limit(), _LARGEST_CELL))
    if not delimiter and (hint := _EXCEL_HINT.match(head)):
        delimiter = hint[1]

    def attempt(delimiter: str) -> Layout:
        reader = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter, skipinitialspace=True)
        rows = list(islice(reader, SAMPLE_ROWS))
        header = find_header(rows, expected)
        line = next(islice(io.StringIO(head, newline=""), header or 0, None), "")
        padded = delimiter != "\t" and 0 < line.count(delimiter + " ") == line.count(delimiter)
        return Layout(delimiter, padded, header, rows)

    def merit(layout: Layout) -> tuple[int, float, int]:
        if layout.header is not None:
            return filled(layout.rows[layout.header]), 0, 0
        rows = [cells for cells in layout.rows if filled(cells)]
        width = usual_width(rows)
        even = sum(len(cells) == width for cells in rows) / len(rows) if width > 1 else 0
        return 0, even, layout.delimiter != ","  # of two that fit, the comma is likelier to be prose

    if delimiter:
        return attempt(delimiter)
    best = max(map(attempt, "\t,;|" if tabs else ",\t;|"), key=merit)
    one_column = merit(best)[1] <= 0.5 if best.header is None else len(best.rows[best.header]) == 1
    return best._replace(delimiter=_NO_DELIMITER) if one_column else best


def _grid(lines: Iterable[str], layout: Layout) -> Iterator[Row]:
    lines = iter(lines)
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    delimiter = layout.delimiter
    width = len(layout.rows[layout.header]) if layout.header is not None else usual_width(layout.rows)
    # Tab-separated files and plain lists are often written with no quoting, so a quote in them may be text.
    marks = {"\t": width - 1, _NO_DELIMITER: 0}.get(delimiter)
    number = 1
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=layout.padded, strict=True):
                if len(taken) > 1 and marks and all(line.count(delimiter) == marks for line in taken):
                    break
                yield Row(cells, number, encoding_fault("".join(taken)))
                number += len(taken)
                taken.clear()
            else:
                return
        except csv.Error:
            pass
        # A stray quote spoils its own line only: the lines that it swallowed are read again.
        line = taken[0].rstrip("\r\n")
        if line.count(delimiter) == marks:
            yield Row(line.split(delimiter), number, encoding_fault(line))
        elif line.startswith("#"):
            yield Row([line], number, encoding_fault(line))
        else:
            fault = 'a double quote is not closed, or not doubled; inside a quoted cell, write " as ""'
            yield Row([], number, fault)
        again.extendleft(reversed(taken[1:]))
        taken.clear()
        number += 1


def read_delimited(name: str, text: Text, expected: Collection[str], options: ReadOptions, tabs: bool) -> Table:
    delimiter = {"tab": "\t", "\\t": "\t"}.get(options.delimiter or "", options.delimiter)
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise ValueError(f"The delimiter must be one character or 'tab', not {delimiter!r}.")
    layout = find_layout(text.head, expected if options.header else (), delimiter, tabs)
    if not options.header:
        layout = layout._replace(padded=False)
    grid = islice(_grid(text.stream, layout), 1 if _EXCEL_HINT.match(text.head) else 0, None)
    return grid_table(name, grid, expected, options.header, delimited=True)
