"""Dealing any number of shoes in bounded memory, a chunk at a time, to Python or to Arrow."""

from collections.abc import Iterator
from typing import Any

from puntobanco import _core
from puntobanco._game.arrow import COUPS_FORMAT, pyarrow, to_batch
from puntobanco._game.columns import exported
from puntobanco._game.coups import Coups
from puntobanco._game.rules import Rules, RulesLike, as_fields, describe
from puntobanco._support.arguments import whole_number
from puntobanco._support.checksum import with_checksum
from puntobanco._support.public import returned

from .deal import chunk_size, coups_of
from .engines import Shoes
from .options import SeedLike, local_workers, plan_run


@returned
class Stream:
    """The coups of a range of shoes, dealt one chunk at a time. `stream` returns it.

    Iterating yields a `Coups` for each chunk of whole shoes, and every iteration starts again from the first shoe. A
    `Stream` is also an Arrow stream, so pyarrow, Polars and DuckDB read it directly.

    Attributes:
        rules, seed, first_shoe, shoes: The arguments with which `stream` deals the same coups again.

    >>> import puntobanco as pb
    >>> [len(coups) for coups in pb.stream(5, seed=1, chunk_shoes=2)]
    [163, 162, 81]
    """

    rules: Rules
    seed: int
    first_shoe: int
    shoes: int

    def __init__(self, _rules: Rules, _seed: int, _first_shoe: int, _shoes: int, _engine: str, _chunk: int) -> None:
        # The attributes are all plain values or public classes, so that a pickle names no private module.
        self.rules = _rules
        self.seed = _seed
        self.first_shoe = _first_shoe
        self.shoes = _shoes
        self._engine = _engine
        self._chunk = _chunk

    def __iter__(self) -> Iterator[Coups]:
        workers = local_workers(self._engine, 1)
        shoes = Shoes(self.rules, self.seed, self.first_shoe, self.shoes)
        return (coups_of(part, workers) for part in shoes.parts(self._chunk, workers))

    def __repr__(self) -> str:
        return f"<Stream: {self.shoes:,} shoes of seed {self.seed} under the rules {describe(self.rules)}>"

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        schema = arrow_schema(self)
        batches = (to_batch(exported(coups)).cast(schema) for coups in self)
        return pyarrow().RecordBatchReader.from_batches(schema, batches).__arrow_c_stream__(requested_schema)

    def __arrow_c_schema__(self) -> object:
        return arrow_schema(self).__arrow_c_schema__()


def arrow_schema(source: Stream) -> Any:
    """The schema of a stream's batches. Its metadata has all that is needed to deal them again."""
    format_name, version = COUPS_FORMAT
    metadata = {
        "format": format_name,
        "version": version,
        "stream_version": _core.STREAM_VERSION,
        "seed": str(source.seed),
        "first_shoe": str(source.first_shoe),
        "shoes": source.shoes,
        "rules": as_fields(source.rules),
    }
    # The types are taken from the last shoe, since its number decides whether the column `shoe` is int64 or uint64.
    last_shoe = source.first_shoe + max(source.shoes - 1, 0)
    coups = coups_of(Shoes(source.rules, source.seed, last_shoe, 1), local_workers())
    return to_batch(exported(coups), with_checksum(metadata)).schema


def stream(
    shoes: int | float,
    rules: RulesLike = None,
    *,
    seed: SeedLike = None,
    first_shoe: int = 0,
    engine: str = "auto",
    chunk_shoes: int | None = None,
) -> Stream:
    """Deals the same coups as `deal`, but one chunk at a time, so that memory does not limit the number of shoes.

    Args:
        shoes: The number of shoes.
        rules, seed, first_shoe, engine: As for `simulate`.
        chunk_shoes: The number of shoes in each chunk. By default a chunk has about 100,000 coups.

    Returns:
        A `Stream`. Nothing is dealt until you iterate over it.

    Raises:
        TypeError, ValueError: If an argument is wrong.

    >>> import puntobanco as pb
    >>> sum(int(coups.natural.sum()) for coups in pb.stream(5000, seed=1))
    140580
    """
    source = plan_run(shoes, rules, seed, first_shoe, engine=engine, least=0).shoes
    chunk = chunk_size(source.rules) if chunk_shoes is None else whole_number("chunk_shoes", chunk_shoes, 1, 10**6)
    return Stream(source.rules, source.seed, source.first, source.size, engine, chunk)
