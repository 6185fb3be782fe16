"""Runs the studies that a report rests on."""

import operator
from bisect import bisect_left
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

from .findings import (
    Attack,
    BetFindings,
    CountFindings,
    Findings,
    Halving,
    PlayAtCut,
    TrackerFindings,
    WinningCount,
    possible_cuts,
)
from .question import Question

_MOST_PAYOUTS_COUNTED = 10_000
_MOST_SHOES_TRACKED = 10**4
_LEAST_SHOES_FOR_A_LENGTH = 1000  # to measure the coups in a shoe
_WIDEST_TO_HALVE = 0.2  # A take can be halved only if its 95% interval stays within this share of it.


def analyse(bets: Sequence[Bet], question: Question) -> Findings:
    trackers = [] if question.has_independent_shoes else _trackers(bets, question)
    by_bet = [_analyse_bet(bet, question) for bet in bets]
    team = _team(by_bet, question)
    sd = _sd_of_all(by_bet, question.rules) if question.has_independent_shoes else None
    found = Findings(question, by_bet, team, sd, trackers)
    return replace(found, halving=_halving(found))


def _analyse_bet(bet: Bet, question: Question) -> BetFindings:
    rules = question.rules
    try:
        exact = figures_of(bet, rules)
    except NoExactOddsError:
        return BetFindings(bet, simulated=simulate(question.fewer_shoes, rules, bets=[bet], **question.run_options))

    payoff = payoff_of(bet, rules)
    glimpse = None if payoff.odds_may_take_minutes else float(worth_of_first_card(bet, rules))
    if not payoff.has_engine_form:
        return BetFindings(bet, exact, glimpse=glimpse)

    effects = off_the_top(rules).effects_of_removal(bet)
    is_countable = len(payoff.engine_form.floats) <= _MOST_PAYOUTS_COUNTED
    tags = tags_for(effects, question.level) if is_countable else None
    return BetFindings(
        bet,
        exact,
        glimpse=glimpse,
        effects_of_removal=effects,
        count=_count(bet, tags, question) if tags else None,
        perfect_play_at=_perfect_play(bet, question) if payoff.follows_ranks else None,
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

    counter = Counter(bet, tags, {trigger: question.most_stake})
    return CountFindings(tags, study, WinningCount(trigger, play_at, counter, _risk(counter, question)))


def _perfect_play(bet: Bet, question: Question) -> PlayAtCut:
    @cache
    def study_under(rules: Rules) -> PerfectPlay:
        return perfect_play(bet, question.fewer_shoes, rules, **question.run_options)

    @cache
    def play_at(cut: int | None) -> Play:
        return study_under(_rules_to_read_at(cut, question)).at(cut_card=cut)

    study_under(question.rules)  # It is run now, in turn with the bet's other studies.
    return play_at


def _rules_to_read_at(cut: int | None, question: Question) -> Rules:
    """The two are equal unless the cut is random, so one run usually serves for every cut."""
    return question.rules if cut is None else question.rules_at_deepest_cut


def _risk(counters: Any, question: Question) -> Risk:
    return risk(
        counters, question.fewer_shoes, question.rules, coups_per_hour=question.coups_per_hour, **question.run_options
    )


def _team(by_bet: Sequence[BetFindings], question: Question) -> Risk | None:
    winning = [findings.winning_count for findings in by_bet if findings.winning_count]
    if not winning:
        return None
    if len(winning) == 1:
        return winning[0].risk
    return _risk(reduce(operator.add, (each.counter for each in winning)), question)


def _sd_of_all(by_bet: Sequence[BetFindings], rules: Rules) -> float | None:
    """The SD of one unit on every bet, or None if it would take a long sum of its own."""
    if len(by_bet) == 1:
        return by_bet[0].exact.sd if by_bet[0].exact else None
    together = reduce(operator.add, (findings.bet for findings in by_bet))
    return off_the_top(rules).std(together) if payoff_of(together, rules).has_quick_odds else None


def _trackers(bets: Sequence[Bet], question: Question) -> list[TrackerFindings]:
    """One on those of the bets that a tracker can follow, and one on the player and the banker if it lacks them."""
    trackable = [bet for bet in bets if payoff_of(bet, question.rules).has_engine_form]
    main_bets = as_bets(["player", "banker"])
    choices = [trackable] if trackable else []
    if not set(main_bets) <= set(trackable):
        choices.append(main_bets)

    shoes = min(question.fewer_shoes, _MOST_SHOES_TRACKED)
    to_hourly = _tracked_shoe_to_hourly(question)
    trackers = []
    for offered in choices:
        tracking = track(question.table_rules, shoes, bets=offered, **question.run_options)
        made_no_bet = tracking.frequency.value == 0
        trackers.append(TrackerFindings(offered, shoes, made_no_bet, tracking.win_per_shoe * to_hourly))
    return trackers


def _tracked_shoe_to_hourly(question: Question) -> float:
    """What turns a tracker's win a shoe from one unit into money an hour.

    No one can track the first shoe after a change of cards, so `track` leaves it out. An hour's play includes it.
    """
    shoes = max(question.fewer_shoes, _LEAST_SHOES_FOR_A_LENGTH)
    coups_in_a_shoe = simulate(shoes, question.rules, **question.run_options).coups / shoes
    shoes_in_a_chain = chain_length(question.table_rules)
    return question.staked_an_hour(question.most_stake) * (shoes_in_a_chain - 1) / shoes_in_a_chain / coups_in_a_shoe


def _halving(found: Findings) -> Halving | None:
    attack = _attack_to_halve(found)
    if attack is None:
        return None
    half = found.exposure(attack).value / 2

    def halves(cut: int) -> bool:
        return found.exposure(attack, cut).value <= half

    # The cuts that are shown have to be read anyway, so the search is only between two of them.
    past_the_last = possible_cuts(found.question.rules_at_deepest_cut).stop
    shown = found.cuts_shown
    enough = next((cut for cut in shown if halves(cut)), past_the_last)
    not_enough = max((cut for cut in shown if cut < enough), default=enough)
    cut = bisect_left(range(enough), True, lo=not_enough, key=halves)
    if cut == past_the_last:
        return Halving(attack, cut=None, coups_kept=1)
    return Halving(attack, cut, coups_kept=found.plays(attack, cut)[0].coups / found.plays(attack)[0].coups)


def _attack_to_halve(found: Findings) -> Attack | None:
    """Counting, if the run measures its results well enough. Otherwise perfect play, whose expectations vary less."""
    counting = found.exposure(Attack.COUNTING)
    if counting.value > 0 and counting.low > (1 - _WIDEST_TO_HALVE) * counting.value:
        return Attack.COUNTING
    if any(clearly_positive(play.win_per_100) for play in found.plays(Attack.PERFECT_PLAY)):
        return Attack.PERFECT_PLAY
    return None
