"""Each simulated study is one outcome of the same arrays, so that thousands take a moment."""

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.contingency_tables import StratifiedTable
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint
from statsmodels.stats.rates import confint_poisson

from modeling_discre.study.contrasts import Chunk, Estimator, Totals
from modeling_discre.study.correction import Correction, Sample, corrected_contrast
from modeling_discre.study.intervals import Mean

STUDIES = 1500
SHARE, RATE = 0, 1


def estimate(chunk, measure, groups, scores=None, adjusted=False, size=10_000):
    chunks = [
        Chunk(*(None if part is None else part[start : start + size] for part in chunk))
        for start in range(0, len(chunk.words), size)
    ]
    totals = Totals(chunks, chunk.groups.max() + 1, chunk.counts.shape[1], chunk.words.max())
    estimator = Estimator(totals, groups, scores, adjusted)
    for part in chunks:
        estimator.add(part)
    return estimator.interval(measure)


def coverage(interval, truth):
    return np.mean((interval.low <= truth) & (truth <= interval.high))


def holds(interval, truth, most=0.975):
    """With 1,500 studies, a true coverage of 95% is seen as 93.5% or more 99 times in 100."""
    assert 0.935 <= coverage(interval, truth) <= most


@pytest.mark.parametrize(("posts", "shares", "most"), [(200, (0.3, 0.2), 0.97), (60, (0.04, 0.02), 1)])
def test_shares_and_their_difference(posts, shares, most):
    rng, groups = np.random.default_rng(0), np.arange(2).repeat(posts)
    chunk = Chunk(groups, np.full(2 * posts, 10), rng.random((2 * posts, STUDIES)) < np.array(shares)[groups, None])
    holds(estimate(chunk, SHARE, [0]), shares[0], most)
    found = estimate(chunk, SHARE, [0, 1], [1, 0])
    holds(found, shares[0] - shares[1], most)
    assert ((found.p < 0.05) == ((found.low > 0) | (found.high < 0))).all()


def test_independent_posts_give_the_textbook_intervals():
    counts = np.r_[[1] * 30, [0] * 70, [1] * 24, [0] * 126][:, None]
    chunk = Chunk(np.r_[[0] * 100, [1] * 150], np.full(250, 10), counts)
    assert np.ravel(estimate(chunk, SHARE, [0])[1:3]) == pytest.approx(proportion_confint(30, 100, method="wilson"))
    newcombe = confint_proportions_2indep(30, 100, 24, 150, method="newcomb")
    assert np.ravel(estimate(chunk, SHARE, [0, 1], [1, 0])[1:3]) == pytest.approx(newcombe)


@pytest.mark.parametrize(("exact", "methods"), [(False, ("wilson", "score")), (True, ("beta", "exact-c"))])
def test_limits_are_those_of_statsmodels(exact, methods):
    counts, size = np.array([0, 1, 7.5, 40]), np.full(4, 40.0)
    for is_share, confint, method in zip((True, False), (proportion_confint, confint_poisson), methods, strict=True):
        down, up = Mean(counts / size, size, is_share).reaches(1.959964, exact)
        assert np.allclose([counts / size - down, counts / size + up], confint(counts, size, method=method))


def test_rates_of_overdispersed_counts():
    rng, groups = np.random.default_rng(1), np.arange(2).repeat(250)
    words = rng.integers(3, 60, 500)
    means = (words * np.array([0.04, 0.03])[groups])[:, None] * rng.gamma(1, 1, (500, STUDIES))
    chunk = Chunk(groups, words, rng.poisson(means))
    holds(estimate(chunk, RATE, [0]), 4)
    holds(estimate(chunk, RATE, [0, 1], [1, 0]), 1)


@pytest.mark.parametrize("measure", [SHARE, RATE])
def test_adjusting_removes_a_difference_that_length_alone_makes(measure):
    rng, groups = np.random.default_rng(2), np.arange(2).repeat(300)
    words = np.ceil(rng.lognormal(np.array([3, 2.4])[groups], 0.6)).astype(int)
    chunk = Chunk(groups, words, rng.poisson((words[:, None] / 25) ** 2, (600, STUDIES)))
    assert coverage(estimate(chunk, measure, [0, 1], [1, 0]), 0) < 0.05
    holds(estimate(chunk, measure, [0, 1], [1, 0], adjusted=True), 0)


def test_the_adjusted_difference_is_mantel_haenszels():
    rng = np.random.default_rng(3)
    groups, words, found = rng.integers(0, 2, 300), rng.choice([5, 20, 80], 300), rng.random(300) < 0.4
    cells = np.array(
        [[[np.sum((words == w) & (groups == g) & (found == y)) for y in (1, 0)] for g in (0, 1)] for w in (5, 20, 80)]
    )
    tables = StratifiedTable(list(cells)).table
    sizes = tables.sum(1)
    expected = np.average(np.subtract(*(tables[:, 0] / sizes)), weights=sizes.prod(0) / sizes.sum(0))
    assert estimate(Chunk(groups, words, found[:, None]), SHARE, [0, 1], [1, 0], True).estimate == pytest.approx(
        expected
    )


@pytest.mark.parametrize("crossed", [False, True])
def test_authors_who_post_unequally_often(crossed):
    """With `crossed`, an author writes in both groups."""
    rng = np.random.default_rng(4)
    authors = np.arange(60).repeat(np.ceil(rng.lognormal(1.8, 0.9, 60)).astype(int))
    groups = rng.integers(0, 2, len(authors)) if crossed else authors % 2
    counts = rng.random((len(authors), STUDIES)) < rng.beta(1.2, 2.8, (60, STUDIES))[authors]
    chunk = Chunk(groups, rng.integers(8, 12, len(authors)), counts, authors)
    assert coverage(estimate(chunk._replace(clusters=None), SHARE, [0]), 0.3) < 0.8
    holds(estimate(chunk, SHARE, [0]), 0.3, 0.985)
    holds(estimate(chunk, SHARE, [0, 1], [1, 0]), 0, 0.985)
    holds(estimate(chunk, RATE, [0, 1], [1, 0], adjusted=True), 0, 0.99)
    few = chunk._replace(counts=counts[:, :3])
    assert np.allclose(estimate(few, SHARE, [0, 1], [1, 0], size=7), estimate(few, SHARE, [0, 1], [1, 0]))


def test_a_trend():
    rng, days = np.random.default_rng(5), np.array([0, 1, 2, 5, 6, 9])
    groups = np.arange(6).repeat([80, 40, 60, 90, 30, 70])
    counts = rng.random((len(groups), STUDIES)) < (0.1 + 0.02 * days)[groups, None]
    found = estimate(Chunk(groups, np.full(len(groups), 9), counts), SHARE, range(6), days + 738_000)
    holds(found, 0.02)
    assert found.estimate[0] == pytest.approx(sm.OLS(counts[:, 0], sm.add_constant(days[groups])).fit().params[1])


def checked_group(rng, share, recall, false_alarms):
    """2,000 posts, of which 50 flagged ones and 100 others are checked."""
    flagged_share = share * recall + (1 - share) * false_alarms
    precision, misses = share * recall / flagged_share, share * (1 - recall) / (1 - flagged_share)
    flagged = np.arange(150) < 50
    truth = rng.random((150, STUDIES)) < np.where(flagged, precision, misses)[:, None]
    sample = Sample(truth, np.broadcast_to(flagged[:, None], truth.shape), np.where(flagged, 8.0, 16.0))
    model = Mean(rng.binomial(2000, flagged_share, STUDIES) / 2000, np.full(STUDIES, 2000))
    return Correction(model, 0, sample), model, precision


def test_correction_undoes_errors_that_differ_by_group():
    rng = np.random.default_rng(6)
    (first, model, precision), (second, *_) = checked_group(rng, 0.25, 0.6, 0.02), checked_group(rng, 0.25, 0.9, 0.15)
    assert coverage(model.interval(), 0.25) < 0.01
    assert first.value.mean() == pytest.approx(0.25, abs=0.003)
    holds(first.share(), 0.25)
    holds(second.share(), 0.25)
    holds(first.precision(), precision, 0.985)
    holds(first.recall(), 0.6)
    holds(corrected_contrast([first, second], [1, -1]), 0)
