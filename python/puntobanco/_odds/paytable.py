"""A bet's paytable: its rows, and the one layout of them for every document."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from puntobanco._render.document import Block, Column, DataTable, Facts, Formatter, whole
from puntobanco._support.money import amount_words

from .bet import events_of
from .draws import Draws
from .events import LOSING
from .laws.distribution import Distribution
from .payoff import Payoff, as_fraction, payoff_of


class EventRow(NamedTuple):
    """One way for a bet to end."""

    label: str
    payout: Fraction
    combinations: int
    probability: Fraction
    expected_return: Fraction


def event_rows(payoff: Payoff, shoe: Draws) -> list[EventRow]:
    """A row for each of the bet's events, and then the losing row. A bet that names none has one for each payout."""
    labelled = events_of(payoff.bet, payoff.rules)
    if labelled is None:
        rows = payout_rows(payoff.distribution(shoe))
        return [row._replace(label=payoff.label_of(row.payout)) for row in rows]
    events, numbered = labelled
    ways_by_number = payoff_of(numbered, payoff.rules).distribution(shoe).ways
    rows = [
        _row(event.label, as_fraction(event.odds), ways_by_number[number], shoe.total)
        for number, event in enumerate(events)
    ]
    return [*rows, _row(LOSING, Fraction(-1), ways_by_number[len(events)], shoe.total)]


def payout_rows(payouts: Distribution) -> list[EventRow]:
    """A row for each payout that can occur, highest first. Its label is the payout."""
    return [
        _row(f"{float(payout):.15g}", payout, ways, payouts.total) for payout, ways in reversed(payouts.ways.items())
    ]


def _row(label: str, payout: Fraction, ways: int, total: int) -> EventRow:
    probability = Fraction(ways, total)
    return EventRow(label, payout, ways, probability, payout * probability)


# The columns, by the field that each shows. Only people are shown the odds.
_COLUMNS = {
    "label": Column("label", "Event", is_label=True),
    "combinations": Column("combinations", "Combinations", whole),
    "probability": Column("probability", "Probability", lambda chance: f"{float(chance):.10f}"),
    "odds": Column(None, "Odds, 1 in", lambda odds: f"{float(odds):,.2f}"),
    "payout": Column("payout", "Pays", lambda payout: amount_words(float(payout))),
    "expected_return": Column("expected_return", "Return", lambda share: f"{float(share):+.8f}"),
}

# The choices of columns: for a test laboratory, for a manager, and for a bet whose events are not named.
FULL = tuple(_COLUMNS)
WITHOUT_COMBINATIONS = ("label", "probability", "odds", "payout", "expected_return")
PAYOUTS_ONLY = ("payout", "probability", "expected_return")


def paytable_blocks(
    rows: Sequence[EventRow],
    columns: Sequence[str] = FULL,
    *,
    caption: Sequence[str] = (),
    key: str | None = None,
    most_printed: int | None = None,
) -> list[Block]:
    """A paytable, for a document.

    Args:
        rows: From `event_rows` or `payout_rows`.
        columns: One of the choices above.
        caption: The lines above the table.
        key: The name of the list of rows in JSON. With None, JSON leaves the paytable out.
        most_printed: People are shown so many rows, then the sums of the rest, and then the total.
    """
    lines = [_cells(row) for row in rows[:most_printed]]
    rest = rows[len(lines) :]
    if rest:
        lines.append(_sums(f"{len(rest):,} more rows", columns[0], rest))
    lines.append(_sums("Total", columns[0], rows))

    shown = [_for_people(_COLUMNS[name], is_first=name == columns[0]) for name in columns]
    table = DataTable(shown, [[line.get(name, "") for name in columns] for line in lines], caption)
    if key is None:
        return [table]
    return [table, Facts({key: [_json_fields(row, columns) for row in rows]})]


def paytable_values(rows: Sequence[EventRow]) -> DataTable:
    """The rows without their total, for a data frame."""
    return DataTable([_COLUMNS[name] for name in EventRow._fields], rows)


def _cells(row: EventRow) -> dict[str, Any]:
    return row._asdict() | {"odds": 1 / row.probability if row.combinations else "never"}


def _sums(title: str, first_column: str, rows: Sequence[EventRow]) -> dict[str, Any]:
    return {
        first_column: title,
        "combinations": sum(row.combinations for row in rows),
        "probability": sum(row.probability for row in rows),
        "expected_return": sum(row.expected_return for row in rows),
    }


def _for_people(column: Column, is_first: bool) -> Column:
    return column._replace(key=None, formatter=_or_words(column.formatter), is_label=is_first)


def _or_words(formatter: Formatter) -> Formatter:
    """A cell may hold words, such as "never" or "Total", in place of a figure."""
    return lambda value: value if isinstance(value, str) else formatter(value)


def _json_fields(row: EventRow, columns: Sequence[str]) -> dict[str, object]:
    """Combinations are text, since JavaScript would round them."""
    fields = row._asdict() | {"combinations": str(row.combinations)}
    return {name: fields[name] for name in ("label", "combinations", *PAYOUTS_ONLY) if name in columns}
