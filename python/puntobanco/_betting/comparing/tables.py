"""A comparison's tables: that of every system, and the printed one of the best few."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from puntobanco._betting.trials import Trials, estimates_of
from puntobanco._game.rules import describe
from puntobanco._render.document import Column, DataTable, formatted
from puntobanco._support.money import amount_words
from puntobanco._support.statistics.estimate import Estimate
from puntobanco._support.text import counted

from .naming import parameters
from .search import Search

_FIGURES = ("profit", "theoretical", "ruin", "reached_target", "staked")
_TAKEN_KEYS = {"name", *_FIGURES, *(f"{figure}_se" for figure in _FIGURES)}


@dataclass(frozen=True)
class Row:
    """What is shown of one system. Its money is the mean of a trial's."""

    place: int
    name: str
    profit: Estimate
    theoretical: Estimate | None
    ruin: Estimate
    reached_target: Estimate
    staked: Estimate


def row_of(search: Search, trials: Sequence[Trials], place: int) -> Row:
    own = trials[place]
    return Row(
        place=place,
        name=search.names[place],
        profit=own.profit,
        theoretical=estimates_of(own).theoretical(),
        ruin=own.ruin,
        reached_target=own.reached_target,
        staked=estimates_of(own).staked(),
    )


def every_system(search: Search, trials: Sequence[Trials]) -> DataTable:
    """For programs. A system has None for a parameter that only others have."""
    settings = [parameters(backtest.system) for backtest in search.backtests]
    names = list(dict.fromkeys(name for own in settings for name in own))
    keys = [f"parameter_{name}" if name in _TAKEN_KEYS else name for name in names]

    rows = []
    for place, own in enumerate(settings):
        row = row_of(search, trials, place)
        rows.append([row.name, *map(own.get, names), *(getattr(row, figure) for figure in _FIGURES)])
    return DataTable([Column(key, None) for key in ("name", *keys, *_FIGURES)], rows)


def as_objects(table: DataTable) -> list[dict[str | None, Any]]:
    keys = [column.key for column in table.columns]
    return [dict(zip(keys, row, strict=True)) for row in table.rows]


def leaders(search: Search, rows: Sequence[Row]) -> DataTable:
    """For people. Only the profits have their error bars, so that a line fits a screen."""
    has_target = search.terms.target is not None
    columns = [
        Column(None, "Index"),
        Column(None, "System", is_label=True),
        Column(None, "Profit"),
        Column(None, "Theoretical"),
        Column(None, "Ruin", formatted(".2%")),
        Column(None, "Reached target" if has_target else None, formatted(".2%")),
        Column(None, "Staked", formatted(",.2f")),
    ]
    cells = [
        [row.place, row.name, row.profit, row.theoretical, row.ruin.value, row.reached_target.value, row.staked.value]
        for row in rows
    ]
    return DataTable(columns, cells, _caption(search, len(rows)))


def _caption(search: Search, shown: int) -> list[str]:
    shoes = search.shoes
    size = counted(shoes.size, "trial")
    if shoes.recorded is None:
        source = f"from trial {shoes.first} of seed {search.seed}" if shoes.first else f"seed {search.seed}"
    elif shoes.recorded.carried is None:
        source = "recorded shoes"
    else:
        source = "carried through the recorded shoes"
    bankroll = amount_words(float(search.terms.bankroll), "")
    caption = [f"{size} from a bankroll of {bankroll}, {source}. Rules: {describe(shoes.rules)}."]
    if shown < len(search.names):
        which = f"These are the best {shown} of {len(search.names):,}."
        caption.append(f"{which} Their error bars do not allow for that selection.")
    return caption
