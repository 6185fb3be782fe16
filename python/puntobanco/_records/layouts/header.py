"""Finding where a file's titles end, and whether a header follows them."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from puntobanco._records.cells.column_names import usual_coup_role
from puntobanco._records.cells.headings import read_heading
from puntobanco._records.cells.text import plain
from puntobanco._records.cells.winners import WinnerReader
from puntobanco._records.context import ReadContext
from puntobanco._records.refusals import RecordError
from puntobanco._records.remarks import KEY_ENTRY, LegendDetector, could_be_a_legend_or_name, has_results, is_title
from puntobanco._records.rows import Row, filled, is_comment, split_at_spaces
from puntobanco._support.arguments import shown

_ROWS_TO_CONFIRM_A_HEADER = 5  # for a header that has no name which we know
_MAX_COLUMNS_OF_WINNERS = 3  # A table may have a few, such as a bet, a prediction and a result.


class Preamble(NamedTuple):
    """What stands above a file's first coup."""

    titles: int  # how many rows are to be skipped
    has_header: bool  # whether the row after them names the columns


def columns_are_set_apart_by_spaces(first_rows: Sequence[Row], context: ReadContext) -> bool:
    """Whether a row of one cell names the winner's column among others, and the next row has as many words."""
    winners = context.winners
    for (_, upper), (_, lower) in pairwise(first_rows):
        if len(upper) != 1 or len(lower) != 1:
            continue
        names = split_at_spaces(upper)
        words = split_at_spaces(lower)
        if len(names) < 2 or len(names) != len(words):
            continue
        if "winner" in map(context.column_names.role_of, names) and any(map(winners.count_in, words)):
            is_a_shoe_or_heading = winners.count_in(lower[0]) or read_heading(lower[0])
            if not is_a_shoe_or_heading:
                return True
    return False


def find_preamble(first_rows: Sequence[Row], context: ReadContext) -> Preamble:
    """Counts the titles among a file's first rows, none of which is blank, and says whether a header follows."""
    winners = context.winners
    filled_rows = [filled(cells) for _, cells in first_rows]
    titles = _count_rows_like_titles(filled_rows, winners)
    header = _find_header(first_rows, filled_rows, titles, context)
    if header is not None:
        _check_no_results_are_above(header, first_rows, winners)
        return Preamble(titles=header, has_header=True)
    _check_no_shoe_is_a_column(first_rows[: titles + 2], winners)
    if titles == len(first_rows):
        titles = 0  # Reading the first line as a coup gives a refusal that says why it is none.
    return Preamble(titles, has_header=False)


def _count_rows_like_titles(rows: Sequence[list[str]], winners: WinnerReader) -> int:
    """How many rows at the top are no results. A header is among them."""
    legends = LegendDetector(rows, winners)
    for index, cells in enumerate(rows):
        if not (legends.is_legend_or_name(cells) or is_title(cells, winners)):
            return index
    return len(rows)


def _find_header(
    first_rows: Sequence[Row], filled_rows: Sequence[list[str]], titles: int, context: ReadContext
) -> int | None:
    """The index of the header, if there is one.

    It is the row that names the most roles, or else the widest above the first winner. But that row is only a title if
    the lines below it are shoes by themselves.
    """
    winners = context.winners
    roles = [_roles_named_in(cells, context) for cells in filled_rows]
    # A table's rows may have so many other words that they pass for titles, so the data start at the first winner.
    first_data = titles
    for index in range(1, titles):
        if any(map(winners.count_in, filled_rows[index])):
            first_data = index
            break

    candidates = []
    for index, cells in enumerate(filled_rows):
        if roles[index] or (index < first_data and not _is_comment_or_key(cells)):
            candidates.append(index)
    if not candidates:
        return None
    header = max(candidates, key=lambda index: (len(roles[index]), len(filled_rows[index])))

    if roles[header]:
        rows_below = first_rows[header + 1 : header + 2]
    else:
        rows_below = first_rows[first_data : first_data + _ROWS_TO_CONFIRM_A_HEADER]
        if not rows_below:
            return None
    if all(_fits_under(filled_rows[header], roles[header], cells, winners) for _, cells in rows_below):
        return header
    return None


def _roles_named_in(cells: list[str], context: ReadContext) -> set[str]:
    """The roles that the row would give its columns, if it were the header."""
    if len(cells) <= 2 and read_heading(" ".join(cells)):  # "Shoe,1" is a heading, and names no column.
        return set()
    return {role for role in map(context.column_names.role_of, cells) if role is not None}


def _is_comment_or_key(cells: list[str]) -> bool:
    return is_comment(cells) or bool(KEY_ENTRY.search(cells[0]))


def _fits_under(names: list[str], roles: set[str], cells: list[str], winners: WinnerReader) -> bool:
    """Whether a row belongs to the table of a header that has these names and roles.

    It does not if it is a shoe's heading, or a whole shoe with at most a number in front.
    """
    if roles - {"shoe", "coup", "winner"}:  # Only a table names cards or totals.
        return True

    heading = read_heading(" ".join(cells[:4]))
    first, *others = filled(cells)
    rest_of_first = _without_shoe_number(first)
    counts = [winners.count_in(cell) for cell in filled([rest_of_first, *others]) or [first]]

    if "winner" in roles and len(names) > 1:
        is_only_a_heading = heading is not None and not heading.rest
        cells_with_winners = sum(count > 0 for count in counts)
        has_more_winners_than_a_table = cells_with_winners > max(_MAX_COLUMNS_OF_WINNERS, len(names))
        return not is_only_a_heading and not has_more_winners_than_a_table

    # "Shoe 1" in a cell of its own, beside a winner, is no heading: it is the shoe of that coup.
    if heading is not None and (rest_of_first or not any(counts)):
        return False
    if _is_a_whole_shoe(counts, names, roles):
        return False
    # A header with no known name must match the row: it has a name for each filled cell, and no more names than cells.
    return bool(roles) or len(counts) <= len(names) <= len(cells)


def _without_shoe_number(cell: str) -> str:
    """The cell without the heading or the bare number that opens it."""
    heading = read_heading(cell)
    return re.sub(r"^\s*\d+\b", "", cell) if heading is None else heading.rest


def _is_a_whole_shoe(counts: list[int], names: list[str], roles: set[str]) -> bool:
    """Whether a row is one shoe's results, from the number of winners in each of its cells and the names above it."""
    if sum(counts) <= 1:
        return False
    if len(counts) == 1 or len(counts) > len(names):
        return True
    # A shoe has more cells of winners than a table has, or the names above it number them.
    has_a_winner_in_each_cell = set(counts) == {1}
    last_name_is_numbered = names[-1][-1].isdigit()
    is_too_wide_for_a_table = len(counts) > _MAX_COLUMNS_OF_WINNERS
    return has_a_winner_in_each_cell and (not roles or is_too_wide_for_a_table or last_name_is_numbered)


def _check_no_results_are_above(header: int, first_rows: Sequence[Row], winners: WinnerReader) -> None:
    """Refuses results above the header, which would be skipped as titles."""
    header_line, _ = first_rows[header]
    for line, all_cells in first_rows[:header]:
        cells = filled(all_cells)
        if has_results(cells, winners) and not is_comment(cells) and not could_be_a_legend_or_name(cells, winners):
            raise RecordError(line, f"the line looks like results, but is above the header on line {header_line}")


def _check_no_shoe_is_a_column(rows: Sequence[Row], winners: WinnerReader) -> None:
    """Refuses a row that has a name over each result of the next, since each name could be a shoe's.

    It is allowed if the names say that the columns are coups, as "Shoe,Hand 1,Hand 2" does.
    """
    for (line, names), (_, cells) in pairwise(rows):
        names_over_results = [
            name for name, cell in zip(names, cells, strict=False) if plain(name) and winners.count_in(cell) == 1
        ]
        results = sum(winners.count_in(cell) for cell in cells if not cell.strip().isdigit())
        each_of_several_has_a_name = 1 < results <= len(names_over_results)
        if not each_of_several_has_a_name:
            continue
        if any(map(winners.count_in, names_over_results)) or _is_comment_or_key(names):
            continue
        last_name_without_number = re.sub(r"\d", "", names_over_results[-1])
        if usual_coup_role(names[0]) == "shoe" or usual_coup_role(last_name_without_number) in ("coup", "winner"):
            continue
        first, second, *_ = names_over_results
        raise RecordError(
            line,
            f"{shown(first)} and {shown(second)} each head a column of results, so a shoe could be a column or a line",
            "Write each shoe on one line, without these names",
        )
