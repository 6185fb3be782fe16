"""The one definition of a bet: a payoff, which may be a list of named events, and the checks on what it returns."""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple, TypeAlias, overload
from weakref import WeakSet

import numpy as np

from puntobanco._game.coups import Coup, Coups, UnknownError
from puntobanco._game.rules import MOST_PAYOUT, Rules
from puntobanco._run.deal import deal
from puntobanco._support.arguments import Number, exact_number, is_number, one_of, pair, shown, text
from puntobanco._support.arrays import Array, Flags, Floats, frozen
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.public import public

from .view import GRANTS, OF_SUITS, View

Condition: TypeAlias = Callable[[Any], Any]
Function: TypeAlias = Callable[[Any], Any]

LOSING = "anything else"

# These have too many coups to list. Their exact odds take a long sum, and a simulation calls them on dealt coups.
UNLISTED = ("suited", "cards")


class Event(NamedTuple):
    label: str
    condition: Condition
    odds: float


def as_events(events: object) -> tuple[Event, ...]:
    if not isinstance(events, Mapping):
        raise BadTypeError(f"events must be a dict from each label to (condition, odds), not {shown(events)}")
    if not events:
        raise BadValueError("events must have at least one event")
    found = []
    for label, entry in events.items():
        name = f"event {shown(text('each label of events', label))}"
        condition, odds = pair(name, entry, "a pair (condition, odds to 1)")
        if not callable(condition):
            raise BadTypeError(
                f"the condition of {name} must be a function of the coups' columns, not {shown(condition)}"
            )
        if abs(exact := exact_number(f"the odds of {name}", odds)) > MOST_PAYOUT:
            raise BadValueError(f"the odds of {name} must be within 10**12, not {shown(odds)}")
        found.append(Event(label, condition, float(exact)))
    return tuple(found)


def holds(what: str, condition: Condition, coups: Any) -> Flags:
    flags = np.asarray(condition(coups))
    if flags.dtype != bool:
        raise BadTypeError(f"{what} must be True or False for each coup, as a comparison is, not {flags.dtype}")
    if flags.shape not in ((), (len(coups),)):
        raise BadValueError(
            f"{what} must be one flag a coup, in the shape ({len(coups)},), not the shape {flags.shape}"
        )
    return np.broadcast_to(flags, len(coups))


@dataclass(frozen=True)
class Events:
    """The first event that holds is paid. If none does, the stake is lost."""

    events: tuple[Event, ...] | Callable[[Rules], tuple[Event, ...]]  # the main bets go by the rules

    def under(self, rules: Rules) -> tuple[Event, ...]:
        return self.events(rules) if callable(self.events) else self.events

    def __call__(self, coups: Any) -> Array:
        events = self.under(coups.rules)
        return self._first(events, [*(event.odds for event in events), -1], coups)

    def number(self, coups: Any) -> Array:
        """A payoff that pays each event its place in the list, and a loss the place after the last."""
        events = self.under(coups.rules)
        return self._first(events, list(range(len(events) + 1)), coups)

    @staticmethod
    def _first(events: tuple[Event, ...], values: list[float], coups: Any) -> Array:
        found = np.full(len(coups), values[-1], np.float64)
        for event, value in zip(events[::-1], values[-2::-1], strict=True):
            np.putmask(found, holds(f"the condition of event {event.label!r}", event.condition, coups), value)
        return found


@public
@dataclass(frozen=True, init=False, repr=False, eq=False)
class Bet:
    """A bet of your own. The same object is priced, simulated, counted and paid at a table.

    Bets add, and multiply by numbers. The result is all the stakes on one coup, with its edge and SD in units.

    Args:
        name: What tables call it.
        pays: A vectorised function from the columns of `Coups` to the net win of one unit on each: -1 loses, and 0
            pushes. It may also read `rules`, and may call another bet's `pays` on the columns that it was given.
        sees: What the function may read, and so how the bet can be priced:

            - "outcome": totals, draws, pairs, natural and winner.
            - "ranks": those, the opening totals, and all ranks and values.
            - "suited": those, and the suits and cards, with suits renamed 0, 1, 2, 3 in order of first appearance
              among the player's cards and then the banker's. It shows which cards share a suit, and not which suit.
            - "opening": the first four cards, as columns of shape (n, 2), with their totals, pairs and natural.
            - "cards": everything. Its exact odds can take minutes, and it has none if it reads where a coup lies in
              its shoe.

    Raises:
        TypeError, ValueError: If an argument is not as above. A function that reads more than `sees` grants, draws
            random numbers, or reads another coup raises ValueError when it is first used.

    >>> import numpy as np, puntobanco as pb
    >>> nine = pb.Bet("nine", lambda c: np.where(c.banker_total == 9, 5, -1))
    >>> round(float(pb.exact().house_edge(nine)), 4)
    0.2294
    >>> nine + 0.5 * pb.bets.panda8()
    <Bet 'nine + 0.5 * panda8', sees='outcome'>
    """

    name: str
    sees: str
    _in_catalogue: ClassVar[bool] = False  # such a bet is pure, and never changes
    __array_ufunc__ = None  # so that a NumPy number leaves multiplying to the bet

    def __init__(self, name: str, pays: Function, sees: str = "outcome") -> None:
        if not callable(pays):
            raise BadTypeError(f"pays must be a function of the coups' columns, not {shown(pays)}")
        vars(self).update(name=text("name", name), sees=one_of("sees", sees, GRANTS), _payoff=pays)

    @staticmethod
    def from_events(name: str, events: Mapping[str, tuple[Condition, Number]], sees: str = "outcome") -> "Bet":
        """A `Bet` that pays the first event that holds. If none does, the stake is lost.

        Args:
            name: What tables call it.
            events: From each label to (condition, odds to 1). A condition takes the columns of `Coups`, and returns
                True or False for each. Odds of 0 push. `Odds.events` and `par_sheet` show the labels.
            sees: What the conditions may read, as for `Bet`.

        Raises:
            TypeError, ValueError: If there is no event, or one is not a function and a number within 10**12.

        >>> import puntobanco as pb
        >>> bet = pb.Bet.from_events("eights", {
        ...     "both have 8": (lambda c: (c.player_total == 8) & (c.banker_total == 8), 25),
        ...     "the player has 8": (lambda c: c.player_total == 8, 4),
        ... })
        >>> bet.pays(pb.coup("K 8 Q 7"))
        4.0
        """
        checked = as_events(events)
        kept = {label: (condition, odds) for label, condition, odds in checked}
        return Made(name, Events(checked), sees, (Bet.from_events, (name, kept, sees)))

    def __repr__(self) -> str:
        return f"<Bet {self.name!r}, sees={self.sees!r}>"

    def __add__(self, other: "Bet") -> "Bet":
        if not isinstance(other, Bet):
            return NotImplemented
        return _mixed((*parts_of(self), *parts_of(other)), (operator.add, (self, other)))

    def __radd__(self, other: int) -> "Bet":
        """So that `sum(bets)` works."""
        return self if type(other) is int and other == 0 else NotImplemented

    def __mul__(self, units: Number) -> "Bet":
        if not is_number(units):
            return NotImplemented
        if abs(times := exact_number("a bet's multiple", units)) > MOST_PAYOUT:
            raise BadValueError(f"a bet's multiple must be within 10**12, not {shown(units)}")
        return _mixed(tuple((times * stake, bet) for stake, bet in parts_of(self)), (operator.mul, (self, units)))

    __rmul__ = __mul__

    @overload
    def pays(self, coups: Coups) -> Floats: ...
    @overload
    def pays(self, coups: Coup) -> float: ...
    def pays(self, coups: Coups | Coup) -> Floats | float:
        """The net win of one unit on each of `coups`: -1 if it loses, 0 if it pushes. One `Coup` gives one float.

        Raises:
            ValueError: If the bet reads a suit or a rank that the coups were given without.

        >>> import puntobanco as pb
        >>> pb.bets.banker().pays(pb.deal(1, seed=1)[:3]).tolist()
        [0.95, 0.95, -1.0]
        """
        if isinstance(coups, Coup):
            return float(self.pays(coups._row)[0])
        if isinstance(coups, View):  # the payoff that is calling is checked, with this one in it
            return evaluate(self, coups)
        if not isinstance(coups, Coups):
            raise BadTypeError(f"coups must be Coups or a Coup, as deal and coup return, not {shown(coups)}")
        payouts = evaluate(self, coups)
        if not self._in_catalogue and self not in _sampled:
            sample = coups[:_SAMPLE] if len(coups) >= 512 else deal(64, seed=1)._under(coups.rules)
            check_pure(self, sample, evaluate(self, sample))
            _sampled.add(self)
        return payouts


Bet.from_events.__module__ = "puntobanco"  # as pickles name it


class Made(Bet):
    """A bet that is copied and pickled as the call that makes it, which names nothing private."""

    _call: tuple[Any, ...]

    def __init__(self, name: str, pays: Function, sees: str, call: tuple[Any, ...]) -> None:
        super().__init__(name, pays, sees)
        vars(self)["_call"] = call

    def __reduce__(self) -> tuple[Any, ...]:
        return self._call


_Parts: TypeAlias = tuple[tuple[Fraction, Bet], ...]


@dataclass(frozen=True)
class _Mixture:
    """The payoff of several stakes on one coup."""

    parts: _Parts

    def __call__(self, coups: Any) -> Any:
        return sum(float(stake) * bet.pays(coups) for stake, bet in self.parts)


def is_in_catalogue(bet: Bet) -> bool:
    """Whether it is one of `bets`, with any paytable. Such a bet is known to be pure, and never changes."""
    return bet._in_catalogue


def payoff_function(bet: Bet) -> Function:
    """The function that the bet was made with. `evaluate` calls it with all the checks."""
    payoff: Function = vars(bet)["_payoff"]
    return payoff


def parts_of(bet: Bet) -> _Parts:
    """The stakes and bets of a sum. Any other bet is one unit on itself."""
    payoff = payoff_function(bet)
    return payoff.parts if isinstance(payoff, _Mixture) else ((Fraction(1), bet),)


def _mixed(parts: _Parts, call: tuple[Any, ...]) -> Bet:
    name = " + ".join(bet.name if stake == 1 else f"{float(stake):.12g} * {bet.name}" for stake, bet in parts)
    if len(needs := {bet.sees for _, bet in parts}) > 1:
        needs = {_beside_others(bet) for _, bet in parts}
    return Made(name, _Mixture(parts), max(needs, key=list(GRANTS).index), call)


def _beside_others(bet: Bet) -> str:
    """The least `sees` of a whole coup that serves a bet. Should it come to read more, its view refuses."""
    if bet.sees != "opening":
        return bet.sees
    evaluate(bet, deal(64, seed=1), read := set[str]())
    return "ranks" if read.isdisjoint(OF_SUITS) else "suited" if bet._in_catalogue else "cards"


def events_of(bet: Bet, rules: Rules) -> tuple[tuple[Event, ...], Bet] | None:
    """If a bet has labels: its events, and a bet that pays the number of the one that holds."""
    payoff = payoff_function(bet)
    if not isinstance(payoff, Events):
        return None
    return payoff.under(rules), (_numbered_once if bet._in_catalogue else _numbered)(bet)


def _numbered(bet: Bet) -> Bet:
    numbered = Bet(bet.name, vars(bet)["_payoff"].number, bet.sees)
    vars(numbered)["_in_catalogue"] = bet._in_catalogue
    return numbered


_numbered_once = lru_cache(maxsize=64)(_numbered)

# The bets that were found pure: on a sample, and on every coup of their domain.
_sampled: WeakSet[Bet] = WeakSet()
_listed: WeakSet[Bet] = WeakSet()
_SAMPLE = 2**14


def pays_all(bet: Bet, chunks: Iterable[Coups]) -> Iterator[Floats]:
    """The payouts on a whole domain. The first time, every row is checked: a random prize may be a rare one."""
    for coups in chunks:
        payouts = evaluate(bet, coups)
        if not bet._in_catalogue and bet not in _listed:
            check_pure(bet, coups, payouts)
        yield payouts
    _sampled.add(bet)
    _listed.add(bet)


@lru_cache(maxsize=4)
def _scattered(coups: int) -> Array:
    return frozen(np.arange(max(coups, _SAMPLE)) * 1_000_003 % coups)


class _Rows:
    """Some rows of anything with the columns of `Coups`. Only the columns that are read are gathered."""

    def __init__(self, coups: Any, rows: Array) -> None:
        self.rules, self.suits_are_renamed = coups.rules, getattr(coups, "suits_are_renamed", False)
        self._coups, self._rows = coups, rows

    def __len__(self) -> int:
        return len(self._rows)

    def __getattr__(self, name: str) -> Array:
        whole, rows = getattr(self._coups, name), self._rows
        column = whole.T.take(rows, axis=-1).T if whole.flags.f_contiguous else whole.take(rows, axis=0)
        kept = vars(self)[name] = frozen(np.asarray(column))
        return kept


def check_pure(bet: Bet, coups: Any, payouts: Floats) -> None:
    """Each coup must be paid the same among other neighbours, however often it is repeated, and alone."""
    for rows in _scattered(len(coups)), *np.array([[0], [payouts.argmin()], [payouts.argmax()]]):
        again, before = evaluate(bet, moved := _Rows(coups, rows)), payouts.take(rows)
        if np.array_equal(again, before) or np.allclose(again, before, rtol=1e-9, atol=1e-12):
            continue
        repeats = (np.array_equal(evaluate(bet, c), paid) for c, paid in [(coups, payouts), (moved, again)] * 8)
        if not all(repeats):
            raise BadValueError(
                f"bet {bet.name!r} pays the same coup differently from one call to the next, as random numbers would. "
                "A payoff must depend only on its coup: for a random prize, return the expected payout."
            )
        raise BadValueError(
            f"bet {bet.name!r} pays a coup differently among other coups, so it reads other rows or its row's number. "
            "A payoff must treat each row alone. For a bet over several coups, write one of puntobanco.systems."
        )


def evaluate(bet: Bet, coups: Any, read: set[str] | None = None) -> Floats:
    """Calls the bet's function on `Coups`, or on what has their columns. Those that it reads are added to `read`."""
    try:
        returned = payoff_function(bet)(View(coups, bet, set() if read is None else read))
    except UnknownError as error:
        raise UnknownError(f"bet {bet.name!r} cannot be paid: {error}") from None
    except Exception as error:
        if bet.sees == "opening" and isinstance(error, IndexError):
            raise BadValueError(
                f'bet {bet.name!r} has sees="opening", which shows two cards a hand ({error}). '
                'For third cards use sees="ranks", or sees="cards" with suits.'
            ) from error
        error.add_note(f"in the payoff of bet {bet.name!r}")
        if isinstance(error, ValueError) and "truth value of an array" in str(error):
            error.add_note(
                "which is asked of many coups at once: write (a == 9) & (b == 9), "
                "with | for or, ~ for not, and np.where for if"
            )
        raise
    wanted = f"bet {bet.name!r} must return the net win of one unit on each coup"
    try:
        payouts = np.asarray(returned)
        if payouts.dtype == object:  # such as Fractions
            payouts = payouts.astype(np.float64)
    except (ValueError, TypeError, OverflowError) as error:
        raise BadValueError(f"{wanted}, not {shown(returned)}") from error
    if payouts.shape != (len(coups),):
        raise BadValueError(f"{wanted}, in the shape ({len(coups)},), but it returned the shape {payouts.shape}")
    if payouts.dtype.kind not in "iuf":
        raise BadTypeError(f"{wanted}, as np.where(wins, odds, -1) does, but it returned {payouts.dtype}")
    if payouts.dtype.kind == "f" and payouts.itemsize < 8:  # read as they print, so that 0.95 stays 19/20
        distinct, which = np.unique(payouts, return_inverse=True)
        payouts = distinct.astype(str).astype(np.float64)[which]
    payouts = payouts.astype(np.float64)
    if len(coups) and not (payouts.min() >= -MOST_PAYOUT and payouts.max() <= MOST_PAYOUT):
        wrong = payouts[~(np.abs(payouts) <= MOST_PAYOUT)][0]
        raise BadValueError(f"{wanted}, finite and within 10**12, but it returned {'NaN' if wrong != wrong else wrong}")
    return payouts
