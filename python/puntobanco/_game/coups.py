"""Coups as columns, in NumPy and in Arrow; one coup as scalars; and results as the letters B, P and T."""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar, overload

import numpy as np

from puntobanco._support.arguments import items, shown
from puntobanco._support.arrays import Array, Bytes, Ints, frozen, native
from puntobanco._support.errors import BadTypeError, BadValueError, NoSuchAttributeError
from puntobanco._support.extras import require
from puntobanco._support.public import returned

from .cards import NO_CARD, RANK_OF, SOME_TEN, SUIT_OF, SUITLESS, VALUE_OF, Rank, Suit, card_name
from .outcomes import BY_CELL, WINNER_LETTERS, WINNER_NAMES, Winner
from .rules import Rules, describe

_T = TypeVar("_T")
HANDS = ("player", "banker")
CARD_COLUMNS = {kind: tuple(f"{hand}_{kind}" for hand in HANDS) for kind in ("cards", "values", "ranks", "suits")}
OPENINGS = ("player_opening", "banker_opening")
OF_THE_SHOE = ("shoe", "coup", "position", "unseen")
COLUMNS = (*OF_THE_SHOE, *BY_CELL, *OPENINGS, *(name for names in CARD_COLUMNS.values() for name in names))
MOST_RESULTS = 10**7

# For `help`. A hand's columns are listed without the hand.
_MEANINGS = {
    "shoe": "The shoe's number.",
    "coup": "The coup's number in its shoe, from 0.",
    "position": "Of the coup's first card in its shoe, from 0.",
    "unseen": "The cards of each rank, ace to king, that a counter has not seen before the coup.",
    "natural": "Whether either hand has 8 or 9 in its first two cards.",
    "winner": "A `Winner`: 0 for the player, 1 for the banker and 2 for a tie.",
    "opening": "The total of the {hand}'s first two cards.",
    "total": "The {hand}'s final total.",
    "drew": "Whether the {hand} took a third card.",
    "pair": "Whether the {hand}'s first two cards have one rank.",
    "cards": "The codes of the {hand}'s three cards, each 4 * rank + suit. 255 is no card.",
    "values": "What the {hand}'s three cards count for, from 0 to 9. -1 is no card.",
    "ranks": "The `Rank` of each of the {hand}'s three cards. -1 is no card.",
    "suits": "The `Suit` of each of the {hand}'s three cards. -1 is no card.",
}


def _meaning(column: str) -> str:
    hand, _, kind = column.rpartition("_")
    return _MEANINGS[kind].format(hand=hand)


class Places(NamedTuple):
    """Whole shoes, and which of their coups are meant."""

    player: Bytes
    banker: Bytes
    lengths: Array  # the coups of each shoe
    turned: Bytes  # each shoe's turned burn card, or NO_CARD
    burnt: Array | None  # the cards gone before each shoe's first coup, if that is known
    rows: Array | None = None  # None is all of them

    def trimmed(self) -> "Places":
        """Without the shoes that hold none of the rows."""
        if self.rows is None:
            return self
        starts = starts_of(self.lengths)
        kept, which = np.unique(starts.searchsorted(self.rows, "right") - 1, return_inverse=True)
        lengths, burnt = self.lengths[kept], None if self.burnt is None else self.burnt[kept]
        moved = starts[kept] - starts_of(lengths)
        taken = np.repeat(moved, lengths) + np.arange(lengths.sum(), dtype=np.int64)
        return Places(
            self.player[taken], self.banker[taken], lengths, self.turned[kept], burnt, self.rows - moved[which]
        )

    def position(self) -> Array:
        assert self.burnt is not None
        cards = 4 + (self.player[:, 2] != NO_CARD) + (self.banker[:, 2] != NO_CARD)
        return self._before(cards.astype(np.int32), self.burnt)

    def seen(self) -> Array:
        """By rank. No card has the rank -1, and so falls in a last column, which is dropped."""
        dealt, rows = np.zeros((len(self.player), 14), np.int32), np.arange(len(self.player))
        for cards in (*self.player.T, *self.banker.T):
            dealt[rows, RANK_OF[cards]] += 1
        return self._before(dealt[:, :13], np.eye(14, 13, dtype=np.int32)[RANK_OF[self.turned]])

    def _before(self, by_coup: Array, by_shoe: Array) -> Array:
        """For each coup, its shoe's own entry plus those of the coups before it. Sums that wrap cancel out."""
        sums = by_coup.cumsum(axis=0, dtype=np.int32) - by_coup
        sums += np.repeat(by_shoe - sums[starts_of(self.lengths)], self.lengths, axis=0)
        return np.asarray(sums if self.rows is None else sums[self.rows])


def starts_of(lengths: Array) -> Ints:
    return np.cumsum(lengths, dtype=np.int64) - lengths.astype(np.int64)


class UnknownError(BadValueError):
    """A column depends on a suit, a rank or a burn that was not given."""


class _Column:
    """A column that is worked out when first read, and kept."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name, self.__doc__ = name, _meaning(name)

    def __get__(self, coups: "Coups", owner: type | None = None) -> Array:
        if coups is None:
            return self
        column = vars(coups)[self._name] = frozen(coups._work_out(self._name))
        return column

    def __repr__(self) -> str:
        return "<column>"


@returned
class Coups:
    """Coups in order, as read-only NumPy columns. `deal`, `play`, `stream` and `read` make them.

    A column has an entry a coup. Those of a hand's cards have the shape (n, 3), and `unseen` has (n, 13). One that
    depends on a suit, a rank or a burn that was never given raises ValueError. An integer index gives a `Coup`; a
    slice, a mask or an array of indices gives `Coups`. pyarrow, Polars and DuckDB take them as a table.

    Attributes:
        rules: Those that they were dealt under.
        seed: The one that deals them again, or None if the cards were given.

    >>> import puntobanco as pb
    >>> coups = pb.deal(2, seed=1)
    >>> len(coups), coups.player_total[:4].tolist(), len(coups[coups.natural])
    (163, [6, 6, 9, 7], 60)
    """

    rules: Rules
    seed: int | None

    shoe, coup = _Column(), _Column()
    position, unseen = _Column(), _Column()
    player_opening, banker_opening = _Column(), _Column()
    player_total, banker_total = _Column(), _Column()
    player_drew, banker_drew = _Column(), _Column()
    player_pair, banker_pair = _Column(), _Column()
    natural, winner = _Column(), _Column()
    player_cards, banker_cards = _Column(), _Column()
    player_values, banker_values = _Column(), _Column()
    player_ranks, banker_ranks = _Column(), _Column()
    player_suits, banker_suits = _Column(), _Column()

    def __init__(
        self,
        rules: Rules,
        _player: Bytes,
        _banker: Bytes,
        _cells: Array,
        _numbers: int | tuple[Array, Array] | None = None,  # the first shoe of `_places`, or `shoe` and `coup`
        _seed: int | None = None,
        _places: tuple[Any, ...] | None = None,
    ) -> None:
        self.rules, self.seed = rules, _seed
        self._hands = {"player": _player, "banker": _banker}
        self._cells, self._numbers = _cells, _numbers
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
        player, banker = (_rows_of(hand, rows) for hand in self._hands.values())
        places = self._places and self._places._replace(rows=self._rows[rows])
        return Coups(
            self.rules, player, banker, self._cells[rows], (self.shoe[rows], self.coup[rows]), self.seed, places
        )

    def __repr__(self) -> str:
        return f"<Coups: {len(self):,} under the rules {describe(self.rules)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        places = self._places and tuple(self._places.trimmed())
        return Coups, (self.rules, *self._hands.values(), self._cells, (self.shoe, self.coup), self.seed, places)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return to_batch(exported(self)).__arrow_c_stream__(requested_schema)

    def __arrow_c_array__(self, requested_schema: object = None) -> object:
        return to_batch(exported(self)).__arrow_c_array__(requested_schema)

    def __arrow_c_schema__(self) -> object:
        return to_batch(exported(self)).schema.__arrow_c_schema__()

    def to_pandas(self) -> Any:
        """A pandas DataFrame with a row a coup: its numbers, totals, flags, winner and cards.

        Raises:
            ImportError: Without the `pandas` extra.

        >>> import puntobanco as pb
        >>> pb.deal(2, seed=1).to_pandas().shape
        (163, 12)
        """
        require("pandas", "pandas", "to_pandas")
        return to_batch(exported(self)).to_pandas()

    def _under(self, rules: Rules) -> "Coups":
        """The same coups, to be paid by other rules."""
        player, banker = self._hands.values()
        return Coups(rules, player, banker, self._cells, self._numbers, self.seed, self._places)

    def _results(self) -> str:
        """The winners as letters."""
        return np.frombuffer(WINNER_LETTERS.encode(), np.uint8)[self.winner].tobytes().decode()

    @cached_property
    def _vaguest(self) -> dict[str, int]:
        """The highest code in each hand: SUITLESS or more if a suit is unknown, SOME_TEN if a rank is."""
        return {hand: int((codes + np.uint8(1)).max(initial=1)) - 1 for hand, codes in self._hands.items()}

    @cached_property
    def _places(self) -> Places | None:
        """Recorded shoes are whole, and have no burn on record."""
        if self._given_places or self.seed is not None or self._numbers is None:
            return self._given_places
        lengths = np.diff(np.flatnonzero(self.coup == 0), append=len(self))
        if not np.array_equal(self.coup, _counting_within(lengths)):
            return None
        return Places(
            self._hands["player"], self._hands["banker"], lengths, np.full(len(lengths), NO_CARD, np.uint8), None
        )

    @cached_property
    def _rows(self) -> Array:
        return np.arange(len(self)) if self._places is None or self._places.rows is None else self._places.rows

    def _work_out(self, name: str) -> Array:
        if name in OF_THE_SHOE:
            return self._number(name) if name in ("shoe", "coup") else self._place(name)
        hand, _, kind = name.partition("_")
        if kind == "opening":
            return np.asarray(VALUE_OF.take(self._hands[hand][:, :2]).clip(0).sum(axis=1, dtype=np.int32) % 10)
        vague = kind in ("pair", "ranks") and self._vaguest[hand] == SOME_TEN
        if vague and (kind == "ranks" or self._two_vague_tens(hand)):
            raise UnknownError(f"{name} depends on ranks that are unknown: tens and faces were given only as 0")
        if name in BY_CELL:
            return BY_CELL[name].take(self._cells)
        if kind in ("cards", "suits") and self._vaguest[hand] >= SUITLESS:
            raise UnknownError(f"{name} depends on suits that are unknown: some cards were given without one")
        codes = self._hands[hand]
        if kind == "cards":
            return codes
        table = {"values": VALUE_OF, "ranks": RANK_OF, "suits": SUIT_OF}[kind]
        return np.asarray(table.take(codes.T).T if codes.flags.f_contiguous else table.take(codes))

    def _two_vague_tens(self, hand: str) -> bool:
        opening = self._hands[hand][:, :2]
        return bool(((opening == SOME_TEN).any(axis=1) & (VALUE_OF[opening] == 0).all(axis=1)).any())

    def _number(self, name: str) -> Array:
        if self._numbers is None:
            return np.zeros(len(self), np.int64)
        if isinstance(self._numbers, tuple):
            return native(self._numbers[name == "coup"])
        assert self._places
        first, lengths = self._numbers, self._places.lengths
        if name == "coup":
            return _counting_within(lengths)
        dtype = np.int64 if first + max(len(lengths), 1) <= 2**63 else np.uint64
        return np.repeat(np.arange(len(lengths), dtype=dtype) + dtype(first), lengths)

    def _place(self, name: str) -> Array:
        places = self._places and self._places.trimmed()
        if not places or (name == "position" and places.burnt is None):
            raise UnknownError(f"{name} depends on the burn and the shoe's earlier coups, which were not kept")
        if name == "position":
            return places.position()
        if (places.player == SOME_TEN).any() or (places.banker == SOME_TEN).any():
            raise UnknownError("unseen depends on ranks that are unknown: tens and faces were given only as 0")
        return 4 * self.rules.decks - places.seen()


def _rows_of(hand: Bytes, rows: Any) -> Bytes:
    """`take` is much the faster, unless it must first copy the hand."""
    numbered = isinstance(rows, np.ndarray) and rows.dtype.kind == "i"
    return np.asarray(hand.take(rows, axis=0) if numbered and hand.flags.c_contiguous else hand[rows])


def _counting_within(lengths: Array) -> Array:
    return np.arange(int(lengths.sum())) - np.repeat(starts_of(lengths), lengths)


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
    return max(coups._vaguest.values()) < SUITLESS


def ranks_are_known(coups: Coups) -> bool:
    """Whether every card was given with its rank. It was not if some ten or face was given only as 0."""
    return max(coups._vaguest.values()) < SOME_TEN


def places_of(coups: Coups) -> Places | None:
    """The whole shoes that the coups came from, or None if those were not kept."""
    return coups._places


def with_rules(coups: Coups, rules: Rules) -> Coups:
    """The same coups, to be paid by other rules."""
    return coups._under(rules)


def winner_letters(coups: Coups) -> str:
    """The winners as text such as "BPPT"."""
    return coups._results()


def as_coups(coup: "Coup") -> Coups:
    """One coup as columns of length 1."""
    return coup._row


def dealt_codes(coup: "Coup", hand: str) -> tuple[int, ...]:
    """The codes of the two or three cards that "player" or "banker" was dealt in one coup."""
    return coup._codes(hand)


def exported(coups: Coups) -> dict[str, Array]:
    """Of coups read from a file, a column that is unknown is left out, and each hand is the best that is known."""
    columns = {}
    hands = ([f"{hand}_{kind}" for kind in ("cards", "ranks", "values")] for hand in HANDS)
    for choices in (*([name] for name in ("shoe", "coup", *BY_CELL)), *hands):
        for name in choices:
            with suppress(UnknownError):
                columns[name] = getattr(coups, name)
                break
    return columns


class _Field(Generic[_T]):
    """A coup's own entry in a column."""

    def __init__(self, convert: Callable[[Any], _T]) -> None:
        self._convert = convert

    def __set_name__(self, owner: type, name: str) -> None:
        self._name, self.__doc__ = name, _meaning(name)

    def __get__(self, coup: "Coup", owner: type | None = None) -> _T:
        return self if coup is None else self._convert(getattr(coup._row, self._name)[0].tolist())

    def __set__(self, coup: "Coup", value: object) -> None:
        raise NoSuchAttributeError(f"{self._name} of a coup cannot be changed")


def _three(kind: Callable[[int], int]) -> _Field[tuple[int, ...]]:
    return _Field(lambda entries: tuple(entry if entry == -1 else kind(entry) for entry in entries))


@returned
class Coup:
    """One coup. `coup` makes it, as does an index into `Coups`.

    Its fields are the columns of `Coups`, as numbers, flags and tuples. One that depends on a suit, a rank or a burn
    that was never given raises ValueError.

    >>> import puntobanco as pb
    >>> coup = pb.coup("2 3 K 6 4")
    >>> coup.player_values, coup.player_total, coup.winner, coup.rules.decks
    ((2, 3, 4), 9, <Winner.PLAYER: 0>, 8)
    """

    shoe, coup = _Field(int), _Field(int)
    position, unseen = _Field(int), _Field(tuple[int, ...])
    player_opening, banker_opening = _Field(int), _Field(int)
    player_total, banker_total = _Field(int), _Field(int)
    player_drew, banker_drew = _Field(bool), _Field(bool)
    player_pair, banker_pair = _Field(bool), _Field(bool)
    natural, winner = _Field(bool), _Field(Winner)
    player_cards, banker_cards = _three(int), _three(int)
    player_values, banker_values = _three(int), _three(int)
    player_ranks, banker_ranks = _three(Rank), _three(Rank)
    player_suits, banker_suits = _three(Suit), _three(Suit)

    def __init__(self, _row: Coups) -> None:
        self._row = _row

    @property
    def rules(self) -> Rules:
        """Those that it was dealt under."""
        return self._row.rules

    def _codes(self, hand: str) -> tuple[int, ...]:
        return tuple(code for code in self._row._hands[hand][0].tolist() if code != NO_CARD)

    def __eq__(self, other: object) -> bool:
        """Whether the hands hold the same cards."""
        if not isinstance(other, Coup):
            return NotImplemented
        return all(self._codes(hand) == other._codes(hand) for hand in HANDS)

    def __hash__(self) -> int:
        return hash(tuple(map(self._codes, HANDS)))

    def __repr__(self) -> str:
        player, banker = (" ".join(map(card_name, self._codes(hand))) for hand in HANDS)
        verdict = "tie" if self.winner == Winner.TIE else f"{WINNER_NAMES[self.winner]} wins"
        return f"<Coup: player {player} = {self.player_total}, banker {banker} = {self.banker_total}, {verdict}>"


def as_results(name: str, results: object) -> str:
    """From dealt coups, a list of letters or `Winner`s, or text in either case with any spaces and commas."""
    if isinstance(results, Coups):
        if len(results) and (results.shoe != results.shoe[0]).any():
            raise BadValueError(
                f"{name} has coups of several shoes, where one is wanted. Choose it: coups[coups.shoe == n]."
            )
        return results._results()
    if not isinstance(results, str):
        members = items(name, results, 'text such as "BPPT", or Coups', MOST_RESULTS)
        if not all(isinstance(member, str | Winner) for member in members):
            raise BadTypeError(
                f'{name} must be text such as "BPPT", Coups, or a list of Winner, not {shown(results)}. '
                "Tools disagree on numeric codes: for ours, give the Coups themselves, or map(Winner, codes)."
            )
        results = "".join(WINNER_LETTERS[member] if isinstance(member, Winner) else str(member) for member in members)
    if stray := re.search(r"[^BPTbpt\s,]", results):
        raise BadValueError(
            f"{name} has {stray[0]!r} at position {stray.start() + 1}. "
            "Write B for banker, P for player and T for a tie."
        )
    return re.sub(r"[\s,]", "", results).upper()


def pyarrow() -> Any:
    return require("pyarrow", "arrow", "Arrow export")


def to_batch(columns: Mapping[str, Array], metadata: Mapping[str, object] | None = None) -> Any:
    """Numbers and cards are shared with NumPy. Flags are copied, since Arrow packs them into bits."""
    arrow = pyarrow()
    arrays = {
        name: arrow.array(column)
        if column.ndim == 1
        else arrow.FixedSizeListArray.from_arrays(arrow.array(column.reshape(-1)), 3)
        for name, column in columns.items()
    }
    return arrow.RecordBatch.from_pydict(arrays, metadata=metadata and {"puntobanco": json.dumps(metadata)})
