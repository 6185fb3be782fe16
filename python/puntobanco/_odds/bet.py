"""The one definition of a bet."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias, overload
from weakref import WeakSet

import numpy as np

from .._dealing.deal import deal
from .._game.coups import CARD_COLUMNS, COLUMNS, OPENINGS, Coup, Coups, UnknownError
from .._game.outcomes import BY_CELL
from .._game.rules import MOST_PAYOUT
from .._support.arguments import one_of, shown, text
from .._support.arrays import Array, Floats
from .._support.public import public

Function: TypeAlias = Callable[[Any], Any]

_OF_CARDS = frozenset(name for names in CARD_COLUMNS.values() for name in names)
_GRANTS = {
    "outcome": frozenset(BY_CELL),
    "ranks": frozenset([*BY_CELL, *OPENINGS, *CARD_COLUMNS["ranks"], *CARD_COLUMNS["values"]]),
    "opening": _OF_CARDS | {"player_pair", "banker_pair", "natural", *OPENINGS},
    "cards": frozenset(COLUMNS),
}


@public
@dataclass(frozen=True, init=False, repr=False, eq=False)
class Bet:
    """A bet: a vectorised function from the columns of `Coups` to the net win of one unit.

    `sees` says what the function may read, and so how the bet can be priced:

    - "outcome": totals, draws, pairs, natural and winner.
    - "ranks": those, the opening totals, and all ranks and values.
    - "opening": the first four cards, as columns of shape (n, 2), with their totals, pairs and natural.
    - "cards": everything. Such a bet is simulated, but has no exact odds.

    The function may also read `rules`. It must be a pure function of one row: one that draws random numbers, or
    reads another coup, is refused with ValueError when it is first used.
    """

    name: str
    sees: str
    _in_catalogue: ClassVar[bool] = False  # such a bet is pure, and never changes

    def __init__(self, name: str, pays: Function, sees: str = "outcome") -> None:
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
        payouts = evaluate(self, coups)
        if not self._in_catalogue and self not in _sampled:
            sample = coups[:_SAMPLE] if len(coups) >= 512 else deal(64, seed=1)._under(coups.rules)
            _check_pure(self, sample, evaluate(self, sample))
            _sampled.add(self)
        return payouts


# The bets that were found pure: on a sample, and on every coup of their domain.
_sampled: WeakSet[Bet] = WeakSet()
_listed: WeakSet[Bet] = WeakSet()
_SAMPLE = 2**14


def pays_all(bet: Bet, chunks: Iterable[Coups]) -> Iterator[Floats]:
    """The payouts on a whole domain. The first time, every row is checked: a random prize may be a rare one."""
    for coups in chunks:
        payouts = evaluate(bet, coups)
        if not bet._in_catalogue and bet not in _listed:
            _check_pure(bet, coups, payouts)
        yield payouts
    _sampled.add(bet)
    _listed.add(bet)


def _check_pure(bet: Bet, coups: Coups, payouts: Floats) -> None:
    """Each coup must be paid the same among other neighbours, however often it is repeated, and alone."""
    scattered = np.arange(max(len(coups), _SAMPLE)) * 1_000_003 % len(coups)
    for rows in scattered, *np.array([[0], [payouts.argmin()], [payouts.argmax()]]):
        if np.allclose(again := evaluate(bet, moved := coups[rows]), payouts[rows], rtol=1e-9, atol=1e-12):
            continue
        repeats = (np.array_equal(evaluate(bet, c), paid) for c, paid in [(coups, payouts), (moved, again)] * 8)
        if not all(repeats):
            raise ValueError(
                f"bet {bet.name!r} pays the same coup differently from one call to the next, as random numbers would. "
                "A payoff must depend only on its coup: for a random prize, return the expected payout."
            )
        raise ValueError(
            f"bet {bet.name!r} pays a coup differently among other coups, so it reads other rows or its row's number. "
            "A payoff must treat each row alone. For a bet over several coups, write one of puntobanco.systems."
        )


def evaluate(bet: Bet, coups: Coups, read: set[str] | None = None) -> Floats:
    """Calls the bet's function. The columns that it reads are added to `read`."""
    try:
        returned = vars(bet)["_payoff"](_View(coups, bet, set() if read is None else read))
    except UnknownError as error:
        raise UnknownError(f"bet {bet.name!r} cannot be paid: {error}") from None
    except Exception as error:
        if bet.sees == "opening" and isinstance(error, IndexError):
            raise ValueError(
                f'bet {bet.name!r} has sees="opening", which shows two cards a hand ({error}). '
                'For third cards use sees="ranks", or sees="cards" with suits.'
            ) from error
        error.add_note(f"in the payoff of bet {bet.name!r}")
        raise
    wanted = f"bet {bet.name!r} must return the net win of one unit on each coup"
    try:
        payouts = np.asarray(returned)
        if payouts.dtype == object:  # such as Fractions
            payouts = payouts.astype(np.float64)
    except (ValueError, TypeError, OverflowError) as error:
        raise ValueError(f"{wanted}, not {shown(returned)}") from error
    if payouts.shape != (len(coups),):
        raise ValueError(f"{wanted}, in the shape ({len(coups)},), but it returned the shape {payouts.shape}")
    if payouts.dtype.kind not in "iuf":
        raise TypeError(f"{wanted}, as np.where(wins, odds, -1) does, but it returned {payouts.dtype}")
    if payouts.dtype.kind == "f" and payouts.itemsize < 8:  # read as they print, so that 0.95 stays 19/20
        distinct, which = np.unique(payouts, return_inverse=True)
        payouts = distinct.astype(str).astype(np.float64)[which]
    payouts = payouts.astype(np.float64)
    if len(coups) and not (payouts.min() >= -MOST_PAYOUT and payouts.max() <= MOST_PAYOUT):
        wrong = payouts[~(np.abs(payouts) <= MOST_PAYOUT)][0]
        raise ValueError(f"{wanted}, finite and within 10**12, but it returned {'NaN' if wrong != wrong else wrong}")
    return payouts


class _Numbers(np.ndarray[Any, Any]):
    """A column that refuses to be compared with words, which NumPy would find unequal without a sound."""

    def __eq__(self, other: object) -> Any:
        return np.asarray(self) == _no_words(other)

    def __ne__(self, other: object) -> Any:
        return np.asarray(self) != _no_words(other)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if function is np.isin:
            _no_words(args[1] if len(args) > 1 else kwargs["test_elements"])
        return super().__array_function__(function, types, args, kwargs)


def _no_words(value: Any) -> Any:
    if np.asarray(value).dtype.kind in "US":
        raise TypeError(
            f"a column holds numbers, and is never equal to {shown(value)}. "
            "Compare it with a member of Winner, Rank or Suit, such as pb.Winner.BANKER."
        )
    return value


class _View:
    """The columns that a bet's `sees` grants."""

    __slots__ = ("_bet", "_coups", "_read")

    def __init__(self, coups: Coups, bet: Bet, read: set[str]) -> None:
        self._coups, self._bet, self._read = coups, bet, read

    def __len__(self) -> int:
        return len(self._coups)

    def __getattr__(self, name: str) -> Any:
        bet = self._bet
        if name == "rules":
            return self._coups.rules
        if name in _GRANTS[bet.sees]:
            self._read.add(name)
            column: Array = getattr(self._coups, name)
            column = column[:, :2] if bet.sees == "opening" and name in _OF_CARDS else column
            return column if bet._in_catalogue else column.view(_Numbers)
        if name not in COLUMNS:
            raise AttributeError(f"bet {bet.name!r} reads {name}, which is none of the columns: {', '.join(COLUMNS)}")
        choices = " or ".join(f'sees="{sees}"' for sees, granted in _GRANTS.items() if name in granted)
        raise ValueError(f'bet {bet.name!r} reads {name}, which sees="{bet.sees}" does not grant. Use {choices}.')
