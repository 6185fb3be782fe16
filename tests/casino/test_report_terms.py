"""A report on a real table: limits for each bet, a month's earnings, a title, a currency and names in words."""

import html
import re
from fractions import Fraction

import numpy as np
import pytest
from report_pages import answers, assert_readable, number, repeated

import puntobanco as pb

LIMITS = {"banker": (500, 500_000), "lucky6": (50, 5000)}
COUPS_IN_A_MONTH = 720 * 72
RIFFLED = pb.Rules(shuffle=pb.shuffles.Procedure([pb.shuffles.Riffle(2), pb.shuffles.Cut()]))


def rows(report, label):
    """The cells of each row that has this label."""
    found = re.findall(rf"<tr><td[^>]*>{re.escape(label)}</td>(.*?)</tr>", report.html)
    return [re.findall("<td[^>]*>([^<]*)</td>", row) for row in found]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def salon():
    return pb.report(list(LIMITS), "macau", limits=LIMITS, title="Salon 3", currency="HKD", shoes=10**4, seed=1)


@pytest.mark.slow
def test_each_bet_has_the_figures_that_it_has_alone(salon):
    together = salon.to_pandas().set_index("bet")
    for name, limits in LIMITS.items():
        alone = pb.report(name, "macau", limits=limits, shoes=10**4, seed=1).to_pandas().set_index("bet")
        assert together.loc[name].equals(alone.loc[name])


def test_the_headlines_add_up_each_bets_money(salon):
    house, note = answers(salon)["The house earns"]
    assert house == f"HKD {72 * (500 * 0.0105791 + 50 * 0.166836):.0f} an hour"
    both = 500 * pb.bets.banker() + 50 * pb.bets.lucky6()
    assert f"(SD) of {pb.winnings(both, 72).std:,.0f}." in note
    assert (
        f"At the maximums, the house earns {pb.winnings(-both, 72).mean * 100 + 72 * 450_000 * 0.01057906:,.0f}" in note
    )
    glimpse, _ = answers(salon)["A glimpse of the first card is worth"]
    each = [pb.known_cards(bets=[name], rules="macau").edge * maximum for name, (_, maximum) in LIMITS.items()]
    assert number(glimpse.removeprefix("HKD ")) == round(72 * sum(each))
    assert_readable(salon)


def test_the_month_of_all_the_bets_is_on_shared_coups(salon):
    month = -pb.winnings(500 * pb.bets.banker() + 50 * pb.bets.lucky6(), COUPS_IN_A_MONTH)
    expected = [f"{money:,.0f}" for money in (month.mean, month.quantile(0.025), month.quantile(0.975))]
    assert rows(salon, "Together")[1][:3] == expected


@pytest.mark.slow
def test_a_month_that_cannot_be_lost_or_is_likely_to_be():
    page = pb.report(["player", "banker", pb.bets.tie(10)], pb.Rules(commission=0), shoes=10, seed=1)
    chances = page.to_pandas().month_loss_chance
    losing = pb.winnings("banker", COUPS_IN_A_MONTH, rules=pb.Rules(commission=0)).at_least(1)
    assert chances[1] == pytest.approx(losing)
    assert rows(page, "Tie (pays 10)")[1][-1] == "over 99.9%"


@pytest.mark.slow
def test_the_houses_verb_follows_its_win_at_each_stake():
    limits = {"player": (100, 100), "tie": (1, 1000)}
    page = pb.report(["player", pb.bets.tie(10)], limits=limits, shoes=10, seed=1)
    assert "At the maximums, the house loses" in answers(page)["The house earns"][1]


@pytest.mark.slow
def test_a_tracker_stakes_each_bets_own_maximum():
    page = pb.report(["player", "banker"], RIFFLED, limits={"punto": (1, 50), "banca": (1, 200)}, shoes=1000, seed=1)
    win = pb.track(RIFFLED, 1000, bets=[50 * pb.bets.player(), 200 * pb.bets.banker()], seed=1).win_per_shoe.value
    tracked_shoes_an_hour = 72 / (pb.simulate(10**4, seed=1).coups / 10**4) * 7 / 8
    assert number(answers(page)["A shuffle tracker takes"][0]) == pytest.approx(win * tracked_shoes_an_hour, rel=0.01)

    frame = page.to_pandas()
    assert frame.month_earns[0] == pytest.approx(0.012351 * COUPS_IN_A_MONTH, rel=1e-4)
    assert frame[["month_low", "month_high", "month_loss_chance"]].isna().all(axis=None)
    assert rows(page, "Together")[1][1:] == ["-"] * 3


@pytest.mark.slow
def test_a_key_is_a_bet_or_any_name_of_it():
    own = pb.Bet("big6", lambda c: np.where(c.natural, 1, -1))
    bets = [pb.bets.lucky6((12, 23)), pb.bets.lucky6((12, 21)), "small_tiger", own]
    limits = {"lucky6": (1, 9), pb.bets.lucky6((12, 21)): (2, 9), "Small 6": (3, 9), "big6": (Fraction(1, 3), 9)}
    page = pb.report(bets, pb.Rules(decks=1), limits=limits, shoes=10, seed=1)
    assert page.to_pandas().least_stake.tolist() == [1, 2, 3, 1 / 3]
    assert repeated(page) == page


@pytest.mark.parametrize(
    "arguments, error, cause",
    [
        ({"limits": {"banker": (1, 2)}}, ValueError, "no entry for 'lucky6'"),
        ({"limits": LIMITS | {"tie": (1, 2)}}, ValueError, "entry for 'tie', which no bet"),
        ({"limits": LIMITS | {"banca": (1, 2)}}, ValueError, "entry for 'banca', which no bet"),
        ({"limits": LIMITS | {"lucky6": (5, None)}}, ValueError, "for 'lucky6', a report needs both"),
        ({"limits": LIMITS | {"lucky6": 5}}, TypeError, "for 'lucky6', limits must be a pair"),
        ({"limits": {6: (1, 2)}}, TypeError, "each key of limits"),
        ({"title": 3}, TypeError, "title must be text"),
        ({"currency": " "}, ValueError, "currency must not be blank"),
    ],
)
def test_what_is_refused(arguments, error, cause):
    with pytest.raises(error, match=cause) as refusal:
        pb.report(list(LIMITS), **arguments)
    assert refusal.value.argument in arguments


def test_bets_and_rules_are_named_in_words(salon):
    assert "<h1>Salon 3</h1>" in salon.html
    assert "lucky6" not in salon.html.partition("<pre>")[0]
    rules = pb.Rules.preset("macau", decks=2, variant="super6")
    page = pb.report(["big6", pb.bets.player_bonus() + 0.5 * pb.bets.tie_on_7()], rules, shoes=10, seed=1)
    assert "<h1>Big 6 / Big Tiger and Player Dragon Bonus + 0.5 × Tie on 7</h1>" in page.html
    assert "Macau rules, with 2 decks and Super 6 payouts." in page.html


@pytest.mark.slow
@pytest.mark.parametrize("currency, minimum", [("Rs.", "Rs. 25"), ("HK$", "HK$25"), ("€", "€25"), ("रु", "रु 25")])
def test_only_a_sign_stands_against_its_digits(currency, minimum):
    page = pb.report("tie", pb.Rules(decks=1), currency=currency, shoes=10, seed=1)
    assert f"Table limits of {minimum} to 100" in page.html
    assert "Rs.." not in page.html


def test_the_title_and_the_currency_stay_text():
    hostile = "</title></pre><script>\"'{0}{{7*7}} $x$ \\\n\x1b"
    page = pb.report("tie", pb.Rules(decks=1), title=hostile, currency=hostile, shoes=10, seed=1)
    assert not re.search("<script|\x1b", page.html)
    assert html.unescape(re.search("<h1>(.*)</h1>", page.html)[1]).startswith(hostile[:-3])
    assert repeated(page) == page


@pytest.mark.slow
def test_the_script_repeats_it(salon):
    assert repeated(salon) == salon


@pytest.mark.slow
def test_the_command(command, salon, tmp_path):
    options = ["--limits", "Lucky 6=50-5000", "--limits", "500-5e5", "--title", "Salon 3", "--currency", "HKD"]
    command("report", *LIMITS, "--rules", "macau", *options, "--shoes", "1e4", "--seed", 1, "--out", "salon.html")
    assert (tmp_path / "salon.html").read_text("utf-8") == salon.html


@pytest.mark.parametrize(
    "limits, cause",
    [
        (["tie:9=1-2"], "no entry for 'banker'"),
        (["1-2", "tye=1-2"], "entry for 'tye'"),
        (["banker=1-2", "banker=1-3"], "twice for 'banker'"),
        (["banker=low"], "--limits"),
    ],
)
def test_the_command_refuses(command, limits, cause):
    options = [word for each in limits for word in ("--limits", each)]
    assert cause in command("report", "banker", "tie:9", *options, status=2).stderr


@pytest.mark.slow
def test_a_bet_with_multipliers_and_a_fee():
    pair = pb.bets.Multipliers(cards=8, chances={2: 0.938, 3: 0.062}, fee=0.2).player_pair(pays=10)
    page = pb.report([pair, "small"], limits={pair: (5, 50), "small": (1, 10)}, shoes=10, seed=1)
    figures = page.to_pandas().iloc[0]
    month = -pb.winnings(pair, COUPS_IN_A_MONTH, stake=5)
    assert figures.house_earns == pytest.approx((1 - 0.925274) * 1.2 * 5 * 72, rel=1e-5)
    assert (figures.month_low, figures.month_high) == (month.quantile(0.025), month.quantile(0.975))
    both = -pb.winnings(5 * pair + pb.bets.small(), COUPS_IN_A_MONTH)
    assert rows(page, "Together")[1][1:3] == [f"{both.quantile(share):,.0f}" for share in (0.025, 0.975)]
    for words in ("Multiplied Player Pair (pays 10)", "Fees come on top", "A fee of 20%", "multiplied by 9"):
        assert words in page.html
    assert "on the game Multipliers(cards=8, chances={2: 0.938, 3: 0.062}, fee=0.2)." in page.html
    assert repeated(page) == page
