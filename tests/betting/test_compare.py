"""`compare`: each row is that system's own backtest, and the result shows it truly."""

import json
import math
import pickle
import pickletools
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import puntobanco as pb
from helpers import DATA, as_json, fields
from puntobanco.systems import Counter, Flat, Labouchere, Martingale, Paroli, Sequence, System, strategy

FIGURES = ["profit", "theoretical", "ruin", "reached_target"]
COUNTER = Counter("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], {4: 5})
RIFFLED = pb.Rules(shuffle=pb.shuffles.Procedure([pb.shuffles.Riffle()], start="new", change_every=2))


@strategy(bets=["player"])
def oppose(table, stake, memory, *, run=3, profit=1.0):
    if table.last == pb.Winner.BANKER and table.streak >= run:
        stake.player = profit / (run - 9) ** 2


class AfterTie(System):
    def bet(self, history, bankroll):
        return ("banker", 2) if history.endswith("T") else None


BLIND = [
    Flat("tie"),
    Martingale({"BB": "player", "PP": "banker"}),
    AfterTie(),
    Martingale("banker", factor=1.37),  # Some of its trials outgrow their lanes.
    Labouchere("follow") + Paroli("oppose"),
    oppose(run=2, profit=98),
]
EVERY_KIND = [*BLIND, COUNTER, Flat("perfect_pair")]


def assert_rows_are_backtests(systems, trials=None, *, workers=None, **terms):
    found = pb.compare(systems, trials, **terms, **(workers or {}))
    backtests = [pb.backtest(system, trials, **terms) for system in systems]
    for row, own in zip(found.to_pandas().itertuples(), backtests, strict=True):
        assert row.staked == pytest.approx(own.staked.mean(), rel=1e-12)
        for figure in FIGURES:
            if figure == "theoretical" and own.rules.shuffle:
                assert math.isnan(row.theoretical)
                continue
            estimate = getattr(own, figure)
            assert getattr(row, figure) == estimate.value
            assert getattr(row, f"{figure}_se") == pytest.approx(estimate.standard_error, rel=1e-5)
    assert found.best is systems[int(np.argmax([own.profit.value for own in backtests]))]
    return found


@pytest.mark.parametrize("engine", pb.engines())
def test_each_row_is_that_systems_backtest(engine):
    terms = {"bankroll": 30, "target": 45, "coups": 300, "seed": 5, "first_shoe": 7}
    assert_rows_are_backtests(EVERY_KIND, 70, workers={"engine": engine, "threads": 2}, **terms)


@pytest.mark.parametrize(
    "terms",
    [
        {"trials": 3, "coups": 20, "seed": 1, "engine": "reference"},
        {"trials": 40, "coups": 99, "seed": 1, "limits": (1, 8), "stop_loss": 19.5, "when_short": "all_in"},
        {
            "trials": 20,
            "coups": 99,
            "seed": 1,
            "rules": RIFFLED,
        },
        {"records": pb.deal(20, "macau", seed=2)},
        {"records": pb.deal(3, seed=2), "carry": True},
    ],
    ids=["reference", "limits", "procedure", "records", "carry"],
)
def test_it_takes_every_argument_of_backtest(terms):
    assert_rows_are_backtests([*BLIND, COUNTER], bankroll=20, **terms)


def test_long_records_and_more_systems_than_one_group():
    records = ["BPPTB" * 90, "PB", "BBBP" * 20]
    assert_rows_are_backtests([Martingale("follow", steps=n + 1) for n in range(40)], records=records, bankroll=50)


@pytest.mark.parametrize("source", [{"trials": 150, "coups": 90, "seed": 3}, {"records": pb.deal(70, seed=3)}])
def test_an_executor_changes_nothing_even_once_it_is_shut_down(source):
    systems = [Flat("banker"), Martingale("follow"), Paroli({"BP": "player"})]
    alone = pb.compare(systems, bankroll=40, threads=1, **source)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        remote = assert_rows_are_backtests(systems, bankroll=40, workers={"executor": pool}, **source)
        assert remote.luck == alone.luck
    assert remote.fresh == alone.fresh


def test_a_difference_is_paired():
    terms = {"bankroll": 500, "coups": 80, "seed": 1}
    systems = {"one": Flat(), "two": Flat(unit=2), "other side": Flat("banker"), "again": Flat()}
    found = pb.compare(systems, 500, **terms)
    finals = {name: pb.backtest(system, 500, **terms).final for name, system in systems.items()}
    for name in "two", "other side":
        differences = finals["one"] - finals[name]
        estimate = found.difference("one", name)
        assert estimate.value == pytest.approx(differences.mean())
        assert estimate.standard_error == pytest.approx(differences.std(ddof=1) / math.sqrt(500))
    assert found.difference(0, 2) == found.difference("one", -2) == -found.difference(2, 0)
    assert found.difference(0, 0) == found.difference("one", "again") == pb.Estimate(0, 0)


def test_a_difference_that_lies_in_unmet_disasters_has_no_error_bar():
    systems = [Martingale(steps=25), Martingale(steps=26), Flat()]
    found = pb.compare(systems, 200, bankroll=10**8, coups=80, seed=1)
    assert found.difference(0, 1) == pb.Estimate(0, math.inf)
    assert found.difference(0, 2).standard_error == math.inf


def test_a_progression_hidden_under_a_shared_bet_does_not_narrow_the_difference():
    systems = [Flat(unit=100), Flat(unit=100) + Martingale({"BBB": "player"}, unit=0.1)]
    found = pb.compare(systems, 300, bankroll=10**6, coups=80, seed=1)
    frame = found.to_pandas()
    low, high = found.difference(0, 1).confidence_interval()
    assert math.isfinite(high)
    assert low < frame["theoretical"][0] - frame["theoretical"][1] < high


def test_of_profits_that_differ_only_by_rounding_the_first_is_the_best():
    systems = [Flat({"PP": "banker"}, unit=0.3), Flat({"BB": "player"}, unit=0.1)]
    found = pb.compare(systems, records=["PPP", "BBB", "BBBB", "BBP", "BBB"], bankroll=9)
    assert found.to_pandas()["profit"].tolist() == pytest.approx([-0.06, -0.06])
    assert found.best is systems[0]
    assert pb.compare(systems[::-1], records=["PPP", "BBB", "BBB", "BBB"], bankroll=9).best is systems[1]


def test_names_have_words_and_plain_numbers():
    systems = [Sequence(np.array([1.0, 3.0])), Sequence([1, 2], advance="loss")]
    assert pb.compare(systems, 1, bankroll=9, coups=9).to_pandas()["name"].tolist() == [
        "Sequence on player (stakes=(1.0, 3.0))",
        "Sequence on player (stakes=(1, 2), advance='loss')",
    ]


@pytest.mark.parametrize("later", ["luck", "fresh"])
def test_a_system_that_has_changed_is_not_tested_on_more_shoes(later):
    class Side(System):
        side = "player"

        def bet(self, history, bankroll):
            return self.side, 1

    system = Side()
    found = pb.compare([system], 3, bankroll=99, coups=9, seed=1)
    system.side = "tie"
    with pytest.raises(ValueError, match="Side bets differently"):
        getattr(found, later)


UNIT = 1


def test_a_compiled_strategy_whose_global_has_changed_is_refused_for_that(monkeypatch):
    @strategy(bets=["player"])
    def by_global(table, stake, memory):
        stake.player = UNIT

    found = pb.compare([by_global], 3, bankroll=99, coups=9, seed=1)
    monkeypatch.setitem(globals(), "UNIT", 2)
    with pytest.raises(ValueError, match="a variable that it reads, has changed"):
        _ = found.fresh


GENERATOR = np.random.default_rng(1)


def test_a_system_that_bets_at_random_is_tested_on_more_shoes():
    class Random(System):
        def bet(self, history, bankroll):
            return "player", int(GENERATOR.integers(1, 9))

    assert len(pb.compare([Random()], 3, bankroll=99, coups=9, seed=1).fresh) == 3


@pytest.mark.parametrize(("later", "words"), [("luck", "simulated to work out luck"), ("fresh", "fresh simulated")])
def test_a_failure_on_other_shoes_says_so(later, words):
    class OnlyBankers(System):
        def bet(self, history, bankroll):
            assert "P" not in history

    found = pb.compare([OnlyBankers()], records=["BBBB"], bankroll=9)
    with pytest.raises(AssertionError) as raised:
        getattr(found, later)
    assert "in the system OnlyBankers" in raised.value.__notes__
    assert words in raised.value.__notes__[-1]


PROMOTION = pb.Bet("promotion", lambda coups: np.where(coups.winner == pb.Winner.TIE, 12, -1))


@pytest.mark.parametrize(
    ("system", "words"),
    [
        (Flat(unit=10**6), "no bet on the shoes that were compared, since it could not cover its first stake"),
        (Flat(PROMOTION), "needs no luck to win"),
        (Martingale(), "The expected value of the bets that it made there was -"),
    ],
    ids=["no bet", "a positive edge", "no disaster yet"],
)
def test_the_verdict_says_what_the_profit_hides(system, words):
    assert words in str(pb.compare([system], 200, bankroll=10**5, coups=80, seed=1))


def test_a_long_name_leaves_room_for_the_title_and_the_legend():
    agg = pytest.importorskip("matplotlib.backends.backend_agg")
    figure = pb.compare({"long name " * 9: Martingale(), "b": Flat()}, 200, bankroll=10**5, coups=80, seed=1).plot()
    agg.FigureCanvasAgg(figure).draw()
    assert figure.get_tightbbox().x1 <= figure.get_figwidth()


def test_a_pickle_keeps_the_verdict_of_the_reference_engine():
    found = pb.compare([Flat()], records=["BPPT" * 400], bankroll=9, target=10, engine="reference")
    assert pickle.loads(pickle.dumps(found)).fresh == found.fresh


def test_names_and_parameters():
    systems = [oppose, oppose(run=2), Martingale(factor=3, steps=4), Flat(), Flat()]
    frame = pb.compare(systems, 10, bankroll=99, coups=9).to_pandas()
    assert list(frame)[:6] == ["name", "run", "parameter_profit", "unit", "factor", "steps"]
    assert frame["run"].tolist()[:2] == [3, 2]
    assert frame["steps"].isna().tolist() == [True, True, False, True, True]
    assert frame["name"].tolist() == [
        "oppose",
        "oppose(run=2)",
        "Martingale on player (factor=3, steps=4)",
        "Flat on player [3]",
        "Flat on player [4]",
    ]


def test_fresh_shoes_had_no_part_in_the_choice():
    terms = {"bankroll": 50, "coups": 60, "rules": "macau"}
    found = pb.compare([Flat(), Paroli()], 300, seed=4, **terms)
    assert found.fresh.seed != 4
    assert found.fresh == pb.backtest(found.best, 300, seed=found.fresh.seed, **terms)
    assert found.fresh.replay(2).bankroll[-1] == found.fresh.final[2]


@pytest.mark.parametrize(("shoe", "coups"), [("BPPBBPBPPT" * 6, 60), ("BP" * 30, 66)], ids=["ties", "no ties"])
def test_fresh_trials_are_as_long_as_the_recorded_ones(shoe, coups):
    assert set(pb.compare([Flat()], records=[shoe] * 5, bankroll=99).fresh.length) == {coups}


def test_it_prints_its_verdict_and_plots():
    pytest.importorskip("matplotlib")
    systems = {f"<b>$_{unit}$": Flat(unit=unit) for unit in range(1, 26)}
    found = pb.compare(systems, 200, bankroll=9999, coups=80, seed=1)
    lines = str(found).splitlines()
    assert lines[0].startswith("Luck alone can explain the best of these 25 systems")
    assert f"{found.luck:.0%}" in lines[0]
    assert f"{found.fresh.profit}" in lines[2]
    assert sum("<b>" in line for line in lines) == 1 + 20
    assert "<b>" not in found._repr_html_()
    assert len(found.plot().axes[0].get_yticks()) == 1 + 20


def test_a_pickle_names_no_private_module():
    found = pb.compare([Flat(), Martingale("banker")], records=pb.deal(9, seed=1), bankroll=50)
    pickled = pickle.dumps(found)
    assert not [text for _, text, _ in pickletools.genops(pickled) if str(text).startswith("puntobanco._")]
    assert str(pickle.loads(pickled)) == str(found)


@pytest.mark.parametrize("executor", [None, ThreadPoolExecutor(1)], ids=["threads", "executor"])
def test_a_failure_names_its_system_and_its_cause(executor):
    @strategy(bets=["player"])
    def late(table, stake, memory, *, at=0):
        stake.player = abs(1 / (table.played - at))

    with pytest.raises(ZeroDivisionError) as raised:
        pb.compare([Flat(), late(at=-1), late(at=500)], 9, bankroll=999, coups=600, executor=executor)
    assert raised.value.__notes__[-1] == "in the system late(at=500)"


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: pb.compare(Flat(), 9, bankroll=9, coups=9), TypeError, "a list of systems"),
        (lambda: pb.compare([], 9, bankroll=9, coups=9), ValueError, "at least one"),
        (lambda: pb.compare([Flat(), Flat], 9, bankroll=9, coups=9), TypeError, r"systems\[1\].*Call it"),
        (lambda: pb.compare({1: Flat()}, 9, bankroll=9, coups=9), TypeError, "must be text"),
        (lambda: pb.compare([Flat()], 9, bankroll=9), ValueError, "never end"),
        (lambda: pb.compare([Flat()] * 99, 10**12, bankroll=9, coups=9), ValueError, "99 systems"),
        (lambda: pb.compare([Flat()], 9, bankroll=9, coups=9).difference(0, 1), ValueError, "second"),
        (lambda: pb.compare([Flat()], 9, bankroll=9, coups=9).difference("flat", 0), ValueError, "Flat on player"),
    ],
)
def test_refusals(call, error, words):
    with pytest.raises(error, match=words) as raised:
        call()
    assert isinstance(raised.value, pb.Error)


def test_progress_only_rises_and_can_stop_the_luck():
    seen = []

    def progress(done, total):
        seen.append((done, total))
        if len(seen) == stop_at:
            raise KeyboardInterrupt

    stop_at = None
    found = pb.compare([Flat(unit=n + 1) for n in range(40)], 300, bankroll=999, coups=80, seed=1, progress=progress)
    assert seen == sorted(seen)
    assert seen[-1] == (300, 300)
    stop_at = len(seen) + 1
    with pytest.raises(KeyboardInterrupt):
        _ = found.luck
    assert 0 < found.luck <= 1


def test_the_command(command, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from puntobanco.systems import *\nlisted = [Paroli(wins=2), Paroli()]\nnamed = {'a': Flat('tie')}\n"
    )
    terms = ["--bankroll", 50, "--coups", 40, "--trials", 200, "--seed", 1]
    line = ["compare", "flat", "mine.py:listed", "--on", "banker", "--on", "follow", *terms]
    systems = [Flat("banker"), Flat("follow"), Paroli(wins=2), Paroli()]
    found = pb.compare(systems, 200, bankroll=50, coups=40, seed=1)
    assert command(*line).stdout == f"{found}\n"

    printed = json.loads(command(*line, "--json").stdout)
    assert (printed["luck"], printed["seed"]) == (found.luck, "1")
    assert printed["fresh"]["profit"]["value"] == found.fresh.profit.value
    assert [row["profit"]["value"] for row in printed["systems"]] == found.to_pandas()["profit"].tolist()
    assert json.loads(command("compare", "mine.py:named", *terms, "--json").stdout)["best"] == "a"


def test_json_stored_by_format_version_1(command):
    """Fields may be added."""
    for line, stored in json.loads((DATA / "compare_command_v1.json").read_text("utf-8")).items():
        printed = fields(as_json(command(*line.split(), "--json")))
        assert {path: printed[path] for path in fields(stored)} == pytest.approx(fields(stored))
