"""`Bet`, the one definition of a bet; and sums and multiples of bets."""

import operator
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias, overload
from weakref import WeakSet

import numpy as np

from puntobanco._game.coups import Coup, Coups, as_coups, with_rules
from puntobanco._game.rules import MAX_PAYOUT, Rules
from puntobanco._run.deal import deal
from puntobanco._run.engines import Workers
from puntobanco._run.options import local_workers
from puntobanco._support.arguments import Number, exact_number, is_number, one_of, shown, text
from puntobanco._support.arrays import Floats
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.public import public

from .calling import PURITY_SAMPLE, BetFunction, DrawnFunction, Function
from .events import Condition, Event, Events, as_events
from .view import GRANTS, OF_SUITS, View

# A bet that sees one of these has too many coups to list.
UNLISTED = ("suited", "cards")

_MIN_SAMPLED = 512  # fewer coups than this are too few to check a bet's purity on


@public
@dataclass(frozen=True, init=False, repr=False, eq=False)
class Bet:
    """A bet of your own, such as a new side bet. The same object can be priced, simulated, counted and paid at a table.

    `Bet.from_events` makes one from a paytable, which is often simpler than writing the payoff function yourself.

    You can add and subtract bets, and multiply them by numbers. The result places all of those stakes on the same coup
    (round). Its house edge and standard deviation are in units, not shares of the total stake.

    Args:
        name: The name that results show.
        pays: The payoff function. It takes the columns of many `Coups` at once, and returns an array with the net win
            of one unit on each coup: -1 for a loss, and 0 for a push. It may also read their `rules`, and may pass them
            to another bet's `pays`.
        sees: Which columns the function may read. The less it sees, the faster the bet is priced.

            - "outcome": each hand's final total, whether it drew and whether it has a pair; natural and winner.
            - "ranks": all of that, the two-card totals, and every card's rank and value.
            - "suited": all of that, and which cards share a suit. The suits are renamed 0, 1, 2, 3 in order of first
              appearance, among the player's cards and then the banker's.
            - "opening": only the first four cards, in columns of shape (n, 2), with their totals, pairs and natural.
            - "cards": every column. The exact odds can take minutes, and there are none if the function reads the
              coup's position in its shoe.

    Raises:
        TypeError, ValueError: If an argument is invalid. The function is checked when it is first used, and raises
            ValueError if it reads more than `sees` allows, draws random numbers, or lets one coup affect another.

    >>> import numpy as np, puntobanco as pb
    >>> nine = pb.Bet("nine", lambda c: np.where(c.banker_total == 9, 5, -1))
    >>> round(float(pb.exact().house_edge(nine)), 4)
    0.2294
    >>> nine + 0.5 * pb.bets.panda8()
    <Bet 'nine + 0.5 * panda8', sees='outcome'>
    """

    name: str
    sees: str
    if TYPE_CHECKING:  # which keeps it out of the dataclass's public fields
        _payoff: Function  # stored pickles hold the function under this name
    _in_catalogue: ClassVar[bool] = False
    __array_ufunc__ = None  # so that a NumPy number leaves multiplying to the bet

    def __init__(self, name: str, pays: Function, sees: str = "outcome") -> None:
        if not callable(pays):
            raise BadTypeError(f"pays must be a function of the coups' columns, not {shown(pays)}", argument="pays")
        object.__setattr__(self, "name", text("name", name))
        object.__setattr__(self, "sees", one_of("sees", sees, GRANTS))
        object.__setattr__(self, "_payoff", pays)

    @staticmethod
    def from_events(name: str, events: Mapping[str, tuple[Condition, Number]], sees: str = "outcome") -> "Bet":
        """Makes a `Bet` from a paytable. The first event that holds is paid, and if none holds, the stake is lost.

        Args:
            name: The name that results show.
            events: A dict from each event's label to (condition, odds to 1). A condition takes the columns of many
                `Coups` at once, and returns True or False for each coup. Odds of 0 are a push. `Odds.events` and
                `par_sheet` show the labels.
            sees: Which columns the conditions may read, as for `Bet`.

        Raises:
            TypeError, ValueError: If there is no event, a condition is not a function, or some odds are not a number
                within ±10**12.

        >>> import puntobanco as pb
        >>> bet = pb.Bet.from_events("eights", {
        ...     "both have 8": (lambda c: (c.player_total == 8) & (c.banker_total == 8), 25),
        ...     "the player has 8": (lambda c: c.player_total == 8, 4),
        ... })
        >>> bet.pays(pb.coup("K 8 Q 7"))
        4.0
        """
        checked = as_events(events)
        copied = {event.label: (event.condition, event.odds) for event in checked}
        return BetWithRecipe(name, Events(checked), sees, (Bet.from_events, (name, copied, sees)))

    def __repr__(self) -> str:
        return f"<Bet {self.name!r}, sees={self.sees!r}>"

    def __add__(self, other: "Bet") -> "Bet":
        if not isinstance(other, Bet):
            return NotImplemented
        return _sum_of((*parts_of(self), *parts_of(other)), (operator.add, (self, other)))

    def __radd__(self, other: int) -> "Bet":
        """`sum(bets)` starts by adding the first bet to 0."""
        if type(other) is int and other == 0:
            return self
        return NotImplemented

    def __mul__(self, units: Number) -> "Bet":
        if not is_number(units):
            return NotImplemented
        times = exact_number("a bet's multiple", units)
        if abs(times) > MAX_PAYOUT:
            raise BadValueError(f"a bet's multiple must be within 10**12, not {shown(units)}")
        parts = tuple((times * stake, bet) for stake, bet in parts_of(self))
        return _sum_of(parts, (operator.mul, (self, units)))

    __rmul__ = __mul__

    def __neg__(self) -> "Bet":
        """The house's side of the bet."""
        return self * -1

    def __sub__(self, other: "Bet") -> "Bet":
        if not isinstance(other, Bet):
            return NotImplemented
        return self + -other

    @overload
    def pays(self, coups: Coups) -> Floats: ...
    @overload
    def pays(self, coups: Coup) -> float: ...
    def pays(self, coups: Coups | Coup) -> Floats | float:
        """The net win of one unit on each of `coups`: -1 for a loss, and 0 for a push. One `Coup` gives one float.

        Raises:
            ValueError: If the bet reads suits or ranks that were not recorded, or it has random multipliers and the
                coups were not dealt from a seed.

        >>> import puntobanco as pb
        >>> pb.bets.banker().pays(pb.deal(1, seed=1)[:3]).tolist()
        [0.95, 0.95, -1.0]
        """
        if isinstance(coups, Coup):
            return float(self.pays(as_coups(coups))[0])
        if isinstance(coups, View):  # another bet's function is calling, and the checks on that one cover this one
            return evaluate(self, coups)
        if not isinstance(coups, Coups):
            raise BadTypeError(
                f"coups must be Coups or a Coup, as deal and coup return, not {shown(coups)}", argument="coups"
            )
        if has_random_draw(self):
            return pays_with_draws(self, coups, 0, local_workers(threads=1))
        payouts = evaluate(self, coups)
        if not self._in_catalogue and self not in _pure_on_a_sample:
            _check_pure_on_a_sample(self, coups)
        return payouts


Bet.from_events.__module__ = "puntobanco"  # as pickles name it

# A public function and its arguments, as `__reduce__` returns them.
Recipe: TypeAlias = tuple[Any, tuple[Any, ...]]


class BetWithRecipe(Bet):
    """A bet that is copied and pickled as the call that makes it, so that a pickle names nothing private."""

    _recipe: Recipe

    def __init__(self, name: str, pays: Function, sees: str, recipe: Recipe) -> None:
        super().__init__(name, pays, sees)
        self._recipe = recipe

    def __reduce__(self) -> Recipe:
        return self._recipe


def is_in_catalogue(bet: Bet) -> bool:
    """Whether it is one of `bets`, with any paytable. Such a bet is known to be pure, and never changes."""
    return bet._in_catalogue


# Calling a bet

# The users' bets that have been found pure: on some coups, and on every coup that they can tell apart.
_pure_on_a_sample: WeakSet[Bet] = WeakSet()
_pure_everywhere: WeakSet[Bet] = WeakSet()


def function_of(bet: Bet) -> BetFunction:
    return BetFunction(bet.name, bet.sees, bet._payoff, bet._in_catalogue)


def payoff_function(bet: Bet) -> Function:
    """The function that the bet was made with. `evaluate` calls it through a view, and checks what it returns."""
    return bet._payoff


def evaluate(bet: Bet, coups: Any, columns_read: set[str] | None = None) -> Floats:
    """What the bet pays on `Coups`, or on anything with their columns. Unlike `Bet.pays`, it does not check purity."""
    return function_of(bet).payouts(coups, columns_read)


def pays_all(bet: Bet, chunks: Iterable[Coups]) -> Iterator[Floats]:
    """The payouts on a whole list of coups, a chunk at a time.

    The first time, every row is checked for purity, since a random prize may be a rare one.
    """
    function = function_of(bet)
    for coups in chunks:
        payouts = function.payouts(coups)
        if not bet._in_catalogue and bet not in _pure_everywhere:
            function.check_pure(coups, payouts)
        yield payouts
    _pure_on_a_sample.add(bet)
    _pure_everywhere.add(bet)


def _check_pure_on_a_sample(bet: Bet, coups: Coups) -> None:
    sample = coups[:PURITY_SAMPLE]
    if len(sample) < _MIN_SAMPLED:
        sample = with_rules(deal(64, seed=1), coups.rules)
    function = function_of(bet)
    function.check_pure(sample, function.payouts(sample))
    _pure_on_a_sample.add(bet)


# Sums and multiples

_Parts: TypeAlias = tuple[tuple[Fraction, Bet], ...]  # each is a stake and a bet


@dataclass(frozen=True)
class _SeveralStakes:
    """The function of a bet that is several stakes on one coup."""

    parts: _Parts

    def __call__(self, coups: Any) -> Any:
        return sum(float(stake) * bet.pays(coups) for stake, bet in self.parts)


def parts_of(bet: Bet) -> _Parts:
    """The stakes and bets of a sum or a multiple. Any other bet is one unit on itself."""
    if isinstance(bet._payoff, _SeveralStakes):
        return bet._payoff.parts
    return ((Fraction(1), bet),)


def _sum_of(parts: _Parts, recipe: Recipe) -> Bet:
    names = [bet.name if stake == 1 else f"{float(stake):.12g} * {bet.name}" for stake, bet in parts]
    return BetWithRecipe(" + ".join(names), _SeveralStakes(parts), _sees_of_a_sum([bet for _, bet in parts]), recipe)


def _sees_of_a_sum(bets: list[Bet]) -> str:
    """The least `sees` that serves all these bets."""
    if all(bet.sees == bets[0].sees for bet in bets):
        return bets[0].sees
    return max(map(_sees_of_a_whole_coup, bets), key=list(GRANTS).index)


def _sees_of_a_whole_coup(bet: Bet) -> str:
    """The least `sees` that serves a bet, apart from "opening", which hides the third cards from the other bets.

    It goes by what the bet reads on a sample. Should the bet later read more, the sum's view refuses it.
    """
    if bet.sees != "opening":
        return bet.sees
    columns_read: set[str] = set()
    evaluate(bet, deal(64, seed=1), columns_read)
    if columns_read.isdisjoint(OF_SUITS):
        return "ranks"
    return "suited" if bet._in_catalogue else "cards"  # the catalogue only compares suits


# Bets with a random draw


def has_random_draw(bet: Bet) -> bool:
    """Whether the bet has multipliers, or is a sum with such a bet in it."""
    if isinstance(bet._payoff, _SeveralStakes):
        return any(has_random_draw(part) for _, part in bet._payoff.parts)
    return isinstance(bet._payoff, DrawnFunction)


def pays_with_draws(bet: Bet, coups: Coups, turn: int, workers: Workers) -> Floats:
    """What such a bet pays on coups that a seed dealt, at this turn of a backtest's trial."""
    total = np.zeros(len(coups))
    for stake, part in parts_of(bet):
        if isinstance(part._payoff, DrawnFunction):
            total += float(stake) * part._payoff.on_coups(coups, turn, workers)
        else:
            total += float(stake) * part.pays(coups)
    return total


# Named events


def events_of(bet: Bet, rules: Rules) -> tuple[tuple[Event, ...], Bet] | None:
    """A bet's events, and another bet that pays the number of the event that holds. None if it names no events."""
    events = bet._payoff
    if not isinstance(events, Events):
        return None
    if bet._in_catalogue:
        return events.under(rules), _numbered_catalogue_bet(bet)
    return events.under(rules), Bet(bet.name, events.number, bet.sees)


class _NumberedCatalogueBet(Bet):
    """It is as pure and unchanging as the bet whose events it numbers."""

    _in_catalogue = True


@lru_cache(maxsize=64)
def _numbered_catalogue_bet(bet: Bet) -> Bet:
    """The same object is returned each time, so that its payoff is worked out once."""
    assert isinstance(bet._payoff, Events)
    return _NumberedCatalogueBet(bet.name, bet._payoff.number, bet.sees)
