"""The casino's bets, as the events that `Bet.from_events` takes."""

import importlib
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, Protocol, TypeAlias

import numpy as np

from puntobanco._game.coups import HANDS, Coups
from puntobanco._game.outcomes import Winner
from puntobanco._game.rules import MOST_PAYOUT, Rules
from puntobanco._support.arguments import Number, exact_number, is_number, items, one_of, shown
from puntobanco._support.arrays import Array, Flags
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.money import amount_words
from puntobanco._support.text import counted

from .bet import Bet, Condition, Event, Events, Made, as_events

BetLike: TypeAlias = Bet | str
Pays: TypeAlias = Number | Sequence[Number] | None
_Lines: TypeAlias = dict[str, tuple[Condition, float]]


class Maker(Protocol):
    def __call__(self, pays: Pays = None) -> Bet: ...


def _wins(winner: Winner, total: int | None = None, drew: bool | None = None) -> Condition:
    """That result; with that total; and with a third card in the winning hand, or without one."""
    hand = "banker" if winner == Winner.BANKER else "player"

    def condition(c: Coups) -> Flags:
        holds: Flags = np.equal(c.winner, int(winner))
        if total is not None:
            holds &= getattr(c, f"{hand}_total") == total
        if drew is not None:
            holds &= getattr(c, f"{hand}_drew") == drew
        return holds

    return condition


_PUSH: _Lines = {"a tie": (_wins(Winner.TIE), 0)}


def player(odds: float) -> _Lines:
    """The player wins. A tie pushes."""
    return {"the player wins": (_wins(Winner.PLAYER), odds)} | _PUSH


def banker(rules: Rules, odds: float | None) -> _Lines:
    """The banker wins. A tie pushes. `pays` replaces the odds of an ordinary win, commission included."""
    if odds is None:
        odds = 1 - rules.commission if rules.variant == "standard" else 1
    exceptions: dict[str, _Lines] = {
        "ez": _winning(Winner.BANKER, 7, 3, 0),
        "half_on_six": {"the banker wins with a 6": (_wins(Winner.BANKER, 6), odds / 2)},
    }
    first = exceptions.get(rules.variant, {})
    return first | {f"the banker wins{' otherwise' * bool(first)}": (_wins(Winner.BANKER), odds)} | _PUSH


def tie(rules: Rules, odds: float | None) -> _Lines:
    """The totals are equal."""
    return {"a tie": (_wins(Winner.TIE), rules.tie_pays if odds is None else odds)}


def _pair(hand: str, odds: float) -> _Lines:
    return {f"a {hand} pair": (lambda c: getattr(c, f"{hand}_pair"), odds)}


def either_pair(odds: float) -> _Lines:
    """At least one hand opens with a pair."""
    return {"a pair in either hand": (lambda c: c.player_pair | c.banker_pair, odds)}


def perfect_pair(odds: float) -> _Lines:
    """Either hand's first two cards have one rank and one suit."""

    def twice(cards: Array) -> Flags:
        return np.equal(cards[:, 0], cards[:, 1])

    return {"a suited pair in either hand": (lambda c: twice(c.player_cards) | twice(c.banker_cards), odds)}


def tiger_pair(one: float, two: float, twins: float) -> _Lines:
    """One pair; two pairs; two pairs of one rank."""

    def both(c: Coups) -> Array:
        return np.asarray(c.player_pair & c.banker_pair)

    return {
        "two pairs of one rank": (lambda c: both(c) & (c.player_ranks[:, 0] == c.banker_ranks[:, 0]), twins),
        "two pairs": (both, two),
        "one pair": (lambda c: c.player_pair | c.banker_pair, one),
    }


def _winning(winner: Winner, total: int, cards: int, odds: float) -> _Lines:
    label = f"the {winner.name.lower()} wins with a {'three' if cards == 3 else 'two'}-card {total}"
    return {label: (_wins(winner, total, cards == 3), odds)}


def _bonus(hand: str, other: str, natural: float, *by_margin: float) -> _Lines:
    def margin(c: Coups) -> Array:
        return np.asarray(getattr(c, f"{hand}_total") - getattr(c, f"{other}_total"))

    def by(points: int) -> Condition:
        return lambda c: ~c.natural & (margin(c) == points)

    return {f"the {hand} wins by {n} with no natural": (by(n), by_margin[n - 4]) for n in range(9, 3, -1)} | {
        f"the {hand} wins with a natural": (lambda c: c.natural & (margin(c) > 0), natural),
        "a natural tie": (lambda c: c.natural & (margin(c) == 0), 0),
    }


def _lucky(winner: Winner, total: int, two_cards: float, three_cards: float) -> _Lines:
    return _winning(winner, total, 3, three_cards) | _winning(winner, total, 2, two_cards)


def super_lucky7(four: float, five: float, six: float) -> _Lines:
    """The player's 7 beats the banker's 6, with four; five; six cards in all."""

    def with_thirds(drawn: int) -> Condition:
        return lambda c: (c.player_total == 7) & (c.banker_total == 6) & (1 * c.player_drew + c.banker_drew == drawn)

    lines = [("six", 2, six), ("five", 1, five), ("four", 0, four)]
    return {f"the player's 7 beats a 6, with {cards} cards": (with_thirds(n), odds) for cards, n, odds in lines}


def small(odds: float) -> _Lines:
    """The coup takes four cards."""
    return {"four cards": (lambda c: ~c.player_drew & ~c.banker_drew, odds)}


def big(odds: float) -> _Lines:
    """The coup takes five or six cards."""
    return {"five or six cards": (lambda c: c.player_drew | c.banker_drew, odds)}


def tie_on(total: int, odds: float) -> _Lines:
    return {f"a tie on {total}": (_wins(Winner.TIE, total), odds)}


CATALOGUE: dict[str, Bet] = {}
MAKERS: dict[str, Maker] = {}


class _Listed(Made):
    """A bet of the catalogue. Two are equal if one call makes them."""

    _in_catalogue = True

    def __reduce__(self) -> tuple[Any, ...]:
        importlib.import_module("puntobanco.bets")  # or cloudpickle would not find the maker there, and would copy it
        return self._call

    def __eq__(self, other: object) -> bool:
        return self._call == other._call if isinstance(other, _Listed) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._call)


def _odds_words(odds: float) -> str:
    """To six digits, unless that would need an exponent."""
    return amount_words(odds, thousands="") if "e" in f"{odds:g}" else f"{odds:g}"


@lru_cache(maxsize=256)
def _events(name: str, paytable: tuple[float | None, ...], rules: Rules) -> tuple[Event, ...]:
    """A bet's payoff looks its events up here, so that it holds only plain data, and can be pickled."""
    return as_events(_LINES[name](rules, *paytable))


_LINES: dict[str, Callable[..., _Lines]] = {}


def _list(
    name: str, lines: Callable[..., _Lines], *usual: float | None, sees: str = "outcome", wins: str | None = None
) -> None:
    """`lines` takes the paytable's odds. If they usually go by the rules, it takes those first."""

    def listed(label: str, paytable: tuple[float | None, ...], pays: Pays) -> Bet:
        return _Listed(label, Events(partial(_events, name, paytable)), sees, (maker, (pays,)))

    def maker(pays: Pays = None) -> Bet:
        if pays is None:
            return CATALOGUE[name]
        paytable = tuple(_paytable(name, pays, len(usual)))
        return listed(f"{name} ({', '.join(map(_odds_words, paytable))})", paytable, paytable)

    maker.__name__ = maker.__qualname__ = name
    maker.__module__ = "puntobanco.bets"
    maker.__doc__ = _help(name, wins or lines.__doc__, usual, sees)
    _LINES[name] = lines if None in usual else lambda _, *odds: lines(*odds)
    CATALOGUE[name], MAKERS[name] = listed(name, usual, None), maker


def _help(name: str, wins: str | None, usual: tuple[float | None, ...], sees: str) -> str:
    odds = [0.95 if name == "banker" else 8] if None in usual else usual  # as the default rules have them
    written, usually = ", ".join(map(str, odds)), "by the rules" if None in usual else ", ".join(map(str, usual))
    return f"""{wins}

    Args:
        pays: The odds to 1{", as a list in that order" if usual[1:] else ""}. It usually pays {usually}.

    Returns:
        A `Bet`.

    Raises:
        TypeError, ValueError: Unless `pays` is {counted(len(usual), "number")} from -1 to 10**12.

    >>> import puntobanco as pb
    >>> pb.bets.{name}(pays={f"[{written}]" if usual[1:] else written})
    <Bet '{name} ({written})', sees='{sees}'>
    """


def _paytable(name: str, pays: object, lines: int) -> list[float]:
    wanted = f"{lines} odds for {name}" if lines > 1 else f"one number for {name}"
    given = [exact_number("pays", odds) for odds in ([pays] if is_number(pays) else items("pays", pays, wanted))]
    if len(given) != lines or not all(-1 <= odds <= MOST_PAYOUT for odds in given):
        raise BadValueError(f"pays must be {wanted}, from -1 (a loss) to 10**12, not {shown(pays)}")
    return [float(odds) for odds in given]


_list("player", player, 1)
_list("banker", banker, None)
_list("tie", tie, None)
for _hand in HANDS:
    _list(f"{_hand}_pair", partial(_pair, _hand), 11, wins=f"The {_hand}'s first two cards have one rank.")
_list("either_pair", either_pair, 5)
_list("perfect_pair", perfect_pair, 25, sees="opening")
_list("tiger_pair", tiger_pair, 4, 20, 100, sees="ranks")
_list("dragon7", partial(_winning, Winner.BANKER, 7, 3), 40, wins="The banker wins with a three-card 7.")
_list("panda8", partial(_winning, Winner.PLAYER, 8, 3), 25, wins="The player wins with a three-card 8.")
for _hand, _other in HANDS, HANDS[::-1]:
    _words = f"The {_hand} wins with a natural; or without one by 4, 5, 6, 7, 8, 9. A natural tie pushes."
    _list(f"{_hand}_bonus", partial(_bonus, _hand, _other), 1, 1, 2, 4, 6, 10, 30, wins=_words)
_list("lucky6", partial(_lucky, Winner.BANKER, 6), 12, 20, wins="The banker wins with a two-card 6; a three-card 6.")
_list("small_tiger", partial(_winning, Winner.BANKER, 6, 2), 22, wins="The banker wins with a two-card 6.")
_list("big_tiger", partial(_winning, Winner.BANKER, 6, 3), 50, wins="The banker wins with a three-card 6.")
_list("tiger_tie", partial(tie_on, 6), 35, wins="A tie on 6.")
_list("lucky7", partial(_lucky, Winner.PLAYER, 7), 6, 15, wins="The player wins with a two-card 7; a three-card 7.")
_list("small", small, 1.5)
_list("big", big, 0.54)
for _total, _odds in enumerate((150, 215, 225, 200, 120, 110, 45, 45, 80, 80)):
    _list(f"tie_on_{_total}", partial(tie_on, _total), _odds, wins=f"A tie on {_total}.")
_list("super_lucky7", super_lucky7, 30, 40, 100)
_list("ox6", partial(_winning, Winner.PLAYER, 6, 3), 40, wins="The player wins with a three-card 6.")

SPANISH = {"punto": "player", "banca": "banker", "empate": "tie"}


def catalogue_call(bet: Bet) -> tuple[str, tuple[float, ...] | None] | None:
    """For a bet of the catalogue, the name of the function in `bets` that makes it, and its `pays`. Otherwise None."""
    if not isinstance(bet, _Listed):
        return None
    maker, (pays,) = bet._call
    return maker.__name__, pays


def as_bet(bet: object, argument: str = "bet") -> Bet:
    if isinstance(bet, Bet):
        return bet
    if not isinstance(bet, str):
        hint = "".join(f" Call it: bets.{name}()." for name, maker in MAKERS.items() if maker is bet)
        raise BadTypeError(f"{argument} must be a Bet or a bet's name, not {shown(bet)}.{hint}")
    return CATALOGUE.get(SPANISH.get(bet, bet)) or CATALOGUE[one_of(argument, bet, [*CATALOGUE, *SPANISH])]


def as_bets(bets: object) -> list[Bet]:
    """A list of bets. One bet alone is a list of one."""
    given = [bets] if isinstance(bets, Bet | str) else items("bets", bets, "a list of bets or their names")
    return [as_bet(bet, "each of bets") for bet in given]
