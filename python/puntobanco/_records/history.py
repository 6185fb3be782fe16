"""`Records`, the shoes of a history, and the functions by which other packages ask what it keeps privately.

A *row* here is a coup's index among all the coups of the history, counted from 0 through one shoe after another.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from puntobanco._game.cards import NO_CARD
from puntobanco._game.coups import Coups
from puntobanco._game.outcomes import WINNER_LETTERS
from puntobanco._game.places import Places
from puntobanco._game.rules import Rules
from puntobanco._game.tableau import cells_of_hands
from puntobanco._support.arrays import Array, Bytes, Columns, Floats, Ints
from puntobanco._support.errors import Argument, BadValueError, Message
from puntobanco._support.public import returned
from puntobanco._support.text import counted

from .messages import PackedMessage, packed, printable_message, restored

Label: TypeAlias = int | str  # a shoe's number, or its name

_HOW_WAGERS_ARE_WRITTEN = Message(
    'They need columns such as Bet and Amount, or one for each bet, such as "Banker bet". ',
    "If the columns have other names, give them when reading, as in ",
    Argument("columns", {"bet": "…", "stake": "…"}),
)


class Frame(Protocol):
    """A data frame, one of its columns, or an Arrow table."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


@returned
@dataclass(frozen=True, eq=False, repr=False)
class Records:
    """A shoe history exactly as it was recorded, including any misdeals. `read` returns it.

    Attributes:
        results: One string of B, P and T for each shoe, as recorded.
        shoes: Each shoe's number or name in the file. If the file gives none, the shoes are numbered from 1.
        coups: The `Coups`, if the file has the cards. Their totals and winners are computed from the cards.
        rules: The rules, if the file states them.
        notes: Everything in the file that was not read as a coup, and any doubts about how it was read.
        layout: The layout that was detected: "a shoe a line", "shoes under headings", "blocks of card values",
            "a shoe a row", "a coup a row" or "a wager a row".
        encoding: A text file's encoding, whether it was given or guessed. It is None for any other file.
        tables: Each shoe's table, as written, if the file has that column. The shoes are grouped by table.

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

    # Pickles store these fields by name, so the private ones keep their names and hold only built-in types and arrays.
    results: list[str]
    shoes: list[Label]
    coups: Coups | None = None
    rules: Rules | None = None
    notes: list[str] = field(default_factory=list)
    # A value for each coup, where the file has them: "line", "coup", "player_total" and "banker_total" (-1 if blank).
    _as_written: Mapping[str, Array] = field(default_factory=dict)
    # Hands of more than three cards, by row and hand. `coups` has only their first three cards.
    _long_hands: Mapping[tuple[int, str], Sequence[int]] = field(default_factory=dict)
    layout: str | None = None
    encoding: str | None = None
    # The fields of `RecordedWagers` by name; or the reason why the wagers could not be read; or None if there are none.
    _wagers: Mapping[str, Array] | str | None = None
    tables: list[str] | None = None
    # If no column was taken for stakes, this says which could hold them and how to name them.
    _advice: str = ""
    # The parts of each text in `notes`, `_wagers` or `_advice` that suggests an argument.
    _messages: Sequence[PackedMessage] = ()
    # This says whether the rows had to be moved, to put them in the order of their tables, shoes and coups.
    _rows_were_moved: bool = False

    def __setstate__(self, state: dict[str, object]) -> None:
        from puntobanco._run import migrations

        self.__dict__.update(migrations.pickled_records(state))

    def __len__(self) -> int:
        return len(self.results)

    def __repr__(self) -> str:
        shoes = counted(len(self), "shoe")
        coups = counted(int(self._bounds[-1]), "coup")
        cards = "without cards" if self.coups is None else "with cards"
        notes = f"; see its {counted(len(self.notes), 'note')}" if self.notes else ""
        return f"<Records: {shoes}, {coups}, {cards}{notes}>"

    @property
    def wagers(self) -> Columns | None:
        """The wagers, as the columns `shoe`, `coup`, `bet` and `stake`, or None if no column clearly holds stakes.

        The columns `table`, `bettor` and `paid` follow, where the file has them. Shoes and coups keep the file's
        numbers. A bet has its name in the catalogue if it is recognised, and the file's name for it if not. `paid` is
        the recorded net win, or NaN if it is blank. If one row of the file has several stakes, the row's whole net win
        goes to the first of those wagers.

        Raises:
            ValueError: If a stake could not be read, or could be read in two ways. The message gives the line and the
                remedy.

        >>> import pathlib
        >>> import puntobanco as pb
        >>> _ = pathlib.Path("bets.csv").write_text("Winner,Bet,Amount\\nPlayer,Banca,$20\\n")
        >>> wagers = pb.read("bets.csv").wagers
        >>> wagers.bet.tolist(), wagers.stake.tolist()
        (['banker'], [20.0])
        """
        wagers = recorded_wagers(self)
        if wagers is None:
            return None
        shoe = shoe_of(self, wagers.row)
        numbers = coup_numbers(self)
        coup = wagers.row - self._bounds[shoe] + 1 if numbers is None else numbers[wagers.row]
        columns = Columns(shoe=np.array(self.shoes)[shoe], coup=coup, bet=wagers.bet.copy(), stake=wagers.stake.copy())
        if self.tables is not None:
            columns["table"] = np.array(self.tables)[shoe]
        if wagers.bettor is not None:
            columns["bettor"] = wagers.bettor.copy()
        if wagers.paid is not None:
            columns["paid"] = wagers.paid.copy()
        return columns

    @cached_property
    def _bounds(self) -> Ints:
        return np.cumsum([0, *map(len, self.results)])

    @cached_property
    def _has_several_tables(self) -> bool:
        return len(set(self.tables or ())) > 1


@dataclass(frozen=True)
class RecordedWagers:
    """All the wagers of a history, in the order of their coups. Each array has one entry for each wager."""

    row: Array  # the row of the wager's coup
    line: Array  # where the file has the wager: a line, a record of JSON, or a row of a data frame
    bet: Array  # the catalogue's name for the bet, or else the file's
    stake: Floats
    bettor: Array | None = None  # None if the file does not say who made the wagers
    paid: Floats | None = None  # the net win as recorded, or NaN; None if the file has no such column


class CoupLocation(NamedTuple):
    """Where a reader would look for a coup in the file."""

    shoe: Label  # as `shoe_name` gives it
    coup: int  # the coup's number in the file, or else its position in the shoe from 1
    line: int | None


def shoe_bounds(records: Records) -> Ints:
    """The row at which each shoe starts, followed by the number of rows."""
    return records._bounds


def shoe_of(records: Records, rows: Array) -> Array:
    """For each of these rows, the index of its shoe."""
    return np.asarray(records._bounds.searchsorted(rows, "right") - 1)


def has_several_tables(records: Records) -> bool:
    return records._has_several_tables


def shoe_name(records: Records, index: int) -> Label:
    """What follows the word "shoe" in a message: 5, or "5 of table T1" if there are several tables."""
    if records.tables and records._has_several_tables:
        return f"{records.shoes[index]} of table {records.tables[index]}"
    return records.shoes[index]


def locate(records: Records, row: int) -> CoupLocation:
    """The shoe, the number and the line of the coup in this row, as the file has them."""
    shoe = int(records._bounds.searchsorted(row, "right")) - 1
    numbers = coup_numbers(records)
    coup = row - records._bounds[shoe] + 1 if numbers is None else numbers[row]
    lines = coup_lines(records)
    line = None if lines is None else int(lines[row])
    return CoupLocation(shoe_name(records, shoe), int(coup), line)


def recorded_winners(records: Records) -> Bytes:
    """Each coup's `Winner` as it was recorded, which its cards may contradict."""
    letters_to_codes = bytes.maketrans(WINNER_LETTERS.encode(), bytes(range(len(WINNER_LETTERS))))
    return np.frombuffer("".join(records.results).encode().translate(letters_to_codes), np.uint8)


def recorded_totals(records: Records, hand: str) -> Array | None:
    """Each coup's recorded total of the "player" or the "banker", with -1 for a blank; None if there is no column."""
    return records._as_written.get(f"{hand}_total")


def coup_numbers(records: Records) -> Array | None:
    """Each coup's number as it was recorded, or None if the file does not number its coups."""
    return records._as_written.get("coup")


def coup_lines(records: Records) -> Array | None:
    """Each coup's line, or None unless the file is made of lines with a coup or a wager on each."""
    return records._as_written.get("line")


def rows_were_moved(records: Records) -> bool:
    """Whether the coups are in another order than the rows of the file or the data frame that they were read from."""
    return records._rows_were_moved


def long_hands(records: Records) -> Mapping[tuple[int, str], Sequence[int]]:
    """All the cards of each hand that has more than three, by its row and by "player" or "banker"."""
    return records._long_hands


def with_wagers(records: Records, wagers: RecordedWagers | Message | None, advice: Message) -> Records:
    """The records with their wagers, or with the reason why those could not be read.

    `advice` says how to name the columns of stakes, for records that have none.
    """
    stored: Mapping[str, Array] | str | None = None
    messages = [advice]
    if isinstance(wagers, RecordedWagers):
        columns = {column.name: getattr(wagers, column.name) for column in fields(wagers)}
        stored = {name: values for name, values in columns.items() if values is not None}
    elif wagers is not None:
        stored = str(wagers)
        messages.append(wagers)
    return replace(records, _wagers=stored, _advice=str(advice), _messages=[*records._messages, *packed(messages)])


def has_stakes(records: Records) -> bool:
    """Whether the file has a column of stakes, even if its wagers could not be read."""
    return records._wagers is not None


def recorded_wagers(records: Records) -> RecordedWagers | None:
    """The wagers, or None if the file has no stakes. If it has stakes that could not be read, this raises why."""
    if isinstance(records._wagers, str):
        raise BadValueError(restored([records._wagers], records._messages)[0])
    if records._wagers is None:
        return None
    return RecordedWagers(**records._wagers)


def require_wagers(records: Records) -> RecordedWagers:
    """The wagers. If there are none, this raises an error that says how to read some."""
    wagers = recorded_wagers(records)
    if wagers is None or not len(wagers.row):
        remedy = restored([records._advice], records._messages)[0] or _HOW_WAGERS_ARE_WRITTEN
        raise BadValueError("the records have no wagers", argument="records", remedy=printable_message(remedy))
    return wagers


def note_messages(records: Records) -> list[Message]:
    """`records.notes`, with each argument that a note suggests kept apart from its text."""
    return restored(records.notes, records._messages)


def split_into_shoes(results: str, bounds: Sequence[int]) -> list[str]:
    """Each shoe's results, from the results of all the shoes and the rows at which they start."""
    return [results[start:end] for start, end in pairwise(bounds)]


def as_dealt(
    player: Bytes, banker: Bytes, shoes: Sequence[Label], lengths: Array, rules: Rules, seed: int | None = None
) -> Coups:
    """Coups from hands as they lay on the table, whether or not the tableau was followed. No burn is on record.

    `player` and `banker` have three card codes for each coup, and `lengths` has the number of coups in each shoe.
    """
    cells = cells_of_hands(player, banker)
    shoe_of_each_coup = np.repeat(_shoe_numbers(shoes), lengths)
    first_rows = np.cumsum(lengths) - lengths
    position_in_shoe = np.arange(len(cells)) - np.repeat(first_rows, lengths)
    no_burn = np.full(len(lengths), NO_CARD, np.uint8)
    places = Places(player, banker, lengths, no_burn, None)
    return Coups(rules, player, banker, cells, (shoe_of_each_coup, position_in_shoe), seed, places)


def _shoe_numbers(shoes: Sequence[Label]) -> Array:
    """The file's own numbers if they are all different and fit 64 bits, and otherwise the shoes' indices."""
    all_fit = all(isinstance(shoe, int) and shoe < 2**64 for shoe in shoes)
    are_usable = all_fit and len(set(shoes)) == len(shoes)
    numbers = np.array(shoes if are_usable else range(len(shoes)), np.uint64)
    return numbers.astype(np.int64) if numbers.max() < 2**63 else numbers
