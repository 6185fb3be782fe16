"""Putting what was read, row by row, together as shoes."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from puntobanco._game.rules import as_rules
from puntobanco._support.arguments import shown
from puntobanco._support.arrays import Array

from .hints import hint
from .history import Records, as_dealt, split
from .rows import Reading, RecordError
from .words import Unreadable, foreign_to, ours

_FEWEST_TALLIES = 4  # rows, which real totals take for tallies in under 1 file in 10,000


def gather(
    columns: dict[str, Array],
    names: Sequence[Any],
    runs: Sequence[str],
    reading: Reading,
    table_names: Sequence[Any] = (),
    **known: Any,
) -> Records:
    """From columns that are in order. "winner" is a place in `runs`. What else is `known` goes to the Records."""
    shoe, lines, notes, coups = columns.pop("shoe"), columns["line"], reading.notes, None
    bounds = [0, *(np.flatnonzero(np.diff(shoe)) + 1).tolist(), len(shoe)]
    labels = [names[place] for place in shoe[bounds[:-1]].tolist()]
    if all(len(run) == 1 for run in runs):
        _check_no_name_is_a_slip(labels, bounds, lines)
    if "table" in columns:
        known["tables"] = [table_names[place] for place in columns.pop("table")[bounds[:-1]].tolist()]
    if "coup" in columns and len(gaps := np.flatnonzero((np.diff(columns["coup"]) > 1) & (np.diff(shoe) == 0))):
        first = f"{reading.unit} {lines[gaps[0] + 1]}"
        notes.append(f"coup numbers are missing in {len(gaps)} place(s), first before {first}")
    if "player_cards" in columns:
        hands = columns.pop("player_cards"), columns.pop("banker_cards")
        coups = as_dealt(*hands, labels, np.diff(bounds), as_rules(reading.rules), reading.seed)
    if "winner" in columns:
        results = _joined(runs, columns.pop("winner"), bounds)
        has_hands = coups is not None or "player_total" in columns
        results = _in_one_alphabet(results, lines[bounds[:-1]].tolist(), notes, has_hands)
    elif coups is not None:
        results = split(coups._results(), bounds)
        notes.append("there is no winner column, so the winners are those of the cards")
    elif "player_total" in columns and "banker_total" in columns:
        results = split(_winners_by_totals(columns["player_total"], columns["banker_total"], lines), bounds)
        notes.append("there is no winner column, so the winners are those of the totals")
    else:
        raise RecordError(None, "it has neither winners nor cards nor totals")
    if reading.unit != "line" or not {*runs} <= {*"BPT"}:
        del columns["line"]
    return Records(results, labels, coups, reading.rules, notes, columns, encoding=reading.encoding, **known)


def _joined(runs: Sequence[str], places: Array, bounds: list[int]) -> list[str]:
    """Each shoe's results, from each row's place in `runs`."""
    if all(len(run) == 1 for run in runs):
        return split(np.frombuffer("".join(runs).encode(), np.uint8)[places].tobytes().decode(), bounds)
    rows = [runs[place] for place in places.tolist()]
    return ["".join(rows[start:end]) for start, end in pairwise(bounds)]


def _check_no_name_is_a_slip(labels: list[Any], bounds: list[int], lines: Array) -> None:
    """With a row a coup, one row with a shoe such as "1?" beside shoe 1 would become a shoe of its own."""
    lengths = np.diff(bounds)
    for place in np.flatnonzero(lengths == 1).tolist():
        name = labels[place]
        beside = [other for other in (place - 1, place + 1) if 0 <= other < len(labels) and lengths[other] > 1]
        for number in (labels[other] for other in beside if isinstance(labels[other], int)):
            if isinstance(name, str) and str(number) in re.findall(r"\d+", name):
                cause = f"{shown(name)} would be a shoe of one coup, beside shoe {number}"
                raise RecordError(int(lines[bounds[place]]), f"{cause}. Correct it, or give it a number of its own")


def _winners_by_totals(player: Array, banker: Array, lines: Array) -> str:
    wrong = (np.minimum(player, banker) < 0) | (np.maximum(player, banker) > 9)
    if wrong.any():
        cause = "the row has no winner, and lacks two totals from 0 to 9 that would give it"
        raise RecordError(int(lines[wrong].min()), f"{cause}. Correct them, or name a column, as in {hint(winner='…')}")
    steps = np.diff([player, banker])
    if len(lines) >= _FEWEST_TALLIES and steps.min() >= 0 and steps.sum(axis=0).max() == 1:
        cause = "it has no winners, and its two totals only ever rise by one, as tallies of wins do"
        raise RecordError(None, f"{cause}. Add a column of winners, or name it, as in {hint(winner='…')}")
    return "".join(np.array(["B", "T", "P"])[np.sign(player - banker) + 1].tolist())


def _in_one_alphabet(shoes: list[str], lines: list[int], notes: list[str], has_hands: bool) -> list[str]:
    """As B, P and T. An E that ends each shoe is a mark if ties are T, and otherwise may be a mark or a tie.

    It is a tie if it has hands beside it, or if there is one such shoe, and too short for the lack of ties to be odd.
    """
    letters = "".join(shoes)
    if not any(letter in letters for letter in "EJtp"):
        return shoes
    foreign = foreign_to(letters)
    is_ended = [len(shoe) > 1 and shoe.find("E") == len(shoe) - 1 for shoe in shoes]
    all_are_ended = all(is_ended[:-1] or is_ended)  # the last shoe may be unfinished
    is_a_mark = all_are_ended and "E" in foreign
    if is_a_mark:
        notes.append('the E that ends each shoe is not read, since ties are T. If it is a tie, say winners={"E": "T"}')
    elif all_are_ended and "E" not in shoes[-1][:-1] and not has_hands and (sum(is_ended) > 1 or len(shoes[0]) > 6):
        raise RecordError(
            lines[0],
            'an E ends the shoe and stands nowhere else, so it could be a tie or mark the end. Say winners={"E": "T"} '
            'if it is a tie, or winners={"E": None} if it is a mark',
        )
    for place, shoe in enumerate(shoes):
        if is_a_mark and len(shoe) > 1:
            shoe = shoe.removesuffix("E")
        try:
            shoes[place] = ours(shoe, foreign)
        except Unreadable as error:
            raise RecordError(lines[place], str(error)) from None
    return shoes
