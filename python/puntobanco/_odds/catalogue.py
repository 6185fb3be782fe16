"""The casino's bets, written with the public `Bet` and nothing more."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol, TypeAlias

import numpy as np

from .._game.coups import Coups
from .._game.outcomes import Winner
from .._game.rules import MOST_PAYOUT
from .._support.arguments import Number, exact_number, is_number, items, one_of, shown
from .._support.arrays import Array, Flags
from .bet import Bet

BetLike: TypeAlias = Bet | str
Pays: TypeAlias = Number | Sequence[Number] | None
_Payoff: TypeAlias = Callable[..., Array]  # of the coups, then the paytable's odds


class Maker(Protocol):
    def __call__(self, pays: Pays = None) -> Bet: ...


def _pay(*cases: tuple[Flags, float]) -> Array:
    """The odds of the first case that holds. If none does, the stake is lost."""
    payouts: Array = np.asarray(-1.0)
    for holds, odds in reversed(cases):
        payouts = np.where(holds, odds, payouts)
    return payouts


def _player_wins(c: Coups) -> Flags:
    return np.equal(c.winner, int(Winner.PLAYER))


def _banker_wins(c: Coups) -> Flags:
    return np.equal(c.winner, int(Winner.BANKER))


def _tie(c: Coups) -> Flags:
    return np.equal(c.winner, int(Winner.TIE))


def player(c: Coups, odds: float) -> Array:
    """The player wins. A tie pushes."""
    return _pay((_player_wins(c), odds), (_tie(c), 0))


def banker(c: Coups, odds: float | None) -> Array:
    """The banker wins. A tie pushes. `pays` replaces the odds of an ordinary win, commission included."""
    wins, variant = _banker_wins(c), c.rules.variant
    if odds is None:
        odds = 1 - c.rules.commission if variant == "standard" else 1
    if variant == "ez":
        return _pay((wins & c.banker_drew & (c.banker_total == 7), 0), (wins, odds), (_tie(c), 0))
    if variant == "half_on_six":
        return _pay((wins & (c.banker_total == 6), odds / 2), (wins, odds), (_tie(c), 0))
    return _pay((wins, odds), (_tie(c), 0))


def tie(c: Coups, odds: float | None) -> Array:
    """The totals are equal."""
    return _pay((_tie(c), c.rules.tie_pays if odds is None else odds))


def player_pair(c: Coups, odds: float) -> Array:
    """The player's first two cards have one rank."""
    return _pay((c.player_pair, odds))


def banker_pair(c: Coups, odds: float) -> Array:
    """The banker's first two cards have one rank."""
    return _pay((c.banker_pair, odds))


def either_pair(c: Coups, odds: float) -> Array:
    """At least one hand opens with a pair."""
    return _pay((c.player_pair | c.banker_pair, odds))


def perfect_pair(c: Coups, odds: float) -> Array:
    """Either hand's first two cards have one rank and one suit."""
    player, banker = c.player_cards, c.banker_cards
    return _pay(((player[:, 0] == player[:, 1]) | (banker[:, 0] == banker[:, 1]), odds))


def tiger_pair(c: Coups, one: float, two: float, twins: float) -> Array:
    """One pair; two pairs; two pairs of one rank."""
    both = c.player_pair & c.banker_pair
    one_rank = c.player_ranks[:, 0] == c.banker_ranks[:, 0]
    return _pay((both & one_rank, twins), (both, two), (c.player_pair | c.banker_pair, one))


def dragon7(c: Coups, odds: float) -> Array:
    """The banker wins with a three-card 7."""
    return _pay((_banker_wins(c) & c.banker_drew & (c.banker_total == 7), odds))


def panda8(c: Coups, odds: float) -> Array:
    """The player wins with a three-card 8."""
    return _pay((_player_wins(c) & c.player_drew & (c.player_total == 8), odds))


def _bonus(c: Coups, margin: Array, natural: float, *by_margin: float) -> Array:
    wins_by = [(~c.natural & (margin == points), odds) for points, odds in enumerate(by_margin, start=4)]
    return _pay((c.natural & (margin > 0), natural), (c.natural & (margin == 0), 0), *wins_by)


def player_bonus(c: Coups, *odds: float) -> Array:
    """The player wins with a natural; or without one by 4, 5, 6, 7, 8, 9. A natural tie pushes."""
    return _bonus(c, c.player_total - c.banker_total, *odds)


def banker_bonus(c: Coups, *odds: float) -> Array:
    """The banker wins with a natural; or without one by 4, 5, 6, 7, 8, 9. A natural tie pushes."""
    return _bonus(c, c.banker_total - c.player_total, *odds)


def lucky6(c: Coups, two_cards: float, three_cards: float) -> Array:
    """The banker wins with a two-card 6; a three-card 6."""
    wins = _banker_wins(c) & (c.banker_total == 6)
    return _pay((wins & c.banker_drew, three_cards), (wins, two_cards))


def small_tiger(c: Coups, odds: float) -> Array:
    """The banker wins with a two-card 6."""
    return lucky6(c, odds, -1)


def big_tiger(c: Coups, odds: float) -> Array:
    """The banker wins with a three-card 6."""
    return lucky6(c, -1, odds)


def lucky7(c: Coups, two_cards: float, three_cards: float) -> Array:
    """The player wins with a two-card 7; a three-card 7."""
    wins = _player_wins(c) & (c.player_total == 7)
    return _pay((wins & c.player_drew, three_cards), (wins, two_cards))


def small(c: Coups, odds: float) -> Array:
    """The coup takes four cards."""
    return _pay((~c.player_drew & ~c.banker_drew, odds))


def big(c: Coups, odds: float) -> Array:
    """The coup takes five or six cards."""
    return _pay((c.player_drew | c.banker_drew, odds))


def tie_on(total: int, c: Coups, odds: float) -> Array:
    return _pay((_tie(c) & (c.player_total == total), odds))


def _apply(payoff: _Payoff, paytable: Sequence[float | None], coups: Coups) -> Array:
    return payoff(coups, *paytable)


CATALOGUE: dict[str, Bet] = {}
MAKERS: dict[str, Maker] = {}


class _Listed(Bet):
    """A bet of the catalogue. It is copied and pickled as the call that makes it, which names nothing private."""

    _in_catalogue = True
    _call: tuple[Maker, tuple[Pays]]

    def __reduce__(self) -> tuple[Maker, tuple[Pays]]:
        return self._call

    def __eq__(self, other: object) -> bool:
        return self._call == other._call if isinstance(other, _Listed) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._call)


def _list(name: str, payoff: _Payoff, *usual: float | None, sees: str = "outcome", wins: str | None = None) -> None:
    def listed(label: str, paytable: Sequence[float | None], pays: Pays) -> Bet:
        bet = _Listed(label, partial(_apply, payoff, paytable), sees)
        vars(bet)["_call"] = maker, (pays,)
        return bet

    def maker(pays: Pays = None) -> Bet:
        if pays is None:
            return CATALOGUE[name]
        paytable = tuple(_paytable(name, pays, len(usual)))
        return listed(f"{name} ({', '.join(f'{odds:g}' for odds in paytable)})", paytable, paytable)

    maker.__name__ = maker.__qualname__ = name
    maker.__module__ = "puntobanco.bets"
    usually = "by the rules" if None in usual else ", ".join(map(str, usual))
    maker.__doc__ = f"{wins or payoff.__doc__}\n\nIt usually pays {usually}."
    CATALOGUE[name], MAKERS[name] = listed(name, usual, None), maker


def _paytable(name: str, pays: object, lines: int) -> list[float]:
    wanted = f"{lines} odds for {name}" if lines > 1 else f"one number for {name}"
    given = [exact_number("pays", odds) for odds in ([pays] if is_number(pays) else items("pays", pays, wanted))]
    if len(given) != lines or not all(-1 <= odds <= MOST_PAYOUT for odds in given):
        raise ValueError(f"pays must be {wanted}, from -1 (a loss) to 10**12, not {shown(pays)}")
    return [float(odds) for odds in given]


_list("player", player, 1)
_list("banker", banker, None)
_list("tie", tie, None)
_list("player_pair", player_pair, 11)
_list("banker_pair", banker_pair, 11)
_list("either_pair", either_pair, 5)
_list("perfect_pair", perfect_pair, 25, sees="opening")
_list("tiger_pair", tiger_pair, 4, 20, 100, sees="ranks")
_list("dragon7", dragon7, 40)
_list("panda8", panda8, 25)
_list("player_bonus", player_bonus, 1, 1, 2, 4, 6, 10, 30)
_list("banker_bonus", banker_bonus, 1, 1, 2, 4, 6, 10, 30)
_list("lucky6", lucky6, 12, 20)
_list("small_tiger", small_tiger, 22)
_list("big_tiger", big_tiger, 50)
_list("tiger_tie", partial(tie_on, 6), 35, wins="A tie on 6.")
_list("lucky7", lucky7, 6, 15)
_list("small", small, 1.5)
_list("big", big, 0.54)
for _total, _odds in enumerate((150, 215, 225, 200, 120, 110, 45, 45, 80, 80)):
    _list(f"tie_on_{_total}", partial(tie_on, _total), _odds, wins=f"A tie on {_total}.")

SPANISH = {"punto": "player", "banca": "banker", "empate": "tie"}


def as_bet(bet: object, argument: str = "bet") -> Bet:
    if isinstance(bet, Bet):
        return bet
    if not isinstance(bet, str):
        hint = "".join(f" Call it: bets.{name}()." for name, maker in MAKERS.items() if maker is bet)
        raise TypeError(f"{argument} must be a Bet or a bet's name, not {shown(bet)}.{hint}")
    return CATALOGUE.get(SPANISH.get(bet, bet)) or CATALOGUE[one_of(argument, bet, [*CATALOGUE, *SPANISH])]


def as_bets(bets: object) -> list[Bet]:
    """A list of bets. One bet alone is a list of one."""
    given = [bets] if isinstance(bets, Bet | str) else items("bets", bets, "a list of bets or their names")
    return [as_bet(bet, "each of bets") for bet in given]
