"""A file that is damaged, or that could be read two ways, is refused with its line and the way to settle it."""

import re
import zipfile

import openpyxl
import pytest

import puntobanco as pb

CODES = {"1": "B", "2": "P", "3": "T"}


@pytest.fixture
def read(tmp_path):
    def save_and_read(content, saved_as="utf-8", **arguments):
        (tmp_path / "shoes.csv").write_bytes(content if isinstance(content, bytes) else content.encode(saved_as))
        return pb.read(tmp_path / "shoes.csv", **arguments)

    return save_and_read


@pytest.mark.parametrize(
    "content, message, arguments, results",
    [
        ("shoe,winner\n1,1\n1,3\n", "line 2.*numeric.*winners=", {"winners": CODES}, ["BT"]),
        ("1221\n3112\n", "line 1.*numeric.*winners=", {"winners": CODES}, ["BPPB", "TBBP"]),
        ("1,2,2\n1,1,3\n", "line 1.*numeric.*winners=", {"winners": {1: "banca", 2: "P", 3: "T"}}, ["BPP", "BBT"]),
        ("seen,at,told\nB,x,B\nP,y,T\n", 'line 1.*columns={"winner": "told"}', {"columns": {"winner": "told"}}, ["BT"]),
        ("Last3,Next\nPPB,B\nPBB,P\n", 'line 1.*"winner": "Next"', {"columns": {"winner": "Next"}}, ["BP"]),
        ("shoe,Next,Last3\n1,B,PPB\n1,P,PBB\n", 'line 1.*"winner": "Next"', {"columns": {"winner": "Next"}}, ["BP"]),
        (
            "Caja;Res.;Key\n7;2;k1\n7;1;k2\n",
            'line 1.*"winner": "Res."',
            {"columns": {"winner": "Res."}, "winners": CODES},
            ["PB"],
        ),
        ("BPPT\nPBEB\n", 'line 2.*winners={"E": "T"}', {"winners": {"E": "T"}}, ["BPPT", "PBTB"]),
        ("BPPB\nJBB\n", 'line 2.*winners={"J": "P"}', {"winners": {"J": "P"}}, ["BPPB", "PBB"]),
        ("shoe,winner\n1,T\n1,B\n1,E\n", "line 4.*skip_other_rows=True", {"skip_other_rows": True}, ["TB"]),
        ("BPPT\nnew dealer\nPB\n", "line 2.*skip_other_rows=True", {"skip_other_rows": True}, ["BPPT", "PB"]),
        ("shoe，day,results\n1,3，BP\n2,3,PB\n", "line 2.*separator='，'", {"separator": "，"}, ["BP", "PB"]),
        ("shoe:winner\n1:B\n2:P\n", "line 1", {"separator": ":"}, ["B", "P"]),
        ("Caja,winner\n1,B\n1,P\n2,P\n2,T\n", 'line 1.*"shoe": "Caja"', {"columns": {"shoe": "Caja"}}, ["BP", "PT"]),
        (
            "Caja,winner\n1,B\n# tea\n1,P\n2,P\n2,T\n",
            'line 1.*"shoe": "Caja"',
            {"columns": {"shoe": "Caja"}},
            ["BP", "PT"],
        ),
        ("result,winner\nP,B\n", "line 1.*both", {"columns": {"winner": "winner"}}, ["B"]),
        ("shoe,coup,winner\n1,1,B\n1,1,P\n", "line 3.*already on line 2", {"columns": {"coup": None}}, ["BP"]),
        ("1 -1 0\n-1 -1\n", "line 1.*numeric.*winners=", {"winners": {1: "B", -1: "P", 0: "T"}}, ["BPT", "PP"]),
        ("7,-1,1\n8,0,-1\n", "line 1.*numeric.*winners=", {"winners": {1: "B", -1: "P", 0: "T"}}, ["PB", "TP"]),
        ("Shoe 7: -1 1\n", "line 1.*numeric.*winners=", {"winners": {1: "B", -1: "P"}}, ["PB"]),
        ("7 -1 1\n8 0 -1\n", "line 1.*numeric.*winners=", {"winners": {1: "B", -1: "P", 0: "T"}}, ["PB", "TP"]),
        ("+--+\n---+\n", "line 1.*winners=", {"winners": {"+": "B", "-": "P"}}, ["BPPB", "PPPB"]),
        ("Shoe,Hand,Won\n1,1,1\n,2,2\n2,1,3\n", 'line 1.*"winner": "Won"', {"winners": CODES}, ["BP", "T"]),
        ("Shoe,Bet,Won\n1,B,P\n1,P,B\n2,B,T\n", 'line 1.*"winner": "Won"', {"columns": {"winner": "Won"}}, ["PB", "T"]),
        ("Sabot,Pick,W\nShoe 1,B,P\nShoe 1,P,B\n", 'line 1.*"winner": "W"', {"columns": {"winner": "W"}}, ["PB"]),
        ("shoe,results\n1,BPB\n2,N/A\n3,BB\n", "line 3.*skip_other_rows", {"skip_other_rows": True}, ["BPB", "BB"]),
        ("1: 1,2,2\n", "line 1.*numeric.*winners=", {"winners": CODES}, ["BPP"]),
        ("shoe,winner\n1,B\n#N/A,P\n", "line 3.*not a shoe's.*columns=", {"columns": {"shoe": None}}, ["BP"]),
        ("shoe,winner\n1,B\n1,rojo\n", "line 3.*'rojo'", {"winners": {"Rojo": "B"}}, ["BB"]),
    ],
)
def test_what_is_ambiguous_names_the_argument_that_settles_it(read, content, message, arguments, results):
    with pytest.raises(ValueError, match=f"shoes.csv, {message}"):
        read(content)
    assert read(content, **arguments).results == results


def test_numeric_winners_that_could_be_shoe_numbers(read):
    for content in "1,2,2\n2,1,3\n", "1,2,2\n3,1,3\n", "12,2,2,1\n", "1 22131\n":
        with pytest.raises(ValueError, match="line 1.*numbered=True or numbered=False"):
            read(content, winners=CODES)
    assert read("1,2,2\n2,1,3\n", winners=CODES, numbered=False).results == ["BPP", "PBT"]
    assert read("1221\n1222\n", winners=CODES).results == ["BPPB", "BPPP"]
    assert read("1,2,2\n2,1,3\n", winners=CODES, numbered=True).results == ["PP", "BT"]


@pytest.mark.parametrize(
    "content, message",
    [
        ("", "empty"),
        ("shoe,winner\n", "line 1.*no coups"),
        ("BPPXBP\nBBP\n", "line 1.*not a winner"),
        ("Punto,Banka,Banca\nBanca,Punto\n", "line 1.*'Banka'"),
        ("Saturday evening: BPPB\nBBP\n", "line 1.*not a winner"),
        ("#REF!,B,P,P,B\n2,B,P\n", "line 1.*not a winner"),
        ("Shoe 1,Shoe 2\nB,P\nP,P\nT,B\n", "line 1.*a column or a line"),
        ("Hand,Mon,Tue,Wed,Thu\n1,B,P,B,B\n2,P,P,B,B\n", "line 1.*a column or a line"),
        ("Casino Madrid,Table 3,March\nShoe 1,Shoe 2\nB,P\nP,P\n", "line 2.*a column or a line"),
        ("Shoe 1,Shoe 2,Shoe 3\nB,P,B\nP,P,B\nB,T\n", "line 1.*a column or a line"),
        ("Shoe 1\nB\nP\n=\nB\n", "line 4.*not a winner"),
        ("Mon,Tue,Wed\nB,P,B\nP,P,B\n", "line 1.*a column or a line"),
        ("shoe,winner\n1,BP\n1,B\n1,P\n1,P\n", "line 2.*not one winner"),
        ("Banker,Player,Tie\nB,,\n,P,\n", "line 1.*known as the winner"),
        ("1 BPPB\nBPP\n2 BBB\n", "line 2.*no shoe number"),
        ("shoe,coup,winner\n1,1,BP\n1,2,PP\n", "line 2.*not one winner"),
        ("shoe,results\n1,BPP\n2,/\n3,BB\n", "line 3.*no results"),
        ("shoe,results\n1,BPP\n,PB\n", "line 3.*no shoe"),
        ("shoe,results,note\n1,BP,PP,PB\n", "line 2.*4 cells"),
        ("Shoe 1\n4,0,6,0,3,6,0,9,B\nShoe 2,8,0,-,0,6,8,6,P\n", "line 3.*nine fields"),
        ("×¯ÏÐ\n", "line 1.*encoding="),
        ("BBP\nTotal 3\n", "line 2"),
        ("Shoe 1\nBP\nShoe 2\nShoe 3\nPP\n", "line 3.*shoe 2 has no coups"),
        ("Shoe 1\nShoe 2\n8,0,-,0,6,-,8,6,P\n", "line 1.*shoe 1 has no coups"),
        ("shoe,coup,winner\n1,1,B\n1,,P\n", "line 3.*the coup has no number"),
        ("shoe,winner\n,B\n1,P\n", "line 2.*the first coup has no shoe"),
        ("coup,winner\n1,B\n2,B\n3,P\n2,P\n", "line 5.*go back to 2"),
        ("winner,player cards,other\nB,2 3,4 5\n", 'line 1.*only one hand.*"banker_cards"'),
        ("player cards,banker cards\n-,-\n", "no winners, cards or totals"),
        ("PPB,B\nBPB,P\nBBB,P\nPBP,B\n", "line 1.*a pattern and the result that followed"),
        ("id,day,sequence\n1,Monday,lost\n2,Monday,BPP\n3,Monday,PBB\n", "line 2.*'lost'"),
        ("shoe,winner\n1,B\n1,P\0x\n", "line 3.*not a winner"),
        ('// log\n{"winner": "B"}\n', "damaged JSON"),
        ("['BPTBB', 'PPBPB']\n", "line 1.*a list of shoes"),
        ("bet,result\nBanker,won\nPlayer,lost\n", "line 1.*'won'"),
        ("at,bet,key\n8,Banker,k1\n9,Player,k2\n", 'line 1.*"winner": "…"'),
        ("table,code\n" + "B,x\n" * 9, 'line 1.*"winner": "…"'),
        ("B\nP\nT\n", "unclear whether a line is a coup or a shoe"),
        ("B,P,P\nshoe,winner\n1,B\n", "line 1.*above the header"),
        ("shoe,winner\n1,B\n1,\n", "line 3.*no winner"),
        ("shoe,winner\n1,B\n1,BP\n", "line 3.*not one winner"),
        ("shoe,winner\n1,B\n2,P\n1,P\n", "line 4.*appears again"),
        ("winner，day，shoe\nB，2,5，1\nP，3，1\n", "line 2.*4 cells"),
        ("shoe,winner\n1,B\n1,P,1,B\n", "line 3.*4 cells"),
        ('shoe,winner,note\n1,B,"oops\n1,P,x\n1,P,x\n', "line 2.*quotation"),
        ('shoe,winner,note\n1,B,"oops\n1,P,x\n', "line 2.*quotation"),
        ("winner,player cards,banker cards\nB,2 3,4 Z\n", "line 2.*'z'.*not a card"),
        ("winner,player cards,banker cards\nB,2 4,4 4\nP,,\n", "line 3.*missing"),
        ("Shoe 1\n4,0,6,0,3,6,0,9,B\n8,0,-,0,6,8,6,P\n", "line 3.*nine fields"),
        (b"PK\x03\x04 cut short", "not a workbook"),
        (b"PAR1 cut short", "damaged Parquet"),
        (bytes(range(256)) * 9, "shoes.csv"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_no_row_is_dropped_or_guessed_at(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_a_named_encoding(read):
    assert read("庄闲和\n", "gb18030", encoding="gb18030").results == ["BPT"]
    with pytest.raises(ValueError, match="encoding="):
        read("庄闲和\n", "gb18030", encoding="utf-8")


def test_a_workbook_that_has_lost_its_sheets(tmp_path):
    openpyxl.Workbook().save(tmp_path / "whole.xlsx")
    with zipfile.ZipFile(tmp_path / "whole.xlsx") as whole, zipfile.ZipFile(tmp_path / "bare.xlsx", "w") as bare:
        for name in whole.namelist():
            bare.writestr(name, re.sub(rb"<sheet .*?>", b"", whole.read(name)))
    with pytest.raises(ValueError, match="no sheets"):
        pb.read(tmp_path / "bare.xlsx")


def test_past_the_size_limit(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(10**9 + 1)
    with pytest.raises(ValueError, match="limit of 1 GB"):
        pb.read(tmp_path / "huge.txt")
