"""How widely a bet's payouts spread. An error bar needs that from the odds, since a run can miss a rare prize."""

from typing import Any, NamedTuple, Self

from puntobanco._odds.laws.distribution import Distribution
from puntobanco._support.errors import BadValueError
from puntobanco._support.stored_json import field, real

MAX_KURTOSIS = 1e30  # more bets than any run can make


class Spread(NamedTuple):
    """The figures of one unit's payout, off the top of a perfect shuffle.

    If the bet has no exact odds, or they would take minutes, the figures are from a sample of coups, and the kurtosis
    is the most that the bet's largest prize allows.
    """

    chance: float  # of a win
    variance: float
    rarest: float  # the chance of the rarest payout
    kurtosis: float  # about how many bets it takes to meet the prizes that make up the variance
    exact: bool = True  # False if the figures are from a sample

    @classmethod
    def of(cls, payouts: Distribution) -> Self:
        return cls(float(payouts.chance), float(payouts.variance), float(payouts.chances.min()), payouts.kurtosis)

    @classmethod
    def read(cls, document: dict[str, Any]) -> Self:
        """Undoes `_asdict`, which is how a study stores it."""
        chance = real(document, "chance")
        variance = real(document, "variance")
        rarest = real(document, "rarest")
        if chance > 1 or not 0 < rarest <= 1:
            raise BadValueError("the odds of its bets cannot be right")
        return cls(chance, variance, rarest, real(document, "kurtosis", 0.5), field(document, "exact", bool))
