"""The figures of a report: each bet's, and the table's."""

import operator
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, reduce
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._betting.counter import Counter
from .._betting.risk import Risk, risk
from .._counting.count import CountStudy, count
from .._counting.perfect import PerfectPlay, perfect_play
from .._counting.play import Play, recut
from .._game.rules import Rules, cut_range
from .._glimpses.known import KnownCards, known_cards
from .._odds.bet import UNLISTED, Bet
from .._odds.exact import off_the_top
from .._odds.par_sheet import Par, par_of
from .._odds.payoff import payoff_of
from .._odds.pricing import NoExactOddsError
from .._odds.tags import Tags, tags_for
from .._simulation.simulate import Result, simulate
from .._support.estimate import Estimate

_USUAL_CUTS = (14, 26, 39, 52, 78, 104)
_MOST_PAYOUTS = 10_000  # of a bet that is counted
_WORTH_A_SEAT = 0.01  # of the best counter's win, to be in the team
_CLEAR, _PRECISE = 3, 5  # standard errors above 0: for a win to be believed, and for half of it to be found


class Brief(NamedTuple):
    """What was asked for."""

    rules: Rules
    least: Fraction
    most: Fraction
    pace: Fraction  # coups an hour
    shoes: int
    level: int
    run: dict[str, Any]  # the run keywords

    @property
    def deepest(self) -> Rules:
        """A random cut cannot be cut again, so then the figures by depth need a run of their own."""
        return replace(self.rules, cut_card=cut_range(self.rules)[0])

    @property
    def fewer(self) -> int:
        """Shoes for a study that adds up expectations, which vary far less than results."""
        return max(self.shoes // 200, min(self.shoes, 1000))

    def hourly(self, play: Play) -> Estimate:
        """At the table's most."""
        scale = float(self.most * self.pace / 100)
        return Estimate(scale * play.win_per_100.value, scale * play.win_per_100.standard_error)


# Reading a study takes a while, so each cut is read once. None stands for the rules' own cut.
ByCut: TypeAlias = Callable[[int | None], Play]


class Counted(NamedTuple):
    tags: Tags
    study: CountStudy
    at: ByCut  # at the best trigger
    counter: Counter
    risk: Risk | None  # None if no trigger won

    @property
    def wins_clearly(self) -> bool:
        return bool(self.risk and _above_zero(self.risk.win_per_hour, _CLEAR))


class Perfect(NamedTuple):
    study: PerfectPlay
    at: ByCut


class OfBet(NamedTuple):
    """Whatever cannot be had for this bet is missing."""

    bet: Bet
    par: Par | None = None
    simulated: Result | None = None  # in place of `par`
    glimpse: KnownCards | None = None
    effects: Sequence[float] = ()
    counted: Counted | None = None
    perfect: Perfect | None = None

    @property
    def edge(self) -> float:
        if self.simulated:
            return self.simulated.house_edge(self.bet.name).value  # by name, its payoff is not sampled again
        assert self.par
        return float(-self.par.mean)


class Halving(NamedTuple):
    by_count: bool  # or by perfect play
    cut: int | None  # None if no cut is enough
    coups_kept: float  # the share of a shoe's


class Findings(NamedTuple):
    brief: Brief
    bets: Sequence[OfBet]
    worth_counting: Sequence[OfBet]
    team: Risk | None  # of their counters, together
    sd: float | None  # of one unit on every bet, on one coup
    halving: Halving | None = None  # None if there is nothing to halve

    @property
    def cuts(self) -> list[int]:
        """To show."""
        wanted = {*cut_range(self.brief.rules), *_USUAL_CUTS, self.halving and self.halving.cut}
        return [cut for cut in _possible_cuts(self.brief.deepest) if cut in wanted]

    def plays(self, by_count: bool, cut: int | None = None) -> list[Play]:
        players = [each.counted for each in self.worth_counting] if by_count else [each.perfect for each in self.bets]
        return [player.at(cut) for player in players if player]

    def exposure(self, by_count: bool, cut: int | None = None) -> Estimate:
        """An hour. The bets share their shoes, so the errors are simply added, which bounds that of the sum."""
        wins = [self.brief.hourly(play) for play in self.plays(by_count, cut) if play.bets]
        return Estimate(sum(win.value for win in wins), sum(win.standard_error for win in wins))

    @property
    def glimpse(self) -> float | None:
        """The win a coup from the best of the bets on each first card."""
        if not (tables := [found.glimpse.table for found in self.bets if found.glimpse]):
            return None
        return float((tables[0].chance * np.max([table.advantage for table in tables], axis=0)).sum())


def findings(bets: Sequence[Bet], brief: Brief) -> Findings:
    by_bet = [_of_bet(bet, brief) for bet in bets]
    takes = [
        (each, counted, counted.risk.win_per_hour.value)
        for each in by_bet
        if (counted := each.counted) and counted.risk and counted.wins_clearly
    ]
    best = max((take for *_, take in takes), default=0)
    members = [(each, counted) for each, counted, take in takes if take >= _WORTH_A_SEAT * best]
    team = members[0][1].risk if members else None
    if members[1:]:
        team = _risk(reduce(operator.add, (counted.counter for _, counted in members)), brief)
    found = Findings(brief, by_bet, [each for each, _ in members], team, _sd(by_bet, brief.rules))
    return found._replace(halving=_halving(found))


def _of_bet(bet: Bet, brief: Brief) -> OfBet:
    rules = brief.rules
    try:
        par = par_of(bet, rules)
    except NoExactOddsError:
        return OfBet(bet, simulated=simulate(brief.fewer, rules, bets=[bet], **brief.run))
    # That of a bet on all six cards would take ten sums of some minutes each.
    found = OfBet(bet, par, glimpse=None if bet.sees == "cards" else known_cards([1], None, [bet], rules))
    if bet.sees in UNLISTED:
        return found
    payoff, effects = payoff_of(bet, rules), off_the_top(rules).effects_of_removal(bet)
    found = found._replace(effects=effects)
    if len(payoff.floats) <= _MOST_PAYOUTS and (tags := tags_for(effects, brief.level)):
        found = found._replace(counted=_counted(bet, tags, brief))
    return found if payoff.domain == "suited opening" else found._replace(perfect=_perfect(bet, brief))


def _counted(bet: Bet, tags: Tags, brief: Brief) -> Counted:
    run = cache(lambda rules: count(bet, tags, brief.shoes, rules, **brief.run))
    trigger = (study := run(brief.rules)).best_trigger
    at = cache(lambda cut: (study if cut is None else run(brief.deepest)).at(trigger, cut_card=cut))
    counter = Counter(bet, tags, {trigger: brief.most})
    return Counted(tags, study, at, counter, _risk(counter, brief) if at(None).bets else None)


def _perfect(bet: Bet, brief: Brief) -> Perfect:
    run = cache(lambda rules: perfect_play(bet, brief.fewer, rules, **brief.run))
    study = run(brief.rules)
    return Perfect(study, cache(lambda cut: (study if cut is None else run(brief.deepest)).at(cut_card=cut)))


def _risk(counters: Any, brief: Brief) -> Risk:
    return risk(counters, brief.fewer, brief.rules, coups_per_hour=brief.pace, **brief.run)


def _above_zero(estimate: Estimate, errors: float) -> bool:
    return estimate.value > errors * estimate.standard_error


def _sd(found: Sequence[OfBet], rules: Rules) -> float | None:
    """It is not worth a long sum of its own."""
    if len(found) == 1:
        return found[0].par and found[0].par.sd
    together = reduce(operator.add, (each.bet for each in found))
    return None if together.sees in UNLISTED else off_the_top(rules).std(together)


def _possible_cuts(deepest: Rules) -> range:
    """From the run's own to the shallowest that leaves a coup."""

    def refused(cut: int) -> bool:
        try:
            recut(deepest, cut)
        except ValueError:
            return True
        return False

    first = cut_range(deepest)[0]
    return range(first, bisect_left(range(52 * deepest.decks + 1), True, first, key=refused))


def _halving(found: Findings) -> Halving | None:
    """By the counts, if the run measures them well enough."""
    by_count = _above_zero(found.exposure(True), _PRECISE)
    if (half := found.exposure(by_count).value / 2) <= 0:
        return None

    def halves(cut: int) -> bool:
        return found.exposure(by_count, cut).value <= half

    # The cuts that are shown have to be read anyway, so they narrow the search.
    possible, shown = _possible_cuts(found.brief.deepest), found.cuts
    stop = next(filter(halves, shown), possible.stop)
    start = max((cut for cut in shown if cut < stop), default=stop)
    if (cut := bisect_left(range(stop), True, start, key=halves)) == possible.stop:
        return Halving(by_count, None, 1)
    return Halving(by_count, cut, found.plays(by_count, cut)[0].coups / found.plays(by_count)[0].coups)
