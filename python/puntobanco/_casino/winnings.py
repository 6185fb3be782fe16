"""`winnings` and `ruin`: what a run of flat bets can come to, without simulating.

The class here is the public face of the one in _odds/laws/distribution.py. It checks arguments, and prints and draws.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from puntobanco._game.rules import Rules, RulesLike, as_rules, require_independent_shoes
from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import BetLike, as_bet
from puntobanco._odds.exact import exact_under, law_off_the_top
from puntobanco._odds.laws import distribution
from puntobanco._odds.laws.ruin import chance_of_ruin
from puntobanco._odds.laws.walk import TooLargeError
from puntobanco._render.figures import plot_panel, tidy
from puntobanco._render.grid import Grid, Tabulated
from puntobanco._support.arguments import Number, exact_number, is_number, shown, whole_number
from puntobanco._support.errors import BadValueError
from puntobanco._support.extras import require
from puntobanco._support.money import MOST_MONEY, amount_words, money
from puntobanco._support.public import returned
from puntobanco._support.text import counted

MOST_COUPS = 10**9
SHARES = (0.001, 0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99, 0.999)  # whose quantiles are printed
_MOST_PAYOUTS = 10_000
_MOST_RUNS = 10**5  # in a sum
_MOST_DRAWN = 4000  # steps of a plotted curve


@returned
class Distribution(Tabulated):
    """The chance of each net win from a run of bets. `winnings` makes it, and it prints as a table of quantiles.

    Distributions add and subtract as independent, so `sum` gives that of many bettors. A negative is the house's side.
    Multiplying by a number scales the stake, so `2 * win` is not `win + win`.

    >>> import puntobanco as pb
    >>> win = pb.winnings("banker", coups=100)
    >>> round(win.mean, 4), round(win.std, 4), (-win).quantile(0.025)
    (-1.0579, 9.2737, -17.2)
    """

    __array_ufunc__ = None  # so that NumPy's numbers leave multiplying to this class

    def __init__(self, _law: distribution.Distribution, _caption: str | None = None) -> None:
        self._law, self._caption = _law, _caption

    @property
    def mean(self) -> float:
        """The expected net win."""
        return float(self._law.mean)

    @property
    def std(self) -> float:
        """The standard deviation of the net win."""
        return self._law.std

    def at_least(self, amount: Number) -> float:
        """The chance of a net win of `amount` or more.

        Raises:
            ValueError: If that cannot be told within 1% of itself, as at a lump of amounts that share no step.

        >>> import puntobanco as pb
        >>> round(pb.winnings("player", coups=250).at_least(10), 6)
        0.201402
        """
        return self._law.at_least(_amount(amount))

    def at_most(self, amount: Number) -> float:
        """The chance of a net win of `amount` or less. A loss is a negative amount.

        Raises:
            ValueError: If that cannot be told within 1% of itself, as at a lump of amounts that share no step.

        >>> import puntobanco as pb
        >>> round(pb.winnings("player", coups=250).at_most(-20), 6)
        0.13765
        """
        return self._law.at_most(_amount(amount))

    def quantile(self, q: Number) -> float:
        """The least amount with `at_most(amount) >= q`. For 0 it is the least that is possible.

        Raises:
            ValueError: If `q` is not from 0 to 1.

        >>> import puntobanco as pb
        >>> [pb.winnings("banker", coups=100).quantile(q) for q in (0.025, 0.5, 0.975)]
        [-18.95, -1.25, 17.2]
        """
        share = exact_number("q", q)
        if not (share == 0 or Fraction(1, 10**300) <= share <= 1):
            raise BadValueError(f"q must be a chance from 0 to 1, such as 0.01, and 0 if below 1e-300, not {shown(q)}")
        if share < 1 and float(share) == 1:
            raise BadValueError(f"q={shown(q)} is too near 1 for a float to tell apart. Take -(-win).quantile(1 - q).")
        return self._law.quantile(float(share))

    def to_pandas(self) -> Any:
        """A pandas DataFrame with a row for each `amount`: its `probability`, and the chances `at_most` and `at_least`.

        Amounts with a chance below 1e-14 may be left out. Where there are too many to list, a row's `probability` is
        of all those above the row before it, up to its own.

        Raises:
            ImportError: Without the `pandas` extra.

        >>> import puntobanco as pb
        >>> pb.winnings("player_pair", coups=2).to_pandas().round(4).values.tolist()
        [[-2.0, 0.8562, 0.8562, 1.0], [10.0, 0.1382, 0.9944, 0.1438], [22.0, 0.0056, 1.0, 0.0056]]
        """
        pandas = require("pandas", "pandas", "to_pandas")
        return pandas.DataFrame(self._law.rows._asdict())

    def plot(self, ax: Any = None) -> Any:
        """A matplotlib Figure of the chance of winning at least each amount. It is drawn on the Axes `ax`, if given.

        Raises:
            ImportError: Without the `plot` extra.

        >>> import puntobanco as pb
        >>> pb.winnings("dragon7", coups=200).plot().savefig("winnings.png")
        """
        return plot_panel(self._draw, ax, "Distribution.plot", 7, 4)

    def _draw(self, axes: Any) -> None:
        amounts, above = self._law.amounts, 1 - self._law.chances.cumsum()
        first, last = np.searchsorted(-above, [-0.9995, -0.0005]).clip(max=len(amounts) - 1)
        drawn = np.unique(np.linspace(first, last, _MOST_DRAWN).round().astype(int))
        margin = 0.05 * (amounts[last] - amounts[first]) or 1
        across = [amounts[first] - margin, *amounts[drawn], amounts[last] + margin]
        up = [above[first - 1] if first else 1, *above[drawn], above[last]]
        axes.step(across, up, where="post", color="#1d3f72", linewidth=1.4)
        axes.margins(x=0)
        axes.set_ylim(0, 1.02)
        axes.locator_params(axis="x", nbins=6)
        axes.xaxis.set_major_formatter(lambda amount, _: amount_words(round(amount, 9) + 0.0))
        axes.yaxis.set_major_formatter("{x:.0%}")
        tidy(axes, "The chance of winning at least so much", "Net win", "Chance")

    def __add__(self, other: "Distribution") -> "Distribution":
        if not isinstance(other, Distribution):
            return NotImplemented
        if len(self._law.parts) + len(other._law.parts) > _MOST_RUNS:
            raise BadValueError(f"a sum takes up to {_MOST_RUNS:,} runs. Make one run of the coups at each stake.")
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
        if abs(exact_number(name, factor)) > MOST_MONEY:
            raise BadValueError(f"{name} must be within 10**15, not {shown(factor)}")
        size = money(name, -factor if factor < 0 else factor, allow_zero=True)
        return Distribution(self._law.scaled(-size if factor < 0 else size))

    __rmul__ = __mul__

    def __repr__(self) -> str:
        return f"<Distribution: mean {_figure(self.mean)}, SD {_figure(self.std)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        runs = [(dict(law.ways), times, factor) for law, times, factor in self._law.parts]
        return Distribution, (None, self._caption), runs

    def __setstate__(self, runs: Iterable[tuple[dict[Fraction, int], int, Fraction]]) -> None:
        parts = (
            distribution.Part(distribution.Distribution(ways, ways.values()), times, factor)
            for ways, times, factor in runs
        )
        self._law = distribution.Distribution.of_parts(parts)

    def _grid(self) -> Grid:
        coups, runs = sum(part.times for part in self._law.parts), len(self._law.parts)
        caption = [
            self._caption or f"The net win from {counted(coups, 'coup')}, in {counted(runs, 'run')} of bets.",
            f"The mean is {_figure(self.mean)}, and the SD {_figure(self.std)}.",
        ]
        ahead = chance_ahead(self)
        if ahead is not None:
            caption.append(f"The chance of ending ahead is {chance_words(ahead)}.")
        amounts = _column([self._law.quantile(share) for share in SHARES])
        rows = [[f"{100 * share:g}%", amount] for share, amount in zip(SHARES, amounts, strict=True)]
        return Grid(caption, ["Chance", "Of at most"], rows, labels=0)


def chance_ahead(win: Distribution) -> float | None:
    """The chance of a net win above 0, or None if it is refused. The quantiles stand without it."""
    try:
        return win._law.above(0)
    except ValueError:
        return None


def _amount(amount: object) -> Fraction | float:
    """A float stays one, since it may be a rounded form of a possible win."""
    if isinstance(amount, float) and math.isfinite(amount):
        return float(amount)
    return exact_number("amount", amount)


def _figure(amount: float) -> str:
    return f"{amount:,.2f}" if abs(amount) >= 10 else amount_words(float(f"{amount:.5g}"))


def _column(amounts: list[float]) -> list[str]:
    """Whole amounts have no decimals. Others have two, or what it takes to show the largest to four digits."""
    if all(amount.is_integer() for amount in amounts):
        return [f"{amount:,.0f}" for amount in amounts]
    decimals = max(3 - math.floor(math.log10(max(map(abs, amounts)))), 2)
    return [f"{amount:,.{decimals}f}" for amount in amounts]


def chance_words(chance: float) -> str:
    """It is never 0% or 100%, which a float cannot tell from what is only very near."""
    if chance < 1e-12:
        return "under 1 in a trillion"
    if chance < 1e-4:
        return f"1 in {float(f'{1 / chance:.3g}'):,.0f}"
    return "over 99.9999%" if chance > 0.999999 else f"{chance:.4%}"


def winnings(bet: BetLike, coups: int, stake: Number = 1, rules: RulesLike = None) -> Distribution:
    """The distribution of the net win from the same stake on each of some coups. Nothing is simulated.

    Each coup is taken as an independent one from a full shoe.

    Args:
        bet: Any bet with exact odds, or its name. A sum of bets is made on the same coups.
        coups: How many, up to 10**9. Pushes are counted.
        stake: On each coup. The answers are in the same money.
        rules: A `Rules`, a preset's name, or None for Spain's.

    Returns:
        A `Distribution`.

    Raises:
        ValueError: If the bet has no exact odds, or more than 10,000 different payouts; or if the rules' shuffle
            procedure could change the answer.

    >>> import puntobanco as pb
    >>> win = pb.winnings("banker", coups=6000, stake=50_000)
    >>> win.quantile(0.99)
    5180000.0
    """
    bet, rules = as_bet(bet), as_rules(rules)
    coups, unit = whole_number("coups", coups, 0, MOST_COUPS), money("stake", stake)
    law = _one_coup(bet, rules, "The distribution of winnings")
    terms = f"{counted(coups, 'coup')} at {amount_words(float(unit))} on {bet.name}"
    return Distribution(law.repeated(coups).scaled(unit), f"The net win from {terms}. {exact_under(rules)}")


def ruin(
    bet: BetLike,
    bankroll: Number,
    coups: int | None = None,
    target: Number | None = None,
    stake: Number = 1,
    rules: RulesLike = None,
) -> float:
    """The chance that flat stakes come to a bankroll that cannot cover the bet's largest loss. Nothing is simulated.

    Each coup is taken as an independent one from a full shoe. For the house's side, give `-1 * bet`.

    Args:
        bet: Any bet with exact odds, or its name.
        bankroll: At the start. If it cannot cover the first coup, the answer is 1.
        coups: The most that are played, up to 10**9; or None for no limit. Ruin by the last of them counts.
        target: A bankroll at which the bettor leaves; or None.
        stake: On each coup, in the same money.
        rules: A `Rules`, a preset's name, or None for Spain's.

    Returns:
        The chance, as a float.

    Raises:
        ValueError: If the target is not above the bankroll, the bet has no exact odds, the question is too large to
            solve, or the rules' shuffle procedure could change the answer.

    >>> import puntobanco as pb
    >>> round(pb.ruin("player", bankroll=20, coups=250, target=30), 6)
    0.228495
    """
    bet, rules = as_bet(bet), as_rules(rules)
    purse, unit = money("bankroll", bankroll, allow_zero=True), money("stake", stake)
    most = None if coups is None else whole_number("coups", coups, 0, MOST_COUPS)
    goal = None if target is None else money("target", target)
    if goal is not None and goal <= purse:
        raise BadValueError(
            f"target is the bankroll at which to leave, so it must be above bankroll={shown(bankroll)}, "
            f"not {shown(target)}"
        )
    if (goal or purse) > 10**18 * unit:
        raise BadValueError(
            f"stake={shown(stake)} is too small: the bankroll and the target may be up to 10**18 stakes"
        )
    law = _one_coup(bet, rules, "A chance of ruin")
    try:
        return chance_of_ruin(law, purse / unit, most, None if goal is None else goal / unit)
    except TooLargeError as error:
        raise BadValueError(
            f"this ruin on {bet.name!r} is too large to solve: {error}. Fewer coups, a nearer target or rounder "
            "payouts make it smaller, and backtest estimates it at any size."
        ) from None


def _one_coup(bet: Bet, rules: Rules, question: str) -> distribution.Distribution:
    require_independent_shoes(rules, question, "backtest plays a flat bet on those shoes.")
    law = law_off_the_top(bet, rules)
    if len(law.ways) > _MOST_PAYOUTS:
        raise BadValueError(
            f"bet {bet.name!r} has {len(law.ways):,} different payouts, and the limit is {_MOST_PAYOUTS:,}. Round them."
        )
    return law
