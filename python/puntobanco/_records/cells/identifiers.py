"""Reading whole numbers, and the numbers or names that identify a table, a shoe, a coup or a bettor."""

import re
from decimal import Decimal

from puntobanco._records.refusals import Unreadable
from puntobanco._support.arguments import shown

from .text import MISSING_WORD, SHEET_ERROR, is_missing, is_sheet_error, plain

BLANK_NUMBER = -1
_SCIENTIFIC_NOTATION = re.compile(r"\d(?:[.,](?P<decimals>\d{1,20}))?e\+(?P<exponent>\d\d)")
_NO_SHOE = re.compile(rf"{MISSING_WORD}|-?inf|{SHEET_ERROR}|(?:#|//)\s.*")  # The last of these is a comment.
_NO_TABLE = re.compile(rf"{MISSING_WORD}|<na>|{SHEET_ERROR}")
# "Nan" and "Na" are people's names, so only a program's own spellings mean that a bettor is missing.
_NO_BETTOR = ("NA", "N/A", "NaN", "nan", "NULL", "null", "None")


def read_number(cell: str) -> int:
    """A coup's number or a hand's total, or `BLANK_NUMBER` if the cell is blank."""
    if is_missing(cell):
        return BLANK_NUMBER
    number = _whole_number(cell, most_digits=18)
    if number is None:
        raise Unreadable(f"{shown(cell)} is not a whole number")
    return number


def read_shoe(cell: str) -> int | str | None:
    """A shoe's number, or else its name; None if the cell is blank."""
    if cell.isdecimal() and len(cell) <= 20:
        return int(cell)
    text = plain(cell)
    if not text:
        return None
    if _NO_SHOE.fullmatch(text):
        raise Unreadable(f"{shown(cell)} is not a shoe's number or name")
    number = _whole_number(cell, most_digits=20)
    return cell.strip() if number is None else number


def read_table(cell: str) -> str | None:
    """A table's name as it is written, or None if the cell is blank."""
    text = plain(cell)
    if _NO_TABLE.fullmatch(text):
        raise Unreadable(f"{shown(cell)} is not a table's number or name")
    return cell.strip() if text else None


def read_coup_name(cell: str) -> str:
    """An identifier such as "R-17", which tells coups apart without numbering them."""
    if is_missing(cell) or is_sheet_error(cell):
        raise Unreadable(f"{shown(cell)} does not identify a coup")
    return cell.strip()


def read_bettor(cell: str) -> str:
    """A bettor's name or number as it is written, which is empty if it is missing."""
    if cell.strip() in _NO_BETTOR or is_sheet_error(cell):
        return ""
    _check_no_digits_are_lost(cell)
    return cell.strip()


def _whole_number(cell: str, most_digits: int) -> int | None:
    """The number in a cell such as 7, #7, 7.0 or 7E+00; None if the cell has anything else."""
    text = plain(cell)
    if _SCIENTIFIC_NOTATION.fullmatch(text):
        _check_no_digits_are_lost(cell)
        text = format(Decimal(text.replace(",", ".")).normalize(), "f")
    digits = re.fullmatch(rf"#?(\d{{1,{most_digits}}})(?:[.,]0{{1,2}})?", text)
    return int(digits[1]) if digits else None


def _check_no_digits_are_lost(cell: str) -> None:
    """Refuses a long number that a spreadsheet saved as 1.23457E+11, since different ones would look the same."""
    parts = _SCIENTIFIC_NOTATION.fullmatch(plain(cell[:80]))
    if parts is None:
        return
    decimals = len(parts["decimals"] or "")
    has_unwritten_digits = int(parts["exponent"]) > decimals
    is_too_short_to_be_rounded = int(parts["exponent"]) <= 4  # 1E+03 really does end in zeros.
    if has_unwritten_digits and not is_too_short_to_be_rounded:
        raise Unreadable(f"{shown(cell)} is a number that has lost its last digits", "Save that column as text")
