"""The headlines that open a report. Each answers one of a manager's questions, with a note on what it means."""

import math

from puntobanco._betting.results.long_run import Risk
from puntobanco._game.rules_in_words import cut_words
from puntobanco._odds.catalogue import as_bets
from puntobanco._odds.known_cards import worth_of_first_card
from puntobanco._render.document import Figure, Figures, Worded
from puntobanco._support.text import counted

from .counter_risk import RISK_OF_RUIN, bankroll_needed, hourly_sd
from .findings import Attack, Findings, TrackerFindings
from .total import Total
from .wording import amount, amount_with_error, in_full, is_measured, listed, rough_amount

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


def _an_hour(money: float) -> Worded:
    return Worded(money, f"{amount(money)} an hour")


def _roughly_an_hour(money: float) -> Worded:
    return Worded(money, f"{rough_amount(money)} an hour")


def _interval(total: Total) -> str:
    return f"{amount(total.low)} to {amount(total.high)}"


def _house(findings: Findings) -> Figure:
    question = findings.question
    earnings = findings.hourly_earnings(question.least_stake)
    if not earnings.is_bounded:
        names = listed([each.bet.name for each in findings.bets if not is_measured(each.edge)])
        note = f"The edge on {names} has to be simulated, and these are too few shoes to tell it."
        return _answer("The house earns", _NOT_MEASURED, note)

    verb = "earns" if earnings.value >= 0 else "loses"
    where = "each bet" if len(findings.bets) > 1 else "this bet"
    notes = [f"From one seat that stakes {in_full(question.least_stake)} on {where}, every coup."]
    if earnings.low < earnings.high:
        notes.append(f"That is simulated: the 95% interval of the house's win is {_interval(earnings)}.")
    if findings.sd_of_all is not None:
        sd = findings.sd_of_all * float(question.least_stake) * math.sqrt(question.coups_per_hour)
        notes.append(f"An hour's result has an SD of {amount(sd)}.")
    if question.most_stake > question.least_stake:
        at_the_most = amount(abs(findings.hourly_earnings(question.most_stake).value))
        notes.append(f"At a stake of {in_full(question.most_stake)}, the house {verb} {at_the_most} an hour.")
    return _answer(f"The house {verb}", _an_hour(abs(earnings.value)), *notes)


def _tracker(findings: Findings) -> Figure:
    first = findings.trackers[0]
    if first.made_no_bet:
        take = _NOTHING
    elif not is_measured(first.hourly_win):
        take = _NOT_MEASURED
    elif first.hourly_win.confidence_interval()[0] <= 0:
        take = Worded(first.hourly_win.value, "Nothing clear")
    else:
        take = _roughly_an_hour(first.hourly_win.value)
    return _answer(
        "A shuffle tracker takes",
        take,
        "This is someone who writes down each shoe, follows its cards through this table's shuffle, "
        f"and stakes {in_full(findings.question.most_stake)}.",
        *map(_tracker_sentence, findings.trackers),
        "A better tracker could take more.",
    )


def _tracker_sentence(tracker: TrackerFindings) -> str:
    names = " or ".join(bet.name for bet in tracker.bets)
    if tracker.made_no_bet:
        return f"On {names}, they found no bet to make in {counted(tracker.shoes, 'shoe')}."
    if not is_measured(tracker.hourly_win):
        return f"On {names}, they made too few bets in {counted(tracker.shoes, 'shoe')} to tell the win."
    return f"On {names}, they win {amount_with_error(tracker.hourly_win)} an hour."


def _counters(findings: Findings, team: Risk) -> Figure:
    question = findings.question
    beaten = [each.bet.name for each in findings.bets if each.winning_count]
    label = "A team takes" if len(beaten) > 1 else "A counter takes"
    if not is_measured(team.win_per_hour):
        note = f"Counting beats {listed(beaten)}, but these are too few shoes to say by how much."
        return _answer(label, _NOT_MEASURED, note)

    which_count = "each count" if len(beaten) > 1 else "the count"
    notes = [
        f"By staking {in_full(question.most_stake)} on {listed(beaten)} when {which_count} is high enough, on "
        f"{amount(100 * team.frequency.value)}% of coups. The win is {amount_with_error(team.win_per_hour)} an hour."
    ]
    sd = hourly_sd(team, question)
    if sd:
        notes.append(f"An hour's result has an SD of {rough_amount(sd)}.")
    bankroll = bankroll_needed(team, question)
    if bankroll:
        hours = team.n0.value / float(question.coups_per_hour)
        notes.append(f"It takes about {rough_amount(hours)} hours for the expected win to reach one SD of the total.")
        notes.append(f"A {RISK_OF_RUIN:.0%} risk of ruin needs a bankroll of about {rough_amount(bankroll)}.")
    elif question.has_independent_shoes:
        notes.append("These are too few shoes to give the bankroll that it needs.")
    return _answer(label, _roughly_an_hour(team.win_per_hour.value), *notes)


def _without_a_count(findings: Findings) -> Figure:
    """Where no count wins, perfect play shows the most that any could."""
    why = "No count wins." if any(each.count for each in findings.bets) else "No count of ranks applies here."
    if not findings.has_perfect_play:
        return _answer("A counter takes", _NOT_MEASURED, why)
    take = findings.hourly_take(Attack.PERFECT_PLAY)
    if not take.value:
        return _answer("A counter takes", _NOTHING, why, "Even perfect play found nothing to bet on in this run.")
    if not take.is_bounded:
        note = "Perfect play finds a few bets, but these are too few shoes to tell what they win."
        return _answer("Perfect play takes", _NOT_MEASURED, why, note)
    stake = in_full(findings.question.most_stake)
    note = (
        f"This is for a computer that knows the exact odds, and stakes {stake} whenever they favour it. "
        f"The 95% interval is {_interval(take)}."
    )
    return _answer("Perfect play takes", _roughly_an_hour(take.value), why, note)


def _glimpse(findings: Findings) -> Figure:
    label = "A glimpse of the first card is worth"
    question = findings.question
    stake = in_full(question.most_stake)
    staked_an_hour = question.staked_an_hour(question.most_stake)
    on_main_bets = sum(float(worth_of_first_card(bet, question.rules)) for bet in as_bets(["player", "banker", "tie"]))
    comparison = (
        f"On player, banker and tie it is worth {on_main_bets:.4%}, "
        f"or {amount(on_main_bets * staked_an_hour)} an hour at that stake."
    )
    worth = findings.glimpse_worth
    if worth is None:
        note = f"Take someone who sees it before each coup, and stakes {stake}."
        return _answer(label, _NOT_MEASURED, note, comparison)

    where = "on every bet that it favours" if len(findings.bets) > 1 else "when it favours the bet"
    notes = [
        f"To someone who sees it before every coup, and stakes {stake} {where}.",
        f"That is {worth:.4%} of the stake a coup.",
    ]
    left_out = [each.bet.name for each in findings.bets if each.glimpse_worth is None]
    if left_out:
        notes.append(f"It leaves out {listed(left_out)}.")
    if not math.isclose(worth, on_main_bets):
        notes.append(comparison)
    return _answer(label, _an_hour(worth * staked_an_hour), *notes)


def _halving_cut(findings: Findings) -> Figure:
    halved = "the exposure" if findings.question.has_independent_shoes else "all but tracking"
    label = f"The cut that halves {halved}"
    halving = findings.halving
    if halving is None:
        if findings.team or findings.hourly_take(Attack.PERFECT_PLAY).value:
            return _answer(label, _NOT_MEASURED, "These are too few shoes to measure a take well enough to halve it.")
        if findings.has_perfect_play:
            note = "In this run, even perfect play found nothing to bet on."
            return _answer(label, Worded(None, "None needed"), note)
        return _answer(label, _NOT_MEASURED, "There is no measured take to halve.")

    take = f"what {halving.attack.value} takes"
    if halving.cut is None:
        note = f"No depth halves {take}. Change the paytable or the limits."
        return _answer(label, Worded(None, "None is enough"), note)
    return _answer(
        label,
        Worded(halving.cut, f"{halving.cut} cards"),
        f"Putting about that many behind the cut card, in place of {cut_words(findings.question.rules)}, "
        f"halves {take} an hour.",
        f"Each shoe then has {1 - halving.coups_kept:.1%} fewer coups.",
    )
