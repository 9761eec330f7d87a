"""The linear SVM that every probe uses, and the one way in which its C is chosen."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.model_selection import KFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from .features import Blocks

GRID = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
Fold = tuple[np.ndarray, np.ndarray]  # the rows to fit, and the rows to score


def folds(rows: np.ndarray, count: int, always: np.ndarray | None = None) -> list[Fold]:
    """Cross-validation over `rows`. The rows of `always` join each fold's training rows."""
    extra = rows[:0] if always is None else always
    parts = KFold(count, shuffle=True, random_state=0).split(rows)
    return [(np.concatenate([extra, rows[fitted]]), rows[scored]) for fitted, scored in parts]


def _scaled(blocks: Blocks, fold: Fold) -> list[Any]:
    """Each block weighs the same, and a row has a length near 1, so that one grid suits every kind of feature."""
    parts = []
    for block in blocks:
        counts = sparse.issparse(block)
        if counts:  # what fewer than two training rows have teaches little, and is most of the columns
            rows_with = block[fold[0]].getnnz(axis=0)
            block = block[:, rows_with >= min(2, rows_with.max())]
        scaler = (TfidfTransformer(sublinear_tf=True) if counts else StandardScaler()).fit(block[fold[0]])
        norm = (len(blocks) * (1 if counts else block.shape[1])) ** 0.5
        parts.append([scaler.transform(block[rows]) / norm for rows in fold])
    if any(map(sparse.issparse, blocks)):
        return [sparse.hstack(list(map(sparse.csr_matrix, side)), format="csr") for side in zip(*parts, strict=True)]
    return [np.hstack(side) for side in zip(*parts, strict=True)]


def decisions(
    blocks: Blocks, targets: np.ndarray, parts: Sequence[Fold], grid: Sequence[float], balanced: bool
) -> tuple[np.ndarray, list[np.ndarray]]:
    """The scored rows of all folds, and for each C their decision values: [rows] for two labels, or [rows, labels]."""
    values: list[list[np.ndarray]] = [[] for _ in grid]
    for fold in parts:
        fitted, scored = _scaled(blocks, fold)
        # The dual solver is the faster on wide rows, at liblinear's own tolerance. On a few columns it stalls.
        solver = {"dual": True, "tol": 0.1} if fitted.shape[1] > 10 else {"dual": False}
        for found, cost in zip(values, grid, strict=True):
            svm = LinearSVC(C=cost, class_weight="balanced" if balanced else None, random_state=0, **solver)
            model = OneVsRestClassifier(svm) if targets.ndim == 2 else svm
            scores = model.fit(fitted, targets[fold[0]]).decision_function(scored)
            if targets.ndim == 1 and targets.max() > 1:  # a rare label may be missing from the training rows
                known = np.stack([-scores, scores], 1) if scores.ndim == 1 else scores
                scores = np.full((len(known), targets.max() + 1), -np.inf)
                scores[:, svm.classes_] = known
            found.append(scores)
    return np.concatenate([fold[1] for fold in parts]), [np.concatenate(found) for found in values]


def choose_cost(
    blocks: Blocks,
    targets: np.ndarray,
    parts: Sequence[Fold],
    gain: Callable[[np.ndarray, np.ndarray], float],
    balanced: bool,
) -> float:
    """The C with the best `gain(targets, decision values)` over the folds; of equals, the smallest."""
    rows, values = decisions(blocks, targets, parts, GRID, balanced)
    return GRID[int(np.argmax([gain(targets[rows], found) for found in values]))]


def best_labels(values: np.ndarray) -> np.ndarray:
    return (values > 0).astype(int) if values.ndim == 1 else values.argmax(1)
