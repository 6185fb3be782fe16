"""The test "counting": did the stakes rise when the cards that were left favoured the bet?

It is a permutation test. Each shoe is compared with the same coups in other orders that keep every result in its place,
so that a bettor who goes by results, as a Martingale does, would have made the very same stakes.

A bet's gain, here, is its exact expectation on the unseen cards, less its expectation on a full shoe.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from puntobanco._casino.verdict import AuditTest
from puntobanco._game.columns import UnknownError
from puntobanco._game.places import starts_of
from puntobanco._odds.joint import distinct_rows
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._odds.laws.terms import Terms
from puntobanco._odds.payoff import Payoff
from puntobanco._support.arrays import Array, Flags, Floats

from .cards import Cards
from .evidence import z_score
from .ledger import Ledger

# A gain is material if it is this share of the bet's house edge, and at least this share of the stake.
_MATERIAL_SHARE_OF_EDGE = 0.5
_MIN_MATERIAL_GAIN = 0.005
# A raise is large if it is this share of the mean raise, when that mean is weighted by money.
_LARGE_RAISE = 0.25
# About this many reordered shoes are tried in all. Each shoe gets its share of them, within the two limits.
_SHOES_REORDERED = 2000
_MIN_ORDERS = 7
_MAX_ORDERS = 499
# The convolution of the shoes' scores has a grid of this many points.
_CONVOLUTION_POINTS = 2**12


@dataclass(frozen=True)
class _Raises:
    """How one bet's stakes vary, over every coup of the shoes in which they do.

    Attributes:
        payoff: That of the bet.
        lengths: The number of coups in each of those shoes.
        rows: Each coup's row in the records.
        amounts: Each stake, less the least in its shoe. That least is 0 if any coup was sat out.
        heights: The same, on a scale from 0 at the shoe's least stake to 1 at its most.
    """

    payoff: Payoff
    lengths: Array
    rows: Array
    amounts: Floats
    heights: Floats

    def in_shoes(self, is_wanted: Flags) -> "_Raises":
        """`is_wanted` has an entry for each shoe."""
        coups = is_wanted.repeat(self.lengths)
        return _Raises(self.payoff, self.lengths[is_wanted], self.rows[coups], self.amounts[coups], self.heights[coups])


def counting_test(ledger: Ledger, columns: list[int], cards: Cards, shoes: Array) -> AuditTest:
    """Tests the bets in these columns of the ledger, in these shoes.

    The strongest bet gives the result. Its p-value allows, by Bonferroni's rule, for every bet whose stakes vary.
    """
    of_every_bet = [_raises(ledger, column, cards, shoes) for column in columns]
    varied = [raises for raises in of_every_bet if len(raises.rows)]
    if not varied:
        return AuditTest("counting", 0.0, 1.0, "the stakes, which never vary within a shoe")

    tests = []
    for raises in varied:
        material = _material_part(raises, cards)
        if material is not None:
            tests.append(_permutation_test(material, ledger.payoffs, cards))
    if not tests:
        return AuditTest("counting", 0.0, 1.0, "the higher stakes, which gained nothing material")

    strongest = min(tests, key=lambda test: (test.p_value, -test.statistic))
    return strongest._replace(p_value=min(strongest.p_value * len(varied), 1.0))


def shoes_with_raises(ledger: Ledger, columns: list[int], cards: Cards, shoes: Array) -> Array:
    """Returns those of the shoes in which the stake on one of these bets varies."""
    rows = np.concatenate([_raises(ledger, column, cards, shoes).rows for column in columns])
    return np.unique(cards.shoe[rows])


def _raises(ledger: Ledger, column: int, cards: Cards, shoes: Array) -> _Raises:
    stake_on_every_coup = np.zeros(len(cards.shoe))
    stake_on_every_coup[ledger.rows] = ledger.stakes[:, column]
    rows = np.flatnonzero(np.isin(cards.shoe, shoes))
    stakes = stake_on_every_coup[rows]

    lengths = cards.lengths[shoes]
    least = np.minimum.reduceat(stakes, starts_of(lengths))
    spread = np.maximum.reduceat(stakes, starts_of(lengths)) - least
    shoe_varies = spread > 0
    is_kept = shoe_varies.repeat(lengths)

    amounts = (stakes - least.repeat(lengths))[is_kept]
    heights = amounts / spread.repeat(lengths)[is_kept]
    return _Raises(ledger.payoffs[column], lengths[shoe_varies], rows[is_kept], amounts, heights)


# Whether the raises gained enough to matter


def _material_part(raises: _Raises, cards: Cards) -> _Raises | None:
    """Returns the raises to test, if they gained enough: those of every shoe, or else of the shoes with the money.

    Small bets for cover can hide the gain when every shoe counts alike. But a few large bets can gain by chance, so
    their gain is no reason to test the other shoes.
    """
    if _gain_is_material(raises, raises.heights, cards):
        return raises
    highest_by_shoe = np.maximum.reduceat(raises.amounts, starts_of(raises.lengths))
    mean_by_money = np.average(raises.amounts, weights=raises.amounts)
    large = raises.in_shoes(highest_by_shoe >= _LARGE_RAISE * mean_by_money)
    return large if _gain_is_material(large, large.amounts, cards) else None


def _gain_is_material(raises: _Raises, weights: Floats, cards: Cards) -> bool:
    """A superstition, such as a side bet after every natural, can follow the cards a little and gain nothing."""
    is_raised = weights > 0
    gains = cards.gains(raises.payoff, cards.unseen[raises.rows[is_raised]])
    mean_gain = np.average(gains, weights=weights[is_raised])
    house_edge = -float(raises.payoff.off_the_top.mean)
    return bool(mean_gain >= max(_MATERIAL_SHARE_OF_EDGE * house_edge, _MIN_MATERIAL_GAIN))


# The permutation test


def _permutation_test(raises: _Raises, every_payoff: list[Payoff], cards: Cards) -> AuditTest:
    """Scores the true order of each shoe among its other orders, and tests the sum of those scores."""
    # The axes are the coup, the order and the rank. The true order comes first.
    unseen = np.stack([cards.unseen[raises.rows], *_unseen_in_other_orders(raises, every_payoff, cards)], axis=1)
    gains = cards.gains(raises.payoff, unseen)

    ends = raises.lengths.cumsum()[:-1]
    scores = np.array(list(map(_scores_of_orders, np.split(raises.heights, ends), np.split(gains, ends))))
    shoes, orders = scores.shape
    true_scores = scores[:, 0]

    # For a bettor who does not count, the true order is as likely to have any of its shoe's scores.
    possible = Terms.of_rows(scores, 1 / orders)
    p_value = Distribution.of_terms(possible, np.ones(shoes, int)).at_least_as_drawn(true_scores, _CONVOLUTION_POINTS)
    description = f"the stakes on {raises.payoff.bet.name} against its advantage"
    return AuditTest("counting", z_score(true_scores, possible), p_value, description)


def _scores_of_orders(heights: Floats, gains: Floats) -> Floats:
    """Scores how well one shoe's stakes fit each of its orders. `gains` has a row for each coup and a column an order.

    A score is minus the logarithm of the share of orders that fit as well. Two measures of fit are added. The
    correlation with the gains themselves finds a counter who also makes bets for cover, and that with their ranks
    finds one who keeps strictly to a trigger.
    """
    from scipy.stats import rankdata

    gains = gains.round(12)
    orders = gains.shape[1]
    scores = np.zeros(orders)
    for measure in gains, rankdata(gains, axis=0):
        place_from_the_best = rankdata(-_correlations(heights, measure))
        scores -= np.log((place_from_the_best - 0.5) / orders)
    return scores


def _correlations(heights: Floats, columns: Floats) -> Floats:
    """Correlates the heights with each column. The results are rounded, so that floating-point error breaks no tie."""
    heights = heights - heights.mean()
    columns = columns - columns.mean(axis=0)
    scale = np.sqrt(heights @ heights * (columns**2).sum(axis=0))
    return np.asarray(heights @ columns / np.where(scale > 0, scale, np.inf)).round(9)


def _unseen_in_other_orders(raises: _Raises, every_payoff: list[Payoff], cards: Cards) -> list[Array]:
    """Returns the unseen cards before each coup, for each of some random orders. They are the same every time."""
    hands = cards.hands[raises.rows]
    group = _exchangeable_groups(raises, every_payoff, cards).astype(np.uint64)
    places_by_group = group.argsort(kind="stable")
    orders = min(max(_SHOES_REORDERED // len(raises.lengths), _MIN_ORDERS), _MAX_ORDERS)
    generator = np.random.Philox(0)

    unseen = []
    for _ in range(orders):
        # A key has the group in its high half and random bits in its low half, so sorting shuffles each group.
        keys = (group << np.uint64(32)) | (generator.random_raw(len(group)) >> np.uint64(32))
        reordered = np.empty_like(hands)
        reordered[places_by_group] = hands[keys.argsort()]
        unseen.append(cards.unseen_before(reordered, raises.lengths))
    return unseen


def _exchangeable_groups(raises: _Raises, every_payoff: list[Payoff], cards: Cards) -> Array:
    """Groups the coups that may change places: those of one shoe that have the same winner and pay every bet the same.

    A shoe's last two coups stay where they are, since the cut card makes their lengths depend on their places.
    """
    coups = cards.coups[raises.rows]
    place_from_the_end = raises.lengths.cumsum().repeat(raises.lengths) - np.arange(len(coups))
    must_match = [cards.shoe[raises.rows], place_from_the_end.clip(max=3), coups.winner]
    for payoff in every_payoff:
        with suppress(UnknownError):  # The coups that were sat out may lack a suit or a rank that this bet needs.
            must_match.append(payoff.on_coups(coups))
    _, group = distinct_rows(must_match)
    return group
