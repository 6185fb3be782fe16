"""Was this winner lucky?"""

import json
import math
import pickle
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import puntobanco as pb
from helpers import DATA, ROOT
from wager_logs import RULES, dragon_is_favoured, martingale, p_values, page_of, sheet

ODDS = pb.exact(RULES)
SMALL = (
    'Shoe,Hand,Winner,Bet,Amount\n1,1,B,Banker,"$2,000"\n1,2,T,Player,$300\n1,2,T,Tie,$50\n1,3,B,,\n1,4,B,Player,$25\n'
)


@pytest.fixture
def review(tmp_path):
    def save_and_review(content, rules=RULES, **arguments):
        (tmp_path / "bets.csv").write_text(content, "utf-8")
        return pb.review(pb.read(tmp_path / "bets.csv"), rules, **arguments)

    return save_and_review


def test_the_money_of_a_few_wagers_by_hand(review):
    found = review(SMALL)
    player, banker, tie = (ODDS.probability(bet) for bet in ("player", "banker", "tie"))
    coups = [
        {-2000: player, 1900: banker, 0: tie},
        {250: player, -350: banker, 400: tie},
        {25: player, -25: banker, 0: tie},
    ]
    totals = {0: Fraction(1)}
    for coup in coups:
        before, totals = totals, Counter()
        for total, chance in before.items():
            totals.update({total + won: chance * odds for won, odds in coup.items()})
    mean = sum(total * chance for total, chance in totals.items())
    assert (found.staked, found.won, found.wagers, found.coups, found.edge) == (2375, 2275, 4, 3, None)
    assert found.theoretical == pytest.approx(mean)
    assert found.sd**2 == pytest.approx(sum((total - mean) ** 2 * chance for total, chance in totals.items()))
    assert found.luck == pytest.approx(sum(chance for total, chance in totals.items() if total >= 2275))
    assert (found.passed, found.detectable_edge, set(found.untested)) == (True, math.inf, {"counting", "next cards"})
    assert "too few coups" in str(found)
    wide = "Sabot;Jugada;Ganador;Apuesta empate;Apuesta banca;Apuesta punto\n"
    wide += "1;1;B;;2.000,00 €;\n1;2;E;50 €;;300 €\n1;4;B;;;25 €"
    assert review(wide) == found == pickle.loads(pickle.dumps(found))


@pytest.mark.slow
@pytest.mark.parametrize(
    "stakes",
    [
        {"banker": 100, "player": 40, "dragon7": 25, "lucky6": 5},
        {"banker": 20, "tiger_pair": 5, "player_pair": 3},
        {"perfect_pair": 2, "either_pair": 3},
    ],
    ids=str,
)
def test_bets_that_share_a_coup_have_the_odds_of_their_sum(review, stakes):
    coups = pb.deal(1, RULES, seed=1)
    found, whole = (
        review(sheet(coups, "suits", **stakes)),
        sum(n * getattr(pb.bets, bet)() for bet, n in stakes.items()),
    )
    if "perfect_pair" in stakes:  # which as an opening needs no long sum
        perfect = pb.bets.perfect_pair().pays
        whole = pb.Bet("both", lambda c: 2 * perfect(c) + np.where(c.player_pair | c.banker_pair, 15, -3), "opening")
    rows = ODDS.paytable(whole)
    mean = sum(row.expected_return for row in rows)
    variance = sum(row.probability * (row.payout - mean) ** 2 for row in rows)
    assert found.won == pytest.approx(whole.pays(coups).sum())
    assert (found.theoretical, found.sd**2) == pytest.approx((len(coups) * mean, len(coups) * variance), rel=1e-9)


def test_a_bet_that_is_not_listed_is_priced_with_the_others(review):
    content = sheet(pb.deal(1, RULES, seed=1), "suits", banker=10, own=3)
    found, plain = (
        review(content, bets={"own": pb.Bet("own", pb.bets.lucky6().pays, sees)}) for sees in ("suited", "outcome")
    )
    assert (found.won, found.sd, found.luck) == pytest.approx((plain.won, plain.sd, plain.luck))
    assert "stakes on own" in found.untested


@pytest.mark.parametrize("hits, coups", [(0, 100), (1, 100), (3, 100), (8, 100), (40, 100), (9, 9), (290, 10_000)])
def test_luck_in_the_tail_of_long_odds(review, hits, coups):
    lines = ["B,K 6,K 2 5,25"] * hits + ["P,K 9,K 2,25"] * (coups - hits) + ["T,K 9,K 9,"]  # so ties are recorded
    content = "coup,winner,player cards,banker cards,dragon 7 bet\n"
    content += "\n".join(f"{number},{line}" for number, line in enumerate(lines, 1))
    expected = stats.binom.sf(hits - 1, coups, float(ODDS.probability("dragon7")))
    assert review(content).luck == pytest.approx(expected, rel=1e-6, abs=0)


@pytest.mark.parametrize("coups", [12, 1500])
def test_luck_of_stakes_that_all_differ(review, coups):
    """Against sampling in which ties are made likelier, and weighted back."""
    random, chance = np.random.default_rng(coups), float(ODDS.probability("tie"))
    stakes, likelier = random.uniform(1, 999, coups).round(5), chance + 1.1 / math.sqrt(coups)
    ties = random.random((1001, coups)) < likelier
    wins = np.where(ties, 8, -1) @ stakes
    seen = np.argsort(wins)[500]
    hits = ties.sum(axis=1)
    weights = (wins >= wins[seen]) * np.exp(
        stats.binom.logpmf(hits, coups, chance) - stats.binom.logpmf(hits, coups, likelier)
    )
    lines = (f"{'BT'[int(tie)]},{stake:.5f}" for tie, stake in zip(ties[seen], stakes, strict=True))
    found = review("\n".join(["winner,tie bet", *lines]))
    assert found.luck < 0.05
    assert found.luck == pytest.approx(weights.mean(), abs=4 * stats.sem(weights))


@pytest.mark.slow
def test_honest_bettors_pass(review):
    """At the level 0.2, each test's p is at most that often below it."""
    runs, low = 20, Counter()
    for seed in range(runs):
        coups = pb.deal(3, RULES, seed=seed)
        after_a_banker = np.roll(coups.winner == pb.Winner.BANKER, 1) & (coups.coup > 0)
        found = review(sheet(coups, player=martingale(coups), dragon7=after_a_banker * (1 + coups.coup // 20)))
        low.update(name for name, p in p_values(found).items() if p < 0.2)
    assert max(low.values()) < 0.2 * runs + 3 * math.sqrt(runs * 0.2 * 0.8)
    assert low["counting"] > 0


@pytest.mark.parametrize("cards", ["ranks", "values"])
def test_a_dragon_counter_is_found(review, cards):
    coups = pb.deal(30, RULES, seed=3)
    high = dragon_is_favoured(coups)
    found = review(sheet(coups, cards, banker=100, dragon7=25 * high))
    unseen = coups.unseen + np.repeat(32 - coups.unseen[coups.coup == 0], np.bincount(coups.shoe), axis=0)  # no burn
    expected = 100 * pb.expectation("banker", unseen).sum() + 25 * pb.expectation("dragon7", unseen[high]).sum()
    assert [name for name, p in p_values(found).items() if p < 0.003] == ["counting"]
    assert not found.passed
    assert found.edge == pytest.approx(expected / found.staked)
    assert found.by_bet[1]["edge"] == pytest.approx(pb.expectation("dragon7", unseen[high]).mean())


def test_a_bettor_who_knows_the_first_card_is_found(review):
    coups = pb.deal(10, RULES, seed=4)
    high = coups.player_values[:, 0] >= 6
    found = review(sheet(coups, player=10 * high, banker=10 * ~high))
    assert p_values(found)["next cards"] < 1e-20
    assert "player's first card" in found.tests[-1].description
    assert found.edge == pytest.approx(0.067647, abs=4 * 0.06 / math.sqrt(len(coups)))  # 0.06 is its SD by first card
    assert "evidence" in str(found)


def test_rare_glimpses_under_cover_are_found(review):
    coups = pb.deal(10, RULES, seed=4)
    high = (coups.player_values[:, 0] >= 6) & (coups.coup % 5 == 0)
    assert p_values(review(sheet(coups, player=10 * high, banker=10 * ~high)))["next cards"] < 1e-4


@pytest.mark.slow
def test_the_edge_that_the_winnings_can_show(review):
    coups, random = 2000, np.random.default_rng(5)

    def played(edge):
        winners = random.choice([*"PBT"], coups, p=[0.4525 + edge / 2, 0.4525 - edge / 2, 0.095])
        return review("\n".join(["winner,player bet", *(f"{winner},5" for winner in winners)]))

    edge = played(0).detectable_edge
    assert sum(not played(edge).passed for _ in range(30)) >= 0.8 * 30 - 3 * math.sqrt(30 * 0.8 * 0.2)
    assert sum(not played(edge / 2).passed for _ in range(30)) < 15


def test_cards_that_cannot_be_trusted_are_not_tested(review):
    coups = pb.deal(8, RULES, seed=6)
    found = review(sheet(coups, "sorted", player=10))
    assert (found.passed, found.untested) == (True, {"next cards": "hands are not recorded in the order of dealing"})
    found = review(sheet(coups, player=10), pb.Rules(decks=6))
    assert (found.edge, list(p_values(found))) == (None, ["winnings"])
    assert "decks=6" in found.untested["the cards of 8 shoes"]


def test_bets_by_the_files_names(review):
    content = "coup,winner,player cards,banker cards,bet,stake\n"
    content += "1,B,K 6,K 2 5,Banca,10\n1,B,K 6,K 2 5,<b>Dragón\x1b,2\n"
    with pytest.raises(ValueError, match='line 3.*not a known bet.*bets={"<b>Dragón'):
        review(content)
    assert review(content, bets={"<b>dragon": "dragon7"}).won == 89.5
    assert review(content, bets={"<b>Dragón": None, "Banca": pb.bets.banker(pays=1)}).won == 10
    with pytest.raises(ValueError, match="'Bankr'.*no wager.*'banker'"):
        review(content, bets={"<b>Dragón": None, "Bankr": pb.bets.banker(pays=1)})
    own = review(content, bets={"<b>Dragón": pb.Bet("<script>\x1b", pb.bets.tie().pays)})
    assert "\x1b" not in str(own)
    assert "<script>" not in page_of(own)


@pytest.mark.parametrize(
    "content, rules, message",
    [
        ("winner,dragon 7 bet\nP,5\nB,5\n", None, "line 3.*'dragon7' cannot be settled without the cards.*bets="),
        ("winner,banker bet\nT,5\nB,5\n", pb.Rules(variant="ez"), "line 3.*cannot be settled"),
        ("winner,player pair bet\nP,5\n", None, "line 2.*cannot be settled"),
        ("winner,p cards,b cards,perfect pair bet\nP,Ks 9s,Kh 2h,5\nP,K 9,K 2,5\n", None, "line 3.*suits"),
        ("winner,p cards,b cards,player pair bet\nB,0 0,4 4,5\n", None, "line 2.*ranks"),
        ("winner,p cards,b cards,banker bet\nB,K 9,K 2,5\n", None, "line 2.*does not match the cards"),
        ("winner,player total,banker total,banker bet\nB,9,2,5\n", None, "line 2.*does not match the totals"),
        ("winner,player total,banker total,banker bet\nB,2,9,5\nB,2,10,5\n", None, "line 3.*does not match the totals"),
        ("winner,player total,banker total,banker bet\nP,17,2,5\n", None, "line 2.*does not match the totals"),
        ("winner,banker bet\nB,1.500\n", None, "line 2.*decimal="),
        ('[{"winner": "B", "bet": "?x", "stake": 5}]', None, "record 1.*not a known bet"),
        ("BPPT\n", None, "no wagers.*columns="),
    ],
)
def test_nothing_is_guessed(review, content, rules, message):
    with pytest.raises(ValueError, match=message):
        review(content, rules)


def test_totals_settle_what_they_can(review):
    content = "winner,player total,banker total,banker bet,tie on 6 bet\nB,2,6,10,1\nT,6,6,10,1\n"
    assert review(content, pb.Rules(variant="half_on_six")).won == 5 - 1 + 45


@pytest.mark.parametrize("has_only_moments", [False, True])
def test_the_plot_keeps_to_what_can_be_won(review, has_only_moments):
    coups = pb.deal(1, RULES, seed=2)
    found = review(sheet(coups, dragon7=10))
    if has_only_moments:  # Version 1.1 pickled the same review without the odds of each coup.
        found = pickle.loads((DATA / "review_1_1.pickle").read_bytes())
    axes = pickle.loads(pickle.dumps(found)).plot().axes[0]
    assert axes.lines[-1].get_ydata()[-1] == found.won
    band = axes.collections[-1].get_paths()[0].vertices
    hits = stats.binom.ppf([0.025, 0.975], len(coups), float(ODDS.probability("dragon7")))
    assert np.unique(band[band[:, 0] == len(coups), 1]) == pytest.approx(
        10 * (41 * hits - len(coups)), abs=10 if has_only_moments else 1e-6
    )
    assert (band[:, 1] >= -10 * band[:, 0]).all()


def test_the_bands_of_stakes_that_vary_are_their_quantiles(review):
    coups = pb.deal(2, RULES, seed=2)
    stakes = np.random.default_rng(2).choice([500, 25, 100], len(coups))
    band = review(sheet(coups, banker=stakes, dragon7=20)).plot().axes[0].collections[-1].get_paths()[0].vertices
    runs = Counter(stakes.tolist()).items()
    win = sum(pb.winnings(stake * pb.bets.banker() + 20 * pb.bets.dragon7(), n, rules=RULES) for stake, n in runs)
    ends = np.unique(band[band[:, 0] == len(coups), 1])
    assert ends == pytest.approx([win.quantile(0.025), win.quantile(0.975)], abs=win.std / 100)


@pytest.mark.slow
@pytest.mark.parametrize("with_the_banker", [False, True])
def test_the_bands_of_a_long_shot_at_many_stakes_hold_honest_bettors(review, with_the_banker):
    coups = pb.deal(4, RULES, seed=2)
    generator = np.random.default_rng(2)
    stakes = generator.integers(100, 500, len(coups))
    on_the_banker = {"banker": 500} if with_the_banker else {}
    wide, narrow = review(sheet(coups, dragon7=stakes, **on_the_banker)).plot().axes[0].collections

    dealt = pb.deal(1000, RULES, seed=3)
    drawn = generator.integers(len(dealt), size=(20_000, len(coups)))
    wins = stakes * pb.bets.dragon7().pays(dealt)[drawn]
    if with_the_banker:
        wins += 500 * pb.bets.banker().pays(dealt)[drawn]
    running = wins.cumsum(axis=1)

    for band, shares in (wide, [0.001, 0.999]), (narrow, [0.025, 0.975]):
        outline = band.get_paths()[0].vertices
        for played in range(50, len(coups), 10):
            honest = running[:, played - 1]
            ends = np.unique(outline[outline[:, 0] == played, 1])
            assert ends == pytest.approx(np.quantile(honest, shares), abs=0.4 * honest.std())


def test_the_command(command, tmp_path):
    (tmp_path / "bets.csv").write_text(SMALL.replace("Tie", "Égalité x"), "utf-8")
    assert "--bet 'Égalité x=dragon7'" in command("review", "bets.csv", status=2).stderr
    printed = json.loads(command("review", "bets.csv", "--bet", "Égalité x=tie", "--json", "--out", "a.html").stdout)
    stored = json.loads((DATA / "review_v1.json").read_text("utf-8"))
    same = json.loads(json.dumps(stored), parse_float=lambda text: pytest.approx(float(text)))
    assert {name: printed[name] for name in stored} == same
    described = "".join((ROOT / "docs" / page).read_text("utf-8") for page in ("formats.md", "review.md"))
    assert [name for name in printed if f"`{name}`" not in described] == []
    assert "2,275.00" in (tmp_path / "a.html").read_text("utf-8")
    (tmp_path / "ties.csv").write_text("winner,tie bet\n" + "T,5\n" * 9)
    assert "FAILED" in command("review", "ties.csv", status=1).stdout
