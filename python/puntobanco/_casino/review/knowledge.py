"""What a bettor knew of the cards: which of the tests the records can bear, and what the cards were worth."""

from typing import NamedTuple

import numpy as np

from puntobanco._casino.verdict import AuditTest
from puntobanco._odds.bet import UNLISTED
from puntobanco._odds.payoff import payoff_of
from puntobanco._support.arrays import Array
from puntobanco._support.text import counted

from .cards import Cards
from .counting import counting_test, shoes_with_raises
from .joint import given_cards
from .ledger import Ledger
from .next_cards import next_cards_test

_BOTH = ("counting", "next cards")
_LEAST_COUNTED = 0.1  # the share of the coups bet on whose shoes must be counted, for counting to be called tested
_OUT_OF_ORDER = "hands are not recorded in the order of dealing"


class Knowledge(NamedTuple):
    tests: list[AuditTest]
    untested: dict[str, str]
    gains: list[float | None]  # what the cards added to the expected win of each bet, where all of them are known


def knowledge(ledger: Ledger, cards: Cards | None, level: float) -> Knowledge:
    """A gain includes that from the next cards only if their test fails at `level`."""
    unknown: list[float | None] = [None] * len(ledger.bets)
    if cards is None:
        return Knowledge([], dict.fromkeys(_BOTH, "no cards are recorded"), unknown)

    tests, untested, columns = [], {}, []
    for column, bet in enumerate(ledger.bets):
        if bet.sees in UNLISTED or payoff_of(bet, cards.rules).domain == "suited opening":
            untested[f"stakes on {bet.name}"] = "the tests of the cards follow only ranks"
        else:
            columns.append(column)

    shoe_of_coup = cards.shoe[ledger.rows[ledger.stakes[:, columns].any(axis=1)]]
    misdealt = np.unique(shoe_of_coup[cards.is_misdealt[shoe_of_coup]])
    if len(misdealt):
        why = f"audit finds violations there with decks={cards.rules.decks}"
        untested[f"the cards of {counted(len(misdealt), 'shoe')}"] = why
    shoe_of_coup = shoe_of_coup[~cards.is_misdealt[shoe_of_coup]]
    if not len(shoe_of_coup):
        return Knowledge([], untested | dict.fromkeys(_BOTH, "no wager is left to test"), unknown)

    shoes = np.unique(shoe_of_coup)
    # Where a few coups are missing, stakes that vary can still show a count. Level ones show nothing, since the
    # missing coups may be those that the bettor sat out.
    can_show_a_count = np.isin(shoes, shoes_with_raises(ledger, columns, cards, shoes)) & cards.is_nearly_whole[shoes]
    is_counted = cards.is_followed[shoes] | can_show_a_count
    if cards.rules.max_coups == 1:
        untested["counting"] = "the cards are shuffled after every coup"
    elif np.isin(shoe_of_coup, shoes[is_counted]).mean() < _LEAST_COUNTED:
        untested["counting"] = _why_not_followed(shoes, cards)
    else:
        tests.append(counting_test(ledger, columns, cards, shoes[is_counted]))
        if not is_counted.all():
            others = shoes[~is_counted]
            untested[f"counting in {counted(len(others), 'shoe')}"] = _why_not_followed(others, cards)

    by_bet = {column: ledger.of_bet(column) for column in columns}
    places: tuple[int, ...] = ()
    in_order = _shoes_in_order(shoes, ledger, cards)
    if not len(in_order):
        untested["next cards"] = _OUT_OF_ORDER
    else:
        sound = (wagers.only(np.isin(cards.shoe[wagers.rows], in_order)) for wagers in by_bet.values())
        found = next_cards_test([wagers for wagers in sound if len(wagers.rows)], cards, level)
        tests.append(found.test)
        if found.test.p_value < level:
            places = found.places
        if len(in_order) < len(shoes):
            untested[f"next cards in {counted(len(shoes) - len(in_order), 'shoe')}"] = _OUT_OF_ORDER

    gains = [_gain(by_bet[column], cards, places) if column in by_bet else None for column in range(len(ledger.bets))]
    return Knowledge(tests, untested, gains)


def _shoes_in_order(shoes: Array, ledger: Ledger, cards: Cards) -> Array:
    """Those whose hands are written as dealt. Short shoes may show otherwise only when they are taken together."""
    shoes = shoes[~cards.is_sorted[shoes]]
    in_those_shoes = np.isin(cards.shoe, shoes)
    if cards.are_sorted(in_those_shoes) or cards.are_sorted(ledger.rows[in_those_shoes[ledger.rows]]):
        return shoes[:0]
    return shoes


def _why_not_followed(shoes: Array, cards: Cards) -> str:
    if not cards.ties_kept[shoes].all():
        return "the cards of the ties are missing"
    return "coups are missing. Record every coup from the shuffle to the rules' cut card, whether or not it was bet on"


def _gain(ledger: Ledger, cards: Cards, places: tuple[int, ...]) -> float | None:
    """For a ledger of one bet: from the cards that were left, and from knowing these places of the opening."""
    bet, shoes = ledger.bets[0], cards.shoe[ledger.rows]
    if cards.is_misdealt[shoes].any() or not cards.is_followed[shoes].all():
        return None
    if places and cards.is_sorted[shoes].any():
        return None
    gains = cards.gains(bet, cards.unseen[ledger.rows])
    if places:
        known_ranks = cards.opening(ledger.rows)[:, places]
        gains += given_cards(payoff_of(bet, cards.rules), places)[tuple(known_ranks.T)]
    return float(ledger.stakes[:, 0] @ gains)
