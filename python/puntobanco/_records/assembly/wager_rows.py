"""Parting the wagers from the coups, in a file whose rows tell of both."""

import re
from collections.abc import Sequence

import numpy as np

from puntobanco._records.context import ReadContext
from puntobanco._records.history import RecordedWagers
from puntobanco._records.schema import RowSchema
from puntobanco._support.arrays import Array, Flags
from puntobanco._support.errors import Message

from .coded_rows import CodedRows, select_rows, wager_key
from .hands import winners_by_hands, with_cards_laid_out
from .merging import check_each_row_is_a_coup, check_shoes_are_not_bettors, first_row_of_each_coup
from .wagers import WagerRows, read_wagers


def take_out_wagers(coded: CodedRows, schema: RowSchema, context: ReadContext) -> RecordedWagers | Message | None:
    """Removes the columns of wagers from sorted rows, and leaves one row for each coup.

    It returns the wagers, or the reason why they cannot be read, or None if no column is known to hold stakes.
    """
    wager_columns = schema.wagers
    cells = {index: coded.columns.pop(wager_key(index)) for index in wager_columns.indices_loaded}
    lines = coded.columns["line"]
    if "winner" in coded.columns:
        winners = np.array(coded.results)[coded.columns["winner"]]
    else:
        winners = winners_by_hands(with_cards_laid_out(coded))

    bettors = None
    if wager_columns.bettor is not None:
        bettors = np.array([text.strip() for text in coded.texts], object)[cells[wager_columns.bettor]]
        if "shoe" not in schema.roles and "shoe" not in context.column_names.given:
            check_shoes_are_not_bettors(coded.columns, bettors)

    starts_coup: Flags = np.ones(len(lines), bool)
    if "coup" not in coded.columns:
        bet_columns = _columns_that_show_the_bet(cells, schema, coded.texts)
        check_each_row_is_a_coup(with_cards_laid_out(coded), winners, bettors, bet_columns)
        if wager_columns.row_is_a_wager:
            context.notes.append("no column is known as the coup, so each row is read as a coup of its own")
    elif wager_columns.row_is_a_wager:
        starts_coup = first_row_of_each_coup(coded.columns, context)
        coded.columns = select_rows(coded.columns, starts_coup)

    rows = WagerRows(lines=lines, coups=np.cumsum(starts_coup) - 1, winners=winners, cells=cells, texts=coded.texts)
    return read_wagers(rows, schema, context)


def _columns_that_show_the_bet(cells: dict[int, Array], schema: RowSchema, texts: Sequence[str]) -> list[Array]:
    """The column of bets, or else for each column of stakes, whether each row has a stake there."""
    if schema.wagers.bet is not None:
        return [cells[schema.wagers.bet]]
    is_a_stake = np.array([bool(re.search("[1-9]", text)) for text in texts])
    return [is_a_stake[cells[index]] for index in schema.wagers.stakes]
