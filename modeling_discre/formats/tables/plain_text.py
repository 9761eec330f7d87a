"""Plain text: a row per line, or the whole file as one row."""

from collections.abc import Iterator, Sequence

from .streams import Text, encoding_fault
from .table import Row, Table


def _row(text: str, line: int, columns: Sequence[str]) -> Row:
    fault = encoding_fault(text)
    return Row([None if fault else text] * len(columns), line, fault)


def read_lines(name: str, text: Text) -> Table:
    """Blank lines keep their rows, so that results line up with the file; those at the end don't."""

    def rows(columns: Sequence[str]) -> Iterator[Row]:
        blanks = []
        for number, line in enumerate(text.stream, 1):
            blanks.append(_row(line.rstrip("\r\n"), number, columns))
            if line.strip():
                yield from blanks
                blanks.clear()

    return Table(name, ["text"], rows)


def read_document(name: str, text: Text) -> Table:
    return Table(name, ["text"], lambda columns: iter([_row(text.stream.read(), 1, columns)]))
