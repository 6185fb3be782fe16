"""The events of the casino's bets, in the form that `Bet.from_events` takes. The first event that holds is paid.

Each public function here takes a bet's odds, in the order of its paytable. catalogue.py gives the bets their names.
"""

from typing import TypeAlias

import numpy as np

from puntobanco._game.coups import Coups
from puntobanco._game.outcomes import Winner
from puntobanco._game.rules import Rules
from puntobanco._support.arrays import Array, Flags

from .events import Condition

EventsByLabel: TypeAlias = dict[str, tuple[Condition, float]]

CARDS_IN_WORDS = {2: "two", 3: "three", 5: "five", 6: "six"}


def _result_is(winner: Winner, total: int | None = None, drew: bool | None = None) -> Condition:
    """The coup has this result. If they are given, the winning hand also has this total, and drew or did not."""
    hand = "banker" if winner == Winner.BANKER else "player"

    def condition(coups: Coups) -> Flags:
        holds: Flags = np.equal(coups.winner, int(winner))
        if total is not None:
            holds &= getattr(coups, f"{hand}_total") == total
        if drew is not None:
            holds &= getattr(coups, f"{hand}_drew") == drew
        return holds

    return condition


_A_TIE_PUSHES: EventsByLabel = {"a tie": (_result_is(Winner.TIE), 0)}


# The main bets. Odds of None mean those of the rules.


def player(odds: float) -> EventsByLabel:
    return {"the player wins": (_result_is(Winner.PLAYER), odds)} | _A_TIE_PUSHES


def banker(rules: Rules, odds: float | None) -> EventsByLabel:
    if odds is None:
        odds = 1 - rules.commission if rules.variant == "standard" else 1
    exception: EventsByLabel = {}
    if rules.variant == "ez":
        exception = wins_with(Winner.BANKER, 7, 3, odds=0)
    elif rules.variant == "half_on_six":
        exception = {"the banker wins with a 6": (_result_is(Winner.BANKER, 6), odds / 2)}
    label = "the banker wins otherwise" if exception else "the banker wins"
    return exception | {label: (_result_is(Winner.BANKER), odds)} | _A_TIE_PUSHES


def tie(rules: Rules, odds: float | None) -> EventsByLabel:
    return {"a tie": (_result_is(Winner.TIE), rules.tie_pays if odds is None else odds)}


# Pairs


def pair(hand: str, odds: float) -> EventsByLabel:
    return {f"a {hand} pair": (lambda coups: getattr(coups, f"{hand}_pair"), odds)}


def either_pair(odds: float) -> EventsByLabel:
    return {"a pair in either hand": (_has_a_pair, odds)}


def perfect_pair(odds: float) -> EventsByLabel:
    return {"a suited pair in either hand": (_has_a_suited_pair, odds)}


def tiger_pair(one_pair: float, two_pairs: float, twin_pairs: float) -> EventsByLabel:
    return {
        "two pairs of one rank": (_has_twin_pairs, twin_pairs),
        "two pairs": (_has_two_pairs, two_pairs),
        "one pair": (_has_a_pair, one_pair),
    }


def _has_a_pair(coups: Coups) -> Array:
    return np.asarray(coups.player_pair | coups.banker_pair)


def _has_two_pairs(coups: Coups) -> Array:
    return np.asarray(coups.player_pair & coups.banker_pair)


def _has_twin_pairs(coups: Coups) -> Array:
    return np.asarray(_has_two_pairs(coups) & (coups.player_ranks[:, 0] == coups.banker_ranks[:, 0]))


def _has_a_suited_pair(coups: Coups) -> Array:
    player_cards = coups.player_cards
    banker_cards = coups.banker_cards
    return np.asarray((player_cards[:, 0] == player_cards[:, 1]) | (banker_cards[:, 0] == banker_cards[:, 1]))


# Totals and margins


def wins_with(winner: Winner, total: int, cards: int, odds: float) -> EventsByLabel:
    """A hand wins with this total, from two cards or from three."""
    label = f"the {winner.name.lower()} wins with a {CARDS_IN_WORDS[cards]}-card {total}"
    return {label: (_result_is(winner, total, drew=cards == 3), odds)}


def lucky(winner: Winner, total: int, two_cards: float, three_cards: float) -> EventsByLabel:
    return wins_with(winner, total, 3, three_cards) | wins_with(winner, total, 2, two_cards)


def tie_on(total: int, odds: float) -> EventsByLabel:
    return {f"a tie on {total}": (_result_is(Winner.TIE, total), odds)}


def bonus(hand: str, other_hand: str, with_a_natural: float, *by_margin: float) -> EventsByLabel:
    """`by_margin` has the odds for a win by 4, 5, 6, 7, 8 and 9 points."""

    def margin(coups: Coups) -> Array:
        return np.asarray(getattr(coups, f"{hand}_total") - getattr(coups, f"{other_hand}_total"))

    def wins_by(points: int) -> Condition:
        return lambda coups: ~coups.natural & (margin(coups) == points)

    events: EventsByLabel = {}
    odds_by_margin = dict(zip(range(4, 10), by_margin, strict=True))
    for points in reversed(odds_by_margin):
        events[f"the {hand} wins by {points} with no natural"] = wins_by(points), odds_by_margin[points]
    events[f"the {hand} wins with a natural"] = (lambda coups: coups.natural & (margin(coups) > 0)), with_a_natural
    events["a natural tie"] = (lambda coups: coups.natural & (margin(coups) == 0)), 0
    return events


def super_lucky7(four_cards: float, five_cards: float, six_cards: float) -> EventsByLabel:
    def seven_beats_six(cards: int) -> Condition:
        return lambda coups: (coups.player_total == 7) & (coups.banker_total == 6) & (_cards_dealt(coups) == cards)

    return {
        "the player's 7 beats a 6, with six cards": (seven_beats_six(6), six_cards),
        "the player's 7 beats a 6, with five cards": (seven_beats_six(5), five_cards),
        "the player's 7 beats a 6, with four cards": (seven_beats_six(4), four_cards),
    }


def beats(high: int, low: int, cards: int | None, odds: float) -> EventsByLabel:
    """Either hand's `high` beats the other's `low`. Unless `cards` is None, each hand has so many."""

    def condition(coups: Coups) -> Array:
        player_does = (coups.player_total == high) & (coups.banker_total == low)
        banker_does = (coups.banker_total == high) & (coups.player_total == low)
        holds = np.asarray(player_does | banker_does)
        return holds if cards is None else holds & _each_hand_has(cards, coups)

    size = "" if cards is None else f"{CARDS_IN_WORDS[cards]}-card "
    return {f"either hand's {size}{high} beats a {size}{low}": (condition, odds)}


def heavenly9(both_hands: float, one_hand: float) -> EventsByLabel:
    def hands_with_one(coups: Coups) -> Array:
        player_has_one = coups.player_drew & (coups.player_total == 9)
        banker_has_one = coups.banker_drew & (coups.banker_total == 9)
        return np.asarray(player_has_one.astype(np.int8) + banker_has_one)

    return {
        "both hands have a three-card 9": (lambda coups: hands_with_one(coups) == 2, both_hands),
        "one hand has a three-card 9": (lambda coups: hands_with_one(coups) == 1, one_hand),
    }


def blazing7s(three_cards_each: float, two_cards_each: float) -> EventsByLabel:
    def tie_on_7(cards: int) -> Condition:
        return lambda coups: _result_is(Winner.TIE, 7)(coups) & _each_hand_has(cards, coups)

    return {
        "a tie on 7, with three cards each": (tie_on_7(3), three_cards_each),
        "a tie on 7, with two cards each": (tie_on_7(2), two_cards_each),
    }


def cover_all(odds: float) -> EventsByLabel:
    """It has the events of the four bets that it covers. No coup is in two of them."""
    dragon7 = wins_with(Winner.BANKER, 7, 3, odds)
    panda8 = wins_with(Winner.PLAYER, 8, 3, odds)
    return heavenly9(odds, odds) | blazing7s(odds, odds) | dragon7 | panda8


def kill(odds: float) -> EventsByLabel:
    def player_6_fails(coups: Coups) -> Array:
        return np.asarray(coups.player_drew & (coups.player_total == 6) & ~_result_is(Winner.PLAYER)(coups))

    def banker_7_fails(coups: Coups) -> Array:
        return np.asarray(coups.banker_drew & (coups.banker_total == 7) & ~_result_is(Winner.BANKER)(coups))

    return {
        "the player's three-card 6 does not win": (player_6_fails, odds),
        "the banker's three-card 7 does not win": (banker_7_fails, odds),
    }


def three_giving_eight(odds: float) -> EventsByLabel:
    """An 8 is the only third card against which the banker stands on 3.

    So the outcome tells this bet without the card being read, and its odds are as quick as those of a main bet.
    """

    def banker_stands_on_3(coups: Coups) -> Array:
        return np.asarray(coups.player_drew & ~coups.banker_drew & (coups.banker_total == 3))

    return {"the banker has 3 and the player draws an 8": (banker_stands_on_3, odds)}


# The number of cards


def small(odds: float) -> EventsByLabel:
    return {"four cards": (lambda coups: ~coups.player_drew & ~coups.banker_drew, odds)}


def big(odds: float) -> EventsByLabel:
    return {"five or six cards": (lambda coups: coups.player_drew | coups.banker_drew, odds)}


def takes(cards: int, odds: float) -> EventsByLabel:
    return {f"{CARDS_IN_WORDS[cards]} cards": (lambda coups: _cards_dealt(coups) == cards, odds)}


def _each_hand_has(cards: int, coups: Coups) -> Array:
    return np.asarray(_cards_dealt(coups) == 2 * cards)


def _cards_dealt(coups: Coups) -> Array:
    return np.asarray(4 + coups.player_drew.astype(np.int8) + coups.banker_drew)
