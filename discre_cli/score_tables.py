"""Draws the scores of `discre evaluate` as tables."""

from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table


def show_scores(scores: dict[str, Any]) -> None:
    """Print what `score_corpus` gave."""
    views = {"documents": _show_documents, "examples": _show_labels, "posts": _show_posts, "relations": _show_relations}
    for key in views.keys() & scores.keys():
        views[key](Console(markup=False, highlight=False, emoji=False), scores)


def _show_relations(console: Console, scores: dict[str, Any]) -> None:
    console.print(f"{scores['relations']:,} relations ({scores['corpus_format']})")
    if scores["not_scored"]:
        console.print("Not scored: " + ", ".join(f"{count:,} {kind}" for kind, count in scores["not_scored"].items()))
    summary = _table("", "Relations", "Accuracy", "95% interval", "Micro F1", "Macro F1")
    for level in (1, 2):
        for name, group in (("all", scores), ("explicit", scores["explicit"]), ("implicit", scores["implicit"])):
            if found := group and group[f"level{level}"]:
                cells = (found[key] for key in ("relations", "accuracy", "accuracy_interval", "micro_f1", "macro_f1"))
                summary.add_row(f"Level {level}, {name}", *map(_cell, cells))
    console.print(summary)
    for level in (1, 2):
        if found := scores[f"level{level}"]:
            console.print(_class_table(f"Level {level}", found["per_class"]))
        else:
            console.print(f"Level {level} is not scored: the corpus or the model stops above it.")
    console.print(f"Calibration error at level 1: {_cell(scores['level1']['calibration_error'])}")


def _show_posts(console: Console, scores: dict[str, Any]) -> None:
    console.print(f"{scores['posts']:,} posts, scored by the set of classes in each")
    summary = _table("Relations found", "Micro F1", "Macro F1", "95% interval")
    for name in ("all", "explicit"):
        summary.add_row(name, *(_cell(scores[name][key]) for key in ("micro_f1", "macro_f1", "macro_f1_interval")))
    console.print(summary)
    found = {"Connectives": scores["connectives"]} if scores["connectives"] else {}
    console.print(_class_table("All relations found", scores["all"]["per_class"] | found))


def _show_documents(console: Console, scores: dict[str, Any]) -> None:
    console.print(f"{scores['documents']:,} document(s), parsed from raw text ({scores['corpus_format']})")
    kinds = {"Explicit": scores["explicit"], "Implicit": scores["implicit"], "AltLex": scores["altlex"]}
    exact = {name.replace("_", "-").capitalize(): found for name, found in scores["exact_span"].items()}
    parts = {
        "Link and class": {"Explicit and implicit": scores["all"], **kinds},
        "CoNLL-2016 exact spans": exact,
        "Connectives": {"Explicit": scores["connectives"]},
    }
    for title, rows in parts.items():
        table = _table(title, "Precision", "Recall", "F1", "95% interval", "Gold")
        for name, found in rows.items():
            table.add_row(name, *(_cell(found[key]) for key in ("precision", "recall", "f1", "f1_interval", "support")))
        console.print(table)


def _show_labels(console: Console, scores: dict[str, Any]) -> None:
    console.print(f"{scores['examples']:,} examples, scored by their own labels")
    summary = _table("", "Score", "95% interval")
    summary.add_row("Accuracy", _cell(scores["accuracy"]), _cell(scores["accuracy_interval"]))
    summary.add_row("Macro F1", _cell(scores["macro_f1"]), _cell(scores["macro_f1_interval"]))
    summary.add_row("Accuracy of the commonest answer", _cell(scores["majority_accuracy"]))
    console.print(summary)
    console.print(_class_table("Label", scores["per_class"]))


def _class_table(title: str, per_class: dict[str, dict[str, float]]) -> Table:
    table = _table(title, "Precision", "Recall", "F1", "Gold")
    for name, found in per_class.items():
        printable = name if name.isprintable() else ascii(name)  # a user's label may hold a terminal's escape codes
        table.add_row(printable, *(_cell(found[key]) for key in ("precision", "recall", "f1", "support")))
    return table


def _table(first: str, *columns: str) -> Table:
    table = Table(first, box=box.SIMPLE_HEAD, pad_edge=False)
    for column in columns:
        table.add_column(column, justify="right")
    return table


def _cell(value: float | list[float]) -> str:
    if isinstance(value, list):
        return "-".join(map(_cell, value))
    return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
