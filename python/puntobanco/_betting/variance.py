"""The variance that a system's bets imply, by their odds off the top. Error bars rest on it."""

import math
from collections import defaultdict

from puntobanco._betting.results.prizes import Prizes
from puntobanco._odds.bet import Bet
from puntobanco._odds.joint import covariance
from puntobanco._odds.payoff import Payoffs

from .design import ClassDesign, CounterDesign, ProgressionDesign, StrategyDesign
from .lineup import Lineup
from .python_loop import Played


def covariance_of(bet: Bet, other: Bet, payoffs: Payoffs) -> float:
    """Two different bets are taken as independent unless a tally prices both, since their joint law is slow."""
    if bet == other:
        return payoffs[bet].spread.variance
    if payoffs[bet].is_priced_by_tally and payoffs[other].is_priced_by_tally:
        return covariance(payoffs[bet], payoffs[other])
    return 0


class ImpliedVariance:
    """Works it out for the Python loop's coups.

    Attributes:
        bets_made: All that it has been given. A user's class names none beforehand.
    """

    def __init__(self, payoffs: Payoffs) -> None:
        self._payoffs = payoffs
        self.bets_made: set[Bet] = set()

    def of(self, played: list[Played]) -> float:
        """That of each coup's win, summed."""
        bets: dict[int, Bet] = {}  # by id, which is quicker to look up than a bet's hash
        products: dict[tuple[int, int], float] = defaultdict(float)
        for coup in played:
            for wager in coup.wagers:
                key = id(wager.bet)
                taken = float(wager.taken)
                bets[key] = wager.bet
                for other in coup.wagers:
                    if other is wager:
                        products[key, key] += taken * taken
                    else:
                        products[key, id(other.bet)] += taken * float(other.taken)
        self.bets_made.update(bets.values())

        variance = 0.0
        for (one, another), product in products.items():
            variance += product * covariance_of(bets[one], bets[another], self._payoffs)
        return variance

    def added_to(self, prizes: Prizes) -> Prizes:
        """The prizes, with those of the bets that were made."""
        return prizes.including(self._payoffs[bet].spread for bet in self.bets_made)


def prizes_of(lineup: Lineup) -> Prizes:
    """Those of the bets that the systems name. Only a built-in progression is sure to know nothing of the cards."""
    payoffs = [lineup.payoffs[bet] for bet in lineup.staked_bets]
    is_blind = all(isinstance(design, ProgressionDesign) for design in lineup.designs)
    covariances_are_known = len(payoffs) == 1 or all(payoff.is_priced_by_tally for payoff in payoffs)
    prizes = Prizes(None, is_blind and covariances_are_known, _variance_of_the_top_stake(lineup))
    return prizes.including(payoff.spread for payoff in payoffs)


def _variance_of_the_top_stake(lineup: Lineup) -> float | None:
    top = 0.0
    for design in lineup.designs:
        if isinstance(design, StrategyDesign | ClassDesign):
            return None
        if isinstance(design, CounterDesign):
            stake = min(float(max(design.stakes)), lineup.terms.most_stake or math.inf)
            top = max(top, float(stake**2 * lineup.payoffs[design.bet].spread.variance))
    return top
