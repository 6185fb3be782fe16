"""The document: what every result gives, and every renderer takes.

A document holds values, not text: numbers, `Estimate`s and names, each with a key for programs and words for people.
text.py, html.py, frame.py and json.py turn it into one kind of output each. So a result states its figures once.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

Formatter: TypeAlias = Callable[[Any], str]


class Worded(NamedTuple):
    """A value that people are shown as some words, such as "too few shoes", whatever its formatter is."""

    value: Any
    words: str


class Column(NamedTuple):
    """One column of a `DataTable`."""

    key: str | None  # its name in a data frame and in JSON; None if it is only for people
    title: str | None  # its heading; None if it is only for programs
    formatter: Formatter = str  # how a value is printed. It is never given None, which prints as "-"
    is_label: bool = False  # a label is aligned left, and a figure right


class DataTable(NamedTuple):
    """Rows of values under named columns, after some lines of description.

    If it has a `key`, JSON holds it under that key, in one of three shapes: "rows" is a list of objects, "columns" is
    an object of lists, and "named rows" is an object that maps each value of the first column to the rest of its row.
    """

    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]
    caption: Sequence[str] = ()
    key: str | None = None
    json_shape: Literal["rows", "columns", "named rows"] = "rows"
    most_printed: int | None = None  # people are shown only so many rows, and told how many more there are


class Figure(NamedTuple):
    """One named value, such as a house edge. A chart is a `Picture`.

    `key`, `label` and `formatter` are as a column's `key`, `title` and `formatter`.
    """

    key: str | None
    label: str | None
    value: Any
    formatter: Formatter = str
    note: str = ""


class Figures(NamedTuple):
    """Named values. People see a label beside each, a data frame has them as one row, and JSON as fields.

    On a page, the style "table" lists them, "boxes" sets them side by side, and "headlines" makes them large.
    """

    figures: Sequence[Figure]
    caption: Sequence[str] = ()
    header: tuple[str, str] | None = None  # above the labels and the values
    style: Literal["table", "boxes", "headlines"] = "table"


class Paragraph(NamedTuple):
    """Sentences for people. Each of `lines` starts on a line of its own."""

    lines: Sequence[str]
    style: Literal["plain", "warning", "small print"] = "plain"


class Bullets(NamedTuple):
    items: Sequence[str]


class Preformatted(NamedTuple):
    """Text whose spaces and line breaks matter, such as a scoreboard or source code."""

    text: str


class Picture(NamedTuple):
    """A chart, which only HTML shows. `draw` returns a Matplotlib figure, and no other renderer calls it."""

    draw: Callable[[], Any]
    description: str


class Facts(NamedTuple):
    """Fields that only JSON holds, such as the rules and the seed, which people read in a caption."""

    fields: Mapping[str, object]


class Section(NamedTuple):
    """Blocks under a heading.

    In JSON, sections that share a `key` are a list of objects under it. A section with no key adds its fields to those
    around it.
    """

    title: str | None
    blocks: Sequence["Block"]
    key: str | None = None
    side_by_side: bool = False  # on a page that is wide enough


Block: TypeAlias = DataTable | Figures | Paragraph | Bullets | Preformatted | Picture | Facts | Section


class Document(NamedTuple):
    """All that a result has to show."""

    blocks: Sequence[Block]
    title: str | None = None
    # The blocks that make the data frame, where that is not the first table or set of figures.
    frame: Sequence[DataTable | Figures] = ()

    def extended(self, *blocks: Block) -> "Document":
        """This document, with more blocks at its end."""
        return self._replace(blocks=[*self.blocks, *blocks])


def whole(number: int) -> str:
    """The formatter for a count."""
    return f"{number:,}"


def formatted(spec: str) -> Formatter:
    """The formatter that applies a format specification, such as ".2%"."""
    return lambda value: format(value, spec)
