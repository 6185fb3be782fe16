"""Coups in other data tools, and in files."""

import json
import pickle

import duckdb
import numpy as np
import polars
import pyarrow
import pyarrow.parquet
import pytest

import puntobanco as pb
from helpers import DATA
from puntobanco._run.export import export


def letters(coups):
    return "".join("PBT"[winner] for winner in coups.winner)


def test_data_tools_take_coups_directly():
    coups = pb.deal(50, seed=1)
    for table in pyarrow.table(coups), polars.DataFrame(coups), coups.to_pandas():
        for name in ("shoe", "coup", "winner", "natural", "banker_total"):
            assert np.array_equal(np.asarray(table[name]), getattr(coups, name))
    assert pyarrow.table(coups)["player_cards"].to_pylist() == coups.player_cards.tolist()
    assert duckdb.sql("SELECT count(*) FROM coups WHERE winner = 2").fetchall() == [
        (pb.simulate(50, seed=1).wins["tie"],)
    ]


def test_arrow_shares_every_column_that_it_can():
    coups = pb.deal(50, seed=1)
    table = pyarrow.table(coups)
    for name in table.column_names:
        column = getattr(coups, name)
        assert (table[name].chunk(0).buffers()[-1].address == column.ctypes.data) == (column.dtype != bool)


@pytest.mark.parametrize("first", [0, 2**63 - 5])
def test_a_stream_is_deal_in_chunks(first):
    stream, whole = pb.stream(10, seed=1, first_shoe=first, chunk_shoes=3), pb.deal(10, seed=1, first_shoe=first)
    assert [len(set(coups.shoe.tolist())) for coups in stream] == [3, 3, 3, 1]
    assert pyarrow.table(stream).equals(pyarrow.table(whole))
    assert len(polars.DataFrame(stream)) == len(whole)


def test_a_stream_pickles_by_public_names():
    stream = pb.stream(5, "macau", seed=1, first_shoe=7, chunk_shoes=2)
    stored = pickle.dumps(stream)
    assert b"puntobanco._" not in stored
    assert [len(coups) for coups in pickle.loads(stored)] == [len(coups) for coups in stream]
    assert pyarrow.table(pickle.loads(stored)).equals(pyarrow.table(pb.deal(5, "macau", seed=1, first_shoe=7)))


def test_a_stream_holds_only_a_chunk():
    assert len(next(iter(pb.stream(10**15)))) < 2 * 10**5
    assert pyarrow.table(pb.stream(0)).num_rows == 0


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_written_coups_read_back(command, tmp_path, kind):
    command("deal", "--shoes", "2e3", "--seed", 4, "--first-shoe", 9, "--decks", 12, "--out", f"coups.{kind}")
    records, dealt = pb.read(tmp_path / f"coups.{kind}"), pb.deal(2000, pb.Rules(decks=12), seed=4, first_shoe=9)
    assert pyarrow.table(records.coups).equals(pyarrow.table(dealt))
    assert ("".join(records.results), records.notes) == (letters(dealt), [])
    if kind == "parquet":
        stated = json.loads(pyarrow.parquet.read_schema(tmp_path / "coups.parquet").metadata[b"puntobanco"])
        assert (stated["seed"], stated["rules"]["decks"], records.rules) == ("4", 12, dealt.rules)
        assert not pb.audit(records).violations


@pytest.mark.parametrize("name", ["coups_v1.csv", "coups_v1.parquet"])
def test_coups_stored_by_format_version_1(name):
    assert pyarrow.table(pb.read(DATA / name).coups).equals(pyarrow.table(pb.deal(2, "las_vegas", seed=13)))


@pytest.mark.parametrize("name", ["coups.csv", "coups.parquet"])
def test_a_file_appears_only_when_whole(tmp_path, name):
    def interrupt(done, total):
        raise KeyboardInterrupt

    (tmp_path / name).write_text("older")
    with pytest.raises(KeyboardInterrupt):
        export(pb.stream(10**6), tmp_path / name, interrupt)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["older"]


def test_a_damaged_page_of_parquet_is_noticed(tmp_path):
    export(pb.stream(50, seed=1), tmp_path / "coups.parquet", False)
    winners = pyarrow.parquet.read_metadata(tmp_path / "coups.parquet").row_group(0).column(9)
    data = bytearray((tmp_path / "coups.parquet").read_bytes())
    data[winners.dictionary_page_offset + winners.total_compressed_size - 9] ^= 1
    (tmp_path / "coups.parquet").write_bytes(data)
    with pytest.raises(ValueError, match="damaged Parquet.*CRC"):
        pb.read(tmp_path / "coups.parquet")


def test_parquet_like_ours_but_with_other_winner_codes(tmp_path):
    coups = pb.deal(2, seed=1)
    table = pyarrow.table(coups)
    table = table.set_column(table.column_names.index("winner"), "winner", [np.array([2, 1, 3])[coups.winner]])
    pyarrow.parquet.write_table(table, path := tmp_path / "coups.parquet")
    assert "".join(pb.read(path, winners={1: "B", 2: "P", 3: "T"}).results) == letters(coups)
    with pytest.raises(ValueError, match="what the code 3 means"):
        pb.read(path, winners={1: "B", 2: "P"})
    assert (
        pb.read(path, winners={1: "B", 2: "P", 3: "T"}, columns={"player_cards": None, "banker_cards": None}).coups
        is None
    )
