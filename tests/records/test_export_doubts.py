"""Columns of an export that could pass for stakes, hide a second bettor, or pass for what was paid."""

import ast
import re

import pandas as pd
import pytest

import puntobanco as pb


@pytest.fixture(params=["file", "frame"])
def read(request, tmp_path):
    def save_and_read(header, rows, **arguments):
        path = tmp_path / "export.csv"
        path.write_text("\n".join([header, *rows]), "utf-8")
        return pb.read(path if request.param == "file" else pd.read_csv(path), **arguments)

    return save_and_read


def hinted_columns(records):
    """The first `columns=` in the refusal that `review` gives."""
    with pytest.raises(ValueError, match="columns=") as refusal:
        pb.review(records)
    return ast.literal_eval(re.search(r"columns=(\{.*?\})", str(refusal.value))[1])


def wagers_of(records):
    return list(zip(records.wagers.bet.tolist(), records.wagers.stake.tolist(), strict=True))


@pytest.mark.parametrize("name", ["Valid bet", "有效投注", "Effective stake", "Current bet", "Bet ref", "Bet #"])
def test_a_figure_about_a_wager_is_no_second_wager(read, name):
    records = read(f"Hand,Winner,Bet,Amount,{name}", ["1,B,Banker,100,95", "2,P,Tie,50,50"])
    assert wagers_of(records) == [("banker", 100), ("tie", 50)]


@pytest.mark.parametrize("name", ["Bet streak", "Bet level", "Banker bet EV", "Tie bets"])
@pytest.mark.parametrize(
    "header, rows",
    [
        ("Hand,Winner,Bet,Amount", ["1,B,Banker,100,3", "2,P,Player,50,4"]),
        ("Hand,Winner,Signal,Banker bet,Player bet", ["1,B,P,100,,3", "2,P,B,,50,4"]),
    ],
)
def test_a_bet_of_no_known_name_is_in_doubt_and_the_hint_invents_nothing(read, header, rows, name):
    records = read(f"{header},{name}", rows)
    assert (records.results, records.wagers) == (["BP"], None)
    named = read(f"{header},{name}", rows, columns=hinted_columns(records))
    assert wagers_of(named) == [("banker", 100), ("player", 50)]


def test_a_bet_of_ones_own_is_read_once_it_is_named(read):
    columns = {"stake": ["Amount", "Eights bet"]}
    records = read("Hand,Winner,Bet,Amount,Eights bet", ["1,B,Banker,100,5", "2,P,Tie,50,"], columns=columns)
    assert wagers_of(records) == [("banker", 100), ("eights", 5), ("tie", 50)]


@pytest.mark.parametrize(
    "names",
    [
        "Banker bets,Player bets",
        "Banker bet %,Player bet %",
        "# Banker bet,# Player bet",
        "Banker bet,Banker bet (USD)",
    ],
)
def test_counts_shares_and_conversions_are_no_stakes(read, names):
    assert read(f"Hand,Winner,{names}", ["1,B,60,40", "2,P,35,65"]).wagers is None


@pytest.mark.parametrize("names", ["Player bet amount,Bet type", "Player wager,Selection"])
def test_a_players_bet_need_not_be_on_the_player(read, names):
    table = (f"Hand,Winner,{names}", ["1,B,100,Banker", "2,P,50,Tie"])
    records = read(*table)
    assert records.wagers is None
    assert wagers_of(read(*table, columns=hinted_columns(records))) == [("banker", 100), ("tie", 50)]


def test_a_players_bet_may_name_the_bet(read):
    records = read("Hand,Winner,Player bet,Amount", ["1,B,Banker,100", "2,P,Tie,50"])
    assert wagers_of(records) == [("banker", 100), ("tie", 50)]


@pytest.mark.parametrize("name", ["Player No", "Card Number", "Loyalty ID", "Patron Account", "Login", "会员账号"])
def test_two_bettors_do_not_pass_for_one(read, name):
    table = (f"Hand,{name},Winner,Bet,Amount", ["1,A1,B,Banker,100", "1,C7,B,Banker,50"])
    assert read(*table, columns=hinted_columns(read(*table))).wagers.bettor.tolist() == ["A1", "C7"]


def test_a_second_bettor_is_seen_however_late_he_comes(read):
    rows = [f"{row // 50},{row % 50},{'Ann' if row < 4999 else 'Bo'},B,Banker,100" for row in range(5000)]
    assert hinted_columns(read("Shoe,Hand,Name,Winner,Bet,Amount", rows)) == {"bettor": "Name"}


@pytest.mark.parametrize(
    "name, usual, other, cause",
    [("Currency", "USD", "HKD", "differ in currency"), ("Bet status", "Settled", "Voided", "called off")],
)
def test_another_currency_or_a_void_wager_is_refused(read, name, usual, other, cause):
    header, first = f"Hand,Winner,Bet,Amount,{name}", f"1,B,Banker,100,{usual}"
    assert len(read(header, [first, f"2,P,Tie,50,{usual}"]).wagers.stake) == 2
    assert len(read(header, [first, f"2,P,,,{other}"]).wagers.stake) == 1
    with pytest.raises(ValueError, match=cause):
        pb.review(read(header, [first, f"2,P,Tie,50,{other}"]))


@pytest.mark.parametrize("table", ["Tbl", "Game Table", "Table Ref"])
@pytest.mark.parametrize("paid", ["Win (Loss)", "Win/(Loss)", "Win or Loss", "Win-Loss USD"])
def test_other_usual_names(read, table, paid):
    records = read(f"{table},Shoe,Hand,Winner,Bet,Amount,{paid}", ["X,1,1,B,Banker,100,95", "Y,1,1,B,Player,50,(50)"])
    assert (records.tables, records.wagers.paid.tolist()) == (["X", "Y"], [95, -50])


@pytest.mark.parametrize(
    "names, won, lost, net, wrong",
    [
        ("Winner,Banker bet", "B,100", "P,100", (95, -100), (95, 0)),
        ("Winner,Banker bet", "B,100", "P,100", (95, -100), (1, -100)),
        ("Winner,Banker bet,Tie bet", "B,100,10", "P,100,10", (85, -110), (195, 0)),
        ("Player total,Banker total,Banker bet", "1,9,100", "9,1,100", (95, -100), (195, 0)),
        ("Player cards,Banker cards,Banker bet", "A K,9 K,100", "9 K,A K,100", (95, -100), (195, 0)),
    ],
)
def test_what_was_handed_over_is_no_net_win(read, names, won, lost, net, wrong):
    def paying(win, loss):
        rows = [f"{won},{win}", f"{lost},{loss}"] * 3 + ([f"{won},{win}"] if win > 1 else [f"{lost},{loss}"])
        return read(f"Hand,{names},Paid", [f"{number},{row}" for number, row in enumerate(rows, start=1)])

    assert paying(*net).wagers.paid[0] == net[0]
    with pytest.raises(ValueError, match="not the bettor's net win"):
        paying(*wrong).wagers  # noqa: B018


def test_tallies_of_wins_give_no_winners(read):
    with pytest.raises(ValueError, match="tallies"):
        read("Player score,Banker score", ["0,1", "1,1", "1,2", "1,2", "1,3"])


def test_a_series_has_the_shoes_of_its_index():
    series = pd.Series(list("BBPTB"), index=pd.Index([1, 1, 2, 2, 2], name="shoe"))
    assert pb.audit(series).shoes == len(pb.read(series)) == 2


@pytest.mark.parametrize("cell, cause", [("BP", "row 3 has 'BP'"), ("", "row 3 has ''"), ("E", "both T and E")])
def test_a_series_is_refused_where_a_file_would_be(cell, cause):
    with pytest.raises(ValueError, match=cause):
        pb.audit(pd.Series(["B", "T", cell, "P", "B"]))
