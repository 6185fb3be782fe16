"""What a run of bets can win, against published figures and brute force."""

import json
import math
import pickle
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import puntobanco as pb
from helpers import DATA, ROOT, as_json, fields

ODDS = pb.exact()
UNEVEN = math.pi / 3 * pb.bets.player() + math.e / 7 * pb.bets.tie()  # its three payouts share no usable step


def rare(c):
    return (c.player_total == 9) & (c.banker_total == 9) & c.player_pair & c.banker_pair & c.player_drew & c.banker_drew


JACKPOT = pb.Bet.from_events("jackpot", {"top": (rare, 10**7), "eight": (lambda c: c.player_total == 8, 6)})


def every_sum(*runs):
    """The exact chance of each net win from these (bet, coups, stake)."""
    totals = {Fraction(): Fraction(1)}
    for bet, coups, stake in runs:
        rows = ODDS.paytable(bet)
        for _ in range(coups):
            before, totals = totals, Counter()
            for total, chance in before.items():
                for row in rows:
                    totals[total + row.payout * Fraction(str(stake))] += chance * row.probability
    return dict(sorted(totals.items()))


def three_payouts_at_least(bet, coups, amount):
    """Given how often the top payout comes, the count of the middle one is binomial."""
    (top, top_chance), (middle, middle_chance), (low, _) = ((float(pay), float(p)) for pay, p, _ in ODDS.paytable(bet))
    tops = np.arange(coups + 1)
    needed = np.ceil((amount - tops * top - (coups - tops) * low) / (middle - low) - 1e-7)
    given = stats.binom.sf(needed - 1, coups - tops, middle_chance / (1 - top_chance))
    return float((stats.binom.pmf(tops, coups, top_chance) * given).sum())


def test_the_known_answers():
    player, night, month = pb.winnings("player", 250), pb.winnings("banker", 100), pb.winnings("banker", coups=6000)
    assert (player.at_least(10), player.at_most(-20)) == pytest.approx((0.201402, 0.137650), abs=5e-7)
    assert (1 - night.at_most(0), month.at_least(0.01)) == pytest.approx((0.447362, 0.188365), abs=5e-7)
    assert [night.quantile(q) for q in (0.025, 0.5, 0.975)] == [-18.95, -1.25, 17.2]
    assert month.quantile(0.99) == 103.6


@pytest.mark.slow
@pytest.mark.parametrize(
    "runs",
    [
        [("banker", 12, 1)],
        [("player_bonus", 4, 2.5)],
        [("big", 5, 0.5), ("tiger_pair", 2, 7)],
        [(pb.bets.banker() + 0.25 * pb.bets.dragon7(), 5, 100), (-3 * pb.bets.tie(), 4, 1)],
        [("banker", 4, 1234.567891), ("player", 5, 987.654321)],
        [(UNEVEN, 8, 1)],
        [(JACKPOT, 6, 1)],
        [(-1 * JACKPOT, 3, 3), ("player", 2, 1)],
    ],
    ids=lambda runs: str(len(runs)),
)
def test_every_amount_against_brute_force(runs):
    win, expected = sum(pb.winnings(*run) for run in runs), every_sum(*runs)
    mean = sum(total * chance for total, chance in expected.items())
    assert win.mean == pytest.approx(mean, rel=1e-12)
    assert win.std**2 == pytest.approx(sum((total - mean) ** 2 * chance for total, chance in expected.items()))
    below = Fraction()
    for total, chance in expected.items():
        assert win.at_least(float(total)) == pytest.approx(float(1 - below), rel=1e-7, abs=0)
        below += chance
        assert win.at_most(total) == pytest.approx(float(below), rel=1e-7, abs=0)
        if chance > 1e-7 * min(below, 1 - below) + 1e-12:
            assert win.quantile(win.at_most(total)) == pytest.approx(float(total), abs=1e-6)
            assert win.quantile(below - chance / 2) == pytest.approx(float(total), abs=1e-6)
    least, most = min(expected), max(expected)
    assert (win.quantile(0), win.quantile(1)) == pytest.approx((least, most))
    assert (win.at_most(least - 1), win.at_least(most + 1), win.at_least(-(10**400))) == (0, 0, 1)


@pytest.mark.parametrize("sds", [-30, -6, -1, 0, 2, 11.5, 35])
@pytest.mark.parametrize("bet", ["banker", "lucky6"])
def test_a_million_coups_far_into_both_tails(bet, sds):
    win = pb.winnings(bet, 10**6)
    amount = round(win.mean + sds * win.std)
    if sds < 0:
        found, expected = win.at_most(amount), three_payouts_at_least(-1 * getattr(pb.bets, bet)(), 10**6, -amount)
        assert win.quantile(found) == amount
    else:
        found, expected = win.at_least(amount), three_payouts_at_least(bet, 10**6, amount)
    assert found == pytest.approx(expected, rel=1e-7, abs=0)


@pytest.mark.parametrize("coups", [1000, 10**6])
@pytest.mark.parametrize("jackpots", [0, 1, 2, 15, 40])
def test_a_jackpot_leaves_the_small_prizes_exact(coups, jackpots):
    amount = jackpots * (10**7 + 1) - coups // 15
    expected = three_payouts_at_least(JACKPOT, coups, amount)
    assert pb.winnings(JACKPOT, coups).at_least(amount) == pytest.approx(expected, rel=1e-7, abs=0)


@pytest.mark.slow
@pytest.mark.parametrize("coups, sds", [(3000, 0), (3000, 8), (10**6, -2), (10**6, 20)])
def test_amounts_with_no_step_are_right_for_an_amount_nearby(coups, sds):
    win = pb.winnings(UNEVEN, coups)
    amount = win.mean + sds * win.std
    high, exact, low = (three_payouts_at_least(UNEVEN, coups, amount + n * win.std / 1000) for n in (-1, 0, 1))
    assert low <= win.at_least(amount) <= high
    assert win.at_least(amount) == pytest.approx(exact, rel=1e-3, abs=0)


def test_two_patrons_with_uneven_stakes_are_listed():
    banker, player = pb.winnings("banker", 100, 1234.56), pb.winnings("player", 100, 987.65).to_pandas()
    expected = sum(row.probability * banker.at_least(-row.amount) for row in player.itertuples())
    assert (banker + pb.winnings("player", 100, 987.65)).at_least(0) == pytest.approx(expected, rel=1e-9)


def test_patrons_whose_sums_are_too_many_to_list_together():
    """Stakes a cent apart put the chance in lumps, which blurring would split."""
    first, second = pb.winnings("player", 2000, 137.42), pb.winnings("player", 1000, 137.43)
    rows = second.to_pandas().query("probability > 1e-12")
    for amount in -21_850, -8795:
        expected = sum(row.probability * first.at_most(amount - row.amount) for row in rows.itertuples())
        assert (first + second).at_most(amount) == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize("stake", [1, 137.42, 50_000])
def test_an_amount_worked_out_as_wins_less_losses(stake):
    win = pb.winnings("banker", 200, stake)
    for wins, losses in (19, 18), (20, 19), (83, 79), (100, 95), (101, 96):
        worked, exact = wins * 0.95 * stake - losses * stake, (Fraction(19 * wins, 20) - losses) * Fraction(str(stake))
        assert (win.at_least(worked), win.at_most(worked)) == (win.at_least(exact), win.at_most(exact))
    assert win.at_least(1e-9) == win.at_least(0.01 * stake) < win.at_least(0)


def test_the_farthest_quantiles():
    win = pb.winnings("player", 2000)
    assert win.at_most(win.quantile(1e-300) - 1) < 1e-300 <= win.at_most(win.quantile(1e-300))
    with pytest.raises(ValueError, match="too near 1"):
        win.quantile(1 - Fraction(1, 10**20))


@pytest.mark.slow
@pytest.mark.parametrize("bet, coups", [("banker", 10**5), (UNEVEN, 10**4), (JACKPOT, 3000)], ids=str)
def test_the_tables_tails_count_the_amounts_that_have_no_row(bet, coups):
    win = pb.winnings(bet, coups)
    table = win.to_pandas()
    for row in table.iloc[[0, 1, len(table) // 2, -2, -1]].itertuples():
        assert row.at_most == pytest.approx(win.at_most(row.amount), rel=1e-3, abs=1e-14)
        assert row.at_least == pytest.approx(win.at_least(row.amount), rel=1e-3, abs=1e-14)


def test_a_lump_that_blurring_would_split_is_refused():
    """The large stakes often come out level, and the small ones then decide on which side of 0 the sum falls."""
    win = pb.winnings("player", 60, 10**6) + pb.winnings(UNEVEN, 3000, 1e-4)
    with pytest.raises(ValueError, match="no usable step"):
        win.at_least(0)
    assert win.at_least(500_000) == pytest.approx(pb.winnings("player", 60).at_least(1))
    assert "ahead" not in str(win)


def test_the_houses_month_against_sampling():
    random = np.random.default_rng(1)
    ratings = [(bet, int(random.integers(1, 200)), random.uniform(50, 5000)) for bet in ["banker", "dragon7"] * 100]
    month, sampled = -sum(pb.winnings(bet, n, stake=average) for bet, n, average in ratings), np.zeros(20_000)
    for bet, n, average in ratings:
        payouts, chances, _ = np.array(ODDS.paytable(bet), float).T
        sampled -= random.multinomial(n, chances, len(sampled)) @ payouts * average
    for q in 0.01, 0.5, 0.9:
        assert (sampled <= month.quantile(q)).mean() == pytest.approx(q, abs=4 * math.sqrt(q * (1 - q) / len(sampled)))
        assert month.at_most(month.quantile(q)) == pytest.approx(q, rel=1e-6)


@pytest.mark.slow
def test_thousands_of_runs_agree_with_the_one_that_they_make_up():
    """The smallest of so many go by their cumulants."""
    many, one = sum(pb.winnings("lucky6", 1, 1 + n * 1e-9) for n in range(4000)), pb.winnings("lucky6", 4000)
    for amount in -1200.5, -600.5, 900.5:
        assert many.at_least(amount) == pytest.approx(one.at_least(amount), rel=2e-3)


def test_arithmetic():
    win = pb.winnings("banker", 50)
    assert (win + win).at_least(3) == pytest.approx(pb.winnings("banker", 100).at_least(3))
    assert (np.float64(2.5) * win).quantile(0.9) == (win * 2.5).quantile(0.9) == pytest.approx(2.5 * win.quantile(0.9))
    assert (-win).at_least(4) == pytest.approx(win.at_most(-4))
    assert (-win).at_least(4) == pytest.approx(pb.winnings(-1 * pb.bets.banker(), 50).at_least(4))
    assert ((win - win).mean, (win - win).quantile(0.5)) == (0, 0)
    assert (win * (1 / 3)).at_most(win.quantile(0.3) / 3) == pytest.approx(win.at_most(win.quantile(0.3)))
    for nothing in 0 * win, pb.winnings("tie", 0), pb.winnings(0 * pb.bets.tie(), 5):
        assert (nothing.std, nothing.at_least(0), nothing.at_least(0.01), nothing.quantile(0.3)) == (0, 1, 0, 0)
        assert nothing.to_pandas().values.tolist() == [[0, 1, 1, 1]]
        assert nothing.plot().axes[0].lines[0].get_ydata().tolist() == [1, 0, 0]
        assert "The mean is 0, and the SD 0." in str(nothing)
    for wrong in lambda: win * win, lambda: win + 1, lambda: win * "2":
        with pytest.raises(TypeError):
            wrong()


@pytest.mark.slow
@pytest.mark.parametrize(
    "bet, coups", [("banker", 100), (UNEVEN, 10**4), (JACKPOT, 1000)], ids=["step", "none", "rare"]
)
def test_the_table_and_the_plot(bet, coups):
    win = pb.winnings(bet, coups, stake=25)
    table = win.to_pandas()
    assert table.probability.sum() == pytest.approx(1)
    for row in table.iloc[[table.at_most.searchsorted(q) for q in (0.1, 0.5, 0.9)]].itertuples():
        assert row.at_most == pytest.approx(win.at_most(row.amount), abs=1e-6)
    axes = win.plot().axes[0]
    across, up = axes.lines[0].get_data()
    middle = np.searchsorted(-up, -0.5)
    assert up[middle] == pytest.approx(1 - win.at_most(across[middle]), abs=1e-6)
    assert win.plot(ax=axes) is axes.figure


def test_it_prints_and_pickles():
    win = pb.winnings(pb.Bet("<b>\x1b", pb.bets.banker().pays), 100, stake=10**12)
    assert "44.7362%" in str(win)
    assert "\x1b" not in str(win)
    assert "e+" not in str(win) + repr(win)
    assert "&lt;b&gt;" in win._repr_html_()
    for kept in win, -win + pb.winnings("tie", 3):
        stored = pickle.dumps(kept)
        assert b"puntobanco._" not in stored
        assert str(pickle.loads(stored)) == str(kept)


@pytest.mark.parametrize(
    "call, error, cause",
    [
        (lambda: pb.winnings("banker", 10**18), ValueError, r"coups.*10\*\*9"),
        (lambda: pb.winnings("banker", 2.5), ValueError, "coups"),
        (lambda: pb.winnings("banker", None), TypeError, "coups"),
        (lambda: pb.winnings("banker", 5, stake=-1), ValueError, "stake"),
        (lambda: pb.winnings("bankr", 5), ValueError, "banker"),
        (lambda: pb.winnings(pb.Bet("late", lambda c: 1.0 * c.coup, "cards"), 5), ValueError, "no exact odds"),
        (lambda: pb.winnings("tie", 5).quantile(50), ValueError, "q must"),
        (lambda: pb.winnings("tie", 5).at_least(math.nan), ValueError, "amount"),
        (lambda: pb.winnings("tie", 5).at_most("1"), TypeError, "amount"),
        (lambda: pb.winnings("tie", 5) * math.inf, ValueError, "multiple"),
    ],
)
def test_what_is_refused(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


def test_the_command(command):
    assert command("winnings", "banker", "--coups", 100).stdout == f"{pb.winnings('banker', 100)}\n"
    line = "winnings player --coups 250 --stake 25 --at-least 250 --at-most -500 --bankroll 500 --target 750"
    assert all(figure in command(*line.split()).stdout for figure in ("20.1402%", "13.7650%", "22.8495%"))
    house = as_json(command("winnings", "banker", "--coups", 6000, "--house", "--json"))
    assert {"chance": 0.01, "amount": -103.6} in house["quantiles"]
    assert "--bankroll" in command("winnings", "tie", "--coups", 5, "--target", 9, status=2).stderr


def test_json_stored_by_format_version_1(command):
    """Fields may be added."""
    for line, stored in json.loads((DATA / "winnings_command_v1.json").read_text("utf-8")).items():
        printed = as_json(command(*line.split(), "--json"))
        assert {path: fields(printed)[path] for path in fields(stored)} == pytest.approx(fields(stored))
        page = (ROOT / "docs" / "winnings.md").read_text("utf-8")
        assert [name for name in printed if f"`{name}`" not in page] == []
