"""The estimator, on made-up samples whose truth is known."""

import math
import pickle

import numpy as np
import pytest
from scipy import stats

import puntobanco as pb
from puntobanco._support.statistics.estimate import clearly_positive, percent
from puntobanco._support.statistics.estimator import Batches, Known, power_of_a_mean, ratio, share


def covers(estimate, truth):
    low, high = estimate.confidence_interval()
    return low <= truth <= high


def independent_trials(hits, trials):
    return share(Batches(hits, trials, trials, hits - hits**2 / trials), trials)


@pytest.mark.parametrize("size", [2, 4, 10, 64])
def test_a_mean_of_a_few_batches_has_students_interval(size):
    sample = np.random.default_rng(size).normal(3, 2, size)
    found = ratio(Batches.of(sample, np.ones(size, int)))
    assert found.standard_error == pytest.approx(stats.sem(sample))
    assert found.confidence_interval(0.9) == pytest.approx(stats.ttest_1samp(sample, 0).confidence_interval(0.9))
    assert pickle.loads(pickle.dumps(found)).confidence_interval() == found.confidence_interval()


@pytest.mark.parametrize("due", [0.02, 0.1, 0.17, 0.5, 1, 2, 3, 4, 10, 50])
def test_a_rare_share_and_a_rare_prize_are_covered(due):
    trials, counts = 10**4, range(200)
    chances = stats.binom.pmf(counts, trials, due / trials)
    shares = [independent_trials(hits, trials) for hits in counts]
    prizes = [ratio(Batches(hits, trials, trials, hits), Known(due, due)) for hits in counts]
    for estimates in shares, prizes:
        assert chances @ [covers(estimate, due / trials) for estimate in estimates] > 0.93
    assert all(low >= 0 for low, _ in (estimate.confidence_interval() for estimate in shares))


def test_the_known_variance_is_only_a_floor_where_the_odds_may_differ():
    scattered = Batches(10, 100, 64, 63 / 64 * 400)
    assert ratio(scattered, Known(100, due=5)).standard_error == pytest.approx(0.1)
    assert ratio(scattered, Known(100, due=5, exact=False)).standard_error == pytest.approx(0.2)
    assert ratio(scattered, Known(900, due=5, exact=False)).standard_error == pytest.approx(0.3)
    assert ratio(scattered, Known(900, due=500)).standard_error == pytest.approx(0.2)


@pytest.mark.parametrize(
    "batches, known",
    [
        (Batches(5, 10, 1, 0), None),
        (Batches(5, 10, 10, 0), None),
        (Batches(5, 10, 64, 3, active=4), None),
        (Batches(5, 10, 64, 3), Known(None, due=2)),
        (Batches(5, 10, 64, 3), Known(3, due=150).in_chains(8)),
    ],
)
def test_it_says_in_words_when_it_cannot_tell(batches, known):
    found = ratio(batches, known)
    assert f"{found:.1f}" == "0.5 (cannot tell the error)"
    assert found.confidence_interval() == (-math.inf, math.inf)
    assert not clearly_positive(found)


def test_a_figure_prints_as_a_range_where_an_error_bar_would_mislead():
    assert percent(independent_trials(200, 200)) == "100.00% (95% interval 98.12% to 100.00%)"
    assert percent(independent_trials(3, 1000)) == "0.30% (95% interval 0.08% to 0.88%)"
    assert percent(independent_trials(300, 1000)) == "30.0% ± 1.4%"
    assert str(ratio(Batches.of(np.array([1, 3]), np.array([1, 1])))) == "2.0 (95% interval -10.7 to 14.7)"
    assert str(power_of_a_mean(2573, 66, -2, 64)) == "2573 (95% interval from 1 up)"
    assert str(pb.Estimate(math.nan, math.inf)) == "no figure"
