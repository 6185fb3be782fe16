"""Users' own strategies, counters, and systems together."""

import math
import pickle
import signal
import subprocess
import sys
import time
import types
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import puntobanco as pb
from helpers import DRAGON_TAGS, ENGINES, any_rules, first_shoes, seeds
from puntobanco._betting import function
from puntobanco._betting.layout import Layout
from puntobanco.systems import Counter, Fibonacci, Flat, Labouchere, Martingale, System, strategy

PLAYER, BANKER, TIE = pb.Winner
PANDA_TAGS = [1, 1, -2, -2, -2, -1, -1, -2, 4, 1]
both_ways = pytest.mark.parametrize("compiled", [True, False], ids=["compiled", "uncompiled"])


def chase(table, stake, memory):
    if table.won:
        memory.losses = memory.losses + 1 if table.won < 0 else 0
    if table.last == pb.Winner.BANKER and table.streak >= 3:
        stake.player = 2**memory.losses


CHASE = strategy(bets=["player", "banker"], memory={"losses": 0})(chase)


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


def test_nothing_shown_depends_on_a_card_that_is_not_yet_seen():
    """The cards from some coup on, and the hidden burn, are shuffled among themselves. Its stake must not move."""
    from puntobanco._betting.backtest import _natively
    from puntobanco._betting.playing import prizes_of
    from puntobanco._betting.shoe import Prices
    from puntobanco._betting.system import lineup_of
    from puntobanco._run.engines import Shoes, Terms, Workers

    def blind(table, stake, memory):
        counted = (table.unseen * np.arange(1, 14)).sum() + table.cards + table.running_count.panda
        stake.tie = counted + 999 * abs(table.advantage.tie) + table.results.sum() + table.big_eye + table.streak

    def sighted(table, stake, memory):
        stake.tie = 1 + table.next[0]

    rules, random = pb.Rules(decks=1), np.random.default_rng(1)
    cards = np.repeat(pb.shuffle(1, rules, seed=2), 50, axis=0)
    starts = pb.play(cards[0], rules).position
    for row in cards:
        row[hidden] = random.permutation(row[hidden := np.r_[1 : starts[0], starts[3] : 52]])

    def stakes(system):
        lineup = lineup_of(system, Terms(10**6, coups=4), Prices(rules))
        shoes = Shoes(rules, 0, 0, 50, cards=cards)
        trials = _natively({}, prizes_of(system, lineup), lineup.prepared(), shoes, Workers(ENGINES[0], 1))
        replayed = [system.replay(pb.play(row, rules)[:4], 10**6).stakes.sum() for row in cards]
        assert trials.staked.tolist() == pytest.approx(replayed, abs=1e-9)
        return set(trials.staked)

    assert len(stakes(strategy(["tie"], tags={"panda": PANDA_TAGS}, advantage=True)(blind))) == 1
    assert len(stakes(strategy(["tie"], peek=1)(sighted))) > 5


def test_it_pays_only_for_what_it_reads():
    layout = Layout(("player", "banker"), {}, {"losses": np.array(0)}, False, 0)
    assert function.Function(chase, layout).reads == {"won", "last", "streak"}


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


def test_a_bet_that_reads_every_card():
    hearts = pb.Bet("hearts", lambda c: np.where((c.player_suits == pb.Suit.HEARTS).all(axis=1), 100, -1), "cards")

    @strategy({"hearts": hearts})
    def always(table, stake, memory):
        stake.hearts = 1

    trials = pb.backtest(always, 4, bankroll=500, coups=60, seed=1)
    coups = pb.deal(4, seed=1)
    assert trials == pb.backtest(Flat(hearts), 4, bankroll=500, coups=60, seed=1)
    assert trials.final.sum() == 2000 + hearts.pays(coups[coups.coup < 60]).sum()


LIMITS = types.ModuleType("limits")
LIMITS.most = 5
UNIT = np.array([1])


def unit():
    return min(UNIT[0], LIMITS.most)


def test_changed_globals_are_not_frozen(monkeypatch):
    @strategy(["player"])
    def flat(table, stake, memory):
        stake.player = unit()

    def staked():
        return pb.backtest(flat, 1, bankroll=99, coups=1).staked[0]

    monkeypatch.setitem(globals(), "UNIT", np.array([1]))
    assert staked() == 1
    UNIT[0] = 7
    assert staked() == 5
    monkeypatch.setattr(LIMITS, "most", 6)
    assert staked() == 6


def failing(table, stake, memory):
    if table.played == 100 and table.last == BANKER:
        if memory.fault == 0:
            raise KeyError("my own")
        stake.player = (0, table.results[table.coup - (memory.fault != 1)] * 0, 0)[1] / (memory.fault != 2)
        stake.player = (-1.0, math.nan, math.inf, 2e15, 0.5)[memory.fault - 3]


@both_ways
@pytest.mark.parametrize(
    "fault, error, words",
    [
        (0, KeyError, "my own"),
        (1, IndexError, "out of bounds"),
        (3, ValueError, "stake.player must be from 0 to 10..15, not -1"),
        (4, ValueError, "not nan"),
        (5, ValueError, "not inf"),
        (6, ValueError, r"not 2e\+15"),
        (7, ValueError, "as little as 0.5"),
    ],
)
def test_a_failure_names_the_trial_and_coup_that_repeat_it(compiled, fault, error, words):
    system = strategy(["player"], memory={"fault": fault}, compiled=compiled)(failing)
    terms = {"bankroll": 9, "coups": 150, "limits": (1, 5), "seed": 3}
    with pytest.raises(error, match=words) as failure:
        pb.backtest(system, 200, first_shoe=40, **terms)
    (note,) = failure.value.__notes__
    trial = int(note.rpartition("first_shoe=")[2].rstrip("."))
    assert f"in coup 100 of trial {trial}," in note
    with pytest.raises(error, match=words):
        pb.backtest(system, 1, first_shoe=trial, engine="reference", **terms)


def wraps(table, stake, memory):
    stake.player = min((table.played + 2**62) * 2, 1)


def halves(table, stake, memory):
    stake.player = 2 ** (table.played - 1)


def doubles(table, stake, memory):
    stake.player = min(2 ** (table.played + 64), 1)


def rounds(table, stake, memory):
    stake.player = min(int(1e30 + table.played), 1)


@pytest.mark.parametrize("own", [wraps, halves, doubles, rounds])
def test_ints_that_compiled_code_cannot_hold_end_the_run(own):
    with pytest.raises(RuntimeError, match="coup 0 of trial 0.*64 bits"):
        pb.backtest(strategy(["player"])(own), 1, bankroll=9, coups=5)


def test_numpy_and_helpers_mean_the_same_compiled(monkeypatch):
    monkeypatch.setattr(LIMITS, "size", lambda run: run + 1, raising=False)

    @strategy(["player"], memory={"line": [1, 2]})
    def votes(table, stake, memory):
        past = table.results
        if len(past) >= 3 and (past[-1] == BANKER) + (past[-2] == BANKER) + (past.sum() > 9) >= 2:
            stake.player = np.sum(past[-9:] == pb.Winner.BANKER) + (table.last is BANKER) + TIE.value
        squares, at = [entry**2 for entry in memory.line], 0
        while at < 2:
            side = squares[at] if table.won > 0 else 0
            stake.player, at = stake.player + side, at + 1
        for entry in memory.line:
            stake.player += (entry > 0) + (entry > 0) + LIMITS.size(table.streak) + (1 << entry)

    runs = [pb.backtest(votes, 2, bankroll=9999, coups=99, seed=1, engine=engine) for engine in ("auto", "reference")]
    assert runs[0] == runs[1]


def test_a_redefined_ufunc_is_not_stale():
    import numba

    for times in 1, 5:
        scale = numba.vectorize(eval(f"lambda n: n * {times}"))

        @strategy(["player"])
        def scaled(table, stake, memory):
            stake.player = scale(1.0)  # noqa: B023

        assert pb.backtest(scaled, 1, bankroll=9, coups=1).staked[0] == times


def misspelt(table, stake, memory):
    stake.plyer = 1


def peeks(table, stake, memory):
    stake.player = table.next[0]


def truncates(table, stake, memory):
    memory.profit += table.won


def cheats(table, stake, memory):
    table.bankroll = 1e9


def rewrites(table, stake, memory):
    table.unseen[0] = 0


def foreign(table, stake, memory):
    stake.player = Fraction(1, 2)


def spells(table, stake, memory):
    stake.player = table.last == "B"


def inverts(table, stake, memory):
    stake.player = 2 + ~(table.streak > 2)


def returns(table, stake, memory):
    return "player", 1


@pytest.mark.parametrize(
    "own, words, also_uncompiled",
    [
        (misspelt, "stake has no 'plyer'. It has player", True),
        (peeks, "table.next needs peek=", True),
        (truncates, "memory.profit is an int.*0.0", True),
        (cheats, "table.bankroll cannot be changed", True),
        (rewrites, "read-?only", True),
        (foreign, "Fraction", False),
        (spells, "never equal to text", False),
        (inverts, "write `not`", False),
    ],
)
@pytest.mark.filterwarnings("ignore:Bitwise inversion")
def test_what_cannot_be_compiled_gets_a_short_error_with_its_line(own, words, also_uncompiled):
    def run(compiled):
        return pb.backtest(strategy(["player"], memory={"profit": 0}, compiled=compiled)(own), 1, bankroll=9, coups=5)

    with pytest.raises(TypeError, match=words) as refusal:
        run(True)
    _, place, _, advice = str(refusal.value).splitlines()
    assert place.endswith(f'test_strategies.py", line {own.__code__.co_firstlineno + 1}')
    assert "compiled=False" in advice
    if also_uncompiled:
        with pytest.raises((AttributeError, TypeError, ValueError), match=words):
            run(False)
    else:
        assert run(False).length[0] == 5


@both_ways
def test_a_variable_with_no_value_and_a_returned_bet_are_not_passed_over(compiled):
    def forgets(table, stake, memory):
        if table.streak >= 3:
            size = 5
        stake.player = size

    for own, words in (forgets, "size may have no value|variable 'size'"), (returns, "returns nothing"):
        with pytest.raises((TypeError, NameError), match=words):
            pb.backtest(strategy(["player"], compiled=compiled)(own), 1, bankroll=9, coups=5)


def test_a_progression_that_is_shown_part_of_the_history_starts_from_there():
    class Recent(System):
        def __init__(self):
            self.inner = Martingale()

        def bet(self, history, bankroll):
            return self.inner.bet(history[-3:], bankroll)

    assert pb.backtest(Recent(), 3, bankroll=10000, coups=100, seed=1).staked.tolist() == [258, 225, 214]


@pytest.mark.parametrize("hook", [lambda self, history: None, lambda self, result, stake, won, more: None, 5])
def test_after_coup_with_another_signature_is_refused(hook):
    system = type("Mine", (Flat,), {"after_coup": hook})()
    for use in (
        lambda: pb.backtest(system, 1, bankroll=9, coups=5),
        lambda: pb.risk(Flat() + system, 1),
        lambda: system.replay("BP", 9),
    ):
        with pytest.raises(TypeError, match=r"Mine.after_coup.*\(self, result, stake, won\)"):
            use()


def test_after_coup_is_called_however_it_is_attached():
    told = []

    class Static(Flat):
        @staticmethod
        def after_coup(result, stake, won):
            told.append(result)

    class Assigned(System):
        def __init__(self):
            self.after_coup = lambda result, stake, won: told.append(won)

        def bet(self, history, bankroll):
            return "player", 2

    (Static() + Assigned()).replay("BP", 9)
    assert told == ["B", -2, "P", 2]


def test_strategies_from_one_factory_keep_their_own_machine_code():
    def staked(first, second, third):
        @strategy(["player"])
        def summed(table, stake, memory):
            stake.player = first() + second() + third()

        return pb.backtest(summed, 1, bankroll=10**4, coups=100, seed=1).staked[0]

    one, five = (lambda: 1), (lambda: 5)
    assert (staked(one, five, one), staked(one, five, five)) == (700, 1100)


def test_machine_code_is_shared_only_by_what_is_known_to_be_the_same():
    def draws(table, stake, memory):
        stake.player = np.random.random()  # noqa: NPY002  # Numba has no other kind

    layout = Layout(("player", "banker"), {}, {"losses": np.array(0)}, False, 0)
    assert function.Function(chase, layout).address == function.Function(chase, layout).address
    run, another = function.Function(draws, layout), function.Function(draws, layout)
    assert run.address == pickle.loads(pickle.dumps(run)).address != another.address


@both_ways
def test_keyword_only_defaults_are_kept(compiled):
    def size(streak, *, step=2):
        return streak * step

    def keyed(table, stake, memory, *, unit=3):
        stake.player = unit + size(1)

    system = strategy(["player"], compiled=compiled)(keyed)
    assert pb.backtest(system, 1, bankroll=99, coups=2, seed=1).staked[0] == 10
    keyed.__kwdefaults__["unit"] = 4
    assert pb.backtest(system, 1, bankroll=99, coups=2, seed=1).staked[0] == 12


@pytest.mark.parametrize(
    "options, words",
    [
        ({"bets": chase}, "say which bets"),
        ({"bets": "player"}, "a list of names"),
        ({"bets": []}, "at least one"),
        ({"bets": ["playr"]}, "Did you mean 'player'"),
        ({"bets": {"my bet": "tie"}}, "can follow a dot"),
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


def test_bad_systems(monkeypatch):
    with pytest.raises(TypeError, match=r"function of \(table, stake, memory\)"):
        strategy(["player"])(aces)
    with pytest.raises(TypeError, match="Put @systems.strategy"):
        pb.backtest(chase, bankroll=9, coups=1)
    with pytest.raises(ValueError, match="'pair' reads suits"):
        pb.backtest(strategy({"pair": "perfect_pair"}, advantage=True)(chase), bankroll=9, coups=1)
    monkeypatch.setattr(sys.modules["puntobanco._betting.backtest"], "_MOST_IDLE", 500)  # to say why sooner
    with pytest.raises(ValueError, match="won and lost nothing for 500 coups"):
        pb.backtest(Counter("tie", DRAGON_TAGS, {999: 1}), 1, bankroll=9, target=10)
    with pytest.raises(ValueError, match="as little as 5"):
        pb.backtest(Counter("tie", DRAGON_TAGS, {4: 5}), 1, bankroll=99, coups=1, limits=(10, 20))
    with pytest.raises(TypeError, match="ramp must be a dict"):
        Counter("tie", DRAGON_TAGS, [25, 100])


def stake_of_memory(table, stake, memory):
    stake.banker = memory.asked


@both_ways
@pytest.mark.parametrize(
    "asked, chip, staked",
    [(0.29, 0.01, 0.29), (0.1 + 0.7, 0.01, 0.8), (0.299, 0.01, 0.29), (74.9, 25, 50), (75.0, 25, 75), (0.004, 0.01, 0)],
)
def test_stakes_are_whole_chips_and_money_is_exact(compiled, asked, chip, staked):
    system = strategy(["banker"], memory={"asked": asked}, chip=chip, compiled=compiled)(stake_of_memory)
    trials = pb.backtest(system, records=["B" * 100], bankroll=100)
    assert (trials.staked[0], trials.final[0]) == (round(100 * staked), float(100 + 95 * Fraction(str(staked))))


@pytest.mark.parametrize("engine", [ENGINES[0], "reference"])
@pytest.mark.parametrize(
    "system, terms, results, final, staked, ending",
    [
        (Martingale(), {}, "BBBBB", 3, 7, "short"),
        (Martingale(), {"when_short": "all_in"}, "BBBBB", 0, 10, "broke"),
        (Martingale(), {"when_short": "all_in"}, "BBBPP", 7, 11, "coups"),
        (Martingale(unit=4), {"when_short": "all_in", "limits": (4, 50)}, "BPBBB", 0, 22, "broke"),
        (Flat(unit=4), {"when_short": "all_in", "limits": (4, 50)}, "BBB", 2, 8, "short"),
        (Martingale(), {"stop_loss": 3}, "BBBBB", 7, 3, "stop_loss"),
        (Martingale(), {"stop_loss": 3.01}, "BBBBB", 3, 7, "stop_loss"),
        (Flat(unit=5), {"stop_loss": 10}, "BBB", 0, 10, "broke"),
        (Flat(), {"target": 12}, "PPP", 12, 2, "target"),
        (Flat(unit=6) + Flat("tie", 3), {}, "BBB", 1, 9, "short"),
        (Flat(unit=6) + Flat("tie", 5), {}, "T", 10, 0, "short"),
        (Flat(unit=6) + Flat("tie", 5), {"when_short": "all_in"}, "T", 42, 10, "coups"),
    ],
)
def test_endings(engine, system, terms, results, final, staked, ending):
    trials = pb.backtest(system, records=[results], bankroll=10, engine=engine, **terms)
    assert (trials.final[0], trials.staked[0]) == (final, staked)
    assert trials.endings == dict.fromkeys(["coups", "target", "stop_loss", "short", "broke"], 0) | {ending: 1}


@pytest.mark.parametrize("kind", [Martingale, Fibonacci, Labouchere])
def test_a_stop_loss_and_going_all_in_are_the_same_by_every_route(kind):
    class InPython(kind):
        def bet(self, history, bankroll):
            return super().bet(history, bankroll)

    for terms in {"stop_loss": 12.5}, {"when_short": "all_in", "limits": (1, 20)}:
        run = {"trials": 30, "bankroll": 25, "coups": 100, "seed": 2} | terms
        trials = pb.backtest(kind("banker"), **run)
        assert trials.endings["stop_loss"] + trials.endings["broke"] + trials.endings["short"] > 5
        assert all(pb.backtest(kind("banker"), engine=engine, **run) == trials for engine in [*ENGINES, "reference"])
        if "stop_loss" in terms:
            assert pb.backtest(InPython("banker"), **run) == trials


def test_a_counter_makes_the_bets_that_count_studies():
    study = pb.count("dragon7", DRAGON_TAGS, 2000, seed=1)
    found = pb.risk(Counter("dragon7", DRAGON_TAGS, {13 / 3: 1}), 2000, seed=1)
    assert found.frequency.value == study.at(13 / 3).frequency.value
    assert found._totals.by_group.won.sum() / 2000 == pytest.approx(study.at(13 / 3).win_per_shoe.value)


def test_systems_together_win_the_sum_of_their_wins():
    class Tier(System):
        def bet(self, history, bankroll):
            return ("tie", 2) if history.endswith("T") else None

    parts = [Counter("panda8", PANDA_TAGS, {-math.inf: 1, 11: 5}), Martingale("oppose"), CHASE, Flat("tiger_pair")]
    run = {"trials": 8, "bankroll": 10**5, "coups": 100, "limits": (1, 64), "seed": 5}
    for team in parts, [*parts, Tier()]:
        gains = [pb.backtest(system, **run).final - 10**5 for system in (sum(team), *team)]
        assert gains[0] == pytest.approx(sum(gains[1:]))


def test_a_hedge_has_the_error_bar_of_the_whole():
    for engine in ENGINES[0], "reference":
        trials = pb.backtest(Flat("player") + Flat("banker"), 100, bankroll=99, coups=20, seed=1, engine=engine)
        assert trials.profit.standard_error == pytest.approx(trials.final.std(ddof=1) / 10)


def test_systems_are_named_in_one_picture():
    run = {"trials": 200, "bankroll": 50, "coups": 80, "seed": 1}
    odd = pb.Bet("_$x^$\x1b", lambda c: np.where(c.natural, 1.5, -1))
    first, *others = (pb.backtest(system, **run) for system in (CHASE, Flat(odd) + Martingale(), CHASE))
    figure = first.plot(*others)
    names = [text.get_text().partition(": ruin")[0].strip() for text in figure.legends[0].get_texts()]
    assert names == ["chase (1)", r"Flat on _$x^$\x1b + Martingale on player", "chase (3)"]
    assert figure._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(TypeError, match="compares Trials"):
        first.plot([others])


DEFINED_HERE = """
import puntobanco as pb
RUN = 3
def long(table): return table.streak >= RUN
@pb.systems.strategy({"own": pb.Bet("own", lambda c: 1 - 2 * (c.winner != 0))})
def oppose(table, stake, memory):
    if long(table): stake.own = 1
def run(trials=500, **how): return pb.backtest(oppose, trials, bankroll=20, coups=80, seed=1, **how)
"""


def test_a_strategy_from_a_notebook_runs_on_processes_and_on_dask(script):
    """As in a notebook, it has no file that a worker could import."""
    source = """
import distributed, multiprocessing, concurrent.futures as futures
with futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
    print(run(executor=pool) == run())
local = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
with distributed.Client(n_workers=1, processes=False, **local) as client:
    print(run(executor=client.get_executor()) == run(), run().final.sum())
"""
    *same, total = script(DEFINED_HERE + source).split()
    assert same == ["True", "True"]
    without_numba = """
import sys, warnings
sys.modules["numba"] = None
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    print(run().final.sum(), len(caught))
    pb.backtest(oppose, 1, bankroll=1, coups=10**6, seed=1)
    print(len(caught), "install 'numba" in str(caught[0].message))
"""
    assert script(DEFINED_HERE + without_numba).split() == [total, "0", "1", "True"]


@pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX signals")
def test_ctrl_c_works_between_coups():
    """A shoe of this strategy takes minutes."""
    source = """
import math, puntobanco as pb
@pb.systems.strategy(["player"], memory={"sum": 0.0})
def slow(table, stake, memory):
    for i in range(20_000_000 * (table.played > 0)):
        memory.sum += math.sin(i)
pb.backtest(slow, 1, bankroll=9, coups=1)
print(flush=True)
pb.backtest(slow, bankroll=9, coups=1000, threads=2)
"""
    with subprocess.Popen([sys.executable, "-c", source], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.readline()
        time.sleep(0.3)
        child.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in child.communicate(timeout=120)[1]
