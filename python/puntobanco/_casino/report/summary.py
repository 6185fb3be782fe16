"""The top of a report: the answers in money, and a row for each bet."""

import math

from puntobanco._betting.results.long_run import Risk
from puntobanco._game.rules import cut_words
from puntobanco._odds.catalogue import as_bets
from puntobanco._odds.exact import off_the_top
from puntobanco._render.grid import Grid
from puntobanco._support.statistics.estimate import Estimate, percent, scaled
from puntobanco._support.text import counted

from .charts import cut_chart
from .findings import Findings, OfBet, Tracked, glimpse_of
from .markup import TOO_FEW, amount, boxes, estimated, is_told, listed, paragraph, rough, stake, table
from .sums import Total

_RUIN = 0.05
_ROUGHEST = 0.1  # the largest relative error in a win for which a bankroll is given, since it has that error too
_HEADER = (
    "Bet",
    "House edge",
    "House earns",
    "Counter takes",
    "Counter's SD",
    "Counter's bankroll",
    "Perfect play takes",
    "First card is worth",
)
_UNMEASURED = "Not measured"


def summary(found: Findings) -> str:
    """Each answer is a figure, its label and a note."""
    answers = [_house(found), _counters(found), _glimpse(found), _halving(found)]
    if found.tracked:
        answers.insert(1, _tracker(found))
    parts = [boxes("answers", answers), _by_bet(found), paragraph(*_notes(found))]
    return "\n".join([*parts, cut_chart(found) if found.halving else ""])


def _house(found: Findings) -> list[str]:
    brief, earnings = found.brief, found.earnings(found.brief.least)
    if not earnings.is_bounded:
        names = listed([each.bet.name for each in found.bets if not is_told(each.edge)])
        note = f"The edge on {names} has to be simulated, and these are too few shoes to tell it."
        return [_UNMEASURED, "The house earns", note]
    verb, where = "earns" if earnings.value >= 0 else "loses", "each bet" if len(found.bets) > 1 else "this bet"
    notes = [f"From one seat that stakes {stake(brief.least)} on {where}, every coup."]
    if earnings.low < earnings.high:
        notes.append(f"That is simulated: the 95% interval of the house's win is {_interval(earnings)}.")
    if found.sd is not None:
        notes.append(f"An hour's result has an SD of {amount(found.sd * float(brief.least) * math.sqrt(brief.pace))}.")
    if brief.most > brief.least:
        at_most = amount(abs(found.earnings(brief.most).value))
        notes.append(f"At a stake of {stake(brief.most)}, the house {verb} {at_most} an hour.")
    return [f"{amount(abs(earnings.value))} an hour", f"The house {verb}", " ".join(notes)]


def _tracker(found: Findings) -> list[str]:
    first = found.tracked[0]
    notes = [
        "This is someone who writes down each shoe, follows its cards through this table's shuffle, "
        f"and stakes {stake(found.brief.most)}.",
        *map(_tracking, found.tracked),
        "A better tracker could take more.",
    ]
    if first.made_no_bet:
        figure = "Nothing"
    elif not is_told(first.hourly):
        figure = _UNMEASURED
    elif first.hourly.confidence_interval()[0] <= 0:
        figure = "Nothing clear"
    else:
        figure = f"{rough(first.hourly.value)} an hour"
    return [figure, "A shuffle tracker takes", " ".join(notes)]


def _tracking(tracked: Tracked) -> str:
    on = f"On {' or '.join(bet.name for bet in tracked.bets)}"
    if tracked.made_no_bet:
        return f"{on}, they found no bet to make in {counted(tracked.shoes, 'shoe')}."
    if not is_told(tracked.hourly):
        return f"{on}, they made too few bets in {counted(tracked.shoes, 'shoe')} to tell the win."
    return f"{on}, they win {estimated(tracked.hourly)} an hour."


def _counters(found: Findings) -> list[str]:
    if not found.team:
        return _without_a_count(found)
    brief, team = found.brief, found.team
    beaten = [each.bet.name for each in found.bets if each.winner]
    label, which = ("A team takes", "each") if len(beaten) > 1 else ("A counter takes", "the")
    if not is_told(team.win_per_hour):
        return [_UNMEASURED, label, f"Counting beats {listed(beaten)}, but these are too few shoes to say by how much."]
    notes = [
        f"By staking {stake(brief.most)} on {listed(beaten)} when {which} count is high enough, on "
        f"{amount(100 * team.frequency.value)}% of coups. The win is {estimated(team.win_per_hour)} an hour."
    ]
    if sd := _sd_an_hour(team, found):
        notes.append(f"An hour's result has an SD of {rough(sd)}.")
    if bankroll := _bankroll(team, found):
        hours = team.n0.value / float(brief.pace)
        notes.append(f"It takes about {rough(hours)} hours for the expected win to reach one SD of the total.")
        notes.append(f"A {_RUIN:.0%} risk of ruin needs a bankroll of about {rough(bankroll)}.")
    elif brief.independent:
        notes.append("These are too few shoes to give the bankroll that it needs.")
    return [f"{rough(team.win_per_hour.value)} an hour", label, " ".join(notes)]


def _without_a_count(found: Findings) -> list[str]:
    why = "No count wins." if any(each.counted for each in found.bets) else "No count of ranks applies here."
    if not any(each.perfect for each in found.bets):
        return [_UNMEASURED, "A counter takes", why]
    ceiling = found.exposure(by_count=False)
    if not ceiling.value:
        return ["Nothing", "A counter takes", f"{why} Even perfect play found nothing to bet on in this run."]
    if not ceiling.is_bounded:
        note = f"{why} Perfect play finds a few bets, but these are too few shoes to tell what they win."
        return [_UNMEASURED, "Perfect play takes", note]
    note = (
        f"{why} This is for a computer that knows the exact odds, and stakes {stake(found.brief.most)} whenever they "
        f"favour it. The 95% interval is {_interval(ceiling)}."
    )
    return [f"{rough(ceiling.value)} an hour", "Perfect play takes", note]


def _glimpse(found: Findings) -> list[str]:
    brief, label = found.brief, "A glimpse of the first card is worth"
    hourly, main_bets = float(brief.most * brief.pace), as_bets(["player", "banker", "tie"])
    main = sum(glimpse_of(bet, brief.rules) for bet in main_bets)
    on_main = f"On player, banker and tie it is worth {main:.4%}, or {amount(main * hourly)} an hour at that stake."
    edge = found.glimpse
    if edge is None:
        note = f"Take someone who sees it before each coup, and stakes {stake(brief.most)}. {on_main}"
        return [_UNMEASURED, label, note]
    where = "on every bet that it favours" if len(found.bets) > 1 else "when it favours the bet"
    note = (
        f"To someone who sees it before every coup, and stakes {stake(brief.most)} {where}. "
        f"That is {edge:.4%} of the stake a coup."
    )
    if left_out := [each.bet.name for each in found.bets if each.glimpse is None]:
        note += f" It leaves out {listed(left_out)}."
    return [f"{amount(edge * hourly)} an hour", label, note if math.isclose(edge, main) else f"{note} {on_main}"]


def _halving(found: Findings) -> list[str]:
    halving, now = found.halving, cut_words(found.brief.rules)
    label = "The cut that halves the exposure" if found.brief.independent else "The cut that halves all but tracking"
    if not halving:
        if found.team or found.exposure(by_count=False).value:
            return [_UNMEASURED, label, "These are too few shoes to measure a take well enough to halve it."]
        if any(each.perfect for each in found.bets):
            return ["None needed", label, "In this run, even perfect play found nothing to bet on."]
        return [_UNMEASURED, label, "There is no measured take to halve."]
    whose = "what counting takes" if halving.by_count else "what perfect play takes"
    if halving.cut is None:
        return ["None is enough", label, f"No depth halves {whose}. Change the paytable or the limits."]
    note = (
        f"Putting about that many behind the cut card, in place of {now}, halves {whose} an hour. "
        f"Each shoe then has {1 - halving.coups_kept:.1%} fewer coups."
    )
    return [f"{halving.cut} cards", label, note]


def _interval(total: Total) -> str:
    return f"{amount(total.low)} to {amount(total.high)}"


def _sd_an_hour(risk: Risk, found: Findings) -> float | None:
    if not found.brief.independent or not is_told(risk.sd_per_100):
        return None
    return risk.sd_per_100.value * math.sqrt(found.brief.pace / 100)


def _bankroll(risk: Risk, found: Findings) -> float | None:
    """None where the shoes are not independent, or the run cannot tell it."""
    win = risk.win_per_hour
    if not found.brief.independent or not win.standard_error <= _ROUGHEST * win.value:
        return None
    try:
        bankroll = risk.bankroll(_RUIN)
    except ValueError:
        return None
    return bankroll if math.isfinite(bankroll) else None


def _counting(risk: Risk, found: Findings) -> list[str]:
    missing = TOO_FEW if found.brief.independent else "-"
    risks = _sd_an_hour(risk, found), _bankroll(risk, found)
    return [_cell(risk.win_per_hour), *(missing if figure is None else rough(figure) for figure in risks)]


def _cell(money: Estimate) -> str:
    return _total_cell(Total.of([money]))


def _total_cell(money: Total) -> str:
    if not money.is_bounded:
        return TOO_FEW
    return amount(money.value) if money.low == money.high else rough(money.value)


def _row(each: OfBet, found: Findings) -> list[str]:
    brief, edge, perfect = found.brief, f"{each.edge.value:.2%}", "-"
    if each.simulated:
        edge = percent(each.edge) if is_told(each.edge) else TOO_FEW
    if each.perfect:
        play = each.perfect.at(None)
        perfect = _cell(brief.hourly(play)) if play.bets else "no bet"
    no_counter = ["no count wins" if each.counted else "-", "-", "-"]
    return [
        each.bet.name,
        edge,
        _cell(scaled(each.edge, float(brief.least * brief.pace))),
        *(_counting(each.winner.risk, found) if each.winner else no_counter),
        perfect,
        _glimpse_cell(each.glimpse, found),
    ]


def _together(found: Findings) -> list[str]:
    return [
        "Together",
        "",
        _total_cell(found.earnings(found.brief.least)),
        *(_counting(found.team, found) if found.team else ["-", "-", "-"]),
        _total_cell(found.exposure(by_count=False)) if any(each.perfect for each in found.bets) else "-",
        _glimpse_cell(found.glimpse, found),
    ]


def _glimpse_cell(win: float | None, found: Findings) -> str:
    return "-" if win is None else amount(win * float(found.brief.most * found.brief.pace))


def _by_bet(found: Findings) -> str:
    brief, rows = found.brief, [_row(each, found) for each in found.bets]
    if len(rows) > 1:
        rows.append(_together(found))
    cover = float(off_the_top(brief.rules).house_edge("banker") * brief.least * brief.pace)
    key = [
        f"Money is for one seat and one hour, at {stake(brief.least)} a coup for the house and {stake(brief.most)} for "
        f"the others. The bankroll gives a {_RUIN:.0%} risk of ruin. Perfect play is a computer that knows the "
        "exact odds before each coup. It and the counters are simulated, and each bet's detail has their errors. "
        "They sit out the other coups."
    ]
    if cover > 0:
        key.append(
            f"A stake of {stake(brief.least)} on the banker on every coup would cost them {amount(cover)} an hour."
        )
    return table(Grid([], _HEADER, rows)) + f'<div class="key">{paragraph(*key)}</div>'


def _notes(found: Findings) -> list[str]:
    notes = []
    if favoured := [each.bet.name for each in found.bets if each.edge.confidence_interval()[1] < 0]:
        notes.append(f"The house has no edge on {listed(favoured)}: a bettor wins there without counting.")
    if unmeasured := [each.bet.name for each in found.bets if not each.perfect]:
        notes.append(
            f"Counting and perfect play follow only ranks, so they do not measure the whole exposure of "
            f"{listed(unmeasured)}. A dash is not a sign of safety."
        )
    if not found.brief.independent:
        notes.append(
            "This shuffle leaves the odds of each coup as they are, so it changes no edge and no counter's win. "
            "It can repeat one shoe's results in the next, so no SD of an hour and no bankroll is given."
        )
    return notes
