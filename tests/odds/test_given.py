"""Exact odds of bets on suits, and given what is known, against every order of small shoes and published figures."""

import itertools
import pickle
import random
from collections import Counter
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

import puntobanco as pb
from helpers import DRAGON_TAGS
from puntobanco import reference
from puntobanco._odds.payoff import payoff_of
from puntobanco._run.progress import Meter

# With ranks and suits missing, and cards repeated: naturals, stands and every kind of draw.
SHOES = [(0, 2, 2, 17, 22, 37, 42, 50), (6, 6, 7, 13, 26, 30, 38, 47)]


def in_order(suits):
    return [list(dict.fromkeys(suits)).index(suit) for suit in suits]


def mixed(numbers):
    """Pays nearly every list of numbers differently."""
    return sum((place + 2) ** 2 * (number + 1) for place, number in enumerate(numbers)) % 23 - 1


def padded(coup, of_cards):
    """Six numbers, with -1 where there is no third card."""
    numbers = iter(of_cards([*coup.player, *coup.banker]))
    return [next(numbers) if i < len(hand) else -1 for hand in (coup.player, coup.banker) for i in range(3)]


def suits(cards):
    return [card % 4 for card in cards]


def ranks(cards):
    return [card // 4 for card in cards]


def reading(sees, *columns):
    def pays(c):
        return mixed(
            [
                place
                for name in columns
                for place in np.where(getattr(c, name) == 255, -1, getattr(c, name).astype(int)).T
            ]
        )

    return pb.Bet(" ".join(columns), pays, sees)


def renamed_cards(cards):
    return [card // 4 * 4 + suit for card, suit in zip(cards, in_order(suits(cards)), strict=True)]


# Each bet, and what it pays on one of the reference's coups.
BETS = [
    (reading("suited", "player_suits", "banker_suits"), lambda k: mixed(padded(k, lambda c: in_order(suits(c))))),
    (reading("suited", "banker_cards"), lambda k: mixed(padded(k, renamed_cards)[3:])),
    (reading("cards", "player_cards", "banker_cards"), lambda k: mixed(padded(k, list))),
    (reading("cards", "banker_suits"), lambda k: mixed(padded(k, suits)[3:])),
    (reading("ranks", "player_ranks", "banker_ranks"), lambda k: mixed(padded(k, ranks))),
    (reading("opening", "player_ranks", "banker_ranks"), lambda k: mixed(ranks(k.player[:2] + k.banker[:2]))),
    (reading("opening", "banker_cards"), lambda k: mixed(k.banker[:2])),
]


@cache
def priced(bet):
    """What `Odds` prices a bet with, kept so that each bet is listed only once."""

    return payoff_of(bet, pb.Rules()).distributions


@cache
def orders(shoe, deal="pairs"):
    by_hand = [0, 2, 1, 3, 4, 5] if deal == "alternate" else range(6)
    counted = Counter(itertools.permutations(shoe, 6))
    return [(order, reference.play_coup(order[i] for i in by_hand), times) for order, times in counted.items()]


def check(odds, met):
    assert odds.total == sum(times for _, times in met)
    outcomes = Counter()
    for coup, times in met:
        outcomes[coup.outcome] += times
    assert {cell: odds.ways[cell] for cell in map(tuple, np.argwhere(odds.ways).tolist())} == outcomes
    for bet, pays in BETS:
        expected = Counter()
        for coup, times in met:
            expected[pays(coup)] += times
        assert priced(bet)([odds._draws])[0].ways == expected, bet


@pytest.mark.slow
@pytest.mark.parametrize("shoe", SHOES)
def test_every_kind_of_bet_against_every_order(shoe):
    check(pb.exact(remaining=shoe), [(coup, times) for _, coup, times in orders(shoe)])


@pytest.mark.parametrize("seed", range(12))
def test_given_cards_against_every_order(seed):
    """Places hold anything, whole ranks, one card or a few, and the fifth and sixth may be left undealt."""
    choose, shoe, deal = random.Random(seed), SHOES[seed % 2], ["pairs", "alternate"][seed // 2 % 2]
    sets = []
    for card in choose.sample(shoe, 6):
        some = {card, *choose.sample(shoe, 3)}
        by_rank = [{4 * rank + suit for rank in ranks(cards) for suit in range(4)} for cards in (some, [card])]
        sets.append(choose.choice([None, *by_rank, *[by_rank[0], {card}, some][seed % 3 :][:1] * 2]))
    odds = pb.exact(pb.Rules(deal=deal), remaining=shoe, given=[cards and sorted(cards) for cards in sets])
    met = [
        (coup, times)
        for order, coup, times in orders(shoe, deal)
        if all(cards is None or card in cards for card, cards in zip(order, sets, strict=True))
    ]
    check(odds, met)
    assert odds.chance == Fraction(odds.total, 20160)


def test_a_condition_against_every_order():
    odds = pb.exact(remaining=SHOES[0], given=lambda c: (c.banker_ranks[:, 2] == pb.Rank.KING) | c.natural)
    met = [
        (coup, times)
        for _, coup, times in orders(SHOES[0])
        if ranks(coup.banker[2:]) == [12] or (len(coup.player + coup.banker) == 4 and max(coup.outcome[:2]) >= 8)
    ]
    check(pickle.loads(pickle.dumps(odds)), met)


def suited_eight(hand):
    def holds(c):
        dealt = getattr(c, f"{hand}_suits")
        return (getattr(c, f"{hand}_total") == 8) & (dealt == dealt[:, :1]).all(axis=1)

    return holds


@pytest.mark.slow
def test_lucky_8():
    """The first count is the Wizard of Odds'."""
    player, banker = suited_eight("player"), suited_eight("banker")
    events = {
        "both suited": (lambda c: player(c) & banker(c), 200),
        "suited": (player, 25),
        "tie": (lambda c: (c.player_total == 8) & (c.banker_total == 8), 15),
        "loses": (lambda c: (c.player_total == 8) & (c.banker_total == 9), 8),
        "wins": (lambda c: c.player_total == 8, 4),
    }
    rows = pb.exact().events(pb.Bet.from_events("lucky 8", events, "suited"))
    counts = [38_708_182_784, 11_762_978_186_752, 54_245_247_845_376, 54_643_925_237_760, 545_291_596_681_728]
    assert [row.combinations for row in rows] == [*counts, 4_998_398_275_503_360 - sum(counts)]
    assert round(float(sum(row.expected_return for row in rows)), 6) == -0.119759


def test_a_column_that_is_read_only_on_rare_coups():
    def pays(c):
        rare = (c.player_total == 0) & (c.banker_total == 0) & c.banker_drew
        return 1.0 * (rare & (c.banker_cards[:, 2] == 50)) if rare.any() else np.zeros(len(c))

    shoe = (17, 17, 18, 19, 37, 42, 50)
    wins = sum(n for _, coup, n in orders(shoe) if coup.outcome[:2] == (0, 0) and list(coup.banker[2:]) == [50])
    assert pb.exact(remaining=shoe).probability(pb.Bet("rare", pays, "cards")) == Fraction(wins, 5040) > 0


@pytest.mark.parametrize(
    "bet, shoe, given",
    [
        (BETS[1][0], [*range(4), *range(16, 20), *range(48, 52)], None),
        (BETS[3][0], SHOES[0], None),
        ("tie", SHOES[0], "A"),
    ],
)
def test_effects_of_removal(bet, shoe, given):
    def edge(gone=None):
        left = list(shoe)
        if gone is not None:
            left.remove(gone)
        return pb.exact(remaining=left, given=given).house_edge(bet)

    aces = [card for card in shoe if card < 4]
    effects = pb.exact(remaining=shoe, given=given).effects_of_removal(bet)
    assert effects[0] == float(edge() - sum(map(edge, aces)) / len(aces)) != 0


def test_suits_are_renamed_for_a_suited_bet():
    coup = pb.coup("2s 3h Kd Ks Ah 7c")
    assert BETS[0][0].pays(coup) == mixed([0, 1, 1, 2, 0, 3])
    with pytest.raises(ValueError, match='not which suit.*sees="cards"'):
        pb.Bet("hearts", lambda c: 1 * (c.player_suits[:, 0] == pb.Suit.HEARTS), "suited").pays(coup)


@pytest.mark.slow
def test_simulate_calls_a_suited_bet():
    bet = pb.Bet.from_events("eight", {"suited": (suited_eight("banker"), 300)}, "suited")
    result = pb.simulate(300, seed=1, bets=[bet])
    assert result.house_edge("eight").value == pytest.approx(-bet.pays(pb.deal(300, seed=1)).mean())
    exact_error = pb.exact().std(bet) / result.coups**0.5
    assert pb.Result.from_json(result.to_json()).house_edge("eight").standard_error >= 0.999 * exact_error
    for analysis in lambda: pb.count(bet, DRAGON_TAGS, 10), lambda: pb.perfect_play(bet, 10):
        with pytest.raises(ValueError, match='sees="suited", but this analysis follows only ranks'):
            analysis()


def test_a_long_sum_shows_progress_and_can_be_stopped(monkeypatch):
    shown = []

    def show(meter, done):
        shown.append(done / meter._total)
        if len(shown) == 5:
            raise KeyboardInterrupt

    monkeypatch.setattr(Meter, "show", show)
    with pytest.raises(KeyboardInterrupt):
        pb.exact().house_edge(BETS[2][0])
    assert 0 < shown[0] < shown[-1] < 0.001


@pytest.mark.parametrize(
    "pays, cause",
    [
        *((lambda c, n=n: 1 * (getattr(c, n) == 0), f"reads {n}, so") for n in ("shoe", "coup", "position", "unseen")),
        (lambda c, draw=np.random.default_rng(1).random: 1 * (draw(len(c)) < 0.01), "random numbers"),  # noqa: B008
        (lambda c: np.roll(c.player_suits[:, 0], 1), "other rows"),
        (lambda c: c.player_cards @ [1, 64, 4096] * 64**3 + c.banker_cards @ [1, 64, 4096], "more than 500,000"),
    ],
)
def test_what_has_no_exact_odds(pays, cause):
    with pytest.raises(ValueError, match=cause):
        pb.exact().house_edge(pb.Bet("mine", pays, "cards"))


def test_unknown_suits_matter_only_to_a_bet_that_reads_them():
    odds = pb.exact(removed="5 K")
    assert odds.house_edge(pb.Bet("tie", pb.bets.tie().pays, "cards")) == odds.house_edge("tie")
    with pytest.raises(ValueError, match="needs suits"):
        odds.house_edge(BETS[0][0])


def test_published_figures():
    """Eliot Jacobson's first cards, and the Wizard of Odds' insurance and 7 Up."""
    firsts = [round(-100 * float(pb.exact(given=card).house_edge("player")), 3) for card in "KA23456789"]
    assert firsts == [-7.998, -7.831, -7.365, -6.716, -5.624, -3.472, 0.756, 7.365, 17.294, 21.528]
    odds = pb.exact(given=lambda c: (c.player_opening == 5) & (c.banker_opening == 6))
    chances = [round(float(odds.probability(bet)), 6) for bet in ("player", "banker", "tie")]
    assert chances == [0.248909, 0.662332, 0.088759]
    seven_up = pb.Bet(
        "7 up", lambda c: np.sign(c.player_total - c.banker_total) / (1 + ((c.player_total == 7) & (c.winner == 0)))
    )
    assert round(float(pb.exact(counts=[24] * 6 + [25] + [24] * 6, given="7").house_edge(seven_up)), 6) == 0.026049
    assert pb.exact().chance == pb.exact(given=[None]).chance == 1


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ({"given": "A A A A A", "rules": pb.Rules(decks=1)}, "5 cards of A, but the shoe holds 4"),
        ({"given": "Kh 2 Kh", "rules": pb.Rules(decks=1)}, "2 cards of Kh, but the shoe holds 1"),
        ({"given": ["A 2"] * 3, "remaining": "A 2 5 5 5 5"}, "3 cards of A or 2, but the shoe holds 2"),
        ({"given": "A 2 3 4 5 6 7"}, "7 cards"),
        ({"given": lambda c: c.natural & c.player_drew}, "never holds"),
        ({"given": lambda c: c.player_suits[:, 0] == 0}, "list the cards"),
        ({"given": "Kh", "removed": "5"}, "names a suit"),
        ({"given": ["K", ""]}, "no card"),
        ({"given": "K X"}, "'X'"),
    ],
)
def test_what_cannot_be_given(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        pb.exact(**arguments)
