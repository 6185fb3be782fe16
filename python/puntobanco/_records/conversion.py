"""Making `Records` of whatever `audit`, `review` and `backtest` are given in their place."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np

from puntobanco._game.coups import Coups, winner_letters
from puntobanco._game.outcomes import Winner
from puntobanco._support.arguments import shown
from puntobanco._support.errors import BadValueError

from .history import Frame, Records, split_into_shoes

RecordsLike: TypeAlias = Records | Coups | Frame | Iterable[str | Winner]


def as_records(given: object) -> Records:
    """From Records, dealt coups, a data frame, a list of shoes, or a list of one shoe's single results."""
    if isinstance(given, Records):
        records = given
    elif isinstance(given, Coups):
        records = _from_coups(given)
    else:
        from .sequences import from_frame_or_list  # The reader is slow to import, and most backtests do without it.

        records = from_frame_or_list(given)
    if not any(records.results):
        raise BadValueError(f"records must hold at least one coup, and {shown(records)} has none", argument="records")
    return records


def _from_coups(coups: Coups) -> Records:
    starts_shoe = np.ones(len(coups), bool)
    starts_shoe[1:] = coups.shoe[1:] != coups.shoe[:-1]
    first_rows = np.flatnonzero(starts_shoe)
    return Records(
        results=split_into_shoes(winner_letters(coups), [*first_rows.tolist(), len(coups)]),
        shoes=coups.shoe[first_rows].tolist(),
        coups=coups,
        rules=coups.rules,
        _as_written={"coup": coups.coup},
    )
