"""Turns a model's probabilities into the records that users get."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from .documents import Document, RelationPrediction, Span, preset_structure

Record = dict[str, Any]


@cache
def _children(parents: tuple[str, ...], labels: tuple[str, ...]) -> np.ndarray:
    """[parents, labels]: whether the label is the parent or lies under it."""
    return np.array([[f"{label}.".startswith(f"{parent}.") for label in labels] for parent in parents])


def _best_senses(levels: list[list[str]], probabilities: list[np.ndarray]) -> list[str]:
    """The best label of the first level, then at each level the best label under it: always a valid path."""
    best = probabilities[0].argmax(-1)
    senses, going = np.array(levels[0], dtype=object)[best], np.ones(len(best), dtype=bool)
    for parents, labels, scores in zip(levels, levels[1:], probabilities[1:], strict=False):
        allowed = _children(tuple(parents), tuple(labels))[best]
        going &= allowed.any(-1)
        best = np.where(allowed, scores, -1).argmax(-1)
        senses[going] = np.array(labels, dtype=object)[best[going]]
    return senses.tolist()


def _span(text: str, span: Span) -> dict[str, Any]:
    return {"start": span[0], "end": span[1], "text": text[span[0] : span[1]]}


def make_records(documents: Sequence[Document], prediction: RelationPrediction) -> tuple[list[Record], list[list[int]]]:
    """A record for each document, still without its id, and the indices of the links that it reports."""
    structures = prediction.structures or list(map(preset_structure, documents))
    counts = np.array([len(structure.links) for structure in structures])
    mask = np.arange(prediction.probabilities[0].shape[1]) < counts[:, None]
    probabilities = [level.double().numpy()[mask] for level in prediction.probabilities]
    related = np.ones(counts.sum()) if prediction.related is None else prediction.related.double().numpy()[mask]
    names = tuple(sorted({label.split(".")[0] for label in prediction.levels[0]}))
    shares = probabilities[0] @ _children(names, tuple(prediction.levels[0])).T
    shares /= shares.sum(-1, keepdims=True)
    rows = zip(_best_senses(prediction.levels, probabilities), shares.round(4).tolist(), related.tolist(), strict=True)

    records, reported = [], []
    for document, structure in zip(documents, structures, strict=True):
        relations, kept = [], []
        for index, (link, (sense, row, chance)) in enumerate(zip(structure.links, rows, strict=False)):
            classes = dict(zip(names, row, strict=True))
            certain = document.given or link.connective or prediction.related is None
            score = round((1 if certain else chance) * classes[sense.split(".")[0]], 4)
            if certain or score >= prediction.threshold:
                kept.append(index)
                relations.append(
                    {
                        "arg1": link.arg1,
                        "arg2": link.arg2,
                        "connective": _span(document.text, link.connective) if link.connective else None,
                        "sense": sense,
                        "score": score,
                        "classes": classes,
                        "type": link.type,
                        "arg1_span": _span(document.text, link.arg1_span),
                        "arg2_span": _span(document.text, link.arg2_span),
                    }
                )
        arguments = [_span(document.text, span) for span in structure.units]
        records.append({"text": document.text, "arguments": arguments, "relations": relations})
        reported.append(kept)
    return records, reported
