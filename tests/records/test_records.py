"""Reading histories of shoes. The files are written here, from dealt shoes, in the layouts that people keep."""

import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

import puntobanco as pb

COUPS = pb.deal(2, "las_vegas", seed=11)
RESULTS = ["".join("PBT"[winner] for winner in COUPS.winner[COUPS.shoe == shoe]) for shoe in (0, 1)]
RANKS = ["A", *map(str, range(2, 11)), "J", "Q", "K"]


def hand(cards, suits="cdhs", between=" "):
    return between.join(RANKS[card // 4] + (suits[card % 4] if suits else "") for card in cards if card != 255)


def english():
    header = ["shoe_id", "hand_number", "winner", "player_cards", "banker_cards", "player_total", "banker_total"]
    return [header] + [
        [
            c.shoe + 1,
            c.coup + 1,
            c.winner.name.lower(),
            hand(c.player_cards, between="|"),
            hand(c.banker_cards, between="|"),
            c.player_total,
            c.banker_total,
        ]
        for c in COUPS
    ]


def spanish():
    rows = [
        ["Sala Príncipe, mesa 2: Punto y Banca", "", "", "", ""],
        [""] * 5,
        ["Sabot", "Jugada", "Ganador", "Cartas punto", "Cartas banca"],
    ]
    winners = ["Punto", "BANCA", "empate"]
    return rows + [
        [c.shoe + 1, c.coup + 1, winners[c.winner], hand(c.player_cards, ""), hand(c.banker_cards, "")] for c in COUPS
    ]


def blocks():
    rows = []
    for c in COUPS:
        values = ["-" if value < 0 else value for value in c.player_values + c.banker_values]
        if c.coup == 0:
            rows.append([f"Shoe number {c.shoe + 1}"])
        rows.append([*values, c.player_total, c.banker_total, "PBT"[c.winner]])
    return rows


def spelt(words):
    return [[words["BPT".index(result)] for result in shoe] for shoe in RESULTS]


LAYOUTS = {
    "plain": [[shoe] for shoe in RESULTS],
    "numbered": [[number, *shoe.lower()] for number, shoe in enumerate(RESULTS, start=1)],
    "chinese": spelt("庄闲和"),
    "traditional": spelt("莊閒和"),
    "words": spelt(["Banca", "Punto", "Empate"]),
    "a shoe a row": [
        ["Shoe", "Date", "Results"],
        *([number, "2024-03-01", shoe] for number, shoe in enumerate(RESULTS)),
    ],
    "headed lines": [row for n, shoe in enumerate(RESULTS) for row in ([f"Sabot {n}:"], [shoe[:40]], [shoe[40:]])],
    "english": english(),
    "spanish": spanish(),
    "blocks": blocks(),
}
TAKEN_AS = dict.fromkeys(LAYOUTS, "a shoe a line") | {
    "a shoe a row": "a shoe a row",
    "headed lines": "shoes under headings",
    "english": "a coup a row",
    "spanish": "a coup a row",
    "blocks": "blocks of card values",
}


def text(rows, separator=",", end="\n"):
    return "".join(
        separator.join(f'"{cell}"' if separator in str(cell) else str(cell) for cell in row) + end for row in rows
    )


@pytest.fixture
def read(tmp_path):
    def save_and_read(content, saved_as="utf-8", **arguments):
        content = content if isinstance(content, str | bytes) else text(content)
        (tmp_path / "shoes.csv").write_bytes(content if isinstance(content, bytes) else content.encode(saved_as))
        return pb.read(tmp_path / "shoes.csv", **arguments)

    return save_and_read


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_as_people_save_it(read, layout):
    rows = LAYOUTS[layout]
    local = {"chinese": "gb18030", "traditional": "big5"}.get(layout, "cp1252")
    for content, encoding in [
        (text(rows), "utf-8"),
        (text(rows).rstrip(), "utf-8-sig"),
        (text(rows, ";", "\r\n"), local),
        (text(rows, "\t", "\r\n"), "utf-16"),
        (text(rows, "，", "\r"), "utf-8"),
        (text(rows, " ; ", "  \n\n;;\n"), "utf-8"),
        (text([["Saturday evening"], [], *rows]), "utf-8"),
        (text([["", *row] for row in rows]), "utf-8"),
    ]:
        is_double_byte = encoding in ("gb18030", "big5")  # which three different characters do not identify
        records = read(content, encoding, **({"encoding": encoding} if is_double_byte else {}))
        assert (records.results, records.layout) == (RESULTS, TAKEN_AS[layout]), (content[:80], encoding)
        assert content.encode(encoding).decode(records.encoding) == content


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_in_a_workbook(tmp_path, layout):
    book = openpyxl.Workbook()
    book.create_sheet("Empty")
    for row in LAYOUTS[layout]:
        book.active.append(row)
    book.save(tmp_path / "shoes.xlsx")
    assert pb.read(tmp_path / "shoes.xlsx").results == RESULTS
    book["Empty"].append(["BBP"])
    book.save(tmp_path / "shoes.xlsx")
    assert pb.read(tmp_path / "shoes.xlsx", sheet="Empty").results == ["BBP"]
    with pytest.raises(ValueError, match="sheet='Sheet'"):
        pb.read(tmp_path / "shoes.xlsx")


def test_what_is_known_of_the_cards(read):
    assert read(LAYOUTS["plain"]).coups is None
    whole, ranks, values = (read(LAYOUTS[layout]).coups for layout in ("english", "spanish", "blocks"))
    for coups, known, unknown in (
        (whole, "banker_cards", []),
        (ranks, "player_pair", ["player_suits"]),
        (values, "player_values", ["player_pair", "banker_ranks"]),
    ):
        for column in (known, "winner", "natural", "coup"):
            assert np.array_equal(getattr(coups, column), getattr(COUPS, column))
        for column in unknown:
            with pytest.raises(ValueError, match="unknown"):
                getattr(coups, column)
    with pytest.raises(ValueError, match="'player_pair' cannot be paid"):
        pb.bets.player_pair().pays(values)


def test_other_arrangements_of_a_table(read, tmp_path):
    header, *rows = english()
    assert read([[*row[::-1], "x, y"] for row in (header, *rows)]).results == RESULTS
    assert read([header, *rows[::-1]]).results == RESULTS[::-1]
    assert read([header, *rows[:50], header, *rows[50:]]).results == RESULTS
    assert read([header, *([row[0] if row[1] == 1 else "", *row[1:]] for row in rows)]).results == RESULTS
    assert read([row[1:] for row in (header, *rows)]).results == RESULTS
    assert read([row[:2] + row[3:] for row in (header, *rows)]).results == RESULTS
    assert read([row[2:3] for row in (header, *rows)]).results == ["".join(RESULTS)]
    assert read("P1,P2,P3,B1,B2,B3,Result\nAs,8h,,10d,K♠,,P\n").coups[0] == pb.coup("As 8h 10d Ks")
    pd.DataFrame(rows, columns=header).to_parquet(tmp_path / "theirs.parquet")
    assert pb.read(tmp_path / "theirs.parquet").results == RESULTS


def test_what_is_not_read_is_noted(read):
    notes = read("Table 4\nshoe,coup,winner,dealer\n1,1,B,x\n# a break\n1,3,P,y\n").notes
    assert notes == [
        "line 1 is skipped as a title: 'Table 4'",
        "these columns are not read: ['dealer']",
        "line 4 is skipped as a comment: '# a break'",
        "coup numbers are missing in 1 place(s), first before line 5",
    ]


@pytest.mark.parametrize(
    "content",
    [
        "Punto-Banco\nBPPT\nPB\n",
        "Player / Banker / Tie\nBPPT\nPB\n",
        "B = Banker, P = Player, T = Tie\nBPPT\nPB\n",
        "Banker vs Player\nMesa de Pepe, sala grande\nshoe,results\n1,BPPT\n2,PB\n",
        "Banker,Player,Player,Tie\nPlayer,Banker\n",
        "Banker wins,Gana punto,闲赢,Tie.\nP.B.\n",
        "Shoe 1: BP\nPT\nShoe 2: PB\n",
        "Shoe 1 (Monday)\nBP\nPT\nShoe 2, 01/03/2024 21:30\nPB\n",
        "shoe,1,2,3,4\n1,B,P,P,T\n2,P,B\n",
        "Hand 1,Hand 2,Hand 3,Hand 4\nB,P,P,T\nP,B\n",
        "shoe,results\n1,BPPT\n# a break\nshoe,results\n2,PB\n",
        "shoe,winner\nShoe 1,B\n,P\n# 1,B\n,P\n,T\nShoe 2,P\n,B\n",
        "shoe  winner\n1  B\n1  P\n1  P\n1  T\n2  P\n2  B\n",
        "B = Banker, P = Player, T = Tie\nshoe winner\n1 B\n1 P\n1 P\n1 T\n2 P\n2 B\n",
        "shoe，results\n1,BPPT\n2，PB\n",
        "shoe，results\n1,B,P,P,T\n2,P,B\n",
        "shoe,results,note\n1,BPPT,换荷官，休息\n2,PB,\n",
        "Results\nshoe|results\n1|庄,闲,闲,和\n2|闲,庄\n",
        "Mesa 3\n1\t莊;閒;閒;和\n2\t閒;莊\n",
        "shoe;results;stake, EUR\n1;BPPT;2,5\n2;PB;5\n",
        "|shoe|winner|\n|---|---|\n|1|B|\n|1|P|\n|1|P|\n|1|T|\n|2|P|\n|2|B|\n",
    ],
)
def test_as_people_type_it(read, content):
    assert read(content).results == ["BPPT", "PB"]


@pytest.mark.parametrize(
    "content, results, note",
    [
        ("Pepe\nBPPT\nPBBP\n", ["BPPT", "PBBP"], "line 1 is skipped as a title: 'Pepe'"),
        ("BPPB\nPepe\nPBBE\n", ["BPPB", "PBBT"], "line 2 is skipped as a name or a legend"),
        ("B P T\nBPPT\nPBBP\n", ["BPPT", "PBBP"], "line 1 is skipped as a title: 'B P T'"),
        ("B,P,P,T\nP,B\nB P T\n", ["BPPT", "PB"], "line 3 is skipped as a name or a legend"),
        ("B,P,T,E\nP,P,B,E\nB,T\n", ["BPT", "PPB", "BT"], "the E that ends each shoe is not read"),
        ("B,P,E,B\nP,P,B,E\n", ["BPTB", "PPBT"], None),
        ('"Table 3\nMonday"\nBPPT\n', ["BPPT"], "line 1 is skipped as a title"),
        ("Player / Banker / Tie\nBANKER;PLAYER\n", ["BP"], "line 1 is skipped as a title"),
        ("1\tpunto banco\n2\tbanco punto\n", ["PB", "BP"], None),
        ("punto banco e\nbanco punto punto\n", ["PBT", "BPP"], None),
        ("punto,banco,punto\nbanco,punto\n", ["PBP", "BP"], None),
        ("outcome\nPlayer wins!\nBanker wins!\nTie\n", ["PBT"], None),
        ("at,res,key\n10:01,Banker,k1\n10:02,Tie,k2\n", ["BT"], "'res' is read as the winner"),
        ("result,winner\nlost,B\nwon,P\n", ["BP"], "'winner' is read as the winner"),
        ("game,winner\na7f,B\nc21,P\n", ["BP"], "not read: ['game']"),
        ("winner shoe\nB 1\nP 1\nP 2\n", ["BP", "P"], None),
        ("results shoe\nBPP 1\nPB 2\n", ["BPP", "PB"], None),
        ('"Shoe No." "Result"\n1 "Player wins"\n1 "Tie"\n', ["PT"], None),
        ("punto punto banco\nbanco punto empate\n", ["PPB", "BPT"], None),
        ("====\nPunto Banco\n====\nBanca Punto Punto\n", ["BPP"], "line 1 is skipped as a title"),
        ("BPPT\nPB\nPunto Banco\n", ["BPPT", "PB"], "line 3 is skipped as a name or a legend"),
        ("shoe,winner,\n1,B,P\n1,T,P\n", ["BT"], "not read: ['']"),
        ("Shoe,Table,Won\n1,B,B\n1,B,P\n2,B,T\n", ["BP", "T"], "'Won' is read as the winner"),
        ("Shoe,Winning side\nShoe 1,B\nShoe 1,P\nShoe 2,T\n", ["BP", "T"], None),
        ("shoe,player,banker,winner\n1,K 9,4 2,P\n1,,,B\n", ["PB"], "not read: ['player', 'banker']"),
        ("Shoe,1,B,P\nShoe,2,P,P\n", ["BP", "PP"], None),
        ('BPPB\n"PBT"\nPPBB\n', ["BPPB", "PBT", "PPBB"], None),
        ("Shoe 1\nBPP PBB\nBPT\nShoe 2\nPPB BBP\n", ["BPPPBBBPT", "PPBBBP"], None),
        (",1 Banker,Player\n,2 Banker,Player,Player\n", ["BP", "BPP"], None),
        ("shoe,1,2,3,4,5\nB;P;P\nP;B;B;T\n", ["BPP", "PBBT"], "line 1 is skipped as a title"),
        ("```\nBPPT\nPB\n```\n", ["BPPT", "PB"], "line 1 is skipped as a title"),
        ("shoe,results\n1,BP,,PT\n2,PB\n", ["BPPT", "PB"], "line 2 has empty cells"),
        ("Shoe 1\n# late\n4,0,6,0,3,6,0,9,B\nShoe 1,8,0,-,0,6,-,8,6,P\n", ["B", "P"], "line 2 is skipped as a comment"),
        ("Shoe 1\n和閒和莊莊閒\n和莊閒\nShoe 2\n莊莊閒閒\n", ["TPTBBPTBP", "BBPP"], None),
        ("Shoe 1\nB,B,P,P\nT,B,P\nShoe 2\nP,P,B,B\nP\n", ["BBPPTBP", "PPBBP"], None),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_file_has_one_vocabulary_and_one_layout(read, content, results, note):
    records = read(content)
    assert records.results == results
    assert note in records.notes[0] if note else not records.notes


def test_rows_that_are_no_coups_are_skipped_on_request_and_listed(read):
    content = "event,shoe,winner\nopen,1,\n,1,Banker\n,1,void\n,1,Tie\nopen,2,\n,2,Player\n"
    with pytest.raises(ValueError, match="line 2.*skip_other_rows=True"):
        read(content)
    records = read(content, skip_other_rows=True)
    assert records.results == ["BT", "P"]
    assert re.findall(r"line (\d) is skipped as no coup", " ".join(records.notes)) == ["2", "4", "6"]
    for coup in "#N/A", "BP", "3":
        with pytest.raises(ValueError, match="line 8"):
            read(f"{content},2,{coup}\n", skip_other_rows=True)
    with pytest.raises(ValueError, match="line 2"):
        read("BPPT\nBPXPB\n", skip_other_rows=True)


def test_a_skipped_row_takes_nothing_else_with_it(read):
    records = read("Shoe 1\nBP\nShoe 2\nnew dealer\nPT\n", skip_other_rows=True)
    assert (records.shoes, records.results) == ([1, 2], ["BP", "PT"])
    records = read("1 BP\n2 void shoe\n3 PT\n", skip_other_rows=True)
    assert (records.shoes, records.results) == ([1, 3], ["BP", "PT"])
    with pytest.raises(ValueError, match="line 3"):
        read("shoe,results\n1,BPPT\n2,BPXPB\n", skip_other_rows=True)
    with pytest.raises(ValueError, match="line 2"):
        read("🔴🔵🔴\n🔵🟢🔴\n🔵🔵\n", winners={"🔴": "B", "🔵": "P"}, skip_other_rows=True)
    with pytest.raises(ValueError, match="line 5: the row starts a new shoe"):
        read("Shoe 1\nWinner\nB\nP\nShoe 2\nWinner\nT\nB\n", skip_other_rows=True)


def test_titles_over_numeric_winners(read):
    assert read("Date,2024-03-01\nTable,3\n3222,\n2112,\n", winners=CODES).results == ["TPPP", "PBBP"]
    records = read(",Result 1,Result 2,Result 3\n1,1,2,1\n2,2,2,3\n", winners=CODES, numbered=True)
    assert records.results == ["BPB", "PPT"]


@pytest.mark.parametrize(
    "odd, message", [("1,B,x,y", "4 cells"), ("1", "no winner"), ("1,,x", "no winner"), ("1,1,x", "numeric")]
)
def test_a_row_of_cells_that_were_met_before_is_checked_like_a_new_one(read, odd, message):
    with pytest.raises(ValueError, match=f"line 3002.*{message}"):
        read("shoe,winner,note\n" + "1,B,x\n" * 3000 + odd)


def test_a_blank_row_among_cards_is_no_coup(read):
    assert read("p1,p2,p3,b1,b2,b3\n" + "8,0,,1,2,\n" * 3000 + ",,,,,\n8,0,,1,2,\n").results == ["P" * 3001]


def test_a_whole_hand_is_not_added_to_its_cards(read):
    coups = read("player cards,banker cards,p1,p2,b1,b2\nAs 8h,Kd 2c,As,8h,Kd,2c\n").coups
    assert coups[0] == pb.coup("As 8h Kd 2c")


def test_columns_that_are_not_read_are_named_in_full(read):
    names = [f"a rather long name, number {n}" for n in range(9)]
    assert read([["winner", *names], ["B", *names]]).notes == [f"these columns are not read: {names}"]


def test_a_hand_that_holds_its_total(read):
    found = pb.audit(read("winner,player hand,banker hand\nB,3,7\nB,8,2\n"))
    assert [(violation.coup, violation.kind) for violation in found.violations] == [(2, "winner")]


@pytest.mark.parametrize(
    "written",
    [
        "KhAs10d",
        "King of Hearts, Ace of Spades, ten of diamonds",
        "HK SA D10",
        "♥K ♠A ♦10",
        "红桃K 黑桃A 方块10",
        "13h 1s 10d",
    ],
)
def test_ways_to_write_cards(read, written):
    coups = read([["winner", "player cards", "banker cards"], ["B", written, "2c 5c"]]).coups
    assert coups[0] == pb.coup("Kh As 2c 5c 10d")


def test_a_guess_is_noted_and_named_in_a_refusal(read):
    records = read("Sabot;Ganador\nAño1;Banca\n", "cp1252")
    assert (records.shoes, records.encoding) == (["Año1"], "cp1252")
    assert "guessed to be cp1252" in records.notes[0]
    content = "winner\n" + "紅\n藍\n" * 20
    with pytest.raises(ValueError, match=r"guessed to be \w+.*encoding="):
        read(content, "gb18030")
    assert read(content, "gb18030", encoding="gb18030", winners={"紅": "B", "藍": "P"}).results == ["BP" * 20]
    content = "Results\n1\tPlayer,Player,Banker\n2\tBanker,Player,Player\n3\tTie,Tie,x\n"
    with pytest.raises(ValueError, match="the separator was guessed to be .*separator="):
        read(content)


@pytest.mark.parametrize("encoding", ["gb18030", "big5", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    "header, row",
    [("winner", "{}"), ("靴號,局號,結果", "1,{1},{0}"), ("Shoe 1", "{}"), ("Shoe 1", "8,0,-,0,6,-,8,6,{}")],
)
def test_a_wrong_guess_at_the_encoding_is_never_a_misreading(read, header, row, encoding):
    content = "\n".join([header, *(row.format(winner, n) for n, winner in enumerate("閒莊" * 20))])
    assert read(content, encoding, encoding=encoding).results == ["PB" * 20]
    try:
        found = read(content, encoding).results[0]
    except ValueError as error:
        found = str(error)
    assert found == "PB" * 20 or re.search(r"encoding (was guessed to be|is not) [\w-]+.*encoding=", found)


def test_the_encoding_is_guessed_from_a_chinese_header_or_from_a_late_accent(read):
    assert read("靴号,局号,结果\n1,1,庄\n1,2,闲\n1,3,和\n", "gb18030").results == ["BPT"]
    assert read("shoe,winner,note\n" + f"1,B,{'x' * 9000}\n" * 30 + "Año,P,\n", "cp1252").shoes == [1, "Año"]


@pytest.mark.parametrize("content", ["winner,p1,p2,b1,b2\nP,8,x,1,2\n", "Shoe 1\n8,x,-,0,6,-,8,6,P\n"])
def test_cards_in_a_column_each_can_be_left_out(read, content):
    with pytest.raises(ValueError, match='line 2.*"player_cards": None'):
        read(content)
    assert read(content, columns={"player_cards": None, "banker_cards": None}).results == ["P"]


def test_a_short_first_shoe_in_words_is_no_title(read):
    assert read("Banker,Player,Tie\nPlayer,Player\n").results == ["BPT", "PP"]


def test_blanks_as_a_data_frame_saves_them(read):
    content = "winner,p1,p2,p3,b1,b2,b3,player total\nP,8.0,10.0,nan,6.0,10.0,N/A,-\n"
    coups = read(content).coups
    assert (coups.player_values.tolist(), coups.banker_values.tolist()) == ([[8, 0, -1]], [[6, 0, -1]])


@pytest.mark.parametrize(
    "content, note",
    [
        ("B,P,B\nB,,B\n", "line 2 has empty cells"),
        ("PBBP\n" + "BP" * 30, "the first shoe is only PBBP"),
        ("1,B,P\n1,P,B\n", "2 shoes are numbered 1"),
        ("shoe,winner\nabout 1,B\n1,P\n", "'about 1' is read as a shoe's name"),
        ("winner\n" + "B\nP\n" * 80, "shoe 1 has 160 coups"),
        ("Shoe 1 (Monday)\nBP\n", "line 1 is read as the heading of shoe 1, without"),
    ],
    ids=lambda value: value[:24],
)
def test_doubts_are_noted(read, content, note):
    (found,) = read(content).notes
    assert note in found


def test_lines_are_counted_past_cells_of_several_lines(read):
    with pytest.raises(ValueError, match="line 604: 'X'"):
        read("shoe,winner,note\n" + "1,B,\n" * 300 + '1,B,"two\nlines"\n' + "1,P,\n" * 300 + "1,X,\n")
    found = pb.audit(read("winner,player total,banker total\n" + "B,1,2\n\nP,7,0\n\n" * 600 + "B,2,1\nB,1,2\n"))
    assert [violation.line for violation in found.violations] == [2402]


CODES = {"1": "B", "2": "P", "3": "T"}


def test_systems_replay_on_records(read):
    system = pb.systems.Martingale("banker")
    expected = [system.replay(shoe, bankroll=63).bankroll[-1] for shoe in RESULTS]
    for layout in ("plain", "blocks", "english"):
        for engine in ("auto", "reference"):
            assert (
                pb.backtest(system, records=read(LAYOUTS[layout]), bankroll=63, engine=engine).final.tolist()
                == expected
            )
    side = pb.backtest(pb.systems.Flat("big"), records=read(LAYOUTS["blocks"]), bankroll=100)
    assert side.final.sum() == pytest.approx(200 + pb.bets.big().pays(COUPS).sum())
    with pytest.raises(ValueError, match="unknown"):
        pb.backtest(pb.systems.Flat("player_pair"), records=read(LAYOUTS["blocks"]), bankroll=100)


def test_shoe_numbers_that_start_again_each_day(tmp_path):
    rows = [f"{day},{shoe},{coup},{winner}" for day in "12" for shoe in "12" for coup, winner in enumerate("BPT", 1)]
    path = tmp_path / "shoes.csv"
    path.write_text("\n".join(["date,shoe,hand,winner", *rows]))
    for columns in None, {"coup": None}:
        with pytest.raises(ValueError, match=re.escape('columns={"shoe": None}')):
            pb.read(path, columns=columns)
    assert pb.read(path, columns={"shoe": None}).results == ["BPT"] * 4
