"""The chance that a walk is ruined within very many moves, in a time that does not grow with their number.

Let K be the cumulant generating function of one move, and T the time of ruin. Then E exp(-s T), as a function of the
start u, is a combination of the powers x**u of the roots of K(log x) = s. The ends of the walk fix its coefficients.
That transform is inverted along the path of steepest descent, s = K(w + iy), by the trapezoidal rule. After many moves
the integrand is negligible except near y = 0, so a few dozen points give about nine digits.
"""

import math

import numpy as np

from puntobanco._support.arrays import Array

from .distribution import Distribution
from .walk import Moves

_MOST_ROOTS = 400
_SPACING, _POINTS = 0.25, 36  # of the rule, whose unit is 1 over the SD of all the moves together


@np.errstate(all="ignore")  # whatever overflows fails the last check
def ruin_by_contour(moves: Moves, start: int, top: int | None, coups: int) -> float | None:
    """The chance of passing below 0 within `coups` moves, before reaching `top`. None if this method cannot tell."""
    down, up = -min(moves), max(moves)
    if up <= 0 or start >= coups * down:
        return None
    law = Distribution(moves, moves.values())
    # The path passes through the tilt under which ruin typically takes all the time that there is.
    level, tilt, pole = law.tilt_to_mean(0), law.tilt_to_mean(-start / coups), -law.lundberg_root()
    bound = coups * _cumulant(law, tilt).real + tilt * start if tilt < pole else pole * start
    if bound < -745:  # Chernoff's bound is too small for a float
        return 0.0
    if down + up > _MOST_ROOTS or math.gcd(*moves) != 1:
        return None

    unit = 1 / (law.tilted(tilt).std * math.sqrt(coups))
    tilt = min(tilt, level - 2 * unit)  # the transform is singular where the tilt is level
    if abs(tilt - pole) < 1.5 * unit:  # and has a pole where s is 0
        tilt = pole - 1.5 * unit
    period = math.gcd(*(move + down for move in moves))
    if not _has_one_peak(law.tilted(tilt), period, coups, unit):
        return None

    out_of_reach = start + coups * up + 1
    transform = _Transform(law, start, out_of_reach if top is None else min(top, out_of_reach), level)
    # Ruin at each depth below 0 can happen only once in a period. This is the last time for each.
    depths = np.arange(1, down + 1)
    lasts = coups - (coups - (start + depths) * pow(down, -1, period)) % period
    path = tilt + 1j * unit * _SPACING * np.arange(_POINTS)
    terms = []
    for point in path:
        rate = _cumulant(law, point)
        by_depth = transform.at(rate, tilt)
        slope = (law.chances * law.amounts) @ np.exp(point * law.amounts - rate)
        scales = np.exp(lasts * rate + tilt * start)
        terms.append(float((by_depth @ scales * slope * period / np.expm1(-period * rate)).real))
    weights = np.append(0.5, np.ones(_POINTS - 1)) * unit * _SPACING / np.pi
    fine, coarse = float(weights @ terms), 2 * float(weights[::2] @ terms[::2])

    # A path that has crossed the pole leaves out its residue, which is the chance of ruin at any time.
    ever = float(transform.at(0, pole).sum().real) * math.exp(pole * start) if tilt > pole else 0.0
    error = max(abs(fine - coarse), abs(terms[-1]) * unit)
    return ever + fine if error <= 1e-6 * (ever + fine) + 1e-300 else None


def _cumulant(law: Distribution, point: complex) -> complex:
    """K at a point. NumPy's complex log1p loses the digits that a power of many millions needs."""
    less_one = complex(law.chances @ np.expm1(point * law.amounts))
    size = math.log1p(2 * less_one.real + abs(less_one) ** 2) / 2
    return complex(size, math.atan2(less_one.imag, 1 + less_one.real))


def _has_one_peak(law: Distribution, period: int, coups: int, unit: float) -> bool:
    """Whether the sum of all the moves is spread smoothly, so that its transform is negligible beyond the path."""
    end, span = unit * _SPACING * _POINTS, law.amounts[-1] - law.amounts[0]
    if end * span > 1.5:
        return False
    angles = np.linspace(end, np.pi / period, 1 + min(math.ceil(np.pi / period / unit * 2), 2**16))
    sizes = np.abs(_product(np.exp(1j * np.outer(angles, law.amounts)), law.chances))
    return bool(coups * math.log(sizes.max()) < math.log(1e-5))


class _Transform:
    """E exp(-s T) for ruin at each depth below 0, divided by exp(tilt × start) so that a float holds it."""

    def __init__(self, law: Distribution, start: int, top: int, level: float) -> None:
        self._law, self._start, self._top, self._level = law, start, top, level
        self._down, self._up = int(-law.amounts[0]), int(law.amounts[-1])
        count = self._down + self._up
        self._roots = np.exp(level + 2j * np.pi * (np.arange(count) + 0.3) / count)  # a guess; then the last found

    def at(self, rate: complex, tilt: float) -> Array:
        """Where s is `rate`.

        The chances of the ends, discounted, are the coefficients of a polynomial `lower` in 1/x and one `upper` in x,
        with lower(x) + x**top × upper(x) = x**start at every root. There is a root inside the unit circle for each
        coefficient of the first, and one outside for each of the second, so each is known by its values at those.
        """
        self._find_roots(rate)
        roots = self._roots[np.abs(self._roots).argsort()] * math.exp(-self._level)
        inner, outer = roots[: self._down], roots[self._down :]
        scale = (self._level - tilt) * self._start
        at_inner = np.exp(self._start * np.log(inner) + scale)
        at_outer = np.exp((self._start - self._top) * np.log(outer))
        from_upper = np.exp(self._top * np.log(inner) + scale)[:, None] * _interpolation(outer, inner)
        from_lower = np.exp(-self._top * np.log(outer) - scale)[:, None] * self._lower_at(inner, outer)
        # Only the smaller of the two sets of values is solved for.
        if self._down <= self._up:
            system = np.eye(self._down) - _product(from_upper, from_lower)
            lower = np.linalg.solve(system, at_inner - _product(from_upper, at_outer))
        else:
            system = np.eye(self._up) - _product(from_lower, from_upper)
            upper = np.linalg.solve(system, at_outer - _product(from_lower, at_inner))
            lower = at_inner - _product(from_upper, upper)
        circle = np.exp(2j * np.pi * np.arange(self._down) / self._down)
        coefficients = np.fft.ifft(circle * _product(self._lower_at(inner, circle), lower))
        return np.asarray(coefficients * np.exp(self._level * np.arange(1, self._down + 1)))

    @staticmethod
    def _lower_at(inner: Array, points: Array) -> Array:
        """The matrix from the values of `lower`, which has no constant term, at the inner roots to those at points."""
        return np.asarray(_interpolation(1 / inner, 1 / points) * inner / points[:, None])

    def _find_roots(self, rate: complex) -> None:
        """By Aberth's method. If it does not settle, the roots are NaN, and so is the answer."""
        moves, chances = self._law.amounts, self._law.chances
        for _ in range(100):
            powers = np.expm1(np.outer(np.log(self._roots), moves))
            excess = _product(powers, chances) - np.expm1(rate)
            newton = self._roots * excess / (self._down * excess + _product(powers + 1, chances * moves))
            gaps = self._roots[:, None] - self._roots
            np.fill_diagonal(gaps, np.inf)
            steps = newton / (1 - newton * (1 / gaps).sum(axis=1))
            self._roots = self._roots - steps
            if np.abs(steps / self._roots).max() < 1e-11:
                return
        self._roots = self._roots * math.nan


def _interpolation(nodes: Array, points: Array) -> Array:
    """Lagrange's matrix, from a polynomial's values at the nodes to those at the points."""
    gaps = nodes[:, None] - nodes
    np.fill_diagonal(gaps, 1)
    distances = points[:, None] - nodes
    return np.asarray(distances.prod(axis=1)[:, None] / distances / gaps.prod(axis=1))


def _product(matrix: Array, other: Array) -> Array:
    """As `@`, whose threads take a hundred times as long over such small matrices when the machine is busy."""
    return np.asarray(np.einsum("ij,j...->i...", matrix, other))
