"""The one loop over a file's rows. Whatever the layout, a row holds a coup, a wager or a run of results."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from puntobanco import _core
from puntobanco._game.cards import NO_CARD, VALUE_OF
from puntobanco._game.coups import HANDS
from puntobanco._support.arguments import shown
from puntobanco._support.arrays import Array

from .gathering import gather
from .history import Records
from .marks import check_no_pair_is_marked
from .merging import check_each_row_is_a_coup, check_shoes_are_not_bettors, first_of_each_coup
from .ordering import by_headings, in_order
from .rows import Layout, Reading, RecordError, Row, cell_at, filled, is_blank, is_comment
from .survey import RULE, is_remark
from .wagers import take_wagers
from .words import (
    SHEET_ERROR,
    Memo,
    Unreadable,
    foreign_to,
    hand,
    heading,
    is_missing,
    label,
    number,
    ours,
    plain,
    table_name,
)


class _Distinct(Memo[int]):
    """Gives each cell the place of its meaning among all that there have been."""

    def __init__(self, read: Callable[[str], Hashable], *first: Hashable) -> None:
        self.meanings: dict[Any, int] = {meaning: place for place, meaning in enumerate(first)}
        super().__init__(lambda cell: self.meanings.setdefault(read(cell), len(self.meanings)))


class Table:
    def __init__(self, layout: Layout, sample: Sequence[Row], reading: Reading) -> None:
        self._layout, self._reading, place = layout, reading, layout.roles.get("winner", len(layout.header))
        seen = filter(reading.winners.count_in, (cell_at(cells, place) for _, cells in sample))
        self._foreign = foreign_to("".join(map(reading.winners.of.__getitem__, seen)))
        self._results, self._shoes = _Distinct(self._winners), _Distinct(label, None)
        self._numbers, self._hands, self._texts = _Distinct(number), _Distinct(hand, ()), _Distinct(str)
        self._tables = _Distinct(table_name, None)
        coups = _Distinct(_identifier) if layout.coups_are_named else self._numbers
        readers = {"winner": self._results, "table": self._tables, "shoe": self._shoes, "coup": coups}
        for side in HANDS:
            parts = ["cards"] if f"{side}_cards" in layout.roles else "123"
            readers |= {f"{side}_total": self._numbers} | {f"{side}_{part}": self._hands for part in parts}
        self._columns = {role: (layout.roles[role], reader) for role, reader in readers.items() if role in layout.roles}
        self._columns |= {f"cell {index}": (index, self._texts) for index in layout.wagers.places_to_load}

    def read(self, rows: Iterator[Row]) -> Records:
        layout, reading = self._layout, self._reading
        columns = self._coded(rows)
        shoes, tables = list(self._shoes.meanings), list(self._tables.meanings)
        if layout.runs or layout.headings:
            columns, names = by_headings(columns, shoes, layout)
        else:
            columns, names = in_order(
                columns, shoes, reading, tables, layout.wagers.row_is_a_wager, layout.coups_are_named
            )
        hands = list(self._hands.meanings)
        wagers = self._take_wagers(columns, hands) if layout.wagers.has_bets else None
        if layout.coups_are_named:
            del columns["coup"]
        long_hands = _lay_out(columns, hands)
        known = {"layout": layout.name, "_long_hands": long_hands, "_wagers": wagers, "_advice": layout.wagers.advice}
        return gather(columns, names, list(self._results.meanings), reading, table_names=tables, **known)

    def _coded(self, rows: Iterator[Row]) -> dict[str, Array]:
        """Each row's "line", and by role, its number or the place of its cell's meaning."""
        layout = self._layout
        width = len(layout.header) if "winner" in layout.roles else 0  # only a winner shows that a row is a coup
        codes = _core.code_rows(rows, list(self._columns.values()), width, self._codes)
        if not len(codes):
            raise RecordError(None, "it has no coups")
        roles = ["line", *self._columns]
        columns = {role: codes[place :: len(roles)].copy() for place, role in enumerate(roles)}
        for role, (_, reader) in self._columns.items():
            if reader is self._numbers:
                columns[role] = np.array(list(self._numbers.meanings))[columns[role]]
        return columns

    def _take_wagers(self, columns: dict[str, Array], hands: list[tuple[int, ...]]) -> dict[str, Array] | str | None:
        """Takes the wagers out of sorted columns, and leaves a row a coup."""
        roles, reading, texts = self._layout.wagers, self._reading, list(self._texts.meanings)
        rows = {f"cell {place}": columns.pop(f"cell {place}") for place in roles.places_to_load}
        rows["line"] = columns["line"]
        if "winner" in columns:
            rows["winner"] = np.array(list(self._results.meanings))[columns["winner"]]
        else:
            rows["winner"] = _winners_by_hands(columns, hands)

        bettors = None
        if roles.bettor is not None:
            bettors = np.array([text.strip() for text in texts], object)[rows[f"cell {roles.bettor}"]]
            if "shoe" not in self._layout.roles and "shoe" not in reading.names.given:
                check_shoes_are_not_bettors(columns, bettors)

        first = np.ones(len(rows["line"]), bool)
        if "coup" not in columns:
            laid_out = dict(columns)
            _lay_out(laid_out, hands)
            if roles.bet is None:
                is_staked = np.array([bool(re.search("[1-9]", text)) for text in texts])
                marks = [is_staked[rows[f"cell {place}"]] for place in roles.stakes]
            else:
                marks = [rows[f"cell {roles.bet}"]]
            check_each_row_is_a_coup(laid_out, rows["winner"], bettors, marks, reading)
            if roles.row_is_a_wager:
                reading.notes.append("no column is known as the coup, so each row is read as a coup of its own")
        elif roles.row_is_a_wager:
            first = first_of_each_coup(columns, reading)
            columns |= {role: column[first] for role, column in columns.items()}
        rows["row"] = np.cumsum(first) - 1
        return take_wagers(rows, self._layout, texts, reading)

    def _winners(self, cell: str) -> str:
        if not (results := self._reading.winners.of[cell]):
            raise Unreadable("the row has no results" if self._layout.runs else "the row has no winner")
        if len(results) > 1 and not self._layout.runs:
            raise Unreadable(f"{shown(cell)} is not one winner")
        if self._layout.runs:
            check_no_pair_is_marked(cell, results, self._reading.winners)
        return results if self._layout.runs else ours(results, self._foreign)

    def _codes(self, row: Row) -> list[int] | None:
        """For a row with anything new in it. Results in the last column may run on past it."""
        (line, cells), width, codes = row, len(self._layout.header), []
        if all(map(is_blank, cells)):
            return None
        if self._layout.runs and self._layout.roles["winner"] == width - 1:
            cells = [*cells[: width - 1], "\n".join(cells[width - 1 :])]
            if "\n\n" in cells[-1].strip():
                self._reading.note(line, "has empty cells between its results. Is one missing, or is it a scoreboard?")
        if filled(cells[width:]):
            cause = f"it has {len(cells)} cells and the header has {width}"
            raise RecordError(line, f"{cause}. Put quotation marks round any cell that holds the separator")
        for role, (place, reader) in self._columns.items():
            try:
                codes.append(reader[cell := cell_at(cells, place)])
            except Unreadable as error:
                self._skip_or_refuse(row, re.sub(r"\d", "cards", role), cell, error)
                return None
        return codes

    def _skip_or_refuse(self, row: Row, role: str, cell: str, error: Unreadable) -> None:
        (line, cells), text, reading = row, "".join(row[1]), self._reading
        if list(map(plain, filled(cells))) == list(map(plain, filled(self._layout.header))):
            reading.skip(row, "the header again")
        elif is_comment(cells) and role in ("winner", "shoe"):
            reading.skip(row, "a comment")
        elif RULE.fullmatch(text) or (self._layout.runs and re.fullmatch(r"[-./:!\[\]\s]+", text)):
            reading.skip(row, "a rule")
        elif role != "winner":
            raise RecordError(line, f'{error}. To leave that column out, use columns={{"{role}": None}}') from None
        elif self._layout.runs:  # results with a slip in them are not to be skipped
            has_none = not any(mark.isdigit() or reading.winners.count_in(mark) for mark in {*cell})
            reading.refuse(row, error, "#" not in cell and (has_none or is_remark([cell], reading.winners)))
        elif heading(text) and not self._layout.roles.keys() & {"shoe", "coup"}:
            raise RecordError(line, "it starts a shoe, in a table that has no column for the shoe. Add one") from None
        else:
            is_coup = reading.winners.count_in(cell) > 1 or re.fullmatch(rf"{SHEET_ERROR}|-?\d+", plain(cell))
            reading.refuse(row, error, not is_coup)


def _winners_by_hands(columns: dict[str, Array], hands: list[tuple[int, ...]]) -> Array:
    """Each row's winner as a letter, from its cards or else its totals. It is empty if the file has neither."""
    laid_out = dict(columns)
    _lay_out(laid_out, hands)
    if all(f"{side}_cards" in laid_out for side in HANDS):
        player, banker = (VALUE_OF[laid_out[f"{side}_cards"]].clip(0).sum(axis=1, dtype=int) % 10 for side in HANDS)
    elif all(f"{side}_total" in laid_out for side in HANDS):
        player, banker = (laid_out[f"{side}_total"] for side in HANDS)
    else:
        return np.full(len(columns["line"]), "")
    return np.asarray(np.array(["B", "T", "P"])[np.sign(player - banker) + 1])


def _identifier(cell: str) -> str:
    if is_missing(cell) or re.fullmatch(SHEET_ERROR, plain(cell)):
        raise Unreadable(f"{shown(cell)} does not identify a coup")
    return cell.strip()


def _lay_out(columns: dict[str, Array], hands: list[tuple[int, ...]]) -> dict[tuple[int, str], Sequence[int]]:
    """Puts three cards in place of each side's columns, and gives the hands that have more, by row and side."""
    long_hands: dict[tuple[int, str], Sequence[int]] = {}
    for side in HANDS:
        parts = [columns.pop(role) for n in ("cards", 1, 2, 3) if (role := f"{side}_{n}") in columns]
        if not parts or len(hands) == 1:
            continue
        _, firsts, which = np.unique(np.ravel_multi_index(parts, [len(hands)] * len(parts)), True, True)
        held = [sum((hands[part[row]] for part in parts), ()) for row in firsts]
        if not (sizes := np.array(list(map(len, held)))[which]).all():
            raise RecordError(
                int(columns["line"][sizes.argmin()]),
                f"the {side}'s cards are missing. Fill them in, or read only the results, with "
                'columns={"player_cards": None, "banker_cards": None}',
            )
        columns[f"{side}_cards"] = np.array([(*cards, *[NO_CARD] * 3)[:3] for cards in held], np.uint8)[which]
        long_hands |= {(int(row), side): held[which[row]] for row in np.flatnonzero(sizes > 3)}
    return long_hands
