"""Working out a bet's exact odds: from its payoff if that can be listed, and otherwise by a sweep, the long sum.

A sweep calls the bet on every coup in every suit, a piece at a time, and keeps only its ways. Coups are told apart only
by what the payoff reads. It starts with tens and faces alike and no suits, and starts again in more detail as soon as
any call reads more, so no payout is taken on trust.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from puntobanco import _core
from puntobanco._game.cards import NO_CARD
from puntobanco._game.coups import HANDS, OF_THE_SHOE, Coups
from puntobanco._game.rules import Rules
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._run.progress import Meter
from puntobanco._support.arrays import Array, frozen
from puntobanco._support.errors import BadValueError

from .bet import UNLISTED, Bet, check_pure, evaluate
from .draws import Draws, card_counts
from .listing import CHUNK, Listing, every_coup, every_opening
from .payoff import as_fraction, payoff_of
from .view import OF_SUITS, cards_of, renamed

MOST_PAYOUTS = 500_000
_CHECKED_EVERY = 16  # pieces; and so is any piece that has a new payout, which a random prize would be
_OF_RANKS = frozenset(f"{hand}_{kind}" for hand in HANDS for kind in ("ranks", "cards", "pair"))


class Pricer:
    """One bet on any number of shoes: from its payoff, compiled once, or by a sweep if that cannot be listed."""

    def __init__(self, bet: Bet, rules: Rules) -> None:
        self._bet, self._rules = bet, rules
        self._payoff = None if bet.sees in UNLISTED else payoff_of(bet, rules)
        self.may_read_suits = self._payoff is None or self._payoff.domain == "suited opening"

    def __call__(self, shoes: Sequence[Draws]) -> list[Distribution]:
        if self._payoff is None or (self.may_read_suits and any(draws.given for draws in shoes)):
            return sweep(self._bet, self._rules, shoes)
        if self.may_read_suits:
            _check_suits_known(self._bet, shoes)
        return [self._payoff.of_draws(draws) for draws in shoes]


class UnknownSuitsError(BadValueError):
    """A bet reads suits, and the shoe is known only by rank."""


class NoExactOddsError(BadValueError):
    """A bet can only be simulated."""


class _Detail(NamedTuple):
    ranks: bool  # tens and faces are told apart
    player: bool  # its suits are
    banker: bool

    def serving(self, read: set[str], sees: str) -> "_Detail":
        player, banker = (any(name.startswith(hand) for name in read & OF_SUITS) for hand in HANDS)
        player |= banker and sees == "suited"  # the banker's are renamed after the player's
        return _Detail(self.ranks or bool(read & _OF_RANKS), self.player or player, self.banker or banker)


@cache
def _suitings(dealt: tuple[bool, ...], varied: tuple[bool, ...], rename: bool) -> tuple[Array, Array]:
    """The ways to suit six places, a column each; and for each of all 4**6, the column that stands for it."""
    suits = np.where(dealt, np.indices((4,) * 6, np.int32).reshape(6, -1).T * varied, -1).astype(np.int32)
    distinct, column_of = np.unique(renamed(suits) if rename else suits, axis=0, return_inverse=True)
    return np.ascontiguousarray(distinct.T), column_of.reshape(-1).astype(np.uint16)


class _Piece:
    """The columns of some coups, each in every suiting. Each card's column is contiguous, which NumPy is fastest on."""

    def __init__(self, bet: Bet, coups: Coups, suits: Array) -> None:
        self.rules, self._suits_renamed = coups.rules, bet.sees == "suited"
        self._bet, self._coups, self._suits = bet, coups, suits

    def __len__(self) -> int:
        return len(self._coups) * len(self._suits.T)

    def __getattr__(self, name: str) -> Array:
        column = vars(self)[name] = frozen(self._column(name))
        return column

    def _column(self, name: str) -> Array:
        hand, _, kind = name.partition("_")
        if name in OF_THE_SHOE:
            raise NoExactOddsError(
                f"bet {self._bet.name!r} reads {name}, so it has no exact odds: those are of one coup, wherever it "
                "lies in a shoe. Simulate it with simulate(bets=[bet])."
            )
        if kind == "cards":
            return cards_of(getattr(self, f"{hand}_ranks"), getattr(self, f"{hand}_suits"))
        if kind == "suits":
            column = np.tile(np.vsplit(self._suits, 2)[HANDS.index(hand)], len(self._coups))
        else:
            column = np.repeat(getattr(self._coups, name).T, self._suits.shape[1], axis=-1)
        return column.T


def sweep(bet: Bet, rules: Rules, shoes: Sequence[Draws]) -> list[Distribution]:
    """What a bet pays on each of several shoes, which share any condition that is given."""
    detail = _Detail(bet.sees == "opening" or any(draws.tells_tens_apart for draws in shoes), False, False)
    while isinstance(found := _sweep(bet, rules, shoes, detail), _Detail):
        detail = found
        if detail.player or detail.banker:
            _check_suits_known(bet, shoes)
    return [Distribution(map(as_fraction, sorted(ways)), map(ways.__getitem__, sorted(ways))) for ways in found]


def _check_suits_known(bet: Bet, shoes: Sequence[Draws]) -> None:
    if any(draws.shoe.cards is None for draws in shoes):
        raise UnknownSuitsError(
            f"bet {bet.name!r} needs suits, and some of this shoe's are unknown. "
            'Name each card with its suit, as in "5h 5s Kd", or give 52 counts.'
        )


def _sweep(bet: Bet, rules: Rules, shoes: Sequence[Draws], detail: _Detail) -> "list[Counter[float]] | _Detail":
    """The ways of each payout; or the detail that it turned out to need."""
    counted = [_counted(draws, detail) for draws in shoes]
    parts = list(_parts(bet, shoes[0], counted, detail))
    found: list[Counter[float]] = [Counter() for _ in shoes]
    done, pieces = 0, 0
    with Meter(None, sum(len(part.hands) * suits.shape[1] for part, suits, _ in parts), "coups") as meter:
        for part, suits, column_of in parts:
            size = CHUNK // suits.shape[1]
            for start, coups in zip(range(0, len(part.hands), size), part.chunks(rules, size), strict=True):
                hands = part.hands[start : start + size]
                payouts = evaluate(bet, piece := _Piece(bet, coups, suits), read := set[str]())
                if (needed := detail.serving(read, bet.sees)) != detail:
                    return needed
                before = sum(map(len, found))
                for ways, (counts, places) in zip(found, counted, strict=True):
                    ways.update(_core.ways_by_payout(hands, payouts.reshape(len(hands), -1), column_of, counts, places))
                if not bet._in_catalogue and (pieces % _CHECKED_EVERY == 0 or sum(map(len, found)) > before):
                    check_pure(bet, piece, payouts)
                if sum(map(len, found)) > MOST_PAYOUTS:
                    most = MOST_PAYOUTS // len(shoes)
                    raise NoExactOddsError(f"bet {bet.name!r} has more than {most:,} different payouts. Round them.")
                done, pieces = done + len(payouts), pieces + 1
                meter.show(done)
    return found


def _counted(draws: Draws, detail: _Detail) -> tuple[Sequence[int], Sequence[int]]:
    """The counts and the places, as the core takes them. Unless ranks are told apart, each face counts as a ten."""
    counts = card_counts(draws.shoe)
    if not detail.ranks:
        counts = (*counts[:36], *(sum(counts[36 + suit :: 4]) for suit in range(4)), *[0] * 12)
    return counts, draws.places


def _parts(
    bet: Bet, draws: Draws, counted: Sequence[tuple[Sequence[int], Sequence[int]]], detail: _Detail
) -> Iterator[tuple[Listing, Array, Array]]:
    """The coups that can occur, by which hands drew, each with its suitings."""
    condition, opening = draws.condition, bet.sees == "opening"
    only_four = opening and condition is None
    hands, cells, _ = every_opening(suited=False) if only_four else every_coup(13 if detail.ranks else 10)
    most = np.max([counts for counts, _ in counted], axis=0).tolist()
    allowed = np.bitwise_or.reduce(np.array([places for _, places in counted], np.int64)).tolist()
    possible = _core.ways_by_coup(hands, most, allowed) > 0
    possible &= True if condition is None else condition
    varied = (*[detail.player] * 2, detail.player and not opening, *[detail.banker] * 2, detail.banker and not opening)
    for player, banker in (False, False), (False, True), (True, False), (True, True):
        rows = possible & ((hands[:, 2] != NO_CARD) == player) & ((hands[:, 5] != NO_CARD) == banker)
        part = Listing(hands[rows], None if cells is None else cells[rows])
        yield part, *_suitings((True, True, player, True, True, banker), varied, bet.sees == "suited")
