"""The exact odds of some multiplied stakes on one coup, and of any ordinary bets beside them.

It takes two steps. The draws of six cards are counted by how the bets end and by which cards are identical. Then each
such case is spread over the prizes that the multipliers can make of it.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import cache, cached_property, partial
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from puntobanco._game.outcomes import CELLS, SHAPE
from puntobanco._game.rules import Rules
from puntobanco._odds.bet import Bet, parts_of
from puntobanco._odds.composition import full_shoe
from puntobanco._odds.draws import Draws
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._odds.listing import every_coup
from puntobanco._odds.multipliers.deck import MultiplierDeck
from puntobanco._odds.multipliers.patterns import EVERY_PLACE, Pattern, patterns_of, ways_by_pattern
from puntobanco._odds.multipliers.prizes import TooManyPrizes, Winner, prize_weights
from puntobanco._odds.multipliers.win import PLAIN_WIN, MultipliedWin
from puntobanco._run.engines import Money
from puntobanco._support.arrays import Array, Floats
from puntobanco._support.money import plain

from .interface import NoExactOddsError, Payoff
from .sweep import MAX_PAYOUTS, sweep

_PAIRS_OF_PLACES = list(combinations(EVERY_PLACE, 2))


class Stake(NamedTuple):
    units: Fraction
    win: MultipliedWin


class _Case(NamedTuple):
    """All that the cards settle of a coup."""

    cell: int  # of the tally. It stands for every cell in which the multiplied bets end alike
    ordinary_payout: Fraction
    pattern: Pattern


_Weights: TypeAlias = Counter[Money]


class MultipliedOdds:
    def __init__(self, name: str, stakes: Sequence[Stake], ordinary: Payoff | None, rules: Rules) -> None:
        self._name = name
        self._stakes = stakes
        self._ordinary = ordinary
        self._rules = rules
        self._stakes_by_deck: dict[MultiplierDeck, list[Stake]] = defaultdict(list)
        for stake in stakes:
            self._stakes_by_deck[stake.win.deck].append(stake)

    def off_the_top(self) -> Distribution:
        return self.distributions([Draws(full_shoe(self._rules))])[0]

    def distributions(self, shoes: Sequence[Draws]) -> list[Distribution]:
        """The suits of the shoes must be known. Each total is the shoe's own, times the ways of the multipliers."""
        if self._ordinary is None or self._ordinary.follows_ranks:
            cases_by_shoe = self._cases_by_rank(shoes)
        else:
            cases_by_shoe = self._cases_by_sweep(shoes, self._ordinary)
        try:
            return [self._spread_over_prizes(cases) for cases in cases_by_shoe]
        except TooManyPrizes:
            raise NoExactOddsError(
                f"bet {self._name!r} can win in more than {MAX_PAYOUTS:,} ways",
                remedy="Price its parts one by one, or use fewer multipliers.",
            ) from None

    # The first step: the cards

    @cached_property
    def _endings(self) -> tuple[Array, Array]:
        """An example cell for each way in which the multiplied bets can end, and the ending of each cell."""
        columns = [column for stake in self._stakes for column in stake.win.by_cell(self._rules)]
        _, examples, ending_by_cell = np.unique(columns, axis=1, return_index=True, return_inverse=True)
        return examples, ending_by_cell.reshape(CELLS)

    def _cases_by_rank(self, shoes: Sequence[Draws]) -> list[Counter[_Case]]:
        """The quick way, for when no ordinary bet reads suits."""
        example_cells, ending_by_cell = self._endings
        numbers = ending_by_cell[every_coup().cells]
        payouts: Sequence[Fraction] = [Fraction(0)]
        if self._ordinary is not None:
            form = self._ordinary.engine_form
            payouts = form.payouts
            numbers = numbers * len(payouts) + form.kind_by_coup()

        cases_by_shoe = []
        for ways in ways_by_pattern(numbers, shoes):
            cases = Counter[_Case]()
            for (number, pattern), count in ways.items():
                ending, kind = divmod(number, len(payouts))
                cases[_Case(int(example_cells[ending]), payouts[kind], pattern)] += count
            cases_by_shoe.append(cases)
        return cases_by_shoe

    def _cases_by_sweep(self, shoes: Sequence[Draws], ordinary: Payoff) -> list[Counter[_Case]]:
        """Sweeps a bet whose payout is the number of the case."""
        example_cells, ending_by_cell = self._endings
        payouts = sorted({payout for law in ordinary.distributions(shoes) for payout in law.ways})
        numbering = partial(_case_numbers, ending_by_cell, ordinary.bet, np.array(payouts, np.float64))
        numbered = Bet(self._name, numbering, "suited" if ordinary.treats_suits_alike else "cards")

        cases_by_shoe = []
        for law in sweep(numbered, self._rules, shoes):
            cases = Counter[_Case]()
            for number, count in law.ways.items():
                rest, equal_pairs = divmod(int(number), 2 ** len(_PAIRS_OF_PLACES))
                kind, ending = divmod(rest, CELLS)
                cases[_Case(int(example_cells[ending]), payouts[kind], _pattern_by_equal_pairs()[equal_pairs])] += count
            cases_by_shoe.append(cases)
        return cases_by_shoe

    # The second step: the multipliers

    def _spread_over_prizes(self, cases: Counter[_Case]) -> Distribution:
        # Many cases differ only in cards that do not count. `prize_weights` gives those the very same objects,
        # so their ids show which cases can be taken together.
        weights_by_key: dict[tuple[int, ...], list[_Weights]] = {}
        ways_by_key: dict[tuple[int, ...], Counter[Fraction]] = defaultdict(Counter)
        endings = {cell: self._ending_in(cell) for cell in {case.cell for case in cases}}
        for case, ways in cases.items():
            fixed, winners_by_deck = endings[case.cell]
            weights = [
                prize_weights(deck, winners, case.pattern, self._most_cards(deck))
                for deck, winners in winners_by_deck.items()
            ]
            key = tuple(map(id, weights))
            weights_by_key[key] = weights
            ways_by_key[key][fixed + case.ordinary_payout] += ways

        totals: _Weights = Counter()
        for key, weights in weights_by_key.items():
            totals.update(_sum_of_independent([ways_by_key[key], *weights]))
            if len(totals) > MAX_PAYOUTS:
                raise TooManyPrizes
        return Distribution(map(Fraction, totals), totals.values())

    def _ending_in(self, cell: int) -> tuple[Fraction, dict[MultiplierDeck, list[Winner]]]:
        """The part of the stakes' net win that no multiplier changes, and each deck's winning bets."""
        fixed = Fraction(0)
        winners_by_deck: dict[MultiplierDeck, list[Winner]] = {deck: [] for deck in self._stakes_by_deck}
        for units, win in self._stakes:
            kinds, places = win.by_cell(self._rules)
            fixed += units * win.payout(int(kinds[cell]), self._rules)
            if kinds[cell] == PLAIN_WIN:
                fixed -= units * win.odds
                winners_by_deck[win.deck].append(Winner(plain(units * win.odds), int(places[cell])))
        return fixed, winners_by_deck

    def _most_cards(self, deck: MultiplierDeck) -> int:
        """No more of a coup's cards than this can count for the bets on one deck."""
        return min(sum(stake.win.most_cards_counted for stake in self._stakes_by_deck[deck]), len(EVERY_PLACE))


def _sum_of_independent(amounts: Sequence[Counter[Any]]) -> _Weights:
    total: _Weights = Counter({0: 1})
    for weights in amounts:
        before = total
        total = Counter()
        for earlier, earlier_weight in before.items():
            for amount, weight in weights.items():
                total[earlier + amount] += earlier_weight * weight
            if len(total) > MAX_PAYOUTS:
                raise TooManyPrizes
    return total


def _case_numbers(ending_by_cell: Array, ordinary: Bet, payouts: Floats, coups: Any) -> Array:
    """A number in mixed radix. Its digits are the ordinary payout's place, the ending, and the identical cards."""
    paid = sum(float(units) * part.pays(coups) for units, part in parts_of(ordinary))
    kinds = np.digitize(paid, (payouts[1:] + payouts[:-1]) / 2)
    axes = ("player_total", "banker_total", "player_drew", "banker_drew", "player_pair", "banker_pair")
    cells = np.ravel_multi_index(tuple(np.asarray(getattr(coups, axis), np.intp) for axis in axes), SHAPE)

    player = np.asarray(coups.player_cards)
    banker = np.asarray(coups.banker_cards)
    fifth = np.where(coups.player_drew, player[:, 2], banker[:, 2])
    # A place that is not dealt counts for no bet. So it may be given any card, even one that another place has.
    cards = [player[:, 0], player[:, 1], banker[:, 0], banker[:, 1], fifth, banker[:, 2]]
    equal_pairs = np.zeros(len(coups), np.uint16)
    for bit, (one, other) in enumerate(_PAIRS_OF_PLACES):
        equal_pairs |= (cards[one] == cards[other]) * np.uint16(1 << bit)
    return np.asarray((kinds * CELLS + ending_by_cell[cells]) * 2 ** len(_PAIRS_OF_PLACES) + equal_pairs)


@cache
def _pattern_by_equal_pairs() -> dict[int, Pattern]:
    """The key has a bit for each of `_PAIRS_OF_PLACES`, which is set if the two hold identical cards."""
    found = {}
    for pattern in patterns_of(EVERY_PLACE):
        pairs = [pair for group in pattern for pair in combinations(group, 2)]
        found[sum(1 << _PAIRS_OF_PLACES.index(pair) for pair in pairs)] = pattern
    return found
