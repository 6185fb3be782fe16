"""Every public result that prints a table also gives a data frame, and shows as a table in a notebook."""

import html
import re
from pathlib import Path

import numpy as np
import pytest

import puntobanco as pb
from every_study import EVERY_STUDY, RIFFLED
from helpers import DRAGON_TAGS
from wager_logs import sheet

MARKUP = "<b>tie & co</b>"
MARKED_UP = pb.Bet(MARKUP, lambda coups: np.where(coups.winner == pb.Winner.TIE, 8, -1))


def wagers():
    Path("wagers.csv").write_text(sheet(pb.deal(2, seed=1), banker=10), "utf-8")
    return pb.read("wagers.csv")


def wagers_of_a_bettor():
    header, *rows = sheet(pb.deal(2, seed=1), banker=10).splitlines()
    Path("floor.csv").write_text("\n".join([f"{header},bettor", *(f"{row},{MARKUP}" for row in rows)]), "utf-8")
    return pb.read("floor.csv")


RESULTS = {
    "Audit": lambda: pb.audit(pb.deal(9, seed=1)),
    "Comparison": lambda: pb.compare([pb.systems.Flat(MARKED_UP)], 70, bankroll=9, coups=20, seed=1),
    "CountStudy": lambda: pb.count(MARKED_UP, DRAGON_TAGS, 70, pb.Rules(decks=1), seed=1),
    "Coups": lambda: pb.deal(1, seed=1),
    "Distribution": lambda: pb.winnings(MARKED_UP, 10),
    "KnownCards": lambda: pb.known_cards(bets=[MARKED_UP]),
    "Odds": pb.exact,
    "ParSheet": lambda: pb.par_sheet([MARKED_UP]),
    "PerfectPlay": lambda: pb.perfect_play(MARKED_UP, 9, seed=1),
    "Play": lambda: EVERY_STUDY["count"](70, seed=1).at(1),
    "Rebate": lambda: pb.rebate(MARKED_UP),
    "Replay": lambda: pb.backtest(pb.systems.Flat(MARKED_UP), 3, bankroll=9, coups=20, seed=1).replay(2),
    "Report": lambda: pb.report("player_pair", shoes=10, seed=1),
    "Result": lambda: pb.simulate(70, bets=[MARKED_UP], seed=1),
    "Review": lambda: pb.review(wagers()),
    "Reviews": lambda: pb.review_all(wagers_of_a_bettor()),
    "Risk": lambda: pb.risk(pb.systems.Flat(MARKED_UP), 70, seed=1),
    "Roads": lambda: pb.roads("BBPTPPB"),
    "Skill": lambda: pb.skill("BBP-BP", "BPPBTP"),
    "Streaks": lambda: pb.streaks(70, seed=1),
    "Tags": lambda: pb.best_tags("tie"),
    "Tracking": lambda: pb.track(RIFFLED, 70, bets=[MARKED_UP], seed=1),
    "Trials": lambda: pb.backtest(pb.systems.Flat(MARKED_UP), 70, bankroll=9, coups=20, seed=1),
}
# The other public classes are values, rows, errors and tools.
NOT_TABLES = {
    *("AuditTest", "Bet", "Cell", "Columns", "Coup", "Error", "Estimate", "PaytableRow", "Rank", "Records"),
    *("Round", "Rules", "ShoeRange", "Stream", "Suit", "Table", "Violation", "Winner"),
}


def test_every_public_class_is_in_one_of_the_two_lists():
    classes = [name for name in pb.__all__ if isinstance(getattr(pb, name), type)]
    assert sorted(classes) == sorted([*RESULTS, *NOT_TABLES])


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_gives_a_frame_and_a_table_in_a_notebook(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = RESULTS[name]()
    assert type(result) is getattr(pb, name)

    frame = result.to_pandas()
    assert len(frame) > 0
    assert all(re.fullmatch("[a-z][a-z0-9_]*", column) for column in frame.columns)
    for column in frame.columns:
        assert not column.endswith("_se") or column.removesuffix("_se") in frame.columns
        assert not any(isinstance(value, pb.Estimate) for value in frame[column])

    shown = result._repr_html_()
    if name == "Report":  # Its page is in an inline frame.
        shown = html.unescape(shown)
    assert ("<pre>" if name == "Roads" else "<table") in shown  # Roads print scoreboards, not a table.
    assert MARKUP not in shown
    assert (html.escape(MARKUP) in shown) == (MARKUP in str(result))
