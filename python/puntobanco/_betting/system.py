"""The base of every betting system, and sums of them."""

import copy
import dataclasses
import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import numpy as np

from puntobanco._betting.results.trials import Replay
from puntobanco._game.coups import Coups, as_results
from puntobanco._game.rules import RulesLike, as_rules
from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import CATALOGUE, BetLike
from puntobanco._run.engines import RUIN, TARGET, Money, Terms
from puntobanco._run.options import local_workers
from puntobanco._support.arguments import Number, shown
from puntobanco._support.arrays import frozen
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.money import money, plain
from puntobanco._support.text import printable

from .design import Built, as_on, check_minimum, checked_terms
from .lineup import MOST_STAKES, Lineup
from .shoe import PARTS, Prices, Shoe
from .stepping import Player, Stepper, Wagers, advice


class System(ABC):
    """A betting system, for `backtest` and `risk`. Systems add with `+`, and then play together on one bankroll.

    A subclass with a method `bet` is a system in Python. Each trial gets a fresh deep copy, so it may keep any state.
    A `strategy` is far faster, and sees more.

    >>> import puntobanco as pb
    >>> class AfterTie(pb.systems.System):
    ...     def bet(self, history, bankroll):
    ...         return ("tie", 1) if history.endswith("T") else None
    >>> AfterTie().replay("BTTP", bankroll=10).bankroll.tolist()
    [10.0, 10.0, 18.0, 17.0]
    """

    @abstractmethod
    def bet(self, history: str, bankroll: float) -> tuple[BetLike, Number] | None:
        """Write this in a subclass. It returns what to bet on and how much, or None to sit the coup out.

        Args:
            history: This shoe's results so far, such as "BPT". It never shows a shoe's last one: `after_coup` does.
            bankroll: What is left.

        >>> import puntobanco as pb
        >>> class Tenth(pb.systems.System):
        ...     def bet(self, history, bankroll):
        ...         return "player", bankroll / 10
        >>> Tenth().replay("PB", bankroll=100).stakes.tolist()
        [10.0, 11.0]
        """

    def after_coup(self, result: str, stake: float, won: float) -> None:  # noqa: B027
        """Write this in a subclass, to be told of every coup.

        Args:
            result: "P", "B" or "T".
            stake: What the table took, or 0.
            won: The net win.

        >>> import puntobanco as pb
        >>> class Loud(pb.systems.Flat):
        ...     def after_coup(self, result, stake, won):
        ...         print(result, stake, won)
        >>> _ = Loud().replay("PB", bankroll=10)
        P 1.0 1.0
        B 1.0 -1.0
        """

    def replay(
        self,
        results: str | Coups | Iterable[str],
        bankroll: Number,
        *,
        target: Number | None = None,
        limits: tuple[Number, Number] | None = None,
        rules: RulesLike = None,
    ) -> Replay:
        """Plays one shoe, and returns a `Replay`: each coup's stake, and the bankroll after it.

        Args:
            results: Text such as "BPT", or one shoe's `Coups`, which a side bet or a count needs.
            bankroll: At the start.
            target: It stops when the bankroll reaches this.
            limits: The table's (least, most). A stake above the most is cut to it.
            rules: Those that pay the bets. By default the coups' own, or else Spain's.

        Raises:
            TypeError, ValueError: For a wrong argument, or letters where the system needs cards.

        >>> import puntobanco as pb
        >>> pb.systems.Martingale().replay("BBP", bankroll=10).bankroll.tolist()
        [9.0, 7.0, 11.0]
        """
        stepper = start(as_system(self), checked_terms(bankroll, target, None, limits))
        coups = results if isinstance(results, Coups) else None
        prices = Prices(as_rules(coups.rules if rules is None and coups is not None else rules))
        shoe = Shoe(as_results("results", results), prices, local_workers(), coups and coups._under(prices.rules))
        try:
            played = stepper.play(shoe, every=True)
        except Exception as error:
            error.add_note(f"in coup {stepper.coup} of the replay, counting from 0")
            raise
        steps = [(sum(stakes), after / PARTS) for _, _, stakes, _, after in played]
        stakes, after = frozen(np.array(steps, np.float64).reshape(-1, 2).T.copy())
        return Replay(stakes, after, stepper.trial.ending == RUIN, stepper.trial.ending == TARGET)

    def __add__(self, other: "System") -> "System":
        return Together((*parts_of(self), *parts_of(other))) if isinstance(other, System) else NotImplemented

    def __radd__(self, other: int) -> "System":
        """So that `sum(systems)` works."""
        return self if type(other) is int and other == 0 else NotImplemented


class _History(str):
    """A trial's own. Whatever is made of it is plain text."""


class NativeSystem(System):
    """One that the engines can run."""

    @abstractmethod
    def _join(self, lineup: Lineup) -> None:
        """Adds its bets, its counts and itself."""

    @abstractmethod
    def _player(self) -> Player:
        """Itself at the start of a trial that Python steps through."""

    def bet(self, history: str, bankroll: float) -> tuple[BetLike, Number] | None:
        """Raises TypeError, since this system goes by more than a `history` and a `bankroll`. Use `replay`.

        >>> import puntobanco as pb
        >>> pb.systems.Counter("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], {4: 25}).bet("BP", 100)
        Traceback (most recent call last):
        puntobanco._support.errors.BadTypeError: Counter on dragon7 needs more than a history to say what it bets. Use its replay.
        """  # noqa: E501
        raise BadTypeError(f"{name_of(self)} needs more than a history to say what it bets. Use its replay.")


class BuiltSystem(NativeSystem):
    @abstractmethod
    def _built(self) -> Built: ...

    def _join(self, lineup: Lineup) -> None:
        lineup.add_progression(self._built())

    def _player(self) -> Player:
        return Player(self._built())

    def bet(self, history: str, bankroll: float) -> tuple[BetLike, Number] | None:
        """The next (bet, stake), or None, had it made each of its own so far. It does not go by the `bankroll`.

        Given the `history` of a trial by a system that is or holds it, it follows that trial from shoe to shoe,
        under its rules and the table's most. Otherwise it begins with `history`, under Spain's rules and no limits.

        Raises:
            ValueError: If the history has a letter but B, P and T.

        >>> import puntobanco as pb
        >>> pb.systems.Martingale().bet("BB", 100)
        ('player', 4)
        """
        on, stake = advice(self, self._built(), as_results("history", history), isinstance(history, _History))
        if not (on and stake):
            return None
        return on.name if CATALOGUE.get(on.name) is on else on, stake


@dataclasses.dataclass(frozen=True, repr=False)
class Together(System):
    """Systems on one bankroll. Each goes by its own wins and losses, and the table's limits hold for each stake."""

    systems: tuple[System, ...]

    def __post_init__(self) -> None:
        if len(self.systems) > MOST_STAKES:
            raise BadValueError(f"at most {MOST_STAKES} systems can play together, not {len(self.systems)}")

    def __repr__(self) -> str:
        return " + ".join(map(repr, self.systems))

    def __reduce__(self) -> tuple[Any, ...]:
        return sum, (self.systems,)

    bet = NativeSystem.bet


def as_system(system: object) -> System:
    if isinstance(system, System):
        for part in parts_of(system):
            _check_after_coup(part)
        return system
    if isinstance(system, type) and issubclass(system, System):
        hint = f" Call it: {system.__name__}()."
    elif callable(system):
        hint = " Put @systems.strategy(bets=[…]) above the function."
    else:
        hint = ""
    raise BadTypeError(f"system must be one of puntobanco.systems, or a System of your own, not {shown(system)}.{hint}")


def _check_after_coup(system: System) -> None:
    try:
        inspect.signature(system.after_coup).bind("B", 1.0, 0.95)
    except TypeError:
        raise BadTypeError(
            f"{type(system).__name__}.after_coup is called after every coup, so it must be a method that takes "
            "(self, result, stake, won). Give it those parameters, or give it another name."
        ) from None


def parts_of(system: System) -> tuple[System, ...]:
    return system.systems if isinstance(system, Together) else (system,)


def name_of(system: System) -> str:
    """For a picture: a progression or counter with its bet, a strategy's function, or a class."""

    def named(part: Any) -> str:
        on = getattr(part, "on", "") if isinstance(part, NativeSystem) else ""
        kind = getattr(part, "__name__", type(part).__name__)
        return f"{kind} on {on.name if isinstance(on, Bet) else on}" if on else kind

    return printable(" + ".join(map(named, parts_of(system))))


def is_native(system: System) -> bool:
    """A subclass of a native system that has methods of its own runs in Python."""
    return type(system).bet in (NativeSystem.bet, BuiltSystem.bet) and not _has_after_coup(system)


def _has_after_coup(system: System) -> bool:
    """Whether it has one of its own, from its class or as an attribute."""
    return getattr(system.after_coup, "__func__", None) is not System.after_coup


def lineup_of(system: System, terms: Terms, prices: Prices) -> Lineup:
    lineup = Lineup(terms, prices)
    for part in parts_of(system):
        if isinstance(part, NativeSystem) and is_native(part):
            part._join(lineup)
        else:
            lineup.add_uncompiled(part)
    return lineup


def start(system: System, terms: Terms, *workers: Any) -> Stepper:
    """A trial that has not begun."""
    players = []
    for part in parts_of(system):
        if isinstance(part, NativeSystem) and is_native(part):
            players.append(player := part._player())
            for stake in player.decide.stakes if isinstance(player.decide, Built) else ():
                check_minimum(stake, terms.least_stake)
        else:
            own = copy.deepcopy(part)
            advised = any(isinstance(held, BuiltSystem) for held in (own, *getattr(own, "__dict__", {}).values()))
            told = own.after_coup if _has_after_coup(own) else None
            players.append(Player(partial(_ask, own, advised), told=told, memory=getattr(own, "__dict__", None)))
    return Stepper(terms, players, *workers)


def _ask(system: System, advised: bool, stepper: Stepper) -> Wagers:
    history = stepper.shoe.results[: stepper.coup]
    answer: Any = system.bet(_History(history) if advised else history, rounded := stepper.bankroll)
    if answer is None:
        return [None], [0]
    if not isinstance(answer, (tuple, list)) or len(answer) != 2:
        raise BadTypeError(
            f'{type(system).__name__}.bet must return (bet, stake), such as ("player", 1), or None, not {shown(answer)}'
        )
    on, stake = answer
    if type(stake) is not int or stake < 0:
        if isinstance(stake, float) and stake == rounded < float("inf"):
            stake = plain(stepper.money("bankroll"))  # all of it, whatever the float left off
        elif type(stake) is not Fraction or stake < 0:
            stake = (_float_stake if type(stake) is float else _stake)(type(system).__name__, stake)
    if type(on) is str and on in CATALOGUE:
        return [CATALOGUE[on]], [stake]
    return stepper.wager_on(as_on(on), stake)


def _stake(system: str, stake: object) -> Money:
    return plain(money(f"the stake from {system}.bet", stake, allow_zero=True))


_float_stake = lru_cache(maxsize=1024)(_stake)
