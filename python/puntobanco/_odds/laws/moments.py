"""A stand-in for a law of which only the first three moments are known."""

import numpy as np

from puntobanco._support.arrays import Floats

from .distribution import Distribution
from .terms import Terms


def two_point_terms(means: Floats, variances: Floats, third_moments: Floats) -> Terms:
    """For each mean, variance and third central moment, the only law of two values that has them."""
    return Terms.of_rows(*_two_points(means, variances, third_moments))


def two_point_law(mean: float, variance: float, third_moment: float) -> Distribution:
    """The same, for one set of moments."""
    values, chances = _two_points(np.array([mean]), np.array([variance]), np.array([third_moment]))
    return Distribution(values[0], chances[0])


def _two_points(means: Floats, variances: Floats, third_moments: Floats) -> tuple[Floats, Floats]:
    """Each law has a row of two ascending values, and a row of their chances. Without variance, both are the mean.

    The values' distances from the mean are the roots of x² - (third moment / variance) x - variance. The nearer root is
    found from their product, since a subtraction would lose its digits when the law is very skewed.
    """
    varies = variances > 0
    variances = np.where(varies, variances, 1.0)
    sum_of_roots = third_moments / variances
    far = (sum_of_roots + np.copysign(np.hypot(sum_of_roots, 2 * np.sqrt(variances)), sum_of_roots)) / 2
    near = -variances / far
    roots = np.sort(np.column_stack([near, far]), axis=1)

    # For the mean to hold, each value's chance is in proportion to the other's distance from it.
    weights = np.abs(roots[:, ::-1])
    chances = weights / weights.sum(axis=1, keepdims=True)
    values = means[:, None] + np.where(varies[:, None], roots, 0.0)
    return values, np.where(varies[:, None], chances, 0.5)
