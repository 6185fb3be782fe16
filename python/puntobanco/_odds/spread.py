"""How widely a bet's payouts spread. An error bar needs that from the odds, since a run can miss a rare prize."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple, Self

import numpy as np

from puntobanco._game.coups import HANDS, Coups
from puntobanco._game.rules import Rules
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._run.deal import deal
from puntobanco._support.arrays import Array
from puntobanco._support.errors import BadValueError
from puntobanco._support.stored_json import field, real

from .bet import UNLISTED, Bet, evaluate, pays_all
from .draws import Draws, composition
from .identity import identity_of
from .listing import CHUNK, every_coup
from .payoff import payoff_of
from .pricing import NoExactOddsError, sweep
from .view import OF_SUITS

_MOST_KURTOSIS = 1e30  # more bets than any run can make
_MOST_REMEMBERED = 256


class Spread(NamedTuple):
    """Of what a stake of one is paid, off the top of a perfect shuffle.

    If the bet has no exact odds, or they would take minutes, the figures are from a sample of coups, and the kurtosis
    is the most that the bet's largest prize allows.
    """

    chance: float  # of a win
    variance: float
    rarest: float  # the chance of the rarest payout
    kurtosis: float  # about how many bets it takes to meet the prizes that make up the variance
    exact: bool = True

    @classmethod
    def of(cls, payouts: Distribution) -> Self:
        return cls(float(payouts.chance), float(payouts.variance), float(payouts.chances.min()), payouts.kurtosis)

    @classmethod
    def read(cls, document: dict[str, Any]) -> Self:
        """Undoes `_asdict`. The first saved results have only three fields, of which `rarest` bounds the kurtosis."""
        chance, variance, rarest = (real(document, name) for name in ("chance", "variance", "rarest"))
        if chance > 1 or not 0 < rarest <= 1:
            raise BadValueError("the odds of its bets cannot be right")
        if "kurtosis" not in document:
            return cls(chance, variance, rarest, 1 / rarest)
        return cls(chance, variance, rarest, real(document, "kurtosis", 0.5), field(document, "exact", bool))


UNKNOWN = Spread(0, 0, 1, _MOST_KURTOSIS, exact=False)  # of a bet that was saved without one

_remembered: dict[tuple[str, Rules], Spread] = {}


def spread_of(bet: Bet, rules: Rules) -> Spread:
    """For a bet that sees suits, this takes a few seconds the first time."""
    if bet.sees not in UNLISTED:
        return Spread.of(payoff_of(bet, rules).off_the_top)
    key = identity_of(bet, rules), rules
    spread = _remembered.get(key) or _work_out(bet, rules)
    if len(_remembered) >= _MOST_REMEMBERED:
        _remembered.clear()
    _remembered[key] = spread
    return spread


def _work_out(bet: Bet, rules: Rules) -> Spread:
    sample, read = deal(64, rules, seed=1), set[str]()
    payouts = evaluate(bet, sample, read)
    reads_both_hands_suits = all(any(name.startswith(hand) for name in read & OF_SUITS) for hand in HANDS)
    if not (bet.sees == "cards" and reads_both_hands_suits):
        with suppress(NoExactOddsError):
            (exact,) = sweep(bet, rules, [Draws(composition(rules, None, None, None), None)])
            return Spread.of(exact)

    sampled = Distribution(*np.unique(payouts, return_counts=True))
    prizes = [payouts, *(paid[[paid.argmin(), paid.argmax()]] for paid in pays_all(bet, _varied_coups(sample)))]
    farthest = float(np.abs(np.concatenate(prizes) - sampled.mean).max())
    kurtosis = farthest**2 / sampled.variance if sampled.variance else _MOST_KURTOSIS
    return Spread.of(sampled)._replace(kurtosis=min(kurtosis, _MOST_KURTOSIS), exact=False)


def _varied_coups(sample: Coups) -> Iterator[Coups]:
    """Where to look for a bet's largest prize: every coup by rank, in each single suit and in some mixtures.

    Each is given the place in its shoe of one of the sample's coups, since a payoff may read that.
    """
    ranks, cells, _ = every_coup()
    places = sample._places
    assert cells is not None
    assert places is not None
    random = np.random.default_rng(1)
    for start in range(0, len(ranks), CHUNK):
        chunk = slice(start, start + CHUNK)
        by_place = np.ascontiguousarray(ranks[chunk].T)  # NumPy is fastest where each card's column is contiguous
        rows = np.asarray(random.integers(len(sample), size=by_place.shape[1]))
        numbers = sample.shoe[rows], sample.coup[rows]
        for suits in _suitings(random, by_place.shape[1]):
            cards = np.maximum(4 * by_place + suits, by_place)  # where no card was drawn, this keeps the mark for none
            yield Coups(sample.rules, cards[:3].T, cards[3:].T, cells[chunk], numbers, None, places._replace(rows=rows))


def _suitings(random: np.random.Generator, coups: int) -> Iterator[Array]:
    """By place and coup: all six cards in each suit, then each hand in a suit of its own, then any suits twice."""
    for suit in range(4):
        yield np.full((6, coups), suit, np.uint8)
    yield random.integers(4, size=(2, coups), dtype=np.uint8).repeat(3, axis=0)
    for _ in range(2):
        yield random.integers(4, size=(6, coups), dtype=np.uint8)
