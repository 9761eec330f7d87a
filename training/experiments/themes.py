"""Runs the tutorial's study of themes, scores themes on ArgKP's key points, and writes both into the docs.

python -m training.experiments.themes
"""

import argparse
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from dataset_scripts import load_dataset
from dataset_scripts.passage_texts import table_rows
from modeling_discre.phrases import phrase_vectors
from modeling_discre.study import causal_map
from modeling_discre.study.themes.labelling import Labeller
from modeling_discre.view.findings import written, written_p
from modeling_discre.view.theme_findings import OTHER
from modeling_discre.view.theme_map import drawn_links
from training.shared.commands import run_command
from training.shared.markdown import cell, markdown
from training.shared.measures import bootstrap

from .results import RESULTS, ROOT, Row, read_rows, store_row

TABLE, KEY_POINTS = "themes", "key_points"
FIGURE = ROOT / "docs" / "figures" / "causal_map.svg"
BY, GROUPS, THEMES = "distress", ("high", "low"), 10
_SHOWN = 5  # themes of causes


class Side(NamedTuple):
    """The arguments for or against one topic that people matched with exactly one key point."""

    arguments: list[str]
    key_points: list[str]  # of each


def sides() -> Iterator[Side]:
    points = {row["key_point_id"]: row["key_point"] for row in table_rows("kpa", "key_points_dev.csv")}
    matches: dict[str, list[str]] = defaultdict(list)
    for row in table_rows("kpa", "labels_dev.csv"):
        matches[row["arg_id"]] += [points[row["key_point_id"]]] * (row["label"] == "1")
    found = defaultdict(list)
    for row in table_rows("kpa", "arguments_dev.csv"):
        if len(own := matches[row["arg_id"]]) == 1:
            found[row["topic"], row["stance"]].append((row["argument"], own[0]))
    return (Side(*map(list, zip(*pairs, strict=True))) for pairs in found.values())


def _k_means(vectors: Any, side: Side) -> np.ndarray:
    from sklearn.cluster import KMeans

    return KMeans(len(set(side.key_points)), n_init=10, random_state=0).fit_predict(vectors)


def _tf_idf(side: Side) -> np.ndarray:
    from sklearn.feature_extraction.text import TfidfVectorizer

    return _k_means(TfidfVectorizer(stop_words="english").fit_transform(side.arguments), side)


def _themed(themes: Any, side: Side) -> np.ndarray:
    return Labeller(themes).label("cause", side.arguments)


METHODS: dict[str, Callable[[Side], np.ndarray]] = {
    "TF-IDF and k-means, given the number": _tf_idf,
    "The encoder and plain k-means, given the number": lambda side: _k_means(phrase_vectors(side.arguments), side),
    "`--themes N`": lambda side: _themed(len(set(side.key_points)), side),
    "`--themes auto`": lambda side: _themed("auto", side),
    "`--themes FILE`, with the key points as names": lambda side: _themed({n: [] for n in side.key_points}, side),
}


def measure_key_points(found: Sequence[Side]) -> Row:
    from sklearn.metrics import adjusted_rand_score

    scores = {
        name: np.array([adjusted_rand_score(side.key_points, method(side)) for side in found])
        for name, method in METHODS.items()
    }
    sizes = {"sides": len(found), "arguments": sum(len(side.arguments) for side in found)}
    return {**sizes, "measures": {name: bootstrap(np.mean, own) for name, own in scores.items()}}


def key_points_table(results: Path) -> str:
    if not (row := read_rows(TABLE, results).get(KEY_POINTS)):
        return "Key points: not run."
    heading = f"{row['arguments']:,} arguments on {row['sides']} sides"
    return markdown([heading, "Adjusted Rand index"], ([name, cell(own)] for name, own in row["measures"].items()))


def run_study(figure: Path, report: Path | None) -> Row:
    essays = load_dataset("reactions", split="train").to_pandas()
    found = causal_map(essays, [figure, *filter(None, [report])], themes=THEMES, by=BY, groups=GROUPS)
    main = found.shares.query("among == 'all_posts' and relations == 'all' and part == 'cause'")
    tested, differences = found.tested()
    return {
        "fingerprint": found.fingerprint,
        "posts": found.posts,
        "rows": len(found.rows),
        "causes": [row.theme for row in found.ranking("cause") if row.theme != OTHER],
        "estimates": _plain(main[["theme", "measure", "result", "group", "estimate", "low", "high", "p_holm"]]),
        "link": _plain(drawn_links(found.links).head(1))[0],
        "tested": tested,
        "differences": [
            {"part": row.part, "theme": row.theme, "group": GROUPS[row.estimate < 0], "is_firm": is_firm}
            for row, is_firm in differences
        ],
    }


def _plain(table: Any) -> list[dict[str, Any]]:
    return table.round(5).astype(object).where(table.notna(), None).to_dict("records")


def _verdict(row: Row) -> str:
    counts = Counter(own["is_firm"] for own in row["differences"])
    firm = [
        f"{own['group']}-distress essays more often "
        + (f"name the {own['part']} “{own['theme']}”" if own["part"] != "any" else "give a cause")
        for own in row["differences"]
        if own["is_firm"]
    ]
    if not counts:
        return f"None of the {row['tested']} differences tested is significant after the correction for many tests."
    named = f" By every method, {', and '.join(firm)}." if firm else ""
    return (
        f"Of {row['tested']} differences tested, every method finds {counts[True]}, and only some methods find "
        f"{counts[False]}.{named}"
    )


def study_block(results: Path) -> str:
    if not (row := read_rows(TABLE, results).get("fast")):
        return "The study of themes: not run."
    found = {(own["theme"], own["result"], own["group"]): SimpleNamespace(**own) for own in row["estimates"]}
    lines = []
    for theme in row["causes"][:_SHOWN]:
        difference = found[theme, "adjusted_difference", GROUPS[0]]
        shares = [written(found[theme, "group", group]) for group in GROUPS]
        lines.append([theme, *shares, f"{written(difference)}, {written_p(difference.p_holm)}"])
    headings = [
        "Commonest causes",
        *(f"{name.capitalize()} distress (%)" for name in GROUPS),
        "Difference at like length",
    ]
    link = row["link"]
    return (
        f"The {row['posts']:,} essays give {row['rows']:,} rows. The commonest link, in {link['posts']:,} essays, runs "
        f"from “{link['cause_theme']}” to “{link['effect_theme']}”. {_verdict(row)}\n\n{markdown(headings, lines)}"
    )


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("study", KEY_POINTS), help="by default both")
    parser.add_argument("--results", type=Path, default=RESULTS, metavar="FOLDER")
    parser.add_argument("--figure", type=Path, default=FIGURE, metavar="FILE")
    parser.add_argument("--report", type=Path, metavar="FILE", help="also save the study's report (.html)")
    options = parser.parse_args(argv)
    if options.only != KEY_POINTS:
        store_row(TABLE, "fast", run_study(options.figure, options.report), options.results)
    if options.only != "study":
        store_row(TABLE, KEY_POINTS, measure_key_points(list(sides())), options.results)
    print(study_block(options.results), key_points_table(options.results), sep="\n\n")
    if options.results == RESULTS:  # in a process of its own, since `publish` imports the experiments
        subprocess.run([sys.executable, "-m", "training.publish.report"], cwd=ROOT, check=True)


if __name__ == "__main__":
    run_command(main)
