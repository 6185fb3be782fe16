"""Amounts as whole numbers of one step, so that no rounding decides whether a sum reaches an amount."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from puntobanco._support.arrays import Array, Floats

from .terms import Terms

_MAX_STEPS = 2**51  # the most that a sum may span, so that a float holds each of its places exactly

# Listing a sum (sums.py) rounds each draw to a whole step. A sum of this many draws or more is never listed.
_MAX_ROUNDED_DRAWS = 1500


@dataclass(frozen=True)
class Lattice:
    """A sum's amount is `origin` plus `step` times its place. Its place is the sum of the terms.

    If the amounts share no step that is coarse enough, the step is just very small, and the terms are not whole.
    """

    origin: Fraction
    step: Fraction
    terms: Terms  # in steps
    times: Array  # how often each term is drawn
    slack: int = 0  # two sums within so many places are equal but for rounding. It is 0 if the terms are whole
    turnover: float = 0.0  # what is expected to change hands, wins and losses together

    def amount(self, place: float) -> float:
        return float(self.origin + self.step * Fraction(place))

    def amounts(self, places: Floats) -> Floats:
        if self.slack:
            return float(self.origin) + float(self.step) * places
        # Whole numbers are added and then divided once, so each amount is the float nearest to it.
        scale = math.lcm(self.origin.denominator, self.step.denominator)
        return (float(self.origin * scale) + float(self.step * scale) * places) / float(scale)

    def place_from(self, amount: Fraction | float) -> int:
        """The first place whose amount is at least this."""
        return math.ceil(self._place(amount)) - self.slack

    def place_up_to(self, amount: Fraction | float) -> int:
        """The last place whose amount is at most this."""
        return math.floor(self._place(amount)) + self.slack

    def _place(self, amount: Fraction | float) -> Fraction:
        """A float that misses a place only by rounding is taken to mean that place."""
        place = (Fraction(amount) - self.origin) / self.step
        if isinstance(amount, float) and abs(place - round(place)) * self.step <= self._rounding_error(amount):
            place = Fraction(round(place))
        beyond_any_sum = Fraction(4 * _MAX_STEPS)
        return min(max(place, -beyond_any_sum), beyond_any_sum)

    def _rounding_error(self, amount: float) -> float:
        """How far a float may be from the amount that it stands for.

        Any float is good to fourteen digits, as 0.1 + 0.2 is. One with over twelve digits was worked out, perhaps as
        wins less losses, and then has the rounding of those larger amounts, as 19 * 0.95 - 18 has.
        """
        error = 1e-14 * abs(amount)
        was_worked_out = float(f"{amount:.12g}") != amount
        if was_worked_out:
            error += 1e-15 * self.turnover
        return error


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
    """The common step of floats that are all in ten-thousandths, as 95% of some cents is. Otherwise None."""
    ten_thousandths = np.rint(values * 10**4)
    if np.abs(ten_thousandths).max() > 2**53:
        return None
    if not np.allclose(ten_thousandths, values * 10**4, rtol=1e-13, atol=1e-6):
        return None
    return Fraction(int(np.gcd.reduce(ten_thousandths.astype(np.int64))), 10**4)


@dataclass(frozen=True)
class ExactTerm:
    """A term whose amounts are known exactly, and how often it is drawn."""

    amounts: Sequence[Fraction]
    chances: Floats
    times: int

    @property
    def likeliest(self) -> Fraction:
        return self.amounts[int(self.chances.argmax())]


def lattice_of_fractions(exact_terms: Iterable[ExactTerm]) -> Lattice:
    """Each term is measured from its likeliest amount, since differences may share a coarser step than amounts do."""
    drawn = [term for term in exact_terms if term.times]
    origins = []
    differences_by_term = []
    reaches = []  # how far each term's draws can take the sum from the origin
    turnover = 0.0
    for term in drawn:
        likeliest = term.likeliest
        differences = [amount - likeliest for amount in term.amounts]
        origins.append(term.times * likeliest)
        differences_by_term.append(differences)
        reaches.append(term.times * max(map(abs, differences)))
        turnover += term.times * float(term.chances @ np.abs(np.array(term.amounts, float)))

    finest_step = Fraction(math.fsum(reaches)) / _MAX_STEPS
    if not finest_step:  # the sum is certain
        return Lattice(sum(origins, Fraction()), Fraction(1), Terms.zero(), np.ones(1, np.int64))

    times = [term.times for term in drawn]
    all_differences = [difference for differences in differences_by_term for difference in differences]
    step = common_step(all_differences, finest_step)
    slack = 0
    if step is None:
        step = finest_step
        slack = _slack(sum(times))
        # Fractions with many different denominators are slow to add. This rounding moves their sum by under a step.
        shares = len(origins)
        origins = [round(origin / step * shares) * step / shares for origin in origins]

    terms = Terms(
        starts=np.cumsum([0, *map(len, differences_by_term[:-1])]),
        values=np.array([difference / step for difference in all_differences], float),
        chances=np.concatenate([term.chances for term in drawn]),
    )
    return Lattice(sum(origins, Fraction()), step, terms, np.array(times), slack, turnover)


def lattice_of_floats(terms: Terms, times: Array) -> Lattice:
    reach = float(times @ np.maximum(terms.most, -terms.least))
    finest_step = Fraction(reach or 1) / _MAX_STEPS
    step = decimal_step(terms.values)
    if step and step >= finest_step:
        return Lattice(Fraction(), step, terms.with_values(np.rint(terms.values / float(step))), times)
    in_steps = terms.with_values(terms.values / float(finest_step))
    return Lattice(Fraction(), finest_step, in_steps, times, _slack(int(times.sum())))


def _slack(draws: int) -> int:
    """A few places for the floats themselves, and one for each draw if the sum may be listed."""
    if draws < _MAX_ROUNDED_DRAWS:
        return 4 + draws
    return 4
