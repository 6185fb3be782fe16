"""An argument that a message suggests is written as the command's option for it."""

import shlex

import pytest

from puntobanco._cli.spelling import as_option
from puntobanco._support.errors import Argument


@pytest.mark.parametrize(
    "name, value, option",
    [
        ("winners", {"1": "B", "2": "P"}, "--winners '1=B,2=P'"),
        ("winners", {"BP": None}, "--winners 'BP='"),
        ("winners", {"{x": "B"}, """--winners '{"{x": "B"}'"""),
        ("columns", {"stake": ["Player", "Tie"]}, "--columns 'stake=Player,stake=Tie'"),
        ("columns", {"stake": ["Tie"]}, """--columns '{"stake": ["Tie"]}'"""),
        ("columns", {"winner": "a, b"}, """--columns '{"winner": "a, b"}'"""),
        ("sheet", "May", "--sheet 'May'"),
        ("separator", "\t", r"--separator '\t'"),
        ("numbered", True, "--numbered"),
        ("numbered", False, "--not-numbered"),
        ("skip_other_rows", True, "--skip-other-rows"),
        ("bets", {"Dragón": "dragon7", "Tip": None}, "--bet 'Dragón=dragon7' --bet 'Tip='"),
        ("cut_card", 14, "--cut-card 14"),
    ],
)
def test_an_argument_is_written_as_its_option(name, value, option):
    assert as_option(Argument(name, value)) == option


@pytest.mark.parametrize("name", ["O'Brien", 'the "whale"', "$HOME `id`"])
def test_a_shell_reads_a_name_back_as_it_was(name):
    assert shlex.split(as_option(Argument("bettor", name))) == ["--bettor", name]
