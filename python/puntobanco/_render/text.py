"""A document as plain text, for a terminal. Nothing in a user's text can act on the terminal."""

from collections.abc import Iterable

from puntobanco._support.text import cell_width, padded, printable

from .cells import Cells, cells_of
from .document import Block, Bullets, DataTable, Document, Figures, Paragraph, Preformatted, Section


def as_text(document: Document) -> str:
    return _section(document.title, document.blocks)


def _section(title: str | None, blocks: Iterable[Block]) -> str:
    """The title and the blocks, with a blank line between each and the next."""
    parts = [printable(title or ""), *map(_block, blocks)]
    return "\n\n".join(part for part in parts if part)


def _block(block: Block) -> str:
    match block:
        case Section():
            return _section(block.title, block.blocks)
        case DataTable() | Figures():
            return _table(cells_of(block))
        case Paragraph():
            return _lines(block.lines)
        case Bullets():
            return _lines(f"- {item}" for item in block.items)
        case Preformatted():
            return _lines(block.text.split("\n"))
        case _:  # text has no pictures, and facts are for programs
            return ""


def _lines(lines: Iterable[str]) -> str:
    return "\n".join(map(printable, lines))


def _table(cells: Cells) -> str:
    rows = [cells.header, *cells.rows] if cells.header else cells.rows
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_width, column)) for column in zip(*rows, strict=True)]

    lines = []
    for row in rows:
        aligned = [
            padded(cell, width, on_left=not is_label)
            for cell, width, is_label in zip(row, widths, cells.is_label, strict=True)
        ]
        lines.append("  ".join(aligned).rstrip())
    if cells.footer:
        lines.append(cells.footer)
    return "\n\n".join(part for part in (_lines(cells.caption), "\n".join(lines)) if part)
