"""A user's own table, or a built dataset's Parquet: labelled pairs of arguments, or labelled posts."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from ...models.senses import CLASSES
from ..tables import Table, as_text, open_table
from ..tables.table import list_columns
from .lines import CorpusError, located, parse_spans
from .schema import DATASET_FORMAT_VERSION, DATASET_VERSION_KEY, UNSPECIFIED, ClassifiedPost, Corpus, Spans

# Each field, and the columns that may hold it, in order of preference.
_LABEL = ("senses", "sense", "classes", "class", "labels", "label", "relation")
RELATION_COLUMNS = {
    "arg1": ("arg1", "argument1"),
    "arg2": ("arg2", "argument2"),
    "label": _LABEL,
    "relation_type": ("relation_type", "rel_type", "type"),
    "document": ("document", "doc", "doc_id"),
    "connective": ("connective", "conn"),
    **{name: (name,) for name in ("connective_head", "inserted_connective")},
    **{name: (name,) for name in ("arg1_spans", "arg2_spans", "connective_spans")},
}
POST_COLUMNS = {
    "text": ("text", "tweet", "message", "post"),
    "label": _LABEL,
    "id": ("id", "tweet_id", "message_id"),
    "explicit": ("explicit",),
    **{name: (name,) for name in CLASSES},
}
_YES, _NO = {"1", "1.0", "true", "yes", "y", "x"}, {"0", "0.0", "false", "no", "n", ""}


def read_labelled_table(path: Path, corpus: Corpus) -> None:
    """Add a table's rows to the corpus: as relations if it has arg1 and arg2, and otherwise as posts."""
    expected = (*RELATION_COLUMNS["arg1"], *POST_COLUMNS["text"])
    with open_table(path, expected) as table:
        _check_version(path)
        relation_columns, post_columns = _find(table, RELATION_COLUMNS), _find(table, POST_COLUMNS)
        if relation_columns.keys() >= {"arg1", "arg2", "label"}:
            add, columns = _add_relation, relation_columns
        elif "text" in post_columns and "arg1" not in relation_columns and post_columns.keys() & {"label", *CLASSES}:
            add, columns = _add_post, post_columns
        else:
            raise CorpusError(
                f"{path} is not a PDTB 2, PDTB 3, CoNLL-2016 or DISRPT file. A table needs the columns arg1, arg2 "
                f"and label, or text and classes; this one has {list_columns(table.columns) or 'none'}."
            )
        for count, (cells, line, fault) in enumerate(table.rows(list(columns.values())), 1):
            with located(path, line or count, "line" if line else "row"):
                if fault:
                    raise ValueError(fault)
                add(corpus, {"document": path.stem, "id": count} | dict(zip(columns, cells, strict=True)))
        corpus.notes.update(table.notes)


def _find(table: Table, fields: Mapping[str, tuple[str, ...]]) -> dict[str, str]:
    found = {field: next(filter(None, map(table.find, names)), None) for field, names in fields.items()}
    return {field: column for field, column in found.items() if column}


def _check_version(path: Path) -> None:
    with path.open("rb") as file:
        if file.read(4) != b"PAR1":
            return
    version = int((pq.read_schema(path).metadata or {}).get(DATASET_VERSION_KEY.encode(), 0))
    if version > DATASET_FORMAT_VERSION:
        raise CorpusError(
            f"{path} has dataset format {version}, and this release reads up to {DATASET_FORMAT_VERSION}. "
            "Upgrade discre."
        )


def _labels(cell: Any) -> Iterator[str]:
    """The labels in a list, or in a text that separates them by ; | or a comma, as a printed list does."""
    for item in cell if isinstance(cell, list) else re.split(r"[;|,]", as_text(cell) or ""):
        if label := (as_text(item) or "").strip(" []'\""):
            yield label


def _spans(cell: Any) -> Spans:
    if isinstance(cell, str):
        cell = json.loads(cell) if cell.startswith("[") else parse_spans(cell)
    return [[int(start), int(end)] for start, end in cell or []]


def _add_relation(corpus: Corpus, row: dict[str, Any]) -> None:
    def text(field: str) -> str:
        return as_text(row.get(field)) or ""

    kind, connective = text("relation_type").strip(), text("connective")
    if connective and not kind:  # it may be an inserted one, which would give the sense away
        corpus.notes["connectives not used: their row has no type (Explicit or Implicit)"] += 1
        connective = ""
    corpus.add(
        text("document"),
        kind or UNSPECIFIED,
        text("arg1"),
        text("arg2"),
        _labels(row["label"]),
        arg1_spans=_spans(row.get("arg1_spans")),
        arg2_spans=_spans(row.get("arg2_spans")),
        connective=connective,
        connective_spans=_spans(row.get("connective_spans")),
        head=text("inserted_connective" if kind.lower() == "implicit" else "connective_head"),
    )


def _add_post(corpus: Corpus, row: dict[str, Any]) -> None:
    labels = [label for label in _labels(row.get("label")) if label.lower() not in ("none", "norel")]
    for name in CLASSES:
        mark = (as_text(row.get(name)) or "").strip().lower()
        if mark not in _YES | _NO:
            raise ValueError(f"the column {name} holds {mark!r}, and must hold 1 or 0")
        labels += [name] * (mark in _YES)
    classes = sorted({sense.split(".")[0] for sense in corpus.known_senses(labels)})
    text, explicit = as_text(row["text"]) or "", row.get("explicit")
    if not text.strip():
        corpus.notes["posts left out: their text is empty"] += 1
    elif labels and not classes:
        corpus.notes["posts left out: no known class"] += 1
    else:
        listed = isinstance(explicit, list) and all(isinstance(c, dict) and "connective" in c for c in explicit)
        corpus.posts.append(
            ClassifiedPost(id=str(row["id"]), text=text, classes=classes, explicit=explicit if listed else None)
        )
