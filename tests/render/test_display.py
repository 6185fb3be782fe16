"""Tables and messages keep a user's text as text."""

from xml.etree import ElementTree

import numpy as np
import pytest
from rich.cells import cell_len

import puntobanco as pb
from puntobanco._render.document import Column, DataTable, Document
from puntobanco._render.text import as_text
from puntobanco._support.text import _OUR_SIGNS, printable


@pytest.mark.parametrize(
    "text, shown",
    [
        ("a\x1b[2J\n", r"a\x1b[2J\n"),
        ("\u202eeit", r"\u202eeit"),
        ("\ufffe\uffff\ufdd0\U0001ffff\ud800", r"\ufffe\uffff\ufdd0\U0001ffff\ud800"),
        ("Dragón 龍 🐉 \ufffd", "Dragón 龍 🐉 \ufffd"),
    ],
)
def test_what_is_escaped(text, shown):
    assert printable(text) == shown


def test_xml_takes_whatever_is_printable():
    text = printable("".join(chr(code) for code in range(0x10000) if chr(code) not in "<&"))
    assert ElementTree.fromstring(f"<a>{text}</a>").text == text


def test_columns_line_up_whatever_the_script():
    rows = [["龍七", "1"], ["Drago\u0301n", "十二"], ["tie", "± 3"]]
    columns = [Column("bet", "Bet", is_label=True), Column("edge", "Edge")]
    assert as_text(Document([DataTable(columns, rows)])).splitlines() == [
        "Bet     Edge",
        "龍七       1",
        "Drago\u0301n  十二",
        "tie      ± 3",
    ]


def test_our_own_signs_take_one_column():
    assert {cell_len(sign) for sign in _OUR_SIGNS} == {1}


def test_a_result_with_a_chinese_name_lines_up():
    bet = pb.Bet("和局八倍", lambda coups: np.where(coups.winner == pb.Winner.TIE, 8, -1))
    lines = str(pb.simulate(1000, bets=[bet], seed=1)).splitlines()
    rows = [line for line in lines if line.startswith(("Bet", "player", bet.name))]
    assert (len(rows), len(set(map(cell_len, rows)))) == (3, 1)


def test_the_columns_of_watch_line_up(command, tmp_path):
    (tmp_path / "mine.py").write_text("import puntobanco as pb\n", "utf-8")
    with (tmp_path / "mine.py").open("a", encoding="utf-8") as file:
        for number in range(12):
            print(f"b{number} = pb.Bet('龍{number}', lambda c: (c.winner == 2) * 9 - 1)", file=file)
    options = [word for number in range(12) for word in ("--bet", f"mine.py:b{number}")]
    rows = [line for line in command("watch", *options).stdout.splitlines() if "%" in line]
    assert (len(rows), len(set(map(cell_len, rows)))) == (5, 1)
