"""The commands `par-sheet`, `known-cards`, `perfect-play` and `watch`; paytables; and users' own files."""

import json

import distributed
import pytest

import puntobanco as pb
from helpers import DATA, ROOT, as_json, fields

OWN = """
from __future__ import annotations
from dataclasses import dataclass
import puntobanco as pb
print("loading")
house = pb.Rules(decks=6)
nines = pb.Bet.from_events("Two nines", {"nines": (lambda c: (c.player_total == 9) & (c.banker_total == 9), 80)})
broken = pb.Bet("broken", lambda c: 1 / 0)
late = pb.Bet("late", lambda c: 2.0 * (c.coup > 40) - 1, "cards")

@dataclass
class Nines(pb.systems.System):
    stake: int = 2
    def bet(self, history, bankroll):
        return nines, self.stake
"""


@pytest.fixture(autouse=True)
def own_files(tmp_path):
    (tmp_path / "own.py").write_text(OWN)
    (tmp_path / "typo.py").write_text("x = 1\ny = (\n")


def test_a_files_bet_and_rules(command):
    printed = as_json(command("odds", "own.py:nines", "--rules", "own.py:house", "--tie-pays", 9, "--json"))
    assert printed["house_edge_fraction"] == str(pb.exact(pb.Rules(decks=6)).house_edge("tie_on_9"))
    assert printed["rules"]["tie_pays"] == 9
    played = command("table", "--bet", "own.py:nines", "--bet", "lucky6:12,23", "--seed", 1, stdin="nines 5 lucky6 2\n")
    assert "993" in played.stdout


@pytest.mark.slow
def test_a_files_system_goes_to_a_cluster(command):
    line = ["backtest", "own.py:Nines", "--bankroll", 500, "--coups", 50, "--trials", 40, "--seed", 1, "--json"]
    trials = pb.backtest(pb.systems.Flat("tie_on_9", 2), 40, bankroll=500, coups=50, seed=1)
    with distributed.LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        printed = as_json(command(*line, "--scheduler", cluster.scheduler_address, process=True))
    assert printed["profit"]["value"] == trials.profit.value


def test_simulate_leaves_out_exact_odds_that_would_take_long(command):
    line = ["simulate", "--shoes", 20, "--seed", 1, "--bet", "own.py:late", "--bet", "lucky6:12,23", "--json"]
    estimates = as_json(command(*line))["estimates"]
    assert estimates["late"]["exact_house_edge"] is None
    assert estimates["lucky6 (12, 23)"]["exact_house_edge"] == pytest.approx(0.116985, abs=1e-6)


def test_perfect_play_resumes_and_reads_back(command):
    line = ["perfect-play", "dragon7", "--seed", 1, "--checkpoint", "run.json", "--shoes"]
    assert command(*line, 50).stdout == f"{pb.perfect_play('dragon7', 50, seed=1)}\n"
    assert pb.PerfectPlay.from_json(command(*line, 90, "--json").stdout) == pb.perfect_play("dragon7", 90, seed=1)


def test_par_sheet_and_known_cards(command, tmp_path):
    assert command("par-sheet", "tie:9", "ox6").stdout == f"{pb.par_sheet([pb.bets.tie(9), 'ox6'])}\n"
    command("par-sheet", "own.py:nines", "--out", "par.xlsx")
    assert (tmp_path / "par.xlsx").read_bytes().startswith(b"PK")
    assert command("known-cards").stdout == f"{pb.known_cards()}\n"


@pytest.mark.parametrize(
    "line, cause",
    [
        ("odds own.py:broken", "own.py, line 8: ZeroDivisionError"),
        ("odds typo.py:x", "typo.py, line 2: SyntaxError"),
        ("odds own.py:nine", "a Bet: nines, broken, late"),
        ("odds own.py:house", "must be a Bet"),
        ("odds missing.py:bet", "missing.py"),
        ("odds lucky6:12", "2 odds"),
        ("odds lucky6:1,000", "commas"),
        ("par-sheet tie --out par.pdf", ".xlsx"),
    ],
)
def test_a_mistake_gives_one_line(command, line, cause):
    done = command(*line.split(), status=2)
    (message,) = done.stderr.removeprefix("loading\n").splitlines()
    assert cause in message
    assert "bug" not in message


STORED = json.loads((DATA / "odds_commands_v1.json").read_text("utf-8"))


@pytest.mark.parametrize("line", STORED)
def test_json_stored_by_format_version_1(command, line):
    """Fields may be added."""
    printed, stored = as_json(command(*line.split(), "--json")), fields(STORED[line])
    # The stored bands are of the normal curve, which is within 1% of the exact ones on these bets.
    ends = {path: stored.pop(path) for path in list(stored) if "bands" in str(path)}
    assert {path: fields(printed)[path] for path in ends} == pytest.approx(ends, abs=0.01)
    assert {path: fields(printed)[path] for path in stored} == pytest.approx(stored)
    page = (ROOT / "docs" / "formats.md").read_text("utf-8")
    assert [name for name in printed if f"`{name}`" not in page] == []


def boards(command, *lines, options=()):
    printed = command("watch", "--bet", "player_pair", *options, stdin="\n".join(lines) + "\n").stdout
    return [board.partition("\n")[2] for board in printed.split("\n> ")[1:-1]]


def test_watch_follows_a_shoe(command):
    cards, hands, digits, burnt = (
        boards(command, "K 5 9 7 2", "undo", "K 5 2 / 9 7", "undo", "05972", "burn A")[i] for i in (0, 2, 4, 5)
    )
    odds = pb.exact(removed="K 5 9 7 2")
    assert cards == hands
    assert all(f"{float(odds.house_edge(bet)):.4%}" in cards for bet in ("banker", "tie", "player_pair"))
    assert pb.roads("P").text(columns=26) in cards
    assert f"{float(odds.house_edge('tie')):.4%}" in digits
    assert "player_pair unknown" in " ".join(digits.split())
    assert f"{float(pb.exact(removed='K 5 9 7 2 A').house_edge('tie')):.4%}" in burnt


def test_a_slip_at_watch_loses_nothing(command):
    slips = ["q", "9 9", "K 5 9 7", "9 K 9 K 2", "K 5 / 9 7 2", "K1054", "9 9 9 9", "\x1b[2J", "burn"]
    first, *refusals, again, _, undone = boards(command, "9 K 8 K", *slips, "", "new", "undo", options=["--decks", 1])
    assert first == again == undone
    assert [text.count("Nothing has changed") for text in refusals] == [1] * len(slips)
    assert "\x1b" not in "".join(refusals)
