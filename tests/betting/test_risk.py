"""What a system wins, at what risk; and Kelly's ramp."""

import json
import math

import numpy as np
import pytest
from scipy import optimize

import puntobanco as pb
from helpers import DATA, DRAGON_TAGS, ENGINES, assert_near, coverage
from puntobanco.systems import Counter, Flat, strategy

DRAGON = Counter("dragon7", DRAGON_TAGS, {4: 1})
PANDA = Counter("panda8", [1, 1, -2, -2, -2, -1, -1, -2, 4, 1], {11: 1})
SMALL = pb.Rules(decks=1, cut_card=12)


@pytest.fixture(scope="module")
def dragon():
    return pb.risk(DRAGON, 60_000, "las_vegas", seed=1)


def test_the_published_dragon_7_count(dragon):
    assert_near(dragon.win_per_shoe, 0.597, slack=0.0017)
    assert dragon.win_per_shoe.standard_error == pytest.approx(1.05 / math.sqrt(60_000), rel=0.3)
    assert_near(dragon.sd_per_100, 17.9 * math.sqrt(100 / 81.3), slack=0.06)
    assert_near(dragon.n0, 73_000, slack=500)
    assert dragon.score.value == pytest.approx(10**6 / dragon.n0.value)
    assert dragon.win_per_hour.value == pytest.approx(0.72 * dragon.win_per_100.value)
    assert dragon.advantage.value * dragon.frequency.value == pytest.approx(dragon.win_per_100.value / 100)
    assert dragon.ruin(dragon.bankroll(0.01)) == pytest.approx(0.01)
    assert_near(pb.risk(DRAGON + PANDA, 20_000, "las_vegas", seed=1).win_per_shoe, 0.834, slack=0.002)


@strategy(["player", "banker"], peek=1)
def glimpse(table, stake, memory):
    if 5 <= table.next[0] <= 8:
        stake.player = 1
    else:
        stake.banker = 1


def test_a_peeking_strategy_is_priced_by_its_results():
    found = pb.risk(glimpse, 20_000, pb.Rules(deal="alternate"), seed=1)
    assert_near(found.advantage, 0.067647)


def test_a_strategy_that_bets_on_its_advantage_plays_perfectly():
    @strategy(["dragon7"], advantage=True)
    def perfect(table, stake, memory):
        stake.dragon7 = table.advantage.dragon7 > 0

    found, ceiling = pb.risk(perfect, 300, seed=1), pb.perfect_play("dragon7", 300, seed=1)
    assert found.frequency.value == ceiling.frequency.value
    assert found.win_per_shoe.value == pytest.approx(ceiling.win_per_shoe.value, rel=1e-6)


def test_under_a_procedure_results_are_added_up_by_chain():
    rules = pb.Rules(decks=1, cut_card=12, shuffle=pb.shuffles.Procedure([pb.shuffles.Cut()], change_every=4))
    found = pb.risk(DRAGON, 9, rules, seed=1, first_shoe=2)
    assert found == pb.risk(DRAGON, 9, rules, seed=1, first_shoe=2, engine="reference")
    assert found._totals.by_group.shoes[:4].tolist() == [2, 4, 3, 0]
    assert (
        found.win_per_shoe.value
        == pb.count("dragon7", DRAGON_TAGS, 9, rules, seed=1, first_shoe=2).at(4).win_per_shoe.value
    )


@pytest.mark.slow
@pytest.mark.parametrize("shuffle", [None, pb.shuffles.Procedure([pb.shuffles.Cut()], change_every=2)])
def test_every_engine_gives_the_references_totals(shuffle):
    team = Counter("dragon7", DRAGON_TAGS, {1: 0.5, 5: 3}) + Flat("banker", 10**6 + 0.1) + Flat("perfect_pair")
    rules = pb.Rules(decks=1, cut_card=12, shuffle=shuffle)
    for system in team, glimpse:
        runs = [pb.risk(system, 5, rules, seed=2, first_shoe=2045, engine=engine) for engine in ["reference", *ENGINES]]
        assert all(run == runs[0] for run in runs)
        saved = [json.loads(run.to_json())["by_set" if shuffle else "shoe_results"] for run in runs]
        assert all(table == saved[0] for table in saved)


@pytest.mark.slow
@pytest.mark.parametrize(
    "system, figures",
    [
        (Counter("dragon7", DRAGON_TAGS, {8: 1, 16: 3}), ("win_per_shoe", "win_per_100", "advantage", "frequency")),
        (glimpse, ("win_per_shoe", "sd_per_100", "score")),
    ],
)
def test_intervals_cover(system, figures):
    """Of 300 intervals, 95% give or take three standard errors should."""
    runs = [pb.risk(system, 2000 if system is glimpse else 400, SMALL, seed=seed, threads=1) for seed in range(300)]
    truth = sum(runs)
    for name in figures:
        share = coverage([getattr(run, name) for run in runs], getattr(truth, name).value)
        assert abs(share - 0.95) <= 3 * math.sqrt(0.95 * 0.05 / 300), name


def test_ruin_agrees_with_long_backtests():
    """A trial that reaches five times its bankroll is all but safe."""
    rules = pb.Rules(deal="alternate")
    found = pb.risk(glimpse, 20_000, rules, seed=1)
    trials = pb.backtest(glimpse, 8000, bankroll=15, target=75, rules=rules, when_short="all_in", seed=2)
    assert_near(trials.ruin, found.ruin(15), slack=0.01)  # for stakes that are not infinitely small


def test_a_run_that_met_no_prize_cannot_tell_the_risk():
    found = pb.risk(Counter("dragon7", DRAGON_TAGS, {20: 1}), 1000, "las_vegas", seed=40)
    assert found._totals.by_group.won.sum() == -found._totals.by_group.bet_on.sum()
    assert found.sd_per_100.standard_error == math.inf
    assert found.sd_per_100.value == pytest.approx(
        pb.exact().std("dragon7") * 10 * found.frequency.value**0.5, rel=0.01
    )
    with pytest.raises(ValueError, match="too few of the system's large wins and losses"):
        pb.risk(DRAGON, 300, seed=1).bankroll()


@pytest.mark.parametrize("bet, trigger", [("dragon7", 4), ("tie_on_2", 6)])
def test_a_flat_counters_bankroll_is_by_lundbergs_root(bet, trigger):
    """The root is that of one bet with the counter's mean advantage. Bunching in a shoe moves it only a little."""
    found = pb.risk(Counter(bet, pb.best_tags(bet), {trigger: 1}), 10**5, "las_vegas", seed=1)
    odds = float(max(row.payout for row in pb.exact().paytable(bet)))
    hit = (1 + found.advantage.value) / (odds + 1)
    root = optimize.brentq(lambda r: hit * math.exp(-r * odds) + (1 - hit) * math.exp(r) - 1, 1e-5, 1)
    assert found.bankroll(0.05) == pytest.approx(math.log(20) / root, rel=0.035)


@strategy(["player", "banker"], memory={"losses": 0}, peek=1)
def peeking_martingale(table, stake, memory):
    if table.coup == 0:
        memory.losses = 0
    elif table.won:
        memory.losses = (memory.losses + 1) % 10 if table.won < 0 else 0
    if 5 <= table.next[0] <= 8:
        stake.player = 2**memory.losses
    else:
        stake.banker = 2**memory.losses


@pytest.mark.slow
@pytest.mark.parametrize("ruin", [0.05, 0.3])
def test_the_bankroll_of_a_winner_with_rare_large_losses(ruin):
    bankroll = round(pb.risk(peeking_martingale, 2 * 10**5, seed=1).bankroll(ruin))
    trials = pb.backtest(peeking_martingale, 2000, bankroll=bankroll, target=bankroll + 5000, seed=2)
    assert_near(trials.ruin, ruin, slack=ruin / 10)


def test_a_win_that_cannot_be_told_from_0_gives_no_bankroll():
    rules = pb.Rules(shuffle=pb.shuffles.Procedure([pb.shuffles.Riffle(7), pb.shuffles.Cut()]))
    runs = [pb.risk(Flat("banker"), 32, rules, seed=seed) for seed in range(20)]
    lucky = max(runs, key=lambda run: run.win_per_shoe.value)
    assert lucky.win_per_shoe.value > 0
    assert (lucky.ruin(10**6), lucky.bankroll(), lucky.n0.value, lucky.score.value) == (1, math.inf, math.inf, 0)
    assert str(lucky).count("cannot tell the win from 0") == 3


def test_under_a_procedure_the_chain_is_the_unit_of_risk():
    rules = pb.Rules(shuffle=pb.shuffles.Procedure([pb.shuffles.Cut()]))
    coups = pb.deal(16_000, rules, seed=1)
    by_chain = np.bincount(coups.shoe // 8, pb.bets.player().pays(coups))
    expected = by_chain.std() * math.sqrt(100 * len(by_chain) / len(coups))
    assert expected > 20
    assert_near(pb.risk(Flat("player"), 16_000, rules, seed=1).sd_per_100, expected)
    with pytest.raises(ValueError, match="repeat one shoe's results.*Use backtest"):
        pb.risk(glimpse, 4000, rules, seed=1).ruin(100)


def test_a_team_cannot_tell_its_win_before_its_counter_has_bet():
    team = Flat("banker", 25) + Counter("dragon7", DRAGON_TAGS, {25: 1000})
    assert {pb.risk(team, 100, seed=seed).win_per_100.standard_error for seed in range(20)} == {math.inf}


def test_a_sure_thing_needs_only_its_stake():
    @strategy(["player_pair"], peek=2)
    def sees_a_pair(table, stake, memory):
        stake.player_pair = 10 * (table.next[0] == table.next[1])

    found = pb.risk(sees_a_pair, 10_000, SMALL, seed=1)
    assert (found.ruin(9.99), found.ruin(10), found.bankroll()) == pytest.approx((1, 0, 10), abs=1e-9)


def test_an_old_study_of_a_progression_is_named_for_what_it_measured():
    saved = json.loads((DATA / "risk_v1.json").read_text())
    assert "restarted" not in str(pb.Risk.from_json(json.dumps(saved)))
    old = pb.Risk.from_json(json.dumps(saved | {"name": "DAlembert on player"}))
    assert str(pb.Risk.from_json(old.to_json())).startswith("DAlembert on player, restarted on each shoe. ")


def test_a_system_that_loses_or_never_bets():
    losing = pb.risk(Flat("tie"), 200, SMALL, seed=1)
    assert (losing.n0, losing.score) == (pb.Estimate(math.inf, 0), pb.Estimate(0, 0))
    assert (losing.ruin(10**9), losing.bankroll()) == (1, math.inf)
    idle = pb.risk(Counter("tie", DRAGON_TAGS, {999: 1}), 99)
    assert (idle.ruin(1), idle.bankroll(), idle.win_per_shoe.value) == (0, 0, 0)
    assert "made no bet" in str(idle)
    assert pb.risk(DRAGON, 1, seed=3).sd_per_100.standard_error == math.inf
    with pytest.raises(ValueError, match="between 0 and 1"):
        losing.bankroll(5)


def test_risk_stored_by_format_version_1():
    saved = (DATA / "risk_v1.json").read_text()
    found = pb.risk(DRAGON + Flat("perfect_pair", 0.5), 70, SMALL, limits=(0.5, 100), coups_per_hour=60.5, seed=7)
    assert pb.Risk.from_json(saved) == found
    assert json.loads(saved)["system"] == json.loads(found.to_json())["system"]


def test_a_study_saved_without_its_shoes_results_gives_no_bankroll(dragon):
    saved, first_fields = json.loads(dragon.to_json()), json.loads((DATA / "risk_v1.json").read_text()).keys()
    first_form = pb.Risk.from_json(json.dumps({name: saved[name] for name in first_fields}))
    assert first_form.win_per_shoe == dragon.win_per_shoe
    assert first_form.sd_per_100 == dragon.sd_per_100
    assert "not saved: run it again" in str(first_form)
    with pytest.raises(ValueError, match="Run it again"):
        first_form.bankroll()
    assert pb.Risk.from_json(dragon.to_json()).bankroll() == pytest.approx(dragon.bankroll())


@pytest.fixture(scope="module")
def study():
    return pb.count("dragon7", DRAGON_TAGS, 10**6, "las_vegas", seed=1)


@pytest.mark.slow
def test_the_ramp_is_kellys(study):
    counter = study.ramp(bankroll=10**6, limits=(1, 10**4), chip=5)
    assert (counter.on, list(counter.ramp.values())) == (pb.bets.dragon7(), sorted(set(counter.ramp.values())))
    assert min(counter.ramp) in (3, 4)  # at +3 the bet is all but fair
    assert all(stake % 5 == 0 for stake in counter.ramp.values())
    for count in (6, 10):
        exact = pb.risk(Counter("dragon7", DRAGON_TAGS, {count: 1, count + 1: 0}), 20_000, "las_vegas", seed=2)
        assert counter.ramp[count] == pytest.approx(10**6 * exact.advantage.value / 40, rel=0.15)
    half = study.ramp(bankroll=10**6, limits=(1, 10**4), chip=5, kelly=0.5)
    assert half.ramp[10] == pytest.approx(counter.ramp[10] / 2, abs=5)
    assert study.ramp(50_000, (30, 110), 25).ramp == {4: 50, 6: 75, 7: 100}
    assert pb.CountStudy.from_json(study.to_json()).ramp(10**6, (1, 10**4), 5) == counter


def test_a_ramp_does_not_overbet_where_the_advantage_dips():
    generous = pb.Bet("generous", lambda c: np.where(c.winner == pb.Winner.TIE, 10, -1))
    ramp = pb.count(generous, DRAGON_TAGS, 10**6, "las_vegas", seed=1).ramp(50_000, (5, 5000)).ramp
    kelly_off_the_top = 50_000 * float(-pb.exact().house_edge(generous)) / 10
    assert 0.5 < max(stake for count, stake in ramp.items() if count <= 0) / kelly_off_the_top < 1.3


@pytest.mark.slow
def test_a_ramp_of_large_tags_has_no_more_steps_than_a_counter_takes():
    study = pb.count("dragon7", 10 * np.array(DRAGON_TAGS), 10**5, "las_vegas", seed=1)
    assert 100 <= len(study.ramp(50_000, (5, 5000)).ramp) <= 200


@pytest.mark.slow
def test_no_ramp_is_made_from_noise_or_past_the_limits(study):
    for seed in range(5):
        with pytest.raises(ValueError, match="no true count has a clear advantage"):
            pb.count("player", DRAGON_TAGS, 2000, seed=seed).ramp(10**6, (1, 100))
    with pytest.raises(ValueError, match="too small for these limits"):
        study.ramp(100, (25, 100))
    with pytest.raises(ValueError, match="no whole number of chips"):
        study.ramp(10**5, (30, 40), 25)
    with pytest.raises(ValueError, match="tags negated"):
        pb.count("dragon7", -np.array(DRAGON_TAGS), 10**5, seed=1).ramp(10**5, (1, 100))


def test_a_ramp_for_ones_own_bet(monkeypatch):
    own = pb.Bet("own", lambda c: np.where((c.winner == 1) & (c.banker_total == 7) & c.banker_drew, 41, -1))
    study = pb.count(own, DRAGON_TAGS, 10**5, seed=1)
    assert study.ramp(10**5, (1, 100)).on is own
    monkeypatch.setattr("puntobanco._studies.counting.odds._counted", {})
    with pytest.raises(ValueError, match=r"systems.Counter\(bet, \[0, 0, 0, -1.*\{\d: \d"):
        study.ramp(10**5, (1, 100))


MINE = """
import puntobanco as pb
team = pb.systems.Counter("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], {4: 100}) + pb.systems.Flat("banker")

@pb.systems.strategy(["player"], compiled=False)
def faulty(table, stake, memory):
    stake.player = 1 / (table.played - 3) ** 2
"""


def test_the_commands_take_a_system_from_a_file(command, tmp_path):
    (tmp_path / "mine.py").write_text(MINE)
    printed = json.loads(command("risk", "mine.py:team", "--shoes=2000", "--seed=1", "--bankroll=5e4", "--json").stdout)
    stored = json.loads((DATA / "risk_command_v1.json").read_text())
    assert printed.keys() == stored.keys()
    assert printed["frequency"]["value"] == stored["frequency"]["value"] == printed["frequency"]["high_95"]
    for name in stored.keys() - {"engine", "puntobanco", "cautions", "frequency", "ruin", "bankroll_for_5_percent"}:
        assert printed[name] == (stored[name] if name == "rules" else pytest.approx(stored[name]))
    assert 0.1 < printed["ruin"] < 0.3
    assert "--unit are for the built-in" in command("risk", "mine.py:team", "--unit=25", status=2).stderr
    terms = "--bankroll=50", "--coups=9", "--stop-loss=5", "--when-short=all_in", "--trials=9", "--seed=1"
    assert sum(json.loads(command("backtest", "mine.py:team", *terms, "--json").stdout)["endings"].values()) == 9
    (line,) = command("backtest", "mine.py:faulty", *terms, status=2).stderr.splitlines()
    assert "mine.py, line 7: ZeroDivisionError: division by zero, in coup 3 of trial 0" in line
