"""Coups as columns, and one coup as scalars. The functions at the end give the package what the columns do not."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Generic, TypeVar, overload

import numpy as np

from puntobanco._support.arguments import shown
from puntobanco._support.arrays import Array, Bytes, frozen, native
from puntobanco._support.errors import BadTypeError, NoSuchAttributeError
from puntobanco._support.extras import require
from puntobanco._support.public import returned

from .arrow import to_batch
from .cards import NO_CARD, SOME_TEN, SUITLESS, Rank, Suit, hand_name
from .columns import (
    HANDS,
    UnknownError,
    column_from_cards,
    exported,
    highest_code,
    meaning_of,
    require_known,
    unknown_ranks,
)
from .earlier_winners import earlier_winners
from .outcomes import BY_CELL, WINNER_LETTERS, WINNER_NAMES, Winner
from .places import Places, numbers_within_shoes, places_without_a_burn
from .rules import Rules, describe

_T = TypeVar("_T")
_ROWS_IN_A_NOTEBOOK = 10


class _Column:
    """A column of `Coups`. Like a `cached_property`, it is worked out when it is first read, and then kept."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name
        self.__doc__ = meaning_of(name)

    def __get__(self, coups: "Coups", owner: type | None = None) -> Array:
        if coups is None:
            return self
        column = frozen(coups._work_out(self._name))
        setattr(coups, self._name, column)  # From now on, the instance's own attribute hides this descriptor.
        return column

    def __repr__(self) -> str:
        return "<column>"


@returned
class Coups:
    """A sequence of coups (rounds), as read-only NumPy columns. `deal`, `play`, `stream` and `read` return them.

    Each column has a row for each coup. The columns of a hand's cards have the shape (n, 3), and `unseen` has the shape
    (n, 13). Reading a column raises ValueError if it depends on suits, ranks or burn cards that were not recorded.

    An integer index gives one `Coup`. A slice, a mask or an array of indices gives `Coups`. pyarrow, Polars and DuckDB
    accept `Coups` as a table.

    Attributes:
        rules: The `Rules` that the coups were dealt under.
        seed: The seed that deals the same coups again, or None if you supplied the cards.

    >>> import puntobanco as pb
    >>> coups = pb.deal(2, seed=1)
    >>> len(coups), coups.player_total[:4].tolist(), len(coups[coups.natural])
    (163, [6, 6, 9, 7], 60)
    """

    rules: Rules
    seed: int | None

    shoe = _Column()
    coup = _Column()
    position = _Column()
    unseen = _Column()
    player_opening = _Column()
    banker_opening = _Column()
    player_total = _Column()
    banker_total = _Column()
    player_drew = _Column()
    banker_drew = _Column()
    player_pair = _Column()
    banker_pair = _Column()
    natural = _Column()
    winner = _Column()
    player_cards = _Column()
    banker_cards = _Column()
    player_values = _Column()
    banker_values = _Column()
    player_ranks = _Column()
    banker_ranks = _Column()
    player_suits = _Column()
    banker_suits = _Column()

    def __init__(
        self,
        rules: Rules,
        _player: Bytes,
        _banker: Bytes,
        _cells: Array,
        _numbers: int | tuple[Array, Array] | None = None,
        _seed: int | None = None,
        _places: tuple[Any, ...] | None = None,
    ) -> None:
        # Pickles hold these arguments in this order. The hands are card codes in the shape (n, 3), and `_places` has
        # the fields of `Places`. `_numbers` is the columns `shoe` and `coup`; or the number of the first shoe, if the
        # coups are all those of `_places`; or None, if they come from no shoe.
        self.rules = rules
        self.seed = _seed
        self._hands = {"player": _player, "banker": _banker}
        self._cells = _cells
        self._numbers = _numbers
        self._given_places = Places(*_places) if _places else None

    def __len__(self) -> int:
        return len(self._cells)

    @overload
    def __getitem__(self, rows: int) -> "Coup": ...
    @overload
    def __getitem__(self, rows: slice | Array) -> "Coups": ...
    def __getitem__(self, rows: int | slice | Array) -> "Coup | Coups":
        if isinstance(rows, int | np.integer):
            return Coup(self[np.array([rows])])
        if not isinstance(rows, slice) and (np.ndim(rows) != 1 or isinstance(rows, tuple)):
            raise BadTypeError(f"coups are indexed by a number, a slice or a mask, not {shown(rows)}")
        player = _select(self._hands["player"], rows)
        banker = _select(self._hands["banker"], rows)
        numbers = self.shoe[rows], self.coup[rows]
        places = None if self._places is None else self._places._replace(rows=self._rows_in_places[rows])
        return Coups(self.rules, player, banker, self._cells[rows], numbers, self.seed, places)

    def __repr__(self) -> str:
        return f"<Coups: {len(self):,} under the rules {describe(self.rules)}>"

    def _repr_html_(self) -> str:
        from .preview import first_coups_as_html

        first = self[:_ROWS_IN_A_NOTEBOOK]
        return first_coups_as_html(first.shoe, first.coup, first._hands, first._cells, len(self), self.rules)

    def __reduce__(self) -> tuple[Any, ...]:
        places = None if self._places is None else tuple(self._places.trimmed())
        player, banker = self._hands.values()
        return Coups, (self.rules, player, banker, self._cells, (self.shoe, self.coup), self.seed, places)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return to_batch(exported(self)).__arrow_c_stream__(requested_schema)

    def __arrow_c_array__(self, requested_schema: object = None) -> object:
        return to_batch(exported(self)).__arrow_c_array__(requested_schema)

    def __arrow_c_schema__(self) -> object:
        return to_batch(exported(self)).schema.__arrow_c_schema__()

    def history(self, depth: int) -> Array:
        """The winners of the `depth` coups before each coup, most recent first, in an array of shape (n, depth).

        Ties are included. Positions before the start of the shoe hold -1, so a row never has a result from another
        shoe, nor the result of its own coup. Slicing or filtering the coups does not change any coup's history.

        Raises:
            ValueError: If the shoe's earlier coups were not kept.

        >>> import puntobanco as pb
        >>> coups = pb.deal(2, seed=1)
        >>> coups.winner[:3].tolist(), coups.history(2)[:3].tolist()
        ([1, 1, 0], [[-1, -1], [1, -1], [1, 1]])
        """
        return earlier_winners(self._places, self.winner, depth)

    def to_pandas(self) -> Any:
        """A pandas DataFrame with a row for each coup: its shoe and number, totals, flags, winner and cards.

        Raises:
            ImportError: If the `pandas` extra is not installed.

        >>> import puntobanco as pb
        >>> pb.deal(2, seed=1).to_pandas().shape
        (163, 12)
        """
        require("pandas", "pandas", "to_pandas")
        return to_batch(exported(self)).to_pandas()

    @cached_property
    def _highest_codes(self) -> dict[str, int]:
        return {hand: highest_code(codes) for hand, codes in self._hands.items()}

    @cached_property
    def _places(self) -> Places | None:
        """Recorded coups that came without places are taken for whole shoes, if their numbers have no gaps."""
        if self._given_places or self.seed is not None or self._numbers is None:
            return self._given_places
        lengths = np.diff(np.flatnonzero(self.coup == 0), append=len(self))
        if not np.array_equal(self.coup, numbers_within_shoes(lengths)):
            return None
        return places_without_a_burn(self._hands["player"], self._hands["banker"], lengths)

    @cached_property
    def _rows_in_places(self) -> Array:
        """Each coup's row among all the coups of its whole shoes."""
        if self._places is None or self._places.rows is None:
            return np.arange(len(self))
        return self._places.rows

    def _work_out(self, column: str) -> Array:
        if column in ("shoe", "coup"):
            return self._numbering(column)
        if column in ("position", "unseen"):
            return self._from_earlier_coups(column)
        hand, _, kind = column.partition("_")
        if kind in ("pair", "ranks", "cards", "suits"):
            require_known(column, self._hands[hand], self._highest_codes[hand])
        if column in BY_CELL:
            return BY_CELL[column].take(self._cells)
        return column_from_cards(kind, self._hands[hand])

    def _numbering(self, column: str) -> Array:
        """The column "shoe" or "coup"."""
        if self._numbers is None:
            return np.zeros(len(self), np.int64)
        if isinstance(self._numbers, tuple):
            shoe, coup = self._numbers
            return native(shoe if column == "shoe" else coup)
        assert self._places
        lengths = self._places.lengths
        if column == "coup":
            return numbers_within_shoes(lengths)
        first_shoe = self._numbers
        dtype = np.int64 if first_shoe + max(len(lengths), 1) <= 2**63 else np.uint64
        return np.repeat(np.arange(len(lengths), dtype=dtype) + dtype(first_shoe), lengths)

    def _from_earlier_coups(self, column: str) -> Array:
        """The column "position" or "unseen"."""
        if self._places is None or (column == "position" and self._places.burnt is None):
            raise UnknownError(f"{column} depends on the burn and the shoe's earlier coups, which were not kept")
        places = self._places.trimmed()
        if column == "position":
            return places.position()
        if (places.player == SOME_TEN).any() or (places.banker == SOME_TEN).any():
            raise unknown_ranks(column)
        return 4 * self.rules.decks - places.seen()


def _select(hand: Bytes, rows: Any) -> Bytes:
    """`hand[rows]`. For an array of row numbers `take` is much faster, unless it must first copy the hand."""
    are_row_numbers = isinstance(rows, np.ndarray) and rows.dtype.kind == "i"
    if are_row_numbers and hand.flags.c_contiguous:
        return np.asarray(hand.take(rows, axis=0))
    return np.asarray(hand[rows])


class _Field(Generic[_T]):
    """A field of `Coup`: its entry in the column of the same name, converted from NumPy's types."""

    def __init__(self, convert: Callable[[Any], _T]) -> None:
        self._convert = convert

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name
        self.__doc__ = meaning_of(name)

    def __get__(self, coup: "Coup", owner: type | None = None) -> _T:
        if coup is None:
            return self
        column = getattr(coup._row, self._name)
        return self._convert(column[0].tolist())

    def __set__(self, coup: "Coup", value: object) -> None:
        raise NoSuchAttributeError(f"{self._name} of a coup cannot be changed")


def _three_cards(convert: Callable[[int], int]) -> _Field[tuple[int, ...]]:
    """A field with an entry for each of a hand's cards. The -1 that means no card is not converted."""
    return _Field(lambda entries: tuple(entry if entry == -1 else convert(entry) for entry in entries))


@returned
class Coup:
    """One coup (round) of baccarat. The function `coup` returns one, and so does indexing `Coups` with an integer.

    Its fields have the names of the columns of `Coups`, and hold numbers, booleans and tuples. Reading a field raises
    ValueError if it depends on suits, ranks or burn cards that were not recorded.

    >>> import puntobanco as pb
    >>> coup = pb.coup("2 3 K 6 4")
    >>> coup.player_values, coup.player_total, coup.winner, coup.rules.decks
    ((2, 3, 4), 9, <Winner.PLAYER: 0>, 8)
    """

    shoe = _Field(int)
    coup = _Field(int)
    position = _Field(int)
    unseen = _Field(tuple[int, ...])
    player_opening = _Field(int)
    banker_opening = _Field(int)
    player_total = _Field(int)
    banker_total = _Field(int)
    player_drew = _Field(bool)
    banker_drew = _Field(bool)
    player_pair = _Field(bool)
    banker_pair = _Field(bool)
    natural = _Field(bool)
    winner = _Field(Winner)
    player_cards = _three_cards(int)
    banker_cards = _three_cards(int)
    player_values = _three_cards(int)
    banker_values = _three_cards(int)
    player_ranks = _three_cards(Rank)
    banker_ranks = _three_cards(Rank)
    player_suits = _three_cards(Suit)
    banker_suits = _three_cards(Suit)

    def __init__(self, _row: Coups) -> None:
        self._row = _row  # Pickles hold this attribute by its name.

    @property
    def rules(self) -> Rules:
        """The `Rules` that the coup was dealt under."""
        return self._row.rules

    def __eq__(self, other: object) -> bool:
        """Whether the hands hold the same cards."""
        if not isinstance(other, Coup):
            return NotImplemented
        return all(dealt_codes(self, hand) == dealt_codes(other, hand) for hand in HANDS)

    def __hash__(self) -> int:
        return hash((dealt_codes(self, "player"), dealt_codes(self, "banker")))

    def __repr__(self) -> str:
        player = hand_name(dealt_codes(self, "player"))
        banker = hand_name(dealt_codes(self, "banker"))
        verdict = "tie" if self.winner == Winner.TIE else f"{WINNER_NAMES[self.winner]} wins"
        return f"<Coup: player {player} = {self.player_total}, banker {banker} = {self.banker_total}, {verdict}>"


def cells_of(coups: Coups) -> Array:
    """The cell of the tally that each coup falls in."""
    return coups._cells


def hand_codes(coups: Coups, hand: str) -> Bytes:
    """The card codes of "player" or "banker", in the shape (n, 3).

    Unlike the column `player_cards`, it never raises: a card that is known only in part has its private code.
    """
    return coups._hands[hand]


def both_hands(coups: Coups) -> Bytes:
    """The card codes in the shape (n, 6): the player's three places, and then the banker's."""
    return np.hstack([coups._hands[hand] for hand in HANDS])


def suits_are_known(coups: Coups) -> bool:
    """Whether every card was given with its suit."""
    return max(coups._highest_codes.values()) < SUITLESS


def ranks_are_known(coups: Coups) -> bool:
    """Whether every card was given with its rank. It was not if some ten or face was given only as 0."""
    return max(coups._highest_codes.values()) < SOME_TEN


def places_of(coups: Coups) -> Places | None:
    """The whole shoes that the coups came from, or None if those were not kept."""
    return coups._places


def with_rules(coups: Coups, rules: Rules) -> Coups:
    """The same coups, to be paid by other rules."""
    player, banker = coups._hands.values()
    return Coups(rules, player, banker, coups._cells, coups._numbers, coups.seed, coups._places)


def winner_letters(coups: Coups) -> str:
    """The winners as text such as "BPPT"."""
    letters = np.frombuffer(WINNER_LETTERS.encode(), np.uint8)
    return letters[coups.winner].tobytes().decode()


def as_coups(coup: Coup) -> Coups:
    """One coup as columns of length 1."""
    return coup._row


def dealt_codes(coup: Coup, hand: str) -> tuple[int, ...]:
    """The codes of the two or three cards that "player" or "banker" was dealt in one coup."""
    return tuple(code for code in coup._row._hands[hand][0].tolist() if code != NO_CARD)
