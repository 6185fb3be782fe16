"""Tables of text."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from puntobanco._support.text import cell_width, padded, printable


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
