"""Evidence that amounts were higher than their odds allow. It holds however the stakes follow earlier results.

It is a likelihood ratio, built up coup by coup and averaged over several sizes of advantage. Whatever the bettor does
without foresight, and whenever the play stops, it reaches 1/p at most p of the time (Ville's inequality).
"""

import math

import numpy as np

from puntobanco._odds.laws.terms import Terms
from puntobanco._support.arrays import Floats

TILTS: Floats = 0.5 ** np.arange(8, dtype=np.float64)  # the advantages that are tried, in standard deviations of a coup


def weights_by_stake(amounts: Terms) -> Floats:
    """One over the standard deviation of a typical coup so far. A coup then counts in proportion to its stakes."""
    return _inverse(np.sqrt(amounts.variance.cumsum() / np.arange(1, len(amounts.mean) + 1)), amounts)


def equal_weights(amounts: Terms) -> Floats:
    """One over each coup's own standard deviation. Every coup then counts the same, whatever was staked."""
    return _inverse(np.sqrt(amounts.variance), amounts)


def _inverse(deviations: Floats, amounts: Terms) -> Floats:
    """A coup whose amount is sure, but for rounding, gets no weight."""
    sizes = np.maximum(np.abs(amounts.least), np.abs(amounts.most))
    is_uncertain = amounts.most - amounts.least > 1e-9 * sizes
    return np.asarray(1 / np.where(is_uncertain, deviations, np.inf))


def log_ratios(seen: Floats, amounts: Terms, weights: Floats, tilts: Floats = TILTS) -> Floats:
    """For each tilt. A coup's weight must not depend on how it or any later coup came out."""
    return np.array([tilt * weights @ seen - amounts.tilted(tilt * weights)[1].sum() for tilt in tilts])


def p_value(logarithms: Floats) -> float:
    """One over the mean of some likelihood ratios."""
    return math.exp(min(math.log(logarithms.size) - np.logaddexp.reduce(logarithms.ravel()), 0))


def z_score(seen: Floats, amounts: Terms, weights: Floats | float = 1.0) -> float:
    """How many standard deviations the weighted sum of the amounts lies above its mean."""
    variance = float(np.sum(weights**2 * amounts.variance))
    if not variance or (amounts.least == amounts.most).all():
        return 0.0
    return float(np.sum(weights * (seen - amounts.mean)) / math.sqrt(variance))
