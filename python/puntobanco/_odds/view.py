"""What a bet's function is shown: the columns that its `sees` grants, and no others."""

from functools import cache
from itertools import product
from typing import Any, Protocol

import numpy as np

from puntobanco._game.cards import NO_CARD, Suit
from puntobanco._game.columns import CARD_COLUMNS, COLUMNS, HANDS, OPENINGS
from puntobanco._game.outcomes import BY_CELL
from puntobanco._support.arguments import shown
from puntobanco._support.arrays import Array, frozen
from puntobanco._support.errors import BadTypeError, BadValueError, NoSuchAttributeError

# The columns that have an entry for each card of a hand, and those of them that show suits.
OF_CARDS = frozenset(name for names in CARD_COLUMNS.values() for name in names)
OF_SUITS = frozenset([*CARD_COLUMNS["suits"], *CARD_COLUMNS["cards"]])

_WITHOUT_SUITS = frozenset([*BY_CELL, *OPENINGS, *(OF_CARDS - OF_SUITS)])

# The columns that each `sees` grants. Of those that show a whole coup, each grants all that the earlier ones do.
GRANTS = {
    "outcome": frozenset(BY_CELL),
    "ranks": _WITHOUT_SUITS,
    "suited": _WITHOUT_SUITS | OF_SUITS,
    "opening": OF_CARDS | {"player_pair", "banker_pair", "natural", *OPENINGS},
    "cards": frozenset(COLUMNS),
}


class _Reader(Protocol):
    """What a view needs to know of the bet that reads it."""

    @property
    def name(self) -> str: ...
    @property
    def sees(self) -> str: ...
    @property
    def in_catalogue(self) -> bool: ...


class NotGrantedError(BadValueError):
    """A bet's function read a column that its `sees` does not grant."""


class View:
    """The argument of a bet's function. It checks each column that is read, and adds its name to `columns_read`.

    It may be a view of `Coups`, of anything with their columns, or of another view. The last is so when one bet's
    function calls another bet's `pays`.
    """

    __slots__ = ("_bet", "_columns_read", "_coups", "_renamed_suits", "suits_are_renamed")

    def __init__(self, coups: Any, bet: _Reader, columns_read: set[str]) -> None:
        self._coups = coups
        self._bet = bet
        self._columns_read = columns_read
        self._renamed_suits: Array | None = None
        self.suits_are_renamed = bet.sees == "suited"

    def __len__(self) -> int:
        return len(self._coups)

    def __getattr__(self, name: str) -> Any:
        if name == "rules":
            return self._coups.rules
        self._check_granted(name)
        if isinstance(self._coups, View):
            self._check_caller_shows(self._coups._bet, name)
        self._columns_read.add(name)

        if self.suits_are_renamed and name in OF_SUITS:
            return self._with_suits_renamed(name).view(_RenamedSuits)
        column: Array = getattr(self._coups, name)
        if self._bet.sees == "opening" and name in OF_CARDS:
            column = column[:, :2]
        return column if self._bet.in_catalogue else column.view(_Numbers)

    def _check_granted(self, name: str) -> None:
        bet = self._bet
        if name not in COLUMNS:
            raise NoSuchAttributeError(
                f"bet {bet.name!r} reads {name}, which is not one of the columns: {', '.join(COLUMNS)}"
            )
        if name not in GRANTS[bet.sees]:
            choices = " or ".join(f'sees="{sees}"' for sees, granted in GRANTS.items() if name in granted)
            raise NotGrantedError(
                f'bet {bet.name!r} reads {name}, which sees="{bet.sees}" does not allow',
                argument="sees",
                remedy=f"Use {choices}.",
            )

    def _check_caller_shows(self, caller: _Reader, name: str) -> None:
        """The calling bet may be granted a column of this name that holds less than this bet expects of it."""
        bet = self._bet
        if bet.sees == caller.sees:
            return
        if caller.sees == "opening" and name in OF_CARDS:  # its third cards are missing
            needed = bet.sees
        elif caller.sees == "suited" and name in OF_SUITS and not bet.in_catalogue:
            needed = "cards"  # its suits are renamed, which does no harm to the catalogue: that only compares them
        else:
            return
        raise BadValueError(
            f'bet {caller.name!r} has sees="{caller.sees}", which does not show {name} as bet {bet.name!r} reads it',
            argument="sees",
            remedy=f'Use sees="{needed}".',
        )

    def _with_suits_renamed(self, name: str) -> Array:
        """A hand's column of suits or of cards, as sees="suited" shows it."""
        coups = self._coups
        if getattr(coups, "suits_are_renamed", False):
            return np.asarray(getattr(coups, name))
        if self._renamed_suits is None:
            by_hand = [np.asarray(getattr(coups, f"{hand}_suits")) for hand in HANDS]
            self._renamed_suits = frozen(renamed(np.hstack(by_hand)))
        hand, kind = name.split("_")
        suits = self._renamed_suits[:, :3] if hand == "player" else self._renamed_suits[:, 3:]
        if kind == "suits":
            return suits
        return frozen(cards_of(getattr(coups, f"{hand}_ranks"), suits))


def reads_suits_of(hand: str, columns_read: set[str]) -> bool:
    return f"{hand}_suits" in columns_read or f"{hand}_cards" in columns_read


def cards_of(ranks: Array, suits: Array) -> Array:
    """Cards' codes. A rank below 0 means that there is no card."""
    return np.where(ranks < 0, NO_CARD, 4 * ranks + suits).astype(np.uint8)


def renamed(suits: Array) -> Array:
    """Rows of six suits, with -1 for no card, renamed 0, 1, 2, 3 in order of first appearance."""
    place_values = 5 ** np.arange(5, -1, -1)
    row_in_base_five = (suits + 1) @ place_values
    return np.asarray(_every_renaming().take(row_in_base_five, axis=0))


@cache
def _every_renaming() -> Array:
    """The renaming of every row of six suits, in the order of their numbers in base five."""

    def in_order_of_appearance(suits: tuple[int, ...]) -> list[int]:
        met = [suit for suit in dict.fromkeys(suits) if suit >= 0]
        return [met.index(suit) if suit >= 0 else -1 for suit in suits]

    return np.array([in_order_of_appearance(suits) for suits in product(range(-1, 4), repeat=6)], np.int32)


class _Numbers(np.ndarray[Any, Any]):
    """A column that refuses to be compared with words. NumPy would silently find them unequal."""

    def _check_comparable(self, value: Any) -> None:
        if np.asarray(value).dtype.kind in "US":
            raise BadTypeError(
                f"a column holds numbers, and is never equal to {shown(value)}",
                remedy="Compare it with a member of Winner, Rank or Suit, such as pb.Winner.BANKER.",
            )

    def __eq__(self, other: object) -> Any:
        self._check_comparable(other)
        return np.asarray(self) == other

    def __ne__(self, other: object) -> Any:
        self._check_comparable(other)
        return np.asarray(self) != other

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if function is np.isin:
            self._check_comparable(args[1] if len(args) > 1 else kwargs["test_elements"])
        return super().__array_function__(function, types, args, kwargs)


class _RenamedSuits(_Numbers):
    """It also refuses to be compared with a `Suit`. The first card's suit is renamed 0, so it would pass for a club."""

    def _check_comparable(self, value: Any) -> None:
        values = value if isinstance(value, list | tuple) else [value]
        if any(isinstance(each, Suit) for each in values):
            raise BadValueError(
                f'sees="suited" shows which cards share a suit, but not which suit is {shown(value)}',
                argument="sees",
                remedy='Use sees="cards".',
            )
        super()._check_comparable(value)
