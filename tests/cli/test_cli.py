"""The command line."""

import json
import os
import subprocess
import sys
from fractions import Fraction

import pytest

import puntobanco as pb
from helpers import DATA, DRAGON_TAGS, ROOT, as_json, fields


def test_simulate_takes_every_rule(command):
    rules = pb.Rules(
        decks=6,
        cut_card=(12, 20),
        last_coup="one_more",
        burn=3,
        deal="alternate",
        max_coups=50,
        variant="ez",
        commission=0,
        tie_pays=9,
    )
    options = "--rules macau --decks 6 --cut-card 12-20 --last-coup one_more --burn 3 --max-coups 50"
    options += " --variant ez --commission 0 --tie-pays 9"
    line = ["simulate", "--shoes", "1e3", "--seed", 2**64 - 1, "--first-shoe", 4, "--threads", 2, *options.split()]
    expected = pb.simulate(1000, rules, seed=2**64 - 1, first_shoe=4)
    assert pb.Result.from_json(command(*line, "--json").stdout) == expected
    done = command(*line)
    assert (done.stdout, done.stderr) == (f"{expected}\n", "")


def test_simulated_beside_exact(command):
    line = ["simulate", "--shoes", 1000, "--seed", 1, "--bet", "tiger_pair", "--bet", "dragon7"]
    assert "7.6113%" in command(*line).stdout
    figures = as_json(command(*line, "--json"))["estimates"]["dragon7"]
    assert figures["house_edge"] == vars(pb.simulate(1000, seed=1).house_edge("dragon7"))
    assert figures["exact_house_edge"] == pytest.approx(0.076113, abs=1e-6)


def test_odds(command):
    assert list(as_json(command("odds", "--json"))["bets"]) == pb.bets.names()
    assert "perfect_pair is left out" in command("odds", "--removed", "5").stdout
    line, odds = ["odds", "dragon7", "--decks", 6, "--removed", "5 5 K"], pb.exact(pb.Rules(decks=6), removed="5 5 K")
    assert Fraction(as_json(command(*line, "--json"))["house_edge_fraction"]) == odds.house_edge("dragon7")
    assert f"{float(odds.probability('dragon7')):.8f}" in command(*line).stdout


@pytest.mark.slow
def test_count_and_report(command, tmp_path):
    line, study = ["count", "dragon7", "--shoes", 5000, "--seed", 1], pb.count("dragon7", DRAGON_TAGS, 5000, seed=1)
    assert command(*line).stdout == f"{study}\n"
    printed = as_json(command(*line, "--tags", "0,0,0,-1,-1,-1,-1,2,2,0", "--trigger", 4, "--json"))
    assert printed["advantage"] == vars(study.at(4).advantage)
    assert as_json(command(*line, "--running-count", 999, "--json"))["advantage"]["value"] is None
    command("report", "dragon7", "--shoes", 2000, "--seed", 1, "--out", "page.html")
    assert (tmp_path / "page.html").read_text("utf-8") == pb.report("dragon7", shoes=2000, seed=1).html


def test_backtest_and_streaks(command, tmp_path):
    line = [
        "backtest",
        "Oscar's Grind",
        "--on",
        "follow",
        "--bankroll",
        50,
        "--target",
        60,
        "--limits",
        "1-8",
        "--trials",
        500,
        "--seed",
        1,
    ]
    trials = pb.backtest(pb.systems.OscarsGrind("follow"), 500, bankroll=50, target=60, limits=(1, 8), seed=1)
    assert as_json(command(*line, "--json"))["ruin"] == vars(trials.ruin)
    assert command(*line, "--out", "trials.png").stdout == f"{trials}\n"
    assert (tmp_path / "trials.png").read_bytes().startswith(b"\x89PNG")
    assert (
        as_json(command("streaks", "--shoes", 100, "--seed", 1, "--json"))["banker"]
        == pb.streaks(100, seed=1).banker.tolist()
    )


def test_the_commands_on_records(command, tmp_path):
    (tmp_path / "shoes.csv").write_text("Caja;Res.\n4;1\n4;2\n9;2\n9;2\n9;3\n")
    assert "--columns 'winner=Res.'" in command("audit", "shoes.csv", status=2).stderr
    options = ["--columns", "winner=Res.,shoe=Caja", "--winners", "1=B,2=P,3=T"]
    assert as_json(command("audit", "shoes.csv", *options, "--json"))["passed"]
    assert command("roads", "shoes.csv", "--shoe", 9, *options).stdout == f"{pb.roads('PPT')}\n"
    assert "from 4 to 9" in command("roads", "shoes.csv", *options, status=2).stderr
    assert (
        as_json(command("backtest", "flat", "--records", "shoes.csv", "--bankroll", 5, *options, "--json"))["profit"][
            "value"
        ]
        == 1
    )

    (tmp_path / "misdealt.csv").write_text("winner,player cards,banker cards\nB,K 9,K 2\n")
    assert as_json(command("audit", "misdealt.csv", "--json", status=1))["violations"][0]["kind"] == "winner"
    assert "FAILED. 1 violation." in command("audit", "misdealt.csv", status=1).stdout


def test_roads(command, tmp_path):
    assert as_json(command("roads", "BTBP", "--json"))["big_road"][0] == {"column": 0, "row": 0, "mark": "B", "ties": 1}
    assert command("roads", "Banca 闲 T", process=True).stdout == f"{pb.roads('BPT')}\n"
    command("roads", "--seed", 3, "--out", "board.png")
    assert (tmp_path / "board.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "line, cause",
    [
        ("simulate --shoes -5", "shoes"),
        ("simulate --shoes 1.000", "thousands"),
        ("roads BP --seed 3", "--seed"),
        ("simulate --shoes nan", "shoes"),
        ("simulate --shoes 1e999999999", "shoes"),
        ("simulate --shoes many", "'many'"),
        ("simulate --seed 1.5", "seed"),
        ("simulate --rules vegas", "las_vegas"),
        ("simulate --cut-card 3", "cut_card"),
        ("simulate --engine gpu", "engine"),
        ("simulate --shoo 5", "--shoo"),
        ("simulate --checkpoint nowhere/run.json", os.path.join("nowhere", "run.json")),
        ("simulat", "simulat"),
        ("odds dragon8", "dragon7"),
        ("count dragon7 --tags 1,2", "tags"),
        ("report dragon7 --out nowhere/page.html", os.path.join("nowhere", "page.html")),
        ("report dragon7 --out page.pdf", ".html"),
        ("count dragon7 --level 3 --tags 0,0,0,-1,-1,-1,-1,2,2,0", "not both"),
        ("backtest flat --bankroll 9 --coups 9 --winners 1=B", "--records"),
        ("roads --sheet 1", "--sheet"),
        ("backtest martingale", "--bankroll"),
        ("backtest martingale --bankroll 9", "never end"),
        ("deal --out coups.txt", ".parquet"),
        ("roads BPX", "'X'"),
        ("roads BP --out board.txt", ".png"),
        ("table --language fr", "language"),
        ("audit missing.csv", "missing.csv"),
    ],
)
def test_a_bad_argument_gives_one_line(command, line, cause):
    done = command(*line.split(), status=2)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert cause in done.stderr


@pytest.mark.slow
def test_a_closed_pipe_is_not_taken_for_findings():
    reader, writer = os.pipe()
    os.close(reader)
    line = [sys.executable, "-m", "puntobanco", "audit", DATA / "coups_v1.csv"]
    done = subprocess.run(line, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


STORED = json.loads((DATA / "commands_v1.json").read_text("utf-8"))


@pytest.mark.parametrize("line", STORED)
def test_json_stored_by_format_version_1(command, tmp_path, line):
    """Fields may be added. An error bar is worked out afresh, as is the choice of a trigger."""
    (tmp_path / "misdealt.csv").write_text("shoe,winner,player cards,banker cards\n7,B,K 9,K 2\n")
    printed = as_json(command(*line.split(), "--json", status=int(line.startswith("audit"))))
    stored = {path: value for path, value in fields(STORED[line]).items() if path[0] not in ("engine", "puntobanco")}
    found = fields(printed)
    assert stored.keys() <= found.keys()
    kept = {path: value for path, value in stored.items() if not {"standard_error", "best_trigger"} & set(path)}
    assert {path: found[path] for path in kept} == pytest.approx(kept)
    page = (ROOT / "docs" / "formats.md").read_text("utf-8")
    assert [name for name in printed if f"`{name}`" not in page] == []
