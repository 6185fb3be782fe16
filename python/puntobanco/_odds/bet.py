"""The one definition of a bet."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias, overload

import numpy as np

from .._game.coups import CARD_COLUMNS, COLUMNS, Coup, Coups, UnknownError
from .._game.outcomes import BY_CELL
from .._game.rules import MOST_PAYOUT
from .._support.arguments import one_of, shown, text
from .._support.arrays import Floats
from .._support.public import public

Payoff: TypeAlias = Callable[[Any], Any]

_OF_CARDS = frozenset(name for names in CARD_COLUMNS.values() for name in names)
_GRANTS = {
    "outcome": frozenset(BY_CELL),
    "ranks": frozenset([*BY_CELL, *CARD_COLUMNS["ranks"], *CARD_COLUMNS["values"]]),
    "opening": _OF_CARDS | {"player_pair", "banker_pair", "natural"},
    "cards": frozenset(COLUMNS),
}


@public
@dataclass(frozen=True, init=False, repr=False, eq=False)
class Bet:
    """A bet: a vectorised function from the columns of `Coups` to the net win of one unit.

    `sees` says what the function may read, and so how the bet can be priced:

    - "outcome": totals, draws, pairs, natural and winner.
    - "ranks": those, and all ranks and values.
    - "opening": the first four cards, as columns of shape (n, 2), with pairs and natural.
    - "cards": everything. Such a bet is simulated, but has no exact odds.

    The function may also read `rules`.
    """

    name: str
    sees: str

    def __init__(self, name: str, pays: Payoff, sees: str = "outcome") -> None:
        if not callable(pays):
            raise TypeError(f"pays must be a function of the coups' columns, not {shown(pays)}")
        vars(self).update(name=text("name", name), sees=one_of("sees", sees, _GRANTS), _payoff=pays)

    def __repr__(self) -> str:
        return f"<Bet {self.name!r}, sees={self.sees!r}>"

    @overload
    def pays(self, coups: Coups) -> Floats: ...
    @overload
    def pays(self, coups: Coup) -> float: ...
    def pays(self, coups: Coups | Coup) -> Floats | float:
        """The net win of one unit on each coup: -1 if it loses, 0 if it pushes."""
        if isinstance(coups, Coup):
            return float(self.pays(coups._row)[0])
        if not isinstance(coups, Coups):
            raise TypeError(f"coups must be Coups or a Coup, as deal and coup return, not {shown(coups)}")
        try:
            returned = vars(self)["_payoff"](_View(coups, self))
        except UnknownError as error:
            raise UnknownError(f"bet {self.name!r} cannot be paid: {error}") from None
        except Exception as error:
            if self.sees == "opening" and isinstance(error, IndexError):
                raise ValueError(
                    f'bet {self.name!r} has sees="opening", which shows two cards a hand ({error}). '
                    'For third cards use sees="ranks", or sees="cards" with suits.'
                ) from error
            error.add_note(f"in the payoff of bet {self.name!r}")
            raise
        return self._checked(returned, len(coups))

    def _checked(self, returned: object, coups: int) -> Floats:
        wanted = f"bet {self.name!r} must return the net win of one unit on each coup"
        try:
            payouts = np.asarray(returned)
            if payouts.dtype == object:  # such as Fractions
                payouts = payouts.astype(np.float64)
        except (ValueError, TypeError, OverflowError) as error:
            raise ValueError(f"{wanted}, not {shown(returned)}") from error
        if payouts.shape != (coups,):
            raise ValueError(f"{wanted}, in the shape ({coups},), but it returned the shape {payouts.shape}")
        if payouts.dtype.kind not in "iuf":
            raise TypeError(f"{wanted}, as np.where(wins, odds, -1) does, but it returned {payouts.dtype}")
        payouts = _widened(payouts) if payouts.dtype in (np.float32, np.float16) else payouts.astype(np.float64)
        if coups and not (payouts.min() >= -MOST_PAYOUT and payouts.max() <= MOST_PAYOUT):
            wrong = payouts[~(np.abs(payouts) <= MOST_PAYOUT)][0]
            raise ValueError(
                f"{wanted}, finite and within 10**12, but it returned {'NaN' if wrong != wrong else wrong}"
            )
        return payouts


def _widened(payouts: Any) -> Any:
    """Reads short floats as they print, so that 0.95 stays 19/20."""
    distinct, which = np.unique(payouts, return_inverse=True)
    return distinct.astype(str).astype(np.float64)[which]


class _View:
    """The columns that a bet's `sees` grants."""

    __slots__ = ("_bet", "_coups")

    def __init__(self, coups: Coups, bet: Bet) -> None:
        self._coups, self._bet = coups, bet

    def __len__(self) -> int:
        return len(self._coups)

    def __getattr__(self, name: str) -> Any:
        bet = self._bet
        if name == "rules" or name in _GRANTS[bet.sees]:
            column = getattr(self._coups, name)
            return column[:, :2] if bet.sees == "opening" and name in _OF_CARDS else column
        if name not in COLUMNS:
            raise AttributeError(f"bet {bet.name!r} reads {name}, which is none of the columns: {', '.join(COLUMNS)}")
        choices = " or ".join(f'sees="{sees}"' for sees, granted in _GRANTS.items() if name in granted)
        raise ValueError(f'bet {bet.name!r} reads {name}, which sees="{bet.sees}" does not grant. Use {choices}.')
