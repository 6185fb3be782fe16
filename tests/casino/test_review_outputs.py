"""An audit and a review as data frames, in a notebook, as plots and as pickles; and their errors as data."""

import io
import pickle

import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import puntobanco as pb
from wager_logs import RULES, page_of, sheet

FLOOR = """Hand,Winner,Patron,Bet,Amount,Win/Loss
1,P,Ana,Player,50,50
1,P,Bo,Banker,300,-300
2,B,Bo,Banker,300,300
2,B,Bo,Tie,10,-10
"""


def frame(text):
    return pd.read_csv(io.StringIO(text))


def test_an_audits_frame_has_its_tests():
    found = pb.audit(pb.deal(5, seed=1))
    table = found.to_pandas()
    assert list(table) == ["test", "description", "statistic", "p_value"]
    assert table.values.tolist() == [
        [test.name, test.description, test.statistic, test.p_value] for test in found.tests
    ]
    assert (table.statistic.dtype, table.p_value.dtype) == (float, float)


def test_an_audit_in_a_notebook_has_its_verdict_and_keeps_names_as_text():
    log = frame("shoe,winner,player cards,banker cards\n<i>A,P,K 6 A,Q 6\n")
    html = pb.audit(log)._repr_html_()
    assert all(words in html for words in ("<table", "FAILED. 1 violation.", "&lt;i&gt;A", "where the tableau stands"))
    assert "<i>" not in html


def test_a_reviews_frame_has_its_bets_and_no_total():
    found = pb.review(frame(sheet(pb.deal(1, RULES, seed=1), banker=100, dragon7=5)), RULES)
    assert found.to_pandas().to_dict("records") == found.by_bet
    assert found.to_pandas().staked.sum() == found.staked


def test_an_edge_that_is_unknown_is_nan_in_a_frame():
    table = pb.review(frame(FLOOR), bettor="Bo").to_pandas()
    assert table[["bet", "coups", "staked", "won"]].values.tolist() == [["banker", 2, 600, -15], ["tie", 1, 10, -10]]
    assert (table.edge.dtype, table.edge.isna().all()) == (float, True)


def test_a_floors_frame_has_every_bettor_even_where_print_stops():
    wagers = "".join(f"{n},B,P-{n},Banker,100,95\n{n},B,Bo,Player,10,-10\n" for n in range(1, 8))
    many = "".join(f"8,T,Q-{n},Banker,100,0\n" for n in range(50))
    found = pb.review_all(frame(FLOOR.splitlines()[0] + "\n" + wagers + many))
    table = found.to_pandas().set_index("bettor")
    assert list(table.index) == list(found)
    assert table.loc["Bo", ["wagers", "staked", "won", "mispayments"]].tolist() == [7, 70, -70, 0]
    assert "and 8 more rows" in str(found)


def test_a_plot_draws_on_the_users_axes():
    found = pb.review(frame(FLOOR), bettor="Bo")
    figure = Figure()
    other, axes = figure.subplots(2)
    assert found.plot(ax=axes) is figure
    assert axes.lines[-1].get_ydata().tolist() == [0, -300, -25]
    assert (len(other.lines), figure.legends) == (0, [])


def test_pyplot_knows_of_a_plot_but_not_of_a_pages_picture():
    found = pb.review(frame(FLOOR), bettor="Bo")
    pyplot.close("all")
    assert "data:image/svg+xml" in page_of(found)
    assert pyplot.get_fignums() == []
    assert found.plot() is pyplot.gcf()
    pyplot.close("all")


def test_a_pickle_with_mispayments_names_no_private_module():
    found = pb.review_all(frame(FLOOR))
    stored = pickle.dumps(found)
    loaded = pickle.loads(stored)
    assert b"puntobanco._" not in stored
    assert (loaded, str(loaded), loaded["Bo"].mispayments.due.tolist()) == (found, str(found), [285])
    assert page_of(loaded["Bo"]) == page_of(found["Bo"])


@pytest.mark.parametrize(
    "options, kind, argument, remedy",
    [
        ({}, ValueError, "bettor", "Choose one, as in bettor='Ana', or review them all with review_all"),
        ({"bettor": 1.5}, TypeError, "bettor", None),
        ({"bettor": "Bo", "significance": 0.9}, ValueError, "significance", None),
        ({"bettor": "Bo", "bets": {"Tip": None}}, ValueError, "bets", "Correct the name, or take it out of bets"),
    ],
)
def test_a_refusal_has_its_argument_and_remedy(options, kind, argument, remedy):
    with pytest.raises(kind) as raised:
        pb.review(frame(FLOOR), **options)
    assert isinstance(raised.value, pb.Error)
    assert (raised.value.argument, raised.value.remedy) == (argument, remedy)


def test_the_audit_command_names_options_in_its_remedies(command, tmp_path):
    (tmp_path / "twice.txt").write_text("BBPPBBBBPPTT" * 5 + "\n")
    assert "--columns 'coup=…'" in command("audit", "twice.txt", status=2).stderr
