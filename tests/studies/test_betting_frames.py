"""The data frames of a backtest and of a system's long run."""

import math

import numpy as np

import puntobanco as pb
from helpers import DRAGON_TAGS


def test_the_frame_of_trials_is_their_table_of_quantiles():
    trials = pb.backtest(pb.systems.Martingale(), 101, bankroll=63, target=100, seed=1)
    frame = trials.to_pandas().set_index("figure")
    assert list(frame) == ["min", "p5", "median", "p95", "max"]
    assert list(frame.index) == ["final", "drawdown", "staked", "length"]
    for name in frame.index:
        assert frame.loc[name].tolist() == np.sort(getattr(trials, name))[[0, 5, 50, 95, 100]].tolist()


def test_the_frame_of_a_risk_is_one_row_of_numbers():
    risk = pb.risk(pb.systems.Counter("dragon7", DRAGON_TAGS, {4: 100}), 2000, "las_vegas", seed=1)
    frame = risk.to_pandas()
    assert set(frame.dtypes) == {np.dtype(float)}
    expected = {"bankroll_for_5_percent": risk.bankroll(0.05)}
    for name in "frequency", "advantage", "win_per_shoe", "win_per_100", "win_per_hour", "sd_per_100", "n0", "score":
        expected[name] = getattr(risk, name).value
        expected[f"{name}_se"] = getattr(risk, name).standard_error
    assert frame.to_dict("records") == [expected]


def test_a_losing_system_has_numbers_in_its_frame_where_it_prints_words():
    losing = pb.risk(pb.systems.Flat("tie"), 200, seed=1)
    assert "none is enough" in str(losing)
    assert losing.to_pandas().loc[0, ["n0", "score", "bankroll_for_5_percent"]].tolist() == [math.inf, 0, math.inf]
