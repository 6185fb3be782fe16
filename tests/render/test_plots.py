"""A public plot shows on plt.show(), and needs no display, no main thread and no closing."""

import gc
import os
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

import puntobanco as pb

plt = pytest.importorskip("matplotlib.pyplot")

WIN = pb.winnings("banker", coups=2)


@pytest.fixture(autouse=True)
def no_open_figures():
    plt.switch_backend("agg")
    plt.close("all")
    yield
    plt.close("all")


def test_a_plot_is_the_current_figure_of_pyplot():
    figure = WIN.plot()
    assert plt.get_fignums() == [figure.number]
    assert plt.gcf() is figure
    assert figure.get_size_inches().tolist() == [7, 4]


def test_a_plot_draws_on_the_axes_given_and_opens_no_other_figure():
    figure = plt.figure()
    axes = figure.subfigures(1, 2)[0].subplots()
    assert WIN.plot(ax=axes) is figure
    assert len(axes.lines) == 1
    assert len(plt.get_fignums()) == 1


def test_anything_but_one_axes_is_refused():
    _, both = plt.subplots(1, 2)
    with pytest.raises(TypeError, match="ax must be one matplotlib Axes, not ndarray") as caught:
        WIN.plot(ax=both)
    assert caught.value.argument == "ax"


def test_another_thread_gets_a_figure_that_pyplot_does_not_know():
    with ThreadPoolExecutor(1) as pool:
        figure = pool.submit(WIN.plot).result()
    assert plt.get_fignums() == []
    assert figure._repr_png_().startswith(b"\x89PNG")


@pytest.mark.filterwarnings("error")
def test_many_plots_neither_warn_nor_pile_up_nor_close_the_users_figures(tmp_path):
    own = plt.figure()
    with plt.rc_context({"figure.max_open_warning": 3}):
        kept = WIN.plot()
        dropped = weakref.ref(WIN.plot())
        for _ in range(3):
            WIN.plot()
    gc.collect()
    assert len(plt.get_fignums()) == 3
    assert plt.figure(own.number) is own
    assert dropped() is None
    kept.savefig(tmp_path / "kept.png")


def test_a_notebook_that_has_shown_a_figure_finds_it_closed_at_the_end_of_the_cell(monkeypatch):
    monkeypatch.setattr(plt, "get_backend", lambda: "module://matplotlib_inline.backend_inline")
    figure = WIN.plot()
    assert plt.get_fignums() == [figure.number]
    assert figure._repr_mimebundle_(include=None, exclude=None) == {}
    assert plt.get_fignums() == []


def test_a_backend_that_cannot_start_still_gives_a_figure(tmp_path):
    program = "import puntobanco as pb; pb.winnings('tie', coups=2).plot().savefig('win.png')"
    environment = os.environ | {"MPLBACKEND": "module://no_such_backend"}
    subprocess.run([sys.executable, "-c", program], env=environment, cwd=tmp_path, check=True)
    assert (tmp_path / "win.png").read_bytes().startswith(b"\x89PNG")


def test_a_page_and_a_commands_picture_open_no_figure(command, tmp_path):
    assert "<img" in pb.report("dragon7", pb.Rules(decks=1), shoes=10, seed=1).html
    command("roads", "BBPTP", "--out", tmp_path / "board.png")
    assert (tmp_path / "board.png").exists()
    assert plt.get_fignums() == []
