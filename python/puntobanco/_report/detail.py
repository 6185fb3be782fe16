"""The analyst's part of a report: one bet's paytable, count and perfect play."""

from collections.abc import Sequence

from .._counting.play import HEADER
from .._game.cards import RANK_NAMES
from .._game.rules import Rules
from .._odds.bet import UNLISTED, Bet, events_of, parts_of
from .._odds.exact import EventRow
from .._odds.par import Par
from .._support.display import Grid
from .._support.estimate import percent
from . import charts
from .findings import Counted, Findings, OfBet, Perfect
from .markup import boxes, element, estimated, listed, paragraph, stake, table

_MOST_ROWS = 60
_MOST_NAMED = 12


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
        edge, wins = result.house_edge(each.bet.name), result.probability(each.bet.name)
        return [(percent(edge), "House edge, simulated"), (percent(wins), "Wins, simulated")]
    assert each.par
    figures = [
        (f"{each.edge:.4%}", "House edge"),
        (f"{float(each.par.hit_frequency):.4%}", "Wins"),
        (f"{each.par.sd:.4f}", "Standard deviation"),
    ]
    players = (each.counted, "Count wins, a shoe"), (each.perfect, "Perfect play wins, a shoe")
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
    beside = table(_effects(each.effects, tags.tags)) + charts.by_true_count(study, play)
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
