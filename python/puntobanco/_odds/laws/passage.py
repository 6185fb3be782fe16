"""The chance that a walk is ruined within very many moves, in a time that does not grow with their number.

Let K be the cumulant generating function of one move, and T the time of ruin, which is a first passage time. Then its
Laplace transform E exp(-s T), as a function of the start u, is a combination of the powers x**u of the roots of
K(log x) = s. The two ends of the walk fix the coefficients.

The transform is inverted by the trapezoidal rule, along the path of steepest descent s = K(tilt + iy). After many moves
the integrand is negligible except near y = 0, so a few dozen points give about nine digits.
"""

import math

import numpy as np

from puntobanco._support.arrays import Array

from .distribution import Distribution
from .walk import Moves

MIN_EXPONENT = -745  # exp of anything less is too small for a float

_MAX_ROOTS = 400

# The points of the trapezoidal rule, and their spacing. Its unit is 1 over the SD of all the moves together.
_POINTS = 36
_SPACING = 0.25


@np.errstate(all="ignore")  # whatever overflows fails the last check
def ruin_by_contour(moves: Moves, start: int, top: int | None, coups: int) -> float | None:
    """The chance of passing below 0 within `coups` moves, before reaching `top`. None if this method cannot tell."""
    down = -min(moves)
    up = max(moves)
    if up <= 0 or start >= coups * down:
        return None
    law = Distribution(moves, moves.values())
    driftless_tilt = law.tilt_to_mean(0)  # the transform has a branch point here
    pole = -law.lundberg_root()  # s is 0 here, where the integrand has a pole

    # The path passes through the saddle point: the tilt under which ruin typically takes all the time that there is.
    tilt = law.tilt_to_mean(-start / coups)
    chernoff_exponent = coups * _cumulant(law, tilt).real + tilt * start if tilt < pole else pole * start
    if chernoff_exponent < MIN_EXPONENT:
        return 0.0
    if down + up > _MAX_ROOTS or math.gcd(*moves) != 1:
        return None

    # It has to keep clear of both singularities.
    unit = 1 / (law.tilted(tilt).std * math.sqrt(coups))
    tilt = min(tilt, driftless_tilt - 2 * unit)
    if abs(tilt - pole) < 1.5 * unit:
        tilt = pole - 1.5 * unit
    if not _has_one_peak(law.tilted(tilt), _period(moves), coups, unit):
        return None

    out_of_reach = start + coups * up + 1
    transform = _RuinTransform(law, start, out_of_reach if top is None else min(top, out_of_reach), driftless_tilt)
    chance, error = _trapezoidal_rule(_integrand(transform, moves, coups, tilt, unit), unit)
    if tilt > pole:  # the path has crossed the pole, and left out its residue, which is the chance of ruin at any time
        chance += float(transform.at(0, pole).sum().real) * math.exp(pole * start)
    return chance if error <= 1e-6 * chance + 1e-300 else None


def _period(moves: Moves) -> int:
    """The walk can be at a given place only once in so many moves, as when every move is odd."""
    return math.gcd(*(move - min(moves) for move in moves))


def _integrand(transform: "_RuinTransform", moves: Moves, coups: int, tilt: float, unit: float) -> list[float]:
    """Its real part at each point of the upper half of the path. The lower half is the mirror image."""
    law = transform.law
    down = -min(moves)
    period = _period(moves)
    # Ruin at each depth below 0 can happen only once in a period. This is the last time for each.
    depths = np.arange(1, down + 1)
    last_times = coups - (coups - (transform.start + depths) * pow(down, -1, period)) % period

    values = []
    for point in tilt + 1j * unit * _SPACING * np.arange(_POINTS):
        s = _cumulant(law, point)
        slope_of_s = (law.chances * law.amounts) @ np.exp(point * law.amounts - s)
        at_last_times = transform.at(s, tilt) @ np.exp(last_times * s + tilt * transform.start)
        # The divisor sums a geometric series, which adds in the chances of ruin at all the earlier times.
        values.append(float((at_last_times * slope_of_s * period / np.expm1(-period * s)).real))
    return values


def _trapezoidal_rule(values: list[float], unit: float) -> tuple[float, float]:
    """The integral, and its error. That is judged by taking every other point, and by the size of the last."""
    weights = np.append(0.5, np.ones(_POINTS - 1)) * unit * _SPACING / np.pi
    fine = float(weights @ values)
    coarse = 2 * float(weights[::2] @ values[::2])
    return fine, max(abs(fine - coarse), abs(values[-1]) * unit)


def _cumulant(law: Distribution, point: complex) -> complex:
    """K at a point. NumPy's complex log1p loses the digits that a power of many millions needs."""
    less_one = complex(law.chances @ np.expm1(point * law.amounts))
    log_of_size = math.log1p(2 * less_one.real + abs(less_one) ** 2) / 2
    return complex(log_of_size, math.atan2(less_one.imag, 1 + less_one.real))


def _has_one_peak(law: Distribution, period: int, coups: int, unit: float) -> bool:
    """Whether the sum of all the moves is spread smoothly, so that its transform is negligible beyond the path."""
    end_of_path = unit * _SPACING * _POINTS
    if end_of_path * (law.amounts[-1] - law.amounts[0]) > 1.5:
        return False
    angles = np.linspace(end_of_path, np.pi / period, 1 + min(math.ceil(np.pi / period / unit * 2), 2**16))
    sizes = np.abs(_product(np.exp(1j * np.outer(angles, law.amounts)), law.chances))
    return bool(coups * math.log(sizes.max()) < math.log(1e-5))


class _RuinTransform:
    """E exp(-s T) for ruin at each depth below 0.

    The discounted chances of ending at each depth below 0 are the coefficients of a polynomial `lower` in 1/x. Those of
    ending at each height from the top are the coefficients of a polynomial `upper` in x. By Wald's identity,

        lower(x) + x**top × upper(x) = x**start

    at every root x. There is an inner root for each coefficient of `lower`, and an outer root for each of `upper`. So
    each polynomial is known by its values at its own roots, and those values are the unknowns.
    """

    def __init__(self, law: Distribution, start: int, top: int, driftless_tilt: float) -> None:
        self.law = law
        self.start = start
        self._top = top
        self._driftless_tilt = driftless_tilt
        self._down = int(-law.amounts[0])
        self._up = int(law.amounts[-1])
        # The first guess is a ring between the inner and the outer roots. Each later search starts from the last roots.
        count = self._down + self._up
        self._roots = np.exp(driftless_tilt + 2j * np.pi * (np.arange(count) + 0.3) / count)

    def at(self, s: complex, tilt: float) -> Array:
        """The transform for each depth, divided by exp(tilt × start) so that a float holds it."""
        self._find_roots(s)
        # The roots are scaled so that the unit circle parts the inner from the outer, and no power of them overflows.
        roots = self._roots[np.abs(self._roots).argsort()] * math.exp(-self._driftless_tilt)
        inner = roots[: self._down]
        lower = self._lower_at_inner_roots(inner, roots[self._down :], (self._driftless_tilt - tilt) * self.start)

        # A polynomial's coefficients are the Fourier transform of its values on the unit circle.
        circle = np.exp(2j * np.pi * np.arange(self._down) / self._down)
        coefficients = np.fft.ifft(circle * _product(_lower_interpolation(inner, circle), lower))
        return np.asarray(coefficients * np.exp(self._driftless_tilt * np.arange(1, self._down + 1)))

    def _lower_at_inner_roots(self, inner: Array, outer: Array, log_scale: float) -> Array:
        """Wald's identity at the two sets of roots is a pair of linear equations:

        lower = at_inner - from_upper @ upper
        upper = at_outer - from_lower @ lower
        """
        at_inner = np.exp(self.start * np.log(inner) + log_scale)
        at_outer = np.exp((self.start - self._top) * np.log(outer))
        from_upper = np.exp(self._top * np.log(inner) + log_scale)[:, None] * _interpolation(outer, inner)
        from_lower = np.exp(-self._top * np.log(outer) - log_scale)[:, None] * _lower_interpolation(inner, outer)
        # Only the smaller of the two sets of values is solved for.
        if self._down <= self._up:
            system = np.eye(self._down) - _product(from_upper, from_lower)
            return np.linalg.solve(system, at_inner - _product(from_upper, at_outer))
        system = np.eye(self._up) - _product(from_lower, from_upper)
        upper = np.linalg.solve(system, at_outer - _product(from_lower, at_inner))
        return np.asarray(at_inner - _product(from_upper, upper))

    def _find_roots(self, s: complex) -> None:
        """Those of K(log x) = s, by Aberth's method. If it does not settle, the roots are NaN, and so is the answer."""
        moves = self.law.amounts
        chances = self.law.chances
        for _ in range(100):
            powers_less_one = np.expm1(np.outer(np.log(self._roots), moves))
            excess = _product(powers_less_one, chances) - np.expm1(s)
            # Newton's step is for the polynomial x**down × excess. Aberth's also keeps each root from the others.
            newton_steps = self._roots * excess / (self._down * excess + _product(powers_less_one + 1, chances * moves))
            gaps = self._roots[:, None] - self._roots
            np.fill_diagonal(gaps, np.inf)
            steps = newton_steps / (1 - newton_steps * (1 / gaps).sum(axis=1))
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


def _lower_interpolation(nodes: Array, points: Array) -> Array:
    """The same for `lower`, which is a polynomial in 1/x with no constant term."""
    return np.asarray(_interpolation(1 / nodes, 1 / points) * nodes / points[:, None])


def _product(matrix: Array, other: Array) -> Array:
    """As `@`, whose threads take a hundred times as long over such small matrices when the machine is busy."""
    return np.asarray(np.einsum("ij,j...->i...", matrix, other))
