"""What a strategy is shown, and how it bets."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import puntobanco as pb
from helpers import DRAGON_TAGS, ENGINES, any_rules, first_shoes, seeds
from puntobanco.systems import Counter, Flat, Martingale, strategy
from strategy_helpers import CHASE, TIE, both_ways, chase, function_of, strategy_from

PANDA_TAGS = [1, 1, -2, -2, -2, -1, -1, -2, 4, 1]


def aces(table):
    return table.unseen[pb.Rank.ACE]


def reads_everything(table, stake, memory):
    memory.seen[table.last, table.coup % 2] += 0.25
    if table.coup and table.results[-1] == TIE:
        memory.flag = not memory.flag
    memory.calls += 1
    roads = table.big_eye + 3 * table.small + 9 * table.cockroach
    cards = aces(table) + table.unseen[12] / table.cards + table.next[0] + 2 * table.next[5]
    stake.side = (roads + table.streak + memory.flag + memory.seen[TIE, 0] + table.results.sum() % 7) / 3
    stake.pair = cards % 5 + abs(table.running_count.panda) % 3 + (table.played == memory.calls - 1)
    last = table.previous
    stake.pair += last.player_total + 2 * last.banker_total + 3 + last.natural + table.ends_with("BBP")
    stake.side += last.player_pair + 2 * last.banker_pair + 4 * last.player_drew + 8 * last.banker_drew
    stake.main = min(abs(table.true_count.dragon), 9) + table.bankroll % 2 + (table.won > 0)


ACES = pb.Bet("aces", lambda c: np.where(c.banker_ranks[:, 1] == 0, 11.5, -1), "opening")


OPTIONS = {
    "bets": {"side": "dragon7", "pair": ACES, "main": "banker"},
    "memory": {"seen": np.zeros((3, 2)), "flag": False, "calls": 0},
    "tags": {"dragon": DRAGON_TAGS, "panda": PANDA_TAGS},
    "peek": 6,
    "chip": 0.05,
}


EVERYTHING = strategy(**OPTIONS)(reads_everything)


def test_a_strategy_worked_out_on_paper():
    replay = CHASE.replay("BBTBBBPBBBP", bankroll=20)
    assert replay.stakes.tolist() == [0, 0, 0, 0, 1, 2, 4, 0, 0, 0, 1]
    assert pb.backtest(CHASE, records=["BBTBBBPBBBP"], bankroll=20).final[0] == replay.bankroll[-1] == 22


@settings(max_examples=15)
@given(any_rules(), seeds, first_shoes, st.sampled_from(["stop", "all_in"]), st.integers(1, 120))
def test_every_engine_shows_a_strategy_what_the_reference_does(rules, seed, first, when_short, coups):
    team = Martingale("follow") + EVERYTHING + Counter("panda8", PANDA_TAGS, {-1: 2, 2.5: 3}) + CHASE
    terms = {"bankroll": 400, "coups": coups, "limits": (None, 15), "when_short": when_short}
    for system in EVERYTHING, team:
        runs = [
            pb.backtest(system, 2, rules=rules, seed=seed, first_shoe=first, engine=engine, **terms)
            for engine in ["reference", *ENGINES]
        ]
        assert all(run == runs[0] for run in runs)


def test_trials_do_not_depend_on_the_route_or_the_split():
    terms = {"bankroll": 60, "target": 90, "stop_loss": 50, "coups": 200, "seed": 1}
    slow = strategy(bets=["player", "banker"], memory={"losses": 0}, compiled=False)(chase)
    with ThreadPoolExecutor(2) as pool:
        whole = pb.backtest(CHASE, 300, executor=pool, **terms)
    assert pb.backtest(slow, 20, **terms) + pb.backtest(CHASE, 280, first_shoe=20, threads=3, **terms) == whole
    assert pb.backtest(pickle.loads(pickle.dumps(CHASE)), 300, **terms) == whole
    assert whole.loss_per_unit_staked.standard_error < 0.03


def test_the_table_agrees_with_the_rest_of_the_library():
    seen, coups = [], pb.deal(1, seed=4)

    @strategy(["dragon7"], tags={"dragon": DRAGON_TAGS}, advantage=True, peek=4, compiled=False)
    def watch(table, stake, memory):
        red = table.big_eye, table.small, table.cockroach
        seen.append((red, table.unseen, table.true_count.dragon, table.advantage.dragon7, table.next))

    watch.replay(coups, 1)
    results, (reds, unseen, counts, advantages, nexts) = pb.roads(coups).results, zip(*seen, strict=True)
    for coup, red in enumerate(reds):
        for road, winner in zip(("big_eye", "small", "cockroach"), red, strict=True):
            before, *after = (getattr(pb.roads(results[:coup] + result), road) for result in ("", "P", "B"))
            marks = [cells[-1].mark for cells in after if len(cells) > len(before)]
            assert winner == (marks.index("red") if len(marks) == 2 else TIE)
    assert np.array_equal(unseen, coups.unseen)
    assert counts == tuple(52 * ((32 - coups.unseen) @ [*DRAGON_TAGS, 0, 0, 0]) / coups.unseen.sum(axis=1))
    assert advantages == tuple(pb.expectation("dragon7", coups.unseen))
    assert np.array_equal(nexts, np.hstack([coups.player_ranks[:, :2], coups.banker_ranks[:, :2]]))


def test_it_pays_only_for_what_it_reads():
    assert function_of(CHASE).reads == {"won", "last", "streak"}


@both_ways
@pytest.mark.parametrize("pattern", ['"BBP"', '"BBP" if table.coup else "P"'], ids=["constant", "computed"])
def test_ends_with_skips_ties(compiled, pattern):
    system = strategy_from(f"stake.player = table.ends_with({pattern})", compiled=compiled)
    shoes = ["BBPP", "BTBTPTP", "PBPP", "BBBPP", "BPP"]
    assert pb.backtest(system, records=shoes, bankroll=9).staked.tolist() == [1, 2, 0, 1, 0]


@both_ways
def test_leaving_ends_the_trial_before_the_coup(compiled):
    system = strategy_from("stake.player = 1\nif table.streak == 2:\n    stake.leave()", compiled=compiled)
    trials = pb.backtest(system, records=["PBBBB", "PBPB"], bankroll=9)
    assert (trials.length.tolist(), trials.staked.tolist(), trials.endings["left"]) == ([3, 4], [3, 4], 1)


@both_ways
def test_a_bet_may_be_called_leave(compiled):
    @strategy({"leave": "tie"}, compiled=compiled)
    def stays(table, stake, memory):
        stake.leave = 1

    assert pb.backtest(stays, records=["PBT"], bankroll=9).final[0] == 15


def test_recorded_shoes(tmp_path):
    coups = pb.deal(3, seed=1)
    shoes = [coups[coups.shoe == n] for n in range(3)]
    counter = Counter("dragon7", DRAGON_TAGS, {0: 1})
    for system in CHASE, counter + CHASE:
        trials = pb.backtest(system, records=coups, bankroll=500)
        assert trials.final.tolist() == [system.replay(shoe, 500).bankroll[-1] for shoe in shoes]
    long = "BBBBP" * 70
    assert pb.backtest(CHASE, records=[long], bankroll=9).final[0] == CHASE.replay(long, 9).bankroll[-1] == 79
    with pytest.raises(ValueError, match="watches the cards, which are unknown"):
        pb.backtest(counter + Flat(), records=["BPT"], bankroll=9)


@pytest.mark.slow
def test_a_bet_that_reads_every_card():
    hearts = pb.Bet("hearts", lambda c: np.where((c.player_suits == pb.Suit.HEARTS).all(axis=1), 100, -1), "cards")

    @strategy({"hearts": hearts})
    def always(table, stake, memory):
        stake.hearts = 1

    trials = pb.backtest(always, 4, bankroll=500, coups=60, seed=1)
    coups = pb.deal(4, seed=1)
    assert trials == pb.backtest(Flat(hearts), 4, bankroll=500, coups=60, seed=1)
    assert trials.final.sum() == 2000 + hearts.pays(coups[coups.coup < 60]).sum()


def stake_of_memory(table, stake, memory):
    stake.banker = memory.asked


@both_ways
@pytest.mark.parametrize(
    "asked, chip, staked",
    [
        (0.29, 0.01, 0.29),
        (0.1 + 0.7, 0.01, 0.8),
        (0.299, 0.01, 0.29),
        (74.9, 25, 50),
        (75.0, 25, 75),
        (0.004, 0.01, 0.01),
    ],
)
def test_stakes_are_whole_chips_and_money_is_exact(compiled, asked, chip, staked):
    system = strategy(["banker"], memory={"asked": asked}, chip=chip, compiled=compiled)(stake_of_memory)
    trials = pb.backtest(system, records=["B" * 100], bankroll=100)
    assert (trials.staked[0], trials.final[0]) == (round(100 * staked), float(100 + 95 * Fraction(str(staked))))


@pytest.mark.parametrize(
    "options, words",
    [
        ({"bets": chase}, "say which bets"),
        ({"bets": "player"}, "a list of names"),
        ({"bets": []}, "at least one"),
        ({"bets": ["playr"]}, "Did you mean 'player'"),
        ({"bets": {"my bet": "tie"}}, "Python identifiers"),
        ({"memory": {"name": "text"}}, "must be a 64-bit int"),
        ({"memory": {"big": np.zeros(2**18)}}, "1 MiB"),
        ({"tags": DRAGON_TAGS}, "tags must be a dict"),
        ({"peek": 7}, "from 0 to 6"),
        ({"chip": 0}, "chip must be above 0"),
    ],
)
def test_bad_arguments(options, words):
    with pytest.raises((TypeError, ValueError), match=words):
        strategy(**{"bets": ["player"]} | options)(chase)


def test_bad_systems():
    with pytest.raises(TypeError, match=r"function of \(table, stake, memory\)"):
        strategy(["player"])(aces)
    with pytest.raises(TypeError, match="Put @systems.strategy"):
        pb.backtest(chase, bankroll=9, coups=1)
    with pytest.raises(ValueError, match="'pair' reads suits"):
        pb.backtest(strategy({"pair": "perfect_pair"}, advantage=True)(chase), bankroll=9, coups=1)
