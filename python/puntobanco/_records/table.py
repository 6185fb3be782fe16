"""Reading the rows below a header: a coup each, into arrays a column at a time, or a shoe each."""

import dataclasses
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from operator import itemgetter

import numpy as np

from .._game.cards import NO_CARD
from .._game.coups import HANDS
from .._game.outcomes import WINNER_LETTERS
from .._support.arguments import shown
from .._support.arrays import Array
from .columns import Header
from .gathering import gather, gather_shoes
from .records import Label, Records
from .rows import Reading, RecordError, Row, filled, is_comment
from .wagers import read_wagers
from .words import SHEET_ERROR, Memo, Unreadable, foreign_to, hand, label, number, ours, plain

_CHUNK = 512  # rows; few enough to die young, which spares the garbage collector


def read_table(header: Row, rows: Iterator[Row], reading: Reading) -> Records:
    if not (sample := list(islice((row for row in rows if filled(row[1])), 2000))):
        raise RecordError(header[0], "there are no coups below the header")
    columns = Header(header, sample, reading)
    table = Table(header[1], columns.roles, columns.wagers, sample, reading)
    return (table.shoes if columns.whole_shoes else table.coups)(chain(sample, rows))


class Table:
    """Turns each cell into a number: a winner's code, a count, or a place in a list of shoes or of hands."""

    def __init__(
        self,
        header: Sequence[str],
        roles: dict[str, int],
        wagers: Mapping[int, tuple[str, str]],
        sample: Sequence[Row],
        reading: Reading,
    ) -> None:
        self._names, self._roles, self._reading = list(map(plain, filled(header))), roles, reading
        self._width, self._needed = len(header), max([*roles.values(), *wagers]) + 1
        self._header, self._wagers = header, wagers
        self._texts: dict[str, int] = {}
        self._shoes: dict[Label, int] = {}
        self._hands: dict[tuple[int, ...], int] = {}
        winners = (cell for _, cells in sample if "winner" in roles for cell in cells[roles["winner"] :][:1])
        self._foreign = foreign_to(
            "".join(map(reading.winners.of.__getitem__, filter(reading.winners.count_in, winners)))
        )

        readers: dict[str, Callable[[str], int]] = {
            "winner": self._winner,
            "shoe": lambda cell: self._shoes.setdefault(label(cell), len(self._shoes)) if plain(cell) else -1,
            "coup": number,
            "player_total": number,
            "banker_total": number,
            "player_cards": self._hand,
            "banker_cards": self._hand,
        }
        self._columns: dict[str, tuple[Callable[[list[str]], str], Memo[int]]] = {}
        for role, read in readers.items():
            if role in roles:
                self._columns[role] = itemgetter(roles[role]), Memo(read)
            elif places := [roles[one] for n in "123" if (one := role.replace("cards", n)) in roles]:
                self._columns[role] = _joining(places), Memo(read)
        texts = Memo(lambda cell: self._texts.setdefault(cell, len(self._texts)))
        self._columns |= {f"cell {index}": (itemgetter(index), texts) for index in wagers}

    def _winner(self, cell: str) -> int:
        if len(letters := ours(self._reading.winners.of[cell], self._foreign)) != 1:
            raise Unreadable(f"{shown(cell)} is not one winner" if letters else "the row has no winner")
        return WINNER_LETTERS.index(letters)

    def _hand(self, cell: str) -> int:
        return self._hands.setdefault(hand(cell), len(self._hands))

    def coups(self, rows: Iterator[Row]) -> Records:
        parts = []
        while chunk := list(islice(rows, _CHUNK)):
            widths = set(map(len, map(itemgetter(1), chunk)))
            try:  # nearly all chunks hold nothing but whole coups
                whole = "winner" in self._columns and self._needed <= min(widths) <= max(widths) <= self._width
                parts.append(self._arrays(chunk if whole else self._sifted(chunk)))
            except Unreadable:
                parts.append(self._arrays(self._sifted(chunk)))
        columns = {role: np.concatenate([part.pop(role) for part in parts]) for role in list(parts[0])}
        if not len(columns["line"]):
            raise RecordError(None, "it has no coups")
        hands = list(self._hands)
        long_hands: dict[tuple[int, str], Sequence[int]] = {}
        sizes = np.array([len(cards) for cards in hands], np.int64)
        for side in HANDS:
            if (which := columns.pop(f"{side}_cards", None)) is None or not sizes.any():
                continue
            if not sizes[which].all():
                raise RecordError(
                    int(columns["line"][sizes[which].argmin()]),
                    f"the {side}'s cards are missing. Fill them in, or read only the results, with "
                    'columns={"player_cards": None, "banker_cards": None}',
                )
            columns[f"{side}_cards"] = np.array([(*cards, *[NO_CARD] * 3)[:3] for cards in hands], np.uint8)[which]
            long_hands |= {(int(row), side): hands[which[row]] for row in np.flatnonzero(sizes[which] > 3)}
        by_wager = ("bet", "") in self._wagers.values()
        records = gather(columns, list(self._shoes), long_hands, self._reading.notes, by_wager=by_wager)
        if not isinstance(records._wagers, dict):
            return records
        try:
            wagers = read_wagers(self._header, self._wagers, records._wagers, [*self._texts], self._reading)
        except RecordError as error:  # which stops only those who ask for the wagers
            records.notes.append(f"the wagers are not read{error}")
            return dataclasses.replace(records, _wagers=str(error))
        return dataclasses.replace(records, _wagers=wagers)

    def _arrays(self, chunk: list[Row]) -> dict[str, Array]:
        cells = list(map(itemgetter(1), chunk))
        arrays: dict[str, Array] = {"line": np.fromiter(map(itemgetter(0), chunk), np.int32, len(chunk))}
        for role, (cell_of, memo) in self._columns.items():
            column = np.fromiter(map(memo.__getitem__, map(cell_of, cells)), np.int64, len(cells))
            arrays[role] = column if role == "coup" else np.minimum(column, 2**31 - 1).astype(np.int32)
        return arrays

    def _sifted(self, rows: Iterable[Row]) -> list[Row]:
        """Those that are coups, with a cell for every role."""
        kept = []
        for line, cells in self._padded(rows, run_on=False):
            try:
                for role, (cell_of, memo) in self._columns.items():  # noqa: B007
                    memo[cell_of(cells)]
                kept.append((line, cells))
            except Unreadable as error:
                self._skip_or_refuse((line, cells), role, error)
        return kept

    def shoes(self, rows: Iterable[Row]) -> Records:
        """If the results are the last column, they may run on into further cells."""
        shoes, place, width = [], self._roles["winner"], self._width
        for line, cells in self._padded(rows, run_on=place == width - 1):
            try:
                role, parts = "winner", map(self._reading.winners.of.__getitem__, [cells[place], *cells[width:]])
                if not (results := "".join(parts)):
                    raise Unreadable("the row has no results")
                role = "shoe"
                shoes.append((line, label(cells[self._roles[role]]) if role in self._roles else None, results))
            except Unreadable as error:
                self._skip_or_refuse((line, cells), role, error)
        return gather_shoes(shoes, "a shoe a row", self._reading.notes)

    def _padded(self, rows: Iterable[Row], run_on: bool) -> Iterator[Row]:
        width = self._width
        for line, cells in rows:
            if not run_on and filled(cells[width:]):
                cause = f"it has {len(cells)} cells and the header has {width}"
                raise RecordError(line, f"{cause}. Put quotation marks round any cell that holds the separator")
            if filled(cells[:1]) or filled(cells):
                yield line, cells + [""] * (self._needed - len(cells))

    def _skip_or_refuse(self, row: Row, role: str, error: Unreadable) -> None:
        line, cells = row
        winner = cells[self._roles[role]] if role == "winner" else "#N/A"
        other = self._reading.winners.count_in(winner) < 2 and not re.fullmatch(rf"{SHEET_ERROR}|-?\d+", plain(winner))
        if list(map(plain, filled(cells))) == self._names:
            self._reading.skip(row, "the header again")
        elif is_comment(cells) and role in ("winner", "shoe"):
            self._reading.skip(row, "a comment")
        elif re.fullmatch(r"[\s:+]*(?:[-=_`]{3}[-=_`\s:+]*)", "".join(cells)):
            self._reading.skip(row, "a rule")
        elif role == "winner":
            self._reading.refuse(row, error, other)
        else:
            raise RecordError(line, f'{error}. To leave that column out, use columns={{"{role}": None}}') from None


def _joining(places: Sequence[int]) -> Callable[[list[str]], str]:
    return lambda cells: " ".join([cells[place] for place in places])
