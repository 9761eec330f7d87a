"""What every kind of scoring shares."""

import tempfile
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from ..metrics import f1

SCORES_FORMAT_VERSION = 1

Row = Mapping[str, Any]
Parser = Callable[[list[Any]], Iterable[Row]]


def precision_recall_f1(counts: np.ndarray) -> dict[str, Any]:
    """From three counts: right, predicted, gold."""
    right, predicted, gold = counts.tolist()
    return {
        "precision": right / max(predicted, 1),
        "recall": right / max(gold, 1),
        "f1": float(f1(counts)),
        "support": gold,
    }


def compute(metric: type, predictions: list[Any], references: list[Any]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:  # a metric makes a cache folder even when it works in memory
        return metric(keep_in_memory=True, cache_dir=folder).compute(predictions=predictions, references=references)
