"""Writing text safely, so that a user's text stays text, and measuring it."""

import unicodedata
from collections.abc import Sequence

_REORDERING = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")
_OUR_SIGNS = frozenset("±−–×≥≤≈χ²…·")  # in our own tables, and each one column wide


def printable(text: str) -> str:
    """The text, with anything that a terminal would obey or XML would refuse written as its escape."""
    if text.isprintable():  # as nearly all text is, and this test is quick
        return text
    return "".join(repr(letter)[1:-1] if _is_unsafe(letter) else letter for letter in text)


def _is_unsafe(letter: str) -> bool:
    code = ord(letter)
    is_noncharacter = 0xFDD0 <= code <= 0xFDEF or code & 0xFFFF >= 0xFFFE
    return is_noncharacter or letter in _REORDERING or unicodedata.category(letter) in {"Cc", "Cs", "Zl", "Zp"}


def cell_width(text: str) -> int:
    """The columns that printable text takes in a terminal. A Chinese character takes two, and a combining mark none."""
    if all(letter.isascii() or letter in _OUR_SIGNS for letter in text):
        return len(text)
    from rich.cells import cell_len  # which is slow to import, so that an ordinary result prints without it

    return cell_len(text)


def padded(text: str, width: int, *, on_left: bool = False) -> str:
    """Printable text, with enough spaces after it to fill `width` columns; or before it, with `on_left`."""
    spaces = " " * (width - cell_width(text))
    return spaces + text if on_left else text + spaces


def counted(number: int, noun: str) -> str:
    """Such as "1 shoe" or "1,000 shoes"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(words: Sequence[object], conjunction: str = "and", most: int | None = None) -> str:
    """Such as "player, banker and tie". A list of more than `most` ends with the number that are left out."""
    written = [str(word) for word in words[:most]]
    if len(words) > len(written):
        written.append(f"{len(words) - len(written):,} more")
    *others, last = written
    return f"{', '.join(others)} {conjunction} {last}" if others else last
