"""Scores for discourse relations, as `evaluate` metrics that need no network."""

from collections.abc import Sequence
from typing import Any

import evaluate
import numpy as np
from datasets import Features, List, Value
from sklearn.metrics import confusion_matrix, f1_score, precision_recall_fscore_support
from sklearn.preprocessing import MultiLabelBinarizer

from .models.senses import CLASSES

_RESAMPLES = 1000
_NO_RELATION = "None"


class SenseScores(evaluate.Metric):
    """Accuracy and F1 where a relation may have several gold senses, by the rule of the CoNLL-2016 scorer.

    A prediction is right if it is any gold sense. A hit is booked under the predicted sense, and a miss under the
    first gold sense. Macro F1 is the mean over the senses so booked. An empty prediction lowers recall only.

    >>> SenseScores().compute(predictions=["Temporal"], references=[["Contingency", "Temporal"]])["accuracy"]
    1.0
    """

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="Accuracy, micro F1, macro F1 and per-class scores of relation senses.",
            citation="",
            inputs_description="predictions: a label per relation. references: a list of gold labels per relation.",
            features=Features(predictions=Value("string"), references=List(Value("string"))),
        )

    def _compute(self, predictions: list[str], references: list[list[str]]) -> dict[str, Any]:
        gold = [label if label in senses else senses[0] for label, senses in zip(predictions, references, strict=True)]
        labels = sorted(set(gold))
        answered = sorted({*gold, *predictions} - {""})
        per_class = _per_class(gold, predictions, labels, labels)
        confusion = confusion_matrix(gold, predictions, labels=[*labels, *sorted({"", *predictions} - set(labels))])
        accuracies, macro_f1s = _resample(confusion)
        return {
            "relations": len(gold),
            "accuracy": float(np.trace(confusion) / len(gold)),
            "accuracy_interval": _interval(accuracies),
            "micro_f1": float(f1_score(gold, predictions, labels=answered, average="micro", zero_division=0)),
            "macro_f1": float(np.mean([scores["f1"] for scores in per_class.values()])),
            "macro_f1_interval": _interval(macro_f1s),
            "per_class": per_class,
        }


class PostScores(evaluate.Metric):
    """F1 of the set of classes found in each post, over the four classes and None (a post with no relation)."""

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="Micro F1, macro F1 and per-class scores of the relation classes in posts.",
            citation="",
            inputs_description="predictions, references: a list of classes per post, empty if it has no relation.",
            features=Features(predictions=List(Value("string")), references=List(Value("string"))),
        )

    def _compute(self, predictions: list[list[str]], references: list[list[str]]) -> dict[str, Any]:
        names = [*CLASSES, _NO_RELATION]
        binarizer = MultiLabelBinarizer(classes=names)
        found, gold = (
            binarizer.fit_transform([classes or [_NO_RELATION] for classes in posts])
            for posts in (predictions, references)
        )
        per_class = _per_class(gold, found, range(len(names)), names)
        generator = np.random.default_rng(0)
        weights = (generator.multinomial(len(gold), np.full(len(gold), 1 / len(gold))) for _ in range(_RESAMPLES))
        twice_hits, claims = 2 * (gold & found), gold + found  # [posts, classes]
        macro_f1s = [np.mean(weight @ twice_hits / np.maximum(weight @ claims, 1)) for weight in weights]
        return {
            "micro_f1": float(f1_score(gold, found, average="micro", zero_division=0)),
            "macro_f1": float(np.mean([scores["f1"] for scores in per_class.values()])),
            "macro_f1_interval": _interval(macro_f1s),
            "per_class": per_class,
        }


def calibration_error(confidences: Sequence[float], hits: Sequence[bool], bins: int = 10) -> float:
    """Expected calibration error: the gap between confidence and accuracy, averaged over bins of equal width."""
    confidence = np.asarray(confidences, dtype=float)
    bin_of = np.minimum((confidence * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(bin_of, weights=confidence - np.asarray(hits))).sum() / len(confidence))


def _per_class(gold: Any, predicted: Any, labels: Sequence[Any], names: Sequence[str]) -> dict[str, dict[str, float]]:
    columns = precision_recall_fscore_support(gold, predicted, labels=list(labels), zero_division=0)
    return {
        name: {"precision": float(precision), "recall": float(recall), "f1": float(f1), "support": int(support)}
        for name, precision, recall, f1, support in zip(names, *columns, strict=True)
    }


def _resample(confusion: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Accuracy and macro F1 of bootstrap samples. Redrawing the matrix's counts is the same as redrawing rows."""
    total = confusion.sum()
    samples = np.random.default_rng(0).multinomial(total, confusion.ravel() / total, size=_RESAMPLES)
    samples = samples.reshape(-1, *confusion.shape)  # [samples, gold, predicted]
    hits, support = samples.diagonal(axis1=1, axis2=2), samples.sum(2)
    f1 = 2 * hits / np.maximum(support + samples.sum(1), 1)
    return hits.sum(1) / total, f1.sum(1) / (support > 0).sum(1)


def _interval(samples: Any) -> list[float]:
    return np.percentile(samples, [2.5, 97.5]).tolist()
