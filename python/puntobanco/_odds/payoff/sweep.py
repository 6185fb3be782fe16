"""The sweep: the long sum that gives a bet's exact odds when its coups are too many to list.

A sweep calls the bet on every coup in every arrangement of suits, a piece at a time, and keeps only the ways of each
payout. To save time, it tells coups apart only by what the bet reads. It starts with tens and faces alike and with no
suits, and starts again in more detail as soon as any call reads more. So no payout is taken on trust.

The six places of a coup are the player's three cards and then the banker's three.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from puntobanco import _core
from puntobanco._game.cards import NO_CARD
from puntobanco._game.columns import HANDS, OF_THE_SHOE
from puntobanco._game.coups import Coups
from puntobanco._game.rules import Rules
from puntobanco._odds.bet import Bet, function_of
from puntobanco._odds.draws import Draws
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._odds.listing import CHUNK, Listing, every_coup, every_opening
from puntobanco._odds.view import cards_of, reads_suits_of, renamed
from puntobanco._run.progress import Meter
from puntobanco._support.arrays import Array, frozen

from .engine_form import as_fraction
from .interface import NoExactOddsError, require_known_suits

MAX_PAYOUTS = 500_000

# One piece in so many is checked for purity. So is any piece with a new payout, which a random prize would be.
_PIECES_PER_CHECK = 16

_COLUMNS_THAT_TELL_TENS_APART = frozenset(f"{hand}_{kind}" for hand in HANDS for kind in ("ranks", "cards", "pair"))


def sweep(bet: Bet, rules: Rules, shoes: Sequence[Draws]) -> list[Distribution]:
    """What a bet pays on each of several shoes, which share any condition that is given."""
    detail = _Detail(tens_apart=bet.sees == "opening" or any(draws.tells_tens_apart for draws in shoes))
    while True:
        try:
            return [_as_distribution(ways) for ways in _ways_by_payout(bet, rules, shoes, detail)]
        except _MoreDetailNeeded as signal:
            detail = signal.detail
        if detail.player_suits or detail.banker_suits:
            require_known_suits(bet, shoes)


def _as_distribution(ways: Counter[float]) -> Distribution:
    payouts = sorted(ways)
    return Distribution([as_fraction(payout) for payout in payouts], [ways[payout] for payout in payouts])


@dataclass(frozen=True)
class _Detail:
    """What a sweep tells coups apart by, besides the values of their cards."""

    tens_apart: bool  # whether a ten and the faces are told apart
    player_suits: bool = False
    banker_suits: bool = False

    def enough_for(self, bet: Bet, columns_read: set[str]) -> "_Detail":
        """This detail, with whatever else those columns need."""
        banker_suits = reads_suits_of("banker", columns_read)
        player_suits = reads_suits_of("player", columns_read)
        if banker_suits and bet.sees == "suited":  # the banker's suits are renamed after the player's
            player_suits = True
        return _Detail(
            tens_apart=self.tens_apart or not columns_read.isdisjoint(_COLUMNS_THAT_TELL_TENS_APART),
            player_suits=self.player_suits or player_suits,
            banker_suits=self.banker_suits or banker_suits,
        )


class _MoreDetailNeeded(Exception):
    """The bet read something that the sweep was not varying, so the sweep must start again."""

    def __init__(self, detail: _Detail) -> None:
        self.detail = detail


@dataclass(frozen=True)
class _Suitings:
    """The arrangements of suits over the six places that a bet can tell apart."""

    suits: Array  # a row for each place and a column for each arrangement, with -1 where no card is dealt
    column_of: Array  # for each of all 4**6 arrangements, the column that stands for it

    def __len__(self) -> int:
        return int(self.suits.shape[1])


@cache
def _suitings(is_dealt: tuple[bool, ...], is_varied: tuple[bool, ...], rename: bool) -> _Suitings:
    """Given for each place whether it has a card, and whether that card's suit matters. If not, it is a club."""
    every_arrangement = np.indices((4,) * 6, np.int32).reshape(6, -1).T
    suits = np.where(is_dealt, np.where(is_varied, every_arrangement, 0), -1).astype(np.int32)
    distinct, column_of = np.unique(renamed(suits) if rename else suits, axis=0, return_inverse=True)
    return _Suitings(np.ascontiguousarray(distinct.T), column_of.reshape(-1).astype(np.uint16))


@dataclass(frozen=True)
class _Part:
    """The coups in which the same hands drew a third card, and the ways to suit them."""

    listing: Listing
    suitings: _Suitings

    def __len__(self) -> int:
        return len(self.listing.hands) * len(self.suitings)


class _Piece:
    """The columns of some coups, with each coup repeated once for each arrangement of suits.

    A column is made when it is first read. Each card's column is contiguous, which NumPy is fastest on.
    """

    def __init__(self, bet: Bet, coups: Coups, hands: Array, suitings: _Suitings) -> None:
        self.rules = coups.rules
        self.suits_are_renamed = bet.sees == "suited"
        self.hands = hands
        self.suitings = suitings
        self._bet = bet
        self._coups = coups

    def __len__(self) -> int:
        return len(self._coups) * len(self.suitings)

    def __getattr__(self, name: str) -> Array:
        column = frozen(self._column(name))
        setattr(self, name, column)
        return column

    def _column(self, name: str) -> Array:
        if name in OF_THE_SHOE:
            raise NoExactOddsError(
                f"bet {self._bet.name!r} reads {name}, so it has no exact odds: exact odds cannot depend on "
                "a coup's place in its shoe",
                remedy="Simulate it with simulate(bets=[bet]).",
            )
        hand, _, kind = name.partition("_")
        if kind == "cards":
            return cards_of(getattr(self, f"{hand}_ranks"), getattr(self, f"{hand}_suits"))
        if kind == "suits":
            suits = self.suitings.suits[:3] if hand == "player" else self.suitings.suits[3:]
            return np.tile(suits, len(self._coups)).T
        return np.repeat(getattr(self._coups, name).T, len(self.suitings), axis=-1).T


def _ways_by_payout(bet: Bet, rules: Rules, shoes: Sequence[Draws], detail: _Detail) -> list[Counter[float]]:
    """One attempt at a sweep. It raises `_MoreDetailNeeded` if the bet reads more than `detail` varies."""
    function = function_of(bet)
    counts_by_shoe = [_card_counts(draws, detail) for draws in shoes]
    parts = list(_parts(bet, _possible_coups(bet, shoes, counts_by_shoe, detail), detail))
    ways_by_shoe: list[Counter[float]] = [Counter() for _ in shoes]
    payouts_met = 0
    coups_done = 0
    with Meter(None, sum(map(len, parts)), "coups") as meter:
        for number, piece in enumerate(_pieces(bet, rules, parts)):
            columns_read: set[str] = set()
            payouts = function.payouts(piece, columns_read)
            needed = detail.enough_for(bet, columns_read)
            if needed != detail:
                raise _MoreDetailNeeded(needed)

            by_coup = payouts.reshape(len(piece.hands), -1)
            for ways, counts, draws in zip(ways_by_shoe, counts_by_shoe, shoes, strict=True):
                ways.update(_core.ways_by_payout(piece.hands, by_coup, piece.suitings.column_of, counts, draws.places))

            payouts_met_before = payouts_met
            payouts_met = sum(map(len, ways_by_shoe))
            if not function.in_catalogue and (number % _PIECES_PER_CHECK == 0 or payouts_met > payouts_met_before):
                function.check_pure(piece, payouts)
            if payouts_met > MAX_PAYOUTS:
                raise NoExactOddsError(
                    f"bet {bet.name!r} has more than {MAX_PAYOUTS // len(shoes):,} different payouts",
                    remedy="Round them.",
                )
            coups_done += len(piece)
            meter.show(coups_done)
    return ways_by_shoe


def _card_counts(draws: Draws, detail: _Detail) -> Sequence[int]:
    """The shoe's copies of each of the 52 cards. Unless tens are told apart, each face counts as its suit's ten."""
    counts = draws.shoe.card_counts
    if detail.tens_apart:
        return counts
    first_ten = 36
    tens_and_faces = [sum(counts[first_ten + suit :: 4]) for suit in range(4)]
    return [*counts[:first_ten], *tens_and_faces, *[0] * 12]


def _possible_coups(
    bet: Bet, shoes: Sequence[Draws], counts_by_shoe: Sequence[Sequence[int]], detail: _Detail
) -> Listing:
    """The coups by rank that may occur in some of the shoes. Leaving out the others only saves time."""
    condition = shoes[0].condition
    if bet.sees == "opening" and condition is None:
        listing = every_opening(suited=False)
    else:
        listing = every_coup(13 if detail.tens_apart else 10)
    most_copies = np.max(counts_by_shoe, axis=0).tolist()
    allowed_cards = np.bitwise_or.reduce(np.array([draws.places for draws in shoes], np.int64)).tolist()
    is_possible = _core.ways_by_coup(listing.hands, most_copies, allowed_cards) > 0
    if condition is not None:
        is_possible &= condition
    return listing.only(is_possible)


def _parts(bet: Bet, listing: Listing, detail: _Detail) -> Iterator[_Part]:
    sees_third_cards = bet.sees != "opening"
    is_varied: tuple[bool, ...] = ()
    for suits_matter in detail.player_suits, detail.banker_suits:
        is_varied += (suits_matter, suits_matter, suits_matter and sees_third_cards)

    player_has_third = listing.hands[:, 2] != NO_CARD
    banker_has_third = listing.hands[:, 5] != NO_CARD
    for player_drew, banker_drew in product((False, True), repeat=2):
        is_dealt = (True, True, player_drew, True, True, banker_drew)
        rows = (player_has_third == player_drew) & (banker_has_third == banker_drew)
        yield _Part(listing.only(rows), _suitings(is_dealt, is_varied, bet.sees == "suited"))


def _pieces(bet: Bet, rules: Rules, parts: Sequence[_Part]) -> Iterator[_Piece]:
    for part in parts:
        size = CHUNK // len(part.suitings)
        for number, coups in enumerate(part.listing.chunks(rules, size)):
            hands = part.listing.hands[number * size : (number + 1) * size]
            yield _Piece(bet, coups, hands, part.suitings)
