"""`Coups.history` holds only what a bettor had seen of the shoe."""

import pickle

import numpy as np
import pytest

import puntobanco as pb


def by_hand(coups, depth):
    rows = []
    for row in range(len(coups)):
        if row == 0 or coups.shoe[row] != coups.shoe[row - 1]:
            seen = [-1] * depth
        rows.append(seen[:depth])
        seen = [int(coups.winner[row]), *seen]
    return np.array(rows)


@pytest.mark.parametrize("depth", [1, 8, 100])
@pytest.mark.parametrize("rules", [None, pb.Rules(max_coups=1), pb.Rules(decks=1)])
def test_history_is_the_shoes_earlier_winners(depth, rules):
    coups = pb.deal(4, rules, seed=1)
    assert np.array_equal(coups.history(depth), by_hand(coups, depth))


def test_other_cards_from_a_coup_onwards_do_not_change_its_row():
    cards = pb.shuffle(2, seed=2)
    coups = pb.play(cards)
    row = int(np.flatnonzero((coups.shoe == 1) & (coups.coup == 20))[0])
    generator = np.random.default_rng(0)
    winners = set()
    for _ in range(12):
        changed = cards.copy()
        generator.shuffle(changed[0])
        generator.shuffle(changed[1, coups.position[row] :])
        others = pb.play(changed)
        same_coup = others[(others.shoe == 1) & (others.coup == 20)]
        winners.add(int(same_coup.winner[0]))
        assert np.array_equal(same_coup.history(30)[0], coups.history(30)[row])
    assert len(winners) > 1


def test_a_selection_keeps_its_rows():
    coups = pb.deal(4, seed=3)
    whole = by_hand(coups, 6)
    selections = [slice(100, 200), slice(None, None, -3), slice(0, 0), coups.winner != 2, np.array([250, 3, 3, -1])]
    for rows in selections:
        chosen = coups[rows]
        assert np.array_equal(chosen.history(6), whole[rows])
        assert np.array_equal(chosen[1::2].history(6), whole[rows][1::2])
        assert np.array_equal(pickle.loads(pickle.dumps(chosen)).history(6), whole[rows])


def test_recorded_shoes_with_one_number_are_kept_apart(tmp_path):
    path = tmp_path / "floor.csv"
    rows = ["A,1,9s Kd,2c 3h", "A,1,2c 3h,9s Kd", "B,1,8s Kd,8c Qh", "B,1,9s Kd,2c 3h"]
    path.write_text("\n".join(["Table,Shoe,Player cards,Banker cards", *rows]))
    assert pb.read(path).coups.history(2).tolist() == [[-1, -1], [0, -1], [-1, -1], [2, -1]]


def test_coups_without_their_shoe_are_refused():
    coups = pb.deal(1, seed=1)[5:9]
    constructor, arguments = coups.__reduce__()
    without_earlier_coups = constructor(*arguments[:-1])
    with pytest.raises(ValueError, match="earlier coups, which were not kept"):
        without_earlier_coups.history(3)


@pytest.mark.parametrize("depth", [0, -1, 2.5, "8", True, 10**6])
def test_a_wrong_depth_is_refused(depth):
    with pytest.raises(pb.Error, match="depth must be a whole number"):
        pb.deal(1, seed=1).history(depth)
