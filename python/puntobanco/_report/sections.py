"""A report's sections: the answer in money, and then each bet's paytable, count and perfect play for the analyst.

The charts are pictures inside the page. None of them holds a user's text.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._betting.risk import Risk
from .._counting.count import CountStudy
from .._counting.play import HEADER, Play
from .._game.cards import RANK_NAMES
from .._game.rules import Rules, cut_words
from .._glimpses.known import known_cards
from .._odds.bet import UNLISTED, Bet, events_of, parts_of
from .._odds.exact import EventRow, off_the_top
from .._odds.par_sheet import Par
from .._support.display import Grid
from .._support.estimate import Estimate, percent
from .._support.figures import new_figure, tidy
from .findings import Counted, Findings, OfBet, Perfect
from .markup import amount, boxes, element, embedded, estimated, listed, paragraph, rough, stake, table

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
_MOST_ROWS = 60
_MOST_NAMED = 12
_PERFECT, _COUNT, _MARK = "#1d3f72", "#c2571a", "#444444"
_WITHIN = 1.96  # standard errors, for 95%
_COMMON = 5e-4  # a true count that is rarer than this is too noisy to plot


def summary(found: Findings) -> str:
    answers = [_house(found), _counters(found), _glimpse(found), _halving(found)]
    parts = [boxes("answers", answers), _by_bet(found), paragraph(*_cautions(found))]
    return "\n".join([*parts, _cut_chart(found) if found.halving else ""])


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


def detail(each: OfBet, found: Findings) -> str:
    rules = found.brief.rules
    parts = [element("h2", each.bet.name), paragraph(_what_wins(each.bet, rules)), boxes("figures", _figures(each))]
    if each.par:
        parts.append(_part("Paytable", table(_paytable(each.par, bool(events_of(each.bet, rules))))))
    parts.append(_part("Counting", _count(each, found)))
    for title, player in ("The count, by depth of cut", each.counted), ("Perfect play, by depth of cut", each.perfect):
        if player and player.at(None).bets:
            parts.append(_part(title, _by_cut(player, found)))
        elif isinstance(player, Perfect):
            parts.append(_part("Perfect play", paragraph("No coup of this run favoured the bettor.")))
    return f"<article>{''.join(parts)}</article>"


def _part(title: str, content: str) -> str:
    return f"<section>{element('h3', title)}{content}</section>"


def _what_wins(bet: Bet, rules: Rules) -> str:
    if (parts := parts_of(bet))[0][1] is bet:
        if winners := _winners(bet, rules):
            return f"It pays {winners}."
        return "Its payoff is a function that names no events. Bet.from_events would label them."
    stakes = (
        f"{stake(units)} on {part.name}" + (f", which pays {winners}" if (winners := _winners(part, rules)) else "")
        for units, part in parts
    )
    return f"Each unit of it stakes {'; and '.join(stakes)}."


def _winners(bet: Bet, rules: Rules) -> str:
    events = [event for event in (events_of(bet, rules) or [()])[0] if event.odds > 0]
    named = [f"{event.odds:,.12g} to 1 on “{event.label}”" for event in events[:_MOST_NAMED]]
    return listed(named + ["more"] * (len(events) > _MOST_NAMED)) if events else ""


def _figures(each: OfBet) -> list[tuple[str, str]]:
    if result := each.simulated:
        edge, chance = result.house_edge(each.bet.name), result.probability(each.bet.name)
        return [(percent(edge), "House edge, simulated"), (percent(chance), "Probability of a hit, simulated")]
    assert each.par
    figures = [
        (f"{each.edge:.4%}", "House edge"),
        (f"{float(each.par.hit_frequency):.4%}", "Probability of a hit"),
        (f"{each.par.sd:.4f}", "Standard deviation"),
    ]
    players = (each.counted, "The count's win a shoe"), (each.perfect, "Perfect play's win a shoe")
    plays = [(player.at(None), label) for player, label in players if player]
    return figures + [(str(play.win_per_shoe) if play.bets else "0", label) for play, label in plays]


def _paytable(par: Par, labelled: bool) -> Grid:
    def cells(row: EventRow) -> list[str]:
        units = f"{abs(float(row.payout)):,.12g}"
        verdict = f"a {'win' if row.payout > 0 else 'loss'} of {units}" if row.payout else "a push"
        pays = f"{units} to 1" if row.payout > 0 else f"loses {units}" if row.payout else "pushes"
        odds = f"{float(1 / row.probability):,.2f}" if row.combinations else "never"
        return [
            row.label if labelled else verdict,
            pays,
            f"{float(row.probability):.8f}",
            odds,
            f"{float(row.expected_return):+.8f}",
        ]

    rows = list(map(cells, par.events[:_MOST_ROWS]))
    if rest := par.events[_MOST_ROWS:]:
        chance, returned = sum(row.probability for row in rest), sum(row.expected_return for row in rest)
        rows.append([f"{len(rest):,} more rows", "", f"{float(chance):.8f}", "", f"{float(returned):+.8f}"])
    total = ["Total", "", f"{1:.8f}", "", f"{float(par.mean):+.8f}"]
    return Grid([], ["Event", "Pays", "Probability", "Odds, 1 in", "Return"], [*rows, total])


def _count(each: OfBet, found: Findings) -> str:
    if not each.counted:
        effects = table(_effects(each.effects, ())) if len(set(each.effects)) > 1 else ""
        return paragraph(_why_uncounted(each)) + effects
    tags, study, play = each.counted.tags, each.counted.study, each.counted.at(None)
    words = [
        f"These tags are the best balanced count up to level {found.brief.level}. "
        f"Their correlation with the effects of removal is {tags.correlation:.3f}."
    ]
    if play.bets:
        words.append(
            f"The best trigger is a true count of {study.best_trigger:+}: the counter then bets on "
            f"{percent(play.frequency)} of coups, with an advantage of {percent(play.advantage)}."
        )
        if risk := each.counted.risk:
            words.append(f"At {stake(found.brief.most)} a bet, that is worth {estimated(risk.win_per_hour)} an hour.")
        words += [*study._cautions(), *(risk._cautions() if risk and each.counted.wins_clearly else [])]
    else:
        words.append("No trigger won anything in this run.")
    if not each.perfect:
        words.append("The bet reads suits, and perfect play follows only ranks, so that is left out.")
    beside = table(_effects(each.effects, tags.tags)) + _count_chart(study, play)
    return paragraph(*words) + f'<div class="beside">{beside}</div>'


def _why_uncounted(each: OfBet) -> str:
    if each.simulated:
        return (
            "This bet has no exact odds, since it reads a coup's place in its shoe or has too many payouts. So it was "
            f"simulated on {each.simulated.shoes:,} shoes, and prizes that they did not meet are not in its edge. "
            "Counting, perfect play and the glimpse all rest on exact odds."
        )
    if each.bet.sees in UNLISTED:
        glimpse = "" if each.glimpse else " known_cards prices a glimpse, by a long sum."
        return f"This bet may read the suits of all six cards. Counting and perfect play follow only ranks.{glimpse}"
    if len(set(each.effects)) > 1:
        why = "This bet has too many different payouts to be counted."
    else:
        why = "Every rank has the same effect of removal, so no linear count follows this bet."
    if each.perfect:
        return f"{why} Only perfect play is shown."
    return f"{why} It reads suits, and perfect play follows only ranks, so that is left out too."


def _effects(effects: Sequence[float], tags: Sequence[int]) -> Grid:
    names = [*RANK_NAMES[:9], "10–K"] if len(set(effects[9:])) == 1 else RANK_NAMES
    rows = [
        [name, f"{100 * effects[rank]:+.4f}", *(f"{tag:+}" if tag else "0" for tag in tags[rank : rank + 1])]
        for rank, name in enumerate(names)
    ]
    return Grid([], ["Card", "Effect, %", *["Tag"] * bool(tags)], rows)


def _by_cut(player: Counted | Perfect, found: Findings) -> str:
    plays = {cut: player.at(cut) for cut in found.cuts}
    rows = [[str(cut), *play._cells()[:3], estimated(found.brief.hourly(play))] for cut, play in plays.items()]
    header = ["Cards behind", *HEADER[:3], f"Money an hour, at {stake(found.brief.most)}"]
    cautions = player.study._cautions() if isinstance(player, Perfect) else []
    return table(Grid([], header, rows)) + paragraph(*cautions)


def _cut_chart(found: Findings) -> str:
    """What all the bets give away in an hour, at each depth of cut."""
    series = [("Perfect play", False, _PERFECT)] * any(each.perfect for each in found.bets)
    if found.halving and found.halving.by_count:
        series.append(("Counting", True, _COUNT))
    figure = new_figure("report", 9, 2.9, layout="constrained")
    axes = figure.subplots()
    for label, by_count, colour in series:
        wins, errors = _with_bars([found.exposure(by_count, cut) for cut in found.cuts])
        axes.errorbar(found.cuts, wins, errors, label=label, color=colour, marker="o", markersize=4, capsize=3)
    if found.halving and (cut := found.halving.cut):
        axes.axvline(cut, color=_MARK, linestyle="--", linewidth=1, label=f"Halved, at {cut} cards")
    axes.axhline(0, color="black", linewidth=0.8)
    axes.legend(frameon=False)
    tidy(axes, "What the table gives away an hour, with 95% intervals", "Cards behind the cut card", "Money an hour")
    return embedded(figure, "The take an hour at each cut. Each bet's tables below give the figures")


def _count_chart(study: CountStudy, play: Play) -> str:
    """The common true counts, and the trigger wherever it lies, with all the counts from it up as one point."""
    table, trigger = study.by_true_count(), study.best_trigger
    common = table.frequency >= min(_COMMON, table.frequency.max())
    figure = new_figure("report", 6.6, 3.7, layout="constrained")
    axes = figure.subplots()
    wins, errors = _with_bars([*map(Estimate, 100 * table.advantage[common], 100 * table.standard_error[common])])
    axes.errorbar(table.true_count[common], wins, errors, color=_COUNT, fmt="o", markersize=3, label="At each count")
    if play.bets:
        low, high = min(table.true_count[common].min(), trigger), max(table.true_count[common].max(), trigger)
        margin = max((high - low) / 15, 1)
        axes.set_xlim(low - margin, high + margin)
        axes.axvspan(trigger, high + margin, color=_PERFECT, alpha=0.07, linewidth=0)
        axes.axvline(trigger, color=_MARK, linestyle="--", linewidth=1, label=f"The trigger, {trigger:+}")
        if trigger > table.true_count[common].max():
            wins, errors = _with_bars([Estimate(100 * play.advantage.value, 100 * play.advantage.standard_error)])
            axes.errorbar([trigger], wins, errors, color=_PERFECT, fmt="s", markersize=4, label="From the trigger up")
    axes.axhline(0, color="black", linewidth=0.8)
    figure.legend(frameon=False, loc="outside lower center", ncols=3, handletextpad=0.4, columnspacing=1.2)
    tidy(axes, "Advantage by true count, with 95% intervals", "True count, rounded down", "Advantage, %")
    return embedded(figure, "The advantage at each true count" + f", with the trigger at {trigger:+}" * bool(play.bets))


def _with_bars(estimates: Sequence[Estimate]) -> tuple[Any, Any]:
    values, errors = np.array([(each.value, each.standard_error) for each in estimates]).T
    return values, np.where(np.isfinite(errors), _WITHIN * errors, np.nan)
