"""What the readers of all kinds of cell share: a plain form of text, the spellings of a missing value, and a cache."""

import re
import unicodedata
from collections.abc import Callable
from typing import TypeVar

_Meaning = TypeVar("_Meaning")

# These two are regular expressions for text that is `plain`.
MISSING_WORD = r"none|null|nil|nan|n/a|n\.a|na"  # as Python, SQL, R and people write it
SHEET_ERROR = r"#(?:n/[ad]|[¡¿]?\w+(?:/0)?[!?])"  # a spreadsheet's error, such as #REF!

_ACCENT_OR_INVISIBLE = re.compile(r"[\xad\u0300-\u036f\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
_MISSING_VALUE = re.compile(rf"[-–—_]*|\.|\\n|<na>|n\.a\.|{MISSING_WORD}")
_SHEET_ERROR = re.compile(SHEET_ERROR)
_LONGEST_CACHED = 59  # A longer cell is most likely a whole shoe, which will not come again.


def plain(text: str) -> str:
    """The text in lower case, without accents or full-width forms, and without spaces or quotation marks around it."""
    if not text.isascii():
        text = _ACCENT_OR_INVISIBLE.sub("", unicodedata.normalize("NFKD", text))
    return text.casefold().strip().strip("\"'").strip()


def is_missing(cell: str) -> bool:
    """Whether the cell is blank, or has a usual spelling of a missing value."""
    return bool(_MISSING_VALUE.fullmatch(plain(cell[:80])))


def is_sheet_error(cell: str) -> bool:
    """Whether the cell has a spreadsheet's error in place of a value."""
    return bool(_SHEET_ERROR.fullmatch(plain(cell)))


class CellCache(dict[str, _Meaning]):
    """`cache[cell]` is `read(cell)`, which is called only once for each short cell.

    It is a dict so that the compiled loop over a file's rows can look cells up without calling Python.
    """

    def __init__(self, read: Callable[[str], _Meaning]) -> None:
        self._read = read

    def __missing__(self, cell: str) -> _Meaning:
        meaning = self._read(cell)
        if len(cell) <= _LONGEST_CACHED:
            self[cell] = meaning
        return meaning
