"""The chances and quantiles of a sum, in amounts of money. An answer that cannot be trusted is refused."""

from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from puntobanco._support.arrays import Floats
from puntobanco._support.errors import BadValueError
from puntobanco._support.money import amount_words

from .convolution import Effort
from .lattice import Lattice
from .sums import ListedAmount, upper_tails
from .tails import Tail
from .tilted_view import Chance

# A chance is refused if rounding, or blurring, may have changed it by more than these shares of itself.
_MAX_NOISE = 1e-3
_MAX_LUMP = 1e-2

_BINS = 500
_MIN_LISTED = 1e-14  # a smaller chance in a table could be rounding error


class Rows(NamedTuple):
    """A table of amounts, column by column. The two tails count the amounts that have no row, too."""

    amount: Floats
    probability: Floats
    at_most: Floats
    at_least: Floats


class BothTails:
    """Each question goes to the tail in which its answer is small, since that is where a chance keeps its digits."""

    def __init__(self, lattice: Lattice, effort: Effort) -> None:
        self._lattice = lattice
        self._upper = Tail(lattice.terms, lattice.times, effort)

    @cached_property
    def _lower(self) -> Tail:
        """Its places are the negatives of the sum's."""
        return self._upper.mirrored()

    def at_least(self, amount: Fraction | float) -> float:
        return _trusted(self._upper.at_least(self._lattice.place_from(amount)), amount)

    def above(self, amount: Fraction | float) -> float:
        return _trusted(self._upper.at_least(self._lattice.place_up_to(amount) + 1), amount)

    def at_most(self, amount: Fraction | float) -> float:
        place = self._lattice.place_up_to(amount)
        below = self._lower.at_least(-place)
        if below.value <= 0.5:
            return _trusted(below, amount)
        # `quantile` uses the upper tail here, and the two must agree.
        above = self._upper.at_least(place + 1, far=below.value < 1 - 1e-16)
        return _trusted(replace(above, value=1 - above.value), amount)

    def quantile(self, share: float) -> float:
        place, chance = self._quantile_place(share)
        if chance.noise > _MAX_NOISE * chance.value:
            place, chance = self._quantile_place(share, far=True)
        amount = self._lattice.amount(place)
        _check_noise(chance, amount)  # a lump does no harm here, since blurring only moves a quantile a little
        return amount

    def rough_quantile(self, share: float) -> float:
        place, _ = self._quantile_place(share)
        return self._lattice.amount(place)

    def _quantile_place(self, share: float, far: bool = False) -> tuple[float, Chance]:
        """The quantile's place on the lattice, and the chance of the smaller tail that starts there."""
        if share == 0:
            return self._upper.least, Chance(1.0)
        if share == 1:
            return self._upper.most, Chance(1.0)
        # The margins are for rounding, where `share` is the very chance of some amount or less.
        if share <= 0.5:
            first, chance = self._lower.first_below(share * (1 - 1e-11), far)
            return 1 - first, chance
        first, chance = self._upper.first_below((1 - share) * (1 + 1e-11) + 1e-16, far)
        return first - 1, chance

    def rows(self) -> Rows:
        listed = self._upper.every_sum()
        return self._rows_of_bins() if listed is None else self._rows_of_amounts(listed)

    def _rows_of_amounts(self, listed: ListedAmount) -> Rows:
        kept = listed.chances > _MIN_LISTED
        chances = listed.chances[kept]
        return Rows(
            amount=self._lattice.amounts(listed.amounts[kept]),
            probability=chances,
            at_most=listed.chances.cumsum()[kept].clip(chances, 1),
            at_least=upper_tails(listed.chances)[kept].clip(chances, 1),
        )

    def _rows_of_bins(self) -> Rows:
        """Each bin is known by its top. One set of bins covers the body of the law, and another its far tails too."""
        tops = np.unique(np.rint([self._evenly_spaced(rare=1e-3), self._evenly_spaced(rare=1e-9)]))
        tails_by_top = []
        for top in tops:
            from_top = self._upper.at_least(top, far=False)
            above_top = self._upper.at_least(top + 1, far=False)
            tails_by_top.append([from_top.value, above_top.value])
        at_least, above = np.minimum.accumulate(tails_by_top).T  # rounding must not make a tail rise
        return Rows(self._lattice.amounts(tops), -np.diff(above, prepend=1), 1 - above, at_least)

    def _evenly_spaced(self, rare: float) -> Floats:
        """Places that span all but this chance at each end."""
        low, _ = self._quantile_place(rare)
        high, _ = self._quantile_place(1 - rare)
        return np.linspace(low, high, _BINS)


def _trusted(chance: Chance, amount: Fraction | float) -> float:
    if chance.lump > _MAX_LUMP * chance.value + 1e-300:
        raise BadValueError(
            f"the chance at {amount_words(float(amount))} cannot be calculated within 1% of its value: "
            "the amounts share no usable step, and a lump of the chance lies there",
            remedy="Round the stakes, or ask about another amount.",
        )
    _check_noise(chance, amount)
    return chance.value


def _check_noise(chance: Chance, amount: Fraction | float) -> None:
    if chance.noise > _MAX_NOISE * chance.value + 1e-300:
        raise BadValueError(
            f"the chance at {amount_words(float(amount))} is too small to distinguish from rounding error",
            remedy="Ask about an amount nearer the mean, or add up fewer different runs.",
        )
