"""Pieces of HTML, and money in words. Whatever goes into a piece stays text."""

import base64
import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from html import escape
from importlib import resources
from string import Template
from typing import Any

from puntobanco._render.figures import rendered
from puntobanco._render.grid import Grid
from puntobanco._support.statistics.estimate import Estimate
from puntobanco._support.text import printable

TOO_FEW = "too few shoes"  # stands in a table for a figure whose error the run cannot tell


def framed(title: str, body: str) -> str:
    """A whole page, with its styles."""
    frame = Template(resources.files(__package__).joinpath("frame.html").read_text("utf-8"))
    return frame.substitute(title=escape(printable(title)), body=body)


def embedded(figure: Any, description: str) -> str:
    picture = base64.b64encode(rendered(figure, "svg")).decode()
    return f'<img alt="{description}" src="data:image/svg+xml;base64,{picture}">'


def element(tag: str, words: str) -> str:
    return f"<{tag}>{escape(printable(words), quote=False)}</{tag}>"


def paragraph(*sentences: str) -> str:
    return element("p", words) if (words := " ".join(filter(None, sentences))) else ""


def table(grid: Grid) -> str:
    return f'<div class="table">{grid.html()}</div>'


def boxes(kind: str, entries: Iterable[Sequence[str]]) -> str:
    """Each is a figure, its label, and perhaps a note."""
    inside = (
        f"<div>{element('b', figure)}{escape(label)}{''.join(element('small', note) for note in notes)}</div>"
        for figure, label, *notes in entries
    )
    return f'<div class="{kind}">{"".join(inside)}</div>'


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def stake(value: Fraction) -> str:
    return f"{float(value):,.15g}"


def amount(value: float) -> str:
    return f"{value:,.{_decimals(value)}f}"


def rough(value: float) -> str:
    """For what is known to a few per cent."""
    return amount(float(f"{value:.3g}"))


def is_told(estimate: Estimate) -> bool:
    return math.isfinite(estimate.standard_error)


def estimated(estimate: Estimate) -> str:
    decimals = _decimals(estimate.value)
    while 0 < estimate.standard_error < 10**-decimals:  # so that the error keeps a digit
        decimals += 1
    return f"{estimate:,.{decimals}f}"


def _decimals(value: float) -> int:
    """Three digits, or two if it is small change, and at most six places."""
    if not value:
        return 0
    size = math.floor(math.log10(abs(value)))
    return min(max(2 - size, 0) if size >= 0 else 1 - size, 6)
