"""One bet's page of a par sheet: its events, its figures and its bands."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from puntobanco._game.rules import Rules
from puntobanco._odds.bet import Bet, parts_of
from puntobanco._odds.exact import EventRow, exact_under, off_the_top
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._render.grid import Grid
from puntobanco._support.money import amount_words
from puntobanco._version import __version__

COUPS = tuple(10**power for power in range(3, 8))
BAND_NOTE = "A band runs from the 2.5% to the 97.5% quantile of the return, from the exact odds of independent coups."


@dataclass(frozen=True)
class Par:
    """One bet's page."""

    name: str
    stake: Fraction  # 1, but for a sum or a multiple
    events: list[EventRow]

    @cached_property
    def law(self) -> Distribution:
        return Distribution((row.payout for row in self.events), (row.combinations for row in self.events))

    @property
    def mean(self) -> Fraction:
        return Fraction(self.law.mean)

    @property
    def hit_frequency(self) -> Fraction:
        return Fraction(self.law.chance)

    @property
    def return_to_player(self) -> Fraction:
        return 1 + self.mean / self.stake

    @property
    def sd(self) -> float:
        return self.law.std

    @property
    def top(self) -> EventRow:
        """The best-paid event that can occur."""
        return max((row for row in self.events if row.combinations), key=lambda row: row.payout)

    @property
    def break_even(self) -> Fraction:
        """The odds on the top prize at which the bet has no edge."""
        return self.top.payout - self.mean / self.top.probability

    @cached_property
    def bands(self) -> dict[int, tuple[float, float]]:
        """For each number of coups, the returns to the player between which at least 95% of such runs end."""
        bands = {}
        for coups in COUPS:
            run = self.law.repeated(coups).scaled(1 / (coups * self.stake))
            bands[coups] = 1 + run.quantile(0.025), 1 + run.quantile(0.975)
        return bands

    def grids(self) -> Iterable[Grid]:
        rows = [
            [
                row.label,
                f"{row.combinations:,}",
                f"{float(row.probability):.10f}",
                f"{float(1 / row.probability):,.2f}" if row.combinations else "never",
                amount_words(float(row.payout)),
                f"{float(row.expected_return):+.8f}",
            ]
            for row in self.events
        ]
        total = f"{sum(row.combinations for row in self.events):,}"
        rows.append(["Total", total, f"{1:.10f}", "", "", f"{float(self.mean):+.8f}"])
        yield Grid([self.name], ["Event", "Combinations", "Probability", "Odds, 1 in", "Pays", "Return"], rows)
        staked, of_a_unit = "", ""
        if self.stake != 1:
            staked, of_a_unit = f" of {amount_words(float(self.stake))} units staked", " of a unit"
        caption = [
            f"Hit frequency {float(self.hit_frequency):.4%}, return to player {float(self.return_to_player):.4%}"
            f"{staked}, house edge {float(-self.mean):.4%}{of_a_unit}, SD {self.sd:.4f}.",
            f"The top prize, {self.top.label}, breaks even at {float(self.break_even):,.4f} to 1.",
        ]
        bands = [
            [f"{n:,}", *(f"{end:.2%}" for end in band), f"{float(n * self.top.probability):,.2f}"]
            for n, band in self.bands.items()
        ]
        yield Grid(caption, ["Coups", "Return at 95%, from", "to", "Top prizes"], bands)


def par_of(bet: Bet, rules: Rules) -> Par:
    return Par(bet.name, Fraction(sum(abs(stake) for stake, _ in parts_of(bet)) or 1), off_the_top(rules).events(bet))


def heading(rules: Rules) -> list[str]:
    return [
        f"Par sheet by puntobanco {__version__}. {exact_under(rules)}",
        f"Combinations are ordered draws of six cards from a full shoe of {52 * rules.decks}.",
    ]
