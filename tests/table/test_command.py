"""The command `table`."""

import puntobanco as pb
from helpers import DATA


def test_a_watched_shoe_against_its_transcript(command):
    transcript = command("table", "--watch", len(pb.deal(1, seed=7)), "--seed", 7).stdout
    assert transcript == (DATA / "table_seed_7.txt").read_text("utf-8")


def test_playing_from_piped_input(command):
    typed = "banker 20\nnonsense\nb 5 tie 9999\nb 1.000\nb 0\n\n2,5 p\n"
    shown = command("table", "--seed", 1, "--language", "en", "--name", "[bold]{x}\x1b[2J", stdin=typed).stdout
    assert (shown.count("No more bets"), shown.count("Refused:")) == (3, 4)
    assert shown.endswith("[bold]{x}\\x1b[2J leaves with 1021.50 chips.\n")
