"""The native loop against its twin in Python, and the ways in which the second backs up the first."""

import json
import math
import threading
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

import puntobanco as pb
from helpers import DRAGON_TAGS, ENGINES
from puntobanco import _core, systems as S
from puntobanco._betting.native_lineup import native_lineup
from puntobanco._betting.system import lineup_of
from puntobanco._betting.terms import Terms
from puntobanco._betting.uncompiled import Uncompiled
from puntobanco._run.engines import Shoes, Workers
from puntobanco.systems import Flat, Martingale, strategy

PANDA_TAGS = [1, 1, -2, -2, -2, -1, -1, -2, 4, 1]


def reads_outcomes(table, stake, memory):
    last = table.previous
    flags = last.natural + 2 * last.player_pair + 4 * last.banker_pair + 8 * last.player_drew + 16 * last.banker_drew
    stake.player = flags + 32 * (last.player_total + 1) + 352 * (last.banker_total + 1)
    roads = table.big_eye + 3 * table.small + 9 * table.cockroach
    stake.banker = roads + 27 * table.last + 81 * table.streak + 7 * table.ends_with("PBB") + table.coup % 5


def reads_cards(table, stake, memory):
    stake.player = table.unseen[table.played % 13] + table.cards + abs(table.running_count.panda) + (table.won > 0)
    stake.banker = abs(table.true_count.dragon) + table.next[table.played % 6] + table.bankroll % 3


def both_ways(function, **options):
    return [strategy(["player", "banker"], compiled=compiled, **options)(function) for compiled in (True, False)]


@pytest.mark.slow
@pytest.mark.parametrize("rules", [pb.Rules(decks=2), pb.Rules(decks=1, burn=5, deal="pairs", cut_card=(8, 20))])
@pytest.mark.parametrize(
    "function, options",
    [(reads_outcomes, {}), (reads_cards, {"tags": {"dragon": DRAGON_TAGS, "panda": PANDA_TAGS}, "peek": 6})],
)
def test_every_lane_is_shown_what_python_is(function, options, rules):
    """The trials end at different times, so lanes are used again."""
    compiled, uncompiled = both_ways(function, **options)
    terms = {"bankroll": 9000, "stop_loss": 700, "coups": 45, "rules": rules, "seed": 1, "threads": 1}
    expected = pb.backtest(uncompiled, 150, **terms)
    assert all(pb.backtest(compiled, 150, engine=engine, **terms) == expected for engine in ENGINES)


def test_the_previous_coup_is_that_of_the_dealt_coups():
    coups = pb.deal(1, seed=2)
    seen = []
    names = ["player_total", "banker_total", "natural", "player_pair", "banker_pair", "player_drew", "banker_drew"]

    @strategy(["player"], compiled=False)
    def watch(table, stake, memory):
        seen.append([getattr(table.previous, name) for name in names])

    watch.replay(coups, 1)
    assert seen[0] == [-1, -1, False, False, False, False, False]
    assert seen[1:] == np.column_stack([getattr(coups, name) for name in names])[:-1].tolist()


def test_the_previous_coup_of_a_record_needs_its_cards():
    compiled, uncompiled = both_ways(reads_outcomes)
    coups = pb.deal(3, seed=1)
    assert pb.backtest(compiled, records=coups, bankroll=10**6) == pb.backtest(
        uncompiled, records=coups, bankroll=10**6
    )
    with pytest.raises(ValueError, match="watches the cards, which are unknown"):
        pb.backtest(compiled, records=["BPT"], bankroll=10**6)


def test_nothing_shown_depends_on_a_card_that_is_not_yet_seen():
    """The cards from some coup on, and the hidden burn, are shuffled among themselves. Its stake must not move."""

    def blind(table, stake, memory):
        counted = (table.unseen * np.arange(1, 14)).sum() + table.cards + table.running_count.panda
        stake.tie = counted + 999 * abs(table.advantage.tie) + table.results.sum() + table.big_eye + table.streak
        stake.tie += 1 + table.previous.banker_total + table.previous.natural + table.ends_with("BP")

    def sighted(table, stake, memory):
        stake.tie = 1 + table.next[0]

    rules, random = pb.Rules(decks=1), np.random.default_rng(1)
    cards = np.repeat(pb.shuffle(1, rules, seed=2), 50, axis=0)
    starts = pb.play(cards[0], rules).position
    hidden = np.r_[1 : starts[0], starts[3] : 52]
    for row in cards:
        row[hidden] = random.permutation(row[hidden])

    def stakes(system):
        lineup = lineup_of(system, Terms(10**6, coups=4), rules)
        given = Shoes(rules, 0, 0, 50, cards=cards)
        staked = _core.trials(given, native_lineup(lineup).here(), Workers(ENGINES[0], 1))["staked"]
        replayed = [system.replay(pb.play(row, rules)[:4], 10**6).stakes.sum() for row in cards]
        assert staked.tolist() == pytest.approx(replayed, abs=1e-9)
        return set(staked)

    assert len(stakes(strategy(["tie"], tags={"panda": PANDA_TAGS}, advantage=True)(blind))) == 1
    assert len(stakes(strategy(["tie"], peek=1)(sighted))) > 5


@pytest.mark.parametrize("compiled", [True, False])
def test_one_very_long_recorded_shoe(compiled):
    """Were the roads worked out anew for each coup, this would take many minutes."""

    @strategy(["player"], compiled=compiled)
    def roads(table, stake, memory):
        stake.player = (table.streak == 3) + (table.cockroach == pb.Winner.TIE) + (table.coup == 79_999)

    trials = pb.backtest(roads, records=["BBBPP" * 16_000], bankroll=10**6)
    assert trials.staked[0] == 16_000 + 9 + 1


DEEP = 10**13  # more than a lane holds, in twentieths of a cent


@pytest.mark.parametrize(
    "system, terms",
    [
        (Martingale("banker", 10**11 + 0.01), {"bankroll": DEEP}),
        (Martingale("banker", 10**11 + 0.01), {"bankroll": DEEP, "when_short": "all_in"}),
        (Flat("tie", 10**10 + 0.01), {"bankroll": 10**11, "target": 4 * 10**11}),
        (Flat("banker", 10**9 + 0.01), {"bankroll": DEEP, "stop_loss": 5 * 10**9, "target": DEEP + 5 * 10**9}),
        (Flat("banker", 3 * 10**10 + 0.01), {"bankroll": DEEP, "stop_loss": 5 * 10**11}),
    ],
)
def test_money_that_outgrows_a_lane_stays_exact(system, terms):
    run = {"trials": 30, "coups": 120, "rules": pb.Rules(decks=2), "seed": 1} | terms
    assert pb.backtest(system, **run) == pb.backtest(system, engine="reference", **run)


def test_a_strategy_is_shown_a_bankroll_that_a_lane_cannot_hold():
    def cents(table, stake, memory):
        stake.banker = 1 + table.bankroll % 1

    compiled, uncompiled = both_ways(cents)
    terms = {"bankroll": DEEP + 0.5, "coups": 100, "seed": 1}
    assert pb.backtest(compiled, 9, **terms) == pb.backtest(uncompiled, 9, **terms)


@pytest.mark.slow
def test_risk_adds_the_shoes_that_outgrow_a_lane():
    system = S.Counter("banker", DRAGON_TAGS, {-math.inf: 0.01, 5: 10**12})
    small = pb.Rules(decks=1)
    assert pb.risk(system, 40, small, seed=1) == pb.risk(system, 40, small, seed=1, engine="reference")


def test_a_worker_needs_the_users_function_only_for_a_trial_that_outgrows_its_lane():
    lock = threading.Lock()  # which cannot be pickled
    held = pb.Bet("held", lambda coups: np.where(coups.natural, 2 + lock.locked(), -1))
    terms = {"bankroll": DEEP, "coups": 200, "seed": 1}
    with ProcessPoolExecutor(1) as pool:
        for system in Flat(held), Flat("big", 10**11 + 0.01):
            assert pb.backtest(system, 5, executor=pool, **terms) == pb.backtest(system, 5, **terms)
        with pytest.raises(OverflowError, match="cannot be sent to a worker"):
            pb.backtest(Flat(held, 10**11 + 0.01), 5, executor=pool, **terms)


@pytest.mark.parametrize("coup", [0, 37, 150])
def test_a_run_is_refused_at_the_first_coup_where_python_differs(monkeypatch, coup):
    """No function is known to differ, so Python is made to."""

    @strategy(["player"])
    def flat(table, stake, memory):
        stake.player = 1

    monkeypatch.setattr("puntobanco._betting.native_loop._coups_to_recheck", {})
    monkeypatch.setattr(Uncompiled, "decide", lambda _, table: [3.0 if table.played >= coup else 1.0])
    staked = f"staked {coup + 1} .* compiled, but staked {coup + 3} .* in coup {coup} of trial 5,.*compiled=False"
    with pytest.raises(RuntimeError, match=staked):
        pb.backtest(flat, 1000, bankroll=1000, coups=200, first_shoe=5, seed=1)


@pytest.mark.parametrize("seconds_a_coup, rechecked", [(1e-6, 20), (4.9e-5, 10), (0.5, 8)])
def test_a_later_run_is_checked_for_as_long_as_python_is_quick(monkeypatch, seconds_a_coup, rechecked):
    @strategy(["player"])
    def flat(table, stake, memory, *, size=1):
        stake.player = size

    decided = []
    monkeypatch.setattr("puntobanco._betting.native_loop._coups_to_recheck", {})
    monkeypatch.setattr("time.thread_time", lambda: len(decided) * seconds_a_coup)
    monkeypatch.setattr(Uncompiled, "decide", lambda _, table: decided.append(table.played) or [1.0])
    pb.backtest(flat, 9, bankroll=1000, coups=200, seed=1)
    decided.clear()
    pb.backtest(flat(size=1), 9, bankroll=1000, coups=200, seed=2)
    assert decided == list(range(rechecked))
    with pytest.raises(RuntimeError, match="does not bet the same compiled"):
        pb.backtest(flat(size=2), 9, bankroll=1000, coups=200, seed=2)


def test_risk_is_refused_if_python_differs(monkeypatch):
    @strategy(["player"])
    def flat(table, stake, memory):
        stake.player = 1

    pb.risk(flat, 9, seed=1)  # Having passed once does not excuse it.
    monkeypatch.setattr(Uncompiled, "decide", lambda _, table: [2.0])
    with pytest.raises(RuntimeError, match="does not bet the same compiled"):
        pb.risk(flat, 1000, seed=1)


@pytest.mark.parametrize(
    "system, stored",
    [
        (S.Flat(), "dd1ce7b8c88e40e67a7bb6af5eb2bd65"),
        (S.Martingale("follow", 0.1), "363659f607f23c7c0dbe316578903662"),
        (S.OneThreeTwoSix("tie"), "a276d4b8d51fea5b4a2e1bdec1e3f5c9"),
        (S.Labouchere("oppose", line=[3]), "6f5a931b3d23f6b87122e910b7473a2e"),
        (
            S.Machine({"a": S.State("big", 0, "b", "a"), "b": S.State("follow", 2.5, "a", "a")}),
            "539501faed647d30fcf49c101e86c464",
        ),
        (
            S.Paroli() + S.Counter("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], {-math.inf: 1, 4: 2.5}),
            "fd7335267907bd230fe5eb3e198ceab7",
        ),
    ],
)
def test_built_in_systems_keep_the_identities_that_studies_have_stored(system, stored):
    assert json.loads(pb.backtest(system, 1, bankroll=9, coups=1).to_json())["system"] == stored
