"""Reading the rows below a header, a column at a time. Each row is a coup, a wager or a whole shoe."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import compress
from operator import itemgetter
from typing import Any

import numpy as np

from .._game.cards import NO_CARD
from .._game.coups import HANDS
from .._game.outcomes import WINNER_LETTERS
from .._support.arguments import shown
from .._support.arrays import Array
from .columns import Header
from .gathering import gather, gather_shoes, in_order
from .records import Records
from .rows import Chunk, Reading, RecordError, Row, Sheet, filled, in_chunks, is_comment, rows_of
from .wagers import take_wagers
from .words import SHEET_ERROR, Memo, Unreadable, foreign_to, hand, label, number, ours, plain


def read_table(header: Row, sheet: Sheet, reading: Reading) -> Records:
    if len({*map(reading.names.role_of, header[1])} - {None}) > 1:
        reading.guesses.pop("separator", None)  # it was right
    if not (sample := sheet.ahead(2000)):
        raise RecordError(header[0], "there are no coups below the header")
    return _Table(Header(header, sample, reading), reading).read(sheet)


class _Distinct(Memo[int]):
    """Gives each cell the place of its meaning among all that there have been."""

    def __init__(self, read: Callable[[str], Hashable], *first: Hashable) -> None:
        self.meanings: dict[Any, int] = {meaning: place for place, meaning in enumerate(first)}
        super().__init__(lambda cell: self.meanings.setdefault(read(cell), len(self.meanings)))


class _Table:
    def __init__(self, header: Header, reading: Reading) -> None:
        self._header, self._reading, roles = header, reading, header.roles
        self._foreign = foreign_to(header.winners)
        self._numbers, self._hands, self._texts = _Distinct(number), _Distinct(hand), _Distinct(str)
        self._shoes = _Distinct(label, None)
        self._results = _Distinct(self._shoe) if header.whole_shoes else _Distinct(self._winner, *WINNER_LETTERS)
        readers = {"winner": self._results, "shoe": self._shoes, "coup": self._numbers}
        readers |= {f"{side}_total": self._numbers for side in HANDS} | {f"{side}_cards": self._hands for side in HANDS}
        # By role: the columns that make up its cell, of which a hand may have three, and what reads that.
        self._roles: dict[str, tuple[list[int], _Distinct]] = {}
        for role, reader in readers.items():
            parts = [role] if role in roles else [role.replace("cards", n) for n in "123"]
            if places := [roles[part] for part in parts if part in roles]:
                self._roles[role] = places, reader
        self._roles |= {f"cell {index}": ([index], self._texts) for index in header.wagers}
        self._width, self._needed = len(header.names), max([*roles.values(), *header.wagers]) + 1

    def _winner(self, cell: str) -> str:
        if len(letters := ours(self._reading.winners.of[cell], self._foreign)) != 1:
            raise Unreadable(f"{shown(cell)} is not one winner" if letters else "the row has no winner")
        return letters

    def _shoe(self, cell: str) -> str:
        if not (results := self._reading.winners.of[cell]):
            raise Unreadable("the row has no results")
        return results

    def read(self, sheet: Sheet) -> Records:
        parts: list[dict[str, Array]] = []
        for chunk in sheet.chunks():
            if arrays := self._at_once(*chunk):
                parts.append(arrays)
            else:
                parts += (self._arrays(*sifted) for sifted in in_chunks(self._sifted(chunk)))
        if not parts:
            raise RecordError(None, "it has no coups")
        columns = {role: np.concatenate([part.pop(role) for part in parts]) for role in list(parts[0])}
        return self._whole_shoes(columns) if self._header.whole_shoes else self._coups(columns)

    def _at_once(self, lines: Sequence[int], rows: Sequence[list[str]]) -> dict[str, Array] | None:
        """Nearly all chunks hold nothing but whole rows and empty lines. Only a winner shows that a row is a coup."""
        widths = set(map(len, rows))
        if 0 in widths:
            lines, rows, widths = list(compress(lines, rows)), list(filter(None, rows)), widths - {0}
        if "winner" not in self._roles or not widths or min(widths) < self._needed or max(widths) > self._width:
            return None
        try:
            return self._arrays(lines, rows)
        except Unreadable:
            return None

    def _arrays(self, lines: Sequence[int], rows: Sequence[list[str]]) -> dict[str, Array]:
        numbers = np.arange(lines.start, lines.stop) if isinstance(lines, range) else lines  # NumPy would walk a range
        arrays = {"line": np.array(numbers, np.int32)}
        for role, (places, reader) in self._roles.items():
            parts = [map(itemgetter(place), rows) for place in places]
            cells = parts[0] if len(parts) == 1 else map(" ".join, zip(*parts, strict=True))
            arrays[role] = np.fromiter(map(reader.__getitem__, cells), np.int32, len(rows))
        return arrays

    def _sifted(self, chunk: Chunk) -> Iterator[Row]:
        """Those rows that can be read, with a cell for every role. A shoe in the last column may run on past it."""
        width = self._width
        for line, cells in rows_of(chunk):
            if self._header.whole_shoes and self._header.roles["winner"] == width - 1:
                cells = [*cells[: width - 1], ",".join(cells[width - 1 :])]
            if filled(cells[width:]):
                cause = f"it has {len(cells)} cells and the header has {width}"
                raise RecordError(line, f"{cause}. Put quotation marks round any cell that holds the separator")
            cells = cells + [""] * (self._needed - len(cells))
            try:
                for role, (places, reader) in self._roles.items():  # noqa: B007
                    reader[" ".join([cells[place] for place in places])]
                yield line, cells
            except Unreadable as error:
                self._skip_or_refuse((line, cells), role, error)

    def _skip_or_refuse(self, row: Row, role: str, error: Unreadable) -> None:
        line, cells = row
        if list(map(plain, filled(cells))) == list(map(plain, filled(self._header.names))):
            self._reading.skip(row, "the header again")
        elif is_comment(cells) and role in ("winner", "shoe"):
            self._reading.skip(row, "a comment")
        elif re.fullmatch(r"[\s:+]*(?:[-=_`]{3}[-=_`\s:+]*)", "".join(cells)):
            self._reading.skip(row, "a rule")
        elif role == "winner":
            winner = cells[self._header.roles[role]]
            is_coup = self._reading.winners.count_in(winner) > 1 or re.fullmatch(rf"{SHEET_ERROR}|-?\d+", plain(winner))
            self._reading.refuse(row, error, not is_coup)
        else:
            raise RecordError(line, f'{error}. To leave that column out, use columns={{"{role}": None}}') from None

    def _whole_shoes(self, columns: dict[str, Array]) -> Records:
        names, results = list(self._shoes.meanings), list(self._results.meanings)
        rows = zip(columns["line"].tolist(), columns.get("shoe", 0 * columns["line"]), columns["winner"], strict=True)
        return gather_shoes([(line, names[a], results[b]) for line, a, b in rows], "a shoe a row", self._reading)

    def _coups(self, columns: dict[str, Array]) -> Records:
        header, reading, names = self._header, self._reading, list(self._shoes.meanings)[1:]
        for role in columns.keys() & {"coup", "player_total", "banker_total"}:
            columns[role] = np.array(list(self._numbers.meanings))[columns[role]]
        if "shoe" in columns:
            columns["shoe"] -= 1
        by_wager = ("bet", "") in header.wagers.values()
        columns = in_order(columns, names, reading, by_wager)
        wagers = take_wagers(columns, header.names, header.wagers, list(self._texts.meanings), reading)
        long_hands = _lay_out(columns, list(self._hands.meanings))
        layout = "a wager a row" if by_wager else "a coup a row"
        return gather(columns, names, reading, layout=layout, _long_hands=long_hands, _wagers=wagers)


def _lay_out(columns: dict[str, Array], hands: list[tuple[int, ...]]) -> dict[tuple[int, str], Sequence[int]]:
    """Puts three cards in place of each hand's number, and gives the hands that have more, by row and side."""
    long_hands: dict[tuple[int, str], Sequence[int]] = {}
    sizes = np.array(list(map(len, hands)))
    cards = np.array([(*cards, *[NO_CARD] * 3)[:3] for cards in hands], np.uint8)
    for side in HANDS:
        if (which := columns.pop(f"{side}_cards", None)) is None or not sizes.any():
            continue
        if not sizes[which].all():
            raise RecordError(
                int(columns["line"][sizes[which].argmin()]),
                f"the {side}'s cards are missing. Fill them in, or read only the results, with "
                'columns={"player_cards": None, "banker_cards": None}',
            )
        columns[f"{side}_cards"] = cards[which]
        long_hands |= {(int(row), side): hands[which[row]] for row in np.flatnonzero(sizes[which] > 3)}
    return long_hands
