"""Odds, known cards, tags and paytables as text, data frames and JSON."""

import json
from fractions import Fraction

import pytest

import puntobanco as pb
from puntobanco._odds.paytable import PAYOUTS_ONLY, WITHOUT_COMBINATIONS, paytable_blocks, paytable_values
from puntobanco._render.document import Document
from puntobanco._render.frame import as_frame
from puntobanco._render.json import as_json
from puntobanco._render.text import as_text


def test_the_frame_of_odds():
    odds = pb.exact(removed="5 5 K")
    frame = odds.to_pandas()
    assert list(frame) == ["bet", "probability", "house_edge", "std"]
    assert frame.to_numpy().tolist() == [
        [bet, float(odds.probability(bet)), float(odds.house_edge(bet)), odds.std(bet)]
        for bet in ("player", "banker", "tie")
    ]
    assert f"{float(odds.house_edge('tie')):.4%}" in odds._repr_html_()


def test_the_frame_of_known_cards_has_the_rows_that_are_not_printed():
    known = pb.known_cards([1, 2, 3], ["A", "2", "3", "4", "5", "6"], ["player"])
    frame = known.to_pandas()
    assert {name: frame[name].tolist() for name in frame} == {name: list(known.table[name]) for name in known.table}
    assert len(frame) == 7**3
    assert (frame["chance"] * frame["advantage"]).sum() == pytest.approx(float(known.edge))
    assert str(known).endswith("and 87 more rows")


def test_sitting_out_prints_as_dashes():
    *_, sits_out = str(pb.known_cards(groups=["9"], bets=["player"])).splitlines()
    assert sits_out.split()[-3:] == ["-", "92.3077%", "-"]


def test_tags_print_as_a_table_and_become_a_frame():
    tags = pb.best_tags("dragon7")
    assert tags.to_pandas().to_dict("list") == {
        "card": [*"A23456789", "10 J Q K"],
        "tag": [0, 0, 0, -1, -1, -1, -1, 2, 2, 0],
    }
    assert "0.964" in str(tags)
    assert str(tags).splitlines()[-2].split() == ["9", "+2"]

    kings = pb.Bet("kings", lambda c: 1.0 * (c.player_ranks[:, 0] == pb.Rank.KING), "opening")
    assert pb.best_tags(kings, level=12).to_pandas()["tag"].tolist() == [1] * 12 + [-12]


ROWS = pb.exact(remaining="A 2 3 4 5 6").events("lucky6")


def test_a_paytable_has_its_total_only_for_people():
    document = Document(paytable_blocks(ROWS, key="events"), frame=[paytable_values(ROWS)])
    edge = pb.exact(remaining="A 2 3 4 5 6").house_edge("lucky6")
    assert as_text(document).splitlines()[-1].split() == ["Total", "720", "1.0000000000", f"{float(-edge):+.8f}"]
    events = json.loads(as_json(document))["events"]
    assert [event["combinations"] for event in events] == [str(row.combinations) for row in ROWS]
    assert as_frame(document)["payout"].tolist() == [20, 12, -1]
    assert as_frame(document)["combinations"].sum() == 720


def test_a_long_paytable_sums_the_rows_that_it_leaves_out():
    text = as_text(Document(paytable_blocks(ROWS, PAYOUTS_ONLY, most_printed=1)))
    assert text.splitlines()[2].split()[:4] == ["2", "more", "rows", f"{float(1 - ROWS[0].probability):.10f}"]


def test_an_event_that_cannot_occur_is_never():
    rows = pb.exact(remaining="K K K K K K").events("dragon7")
    assert rows[0].probability == Fraction(0)
    assert "never" in as_text(Document(paytable_blocks(rows, WITHOUT_COMBINATIONS))).splitlines()[1]


@pytest.mark.parametrize(
    "call, argument, remedy",
    [
        (lambda: pb.exact(given="A 2 3 4 5 6 7"), "given", "Put the rest in removed=."),
        (lambda: pb.exact(removed="5h " * 9), "removed", None),
        (lambda: pb.exact().std(pb.bets.tie), "bet", "Call it: bets.tie()."),
        (lambda: pb.known_cards(groups=[[6]]), "groups", 'Write cards as "6 7 8 9".'),
        (lambda: pb.bets.lucky6(pays=[3]), "pays", None),
    ],
)
def test_a_refusal_names_its_argument_and_its_remedy(call, argument, remedy):
    with pytest.raises(pb.Error) as raised:
        call()
    assert (raised.value.argument, raised.value.remedy) == (argument, remedy)
