"""A counter's stake at each true count, by Kelly's rule."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction

import numpy as np

from .._support.arguments import Number, exact_number, shown
from .._support.arrays import Array
from .._support.money import as_limits, money

_RARE = 1e-5  # of the coups. No step is made for the true counts beyond, where a fit would be a guess
_CLEAR = 3  # standard errors


def _smoothed(by_count: Mapping[str, Array]) -> tuple[Array, Array, Array]:
    """True counts, the advantage at each by a cubic that is weighted by frequency, and that advantage's error."""
    counts, shares, advantages, errors = (
        by_count[c] for c in ("true_count", "frequency", "advantage", "standard_error")
    )
    kept = (np.minimum(shares.cumsum(), shares[::-1].cumsum()[::-1]) > _RARE) & np.isfinite(errors)
    counts, weights = counts[kept], np.sqrt(shares[kept])
    powers = np.vander(counts / max(np.ptp(counts) if kept.any() else 1, 1), 4)
    smoother = powers @ (np.linalg.pinv(powers * weights[:, None]) * weights)
    return counts, smoother @ advantages[kept], np.sqrt(smoother**2 @ errors[kept] ** 2)


def kelly_ramp(
    by_count: Mapping[str, Array],
    variance_at: Callable[[float], float],
    bankroll: object,
    limits: object,
    chip: object,
    kelly: object,
) -> dict[Number, Number]:
    purse, (least, most), step = money("bankroll", bankroll), as_limits(limits), money("chip", chip)
    if not 0 < (share := exact_number("kelly", kelly)) <= 2:
        raise ValueError(f"kelly must be a share of Kelly's stake, above 0 and at most 2, not {shown(kelly)}")
    fewest, most_chips = max(math.ceil(least / step), 1), math.floor(min(most or purse, purse) / step)
    if fewest > most_chips:
        raise ValueError(f"no whole number of chips of {shown(chip)} is within limits={shown(limits)} and the bankroll")
    counts, advantages, errors = _smoothed(by_count)
    clear = np.flatnonzero(advantages > _CLEAR * errors)
    if not len(clear):
        raise ValueError("no true count has a clear advantage in this study. Run more shoes, or try other tags.")
    best = clear[advantages[clear].argmax()]
    start = np.flatnonzero(advantages[:best] <= 0).max(initial=-1) + 1
    if start == 0 and advantages[-1] <= 0:
        raise ValueError("this bet gains as the count falls, and a ramp rises. Count again with the tags negated.")

    ramp: dict[Number, Number] = {}
    last, largest = 0, 0.0
    for count, advantage in zip(counts[start : best + 1].tolist(), advantages[start:].tolist(), strict=False):
        # A stake makes a bankroll grow for as long as it is under twice Kelly's.
        wanted = float(share * purse / step) * advantage / max(variance_at(advantage), 1e-12)
        chips, largest = min(max(round(wanted), fewest), most_chips) * (2 * wanted > fewest), max(largest, wanted)
        if chips > last:
            stake, last = chips * step, chips
            ramp[count] = int(stake) if stake.denominator == 1 else float(stake) if isinstance(chip, float) else stake
    if not ramp:
        raise ValueError(
            f"bankroll={shown(bankroll)} is too small for these limits: "
            f"Kelly's stake is at most {float(Fraction(largest) * step):.3g}, and the least is {float(fewest * step):g}"
        )
    return ramp
