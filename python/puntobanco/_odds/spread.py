"""How widely a bet's payouts spread. An error bar needs that from the odds, since a run can miss a rare prize."""

from typing import Any, NamedTuple, Self

from puntobanco._odds.laws.distribution import Distribution
from puntobanco._support.errors import BadValueError
from puntobanco._support.stored_json import field, real

MOST_KURTOSIS = 1e30  # more bets than any run can make


class Spread(NamedTuple):
    """Of what a stake of one is paid, off the top of a perfect shuffle.

    If the bet has no exact odds, or they would take minutes, the figures are from a sample of coups, and the kurtosis
    is the most that the bet's largest prize allows.
    """

    chance: float  # of a win
    variance: float
    rarest: float  # the chance of the rarest payout
    kurtosis: float  # about how many bets it takes to meet the prizes that make up the variance
    exact: bool = True

    @classmethod
    def of(cls, payouts: Distribution) -> Self:
        return cls(float(payouts.chance), float(payouts.variance), float(payouts.chances.min()), payouts.kurtosis)

    @classmethod
    def read(cls, document: dict[str, Any]) -> Self:
        """Undoes `_asdict`. The first saved results have only three fields, of which `rarest` bounds the kurtosis."""
        chance, variance, rarest = (real(document, name) for name in ("chance", "variance", "rarest"))
        if chance > 1 or not 0 < rarest <= 1:
            raise BadValueError("the odds of its bets cannot be right")
        if "kurtosis" not in document:
            return cls(chance, variance, rarest, 1 / rarest)
        return cls(chance, variance, rarest, real(document, "kurtosis", 0.5), field(document, "exact", bool))


UNKNOWN = Spread(0, 0, 1, MOST_KURTOSIS, exact=False)  # of a bet that was saved without one


def spread_of(bet: Any, rules: Any) -> Spread:
    """An old name, which stays until its last users have moved to `Payoff.spread`."""
    from importlib import import_module

    spread: Spread = import_module("puntobanco._odds.payoff").payoff_of(bet, rules).spread
    return spread
