"""What a report has found, for each bet and for the table. analysis.py works it out.

A cut is the number of cards behind the cut card, so a smaller one is deeper. A take is what an advantage player wins
from the house.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from typing import TypeAlias

from puntobanco._betting.counter import Counter
from puntobanco._betting.results.long_run import Risk
from puntobanco._casino.par_sheet.figures import BetFigures
from puntobanco._game.rules import Rules, cut_range
from puntobanco._odds.bet import Bet
from puntobanco._odds.bet_in_words import bet_in_words
from puntobanco._odds.tags import Tags
from puntobanco._studies.counting.play import Play
from puntobanco._studies.counting.slots import recut
from puntobanco._studies.counting.study import CountStudy
from puntobanco._studies.simulation.result import Result
from puntobanco._support.statistics.estimate import Estimate

from .earnings import MonthBand
from .question import Question
from .total import Total

_USUAL_CUTS = (14, 26, 39, 52, 78, 104)
OWN_CUT = None  # In place of a number of cards, it stands for the rules' own cut, which may be random.

# A function from a cut to how the bettor does at it.
PlayAtCut: TypeAlias = Callable[[int | None], Play]


class Attack(Enum):
    """A way to choose the coups to bet on, from the cards that have been seen."""

    COUNTING = "counting"
    PERFECT_PLAY = "perfect play"


@dataclass(frozen=True)
class WinningCount:
    """A count at its best trigger, which was chosen on other shoes than those that price it."""

    trigger: int
    play_at: PlayAtCut
    counter: Counter
    risk: Risk


@dataclass(frozen=True)
class CountFindings:
    tags: Tags
    study: CountStudy
    winning: WinningCount | None  # None if the count wins at no trigger


@dataclass(frozen=True)
class BetFindings:
    """Whatever cannot be had for this bet is None, or empty."""

    bet: Bet
    exact: BetFigures | None = None
    simulated: Result | None = None  # in place of `exact`
    glimpse_worth: float | None = None  # the win a coup from one unit, staked whenever the first card favours the bet
    effects_of_removal: Sequence[float] = ()
    count: CountFindings | None = None
    perfect_play_at: PlayAtCut | None = None
    month: MonthBand | None = None

    @property
    def name(self) -> str:
        """What the page calls the bet."""
        return bet_in_words(self.bet)

    @property
    def edge(self) -> Estimate:
        """The house edge. Its error is 0 if it is exact."""
        if self.simulated:
            return self.simulated.house_edge(self.bet.name)  # Asking by name spares a second check of the payoff.
        assert self.exact
        return Estimate(float(self.exact.house_edge), 0.0)

    @property
    def winning_count(self) -> WinningCount | None:
        return self.count.winning if self.count else None

    def play(self, attack: Attack, cut: int | None = OWN_CUT) -> Play | None:
        """How the attack does on this bet, or None if it does not apply."""
        if attack is Attack.COUNTING:
            return self.winning_count.play_at(cut) if self.winning_count else None
        return self.perfect_play_at(cut) if self.perfect_play_at else None


@dataclass(frozen=True)
class TrackerFindings:
    bets: Sequence[Bet]  # that the tracker chooses from
    shoes: int
    made_no_bet: bool  # True if it had shoes to track, and found no coup worth a bet
    hourly_win: Estimate  # at each bet's maximum


@dataclass(frozen=True)
class Halving:
    """The cut at which an attack takes half as much an hour."""

    attack: Attack
    cut: int | None  # None if no cut is enough
    coups_kept: float  # as a share of a shoe's coups at the rules' own cut


@dataclass(frozen=True)
class Findings:
    question: Question
    bets: Sequence[BetFindings]
    team: Risk | None  # of all the counts that win, played from one bankroll
    sd_of_all: float | None  # in money, of the minimum stake on every bet, on one coup
    month_of_all: MonthBand | None
    trackers: Sequence[TrackerFindings]  # on these bets, and then on the main ones. Empty if shoes are independent.
    halving: Halving | None = None  # None if no take was measured well enough to halve

    @property
    def cuts_shown(self) -> list[int]:
        wanted = {*cut_range(self.question.rules), *_USUAL_CUTS}
        if self.halving and self.halving.cut is not None:
            wanted.add(self.halving.cut)
        return [cut for cut in possible_cuts(self.question.rules_at_deepest_cut) if cut in wanted]

    @property
    def has_perfect_play(self) -> bool:
        return any(each.perfect_play_at for each in self.bets)

    @property
    def glimpse_worth(self) -> float | None:
        """The win a coup from one unit on every bet that the first card favours."""
        wins = [each.glimpse_worth for each in self.bets if each.glimpse_worth is not None]
        return sum(wins) if wins else None

    def hourly_glimpse(self, bets: Sequence[BetFindings]) -> float | None:
        """The same for these bets, in money an hour at each one's maximum."""
        wins = [
            each.glimpse_worth * self.question.staked_an_hour(self.question.limits[each.bet].maximum)
            for each in bets
            if each.glimpse_worth is not None
        ]
        return sum(wins) if wins else None

    def plays(self, attack: Attack, cut: int | None = OWN_CUT) -> list[Play]:
        """One for each bet to which the attack applies."""
        plays = [each.play(attack, cut) for each in self.bets]
        return [play for play in plays if play is not None]

    def hourly_take(self, attack: Attack, cut: int | None = OWN_CUT) -> Total:
        """What the attack takes an hour, from the bets that it made at all."""
        wins = []
        for each in self.bets:
            play = each.play(attack, cut)
            if play is not None and play.bets:
                wins.append(self.question.hourly_win(each.bet, play))
        return Total.of(wins)

    def earnings(self, coups: Fraction | int, at_the_maximum: bool = False) -> Total:
        """What the house expects to earn in this many coups, with every bet at its minimum or else at its maximum."""
        wins = []
        for each in self.bets:
            limits = self.question.limits[each.bet]
            stake = limits.maximum if at_the_maximum else limits.minimum
            wins.append(each.edge * float(stake * coups))
        return Total.of(wins)


def possible_cuts(rules: Rules) -> range:
    """The cuts at which a run under these rules can be read: from its own, to the shallowest that leaves a coup."""

    def is_too_shallow(cut: int) -> bool:
        try:
            recut(rules, cut)
        except ValueError:
            return True
        return False

    deepest = cut_range(rules)[0]
    cards_in_shoe = 52 * rules.decks
    return range(deepest, first_cut_where(is_too_shallow, range(deepest, cards_in_shoe + 1)))


def first_cut_where(holds: Callable[[int], bool], cuts: range) -> int:
    """A binary search, for a condition that goes on holding once it starts to. It is `cuts.stop` if none holds."""
    return cuts.start + bisect_left(cuts, True, key=holds)
