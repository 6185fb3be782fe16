"""Numbered rows of text: what every kind of file becomes, and every layout is read from."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import filterfalse
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from puntobanco._game.rules import Rules
from puntobanco._support.arguments import shown

from .words import OBJECT, SHEET_ERROR, Names, Winners, heading, plain

MOST_BYTES = 10**9
_COMMENT = re.compile(rf"(?!{SHEET_ERROR})(#|//)(?!\d)")
_CARD_KEY = re.compile(r"(?i)card|card_?(?:name|code)|code")
Row: TypeAlias = tuple[int, list[str]]  # a line's number from 1, and its cells


class RecordError(ValueError):
    """Why a file cannot be read. `Reading.explain` puts it into words."""

    def __init__(self, line: int | None, cause: str) -> None:
        self.line, self.cause = line, cause


@dataclass
class Reading:
    """What the user said of a file, and what has been learnt of it so far."""

    source: str  # how a message names the file or the data frame
    winners: Winners
    names: Names
    numbered: bool | None
    skip_other_rows: bool
    decimal: str | None
    encoding: str | None = None
    rules: Rules | None = None  # these two if the file states them
    seed: int | None = None
    unit: str = "line"  # or "record" in JSON, or "row" in a data frame
    list_paths: set[str] = field(default_factory=set)  # those of JSON's lists of coups, such as "shoes.rounds."
    notes: list[str] = field(default_factory=list)
    guesses: dict[str, str] = field(default_factory=dict)  # those that could cause a refusal, by their argument
    last_resort: str = ""  # the way out of a refusal that names none itself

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
            remedy = ". If it is no coup, skip_other_rows=True skips such rows and lists them" if may_be_no_coup else ""
            raise RecordError(row[0], f"{cause}{remedy}") from None
        self.skip(row, "no coup")


class Column(NamedTuple):
    """A column, as far as the first rows show it."""

    place: int
    name: str
    cells: list[str]  # those that are not blank

    def mostly(self, test: Callable[[str], object]) -> bool:
        return 2 * sum(1 for cell in self.cells[:200] if test(cell)) > len(self.cells[:200])

    def tells_the_same(self, other: "Column") -> bool:
        """Whether each divides the rows as the other does, as a patron's number and name do."""
        pairs = set(zip(self.cells, other.cells, strict=False))
        return len(self.cells) == len(other.cells) and len(pairs) == len(set(self.cells)) == len(set(other.cells))


@dataclass
class WagerColumns:
    """The places of the columns that tell of wagers."""

    stakes: dict[int, str] = field(default_factory=dict)  # each with its bet's name, or "" if `bet` has that
    bet: int | None = None
    bettor: int | None = None
    paid: int | None = None
    # Columns that are read only to see that the wagers are one bettor's, are in one currency, and were all made.
    maybe_bettors: list[int] = field(default_factory=list)
    currencies: list[int] = field(default_factory=list)
    statuses: list[int] = field(default_factory=list)
    has_bets: bool = False  # whether the file seems to tell of bets, even if its stakes are in doubt
    row_is_a_wager: bool = False  # so that a coup may have several rows
    refusal: str = ""  # why the wagers cannot be read, though there are stakes
    advice: str = ""  # how to name the stakes, if no column is sure to hold them

    @property
    def places(self) -> list[int]:
        """Those that are read."""
        others = (self.bet, self.bettor, self.paid) if self.has_bets else ()
        return [*self.stakes, *(place for place in others if place is not None)]

    @property
    def places_to_load(self) -> list[int]:
        """Those, and the ones that are only checked."""
        return [*self.places, *self.maybe_bettors, *self.currencies, *self.statuses]


@dataclass
class Layout:
    """What each cell of a row means. A file with no header is given the one that it implies."""

    name: str
    header: list[str]
    roles: dict[str, int]
    runs: bool = False  # whether a row holds any number of results, rather than one coup
    wagers: WagerColumns = field(default_factory=WagerColumns)
    coups_are_named: bool = False  # whether the coup column has identifiers such as "R-17", rather than numbers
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
        case float():
            return str(int(value)) if value.is_integer() else _fraction_as_text(value)
        case None:
            return ""
        case bytes():
            return "#BYTES!" if "\ufffd" in (text := value.decode(errors="replace")) else text
        case list() | tuple() | np.ndarray():
            return ",".join(as_text(member) or "null" for member in value)
        case {"value": int(points)} if "rank" not in value:  # a card whose 0 or 10 could be any face
            return str(0 if points == 10 else points)
        case {"rank": rank} | {"value": rank}:
            return " of ".join(filter(None, (as_text(rank), as_text(value.get("suit")))))
        case dict():
            names = [name for key, name in value.items() if _CARD_KEY.fullmatch(str(key)) and isinstance(name, str)]
            return names[0] if len(names) == 1 else OBJECT
        case Decimal():
            is_whole = value.is_finite() and value == value.to_integral_value()
            return str(int(value)) if is_whole else _fraction_as_text(float(value))
    return str(value)


def _fraction_as_text(number: float) -> str:
    """NaN is a blank. Three decimals get a fourth, since the text 1.125 could mean a thousand times as much."""
    if math.isnan(number):
        return ""
    text = str(number)
    return f"{text}0" if text[-4:-3] == "." else text
