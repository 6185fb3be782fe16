"""A report's detail on one bet, for the analyst: its paytable, its count and perfect play."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from puntobanco._casino.par_sheet.figures import BetFigures
from puntobanco._game.cards import RANK_NAMES
from puntobanco._game.rules import Rules
from puntobanco._odds.bet import Bet, events_of, parts_of
from puntobanco._odds.bet_in_words import bet_in_words, games_in_words
from puntobanco._odds.multipliers.game import multiplied_call
from puntobanco._odds.payoff import payoff_of
from puntobanco._odds.paytable import WITHOUT_COMBINATIONS, EventRow, paytable_blocks
from puntobanco._render.document import Block, Column, DataTable, Figure, Figures, Section, Worded, formatted
from puntobanco._studies.counting.trigger import SHOES_FOR_A_UNIT
from puntobanco._support.statistics.estimate import Estimate, percent
from puntobanco._support.text import listed

from .charts import count_chart
from .findings import OWN_CUT, Attack, BetFindings, CountFindings, Findings, PlayAtCut, WinningCount
from .question import Question
from .wording import NO_BET, TOO_FEW, amount_with_error, in_full, is_measured, paragraph

_MAX_PAYTABLE_ROWS = 60
_MAX_PRIZES_NAMED = 12
_INDEX_OF_TEN = 9  # among the ranks. The faces follow it.


def bet_detail(bet_findings: BetFindings, findings: Findings) -> Section:
    bet = bet_findings.bet
    rules = findings.question.rules
    blocks: list[Block] = [
        paragraph(_what_it_pays(bet, rules), *games_in_words(bet)),
        Figures(_key_figures(bet_findings), style="boxes"),
    ]
    if bet_findings.exact:
        blocks.append(Section("Paytable", _paytable(bet, bet_findings.exact, rules)))
    if bet_findings.count:
        blocks.append(Section("Card counting", _count(bet_findings, bet_findings.count, findings.question)))
    else:
        blocks.append(Section("Card counting", _without_a_count(bet_findings, rules)))

    winning = bet_findings.winning_count
    if winning and winning.play_at(OWN_CUT).bets:
        blocks.append(Section("Card counting, by penetration", [_by_cut(bet, winning.play_at, findings)]))
    if bet_findings.perfect_play_at:
        if bet_findings.perfect_play_at(OWN_CUT).bets:
            by_cut = _by_cut(bet, bet_findings.perfect_play_at, findings)
            blocks.append(Section("Perfect play, by penetration", [by_cut]))
        else:
            blocks.append(Section("Perfect play", [paragraph("No coup in this simulation favoured the bettor.")]))
    return Section(bet_findings.name, blocks)


def _what_it_pays(bet: Bet, rules: Rules) -> str:
    if multiplied_call(bet):
        fee = payoff_of(bet, rules).fee
        words = "Cards are given multipliers at random before each coup, and they multiply the win."
        return (
            f"{words} A fee of {float(100 * fee):.6g}% of the stake is deducted from every payout below."
            if fee
            else words
        )

    parts = parts_of(bet)
    _, first_part = parts[0]
    if first_part is bet:  # It is not a sum or a multiple.
        prizes = _prizes(bet, rules)
        if prizes:
            return f"It pays {listed(prizes)}."
        return "This bet is defined by a function, so its winning events have no names. Bet.from_events names them."

    stakes = []
    for units, part in parts:
        words = f"{in_full(units)} on {bet_in_words(part)}"
        prizes = _prizes(part, rules)
        if prizes:
            words += f", which pays {listed(prizes)}"
        stakes.append(words)
    return f"Each unit of this bet stakes {'; and '.join(stakes)}."


def _prizes(bet: Bet, rules: Rules) -> list[str]:
    """Words for each event that wins, if the bet names its events."""
    labelled = events_of(bet, rules)
    if labelled is None:
        return []
    events, _ = labelled
    prizes = [f"{event.odds:,.12g} to 1 on “{event.label}”" for event in events if event.odds > 0]
    if len(prizes) > _MAX_PRIZES_NAMED:
        return [*prizes[:_MAX_PRIZES_NAMED], "more"]
    return prizes


def _if_measured(formatter: Callable[[Estimate], str]) -> Callable[[Estimate], str]:
    return lambda estimate: formatter(estimate) if is_measured(estimate) else TOO_FEW


def _key_figures(bet_findings: BetFindings) -> list[Figure]:
    if bet_findings.simulated:
        chance = bet_findings.simulated.probability(bet_findings.bet.name)
        return [
            Figure(None, "House edge, simulated", bet_findings.edge, percent),
            Figure(None, "Hit frequency, simulated", chance, percent),
        ]
    assert bet_findings.exact
    figures = [
        Figure(None, "House edge", bet_findings.edge.value, formatted(".4%")),
        Figure(None, "Hit frequency", float(bet_findings.exact.hit_frequency), formatted(".4%")),
        Figure(None, "Standard deviation", bet_findings.exact.sd, formatted(".4f")),
    ]
    labels = {
        Attack.COUNTING: "Counter's win per shoe, in units",
        Attack.PERFECT_PLAY: "Perfect play's win per shoe, in units",
    }
    for attack, label in labels.items():
        play = bet_findings.play(attack)
        if play is not None:
            win = play.win_per_shoe if play.bets else Worded(play.win_per_shoe, NO_BET)
            figures.append(Figure(None, label, win, _if_measured(str)))
    return figures


def _paytable(bet: Bet, exact: BetFigures, rules: Rules) -> list[Block]:
    events = exact.events
    if not payoff_of(bet, rules).names_its_events:
        events = [event._replace(label=_outcome_words(event)) for event in events]
    return paytable_blocks(events, WITHOUT_COMBINATIONS, most_printed=_MAX_PAYTABLE_ROWS)


def _outcome_words(event: EventRow) -> str:
    """A label for an event of a bet that names none."""
    if event.payout == 0:
        return "a push"
    units = f"{abs(float(event.payout)):,.12g}"
    return f"a win of {units}" if event.payout > 0 else f"a loss of {units}"


def _count(bet_findings: BetFindings, count: CountFindings, question: Question) -> list[Block]:
    sentences = [
        f"The tags below are the balanced count, up to level {question.level}, that best matches the effects of "
        f"removal. Its betting correlation is {count.tags.correlation:.3f}.",
        _trigger_words(count.winning, question.limits[bet_findings.bet].maximum),
    ]
    if not bet_findings.perfect_play_at:
        sentences.append("Perfect play is not shown, because it follows only ranks and this bet depends on suits.")
    effects = _effects_table(bet_findings.effects_of_removal, count.tags.tags)
    return [paragraph(*sentences), Section(None, [effects, count_chart(count)], side_by_side=True)]


def _trigger_words(winning: WinningCount | None, stake: Fraction) -> str:
    if winning is None:
        return f"No count wins: at no trigger do these tags clearly gain one unit in {SHOES_FOR_A_UNIT:,} shoes."
    risk = winning.risk
    if not is_measured(risk.win_per_hour):
        return f"The best trigger is a true count of {winning.trigger:+}. The run had too few shoes to price it."
    return (
        f"The best trigger is a true count of {winning.trigger:+}: the counter then bets on "
        f"{percent(risk.frequency)} of coups, with an advantage of {percent(risk.advantage)}. "
        f"At {in_full(stake)} a bet, the counter wins {amount_with_error(risk.win_per_hour)} an hour."
    )


def _without_a_count(bet_findings: BetFindings, rules: Rules) -> list[Block]:
    blocks: list[Block] = [paragraph(_why_not_counted(bet_findings, rules))]
    if _ranks_differ(bet_findings.effects_of_removal):
        blocks.append(_effects_table(bet_findings.effects_of_removal, tags=None))
    return blocks


def _why_not_counted(bet_findings: BetFindings, rules: Rules) -> str:
    if bet_findings.simulated:
        shoes = bet_findings.simulated.shoes
        return (
            "This bet has no exact odds, because it depends on a coup's place in its shoe or has too many payouts. "
            f"It was simulated on {shoes:,} shoes, so its house edge leaves out any prize that never came up in them. "
            "Counting, perfect play and the glimpse of the first card are not shown, because they need exact odds."
        )
    payoff = payoff_of(bet_findings.bet, rules)
    if not payoff.is_settled_by_cards:
        return "Counting and perfect play are not shown, because they do not simulate this bet's random multipliers."
    if not payoff.has_engine_form:
        why = "This bet may depend on the suits of all six cards, and counting and perfect play follow only ranks."
        if bet_findings.glimpse_worth is None:
            why += " The function known_cards can price a glimpse of the first card, but may take minutes."
        return why
    if _ranks_differ(bet_findings.effects_of_removal):
        why = "This bet has too many different payouts to be counted."
    else:
        why = "Every rank has the same effect of removal, so no linear count follows this bet."
    if bet_findings.perfect_play_at:
        return f"{why} Only perfect play is shown."
    return f"{why} Perfect play is not shown either, because it follows only ranks and this bet depends on suits."


def _ranks_differ(effects: Sequence[float]) -> bool:
    return len(set(effects)) > 1


def _effects_table(effects: Sequence[float], tags: Sequence[int] | None) -> DataTable:
    """A row for each rank. The ten and the faces share a row if they have one effect."""
    names = list(RANK_NAMES) if _ranks_differ(effects[_INDEX_OF_TEN:]) else [*RANK_NAMES[:_INDEX_OF_TEN], "10–K"]
    columns = [Column(None, "Card", is_label=True), Column(None, "Effect of removal, %", formatted("+.4f"))]
    rows = [[name, 100 * effects[rank]] for rank, name in enumerate(names)]
    if tags:
        columns.append(Column(None, "Tag", lambda tag: f"{tag:+}" if tag else "0"))
        rows = [[*row, tags[rank]] for rank, row in enumerate(rows)]
    return DataTable(columns, rows)


def _by_cut(bet: Bet, play_at: PlayAtCut, findings: Findings) -> DataTable:
    question = findings.question
    columns = [
        Column(None, "Cards behind the cut", is_label=True),
        Column(None, "Coups bet on", percent),
        Column(None, "Advantage", _if_measured(percent)),
        Column(None, "Units per shoe", _if_measured(str)),
        Column(None, f"Money an hour, at {in_full(question.limits[bet].maximum)}", _if_measured(amount_with_error)),
    ]
    rows: list[list[Any]] = []
    for cut in findings.cuts_shown:
        play = play_at(cut)
        if play.bets:
            rows.append([cut, play.frequency, play.advantage, play.win_per_shoe, question.hourly_win(bet, play)])
        else:
            rows.append([cut, Worded(play.frequency, NO_BET), None, None, None])
    return DataTable(columns, rows)
