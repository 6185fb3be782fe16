"""Numbered rows of text: what every kind of file becomes, and every layout is read from."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from .._support.arguments import shown
from .words import SHEET_ERROR, Names, Winners, heading, plain

MOST_BYTES = 10**9
Row: TypeAlias = tuple[int, list[str]]  # a line's number from 1, and its cells


class RecordError(ValueError):
    """Why a file cannot be read. `read` adds its name."""

    def __init__(self, line: int | None, cause: str) -> None:
        super().__init__(f", line {line}: {cause}" if line else f": {cause}")


class Reading(NamedTuple):
    """What the user said of a file, and the notes made on it so far."""

    winners: Winners
    names: Names
    numbered: bool | None
    skip_other_rows: bool
    decimal: str | None
    notes: list[str]

    def skip(self, row: Row, what: str) -> None:
        self.notes.append(f"line {row[0]} is skipped as {what}: {shown(' '.join(filter(None, row[1])))}")

    def refuse(self, row: Row, cause: object, may_be_no_coup: bool) -> None:
        """Or skip it, if it may be no coup and the user asked for that."""
        if not (may_be_no_coup and self.skip_other_rows):
            remedy = ". If it is no coup, skip_other_rows=True skips such rows and lists them" * may_be_no_coup
            raise RecordError(row[0], f"{cause}{remedy}") from None
        self.skip(row, "no coup")


def filled(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if cell and plain(cell).strip(",;|")]


def words_of(cells: list[str]) -> list[str]:
    """A row whose columns are set apart by blanks has one cell."""
    return re.findall(r'"[^"]*"|\S+', cells[0]) if len(cells) == 1 else cells


def is_comment(cells: Sequence[str]) -> bool:
    return bool(re.match(rf"(?!{SHEET_ERROR})(#|//)(?!\d)", plain(cells[0][:16]))) and not heading(" ".join(cells[:4]))


def as_text(value: Any) -> str:
    """What cannot be text becomes an error like a spreadsheet's, which no role takes for a value or a blank."""
    match value:
        case str() | int():
            return str(value)
        case None:
            return ""
        case bytes():
            return "#BYTES!" if "\ufffd" in (text := value.decode(errors="replace")) else text
        case list():
            return ",".join(as_text(member) or "null" for member in value)
        case {"value": int(points)} if "rank" not in value:  # a card whose 0 or 10 could be any face
            return str(0 if points == 10 else points)
        case {"rank": rank} | {"value": rank}:
            return " of ".join(filter(None, (as_text(rank), as_text(value.get("suit")))))
        case dict():
            return "#OBJECT!"
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
