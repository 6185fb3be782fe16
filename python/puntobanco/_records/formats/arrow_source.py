"""`ArrowSource`: what both Parquet and data frames are read through."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from puntobanco._records.refusals import RecordError

from .limits import MAX_ROWS


class ArrowSource(NamedTuple):
    """An Arrow table whose columns are loaded only when they are asked for."""

    schema: Any
    rows: int
    batches: Callable[[list[str]], Iterator[Any]]  # It gives the record batches of the named columns.
    is_a_file: bool  # A file's header counts as line 1, and may be a title with the true header below it.

    def check_size(self) -> None:
        if not self.rows:
            raise RecordError(None, "it has no coups")
        if self.rows > MAX_ROWS:
            raise RecordError(None, f"its {self.rows:,} rows exceed the limit of {MAX_ROWS:,}")
