"""A counter's stake at each true count, by Kelly's rule."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from puntobanco._betting.counter import MAX_STEPS
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._support.arguments import Number, exact_number, shown
from puntobanco._support.arrays import Array
from puntobanco._support.errors import BadValueError
from puntobanco._support.money import as_limits, money
from puntobanco._support.statistics.estimate import THREE_SIGMA, Estimate, clearly_positive

from .odds import at_advantage
from .play import Play

# The most extreme true counts, which together have this share of the coups, get no step: a fit there would be a guess.
_RAREST_TAIL = 1e-5


@dataclass(frozen=True)
class _Sizing:
    """The terms of a ramp, in chips."""

    chip: Fraction
    bankroll: float  # times the share of Kelly's stake that was asked for
    minimum: int
    maximum: int


def kelly_ramp(
    plays: Mapping[int, Play], payouts: Distribution, bankroll: object, limits: object, chip: object, kelly: object
) -> dict[Number, Number]:
    """The stake from each true count up, given the play at each true count and the law of one payout off the top."""
    sizing = _checked_sizing(bankroll, limits, chip, kelly)
    kelly_chips = {
        true_count: sizing.bankroll * at_advantage(payouts, advantage).kelly()
        for true_count, advantage in _rising_advantages(plays).items()
    }

    steps: list[tuple[Number, Number]] = []
    chips_so_far = 0
    for true_count, wanted in kelly_chips.items():
        if 2 * wanted <= sizing.minimum:  # A stake makes a bankroll grow only while it is under about twice Kelly's.
            continue
        chips = max(round(min(wanted, sizing.maximum)), sizing.minimum)
        if chips > chips_so_far:
            steps.append((true_count, _in_the_type_of(chip, chips * sizing.chip)))
            chips_so_far = chips
    if not steps:
        largest = Fraction(max(0.0, *kelly_chips.values())) * sizing.chip
        raise BadValueError(
            f"bankroll={shown(bankroll)} is too small for these limits: "
            f"Kelly's stake is at most {float(largest):.3g}, "
            f"and the table minimum is {float(sizing.minimum * sizing.chip):g}",
            argument="bankroll",
        )
    # Large tags can give more steps than a counter takes. Then only every second one is kept, or every third.
    keep_every = math.ceil(len(steps) / MAX_STEPS)
    return dict(steps[::keep_every])


def _checked_sizing(bankroll: object, limits: object, chip: object, kelly: object) -> _Sizing:
    amount = money("bankroll", bankroll)
    minimum_stake, maximum_stake = as_limits(limits)
    one_chip = Fraction(money("chip", chip))
    share = exact_number("kelly", kelly)
    if not 0 < share <= 2:
        raise BadValueError(
            f"kelly must be a share of Kelly's stake, above 0 and at most 2, not {shown(kelly)}", argument="kelly"
        )
    minimum = max(math.ceil(minimum_stake / one_chip), 1)
    maximum = math.floor(min(maximum_stake or amount, amount) / one_chip)
    if minimum > maximum:
        raise BadValueError(
            f"no whole number of chips of {shown(chip)} is within limits={shown(limits)} and the bankroll"
        )
    return _Sizing(one_chip, float(share * amount / one_chip), minimum, maximum)


def _rising_advantages(plays: Mapping[int, Play]) -> dict[int, float]:
    """The smoothed advantage at each true count, from where it turns positive to where it is clearly greatest."""
    true_counts, smoothed = _smoothed(plays)
    advantages = np.array([advantage.value for advantage in smoothed])
    clear = np.flatnonzero([clearly_positive(advantage) for advantage in smoothed])
    if not len(clear):
        raise BadValueError(
            "no true count has a clear advantage in this study", remedy="Run more shoes, or try other tags."
        )
    best = clear[advantages[clear].argmax()]
    last_losing = np.flatnonzero(advantages[:best] <= 0).max(initial=-1)
    if last_losing == -1 and advantages[-1] <= 0:
        raise BadValueError(
            "this bet gains as the count falls, but a ramp only raises the stake as the count rises",
            remedy="Count again with the tags negated.",
        )

    # A ramp only rises. So where the fit dips, the counts below the dip take its advantage, and none is overbet.
    winning = slice(last_losing + 1, best + 1)
    rising = np.flip(np.minimum.accumulate(np.flip(advantages[winning])))
    return dict(zip(true_counts[winning].tolist(), rising.tolist(), strict=True))


def _smoothed(plays: Mapping[int, Play]) -> tuple[Array, list[Estimate]]:
    """The true counts that are not too rare, and the advantage at each by a cubic that is weighted by frequency."""
    shares = np.array([play.frequency.value for play in plays.values()])
    advantages = np.array([play.advantage.value for play in plays.values()])
    errors = np.array([_normal_error(play.advantage) for play in plays.values()])
    smaller_tail = np.minimum(shares.cumsum(), np.flip(np.flip(shares).cumsum()))
    kept = (smaller_tail > _RAREST_TAIL) & np.isfinite(errors)
    true_counts = np.array(list(plays))[kept]

    # The fit is weighted least squares. Its hat matrix gives both the fitted values and their errors.
    span = max(np.ptp(true_counts), 1) if kept.any() else 1
    powers = np.vander(true_counts / span, 4)
    weights = np.sqrt(shares[kept])
    hat = powers @ (np.linalg.pinv(powers * weights[:, None]) * weights)
    fitted = hat @ advantages[kept]
    fitted_errors = np.sqrt(hat**2 @ errors[kept] ** 2)
    return true_counts, [Estimate(value, error) for value, error in zip(fitted, fitted_errors, strict=True)]


def _normal_error(estimate: Estimate) -> float:
    """The standard error of a normal estimate that is as uncertain. It is the larger where there are few chains."""
    low, high = estimate.confidence_interval(THREE_SIGMA)
    return (high - low) / 6


def _in_the_type_of(chip: object, stake: Fraction) -> Number:
    """The stake as a whole number if it is one, and otherwise in the chip's own type."""
    if stake.denominator == 1:
        return int(stake)
    return float(stake) if isinstance(chip, float) else stake
