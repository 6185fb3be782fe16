"""What `risk` adds up. csrc/analysis/risk.hpp has the same totals."""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np

from puntobanco._odds.spread import UNKNOWN
from puntobanco._run.engines import GROUPS
from puntobanco._support.arrays import Array
from puntobanco._support.errors import BadValueError
from puntobanco._support.money import plain
from puntobanco._support.stored_json import columns, counts, field, fraction

from .prizes import Prizes

# `won` is what the cards paid, and `squares` sums that squared for each shoe. `expected` is `won`, with each bet's
# exact expectation in place of its result wherever that is unbiased; `by_results` is what was staked on the others.
# `implied` is the variance of the bets made, off the top. It is rounded, and serves only the error bars.
SUMS = ("shoes", "coups", "bet_on", "staked", "won", "squares", "expected", "by_results", "implied")

CHAIN_SETS = 1024  # chain n is in set n mod this
_AMOUNT_BITS = 6


def rounded(amount: Fraction) -> float:
    """An amount as the law of a shoe's result holds it: to a few significant bits, with halves away from 0."""
    mantissa, exponent = math.frexp(np.float32(float(amount)))
    steps = math.floor(abs(mantissa) * 2**_AMOUNT_BITS + 0.5)
    return math.copysign(math.ldexp(steps, exponent - _AMOUNT_BITS), mantissa)


@dataclass(frozen=True)
class RiskTotals:
    """A study has `shoe_results` if its shoes are independent, and else `by_set`. The first saved ones have neither."""

    by_group: Array  # of exact numbers, by sum and group
    prizes: Prizes
    shoe_results: Counter[tuple[float, float]] | None  # the shoes by what they won, and the bankroll that they needed
    by_set: Array | None  # of exact numbers: a row of the shoes in each set of chains, and a row of what they won

    def __getitem__(self, name: str) -> Array:
        """One of the sums, by group."""
        return np.asarray(self.by_group[SUMS.index(name)])

    def __add__(self, other: "RiskTotals") -> "RiskTotals":
        def both(ours: Any, theirs: Any) -> Any:
            return None if ours is None or theirs is None else ours + theirs

        return RiskTotals(
            self.by_group + other.by_group,
            self.prizes.joined(other.prizes),
            both(self.shoe_results, other.shoe_results),
            both(self.by_set, other.by_set),
        )

    def document(self) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "by_group": {name: list(map(str, self[name])) for name in SUMS},
            "prizes": self.prizes.document(),
        }
        if self.shoe_results is not None:
            results = sorted(self.shoe_results)
            won, needed = np.array(results, np.float32).reshape(-1, 2).T
            shoes = np.array([self.shoe_results[result] for result in results], np.int64)
            fields["shoe_results"] = {"won": won, "needed": needed, "shoes": shoes}
        if self.by_set is not None:
            fields["by_set"] = {"shoes": self.by_set[0].tolist(), "won": list(map(str, self.by_set[1]))}
        return fields

    @classmethod
    def read(cls, document: dict[str, Any]) -> Self:
        """Undoes `document`, and raises ValueError for what cannot be right."""
        saved = field(document, "by_group", dict)
        by_group = np.array([_amounts(saved, name, GROUPS) for name in SUMS], object)
        shoes, coups, bet_on, staked, won, squares, _, by_results, implied = by_group
        sound = (shoes >= 0) & (shoes <= coups) & (bet_on >= 0) & (bet_on <= coups) & (won * won <= squares * shoes)
        if not np.all(sound & (implied >= 0) & (by_results >= 0) & (by_results <= staked)):
            raise BadValueError("it is damaged: its sums do not agree with each other")

        shoe_results, by_set = None, None
        if "shoe_results" in document:
            table = columns(document, "shoe_results", {"won": "float32", "needed": "float32", "shoes": "int64"})
            wins, needs, times = (column.tolist() for column in table)
            shoe_results = Counter(dict(zip(zip(wins, needs, strict=True), times, strict=True)))
            if shoe_results.total() != shoes.sum():
                raise BadValueError("it is damaged: its shoe_results are not of all its shoes")
        if "by_set" in document:
            saved = field(document, "by_set", dict)
            by_set = np.array([counts(saved, "shoes", CHAIN_SETS).tolist(), _amounts(saved, "won", CHAIN_SETS)], object)
            if by_set.sum(axis=1).tolist() != [shoes.sum(), won.sum()]:
                raise BadValueError("it is damaged: its by_set does not agree with its sums")
        prizes = Prizes.read(document) if "prizes" in document else _prizes_by_the_sums(bet_on, staked, implied)
        return cls(by_group, prizes, shoe_results, by_set)


def _prizes_by_the_sums(bet_on: Array, staked: Array, implied: Array) -> Prizes:
    """For the first saved studies, which kept no odds. A bet with one prize has about its variance as its kurtosis."""
    if not implied.any():  # they implied nothing for a bet that sees suits
        return Prizes(UNKNOWN, usual_odds=False)
    variance = float(implied.sum() * bet_on.sum() / staked.sum() ** 2)
    return Prizes(UNKNOWN._replace(variance=variance, kurtosis=variance + 1, exact=True), usual_odds=False)


def _amounts(table: dict[str, Any], name: str, length: int) -> list[Fraction | int]:
    written = field(table, name, list)
    if len(written) != length:
        raise BadValueError(f"its {name} are not of {length} groups")
    return [plain(Fraction(fraction({name: text}, name, signed=True))) for text in written]
