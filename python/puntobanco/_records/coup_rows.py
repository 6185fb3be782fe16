"""Reading a row for each coup into arrays, a column at a time."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from operator import itemgetter

import numpy as np

from .._game.cards import NO_CARD
from .._game.coups import HANDS
from .._game.outcomes import WINNER_LETTERS
from .._game.rules import as_rules
from .._support.arguments import shown
from .._support.arrays import Array, Ints
from .gathering import Gathered, gather
from .records import Label, Records
from .sheets import RecordError, Row
from .survey import is_blank, is_comment, skipped
from .words import Memo, Unreadable, Winners, hand, label, number, plain

_CHUNK = 512  # rows; few enough to die young, which spares the garbage collector


def read_coups(
    rows: Iterator[Row], header: Sequence[str], roles: dict[str, int], winners: Winners, notes: list[str]
) -> Records:
    reader = _Reader(header, roles, winners, notes)
    while chunk := list(islice(rows, _CHUNK)):
        reader.add(chunk)
    return gather(reader.finish(), as_rules(None), notes)


def check_width(row: Row, width: int) -> None:
    if not is_blank(row[1][width:]):
        raise RecordError(
            row[0],
            f"it has {len(row[1])} cells and the header has {width}. "
            "Put quotation marks round any cell that holds the separator",
        )


def aside(cells: Sequence[str], header: Sequence[str]) -> str | None:
    """What an unreadable row is, if it is of a kind that holds no coup."""
    if list(map(plain, cells)) == list(map(plain, header)):
        return "the header again"
    if is_comment(cells):
        return "a comment"
    return "a rule" if re.fullmatch(r"[\s:+]*(?:[-=_`]{3}[-=_`\s:+]*)", "".join(cells)) else None


class _Reader:
    """Turns each cell into a number: a winner's code, a count, or a place in a list of shoes or of hands."""

    def __init__(self, header: Sequence[str], roles: dict[str, int], winners: Winners, notes: list[str]) -> None:
        self._header, self._winners, self._notes = header, winners, notes
        self._shoes: dict[Label, int] = {}
        self._hands: dict[tuple[int, ...], int] = {}
        self._parts: dict[str, list[Array]] = defaultdict(list)

        reads = {"winner": self._winner, "shoe": self._shoe, "coup": number}
        self._columns: dict[str, tuple[Callable[[list[str]], str], Memo[int]]] = {
            role: (itemgetter(roles[role]), Memo(reads.get(role, number)))
            for role in ("winner", "shoe", "coup", "player_total", "banker_total")
            if role in roles
        }
        for side in HANDS:
            places = [roles[role] for role in (f"{side}_cards", f"{side}_1", f"{side}_2", f"{side}_3") if role in roles]
            if places:
                whole = f"{side}_cards" in roles or len(places) == 1
                self._columns[f"{side}_cards"] = itemgetter(places[0]) if whole else _joining(places), Memo(self._hand)

    def _winner(self, cell: str) -> int:
        if len(letters := self._winners.of[cell]) != 1:
            raise Unreadable(f"{shown(cell)} is not one winner" if letters else "the coup has no winner")
        return WINNER_LETTERS.index(letters)

    def _shoe(self, cell: str) -> int:
        return self._shoes.setdefault(label(cell), len(self._shoes)) if plain(cell) else -1

    def _hand(self, cell: str) -> int:
        return self._hands.setdefault(hand(cell), len(self._hands))

    def add(self, chunk: list[Row]) -> None:
        """Nearly all chunks hold nothing but whole coups. The rest are sifted row by row first."""
        cells = [cells for _, cells in chunk]
        if "winner" in self._columns and set(map(len, cells)) == {len(self._header)}:
            try:
                return self._store(chunk, cells)
            except Unreadable:
                pass
        chunk = list(filter(None, map(self._sifted, chunk)))
        self._store(chunk, [cells for _, cells in chunk])

    def _store(self, chunk: list[Row], cells: list[list[str]]) -> None:
        columns: dict[str, Array] = {
            role: np.fromiter(map(memo.__getitem__, map(cell_of, cells)), np.int64, len(cells))
            for role, (cell_of, memo) in self._columns.items()
        }
        columns["line"] = np.fromiter(map(itemgetter(0), chunk), np.int32, len(cells))
        for role, column in columns.items():
            self._parts[role].append(column if role == "coup" else np.minimum(column, 2**31 - 1).astype(np.int32))

    def _sifted(self, row: Row) -> Row | None:
        line, cells = row
        width = len(self._header)
        if is_blank(cells):
            return None
        check_width(row, width)
        cells = (cells + [""] * width)[:width]
        for role, (cell_of, memo) in self._columns.items():
            try:
                memo[cell_of(cells)]
            except Unreadable as error:
                if (what := aside(cells, self._header)) and (role in ("winner", "shoe") or not is_comment(cells)):
                    self._notes.append(skipped(row, what))
                    return None
                remedy = "" if role == "winner" else f'. To leave that column out, use columns={{"{role}": None}}'
                raise RecordError(line, f"{error}{remedy}") from None
        return line, cells

    def finish(self) -> Gathered:
        columns: dict[str, Array] = {role: np.concatenate(parts) for role, parts in self._parts.items()}
        self._parts.clear()
        if not len(columns["line"]):
            raise RecordError(None, "it has no coups")
        hands = list(self._hands)
        long_hands: dict[tuple[int, str], Sequence[int]] = {}
        sizes: Ints = np.array([len(cards) for cards in hands], np.int64)
        table = np.array([(*cards, *[NO_CARD] * 3)[:3] for cards in hands], np.uint8)
        for side in HANDS:
            if (which := columns.pop(f"{side}_cards", None)) is None or not sizes.any():
                continue
            if not sizes[which].all():
                raise RecordError(
                    int(columns["line"][sizes[which].argmin()]),
                    f"the {side}'s cards are missing. Fill them in, or read only the results, with "
                    'columns={"player_cards": None, "banker_cards": None}',
                )
            columns[f"{side}_cards"] = table[which]
            long_hands |= {(int(row), side): hands[which[row]] for row in np.flatnonzero(sizes[which] > 3)}
        return Gathered(columns, list(self._shoes), long_hands)


def _joining(places: Sequence[int]) -> Callable[[list[str]], str]:
    cells_of = itemgetter(*places)
    return lambda cells: " ".join(cells_of(cells))
