"""Runs the worked study of docs/tutorial.md, and stores its results and its figure.

python -m training.experiments.emotions
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace

from dataset_scripts import load_dataset
from modeling_discre.study import compare
from modeling_discre.view.findings import written, written_p
from training.shared.commands import run_command
from training.shared.markdown import markdown

from .results import RESULTS, ROOT, read_rows, store_row

TABLE = "emotions"
REFERENCE, OTHERS = "joy", ("anger", "fear", "sadness")
FIGURE = ROOT / "docs" / "figures" / "goemotions.png"
SHOWN = ("Contingency.Cause", "Comparison")
_KEPT = ["outcome", "relations", "measure", "result", "group", "estimate", "low", "high", "p_holm"]


def table(results: Path) -> str:
    """The block of the docs."""
    if not (row := read_rows(TABLE, results).get("fast")):
        return "The study: not run."
    found = {(r["outcome"], r["group"], r["result"], r["relations"]): SimpleNamespace(**r) for r in row["estimates"]}

    def difference(*key: str) -> str:
        return f"{written(found[key])}, {written_p(found[key].p_holm)}" if key in found else ""

    lines = [
        [
            outcome.rpartition(".")[2] * (name == REFERENCE),
            f"{name} ({row['posts'][name]:,})",
            written(found[outcome, name, "group", "all"]),
            *(difference(outcome, name, "adjusted_difference", relations) for relations in ("all", "explicit")),
        ]
        for outcome in SHOWN
        for name in (REFERENCE, *OTHERS)
    ]
    header = [
        "",
        "Emotion (comments)",
        "Share (%)",
        f"Points over {REFERENCE}, at like length",
        "The same, explicit only",
    ]
    return f"{markdown(header, lines)}\n\n{_answer(found)}"


def _answer(found: dict[tuple[str, str, str, str], SimpleNamespace]) -> str:
    """What the first outcome says to the tutorial's question."""
    tests = {name: [found[SHOWN[0], name, "adjusted_difference", r] for r in ("all", "explicit")] for name in OTHERS}
    firm = [name for name, both in tests.items() if all(test.p_holm < 0.05 and test.estimate > 0 for test in both)]
    if firm:
        return f"**The finding:** comments of {' and '.join(firm)} give reasons more often than those of {REFERENCE}."
    nearest = max(OTHERS, key=lambda name: tests[name][0].estimate)
    return (
        f"**The finding:** no emotion is shown to bring more reasons than {REFERENCE}. The largest difference is that "
        f"of {nearest}, and it doesn't survive the correction for many tests in both columns."
    )


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=RESULTS, metavar="FOLDER")
    parser.add_argument("--figure", type=Path, default=FIGURE, metavar="FILE")
    options, names = parser.parse_args(argv), [REFERENCE, *OTHERS]
    comments = [row for split in load_dataset("goemotions").values() for row in split if row["emotion"] in names]
    found = compare(comments, options.figure, by="emotion", groups=names, reference=REFERENCE)
    rows = found.table[found.table["outcome"].isin(SHOWN) & (found.table["measure"] == "share")][_KEPT].round(6)
    estimates = [row.dropna().to_dict() for _, row in rows.iterrows()]
    posts = dict(zip(found.names, found.groups["posts"].tolist(), strict=True))
    store_row(
        TABLE, "fast", {"fingerprint": found.fingerprint, "posts": posts, "estimates": estimates}, options.results
    )
    print(table(options.results))


if __name__ == "__main__":
    run_command(main)
