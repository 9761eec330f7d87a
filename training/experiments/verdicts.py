"""The default model against its targets, and the paper's claims against the stored results."""

from pathlib import Path
from typing import NamedTuple

from .layout import FINETUNED, TABLES, row_title
from .rendering import NOT_RUN, cell, markdown, number, stored
from .results import read_results

SPEED_TARGET = 60  # times bert-base


class Target(NamedTuple):
    title: str
    table: str
    measure: str
    bound: float | None = None
    peer: str | None = None  # a row that the default model must equal


TARGETS = (
    Target("GDTB test, level 1 accuracy", "gdtb", "level1", 0.81, FINETUNED),
    Target("Explicit relations", "gdtb", "explicit", 0.89),
    Target("Implicit relations", "gdtb", "implicit", 0.67),
    Target("Level 2 accuracy", "gdtb", "level2", 0.65),
    Target("Calibration error, level 1", "gdtb", "calibration_error", 0.05),
    Target("Model-labelled tweets from raw text, macro F1", "tweets", "macro_f1", 0.72),
    Target("Their connectives, F1", "tweets", "connective_f1", 0.85),
    Target("Causality from frozen vectors, 10-fold weighted F1", "causal_explanations", "tenfold_weighted_f1", 0.77),
    Target("Counterfactuals from frozen vectors, ROC AUC", "counterfactuals", "auc", peer="bert"),
    Target("Dissonance from frozen vectors, ROC AUC", "dissonance", "auc", peer="bert"),
)
# Each claim says that one row beats another. {} is the checkpoint.
CLAIMS = (
    ("Four-way relations: DiscRE beats frozen BERT", "gdtb_probes", "macro_f1", "{}", "bert"),
    ("Four-way relations: DiscRE beats a sentence encoder", "gdtb_probes", "macro_f1", "{}", "minilm"),
    ("Causality: DiscRE beats frozen BERT", "causal_explanations", "tenfold_weighted_f1", "{}", "bert"),
    ("Causality: DiscRE beats a sentence encoder", "causal_explanations", "tenfold_weighted_f1", "{}", "minilm"),
    ("Causality: DiscRE + ALL beats ALL", "causal_explanations", "tenfold_weighted_f1", "{}.all", "paper.son"),
    ("Causality: DiscRE + ALL beats fine-tuned BERT", "causal_explanations", "weighted_f1", "{}.all", FINETUNED),
    ("Tweets: DiscRE beats frozen BERT", "tweet_probes", "macro_f1", "{}", "bert"),
    ("Tweets: DiscRE beats a sentence encoder", "tweet_probes", "macro_f1", "{}", "minilm"),
    ("Implied: training helps on relations", "gdtb_probes", "macro_f1", "{}", "{}.untrained"),
    ("Implied: training helps on causality", "causal_explanations", "tenfold_weighted_f1", "{}", "{}.untrained"),
    ("Implied: training helps on tweets", "tweet_probes", "macro_f1", "{}", "{}.untrained"),
)


def _best_baseline(target: Target, results: Path) -> str:
    """The best of every row that is no trained DiscRE. On GDTB, the probes count too."""
    tables = [target.table, *["gdtb_probes"] * (target.table == "gdtb")]
    scores = [
        (found["value"], row)
        for table in tables
        for row in TABLES[table].rows()
        if row in TABLES[table].baselines or row.endswith((".untrained", ".son"))
        if (found := stored(table, row, target.measure, results))
    ]
    if target.measure == "connective_f1":  # an untrained network still has its checkpoint's trained segmenter
        scores = [(value, row) for value, row in scores if not row.endswith(".untrained")]
    if target.measure == "calibration_error":  # the baselines that give no probabilities have none
        scores = [(-value, row) for value, row in scores if row == FINETUNED]
    return f"{number(abs(max(scores)[0]))} {row_title(max(scores)[1])}" if scores else ""


def _target_line(target: Target, results: Path) -> list[str]:
    ours = stored(target.table, "default", target.measure, results)
    peer = stored(target.table, target.peer, target.measure, results) if target.peer else None
    lower = target.measure == "calibration_error"
    wanted = [f"{'≤' if lower else '≥'} {number(target.bound)[:3]}"] if target.bound else []
    if target.peer:
        wanted.append(f"≥ {row_title(target.peer)} ({number(peer['value']) if peer else NOT_RUN})")
    bounds = [bound for bound in (target.bound, peer and peer["value"]) if bound]
    if not ours or not bounds:
        met = ""
    elif not all(ours["value"] <= bound if lower else ours["value"] >= bound for bound in bounds):
        met = "no"
    else:
        met = "the first part" if target.peer and not peer else "yes"
    return [target.title, cell(ours) or NOT_RUN, _best_baseline(target, results), " and ".join(wanted), met]


def headline(results: Path) -> str:
    rates = read_results("speed", results).get("posts_per_second")
    speed = ["Posts a second, times bert-base", NOT_RUN, "", f"≥ {SPEED_TARGET}", ""]
    if rates:
        ours, peer = (rates[name] / rates["bert-base"] for name in ("DiscRE", "MiniLM-L6"))
        speed[1:3], speed[4] = [f"{ours:.1f}", f"{peer:.1f} MiniLM-L6"], "yes" if ours >= SPEED_TARGET else "no"
    lines = [*(_target_line(target, results) for target in TARGETS), speed]
    return markdown(["Measure", "Default model", "Best baseline", "Target", "Met"], lines)


def _verdict(table: str, measure: str, first: str, second: str, results: Path) -> str:
    ours, other = (stored(table, row, measure, results) for row in (first, second))
    if not ours or not other:
        return NOT_RUN
    above, below = ours["interval"][0] > other["interval"][1], ours["interval"][1] < other["interval"][0]
    word = "holds" if above else "fails" if below else "not shown"
    return f"{word} ({ours['value'] - other['value']:+.3f})".replace("0.", ".", 1)


def claims(results: Path) -> str:
    names = ("paper", "default")
    lines = (
        [title, *(_verdict(table, measure, first.format(name), second.format(name), results) for name in names)]
        for title, table, measure, first, second in CLAIMS
    )
    return markdown(["Claim", *map(row_title, names)], lines)
