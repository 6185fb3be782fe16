"""Arrow's columns, from Parquet or a data frame: our own coups directly, and any other table as cells."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from puntobanco._game.cards import NO_CARD, VALUE_OF, card_name
from puntobanco._game.coups import COLUMNS, pyarrow
from puntobanco._game.outcomes import WINNER_LETTERS
from puntobanco._game.rules import from_fields
from puntobanco._run.deal import COUPS_FORMAT
from puntobanco._support.arrays import Array
from puntobanco._support.checksum import check_checksum
from puntobanco._support.stored_json import check_format, field, parse

from .gathering import gather
from .history import Records
from .layouts import SAMPLED_ROWS, read_rows
from .ordering import in_order
from .rows import Reading, RecordError, as_text, as_texts
from .wager_columns import may_hold_wagers
from .words import ours

MOST_ROWS = _MOST_CELLS = 5 * 10**7
_LONGEST = 2000  # characters in a cell that could hold winners, if its column's name does not say so
_MOST_GLANCED_AT = 20  # columns with no role, of which the first rows are read so that a hint can name them
_NUMBERS, _CARDS = ("shoe", "coup", "winner", "player_total", "banker_total"), ("player_cards", "banker_cards")


class Columnar(NamedTuple):
    schema: Any
    rows: int
    batches: Callable[[list[str]], Iterator[Any]]  # the record batches of some columns
    is_a_file: bool  # whose header counts as line 1, and may have titles above it


def read_columnar(source: Columnar, reading: Reading) -> Records:
    if not source.rows:
        raise RecordError(None, "it has no coups")
    if source.rows > MOST_ROWS:
        raise RecordError(None, f"its {source.rows:,} rows are past the limit of {MOST_ROWS:,}")
    is_ours = _has_our_columns(source.schema)
    if is_ours:
        _take_rules_and_seed(source.schema, reading)
        added = [name for name in source.schema.names if name not in COLUMNS]
        is_renamed = any(name != role for role, name in reading.names.given.items())
        if not is_renamed and not any(may_hold_wagers(name, reading.winners) for name in added):
            return _our_coups(source, reading)
    rows = enumerate(_rows(source, reading, is_ours), start=1 if source.is_a_file else 0)
    return read_rows(rows, reading, headed=not source.is_a_file)


def _rows(source: Columnar, reading: Reading, is_ours: bool) -> Iterator[list[str]]:
    """The header, and then each row. Columns with no role are read only if the winner or the shoe must be sought."""
    header, names = source.schema.names, reading.names
    roles = {name: names.role_of(name) or names.role_of(f"{name} cards") for name in header}
    must_seek = "winner" not in roles.values() or not {"shoe", "coup"} & set(roles.values())
    once = [name for name, times in Counter(header).items() if times == 1]
    wanted = [name for name in once if roles[name] or must_seek or may_hold_wagers(name, reading.winners)]
    if source.rows * len(wanted) > _MOST_CELLS:
        raise RecordError(
            None, f"its {source.rows * len(wanted):,} cells are past the limit of {_MOST_CELLS:,}. Split it"
        )
    glanced_at = [name for name in once if name not in wanted][:_MOST_GLANCED_AT]
    unread = [name for name in header if name not in wanted and name not in glanced_at]
    yield [*wanted, *glanced_at, *unread]

    def cells(batch: Any, name: str, rows_before: int = 0) -> list[str]:
        if is_ours and name in ("winner", *_CARDS):
            return _spelt_out(_our_codes(batch[name], name, reading, rows_before), name)
        return _texts(batch[name], is_named=bool(roles[name]))

    first_rows: list[list[str]] = [[] for _ in glanced_at]
    for batch in source.batches(glanced_at) if glanced_at else ():
        for column, name in zip(first_rows, glanced_at, strict=True):
            column += cells(batch.slice(0, SAMPLED_ROWS - len(column)), name)
        if len(first_rows[0]) == SAMPLED_ROWS:
            break
    # Something stands for what is not read, so that no row passes for a blank one.
    stand_ins = len(unread[:_MOST_GLANCED_AT])
    done = 0
    for batch in source.batches(wanted):
        columns = [cells(batch, name, done) for name in wanted]
        for column in [*first_rows, *[[]] * stand_ins]:
            known = column[done : done + len(batch)]
            columns.append(known + ["#UNREAD!"] * (len(batch) - len(known)))
        if len(header) == 1 and not source.is_a_file:  # a missing value there is a lost coup, and no blank line
            columns = [[cell or "NA" for cell in columns[0]]]
        yield from map(list, zip(*columns, strict=True))
        done += len(batch)
    if done != source.rows:
        raise RecordError(None, f"it is damaged: it has {done:,} rows, and says that it has {source.rows:,}")


def _texts(column: Any, is_named: bool) -> list[str]:
    """The cells of a dictionary share their text."""
    arrow = pyarrow()
    if arrow.types.is_dictionary(column.type):
        used, words = column.indices.drop_null().unique(), column.dictionary
        if arrow.types.is_string_view(words.type):  # as Polars has it, and `take` does not
            words = words.cast(arrow.large_string())
        texts = dict(zip(used.to_pylist(), _texts(words.take(used), is_named), strict=True))
        return [texts.get(index, "") for index in column.indices.to_pylist()]
    if arrow.types.is_float32(column.type):  # by its shortest digits, or 0.95 would be 0.949999988
        column = column.cast(arrow.string()).cast(arrow.float64())
    try:
        cells = as_texts(column.to_pylist())
    except (OverflowError, ValueError):
        cells = [_text_or_error(scalar) for scalar in column]
    return cells if is_named else [cell if len(cell) <= _LONGEST else "#LONG!" for cell in cells]


def _text_or_error(scalar: Any) -> str:
    """Python cannot hold every value of Arrow's, such as the timestamp "infinity"."""
    try:
        return as_text(scalar.as_py())
    except (OverflowError, ValueError):
        return "#VALUE!"


def _has_our_columns(schema: Any) -> bool:
    """Whether it has the columns that `deal` writes, with their kinds of value."""
    types = pyarrow().types
    if any(schema.names.count(name) != 1 for name in (*_NUMBERS, *_CARDS)):
        return False
    hands = [schema.field(name).type for name in _CARDS]
    if not all(types.is_nested(hand) and hasattr(hand, "value_type") for hand in hands):
        return False
    numbers = [schema.field(name).type for name in _NUMBERS] + [hand.value_type for hand in hands]
    return all(map(types.is_integer, numbers))


def _take_rules_and_seed(schema: Any, reading: Reading) -> None:
    stated = (schema.metadata or {}).get(b"puntobanco")
    if not stated:
        return
    try:
        document = parse(stated)
        check_format(document, *COUPS_FORMAT)
        assert isinstance(document, dict)
        check_checksum(document)
        reading.rules = from_fields(field(document, "rules", dict))
        reading.seed = int(field(document, "seed", str))
    except ValueError as error:
        raise RecordError(None, str(error)) from None


def _our_codes(column: Any, name: str, reading: Reading, rows_before: int = 0) -> Array:
    """One of the columns that `deal` writes. A hand has three codes a row."""
    is_hand = name in _CARDS
    values: Array = (column.flatten() if is_hand else column).to_numpy(zero_copy_only=False)
    is_whole = values.dtype.kind in "iu" and len(values) == len(column) * (3 if is_hand else 1)
    if is_whole and is_hand and not hasattr(column.type, "list_size"):
        is_whole = bool((column.value_lengths().to_numpy(zero_copy_only=False) == 3).all())
    if not is_whole:
        raise RecordError(None, f"its column {name} has blanks, or is not as this package writes it")
    if name == "winner" and reading.winners.given:
        codes, which = np.unique(values, return_inverse=True)
        for code in codes:
            if reading.winners.count_in(str(code)) != 1:
                raise RecordError(None, f"winners does not say what the code {code} means")
        values = np.array([WINNER_LETTERS.index(ours(reading.winners.of[str(code)])) for code in codes])[which]
    wrong = values < 0
    if is_hand:
        wrong |= (values > 51) & (values != NO_CARD)
    elif name == "winner":
        wrong |= values > 2
    if wrong.any():
        row = rows_before + int(wrong.argmax()) // (3 if is_hand else 1) + 1
        raise RecordError(row, f"{name} cannot be {values[wrong][0]}")
    return values.astype(np.uint8).reshape(-1, 3) if is_hand else values


def _spelt_out(codes: Array, name: str) -> list[str]:
    """Our codes as text, for a table that has other columns to be read beside them."""
    if name == "winner":
        return [WINNER_LETTERS[code] for code in codes.tolist()]
    return [" ".join(card_name(code) for code in hand if code != NO_CARD) for hand in codes.tolist()]


def _our_coups(source: Columnar, reading: Reading) -> Records:
    columns = {"line": np.arange(1, source.rows + 1, dtype=np.int32)}
    for name in (*_NUMBERS, *_CARDS):
        parts = [batch[name] for batch in source.batches([name])]
        if sum(map(len, parts)) != source.rows:
            raise RecordError(None, f"it is damaged: its column {name} does not have {source.rows:,} rows")
        columns[name] = _our_codes(pyarrow().concat_arrays(parts), name, reading)
    if reading.rules is None:
        _check_the_codes_are_ours(columns)
    columns["coup"] = columns["coup"].astype(np.int64)  # unsigned differences would hide rows out of order
    shoes, places = np.unique(columns["shoe"], return_inverse=True)
    columns, names = in_order(columns | {"shoe": places + 1}, [None, *shoes.tolist()], reading)
    return gather(columns, names, [*WINNER_LETTERS], reading, layout="a coup a row")


def _check_the_codes_are_ours(columns: dict[str, Array]) -> None:
    """Another program's numbers for cards would seldom add up to its totals."""
    totals = VALUE_OF[columns["player_cards"][:1000]].clip(0).sum(axis=1) % 10
    if (totals == columns["player_total"][:1000]).mean() < 0.5:
        raise RecordError(
            None,
            "its columns are named as this package's are, but its numbers for cards do not give its totals. "
            'Write the cards as text, such as "As 10h"',
        )
