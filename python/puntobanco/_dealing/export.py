"""Streaming coups to a Parquet or CSV file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .._game.arrow import pyarrow, to_batch
from .._game.cards import card_name
from .._game.coups import HANDS, Coups
from .._game.outcomes import WINNER_NAMES
from .._running.progress import Meter
from .._running.run import ProgressLike
from .._support.extras import require
from .._support.files import replacing
from .stream import Stream


def export(shoes: Stream, path: Path, progress: ProgressLike) -> int:
    """Writes every coup, and returns their number. The file appears only when it is whole."""
    kind = path.suffix.lower()
    if kind not in (".parquet", ".csv"):
        raise ValueError(f"the file's name must end in .parquet or .csv, not {path.name!r}")
    schema, written = shoes._schema(), 0
    batch_of: Callable[[Coups], Any]
    if kind == ".parquet":
        writer_for, batch_of = (
            partial(require("pyarrow.parquet", "arrow", "Writing Parquet").ParquetWriter, write_page_checksum=True),
            to_batch,
        )
    else:
        writer_for, batch_of = require("pyarrow.csv", "arrow", "Writing CSV").CSVWriter, _in_words
        for name in ("winner", "player_cards", "banker_cards"):
            schema = schema.set(schema.get_field_index(name), pyarrow().field(name, pyarrow().string()))
    with (
        replacing(path) as file,
        writer_for(file, schema) as writer,
        Meter(shoes._run._replace(progress=progress)) as meter,
    ):
        for coups in shoes:
            writer.write_batch(batch_of(coups).cast(schema))
            written += len(coups)
            done = int(coups.shoe[-1]) + 1 - shoes.first_shoe
            meter.show(done, last=done == shoes.shoes)
    return written


def _in_words(coups: Coups) -> Any:
    """CSV has no lists and no schema, so the winner and the cards are written out."""
    arrow, compute = pyarrow(), require("pyarrow.compute", "arrow", "Writing CSV")
    names = arrow.array([card_name(code) for code in range(52)])
    words = {"winner": arrow.array(WINNER_NAMES).take(coups.winner)}
    for hand in HANDS:
        cards = np.ascontiguousarray(getattr(coups, f"{hand}_cards").T)
        parts = [names.take(arrow.array(codes, mask=codes >= 52)) for codes in cards]
        words[f"{hand}_cards"] = compute.binary_join_element_wise(*parts, " ", null_handling="skip")
    batch = to_batch(coups)
    return arrow.RecordBatch.from_pydict({name: words.get(name, batch[name]) for name in batch.schema.names})
