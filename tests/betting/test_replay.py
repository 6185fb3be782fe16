"""Looking inside a backtest: replays, pictures, the columns `peak` and `ending`, the theoretical, and `carry`."""

import json
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import puntobanco as pb
from every_study import STUDIES
from helpers import DATA, DRAGON_TAGS, ENGINES, as_json
from puntobanco import shuffles, systems as S
from puntobanco.systems import Flat, Martingale, strategy

ODDS = pb.exact()
RIFFLED = pb.Rules(decks=1, shuffle=shuffles.Procedure([shuffles.Riffle()], start="new", change_every=3))
TERMS = {"bankroll": 40, "target": 70, "coups": 120, "seed": 1}


def chasing(table, stake, memory, *, run=2):
    if table.played == 100:
        stake.leave()
    elif table.streak >= run:
        stake.player = 1.5 * table.streak
        stake.tie = 0.25
    else:
        stake.banker = 1


chase = strategy(["player", "banker", "tie"], compiled=False)(chasing)


class Roaming(S.System):
    def bet(self, history, bankroll):
        return ["tie", "banker", "player_pair"][len(history) % 3], 1 / 3


SYSTEMS = {
    "progression": Martingale("oppose"),
    "patterns": Martingale({"BB": "player", "PP": "banker"}, factor=1.5),
    "counter": S.Counter("dragon7", DRAGON_TAGS, {0: 1, 2: 3}),
    "machine": S.Machine({"one": S.State("banker", 1, "two", "one"), "two": S.State("tie", 0, "one", "one")}),
    "strategy": chase,
    "class": Roaming(),
    "sum": S.Labouchere("banker") + Flat("player_pair") + Flat("banker", 0.5) + Flat("banker_pair"),
}


def assert_replays(trials, **given):
    for place in range(len(trials)):
        log = trials.replay(place, **given)
        frame = log.to_pandas()
        path = np.append(trials.bankroll, frame.bankroll)
        assert len(frame) == trials.length[place]
        assert (path[-1], path.max()) == (trials.final[place], trials.peak[place])
        assert (np.maximum.accumulate(path) - path).max() == pytest.approx(trials.drawdown[place])
        assert frame.filter(like="stake_").sum(axis=1).tolist() == pytest.approx(log.stakes.tolist())
        assert log.stakes.sum() == pytest.approx(trials.staked[place])
        assert frame.won.tolist() == pytest.approx(np.diff(path).tolist())
        assert log.ruined == (trials.ending[place] in ("short", "broke"))
        assert log.reached_target == (trials.ending[place] == "target")


@pytest.mark.parametrize("name", SYSTEMS)
@pytest.mark.parametrize(
    "shoes",
    [
        {"trials": 4, "first_shoe": 5, "seed": 1},
        {"trials": 4, "rules": RIFFLED, "seed": 1, "when_short": "all_in", "limits": (0.25, 20 / 3)},
        {"records": pb.deal(3, seed=1), "stop_loss": 30},
        {"records": pb.deal(3, seed=1), "carry": True},
    ],
    ids=["simulated", "procedure", "recorded", "carried"],
)
def test_a_replay_has_the_totals_of_the_backtest(name, shoes):
    trials = pb.backtest(SYSTEMS[name], bankroll=40, target=70, coups=120, **shoes)
    assert_replays(trials)
    assert_replays(pb.Trials.from_json(trials.to_json()), system=SYSTEMS[name], records=shoes.get("records"))


def test_a_replay_shows_the_coups_that_were_dealt():
    frame = pb.backtest(Flat(), 3, bankroll=500, coups=100, seed=1, first_shoe=4).replay(-1).to_pandas()
    dealt = pb.deal(1, seed=1, first_shoe=6)
    assert list(frame) == ["shoe", "coup", "winner", "stake_player", "won", "bankroll"]
    assert frame.winner[: len(dealt)].tolist() == ["PBT"[winner] for winner in dealt.winner]
    assert frame.shoe.tolist() == [0] * len(dealt) + [1] * (100 - len(dealt))
    assert frame.coup.tolist() == [*range(len(dealt)), *range(100 - len(dealt))]


def test_added_trials_replay_from_each_range():
    parts = [pb.backtest(Martingale(), 2, **TERMS | other) for other in ({"seed": 7}, {"first_shoe": 9}, {})]
    loaded = pickle.loads(pickle.dumps(parts[0]))
    assert_replays(sum([loaded, *parts[1:]]))
    assert "trial 10 of seed 1" in str(sum(parts).replay(3))


def test_loaded_trials_need_their_own_system_and_records():
    loaded = pickle.loads(pickle.dumps(pb.backtest(chase(run=3), 5, **TERMS)))
    with pytest.raises(pb.Error, match="Give system="):
        loaded.plot_paths()
    for other in (chase(run=4), Flat()):
        with pytest.raises(ValueError, match="is not the same in its bets"):
            loaded.replay(0, system=other)
    with pytest.raises(ValueError, match="of simulated shoes"):
        loaded.replay(0, system=chase(run=3), records=["BP"])
    with pytest.raises(ValueError, match="trial must be"):
        loaded.replay(5, system=chase(run=3))

    loaded = pickle.loads(pickle.dumps(pb.backtest(Flat(), records=["BP", "PP"], bankroll=5)))
    for records, cause in [(None, "Give records="), (["BP"], "of 2 recorded shoes, not 1"), (["BP", "PB"], "final")]:
        with pytest.raises(ValueError, match=cause):
            loaded.replay(1, system=Flat(), records=records)


def test_a_system_that_has_changed_is_refused_and_cannot_play_on_for_ever():
    class Changing(S.System):
        stake = 1

        def bet(self, history, bankroll):
            return "player", self.stake

    system = Changing()
    trials = pb.backtest(system, 1, bankroll=3, target=6, seed=1)
    system.stake = 0
    with pytest.raises(ValueError, match="does not give trial 0 again"):
        trials.replay(0)


def test_a_replay_of_one_shoe_is_a_table_too():
    namesakes = [pb.Bet("My bet", lambda coups, pays=pays: np.where(coups.winner == 2, pays, -1)) for pays in (8, 9)]
    replay = pickle.loads(pickle.dumps((Flat(namesakes[0]) + Flat(namesakes[1], 2)).replay("BT", bankroll=10)))
    assert replay.to_pandas().to_dict("list") == {
        "shoe": [0, 0],
        "coup": [0, 1],
        "winner": ["B", "T"],
        "stake_my_bet": [1, 1],
        "stake_my_bet_2": [2, 2],
        "won": [-3, 26],
        "bankroll": [7, 33],
    }
    assert "From 1 to 1 in 0 coups" in str(Flat(unit=2).replay("B", bankroll=1))


def test_a_replay_with_only_its_fields_prints_them():
    replay = pb.Replay(np.array([1.0]), np.array([9.0]), False, False)
    assert replay.to_pandas().to_dict("list") == {"stake": [1], "bankroll": [9]}
    with pytest.raises(pb.Error, match="Call replay again"):
        replay.plot()


def test_pictures_draw_the_bankrolls():
    trials = pb.backtest(Martingale(), 6, **TERMS)
    (axes,) = trials.plot_paths(20).axes
    paths = [line.get_ydata() for line in axes.lines if line.get_marker() == "o"]
    assert sorted((len(path) - 1, path[-1]) for path in paths) == sorted(zip(trials.length, trials.final, strict=True))

    log = trials.replay(1)
    axes.clear()
    assert log.plot(ax=axes) is axes.figure
    assert axes.lines[0].get_ydata().tolist() == [40, *log.bankroll]
    Flat(unit=2).replay("B", bankroll=1).plot()


def test_each_ending_has_its_name():
    trials = pb.backtest(chase + Martingale(), 60, bankroll=15, target=40, coups=120, stop_loss=14, seed=1)
    assert {name: int((trials.ending == name).sum()) for name in trials.endings} == trials.endings
    trials = pb.backtest(Martingale(), records=["BB", "BPBBB", "PPP", "T"], bankroll=3, target=6)
    assert trials.ending.tolist() == ["broke", "short", "target", "coups"]
    assert trials.peak.tolist() == [3, 4, 6, 3]


# The theoretical


@pytest.mark.parametrize("name", SYSTEMS)
def test_the_theoretical_prices_each_stake_by_its_bet(name):
    trials = pb.backtest(SYSTEMS[name], 5, **TERMS)
    expected = 0
    for place in range(5):
        for column, stakes in trials.replay(place).to_pandas().filter(like="stake_").items():
            expected -= stakes.sum() * float(ODDS.house_edge(column.removeprefix("stake_"))) / 5
    assert trials.theoretical.value == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("terms", [{}, {"when_short": "all_in"}, {"bankroll": 2 * 10**13, "target": None}])
@pytest.mark.parametrize("name", ["progression", "patterns", "counter", "sum", "compiled"])
def test_the_new_columns_are_the_same_however_they_are_run(name, terms):
    system = SYSTEMS.get(name) or strategy(["player", "banker", "tie"], compiled=True)(chasing)
    terms = TERMS | {"coups": 25} | terms
    expected = pb.backtest(system, 70, engine="reference", **terms)
    runs = [pb.backtest(system, 70, engine=engine, threads=1, **terms) for engine in ENGINES]
    runs.append(pb.backtest(system, 67, first_shoe=3, **terms) + pb.backtest(system, 3, **terms))
    for trials in runs:
        assert trials == expected
        assert trials.peak.tolist() == expected.peak.tolist()
        assert trials.theoretical.value == expected.theoretical.value


def test_the_theoretical_has_the_error_of_the_stakes():
    trials = pb.backtest(S.Paroli(), 2000, bankroll=500, coups=80, seed=1)
    each = -float(ODDS.house_edge("player")) * trials.staked
    assert trials.theoretical.standard_error == pytest.approx(each.std(ddof=1) / math.sqrt(2000))
    assert pb.backtest(Flat(), 100, bankroll=500, coups=80, seed=1).theoretical.standard_error == 0
    assert pb.backtest(Flat(), 2, bankroll=500, coups=80, seed=1).theoretical.standard_error == math.inf


def test_a_lucky_profit_is_printed_beside_its_theoretical():
    trials = pb.backtest(Martingale(), 1000, bankroll=10**6, coups=80, seed=1)
    assert trials.profit.value > 0 > trials.theoretical.value
    assert trials.theoretical.standard_error == math.inf
    assert str(trials).startswith("Martingale on player.\n")
    assert f"Profit {trials.profit} per trial, against a theoretical {trials.theoretical}." in str(trials)


def test_there_is_no_theoretical_where_the_odds_are_not_known():
    by_place = pb.Bet("early", lambda coups: np.where(coups.coup < 5, 1.0, -1.0), sees="cards")
    for trials, cause in [
        (pb.backtest(Flat(), 4, rules=RIFFLED, **TERMS), "procedure can change"),
        (pb.backtest(Flat() + Flat(by_place), 2, **TERMS), "exact odds are unknown"),
    ]:
        assert "theoretical" not in str(trials)
        for held in (trials, pb.Trials.from_json(trials.to_json())):
            with pytest.raises(ValueError, match=cause):
                _ = held.theoretical


# Carrying a bankroll


def test_carry_keeps_the_bankroll_and_the_progression_but_not_the_pattern():
    with ThreadPoolExecutor(2) as pool:
        for executor in (None, pool):
            trials = pb.backtest(
                Martingale({"B": "player"}), records=["BBB", "PBP", "BB"], bankroll=20, carry=True, executor=executor
            )
            frame = trials.replay(0).to_pandas()
            assert (len(trials), trials.final.tolist(), trials.ending.tolist()) == (1, [20], ["coups"])
            assert frame.stake_player.tolist() == [0, 1, 2, 0, 0, 4, 0, 1]
            assert frame.shoe.tolist() == [0, 0, 0, 1, 1, 1, 2, 2]
    assert "carried through the recorded shoes" in str(pb.Trials.from_json(trials.to_json()))


def test_a_carried_counter_starts_its_count_on_each_shoe():
    counter = SYSTEMS["counter"]
    apart, carried = (pb.backtest(counter, records=pb.deal(5, seed=1), bankroll=999, carry=c) for c in (False, True))
    assert carried.staked[0] == apart.staked.sum()
    assert carried.final[0] - 999 == (apart.final - 999).sum()


def test_carry_needs_records_and_locates_a_failure_in_them():
    with pytest.raises(ValueError, match="carry=True is for recorded shoes"):
        pb.backtest(Flat(), carry=True, **TERMS)

    class Failing(S.System):
        def bet(self, history, bankroll):
            return "player", 1 / (history != "T")

    with pytest.raises(ZeroDivisionError) as raised:
        pb.backtest(Failing(), records=["BP", "TB"], bankroll=9, carry=True)
    assert raised.value.__notes__ == ["in coup 1 of recorded shoe 1, both counting from 0"]


# Saved forms


def runs_with_peaks():
    return {
        "simulated": pb.backtest(Martingale("follow"), 20, **TERMS),
        "carried": pb.backtest(Martingale("follow"), records=["BBP", "BPT"], bankroll=9, carry=True),
    }


def test_saved_trials_keep_the_new_columns():
    saved = json.loads((DATA / "trials_with_peaks_v1.json").read_text())
    for name, expected in runs_with_peaks().items():
        trials = pb.Trials.from_json(json.dumps(saved[name]))
        assert trials == expected
        assert trials.peak.tolist() == expected.peak.tolist()
        assert str(trials) == str(expected)


def test_trials_saved_without_the_new_columns_refuse_them_and_still_replay():
    saved = json.loads((DATA / "studies_v1.json").read_text())[-1]
    old = pb.Trials.from_json(json.dumps(saved))
    for trials in (old, old + STUDIES["backtest"](3, seed=7)):
        for column in ("peak", "theoretical"):
            with pytest.raises(ValueError, match=f"no {column}, since an earlier release saved"):
                getattr(trials, column)
        assert len(trials.ending) == len(trials)
        assert "theoretical" not in str(trials)
    assert trials.replay(50).bankroll[-1] == trials.final[50]


# The command

REPLAY_LINE = "backtest martingale --on oppose --bankroll 15 --target 20 --trials 9 --seed 1 --replay 3"


def test_the_command_prints_one_trial(command, tmp_path):
    log = pb.backtest(Martingale("oppose"), 9, bankroll=15, target=20, seed=1).replay(3)
    assert command(*REPLAY_LINE.split(), "--out", tmp_path / "log.png").stdout == f"{log}\n"
    assert (tmp_path / "log.png").stat().st_size > 0

    printed = as_json(command(*REPLAY_LINE.split(), "--json"))
    assert printed["log"] == log.to_pandas().to_dict("records")
    stored = json.loads((DATA / "replay_command_v1.json").read_text())
    assert all(printed[name] == value for name, value in stored.items() if name not in ("engine", "puntobanco"))


def test_the_command_plays_no_trial_after_the_one_that_it_prints(command):
    many = REPLAY_LINE.replace("--trials 9", "--trials 1e15")
    assert command(*many.split()).stdout == command(*REPLAY_LINE.split()).stdout


def test_the_command_carries_a_bankroll(command, tmp_path):
    (tmp_path / "shoes.txt").write_text("PBB\nBP\n")
    line = ["backtest", "martingale", "--bankroll", 20, "--records", tmp_path / "shoes.txt", "--carry", "--json"]
    printed = as_json(command(*line))
    assert (printed["trials"], printed["carry"], printed["final"]["max"]) == (1, True, 22)
    assert printed["theoretical"]["value"] == pytest.approx(-16 * float(ODDS.house_edge("player")))
