"""Excel workbooks."""

import warnings
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from itertools import islice
from typing import Any

from .grids import filled, find_header, grid_table
from .table import SAMPLE_ROWS, ReadOptions, Row, Table, column_key, list_columns


def _open(file: Any, data_only: bool) -> Any:
    """As `openpyxl.load_workbook`, which deletes `x005F_` and so makes a typed `_x000D_` look like an escape."""
    from openpyxl.cell.text import Text
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
    from openpyxl.xml.functions import iterparse

    def read_strings() -> None:
        if part := reader.package.find(SHARED_STRINGS):
            for _, node in iterparse(reader.archive.open(part.PartName[1:])):
                if node.tag == f"{{{SHEET_MAIN_NS}}}si":
                    reader.shared_strings.append(Text.from_tree(node).content)
                    node.clear()

    reader = ExcelReader(file, read_only=True, data_only=data_only)
    reader.read_strings = read_strings
    reader.read()
    return reader.wb


def _cell(value: Any) -> Any:
    if isinstance(value, str) and "_x" in value:  # _xHHHH_ is one UTF-16 unit, so an emoji takes two
        from openpyxl.utils.escape import unescape

        return unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value


def _grid(sheet: Any, formulas: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # many writers declare a wrong size, which would cut the table
    formulas.reset_dimensions()
    rows = zip(sheet.iter_rows(values_only=True), formulas.iter_rows(values_only=True), strict=True)
    for line, (values, typed) in enumerate(rows, 1):
        # A post that starts with "=" is stored by some programs as a formula without a value.
        cells = [
            source if value is None and isinstance(source, str) else value
            for value, source in zip(values, typed, strict=True)
        ]
        yield Row([_cell(value) for value in cells], line)


def read_workbook(name: str, file: Any, expected: Collection[str], options: ReadOptions, stack: ExitStack) -> Table:
    """Reads the given sheet, or else the first that has an expected column."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which aren't read
            book, formulas = _open(file, data_only=True), _open(file, data_only=False)
    except (KeyError, OSError):
        raise ValueError(f"{name} is a zip archive but not an .xlsx workbook. Unpack it, or save it as CSV.") from None
    stack.callback(book.close)
    stack.callback(formulas.close)
    titles = [sheet.title for sheet in book.worksheets]
    if options.sheet is not None:
        title = next((title for title in titles if column_key(title) == column_key(options.sheet)), None)
        if title is None:
            raise ValueError(f"{name} has no sheet {options.sheet!r}. Its sheets are {list_columns(titles)}.")
    else:

        def merit(title: str) -> tuple[bool, bool]:
            rows = [row.cells for row in islice(_grid(book[title], formulas[title]), SAMPLE_ROWS)]
            return find_header(rows, expected) is not None, any(map(filled, rows))

        title = max(titles, key=merit)
    table = grid_table(name, _grid(book[title], formulas[title]), expected, options.header, delimited=False)
    if len(titles) > 1 and options.sheet is None:
        table.notes.append(f"read only the sheet {title!r} of {list_columns(titles)}; --sheet picks another")
    return table
