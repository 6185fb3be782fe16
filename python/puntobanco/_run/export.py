"""Writing a stream's coups to a Parquet or CSV file."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from puntobanco._game.arrow import pyarrow, to_batch
from puntobanco._game.cards import NO_CARD, card_name
from puntobanco._game.columns import HANDS, exported
from puntobanco._game.coups import Coups, hand_codes
from puntobanco._game.outcomes import WINNER_NAMES
from puntobanco._support.errors import BadValueError
from puntobanco._support.extras import require
from puntobanco._support.files import replacing

from .progress import Meter, ProgressLike
from .stream import Stream, arrow_schema


@dataclass(frozen=True)
class _FileFormat:
    schema: Any
    open_writer: Callable[[BinaryIO, Any], Any]  # given the file and the schema
    as_batch: Callable[[Coups], Any]


def export(source: Stream, path: Path, progress: ProgressLike) -> int:
    """Writes every coup, and returns their number. The file appears only when it is whole."""
    file_format = _format_for(source, path)
    coups_written = 0
    with (
        replacing(path) as file,
        file_format.open_writer(file, file_format.schema) as writer,
        Meter(progress, source.shoes, "shoes") as meter,
    ):
        for coups in source:
            writer.write_batch(file_format.as_batch(coups).cast(file_format.schema))
            coups_written += len(coups)
            shoes_written = int(coups.shoe[-1]) + 1 - source.first_shoe
            meter.show(shoes_written, last=shoes_written == source.shoes)
    return coups_written


def _format_for(source: Stream, path: Path) -> _FileFormat:
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        return _parquet(arrow_schema(source))
    if suffix == ".csv":
        return _csv(arrow_schema(source))
    raise BadValueError(f"the file's name must end in .parquet or .csv, not {path.name!r}")


def _parquet(schema: Any) -> _FileFormat:
    parquet = require("pyarrow.parquet", "arrow", "Writing Parquet")
    open_writer = partial(parquet.ParquetWriter, write_page_checksum=True)
    return _FileFormat(schema, open_writer, lambda coups: to_batch(exported(coups)))


def _csv(schema: Any) -> _FileFormat:
    """CSV has no lists and no schema, so the winner and the cards are written as text."""
    csv = require("pyarrow.csv", "arrow", "Writing CSV")
    arrow = pyarrow()
    for name in ("winner", "player_cards", "banker_cards"):
        schema = schema.set(schema.get_field_index(name), arrow.field(name, arrow.string()))
    return _FileFormat(schema, csv.CSVWriter, _batch_with_text)


def _batch_with_text(coups: Coups) -> Any:
    arrow = pyarrow()
    batch = to_batch(exported(coups))
    columns = {name: batch[name] for name in batch.schema.names}
    columns["winner"] = arrow.array(WINNER_NAMES).take(coups.winner)
    for hand in HANDS:
        columns[f"{hand}_cards"] = _hands_as_text(coups, hand)
    return arrow.RecordBatch.from_pydict(columns)


def _hands_as_text(coups: Coups, hand: str) -> Any:
    """An Arrow array of text such as "6s 10d"."""
    arrow = pyarrow()
    compute = require("pyarrow.compute", "arrow", "Writing CSV")
    card_names = arrow.array([card_name(code) for code in range(52)])
    names_by_place = []
    for codes in np.ascontiguousarray(hand_codes(coups, hand).T):
        names_by_place.append(card_names.take(arrow.array(codes, mask=codes == NO_CARD)))
    return compute.binary_join_element_wise(*names_by_place, " ", null_handling="skip")
