"""Recorded shoes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, Protocol, TypeAlias

import numpy as np

from puntobanco._game.cards import NO_CARD, RANK_OF, VALUE_OF
from puntobanco._game.coups import Coups, Places
from puntobanco._game.outcomes import SHAPE, WINNER_LETTERS
from puntobanco._game.rules import Rules
from puntobanco._support.arrays import Array, Bytes, Columns, Ints
from puntobanco._support.errors import BadValueError
from puntobanco._support.public import returned
from puntobanco._support.text import counted, printable

Label: TypeAlias = int | str
_HOW_WAGERS_ARE_WRITTEN = (
    'They need columns such as Bet and Amount, or one for each bet, such as "Banker bet". '
    'Name others when reading, as in columns={"bet": "…", "stake": "…"}'
)


class Frame(Protocol):
    """A data frame, one of its columns, or an Arrow table."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


@returned
@dataclass(frozen=True, eq=False, repr=False)
class Records:
    """Shoes as someone wrote them down, misdeals included. `read` makes them.

    Attributes:
        results: One string of B, P and T for each shoe, as recorded.
        shoes: Each shoe's number or name in the file. If the file gives none, they count from 1.
        coups: The coups, if the file has their cards. Totals and winners here are those of the cards.
        rules: The rules, if the file states them.
        notes: Everything in the file that was not read as a coup, and anything else that is worth knowing.
        layout: How the file was taken: "a shoe a line", "shoes under headings", "blocks of card values",
            "a shoe a row", "a coup a row" or "a wager a row".
        encoding: The one that a text file was read in, whether it was named or guessed. None for any other file.
        tables: Each shoe's table, as written, if the file has that column. A table's shoes follow one another.

    `len` gives the number of shoes.

    >>> import pathlib
    >>> import puntobanco as pb
    >>> _ = pathlib.Path("shoes.txt").write_text("Sabot 4\\nBanca, Punto, Empate\\nSabot 5\\nPunto, Punto\\n")
    >>> records = pb.read("shoes.txt")
    >>> records
    <Records: 2 shoes, 5 coups, without cards>
    >>> records.results, records.shoes, records.layout, records.encoding
    (['BPT', 'PP'], [4, 5], 'shoes under headings', 'utf-8')
    """

    results: list[str]
    shoes: list[Label]
    coups: Coups | None = None
    rules: Rules | None = None
    notes: list[str] = field(default_factory=list)
    # By coup, where the file has them: "line", "coup", "player_total" and "banker_total" (-1 if blank).
    _as_written: Mapping[str, Array] = field(default_factory=dict)
    # Hands of more than three cards, by (row, hand). `coups` has only their first three.
    _long_hands: Mapping[tuple[int, str], Sequence[int]] = field(default_factory=dict)
    layout: str | None = None
    encoding: str | None = None
    # By wager: its coup's "row", its "line", "bet" and "stake", and any "bettor" and "paid". Or why they are unread.
    _wagers: Mapping[str, Array] | str | None = None
    tables: list[str] | None = None
    # If no wagers were taken, the columns that could hold them and how to name them.
    _advice: str = ""

    def __setstate__(self, state: dict[str, object]) -> None:
        """`_bounds` goes to native code, so it is worked out afresh: a pickle's buffers may be misaligned."""
        self.__dict__.update({name: value for name, value in state.items() if name != "_bounds"})

    def __len__(self) -> int:
        return len(self.results)

    def __repr__(self) -> str:
        cards = "without" if self.coups is None else "with"
        notes = f"; see its {counted(len(self.notes), 'note')}" if self.notes else ""
        return (
            f"<Records: {counted(len(self), 'shoe')}, {counted(int(self._bounds[-1]), 'coup')}, {cards} cards{notes}>"
        )

    @property
    def wagers(self) -> Columns | None:
        """The wagers, as the columns `shoe`, `coup`, `bet` and `stake`; or None if no column is sure to hold stakes.

        The columns `table`, `bettor` and `paid` follow, where the file has them. Shoes and coups are as the file
        numbers them. A bet has the catalogue's name, or else the file's. `paid` is the net win as recorded, or NaN.
        If one row of the file has several stakes, the first of those wagers carries all that the row was paid.

        Raises:
            ValueError: If a stake could not be read, or could be read two ways. It names the line and the remedy.

        >>> import pathlib
        >>> import puntobanco as pb
        >>> _ = pathlib.Path("bets.csv").write_text("Winner,Bet,Amount\\nPlayer,Banca,$20\\n")
        >>> wagers = pb.read("bets.csv").wagers
        >>> wagers.bet.tolist(), wagers.stake.tolist()
        (['banker'], [20.0])
        """
        wagers = self._read_wagers()
        if wagers is None:
            return None
        rows = wagers["row"]
        shoe = self._shoe_of(rows)
        coup = rows - self._bounds[shoe] + 1 if self._coup_numbers is None else self._coup_numbers[rows]
        columns = Columns(shoe=np.array(self.shoes)[shoe], coup=coup)
        columns.update({name: wagers[name].copy() for name in ("bet", "stake")})
        if self.tables is not None:
            columns["table"] = np.array(self.tables)[shoe]
        columns.update({name: wagers[name].copy() for name in ("bettor", "paid") if name in wagers})
        return columns

    def _require_wagers(self) -> Mapping[str, Array]:
        """The wagers, or a refusal that says how to read some."""
        wagers = self._read_wagers()
        if wagers is None or not len(wagers["row"]):
            raise BadValueError(printable(f"the records have no wagers. {self._advice or _HOW_WAGERS_ARE_WRITTEN}"))
        return wagers

    def _read_wagers(self) -> Mapping[str, Array] | None:
        if isinstance(self._wagers, str):
            raise BadValueError(self._wagers)
        return self._wagers

    @cached_property
    def _bounds(self) -> Ints:
        """The row at which each shoe starts, and then the number of rows."""
        return np.cumsum([0, *map(len, self.results)])

    @property
    def _winners(self) -> Bytes:
        """As recorded, by coup."""
        codes = bytes.maketrans(WINNER_LETTERS.encode(), bytes(range(3)))
        return np.frombuffer("".join(self.results).encode().translate(codes), np.uint8)

    @property
    def _coup_numbers(self) -> Array | None:
        """By coup, as recorded, if the file numbers them."""
        return self._as_written.get("coup")

    @cached_property
    def _has_several_tables(self) -> bool:
        return len(set(self.tables or ())) > 1

    def _shoe_of(self, rows: Array) -> Array:
        """The index of each of these coups' shoes."""
        return np.asarray(self._bounds.searchsorted(rows, "right") - 1)

    def _shoe_name(self, index: int) -> Label:
        """What follows the word "shoe" in a message: 5, or "5 of table T1" if there are several tables."""
        if self.tables and self._has_several_tables:
            return f"{self.shoes[index]} of table {self.tables[index]}"
        return self.shoes[index]

    def _place(self, row: int) -> tuple[Label, int, int | None]:
        """A coup's shoe, number and line, as the file has them."""
        shoe = int(self._bounds.searchsorted(row, "right")) - 1
        coup = row - self._bounds[shoe] + 1 if self._coup_numbers is None else self._coup_numbers[row]
        line = int(self._as_written["line"][row]) if "line" in self._as_written else None
        return self._shoe_name(shoe), int(coup), line


def split(results: str, bounds: Sequence[int]) -> list[str]:
    return [results[start:end] for start, end in pairwise(bounds)]


def as_dealt(
    player: Bytes, banker: Bytes, shoes: Sequence[Label], lengths: Array, rules: Rules, seed: int | None = None
) -> Coups:
    """Coups from hands as they lay, whether or not the tableau was followed. No burn is on record."""
    hands = player, banker
    totals = (np.maximum(VALUE_OF.astype(np.int8), 0)[hand].sum(axis=1, dtype=np.int8) % 10 for hand in hands)
    drew = (hand[:, 2] != NO_CARD for hand in hands)
    pairs = ((RANK_OF[hand[:, 0]] == RANK_OF[hand[:, 1]]) & (RANK_OF[hand[:, 0]] >= 0) for hand in hands)
    cells = np.asarray(np.ravel_multi_index((*totals, *drew, *pairs), SHAPE), np.uint16)

    numbered = all(isinstance(shoe, int) and shoe < 2**64 for shoe in shoes) and len(set(shoes)) == len(shoes)
    numbers = np.array(shoes if numbered else range(len(shoes)), np.uint64)
    numbers = numbers.astype(np.int64) if numbers.max() < 2**63 else numbers
    coup = np.arange(len(cells)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    places = Places(player, banker, lengths, np.full(len(lengths), NO_CARD, np.uint8), None)
    return Coups(rules, player, banker, cells, (np.repeat(numbers, lengths), coup), seed, places)
