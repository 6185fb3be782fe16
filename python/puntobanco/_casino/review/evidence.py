"""A sequential test of whether amounts were higher than their odds allow, however the stakes follow earlier results.

The evidence is a likelihood ratio, built up coup by coup. It compares the true odds with odds that are tilted towards
the higher amounts, and is averaged over several sizes of tilt. For a bettor without foresight it is a martingale of
mean 1. So by Ville's inequality it reaches 1/p at most p of the time, whatever the stakes and whenever play stops.

Throughout, `seen` has each coup's amount, and `possible` has a term for each coup: the amounts that it could have had.
"""

import math

import numpy as np

from puntobanco._odds.laws.terms import Terms
from puntobanco._support.arrays import Array, Floats

# These are the sizes of advantage that are tried, in standard deviations of a coup: 1, 1/2, 1/4 and so on.
TILTS: Floats = 0.5 ** np.arange(8, dtype=np.float64)
# A normal variable is below its mean plus this many standard deviations four times in five.
FOUR_IN_FIVE = 0.8416


def weights_by_stake(possible: Terms) -> Floats:
    """Makes each coup count in proportion to its stakes. A weight is one over the SD of a typical coup so far."""
    coups_so_far = np.arange(1, len(possible.mean) + 1)
    return _weights_from(np.sqrt(possible.variance.cumsum() / coups_so_far), possible)


def equal_weights(possible: Terms) -> Floats:
    """Makes every coup count the same, whatever was staked. A weight is one over the coup's own SD."""
    return _weights_from(np.sqrt(possible.variance), possible)


def _weights_from(standard_deviations: Floats, possible: Terms) -> Floats:
    """A coup gets no weight if its amount is certain, but for rounding."""
    sizes = np.maximum(np.abs(possible.least), np.abs(possible.most))
    is_uncertain = possible.most - possible.least > 1e-9 * sizes
    return np.asarray(1 / np.where(is_uncertain, standard_deviations, np.inf))


def log_likelihood_ratios(
    seen: Floats, possible: Terms, weights: Floats, tilts: Floats = TILTS, times: Array | int = 1
) -> Floats:
    """Returns one for each tilt. A coup's weight must not depend on how it or any later coup came out.

    One term may stand for several coups that are alike. Then `times` says how many, and `seen` has their total.
    """
    ratios = []
    for tilt in tilts:
        _, log_normalisers = possible.tilted(tilt * weights)
        ratios.append(tilt * weights @ seen - np.sum(times * log_normalisers))
    return np.array(ratios)


def p_value_of(log_ratios: Floats) -> float:
    """Returns one over the mean of the likelihood ratios, or 1 if that is less."""
    log_p_value = math.log(log_ratios.size) - np.logaddexp.reduce(log_ratios.ravel())
    return math.exp(min(log_p_value, 0))


def z_score(seen: Floats, possible: Terms, weights: Floats | float = 1.0) -> float:
    """Says how many standard deviations the weighted sum of the amounts lies above its mean."""
    variance = float(np.sum(weights**2 * possible.variance))
    if not variance or (possible.least == possible.most).all():
        return 0.0
    return float(np.sum(weights * (seen - possible.mean)) / math.sqrt(variance))
