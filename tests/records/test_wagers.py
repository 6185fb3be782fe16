"""Reading a bettor's wagers."""

import json
import pickle

import openpyxl
import pandas as pd
import pytest

import puntobanco as pb

LONG = """Time,Shoe,Hand,Winner,Bet,Amount
22:10,7,1,Player,Banker,"$2,000"
22:11,7,2,Banker,Banker,"$4,000"
22:11,7,2,Banker,Tie,$250
22:13,7,3,Tie,,
22:14,7,4,Player,Player,"$12,500.50"
"""
WAGERS = [(7, 1, "banker", 2000), (7, 2, "banker", 4000), (7, 2, "tie", 250), (7, 4, "player", 12500.5)]
RESULTS = "Player", "Banker", "Tie", "Player"
TABLE = pd.DataFrame(WAGERS, columns=["shoe", "coup", "side", "wager"]).merge(
    pd.DataFrame({"shoe": 7, "coup": [1, 2, 3, 4], "winner": RESULTS}), "right"
)


@pytest.fixture
def read(tmp_path):
    def save_and_read(content, **arguments):
        (tmp_path / "bets.csv").write_text(content, "utf-8")
        return pb.read(tmp_path / "bets.csv", **arguments)

    return save_and_read


def rows(records):
    return sorted(zip(*(column.tolist() for column in records.wagers.values()), strict=True))


def wide(header, separator=",", write=str):
    stakes = {(coup, bet): write(stake) for _, coup, bet, stake in WAGERS}
    lines = (
        [7, coup, winner, *(stakes.get((coup, bet), "") for bet in ("player", "banker", "tie"))]
        for coup, winner in enumerate(RESULTS, start=1)
    )
    return "\n".join([header, *(separator.join(map(str, line)) for line in lines)])


def euros(stake):
    return f"{stake:,.2f} €".translate(str.maketrans(",.", ".,"))


@pytest.mark.parametrize(
    "content",
    [
        LONG,
        LONG.replace("Bet,Amount", "Bet Type,BetAmount").replace(",,\n", ",no bet,-\n"),
        "\n".join(LONG.splitlines()[n] for n in (0, 3, 1, 5, 2, 4)),
        wide("Sabot;Jugada;Ganador;Apuesta punto;Apuesta a la banca;Apuesta empate", ";", euros),
        wide("shoe,hand,winner,player_bet,banker_bet,tie_bet"),
        wide("靴号,局号,结果,闲下注,庄下注,和下注"),
        TABLE.to_csv(),
        TABLE.to_json(orient="records"),
        json.dumps(
            [
                {"shoe": 7, "round": coup, "winner": winner, "bets": {w[2]: w[3] for w in WAGERS if w[1] == coup}}
                for coup, winner in enumerate(RESULTS, start=1)
            ]
        ),
    ],
    ids=lambda content: content[:40],
)
def test_a_row_a_wager_or_a_column_a_bet(read, content):
    records = pickle.loads(pickle.dumps(read(content)))
    assert (records.results, rows(records)) == (["PBTP"], WAGERS)


def test_wagers_in_a_workbook_and_in_parquet(tmp_path):
    TABLE.to_parquet(tmp_path / "bets.parquet")
    book = openpyxl.Workbook()
    for row in [list(TABLE), *TABLE.astype(object).where(TABLE.notna(), None).to_numpy().tolist()]:
        book.active.append(row)
    book.save(tmp_path / "bets.xlsx")
    assert rows(pb.read(tmp_path / "bets.parquet")) == rows(pb.read(tmp_path / "bets.xlsx")) == WAGERS


def test_columns_by_the_users_names(read):
    content = LONG.replace("Bet,Amount", "Box,Chips")
    assert rows(read(content, columns={"bet": "Box", "stake": "Chips"})) == WAGERS
    assert rows(read("winner,Chips\nB,5\n", columns={"stake": "Chips"})) == [(1, 1, "Chips", 5)]
    assert read("winner,bet,amount\nB,B,5\n", columns={"stake": None}).wagers is None


@pytest.mark.parametrize(
    "content",
    ["winner,player,banker\nB,3,7\n", "winner,bet\nB,P\n", "winner,player_pair,banker_pair\nB,0,1\n", "BPT\n"],
)
def test_other_columns_are_no_stakes(read, content):
    assert read(content).wagers is None


def test_no_column_of_stakes_is_passed_over(read):
    late = "shoe,winner,banker bet,tie bet\n" + "1,B,,\n" * 2100
    assert rows(read(f"{late}1,B,,5")) == rows(read(f"{late}1,B,Tie,5".replace("banker bet,tie bet", "bet,amount")))
    assert rows(read(f"{late}1,B,,5")) == [(1, 2101, "tie", 5)]
    assert "'5k' is not a stake" in read("winner,banker bet,tie bet\nB,5k,5\n").notes[0]


def stakes(read, *cells, **arguments):
    return read("winner;bet;stake\n" + "".join(f"B;B;{cell}\n" for cell in cells), **arguments).wagers.stake.tolist()


@pytest.mark.parametrize(
    "cells, amounts",
    [
        (["$5,000", "USD 20", "$ 1,250,000.5"], [5000, 20, 1_250_000.5]),
        (["5.000 €", "20 EUR"], [5000, 20]),
        (["1.500", "2,50"], [1500, 2.5]),
        (["1,500", "2.50", "0.125"], [1500, 2.5, 0.125]),
        (["5\u00a0000,25", "5'000", "1,00,000", "５００", "5E+03", ".5"], [5000.25, 5000, 100_000, 500, 5000, 0.5]),
        (["HK$8,000", "0", "-"], [8000]),
    ],
)
def test_money_as_people_write_it(read, cells, amounts):
    content = "winner;banker bet\n" + "".join(f"B;{cell}\n" for cell in cells)
    assert read(content).wagers.stake.tolist() == amounts


@pytest.mark.parametrize("cell", ["1.500", "$1.500", "1,500", "1,500 €"])
def test_an_amount_that_reads_two_ways(read, cell):
    with pytest.raises(ValueError, match=r"bets\.csv, line 3.*could be.*decimal="):
        stakes(read, "20", cell)
    mark, other = (".", ",") if "." in cell else (",", ".")
    assert stakes(read, "20", cell, decimal=mark) + stakes(read, cell, decimal=other) == [20, 1.5, 1500]


@pytest.mark.parametrize(
    "row, message",
    [
        *((f"1,2,P,B,{cell}", "line 4.*not a stake") for cell in ("-20", "5k", "#REF!", "1.2.3", "inf", "(20)")),
        ("1,2,P,B,20 €", "line 4.*differ in currency"),
        ("1,2,P,B,1e16", "line 4.*limit of 10"),
        ("1,2,P,,20", "line 4.*a stake but no bet"),
        ("1,2,P,#REF!,20", "line 4.*a bet whose cell has no value"),
        ("1,2,P,B,", "line 4.*a bet but no stake"),
    ],
)
def test_a_bad_wager_stops_only_those_who_ask_for_wagers(read, row, message):
    records = read(f"shoe,hand,winner,bet,stake\n1,1,B,B,$5\n1,1,B,T,$5\n{row}\n")
    assert records.results == ["BP"]
    assert "the wagers are not read, line 4" in records.notes[0]
    with pytest.raises(ValueError, match=message):
        records.wagers  # noqa: B018


def test_the_rows_of_one_coup_must_agree(read):
    with pytest.raises(ValueError, match="line 4: coup 2 is also on line 3, where its winner differs"):
        read(LONG.replace("Banker,Tie", "Tie,Tie"))
    assert read("hand,winner,bet,stake\n1,B,B,5\n2,P,B,5\n2,P,T,5\n1,T,B,5\n1,T,T,5\n").results == ["BP", "T"]
    assert "each row is read as a coup of its own" in read("winner,bet,stake\nB,B,5\nB,T,5\n").notes[0]
