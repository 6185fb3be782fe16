"""Reading the heading of a shoe, such as "Shoe number 2" or "第2靴"."""

import re
from typing import NamedTuple

from .column_names import NUMBER_WORDS, SHOE_WORDS
from .text import plain

_HEADING = re.compile(
    rf"[\W_]*(?:(?:{SHOE_WORDS})[\W_]*(?:{NUMBER_WORDS})?[\W_]*(\d{{1,20}})|第\s*(\d{{1,20}})\s*靴)"
    r"(?!\d|\W+2\W+3\W+4\b)"  # "shoe,1,2,3,4" is a header that numbers the coups.
)


class Heading(NamedTuple):
    shoe: int
    rest: str  # whatever follows the number on the line, in plain text


def read_heading(line: str) -> Heading | None:
    """The heading that opens the line, if one does."""
    if not _HEADING.match(plain(line[:60])):  # This spares making a long line of results plain.
        return None
    text = plain(line)
    found = _HEADING.match(text)
    if found is None:
        return None
    if _HEADING.match(text, found.end()):  # "Shoe 1,Shoe 2" names columns.
        return None
    # Only a dash right after the number is decoration. A later one may be the minus sign of a winner's code.
    rest = text[found.end() :].removeprefix("-").strip(" \t.:=*#)]")
    is_only_decoration = not rest.strip(" -=*#")
    return Heading(int(found[1] or found[2]), "" if is_only_decoration else rest)
