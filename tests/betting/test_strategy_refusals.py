"""A strategy's mistakes and failures are named, with their place."""

import math
from fractions import Fraction

import numpy as np
import pytest

import puntobanco as pb
from puntobanco.systems import strategy
from strategy_helpers import BANKER, both_ways, strategy_from


def failing(table, stake, memory):
    if table.played == 100 and table.last == BANKER:
        if memory.fault == 0:
            raise KeyError("my own")
        stake.player = (0, table.results[table.coup - (memory.fault != 1)] * 0, 0)[1] / (memory.fault != 2)
        stake.player = (-1.0, math.nan, math.inf, 2e15, 0.5)[memory.fault - 3]


@both_ways
@pytest.mark.parametrize(
    "fault, error, words",
    [
        (0, KeyError, "my own"),
        (1, IndexError, "out of bounds"),
        (3, ValueError, "stake.player must be from 0 to 10..15, not -1"),
        (4, ValueError, "not nan"),
        (5, ValueError, "not inf"),
        (6, ValueError, r"not 2e\+15"),
    ],
)
def test_a_failure_names_the_trial_and_coup_that_repeat_it(compiled, fault, error, words):
    system = strategy(["player"], memory={"fault": fault}, compiled=compiled)(failing)
    terms = {"bankroll": 9, "coups": 150, "limits": (1, 5), "seed": 3}
    with pytest.raises(error, match=words) as failure:
        pb.backtest(system, 200, first_shoe=40, **terms)
    (note,) = failure.value.__notes__
    trial = int(note.rpartition("first_shoe=")[2].rstrip("."))
    assert f"in coup 100 of trial {trial}," in note
    with pytest.raises(error, match=words):
        pb.backtest(system, 1, first_shoe=trial, engine="reference", **terms)


def wraps(table, stake, memory):
    stake.player = min((table.played + 2**62) * 2, 1)


def halves(table, stake, memory):
    stake.player = 2 ** (table.played - 1)


def doubles(table, stake, memory):
    stake.player = min(2 ** (table.played + 64), 1)


def rounds(table, stake, memory):
    stake.player = min(int(1e30 + table.played), 1)


@pytest.mark.parametrize("own", [wraps, halves, doubles, rounds])
def test_ints_that_compiled_code_cannot_hold_end_the_run(own):
    with pytest.raises(RuntimeError, match="coup 0 of trial 0.*64 bits"):
        pb.backtest(strategy(["player"])(own), 1, bankroll=9, coups=5)


def misspelt(table, stake, memory):
    stake.plyer = 1


def peeks(table, stake, memory):
    stake.player = table.next[0]


def truncates(table, stake, memory):
    memory.profit += table.won


def cheats(table, stake, memory):
    table.bankroll = 1e9


def rewrites(table, stake, memory):
    table.unseen[0] = 0


def foreign(table, stake, memory):
    stake.player = Fraction(1, 2)


def spells(table, stake, memory):
    stake.player = table.last == "B"


def inverts(table, stake, memory):
    stake.player = 2 + ~(table.streak > 2)


def returns(table, stake, memory):
    return "player", 1


def scales(table, stake, memory):
    np.arange(3)[:] *= 1.5


def is_banker(table, stake, memory):
    stake.player = table.coup and table.results[-1] is BANKER


@pytest.mark.parametrize(
    "own, words, also_uncompiled",
    [
        (misspelt, "stake has no 'plyer'. It has player", True),
        (peeks, "table.next needs peek=", True),
        (truncates, "memory.profit is an int.*0.0", True),
        (cheats, "table.bankroll cannot be changed", True),
        (rewrites, "read-?only", True),
        (foreign, "Fraction", False),
        (spells, "never equal to text", True),
        (is_banker, "not with `is`", False),
        (scales, "ints is given a float|Cannot cast", True),
        (inverts, "write `not`", False),
    ],
)
@pytest.mark.filterwarnings("ignore:Bitwise inversion")
def test_what_cannot_be_compiled_gets_a_short_error_with_its_line(own, words, also_uncompiled):
    def run(compiled):
        return pb.backtest(strategy(["player"], memory={"profit": 0}, compiled=compiled)(own), 1, bankroll=9, coups=5)

    with pytest.raises(TypeError, match=words) as refusal:
        run(True)
    _, place, _, advice = str(refusal.value).splitlines()
    assert place.endswith(f'test_strategy_refusals.py", line {own.__code__.co_firstlineno + 1}')
    assert "compiled=False" in advice
    if also_uncompiled:
        with pytest.raises((AttributeError, TypeError, ValueError), match=words):
            run(False)
    else:
        assert run(False).length[0] == 5


@both_ways
def test_a_variable_with_no_value_and_a_returned_bet_are_not_passed_over(compiled):
    def forgets(table, stake, memory):
        if table.streak >= 3:
            size = 5
        stake.player = size

    for own, words in (forgets, "size may have no value|variable 'size'"), (returns, "returns nothing"):
        with pytest.raises((TypeError, NameError), match=words):
            pb.backtest(strategy(["player"], compiled=compiled)(own), 1, bankroll=9, coups=5)


def test_a_mistake_in_a_helper_is_quoted_from_there():
    def size(streak):
        return streak.length

    with pytest.raises(TypeError, match="'length'.*\n.*\n    return streak.length"):
        pb.backtest(strategy(["player"])(lambda table, stake, memory: size(table.streak)), 1, bankroll=9, coups=5)


@both_ways
@pytest.mark.parametrize(
    "test",
    [
        'table.last == "B"',
        '"banker" != table.big_eye',
        'table.last in ("B", "P")',
        'table.last in {"B", "P"}',
        'table.last in "BP"',
        'table.results[-3:] == "BBP"',
        'table.coup and table.results[-1] == "B"',
        'list(table.results[-2:]) == ["B", "B"]',
        '"B" in table.results',
        "is_the_side(table.last)",
        'table.last == "BBP"[table.coup % 3]',
        'sum([table.last == letter for letter in "BBP"])',
    ],
)
def test_results_are_not_compared_with_text(compiled, test):
    outside = 'SIDE = "B"\ndef is_the_side(winner): return winner == SIDE'
    system = strategy_from(f"if {test}:\n    stake.player = 1", outside, compiled)
    with pytest.raises(TypeError, match="ends_with"):
        pb.backtest(system, 1, bankroll=9, coups=5)


@pytest.mark.parametrize(
    "test",
    [
        "table.last in LIST",
        "table.last == LIST[0]",
        "any(table.last == letter for letter in DICT)",
        "table.last not in SET",
        "table.last in DICT",
        "DICT.get(table.last)",
        "DICT[table.last]",
        "size_after(table.last)",
        "table.results[-2:] == LIST",
    ],
)
def test_uncompiled_code_does_not_look_for_a_winner_in_a_container_of_text(test):
    outside = 'LIST = ["B", "P"]\nSET = {"banker"}\nDICT = {"B": 1}\ndef size_after(winner): return DICT.get(winner, 0)'
    with pytest.raises(TypeError, match="ends_with"):
        strategy_from(f"if {test}:\n    stake.player = 1", outside, compiled=False).replay("BBP", 9)


def test_uncompiled_code_still_reads_and_changes_its_containers_of_text():
    letters, met, sizes = ["T"], {"T"}, {"B": 2, "P": 3}

    def keeps_notes(table, stake, memory):
        letter = "PBT"[table.last]
        stake.player = sizes.get(letter, 1) + 10 * (letter in letters) + 100 * len(met | {"B"})
        letters.append(letter)
        met.update([letter])
        sizes["B"] += 1

    def asks_for_a_type(table, stake, memory):
        stake.player = isinstance(sizes, dict)

    assert strategy(["player"])(keeps_notes).replay("BPB", 1000).stakes.tolist() == [211, 203, 203]
    assert (letters, met, sizes) == (["T", "T", "B", "P"], {"T", "B", "P"}, {"B": 5, "P": 3})
    assert strategy(["player"])(asks_for_a_type).replay("B", 9).stakes.tolist() == [1]


@both_ways
def test_a_wrong_pattern_is_refused(compiled):
    with pytest.raises(ValueError, match="letters B and P"):
        pb.backtest(strategy_from('table.ends_with("BT")', compiled=compiled), 1, bankroll=9, coups=5)


@pytest.mark.slow
@pytest.mark.parametrize("items", ["[1, 2, 3, 4]", '"BPBP"'])
def test_a_repetition_whose_length_would_wrap_round_is_an_error(items):
    system = strategy_from(f"len({items} * (2**62 if table.played == 400 else 1))")
    with pytest.raises((MemoryError, OverflowError)) as failure:
        pb.backtest(system, 1, bankroll=10**4, coups=500, seed=1)
    assert "in coup 400 of trial 0" in failure.value.__notes__[0]


def test_uncompiled_code_with_text_still_shares_its_globals():
    outside = "CALLS = 0\ndef count():\n    global CALLS\n    CALLS += 1"
    body = 'count()\nside = "player" if table.coup else "B"\nstake.player = CALLS * (side == "player")'
    assert strategy_from(body, outside, compiled=False).replay("PPP", 9).stakes.tolist() == [0, 2, 3]


@pytest.mark.parametrize(
    "body, outside, advice",
    [
        ("2**-table.streak", "", r"2.0\*\*n"),
        ("(2**62 + table.played) / 3", "", r"above 2\*\*53"),
        ("(2**53 + 1 if table.streak else 0.5) - 2**53", "", r"above 2\*\*53"),
        ("down(table.played)", "def down(n): return down(n - 1) + 1 if n else 0", "400 calls deep"),
    ],
)
def test_what_only_python_can_work_out_names_the_way_out(body, outside, advice):
    with pytest.raises(RuntimeError, match=f"{advice}.*compiled=False"):
        pb.backtest(strategy_from(body, outside), 1, bankroll=10**7, coups=450, seed=1)
