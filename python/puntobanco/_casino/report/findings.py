"""The figures of a report: each bet's, and the table's."""

import operator
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, reduce
from typing import Any, NamedTuple, TypeAlias

from puntobanco._betting.counter import Counter
from puntobanco._betting.results.long_run import Risk
from puntobanco._betting.risk import risk
from puntobanco._casino.par_sheet.figures import Par, par_of
from puntobanco._game.cards import RANK_NAMES
from puntobanco._game.rules import Rules, chain_length, cut_range, shoes_are_independent
from puntobanco._odds.bet import UNLISTED, Bet
from puntobanco._odds.catalogue import as_bets
from puntobanco._odds.exact import off_the_top
from puntobanco._odds.known_cards import known_cards
from puntobanco._odds.payoff import payoff_of
from puntobanco._odds.pricing import NoExactOddsError
from puntobanco._odds.tags import Tags, tags_for
from puntobanco._studies.counting.count import CountStudy, count
from puntobanco._studies.counting.perfect import PerfectPlay, perfect_play
from puntobanco._studies.counting.play import Play, recut
from puntobanco._studies.simulation.simulate import Result, simulate
from puntobanco._studies.tracking.track import track
from puntobanco._support.statistics.estimate import Estimate, clearly_positive, scaled

from .sums import Total

_USUAL_CUTS = (14, 26, 39, 52, 78, 104)
_MOST_PAYOUTS = 10_000  # of a bet that is counted
_MOST_TRACKED = 10**4  # shoes
_PRECISE = 0.2  # a win's 95% interval reaches no further than this share of it, for half of it to be found


class Brief(NamedTuple):
    """What was asked for."""

    table: Rules  # with the table's procedure, if it has one. That leaves each shoe uniform
    least: Fraction
    most: Fraction
    pace: Fraction  # coups an hour
    shoes: int
    level: int
    run: dict[str, Any]  # the run keywords

    @property
    def rules(self) -> Rules:
        """Whatever is about one shoe is just the same under a perfect shuffle, which is the quicker to deal."""
        return replace(self.table, shuffle=None)

    @property
    def independent(self) -> bool:
        """If not, a shoe repeats stretches of the last: it can be tracked, and a perfect shuffle's SDs do not hold."""
        return shoes_are_independent(self.table)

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
        return scaled(play.win_per_100, float(self.most * self.pace / 100))


# Reading a study takes a while, so each cut is read once. None stands for the rules' own cut.
ByCut: TypeAlias = Callable[[int | None], Play]


class Counted(NamedTuple):
    tags: Tags
    study: CountStudy
    winner: "Winner | None"  # None if no count wins


class Winner(NamedTuple):
    """A count at its best trigger, which was chosen on other shoes than these."""

    trigger: int
    at: ByCut
    counter: Counter
    risk: Risk


class Perfect(NamedTuple):
    study: PerfectPlay
    at: ByCut


class OfBet(NamedTuple):
    """Whatever cannot be had for this bet is missing."""

    bet: Bet
    par: Par | None = None
    simulated: Result | None = None  # in place of `par`
    glimpse: float | None = None  # the win a coup from one unit, whenever the first card favours the bet
    effects: Sequence[float] = ()
    counted: Counted | None = None
    perfect: Perfect | None = None

    @property
    def edge(self) -> Estimate:
        """With an error of 0 if it is exact."""
        if self.simulated:
            return self.simulated.house_edge(self.bet.name)  # by name, its payoff is not sampled again
        assert self.par
        return Estimate(float(-self.par.mean), 0.0)

    @property
    def winner(self) -> Winner | None:
        return self.counted.winner if self.counted else None


class Tracked(NamedTuple):
    bets: Sequence[Bet]  # that the tracker chooses from
    shoes: int
    made_no_bet: bool  # though it had shoes to track
    hourly: Estimate  # at the table's most


class Halving(NamedTuple):
    by_count: bool  # or by perfect play
    cut: int | None  # None if no cut is enough
    coups_kept: float  # the share of a shoe's


class Findings(NamedTuple):
    brief: Brief
    bets: Sequence[OfBet]
    team: Risk | None  # of the counts that win, together
    sd: float | None  # of one unit on every bet, on one coup
    tracked: Sequence[Tracked]  # on these bets, and then on the main ones. Only where shoes are not independent
    halving: Halving | None = None  # None if no take was measured well enough to halve

    @property
    def cuts(self) -> list[int]:
        """To show."""
        wanted = {*cut_range(self.brief.rules), *_USUAL_CUTS, self.halving and self.halving.cut}
        return [cut for cut in _possible_cuts(self.brief.deepest) if cut in wanted]

    def plays(self, by_count: bool, cut: int | None = None) -> list[Play]:
        players = [each.winner if by_count else each.perfect for each in self.bets]
        return [player.at(cut) for player in players if player]

    def exposure(self, by_count: bool, cut: int | None = None) -> Total:
        """An hour, from the bets that were made at all."""
        return Total.of([self.brief.hourly(play) for play in self.plays(by_count, cut) if play.bets])

    def earnings(self, stake: Fraction) -> Total:
        """The house's an hour, from this stake on every bet."""
        return Total.of([scaled(each.edge, float(stake * self.brief.pace)) for each in self.bets])

    @property
    def glimpse(self) -> float | None:
        """The win a coup from one unit on every bet that the first card favours."""
        wins = [each.glimpse for each in self.bets if each.glimpse is not None]
        return sum(wins) if wins else None


def findings(bets: Sequence[Bet], brief: Brief) -> Findings:
    tracked = [] if brief.independent else _tracked(bets, brief)
    by_bet = [_of_bet(bet, brief) for bet in bets]
    winners = [each.winner for each in by_bet if each.winner]
    team = winners[0].risk if winners else None
    if len(winners) > 1:
        team = _risk(reduce(operator.add, (winner.counter for winner in winners)), brief)
    found = Findings(brief, by_bet, team, _sd(by_bet, brief.rules) if brief.independent else None, tracked)
    return found._replace(halving=_halving(found))


def glimpse_of(bet: Bet, rules: Rules) -> float:
    """The win a coup from one unit on this bet, whenever the first card favours it."""
    if bet.sees == "outcome":
        groups = None  # the ten values
    elif bet.sees == "opening" and payoff_of(bet, rules).domain == "suited opening":
        groups = [rank + suit for rank in RANK_NAMES for suit in "cdhs"]
    else:
        groups = list(RANK_NAMES)
    return float(known_cards([1], groups, [bet], rules).edge)


def _of_bet(bet: Bet, brief: Brief) -> OfBet:
    rules = brief.rules
    try:
        par = par_of(bet, rules)
    except NoExactOddsError:
        return OfBet(bet, simulated=simulate(brief.fewer, rules, bets=[bet], **brief.run))
    # A glimpse for a bet on all six cards would take many sums of some minutes each.
    found = OfBet(bet, par, glimpse=None if bet.sees == "cards" else glimpse_of(bet, rules))
    if bet.sees in UNLISTED:
        return found
    payoff, effects = payoff_of(bet, rules), off_the_top(rules).effects_of_removal(bet)
    found = found._replace(effects=effects)
    if len(payoff.floats) <= _MOST_PAYOUTS and (tags := tags_for(effects, brief.level)):
        found = found._replace(counted=_counted(bet, tags, brief))
    return found if payoff.domain == "suited opening" else found._replace(perfect=_perfect(bet, brief))


def _counted(bet: Bet, tags: Tags, brief: Brief) -> Counted:
    run = cache(lambda rules: count(bet, tags, brief.shoes, rules, **brief.run))
    study = run(brief.rules)
    trigger = study._winning_trigger
    if trigger is None:
        return Counted(tags, study, None)
    at = cache(lambda cut: (study if cut is None else run(brief.deepest)).at(trigger, cut_card=cut))
    counter = Counter(bet, tags, {trigger: brief.most})
    return Counted(tags, study, Winner(trigger, at, counter, _risk(counter, brief)))


def _perfect(bet: Bet, brief: Brief) -> Perfect:
    run = cache(lambda rules: perfect_play(bet, brief.fewer, rules, **brief.run))
    study = run(brief.rules)
    return Perfect(study, cache(lambda cut: (study if cut is None else run(brief.deepest)).at(cut_card=cut)))


def _risk(counters: Any, brief: Brief) -> Risk:
    return risk(counters, brief.fewer, brief.rules, coups_per_hour=brief.pace, **brief.run)


def _tracked(bets: Sequence[Bet], brief: Brief) -> list[Tracked]:
    """On those of the bets that a tracker can follow; and on the player and the banker, which every table offers."""
    followed, main = [bet for bet in bets if bet.sees not in UNLISTED], as_bets(["player", "banker"])
    choices = [followed] if followed else []
    if not set(main) <= set(followed):
        choices.append(main)

    # No one can track the first shoe after a change of cards, so `track` leaves it out. An hour's play does not.
    length, shoes = chain_length(brief.table), min(brief.fewer, _MOST_TRACKED)
    coups_in_a_shoe = simulate(max(brief.fewer, 1000), brief.rules, **brief.run).coups / max(brief.fewer, 1000)
    scale = float(brief.most * brief.pace) * (length - 1) / length / coups_in_a_shoe
    found = []
    for offered in choices:
        leak = track(brief.table, shoes, bets=offered, **brief.run)
        found.append(Tracked(offered, shoes, leak.frequency.value == 0, scaled(leak.win_per_shoe, scale)))
    return found


def _sd(found: Sequence[OfBet], rules: Rules) -> float | None:
    """It is not worth a long sum of its own."""
    if len(found) == 1:
        return found[0].par.sd if found[0].par else None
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
    """By the counts, if the run measures their results well enough; or else by perfect play's expectations."""
    counting = found.exposure(True)
    by_count = counting.value > 0 and counting.low > (1 - _PRECISE) * counting.value
    if not by_count and not any(clearly_positive(play.win_per_100) for play in found.plays(False)):
        return None
    half = found.exposure(by_count).value / 2

    def halves(cut: int) -> bool:
        return found.exposure(by_count, cut).value <= half

    # The cuts that are shown have to be read anyway, so they narrow the search.
    possible, shown = _possible_cuts(found.brief.deepest), found.cuts
    stop = next(filter(halves, shown), possible.stop)
    start = max((cut for cut in shown if cut < stop), default=stop)
    if (cut := bisect_left(range(stop), True, start, key=halves)) == possible.stop:
        return Halving(by_count, None, 1)
    return Halving(by_count, cut, found.plays(by_count, cut)[0].coups / found.plays(by_count)[0].coups)
