"""The reader invents nothing: what is in doubt is left out or refused, with the way to read it."""

import csv
import json
import shlex
import sqlite3
import struct
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import duckdb
import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

import puntobanco as pb
from helpers import DATA

SHOE = "BPPBBBPBPP" * 4


@pytest.fixture
def path(tmp_path):
    return tmp_path / "shoes"


@pytest.fixture
def read(path):
    def save_and_read(content, **arguments):
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return pb.read(path, **arguments)

    return save_and_read


@pytest.mark.parametrize(
    "content, candidates",
    [
        ("player,banker,winner\n7,3,P\n2,9,B\n,,P\n", "'player' and 'banker'"),
        ("winner,Player,Banker,Tie\nP,1,0,0\nB,12,25,3\n", "'Player', 'Banker' and 'Tie'"),
        ("winner,banker amount,player amount\nP,900,700\n", "'banker amount' and 'player amount'"),
        ("winner,Banker bet,Dragon 7\nP,100,25\n", "'Banker bet' and 'Dragon 7'"),
        ("winner,base bet,next bet\nP,10,20\n", "'base bet' and 'next bet'"),
        ([{"winner": "P", "side": {"tie": 3, "bankerPair": 7}}], "'side.tie' and 'side.bankerPair'"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_stakes_in_doubt_are_not_taken(read, content, candidates):
    records = read(content)
    assert records.results[0][0] == "P"
    assert records.wagers is None
    with pytest.raises(ValueError, match=f'no wagers.*{candidates} could hold stakes.*columns={{"stake": '):
        pb.review(records)


def test_the_user_names_a_column_a_bet(read, path, command):
    content = "winner,Player,Banker,Tie\nB,5,,30\nB,,20,31\n"
    wagers = read(content, columns={"stake": ["Player", "Banker"]}).wagers
    assert (wagers.bet.tolist(), wagers.stake.tolist()) == (["player", "banker"], [5, 20])
    assert read(content, columns={"stake": "Player"}).wagers is None  # the others may be stakes too
    assert read(content, columns={"stake": ["Player"]}).wagers.stake.tolist() == [5]
    with pytest.raises(ValueError, match="'Bank' as the stake column"):
        read(content, columns={"stake": ["Player", "Bank"]})
    refusal = command("review", str(path), status=2).stderr
    option = shlex.split(refusal[refusal.index("--columns") :])
    assert option == ["--columns", "stake=Player,stake=Banker,stake=Tie"]
    assert json.loads(command("review", str(path), *option, "--json").stdout)["wagers"] == 4


def test_totals_beside_stakes_are_no_stakes(read):
    assert read("player,winner,tie bet\n5,P,5\n,B,5\n").wagers is None
    assert read("player,banker,winner,tie bet\n7,3,P,5\n2,9,B,\n,,P,\n").wagers.stake.tolist() == [5]


def test_the_path_of_a_json_list_is_no_bet(read):
    rounds = [{"result": "Tie", "bet": {"betOn": "banker", "betAmount": 10}}, {"result": "Player"}]
    wagers = read({"baseBet": 10, "rounds": rounds}).wagers
    assert (wagers.bet.tolist(), wagers.stake.tolist()) == (["banker"], [10])


def test_a_hint_lists_every_column_that_could_be_meant(read):
    coups = [{"guess": a, "real": b, "model": {"base": a}} for a, b in ("BP", "PB", "BT")]
    with pytest.raises(ValueError, match="\"winner\": \"real\".*'guess', 'real' or 'model.base'"):
        read(coups)
    with pytest.raises(ValueError, match="each of 'result', 'winner' and 'outcome' could be"):
        read("result,winner,outcome\nB,B,B\n")
    with pytest.raises(ValueError, match="'day' or 'box' could be"):
        read("day,box,winner\n1,7,B\n1,7,P\n2,8,P\n2,8,B\n")
    with pytest.raises(ValueError, match="no column among .* is known as the winner"):
        read("at,forecast\n1,B\n2,P\n")


def test_a_refusal_quotes_the_whole_cell(read):
    assert read("winner\nPlayer wins!\nIt's a tie!\n").results == ["PT"]
    content = "winner\nPlayer wins!\nNobody's hand!\n"
    with pytest.raises(ValueError, match='line 3: "Nobody\'s hand!" is not a winner.*winners={"Nobody\'s hand!"'):
        read(content)
    assert read(content, winners={"Nobody's hand!": "T"}).results == ["PT"]


@pytest.mark.parametrize("missing", ["NA", "<NA>", "N/A", "NULL", "None", "NaN", "nil", r"\N", ".", "-", ""])
def test_a_missing_value_is_no_card(read, missing):
    records = read(f"p1,p2,p3,b1,b2,b3,winner\n8,Q,{missing},3,2,{missing},P\n")
    assert records.coups[0] == pb.coup("8 Q 3 2")


def test_numbers_that_a_spreadsheet_wrote_with_an_exponent(read):
    records = read("shoe,coup,winner,tie bet\n1E+00,9E+00,B,\n1.00E+00,1E+01,P,5\n1.2E+01,1,T,\n")
    assert (records.shoes, records.results, records.wagers.coup.tolist()) == ([1, 12], ["BP", "T"], [10])
    with pytest.raises(ValueError, match="line 2: '1.23457E\\+11' is a number that has lost its last digits"):
        read("shoe,winner\n1.23457E+11,B\n")
    assert "lost its last digits" in read("coup,patron,winner,tie bet\n1,1.23457E+11,B,5\n").notes[0]


def test_a_slip_in_a_shoes_number_makes_no_shoe(read):
    with pytest.raises(ValueError, match="line 2: 'c. 1' would be a shoe of one coup"):
        read("shoe,winner\nc. 1,B\n1,P\n1,P\n")


def test_the_order_of_the_columns_is_not_that_of_the_wagers(read):
    assert read("tie bet,winner,banker bet\n5,B,20\n").wagers.bet.tolist() == ["banker", "tie"]


def test_two_totals_give_the_winner(read):
    assert read("player hand value,banker hand value\n8,2\n0,9\n4,4\n").results == ["PBT"]
    assert read("x,y\n8,2\n", columns={"player_total": "y", "banker_total": "x"}).results == ["B"]
    for row in "8,", "18,2":
        with pytest.raises(ValueError, match="line 3: .*two totals from 0 to 9"):
            read(f"player total,banker total\n8,2\n{row}\n")


@pytest.mark.parametrize("content", ["B;P PP;P;B BP;T;B", "B P PP P B BP T B", "B,P,PP,P,B,bp,T,B"])
def test_the_mark_of_a_pair_is_no_winner(read, content):
    with pytest.raises(ValueError, match='line 1: .*mark of a pair.*winners={"BP": None'):
        read(content)
    assert read(content, winners={"BP": None, "PP": None}).results == ["BPPBTB"]


def test_results_written_in_runs_have_no_marks(read):
    assert read("B PP B P BBB T P").results == ["BPPBPBBBTP"]


@pytest.mark.parametrize(
    "lines", [["BPT", SHOE, SHOE], [SHOE, "PBT", SHOE], ["PEPE", SHOE], ["B,P,T", ",".join(SHOE)], ["BPT", "PBBP"]]
)
def test_a_legend_is_no_shoe(read, lines):
    with pytest.raises(ValueError, match="could be a legend.*numbered=False"):
        read("\n".join(lines))
    assert len(read("\n".join(lines), numbered=False)) == len(lines)


@pytest.mark.parametrize("shoes", [[SHOE], ["BP", "PP"], [SHOE, SHOE]])
def test_an_end_mark_where_ties_are_not_kept(read, shoes):
    content = "".join(f"{shoe}E\n" for shoe in shoes)
    with pytest.raises(ValueError, match="could be a tie or an end mark"):
        read(content)
    assert read(content, winners={"E": None}).results == shoes
    assert read(content, winners={"E": "T"}).results == [f"{shoe}T" for shoe in shoes]


def test_cards_as_objects_below_fields_of_the_same_names(read):
    def document(key):
        hands = {"PlayerCards": [{key: "8h"}, {key: "Qs"}], "BankerCards": [{key: "3c"}, {key: "2d"}]}
        return {"roundId": 99, "PlayerCards": [], "BankerCards": [], "past": [{"roundId": 1, **hands}]}

    assert read(document("CardName")).coups[0] == pb.coup("8h Qs 3c 2d")
    with pytest.raises(ValueError, match="a card is an object with no field known as.*data frame"):
        read(document("face"))


def test_json_that_needs_an_argument_or_a_data_frame(read):
    document = {"rooms": [{"last": "B"}], "log": [{"real": "P"}, {"real": "T"}]}
    with pytest.raises(ValueError, match="'rooms.last' or 'log.real', as in columns={\"winner\": \"log.real\"}"):
        read(document)
    assert read(document, columns={"winner": "log.real"}).results == ["PT"]
    with pytest.raises(ValueError, match="how a bet did and not which hand won.*data frame"):
        read([{"n": 1, "bet": "B", "result": "WIN"}, {"n": 2, "bet": "P", "result": "LOSE"}])
    with pytest.raises(ValueError, match="data frame"):
        read([[1, [2, [4, 8]]]])


def test_a_database_or_a_folder_names_the_way_in(path, tmp_path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("create table coups (winner)")
    duckdb.connect(tmp_path / "duck").close()
    for source, what in (path, "an SQLite database"), (tmp_path / "duck", "a DuckDB database"), (tmp_path, "a folder"):
        with pytest.raises(ValueError, match=f"it is {what}.*data frame"):
            pb.read(source)


def test_an_unused_value_that_python_cannot_hold(path):
    duckdb.sql("select 'B' as winner, 'infinity'::timestamp as closed, '-infinity'::date as opened").write_parquet(
        str(path)
    )
    assert pb.read(path).results == ["B"]
    book = openpyxl.Workbook()
    for row in ["winner", "open for"], ["B", 1e12], ["P", -1e300], ["T", 2_000_000_000]:
        book.active.append(row)
        book.active.cell(book.active.max_row, 2).number_format = "[h]:mm:ss"
    book.save(path)
    assert pb.read(path).results == ["BPT"]


def test_a_hidden_sheet_is_read_only_on_request(path):
    book = openpyxl.Workbook()
    book.active.append(["BPP"])
    book.create_sheet("lists").append(["PPB"])
    book["lists"].sheet_state = "hidden"
    book.save(path)
    assert (pb.read(path).results, pb.read(path, sheet="lists").results) == (["BPP"], ["PPB"])


def test_reading_neither_needs_nor_changes_the_csv_modules_limit(path, monkeypatch):
    path.write_text("BP" * 100_000)
    limit = csv.field_size_limit
    before = limit()
    monkeypatch.delattr(csv, "field_size_limit")
    with ThreadPoolExecutor(4) as threads:
        assert [len(records.results[0]) for records in threads.map(pb.read, [path] * 8)] == [200_000] * 8
    assert limit() == before


@pytest.mark.slow
def test_a_flipped_bit_in_a_parquet_footer_is_harmless_or_refused(tmp_path, script):
    table = pyarrow.table({"shoe": [1, 1, 2], "winner": [*"BPT"], "note": ["a", None, "c"]})
    pyarrow.parquet.write_table(table, tmp_path / "whole", store_schema=False)
    data = (tmp_path / "whole").read_bytes()
    source = f"""
import pathlib, puntobanco as pb
data = pathlib.Path("whole").read_bytes()
for place in range({len(data) - 8 - struct.unpack("<I", data[-8:-4])[0]}, len(data)):
    for bit in 1, 16, 128:
        pathlib.Path("flipped").write_bytes(data[:place] + bytes([data[place] ^ bit]) + data[place + 1 :])
        try:
            print("".join(pb.read("flipped").results))
        except ValueError as error:
            print("damaged" if "it is damaged" in str(error) else "refused")
"""
    assert {"BPT", "damaged"} <= set(script(source).split()) <= {"BPT", "damaged", "refused"}


def test_the_rules_and_seed_in_parquet_have_a_checksum(path):
    records = pb.read(DATA / "coups_checksum_v1.parquet")
    assert (records.rules, records.coups.seed) == (pb.deal(1, "las_vegas").rules, 13)
    table = pyarrow.parquet.read_table(DATA / "coups_checksum_v1.parquet")
    stated = table.schema.metadata[b"puntobanco"].replace(b'"decks": 8', b'"decks": 6')
    pyarrow.parquet.write_table(table.replace_schema_metadata({b"puntobanco": stated}), path)
    with pytest.raises(ValueError, match="damaged, since its checksum does not match"):
        pb.read(path)


def test_a_counter_plays_parquet_as_it_does_csv():
    counter = pb.systems.Counter("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], ramp={0: 25, 2: 100})
    csv_trials, parquet_trials = (
        pb.backtest(counter, records=pb.read(DATA / name), bankroll=10_000, rules="las_vegas")
        for name in ("coups_v1.csv", "coups_v1.parquet")
    )
    assert csv_trials.staked.sum() > 0
    assert parquet_trials.final.tolist() == csv_trials.final.tolist()
