"""The base of every betting system, and sums of them."""

import dataclasses
import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any

from puntobanco._betting.results.replay import Replay
from puntobanco._game.coups import Coups, with_rules
from puntobanco._game.results import as_results
from puntobanco._game.rules import Rules, RulesLike, as_rules
from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import CATALOGUE, BetLike
from puntobanco._run.options import local_workers
from puntobanco._support.arguments import Number, shown
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.public import public_in
from puntobanco._support.text import printable

from .advice import next_wager
from .coup_log import CoupLog
from .design import MAX_STAKES, ClassDesign, Design, ProgressionDesign
from .lineup import Lineup
from .python_loop import Trial
from .shoe import Shoe
from .terms import Terms, checked_terms

_MAX_PATTERNS_NAMED = 4

# The decorator for a class that `puntobanco.systems` exports.
public_system = public_in("puntobanco.systems")


@public_system
class System(ABC):
    """The base class of betting systems. Systems that you add with `+` play together on one bankroll.

    To write a system as a Python class, subclass this one and define `bet`. Each trial plays a fresh deep copy of your
    object, so it may keep any state. A `strategy` runs far faster, and is given more information about the table.

    >>> import puntobanco as pb
    >>> class AfterTie(pb.systems.System):
    ...     def bet(self, history, bankroll):
    ...         return ("tie", 1) if history.endswith("T") else None
    >>> AfterTie().replay("BTTP", bankroll=10).bankroll.tolist()
    [10.0, 10.0, 18.0, 17.0]
    """

    @abstractmethod
    def bet(self, history: str, bankroll: float) -> tuple[BetLike, Number] | None:
        """Define this in a subclass. It is called before every coup, and returns (bet, stake), or None for no bet.

        Args:
            history: The results of this shoe so far, such as "BPT". No call follows a shoe's last coup, so use
                `after_coup` to see that result.
            bankroll: The current bankroll.

        >>> import puntobanco as pb
        >>> class Tenth(pb.systems.System):
        ...     def bet(self, history, bankroll):
        ...         return "player", bankroll / 10
        >>> Tenth().replay("PB", bankroll=100).stakes.tolist()
        [10.0, 11.0]
        """

    def after_coup(self, result: str, stake: float, won: float) -> None:  # noqa: B027
        """Define this in a subclass to be told the outcome of every coup, whether or not the system bet on it.

        Args:
            result: The winner: "P", "B" or "T".
            stake: The stake that was placed, after the table limits were applied. It is 0 if there was no bet.
            won: The net win, which is negative for a loss.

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
        """Plays the system on one shoe, and returns a `Replay` with each coup's stake and the bankroll after it.

        Args:
            results: The winners, as text such as "BPT", or the `Coups` of one shoe. A side bet or a card count needs
                `Coups`.
            bankroll: The starting bankroll.
            target: Play stops when the bankroll reaches this amount.
            limits: The table's (minimum, maximum). A larger stake is reduced to the maximum.
            rules: The rules by which bets are paid. The default is the rules of the coups, or else Spain's.

        Raises:
            TypeError, ValueError: If an argument is invalid, or if the system needs cards and is given only winners.

        >>> import puntobanco as pb
        >>> pb.systems.Martingale().replay("BBP", bankroll=10).bankroll.tolist()
        [9.0, 7.0, 11.0]
        """
        system = as_system(self)
        terms = checked_terms(bankroll, target, limits=limits)
        coups = results if isinstance(results, Coups) else None
        rules = as_rules(coups.rules if rules is None and coups is not None else rules)
        lineup = lineup_of(system, terms, rules)
        coups = None if coups is None else with_rules(coups, rules)
        shoe = Shoe(as_results("results", results), lineup.payoffs, local_workers(), coups=coups)

        trial = Trial(terms, lineup.bettors())
        try:
            played = trial.play(shoe, every=True)
        except Exception as error:
            error.add_note(f"in coup {trial.now.coup} of the replay, counting from 0")
            raise
        log = CoupLog()
        log.add(0, shoe, played)
        return log.replay(f"{name_of(system)}, on one shoe", terms, trial.purse)

    def __add__(self, other: "System") -> "System":
        return Together((*parts_of(self), *parts_of(other))) if isinstance(other, System) else NotImplemented

    def __radd__(self, other: int) -> "System":
        """So that `sum(systems)` works."""
        return self if type(other) is int and other == 0 else NotImplemented


class NativeSystem(System):
    """One that the native loop can play."""

    @abstractmethod
    def _design(self) -> Design:
        """What it is now. Use `design_of`, which also knows when a subclass has made it something else."""

    def bet(self, history: str, bankroll: float) -> tuple[BetLike, Number] | None:
        """Raises TypeError, since a `history` and a `bankroll` are not enough for this system. Use `replay`.

        >>> import puntobanco as pb
        >>> pb.systems.Counter("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], {4: 25}).bet("BP", 100)
        Traceback (most recent call last):
        puntobanco._support.errors.BadTypeError: Counter on dragon7 needs more than a history to say what it bets. Use its replay.
        """  # noqa: E501
        raise BadTypeError(f"{name_of(self)} needs more than a history to say what it bets", remedy="Use its replay.")


class ProgressionSystem(NativeSystem):
    """A built-in progression or a machine. Its next bet follows from the winners alone."""

    @abstractmethod
    def _design(self) -> ProgressionDesign: ...

    def bet(self, history: str, bankroll: float) -> tuple[BetLike, Number] | None:
        """Returns the progression's next (bet, stake) after `history`, or None for no bet. It ignores `bankroll`.

        It assumes that every earlier bet of the progression was placed. By default the progression starts at the
        beginning of `history`, under Spain's rules and with no table limits.

        Your own class may call this during a trial, as `super().bet` or on a progression that it has as an attribute.
        If it passes on the `history` that it was given, the progression follows that trial from shoe to shoe, under
        the trial's rules and table maximum.

        Raises:
            ValueError: If the history has a letter other than B, P and T.

        >>> import puntobanco as pb
        >>> pb.systems.Martingale().bet("BB", 100)
        ('player', 4)
        """
        wager = next_wager(self, self._design(), as_results("history", history))
        if wager is None or not wager.stake:
            return None
        name = wager.bet.name
        return name if CATALOGUE.get(name) is wager.bet else wager.bet, wager.stake


@dataclasses.dataclass(frozen=True, repr=False)
class Together(System):
    """Systems on one bankroll. Each follows its own wins and losses, and the table limits apply to each stake."""

    systems: tuple[System, ...]

    def __post_init__(self) -> None:
        if len(self.systems) > MAX_STAKES:
            raise BadValueError(f"at most {MAX_STAKES} systems can play together, not {len(self.systems)}")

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
    cause = f"system must be one of puntobanco.systems, or a System of your own, not {shown(system)}"
    if isinstance(system, type) and issubclass(system, System):
        raise BadTypeError(cause, argument="system", remedy=f"Call it: {system.__name__}().")
    if callable(system):
        raise BadTypeError(cause, argument="system", remedy="Put @systems.strategy(bets=[…]) above the function.")
    if isinstance(system, str):
        raise BadTypeError(cause, argument="system", remedy="Make one, as in pb.systems.Martingale().")
    raise BadTypeError(f"{cause}.", argument="system")


def _check_after_coup(system: System) -> None:
    if not _has_after_coup(system):
        return
    try:
        inspect.signature(system.after_coup).bind("B", 1.0, 0.95)
    except TypeError:
        raise BadTypeError(
            f"{type(system).__name__}.after_coup is called after every coup, so it must be a method that takes "
            "(self, result, stake, won)",
            argument="system",
            remedy="Give it those parameters, or give it another name.",
        ) from None


def _has_after_coup(system: System) -> bool:
    """Whether it has one of its own, from its class or as an attribute."""
    return getattr(system.after_coup, "__func__", None) is not System.after_coup


def parts_of(system: System) -> tuple[System, ...]:
    return system.systems if isinstance(system, Together) else (system,)


def design_of(part: System) -> Design:
    """A subclass of a native system is a user's class if it has a `bet` or an `after_coup` of its own."""
    observes = _has_after_coup(part)
    has_its_own_bet = type(part).bet not in (NativeSystem.bet, ProgressionSystem.bet)
    if isinstance(part, NativeSystem) and not has_its_own_bet and not observes:
        return part._design()
    itself_and_attributes = [part, *getattr(part, "__dict__", {}).values()]
    return ClassDesign(part, observes, any(isinstance(held, ProgressionSystem) for held in itself_and_attributes))


def lineup_of(system: System, terms: Terms, rules: Rules) -> Lineup:
    return Lineup([design_of(part) for part in parts_of(system)], terms, rules)


def name_of(system: System) -> str:
    """For a picture or a message: a progression or a counter with its bet, a strategy's function, or a class."""
    return printable(" + ".join(_name_of_part(part) for part in parts_of(system)))


def _name_of_part(part: System) -> str:
    kind = getattr(part, "__name__", type(part).__name__)
    on = getattr(part, "on", None) if isinstance(part, NativeSystem) else None
    return f"{kind} on {_in_words(on)}" if on else kind


def _in_words(on: object) -> str:
    if isinstance(on, Bet):
        return on.name
    if not isinstance(on, Mapping):
        return str(on)
    if len(on) > _MAX_PATTERNS_NAMED:
        return f"{len(on):,} patterns"
    return ", ".join(f"{_in_words(bet)} after {pattern}" for pattern, bet in on.items())
