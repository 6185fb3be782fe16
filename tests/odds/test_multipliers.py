"""`bets.Multipliers`: its arguments, its exact odds, and what refuses it. test_multiplier_draws.py has the draws."""

import copy
import pickle
import pickletools
from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations, product
from math import comb, prod

import numpy as np
import pytest

import puntobanco as pb
from puntobanco._odds.joint import covariance
from puntobanco._odds.payoff import payoff_of

Multipliers = pb.bets.Multipliers
TREE = Multipliers(cards=8, chances={2: 0.938, 3: 0.062}, fee=0.2)


@pytest.mark.parametrize(
    "bet, returned, sd",
    [
        (TREE.player(), 0.988872, 1.2870),
        (TREE.banker(), 0.987406, 1.2519),
        (TREE.tie(pays=5), 0.927817, 4.5619),
        (TREE.player_pair(pays=10), 0.925274, 4.5331),
        (TREE.banker_pair(pays=10), 0.925274, 4.5331),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_the_known_returns_and_sds(bet, returned, sd):
    odds = pb.exact()
    assert float(1 - odds.house_edge(bet) / Fraction(6, 5)) == pytest.approx(returned, abs=5e-7)
    assert odds.std(bet) == pytest.approx(sd, abs=5e-5)


def test_a_par_sheet_has_every_prize_and_counts_the_fee():
    sheet = pb.par_sheet(TREE.player())
    frame = sheet.to_pandas()
    products = [27, 18, 12, 9, 8, 6, 4, 3, 2, 1]
    assert frame.payout.tolist() == pytest.approx([*(product - 0.2 for product in products), -0.2, -1.2])
    assert frame.label[0] == "the player wins, multiplied by 27"
    assert frame.label.tolist()[-3:] == ["the player wins, with no multiplier", "a tie", "anything else"]
    assert frame.probability.sum() == pytest.approx(1)
    assert "return to player 98.8872% of 1.2 units" in str(sheet)
    assert "net of any fee" in str(sheet)
    assert "fee" not in str(pb.par_sheet("player"))
    assert pb.exact().return_to_player(TREE.player()) == pytest.approx(0.988872, abs=5e-7)
    assert str(pickle.loads(pickle.dumps(sheet))) == str(sheet)


def test_a_par_sheet_says_which_game_a_bet_is_on():
    sheet = pb.par_sheet(TREE.player() + TREE.tie())
    assert str(sheet).count("the game Multipliers(cards=8, chances={2: 0.938, 3: 0.062}, fee=0.2).") == 1


def test_a_push_nets_minus_the_fee():
    tie = pb.exact().probability("tie")
    for bet, fee, put_down in [(TREE.player(), 1, 6), (-2 * TREE.banker(), -2, 12)]:
        payoff = payoff_of(bet, pb.Rules())
        assert (payoff.fee, payoff.put_down) == (Fraction(fee, 5), Fraction(put_down, 5))
        assert payoff.chance_of_push(payoff.off_the_top) == tie


@pytest.mark.parametrize("rules", [pb.Rules(commission=0.04, decks=1), pb.Rules(variant="ez")])
def test_with_no_cards_drawn_and_no_fee_the_bets_are_the_usual_ones(rules):
    plain = Multipliers(0, {5: 1})
    odds = pb.exact(rules)
    assert odds.paytable(plain.banker()) == odds.paytable("banker")
    assert odds.paytable(plain.tie(8)) == odds.paytable("tie")


# Against brute force, on a shoe that is small enough to deal in every order

SMALL = Multipliers({1: 0.25, 2: 0.75}, {1.5: Fraction(2, 3), 4: Fraction(1, 3)}, fee=0.1)
SHOE = ["2h", "2h", "2h", "2s", "Kd", "Kd", "4c"]


def draws_by_brute_force():
    """The chance of each draw of SMALL, as far as it falls on the cards of SHOE."""
    deck = [*set(SHOE), *range(52 - len(set(SHOE)))]
    chances = Counter()
    for count, chance in (1, Fraction(1, 4)), (2, Fraction(3, 4)):
        for cards in combinations(deck, count):
            for thirds in product([Fraction(3, 2), Fraction(3, 2), 4], repeat=count):
                on_the_shoe = frozenset((card, m) for card, m in zip(cards, thirds, strict=True) if card in SHOE)
                chances[on_the_shoe] += chance / comb(52, count) / 3**count
    return [(dict(draw), chance) for draw, chance in chances.items()]


def net_wins(cards, coup, draw):
    player = [cards[0], cards[1], *(cards[4:5] if coup.player_drew else [])]
    banker = [cards[2], cards[3], *([cards[4 + coup.player_drew]] if coup.banker_drew else [])]
    of_player, of_banker, of_pair = (prod(draw.get(card, 1) for card in hand) for hand in (player, banker, banker[:2]))
    wins = {
        "player": [of_player, -1, 0][coup.winner],
        "banker": [-1, of_banker - Fraction(1, 20), 0][coup.winner],
        "tie": [-1, -1, 5 * of_player * of_banker][coup.winner],
        "pair": 10 * of_pair if coup.banker_pair else -1,
    }
    return {name: win - Fraction(1, 10) for name, win in wins.items()}


@pytest.fixture(scope="module")
def every_case():
    """The six cards, the coup, what each bet nets, and a weight."""
    draws = draws_by_brute_force()
    cases = []
    for cards, orders in Counter(permutations(SHOE, 6)).items():
        coup = pb.coup(list(cards))
        cases += [(cards, coup, net_wins(cards, coup, draw), orders * chance) for draw, chance in draws]
    return cases


def law_of(cases, net, fits=lambda cards, coup: True):
    weights = Counter()
    for cards, coup, wins, weight in cases:
        if fits(cards, coup):
            weights[net(cards, coup, wins)] += weight
    total = weights.total()
    return {payout: weight / total for payout, weight in weights.items()}


def exact_law(bet, **keywords):
    return {row.payout: row.probability for row in pb.exact(remaining=SHOE, **keywords).paytable(bet)}


@pytest.mark.slow
@pytest.mark.parametrize(
    "name, bet",
    [("player", SMALL.player()), ("banker", SMALL.banker()), ("tie", SMALL.tie()), ("pair", SMALL.banker_pair())],
)
def test_a_bet_matches_brute_force(every_case, name, bet):
    assert exact_law(bet) == law_of(every_case, lambda cards, coup, wins: wins[name])


def test_a_sum_shares_the_draw(every_case):
    def net(cards, coup, wins):
        return 2 * wins["banker"] + wins["tie"] - wins["pair"] + Fraction(1, 2) * (11 if coup.player_pair else -1)

    bet = 2 * SMALL.banker() + SMALL.tie() - SMALL.banker_pair() + 0.5 * pb.bets.player_pair()
    assert exact_law(bet) == law_of(every_case, net)


def test_a_sum_with_a_bet_on_suits(every_case):
    def net(cards, coup, wins):
        return wins["tie"] + wins["banker"] + (25 if cards[0] == cards[1] or cards[2] == cards[3] else -1)

    assert exact_law(SMALL.tie() + pb.bets.perfect_pair() + SMALL.banker()) == law_of(every_case, net)


@pytest.mark.parametrize(
    "given, fits",
    [
        (["2h", None, "2"], lambda cards, coup: cards[0] == "2h" and cards[2][0] == "2"),
        ([None] * 4 + ["2h Kd", "2s 2h"], lambda cards, coup: cards[4] in ("2h", "Kd") and cards[5][0] == "2"),
        (lambda c: c.banker_pair, lambda cards, coup: coup.banker_pair),
    ],
    ids=["opening", "third cards", "condition"],
)
def test_what_is_given(every_case, given, fits):
    expected = law_of(every_case, lambda cards, coup, wins: wins["banker"] + wins["tie"], fits)
    assert exact_law(SMALL.banker() + SMALL.tie(), given=given) == expected


def test_equal_games_share_a_draw_and_others_do_not():
    odds = pb.exact(remaining=SHOE)
    dearer = Multipliers(8, {3: Fraction(31, 500), 2: 1 - 0.062}, fee=0.25)
    assert [row.payout for row in odds.paytable(TREE.banker() - dearer.banker())] == [Fraction(1, 20)]

    # In a shoe of one card, every coup is a tie of six copies of it.
    ties = pb.exact(remaining=["Kh"] * 6).paytable(Multipliers(26, {2: 1}).tie(1) + Multipliers(13, {3: 1}).tie(1))
    chances = {64 + 729: Fraction(1, 8), 1 + 729: Fraction(1, 8), 64 + 1: Fraction(3, 8), 2: Fraction(3, 8)}
    assert {row.payout: row.probability for row in ties} == chances


@pytest.mark.slow
def test_an_effect_of_removal_is_the_mean_over_a_ranks_cards():
    counts = [2] * 52
    effect = pb.exact(counts=counts).effects_of_removal(TREE.player_pair())[0]
    after = pb.exact(counts=[1, *counts[1:]]).house_edge(TREE.player_pair())
    assert effect == float(pb.exact(counts=counts).house_edge(TREE.player_pair()) - after)


def test_covariance():
    one, other = (payoff_of(bet, pb.Rules()) for bet in (TREE.player(), 2 * TREE.player()))
    assert covariance(one, other) == pytest.approx(2 * 1.2870**2, rel=1e-4)


def test_winnings_and_ruin_have_the_prizes_and_the_fee():
    bet = TREE.player()
    rows = pb.exact().paytable(bet)
    win = pb.winnings(bet, coups=2, stake=10)
    assert win.at_least(536) == pytest.approx(float(rows[0].probability ** 2), rel=1e-6)
    assert win.quantile(0.01) == -24
    assert pb.ruin(bet, bankroll=1.1, coups=1) == 1
    assert pb.ruin(bet, bankroll=1.2, coups=1) == pytest.approx(float(1 - pb.exact().probability("player")))


@pytest.mark.slow
def test_a_report_has_the_exact_figures_and_says_what_it_leaves_out(tmp_path):
    pb.report(TREE.player(), shoes=100, seed=1).save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    for words in "1.3353%", "1.2870", "the player wins, multiplied by 27", "they do not simulate this bet":
        assert words in page


# Arguments


@pytest.mark.parametrize(
    "arguments, error, words",
    [
        ((8, {2: 0.9, 3: 0.05}), ValueError, "chances must have chances that add up to 1, and they add up to 0.95"),
        (({1: 0.5, 2: 0.6}, {2: 1}), ValueError, "cards must have chances that add up to 1"),
        ((8, {}), ValueError, "add up to 0"),
        ((8, {2: 1.5, 3: -0.5}), ValueError, "from 0 to 1"),
        ((8, {2: float("nan")}), ValueError, "finite"),
        ((8, {2: 0.12345678912, 3: 0.87654321088}), ValueError, "nine decimals"),
        ((8, {0: 1}), ValueError, "each multiplier"),
        ((8, {"2": 1}), TypeError, "each multiplier"),
        ((8, [2, 3]), TypeError, "dict"),
        ((8, dict.fromkeys(range(1, 21), 0.05)), ValueError, "limit is 16"),
        ((53, {2: 1}), ValueError, "from 0 to 52"),
        ((1.5, {2: 1}), ValueError, "whole number"),
        (("8", {2: 1}), TypeError, "cards"),
        ((8, {2: 1}, -0.2), ValueError, "fee"),
    ],
)
def test_bad_arguments(arguments, error, words):
    with pytest.raises(error, match=words) as raised:
        Multipliers(*arguments)
    assert isinstance(raised.value, pb.Error)
    assert raised.value.argument in ("cards", "chances", "fee")


def test_bad_pays():
    with pytest.raises(ValueError, match="pays must be above 0"):
        TREE.tie(0)
    with pytest.raises(ValueError, match=r"limit is 10\*\*12"):
        Multipliers(8, {100: 1}).tie()


def test_floats_are_read_as_they_were_meant():
    thirds = Multipliers(np.int64(2), {2: 1 / 3, 3: 1 / 3, 5: np.float64(1 / 3), 9: 0}, fee=0.1 + 0.2)
    assert repr(thirds) == "Multipliers(cards=2, chances={2: 1/3, 3: 1/3, 5: 1/3}, fee=0.3)"
    assert eval(repr(SMALL)) == SMALL


def test_a_bet_is_a_value_and_its_pickle_names_nothing_private():
    for value in TREE, TREE.tie(6), TREE.player():
        assert pickle.loads(pickle.dumps(value)) == copy.deepcopy(value) == value
    assert len({TREE.tie(), TREE.tie(5), TREE.tie(6), SMALL.tie()}) == 3
    pickled = pickle.dumps(TREE.tie() + 2 * TREE.player())
    assert not [text for _, text, _ in pickletools.genops(pickled) if str(text).startswith("puntobanco._")]


# Refusals

BET = TREE.player()
WAGERS = {"shoe": [1, 1], "winner": ["P", "B"], "bet": ["tree", "tree"], "stake": [10, 10]}
REFUSERS = {
    "count": lambda: pb.count(BET, [1] * 13, 10),
    "perfect play": lambda: pb.perfect_play(BET, 10),
    "expectation": lambda: pb.expectation(BET, [[32] * 13]),
    "track": lambda: pb.track(pb.Rules(shuffle=pb.shuffles.Procedure([pb.shuffles.Riffle()])), 10, bets=[BET]),
    "a tally": lambda: pb.simulate(10, seed=1).house_edge(BET),
    "a review": lambda: pb.review(pytest.importorskip("pandas").DataFrame(WAGERS), bets={"tree": BET}),
    "a table": lambda: pb.Table(bets=[BET]),
    "one coup": lambda: BET.pays(pb.coup("9h 9s Kd 2c 3c 4c")),
    "given shoes": lambda: (BET + pb.bets.tie()).pays(pb.play(pb.shuffle(1, seed=1), seed=1)),
    "a function": lambda: pb.simulate(10, bets=[pb.Bet("mine", lambda c: BET.pays(c), "cards")]),
}


@pytest.mark.parametrize("use", REFUSERS.values(), ids=REFUSERS)
def test_what_cannot_draw_the_multipliers_refuses(use):
    with pytest.raises(ValueError, match=r"'multiplied player'.*multipliers") as raised:
        use()
    assert isinstance(raised.value, pb.Error)


def test_a_shoe_without_suits_and_a_halved_win_are_refused():
    with pytest.raises(ValueError, match="needs suits"):
        pb.exact(removed="5 5 K").house_edge(BET)
    with pytest.raises(ValueError, match="half_on_six"):
        pb.exact(pb.Rules(variant="half_on_six")).house_edge(TREE.banker())
