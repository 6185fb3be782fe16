"""Data frames and Arrow tables are read through the same columns as a file."""

import io
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow
import pytest

import puntobanco as pb

CSV = """table,shoe,coup,patron,winner,bet,stake,paid,player total,banker total
N,4,1,007,Banker,banker,20,19,3,7
N,4,1,7,Banker,tie,1.125,-1.125,3,7
N,4,2,,Player,,,,8,
S,4,1,7,Tie,player,0.95,0,6,6
"""
FRAME = pd.read_csv(io.StringIO(CSV), dtype={"patron": str})
POLARS = pl.read_csv(io.StringIO(CSV), schema_overrides={"patron": pl.String})
KINDS = {
    "pandas": lambda: FRAME,
    "objects": lambda: FRAME.astype(object),
    "nullable": lambda: FRAME.convert_dtypes(),
    "backed by Arrow": lambda: FRAME.convert_dtypes(dtype_backend="pyarrow"),
    "categories": lambda: FRAME.astype("category"),
    "floats": lambda: FRAME.astype({"shoe": float, "coup": np.float32, "stake": np.float32}),
    "an index": lambda: FRAME.set_index(["table", "shoe"]),
    "an index that is a column too": lambda: FRAME.set_index("shoe", drop=False),
    "an index with no name": lambda: FRAME.set_axis([9, 9, 3, 1]),
    "mixed": lambda: FRAME.assign(patron=["007", 7, None, 7.0], stake=["$20", Decimal("1.125"), pd.NA, 0.95]),
    "unused columns": lambda: FRAME.assign(at=pd.Timestamp(0), odd=[{}, [1], object(), 2**80], z=1j),
    "Polars": lambda: POLARS,
    "Polars categories": lambda: POLARS.with_columns(pl.col(pl.String).cast(pl.Categorical)),
    "Arrow": lambda: pyarrow.table(FRAME),
    "a record batch": lambda: pyarrow.record_batch(FRAME),
    "DuckDB": lambda: duckdb.from_arrow(pyarrow.table(FRAME)),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_frame(kind):
    records = pb.read(KINDS[kind]())
    assert (records.tables, records.shoes, records.results) == (["N", "S"], [4, 4], ["BP", "T"])
    assert {name: column.tolist() for name, column in records.wagers.items()} == {
        "shoe": [4, 4, 4],
        "coup": [1, 1, 1],
        "bet": ["banker", "tie", "player"],
        "stake": [20, 1.125, 0.95],
        "table": ["N", "N", "S"],
        "bettor": ["007", "7", "7"],
        "paid": [19, -1.125, 0],
    }


def test_a_frame_takes_a_files_arguments_and_counts_its_rows():
    frame = pd.DataFrame({"box": [1, 1, 2], "code": [1.0, 3.0, 2.0]})
    arguments = {"columns": {"shoe": "box", "winner": "code"}}
    assert pb.read(frame, winners={1: "B", 2: "P", 3: "T"}, **arguments).results == ["BT", "P"]
    with pytest.raises(ValueError, match="the data frame, row 2: '3'"):
        pb.read(frame, winners={1: "B", 2: "P"}, **arguments)
    with pytest.raises(ValueError, match="row 2: 'NA' is not a winner"):
        pb.read(pd.DataFrame({"winner": ["B", None, "P"]}))
    with pytest.raises(ValueError, match="no coups"):
        pb.read(FRAME[:0])
    with pytest.raises(TypeError, match="a file's path, a data frame or an Arrow table"):
        pb.read(POLARS.lazy())
    with pytest.warns(UserWarning, match="encoding is ignored: the data frame is not text"):
        pb.read(FRAME, encoding="utf-8")


@pytest.mark.parametrize("convert", [lambda coups: coups.to_pandas(), pl.DataFrame, pyarrow.table])
def test_dealt_coups_come_back_from_a_frame(convert):
    coups = pb.deal(3, seed=2)
    assert pyarrow.table(pb.read(convert(coups)).coups).equals(pyarrow.table(coups))


def test_dealt_coups_with_wagers_beside_them():
    coups = pb.deal(3, seed=2)
    records = pb.read(coups.to_pandas().assign(banker_bet=25))
    assert pyarrow.table(records.coups).equals(pyarrow.table(coups))
    assert records.wagers.stake.tolist() == [25] * len(coups)


def test_another_programs_numbers_are_not_taken_for_our_card_codes():
    coups = pb.deal(1, seed=2)
    frame = coups.to_pandas().assign(player_cards=list(coups.player_values.clip(0)))
    with pytest.raises(ValueError, match="numbers for cards do not give its totals"):
        pb.read(frame)


def test_a_hint_names_a_column_that_has_no_role():
    records = pb.read(pd.DataFrame({"shoe": 1, "winner": [*"BP"] * 1500, "chips": 25}))
    with pytest.raises(ValueError, match="'chips' could hold stakes"):
        pb.review(records)


@pytest.mark.parametrize(
    "results",
    [
        list("PPPB"),
        ["Player", "player", "P", "Banca"],
        [pb.Winner.PLAYER] * 3 + [pb.Winner.BANKER],
        np.array(list("PPPB")),
        pd.Series(list("PPPB"), [7, 5, 3, 1], "category"),
        pl.Series(list("PPPB")),
        pyarrow.array(list("PPPB")),
        pyarrow.chunked_array([["P"], list("PPB")]),
        pd.DataFrame({"winner": list("PPPB")}),
        pl.DataFrame({"shoe": [3] * 4, "result": list("PPPB")}),
    ],
    ids=lambda value: type(value).__name__,
)
def test_single_results_are_one_shoe(results):
    trials = pb.backtest(pb.systems.Martingale("banker"), records=results, bankroll=100)
    assert trials.final.tolist() == [pytest.approx(100 - 1 - 2 - 4 + 8 * 0.95)]
    assert (pb.audit(results).shoes, pb.audit(results).coups) == (1, 4)


def test_a_column_of_shoes_is_a_list_of_them():
    assert pb.audit(pd.Series(["BPPT", "P"])).shoes == 2
    assert pb.read(pl.Series(["B", "P"])).results == pb.read(pd.Series(["B", "P"])).results == ["BP"]
    with pytest.raises(TypeError, match="missing value"):
        pb.audit(pd.Series(["B", None, "P"]))
