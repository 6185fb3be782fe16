"""What a bettor knew of the cards: which of the tests the records can bear, and what the cards were worth."""

from typing import NamedTuple

import numpy as np

from .._odds.bet import UNLISTED
from .._odds.payoff import payoff_of
from .._records.verdict import AuditTest
from .._support.arrays import Array
from .._support.display import counted
from .cards import Cards
from .counting import counting_test
from .joint import given_cards
from .ledger import Ledger
from .next_cards import next_cards_test

_BOTH = ("counting", "next cards")
_LEAST_FOLLOWED = 0.1  # the share of the coups bet on that must lie in whole shoes, for counting to be called tested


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
    followed = shoes[cards.is_followed[shoes]]
    if cards.rules.max_coups == 1:
        untested["counting"] = "the cards are shuffled after every coup"
    elif cards.is_followed[shoe_of_coup].mean() < _LEAST_FOLLOWED:
        untested["counting"] = _why_not_followed(shoes, cards)
    else:
        tests.append(counting_test(ledger, columns, cards, followed))
        if len(followed) < len(shoes):
            untested[f"counting in {counted(len(shoes) - len(followed), 'shoe')}"] = _why_not_followed(shoes, cards)

    by_bet = {column: ledger.of_bet(column) for column in columns}
    places: tuple[int, ...] = ()
    if cards.are_sorted(shoes):
        untested["next cards"] = "hands are not recorded in the order of dealing"
    else:
        sound = (wagers.only(np.isin(cards.shoe[wagers.rows], shoes)) for wagers in by_bet.values())
        found = next_cards_test([wagers for wagers in sound if len(wagers.rows)], cards, level)
        tests.append(found.test)
        if found.test.p_value < level:
            places = found.places

    gains = [_gain(by_bet[column], cards, places) if column in by_bet else None for column in range(len(ledger.bets))]
    return Knowledge(tests, untested, gains)


def _why_not_followed(shoes: Array, cards: Cards) -> str:
    if not cards.ties_kept[shoes].all():
        return "the cards of the ties are missing"
    return "coups are missing. A shoe's must be numbered from its first with no gap, or reach the rules' cut card"


def _gain(ledger: Ledger, cards: Cards, places: tuple[int, ...]) -> float | None:
    """For a ledger of one bet: from the cards that were left, and from knowing these places of the opening."""
    bet, shoes = ledger.bets[0], cards.shoe[ledger.rows]
    if cards.is_misdealt[shoes].any() or not cards.is_followed[shoes].all():
        return None
    gains = cards.gains(bet, cards.unseen[ledger.rows])
    if places:
        known_ranks = cards.opening(ledger.rows)[:, places]
        gains += given_cards(payoff_of(bet, cards.rules), places)[tuple(known_ranks.T)]
    return float(ledger.stakes[:, 0] @ gains)
