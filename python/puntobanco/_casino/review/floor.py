"""A file of wagers that is ready to review, and the steps that review one bettor in it."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from puntobanco._casino.verdict import as_significance, level_of_each
from puntobanco._game.rules import RulesLike, as_rules, require_independent_shoes
from puntobanco._odds.joint import distinct_rows
from puntobanco._odds.laws.convolution import Effort
from puntobanco._odds.laws.distribution import Distribution, SumOfTerms
from puntobanco._odds.laws.tails import FULL_EFFORT
from puntobanco._odds.laws.terms import Terms
from puntobanco._odds.payoff import Payoff
from puntobanco._records.history import Records, shoe_of
from puntobanco._support.arrays import Flags, Floats
from puntobanco._support.text import counted

from .assessment import Details
from .card_tests import CARD_TESTS, card_findings
from .cards import Cards
from .house_habits import refuse_habits_of_the_house
from .ledger import Ledger
from .payments import count_unchecked_wagers, find_mispayments
from .review import Review
from .running_win import CoupOdds, RunningWin
from .settlement import SettledWagers, settle
from .ties import odds_as_recorded
from .winnings import Wins, detectable_win, why_luck_misleads, winnings_tests, wins_of

# The convolution that gives `luck` has a grid of this many points.
_LUCK_POINTS = 2**18
# The win from many coups at many different stakes has a smooth distribution. A coarser convolution then gives its
# chances to about a part in a thousand, and makes a floor of such bettors several times quicker to review.
_TERMS_FOR_SMOOTH = 20
_COUPS_FOR_SMOOTH = 200
_EFFORT_IF_SMOOTH = Effort(points=2**15, work=2 * 10**6, tolerance=1e-3)


class Floor:
    """What the reviews of one file share: its settled wagers, the odds of its bets, and its cards.

    Attributes:
        wagers: Those of the file's wagers that were chosen for review.
    """

    def __init__(
        self,
        records: Records,
        is_chosen: Flags,
        rules: RulesLike,
        bets: Mapping[str, object] | None,
        significance: object,
    ) -> None:
        """`is_chosen` has an entry for each wager in the records. The last three are the user's arguments."""
        self._records = records
        self._rules = as_rules(records.rules if rules is None else rules)
        self._significance = as_significance(significance)
        require_independent_shoes(self._rules, "A review", "Use backtest to see what a betting system wins on them.")

        self.wagers = settle(records, is_chosen, self._rules, bets)
        refuse_habits_of_the_house(records, self.wagers, self._rules, bets)
        self._odds = odds_as_recorded(records, self.wagers, self._rules)
        self._cards = None if records.coups is None else Cards(records, self._rules, self._odds.ties_kept)

    def review(self, wagers: SettledWagers, bettor: str | None, bettors_reviewed: int) -> Review:
        """Reviews one bettor's wagers. The verdict is corrected for the number of bettors who are reviewed."""
        ledger = Ledger.of(wagers, self._odds)
        wins, wins_by_bet = wins_of(ledger)

        tests = winnings_tests(wins, wins_by_bet, self._significance)
        # It is not yet known which tests of the cards the records can bear, so their level allows for all of them.
        most_comparisons = (len(tests) + len(CARD_TESTS)) * bettors_reviewed
        by_cards = card_findings(ledger, self._cards, level_of_each(self._significance, most_comparisons))
        tests += by_cards.tests
        level = level_of_each(self._significance, len(tests) * bettors_reviewed)

        untested = dict(by_cards.untested)
        reviewed = int(np.count_nonzero(wagers.is_reviewed))
        unchecked = count_unchecked_wagers(wagers)
        if unchecked:
            reason = "some amounts paid are blank, or are also for a bet that is left out"
            untested[f"what was paid on {counted(unchecked, 'wager')}"] = reason

        coup_odds = _coup_odds(ledger, wins.possible)
        total_win = _distribution_of_the_total(coup_odds)
        why_no_luck = why_luck_misleads(wins, wins_by_bet)
        staked = _sum_of_money(ledger.stakes.ravel())
        details = Details(
            bettor=bettor,
            bettors_reviewed=bettors_reviewed,
            mispayments=tuple(find_mispayments(wagers, self._records)),
            payments_were_checked=wagers.paid is not None and unchecked < reviewed,
            ties_are_recorded=bool(ledger.ties_kept.all()),
            why_no_luck=why_no_luck,
            running_win=RunningWin.of(wins.won, wins.possible, coup_odds),
        )
        return Review(
            staked=staked,
            won=_sum_of_money(wins.won),
            theoretical=total_win.mean,
            sd=total_win.std,
            luck=None if why_no_luck else total_win.at_least_as_drawn(wins.won, _LUCK_POINTS),
            edge=_real_edge(total_win.mean, by_cards.gains, staked),
            by_bet=list(map(_figures_of_bet, ledger.payoffs, wins_by_bet or [wins], by_cards.gains)),
            tests=tests,
            significance=self._significance,
            detectable_edge=detectable_win(wins.possible, level) / staked,
            untested=untested,
            wagers=reviewed,
            coups=len(ledger.rows),
            shoes=len(np.unique(shoe_of(self._records, ledger.rows))),
            rules=self._rules,
            notes=self._records.notes,
            _details=details,
        )


def _coup_odds(ledger: Ledger, possible: Terms) -> CoupOdds:
    """Keeps one term for all the coups that have the same stakes and the same odds."""
    examples, group_of_coup = distinct_rows([*ledger.stakes.T, ledger.ties_kept])
    # The terms stay in the order of their coups, so a group's term is the rank of its example.
    # Sorting twice gives those ranks.
    term_of_group = examples.argsort().argsort()
    return CoupOdds(possible.only(np.sort(examples)), term_of_group[group_of_coup])


def _distribution_of_the_total(odds: CoupOdds) -> SumOfTerms:
    coups_by_term = np.bincount(odds.term_of_coup)
    is_smooth = len(coups_by_term) >= _TERMS_FOR_SMOOTH and len(odds.term_of_coup) >= _COUPS_FOR_SMOOTH
    return Distribution.of_terms(odds.terms, coups_by_term, _EFFORT_IF_SMOOTH if is_smooth else FULL_EFFORT)


def _figures_of_bet(payoff: Payoff, wins: Wins, gain: float | None) -> dict[str, Any]:
    """Returns one entry of `Review.by_bet`."""
    staked = _sum_of_money(wins.staked)
    theoretical = math.fsum(wins.possible.mean)
    return {
        "bet": payoff.bet.name,
        "coups": len(wins.staked),
        "staked": staked,
        "won": _sum_of_money(wins.won),
        "theoretical": theoretical,
        "edge": _real_edge(theoretical, [gain], staked),
    }


def _real_edge(theoretical: float, gains: list[float | None], staked: float) -> float | None:
    """Adds what the cards were worth to each bet. The edge is unknown if any of those gains is."""
    known_gains = [gain for gain in gains if gain is not None]
    if len(known_gains) < len(gains):
        return None
    return (theoretical + sum(known_gains)) / staked


def _sum_of_money(amounts: Floats) -> float:
    """Rounds the sum to fourteen digits of all that changed hands, so that 0.1 and 0.2 make 0.3."""
    size = np.abs(amounts).sum()
    if not size:
        return 0.0
    decimals = 14 - math.ceil(math.log10(size))
    return round(math.fsum(amounts), decimals) + 0.0  # Adding zero turns −0.0 into 0.0.
