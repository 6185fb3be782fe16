"""Runs the studies that a report rests on."""

import operator
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, reduce
from typing import Any

from puntobanco._betting.counter import Counter
from puntobanco._betting.results.long_run import Risk
from puntobanco._betting.risk import risk
from puntobanco._casino.par_sheet.figures import figures_of
from puntobanco._game.rules import Rules, chain_length
from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import as_bets
from puntobanco._odds.exact import off_the_top
from puntobanco._odds.known_cards import worth_of_first_card
from puntobanco._odds.payoff import NoExactOddsError, payoff_of
from puntobanco._odds.tags import Tags, tags_for
from puntobanco._studies.counting.count import count
from puntobanco._studies.counting.perfect import PerfectPlay, perfect_play
from puntobanco._studies.counting.play import Play
from puntobanco._studies.counting.study import CountStudy, winning_trigger
from puntobanco._studies.simulation.simulate import simulate
from puntobanco._studies.tracking.track import track
from puntobanco._support.statistics.estimate import clearly_positive

from .earnings import month_band, win_on_one_coup
from .findings import (
    OWN_CUT,
    Attack,
    BetFindings,
    CountFindings,
    Findings,
    Halving,
    PlayAtCut,
    TrackerFindings,
    WinningCount,
    first_cut_where,
    possible_cuts,
)
from .question import Question

_MAX_PAYOUTS_COUNTED = 10_000
_MAX_SHOES_TRACKED = 10**4
_MIN_SHOES_TO_MEASURE_LENGTH = 1000  # The mean number of coups in a shoe is taken from at least this many.
# The cut that halves the counters' take is sought only if the 95% interval is within this share of the take.
_MAX_RELATIVE_MARGIN = 0.2


def analyse(bets: Sequence[Bet], question: Question) -> Findings:
    trackers = [] if question.has_independent_shoes else _trackers(bets, question)
    by_bet = [_analyse_bet(bet, question) for bet in bets]
    team = _team_risk(by_bet, question)
    one_coup = win_on_one_coup(bets, question) if all(each.exact for each in by_bet) else None
    sd_of_all = None if one_coup is None else one_coup.std
    findings = Findings(question, by_bet, team, sd_of_all, month_band(one_coup, question), trackers)
    return replace(findings, halving=_find_halving_cut(findings))


def _analyse_bet(bet: Bet, question: Question) -> BetFindings:
    rules = question.rules
    try:
        exact = figures_of(bet, rules)
    except NoExactOddsError:
        return BetFindings(bet, simulated=simulate(question.short_run_shoes, rules, bets=[bet], **question.run_options))

    payoff = payoff_of(bet, rules)
    glimpse_worth = None if payoff.odds_may_take_minutes else float(worth_of_first_card(bet, rules))
    month = month_band(win_on_one_coup([bet], question), question)
    if not payoff.has_engine_form:
        return BetFindings(bet, exact, glimpse_worth=glimpse_worth, month=month)

    effects = off_the_top(rules).effects_of_removal(bet)
    is_countable = len(payoff.engine_form.floats) <= _MAX_PAYOUTS_COUNTED
    tags = tags_for(effects, question.level) if is_countable else None
    return BetFindings(
        bet,
        exact,
        glimpse_worth=glimpse_worth,
        effects_of_removal=effects,
        count=_count(bet, tags, question) if tags else None,
        perfect_play_at=_perfect_play(bet, question) if payoff.follows_ranks else None,
        month=month,
    )


def _count(bet: Bet, tags: Tags, question: Question) -> CountFindings:
    @cache
    def study_under(rules: Rules) -> CountStudy:
        return count(bet, tags, question.shoes, rules, **question.run_options)

    study = study_under(question.rules)
    trigger = winning_trigger(study)
    if trigger is None:
        return CountFindings(tags, study, winning=None)

    @cache  # Reading a study at a cut takes a while.
    def play_at(cut: int | None) -> Play:
        return study_under(_rules_to_read_at(cut, question)).at(trigger, cut_card=cut)

    counter = Counter(bet, tags, {trigger: question.limits[bet].maximum})
    return CountFindings(tags, study, WinningCount(trigger, play_at, counter, _risk(counter, question)))


def _perfect_play(bet: Bet, question: Question) -> PlayAtCut:
    @cache
    def study_under(rules: Rules) -> PerfectPlay:
        return perfect_play(bet, question.short_run_shoes, rules, **question.run_options)

    @cache
    def play_at(cut: int | None) -> Play:
        return study_under(_rules_to_read_at(cut, question)).at(cut_card=cut)

    study_under(question.rules)  # It is run now, in turn with the bet's other studies.
    return play_at


def _rules_to_read_at(cut: int | None, question: Question) -> Rules:
    """The rules of the run that gives the figures at this cut, which may be `OWN_CUT`.

    A run at the deepest cut holds the coups of every shallower one. Unless the rules' own cut is random, it is that
    deepest cut, and one run serves for all.
    """
    return question.rules if cut is OWN_CUT else question.rules_at_deepest_cut


def _risk(counters: Any, question: Question) -> Risk:
    return risk(
        counters,
        question.short_run_shoes,
        question.rules,
        coups_per_hour=question.coups_per_hour,
        **question.run_options,
    )


def _team_risk(by_bet: Sequence[BetFindings], question: Question) -> Risk | None:
    """The win and the risk of all the winning counts, played from one bankroll. None if no count wins."""
    winning = [each.winning_count for each in by_bet if each.winning_count]
    if not winning:
        return None
    if len(winning) == 1:
        return winning[0].risk
    return _risk(reduce(operator.add, (each.counter for each in winning)), question)


def _trackers(bets: Sequence[Bet], question: Question) -> list[TrackerFindings]:
    """Runs a shuffle tracker on those of the bets that it can follow.

    Unless they include the player and the banker, a second tracker is run on those two, which every table offers.
    """
    trackable = [bet for bet in bets if payoff_of(bet, question.rules).has_engine_form]
    main_bets = as_bets(["player", "banker"])
    choices = [trackable] if trackable else []
    if not set(main_bets) <= set(trackable):
        choices.append(main_bets)

    shoes = min(question.short_run_shoes, _MAX_SHOES_TRACKED)
    tracked_shoes_an_hour = _tracked_shoes_an_hour(question)
    trackers = []
    for offered in choices:
        # The tracker puts one unit on the best bet. That unit is the largest stake, and lesser stakes are shares of it.
        stakes = [question.limits_of(bet).maximum for bet in offered]
        unit = max(stakes)
        staked = [bet if stake == unit else stake / unit * bet for bet, stake in zip(offered, stakes, strict=True)]
        tracking = track(question.table_rules, shoes, bets=staked, **question.run_options)
        hourly_win = tracking.win_per_shoe * (float(unit) * tracked_shoes_an_hour)
        made_no_bet = tracking.frequency.value == 0
        trackers.append(TrackerFindings(offered, shoes, made_no_bet, hourly_win))
    return trackers


def _tracked_shoes_an_hour(question: Question) -> float:
    """How many shoes a tracker can follow in an hour's play.

    No one can track the first shoe after a change of cards, so `track` leaves it out. An hour's play includes it.
    """
    shoes = max(question.short_run_shoes, _MIN_SHOES_TO_MEASURE_LENGTH)
    coups_in_a_shoe = simulate(shoes, question.rules, **question.run_options).coups / shoes
    shoes_in_a_chain = chain_length(question.table_rules)
    tracked_shoes_in_a_chain = shoes_in_a_chain - 1
    return float(question.coups_per_hour) * tracked_shoes_in_a_chain / shoes_in_a_chain / coups_in_a_shoe


def _find_halving_cut(findings: Findings) -> Halving | None:
    """Finds the fewest cards behind the cut card at which the take is at most half of what it is under the rules."""
    attack = _attack_to_halve(findings)
    if attack is None:
        return None
    half = findings.hourly_take(attack).value / 2

    def halves(cut: int) -> bool:
        return findings.hourly_take(attack, cut).value <= half

    # The cuts that are shown have to be read anyway, so the search is only between two of them.
    past_the_last = possible_cuts(findings.question.rules_at_deepest_cut).stop
    shown = findings.cuts_shown
    enough = next((cut for cut in shown if halves(cut)), past_the_last)
    not_enough = max((cut for cut in shown if cut < enough), default=enough)
    cut = first_cut_where(halves, range(not_enough, enough))
    if cut == past_the_last:
        return Halving(attack, cut=None, coups_kept=1)
    return Halving(attack, cut, coups_kept=findings.plays(attack, cut)[0].coups / findings.plays(attack)[0].coups)


def _attack_to_halve(findings: Findings) -> Attack | None:
    """Counting, if the run measures its results well enough. Otherwise perfect play, whose expectations vary less."""
    counting = findings.hourly_take(Attack.COUNTING)
    if counting.value > 0 and counting.low > (1 - _MAX_RELATIVE_MARGIN) * counting.value:
        return Attack.COUNTING
    if any(clearly_positive(play.win_per_100) for play in findings.plays(Attack.PERFECT_PLAY)):
        return Attack.PERFECT_PLAY
    return None
