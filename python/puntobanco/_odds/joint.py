"""The exact odds of several bets on one coup, off the top of a perfectly shuffled shoe."""

import math
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from puntobanco._game.rules import MAX_PAYOUT
from puntobanco._support.arrays import Array, Floats
from puntobanco._support.errors import BadValueError

from .bet import Bet
from .catalogue import CATALOGUE
from .composition import full_shoe
from .draws import Draws, chance_by_coup
from .laws.distribution import Distribution
from .listing import every_coup, opening_rows, possible_cells
from .payoff import EngineForm, Payoff, payoff_of

_OPENINGS_BY_RANK = 13**4


class JointLaw(NamedTuple):
    """The ways in which some bets can end together."""

    payouts: Floats  # a row for each way, and a column for each bet
    chances: Array  # of each row

    def of(self, columns: Array) -> "JointLaw":
        """The joint law of only some of the bets."""
        payouts = self.payouts[:, columns]
        examples, groups = distinct_rows(payouts.T)
        return JointLaw(payouts[examples], np.bincount(groups, self.chances))


def joint_law(payoffs: Sequence[Payoff]) -> JointLaw:
    """The payoffs must share their rules. This is quick if they all have quick odds, and otherwise takes sweeps."""
    for payoff in payoffs:
        payoff.require_settled_by_cards("this analysis")
    if all(payoff.has_engine_form for payoff in payoffs):
        return _of_forms(tuple(payoff.engine_form for payoff in payoffs))
    return _by_one_sweep(payoffs)


def joint_law_without_ties(payoffs: Sequence[Payoff]) -> JointLaw:
    """The same, given that the coup is not a tie."""
    with_tie = joint_law([*payoffs, payoff_of(CATALOGUE["tie"], payoffs[0].rules)])
    is_decided = with_tie.payouts[:, -1] < 0
    chances = with_tie.chances[is_decided]
    return JointLaw(with_tie.payouts[is_decided, :-1], chances / chances.sum())


def covariance(one: Payoff, other: Payoff) -> float:
    """It takes a millisecond if a tally prices both bets, and otherwise as long as their joint law."""
    if one.is_priced_by_tally and other.is_priced_by_tally:
        return _covariance_by_tally(one.engine_form, other.engine_form)
    if not (one.is_settled_by_cards and other.is_settled_by_cards):
        together = payoff_of(one.bet + other.bet, one.rules).off_the_top
        return float(together.variance - one.off_the_top.variance - other.off_the_top.variance) / 2
    payouts, chances = joint_law([one, other])
    deviations = payouts - chances @ payouts
    return float(chances @ (deviations[:, 0] * deviations[:, 1]))


@lru_cache(maxsize=1024)
def _covariance_by_tally(one: EngineForm, other: EngineForm) -> float:
    """From Var(X + Y) = Var(X) + Var(Y) + 2 Cov(X, Y)."""
    ways = Draws(full_shoe(one.rules)).tally.reshape(-1)[possible_cells()]
    together = Distribution(one.payout_by_row + other.payout_by_row, ways)
    apart = float(one.off_the_top.variance) + float(other.off_the_top.variance)
    return (float(together.variance) - apart) / 2


def distinct_rows(columns: Sequence[Array] | Array) -> tuple[Array, Array]:
    """Groups the equal rows of some columns. It returns an example row of each group, and the group of each row."""
    groups = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        if column.dtype == np.uint8:
            groups = groups * 256 + column
        else:
            values, places = np.unique(column, return_inverse=True)
            groups = groups * len(values) + places
        groups = _renumbered(groups)
    examples = np.zeros(groups.max() + 1, np.int64)
    examples[groups] = np.arange(len(groups))
    return examples, groups


def _renumbered(numbers: Array) -> Array:
    """Each number's place among the distinct ones."""
    if numbers.max() < 2**22:  # counting is much quicker than sorting
        places = np.cumsum(np.bincount(numbers) > 0) - 1
        return np.asarray(places[numbers])
    return np.unique(numbers, return_inverse=True)[1]


@lru_cache(maxsize=32)
def _of_forms(forms: tuple[EngineForm, ...]) -> JointLaw:
    """The bets that read only ranks end together in some ways, and so do the bets on the opening's suits.

    Given the ranks of the opening, its suits say nothing more of how the coup goes on. So the two kinds of ending are
    independent, given those ranks.
    """
    decks = forms[0].rules.decks
    kinds_by_coup = {form: form.kind_by_coup() for form in forms if not form.reads_suits}
    no_bet = np.zeros(len(every_coup().hands), np.uint8)
    example_coups, ending_by_coup = distinct_rows(list(kinds_by_coup.values()) or [no_bet])
    example_openings, chances_given_ranks = _endings_by_suits([form for form in forms if form.reads_suits], decks)

    # There is a row for each ending by ranks, and a column for each ending by suits.
    chances = np.column_stack(
        [np.bincount(ending_by_coup, chance_by_coup(decks) * given[opening_rows()]) for given in chances_given_ranks]
    )
    rank_endings, suit_endings = np.nonzero(chances)

    columns = []
    for form in forms:
        if form.reads_suits:
            kinds = form.kinds[example_openings[suit_endings]]
        else:
            kinds = kinds_by_coup[form][example_coups[rank_endings]]
        columns.append(np.take(form.floats, kinds))
    return JointLaw(np.column_stack(columns), chances[rank_endings, suit_endings])


def _endings_by_suits(forms: list[EngineForm], decks: int) -> tuple[Array, Floats]:
    """For each way that these bets can end together: an example opening, and its chance given each opening by rank."""
    if not forms:
        return np.zeros(1, np.int64), np.ones((1, _OPENINGS_BY_RANK))
    examples, ending_by_opening = distinct_rows([form.kinds for form in forms])

    # For every opening by card, these become its ordered draws and the row of its ranks.
    ways = np.ones(1, np.int16)
    rank_rows = np.zeros(1, np.int16)
    cards = np.indices((52,) * 4, np.int16, sparse=True)
    for place, card in enumerate(cards):
        copies_gone = sum((card == earlier for earlier in cards[:place]), np.int16(0))
        ways = ways * (np.int16(decks) - copies_gone).clip(0)
        rank_rows = rank_rows * 13 + card // 4

    cells = ending_by_opening * _OPENINGS_BY_RANK + rank_rows.ravel()
    table = np.bincount(cells, ways.ravel(), len(examples) * _OPENINGS_BY_RANK).reshape(len(examples), -1)
    return examples, table / table.sum(axis=0).clip(1)


def _by_one_sweep(payoffs: Sequence[Payoff]) -> JointLaw:
    """Prices one bet whose payout encodes all of theirs. It is a number in mixed radix, with a digit for each bet."""
    amounts = [payoff.off_the_top.amounts for payoff in payoffs]
    radices = [len(each) for each in amounts]
    if math.prod(radices) > MAX_PAYOUT:
        raise BadValueError(
            f"these {len(payoffs)} bets can end in more than 10**12 ways together", remedy="Review fewer at a time"
        )
    digits = []
    for place, payoff in enumerate(payoffs):
        digit = Bet(payoff.bet.name, partial(_digit, payoff.bet, amounts[place]), payoff.bet.sees)
        digits.append(math.prod(radices[place + 1 :]) * digit)
    encoded = payoff_of(sum(digits[1:], digits[0]), payoffs[0].rules).off_the_top

    decoded = np.unravel_index(encoded.amounts[::-1].astype(np.int64), radices)
    columns = [each[places] for each, places in zip(amounts, decoded, strict=True)]
    return JointLaw(np.column_stack(columns), encoded.chances[::-1])


def _digit(bet: Bet, amounts: Floats, coups: Any) -> Array:
    """The place among `amounts` of the one that is nearest to what the bet pays."""
    return np.asarray(np.digitize(bet.pays(coups), (amounts[1:] + amounts[:-1]) / 2))
