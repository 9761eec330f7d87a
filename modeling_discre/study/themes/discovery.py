"""Finds themes in phrases by k-means. The result depends on which phrases there are, and not on their order."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np

from ...view.theme_findings import OTHER
from .codebook import Theme
from .meaning import direction, gist, gist_vectors
from .naming import theme_names, top_term_share

MOST_FITTED = 5000  # different phrases, so that the time doesn't grow with the corpus
MOST_FOUND = 14  # themes, where their number is not given
EXAMPLES = 20  # of each theme
_MIXED = -1  # the label of the phrases that are set aside
_LEAST_SHARED, _ENOUGH_TO_TELL = 0.11, 50  # a theme's `top_term_share`, and its number of phrases
_ALIKE = 0.05  # the cosine from which two clusters are one theme; chosen on invented phrases and ArgKP's train split


def _sample(gists: Counter[str]) -> list[str]:
    """The commoner a phrase, the likelier it is drawn. Its lot is a hash of its words."""

    def lot(text: str) -> tuple[float, str]:
        return (zlib.crc32(text.encode()) + 1) / gists[text], text

    return sorted(sorted(gists, key=lot)[:MOST_FITTED])


def _k_means(vectors: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):  # several threads add up in an order that varies
        return KMeans(count, n_init=5, random_state=0).fit(vectors, sample_weight=weights).labels_


def _clusters(phrases: np.ndarray, vectors: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    """K-means gathers stray phrases into clusters about nothing. More are fitted, until `count` are about something."""
    different = len(np.unique(vectors.round(4), axis=0))
    first = labels = _k_means(vectors, weights, fitted := min(count, different))
    while True:
        shared = np.array([top_term_share(phrases[labels == label].tolist()) for label in range(fitted)])
        mixed = int(((shared < _LEAST_SHARED) & (np.bincount(labels, minlength=fitted) >= _ENOUGH_TO_TELL)).sum())
        if count + mixed <= fitted:
            return np.where(np.isin(labels, shared.argsort(kind="stable")[: fitted - count]), _MIXED, labels)
        if (fitted := count + mixed) > min(2 * count, different):
            return first
        labels = _k_means(vectors, weights, fitted)


def _merged(vectors: np.ndarray, weights: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Joins the clusters that differ from the average phrase in the same way, the most alike first."""
    offsets = (vectors - np.average(vectors, 0, weights)) * weights[:, None]
    while len(present := np.unique(labels)) > 2:
        centres = direction(np.stack([offsets[labels == label].sum(0) for label in present]))
        likeness = centres @ centres.T
        np.fill_diagonal(likeness, -1)
        if likeness.max() < _ALIKE:
            break
        first, second = np.unravel_index(likeness.argmax(), likeness.shape)
        labels = np.where(labels == present[second], present[first], labels)
    return labels


def _examples(vectors: np.ndarray, weights: np.ndarray) -> list[int]:
    """Each next example is the one that brings their mean nearest to the cluster's centre."""
    centre, total = direction(np.average(vectors, 0, weights)), np.zeros(vectors.shape[1])
    chosen: list[int] = []
    for _ in range(min(EXAMPLES, len(vectors))):
        likeness = direction(total + vectors) @ centre
        likeness[chosen] = -np.inf
        chosen.append(int(likeness.argmax()))
        total += vectors[chosen[-1]]
    return chosen


def find_themes(phrases: Mapping[str, int], count: int | None = None) -> list[Theme]:
    """`phrases` has the number of rows of each. There are fewer than `count` themes only if the phrases are too few.

    The phrases that were set aside give one more, `other`, which keeps their like out of the themes.
    """
    spellings: defaultdict[str, list[str]] = defaultdict(list)
    for phrase in sorted(phrases, key=lambda phrase: (-phrases[phrase], len(phrase), phrase)):
        spellings[gist(phrase)].append(phrase)
    rows = Counter({text: sum(map(phrases.__getitem__, own)) for text, own in spellings.items() if text})
    if not (gists := _sample(rows)):
        return []
    vectors, counts = gist_vectors(gists), np.array([rows[text] for text in gists])
    weights = np.sqrt(counts)  # a phrase that is repeated counts for more, and doesn't drown the others
    usual = np.array([" ".join(spellings[text][0].split()) for text in gists], object)
    wanted = count or min(MOST_FOUND, round(rows.total() ** 0.5))
    labels = _clusters(usual, vectors, weights, wanted)
    if not count:
        named = labels != _MIXED
        labels[named] = _merged(vectors[named], weights[named], labels[named])
    clusters = [np.flatnonzero(labels == label) for label in np.unique(labels) if label != _MIXED]
    clusters.sort(key=lambda members: -counts[members].sum())
    by_name = dict(zip(theme_names(usual.tolist(), vectors, weights, clusters), clusters, strict=True))
    by_name[OTHER] = np.flatnonzero(labels == _MIXED)
    return [
        Theme(name, tuple(usual[members[_examples(vectors[members], weights[members])]]))
        for name, members in by_name.items()
        if len(members)
    ]
