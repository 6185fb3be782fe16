"""`CodedRows`: a whole file as columns of integers, on which each step of assembly works."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from puntobanco._support.arrays import Array

ColumnsByRole: TypeAlias = dict[str, Array]

BLANK_CODE = 0  # the code of a blank shoe, table or hand


@dataclass
class CodedRows:
    """A file's rows, dictionary-encoded: most columns hold *codes*, which are indices into a list of distinct values.

    `columns` has an array for each of these that the file has, with one entry for each row:

        "line"                          the row's number in the file, which is always there
        "winner"                        a code into `results`
        "shoe"                          a code into `shoe_names`
        "table"                         a code into `table_names`
        "coup"                          the coup's number or -1; or a code, if the coups have names and not numbers
        "player_total", "banker_total"  the total, or -1 for a blank
        "player_cards", "player_1", …   a code into `hands`, until `lay_out_cards` puts three cards in their place
        `wager_key(index)`              a code into `texts`, for each column of wagers

    Codes are given out in the order in which their values first appear.
    """

    columns: ColumnsByRole
    results: Sequence[str]  # each is B, P or T, or if rows hold runs, a run of raw results
    shoe_names: Sequence[Any]
    table_names: Sequence[Any] = ()
    hands: Sequence[tuple[int, ...]] = ()
    texts: Sequence[str] = ()


def wager_key(index: int) -> str:
    """The key in `CodedRows.columns` of the file's column at that index, which tells of wagers."""
    return f"wager column {index}"


def select_rows(columns: Mapping[str, Array], rows: Array) -> ColumnsByRole:
    """The columns with only these rows, which are given as indices or as a mask."""
    return {role: column[rows] for role, column in columns.items()}
