"""Matplotlib figures.

Every figure is drawn without pyplot, so a page or a command involves no window and no global state. A public `plot()`
then hands its finished figure to pyplot, through `for_pyplot` or `plot_panel`, so that `plt.show()` shows it.
"""

import io
import threading
import weakref
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.extras import require
from puntobanco._support.files import write_whole

_PICTURE_KINDS = ("png", "svg", "pdf", "jpg", "jpeg")
_USUAL_MOST_OPEN = 20  # the default of Matplotlib's setting figure.max_open_warning

_rendering = threading.Lock()  # Rendering changes one of Matplotlib's settings, which all threads share.
_handed_to_pyplot: "weakref.WeakKeyDictionary[Any, None]" = weakref.WeakKeyDictionary()  # a set, oldest first


def new_figure(purpose: str, width: float, height: float, **options: Any) -> Any:
    """An empty figure that pyplot does not know of. `purpose` names the caller if Matplotlib is missing."""
    figure = require("matplotlib.figure", "plot", purpose).Figure(figsize=(width, height), **options)
    figure._repr_png_ = partial(rendered, figure, "png")  # A notebook shows it through this, even without pyplot.
    return figure


def new_panel(draw: Callable[[Any], object], purpose: str, width: float, height: float) -> Any:
    """A figure that pyplot does not know of, with one Axes, on which `draw` has drawn."""
    figure = new_figure(purpose, width, height, layout="constrained")
    draw(figure.subplots())
    return figure


def plot_panel(draw: Callable[[Any], object], ax: Any, purpose: str, width: float, height: float) -> Any:
    """The whole of a public `plot(ax=None)`: draws on the user's Axes or on a new figure, and returns the figure."""
    if ax is None:
        return for_pyplot(new_panel(draw, purpose, width, height))
    return plot_on(ax, draw, purpose)


def plot_on(ax: Any, draw: Callable[[Any], object], purpose: str) -> Any:
    """Draws on the user's Axes, and returns the figure that holds it."""
    if not isinstance(ax, require("matplotlib.axes", "plot", purpose).Axes):
        raise BadTypeError(f"ax must be one matplotlib Axes, not {type(ax).__name__}", argument="ax")
    draw(ax)
    figure = ax.figure.figure  # The Axes may be in a subfigure, whose own `figure` is the whole one.
    _show_only_once(figure)
    return figure


def for_pyplot(figure: Any) -> Any:
    """Returns a finished figure, having made it pyplot's current one, so that `plt.show()` shows it.

    Where pyplot cannot take it, the figure is returned as it is, and can still be saved.
    """
    if threading.current_thread() is not threading.main_thread():
        return figure  # Pyplot is not safe in other threads, and a window may be opened only from the main one.
    try:
        pyplot = require("matplotlib.pyplot", "plot", "Plotting")
        _make_room(pyplot)
        # Pyplot calls FigureClass to make its figure. Before Matplotlib 3.11 it has no other way to adopt one.
        pyplot.figure(FigureClass=lambda *_, **__: figure)
    except Exception:  # The chosen backend has no display or no toolkit. Each toolkit raises a class of its own.
        return figure
    _handed_to_pyplot[figure] = None
    _show_only_once(figure)
    return figure


def _make_room(pyplot: Any) -> None:
    """Closes our oldest figures while pyplot holds so many that it would warn of one more.

    Pyplot keeps a figure until it is closed, so a server that plots for every request would otherwise grow for ever.
    A closed figure can still be saved. The user's own figures are never closed.
    """
    most_open = pyplot.rcParams["figure.max_open_warning"]
    if most_open < 1:  # The warning is turned off.
        most_open = _USUAL_MOST_OPEN
    for figure in list(_handed_to_pyplot):
        if len(pyplot.get_fignums()) < most_open:
            return
        pyplot.close(figure)
        del _handed_to_pyplot[figure]


def _show_only_once(figure: Any) -> None:
    """Keeps a notebook from showing the figure twice: as the cell's value, and again as an open figure at its end.

    The notebook calls `_repr_mimebundle_` whenever it shows the figure. Ours adds no picture, and closes the figure.
    """
    if figure.canvas.manager is None:
        return  # Pyplot does not know of it.
    pyplot = require("matplotlib.pyplot", "plot", "Plotting")
    if "inline" in pyplot.get_backend():
        figure._repr_mimebundle_ = partial(_close_as_shown, figure)


def _close_as_shown(figure: Any, **_: object) -> dict[str, object]:
    require("matplotlib.pyplot", "plot", "Plotting").close(figure)
    return {}


def rendered(figure: Any, kind: str) -> bytes:
    """The figure as a picture file's bytes. The same figure always gives the same bytes."""
    matplotlib = require("matplotlib", "plot", "Plotting")
    image = io.BytesIO()
    # By default an SVG holds the date and Matplotlib's version, and its ids come from a random salt.
    metadata = {"Date": None, "Creator": None, "Format": None, "Type": None} if kind == "svg" else None
    with _rendering, matplotlib.rc_context({"svg.hashsalt": "puntobanco"}):
        figure.savefig(image, format=kind, metadata=metadata)
    return image.getvalue()


def picture_kind(path: Path) -> str:
    """The format that a file's name asks for, such as "png"."""
    kind = path.suffix.lower().removeprefix(".")
    if kind not in _PICTURE_KINDS:
        raise BadValueError(f"an image file's name must end in .png, .svg, .pdf or .jpg, not {path.name!r}")
    return kind


def save_figure(figure: Any, path: Path) -> None:
    write_whole(path, rendered(figure, picture_kind(path)))


def tidy(axes: Any, title: str, across: str, up: str) -> None:
    """Gives a chart its title, the labels of its x axis (`across`) and y axis (`up`), and our charts' usual look."""
    axes.set(xlabel=across, ylabel=up, axisbelow=True)
    axes.set_title(title, loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e4e4e4")
