"""The catalogue: the casino's bets by name, the functions that make them with other odds, and bets as arguments."""

import importlib
import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple, Protocol, TypeAlias

from puntobanco._game.outcomes import Winner
from puntobanco._game.rules import MAX_PAYOUT, Rules
from puntobanco._support.arguments import Number, exact_number, is_number, items, one_of, shown, wrong_value
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.money import amount_words
from puntobanco._support.text import counted

from . import catalogue_events as events
from .bet import Bet, BetWithRecipe, Recipe
from .events import Event, Events, as_events

BetLike: TypeAlias = Bet | str
Pays: TypeAlias = Number | Sequence[Number] | None
_Paytable: TypeAlias = tuple[float | None, ...]  # odds to 1, where None means those of the rules


class Maker(Protocol):
    """A function of `puntobanco.bets`."""

    def __call__(self, pays: Pays = None) -> Bet: ...


class _Entry(NamedTuple):
    name: str
    make_events: Callable[..., events.EventsByLabel]  # takes the odds, after the rules if it `goes_by_the_rules`
    usual_odds: _Paytable
    wins_when: str  # the first line of its help
    sees: str = "outcome"
    odds_are_for: str = ""  # for its help, if it has several odds: the events that they are paid on, in order

    @property
    def goes_by_the_rules(self) -> bool:
        """Whether the rules set its odds, as they do the banker's and the tie's."""
        return None in self.usual_odds


def _wins_with(name: str, winner: Winner, total: int, cards: int, odds: float) -> _Entry:
    words = f"The {winner.name.lower()} wins with a {events.CARDS_IN_WORDS[cards]}-card {total}."
    return _Entry(name, partial(events.wins_with, winner, total, cards), (odds,), words)


def _lucky(name: str, winner: Winner, total: int, odds: _Paytable) -> _Entry:
    words = f"The {winner.name.lower()} wins with {total}."
    odds_are_for = f"a two-card {total} and a three-card {total}"
    return _Entry(name, partial(events.lucky, winner, total), odds, words, odds_are_for=odds_are_for)


def _pair(hand: str) -> _Entry:
    words = f"The {hand}'s first two cards have the same rank."
    return _Entry(f"{hand}_pair", partial(events.pair, hand), (11,), words)


def _bonus(hand: str, other_hand: str) -> _Entry:
    return _Entry(
        f"{hand}_bonus",
        partial(events.bonus, hand, other_hand),
        (1, 1, 2, 4, 6, 10, 30),
        f"The Dragon Bonus: the {hand} wins with a natural, or by 4 points or more. A tie of two naturals pushes.",
        odds_are_for="a win with a natural, and wins without one by 4, 5, 6, 7, 8 and 9",
    )


def _tie_on(name: str, total: int, odds: float) -> _Entry:
    return _Entry(name, partial(events.tie_on, total), (odds,), f"The hands tie on {total}.")


def _beats(name: str, high: int, low: int, cards: int | None, odds: float) -> _Entry:
    size = "" if cards is None else f"{events.CARDS_IN_WORDS[cards]}-card "
    words = f"Either hand's {size}{high} beats a {size}{low}."
    return _Entry(name, partial(events.beats, high, low, cards), (odds,), words)


_TIE_ODDS_BY_TOTAL = (150, 215, 225, 200, 120, 110, 45, 45, 80, 80)

# The commands list the bets in this order, so a new one goes at the end.
_ENTRIES = [
    _Entry("player", events.player, (1,), "The player wins. A tie pushes."),
    _Entry(
        "banker",
        events.banker,
        (None,),
        "The banker wins. A tie pushes. `pays` replaces the odds of an ordinary win, commission included.",
    ),
    _Entry("tie", events.tie, (None,), "The totals are equal."),
    _pair("player"),
    _pair("banker"),
    _Entry("either_pair", events.either_pair, (5,), "At least one hand starts with a pair."),
    _Entry(
        "perfect_pair",
        events.perfect_pair,
        (25,),
        "Either hand's first two cards have the same rank and suit.",
        sees="opening",
    ),
    _Entry(
        "tiger_pair",
        events.tiger_pair,
        (4, 20, 100),
        "At least one hand starts with a pair.",
        sees="ranks",
        odds_are_for="one pair, two pairs, and two pairs of the same rank",
    ),
    _wins_with("dragon7", Winner.BANKER, total=7, cards=3, odds=40),
    _wins_with("panda8", Winner.PLAYER, total=8, cards=3, odds=25),
    _bonus("player", "banker"),
    _bonus("banker", "player"),
    _lucky("lucky6", Winner.BANKER, total=6, odds=(12, 20)),
    _wins_with("small_tiger", Winner.BANKER, total=6, cards=2, odds=22),
    _wins_with("big_tiger", Winner.BANKER, total=6, cards=3, odds=50),
    _tie_on("tiger_tie", total=6, odds=35),
    _lucky("lucky7", Winner.PLAYER, total=7, odds=(6, 15)),
    _Entry("small", events.small, (1.5,), "The coup takes four cards."),
    _Entry("big", events.big, (0.54,), "The coup takes five or six cards."),
    *(_tie_on(f"tie_on_{total}", total, odds) for total, odds in enumerate(_TIE_ODDS_BY_TOTAL)),
    _Entry(
        "super_lucky7",
        events.super_lucky7,
        (30, 40, 100),
        "The player's 7 beats the banker's 6.",
        odds_are_for="a coup of four, five and six cards",
    ),
    _wins_with("ox6", Winner.PLAYER, total=6, cards=3, odds=40),
    _Entry(
        "heavenly9",
        events.heavenly9,
        (75, 10),
        "At least one hand has a three-card 9.",
        odds_are_for="a three-card 9 in both hands, and in one hand",
    ),
    _Entry(
        "blazing7s",
        events.blazing7s,
        (200, 50),
        "The hands tie on 7 with the same number of cards.",
        odds_are_for="a tie with three cards each, and with two cards each",
    ),
    _Entry("cover_all", events.cover_all, (6,), "Any of heavenly9, blazing7s, dragon7 and panda8 wins."),
    _Entry(
        "kill",
        events.kill,
        (30,),
        "The player has a three-card 6, or the banker a three-card 7, and that hand does not win.",
    ),
    _beats("eight_over_six", 8, 6, cards=None, odds=25),
    _beats("natural_nine_over_seven", 9, 7, cards=2, odds=50),
    _beats("nine_over_one", 9, 1, cards=3, odds=150),
    _beats("nine_over_seven", 9, 7, cards=3, odds=200),
    _Entry("three_giving_eight", events.three_giving_eight, (200,), "The banker has 3 and the player draws an 8."),
    _Entry("five_cards", partial(events.takes, 5), (2,), "The coup takes five cards."),
    _Entry("six_cards", partial(events.takes, 6), (2,), "The coup takes six cards."),
]
_ENTRY_BY_NAME = {entry.name: entry for entry in _ENTRIES}


class _CatalogueBet(BetWithRecipe):
    """Two are equal if the same call makes them."""

    _in_catalogue = True

    def __reduce__(self) -> Recipe:
        importlib.import_module("puntobanco.bets")  # or cloudpickle would not find the maker there, and would copy it
        return self._recipe

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _CatalogueBet):
            return NotImplemented
        return self._recipe == other._recipe

    def __hash__(self) -> int:
        return hash(self._recipe)


def _new_bet(entry: _Entry, paytable: tuple[float, ...] | None) -> Bet:
    """The entry's bet at these odds, or at its usual ones if `paytable` is None."""
    name = entry.name if paytable is None else f"{entry.name} ({', '.join(map(_odds_words, paytable))})"
    function = Events(partial(_events_under, entry.name, paytable or entry.usual_odds))
    return _CatalogueBet(name, function, entry.sees, (MAKERS[entry.name], (paytable,)))


@lru_cache(maxsize=256)
def _events_under(name: str, paytable: _Paytable, rules: Rules) -> tuple[Event, ...]:
    """A bet looks its events up here, so that it holds only plain data, and can be pickled and compared."""
    entry = _ENTRY_BY_NAME[name]
    if entry.goes_by_the_rules:
        return as_events(entry.make_events(rules, *paytable))
    return as_events(entry.make_events(*paytable))


def _odds_words(odds: float) -> str:
    """To six digits, unless that would need an exponent."""
    short = f"{odds:g}"
    return amount_words(odds, thousands="") if "e" in short else short


def _maker_of(entry: _Entry) -> Maker:
    def maker(pays: Pays = None) -> Bet:
        if pays is None:
            return CATALOGUE[entry.name]
        return _new_bet(entry, _as_paytable(entry, pays))

    # It is shown, and pickled, as if it had been written out in the public module.
    maker.__name__ = entry.name
    maker.__qualname__ = entry.name
    maker.__module__ = "puntobanco.bets"
    maker.__doc__ = _help_of(entry)
    return maker


def _as_paytable(entry: _Entry, pays: object) -> tuple[float, ...]:
    lines = len(entry.usual_odds)
    wanted = f"{lines} odds for {entry.name}" if lines > 1 else f"one number for {entry.name}"
    given = [pays] if is_number(pays) else items("pays", pays, wanted)
    paytable = [exact_number("pays", odds) for odds in given]
    if len(paytable) != lines or not all(-1 <= odds <= MAX_PAYOUT for odds in paytable):
        raise BadValueError(f"pays must be {wanted}, from -1 (a loss) to 10**12, not {shown(pays)}", argument="pays")
    return tuple(map(float, paytable))


def _help_of(entry: _Entry) -> str:
    if entry.goes_by_the_rules:
        default = "By default, the rules set them."
        example_odds = "0.95" if entry.name == "banker" else "8"  # as the default rules have them
    else:
        example_odds = ", ".join(map(str, entry.usual_odds))
        default = f"The default is {example_odds}."
    lines = len(entry.usual_odds)
    meaning = f"A list of the odds to 1 for {entry.odds_are_for}." if lines > 1 else "The odds to 1."
    return f"""{entry.wins_when}

    Args:
        pays: {meaning}
            {default}

    Returns:
        A `Bet`.

    Raises:
        TypeError, ValueError: If `pays` is not {counted(lines, "number")} from -1 to 10**12.

    >>> import puntobanco as pb
    >>> pb.bets.{entry.name}(pays={f"[{example_odds}]" if lines > 1 else example_odds})
    <Bet '{entry.name} ({example_odds})', sees='{entry.sees}'>
    """


MAKERS: dict[str, Maker] = {entry.name: _maker_of(entry) for entry in _ENTRIES}
CATALOGUE: dict[str, Bet] = {entry.name: _new_bet(entry, None) for entry in _ENTRIES}
SPANISH = {"punto": "player", "banca": "banker", "empate": "tie"}
# From each other name of a bet to the catalogue's own.
OTHER_NAMES = SPANISH | {
    "player_dragon_bonus": "player_bonus",
    "banker_dragon_bonus": "banker_bonus",
    "small6": "small_tiger",
    "big6": "big_tiger",
}


def _spelling(name: str) -> str:
    """What is left of a name without its capitals, spaces, hyphens and underscores."""
    return re.sub("[ _-]", "", name.lower())


NAME_BY_SPELLING = {
    **{_spelling(name): name for name in CATALOGUE},
    **{_spelling(other): name for other, name in OTHER_NAMES.items()},
    "dragonbonusplayer": "player_bonus",
    "dragonbonusbanker": "banker_bonus",
}

# Casinos use these names too, but none of them is one bet.
_REMEDY_BY_SPELLING = {
    "dragonbonus": "The Dragon Bonus is a bet on one hand: give 'player_dragon_bonus' or 'banker_dragon_bonus'.",
    "super6": "Super 6 is the banker bet under the variant 'super6'. The side bet on a banker 6 is 'lucky6'.",
}


def catalogue_name(name: str) -> str | None:
    """The catalogue's own name for the bet that is so called, such as "small_tiger" for "Small 6"; or None."""
    return NAME_BY_SPELLING.get(_spelling(name))


def catalogue_call(bet: Bet) -> tuple[str, tuple[float, ...] | None] | None:
    """For a bet of the catalogue, the name of the function in `bets` that makes it, and its `pays`. Otherwise None."""
    if not isinstance(bet, _CatalogueBet):
        return None
    maker, (pays,) = bet._recipe
    return maker.__name__, pays


def as_bet(bet: object, argument: str = "bet") -> Bet:
    """A `Bet`, from itself or from any of its names. `argument` names it in a refusal."""
    if isinstance(bet, Bet):
        return bet
    if not isinstance(bet, str):
        raise _not_a_bet(bet, argument)
    name = bet if bet in CATALOGUE else catalogue_name(bet)
    if name is None:
        if _spelling(bet) in _REMEDY_BY_SPELLING:
            raise wrong_value(argument, f"must name one bet, not {shown(bet)}", _REMEDY_BY_SPELLING[_spelling(bet)])
        name = one_of(argument, bet, [*CATALOGUE, *OTHER_NAMES])  # This refuses it, and suggests a name.
    return CATALOGUE[name]


def _not_a_bet(value: object, argument: str) -> BadTypeError:
    cause = f"{argument} must be a Bet or a bet's name, not {shown(value)}"
    keyword = argument.removeprefix("each of ")
    for name, maker in MAKERS.items():
        if maker is value:
            return BadTypeError(cause, argument=keyword, remedy=f"Call it: bets.{name}().")
    return BadTypeError(f"{cause}.", argument=keyword)


def as_bets(bets: object) -> list[Bet]:
    """A list of bets. One bet alone is a list of one."""
    given = [bets] if isinstance(bets, Bet | str) else items("bets", bets, "a list of bets or their names")
    return [as_bet(bet, "each of bets") for bet in given]
