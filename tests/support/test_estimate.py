"""An Estimate orders, rounds and scales as its value does."""

import math
import operator
import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import puntobanco as pb
from puntobanco._support.statistics.estimate import with_rule
from puntobanco._support.statistics.intervals import Power, RarePrizes, Student, Wilson

ESTIMATES = {
    "normal": pb.Estimate(-0.3, 0.1),
    "few batches": with_rule(2.0, 0.5, Student(3)),
    "rare prizes": with_rule(-0.2, 0.4, RarePrizes(0.3)),
    "small share": with_rule(0.02, 0.014, Wilson(100)),
    "no hits": with_rule(0.0, 0.02, Wilson(100)),
    "all hits": with_rule(1.0, 0.02, Wilson(100)),
    "even share": with_rule(0.4, 0.005, Wilson(10_000)),
    "lopsided": with_rule(50.0, 10.0, Power(-2, 30)),
    "unbounded": with_rule(50.0, 60.0, Power(-2, 30)),
    "unknown error": pb.Estimate(3.0, math.inf),
}
each_estimate = pytest.mark.parametrize("estimate", ESTIMATES.values(), ids=ESTIMATES)


@each_estimate
@pytest.mark.parametrize("factor", [100, 0.3, -1, -7.5, Fraction(1, 3), Decimal("2.5"), np.int64(-3), np.float32(2)])
def test_scaling_scales_the_value_the_error_and_both_ends(estimate, factor):
    number = float(factor)
    twice_scaled = -estimate * 4 * factor / -4
    for found in (estimate * factor, factor * estimate, estimate / (1 / number), twice_scaled):
        assert type(found) is pb.Estimate
        assert found.value == pytest.approx(number * estimate.value)
        assert found.standard_error == pytest.approx(abs(number) * estimate.standard_error)
        assert ("±" in str(found)) == ("±" in str(estimate))
        for level in (0.5, 0.95):
            ends = sorted(number * end for end in estimate.confidence_interval(level))
            assert found.confidence_interval(level) == pytest.approx(ends)


@each_estimate
def test_a_scaled_estimate_pickles_with_its_interval(estimate):
    found = -100 * estimate / 3
    stored = pickle.dumps(found)
    assert b"puntobanco._" not in stored
    assert pickle.loads(stored) == found
    assert pickle.loads(stored).confidence_interval() == found.confidence_interval()


def test_scaled_estimates_print():
    assert f"{100 * ESTIMATES['no hits']:.1f}" == "0.0 (95% interval 0.0 to 3.7)"
    assert f"{-100 * ESTIMATES['no hits']:.1f}" == "0.0 (95% interval -3.7 to 0.0)"
    assert f"{-ESTIMATES['unbounded']:.0f}" == "-50 (95% interval from -10 down)"


@each_estimate
def test_nothing_times_a_figure_is_exactly_nothing(estimate):
    assert (0 * estimate).confidence_interval() == (0, 0)
    assert str(0 * pb.Estimate(math.nan, math.inf)) == "no figure"


@pytest.mark.parametrize("compare", [operator.lt, operator.le, operator.gt, operator.ge])
@pytest.mark.parametrize("number", [0, 0.5, 1, Fraction(1, 2), Decimal("0.6"), np.float64(0.5), np.int32(1), math.nan])
def test_it_orders_as_its_value_does(compare, number):
    estimate = pb.Estimate(0.5, 9)
    assert compare(estimate, number) == compare(0.5, number)
    assert compare(number, estimate) == compare(number, 0.5)
    assert compare(estimate, pb.Estimate(float(number), 1)) == compare(0.5, number)


def test_results_sort_and_round():
    runs = [pb.backtest(pb.systems.Flat(), 20, bankroll=10, coups=50, seed=seed) for seed in range(4)]
    assert max(runs, key=lambda trials: trials.profit) is max(runs, key=lambda trials: trials.profit.value)
    assert (100 * runs[0].ruin).value == 100 * runs[0].ruin.value
    assert round(pb.Estimate(1.256, 0.1), 2) == 1.26
    assert repr(round(pb.Estimate(1.6, 0.1))) == "2"


def test_what_has_no_known_error_is_refused():
    estimate = pb.Estimate(0.5, 0.1)
    for combine in (operator.add, operator.sub, operator.mul, operator.truediv):
        with pytest.raises(TypeError):
            combine(estimate, estimate)
    with pytest.raises(TypeError):
        1 / estimate
    with pytest.raises(TypeError):
        operator.lt(estimate, "1")
    with pytest.raises(ZeroDivisionError):
        estimate / np.float64(0)
    with pytest.raises(pb.Error, match="finite"):
        estimate * math.inf
