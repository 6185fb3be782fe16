"""Dealing in bounded memory: to Python, to Arrow, or to a Parquet or CSV file."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .. import _core
from .._engines.arguments import Shoes
from .._game.cards import card_name
from .._game.coups import HANDS, Coups, exported, pyarrow, to_batch
from .._game.outcomes import WINNER_NAMES
from .._game.rules import Rules, RulesLike, as_fields, describe, most_coups
from .._running.progress import Meter, ProgressLike
from .._running.run import SeedLike, local_workers, plan_run
from .._support.arguments import whole_number
from .._support.extras import require
from .._support.files import replacing
from .._support.public import public
from .deal import coups_of

COUPS_FORMAT = "puntobanco-coups", 1
_COUPS_A_CHUNK = 2**17  # small enough for the columns to stay in the cache


def chunk_size(rules: Rules) -> int:
    return _COUPS_A_CHUNK // most_coups(rules)


@public
class Stream:
    """The coups of a range of shoes. Iterating gives `Coups` of whole shoes, from the start each time.

    It is an Arrow stream too, so pyarrow, Polars and DuckDB take it as it is.
    """

    rules: Rules
    seed: int
    first_shoe: int
    shoes: int

    def __init__(self, _shoes: Shoes, _engine: str, _chunk: int) -> None:
        self._shoes, self._engine, self._chunk = _shoes, _engine, _chunk
        self.rules, self.seed, self.first_shoe, self.shoes = _shoes[:4]

    def __iter__(self) -> Iterator[Coups]:
        workers = local_workers(self._engine, 1)
        return (coups_of(part, workers) for part in self._shoes.parts(self._chunk, workers))

    def __repr__(self) -> str:
        return f"<Stream: {self.shoes:,} shoes of seed {self.seed} under the rules {describe(self.rules)}>"

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        schema = _schema_of(self._shoes)
        batches = (to_batch(exported(coups)).cast(schema) for coups in self)
        return pyarrow().RecordBatchReader.from_batches(schema, batches).__arrow_c_stream__(requested_schema)

    def __arrow_c_schema__(self) -> object:
        return _schema_of(self._shoes).__arrow_c_schema__()


def _schema_of(shoes: Shoes) -> Any:
    """That of the last shoe, whose number decides between int64 and uint64, with what repeats the run."""
    metadata = {
        "format": COUPS_FORMAT[0],
        "version": COUPS_FORMAT[1],
        "stream_version": _core.STREAM_VERSION,
        "seed": str(shoes.seed),
        "first_shoe": str(shoes.first),
        "shoes": shoes.size,
        "rules": as_fields(shoes.rules),
    }
    last = coups_of(shoes.part(shoes.first + max(shoes.size - 1, 0), 1), local_workers())
    return to_batch(exported(last), metadata).schema


def stream(
    shoes: int | float,
    rules: RulesLike = None,
    *,
    seed: SeedLike = None,
    first_shoe: int = 0,
    engine: str = "auto",
    chunk_shoes: int | None = None,
) -> Stream:
    """`deal`, a chunk of whole shoes at a time. By default a chunk has about 100,000 coups."""
    source = plan_run(shoes, rules, seed, first_shoe, engine=engine, least=0).shoes
    chunk = chunk_size(source.rules) if chunk_shoes is None else whole_number("chunk_shoes", chunk_shoes, 1, 10**6)
    return Stream(source, engine, chunk)


def export(shoes: Stream, path: Path, progress: ProgressLike) -> int:
    """Writes every coup, and returns their number. The file appears only when it is whole."""
    kind = path.suffix.lower()
    if kind not in (".parquet", ".csv"):
        raise ValueError(f"the file's name must end in .parquet or .csv, not {path.name!r}")
    schema, written = _schema_of(shoes._shoes), 0
    if kind == ".parquet":
        writer_for = partial(
            require("pyarrow.parquet", "arrow", "Writing Parquet").ParquetWriter, write_page_checksum=True
        )
    else:
        writer_for = require("pyarrow.csv", "arrow", "Writing CSV").CSVWriter
        for name in ("winner", "player_cards", "banker_cards"):
            schema = schema.set(schema.get_field_index(name), pyarrow().field(name, pyarrow().string()))
    with replacing(path) as file, writer_for(file, schema) as writer, Meter(progress, shoes.shoes, "shoes") as meter:
        for coups in shoes:
            writer.write_batch((to_batch(exported(coups)) if kind == ".parquet" else _in_words(coups)).cast(schema))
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
    batch = to_batch(exported(coups))
    return arrow.RecordBatch.from_pydict({name: words.get(name, batch[name]) for name in batch.schema.names})
