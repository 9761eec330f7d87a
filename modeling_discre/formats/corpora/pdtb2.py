"""PDTB 2: the LDC's `.pipe` files, and the same columns by name in `pdtb2.csv`."""

from collections.abc import Mapping
from pathlib import Path

from ..tables import ReadOptions, open_table
from .lines import located, numbered_lines, parse_spans
from .schema import Corpus

PIPE_WIDTH = 48
COLUMNS = {  # the name in pdtb2.csv, and the position in a .pipe line
    "Relation": 0,
    "Section": 1,
    "FileNumber": 2,
    "Connective_SpanList": 3,
    "Connective_RawText": 5,
    "ConnHead": 8,
    "Conn1": 9,
    "ConnHeadSemClass1": 11,
    "ConnHeadSemClass2": 12,
    "Conn2SemClass1": 13,
    "Conn2SemClass2": 14,
    "Arg1_SpanList": 22,
    "Arg1_RawText": 24,
    "Arg2_SpanList": 32,
    "Arg2_RawText": 34,
}


def read_pipe(path: Path, corpus: Corpus) -> None:
    """Add the relations of a `.pipe` file to the corpus."""
    for number, line in numbered_lines(path):
        with located(path, number):
            cells = line.split("|")
            if len(cells) < PIPE_WIDTH:
                raise ValueError(f"{len(cells)} columns, where PDTB 2 has {PIPE_WIDTH}")
            _add(corpus, {name: cells[position] for name, position in COLUMNS.items()})


def read_pdtb2_csv(path: Path, corpus: Corpus) -> None:
    """Add the relations of `pdtb2.csv` to the corpus."""
    with open_table(path, COLUMNS, ReadOptions(format="csv", delimiter=",")) as table:
        for cells, number, fault in table.rows([table.require(name) for name in COLUMNS]):
            with located(path, number or 0):
                if fault or None in cells:
                    raise ValueError(fault or "the row has too few cells")
                _add(corpus, dict(zip(COLUMNS, cells, strict=True)))


def _add(corpus: Corpus, row: Mapping[str, str]) -> None:
    if not (row["Section"].isdecimal() and row["FileNumber"].isdecimal()):
        raise ValueError(f"the section and file, {row['Section']!r} and {row['FileNumber']!r}, are not numbers")
    corpus.add(
        f"wsj_{int(row['Section']):02}{int(row['FileNumber']):02}",
        row["Relation"],
        row["Arg1_RawText"],
        row["Arg2_RawText"],
        [row[name] for name in COLUMNS if "SemClass" in name],
        arg1_spans=parse_spans(row["Arg1_SpanList"]),
        arg2_spans=parse_spans(row["Arg2_SpanList"]),
        connective=row["Connective_RawText"],
        connective_spans=parse_spans(row["Connective_SpanList"]),
        head=row["ConnHead"] or row["Conn1"],
    )
