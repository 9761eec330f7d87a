"""Quality against speed on GDTB's test pairs: `fast`, `accurate`, `auto` between them, and the fine-tuned encoders.

python -m training.experiments.tradeoff
"""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from modeling_discre import load_dataset, load_parser
from modeling_discre.cascade import AUTO, CAREFUL, FAST
from modeling_discre.evaluation import is_scored
from modeling_discre.formats.corpora import argument_pair
from modeling_discre.models.shared.batching import text_size
from modeling_discre.runs.job import checkpoint_fingerprint
from training.linker.dev import class_hits
from training.shared.commands import run_command
from training.shared.markdown import cell, markdown
from training.shared.measures import relation_measures
from training.shared.peers import on_our_kernels

from .layout import FINETUNED_ROWS, row_title
from .results import RESULTS, ROOT, Row, read_rows, store_row, stored

TABLE = "tradeoff"
FIGURE = ROOT / "docs" / "figures" / "tradeoff.png"
_LEVELS = {"level1": "Accuracy of the class", "level2": "Accuracy of the type"}
_SHARES = (0, 0.02, 0.05, 0.1, 0.15, 0.25, 0.35, 0.5, 0.75, 1)


def _timed(work: Callable[[list[Any]], Any], inputs: list[Any]) -> tuple[Any, float]:
    work(inputs[:8])
    began = time.process_time()
    return work(inputs), time.process_time() - began


def curve(
    doubts: np.ndarray, sizes: np.ndarray, hits: dict[str, np.ndarray], seconds: dict[str, float]
) -> list[dict[str, float]]:
    """`auto` under other limits. The time of its second reading is taken to go with the characters that it reads."""
    order = np.argsort(-doubts, kind="stable")
    before = np.empty(len(order))
    before[order] = (sizes[order].cumsum() - sizes[order]) / sizes.sum()
    return [
        {
            "share": share,
            "level1": round(float(np.where(before < share, hits[CAREFUL], hits[FAST]).mean()), 4),
            "pairs_per_second": round(len(order) / (seconds[FAST] + share * seconds[CAREFUL]), 1),
        }
        for share in _SHARES
    ]


def measure_rows() -> dict[str, Row]:
    relations = list(filter(is_scored, load_dataset("gdtb")["test"]))
    pairs: list[Any] = [argument_pair(row) for row in relations]
    auto: Any = load_parser(AUTO)
    rows: dict[str, Row] = {}
    hits, seconds = {}, {}
    for name, parser in ((FAST, auto.fast), (CAREFUL, auto.careful), (AUTO, auto)):
        records, seconds[name] = _timed(parser, pairs)
        hits[name] = np.array(class_hits(records, relations))
        found = relation_measures(relations, [record["relations"][0]["sense"] for record in records])
        rows[name] = {"fingerprint": checkpoint_fingerprint(name), "measures": {key: found[key] for key in _LEVELS}}
    doubts = np.array([doubt for _, (_, doubt) in sorted(auto.first_reading(pairs).items())])
    rows[AUTO]["read_twice"] = round(float(np.mean([record["model"] == CAREFUL for record in records])), 3)
    rows[AUTO]["curve"] = curve(doubts, np.array(list(map(text_size, pairs))), hits, seconds)
    for encoder, name in FINETUNED_ROWS.items():  # tuning doesn't change an encoder's speed
        rows[name], seconds[name] = {}, _timed(on_our_kernels(encoder), [" ".join(pair) for pair in pairs])[1]
    return {name: row | {"pairs_per_second": round(len(pairs) / seconds[name], 1)} for name, row in rows.items()}


def _points(results: Path, level: str = "level1") -> dict[str, tuple[float, Any]]:
    """Each model's speed and accuracy, the fastest first."""
    rows = sorted(read_rows(TABLE, results).items(), key=lambda item: -item[1]["pairs_per_second"])
    scores = {name: row.get("measures", {}).get(level) or stored("gdtb", name, level, results) for name, row in rows}
    return {name: (row["pairs_per_second"], scores[name]) for name, row in rows if scores[name]}


def table(results: Path) -> str:
    """The block of the docs."""
    classes, types = (_points(results, level) for level in _LEVELS)
    if AUTO not in types:
        return "Quality against speed: not run."
    lines = (
        [row_title(name), cell(classes[name][1]), cell(score), f"{rate:,.0f}"] for name, (rate, score) in types.items()
    )
    return (
        f"{markdown(['', *_LEVELS.values(), 'Pairs a second'], lines)}\n\n"
        f"`auto` reads {read_rows(TABLE, results)[AUTO]['read_twice']:.0%} of the pairs twice, in "
        f"{types[CAREFUL][0] / types[AUTO][0]:.0%} of the time that `accurate` takes."
    )


def draw(results: Path, file: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.6), layout="constrained")
    panel, line = figure.subplots(), read_rows(TABLE, results)[AUTO]["curve"]
    rates, scores = ([point[key] for point in line] for key in ("pairs_per_second", "level1"))
    panel.plot(rates, scores, color="#0072B2", linewidth=1, label="auto, under other limits")
    for name, (rate, score) in _points(results).items():
        colour, shift = ("#0072B2", (2, -14)) if name in (FAST, AUTO, CAREFUL) else ("#666666", (2, 10))
        panel.plot(rate, score["value"], "o", color=colour)
        title = row_title(name).replace("`", "").removesuffix(", fine-tuned")
        panel.annotate(title, (rate, score["value"]), shift, textcoords="offset points", ha="center", color=colour)
    panel.set(xscale="log", xlabel="Pairs a second, on one CPU thread", ylabel="Accuracy of the class, GDTB test")
    panel.xaxis.set_major_formatter("{x:,.0f}")
    panel.margins(0.1)
    panel.spines[["top", "right"]].set_visible(False)
    panel.legend(frameon=False)
    figure.savefig(file, dpi=110)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draw", action="store_true", help="only draw the stored results again")
    parser.add_argument("--results", type=Path, default=RESULTS, metavar="FOLDER")
    parser.add_argument("--figure", type=Path, default=FIGURE, metavar="FILE")
    options = parser.parse_args(argv)
    torch.set_num_threads(1)
    for name, row in ({} if options.draw else measure_rows()).items():
        store_row(TABLE, name, row, options.results)
    draw(options.results, options.figure)
    print(table(options.results))


if __name__ == "__main__":
    run_command(main)
