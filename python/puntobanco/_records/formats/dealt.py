"""Reading the Arrow columns that `deal` writes. They hold our own codes for winners and cards, so no text is parsed."""

from typing import Any

import numpy as np

from puntobanco._game.arrow import COUPS_FORMAT, pyarrow
from puntobanco._game.cards import NO_CARD, card_name
from puntobanco._game.outcomes import WINNER_LETTERS
from puntobanco._game.rules import from_fields
from puntobanco._game.tableau import hand_totals
from puntobanco._records.assembly.coded_rows import CodedRows
from puntobanco._records.assembly.gathering import gather
from puntobanco._records.assembly.ordering import sort_into_shoes
from puntobanco._records.cells.winners import WinnerReader, as_bpt
from puntobanco._records.context import ReadContext
from puntobanco._records.history import Records
from puntobanco._records.refusals import RecordError
from puntobanco._support.arrays import Array
from puntobanco._support.checksum import check_checksum
from puntobanco._support.stored_json import check_format, field, parse

from .arrow_source import ArrowSource

METADATA_KEY = b"puntobanco"  # Under this key, `deal` states the rules and the seed.
_NUMBER_COLUMNS = ("shoe", "coup", "winner", "player_total", "banker_total")
_CARD_COLUMNS = ("player_cards", "banker_cards")
CODED_COLUMNS = ("winner", *_CARD_COLUMNS)
_CARDS_IN_A_HAND = 3
_CARDS_IN_A_DECK = 52


def has_dealt_columns(schema: Any) -> bool:
    """Whether the table has the columns that `deal` writes, with integers and lists of integers in them."""
    types = pyarrow().types
    if any(schema.names.count(name) != 1 for name in (*_NUMBER_COLUMNS, *_CARD_COLUMNS)):
        return False
    for name in _CARD_COLUMNS:
        hand = schema.field(name).type
        if not (types.is_nested(hand) and hasattr(hand, "value_type") and types.is_integer(hand.value_type)):
            return False
    return all(types.is_integer(schema.field(name).type) for name in _NUMBER_COLUMNS)


def take_rules_and_seed(schema: Any, context: ReadContext) -> None:
    """Puts them in the context, if the table's metadata states them."""
    stated = (schema.metadata or {}).get(METADATA_KEY)
    if not stated:
        return
    try:
        document = parse(stated)
        check_format(document, *COUPS_FORMAT)
        assert isinstance(document, dict)
        check_checksum(document)
        context.rules = from_fields(field(document, "rules", dict))
        context.seed = int(field(document, "seed", str))
    except ValueError as error:
        raise RecordError(None, str(error)) from None


def read_dealt(source: ArrowSource, context: ReadContext) -> Records:
    columns: dict[str, Array] = {"line": np.arange(1, source.rows + 1, dtype=np.int32)}
    for name in (*_NUMBER_COLUMNS, *_CARD_COLUMNS):
        parts = [batch[name] for batch in source.batches([name])]
        if sum(map(len, parts)) != source.rows:
            raise RecordError(None, f"it is damaged: its column {name} does not have {source.rows:,} rows")
        columns[name] = _checked_values(pyarrow().concat_arrays(parts), name, context, rows_before=0)
    if context.rules is None:
        _check_the_card_codes_are_ours(columns)

    columns["coup"] = columns["coup"].astype(np.int64)  # Unsigned differences would hide rows that are out of order.
    shoe_numbers, shoe_indices = np.unique(columns["shoe"], return_inverse=True)
    columns["shoe"] = shoe_indices + 1  # The code 0 is kept for a blank.
    coded = CodedRows(columns, results=list(WINNER_LETTERS), shoe_names=[None, *shoe_numbers.tolist()])
    sort_into_shoes(coded, context)
    return gather(coded, "a coup a row", context)


def codes_as_cells(column: Any, name: str, context: ReadContext, rows_before: int) -> list[str]:
    """One of the `CODED_COLUMNS` as text, for a table that has other columns to be read beside ours."""
    codes = _checked_values(column, name, context, rows_before).tolist()
    if name == "winner":
        return [WINNER_LETTERS[code] for code in codes]
    return [" ".join(card_name(code) for code in hand if code != NO_CARD) for hand in codes]


def _checked_values(column: Any, name: str, context: ReadContext, rows_before: int) -> Array:
    """One column as an array, once its values are known to be possible. A column of hands has three codes a row."""
    if name in _CARD_COLUMNS:
        cards = _card_codes(column, name)
        is_no_card = (cards < 0) | ((cards >= _CARDS_IN_A_DECK) & (cards != NO_CARD))
        _refuse_impossible(is_no_card, cards, name, rows_before)
        return cards.astype(np.uint8)

    values: Array = column.to_numpy(zero_copy_only=False)
    if values.dtype.kind not in "iu":  # NumPy is given floats if any value is missing.
        raise _not_as_we_write_it(name)
    if name != "winner":
        _refuse_impossible(values < 0, values, name, rows_before)
        return values
    if context.winners.has_own_codes:
        values = _in_our_codes(values, context.winners)
    _refuse_impossible((values < 0) | (values >= len(WINNER_LETTERS)), values, name, rows_before)
    return values


def _card_codes(column: Any, name: str) -> Array:
    cards: Array = column.flatten().to_numpy(zero_copy_only=False)
    if cards.dtype.kind not in "iu" or len(cards) != _CARDS_IN_A_HAND * len(column):
        raise _not_as_we_write_it(name)
    has_lists_of_any_length = not hasattr(column.type, "list_size")
    if has_lists_of_any_length and (column.value_lengths().to_numpy(zero_copy_only=False) != _CARDS_IN_A_HAND).any():
        raise _not_as_we_write_it(name)
    return cards.reshape(-1, _CARDS_IN_A_HAND)


def _not_as_we_write_it(name: str) -> RecordError:
    return RecordError(None, f"its column {name} has blanks, or is not as this package writes it")


def _refuse_impossible(is_impossible: Array, values: Array, name: str, rows_before: int) -> None:
    if is_impossible.any():
        row = int(np.unravel_index(is_impossible.argmax(), is_impossible.shape)[0])
        raise RecordError(rows_before + row + 1, f"{name} cannot be {values[is_impossible][0]}")


def _in_our_codes(winner_codes: Array, winners: WinnerReader) -> Array:
    """The winners as `Winner`'s numbers, from codes whose meanings the user has given."""
    distinct, which = np.unique(winner_codes, return_inverse=True)
    ours = []
    for code in map(str, distinct.tolist()):
        if winners.count_in(code) != 1:
            raise RecordError(None, f"winners does not say what the code {code} means", argument="winners")
        ours.append(WINNER_LETTERS.index(as_bpt(winners.results_in(code))))
    return np.asarray(np.array(ours)[which])


def _check_the_card_codes_are_ours(columns: dict[str, Array]) -> None:
    """Refuses another program's numbers for cards, which would seldom add up to its totals when read as ours."""
    agrees = hand_totals(columns["player_cards"][:1000]) == columns["player_total"][:1000]
    if agrees.mean() < 0.5:
        raise RecordError(
            None,
            "its columns are named as this package's are, but its numbers for cards do not give its totals",
            'Write the cards as text, such as "As 10h"',
        )
