"""Numbered rows of text, which every kind of file becomes."""

import re
from collections.abc import Iterable, Sequence
from itertools import filterfalse
from typing import TypeAlias

from .cells.headings import read_heading
from .cells.text import SHEET_ERROR, plain

# A line's number from 1, and its cells. It is a bare tuple because a file may have millions.
Row: TypeAlias = tuple[int, list[str]]

# Neither an error such as "#N/A" nor a number such as "#7" opens a comment.
_COMMENT_OPENING = re.compile(rf"(?!{SHEET_ERROR})(#|//)(?!\d)")
_WORD_OR_QUOTATION = re.compile(r'"[^"]*"|\S+')


def is_blank(cell: str) -> bool:
    """Whether the cell has nothing in it but spaces, quotation marks and separators."""
    if cell[:1].isalnum():  # This quick test settles most cells.
        return False
    return not cell or not plain(cell).strip(",;|")


def filled(cells: Iterable[str]) -> list[str]:
    """The cells that are not blank."""
    return list(filterfalse(is_blank, cells))


def cell_at(cells: Sequence[str], index: int) -> str:
    """The cell in that column, which is empty if the row ends before it."""
    return cells[index] if index < len(cells) else ""


def split_at_spaces(cells: list[str]) -> list[str]:
    """A row whose columns are set apart only by spaces arrives as one cell. This splits it, and leaves other rows."""
    return _WORD_OR_QUOTATION.findall(cells[0]) if len(cells) == 1 else cells


def is_comment(cells: Sequence[str]) -> bool:
    """Whether the row opens with # or //, and is not a heading such as "# Shoe 2"."""
    first = cells[0]
    if first[:1].isalnum() or not _COMMENT_OPENING.match(plain(first[:16])):
        return False
    return read_heading(" ".join(cells)) is None
