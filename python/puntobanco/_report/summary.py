"""The top of a report: the answer, in money."""

import math

from .._betting.risk import Risk
from .._game.wording import cut_words
from .._glimpses.known import known_cards
from .._odds.exact import off_the_top
from .._support.display import Grid
from . import charts
from .findings import Findings, OfBet
from .markup import amount, boxes, estimated, listed, paragraph, rough, stake, table

_RUIN = 0.05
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


def summary(found: Findings) -> str:
    answers = [_house(found), _counters(found), _glimpse(found), _halving(found)]
    parts = [boxes("answers", answers), _by_bet(found), paragraph(*_cautions(found))]
    return "\n".join([*parts, charts.by_cut(found) if found.halving else ""])


def _house(found: Findings) -> list[str]:
    brief, where = found.brief, "each bet" if found.bets[1:] else "this bet"
    per_unit = sum(each.edge for each in found.bets) * float(brief.pace)
    note = f"From one seat that stakes {stake(brief.least)} on {where}, every coup"
    if found.sd is not None:
        note += f", with an SD of {amount(found.sd * float(brief.least) * math.sqrt(brief.pace))} in an hour"
    note += f". At {stake(brief.most)}, it is {amount(abs(per_unit * float(brief.most)))}."
    verb = "earns" if per_unit >= 0 else "loses"
    return [f"{amount(abs(per_unit * float(brief.least)))} an hour", f"The house {verb}", note]


def _counters(found: Findings) -> list[str]:
    brief, beaten = found.brief, [each.bet.name for each in found.worth_counting]
    if not (team := found.team):
        counted = any(each.counted for each in found.bets)
        why = "No count won clearly in this run." if counted else "No count of ranks applies here."
        if ceiling := found.exposure(False).value:
            note = f"{why} This is for a computer that knows the exact odds, and stakes {stake(brief.most)} on an edge."
            return [f"{amount(ceiling)} an hour", "Perfect play takes", note]
        return ["Nothing" if any(each.perfect for each in found.bets) else "Not measured", "A counter takes", why]
    hours = team.n0.value / float(brief.pace)
    note = (
        f"By staking {stake(brief.most)} on {listed(beaten)} when {'each' if beaten[1:] else 'the'} count is high, on "
        f"{amount(100 * team.frequency.value)}% of coups. The SD is {amount(_sd_an_hour(team, found))} in an hour, so "
        f"the win takes {rough(hours)} hours to match it. A {_RUIN:.0%} risk of ruin needs a bankroll of "
        f"{rough(team.bankroll(_RUIN))}."
    )
    return [f"{amount(team.win_per_hour.value)} an hour", f"A {'team' if beaten[1:] else 'counter'} takes", note]


def _glimpse(found: Findings) -> list[str]:
    brief, label = found.brief, "A glimpse of the first card is worth"
    hourly = float(brief.most * brief.pace)
    main = float(known_cards([1], rules=brief.rules).edge)
    on_main = f"On player, banker and tie it is {main:.4%}, or {amount(main * hourly)} an hour at that stake."
    if (edge := found.glimpse) is None:
        return [
            "Not measured",
            label,
            f"Take someone who sees it before each coup, and stakes {stake(brief.most)}. {on_main}",
        ]
    note = (
        f"To someone who sees it before every coup, and stakes {stake(brief.most)} "
        f"{'on the best bet' if found.bets[1:] else 'when it helps'}. That is {edge:.4%} of the stake a coup."
    )
    return [f"{amount(edge * hourly)} an hour", label, note if math.isclose(edge, main) else f"{note} {on_main}"]


def _halving(found: Findings) -> list[str]:
    label, now = "The cut that halves the exposure", cut_words(found.brief.rules)
    if not (halving := found.halving):
        if any(each.perfect for each in found.bets):
            return ["None needed", label, "In this run, even perfect play found nothing to bet on."]
        return ["Not measured", label, "There is no measured take to halve."]
    whose = "what counting takes" if halving.by_count else "what perfect play takes"
    if halving.cut is None:
        return ["None is enough", label, f"No depth halves {whose}. Change the paytable or the limits."]
    note = (
        f"Putting that many behind the cut card, in place of {now}, halves {whose} an hour. "
        f"Each shoe then has {1 - halving.coups_kept:.0%} fewer coups."
    )
    return [f"{halving.cut} cards", label, note]


def _sd_an_hour(risk: Risk, found: Findings) -> float:
    return risk.sd_per_100.value * math.sqrt(found.brief.pace / 100)


def _counting(risk: Risk, found: Findings) -> list[str]:
    return [amount(risk.win_per_hour.value), amount(_sd_an_hour(risk, found)), rough(risk.bankroll(_RUIN))]


def _row(each: OfBet, found: Findings) -> list[str]:
    brief, counted = found.brief, each.counted
    counting = ["nothing clear" if counted else "-", "-", "-"]
    if counted and counted.risk and counted.wins_clearly:
        counting = _counting(counted.risk, found)
    return [
        each.bet.name,
        f"{each.edge:.2%}",
        amount(each.edge * float(brief.least * brief.pace)),
        *counting,
        amount(brief.hourly(each.perfect.at(None)).value) if each.perfect else "-",
        amount(float(each.glimpse.edge * brief.most * brief.pace)) if each.glimpse else "-",
    ]


def _by_bet(found: Findings) -> str:
    brief, rows = found.brief, [_row(each, found) for each in found.bets]
    if rows[1:]:
        rows.append(
            [
                "Together",
                "",
                amount(sum(each.edge for each in found.bets) * float(brief.least * brief.pace)),
                *(_counting(found.team, found) if found.team else ["-"] * 3),
                amount(found.exposure(False).value) if any(each.perfect for each in found.bets) else "-",
                "-" if found.glimpse is None else amount(found.glimpse * float(brief.most * brief.pace)),
            ]
        )
    cover = float(off_the_top(brief.rules).house_edge("banker") * brief.least * brief.pace)
    key = (
        f"Money is for one seat and one hour, at {stake(brief.least)} a coup for the house and {stake(brief.most)} for "
        f"the others. The bankroll gives a {_RUIN:.0%} risk of ruin. Perfect play is a computer that knows the "
        "exact odds before each coup. Counters sit out the other coups."
    )
    if cover > 0:
        key += f" Having to stake {stake(brief.least)} on the banker meanwhile would cost them {amount(cover)} an hour."
    return table(Grid([], _HEADER, rows)) + f'<div class="key">{paragraph(key)}</div>'


def _cautions(found: Findings) -> list[str]:
    notes = []
    if favoured := [each.bet.name for each in found.bets if each.edge < 0]:
        notes.append(f"The house has no edge on {listed(favoured)}: a bettor wins there without counting.")
    if unmeasured := [each.bet.name for each in found.bets if not each.perfect]:
        notes.append(
            f"This page follows only ranks, so it does not measure the whole exposure of {listed(unmeasured)}. "
            "A dash is not a sign of safety."
        )
    if simulated := [each.bet.name for each in found.bets if each.simulated]:
        notes.append(f"The house's earnings on {listed(simulated)} are simulated, not exact.")
    if found.team and (win := found.team.win_per_hour).standard_error > win.value / 10:
        notes.append(f"Counting takes {estimated(win)} an hour, so its hours and its bankroll are rough.")
    return notes
