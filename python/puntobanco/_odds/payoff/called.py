"""The payoff of a bet that sees "suited" or "cards". It has too many coups to list, so it is called when needed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from puntobanco._game.columns import HANDS
from puntobanco._game.coups import Coups, places_of
from puntobanco._game.rules import Rules
from puntobanco._odds.bet import UNLISTED, evaluate, payoff_function, pays_all
from puntobanco._odds.draws import Draws
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._odds.listing import CHUNK, every_coup
from puntobanco._odds.spread import MAX_KURTOSIS, Spread
from puntobanco._odds.view import reads_suits_of
from puntobanco._run.deal import deal
from puntobanco._support.arrays import Array, Floats
from puntobanco._support.identity.identify import identify

from .interface import NoExactOddsError, Payoff

_MAX_REMEMBERED = 256
_remembered_spreads: dict[tuple[str, Rules], Spread] = {}  # by the bet's identity and the rules


class CalledPayoff(Payoff):
    """Its exact odds take a sweep, and it is known by its code: see `_support.identity`."""

    @property
    def odds_may_take_minutes(self) -> bool:
        return self.bet.sees == "cards"

    @property
    def is_known_by_code(self) -> bool:
        return True

    def distributions(self, shoes: Sequence[Draws]) -> list[Distribution]:
        from .sweep import sweep  # which a simulation of the catalogue does not need

        return sweep(self.bet, self.rules, shoes)

    @cached_property
    def identity(self) -> str:
        return f"{self.bet.sees}:{identify(payoff_function(self.bet))}"

    @property
    def digest(self) -> str:
        return self.bet.sees

    @cached_property
    def spread(self) -> Spread:
        """This takes a few seconds the first time that a bet's code is met."""
        key = self.identity, self.rules
        spread = _remembered_spreads.get(key) or self._work_out_spread()
        if len(_remembered_spreads) >= _MAX_REMEMBERED:
            _remembered_spreads.clear()
        _remembered_spreads[key] = spread
        return spread

    def _work_out_spread(self) -> Spread:
        """From the exact odds, unless there are none or they would take minutes."""
        sample = deal(64, self.rules, seed=1)
        columns_read: set[str] = set()
        payouts = evaluate(self.bet, sample, columns_read)
        takes_minutes = self.odds_may_take_minutes and all(reads_suits_of(hand, columns_read) for hand in HANDS)
        if not takes_minutes:
            with suppress(NoExactOddsError):
                return Spread.of(self.off_the_top)
        return self._sampled_spread(sample, payouts)

    def _sampled_spread(self, sample: Coups, payouts: Floats) -> Spread:
        """The sample's own figures, but for the kurtosis. That is the most that the bet's largest prize allows."""
        sampled = Distribution(*np.unique(payouts, return_counts=True))
        farthest = float(np.abs(payouts - sampled.mean).max())
        for paid in pays_all(self.bet, _varied_coups(sample)):
            farthest = max(farthest, float(paid.max() - sampled.mean), float(sampled.mean - paid.min()))
        kurtosis = farthest**2 / sampled.variance if sampled.variance else MAX_KURTOSIS
        return Spread.of(sampled)._replace(kurtosis=min(kurtosis, MAX_KURTOSIS), exact=False)


def without_code(identity: str) -> str:
    """What is left of a stored identity when a bet's code is ignored, since one bet can be written in many ways."""
    sees = identity.partition(":")[0]
    return sees if sees in UNLISTED else identity


def _varied_coups(sample: Coups) -> Iterator[Coups]:
    """Where to look for a bet's largest prize: every coup by rank, in each single suit and in some mixtures.

    Each is given the place in its shoe of one of the sample's coups, since a payoff may read that.
    """
    ranks, cells, _ = every_coup()
    places = places_of(sample)
    assert cells is not None
    assert places is not None
    random = np.random.default_rng(1)
    for start in range(0, len(ranks), CHUNK):
        chunk = slice(start, start + CHUNK)
        by_place = np.ascontiguousarray(ranks[chunk].T)  # NumPy is fastest where each card's column is contiguous
        rows = np.asarray(random.integers(len(sample), size=by_place.shape[1]))
        numbers = sample.shoe[rows], sample.coup[rows]
        for suits in _varied_suits(random, by_place.shape[1]):
            cards = np.maximum(4 * by_place + suits, by_place)  # where no card was drawn, this keeps the mark for none
            yield Coups(sample.rules, cards[:3].T, cards[3:].T, cells[chunk], numbers, None, places._replace(rows=rows))


def _varied_suits(random: "np.random.Generator", coups: int) -> Iterator[Array]:
    """By place and coup: all six cards in each suit, then each hand in a suit of its own, then any suits twice."""
    for suit in range(4):
        yield np.full((6, coups), suit, np.uint8)
    yield random.integers(4, size=(2, coups), dtype=np.uint8).repeat(3, axis=0)
    for _ in range(2):
        yield random.integers(4, size=(6, coups), dtype=np.uint8)
