"""The schema of a table under a header, whose rows are coups, wagers or whole shoes."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from statistics import median_low

from puntobanco._game.columns import HANDS
from puntobanco._records.cells.text import plain
from puntobanco._records.context import ReadContext
from puntobanco._records.refusals import RecordError, columns_hint, listed
from puntobanco._records.rows import Row, cell_at
from puntobanco._records.schema import BET_IN_ANOTHER_COLUMN, RowSchema, WagerColumns
from puntobanco._support.arguments import shown
from puntobanco._support.errors import Message

from .coup_columns import find_coup_columns, is_identifier
from .samples import CELLS_JUDGED, SampledColumn, sample_columns

# The files that `deal` writes have these columns, which the cards imply. That they are not read deserves no note.
_IMPLIED_BY_THE_CARDS = {"natural", *(f"{hand}_drew" for hand in HANDS), *(f"{hand}_pair" for hand in HANDS)}
_MAX_UNREAD_LISTED = 30


def schema_under_header(header: Row, sample: Sequence[Row], context: ReadContext) -> RowSchema:
    """Gives each column its role, or refuses with the argument that would. `sample` is the table's first rows."""
    line, names = header
    columns = sample_columns(names, sample)
    roles = find_coup_columns(line, columns, context)
    if _rows_are_shoes(columns, roles, context):
        roles = {role: index for role, index in roles.items() if role in ("table", "shoe", "winner")}
        _note_unread([column for column in columns if column.index not in roles.values()], context)
        return RowSchema("a shoe a row", names, roles, rows_hold_runs=True)

    other_columns = [column for column in columns if column.index not in roles.values()]
    wagers = _wagers_among(other_columns, context)
    coups_are_named = False
    if wagers.row_is_a_wager:
        coup = columns[roles["coup"]] if "coup" in roles else _column_of_coup_names(other_columns, context)
        if coup is not None:
            roles["coup"] = coup.index
            coups_are_named = coup.mostly(is_identifier)

    unread = _unread(other_columns, roles, wagers)
    # Without a column for the shoe, the coups' numbers can still show where each shoe starts.
    shoes_are_known = "shoe" in roles or ("coup" in roles and not coups_are_named)
    if not shoes_are_known and "shoe" not in context.column_names.given:
        _check_none_could_be_the_shoe(line, unread, _rows_of_coups(sample, roles, context))
    _note_unread(unread, context)

    layout = "a wager a row" if BET_IN_ANOTHER_COLUMN in wagers.stakes.values() else "a coup a row"
    return RowSchema(layout, names, roles, wagers=wagers, coups_are_named=coups_are_named)


def _rows_are_shoes(columns: list[SampledColumn], roles: Mapping[str, int], context: ReadContext) -> bool:
    """Whether the winner's column usually holds several results in a cell."""
    if "winner" not in roles or ("shoe" in roles and "coup" in roles):
        return False
    cells = columns[roles["winner"]].cells[:CELLS_JUDGED]
    counts = [count for count in map(context.winners.count_in, cells) if count]
    if not counts:
        return False
    return median_low([counts[0], *counts]) > 1  # The first row counts twice, which settles an even split.


def _wagers_among(other_columns: list[SampledColumn], context: ReadContext) -> WagerColumns:
    if not other_columns:
        return WagerColumns()

    from .wager_columns import find_wager_columns  # It needs the catalogue of bets, which is slow to import.

    return find_wager_columns(other_columns, context)


def _column_of_coup_names(columns: list[SampledColumn], context: ReadContext) -> SampledColumn | None:
    """A column such as "Round ID", which tells which wagers are on one coup, though it does not number the coups."""
    for column in columns:
        if context.column_names.role_of(column.name) == "coup" and column.mostly(is_identifier):
            return column
    return None


def _unread(columns: list[SampledColumn], roles: Mapping[str, int], wagers: WagerColumns) -> list[SampledColumn]:
    read = set(roles.values())
    if wagers.stakes:
        read.update(wagers.indices_read)
    return [column for column in columns if column.index not in read]


def _rows_of_coups(sample: Sequence[Row], roles: Mapping[str, int], context: ReadContext) -> list[list[str]]:
    """The cells of the rows that have a winner, or of all the rows if there is no such column."""
    if "winner" not in roles:
        return [cells for _, cells in sample]
    return [cells for _, cells in sample if context.winners.count_in(cell_at(cells, roles["winner"]))]


def _check_none_could_be_the_shoe(line: int, unread: list[SampledColumn], coups: list[list[str]]) -> None:
    """Refuses to take a file for one shoe if a column that is not read divides its coups as shoes would."""
    candidates = [column.name for column in unread if _divides_into_stretches(column, coups)]
    if candidates:
        raise RecordError(
            line,
            f"no column is known as the shoe, but {listed(candidates, 'or')} could be",
            Message(
                "Say so with ",
                columns_hint(shoe=candidates[0]),
                ", or use ",
                columns_hint(shoe=None),
                " if the file is one shoe",
            ),
        )


def _divides_into_stretches(column: SampledColumn, coups: list[list[str]]) -> bool:
    """Whether every coup has a value there, which lasts about two coups or more and never comes back."""
    if len(column.cells) < len(coups):
        return False
    stretches = [value for value, _ in groupby(cell_at(cells, column.index) for cells in coups)]
    none_comes_back = len(stretches) == len(set(stretches))
    return none_comes_back and all(stretches) and 1 < len(stretches) < 1 + len(coups) / 2


def _note_unread(unread: list[SampledColumn], context: ReadContext) -> None:
    names = []
    for column in unread:
        name = plain(column.name)
        is_expected = not name or name in _IMPLIED_BY_THE_CARDS
        if not is_expected or column.mostly(context.winners.count_in):
            names.append(shown(column.name.strip()))
    if not names:
        return
    note = f"these columns are not read: [{', '.join(names[:_MAX_UNREAD_LISTED])}]"
    if len(names) > _MAX_UNREAD_LISTED:
        note += f" and {len(names) - _MAX_UNREAD_LISTED:,} more"
    context.notes.append(note)
