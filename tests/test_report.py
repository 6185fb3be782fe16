"""The report on a table."""

import base64
import doctest
import html
import re
from fractions import Fraction

import numpy as np
import pytest

import puntobanco as pb
from support import DRAGON_TAGS

NAME = "<script>alert(1)</script> $x$ \x1b"


def answers(report):
    """By label: the figure, and its note."""
    found = re.findall(r"<b>([^<]*)</b>([^<]*)<small>([^<]*)</small>", report.html)
    return {label: (figure, note) for figure, label, note in found}


def number(words):
    return float(re.match(r"[\d,.]+", words)[0].replace(",", ""))


def repeated(report, **own):
    exec(html.unescape(re.search("<pre>(.*)</pre>", report.html, re.DOTALL)[1]), own)
    return own["report"]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def table():
    return pb.report(["dragon7", "panda8"], "las_vegas", limits=(10, 200), coups_per_hour=50, shoes=2e5, seed=8)


def test_the_answers_in_money(table):
    house, team, glimpse, cut = answers(table).values()
    assert list(answers(table))[:2] == ["The house earns", "A team takes"]
    assert house[0] == f"{(0.076113 + 0.101876) * 10 * 50:.1f} an hour"
    assert f"SD of {pb.exact().std(pb.bets.dragon7() + pb.bets.panda8()) * 10 * 50**0.5:.0f} in" in house[1]
    assert number(glimpse[0]) == pytest.approx(pb.known_cards(bets=["dragon7", "panda8"]).edge * 200 * 50, rel=0.005)

    studies = [pb.count(bet, pb.best_tags(bet), 2e5, "las_vegas", seed=8) for bet in ("dragon7", "panda8")]
    dragon, panda = (pb.systems.Counter(study.bet, study.tags, {study.best_trigger: 200}) for study in studies)
    risk = pb.risk(dragon + panda, 1000, "las_vegas", coups_per_hour=50, seed=8)
    figures = [number(team[0]), *(number(team[1].split(words)[1]) for words in ("SD is ", "takes ", "bankroll of "))]
    expected = [risk.win_per_hour.value, risk.sd_per_100.value / 2**0.5, risk.n0.value / 50, risk.bankroll(0.05)]
    assert figures == pytest.approx(expected, rel=0.005)

    def take(cards):
        return sum(study.at(study.best_trigger, cut_card=cards).win_per_100.value for study in studies)

    assert take(number(cut[0])) <= take(14) / 2 < take(number(cut[0]) - 1)
    assert str(studies[0].at(studies[0].best_trigger, cut_card=52).win_per_shoe) in table.html


def test_the_detail(table):
    facts = "7.6113%", "6.0849", "25 to 1 on “the player wins with a three-card 8”", ">anything else<", pb.__version__
    for fact in (*facts, "8 decks", "14 cards behind it", "5% commission"):
        assert fact in table.html
    assert [source[:5] for source in re.findall(r'(?:src|href)="([^"]*)', table.html)] == ["data:"] * 3


def test_a_rare_trigger_is_on_its_chart():
    study = pb.count("banker", pb.best_tags("banker"), 10**6, seed=1)
    counts = study.by_true_count()
    assert study.best_trigger > counts.true_count[counts.frequency >= 5e-4].max() + 5  # far from the points drawn
    picture = base64.b64decode(re.findall('base64,([^"]*)', pb.report("banker", shoes=10**6, seed=1).html)[-1]).decode()
    assert f"The trigger, {study.best_trigger:+}" in picture
    across = re.search(r'"M ([\d.-]+) [^"]*" clip-path[^>]*stroke-dasharray', picture)[1]
    left, width = re.search(r'<rect x="([\d.]+)" y="[\d.]+" width="([\d.]+)"', picture).groups()
    assert 0 < float(across) - float(left) < float(width)


def test_the_code_runs_as_printed_and_names_stay_text(tmp_path):
    labelled = pb.Bet.from_events(
        NAME, {NAME: (lambda c: c.player_pair & c.natural, 30), "never": (lambda c: False, 1)}
    )
    plain = pb.Bet("nine", lambda c: np.where(c.player_total == 9, 4.5, -1.0 * (c.winner != pb.Winner.TIE)))
    bets = [labelled, plain + Fraction(1, 3) * pb.bets.lucky6((12, 23))]
    rules = pb.Rules(decks=1, variant="ez", shuffle=pb.shuffles.Procedure([pb.shuffles.Riffle(2)]))
    report = pb.report(bets, rules, limits=(2.5, 1000), coups_per_hour=60.5, shoes=300, level=1, first_shoe=5)
    assert repeated(report) == report
    assert (tmp_path / "report.html").read_text("utf-8") == report.html
    assert not re.search("<script|\x1b", report.html)
    assert r"&lt;script&gt;alert(1)&lt;/script&gt; $x$ \x1b" in report.html
    assert "rests on a perfect shuffle" in report.html


def test_a_bet_that_cannot_be_written_out_is_asked_for():
    bet = pb.Bet("third", lambda c: np.where(c.player_values[:, 2] == 9, 20, -1), "cards")
    report = pb.report(bet, pb.Rules(decks=1), seed=1)
    assert "once bet is supplied" in report.html
    assert ">a win of 20<" in report.html
    assert [figure for figure, _ in answers(report).values()][1:] == ["Not measured"] * 3
    assert repeated(report, bet=bet) == report


@pytest.mark.parametrize(
    "bet, rules, says",
    [
        ("player_pair", pb.Rules(decks=1), ["no linear count", "</b>Perfect play takes"]),
        ("banker", pb.Rules(cut_card=(10, 20), max_coups=1), ["at random", "<b>Nothing</b>", "<b>None needed</b>"]),
        ("perfect_pair", None, ["13.0294%", "reads suits", "not a sign of safety"]),
        (pb.bets.tie(12), pb.Rules(decks=2), ["The house loses", "no edge on tie (12)", "<b>None is enough</b>"]),
    ],
)
def test_it_gives_what_it_can(bet, rules, says):
    page = pb.report(bet, rules, shoes=500, seed=1).html
    assert [words for words in says if words not in page] == []


@pytest.mark.usefixtures("short_sample")
def test_a_bet_with_no_exact_odds_is_simulated():
    late = pb.Bet("late", lambda c: np.where(c.coup > 60, 2, -1), "cards")
    page = pb.report(late, shoes=50, seed=1).html
    assert f">{-late.pays(pb.deal(50, seed=1)).mean():.2%}<" in page
    assert "simulated, not exact" in page


def test_the_headlines_of_a_random_cut_are_its_own():
    rules = pb.Rules(cut_card=(14, 104))
    page = pb.report("dragon7", rules, shoes=10**4, seed=1).html
    study = pb.count("dragon7", DRAGON_TAGS, 10**4, rules, seed=1)
    assert f"<b>{study.at(study.best_trigger).win_per_shoe}</b>The count" in page
    assert f"<b>{pb.perfect_play('dragon7', 1000, rules, seed=1).win_per_shoe}</b>Perfect" in page
    assert "with 14 to 104 cards behind" in page


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ({"bet": []}, "at least one bet"),
        ({"bet": ["tie", "dragon"]}, "Did you mean 'dragon7'"),
        ({"limits": (25, None)}, "both limits"),
        ({"limits": (100, 25)}, "least, most"),
        ({"coups_per_hour": 0}, "coups_per_hour"),
    ],
)
def test_what_is_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        pb.report(**{"bet": "tie"} | arguments)


def test_the_command(command, tmp_path):
    command("report", "player_pair", "ox6:45", "--limits", "5-50", "--coups-per-hour", 40, "--shoes", 200, "--seed", 1)
    report = pb.report(["player_pair", pb.bets.ox6(45)], limits=(5, 50), coups_per_hour=40, shoes=200, seed=1)
    assert (tmp_path / "player_pair_ox6_45.html").read_text("utf-8") == report.html


def test_the_example():
    example = doctest.DocTestParser().get_doctest(pb.report.__doc__, {}, "", None, 0)
    assert doctest.DocTestRunner().run(example) == (0, 3)
