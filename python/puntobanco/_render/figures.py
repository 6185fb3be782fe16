"""Matplotlib figures, made without pyplot so that no window or global state is involved."""

import io
from pathlib import Path
from typing import Any

from puntobanco._support.errors import BadValueError
from puntobanco._support.extras import require
from puntobanco._support.files import write_whole


def new_figure(purpose: str, width: float, height: float, **options: Any) -> Any:
    figure = require("matplotlib.figure", "plot", purpose).Figure(figsize=(width, height), **options)
    figure._repr_png_ = lambda: rendered(figure, "png")  # so that a notebook shows it
    return figure


def rendered(figure: Any, kind: str) -> bytes:
    """The same figure always gives the same bytes."""
    image = io.BytesIO()
    undated = {"Date": None, "Creator": None, "Format": None, "Type": None} if kind == "svg" else None
    with require("matplotlib", "plot", "Plotting").rc_context({"svg.hashsalt": "puntobanco"}):
        figure.savefig(image, format=kind, metadata=undated)
    return image.getvalue()


def picture_kind(path: Path) -> str:
    if (kind := path.suffix.lower()[1:]) not in ("png", "svg", "pdf", "jpg", "jpeg"):
        raise BadValueError(f"a picture's name must end in .png, .svg, .pdf or .jpg, not {path.name!r}")
    return kind


def save_figure(figure: Any, path: Path) -> None:
    write_whole(path, rendered(figure, picture_kind(path)))


def tidy(axes: Any, title: str, across: str, up: str) -> None:
    axes.set(xlabel=across, ylabel=up, axisbelow=True)
    axes.set_title(title, loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e4e4e4")
