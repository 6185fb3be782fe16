"""Reading Parquet.

Nothing here asks pyarrow for a column chunk's metadata: if the footer is damaged, that aborts the process.
"""

import io
from collections.abc import Iterator
from typing import Any

from puntobanco._support.extras import require

from .columnar import Columnar, read_columnar
from .history import Records
from .rows import Reading, RecordError

_ROWS_OF_TEXT, _ROWS_OF_NUMBERS = 1024, 2**20  # in a batch


def read_parquet(data: bytes, reading: Reading) -> Records:
    arrow, parquet = (require(name, "arrow", "Reading Parquet") for name in ("pyarrow", "pyarrow.parquet"))

    def opened(**options: Any) -> Any:
        return parquet.ParquetFile(io.BytesIO(data), page_checksum_verification=True, **options)

    def batches(names: list[str]) -> Iterator[Any]:
        """Text is read as a dictionary where its encoding allows, so that a long cell that repeats is held once."""
        types = [schema.field(name).type for name in names]
        is_numbers = len(names) == 1 and arrow.types.is_integer(getattr(types[0], "value_type", types[0]))
        size = _ROWS_OF_NUMBERS if is_numbers else _ROWS_OF_TEXT
        flat = [name for name, kind in zip(names, types, strict=True) if not arrow.types.is_nested(kind)]
        done = 0
        try:
            for batch in opened(read_dictionary=flat).iter_batches(size, columns=names, use_threads=False):
                done += len(batch)
                yield batch
        except (arrow.ArrowException, OSError):
            for batch in opened().iter_batches(size, columns=names, use_threads=False):
                if done < len(batch):
                    yield batch.slice(done)
                done = max(done - len(batch), 0)

    try:
        file = opened()
        schema = file.schema_arrow
        # What `deal` states is in the footer twice, and a damaged name would hide one of them.
        stated = {(metadata or {}).get(b"puntobanco") for metadata in (schema.metadata, file.metadata.metadata)} - {
            None
        }
        if len(stated) > 1:
            raise RecordError(None, "it is damaged Parquet (its two copies of the rules and the seed differ)")
        if stated:
            schema = schema.with_metadata({b"puntobanco": stated.pop()})
        return read_columnar(Columnar(schema, file.metadata.num_rows, batches, is_a_file=True), reading)
    except (arrow.ArrowException, OSError, KeyError, UnicodeDecodeError) as error:
        raise RecordError(None, f"it is damaged Parquet ({error})") from None
