"""A casino's own export: several tables and bettors, a row a wager, and what was paid."""

import math
import pickle

import numpy as np
import pandas as pd
import pytest

import puntobanco as pb

FLOOR = """Table ID,Shoe No,Game No,Patron ID,Bet Type,Bet Amount,Win/Loss,Result,Player Cards,Banker Cards
North,5,1,007,Player,50,50,Player,8 Q,3 2
South,5,1,7,Banker,300,0,Tie,2 4,5 A
North,5,1,7,Banker,20,(20),Player,8 Q,3 2
South,5,3,7,Banker,300,,Banker,K 6,J 9
North,5,2,007,Player,50,-50,Banker,10 7,4 4
North,6,1,007,Tie,10,+80,Tie,3 3,K 6
"""


@pytest.fixture
def read(tmp_path):
    def save_and_read(content, **arguments):
        (tmp_path / "floor.csv").write_text(content, "utf-8")
        return pb.read(tmp_path / "floor.csv", **arguments)

    return save_and_read


def assert_is_the_floor(records):
    assert (records.tables, records.shoes, records.results) == (
        ["North", "North", "South"],
        [5, 6, 5],
        ["PB", "T", "TB"],
    )
    wagers = records.wagers
    assert wagers.table.tolist() == ["North"] * 4 + ["South"] * 2
    assert (wagers.shoe.tolist(), wagers.coup.tolist()) == ([5, 5, 5, 6, 5, 5], [1, 1, 2, 1, 1, 3])
    assert wagers.bettor.tolist() == ["007", "7", "007", "007", "7", "7"]
    assert wagers.stake.tolist() == [50, 20, 50, 10, 300, 300]
    np.testing.assert_array_equal(wagers.paid, [50, -20, -50, 80, 0, math.nan])


def test_tables_that_take_turns_give_each_coup_once(read):
    records = read(FLOOR)
    assert_is_the_floor(records)
    assert_is_the_floor(pickle.loads(pickle.dumps(records)))
    assert records.coups.player_total.tolist() == [8, 7, 6, 6, 6]


@pytest.mark.parametrize(
    "names", [("Mesa", "Cliente", "Ganancia neta"), ("table", "bettor", "paid"), ("桌号", "会员", "输赢")]
)
def test_the_usual_names(read, names):
    assert_is_the_floor(read(renamed(*names)))


def renamed(table, bettor, paid):
    return FLOOR.replace("Table ID", table).replace("Patron ID", bettor).replace("Win/Loss", paid)


def test_the_users_names(read):
    assert_is_the_floor(
        read(renamed("Pit", "Who", "Delta"), columns={"table": "Pit", "bettor": "Who", "paid": "Delta"})
    )
    assert list(read(FLOOR, columns={"bettor": None, "paid": None}).wagers) == ["shoe", "coup", "bet", "stake", "table"]


def test_a_message_names_the_table_only_if_there_are_several(read):
    misdealt = FLOOR.replace("K 6,J 9", "K 6 K,J 9")
    assert str(pb.audit(read(misdealt)).violations[0]).startswith("shoe 5 of table South, coup 3 (line 5)")
    south = "\n".join(line for line in misdealt.splitlines() if "North" not in line)
    assert pb.audit(read(south)).violations[0].shoe == 5


def test_a_shoe_a_row_at_several_tables(read):
    records = read("table,shoe,results\nA1,1,BPP\nA2,1,PPB\nA1,2,BBT\n")
    assert (records.tables, records.shoes, records.results) == (["A1", "A1", "A2"], [1, 2, 1], ["BPP", "BBT", "PPB"])
    assert not records.notes


def test_each_tables_shoes_start_where_its_coups_do(read):
    records = read("table,coup,winner\nA1,1,B\nA2,1,P\nA1,2,T\nA2,2,P\nA2,1,B\n")
    assert (records.tables, records.results) == (["A1", "A2", "A2"], ["BT", "PP", "B"])


def test_a_blank_table_is_the_one_above_only_if_tables_do_not_take_turns(read):
    assert read("table,shoe,winner\nA1,1,B\n,,P\nA2,1,T\n,,B\n").results == ["BP", "TB"]
    with pytest.raises(ValueError, match="line 5: the row has no table"):
        read("table,shoe,winner\nA1,1,B\nA2,1,P\nA1,1,T\n,1,B\n")


@pytest.mark.parametrize("row, role", [("Banker,8 Q,3 2", "winner"), ("Player,9 Q,3 2", "player_cards")])
def test_rows_of_one_coup_that_disagree(read, row, role):
    with pytest.raises(ValueError, match=f"line 4: coup 1 is also on line 2, where its {role} differs"):
        read(FLOOR.replace("(20),Player,8 Q,3 2", f"(20),{row}"))


@pytest.mark.parametrize(
    "cell, paid",
    [
        *(
            (cell, -1500.5)
            for cell in ("-$1,500.50", "$-1,500.50", "($1,500.50)", "$ (1,500.50)", "−1500.5", "1500.50-")
        ),
        ("-1.500,50 €", -1500.5),
        ("+1 500,50", 1500.5),
        ("$ -", 0),
        *((cell, math.nan) for cell in ("", "NA", "-", "null")),
    ],
)
def test_a_net_win_as_people_write_it(read, cell, paid):
    wagers = read(f"coup;winner;bet;stake;paid\n1;P;B;9;{cell}\n2;P;B;9;-9\n").wagers
    np.testing.assert_array_equal(wagers.paid, [paid, -9])


def test_a_row_of_several_stakes_is_paid_once(read):
    wagers = read("coup,patron,winner,banker bet,tie bet,net\n1,Ana,B,100,10,85\n1,Bo,B,,5,-5\n2,Ana,P,20,5,\n").wagers
    assert wagers.bettor.tolist() == ["Ana", "Ana", "Bo", "Ana", "Ana"]
    np.testing.assert_array_equal(wagers.paid, [85, 0, -5, math.nan, math.nan])


@pytest.mark.parametrize(
    "amounts", [(10, 0, 10, 20), (-10, 10, -10, -10), (20, 0, 20, 20)], ids=["running", "house", "gross"]
)
def test_a_column_that_is_no_net_win_is_not_taken_for_one(read, amounts):
    content = "coup,winner,bet,stake,profit\n"
    content += "".join(
        f"{n},{winner},P,10,{paid}\n"
        for n, (winner, paid) in enumerate(zip("PBPPPP", [*amounts, *amounts[-1:] * 2], strict=True))
    )
    with pytest.raises(ValueError, match="'profit' is not the bettor's net win.*\"paid\": None"):
        read(content).wagers  # noqa: B018
    assert "paid" not in read(content, columns={"paid": None}).wagers
    assert read(content, columns={"paid": "profit"}).wagers.paid[0] == amounts[0]


@pytest.mark.parametrize(
    "content, message",
    [
        (FLOOR.replace(",007,Tie", ",,Tie"), "line 7: the wager has no bettor"),
        (FLOOR.replace("+80", "8o"), "line 7: '8o' is not a net win"),
        (FLOOR.replace("Tie,10,", ",,"), "line 7: the row has an amount paid but no stake"),
        (FLOOR.replace("Patron ID", "Player"), "no column is known as the bettor, but 'Player' could be"),
        ("coup,patron,account,winner,banker bet\n1,a,x,B,5\n2,b,x,B,5\n", "both 'patron' and 'account' could be"),
    ],
    ids=lambda value: value[-30:],
)
def test_wagers_that_cannot_be_told_for_sure(read, content, message):
    records = read(content)
    with pytest.raises(ValueError, match=message):
        records.wagers  # noqa: B018


def test_a_number_and_a_name_for_the_same_thing(read):
    records = read("table id,table name,coup,patron id,patron name,winner,tie bet\n1,N,1,8,Ana,B,5\n2,S,1,9,Bo,P,5\n")
    assert (records.tables, records.wagers.bettor.tolist()) == (["1", "2"], ["8", "9"])


def test_coups_with_identifiers_in_place_of_numbers(read):
    content = "shoe,round id,patron,winner,bet,stake\n1,r9x,a,B,B,5\n1,r9x,b,B,P,5\n1,r2y,a,P,B,5\n"
    records = read(content)
    assert (records.results, records.wagers.coup.tolist()) == (["BP"], [1, 1, 2])
    with pytest.raises(ValueError, match="line 5: the row goes back to an earlier coup"):
        read(content + "1,r9x,c,B,B,5\n")


def test_several_bettors_need_the_coup_and_the_shoe(read):
    with pytest.raises(ValueError, match='line 3: a second bettor plays this shoe.*"coup"'):
        read("patron,winner,bet,stake\na,B,B,5\nb,B,P,5\n")
    by_bettor = "patron,coup,winner,bet,stake\na,1,B,B,5\na,2,P,B,5\nb,1,B,P,5\nb,2,P,P,5\n"
    with pytest.raises(ValueError, match='line 4: .* start again with another bettor.*"shoe"'):
        read(by_bettor)
    assert read(by_bettor, columns={"shoe": None}).results == ["BP", "BP"]


def log(shoes, seed, with_cards, share_doubled):
    """A bettor backs either hand at random, and on some coups the tie as well. No column numbers the coups."""
    coups, random = pb.deal(shoes, seed=seed), np.random.default_rng(seed)
    frame = pd.DataFrame({"shoe": coups.shoe, "winner": np.array([*"PBT"])[coups.winner], "stake": 10})
    frame["bet"] = random.choice(["player", "banker"], len(frame))
    for side in ("player", "banker") if with_cards else ():
        ranks = getattr(coups, f"{side}_ranks")
        frame[f"{side} cards"] = [" ".join("A23456789TJQK"[rank] for rank in hand if rank >= 0) for hand in ranks]
    ties = frame[random.random(len(frame)) < share_doubled].assign(bet="tie")
    return pd.concat([frame, ties]).sort_index(kind="stable")


@pytest.mark.parametrize(
    "shoes, with_cards, share", [(1, False, 1), (5, False, 0.1), (1, True, 0.05), (50, True, 0.005)]
)
def test_two_wagers_a_coup_with_no_coup_column_are_refused(shoes, with_cards, share):
    with pytest.raises(ValueError, match='repeats the coup of the row before.*columns={"coup"'):
        pb.read(log(shoes, 3, with_cards, share))


@pytest.mark.parametrize("with_cards", [False, True])
def test_one_wager_a_coup_needs_no_coup_column(with_cards):
    for seed, shoes in enumerate([1] * 30 + [200]):
        frame = log(shoes, seed, with_cards, 0)
        assert "".join(pb.read(frame).results) == "".join(frame.winner)
