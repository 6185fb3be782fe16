"""A table or a set of figures as people see it: cells of text. The text and HTML renderers both lay these out."""

from dataclasses import dataclass
from typing import Any

from puntobanco._support.text import counted

from .document import DataTable, Figures, Formatter, Worded


@dataclass(frozen=True)
class Cells:
    caption: list[str]
    header: list[str] | None
    rows: list[list[str]]
    is_label: list[bool]  # by column
    footer: str = ""


def cells_of(block: DataTable | Figures) -> Cells:
    return _of_table(block) if isinstance(block, DataTable) else _of_figures(block)


def printed(value: Any, formatter: Formatter) -> str:
    if isinstance(value, Worded):
        return value.words
    return "-" if value is None else formatter(value)


def _of_table(table: DataTable) -> Cells:
    shown = {place: column for place, column in enumerate(table.columns) if column.title is not None}
    rows = [
        [printed(row[place], column.formatter) for place, column in shown.items()]
        for row in table.rows[: table.most_printed]
    ]
    left_out = len(table.rows) - len(rows)
    return Cells(
        caption=list(table.caption),
        header=[str(column.title) for column in shown.values()],
        rows=rows,
        is_label=[column.is_label for column in shown.values()],
        footer=f"and {counted(left_out, 'more row')}" if left_out else "",
    )


def _of_figures(block: Figures) -> Cells:
    shown = [figure for figure in block.figures if figure.label is not None]
    header = list(block.header) if block.header else None
    rows = [[str(figure.label), printed(figure.value, figure.formatter)] for figure in shown]
    if not any(figure.note for figure in shown):
        return Cells(list(block.caption), header, rows, is_label=[True, False])
    rows = [[*row, figure.note] for row, figure in zip(rows, shown, strict=True)]
    return Cells(list(block.caption), [*header, ""] if header else None, rows, is_label=[True, False, True])
