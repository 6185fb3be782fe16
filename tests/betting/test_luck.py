"""A comparison's `luck`. benchmarks/compare.py has larger versions of the calibrations."""

import itertools

import numpy as np
import pytest
from scipy import stats

import puntobanco as pb
from puntobanco.systems import Counter, Flat, Martingale, System, strategy

PLAYER, BANKER, TIE = (float(pb.exact().probability(bet)) for bet in ("player", "banker", "tie"))


def every_pattern(longest):
    patterns = ("".join(letters) for n in range(1, longest + 1) for letters in itertools.product("BP", repeat=n))
    return [{pattern: side} for pattern in patterns for side in ("player", "banker")]


def fair_records(shoes, seed, length=60):
    winners = np.random.default_rng(seed).choice(list("PBT"), (shoes, length), p=[PLAYER, BANKER, TIE])
    return ["".join(shoe) for shoe in winners]


@pytest.mark.slow
@pytest.mark.parametrize("kind", [Flat, Martingale])
def test_on_fair_shoes_it_is_uniform(kind):
    systems = [kind(on) for on in every_pattern(1)]
    lucks = [pb.compare(systems, records=fair_records(8, seed), bankroll=255, threads=1).luck for seed in range(40)]
    assert sum(luck < 0.05 for luck in lucks) <= 5
    assert stats.kstest(lucks, "uniform").pvalue > 0.01


@pytest.mark.slow
@pytest.mark.parametrize("ties", ["T", ""], ids=["with ties", "without"])
def test_it_is_the_exact_chance_where_that_is_known(ties):
    records = [shoe.replace("T", ties) for shoe in fair_records(64, seed=7)]
    wins, losses = ("".join(records).count(letter) for letter in "PB")
    exact = stats.binom.sf(wins - 1, wins + losses, PLAYER / (PLAYER + BANKER))
    lucks = [pb.compare([Flat()], records=records, bankroll=99, seed=seed).luck for seed in range(9)]
    assert np.mean(lucks) == pytest.approx(exact, abs=0.04)


def test_a_tie_bet_is_held_to_its_own_odds():
    records = [shoe + "TT" for shoe in fair_records(64, seed=1)]
    assert pb.compare([Flat("tie"), Flat()], records=records, bankroll=99).luck == 0.001


def test_records_without_ties_do_not_flatter_a_bet_that_loses_on_them():
    unless_tied = pb.Bet("decided", lambda coups: np.where(coups.winner == pb.Winner.TIE, -1, 0.1))
    records = [shoe.replace("T", "") for shoe in fair_records(20, seed=1)]
    found = pb.compare([Flat(unless_tied)], records=records, bankroll=99)
    assert found.luck == 1
    assert "leave out ties" in str(found)


@pytest.mark.slow
def test_a_planted_pattern_is_found():
    generator = np.random.default_rng(1)
    records = []
    for fair in fair_records(300, seed=1, length=80):
        shoe = ""
        for result in fair:
            is_planted = result != "T" and shoe.replace("T", "").endswith("BPPB")
            shoe += generator.choice(["P", "B"], p=[0.583, 0.417]) if is_planted else result
        records.append(shoe)
    found = pb.compare([Flat(on) for on in every_pattern(4)], records=records, bankroll=99)
    assert found.best in (Flat({"BPPB": "player"}), Flat({"PPB": "player"}))  # The second makes all the first's bets.
    assert found.luck < 0.05
    assert str(found).startswith("Luck alone is unlikely to explain")


def test_a_martingale_that_never_lost_is_no_surprise():
    found = pb.compare([Martingale()], records=fair_records(30, seed=1), bankroll=2**20, target=2**20 + 1)
    assert found.to_pandas()["profit"][0] == 1
    assert found.luck == 1


def test_a_procedure_is_held_to_a_perfect_shuffle():
    unshuffled = pb.Rules(shuffle=pb.shuffles.Procedure([pb.shuffles.Cut()], start="new", change_every=1))
    systems = [Flat(bet) for bet in ("player", "banker", "tie")]
    found = pb.compare(systems, 200, rules=unshuffled, bankroll=999, coups=70, seed=1)
    assert found.luck == 0.001
    assert found.fresh.rules == unshuffled


def test_bets_on_the_cards_classes_and_carried_records():
    class Follower(System):
        def bet(self, history, bankroll):
            return ("banker", 1) if history.endswith("B") else None

    assert 0.02 < pb.compare([Flat("perfect_pair")], records=pb.deal(3, seed=1), bankroll=99).luck <= 1
    assert pb.compare([Follower()], records=["B" * 30, "B" * 20], bankroll=99, carry=True).luck < 0.03


def test_a_seed_or_else_the_records_decide_it():
    def luck(seed):
        return pb.compare([Flat(), Flat("banker")], records=fair_records(9, seed=2), bankroll=99, seed=seed).luck

    assert luck(None) == luck(None)
    assert luck(1) == luck(1) != luck(2)


@strategy(bets=["player"], peek=1, compiled=False)
def peeks(table, stake, memory):
    stake.player = 1 if table.next[0] == 8 else 0


@pytest.mark.parametrize("watcher", [Counter("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], {4: 1}), peeks])
def test_it_is_refused_where_fair_shoes_give_other_odds(watcher):
    found = pb.compare({"flat": Flat(), "watcher": watcher}, 20, bankroll=99, coups=80, seed=1)
    with pytest.raises(ValueError, match=r"watcher watches the cards.*fresh"):
        _ = found.luck
    assert str(found).startswith("Judge the best of these 2 systems by fresh shoes.")


def test_the_built_in_next_is_not_a_look_at_the_cards():
    @strategy(bets=["player"], compiled=False)
    def first_of(table, stake, memory):
        stake.player = next(iter([1, 2]))

    records = fair_records(3, seed=1, length=9)
    assert (
        pb.compare([first_of], records=records, bankroll=99).luck
        == pb.compare([Flat()], records=records, bankroll=99).luck
    )
