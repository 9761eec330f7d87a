"""A corpus, or a table of its relations, as the pairs of arguments that a model is given."""

import os
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from .corpora import argument_pair, read_corpus, standard_format
from .tables import Row, Table, as_text
from .tables.records import Record, record_table

_PARTS = ("arg1", "arg2", "connective")
_SPANS = tuple(f"{part}_spans" for part in _PARTS)


def is_corpus_folder(path: Path) -> bool:
    """Whether it is laid out as PDTB 3 and its Annotator do, with annotations beside the texts that they index."""
    annotations = (file for name in ("ann", "gold") for file in (path / name).rglob("*") if file.is_file())
    return (path / "raw").is_dir() and any(map(standard_format, islice(annotations, 20)))


def corpus_table(file: Any) -> Table | None:
    """A row for each relation of a file or folder in one of the corpus formats, and None for any other source."""
    if not isinstance(file, str):
        return None
    if not (standard_format(Path(file)) if os.path.isfile(file) else is_corpus_folder(Path(file))):
        return None
    corpus = read_corpus(file, every_row=True)
    kept = ("document", "relation_type", "connective", "senses")
    records = (
        Record(dict(zip(_PARTS, argument_pair(relation), strict=False)) | {name: relation[name] for name in kept})  # type: ignore[literal-required]
        for relation in corpus.relations
    )
    return record_table(file, records, [f"it is a {corpus.format} corpus, and is read as its pairs of arguments"])


def pair_rows(table: Table, columns: Sequence[str]) -> Iterator[Row]:
    """As `table.rows`, where the first two columns are the arguments. An explicit connective joins the second."""
    kind, connective = table.find("relation_type") or table.find("type"), table.find("connective")
    if not kind or not connective:
        yield from table.rows(columns)
        return
    spans = [name for name in _SPANS if name in table.types]
    for cells, line, fault in table.rows([*columns, kind, connective, *spans]):
        (first, second, *others), (named, words, *edges) = cells[: len(columns)], cells[len(columns) :]
        if isinstance(second, str):
            relation = {"arg1": first, "arg2": second, "connective": as_text(words), **dict.fromkeys(_SPANS)}
            relation |= {"relation_type": str(named).strip().capitalize(), **dict(zip(spans, edges, strict=True))}
            if relation["arg2_spans"] or (relation["connective"] or "").casefold() not in second.casefold().split():
                second = argument_pair(relation)[1]
        yield Row([first, second, *others], line, fault)
