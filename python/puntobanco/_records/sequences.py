"""`Records` from a data frame, or from a list or a column whose members are shoes or are one shoe's single results."""

from typing import Any

from puntobanco._game.outcomes import Winner
from puntobanco._game.results import as_results
from puntobanco._support.arguments import items, shown
from puntobanco._support.errors import BadTypeError, BadValueError

from .cells.column_names import usual_casino_role, usual_coup_role
from .cells.winners import WinnerReader, as_bpt, conflicting_initials
from .formats.frames import is_column, is_frame
from .history import Records
from .read import read
from .refusals import Unreadable

_WHAT_RECORDS_MAY_BE = 'what read returns, a data frame, Coups, or a list of results such as ["BPPT", "PBB"]'
_MAX_MEMBERS = 10**7


def from_frame_or_list(given: Any) -> Records:
    if is_frame(given) and not is_column(given):
        return read(given)
    iterable = given.to_pylist() if hasattr(given, "to_pylist") else given
    members = items("records", iterable, _WHAT_RECORDS_MAY_BE, _MAX_MEMBERS)
    winners = WinnerReader(None)
    not_blank = [member for member in members if not isinstance(member, str) or member.strip()]
    single_results = sum(_is_one_result(member, winners) for member in not_blank)

    if is_frame(given):
        if single_results == len(members) and _index_divides_shoes(given):
            return read(given)
        if single_results > len(members) / 2:
            _check_every_text_is_one_result(members, winners)
    if single_results == len(not_blank):
        return Records([_as_one_shoe(members, winners)], [1])

    if any(member is None or isinstance(member, float) for member in members):
        raise BadTypeError(
            f"records must be {_WHAT_RECORDS_MAY_BE}, and has a missing value or a number",
            argument="records",
            remedy="Fill it in or drop it",
        )
    shoes = [as_results("records", member) for member in members]
    return Records(shoes, list(range(1, len(shoes) + 1)))


def _is_one_result(member: object, winners: WinnerReader) -> bool:
    if isinstance(member, str):
        return winners.count_in(member[:60]) == 1  # A long text is a shoe, and its opening is enough to show that.
    return isinstance(member, Winner)


def _index_divides_shoes(column: Any) -> bool:
    """Whether it is a pandas series whose index has a level that is named for the shoe, the coup or the table."""
    index = getattr(column, "index", None)
    for level in map(str, getattr(index, "names", ())):
        if usual_coup_role(level) in ("shoe", "coup") or usual_casino_role(level) == "table":
            return True
    return False


def _check_every_text_is_one_result(members: list[object], winners: WinnerReader) -> None:
    """Refuses a mistake in a column of single results, which would otherwise make each of its rows a shoe."""
    for row, member in enumerate(members, start=1):
        if isinstance(member, str) and not _is_one_result(member, winners):
            raise BadValueError(
                f"records is a column of single results, but row {row} has {shown(member)}, which is not one result",
                argument="records",
                remedy="Correct it or drop it. If each row is a shoe, give them as a list",
            )


def _as_one_shoe(members: list[object], winners: WinnerReader) -> str:
    """The results as B, P and T, from members that are each a `Winner`, a winner's word or a blank."""
    raw_results = "".join(winners.results_in(member) for member in members if isinstance(member, str))
    conflicting = conflicting_initials(raw_results)
    try:
        results = [as_bpt(winners.results_in(one), conflicting) if isinstance(one, str) else one for one in members]
    except Unreadable:
        raise BadValueError(
            "records has both T and E, or both P and J, so one may be a mark",
            argument="records",
            remedy="Write the results as B, P and T",
        ) from None
    return as_results("records", results)
