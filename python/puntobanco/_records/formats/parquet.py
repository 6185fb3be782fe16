"""Reading Parquet.

Nothing here asks pyarrow for a column chunk's metadata: if the footer is damaged, that aborts the process.
"""

import io
from collections.abc import Iterator
from functools import partial
from typing import Any

from puntobanco._records.context import ReadContext
from puntobanco._records.history import Records
from puntobanco._records.refusals import RecordError
from puntobanco._support.extras import require

from .arrow import read_arrow
from .arrow_source import ArrowSource
from .dealt import METADATA_KEY

# Text is read in small batches, since a cell may be long.
_ROWS_IN_A_BATCH_OF_TEXT = 1024
_ROWS_IN_A_BATCH_OF_NUMBERS = 2**20


def read_parquet(data: bytes, context: ReadContext) -> Records:
    arrow = require("pyarrow", "arrow", "Reading Parquet")
    try:
        file = _open(data)
        schema = _schema_with_rules(file)
        source = ArrowSource(schema, file.metadata.num_rows, partial(_batches, data, schema), is_a_file=True)
        return read_arrow(source, context)
    except (arrow.ArrowException, OSError, KeyError, UnicodeDecodeError) as error:
        raise RecordError(None, f"it is damaged Parquet ({error})") from None


def _open(data: bytes, read_dictionary: list[str] | None = None) -> Any:
    parquet = require("pyarrow.parquet", "arrow", "Reading Parquet")
    return parquet.ParquetFile(io.BytesIO(data), page_checksum_verification=True, read_dictionary=read_dictionary)


def _schema_with_rules(file: Any) -> Any:
    """The file's schema, with the rules and the seed that `deal` stated, if it did.

    They are in the footer twice. Both copies are looked for, since damage to one's key would hide it.
    """
    schema = file.schema_arrow
    copies = set()
    for metadata in (schema.metadata, file.metadata.metadata):
        if metadata and METADATA_KEY in metadata:
            copies.add(metadata[METADATA_KEY])
    if len(copies) > 1:
        raise RecordError(None, "it is damaged Parquet (its two copies of the rules and the seed differ)")
    return schema.with_metadata({METADATA_KEY: copies.pop()}) if copies else schema


def _batches(data: bytes, schema: Any, names: list[str]) -> Iterator[Any]:
    """The record batches of the named columns.

    Text is read as a dictionary, so that a long cell which repeats is held once. Not every encoding allows that, so
    if it fails, the reading goes on plainly from the row that it had reached.
    """
    arrow = require("pyarrow", "arrow", "Reading Parquet")
    types = [schema.field(name).type for name in names]
    value_types = [getattr(kind, "value_type", kind) for kind in types]  # For a list, that is its members' type.
    is_one_column_of_integers = len(names) == 1 and arrow.types.is_integer(value_types[0])
    size = _ROWS_IN_A_BATCH_OF_NUMBERS if is_one_column_of_integers else _ROWS_IN_A_BATCH_OF_TEXT
    flat_names = [name for name, kind in zip(names, types, strict=True) if not arrow.types.is_nested(kind)]
    rows_given = 0
    try:
        for batch in _open(data, read_dictionary=flat_names).iter_batches(size, columns=names, use_threads=False):
            rows_given += len(batch)
            yield batch
    except (arrow.ArrowException, OSError):
        yield from _after_rows(rows_given, _open(data).iter_batches(size, columns=names, use_threads=False))


def _after_rows(rows_to_skip: int, batches: Iterator[Any]) -> Iterator[Any]:
    for batch in batches:
        if rows_to_skip < len(batch):
            yield batch.slice(rows_to_skip)
        rows_to_skip = max(rows_to_skip - len(batch), 0)
