"""One document gives the same figures as text, HTML, a data frame and JSON."""

import json
import math
import subprocess
import sys
from fractions import Fraction

import puntobanco as pb
from puntobanco._render.document import (
    Bullets,
    Column,
    DataTable,
    Document,
    Facts,
    Figure,
    Figures,
    Paragraph,
    Preformatted,
    Section,
    Worded,
    formatted,
    whole,
)
from puntobanco._render.frame import as_frame
from puntobanco._render.html import as_notebook_html, as_page
from puntobanco._render.json import as_json
from puntobanco._render.text import as_text

COLUMNS = [
    Column("bet", "Bet", is_label=True),
    Column("hits", "Hits", whole),
    Column("edge", "Edge", formatted(".1%")),
    Column("exact", None),
]
ROWS = [["banker", 1200, pb.Estimate(0.011, 0.002), Fraction(1, 4)], ["tie", 3, None, math.inf]]


def test_text_shows_what_has_a_title():
    figures = Figures([Figure("coups", "Coups", 1500, whole), Figure("seed", None, 7)])
    document = Document([DataTable(COLUMNS, ROWS, ["Two bets."]), figures, Facts({"engine": "scalar"})])
    assert as_text(document).splitlines() == [
        "Two bets.",
        "",
        "Bet      Hits         Edge",
        "banker  1,200  1.1% ± 0.2%",
        "tie         3            -",
        "",
        "Coups  1,500",
    ]


def test_a_long_table_is_cut_short_for_people_alone():
    document = Document([DataTable(COLUMNS, ROWS, key="bets", most_printed=1)])
    assert as_text(document).splitlines()[2:] == ["and 1 more row"]
    assert len(as_frame(document)) == len(json.loads(as_json(document))["bets"]) == 2


def test_a_frame_has_two_columns_for_an_estimate():
    frame = as_frame(Document([Paragraph(["First."]), Section("Bets", [DataTable(COLUMNS, ROWS)])]))
    assert frame.iloc[0].to_dict() == {"bet": "banker", "hits": 1200, "edge": 0.011, "edge_se": 0.002, "exact": 0.25}
    assert frame.loc[1, ["edge", "edge_se"]].isna().all()


def test_the_shapes_of_a_table_in_json():
    def shaped(shape):
        return json.loads(as_json(Document([DataTable(COLUMNS[:2], ROWS, key="bets", json_shape=shape)])))["bets"]

    assert shaped("rows") == [{"bet": "banker", "hits": 1200}, {"bet": "tie", "hits": 3}]
    assert shaped("columns") == {"bet": ["banker", "tie"], "hits": [1200, 3]}
    assert shaped("named rows") == {"banker": {"hits": 1200}, "tie": {"hits": 3}}


def test_sections_with_one_key_are_a_list_in_json():
    sections = [Section(None, [Facts({"edge": edge})], key="bets") for edge in (Fraction(1, 2), math.nan)]
    assert json.loads(as_json(Document(sections))) == {"bets": [{"edge": 0.5}, {"edge": None}]}


def test_a_users_text_stays_text_in_every_block():
    name = '<script>"\x1b[2J{{ 1 }}'
    blocks = [
        DataTable([Column("bet", name)], [[name]], [name]),
        Figures([Figure("bet", name, name, note=name)], [name], style="headlines"),
        Paragraph([name]),
        Bullets([name]),
        Preformatted(name),
    ]
    document = Document([Section(name, blocks)], name)
    assert as_text(document).count(r'<script>"\x1b[2J{{ 1 }}') == 12
    escaped = r"&lt;script&gt;&#34;\x1b[2J{{ 1 }}"
    assert as_notebook_html(document).count(escaped) == 12
    assert as_page(document).count(escaped) == 13  # its title is in the head too


def test_words_stand_for_a_value_only_before_people():
    columns = [Column("bankroll", "Bankroll", whole), Column("sd", "SD")]
    document = Document([DataTable(columns, [[Worded(None, "too few shoes"), None], [1200, None]], key="rows")])
    assert as_text(document).splitlines()[1:] == ["too few shoes   -", "        1,200   -"]
    assert json.loads(as_json(document))["rows"] == [{"bankroll": None, "sd": None}, {"bankroll": 1200, "sd": None}]
    assert as_frame(document).dtypes.tolist() == [float, float]


def test_printing_a_result_imports_neither_jinja_nor_pandas():
    program = "import sys, puntobanco as pb; str(pb.simulate(9)); print({'jinja2', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
