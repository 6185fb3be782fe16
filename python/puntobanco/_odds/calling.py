"""Calling a bet's function, with the checks on what it returns and on whether it is pure.

A function is pure if what it pays on a coup depends on that coup alone. Exact odds and the engines' tables rest on it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from puntobanco._game.columns import UnknownError
from puntobanco._game.coups import Coups
from puntobanco._game.rules import MAX_PAYOUT
from puntobanco._run.engines import Workers
from puntobanco._support.arguments import shown
from puntobanco._support.arrays import Array, Floats, frozen
from puntobanco._support.errors import BadTypeError, BadValueError, in_context

from .view import View

# It takes the columns of `Coups`, and returns the net win of one unit on each coup.
Function: TypeAlias = Callable[[Any], Any]

PURITY_SAMPLE = 2**14  # a check of purity calls the function on at least so many rows
_REPEATS = 8  # how often a function that has failed the check is called again, to find out why


class DrawnFunction(ABC):
    """The function of a bet that depends on a random draw, as well as on the cards. multipliers/ has the one kind.

    The draw is made from the coups' seed, which a view does not show. So it cannot be called as other functions are.
    """

    name: str  # of its bet

    @abstractmethod
    def on_coups(self, coups: Coups, turn: int, workers: Workers) -> Floats:
        """The net win of one unit on each coup. `turn` counts the shoes within a backtest's trial."""

    def __call__(self, coups: Any) -> Any:
        raise BadValueError(
            f"bet {self.name!r} has random multipliers, so another bet's function cannot call it",
            remedy="Add it to other bets with +, or multiply it by a number.",
        )


@dataclass(frozen=True)
class BetFunction:
    """What a `Bet` holds, for the rest of this package. `function_of` gives it.

    Wherever a method takes `coups`, they may be `Coups` or anything that has their columns.
    """

    name: str
    sees: str
    function: Function
    in_catalogue: bool  # such a function is known to be pure, and never changes

    def payouts(self, coups: Any, columns_read: set[str] | None = None) -> Floats:
        """Calls the function, and checks what it returns. The columns that it reads are added to `columns_read`."""
        view = View(coups, self, set() if columns_read is None else columns_read)
        try:
            returned = self.function(view)
        except UnknownError as error:
            raise in_context(f"bet {self.name!r} cannot be paid: ", error) from None
        except Exception as error:
            if self.sees == "opening" and isinstance(error, IndexError):
                raise BadValueError(
                    f'bet {self.name!r} has sees="opening", which shows two cards a hand ({error})',
                    argument="sees",
                    remedy='For third cards use sees="ranks", or sees="cards" with suits.',
                ) from error
            self._add_notes(error)
            raise
        return self._as_payouts(returned, len(coups))

    def _add_notes(self, error: Exception) -> None:
        error.add_note(f"in the payoff of bet {self.name!r}")
        # NumPy has no class for this mistake, so only its words tell it.
        if isinstance(error, ValueError) and "truth value of an array" in str(error):
            error.add_note(
                "which is called on many coups at once: write (a == 9) & (b == 9), "
                "with | for or, ~ for not, and np.where for if"
            )

    def _as_payouts(self, returned: object, coups: int) -> Floats:
        wanted = f"bet {self.name!r} must return the net win of one unit on each coup"
        try:
            payouts = np.asarray(returned)
            if payouts.dtype == object:  # such as Fractions
                payouts = payouts.astype(np.float64)
        except (ValueError, TypeError, OverflowError) as error:
            raise BadValueError(f"{wanted}, not {shown(returned)}") from error
        if payouts.shape != (coups,):
            raise BadValueError(f"{wanted}, in the shape ({coups},), but it returned the shape {payouts.shape}")
        if payouts.dtype.kind not in "iuf":
            raise BadTypeError(f"{wanted}, as np.where(wins, odds, -1) does, but it returned {payouts.dtype}")

        payouts = _as_doubles(payouts)
        if coups and not (payouts.min() >= -MAX_PAYOUT and payouts.max() <= MAX_PAYOUT):  # which NaN fails too
            wrong = payouts[~(np.abs(payouts) <= MAX_PAYOUT)][0]
            written = "NaN" if np.isnan(wrong) else wrong
            raise BadValueError(f"{wanted}, finite and within 10**12, but it returned {written}")
        return payouts

    def check_pure(self, coups: Any, payouts: Floats) -> None:
        """Given what the function has paid on some coups, refuses it unless it pays each the same in other company.

        The coups are tried again in another order and with repeats. Then the first coup, the worst paid and the best
        paid are each tried alone.
        """
        alone = np.array([[0], [payouts.argmin()], [payouts.argmax()]])
        for rows in [_scattered_rows(len(coups)), *alone]:
            moved = _Rows(coups, rows)
            before = payouts.take(rows)
            again = self.payouts(moved)
            if not (np.array_equal(again, before) or np.allclose(again, before, rtol=1e-9, atol=1e-12)):
                raise self._why_impure(coups, payouts, moved, again)

    def _why_impure(self, coups: Any, payouts: Floats, moved: "_Rows", moved_payouts: Floats) -> BadValueError:
        """A function that reads its neighbours at least gives the same answer to the same call."""
        is_repeatable = all(
            np.array_equal(self.payouts(coups), payouts) and np.array_equal(self.payouts(moved), moved_payouts)
            for _ in range(_REPEATS)
        )
        if is_repeatable:
            return BadValueError(
                f"bet {self.name!r} pays a coup differently among other coups, so it reads other rows, "
                "or its own row's number",
                remedy="A payoff must treat each row alone. For a bet over several coups, write one of "
                "puntobanco.systems.",
            )
        return BadValueError(
            f"bet {self.name!r} pays the same coup differently from one call to the next, as random numbers would",
            remedy="A payoff must depend only on its coup: for cards that are multiplied at random, use "
            "bets.Multipliers.",
        )


def _as_doubles(numbers: Array) -> Floats:
    """Narrower floats are read as they print, so that 0.95 stays 19/20."""
    if numbers.dtype.kind == "f" and numbers.itemsize < 8:
        distinct, places = np.unique(numbers, return_inverse=True)
        return np.asarray(distinct.astype(str).astype(np.float64)[places])
    return numbers.astype(np.float64)


@lru_cache(maxsize=4)
def _scattered_rows(coups: int) -> Array:
    """Every row at least once. Stepping by a large prime gives each of them new neighbours."""
    return frozen(np.arange(max(coups, PURITY_SAMPLE)) * 1_000_003 % coups)


class _Rows:
    """Some rows of anything with the columns of `Coups`. A column is gathered when it is first read."""

    def __init__(self, coups: Any, rows: Array) -> None:
        self.rules = coups.rules
        self.suits_are_renamed = getattr(coups, "suits_are_renamed", False)
        self._coups = coups
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    def __getattr__(self, name: str) -> Array:
        whole = getattr(self._coups, name)
        column = frozen(_rows_of(whole, self._rows))
        setattr(self, name, column)
        return column


def _rows_of(column: Array, rows: Array) -> Array:
    if column.flags.f_contiguous:  # each card's entries lie together, and this keeps them so
        return np.asarray(column.T.take(rows, axis=-1).T)
    return np.asarray(column.take(rows, axis=0))
