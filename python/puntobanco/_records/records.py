"""What `audit`, `review` and `backtest` take as records."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from .._game.coups import Coups, as_results
from .._game.outcomes import Winner
from .._support.arguments import items, shown
from .history import Frame, Label as Label, Records as Records, as_dealt as as_dealt, split

RecordsLike: TypeAlias = Records | Coups | Frame | Iterable[str | Winner]
_WANTED = 'what read returns, a data frame, Coups, or a list of results such as ["BPPT", "PBB"]'


def as_records(records: object) -> Records:
    """From Records, dealt coups, a data frame, a list of shoes, or a list of one shoe's single results."""
    if isinstance(records, Coups):
        starts = np.flatnonzero(np.diff(records.shoe, prepend=records.shoe[:1] ^ 1))
        results = split(records._results(), [*starts.tolist(), len(records)])
        records = Records(results, records.shoe[starts].tolist(), records, records.rules, [], {"coup": records.coup})
    elif not isinstance(records, Records):
        records = _from_frame_or_list(records)
    if not any(records.results):
        raise ValueError(f"records must hold at least one coup, and {shown(records)} has none")
    return records


def _from_frame_or_list(given: Any) -> Records:
    from .frames import is_column, is_frame  # the reader is slow to import, and most backtests have no records
    from .read import read
    from .words import Winners, ours

    if is_frame(given) and not is_column(given):
        return read(given)
    members = items("records", given.to_pylist() if hasattr(given, "to_pylist") else given, _WANTED, 10**7)
    winners = Winners(None)

    def is_single(member: object) -> bool:
        return isinstance(member, Winner) or (isinstance(member, str) and winners.count_in(member[:60]) == 1)

    if all(is_single(member) for member in members if not isinstance(member, str) or member.strip()):
        letters = [ours(winners.of[member]) if isinstance(member, str) else member for member in members]
        return Records([as_results("records", letters)], [1])
    if any(member is None or isinstance(member, float) for member in members):
        raise TypeError(f"records must be {_WANTED}, and has a missing value or a number. Fill it in or drop it")
    results = [as_results("records", shoe) for shoe in members]
    return Records(results, list(range(1, len(results) + 1)))
