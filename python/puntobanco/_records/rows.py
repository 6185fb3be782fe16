"""Numbered rows of text: what every kind of file becomes, and every layout is read from."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse
from pathlib import Path
from typing import Any, TypeAlias

from .._support.arguments import shown
from .words import SHEET_ERROR, Names, Winners, heading, plain

MOST_BYTES = 10**9
_COMMENT = re.compile(rf"(?!{SHEET_ERROR})(#|//)(?!\d)")
Row: TypeAlias = tuple[int, list[str]]  # a line's number from 1, and its cells


class RecordError(ValueError):
    """Why a file cannot be read. `Reading.explain` puts it into words."""

    def __init__(self, line: int | None, cause: str) -> None:
        self.line, self.cause = line, cause


@dataclass
class Reading:
    """What the user said of a file, and what has been learnt of it so far."""

    file: Path
    winners: Winners
    names: Names
    numbered: bool | None
    skip_other_rows: bool
    decimal: str | None
    encoding: str | None = None
    unit: str = "line"  # or "record", in JSON
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    guesses: dict[str, str] = field(default_factory=dict)  # those that could cause a refusal, by their argument

    def explain(self, error: RecordError) -> str:
        """What follows the file's name."""
        return f", {self.unit} {error.line}: {error.cause}" if error.line else f": {error.cause}"

    def note(self, line: int, what: str) -> None:
        self.notes.append(f"{self.unit} {line} {what}")

    def skip(self, row: Row, what: str) -> None:
        self.note(row[0], f"is skipped as {what}: {shown(' '.join(filter(None, row[1])))}")

    def refuse(self, row: Row, cause: object, may_be_no_coup: bool) -> None:
        """Or skip it, if it may be no coup and the user asked for that."""
        if not (may_be_no_coup and self.skip_other_rows):
            remedy = ". If it is no coup, skip_other_rows=True skips such rows and lists them" * may_be_no_coup
            raise RecordError(row[0], f"{cause}{remedy}") from None
        self.skip(row, "no coup")


@dataclass
class Layout:
    """What each cell of a row means. A file with no header is given the one that it implies."""

    name: str
    header: list[str]
    roles: dict[str, int]
    runs: bool = False  # whether a row holds any number of results, rather than one coup
    wagers: dict[int, tuple[str, str]] = field(default_factory=dict)  # as `find_wagers` gives them
    headings: list[tuple[int, int]] = field(default_factory=list)  # the line and shoe of each, added as they are met


def is_blank(cell: str) -> bool:
    return not (cell[:1].isalnum() or (cell and plain(cell).strip(",;|")))


def filled(cells: Iterable[str]) -> list[str]:
    return list(filterfalse(is_blank, cells))


def cell_at(cells: Sequence[str], place: int) -> str:
    return cells[place] if place < len(cells) else ""


def words_of(cells: list[str]) -> list[str]:
    """A row whose columns are set apart by blanks has one cell."""
    return re.findall(r'"[^"]*"|\S+', cells[0]) if len(cells) == 1 else cells


def is_comment(cells: Sequence[str]) -> bool:
    return not cells[0][:1].isalnum() and bool(_COMMENT.match(plain(cells[0][:16]))) and not heading(" ".join(cells))


def as_texts(values: Sequence[Any]) -> list[str]:
    return list(map(str if {*map(type, values)} <= {str, int} else as_text, values))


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
