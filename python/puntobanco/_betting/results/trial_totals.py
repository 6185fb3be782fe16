"""The question that a backtest asks, and what it keeps of each trial."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Annotated, Self

import numpy as np

from puntobanco._betting.terms import Terms
from puntobanco._run.forms import (
    Amount,
    Flag,
    Form,
    Limit,
    MayBeAbsent,
    Name,
    PackedColumn,
    Saved,
    SystemIdentity,
    TrueOrFalse,
)
from puntobanco._run.provenance import Provenance, ShoeRange
from puntobanco._run.totals import Nested, Question, Totals
from puntobanco._support.arrays import Array, Bytes, Floats, Ints, frozen
from puntobanco._support.errors import BadValueError

from .prizes import PrizesField


@dataclass(frozen=True, eq=False)
class TrialTerms(Question):
    """The terms of a trial, as they are saved. Trials that ran alike are equal, whatever limits they never met."""

    bankroll: Amount
    target: Limit
    coups: Limit = field(compare=False)
    most_stake: Limit = field(compare=False)
    least_stake: Limit = field(compare=False)
    stop_loss: Limit = field(compare=False)
    all_in: Flag = field(compare=False)

    @classmethod
    def of(cls, terms: Terms) -> Self:
        return cls(
            bankroll=float(terms.bankroll),
            target=float(terms.target or 0) or None,
            coups=float(terms.coups or 0) or None,
            most_stake=float(terms.most_stake or 0) or None,
            least_stake=float(terms.least_stake) or None,
            stop_loss=float(terms.stop_loss or 0) or None,
            all_in=terms.all_in,
        )


@dataclass(frozen=True, eq=False)
class TrialsQuestion(Question):
    system: SystemIdentity = field(compare=False)  # one system can be written in many ways, with equal trials
    name: Name
    terms: TrialTerms
    recorded: Flag  # whether the shoes were records
    # True if one trial was carried through all the records, and otherwise absent.
    carried: Annotated[bool | None, MayBeAbsent(TrueOrFalse())] = None


@dataclass(frozen=True, eq=False)
class TrialColumns(Totals):
    """An entry for each trial. A column that saved trials may lack has the form `MayBeAbsent(PackedColumn(...))`."""

    final: Annotated[Floats, PackedColumn("float64")]
    # The profit, worked out in exact money. It follows from `final`, and a saved one may be rounded.
    gain: Annotated[Floats, PackedColumn("float64")] = field(compare=False)
    staked: Annotated[Floats, PackedColumn("float64")]
    drawdown: Annotated[Floats, PackedColumn("float64")]
    length: Annotated[Ints, PackedColumn("int64")]
    ending: Annotated[Bytes, PackedColumn("uint8")]
    # The root of the summed variances of the trial's bets. The engines may round it differently.
    risk: Annotated[Array, PackedColumn("float32")] = field(compare=False)
    peak: Annotated[Floats | None, MayBeAbsent(PackedColumn("float64"))]
    # It is also absent where a bet has no exact expectation, or a procedure can change it.
    theoretical: Annotated[Floats | None, MayBeAbsent(PackedColumn("float64"))]

    def by_name(self) -> dict[str, Array]:
        """The columns that it has."""
        columns = {column.name: getattr(self, column.name) for column in fields(self)}
        return {name: values for name, values in columns.items() if values is not None}

    @classmethod
    def from_names(cls, columns: Mapping[str, Array]) -> Self:
        """Undoes `by_name`, and makes the columns read-only."""
        absent = dict.fromkeys(column.name for column in fields(cls))
        return cls(**absent | {name: frozen(values) for name, values in columns.items()})  # type: ignore[arg-type]

    def check(self, provenance: Provenance) -> None:
        if len({len(values) for values in self.by_name().values()}) > 1:
            raise BadValueError("the columns of its trials differ in length")
        if len(self.final) != provenance.shoes:
            raise BadValueError(f"it is damaged: its shoes should be {len(self.final)}, by its totals and ranges")


# The dtype of each column, as the loops must fill it.
COLUMNS = {
    "final": "float64",
    "gain": "float64",
    "staked": "float64",
    "drawdown": "float64",
    "length": "int64",
    "ending": "uint8",
    "risk": "float32",
    "peak": "float64",
    "theoretical": "float64",
}


class TrialTable:
    """The columns of each range of trials. They are joined only when read, so adding many batches copies nothing."""

    def __init__(self, parts: Mapping[ShoeRange, TrialColumns]) -> None:
        self._parts = parts
        self._joined: TrialColumns | None = None

    @classmethod
    def of(cls, ranges: Sequence[ShoeRange], columns: TrialColumns) -> Self:
        """From columns that hold the trials of these ranges, one after another."""
        table = cls(_split(ranges, columns))
        table._joined = columns
        return table

    def __add__(self, other: "TrialTable") -> "TrialTable":
        return TrialTable({**self._parts, **other._parts})

    @property
    def columns(self) -> TrialColumns:
        """All the trials, in the order of their ranges. A column that any range lacks is absent."""
        if self._joined is None:
            ranges = sorted(self._parts)
            joined = _concatenated([self._parts[part] for part in ranges])
            self._parts = _split(ranges, joined)  # These are views, so the batches' own arrays can be freed.
            self._joined = joined
        return self._joined


def _concatenated(parts: Sequence[TrialColumns]) -> TrialColumns:
    if len(parts) == 1:
        return parts[0]
    tables = [part.by_name() for part in parts]
    joined = {}
    for name in tables[0]:
        if all(name in table for table in tables):
            joined[name] = np.concatenate([table[name] for table in tables])
    return TrialColumns.from_names(joined)


def _split(ranges: Sequence[ShoeRange], columns: TrialColumns) -> dict[ShoeRange, TrialColumns]:
    parts = {}
    start = 0
    for part in ranges:
        rows = slice(start, start + part.shoes)
        parts[part] = TrialColumns.from_names({name: values[rows] for name, values in columns.by_name().items()})
        start = rows.stop
    return parts


class _TrialTableForm(Form[TrialTable]):
    def read(self, name: str, saved: Saved, provenance: Provenance) -> TrialTable:
        return TrialTable.of(provenance.ranges, Nested(TrialColumns).read(name, saved, provenance))

    def write(self, name: str, value: TrialTable, provenance: Provenance) -> Saved:
        return {name: value.columns.write(provenance)}

    def add(self, name: str, ours: TrialTable, theirs: TrialTable) -> TrialTable:
        return ours + theirs

    def equal(self, ours: TrialTable, theirs: TrialTable) -> bool:
        return ours.columns == theirs.columns


@dataclass(frozen=True, eq=False)
class TrialsTotals(Totals):
    prizes: PrizesField = field(compare=False)
    trials: Annotated[TrialTable, _TrialTableForm()]

    def summaries(self) -> Saved:
        return {"unpriced": []}  # The format has a list of the bets that add nothing to `risk`, and there are none.
