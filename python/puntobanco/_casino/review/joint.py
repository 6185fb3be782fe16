"""The exact odds of several bets on one coup, off the top of a shoe."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from puntobanco._game.rules import MOST_PAYOUT, Rules
from puntobanco._odds.bet import UNLISTED, Bet
from puntobanco._odds.catalogue import CATALOGUE
from puntobanco._odds.exact import exact, off_the_top
from puntobanco._odds.listing import every_coup, possible_cells
from puntobanco._odds.payoff import Payoff, payoff_of
from puntobanco._support.arrays import Array, Floats
from puntobanco._support.errors import BadValueError

_OPENING = (13,) * 4  # the ranks of the player's two cards, and of the banker's


class Joint(NamedTuple):
    payouts: Floats  # a row for each way that the bets can end together, and a column a bet
    chances: Array

    def of(self, columns: Array) -> "Joint":
        """Of some of the bets."""
        first, which = distinct(self.payouts[:, columns].T)
        return Joint(self.payouts[first][:, columns], np.bincount(which, self.chances))


def distinct(columns: Sequence[Array] | Array) -> tuple[Array, Array]:
    """A place at which each distinct row of these columns stands, and for every row, which of those it is."""
    which = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        small = column.dtype == np.uint8
        values, kinds = (range(256), column) if small else np.unique(column, return_inverse=True)
        which = which * len(values) + kinds
        if which.max() < 2**22:  # counting is much quicker than sorting
            which = (np.cumsum(np.bincount(which) > 0) - 1)[which]
        else:
            which = np.unique(which, return_inverse=True)[1]
    first = np.zeros(which.max() + 1, np.int64)
    first[which] = np.arange(len(which))
    return first, which


def joint_odds(bets: Sequence[Bet], rules: Rules) -> Joint:
    if any(bet.sees in UNLISTED for bet in bets):
        return _by_one_sum(bets, rules)
    return _listed(tuple(payoff_of(bet, rules) for bet in bets))


def joint_odds_without_ties(bets: Sequence[Bet], rules: Rules) -> Joint:
    """The same, given that the coup is not a tie."""
    payouts, chances = joint_odds([*bets, CATALOGUE["tie"]], rules)
    decided = payouts[:, -1] < 0
    return Joint(payouts[decided, :-1], chances[decided] / chances[decided].sum())


@cache
def _openings() -> Array:
    return np.asarray(np.ravel_multi_index(tuple(every_coup().hands[:, [0, 1, 3, 4]].T), _OPENING), np.int16)


@lru_cache(maxsize=1)
def _chances(decks: int) -> Array:
    """Of each row of `every_coup()`."""
    rows, ways = exact(Rules(decks=decks))._draws.coups()
    return np.bincount(rows, ways / ways.sum(), len(every_coup().hands))


def _kinds(payoff: Payoff) -> Array:
    """By row of `every_coup()`."""
    if payoff.domain == "outcome":
        by_cell = np.zeros(possible_cells().max() + 1, payoff.kinds.dtype)
        by_cell[possible_cells()] = payoff.kinds
        return np.asarray(by_cell[every_coup().cells])
    return payoff.kinds[_openings()] if payoff.domain == "opening" else payoff.kinds


@lru_cache(maxsize=32)
def _listed(payoffs: tuple[Payoff, ...]) -> Joint:
    """Given the ranks of the opening, its suits say nothing more of how the coup goes on."""
    decks, suited = payoffs[0].rules.decks, [payoff for payoff in payoffs if payoff.domain == "suited opening"]
    kinds = {payoff: _kinds(payoff) for payoff in payoffs if payoff not in suited}
    first, which = distinct([*kinds.values()] or [np.zeros(len(_openings()), np.uint8)])
    first_suited, given_opening = _suits_given_ranks(suited, decks) if suited else ([0], np.ones((13**4, 1)))
    chances = np.stack([np.bincount(which, _chances(decks) * given[_openings()]) for given in given_opening.T], axis=1)
    by_ranks, by_suits = np.nonzero(chances)
    columns = [
        np.take(
            payoff.floats, payoff.kinds[first_suited][by_suits] if payoff in suited else kinds[payoff][first][by_ranks]
        )
        for payoff in payoffs
    ]
    return Joint(np.stack(columns, axis=1), chances[by_ranks, by_suits])


def _suits_given_ranks(payoffs: list[Payoff], decks: int) -> tuple[Array, Floats]:
    """An opening for each way that these bets can end, and the chance of each way for every opening by rank."""
    first, which = distinct([payoff.kinds for payoff in payoffs])
    cards, ways, ranks = np.indices((52,) * 4, np.int16, sparse=True), np.ones(1, np.int16), np.zeros(1, np.int16)
    for place, card in enumerate(cards):
        ways = ways * (np.int16(decks) - sum((card == before for before in cards[:place]), np.int16(0))).clip(0)
        ranks = ranks * 13 + card // 4
    table = np.bincount(which * 13**4 + ranks.ravel(), ways.ravel(), len(first) * 13**4).reshape(len(first), -1)
    return first, (table / table.sum(axis=0).clip(1)).T


def _by_one_sum(bets: Sequence[Bet], rules: Rules) -> Joint:
    """Prices a sum of bets whose one payout spells out all of theirs, a digit each."""
    odds = off_the_top(rules)
    payouts = [np.array(sorted(float(row.payout) for row in odds.paytable(bet))) for bet in bets]
    if math.prod(digits := list(map(len, payouts))) > MOST_PAYOUT:
        raise BadValueError(f"these {len(bets)} bets can end in more than 10**12 ways together. Review fewer at a time")
    parts = (
        math.prod(digits[n + 1 :]) * Bet(bet.name, partial(_digit, bet, payouts[n]), bet.sees)
        for n, bet in enumerate(bets)
    )
    rows = odds.paytable(sum(parts, next(parts)))
    spelt = np.unravel_index([int(row.payout) for row in rows], digits)
    return Joint(
        np.stack(list(map(np.take, payouts, spelt)), axis=1), np.array([float(row.probability) for row in rows])
    )


def _digit(bet: Bet, payouts: Floats, coups: Any) -> Array:
    return np.asarray(np.digitize(bet.pays(coups), (payouts[1:] + payouts[:-1]) / 2))


@lru_cache(maxsize=64)
def given_cards(payoff: Payoff, places: tuple[int, ...]) -> Floats:
    """What knowing the ranks in these places of the opening adds to a bet's expectation, with an axis a place."""
    won, chance = _by_opening(payoff)
    return np.asarray(_summed_to(places, won) / _summed_to(places, chance) - won.sum()).round(12)


@lru_cache(maxsize=8)
def chance_of_no_tie(rules: Rules, cards: int) -> Floats:
    """Given the ranks of so many cards from the start of the opening, with an axis a card."""
    tie = payoff_of(CATALOGUE["tie"], rules)
    on_a_loss, on_a_win = tie.floats
    expected = given_cards(tie, tuple(range(cards))) + float(tie.off_the_top.mean)
    return (on_a_win - expected) / (on_a_win - on_a_loss)


@lru_cache(maxsize=32)
def _by_opening(payoff: Payoff) -> tuple[Array, Array]:
    """For each opening by rank: its share of the bet's expectation, and its chance."""
    chances = _chances(payoff.rules.decks)
    won = np.bincount(_openings(), chances * np.take(payoff.floats, _kinds(payoff)))
    return won.reshape(_OPENING), np.bincount(_openings(), chances).reshape(_OPENING)


def _summed_to(places: tuple[int, ...], by_opening: Floats) -> Floats:
    return np.asarray(by_opening.sum(axis=tuple(place for place in range(4) if place not in places)))
