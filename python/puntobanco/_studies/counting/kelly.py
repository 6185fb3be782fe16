"""A counter's stake at each true count, by Kelly's rule."""

import math
from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from puntobanco._betting.counter import MOST_STEPS
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._support.arguments import Number, exact_number, shown
from puntobanco._support.arrays import Array
from puntobanco._support.errors import BadValueError
from puntobanco._support.money import as_limits, money
from puntobanco._support.statistics.estimate import Estimate, clearly_positive

from .odds import at_advantage
from .play import Play

_RARE = 1e-5  # of the coups. No step is made for the true counts beyond, where a fit would be a guess


def _smoothed(plays: Mapping[int, Play]) -> tuple[Array, list[Estimate]]:
    """True counts, and the advantage at each by a cubic that is weighted by frequency."""
    shares = np.array([play.frequency.value for play in plays.values()])
    advantages = np.array([play.advantage.value for play in plays.values()])
    errors = np.array([_as_normal(play.advantage) for play in plays.values()])
    kept = (np.minimum(shares.cumsum(), shares[::-1].cumsum()[::-1]) > _RARE) & np.isfinite(errors)
    counts, weights = np.array(list(plays))[kept], np.sqrt(shares[kept])
    powers = np.vander(counts / max(np.ptp(counts) if kept.any() else 1, 1), 4)
    smoother = powers @ (np.linalg.pinv(powers * weights[:, None]) * weights)
    return counts, list(map(Estimate, smoother @ advantages[kept], np.sqrt(smoother**2 @ errors[kept] ** 2)))


def _as_normal(estimate: Estimate) -> float:
    """The standard error of a normal estimate that is as uncertain. It is the larger where there are few chains."""
    low, high = estimate.confidence_interval(0.9973)
    return (high - low) / 6


def kelly_ramp(
    plays: Mapping[int, Play],
    payouts: Distribution,
    bankroll: object,
    limits: object,
    chip: object,
    kelly: object,
) -> dict[Number, Number]:
    """From the play at each true count, and the law of one payout off the top."""
    purse, (least, most), step = money("bankroll", bankroll), as_limits(limits), money("chip", chip)
    if not 0 < (share := exact_number("kelly", kelly)) <= 2:
        raise BadValueError(f"kelly must be a share of Kelly's stake, above 0 and at most 2, not {shown(kelly)}")
    fewest, most_chips = max(math.ceil(least / step), 1), math.floor(min(most or purse, purse) / step)
    if fewest > most_chips:
        raise BadValueError(
            f"no whole number of chips of {shown(chip)} is within limits={shown(limits)} and the bankroll"
        )
    counts, smoothed = _smoothed(plays)
    advantages = np.array([advantage.value for advantage in smoothed])
    clear = np.flatnonzero([clearly_positive(advantage) for advantage in smoothed])
    if not len(clear):
        raise BadValueError("no true count has a clear advantage in this study. Run more shoes, or try other tags.")
    best = clear[advantages[clear].argmax()]
    start = np.flatnonzero(advantages[:best] <= 0).max(initial=-1) + 1
    if start == 0 and advantages[-1] <= 0:
        raise BadValueError("this bet gains as the count falls, and a ramp rises. Count again with the tags negated.")

    # A ramp only rises. So where the fit dips, the counts below the dip take its advantage, and none is overbet.
    rising = np.minimum.accumulate(advantages[start : best + 1][::-1])[::-1]
    ramp: dict[Number, Number] = {}
    last, largest = 0, 0.0
    for count, advantage in zip(counts[start : best + 1].tolist(), rising.tolist(), strict=True):
        wanted = float(share * purse / step) * at_advantage(payouts, advantage).kelly()  # in chips
        largest = max(largest, wanted)
        # A stake makes a bankroll grow for as long as it is under about twice Kelly's.
        if 2 * wanted <= fewest:
            continue
        chips = max(round(min(wanted, most_chips)), fewest)
        if chips > last:
            ramp[count], last = _written(chips * step, chip), chips
    if not ramp:
        raise BadValueError(
            f"bankroll={shown(bankroll)} is too small for these limits: "
            f"Kelly's stake is at most {float(Fraction(largest) * step):.3g}, and the least is {float(fewest * step):g}"
        )
    every = math.ceil(len(ramp) / MOST_STEPS)  # large tags can give more steps than a counter takes
    return dict(list(ramp.items())[::every])


def _written(stake: Fraction, chip: object) -> Number:
    """As a whole number if it is one, and otherwise in the chip's own type."""
    if stake.denominator == 1:
        return int(stake)
    return float(stake) if isinstance(chip, float) else stake
