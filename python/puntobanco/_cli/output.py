"""Printing a command's answer, as text for people or as JSON for programs."""

from puntobanco._render import json as json_renderer
from puntobanco._render.document import Document, Facts
from puntobanco._render.text import as_text
from puntobanco._version import __version__


def show(document: Document, format_name: str, as_json: bool) -> None:
    """Prints a command's answer: as text, or as JSON of the format "puntobanco-<format_name>"."""
    if not as_json:
        print(as_text(document))
        return
    header = Facts({"format": f"puntobanco-{format_name}", "version": 1, "puntobanco": __version__})
    print(json_renderer.as_json(Document([header, *document.blocks])))
