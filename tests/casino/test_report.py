"""The report on a table."""

import base64
import doctest
import html
import pickle
import re
from fractions import Fraction

import numpy as np
import pytest
from report_pages import answers, assert_readable, number, repeated

import puntobanco as pb
from helpers import DRAGON_TAGS
from puntobanco._casino.report.charts import with_bars
from puntobanco._casino.report.total import Total

NAME = "<script>alert(1)</script> $x$ \x1b"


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
    assert f"(SD) of {pb.exact().std(pb.bets.dragon7() + pb.bets.panda8()) * 10 * 50**0.5:.0f}." in house[1]
    assert f"At a stake of 200, the house earns {(0.076113 + 0.101876) * 200 * 50:,.0f} an hour." in house[1]
    each = [pb.known_cards(bets=[bet]).edge for bet in ("dragon7", "panda8")]
    assert number(glimpse[0]) == pytest.approx(sum(each) * 200 * 50, rel=0.005)

    studies = [pb.count(bet, pb.best_tags(bet), 2e5, "las_vegas", seed=8) for bet in ("dragon7", "panda8")]
    dragon, panda = (pb.systems.Counter(study.bet, study.tags, {study.best_trigger: 200}) for study in studies)
    risk = pb.risk(dragon + panda, 1000, "las_vegas", coups_per_hour=50, seed=8)
    figures = [
        number(team[0]),
        *(number(team[1].split(words)[1]) for words in ("an SD of ", "takes about ", "of about ")),
    ]
    expected = [risk.win_per_hour.value, risk.sd_per_100.value / 2**0.5, risk.n0.value / 50, risk.bankroll(0.05)]
    assert figures == pytest.approx(expected, rel=0.005)

    def take(cards):
        return sum(study.at(study.best_trigger, cut_card=cards).win_per_100.value for study in studies)

    assert take(number(cut[0])) <= take(14) / 2 < take(number(cut[0]) - 1)
    assert str(studies[0].at(studies[0].best_trigger, cut_card=52).win_per_shoe) in table.html


def test_the_frame(table):
    frame = table.to_pandas().set_index("bet")
    assert list(frame.index) == ["dragon7", "panda8"]
    assert {dtype.kind for dtype in frame.dtypes} == {"f"}
    edge = float(pb.exact("las_vegas").house_edge("dragon7"))
    counter = pb.systems.Counter("dragon7", pb.best_tags("dragon7"), {4: 200})
    risk = pb.risk(counter, 1000, "las_vegas", coups_per_hour=50, seed=8)
    perfect = pb.perfect_play("dragon7", 1000, "las_vegas", seed=8).win_per_100
    month = -pb.winnings("dragon7", 720 * 50, stake=10, rules="las_vegas")
    assert frame.loc["dragon7"].to_dict() == pytest.approx(
        {
            "least_stake": 10,
            "most_stake": 200,
            "month_earns": month.mean,
            "month_earns_se": 0,
            "month_low": month.quantile(0.025),
            "month_high": month.quantile(0.975),
            "month_loss_chance": month.at_most(-1),
            "house_edge": edge,
            "house_edge_se": 0,
            "house_earns": edge * 10 * 50,
            "house_earns_se": 0,
            "counter_takes": risk.win_per_hour.value,
            "counter_takes_se": risk.win_per_hour.standard_error,
            "counter_sd": risk.sd_per_100.value / 2**0.5,
            "counter_bankroll": risk.bankroll(0.05),
            "perfect_play_takes": perfect.value * 200 / 2,
            "perfect_play_takes_se": perfect.standard_error * 200 / 2,
            "first_card_worth": float(pb.known_cards(bets=["dragon7"]).edge) * 200 * 50,
        }
    )


@pytest.mark.slow
def test_what_does_not_apply_is_nan_in_the_same_columns(table):
    frame = pb.report("perfect_pair", pb.Rules(decks=2), shoes=10, seed=1).to_pandas()
    assert frame.dtypes.to_dict() == table.to_pandas().dtypes.to_dict()
    assert frame.filter(regex="counter|perfect_play").isna().all(axis=None)


def test_it_pickles_and_shows_in_a_notebook(table):
    stored = pickle.dumps(table)
    assert b"puntobanco._" not in stored
    assert pickle.loads(stored).to_pandas().equals(table.to_pandas())
    assert html.unescape(re.fullmatch('<iframe srcdoc="([^"<]*)" sandbox.*', table._repr_html_())[1]) == table.html


def test_a_report_pickled_without_its_table_says_so(table):
    page_only = pb.Report.__new__(pb.Report)
    page_only.__dict__.update(html=table.html, seed=table.seed)  # all that release 1.1 stored
    assert page_only == table
    with pytest.raises(ValueError, match="stored with only its page"):
        page_only.to_pandas()


def test_the_detail(table):
    facts = "7.6113%", "6.0849", "25 to 1 on “the player wins with a three-card 8”", ">anything else<", pb.__version__
    for fact in (*facts, "8 decks", "14 cards behind it", "5% commission"):
        assert fact in table.html
    assert [source[:5] for source in re.findall(r'(?:src|href)="([^"]*)', table.html)] == ["data:"] * 3


@pytest.mark.slow
def test_where_no_count_wins_the_page_says_so():
    page = pb.report("banker", "macau", shoes=10**6, seed=1)
    assert answers(page)["Perfect play takes"][1].startswith("No count wins.")
    assert ">no count wins<" in page.html
    assert not re.search("best trigger|Card counting, by penetration|Counter's win per shoe", html.unescape(page.html))
    assert_readable(page)


@pytest.mark.slow
@pytest.mark.parametrize("shoes", [1, 30])
def test_a_short_run_prints_no_figure_that_it_cannot_tell(shoes):
    page = pb.report(["tie", "lucky6"], pb.Rules(decks=4), shoes=shoes, seed=1)
    assert ">too few shoes<" in page.html
    assert answers(page)["The cut that halves the exposure"][0] == "Not measured"
    assert_readable(page)


@pytest.mark.slow
def test_under_a_procedure_the_page_says_what_a_tracker_takes():
    rules = pb.Rules(shuffle=pb.shuffles.Procedure([pb.shuffles.Riffle(2), pb.shuffles.Cut()]))
    page = pb.report(["player", "banker"], rules, shoes=1000, seed=1)
    figure, _ = answers(page)["A shuffle tracker takes"]
    tracked_shoes_an_hour = 72 / (pb.simulate(10**4, seed=1).coups / 10**4) * 7 / 8
    expected = pb.track(rules, 1000, seed=1).win_per_shoe.value * tracked_shoes_an_hour * 100
    assert 400 < number(figure) == pytest.approx(expected, rel=0.005)
    assert "An hour's result has" not in html.unescape(page.html)


def test_a_procedure_that_can_change_the_odds_is_refused():
    procedure = pb.shuffles.Procedure([pb.shuffles.Riffle(2)], start="new")
    with pytest.raises(ValueError, match=r"report rests on a perfect shuffle.*can change the odds.*track"):
        pb.report("tie", pb.Rules(shuffle=procedure))


@pytest.mark.slow
def test_a_wash_is_a_perfect_shuffle():
    washed = pb.Rules(decks=2, shuffle=pb.shuffles.Procedure([pb.shuffles.Wash()]))
    pages = [pb.report("dragon7", rules, shoes=1000, seed=1) for rules in (washed, pb.Rules(decks=2))]
    assert answers(pages[0]) == answers(pages[1])


@pytest.mark.slow
@pytest.mark.parametrize(
    "wins, chance",
    [(lambda c: c.player_ranks[:, 0] == pb.Rank.KING, 1 / 13), (lambda c: c.player_cards[:, 0] % 4 == 0, 1 / 4)],
)
def test_a_glimpse_shows_the_cards_rank_and_suit(wins, chance):
    bet = pb.Bet("first card", lambda c: np.where(wins(c), 2, -1), "opening")
    figure, _ = answers(pb.report(bet, pb.Rules(decks=1), shoes=10, seed=1))["A glimpse of the first card is worth"]
    assert number(figure) == pytest.approx(chance * 2 * 100 * 72, rel=0.001)


@pytest.mark.slow
def test_a_glimpse_is_bet_on_every_bet_that_the_card_favours():
    bets, rules = ["player", "small"], pb.Rules(decks=2)
    every = sum(pb.known_cards(bets=[bet], rules=rules).edge for bet in bets)
    assert every > 1.1 * pb.known_cards(bets=bets, rules=rules).edge  # which is the best one bet's
    figure, _ = answers(pb.report(bets, rules, shoes=10, seed=1))["A glimpse of the first card is worth"]
    assert number(figure) == pytest.approx(every * 100 * 72, rel=0.005)


def test_a_charts_bars_are_the_confidence_intervals():
    win = pb.perfect_play("dragon7", 40, seed=1).win_per_shoe
    values, bars = with_bars([Total.of([win]), Total.of([pb.Estimate(1, np.inf)])])
    assert (values[0] - bars[0, 0], values[0] + bars[1, 0]) == pytest.approx(win.confidence_interval())
    assert np.isnan(bars[:, 1]).all()


def test_the_trigger_is_on_its_chart(table):
    picture = base64.b64decode(re.findall('base64,([^"]*)', table.html)[1]).decode()
    assert "The trigger, +4" in picture
    across = re.search(r'"M ([\d.-]+) [^"]*" clip-path[^>]*stroke-dasharray', picture)[1]
    left, width = re.search(r'<rect x="([\d.]+)" y="[\d.]+" width="([\d.]+)"', picture).groups()
    assert 0 < float(across) - float(left) < float(width)


@pytest.mark.slow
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
    assert "A shuffle tracker takes" in report.html


def test_a_bet_that_cannot_be_written_out_is_asked_for():
    bet = pb.Bet("third", lambda c: np.where(c.player_values[:, 2] == 9, 20, -1), "cards")
    report = pb.report(bet, pb.Rules(decks=1), seed=1)
    assert "once bet is supplied" in report.html
    assert ">a win of 20<" in report.html
    assert [figure for figure, _ in answers(report).values()][1:] == ["Not measured"] * 3
    assert repeated(report, bet=bet) == report


@pytest.mark.slow
@pytest.mark.parametrize(
    "bet, rules, says",
    [
        ("player_pair", pb.Rules(decks=1), ["no linear count", "</b>Perfect play takes"]),
        ("banker", pb.Rules(cut_card=(10, 20), max_coups=1), ["at random", "<b>Nothing</b>", "<b>None needed</b>"]),
        ("perfect_pair", None, ["13.0294%", "depends on suits", "not a sign of safety"]),
        (pb.bets.tie(12), pb.Rules(decks=2), ["The house loses", "no edge on Tie (pays 12)", "<b>None is enough</b>"]),
    ],
)
def test_it_gives_what_it_can(bet, rules, says):
    page = pb.report(bet, rules, shoes=500, seed=1).html
    assert [words for words in says if words not in page] == []


def test_a_bet_with_no_exact_odds_is_simulated():
    late = pb.Bet("late", lambda c: np.where(c.coup > 60, 2, -1), "cards")
    page = pb.report(late, shoes=50, seed=1).html
    assert f">{pb.simulate(50, bets=[late], seed=1).house_edge('late'):.2%}<" in page
    assert "It is simulated, and its 95% confidence interval" in page


@pytest.mark.slow
def test_the_headlines_of_a_random_cut_are_its_own():
    rules = pb.Rules(cut_card=(14, 104))
    page = pb.report("dragon7", rules, shoes=10**4, seed=1).html
    study = pb.count("dragon7", DRAGON_TAGS, 10**4, rules, seed=1)
    assert f"<b>{study.at(study.best_trigger).win_per_shoe}</b>Counter" in page
    assert f"<b>{pb.perfect_play('dragon7', 1000, rules, seed=1).win_per_shoe}</b>Perfect" in page
    assert "with 14 to 104 cards behind" in page


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ({"bet": []}, "at least one bet"),
        ({"bet": ["tie", "dragon"]}, "Did you mean 'dragon7'"),
        ({"limits": (25, None)}, "both a minimum and a maximum"),
        ({"limits": (100, 25)}, "minimum, maximum"),
        ({"coups_per_hour": 0}, "coups_per_hour"),
    ],
)
def test_what_is_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        pb.report(**{"bet": "tie"} | arguments)


@pytest.mark.slow
def test_the_command(command, tmp_path):
    command("report", "player_pair", "ox6:45", "--limits", "5-50", "--coups-per-hour", 40, "--shoes", 200, "--seed", 1)
    report = pb.report(["player_pair", pb.bets.ox6(45)], limits=(5, 50), coups_per_hour=40, shoes=200, seed=1)
    assert (tmp_path / "player_pair_ox6_45.html").read_text("utf-8") == report.html


def test_the_example():
    example = doctest.DocTestParser().get_doctest(pb.report.__doc__, {}, "", None, 0)
    assert doctest.DocTestRunner().run(example) == (0, 3)
