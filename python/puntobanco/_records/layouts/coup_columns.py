"""Finding the columns that tell of a coup, by their names and by what they hold."""

import re
from enum import IntEnum
from itertools import pairwise
from typing import TypeAlias

from puntobanco._game.columns import HANDS
from puntobanco._records.cells.cards import read_hand
from puntobanco._records.cells.column_names import NOT_THE_WINNER, WAGER_ROLES, same_name, usual_casino_role
from puntobanco._records.cells.text import is_sheet_error, plain
from puntobanco._records.cells.winners import WinnerReader
from puntobanco._records.context import ReadContext
from puntobanco._records.refusals import LOAD_AS_A_FRAME, RecordError, Unreadable, ambiguous_role, columns_hint, listed
from puntobanco._support.arguments import shown
from puntobanco._support.errors import Message

from .samples import SampledColumn, names_of

# The columns that could have each role. A role with no column is absent.
_Candidates: TypeAlias = dict[str, list[SampledColumn]]

# Text with a letter in it, other than a spreadsheet's error or a number such as 1.2E+11.
_HAS_A_LETTER = re.compile(r"(?!#|[\d.,]+[eE]\+\d\d$).*[a-zA-Z]")
_HAS_A_DIGIT = re.compile(r".*\d")
_RESULT_OF_A_BET = re.compile(r"win|won|lose|loss|lost|push|w|l|ganada|perdida")
_NUMERIC_CODES = {"-1", "0", "1", "2", "3"}
_TOO_LONG_FOR_A_STREAK = 9  # rows of one winner and no other


class _Likeness(IntEnum):
    """How much a column's cells look like winners."""

    NONE = 0
    POSSIBLE = 1  # They could be numeric codes, or one short streak.
    SEVERAL_IN_A_CELL = 2
    ONE_IN_A_CELL = 3


def is_identifier(cell: str) -> bool:
    """Whether the cell has both a letter and a digit, as "R-17" does."""
    return bool(_HAS_A_LETTER.match(cell) and _HAS_A_DIGIT.match(cell))


def find_coup_columns(line: int, columns: list[SampledColumn], context: ReadContext) -> dict[str, int]:
    """The index of the column for each role other than those of wagers. `line` is the header's."""
    _check_named_columns_exist(line, names_of(columns), context)

    candidates: _Candidates = {}
    unknown = []
    for column in columns:
        role = _role_of(column, context)
        if role is None:
            unknown.append(column)
        elif role not in WAGER_ROLES:
            candidates.setdefault(role, []).append(column)
    for role in candidates.keys() - {"table", "shoe"}:
        candidates[role] = _innermost(candidates[role], context)

    _settle_hands(line, candidates, unknown)
    _settle_winner(line, candidates, unknown, names_of(columns), context)
    tables = candidates.get("table")
    if tables and all(tables[0].is_equivalent_to(other) for other in tables):  # as are its number and its name
        candidates["table"] = tables[:1]

    for role, rivals in candidates.items():
        if len(rivals) > 1:
            likeliest = _likeliest_winner(rivals, context.winners) if role == "winner" else rivals[-1]
            raise ambiguous_role(line, role, names_of(rivals), likeliest.name)
    return {role: rivals[0].index for role, rivals in candidates.items()}


def _check_named_columns_exist(line: int, header: list[str], context: ReadContext) -> None:
    names = context.column_names
    for role, wanted in names.named_columns:
        if not any(same_name(wanted, name) and names.role_of(name) == role for name in header):
            cause = f"columns names {shown(wanted)} as the {role} column, but the header has {listed(header)}"
            raise RecordError(line, cause, argument="columns")


def _role_of(column: SampledColumn, context: ReadContext) -> str | None:
    """The role that the column's name gives it, unless its cells say otherwise.

    For a column of hands that is called just "Player" or "Banker", it is that hand's name, which is no role yet.
    """
    role = context.column_names.role_of(column.name)
    cells = column.cells
    if role is None:
        return _role_without_a_usual_name(column, context)
    if role in context.column_names.given:
        return role
    if role == "coup" and len(set(cells)) in (1, len(cells)) and column.mostly(_HAS_A_LETTER.match):
        # A column called "Game" may hold the game's name or an identifier, and neither numbers the coups.
        # If it has a spreadsheet's error it keeps its role, so that the error is reported.
        return role if any(map(is_sheet_error, cells)) else None
    if role.endswith("cards") and len(cells) > 1 and all(re.fullmatch(r"\s*\d\s*", cell) for cell in cells):
        return role.replace("cards", "total")  # A column called "Player hand" may hold the total.
    return role


def _role_without_a_usual_name(column: SampledColumn, context: ReadContext) -> str | None:
    names = context.column_names
    if not column.cells:
        return None
    if "table" not in names.given and usual_casino_role(column.name) == "table":
        return "table"
    role_as_cards = names.role_of(f"{column.name} cards")
    if role_as_cards and role_as_cards not in names.given and column.mostly(_is_a_hand):
        return role_as_cards.removesuffix("_cards")
    return None


def _is_a_hand(cell: str) -> bool:
    try:
        return len(read_hand(cell[:200])) > 1
    except Unreadable:
        return False


def _innermost(columns: list[SampledColumn], context: ReadContext) -> list[SampledColumn]:
    """Those that are deepest in JSON's lists: a coup's own field comes before one of an object that holds the coups."""

    def depth(column: SampledColumn) -> int:
        return max((len(path) for path in context.list_paths if column.name.startswith(path)), default=0)

    deepest = max(map(depth, columns))
    return [column for column in columns if depth(column) == deepest]


def _has_cards(hand: str, candidates: _Candidates) -> bool:
    return any(f"{hand}_{part}" in candidates for part in ("cards", "1", "2", "3"))


def _hands_imply_the_winner(candidates: _Candidates) -> bool:
    return _has_cards("player", candidates) or all(f"{hand}_total" in candidates for hand in HANDS)


def _settle_hands(line: int, candidates: _Candidates, unknown: list[SampledColumn]) -> None:
    """Takes columns called just "Player" and "Banker" for the cards, if no others are. Refuses one hand by itself."""
    barely_named = {hand: candidates.pop(hand, []) for hand in HANDS}
    without_cards = [hand for hand in HANDS if not _has_cards(hand, candidates)]
    if len(without_cards) == 1:
        hand = without_cards[0]
        names = [column.name for column in barely_named[hand] + unknown if column.mostly(_is_a_hand)]
        remedy = Message(
            "Name the other hand's column, as in ", columns_hint(**{f"{hand}_cards": names[0] if names else "…"})
        )
        if len(names) > 1:
            remedy = Message(remedy, f". It could be {listed(names, 'or')}")
        raise RecordError(line, "only one hand's cards have a known column", remedy)
    if not without_cards:
        return
    # Every coup has both hands, so a column called "Player" with fewer cells than there are winners holds something
    # else.
    coups = max((len(column.cells) for column in candidates.get("winner", ())), default=0)
    if all(columns and len(columns[0].cells) >= coups for columns in barely_named.values()):
        for hand, columns in barely_named.items():
            candidates[f"{hand}_cards"] = columns


def _settle_winner(
    line: int, candidates: _Candidates, unknown: list[SampledColumn], header: list[str], context: ReadContext
) -> None:
    """Finds the column of winners by what it holds, where the names leave that open."""
    winners = context.winners
    is_given = "winner" in context.column_names.given
    like_winners = [column for column in unknown if _likeness(column, winners) > _Likeness.NONE]
    plausible = [column for column in like_winners if not NOT_THE_WINNER.search(plain(column.name))]

    named = candidates.get("winner", [])
    column = _only_column_of_winners(named, like_winners, plausible, winners)
    if column is not None and not is_given and named != [column]:
        context.notes.append(f"{shown(column.name)} is read as the winner, being the one column of winners")
        candidates["winner"] = [column]

    is_implied = _hands_imply_the_winner(candidates)
    for column in candidates.get("winner", ()):
        if column.mostly(lambda cell: _RESULT_OF_A_BET.fullmatch(plain(cell)) and not winners.count_in(cell)):
            raise _holds_results_of_bets(line, column, plausible, is_implied, winners)

    if "winner" in candidates or (is_implied and (is_given or not plausible)):
        return
    example = _likeliest_winner(plausible, winners).name if plausible else "…"
    remedy = Message("Name it, as in ", columns_hint(winner=example))
    if like_winners:
        remedy = Message(remedy, f". Judging by the cells, it could be {listed(names_of(like_winners), 'or')}")
    if is_implied:
        remedy = Message(remedy, ". Or use ", columns_hint(winner=None), " to take the winners from the hands")
    raise RecordError(line, f"no column among {shown(header)} is known as the winner", remedy)


def _only_column_of_winners(
    named: list[SampledColumn], like_winners: list[SampledColumn], plausible: list[SampledColumn], winners: WinnerReader
) -> SampledColumn | None:
    """The one column that is named for the winner and holds winners, or else the one other that clearly holds them."""
    confirmed = [column for column in named if column.mostly(winners.count_in)]
    if confirmed:
        return confirmed[0] if len(confirmed) == 1 else None
    clear = _clearly_winners(like_winners, winners)
    return clear[0] if len(clear) == 1 and clear[0] in plausible else None


def _holds_results_of_bets(
    line: int, column: SampledColumn, plausible: list[SampledColumn], is_implied: bool, winners: WinnerReader
) -> RecordError:
    """The refusal for a column such as "Result" that holds "win" and "lose"."""
    cause = (
        f"{shown(column.name)} has cells such as {shown(column.cells[0])}, "
        "which say how a bet did and not which hand won"
    )
    if is_implied:
        return RecordError(line, cause, Message("Leave it out with ", columns_hint(winner=None)))
    others = _clearly_winners(plausible, winners)
    if others:
        remedy = Message(
            f"Name the column of winners, which could be {listed(names_of(others), 'or')}, as in ",
            columns_hint(winner=_likeliest_winner(others, winners).name),
        )
        return RecordError(line, cause, remedy)
    work_it_out = f"Work out each coup's winner from the bet and its result: {LOAD_AS_A_FRAME}"
    return RecordError(line, cause, work_it_out, suggests_a_frame=True)


def _clearly_winners(columns: list[SampledColumn], winners: WinnerReader) -> list[SampledColumn]:
    return [column for column in columns if _likeness(column, winners) > _Likeness.POSSIBLE]


def _likeliest_winner(columns: list[SampledColumn], winners: WinnerReader) -> SampledColumn:
    """The column to suggest in a hint: the most like winners, then the least nested, then the last."""
    return max(columns, key=lambda column: (_likeness(column, winners), -column.name.count("."), column.index))


def _likeness(column: SampledColumn, winners: WinnerReader) -> _Likeness:
    cells = column.cells
    changes = sum(before != after for before, after in pairwise(cells))
    if column.mostly(winners.count_in):
        if not changes and len(cells) > 1:  # A column that never changes may be the name of table B.
            return _Likeness.POSSIBLE if len(cells) < _TOO_LONG_FOR_A_STREAK else _Likeness.NONE
        if column.mostly(lambda cell: winners.count_in(cell) == 1):
            return _Likeness.ONE_IN_A_CELL
        return _Likeness.SEVERAL_IN_A_CELL
    codes = set(map(plain, cells))
    changes_often = 4 * changes >= len(cells) - 1  # Winners do, and the numbers of three shoes do not.
    if 0 < len(codes) <= 3 and codes <= _NUMERIC_CODES and changes_often:
        return _Likeness.POSSIBLE
    return _Likeness.NONE
