"""Amounts as whole numbers of one step, so that no rounding decides whether a sum reaches an amount."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from puntobanco._support.arrays import Array, Floats

from .terms import Terms

_MOST_STEPS = 2**51  # in a sum. Floats then hold it exactly
_MOST_ROUNDED = 1500  # draws. Only a sum of fewer than these is listed, which rounds each of them


class Lattice(NamedTuple):
    """A sum is `origin` plus `step` times its place, which is the sum of the terms.

    If the amounts share no step that is coarse enough, the terms are not whole numbers, and the step is just small.
    """

    origin: Fraction
    step: Fraction
    terms: Terms
    times: Array
    slack: int  # places within which two sums are the same but for rounding; 0 if the terms are whole
    turnover: float = 0.0  # what is expected to change hands, wins and losses together

    def amount(self, place: float) -> float:
        return float(self.origin + self.step * Fraction(place))

    def amounts(self, places: Floats) -> Floats:
        if self.slack:
            return float(self.origin) + float(self.step) * places
        scale = math.lcm(self.origin.denominator, self.step.denominator)
        return (float(self.origin * scale) + float(self.step * scale) * places) / float(scale)

    def place_from(self, amount: Fraction | float) -> int:
        """The first place whose amount is at least this."""
        return math.ceil(self._place(amount)) - self.slack

    def place_up_to(self, amount: Fraction | float) -> int:
        """The last place whose amount is at most this."""
        return math.floor(self._place(amount)) + self.slack

    def _place(self, amount: Fraction | float) -> Fraction:
        place = (Fraction(amount) - self.origin) / self.step
        if isinstance(amount, float) and abs(place - round(place)) * self.step <= self._rounding(amount):
            place = Fraction(round(place))
        return min(max(place, Fraction(-4 * _MOST_STEPS)), Fraction(4 * _MOST_STEPS))

    def _rounding(self, amount: float) -> float:
        """How far a float may be from the place that it stands for.

        Any float is good to fourteen digits, as 0.1 + 0.2 is. One with over twelve digits was worked out, perhaps as
        wins less losses, and then has the rounding of those larger amounts, as 19 * 0.95 - 18 has.
        """
        is_as_written = float(f"{amount:.12g}") == amount
        return 1e-14 * abs(amount) + (0.0 if is_as_written else 1e-15 * self.turnover)


def common_step(amounts: Iterable[Fraction], least: Fraction) -> Fraction | None:
    """The largest amount of which all of these are multiples; or None if that is below `least`."""
    step = Fraction(0)
    for amount in amounts:
        scale = math.lcm(step.denominator, amount.denominator)
        step = Fraction(math.gcd(int(step * scale), int(amount * scale)), scale)
        if 0 < step < least:
            return None
    return step


def decimal_step(values: Floats) -> Fraction | None:
    """The common step of floats that are all in ten-thousandths, as 95% of some cents is."""
    whole = np.rint(values * 10**4)
    if np.abs(whole).max() > 2**53 or not np.allclose(whole, values * 10**4, rtol=1e-13, atol=1e-6):
        return None
    return Fraction(int(np.gcd.reduce(whole.astype(np.int64))), 10**4)


def lattice_of_parts(parts: Iterable[tuple[Sequence[Fraction], Floats, int]]) -> Lattice:
    """Of so many draws of each of some amounts, with their chances. Each is measured from its likeliest amount."""
    origins, rows, chances, times = [], [], [], []
    turnover = 0.0
    for amounts, own_chances, own_times in parts:
        if own_times:
            likeliest = amounts[int(own_chances.argmax())]
            origins.append(own_times * likeliest)
            rows.append([amount - likeliest for amount in amounts])
            chances.append(own_chances)
            times.append(own_times)
            turnover += own_times * float(own_chances @ np.abs(np.array(amounts, float)))
    reach = Fraction(math.fsum(count * max(map(abs, row)) for count, row in zip(times, rows, strict=True)))
    if not reach:
        sure = Terms.of_rows(np.zeros((1, 1)), 1.0)
        return Lattice(sum(origins, Fraction()), Fraction(1), sure, np.ones(1, np.int64), 0)

    differences = [difference for row in rows for difference in row]
    step, slack = common_step(differences, reach / _MOST_STEPS), 0
    if step is None:
        step, slack = reach / _MOST_STEPS, _slack(sum(times))
        origins = [round(origin / step * len(origins)) * step / len(origins) for origin in origins]  # quick to add
    starts = np.cumsum([0, *map(len, rows[:-1])])
    terms = Terms(starts, np.array([difference / step for difference in differences], float), np.concatenate(chances))
    return Lattice(sum(origins, Fraction()), step, terms, np.array(times), slack, turnover)


def lattice_of_floats(terms: Terms, times: Array) -> Lattice:
    finest = Fraction(float(times @ np.maximum(terms.most, -terms.least)) or 1) / _MOST_STEPS
    step = decimal_step(terms.values)
    if step and step >= finest:
        return Lattice(
            Fraction(), step, Terms(terms.starts, np.rint(terms.values / float(step)), terms.chances), times, 0
        )
    in_steps = Terms(terms.starts, terms.values / float(finest), terms.chances)
    return Lattice(Fraction(), finest, in_steps, times, _slack(int(times.sum())))


def _slack(draws: int) -> int:
    return 4 + (draws if draws < _MOST_ROUNDED else 0)
