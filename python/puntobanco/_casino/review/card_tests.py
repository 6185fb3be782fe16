"""What a bettor knew of the cards: which of the two tests the records can bear, and what the cards were worth."""

from dataclasses import dataclass

import numpy as np

from puntobanco._casino.verdict import AuditTest
from puntobanco._odds.opening_ranks import gain_from_ranks
from puntobanco._support.arrays import Array
from puntobanco._support.text import counted

from .cards import Cards
from .counting import counting_test, shoes_with_raises
from .ledger import Ledger
from .next_cards import next_cards_test

CARD_TESTS = ("counting", "next cards")
# Counting is called tested only if this share of the coups that were bet on are in shoes that can be counted.
_MIN_COUNTED = 0.1
_OUT_OF_ORDER = "hands are not recorded in the order of dealing"


@dataclass
class CardFindings:
    """What the tests of the cards found. It is filled in as they are made.

    Attributes:
        tests: Those that were made.
        untested: What was not tested, and why.
        gains: For each bet, the money that the cards added to its expected win; or None unless they are all known.
    """

    tests: list[AuditTest]
    untested: dict[str, str]
    gains: list[float | None]


def card_findings(ledger: Ledger, cards: Cards | None, level: float) -> CardFindings:
    """A gain includes what the next cards were worth only if their test fails at `level`."""
    findings = CardFindings(tests=[], untested={}, gains=[None for _ in ledger.payoffs])
    if cards is None:
        findings.untested = dict.fromkeys(CARD_TESTS, "no cards are recorded")
        return findings

    columns = _columns_to_test(ledger, findings)
    shoe_of_coup = _coups_to_test(ledger, columns, cards, findings)
    if not len(shoe_of_coup):
        findings.untested |= dict.fromkeys(CARD_TESTS, "no wager is left to test")
        return findings

    _test_counting(ledger, columns, cards, shoe_of_coup, findings)

    ledger_by_column = {column: ledger.of_bet(column) for column in columns}
    shoes_in_order = _shoes_in_dealing_order(np.unique(shoe_of_coup), ledger, cards, findings)
    known_places: tuple[int, ...] = ()
    if len(shoes_in_order):
        next_cards = next_cards_test(_within(shoes_in_order, list(ledger_by_column.values()), cards), cards, level)
        findings.tests.append(next_cards.test)
        if next_cards.test.p_value < level:
            known_places = next_cards.places

    for column, of_one_bet in ledger_by_column.items():
        findings.gains[column] = _gain(of_one_bet, cards, known_places)
    return findings


def _columns_to_test(ledger: Ledger, findings: CardFindings) -> list[int]:
    """Returns the columns of the bets whose odds follow from ranks alone. The others are noted as untested."""
    columns = []
    for column, payoff in enumerate(ledger.payoffs):
        if payoff.follows_ranks:
            columns.append(column)
        else:
            findings.untested[f"stakes on {payoff.bet.name}"] = "the tests of the cards follow only ranks"
    return columns


def _coups_to_test(ledger: Ledger, columns: list[int], cards: Cards, findings: CardFindings) -> Array:
    """Returns the shoe of each coup with a wager on those bets. Misdealt shoes are left out, and noted as untested."""
    has_a_wager = ledger.stakes[:, columns].any(axis=1)
    shoe_of_coup = cards.shoe[ledger.rows[has_a_wager]]
    is_misdealt = cards.is_misdealt[shoe_of_coup]
    if is_misdealt.any():
        shoes = counted(len(np.unique(shoe_of_coup[is_misdealt])), "shoe")
        findings.untested[f"the cards of {shoes}"] = f"audit finds violations there with decks={cards.rules.decks}"
    return np.asarray(shoe_of_coup[~is_misdealt])


def _test_counting(
    ledger: Ledger, columns: list[int], cards: Cards, shoe_of_coup: Array, findings: CardFindings
) -> None:
    """Adds the test of counting to the findings, over the shoes that can bear it."""
    if cards.rules.max_coups == 1:
        findings.untested["counting"] = "the cards are shuffled after every coup"
        return

    # Where a few coups are missing, stakes that vary can still show a count. Level ones show nothing, since the
    # missing coups may be those that the bettor sat out.
    shoes = np.unique(shoe_of_coup)
    stakes_vary = np.isin(shoes, shoes_with_raises(ledger, columns, cards, shoes))
    can_be_counted = cards.is_followed[shoes] | (stakes_vary & cards.is_nearly_whole[shoes])
    if np.isin(shoe_of_coup, shoes[can_be_counted]).mean() < _MIN_COUNTED:
        findings.untested["counting"] = _why_not_counted(shoes, cards)
        return

    findings.tests.append(counting_test(ledger, columns, cards, shoes[can_be_counted]))
    others = shoes[~can_be_counted]
    if len(others):
        findings.untested[f"counting in {counted(len(others), 'shoe')}"] = _why_not_counted(others, cards)


def _why_not_counted(shoes: Array, cards: Cards) -> str:
    if not cards.ties_kept[shoes].all():
        return "the cards of the ties are missing"
    return "coups are missing. Record every coup from the shuffle to the rules' cut card, whether or not it was bet on"


def _shoes_in_dealing_order(shoes: Array, ledger: Ledger, cards: Cards, findings: CardFindings) -> Array:
    """Returns those of the shoes whose hands are written as they were dealt. The others are noted as untested."""
    in_order = shoes[~cards.is_sorted[shoes]]
    # Short shoes may show that they are sorted only when they are taken together, or only in the coups bet on.
    is_in_those_shoes = np.isin(cards.shoe, in_order)
    rows_bet_on = ledger.rows[is_in_those_shoes[ledger.rows]]
    if cards.are_sorted_together(is_in_those_shoes) or cards.are_sorted_together(rows_bet_on):
        in_order = np.zeros(0, shoes.dtype)

    if not len(in_order):
        findings.untested["next cards"] = _OUT_OF_ORDER
    elif len(in_order) < len(shoes):
        findings.untested[f"next cards in {counted(len(shoes) - len(in_order), 'shoe')}"] = _OUT_OF_ORDER
    return np.asarray(in_order)


def _within(shoes: Array, ledgers: list[Ledger], cards: Cards) -> list[Ledger]:
    """Cuts each ledger down to these shoes, and drops any that is then empty."""
    cut_down = [ledger.only(np.isin(cards.shoe[ledger.rows], shoes)) for ledger in ledgers]
    return [ledger for ledger in cut_down if len(ledger.rows)]


def _gain(ledger: Ledger, cards: Cards, known_places: tuple[int, ...]) -> float | None:
    """Returns what the cards added to the expected win of a ledger of one bet, or None if some are not known.

    That is the worth of the cards that were left, plus that of knowing the ranks in these places of the opening.
    """
    shoes = cards.shoe[ledger.rows]
    if cards.is_misdealt[shoes].any() or not cards.is_followed[shoes].all():
        return None
    if known_places and cards.is_sorted[shoes].any():
        return None

    payoff = ledger.payoffs[0]
    gains = cards.gains(payoff, cards.unseen[ledger.rows])
    if known_places:
        known_ranks = cards.opening_ranks(ledger.rows)[:, known_places]
        gains += gain_from_ranks(payoff, known_places)[tuple(known_ranks.T)]
    return float(ledger.stakes[:, 0] @ gains)
