"""The par sheet: each bet's events and figures, as a test laboratory asks for them."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from .._game.rules import Rules
from .._support.display import Grid
from .._version import __version__
from .bet import Bet, parts_of
from .exact import EventRow, exact_under, off_the_top

COUPS = tuple(10**power for power in range(3, 8))
Z = 1.959963984540054  # standard deviations either side that hold 95% of a normal distribution
BAND_NOTE = "The band is the normal approximation. It is rough until the top prize is expected some ten times."


class Par(NamedTuple):
    """One bet's page."""

    name: str
    stake: Fraction  # 1, but for a sum or a multiple
    events: list[EventRow]

    @property
    def mean(self) -> Fraction:
        return sum((row.expected_return for row in self.events), Fraction())

    @property
    def hit_frequency(self) -> Fraction:
        return sum((row.probability for row in self.events if row.payout > 0), Fraction())

    @property
    def return_to_player(self) -> Fraction:
        return 1 + self.mean / self.stake

    @property
    def sd(self) -> float:
        return math.sqrt(sum(row.payout * row.expected_return for row in self.events) - self.mean**2)

    @property
    def top(self) -> EventRow:
        """The best-paid event that can occur."""
        return max((row for row in self.events if row.combinations), key=lambda row: row.payout)

    @property
    def break_even(self) -> Fraction:
        """The odds on the top prize at which the bet has no edge."""
        return self.top.payout - self.mean / self.top.probability

    def band(self, coups: int) -> tuple[float, float]:
        """Of the return to the player. It stops at what losing every time would return."""
        middle, half = float(self.return_to_player), Z * self.sd / math.sqrt(coups) / self.stake
        return max(middle - half, float(1 + min(row.payout for row in self.events) / self.stake)), middle + half

    def grids(self) -> Iterable[Grid]:
        rows = [
            [
                row.label,
                f"{row.combinations:,}",
                f"{float(row.probability):.10f}",
                f"{float(1 / row.probability):,.2f}" if row.combinations else "never",
                f"{float(row.payout):,.12g}",
                f"{float(row.expected_return):+.8f}",
            ]
            for row in self.events
        ]
        total = f"{sum(row.combinations for row in self.events):,}"
        rows.append(["Total", total, f"{1:.10f}", "", "", f"{float(self.mean):+.8f}"])
        yield Grid([self.name], ["Event", "Combinations", "Probability", "Odds, 1 in", "Pays", "Return"], rows)
        staked = f" of {float(self.stake):g} units staked" * (self.stake != 1)
        caption = [
            f"Hit frequency {float(self.hit_frequency):.4%}, return to player {float(self.return_to_player):.4%}"
            f"{staked}, house edge {float(-self.mean):.4%}{' of a unit' * bool(staked)}, SD {self.sd:.4f}.",
            f"The top prize, {self.top.label}, breaks even at {float(self.break_even):,.4f} to 1.",
        ]
        bands = [
            [f"{n:,}", *(f"{end:.2%}" for end in self.band(n)), f"{float(n * self.top.probability):,.2f}"]
            for n in COUPS
        ]
        yield Grid(caption, ["Coups", "Return at 95%, from", "to", "Top prizes"], bands)


def par_of(bet: Bet, rules: Rules) -> Par:
    return Par(bet.name, Fraction(sum(abs(stake) for stake, _ in parts_of(bet)) or 1), off_the_top(rules).events(bet))


def heading(rules: Rules) -> list[str]:
    return [
        f"Par sheet by puntobanco {__version__}. {exact_under(rules)}",
        f"Combinations are ordered draws of six cards from a full shoe of {52 * rules.decks}.",
    ]
