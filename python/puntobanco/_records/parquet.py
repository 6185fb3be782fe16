"""Reading Parquet: our own coups directly, and any other table as cells."""

import io
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from .._dealing.deal import COUPS_FORMAT
from .._game.cards import NO_CARD
from .._game.outcomes import WINNER_LETTERS
from .._game.rules import from_fields
from .._support.documents import check_format, field, parse
from .._support.extras import require
from .gathering import gather, in_order
from .layouts import read_rows
from .records import Records
from .rows import Reading, RecordError, as_texts
from .wagers import may_hold_wagers
from .words import ours

_MOST_ROWS = _MOST_CELLS = 5 * 10**7
_LONGEST = 2000  # characters in a cell that could hold winners, if its column's name does not say so
_NUMBERS, _CARDS = ("shoe", "coup", "winner", "player_total", "banker_total"), ("player_cards", "banker_cards")


def read_parquet(data: bytes, reading: Reading) -> Records:
    arrow, parquet = (require(name, "arrow", "Reading Parquet") for name in ("pyarrow", "pyarrow.parquet"))
    try:
        file = parquet.ParquetFile(io.BytesIO(data), page_checksum_verification=True)
        types, rows = {column.name: column.type for column in file.schema_arrow}, file.metadata.num_rows
        if not 0 < rows <= _MOST_ROWS:
            raise RecordError(
                None, f"its {rows:,} rows are past the limit of {_MOST_ROWS:,}" if rows else "it has no coups"
            )
        kinds = dict.fromkeys(_NUMBERS, arrow.types.is_integer) | dict.fromkeys(_CARDS, arrow.types.is_nested)
        if not all(file.schema_arrow.names.count(name) == 1 and is_(types[name]) for name, is_ in kinds.items()):
            return read_rows(enumerate(_rows(data, file, reading, arrow), start=1), reading)
        if any(name != role for role, name in reading.names.given.items()):
            raise RecordError(None, "it has the columns that deal writes, which cannot be renamed. Leave out columns")
        return _coups(file, reading)
    except (arrow.ArrowException, OSError) as error:
        raise RecordError(None, f"it is damaged Parquet ({error})") from None


def _rows(data: bytes, file: Any, reading: Reading, arrow: Any) -> Iterator[list[str]]:
    """Columns with no role are read only if the winner or the shoe must be sought there. Their text stays shared."""
    header, rows, names = file.schema_arrow.names, file.metadata.num_rows, reading.names
    roles = {name: names.role_of(name) or names.role_of(f"{name} cards") for name in header}
    chunks = [file.metadata.row_group(n).column(i) for n in range(file.num_row_groups) for i in range(len(file.schema))]
    bulky = {chunk.path_in_schema for chunk in chunks if chunk.total_uncompressed_size > _LONGEST * chunk.num_values}
    seek = "winner" not in roles.values() or not {"shoe", "coup"} & {*roles.values()}
    once = [name for name, times in Counter(header).items() if times == 1]
    wanted = dict.fromkeys(
        name for name in once if roles[name] or (name not in bulky and (seek or may_hold_wagers(name, reading.winners)))
    )
    if (cells := rows * len(wanted)) > _MOST_CELLS:
        raise RecordError(None, f"its {cells:,} cells are past the limit of {_MOST_CELLS:,}. Split it")
    shared = {chunk.path_in_schema for chunk in chunks} - {
        c.path_in_schema for c in chunks if "DELTA" in str(c.encodings)
    }
    unread = [name for name in header if name not in wanted]
    yield [*wanted, *unread]
    file = arrow.parquet.ParquetFile(io.BytesIO(data), page_checksum_verification=True, read_dictionary=shared)
    for batch in file.iter_batches(1024, columns=[*wanted], use_threads=False):
        # Something stands for what is not read, so that no row passes for a blank one.
        columns = [_texts(batch[name], bool(roles[name])) for name in wanted]
        columns += [["#UNREAD!"] * len(batch)] * len(unread[:20])
        yield from map(list, zip(*columns, strict=True))


def _texts(column: Any, named: bool) -> list[str]:
    if hasattr(column, "dictionary"):
        used = column.indices.drop_null().unique()
        texts = dict(zip(used.to_pylist(), _texts(column.dictionary.take(used), named), strict=True))
        return [texts.get(index, "") for index in column.indices.to_pylist()]
    cells = as_texts(column.to_pylist())
    return cells if named else [cell if len(cell) <= _LONGEST else "#LONG!" for cell in cells]


def _coups(file: Any, reading: Reading) -> Records:
    rows, winners, rules, seed = file.metadata.num_rows, reading.winners, None, None
    if stated := (file.schema_arrow.metadata or {}).get(b"puntobanco"):
        try:
            check_format(document := parse(stated), *COUPS_FORMAT)
            rules, seed = from_fields(field(document, "rules", dict)), int(field(document, "seed", str))
        except ValueError as error:
            raise RecordError(None, str(error)) from None
    columns = {"line": np.arange(1, rows + 1, dtype=np.int32)}
    for name in (*_NUMBERS, *_CARDS):
        column, cards = file.read([name])[name].combine_chunks(), name in _CARDS
        values = (column.flatten() if cards else column).to_numpy(zero_copy_only=False)
        if values.dtype.kind not in "iu" or len(values) != rows * (3 if cards else 1):
            raise RecordError(None, f"its column {name} has blanks, or is not as this package writes it")
        if name == "winner" and winners.given:
            codes, first_rows, which = np.unique(values, return_index=True, return_inverse=True)
            for code, row in zip(codes, first_rows, strict=True):
                if winners.count_in(str(code)) != 1:
                    raise RecordError(row + 1, f"winners does not say what the code {code} means")
            values = np.array([WINNER_LETTERS.index(ours(winners.of[str(code)])) for code in codes])[which]
        wrong = (values < 0) | ((values > 51) & (values != NO_CARD) if cards else (values > 2) & (name == "winner"))
        if wrong.any():
            raise RecordError(int(wrong.argmax()) // (3 if cards else 1) + 1, f"{name} cannot be {values[wrong][0]}")
        columns[name] = values.astype(np.uint8).reshape(-1, 3) if cards else values
    columns["coup"] = columns["coup"].astype(np.int64)  # unsigned differences would hide rows out of order
    shoes, places = np.unique(columns["shoe"], return_inverse=True)
    columns, names = in_order(columns | {"shoe": places + 1}, [None, *shoes.tolist()], reading)
    records = gather(columns, names, [*WINNER_LETTERS], reading, rules, layout="a coup a row")
    assert records.coups is not None
    records.coups.seed = seed
    return records
