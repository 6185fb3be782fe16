"""A document as HTML: a fragment for a notebook, or a whole page. The templates escape every value."""

import base64
from functools import cache
from typing import Any

from puntobanco._support.text import printable

from .cells import cells_of, printed
from .document import Document, Picture
from .figures import rendered


def as_notebook_html(document: Document) -> str:
    return str(_templates().get_template("notebook.html").render(document=document))


def as_page(document: Document, window_title: str | None = None) -> str:
    """One file that needs no other: its styles and pictures are inside it. The window has its title by default."""
    template = _templates().get_template("page.html")
    return str(template.render(document=document, window_title=window_title or document.title))


def page_in_notebook(page: str) -> str:
    """A whole page in a frame of its own, so that its styles do not reach the notebook."""
    return str(_templates().get_template("inline_frame.html").render(page=page))


@cache
def _templates() -> Any:
    import jinja2  # which is slow to import, and most programs print only text

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("puntobanco._render"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["printable"] = printable
    environment.globals.update(kind_of=_kind_of, cells_of=cells_of, printed=printed, data_url=_data_url)
    return environment


def _kind_of(block: object) -> str:
    return type(block).__name__


def _data_url(picture: Picture) -> str:
    svg = rendered(picture.draw(), "svg")
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
