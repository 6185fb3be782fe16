"""Histories as programs export them: JSON, workbooks and Parquet, and what each may cost."""

import json
import lzma
import struct
import sys
import zipfile

import numpy as np
import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

import puntobanco as pb
from helpers import DATA

COUPS = pb.deal(3, seed=16)
SHOES = [list(COUPS[COUPS.shoe == shoe]) for shoe in range(3)]
RESULTS = ["".join("PBT"[coup.winner] for coup in shoe) for shoe in SHOES]
RANKS, SUITS = ["A", *map(str, range(2, 11)), "J", "Q", "K"], ["clubs", "diamonds", "hearts", "spades"]
SIDES = "player", "banker"


def word(coup):
    return coup.winner.name.title()


def cards(coup, side, write=lambda rank, suit: rank + suit[0]):
    return [write(RANKS[card // 4], SUITS[card % 4]) for card in getattr(coup, f"{side}_cards") if card != 255]


def values(coup, side):
    return ["" if value < 0 else value for value in getattr(coup, f"{side}_values")]


def table(header, row, separator=","):
    return "\n".join([header, *(separator.join(map(str, row(coup))) for coup in COUPS)])


def nested_hands(coup):
    return {
        f"{side}Hand": {
            "cards": cards(coup, side, lambda rank, suit: {"suit": suit, "rank": rank, "value": 0}),
            "total": getattr(coup, f"{side}_total"),
        }
        for side in SIDES
    }


# With "cards" in its name, a layout must give every card too.
LAYOUTS = {
    "flat JSON": json.dumps([{"shoe": c.shoe, "round": c.coup + 1, "winner": word(c)} for c in COUPS], indent=1),
    "JSON under a key, cards as lists": json.dumps(
        {
            "result": "ok",
            "data": [
                {"shoeId": c.shoe, "outcome": word(c).upper(), **{f"{s}Cards": cards(c, s) for s in SIDES}}
                for c in COUPS
            ],
        }
    ),
    "JSON under each shoe, cards as objects": json.dumps(
        {
            "game": "baccarat",
            "shoes": [
                {"id": n, "rounds": [{"number": c.coup, **nested_hands(c), "winner": word(c)} for c in shoe]}
                for n, shoe in enumerate(SHOES)
            ],
        }
    ),
    "JSON Lines with bets, cards in words": "\n".join(
        json.dumps(
            {
                "shoe": {"id": f"s{c.shoe}"},
                "result": f"{word(c).lower()}_win",
                **{side: cards(c, side, "{} of {}".format) for side in SIDES},
                "bets": [{"side": "banker", "result": "lost"}] * (c.coup % 3),
            }
        )
        for c in COUPS
    ),
    "JSON lists of coups": json.dumps([[{"won_by": word(c), "at": c.coup} for c in shoe] for shoe in SHOES]),
    "JSON strings": json.dumps(RESULTS),
    "wrapped header, cards": table(
        '\ufeff局,player,"player\ncards",banker,"banker\ncards",winner',
        lambda c: [c.coup + 1, *(x for s in SIDES for x in (0, f'"{",".join(cards(c, s))}"')), "閒莊和"[c.winner]],
    ),
    "short headers": table(
        "shoe number,pcard1,pcard2,pcard3,bcard1,bcard2,bcard3,outcome",
        lambda c: [c.shoe, *values(c, "player"), *values(c, "banker"), f"{word(c).lower()} win"],
    ),
    "exclamations": table("Game,Outcome", lambda c: [c.coup + 1, f"{word(c)} wins!"]),
    "unknown names": table("stamp,shoe_no,game_outcome,key", lambda c: ["10:01", c.shoe, word(c), f"k{c.coup}"]),
    "a data frame's lists of cards": table(
        ",Shoe,Player Hand,Banker Hand,Winner",
        lambda c: [c.coup, c.shoe, *(f'"{cards(c, side)}"' for side in SIDES), word(c)],
    ),
    "end markers": "\n".join(",".join(shoe + "E") for shoe in RESULTS),
    "a legend": "\n".join(["B P T", *RESULTS]),
    "a named sequence": "\n".join(["id\tday\tsequence", *(f"{n}\tMonday\t{shoe}" for n, shoe in enumerate(RESULTS))]),
    "event rows": table("event,shoe,winner\nopen,0,", lambda c: ["", c.shoe, word(c)]),
    "numeric codes": table("shoe;hand;result", lambda c: [c.shoe, c.coup, int(c.winner)], ";"),
}
ARGUMENTS = {"event rows": {"skip_other_rows": True}, "numeric codes": {"winners": {0: "P", 1: "B", 2: "T"}}}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "shoes"


def read(path, document, **arguments):
    path.write_text(document if isinstance(document, str) else json.dumps(document), "utf-8")
    return pb.read(path, **arguments)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_sixteen_layouts(path, layout):
    for argument in ARGUMENTS.get(layout, {}):
        with pytest.raises(ValueError, match=f"{argument}="):
            read(path, LAYOUTS[layout])
    records = read(path, LAYOUTS[layout], **ARGUMENTS.get(layout, {}))
    assert records.results == RESULTS
    assert not pb.audit(records).violations
    if "cards" in layout:
        assert np.array_equal(records.coups.banker_cards, COUPS.banker_cards)


@pytest.mark.parametrize(
    "document",
    [
        ["BPT", "PP"],
        {"results": ["BPT", "PP"]},
        [["B", "P", "T"], ["Player", "Player"]],
        '["B", "P", "T"]\n["P", "P"]\n',
        {"Shoe 10": ["P", "P"], "Shoe 9": ["B", "P", "T"]},
        [{"shoe": 4, "results": ["B", "P", "T"]}, {"shoe": 5, "results": "PP"}],
        {"shoe": [1, 1, 1, 2, 2], "winner": [*"BPTPP"]},
        {"shoe": dict(enumerate([1, 1, 1, 2, 2])), "winner": dict(enumerate("BPTPP"))},
        {"seats": [{"bet": "P"}], "games": [{"hands": [{"winner": w} for w in shoe]} for shoe in ("BPT", "PP")]},
        [
            {"shoe": 1, "winner": "B"},
            {"winner": "P", "shoe": 1.0, "at": None},
            {"shoe": 1, "winner": "T", "x": {"y": 1}},
        ]
        + [{"shoe": 2, "winner": "P"}] * 2,
        [{"shoe": n, "hands": [{"winner": w} for w in shoe]} for n, shoe in enumerate(("BPT", "PP"))],
        "[Table 3]\n[B, P, T]\n[P, P]\n",
    ],
    ids=lambda value: str(value)[:30],
)
def test_shapes_of_json(path, document):
    assert read(path, document).results == ["BPT", "PP"]


@pytest.mark.parametrize(
    "document, message",
    [
        ('[{"winner": "B"},\n{"winner": ', "damaged JSON.*line 2 column"),
        ('["BPT", "PP"', "damaged JSON"),
        ('{"winner": "B", "winner": "P"}', "a key is repeated"),
        ([{"winner": "B"}, {"winner": None, "at": 2}], "record 2.*no winner"),
        ([{"winner": "B"}, {"winner": None}, {"winner": "P"}], "record 2.*no winner"),
        ([{"winner": "B"}, {"winner": True}], "record 2.*not a winner"),
        ([{"shoe": 1, "coup": 1, "winner": "B"}] * 2, "record 2.*already on record 1"),
        ([{"winner": "B"}, {"winner": "P"}, {"winner": "line 7"}], "record 3: 'line 7'"),
        ({"results": ["B", None, "P"]}, "'null' in 'B,null,P' is not a winner"),
        ({"monday": {"results": "BP"}, "tuesday": {"results": "PP"}}, "both 'monday.results' and 'tuesday.results'"),
        ({"all": [{"winner": "B"}], "latest": [{"winner": "B"}]}, "both 'all' and 'latest'"),
        ("[" * 33 + '"BP"' + "]" * 33, "limit of 32 levels"),
        ("[" * 10**6, "limit of 32 levels"),
        ([{"winner": "B", f"k{n}": 1} for n in range(2000)], "limit of 1,000"),
        ([], "no winner"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_json_that_is_refused(path, document, message):
    with pytest.raises(ValueError, match=message):
        read(path, document)


@pytest.mark.parametrize(
    "extra", [{"hands": [{"who": "player"}, {"who": "banker"}]}, {"hand": ["As", "Kd"]}, {"road": [["P"], ["B", "B"]]}]
)
def test_a_coups_own_lists_are_no_coups(path, extra):
    assert read(path, [{"res": winner, **extra} for winner in "BPT"], columns={"coup": None}).results == ["BPT"]


def test_json_at_the_limit_and_by_its_own_names(path):
    assert read(path, ["BPT", "P"]).results == ["BPT", "P"]
    assert read(path, "[" * 32 + '"BP"' + "]" * 32).results == ["BP"]
    document = {"log": [{"box": 7, "r": {"code": 2}}, {"box": 8, "r": {"code": 1}}]}
    records = read(path, document, columns={"shoe": "log.box", "winner": "log.r.code"}, winners={1: "B", 2: "P"})
    assert (records.shoes, records.results) == ([7, 8], ["P", "B"])


def save_workbook(path, rows, **cells):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for name, value in cells.items():
        book.active[name] = value
    book.save(path)
    return book


@pytest.mark.parametrize("cell, value", [("A3", "#REF!"), ("B3", "#N/A"), ("A3", "=A2+1"), ("B3", "=C3")])
def test_a_cell_with_no_value_is_no_blank(path, cell, value):
    rows = [["shoe", "winner", "note"], [1, "B", "#DIV/0!"], [2, "P", "=1+1"]]
    save_workbook(path, rows)
    assert pb.read(path).results == ["B", "P"]
    save_workbook(path, rows, **{cell: value})
    with pytest.raises(ValueError, match="line 3: '#"):
        pb.read(path, skip_other_rows=True)


def test_a_formula_with_a_value_is_read(path, tmp_path):
    save_workbook(
        tmp_path / "plain", [[], [None, "shoe", "winner"], [None, 1, "B"], [None, "=X", "=Y"], [None, 1, "x"]]
    )
    with zipfile.ZipFile(tmp_path / "plain") as plain, zipfile.ZipFile(path, "w") as worked_out:
        for name in plain.namelist():
            xml = plain.read(name).replace(b"<v />", b"<v/>").replace(b"<v></v>", b"<v/>")
            xml = xml.replace(b"><f>X</f><v/>", b' t="str"><f>X</f><v></v>')
            worked_out.writestr(name, xml.replace(b"><f>Y</f><v/>", b' t="str"><f>Y</f><v>P</v>'))
    records = pb.read(path, skip_other_rows=True)
    assert (records.results, records.notes) == (["BP"], ["line 5 is skipped as no coup: '1 x'"])


def test_an_error_or_a_stray_cell_in_an_open_document_sheet(path):
    def row(*cells):
        written = (f"<table:table-cell {kind}><text:p>{text}</text:p></table:table-cell>" for kind, text in cells)
        return f"<table:table-row>{''.join(written)}</table:table-row>"

    text = 'office:value-type="string" calcext:value-type="string"'
    formula = 'table:formula="of:=1" office:value-type="float" office:value="1"'
    error = 'table:formula="of:=#REF!" office:value-type="string" office:string-value="" calcext:value-type="error"'
    rows = row((text, "shoe"), (text, "winner")) + row((formula, 1), (text, "B")) + row((error, "#REF!"), (text, "P"))
    gap = '<table:table-row table:number-rows-repeated="999999"><table:table-cell/></table:table-row>'
    stray = row(('table:number-columns-repeated="9"', ""), (text, " "))
    for content, message in (rows + gap, "line 3: '#ERROR!'"), (rows + gap + stray, "row 1,000,003 and column 10,"):
        with zipfile.ZipFile(path, "w") as book:
            book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
            book.writestr(
                "content.xml", f'<office:body><table:table table:name="a">{content}</table:table></office:body>'
            )
        with pytest.raises(ValueError, match=message):
            pb.read(path)


def save_binary_workbook(path, rows):
    """`rows` are by number from 0, and hold their cells by column. None is the error #REF!."""

    def record(kind, body=b""):
        return bytes([kind, len(body)] if kind < 128 else [kind & 127 | 128, kind >> 7, len(body)]) + body

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    sheet = record(129) + record(148, bytes(16)) + record(145)
    for row, cells in rows.items():
        sheet += record(0, struct.pack("<I13x", row))
        for column, text in cells.items():
            place = struct.pack("<I4x", column)
            sheet += record(3, place + b"\x17") if text is None else record(6, place + wide(text))
    with zipfile.ZipFile(path, "w") as book:
        link = '<Relationships><Relationship Id="r" Target="{}" Type="{}"/></Relationships>'
        kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
        book.writestr("_rels/.rels", link.format("xl/workbook.bin", f"{kinds}officeDocument"))
        book.writestr("xl/_rels/workbook.bin.rels", link.format("worksheets/sheet1.bin", f"{kinds}worksheet"))
        book.writestr("xl/workbook.bin", record(156, bytes(8) + wide("r") + wide("a")) + record(144) + record(132))
        book.writestr("xl/worksheets/sheet1.bin", sheet + record(146))


def test_an_error_or_a_stray_cell_in_a_binary_workbook(path):
    rows = {0: {0: "shoe", 1: "winner", 2: "note"}, 1: {0: "1", 1: "B", 2: None}, 2: {0: "2", 1: "P"}}
    save_binary_workbook(path, rows)
    assert pb.read(path).results == ["B", "P"]
    for more, message in (
        ({3: {0: None, 1: "T"}}, "line 4: '#ERROR!'"),
        ({999_999: {9: " "}}, "1,000,000 and column 10,"),
    ):
        save_binary_workbook(path, rows | more)
        with pytest.raises(ValueError, match=message):
            pb.read(path)


def test_an_old_workbook(path):
    """It has a date for a title, then two shoes, of which the second is named by an error, and a space in IV65536."""
    path.write_bytes(lzma.decompress((DATA / "shoes.xls.xz").read_bytes()))
    with pytest.raises(ValueError, match="line 5: '#ERROR!' is not a shoe's"):
        pb.read(path)
    records = pb.read(path, columns={"shoe": None})
    assert (records.results, records.notes[0]) == (["BPT"], "line 1 is skipped as a title: '2024-03-01'")
    path.write_bytes(path.read_bytes()[:600])
    with pytest.raises(ValueError, match="not a workbook"):
        pb.read(path)


def save_parquet(path, names, *columns, **options):
    pyarrow.parquet.write_table(pyarrow.table(list(map(pyarrow.array, columns)), names), path, **options)


def test_parquet_cells_are_what_they_hold(path):
    save_parquet(path, ["shoe", "results"], ["Año".encode(), b"2"], [b"PPT", b"BP"])
    assert (pb.read(path).shoes, pb.read(path).results) == (["Año", 2], ["PPT", "BP"])
    save_parquet(path, ["shoe", "results"], [b"1", b"\xff"], [b"PPT", b"BP"])
    with pytest.raises(ValueError, match="line 3: '#BYTES!'"):
        pb.read(path)
    save_parquet(path, ["note", "note", "shoe", "winner"], ["P", "P"], [1, 1], [1, 2], ["B", "T"])
    assert pb.read(path).results == ["B", "T"]
    save_parquet(path, ["winner", "winner"], ["P", "P"], ["B", "T"])
    with pytest.raises(ValueError, match="both 'winner' and 'winner'"):
        pb.read(path)
    save_parquet(path, ["res", "player_cards", "banker_cards"], ["P"], [["As", "8h", None]], [["Kd", "2c"]])
    assert pb.read(path).coups[0] == pb.coup("As 8h Kd 2c")
    save_parquet(path, ["res"], [*"BPT"], use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY")
    assert pb.read(path).results == ["BPT"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak of memory from /proc")
def test_cost_follows_the_cells_that_hold_something(tmp_path, script):
    rows = [["winner"], *"BPTBBPPB"]
    for cell in "CQ1048576", "XFD1048576", "XFD9", "A1048576":
        book = save_workbook(tmp_path / cell, map(list, rows), **{cell: " "})
    book.active["XFD9"] = " "
    book.create_sheet("good").append(["BPP"])
    book.save(tmp_path / "other")
    note = pyarrow.DictionaryArray.from_arrays([0] * 2000, ["x" * 10**6])
    for name, columns in ("sought", ["winner"]), ("unused", ["winner", "shoe"]):
        cells = [["B"] * 2000, [1] * 2000][: len(columns)]
        save_parquet(
            tmp_path / name, [*columns, "note"], *cells, note, store_schema=False, dictionary_pagesize_limit=10**7
        )
    (tmp_path / "wide").write_text("winner" + "".join(f",'n{n}" for n in range(10_000)) + "\nB" * 20_000)
    source = """
import re, puntobanco as pb
for name in "CQ1048576", "XFD1048576", "XFD9", "A1048576", "other", "sought", "unused", "wide":
    try:
        print(len(pb.read(name, sheet="good" if name == "other" else None).results[0]))
    except ValueError as error:
        print(re.search("row 1,048,576 and column ([0-9,]+),", str(error))[1])
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
    *found, kilobytes = script(source).split()
    assert found == ["95", "16,384", "8", "8", "3", "2000", "2000", "20000"]
    assert int(kilobytes) < 500_000
