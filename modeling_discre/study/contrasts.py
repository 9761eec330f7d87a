"""Groups' shares and rates, and the contrasts between them, with robust variances, from two passes over the posts.

A contrast is the slope of the outcome on a number given to each group: 1 and 0 for a difference, the date for a trend.
To adjust for length, posts are compared only within bands of length. For two groups that is the Mantel-Haenszel
difference. Any such slope is a multiple of the difference between two weighted means, so one interval serves all.

Arrays end in [measure, outcome]. Measure 0 is the share of posts, and measure 1 the rate per 100 words.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from .intervals import Interval, Mean, difference

MEASURES = ("share", "rate_per_100_words")
BAND_RATIO = 1.1  # the longest post of a band has about a tenth more words than the shortest


class Chunk(NamedTuple):
    """Some posts. The posts of one cluster follow one another, also from one chunk to the next."""

    groups: np.ndarray
    words: np.ndarray
    counts: np.ndarray  # [posts, outcomes]
    clusters: np.ndarray | None = None

    def amounts(self, rows: np.ndarray | slice = slice(None)) -> tuple[np.ndarray, np.ndarray]:
        """What each measure adds up, [posts, 2, outcomes], and what it divides by, [posts, 2, 1]."""
        counts, words = self.counts[rows], self.words[rows]
        return np.stack([counts > 0, counts], 1), np.stack([np.ones(len(words)), words / 100], 1)[..., None]


def length_bands(words: np.ndarray | int) -> np.ndarray:
    """Empty posts have band 0 to themselves."""
    return np.where(words == 0, 0, 1 + np.log(np.maximum(words, 1)) // np.log(BAND_RATIO)).astype(int)


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom > 0, bottom, np.inf)


class Totals:
    """The first pass: sums by group and band of length."""

    def __init__(self, chunks: Iterable[Chunk], groups: int, outcomes: int, longest: int) -> None:
        bands = int(length_bands(longest)) + 1
        self.amounts, self.exposures = np.zeros((groups, bands, 2, outcomes)), np.zeros((groups, bands, 2, 1))
        for chunk in chunks:
            for totals, values in zip((self.amounts, self.exposures), chunk.amounts(), strict=True):
                np.add.at(totals, (chunk.groups, length_bands(chunk.words)), values.astype(float))


class Estimator:
    """One group's mean, or with `scores` a contrast. `add` takes the second pass, and `interval` ends it."""

    def __init__(
        self, totals: Totals, groups: Sequence[int], scores: Sequence[float] | None = None, adjusted: bool = False
    ) -> None:
        self.adjusted = adjusted
        self._places = np.full(len(totals.amounts), -1)
        self._places[list(groups)] = range(len(groups))
        amounts, exposures = totals.amounts[list(groups)], totals.exposures[list(groups)]
        if not adjusted:
            amounts, exposures = amounts.sum(1, keepdims=True), exposures.sum(1, keepdims=True)
        self._band_exposures = exposures.sum(0)
        self._fitted = _ratio(amounts.sum(0), self._band_exposures)[None]  # [groups, bands, 2, outcomes]
        if scores is None:
            weights = np.ones_like(exposures)[None]  # [sides, groups, bands, 2, 1]
        else:
            x = np.reshape(scores, (-1, 1, 1, 1))
            x = (x - _ratio((x * exposures).sum(0), self._band_exposures)).round(9) * (exposures > 0)
            spread = (x**2 * exposures).sum((0, 1))
            self._fitted = self._fitted + x * _ratio((x * amounts).sum((0, 1)), spread)
            weights = np.stack([np.maximum(x, 0), np.maximum(-x, 0)])
            self._scale = _ratio((weights[0] * exposures).sum((0, 1)), spread)
        self._weights = _ratio(weights, (weights * exposures).sum((1, 2), keepdims=True))
        self._values = (self._weights * amounts).sum((1, 2))  # [sides, 2, outcomes]
        self._sizes = _ratio(np.ones(1), (self._weights**2 * exposures).sum((1, 2)))
        weighed = weights.sum(0)[:, :, 0] > 0  # not the posts of a length that is unique to a group
        self.posts = int(exposures[:, :, 0][weighed].sum())
        self.events = amounts.sum((0, 1)).astype(int)  # [2, outcomes]

        self._independent = np.zeros_like(self._values)
        self._covariance = np.zeros((len(weights), *self._values.shape))
        self._concentration = np.zeros_like(self._sizes)
        self._open: tuple[int, np.ndarray] | None = None  # the last cluster may go on in the next chunk
        self.clusters = 0

    def add(self, chunk: Chunk) -> None:
        rows = np.flatnonzero(self._places[chunk.groups] >= 0)
        if not len(rows):
            return
        amounts, exposures = chunk.amounts(rows)
        places = self._places[chunk.groups[rows]]
        bands = length_bands(chunk.words[rows]) if self.adjusted else np.zeros(len(rows), int)
        residuals = amounts - exposures * self._fitted[places, bands]
        if self.adjusted:  # a band's mean leans toward each of its posts (HC2)
            residuals = _ratio(residuals, np.sqrt(np.maximum(1 - _ratio(exposures, self._band_exposures[bands]), 0)))
        # [sides, posts, 2, outcomes + 1]: each post's influence on the means, then its share of their weight
        parts = self._weights[:, places, bands] * np.concatenate([residuals, exposures], -1)
        self._independent += np.square(parts[..., :-1]).sum(1)
        if chunk.clusters is not None:
            names, starts = np.unique(chunk.clusters[rows], return_index=True)
            sums = np.add.reduceat(parts, starts, 1)
            if self._open and self._open[0] == names[0]:
                sums[:, :1] += self._open[1]
            elif self._open:
                self._close(self._open[1])
            self._close(sums[:, :-1])
            self._open = names[-1], sums[:, -1:]

    def _close(self, sums: np.ndarray) -> None:
        """The jackknife's form (CR3), since the plain sandwich is too small when a few authors write most posts."""
        shares = sums[..., -1:]
        influence = _ratio(sums[..., :-1], (1 - shares).round(9))
        self._covariance += np.einsum("acmo,bcmo->abmo", influence, influence)
        self._concentration += np.square(shares).sum(1)
        self.clusters += sums.shape[1]

    @property
    def effective_clusters(self) -> float:
        """So many clusters of equal size would carry as much weight, on the side that has fewer."""
        return 1 / self._concentration[:, 0].max() if self.clusters else np.inf

    def means(self, measure: int) -> list[Mean]:
        if self._open:
            self._close(self._open[1])
            self._open = None
        means = []
        for side, (values, sizes) in enumerate(zip(self._values, self._sizes, strict=True)):
            size = sizes[measure, 0] or np.nan
            variance = np.maximum(self._independent[side, measure], self._covariance[side, side, measure])
            concentration = self._concentration[side, measure, 0]
            df = np.inf if not concentration else max(1 / concentration - 1, 1) if concentration < 1 - 1e-9 else 0
            means.append(Mean.from_variance(values[measure] + 0 * size, variance, size, measure == 0, df))
        return means

    def interval(self, measure: int) -> Interval:
        means = self.means(measure)
        if len(means) == 1:
            return means[0].interval()
        variances = [
            np.maximum(self._independent[side, measure], self._covariance[side, side, measure]) + 1 / size**2
            for side, size in enumerate(np.where(self._sizes > 0, self._sizes, np.nan)[:, measure])
        ]
        found = difference(means[0], means[1], self._covariance[0, 1, measure] / np.sqrt(variances[0] * variances[1]))
        scale = self._scale[measure]
        return Interval(found.estimate * scale, found.low * scale, found.high * scale, found.p)
