"""The headlines that open a report. Each answers one of a manager's questions, with a note on what it means."""

import math
from collections.abc import Sequence

from puntobanco._betting.results.long_run import Risk
from puntobanco._game.rules_in_words import cut_words
from puntobanco._odds.bet import Bet
from puntobanco._odds.bet_in_words import bet_in_words
from puntobanco._odds.catalogue import as_bets
from puntobanco._odds.known_cards import worth_of_first_card
from puntobanco._render.document import Figure, Figures, Worded
from puntobanco._support.text import counted, listed

from .counter_risk import RISK_OF_RUIN, bankroll_needed, hourly_sd
from .findings import Attack, Findings, TrackerFindings
from .question import Question
from .total import Total
from .wording import amount, amount_with_error, in_currency, in_full, is_measured, rough_amount

_NOT_MEASURED = Worded(None, "Not measured")
_NOTHING = Worded(0, "Nothing")


def answers(findings: Findings) -> Figures:
    figures = [_house(findings)]
    if findings.trackers:
        figures.append(_tracker(findings))
    figures.append(_counters(findings, findings.team) if findings.team else _without_a_count(findings))
    figures += [_glimpse(findings), _halving_cut(findings)]
    return Figures(figures, style="headlines")


def _answer(label: str, value: Worded, *notes: str) -> Figure:
    return Figure(None, label, value, note=" ".join(notes))


def _an_hour(money: float, question: Question) -> Worded:
    return Worded(money, f"{in_currency(amount(money), question.currency)} an hour")


def _roughly_an_hour(money: float, question: Question) -> Worded:
    return Worded(money, f"{in_currency(rough_amount(money), question.currency)} an hour")


def _maximum_stake(bets: Sequence[Bet], question: Question) -> str:
    """Words for what an advantage player stakes on these bets: the amount, if it is the same for them all."""
    stakes = {question.limits_of(bet).maximum for bet in bets}
    return in_full(stakes.pop()) if len(stakes) == 1 else "the maximum"


def _interval(total: Total) -> str:
    return f"{amount(total.low)} to {amount(total.high)}"


def _house(findings: Findings) -> Figure:
    question = findings.question
    earnings = findings.earnings(question.coups_per_hour)
    if not earnings.is_bounded:
        names = listed([each.name for each in findings.bets if not is_measured(each.edge)])
        note = f"The edge on {names} has to be simulated, and the run had too few shoes to measure it."
        return _answer("The house earns", _NOT_MEASURED, note)

    where = "each bet" if len(findings.bets) > 1 else "this bet"
    common = question.common_limits
    minimum = in_full(common.minimum) if common else "the minimum"
    notes = [f"This is the theoretical win from one seat that stakes {minimum} on {where} in every coup."]
    if earnings.low < earnings.high:
        notes.append(f"It is simulated, and its 95% confidence interval is {_interval(earnings)}.")
    if findings.sd_of_all is not None:
        sd = findings.sd_of_all * math.sqrt(question.coups_per_hour)
        notes.append(f"An hour's result has a standard deviation (SD) of {amount(sd)}.")
    if any(limits.maximum > limits.minimum for limits in question.limits.values()):
        at_the_maximum = findings.earnings(question.coups_per_hour, at_the_maximum=True).value
        stake = f"a stake of {in_full(common.maximum)}" if common else "the maximums"
        notes.append(f"At {stake}, the house {_earns_or_loses(at_the_maximum)} {amount(abs(at_the_maximum))} an hour.")
    return _answer(f"The house {_earns_or_loses(earnings.value)}", _an_hour(abs(earnings.value), question), *notes)


def _earns_or_loses(win: float) -> str:
    return "earns" if win >= 0 else "loses"


def _tracker(findings: Findings) -> Figure:
    question = findings.question
    first = findings.trackers[0]
    tracked = [bet for tracker in findings.trackers for bet in tracker.bets]
    if first.made_no_bet:
        take = _NOTHING
    elif not is_measured(first.hourly_win):
        take = _NOT_MEASURED
    elif first.hourly_win.confidence_interval()[0] <= 0:
        take = Worded(first.hourly_win.value, "No clear win")
    else:
        take = _roughly_an_hour(first.hourly_win.value, question)
    return _answer(
        "A shuffle tracker takes",
        take,
        "This is someone who writes down each shoe, follows its cards through this table's shuffle, "
        f"and stakes {_maximum_stake(tracked, question)}.",
        *(_tracker_sentence(tracker, question) for tracker in findings.trackers),
        "A better tracker could take more.",
    )


def _tracker_sentence(tracker: TrackerFindings, question: Question) -> str:
    names = " or ".join(map(bet_in_words, tracker.bets))
    if not question.common_limits and any(bet not in question.limits for bet in tracker.bets):
        names += f", taking the maximum as {in_full(question.main_limits.maximum)} where none was given"
    if tracker.made_no_bet:
        return f"On {names}, they found no bet to make in {counted(tracker.shoes, 'shoe')}."
    if not is_measured(tracker.hourly_win):
        return f"On {names}, they made too few bets in {counted(tracker.shoes, 'shoe')} to measure the win."
    return f"On {names}, they win {amount_with_error(tracker.hourly_win)} an hour."


def _counters(findings: Findings, team: Risk) -> Figure:
    question = findings.question
    beaten = [each.name for each in findings.bets if each.winning_count]
    label = "A team takes" if len(beaten) > 1 else "A counter takes"
    if not is_measured(team.win_per_hour):
        note = f"Counting beats {listed(beaten)}, but the run had too few shoes to say by how much."
        return _answer(label, _NOT_MEASURED, note)

    stake = _maximum_stake([each.bet for each in findings.bets if each.winning_count], question)
    who = "A team of card counters" if len(beaten) > 1 else "A card counter"
    which_count = "each bet's count" if len(beaten) > 1 else "the count"
    notes = [
        f"{who} stakes {stake} on {listed(beaten)} when {which_count} is high enough, which is on "
        f"{amount(100 * team.frequency.value)}% of coups.",
        f"The expected win is {amount_with_error(team.win_per_hour)} an hour.",
    ]
    sd = hourly_sd(team, question)
    if sd:
        notes.append(f"An hour's result has an SD of {rough_amount(sd)}.")
    bankroll = bankroll_needed(team, question)
    if bankroll:
        hours = team.n0.value / float(question.coups_per_hour)
        notes.append(f"It takes about {rough_amount(hours)} hours (N0) for the total expected win to equal its SD.")
        notes.append(f"A {RISK_OF_RUIN:.0%} risk of ruin needs a bankroll of about {rough_amount(bankroll)}.")
    elif question.has_independent_shoes:
        notes.append("The run had too few shoes to give the bankroll that this needs.")
    return _answer(label, _roughly_an_hour(team.win_per_hour.value, question), *notes)


def _without_a_count(findings: Findings) -> Figure:
    """Where no count wins, perfect play shows the most that any could."""
    if any(each.count for each in findings.bets):
        why = "No count wins."
    else:
        why = "Card counting by rank could not be tested here. Each bet's section says why."
    if not findings.has_perfect_play:
        return _answer("A counter takes", _NOT_MEASURED, why)
    take = findings.hourly_take(Attack.PERFECT_PLAY)
    if not take.value:
        return _answer("A counter takes", _NOTHING, why, "Even perfect play found nothing to bet on in this run.")
    if not take.is_bounded:
        note = "Perfect play finds a few bets, but the run had too few shoes to measure what they win."
        return _answer("Perfect play takes", _NOT_MEASURED, why, note)
    stake = _maximum_stake([each.bet for each in findings.bets if each.perfect_play_at], findings.question)
    note = (
        f"Perfect play is a computer that knows the exact odds, and stakes {stake} whenever they favour the bet. "
        f"The 95% confidence interval is {_interval(take)}."
    )
    return _answer("Perfect play takes", _roughly_an_hour(take.value, findings.question), why, note)


def _glimpse(findings: Findings) -> Figure:
    label = "A glimpse of the first card is worth"
    question = findings.question
    stake = _maximum_stake(list(question.limits), question)
    main_stake = question.main_limits.maximum
    at_main_stake = "that stake" if question.common_limits else f"a stake of {in_full(main_stake)}"
    on_main_bets = sum(float(worth_of_first_card(bet, question.rules)) for bet in as_bets(["player", "banker", "tie"]))
    comparison = (
        f"On Player, Banker and Tie the same glimpse is worth {on_main_bets:.4%} of the stake, "
        f"or {amount(on_main_bets * question.staked_an_hour(main_stake))} an hour at {at_main_stake}."
    )
    worth = findings.glimpse_worth
    hourly_worth = findings.hourly_glimpse(findings.bets)
    if worth is None or hourly_worth is None:
        note = f"A hole carder sees the first card before every coup, and stakes {stake}."
        return _answer(label, _NOT_MEASURED, note, comparison)

    where = "on every bet that the card favours" if len(findings.bets) > 1 else "when the card favours the bet"
    notes = [f"A hole carder or edge sorter knows the first card before every coup, and stakes {stake} {where}."]
    if question.common_limits:
        notes.append(f"Averaged over all coups, the win is {worth:.4%} of that stake.")
    left_out = [each.name for each in findings.bets if each.glimpse_worth is None]
    if left_out:
        notes.append(f"This figure leaves out {listed(left_out)}.")
    if not math.isclose(worth, on_main_bets):
        notes.append(comparison)
    return _answer(label, _an_hour(hourly_worth, question), *notes)


def _halving_cut(findings: Findings) -> Figure:
    halved = "the exposure" if findings.question.has_independent_shoes else "the exposure, apart from shuffle tracking"
    label = f"The cut that halves {halved}"
    halving = findings.halving
    if halving is None:
        if findings.team or findings.hourly_take(Attack.PERFECT_PLAY).value:
            note = "The run had too few shoes to measure the exposure closely enough to find this cut."
            return _answer(label, _NOT_MEASURED, note)
        if findings.has_perfect_play:
            note = "In this run, even perfect play found nothing to bet on."
            return _answer(label, Worded(None, "None needed"), note)
        note = "No win was measured for counting or perfect play, so there is none to halve."
        return _answer(label, _NOT_MEASURED, note)

    take = f"what {halving.attack.value} takes"
    if halving.cut is None:
        note = f"No position of the cut card halves {take}. Change the paytable or the limits."
        return _answer(label, Worded(None, "None is enough"), note)
    return _answer(
        label,
        Worded(halving.cut, f"{halving.cut} cards"),
        f"Reducing the penetration, so that about {halving.cut} cards lie behind the cut card in place of "
        f"{cut_words(findings.question.rules)}, halves {take} an hour.",
        f"Each shoe then has {1 - halving.coups_kept:.1%} fewer coups.",
    )
