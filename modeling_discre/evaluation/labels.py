"""Scores a classifier on a user's own labels, which are compared as plain strings."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..metrics import SenseScores, bootstrap, f1, macro_f1
from .scores import SCORES_FORMAT_VERSION, compute, precision_recall_f1


def score_labels(
    predicted: Sequence[Sequence[str]], gold: Sequence[Sequence[str]], multilabel: bool = False
) -> dict[str, Any]:
    """Accuracy and F1 from each example's predicted and gold labels.

    An example has one predicted label, which is right if it is any of the gold ones. With `multilabel` both are sets,
    and accuracy asks for the very same set. `majority_accuracy` is what the commonest gold answer would get.

    >>> score_labels([["supports"], ["attacks"]], [["supports"], ["supports"]])["accuracy"]
    0.5
    """
    if not gold or len(predicted) != len(gold):
        raise ValueError(f"There are {len(gold)} examples and {len(predicted)} predictions: give one for each.")
    if multilabel:
        scores, answers = _set_scores(predicted, gold), Counter[Any](map(frozenset, gold))
    else:
        scores = compute(SenseScores, [labels[0] for labels in predicted], list(map(list, gold)))
        answers = Counter[Any](label for labels in gold for label in set(labels))
        del scores["relations"]
    majority = max(answers.values()) / len(gold)
    return {"format_version": SCORES_FORMAT_VERSION, "examples": len(gold), **scores, "majority_accuracy": majority}


def _set_scores(predicted: Sequence[Sequence[str]], gold: Sequence[Sequence[str]]) -> dict[str, Any]:
    names = sorted({label for labels in (*predicted, *gold) for label in labels})
    found, wanted = (np.array([[name in labels for name in names] for labels in side]) for side in (predicted, gold))
    counts = np.stack([found & wanted, found, wanted], -1).astype(int)  # [examples, labels, 3]
    same = (found == wanted).all(1)
    return {
        "accuracy": float(same.mean()),
        "accuracy_interval": bootstrap(np.mean, same),
        "micro_f1": float(f1(counts.sum((0, 1)))),
        "macro_f1": macro_f1(counts),
        "macro_f1_interval": bootstrap(macro_f1, counts),
        "per_class": dict(zip(names, map(precision_recall_f1, counts.sum(0)), strict=True)),
    }
