"""`read`: it checks its arguments, hands the file or the frame to its reader, and words any refusal for the user."""

import os
import warnings
from collections.abc import Mapping, Sequence

from puntobanco._support.arguments import flag, one_of, shown, text, whole_number
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.files import file_path

from .cells.column_names import ColumnNames
from .cells.winners import WinnerReader
from .context import ReadContext
from .doubts import doubts_about_shoes
from .formats.files import check_no_sheet_is_named, read_file
from .formats.frames import is_frame, read_frame
from .history import Frame, Records, has_stakes
from .refusals import RecordError


def read(
    path: str | os.PathLike[str] | Frame,
    *,
    winners: Mapping[str, str | None] | Mapping[int, str | None] | None = None,
    columns: Mapping[str, str | Sequence[str] | None] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    numbered: bool | None = None,
    separator: str | None = None,
    skip_other_rows: bool = False,
    decimal: str | None = None,
) -> Records:
    """Reads a shoe history (hand history) from a file or a data frame.

    The format and the layout are detected from the contents. A file may have one shoe on each line, shoes under
    headings, or a table with a row for each coup, shoe or wager. Winners may be in English, Spanish or Chinese.

    Parquet and data frames need the `arrow` extra. Other files need the `records` extra.

    Args:
        path: A text, CSV, JSON, JSON Lines, workbook or Parquet file, of up to 1 GB and 50 million Parquet rows.
            It may also be a pandas or Polars data frame or an Arrow table, with the columns that a file would have.
        winners: What the file's own codes mean, such as {"1": "B", "2": "P", "3": "T"}. Map a code to None to
            ignore it.
        columns: The column for each role that is not recognised, such as {"winner": "Res."}. The roles are table, shoe,
            coup, winner, player_cards, banker_cards, player_total, banker_total, bettor, bet, stake and paid. If each
            card has its own column, the roles are player_1 to player_3 and banker_1 to banker_3. If each bet has its
            own column, give stake a list of names. Map a role to None to read no column for it.
        sheet: A workbook's sheet, by name or by its index from 0.
        encoding: A text file's encoding, if it is guessed wrongly.
        numbered: Whether each line starts with the shoe's number, if numeric winners leave that in doubt.
        separator: The character between a text file's cells, if it is guessed wrongly.
        skip_other_rows: Whether to skip rows that have no winner, such as "shuffle", and list them in the notes.
        decimal: The stakes' decimal mark, "." or ",", if an amount such as 1.500 leaves it in doubt.

    Returns:
        `Records`, for `audit`, `review` or `backtest`. Their `notes` list whatever was not read as a coup.

    Raises:
        ValueError: If the file cannot be read, or could be read in two ways. The message gives the line, and any
            argument that resolves the problem.
        TypeError: If an argument is of the wrong type.
        OSError: If the file cannot be opened.

    >>> import pathlib
    >>> import puntobanco as pb
    >>> _ = pathlib.Path("shoes.csv").write_text("Table 3\\nShoe,Winner\\n7,Banker\\n7,Tie\\n8,Player\\n")
    >>> records = pb.read("shoes.csv")
    >>> records.shoes, records.results, records.notes
    ([7, 8], ['BT', 'P'], ["line 1 is skipped as a title: 'Table 3'"])
    """
    if not is_frame(path) and not isinstance(path, str | os.PathLike):
        cause = f"path must be a file's path, a data frame or an Arrow table, not {shown(path)}"
        raise BadTypeError(cause, argument="path")
    file = None if is_frame(path) else file_path("path", path)
    context = ReadContext(
        source="the data frame" if file is None else str(file),
        numbered=None if numbered is None else flag("numbered", numbered),
        decimal=None if decimal is None else one_of("decimal", decimal, (".", ",")),
        skip_other_rows=flag("skip_other_rows", skip_other_rows),
        winners=WinnerReader(winners),
        column_names=ColumnNames(columns),
    )
    if separator is not None:
        _check_separator(separator)
    if sheet is not None and not isinstance(sheet, str):
        sheet = whole_number("sheet", sheet, 0, 2**16)
    if encoding is not None:
        _check_encoding(encoding)

    try:
        if file is None:
            check_no_sheet_is_named(sheet)
            records = read_frame(path, context)
        else:
            records = read_file(file, sheet, encoding, separator, context)
    except RecordError as error:
        raise context.for_the_user(error) from None

    subject = "the data frame" if file is None else "the file"
    for name, reason in _ignored_arguments(records, encoding, separator, context).items():
        warnings.warn(f"{name} is ignored: {subject} {reason}", stacklevel=2)
    records.notes.extend(doubts_about_shoes(records))
    return records


def _check_separator(separator: object) -> None:
    if not isinstance(separator, str) or len(separator) != 1 or separator in '"\r\n\0':
        cause = f"separator must be one character, such as ';', not {shown(separator)}"
        raise BadValueError(cause, argument="separator")


def _check_encoding(encoding: object) -> None:
    try:
        "B".encode(text("encoding", encoding))  # Unlike `codecs.lookup`, this also refuses a codec such as "base64".
    except LookupError:
        cause = f"encoding must be one that Python knows, such as 'utf-8', not {shown(encoding)}"
        raise BadValueError(cause, argument="encoding") from None


def _ignored_arguments(
    records: Records, encoding: str | None, separator: str | None, context: ReadContext
) -> dict[str, str]:
    """Each argument that was given and had no bearing on this file, with what is true of the file that makes it so."""
    is_text = records.encoding is not None
    ignored = {}
    if encoding is not None and not is_text:
        ignored["encoding"] = "is not text"
    if separator is not None and not is_text:
        ignored["separator"] = "is not text"
    if separator is not None and context.is_json:
        ignored["separator"] = "is JSON"
    if context.numbered is not None and records.layout != "a shoe a line":
        ignored["numbered"] = f"has {records.layout}"
    if context.decimal is not None and not has_stakes(records):
        ignored["decimal"] = "has no stakes"
    return ignored
