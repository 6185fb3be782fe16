"""A report's detail for the analyst: each bet's paytable, count and perfect play."""

from collections.abc import Sequence

from puntobanco._casino.par_sheet.figures import Par
from puntobanco._game.cards import RANK_NAMES
from puntobanco._game.rules import Rules
from puntobanco._odds.bet import UNLISTED, Bet, events_of, parts_of
from puntobanco._odds.exact import EventRow
from puntobanco._render.grid import Grid
from puntobanco._studies.counting.play import HEADER, Play
from puntobanco._studies.counting.trigger import SHOES_FOR_A_UNIT
from puntobanco._support.statistics.estimate import percent

from .charts import count_chart
from .findings import ByCut, Findings, OfBet
from .markup import TOO_FEW, boxes, element, estimated, is_told, listed, paragraph, stake, table

_MOST_ROWS = 60
_MOST_NAMED = 12


def detail(each: OfBet, found: Findings) -> str:
    rules = found.brief.rules
    parts = [element("h2", each.bet.name), paragraph(_what_wins(each.bet, rules)), boxes("figures", _figures(each))]
    if each.par:
        parts.append(_part("Paytable", table(_paytable(each.par, bool(events_of(each.bet, rules))))))
    parts.append(_part("Counting", _count(each, found)))
    if each.winner and each.winner.at(None).bets:
        parts.append(_part("The count, by depth of cut", _by_cut(each.winner.at, found)))
    if each.perfect and each.perfect.at(None).bets:
        parts.append(_part("Perfect play, by depth of cut", _by_cut(each.perfect.at, found)))
    elif each.perfect:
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
    if len(events) > _MOST_NAMED:
        named.append("more")
    return listed(named) if events else ""


def _figures(each: OfBet) -> list[tuple[str, str]]:
    if result := each.simulated:
        edge, chance = result.house_edge(each.bet.name), result.probability(each.bet.name)
        return [(percent(edge), "House edge, simulated"), (percent(chance), "Probability of a hit, simulated")]
    assert each.par
    figures = [
        (f"{each.edge.value:.4%}", "House edge"),
        (f"{float(each.par.hit_frequency):.4%}", "Probability of a hit"),
        (f"{each.par.sd:.4f}", "Standard deviation"),
    ]
    players = (each.winner, "The count's win a shoe"), (each.perfect, "Perfect play's win a shoe")
    plays = [(player.at(None), label) for player, label in players if player]
    for play, label in plays:
        win = str(play.win_per_shoe) if is_told(play.win_per_shoe) else TOO_FEW
        figures.append((win if play.bets else "no bet", label))
    return figures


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
    tags = each.counted.tags
    words = [
        f"These tags are the balanced count up to level {found.brief.level} that best follows the effects of removal: "
        f"the correlation is {tags.correlation:.3f}."
    ]
    if not (winner := each.winner):
        words.append(f"No count wins: at no trigger do they clearly gain a unit in {SHOES_FOR_A_UNIT:,} shoes.")
    elif not is_told(winner.risk.win_per_hour):
        words.append(
            f"The best trigger is a true count of {winner.trigger:+}, which these shoes were too few to price."
        )
    else:
        words.append(
            f"The best trigger is a true count of {winner.trigger:+}: the counter then bets on "
            f"{percent(winner.risk.frequency)} of coups, with an advantage of {percent(winner.risk.advantage)}. "
            f"At {stake(found.brief.most)} a bet, an hour is worth {estimated(winner.risk.win_per_hour)}."
        )
    if not each.perfect:
        words.append("The bet reads suits, and perfect play follows only ranks, so that is left out.")
    beside = table(_effects(each.effects, tags.tags)) + count_chart(each.counted)
    return paragraph(*words) + f'<div class="beside">{beside}</div>'


def _why_uncounted(each: OfBet) -> str:
    if each.simulated:
        return (
            "This bet has no exact odds, since it reads a coup's place in its shoe or has too many payouts. So it was "
            f"simulated on {each.simulated.shoes:,} shoes, and prizes that they did not meet are not in its edge. "
            "Counting, perfect play and the glimpse all rest on exact odds."
        )
    if each.bet.sees in UNLISTED:
        glimpse = "" if each.glimpse is not None else " known_cards prices a glimpse, by a long sum."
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
    return Grid([], ["Card", "Effect, %", "Tag"] if tags else ["Card", "Effect, %"], rows)


def _by_cut(at: ByCut, found: Findings) -> str:
    def cells(play: Play) -> list[str]:
        if not play.bets:
            return ["no bet", "-", "-", "-"]
        figures = play.advantage, play.win_per_shoe, found.brief.hourly(play)
        texts = percent(figures[0]), str(figures[1]), estimated(figures[2])
        told = [text if is_told(figure) else TOO_FEW for figure, text in zip(figures, texts, strict=True)]
        return [percent(play.frequency), *told]

    header = ["Cards behind", *HEADER[:3], f"Money an hour, at {stake(found.brief.most)}"]
    return table(Grid([], header, [[str(cut), *cells(at(cut))] for cut in found.cuts]))
