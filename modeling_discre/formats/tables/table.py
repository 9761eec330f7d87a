"""What every reader gives: named columns, and a stream of rows."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa

MAX_CHARS = 1_000_000  # of one text, by default
SAMPLE_ROWS = 200  # how far a reader looks ahead to find the columns
_SAMPLE_CHARS = 20_000_000


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. What is left out is found from the file."""

    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header: bool = True
    sheet: str | None = None
    records: str | None = None  # the dotted path to the records in nested JSON


class Row(NamedTuple):
    """The cells that were asked for. A row that could not be read has a `fault`, and its cells are None."""

    cells: Sequence[Any]
    line: int | None = None  # of the file or sheet, from 1
    fault: str | None = None


@dataclass
class Table:
    """An open table. `rows(columns)` streams those columns, and can be called once."""

    name: str
    columns: list[str]
    rows: Callable[[Sequence[str]], Iterator[Row]]
    types: dict[str, pa.DataType] = field(default_factory=dict)  # where the format declares them
    notes: list[str] = field(default_factory=list)  # what was assumed or passed over; grows as rows are read
    fraction_read: Callable[[], float | None] = lambda: None
    first: list[Any] = field(default_factory=list)  # the first records as dictionaries, where they were looked at
    headed: bool = False  # its columns were named by a row that could be data
    adapted: bool = False  # a platform's adaptor made its `text` and `id` columns

    def find(self, name: str) -> str | None:
        """The column so named, in any letter case and with any spacing."""
        if name in self.columns:
            return name
        return next((column for column in self.columns if column_key(column) == column_key(name)), None)

    def require(self, name: str) -> str:
        """As `find`, but a missing column is an error that lists the others."""
        if (column := self.find(name)) is None:
            raise ValueError(f"{self.name} has no column {name!r}. Its columns are {list_columns(self.columns)}.")
        return column


def take_sample(rows: Iterator[Any], most: int, cells: Callable[[Any], Iterable[Any]]) -> list[Any]:
    """The first rows, or fewer if they are whole books."""
    sample, size = [], 0
    for row in islice(rows, most):
        sample.append(row)
        size += sum(len(cell) for cell in cells(row) if isinstance(cell, str))
        if size > _SAMPLE_CHARS:
            break
    return sample


def column_key(name: object) -> str:
    """`Full Text`, `fullText` and `full_text` are one name."""
    return re.sub(r"[\s_\-\ufeff]+", "", str(name)).casefold()


def names_any(cells: Iterable[object], expected: Collection[str]) -> bool:
    """Whether one of the cells is an expected column's name."""
    keys = {column_key(name) for name in expected}
    return any(isinstance(cell, str) and column_key(cell) in keys for cell in cells)


def list_columns(columns: Sequence[str]) -> str:
    shown = [repr(name if len(name) <= 60 else name[:57] + "...") for name in columns[:40]]
    return ", ".join(shown) + (f" and {len(columns) - 40} more" if len(columns) > 40 else "")


def whole_number(cell: Any) -> Any:
    """3 for 3.0, from formats that have only one kind of number."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell


def as_text(cell: Any) -> str | None:
    """A cell as a string, or None if it is missing."""
    if cell is None or isinstance(cell, str):
        return cell
    if isinstance(cell, bytes):
        return cell.decode("utf-8", "backslashreplace")
    if isinstance(cell, dict | list):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return None if isinstance(cell, float) and cell != cell else str(cell)
