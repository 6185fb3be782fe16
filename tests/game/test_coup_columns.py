"""Dealt coups as columns of data."""

import numpy as np
import pytest

import puntobanco as pb


@pytest.fixture(scope="module")
def coups():
    return pb.deal(3000, seed=1, first_shoe=40)


def test_the_columns_add_up_to_the_tally(coups):
    tally = np.zeros((10, 10, 2, 2, 2, 2), np.int64)
    columns = ["player_total", "banker_total", "player_drew", "banker_drew", "player_pair", "banker_pair"]
    np.add.at(tally, tuple(getattr(coups, name).astype(int) for name in columns), 1)
    assert np.array_equal(tally, pb.simulate(3000, seed=1, first_shoe=40).tally)


def test_the_columns_agree_with_the_cards(coups):
    assert (coups.shoe[0], coups.shoe[-1], coups.coup[0], np.count_nonzero(coups.coup == 0)) == (40, 3039, 0, 3000)
    cards = coups.banker_cards.astype(int)
    assert np.array_equal(coups.banker_ranks, np.where(cards == 255, -1, cards // 4))
    assert np.array_equal(coups.banker_suits, np.where(cards == 255, -1, cards % 4))
    assert np.array_equal(coups.banker_total, np.maximum(coups.banker_values, 0).sum(axis=1) % 10)
    assert np.array_equal(coups.banker_drew, cards[:, 2] != 255)
    openings = [values[:, :2].sum(axis=1) % 10 for values in (coups.player_values, coups.banker_values)]
    assert np.array_equal(coups.natural, np.maximum(*openings) >= 8)
    assert np.array_equal(coups.winner == pb.Winner.PLAYER, coups.player_total > coups.banker_total)
    assert (coups.player_cards.dtype, coups.natural.dtype) == (np.uint8, bool)
    for name in ("shoe", "coup", "player_total", "winner", "player_values", "player_ranks", "player_suits"):
        assert getattr(coups, name).dtype in (np.int32, np.int64)


def test_indexing(coups):
    assert coups[coups.shoe == 41][0] == pb.deal(1, seed=1, first_shoe=41)[0]
    assert (len(coups[5:9]), coups[-1].shoe, coups[5:9].coup.tolist()) == (4, 3039, [5, 6, 7, 8])
    assert pb.deal(1, first_shoe=2**64 - 1).shoe[0] == 2**64 - 1
    assert len(pb.deal(0)) == len(pb.deal(0).shoe) == 0


def test_play_checks_for_a_shoe():
    cards = pb.shuffle(3, seed=1)
    assert len(pb.play(cards[0].tolist())) == len(pb.deal(1, seed=1))
    cards[2, 0] = cards[2, 1] ^ 1 if cards[2, 0] == cards[2, 1] else cards[2, 1]
    for wrong, cause in (
        (cards, r"cards\[2\] is not a shoe"),
        (cards[:, :-1], "shape"),
        (cards.astype(int) + 256, "0 to 51"),
    ):
        with pytest.raises(ValueError, match=cause):
            pb.play(wrong)
    with pytest.raises(ValueError, match="Give a seed"):
        pb.play(cards[:1], pb.Rules(cut_card=(7, 20)))
