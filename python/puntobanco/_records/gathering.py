"""Putting what was read, whole shoes or single coups, together as Records."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .._game.outcomes import WINNER_LETTERS
from .._game.rules import Rules, as_rules
from .._support.arrays import Array
from .records import Label, Records, as_dealt, split
from .rows import Reading, RecordError
from .words import Unreadable, foreign_to, ours


def gather_shoes(shoes: Sequence[tuple[int, Label | None, str]], layout: str, reading: Reading) -> Records:
    """From each shoe's line, its name if it has one, and its results in the file's own alphabet."""
    if not shoes:
        raise RecordError(None, "it has no coups")
    foreign, notes = foreign_to("".join(results for _, _, results in shoes)), reading.notes
    records = Records([], [], notes=notes, layout=layout, encoding=reading.encoding)
    finished = shoes[:-1] or shoes
    ended = all(results.endswith("E") and results.count("E") == 1 for _, _, results in finished)
    if marked := ended and "E" in foreign:
        notes.append('the E that ends each shoe is not read, since ties are T. If it is a tie, say winners={"E": "T"}')
    elif ended and len(shoes) > 2:
        notes.append("the E that ends each shoe is read as a tie, since no tie is a T. Does it only mark the end?")
    for place, (line, name, results) in enumerate(shoes, start=1):
        if (name is None) != (shoes[0][1] is None):
            cause = "it has no shoe's number, and other lines do. Give it one, or join it to its shoe's line"
            raise RecordError(line if name is None else shoes[0][0], cause)
        try:
            records.results.append(ours(results.removesuffix("E" * marked), foreign))
        except Unreadable as error:
            raise RecordError(line, str(error)) from None
        records.shoes.append(place if name is None else name)
        if not records.results[-1]:
            raise RecordError(line, f"shoe {records.shoes[-1]} has no coups")
    return records


def gather(
    columns: dict[str, Array], names: Sequence[Label], reading: Reading, rules: Rules | None = None, **known: Any
) -> Records:
    """From columns that are `in_order`, with a row a coup. What else is `known` of the Records is passed on."""
    shoe, notes, coups = columns.pop("shoe"), reading.notes, None
    bounds = np.concatenate([[0], np.flatnonzero(np.diff(shoe)) + 1, [len(shoe)]])
    labels = [names[place] if names else place + 1 for place in shoe[bounds[:-1]].tolist()]
    if "coup" in columns and len(gaps := np.flatnonzero((np.diff(columns["coup"]) > 1) & (np.diff(shoe) == 0))):
        first = f"{reading.unit} {columns['line'][gaps[0] + 1]}"
        notes.append(f"coup numbers are missing in {len(gaps)} place(s), first before {first}")
    if "player_cards" in columns:
        hands = columns.pop("player_cards"), columns.pop("banker_cards")
        coups = as_dealt(*hands, labels, np.diff(bounds), as_rules(rules))
    if "winner" in columns:
        results = np.frombuffer(WINNER_LETTERS.encode(), np.uint8)[columns.pop("winner")].tobytes().decode()
    elif coups is not None:
        results = coups._results()
        notes.append("there is no winner column, so the winners are those of the cards")
    else:
        raise RecordError(None, "it has neither winners nor cards")
    if reading.unit != "line":
        del columns["line"]
    shoes = split(results, bounds.tolist())
    return Records(shoes, labels, coups, rules, notes, columns, encoding=reading.encoding, **known)


def in_order(
    columns: dict[str, Array], names: Sequence[Label], reading: Reading, by_wager: bool = False
) -> dict[str, Array]:
    """With a shoe for every row, and sorted by shoe and coup. Shoes stay in the order in which they first appear.

    `columns` are by role, and "line". "shoe" is a place in `names`. A blank shoe, coup or total is -1.
    With `by_wager`, a coup may have several rows.
    """
    lines, coup = columns["line"], columns.get("coup")
    if coup is not None and coup.min() < 0:
        raise RecordError(
            int(lines[coup.argmin()]), 'the coup has no number. Fill it in, or use columns={"coup": None}'
        )
    shoe = _filled_down(columns["shoe"], lines) if "shoe" in columns else _by_restarts(columns, by_wager)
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
        return columns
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
    return {role: column[order] for role, column in columns.items()}


def _filled_down(shoe: Array, lines: Array) -> Array:
    """A spreadsheet often names a shoe only on its first row."""
    if shoe[0] < 0:
        raise RecordError(int(lines[0]), 'the first coup has no shoe. Fill it in, or use columns={"shoe": None}')
    return shoe if shoe.min() >= 0 else shoe[np.maximum.accumulate(np.where(shoe < 0, 0, np.arange(len(shoe))))]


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
