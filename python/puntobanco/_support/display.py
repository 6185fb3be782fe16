"""Tables for terminals and notebooks. Whatever goes into one stays text."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

_REORDERING = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")
_OUR_SIGNS = frozenset("±−–×≥≤≈χ²…·")  # in our own tables, and each one column wide


def printable(text: str) -> str:
    """The text, with anything that a terminal would obey or XML would refuse written as its escape."""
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


class Grid(NamedTuple):
    """Lines of description, then a table whose first `labels` columns are aligned left and the rest right."""

    caption: Sequence[str]
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1

    def text(self) -> str:
        table = [[printable(cell) for cell in row] for row in (self.header, *self.rows)]
        widths = [max(map(cell_width, column)) for column in zip(*table, strict=True)]
        lines = [
            "  ".join(padded(cell, widths[i], on_left=i >= self.labels) for i, cell in enumerate(row)).rstrip()
            for row in table
        ]
        return "\n".join([*map(printable, self.caption), *([""] if self.caption else []), *lines])

    def html(self) -> str:
        from html import escape

        def row(cells: Sequence[str], tag: str) -> str:
            sides = ["left"] * self.labels + ["right"] * len(cells)
            written = (
                f'<{tag} style="text-align:{side}">{escape(printable(cell))}</{tag}>'
                for cell, side in zip(cells, sides, strict=False)
            )
            return f"<tr>{''.join(written)}</tr>"

        caption = "<br>".join(escape(printable(line)) for line in self.caption)
        body = "".join(row(cells, "td") for cells in self.rows)
        table = f"<table><thead>{row(self.header, 'th')}</thead><tbody>{body}</tbody></table>"
        return f"<div><p>{caption}</p>{table}</div>" if caption else table


class Tabulated(ABC):
    """Prints as its `_grid()`, and shows as the same table in a notebook."""

    __slots__ = ()

    @abstractmethod
    def _grid(self) -> Grid: ...

    def __str__(self) -> str:
        return self._grid().text()

    def _repr_html_(self) -> str:
        return self._grid().html()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
