"""The scoreboards."""

import pytest
from hypothesis import example, given, strategies as st

import puntobanco as pb

ROADS = ("bead_plate", "big_road", "big_eye", "small", "cockroach")
LONG = "TBBPTPPBPPBBBBBBBBTTPPPPPPPBPBB"


def places(cells):
    return [(cell.column, cell.row) for cell in cells]


def colours(cells):
    return "".join({"red": "R", "blue": "b"}[cell.mark] for cell in cells)


@pytest.mark.parametrize(
    "results, cells",
    [
        ("", []),
        ("TTT", [(0, 0, "T", 3)]),
        ("TTBT", [(0, 0, "B", 3)]),
        ("BTBP", [(0, 0, "B", 1), (0, 1, "B", 0), (1, 0, "P", 0)]),
        ("PBTTPB", [(0, 0, "P", 0), (1, 0, "B", 2), (2, 0, "P", 0), (3, 0, "B", 0)]),
        ("P" * 30, [(0, row, "P", 0) for row in range(6)] + [(column, 5, "P", 0) for column in range(1, 25)]),
    ],
)
def test_the_big_road(results, cells):
    assert pb.roads(results).big_road == cells


def test_a_shoe_with_two_tails():
    roads = pb.roads(LONG)
    assert places(roads.big_road[13:16]) == [(4, 5), (5, 5), (6, 5)]
    assert places(roads.big_road[20:23]) == [(5, 4), (6, 4), (7, 4)]
    assert {(cell.column, cell.row): cell.ties for cell in roads.big_road if cell.ties} == {
        (0, 0): 1,
        (1, 0): 1,
        (6, 5): 2,
    }
    assert colours(roads.big_eye) == "RbbbbbRbRRRRRbRRRRRRbbRb"
    assert colours(roads.small) == "bRbbRRRRRRbRbRRRRbbbb"
    assert colours(roads.cockroach) == "RRRRbRRRRbbRRRRRbbbR"
    assert roads.bead_plate[:7] == [*((0, row, mark, 0) for row, mark in enumerate("TBBPTP")), (1, 0, "P", 0)]
    assert colours(pb.roads("BBPP").big_eye) == "R"


def test_tails_that_climb_to_the_top_row():
    results = "BBBBBBBPPPPPPBBBBBPPPPBBBPPB"
    assert pb.roads(results).text().splitlines() == [
        "B P B P B P P B",
        "B P B P B B · ·",
        "B P B P P · · ·",
        "B P B B · · · ·",
        "B P P · · · · ·",
        "B B · · · · · ·",
    ]


@given(st.lists(st.tuples(st.sampled_from("BPT"), st.integers(1, 30)), max_size=25))
@example([("BP"[length % 2], length) for length in range(30, 0, -1)])
def test_no_two_cells_share_a_place(runs):
    results = "".join(mark * length for mark, length in runs)
    roads = pb.roads(results)
    for road in ROADS:
        cells = getattr(roads, road)
        assert len(set(places(cells))) == len(cells)
        assert all(0 <= cell.row < 6 for cell in cells)
    assert "".join(cell.mark for cell in roads.big_road) == (results.replace("T", "") or results[:1])
    assert sum(cell.ties for cell in roads.big_road) == results.count("T")


def test_from_coups_and_from_loose_text():
    coups = pb.deal(2, seed=1)
    first = coups[coups.shoe == 0]
    assert pb.roads(first) == pb.roads(", ".join("pbt"[winner] for winner in first.winner))
    for wrong, cause in (coups, "several shoes"), ("BPX", "'X' at position 3"):
        with pytest.raises(ValueError, match=cause):
            pb.roads(wrong)


@pytest.mark.parametrize("results", ["", "TT", LONG, "B" * 80], ids=len)
def test_the_picture_holds_every_cell(results):
    roads = pb.roads(results)
    axes = roads.plot().axes[0]
    circles = [patch.center for patch in axes.patches if hasattr(patch, "radius")]
    legend, ties_only = 3, set(results) == {"T"}
    assert len(set(circles)) == legend + sum(len(getattr(roads, road)) for road in ROADS[:4]) - ties_only
    assert max(x for x, _ in circles) < axes.get_xlim()[1]


def test_the_board_fits_the_axes_that_it_is_given():
    from matplotlib.figure import Figure

    roads = pb.roads("BBPTPB")
    own = roads.plot()
    half = Figure(figsize=own.get_size_inches() / 2)
    assert roads.plot(ax=half.add_axes((0, 0, 1, 1))) is half
    assert [figure.axes[0].texts[0].get_size() for figure in (own, half)] == pytest.approx([16, 8])


def test_the_frame_and_the_notebook():
    roads = pb.roads("BTTPP")
    frame = roads.to_pandas()
    assert list(frame) == ["road", "column", "row", "mark", "ties"]
    assert frame.road.value_counts().to_dict() == {"bead_plate": 5, "big_road": 3, "big_eye": 1}
    assert frame[frame.road == "big_road"].values[:, 1:].tolist() == [[0, 0, "B", 2], [1, 0, "P", 0], [1, 1, "P", 0]]
    assert f"<pre>Big road\n{roads.text()}</pre>" in roads._repr_html_()
