"""Each study's data frame holds the figures that it prints, as numbers."""

import numpy as np

import puntobanco as pb
from helpers import DRAGON_TAGS

PLAY = ["frequency", "advantage", "win_per_shoe", "win_per_100"]


def with_errors(source, names):
    row = {}
    for name in names:
        row[name] = getattr(source, name).value
        row[f"{name}_se"] = getattr(source, name).standard_error
    return row


def row_of(play):
    return with_errors(play, PLAY) | {"bets": play.bets, "coups": play.coups}


def test_a_result_has_a_row_for_each_bet():
    result = pb.simulate(1000, seed=1, bets=["tiger_pair", "banker"])
    frame = result.to_pandas().set_index("bet")
    assert list(frame.index) == ["player", "banker", "tie", "tiger_pair"]
    assert frame.hits[:3].to_dict() == result.wins
    for bet, row in frame.iterrows():
        assert pb.Estimate(row.probability, row.probability_se) == result.probability(bet)
        assert pb.Estimate(row.house_edge, row.house_edge_se) == result.house_edge(bet)


def test_a_count_has_a_row_for_each_trigger():
    study = pb.count("dragon7", DRAGON_TAGS, 2000, seed=1)
    expected = [{"trigger": count, **row_of(study.at(count)), "is_best": count == 4} for count in range(2, 7)]
    assert study.to_pandas().to_dict("records") == expected
    assert study.at(4).to_pandas().to_dict("records") == [row_of(study.at(4))]


def test_perfect_play_is_one_row():
    best = pb.perfect_play("dragon7", 200, seed=1)
    assert best.to_pandas().to_dict("records") == [row_of(best.at())]


def test_streaks_have_a_row_for_each_length():
    found = pb.streaks(1000, seed=1)
    frame = found.to_pandas()
    assert frame.length.tolist() == list(range(1, np.flatnonzero(found.longest)[-1] + 1))
    for name in "player", "banker", "longest":
        assert frame[name].tolist() == getattr(found, name)[frame.length].tolist()
    assert frame.share_reaching[[0, 9]].tolist() == [1, 0.06]  # 60 shoes have a run of ten or more


def test_tracking_is_one_row():
    leak = pb.track(pb.Rules(decks=1, shuffle=pb.shuffles.Procedure([pb.shuffles.Riffle()])), 70, seed=1)
    expected = with_errors(leak, ["neighbours", "guessed", "frequency", "win_per_shoe"])
    assert leak.to_pandas().to_dict("records") == [expected]
