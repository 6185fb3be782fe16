"""The question that `risk` asks, and what it adds up. csrc/analysis/risk.hpp has the same totals."""

import math
from collections import Counter
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import Annotated, TypeAlias

import numpy as np

from puntobanco._run.forms import (
    Counts,
    ExactAmounts,
    Form,
    GroupAmounts,
    Limit,
    MayBeAbsent,
    Name,
    Ratio,
    Saved,
    SystemIdentity,
)
from puntobanco._run.provenance import Provenance
from puntobanco._run.totals import Nested, Question, Totals
from puntobanco._support import stored_json
from puntobanco._support.arrays import Array, Ints
from puntobanco._support.errors import BadValueError

from .prizes import PrizesField

CHAIN_SETS = 1024  # chain n is in set n mod this
_SIGNIFICANT_BITS = 6  # of an amount in `ShoeResults`

# How many shoes won each amount and needed each bankroll. The key is (won, needed), both `rounded`.
ShoeResults: TypeAlias = Counter[tuple[float, float]]


def rounded(amount: Fraction) -> float:
    """An amount as `ShoeResults` holds it: to a few significant bits, with halves away from 0."""
    mantissa, exponent = math.frexp(np.float32(float(amount)))
    steps = math.floor(abs(mantissa) * 2**_SIGNIFICANT_BITS + 0.5)
    return math.copysign(math.ldexp(steps, exponent - _SIGNIFICANT_BITS), mantissa)


@dataclass(frozen=True, eq=False)
class TableLimits(Question):
    least: Limit
    most: Limit


@dataclass(frozen=True, eq=False)
class RiskQuestion(Question):
    system: SystemIdentity = field(compare=False)  # one system can be written in many ways, with equal totals
    name: Name
    limits: TableLimits = field(compare=False)
    coups_per_hour: Ratio


@dataclass(frozen=True, eq=False)
class RiskSums(Totals):
    """Exact sums for each group of shoes."""

    shoes: GroupAmounts
    coups: GroupAmounts
    bet_on: GroupAmounts  # the coups on which a bet was made
    staked: GroupAmounts
    won: GroupAmounts  # what the cards paid
    squares: GroupAmounts  # of what each shoe won
    expected: GroupAmounts  # `won`, with each bet's exact expectation in place of its result wherever that is unbiased
    by_results: GroupAmounts  # what was staked on the bets whose results went into `expected`
    # The variance of the bets made, off the top. It serves only the error bars, and engines may round it differently.
    implied: GroupAmounts = field(compare=False)

    def check(self, provenance: Provenance) -> None:
        must_hold = [
            (self.shoes >= 0) & (self.shoes <= self.coups),
            (self.bet_on >= 0) & (self.bet_on <= self.coups),
            (self.by_results >= 0) & (self.by_results <= self.staked),
            self.won * self.won <= self.squares * self.shoes,  # the Cauchy-Schwarz inequality
            self.implied >= 0,
        ]
        if not np.all(must_hold):
            raise BadValueError("it is damaged: its sums do not agree with each other")
        if not np.array_equal(self.shoes, provenance.group_sizes()):
            raise BadValueError("it is damaged: its sums do not agree with its ranges")


SUMS = tuple(each.name for each in fields(RiskSums))


@dataclass(frozen=True, eq=False)
class ChainSets(Totals):
    """The shoes in each set of chains, and what they won. The sets are more than the groups, as a variance needs."""

    shoes: Annotated[Ints, Counts(CHAIN_SETS)]
    won: Annotated[Array, ExactAmounts(CHAIN_SETS)]


class _ShoeResultsForm(Form[ShoeResults]):
    def read(self, name: str, saved: Saved, provenance: Provenance) -> ShoeResults:
        won, needed, shoes = stored_json.columns(saved, name, {"won": "float32", "needed": "float32", "shoes": "int64"})
        results = zip(won.tolist(), needed.tolist(), strict=True)
        return Counter(dict(zip(results, shoes.tolist(), strict=True)))

    def write(self, name: str, value: ShoeResults, provenance: Provenance) -> Saved:
        results = sorted(value)
        won, needed = np.array(results, np.float32).reshape(-1, 2).T
        shoes = np.array([value[result] for result in results], np.int64)
        return {name: {"won": won, "needed": needed, "shoes": shoes}}

    def add(self, name: str, ours: ShoeResults, theirs: ShoeResults) -> ShoeResults:
        return ours + theirs


@dataclass(frozen=True, eq=False)
class RiskTotals(Totals):
    """A run has `shoe_results` if its shoes are independent, and otherwise `by_set`. A saved study may lack both."""

    by_group: RiskSums
    prizes: PrizesField = field(compare=False)
    shoe_results: Annotated[ShoeResults | None, MayBeAbsent(_ShoeResultsForm())] = field(compare=False)
    by_set: Annotated[ChainSets | None, MayBeAbsent(Nested(ChainSets))] = field(compare=False)

    def summaries(self) -> Saved:
        return {"coups": self.by_group.coups.sum()}

    def check(self, provenance: Provenance) -> None:
        if self.shoe_results is not None and self.shoe_results.total() != provenance.shoes:
            raise BadValueError("it is damaged: its shoe_results are not of all its shoes")
        if self.by_set is None:
            return
        if self.by_set.shoes.sum() != provenance.shoes or self.by_set.won.sum() != self.by_group.won.sum():
            raise BadValueError("it is damaged: its by_set does not agree with its sums")
