"""The measures for tweets: scored per tweet, from raw text."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from modeling_discre.models.senses import CLASSES
from modeling_discre.models.words import normalize, split_words

TWEET_LABELS = (*CLASSES, "None")
# The words with which the DiscRE paper collected its tweets (footnote 2).
KEYWORDS = {
    "Comparison": ("but", "though", "nevertheless", "however"),
    "Contingency": ("because", "if"),
    "Expansion": ("and", "for example", "or", "except", "also"),
    "Temporal": ("after", "before", "when"),
}


def f1(counts: np.ndarray) -> np.ndarray:
    """F1 from [..., 3] counts: right, predicted, gold."""
    return 2 * counts[..., 0] / np.maximum(counts[..., 1] + counts[..., 2], 1)


def class_counts(predicted: Sequence[Collection[str]], gold: Sequence[Collection[str]]) -> np.ndarray:
    """[tweets, labels, 3] counts for `f1`. A tweet without a class has the label None."""
    found, wanted = (
        np.array([[label in (classes or ["None"]) for label in TWEET_LABELS] for classes in side])
        for side in (predicted, gold)
    )
    return np.stack([found & wanted, found, wanted], -1).astype(int)


def classes_found(record: Mapping[str, Any], explicit_only: bool = False) -> set[str]:
    return {r["sense"].split(".")[0] for r in record["relations"] if r["connective"] or not explicit_only}


def keywords_found(text: str) -> list[tuple[str, str]]:
    """Keyword lookup: each keyword in the text, with its class."""
    words = [normalize(word) for word in split_words(text).words]
    phrases = words + [" ".join(pair) for pair in zip(words, words[1:], strict=False)]
    return [(phrase, name) for phrase in phrases for name, keywords in KEYWORDS.items() if phrase in keywords]


def macro_f1(counts: np.ndarray) -> float:
    return float(f1(counts.sum(0)).mean())
