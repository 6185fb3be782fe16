"""Putting what was read, row by row, together as shoes."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from .._game.rules import Rules, as_rules
from .._support.arrays import Array
from .records import Records, as_dealt, split
from .rows import Layout, Reading, RecordError
from .words import Unreadable, foreign_to, ours


def gather(
    columns: dict[str, Array],
    names: Sequence[Any],
    runs: Sequence[str],
    reading: Reading,
    rules: Rules | None = None,
    **known: Any,
) -> Records:
    """From columns that are in order. "winner" is a place in `runs`. What else is `known` goes to the Records."""
    shoe, lines, notes, coups = columns.pop("shoe"), columns["line"], reading.notes, None
    bounds = [0, *(np.flatnonzero(np.diff(shoe)) + 1).tolist(), len(shoe)]
    labels = [names[place] for place in shoe[bounds[:-1]].tolist()]
    if "coup" in columns and len(gaps := np.flatnonzero((np.diff(columns["coup"]) > 1) & (np.diff(shoe) == 0))):
        first = f"{reading.unit} {lines[gaps[0] + 1]}"
        notes.append(f"coup numbers are missing in {len(gaps)} place(s), first before {first}")
    if "player_cards" in columns:
        hands = columns.pop("player_cards"), columns.pop("banker_cards")
        coups = as_dealt(*hands, labels, np.diff(bounds), as_rules(rules))
    if "winner" in columns:
        winner, written = columns.pop("winner"), np.array(runs, object)
        results = ["".join(written[winner[start:end]].tolist()) for start, end in pairwise(bounds)]
        results = _in_one_alphabet(results, lines[bounds[:-1]].tolist(), notes)
    elif coups is not None:
        results = split(coups._results(), bounds)
        notes.append("there is no winner column, so the winners are those of the cards")
    else:
        raise RecordError(None, "it has neither winners nor cards")
    if reading.unit != "line" or not {*runs} <= {*"BPT"}:
        del columns["line"]
    return Records(results, labels, coups, rules, notes, columns, encoding=reading.encoding, **known)


def _in_one_alphabet(shoes: list[str], lines: list[int], notes: list[str]) -> list[str]:
    foreign = foreign_to("".join(shoes))
    ended = all(len(shoe) > 1 and shoe.find("E") == len(shoe) - 1 for shoe in shoes[:-1] or shoes)
    if marked := ended and "E" in foreign:
        notes.append('the E that ends each shoe is not read, since ties are T. If it is a tie, say winners={"E": "T"}')
    elif ended and len(shoes) > 2:
        notes.append("the E that ends each shoe is read as a tie, since no tie is a T. Does it only mark the end?")
    for place, shoe in enumerate(shoes):
        try:
            shoes[place] = ours(shoe.removesuffix("E" * marked) or shoe, foreign)
        except Unreadable as error:
            raise RecordError(lines[place], str(error)) from None
    return shoes


def by_headings(columns: Mapping[str, Array], names: Sequence[Any], layout: Layout) -> tuple[Array, Sequence[Any]]:
    """Each row's shoe, and the shoes' names. A row that stands under no heading is a shoe by itself."""
    lines = columns["line"]
    own = lines < (layout.headings[0][0] if layout.headings else np.inf)
    labels = [names[place] for place in columns.get("shoe", 0 * lines)[own].tolist()]
    starts, names = zip(*zip(lines[own].tolist(), labels, strict=True), *layout.headings, strict=True)
    shoe = np.searchsorted(starts, lines, "right") - 1
    if not (rows := np.bincount(shoe, minlength=len(starts))).all():
        raise RecordError(starts[rows.argmin()], f"shoe {names[rows.argmin()]} has no coups")
    if None in names and len({*names}) > 1:
        cause = "it has no shoe's number, and other lines do. Give it one, or join it to its shoe's line"
        raise RecordError(starts[names.index(None)], cause)
    return shoe, range(1, len(names) + 1) if None in names else names


def in_order(
    columns: dict[str, Array], names: Sequence[Any], reading: Reading, by_wager: bool = False
) -> tuple[dict[str, Array], Sequence[Any]]:
    """With a shoe for every row, and sorted by shoe and coup. Shoes stay in the order in which they first appear.

    `columns` are by role, and "line". "shoe" is a place in `names`, or 0 if blank. A blank coup or total is -1.
    With `by_wager`, a coup may have several rows.
    """
    lines, coup = columns["line"], columns.get("coup")
    if coup is not None and coup.min() < 0:
        raise RecordError(
            int(lines[coup.argmin()]), 'the coup has no number. Fill it in, or use columns={"coup": None}'
        )
    shoe = _filled_down(columns["shoe"], lines) if "shoe" in columns else _by_restarts(columns, by_wager)
    names = names if "shoe" in columns else range(1, len(lines) + 1)
    columns, steps = columns | {"shoe": shoe}, np.diff(shoe)
    if coup is None and (steps < 0).any():
        row = int((steps < 0).argmax()) + 1
        raise RecordError(
            int(lines[row]),
            f"shoe {names[shoe[row]]!r} appears again after another. Give each shoe its own number, "
            'or name the coups\' numbers, as in columns={"coup": "…"}. If shoes share a number, as from day to '
            'day, also give columns={"shoe": None}',
        )
    if coup is None or ((steps > 0) | ((steps == 0) & (np.diff(coup) >= (0 if by_wager else 1)))).all():
        return columns, names
    order = np.lexsort((coup, shoe))
    if not by_wager and (twice := (np.diff(shoe[order]) == 0) & (np.diff(coup[order]) == 0)).any():
        first, second = order[twice.argmax()], order[twice.argmax() + 1]
        raise RecordError(
            int(lines[second]),
            f"coup {coup[second]} of shoe {names[shoe[second]]!r} is already on {reading.unit} {lines[first]}. "
            'Remove or renumber one, or keep both with columns={"coup": None}. If shoes share a number, as from day to '
            'day, columns={"shoe": None} starts a shoe wherever the coups\' numbers start again',
        )
    reading.notes.append("the rows were out of order, and are read in the order of their shoe and coup numbers")
    return {role: column[order] for role, column in columns.items()}, names


def _filled_down(shoe: Array, lines: Array) -> Array:
    """A spreadsheet often names a shoe only on its first row."""
    if not shoe[0]:
        raise RecordError(int(lines[0]), 'the first coup has no shoe. Fill it in, or use columns={"shoe": None}')
    return shoe if shoe.all() else shoe[np.maximum.accumulate(np.where(shoe, np.arange(len(shoe)), 0))]


def _by_restarts(columns: Mapping[str, Array], by_wager: bool) -> Array:
    """With no shoe column, a shoe starts wherever the coups' numbers do."""
    if "coup" not in columns:
        return np.zeros(len(columns["line"]), np.int64)
    coup = columns["coup"]
    restarts = np.append(False, coup[1:] < coup[:-1] if by_wager else coup[1:] <= coup[:-1])
    if (unclear := restarts & ((coup > 1) | np.append(False, coup[1:] == coup[:-1]))).any():
        raise RecordError(
            int(columns["line"][unclear.argmax()]),
            f"the coups' numbers go back to {coup[unclear.argmax()]}, and no column is known as the shoe. "
            'Name it, as in columns={"shoe": "…"}, or sort the rows',
        )
    return np.cumsum(restarts)
