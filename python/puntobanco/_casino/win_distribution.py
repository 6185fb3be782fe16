"""The public `Distribution`. It checks arguments, prints and draws; the one in _odds/laws does the mathematics."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from puntobanco._odds.laws import distribution
from puntobanco._render.document import Column, DataTable, Document, Facts, formatted
from puntobanco._render.documented import Documented
from puntobanco._render.figures import plot_panel, tidy
from puntobanco._support.arguments import Number, exact_number, is_number, shown
from puntobanco._support.errors import BadValueError
from puntobanco._support.extras import require
from puntobanco._support.money import MAX_MONEY, amount_words, money
from puntobanco._support.public import returned
from puntobanco._support.text import counted

from .number_words import money_tick_label, one_in_words

_PRINTED_QUANTILES = (0.001, 0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99, 0.999)
_MAX_RUNS = 10**5  # in a sum
_MAX_STEPS_DRAWN = 4000
_TAIL_NOT_DRAWN = 0.0005  # the chance that a plot leaves out at each end


@returned
class Distribution(Documented):
    """The probability distribution of the net win from flat betting. `winnings` returns it.

    It prints as a table of quantiles. Adding or subtracting distributions treats them as independent, so `sum` gives
    the total win of many bettors. `-win` is the house's side. Multiplying by a number scales the stake: `2 * win` is
    one session at twice the stake, while `win + win` is two sessions.

    >>> import puntobanco as pb
    >>> win = pb.winnings("banker", coups=100)
    >>> round(win.mean, 4), round(win.std, 4), (-win).quantile(0.025)
    (-1.0579, 9.2737, -17.2)
    """

    __array_ufunc__ = None  # so that NumPy's numbers leave multiplying to this class

    def __init__(self, _law: distribution.Distribution, _caption: str | None = None) -> None:
        self._law = _law
        self._caption = _caption  # None for a sum or a multiple

    @property
    def mean(self) -> float:
        """The expected net win."""
        return float(self._law.mean)

    @property
    def std(self) -> float:
        """The standard deviation of the net win."""
        return self._law.std

    def at_least(self, amount: Number) -> float:
        """The probability of a net win of `amount` or more.

        Raises:
            ValueError: If the probability cannot be calculated to within 1% of its value. That can happen if the
                payouts are not multiples of a common step, and one total near `amount` has a large probability.

        >>> import puntobanco as pb
        >>> round(pb.winnings("player", coups=250).at_least(10), 6)
        0.201402
        """
        return self._law.at_least(_as_amount(amount))

    def at_most(self, amount: Number) -> float:
        """The probability of a net win of `amount` or less. A loss is a negative amount.

        Raises:
            ValueError: If the probability cannot be calculated to within 1% of its value. That can happen if the
                payouts are not multiples of a common step, and one total near `amount` has a large probability.

        >>> import puntobanco as pb
        >>> round(pb.winnings("player", coups=250).at_most(-20), 6)
        0.13765
        """
        return self._law.at_most(_as_amount(amount))

    def quantile(self, q: Number) -> float:
        """The quantile `q` of the net win: the lowest amount for which `at_most(amount) >= q`.

        `quantile(0)` is the worst possible result.

        Raises:
            ValueError: If `q` is not from 0 to 1.

        >>> import puntobanco as pb
        >>> [pb.winnings("banker", coups=100).quantile(q) for q in (0.025, 0.5, 0.975)]
        [-18.95, -1.25, 17.2]
        """
        share = exact_number("q", q)
        if not (share == 0 or Fraction(1, 10**300) <= share <= 1):
            raise BadValueError(
                f"q must be a chance from 0 to 1, such as 0.01 (use 0 for any below 1e-300), not {shown(q)}",
                argument="q",
            )
        if share < 1 and float(share) == 1:
            raise BadValueError(
                f"q={shown(q)} is too near 1: a float rounds it to 1",
                argument="q",
                remedy="Use -(-win).quantile(1 - q) instead.",
            )
        return self._law.quantile(float(share))

    def to_pandas(self) -> Any:
        """A pandas DataFrame with a row for each `amount`, and the columns `probability`, `at_most` and `at_least`.

        Amounts with a probability below 1e-14 may be left out. If there are too many amounts to list, they are grouped
        into bins. A row's `probability` then covers the amounts above the previous row's, up to and including its own.

        Raises:
            ImportError: If the `pandas` extra is not installed.

        >>> import puntobanco as pb
        >>> pb.winnings("player_pair", coups=2).to_pandas().round(4).values.tolist()
        [[-2.0, 0.8562, 0.8562, 1.0], [10.0, 0.1382, 0.9944, 0.1438], [22.0, 0.0056, 1.0, 0.0056]]
        """
        # These rows are far dearer than the printed quantiles, so they are no part of the document.
        pandas = require("pandas", "pandas", "to_pandas")
        return pandas.DataFrame(self._law.rows._asdict())

    def plot(self, ax: Any = None) -> Any:
        """Plots the probability of winning at least each amount, and returns the matplotlib Figure.

        Give `ax` to draw on Axes of your own.

        Raises:
            ImportError: If the `plot` extra is not installed.

        >>> import puntobanco as pb
        >>> pb.winnings("dragon7", coups=200).plot().savefig("winnings.png")
        """
        return plot_panel(partial(_draw_upper_tail, self._law), ax, "Distribution.plot", 7, 4)

    def __add__(self, other: "Distribution") -> "Distribution":
        if not isinstance(other, Distribution):
            return NotImplemented
        if len(self._law.parts) + len(other._law.parts) > _MAX_RUNS:
            raise BadValueError(
                f"a sum may have a maximum of {_MAX_RUNS:,} runs",
                remedy="Put all the coups with the same bet and stake in one call of winnings.",
            )
        return Distribution(self._law + other._law)

    def __radd__(self, other: int) -> "Distribution":
        """So that `sum` works."""
        return self if type(other) is int and other == 0 else NotImplemented

    def __sub__(self, other: "Distribution") -> "Distribution":
        return self + -other if isinstance(other, Distribution) else NotImplemented

    def __neg__(self) -> "Distribution":
        return self * -1

    def __mul__(self, factor: Number) -> "Distribution":
        if not is_number(factor):
            return NotImplemented
        name = "a distribution's multiple"
        if abs(exact_number(name, factor)) > MAX_MONEY:
            raise BadValueError(f"{name} must be within 10**15, not {shown(factor)}")
        if factor < 0:
            return Distribution(self._law.scaled(-money(name, -factor)))
        return Distribution(self._law.scaled(money(name, factor, allow_zero=True)))

    __rmul__ = __mul__

    def __repr__(self) -> str:
        return f"<Distribution: mean {_moment_words(self.mean)}, SD {_moment_words(self.std)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Each run is stored as (the ways of each payout, the coups, the stake), which names no private class."""
        runs = [(dict(one_coup.ways), coups, stake) for one_coup, coups, stake in self._law.parts]
        return Distribution, (None, self._caption), runs

    def __setstate__(self, runs: Iterable[tuple[dict[Fraction, int], int, Fraction]]) -> None:
        parts = []
        for ways, coups, stake in runs:
            parts.append(distribution.Part(distribution.Distribution(ways, ways.values()), coups, stake))
        self._law = distribution.Distribution.of_parts(parts)

    def _document(self) -> Document:
        caption = [
            self._caption or _describe_runs(self._law),
            f"The mean is {_moment_words(self.mean)}, and the SD {_moment_words(self.std)}.",
        ]
        ahead = _chance_ahead(self._law)
        if ahead is not None:
            caption.append(f"The chance of ending ahead is {chance_words(ahead)}.")
        amounts = [self._law.quantile(chance) for chance in _PRINTED_QUANTILES]
        columns = [
            Column("chance", "Chance", lambda chance: f"{100 * chance:g}%"),
            Column("amount", "Of at most", formatted(f",.{_decimals_for(amounts)}f")),
        ]
        quantiles = DataTable(columns, list(zip(_PRINTED_QUANTILES, amounts, strict=True)), caption, key="quantiles")
        return Document([Facts({"mean": self.mean, "std": self.std, "ahead": ahead}), quantiles])


def _describe_runs(law: distribution.Distribution) -> str:
    coups = sum(part.times for part in law.parts)
    return f"The net win from {counted(coups, 'coup')}, in {counted(len(law.parts), 'run')} of bets."


def _chance_ahead(law: distribution.Distribution) -> float | None:
    """The chance of a net win above 0, or None if it cannot be told closely enough. The quantiles stand without it."""
    try:
        return law.above(0)
    except ValueError:
        return None


def _draw_upper_tail(law: distribution.Distribution, axes: Any) -> None:
    amounts = law.amounts
    chance_above = 1 - law.chances.cumsum()
    # The chances fall, and `searchsorted` needs them to rise, so both they and the ends are negated.
    ends = np.searchsorted(-chance_above, [_TAIL_NOT_DRAWN - 1, -_TAIL_NOT_DRAWN])
    first, last = ends.clip(max=len(amounts) - 1)
    drawn = np.unique(np.linspace(first, last, _MAX_STEPS_DRAWN).round().astype(int))

    # The curve runs on level for a margin at each end.
    span = amounts[last] - amounts[first]
    margin = 0.05 * span if span else 1
    chance_at_the_left = chance_above[first - 1] if first else 1
    across = [amounts[first] - margin, *amounts[drawn], amounts[last] + margin]
    up = [chance_at_the_left, *chance_above[drawn], chance_above[last]]
    axes.step(across, up, where="post", color="#1d3f72", linewidth=1.4)
    axes.margins(x=0)
    axes.set_ylim(0, 1.02)
    axes.locator_params(axis="x", nbins=6)
    axes.xaxis.set_major_formatter(money_tick_label)
    axes.yaxis.set_major_formatter("{x:.0%}")
    tidy(axes, "The chance of winning at least each amount", "Net win", "Chance")


def _as_amount(amount: object) -> Fraction | float:
    """A float stays one, since it may be a rounded form of a possible win."""
    if isinstance(amount, float) and math.isfinite(amount):
        return float(amount)
    return exact_number("amount", amount)


def _moment_words(amount: float) -> str:
    return f"{amount:,.2f}" if abs(amount) >= 10 else amount_words(float(f"{amount:.5g}"))


def _decimals_for(amounts: Sequence[float]) -> int:
    """Whole amounts have no decimals. Others have two, or what it takes to show the largest to four digits."""
    if all(amount.is_integer() for amount in amounts):
        return 0
    largest = max(map(abs, amounts))
    return max(3 - math.floor(math.log10(largest)), 2)


def chance_words(chance: float) -> str:
    """A chance for people. It never reads 0% or 100%, since a float cannot tell those from what is only very near."""
    if chance < 1e-4:
        return one_in_words(chance)
    return "over 99.9999%" if chance > 0.999999 else f"{chance:.4%}"
