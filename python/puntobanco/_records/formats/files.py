"""Opening a file, and choosing its reader by its first bytes. A file's name is never trusted."""

import os
from pathlib import Path

from puntobanco._records.context import ReadContext
from puntobanco._records.history import Records
from puntobanco._records.refusals import LOAD_AS_A_FRAME, FolderError, RecordError
from puntobanco._support.errors import Argument, Message
from puntobanco._support.text import printable

from .limits import MAX_BYTES

_ZIP_SIGNATURE = b"PK\x03\x04"  # It opens .xlsx, .xlsb and .ods.
_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
_PARQUET_SIGNATURE = b"PAR1"
_UNREAD_KINDS_BY_SIGNATURE = {
    b"SQLite format 3\0": "an SQLite database",
    b"ARROW1": "an Arrow or Feather file",
    b"\x1f\x8b\x08": "compressed with gzip",
    b"\xfd7zXZ": "compressed with xz",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard",
    b"\x89HDF": "an HDF5 file",
    b"\x80\x04\x95": "a pickle",
    b"\x80\x05\x95": "a pickle",
    b"%PDF-": "a PDF",
}


def read_file(
    file: Path, sheet: str | int | None, encoding: str | None, separator: str | None, context: ReadContext
) -> Records:
    """Each reader is imported only when a file needs it, since compiling all their patterns is slow."""
    data = _contents(file)
    kind = _unread_kind(data)
    if kind is not None:
        cause = f"it is {kind}, which is not read directly"
        raise RecordError(None, cause, f"Instead, {LOAD_AS_A_FRAME}", suggests_a_frame=True)
    if data.startswith((_ZIP_SIGNATURE, _XLS_SIGNATURE)):
        from .workbook import read_workbook

        return read_workbook(data, data.startswith(_ZIP_SIGNATURE), sheet, context)
    check_no_sheet_is_named(sheet)
    if data.startswith(_PARQUET_SIGNATURE):
        from .parquet import read_parquet

        return read_parquet(data, context)

    from .text import read_text

    return read_text(data, encoding, separator, context)


def check_no_sheet_is_named(sheet: str | int | None) -> None:
    """Refuses the argument `sheet`, for anything that is not a workbook."""
    if sheet is not None:
        cause = Message("it is not a workbook, so it has no ", Argument("sheet", sheet))
        raise RecordError(None, cause, argument="sheet")


def _contents(file: Path) -> bytes:
    if file.is_dir():
        cause = printable(f"{file}: it is a folder")
        raise FolderError(cause, argument="path", remedy=f"Name one file in it, or {LOAD_AS_A_FRAME}")
    with file.open("rb") as opened:
        size = os.fstat(opened.fileno()).st_size
        _check_size(size)
        most_expected = size or MAX_BYTES  # A pipe gives its size as 0.
        data = opened.read(most_expected + 1)
    _check_size(len(data))
    return data


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise RecordError(None, "it is larger than the limit of 1 GB", "Split it into several files")


def _unread_kind(data: bytes) -> str | None:
    """What the file is, if it is of a known kind that has no reader."""
    for signature, kind in _UNREAD_KINDS_BY_SIGNATURE.items():
        if data.startswith(signature):
            return kind
    if data[8:12] == b"DUCK" and b"\0" in data[12:20]:  # Its signature is between a checksum and a version number.
        return "a DuckDB database"
    return None
