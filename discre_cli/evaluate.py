"""`discre evaluate`: scores a checkpoint on a labelled corpus."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.table import Table


def evaluate(
    corpus: Annotated[
        list[Path],
        typer.Argument(
            metavar="CORPUS...",
            help="Files or folders: PDTB 2, PDTB 3, CoNLL-2016, DISRPT, a built dataset, or a table of arg1, arg2 and "
            "label (or of text and classes).",
        ),
    ],
    model: Annotated[str | None, typer.Option(help="A checkpoint's folder or Hub id. Default: bundled.")] = None,
    device: Annotated[str | None, typer.Option(help="cpu, cuda, cuda:N or mps. Default: cpu.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
) -> None:
    """Score a checkpoint on a labelled corpus, whose format is recognised from its content."""
    from modeling_discre import load_parser
    from modeling_discre.evaluation import score_parser, score_posts
    from modeling_discre.formats.corpora import read_corpus

    labelled = read_corpus(*corpus)
    for note, count in labelled.notes.items():
        typer.echo(f"Note: {note} ({count:,})", err=True)
    parser = load_parser(model, device)
    if labelled.posts:
        scores = score_posts(labelled.posts, parser([post["text"] for post in labelled.posts]))
    else:
        scores = score_parser(parser, labelled.relations)
    scores |= {"model": parser.model.name_or_path, "corpus_format": labelled.format, "notes": dict(labelled.notes)}

    if as_json:
        typer.echo(json.dumps(scores))
    else:
        (_show_posts if labelled.posts else _show_relations)(Console(markup=False, highlight=False), scores)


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


def _class_table(title: str, per_class: dict[str, dict[str, float]]) -> Table:
    table = _table(title, "Precision", "Recall", "F1", "Gold")
    for name, found in per_class.items():
        table.add_row(name, *(_cell(found[key]) for key in ("precision", "recall", "f1", "support")))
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
