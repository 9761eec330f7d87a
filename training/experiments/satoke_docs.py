"""Writes the stored SATokE results into docs/satoke.md: `python -m training.experiments.satoke_docs`."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from modeling_discre.models.checkpoints import check_format_version

FORMAT_VERSION = 1
ROOT = Path(__file__).parents[2]
RESULTS = ROOT / "model_cards/results"
PAGE = ROOT / "docs/satoke.md"
PROTOCOLS = {"test": "Test", "cross_validation": "Cross-validation"}


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows])


def _percent(score: dict[str, Any] | None, sign: str = "") -> str:
    if not score:
        return ""
    mean, low, high = (f"{100 * value:{sign}.1f}" for value in (score["mean"], *score["interval"]))
    return f"{mean} ({low}, {high})"


def _accuracy_table(rows: list[dict[str, Any]], sizes: bool) -> str:
    columns = {"": [row["name"] for row in rows]}
    if sizes:
        columns["Parameters"] = [f"{row['parameters']:,}" if "parameters" in row else "" for row in rows]
    columns["Dev"] = [f"{100 * row['validation']['accuracy']['mean']:.1f}" for row in rows]
    for protocol, title in PROTOCOLS.items():
        if protocol in rows[0]:
            columns[title] = [_percent(row[protocol]["accuracy"]) for row in rows]
            columns[f"{title} gain"] = [_percent(row[protocol]["gain"], "+") for row in rows]
    if any(row.get("paper") for row in rows):
        columns["Paper (PDTB 2)"] = [f"{100 * row['paper']:.2f}" if row.get("paper") else "" for row in rows]
    return _table(list(columns), zip(*columns.values(), strict=True))


def _syntax_table(rows: list[dict[str, Any]]) -> str:
    header = [
        "Vectors",
        f"Mean reciprocal rank × 100 ({rows[0]['hidden_edges']:,} edges)",
        "Ranked first",
        f"Label probe ({rows[0]['labels']} labels, {rows[0]['probed_tokens']:,} tokens)",
        "Cosine to the word vector",
    ]
    measures = ("reciprocal_rank", "ranked_first", "probe")
    return _table(
        header,
        ([row["name"], *(_percent(row[name]) for name in measures), f"{row['cosine_to_word']:.2f}"] for row in rows),
    )


def render_tables(results: dict[str, Any]) -> dict[str, str]:
    """Markdown for each table of a run, by the name of its marker."""
    counts = ("train", "validation", "test", "folds", "seeds")
    sizes = (
        [name.replace("_", " "), str(len(size["senses"])), *(f"{size[count]:,}" for count in counts)]
        for name, size in results["sizes"].items()
    )
    tables = {"sizes": _table(["Table", "Senses", "Training rows", "Dev rows", "Test rows", "Folds", "Seeds"], sizes)}
    for name, rows in results["tables"].items():
        table = _syntax_table(rows) if name == "syntax" else _accuracy_table(rows, sizes=name == "3")
        tables[f"table {name}" if name.isdigit() else name] = table
    return tables


def render_cost(cost: dict[str, Any]) -> dict[str, str]:
    run = cost["training"]
    accuracies = (
        _percent({"mean": run[split]["accuracy"], "interval": run[split]["accuracy_interval"]})
        for split in ("validation", "test")
    )
    return {
        "training": _table(
            ["Machine", "Cores", "Minutes", "CPU minutes", "Dev accuracy", "Test accuracy"],
            [
                [cost["machine"], str(run["threads"])]
                + [f"{run['seconds'] / 60:.1f}", f"{run['cpu_seconds'] / 60:.1f}", *accuracies]
            ],
        ),
        "memory": _table(
            ["Copies of the corpus", "Tokens", "Peak memory (MB)", "Above an idle process (MB)", "Bytes a token"],
            (
                [str(row["copies"]), f"{row['tokens']:,}", f"{row['peak_bytes'] / 1e6:,.0f}"]
                + [f"{row['added_bytes'] / 1e6:,.0f}", f"{row['added_bytes'] / row['tokens']:,.0f}"]
                for row in cost["memory"]
            ),
        ),
    }


def read_results(path: Path) -> dict[str, Any]:
    results = json.loads(path.read_text(encoding="utf-8"))
    check_format_version(results["format_version"], FORMAT_VERSION, path.name)
    return results


def filled(page: str) -> str:
    """The page, with the stored results between each `<!-- NAME -->` and its `<!-- end -->`."""
    tables = render_tables(read_results(RESULTS / "satoke.json")) | render_cost(
        read_results(RESULTS / "satoke_cost.json")
    )
    for name, table in tables.items():
        block = re.search(f"<!-- {name} -->\n(.*?)<!-- end -->", page, re.DOTALL)
        if not block:
            raise ValueError(f"The page has no place for {name}. Add the lines <!-- {name} --> and <!-- end -->.")
        page = f"{page[: block.start(1)]}\n{table}\n\n{page[block.end(1) :]}"
    return page


if __name__ == "__main__":
    PAGE.write_text(filled(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
