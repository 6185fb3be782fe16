"""Exact odds for the next coup of any shoe, and a bet's expectation on many shoes at once."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .. import _core
from .._game.cards import CardsLike
from .._game.outcomes import SHAPE, WINNER_NAMES
from .._game.rules import Rules, RulesLike, as_rules, describe
from .._running.run import local_workers, plan_run
from .._support.arrays import Array, Floats, Ints, frozen, whole_numbers
from .._support.display import Grid, Tabulated
from .._support.public import public
from .bet import Bet
from .catalogue import BetLike, as_bet
from .composition import composition
from .payoff import Distribution, Payoff, by_rank, payoff_of


@public
class PaytableRow(NamedTuple):
    """One payout of a bet, its probability, and their product."""

    payout: Fraction
    probability: Fraction
    expected_return: Fraction


@public
class Odds(Tabulated):
    """The exact odds of the next coup. `exact` makes them.

    Attributes:
        ways: The ordered six-card draws that give each outcome: read-only int64, shaped like a tally.
        total: Their sum.
        counts: The cards left of each rank, ace to king.
    """

    rules: Rules
    counts: tuple[int, ...]
    ways: Ints
    total: int

    def __init__(self, rules: Rules, _ranks: tuple[int, ...], _cards: tuple[int, ...] | None) -> None:
        self.rules, self.counts, self._cards = rules, _ranks, _cards
        self.ways = frozen(_core.exact_ways(_ranks).reshape(SHAPE))
        self.total = math.perm(sum(_ranks), 6)

    def probability(self, bet: BetLike) -> Fraction:
        """How often the bet wins something."""
        return self._distribution(bet).chance

    def house_edge(self, bet: BetLike) -> Fraction:
        """The expected loss per unit staked, pushes counted."""
        return -self._distribution(bet).mean

    def std(self, bet: BetLike) -> float:
        """The standard deviation of one unit's net win on one coup."""
        return math.sqrt(self._distribution(bet).variance)

    def paytable(self, bet: BetLike) -> list[PaytableRow]:
        """Each payout that can occur, highest first. The returns add up to minus the house edge."""
        chances = ((pay, Fraction(ways, self.total)) for pay, ways in reversed(self._distribution(bet).ways.items()))
        return [PaytableRow(payout, chance, payout * chance) for payout, chance in chances]

    def effects_of_removal(self, bet: BetLike) -> tuple[float, ...]:
        """The change in the bettor's expectation when one card is removed, for each rank from ace to king.

        It is NaN for a rank with no card left. For a bet that reads suits it is the mean over the rank's cards.
        """
        if sum(self.counts) < 7:
            raise ValueError("effects of removal need seven cards, so that six are left, and this shoe has six")
        payoff, counts = self._payoff(bet)
        before, effects = payoff.distribution(counts).mean, [Fraction()] * 13
        for kind, copies in enumerate(counts):
            if copies:
                after = payoff.distribution([count - (other == kind) for other, count in enumerate(counts)]).mean
                effects[kind * 13 // len(counts)] += copies * (after - before)
        return tuple(
            float(effect / left) if left else math.nan for effect, left in zip(effects, self.counts, strict=True)
        )

    def _payoff(self, bet: BetLike) -> tuple[Payoff, Sequence[int]]:
        """With this shoe's counts in the form that it takes."""
        if (payoff := payoff_of(bet := as_bet(bet), self.rules)).domain != "suited opening":
            return payoff, self.counts
        if self._cards is None:
            raise ValueError(
                f"bet {bet.name!r} needs suits, and some of this shoe's are unknown. "
                'Name each card with its suit, as in "5h 5s Kd", or give 52 counts.'
            )
        return payoff, self._cards

    def _distribution(self, bet: BetLike) -> Distribution:
        payoff, counts = self._payoff(bet)
        return payoff.of_tally(self.ways) if payoff.domain == "outcome" else payoff.distribution(counts)

    def _summary(self, bet: BetLike) -> tuple[Fraction, Fraction, float]:
        """The probability, the edge and the standard deviation, from one enumeration."""
        found = self._distribution(bet)
        return found.chance, -found.mean, math.sqrt(found.variance)

    def __reduce__(self) -> tuple[object, ...]:
        return Odds, (self.rules, self.counts, self._cards)

    def __repr__(self) -> str:
        return f"<Odds: {sum(self.counts)} cards left under the rules {describe(self.rules)}>"

    def _grid(self, bets: Sequence[BetLike] = WINNER_NAMES) -> Grid:
        summaries = ((bet.name, *self._summary(bet)) for bet in map(as_bet, bets))
        rows = [[name, f"{float(wins):.4%}", f"{float(edge):.4%}", f"{std:.4f}"] for name, wins, edge, std in summaries]
        return Grid([self._caption()], ["Bet", "Wins", "House edge", "SD"], rows)

    def _paytable_grid(self, bet: Bet) -> Grid:
        rows = [
            [f"{float(row.payout):g}", f"{float(row.probability):.8f}", f"{float(row.expected_return):+.8f}"]
            for row in self.paytable(bet)
        ]
        return Grid(
            [],
            ["Pays", "Probability", "Return"],
            [*rows, ["Total", f"{1:.8f}", f"{float(-self.house_edge(bet)):+.8f}"]],
        )

    def _caption(self) -> str:
        unshuffled = " These odds rest on a perfect shuffle, not on that procedure." * bool(self.rules.shuffle)
        return f"Exact odds from {sum(self.counts)} cards. Rules: {describe(self.rules)}.{unshuffled}"


def exact(
    rules: RulesLike = None,
    *,
    removed: CardsLike | None = None,
    remaining: CardsLike | None = None,
    counts: Sequence[int] | Array | None = None,
) -> Odds:
    """The exact odds of the next coup: from a full shoe, or from what is left of one.

    Args:
        removed: The cards that have gone, as text such as "5 5 K" or as codes.
        remaining: The cards that are left, in the same way.
        counts: The cards that are left, as 13 numbers by rank or 52 by card.
    """
    rules = as_rules(rules)
    return Odds(rules, *composition(rules, removed, remaining, counts))


@lru_cache(maxsize=16)
def off_the_top(rules: Rules) -> Odds:
    return exact(rules)


def expectation(
    bet: BetLike, counts: object, rules: RulesLike = None, *, threads: int | None = None, engine: str = "auto"
) -> Floats:
    """The bettor's expected win per unit staked, for each row of an (n, 13) array of the ranks left."""
    bet = as_bet(bet)
    run = plan_run(1, rules, 0, 0, threads, engine)
    rules = run.shoes.rules
    given = whole_numbers("counts", counts, 0, 624)
    if given.ndim != 2 or given.shape[1] != 13:
        raise ValueError(f"counts must have the shape (n, 13), a row of ranks for each shoe, not {given.shape}")
    if given.max(initial=0) > 4 * rules.decks:
        row = int(given.max(axis=1).argmax())
        raise ValueError(
            f"counts[{row}] has {given.max()} of one rank, but a shoe with decks={rules.decks} "
            f"holds only {4 * rules.decks}"
        )
    rows = np.require(given, np.int64, ["C", "A"])
    cards = rows @ np.ones(13, np.int64)
    if cards.min(initial=6) < 6:
        raise ValueError(f"counts[{cards.argmin()}] leaves {cards.min()} cards, and no coup starts with fewer than six")

    payoff, workers = by_rank(bet, rules), local_workers(run.engine, run.threads)
    values: Floats = workers.backend.expectations(payoff.polynomial(workers.backend), rows, workers)
    return values / float(payoff.scale)
