"""Each task's measures, with bootstrap intervals over rows."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.stats import rankdata

from modeling_discre import metrics
from modeling_discre.evaluation import score_senses
from modeling_discre.metrics import POST_LABELS, class_counts, f1, macro_f1

Measure = dict[str, Any]  # "value", and for most a 95% "interval"
Measures = dict[str, Measure]


def measure(value: float, interval: Sequence[float] | None = None) -> Measure:
    bounds = {} if interval is None else {"interval": [round(float(bound), 5) for bound in interval]}
    return {"value": round(float(value), 5), **bounds}


def bootstrap(statistic: Callable[..., Any], *columns: np.ndarray) -> Measure:
    """A statistic of the columns, with its interval."""
    return measure(statistic(*columns), metrics.bootstrap(statistic, *columns))


def pooled_f1(counts: np.ndarray) -> Measure:
    """From [rows, 3] counts: right, predicted, gold."""
    return bootstrap(lambda rows: f1(rows.sum(0)), counts)


def _weighted_f1(counts: np.ndarray) -> float:
    totals = counts.sum(0)
    return np.average(f1(totals), weights=totals[:, 2])


def _auc(gold: np.ndarray, scores: np.ndarray) -> float:
    """From ranks: scikit-learn's checks of its input would take most of a bootstrap's time."""
    positives = gold.sum()
    if positives in (0, len(gold)):
        return np.nan
    return (rankdata(scores)[gold == 1].mean() - (positives + 1) / 2) / (len(gold) - positives)


def label_measures(gold: np.ndarray, predicted: np.ndarray, scores: np.ndarray | None = None) -> Measures:
    """For one label a row. With two labels, `scores` rank the rows by the second, which counts as positive."""
    labels = np.arange(max(gold.max(), predicted.max(), 1) + 1)
    found, wanted = predicted[:, None] == labels, gold[:, None] == labels
    counts = np.stack([found & wanted, found, wanted], -1).astype(int)  # [rows, labels, 3]
    measures = {"accuracy": bootstrap(np.mean, gold == predicted), "weighted_f1": bootstrap(_weighted_f1, counts)}
    if scores is not None and len(set(gold)) == 2:
        measures |= {"auc": bootstrap(_auc, gold, scores), "positive_f1": pooled_f1(counts[:, 1])}
    return measures


def classes_found(record: Mapping[str, Any], explicit_only: bool = False) -> set[str]:
    kept = (r for r in record["relations"] if not explicit_only or (r["connective"] and r.get("type") != "AltLex"))
    return {relation["sense"].split(".")[0] for relation in kept}


def tweet_measures(predicted: Sequence[Collection[str]], gold: Sequence[Collection[str]]) -> Measures:
    """F1 of each tweet's set of classes, over the four classes and None."""
    counts = class_counts(predicted, gold)
    return {
        **{label: measure(value) for label, value in zip(POST_LABELS, f1(counts.sum(0)), strict=True)},
        "micro_f1": pooled_f1(counts.sum(1)),
        "macro_f1": bootstrap(macro_f1, counts),
    }


def relation_measures(
    relations: Sequence[Mapping[str, Any]],
    senses: Sequence[str],
    classes: Sequence[Mapping[str, float]] | None = None,
) -> Measures:
    """The scores of `discre evaluate`, flat. There is a level 2 only if the predictions reach it."""
    scores = score_senses(relations, senses, classes)
    first = scores["level1"]
    groups = {"level1": first, "level2": scores["level2"]}
    groups |= {kind: scores[kind] and scores[kind]["level1"] for kind in ("explicit", "implicit")}
    return {
        **{name: measure(group["accuracy"], group["accuracy_interval"]) for name, group in groups.items() if group},
        **{name: measure(entry["f1"]) for name, entry in first["per_class"].items()},
        "macro_f1": measure(first["macro_f1"], first["macro_f1_interval"]),
        **({"calibration_error": measure(first["calibration_error"])} if classes else {}),
    }
