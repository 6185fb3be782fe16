"""What a payoff is shown: the columns that its `sees` grants, and no others."""

from functools import cache
from itertools import product
from typing import Any, ClassVar, Protocol

import numpy as np

from puntobanco._game.cards import NO_CARD, Suit
from puntobanco._game.coups import CARD_COLUMNS, COLUMNS, HANDS, OPENINGS
from puntobanco._game.outcomes import BY_CELL
from puntobanco._support.arguments import shown
from puntobanco._support.arrays import Array, frozen
from puntobanco._support.errors import BadTypeError, BadValueError, NoSuchAttributeError

OF_CARDS = frozenset(name for names in CARD_COLUMNS.values() for name in names)
OF_SUITS = frozenset([*CARD_COLUMNS["suits"], *CARD_COLUMNS["cards"]])
_BY_RANK = frozenset([*BY_CELL, *OPENINGS, *OF_CARDS - OF_SUITS])
GRANTS = {
    "outcome": frozenset(BY_CELL),
    "ranks": _BY_RANK,
    "suited": _BY_RANK | OF_SUITS,
    "opening": OF_CARDS | {"player_pair", "banker_pair", "natural", *OPENINGS},
    "cards": frozenset(COLUMNS),
}


class _Viewer(Protocol):
    """A `Bet`, whose module imports this one."""

    _in_catalogue: ClassVar[bool]

    @property
    def name(self) -> str: ...
    @property
    def sees(self) -> str: ...


class NotGrantedError(BadValueError):
    """A payoff read a column that its `sees` does not grant."""


@cache
def _renamings() -> Array:
    def in_order(suits: tuple[int, ...]) -> list[int]:
        met = [suit for suit in dict.fromkeys(suits) if suit >= 0]
        return [met.index(suit) if suit >= 0 else -1 for suit in suits]

    return np.array([in_order(suits) for suits in product(range(-1, 4), repeat=6)], np.int32)


def renamed(suits: Array) -> Array:
    """Rows of six suits, with -1 for no card, renamed in order of first appearance."""
    return np.asarray(_renamings().take((suits + 1) @ 5 ** np.arange(5, -1, -1), axis=0))


def reads_suits_of(hand: str, columns_read: set[str]) -> bool:
    return f"{hand}_suits" in columns_read or f"{hand}_cards" in columns_read


def cards_of(ranks: Array, suits: Array) -> Array:
    return np.where(ranks < 0, NO_CARD, 4 * ranks + suits).astype(np.uint8)


class _Numbers(np.ndarray[Any, Any]):
    """A column that refuses to be compared with words, which NumPy would find unequal without a sound."""

    def _comparable(self, value: Any) -> Any:
        if np.asarray(value).dtype.kind in "US":
            raise BadTypeError(
                f"a column holds numbers, and is never equal to {shown(value)}. "
                "Compare it with a member of Winner, Rank or Suit, such as pb.Winner.BANKER."
            )
        return value

    def __eq__(self, other: object) -> Any:
        return np.asarray(self) == self._comparable(other)

    def __ne__(self, other: object) -> Any:
        return np.asarray(self) != self._comparable(other)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if function is np.isin:
            self._comparable(args[1] if len(args) > 1 else kwargs["test_elements"])
        return super().__array_function__(function, types, args, kwargs)


class _RenamedSuits(_Numbers):
    """Nor may these be compared with a suit's name: the first card would always pass for a club."""

    def _comparable(self, value: Any) -> Any:
        if any(isinstance(each, Suit) for each in (value if isinstance(value, list | tuple) else [value])):
            raise BadValueError(
                f'sees="suited" shows which cards share a suit, but not which suit is {shown(value)}. Use sees="cards".'
            )
        return super()._comparable(value)


class View:
    """Of `Coups`, of anything with their columns, or of the view of a payoff that calls this one."""

    __slots__ = ("_bet", "_coups", "_read", "_suits", "suits_are_renamed")

    def __init__(self, coups: Any, bet: _Viewer, read: set[str]) -> None:
        self._coups, self._bet, self._read = coups, bet, read
        self.suits_are_renamed = bet.sees == "suited"
        self._suits: Array | None = None

    def __len__(self) -> int:
        return len(self._coups)

    def __getattr__(self, name: str) -> Any:
        bet = self._bet
        if name == "rules":
            return self._coups.rules
        if name not in COLUMNS:
            raise NoSuchAttributeError(
                f"bet {bet.name!r} reads {name}, which is none of the columns: {', '.join(COLUMNS)}"
            )
        if name not in GRANTS[bet.sees]:
            choices = " or ".join(f'sees="{sees}"' for sees, granted in GRANTS.items() if name in granted)
            raise NotGrantedError(
                f'bet {bet.name!r} reads {name}, which sees="{bet.sees}" does not grant. Use {choices}.'
            )
        if isinstance(self._coups, View):
            self._check_caller(self._coups._bet, name)
        self._read.add(name)
        if self.suits_are_renamed and name in OF_SUITS:
            return self._renamed(name).view(_RenamedSuits)
        column: Array = getattr(self._coups, name)
        column = column[:, :2] if bet.sees == "opening" and name in OF_CARDS else column
        return column if bet._in_catalogue else column.view(_Numbers)

    def _check_caller(self, caller: _Viewer, name: str) -> None:
        """A caller may grant a column of the same name that holds less. The catalogue only compares suits."""
        bet = self._bet
        lacks_thirds = caller.sees == "opening" and name in OF_CARDS
        lacks_suits = caller.sees == "suited" and name in OF_SUITS and not bet._in_catalogue
        if bet.sees != caller.sees and (lacks_thirds or lacks_suits):
            raise BadValueError(
                f'bet {caller.name!r} has sees="{caller.sees}", which does not show {name} as bet {bet.name!r} '
                f'reads it. Use sees="{bet.sees if lacks_thirds else "cards"}".'
            )

    def _renamed(self, name: str) -> Array:
        coups, (hand, kind) = self._coups, name.split("_")
        if getattr(coups, "suits_are_renamed", False):
            return np.asarray(getattr(coups, name))
        if self._suits is None:
            self._suits = frozen(renamed(np.hstack([np.asarray(getattr(coups, f"{each}_suits")) for each in HANDS])))
        suits = np.hsplit(self._suits, 2)[HANDS.index(hand)]
        return suits if kind == "suits" else frozen(cards_of(getattr(coups, f"{hand}_ranks"), suits))
