"""What `audit`, `review` and `backtest` take as records."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from puntobanco._game.coups import Coups, as_results
from puntobanco._game.outcomes import Winner
from puntobanco._support.arguments import items, shown
from puntobanco._support.errors import BadTypeError, BadValueError

from .history import Frame, Records, split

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
        raise BadValueError(f"records must hold at least one coup, and {shown(records)} has none")
    return records


def _from_frame_or_list(given: Any) -> Records:
    from .frames import is_column, is_frame  # the reader is slow to import, and most backtests have no records
    from .read import read
    from .words import Unreadable, Winners, floor_role_of, foreign_to, ours, role_of

    if is_frame(given) and not is_column(given):
        return read(given)
    members = items("records", given.to_pylist() if hasattr(given, "to_pylist") else given, _WANTED, 10**7)
    winners = Winners(None)

    def is_single(member: object) -> bool:
        return isinstance(member, Winner) or (isinstance(member, str) and winners.count_in(member[:60]) == 1)

    written = [member for member in members if not isinstance(member, str) or member.strip()]
    singles = sum(map(is_single, written))
    if is_frame(given):
        levels = [str(name) for name in getattr(getattr(given, "index", None), "names", ())]
        is_indexed = any(role_of(name) in ("shoe", "coup") or floor_role_of(name) == "table" for name in levels)
        if is_indexed and singles == len(members):
            return read(given)
        others = [row for row, member in enumerate(members) if isinstance(member, str) and not is_single(member)]
        if others and singles > len(members) / 2:
            row = others[0]
            raise BadValueError(
                f"records is a column of single results, but row {row + 1} has {shown(members[row])}, which is not "
                "one result. Correct it or drop it. If each row is a shoe, give them as a list"
            )
    if singles == len(written):
        foreign = foreign_to("".join(winners.of[member] for member in written if isinstance(member, str)))
        try:
            letters = [ours(winners.of[member], foreign) if isinstance(member, str) else member for member in members]
        except Unreadable:
            raise BadValueError(
                "records has both T and E, or both P and J, so one may be a mark. Write the results as B, P and T"
            ) from None
        return Records([as_results("records", letters)], [1])
    if any(member is None or isinstance(member, float) for member in members):
        raise BadTypeError(f"records must be {_WANTED}, and has a missing value or a number. Fill it in or drop it")
    results = [as_results("records", shoe) for shoe in members]
    return Records(results, list(range(1, len(results) + 1)))
