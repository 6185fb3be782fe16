"""The test of counting: did the stakes rise when the cards that were left favoured the bet?

It is a permutation test. Each shoe is compared with the same coups in other orders that keep every result in its place,
so that a bettor who goes by results, as a Martingale does, would have made the very same stakes.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from puntobanco._casino.verdict import AuditTest
from puntobanco._game.coups import UnknownError, starts_of
from puntobanco._odds.bet import Bet
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._odds.laws.terms import Terms
from puntobanco._odds.payoff import payoff_of
from puntobanco._support.arrays import Array, Floats

from .cards import Cards
from .evidence import z_score
from .joint import distinct
from .ledger import Ledger

# A gain is material if it is this share of the bet's house edge, and at least so much of the stake.
_MATERIAL_SHARE, _LEAST_MATERIAL = 0.5, 0.005
_LARGE_RAISE = 0.25  # as a share of the mean raise, when that is weighted by money
_SHOES_REORDERED = 2000  # about, in all. Each shoe gets its share of them, within the limits below
_FEWEST_ORDERS, _MOST_ORDERS = 7, 499
_POINTS = 2**12


class _Raises(NamedTuple):
    """How one bet's stakes vary, over every coup of the shoes in which they do."""

    bet: Bet
    rows: Array  # the coups' places in the records
    lengths: Array  # of those shoes
    amounts: Floats  # above the shoe's least stake
    heights: Floats  # from 0 at the shoe's least stake, which is 0 if a coup was sat out, to 1 at its most


def counting_test(ledger: Ledger, columns: list[int], cards: Cards, shoes: Array) -> AuditTest:
    """Of the bets in these `columns` of the ledger, in these `shoes`."""
    every = (_raises(ledger, column, cards, shoes) for column in columns)
    varied = [raises for raises in every if len(raises.rows)]
    if not varied:
        return AuditTest("counting", 0.0, 1.0, "the stakes, which never vary within a shoe")
    material = [part for raises in varied if (part := _material_part(raises, cards)) is not None]
    if not material:
        return AuditTest("counting", 0.0, 1.0, "the higher stakes, which gained nothing material")
    tests = (_against_other_orders(raises, ledger.bets, cards) for raises in material)
    strongest = min(tests, key=lambda test: (test.p_value, -test.statistic))
    return strongest._replace(p_value=min(strongest.p_value * len(varied), 1.0))


def shoes_with_raises(ledger: Ledger, columns: list[int], cards: Cards, shoes: Array) -> Array:
    """Those of these shoes in which the stake on one of these bets varies."""
    rows = np.concatenate([_raises(ledger, column, cards, shoes).rows for column in columns])
    return np.unique(cards.shoe[rows])


def _raises(ledger: Ledger, column: int, cards: Cards, shoes: Array) -> _Raises:
    every_stake = np.zeros(len(cards.shoe))
    every_stake[ledger.rows] = ledger.stakes[:, column]
    rows, lengths = np.flatnonzero(np.isin(cards.shoe, shoes)), cards.lengths[shoes]
    stakes = every_stake[rows]
    least = np.minimum.reduceat(stakes, starts_of(lengths))
    spread = np.maximum.reduceat(stakes, starts_of(lengths)) - least
    varies = (spread > 0).repeat(lengths)
    amounts = (stakes - least.repeat(lengths))[varies]
    heights = amounts / spread.repeat(lengths)[varies]
    return _Raises(ledger.bets[column], rows[varies], lengths[spread > 0], amounts, heights)


def _material_part(raises: _Raises, cards: Cards) -> _Raises | None:
    """The raises to test, if they gained enough: those of every shoe, or else those of the shoes with the money.

    Small bets for cover can hide the gain when every shoe counts alike. But a few large bets can gain by chance, so
    their gain is no reason to test the other shoes.
    """
    if _gain_is_material(raises, raises.heights, cards):
        return raises
    highest = np.maximum.reduceat(raises.amounts, starts_of(raises.lengths))
    is_large = highest >= _LARGE_RAISE * np.average(raises.amounts, weights=raises.amounts)
    kept = is_large.repeat(raises.lengths)
    large = _Raises(raises.bet, raises.rows[kept], raises.lengths[is_large], raises.amounts[kept], raises.heights[kept])
    return large if _gain_is_material(large, large.amounts, cards) else None


def _gain_is_material(raises: _Raises, weights: Floats, cards: Cards) -> bool:
    """A superstition, such as a side bet after every natural, can follow the cards a little and gain nothing."""
    raised = weights > 0
    gain = np.average(cards.gains(raises.bet, cards.unseen[raises.rows[raised]]), weights=weights[raised])
    house_edge = -float(payoff_of(raises.bet, cards.rules).off_the_top.mean)
    return bool(gain >= max(_MATERIAL_SHARE * house_edge, _LEAST_MATERIAL))


def _against_other_orders(raises: _Raises, bets: list[Bet], cards: Cards) -> AuditTest:
    unseen = np.stack([cards.unseen[raises.rows], *_unseen_in_other_orders(raises, bets, cards)], axis=1)
    ends = raises.lengths.cumsum()[:-1]
    by_shoe = zip(np.split(raises.heights, ends), np.split(cards.gains(raises.bet, unseen), ends), strict=True)
    scores = np.array([_scores(heights, gains) for heights, gains in by_shoe])  # the true order's is the first of a row

    possible = Terms.of_rows(scores, 1 / scores.shape[1])
    chance = Distribution.of_terms(possible, np.ones(len(scores), int)).at_least_as_drawn(scores[:, 0], _POINTS)
    description = f"the stakes on {raises.bet.name} against its advantage"
    return AuditTest("counting", z_score(scores[:, 0], possible), chance, description)


def _scores(heights: Floats, gains: Floats) -> Floats:
    """For each order of one shoe, a column of `gains`: minus the logarithm of the share of orders that fit as well.

    The fit is measured twice. The correlation with the advantage itself finds a counter who also makes bets for cover,
    and that with its ranks finds one who keeps strictly to a trigger.
    """
    from scipy.stats import rankdata

    gains, scores = gains.round(12), np.zeros(gains.shape[1])
    for advantage in gains, rankdata(gains, axis=0):
        place_from_the_best = rankdata(-_correlations(heights, advantage))
        scores -= np.log((place_from_the_best - 0.5) / len(scores))
    return scores


def _correlations(heights: Floats, columns: Floats) -> Floats:
    """They are rounded, so that equal ones are equal."""
    heights, columns = heights - heights.mean(), columns - columns.mean(axis=0)
    scale = np.sqrt(heights @ heights * (columns**2).sum(axis=0))
    return np.asarray(heights @ columns / np.where(scale > 0, scale, np.inf)).round(9)


def _unseen_in_other_orders(raises: _Raises, bets: list[Bet], cards: Cards) -> list[Array]:
    """Coups change places only within a shoe, and with those that have the same winner and pay every bet the same.

    The last two stay where they are, since the cut card makes their lengths depend on their places.
    """
    coups, hands, lengths = cards.coups[raises.rows], cards.hands[raises.rows], raises.lengths
    from_the_end = lengths.cumsum().repeat(lengths) - np.arange(len(hands))
    results = [cards.shoe[raises.rows], from_the_end.clip(max=3), coups.winner]
    for bet in bets:
        with suppress(UnknownError):
            results.append(bet.pays(coups))
    kind = distinct(results)[1].astype(np.uint64)

    places, random, unseen = kind.argsort(kind="stable"), np.random.Philox(0), []
    for _ in range(min(max(_SHOES_REORDERED // len(lengths), _FEWEST_ORDERS), _MOST_ORDERS)):
        by_kind_then_at_random = kind << np.uint64(32) | random.random_raw(len(kind)) >> np.uint64(32)
        reordered = np.empty_like(hands)
        reordered[places] = hands[by_kind_then_at_random.argsort()]
        unseen.append(cards.unseen_before(reordered, lengths))
    return unseen
