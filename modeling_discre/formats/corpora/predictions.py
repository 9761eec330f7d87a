"""Writes a copy of a shared task's file with predicted labels, for the task's official scorer."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from .disrpt import disrpt_rows, original_labels
from .label_sets import CONLL_SENSES, disrpt_label, nearest_label, with_type
from .lines import numbered_lines
from .sense_names import normalize_sense


def _disrpt_lines(source: Path, labels: Sequence[str], senses: bool) -> Iterator[str]:
    rows = [row for _, row in disrpt_rows(source)]
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        if len(original := original_labels(row)) == 1 and (sense := normalize_sense(original[0])):
            uses[sense][row["label"]] += 1
    label_of = {sense: counts.most_common(1)[0][0] for sense, counts in uses.items()}
    dotted = 2 * sum("." in row["label"] for row in rows) > len(rows)  # before 2025, a label was a PDTB Type

    def in_set(sense: str) -> str:
        standard = ".".join(with_type(sense).lower().split(".")[:2]) if dotted else disrpt_label(sense)
        return nearest_label(sense, label_of) or standard

    names = {label: (label.lower(), in_set(label)) if senses else (label, label) for label in set(labels)}
    yield "\t".join(rows[0])
    for row, label in zip(rows, labels, strict=True):
        predicted = dict(zip(("orig_label", "label"), names[label], strict=True))
        yield "\t".join(predicted.get(column, cell) for column, cell in row.items())


def _conll_lines(source: Path, labels: Sequence[str], senses: bool) -> Iterator[str]:
    rows = [json.loads(line) for _, line in numbered_lines(source)]
    gold = {name for row in rows for name in ([row["Sense"]] if isinstance(row["Sense"], str) else row["Sense"])}
    label_of = {sense: name for name in gold if (sense := normalize_sense(str(name)))}
    if all(any(name.startswith(sense) for name in CONLL_SENSES) for sense in label_of):  # some gold senses stop early
        label_of = {sense: sense for sense in CONLL_SENSES}
    names = {label: (senses and nearest_label(label, label_of)) or label for label in set(labels)}
    for row, label in zip(rows, labels, strict=True):
        explicit = row["Connective"].get("TokenList") or row["Connective"].get("CharacterSpanList")
        if not explicit:  # an inserted connective is part of the gold answer
            row["Connective"]["RawText"] = ""
        for part in (row[name] for name in ("Arg1", "Arg2", "Connective")):  # a system gives plain token indices
            part["TokenList"] = [token[2] if isinstance(token, list) else token for token in part.get("TokenList", [])]
        kind = row["Type"] or ("Explicit" if explicit else "Implicit")
        yield json.dumps(row | {"Type": kind, "Sense": [names[label]]})


WRITERS: dict[str, Callable[[Path, Sequence[str], bool], Iterator[str]]] = {
    "DISRPT": _disrpt_lines,
    "CoNLL-2016": _conll_lines,
}


def write_predictions(source: Path, kind: str, target: Path, labels: Sequence[str], senses: bool = True) -> None:
    """Copy a file in one of the `WRITERS`' formats, with one predicted label in place of each row's gold labels.

    With `senses`, the labels are PDTB senses, and each is written as the nearest label of the file's own set.
    """
    lines = "".join(f"{line}\n" for line in WRITERS[kind](source, labels, senses))
    target.write_text(lines, encoding="utf-8", newline="")
