"""The table near the top of a report, with a row for each bet, and the notes below it."""

import math
from typing import Any

from puntobanco._betting.results.long_run import Risk
from puntobanco._odds.exact import off_the_top
from puntobanco._render.document import Column, DataTable, Paragraph, Worded
from puntobanco._support.statistics.estimate import Estimate, percent

from .counter_risk import RISK_OF_RUIN, bankroll_needed, hourly_sd
from .findings import Attack, BetFindings, Findings
from .question import Question
from .total import Total
from .wording import NO_BET, TOO_FEW, amount, in_full, is_measured, listed, paragraph, rough_amount

# An estimate that is missing is NaN, and not None, so that the data frame always has the column of its errors.
_NO_ESTIMATE = Estimate(math.nan, math.nan)


def _money_words(money: Estimate | Total) -> str:
    total = Total.of([money]) if isinstance(money, Estimate) else money
    if not total.is_bounded:
        return TOO_FEW
    return amount(total.value) if total.low == total.high else rough_amount(total.value)


_COLUMNS = [
    Column("bet", "Bet", is_label=True),
    Column("house_edge", "House edge"),
    Column("house_earns", "House earns", _money_words),
    Column("counter_takes", "Counter takes", _money_words),
    Column("counter_sd", "Counter's SD", rough_amount),
    Column("counter_bankroll", "Counter's bankroll", rough_amount),
    Column("perfect_play_takes", "Perfect play takes", _money_words),
    Column("first_card_worth", "First card is worth", amount),
]


def table_of_bets(findings: Findings) -> DataTable:
    return DataTable(_COLUMNS, [_bet_row(each, findings.question) for each in findings.bets])


def with_totals(table: DataTable, findings: Findings) -> DataTable:
    """The table of bets, with a last row for them all if there are several."""
    if len(findings.bets) == 1:
        return table
    question = findings.question
    together = [
        "Together",
        "",
        findings.hourly_earnings(question.least_stake),
        *(_counter_cells(findings.team, question) if findings.team else [None, None, None]),
        findings.hourly_take(Attack.PERFECT_PLAY) if findings.has_perfect_play else None,
        _glimpse_cell(findings.glimpse_worth, question),
    ]
    return DataTable(table.columns, [*table.rows, together])


def _bet_row(bet_findings: BetFindings, question: Question) -> list[Any]:
    if bet_findings.winning_count:
        counter_cells = _counter_cells(bet_findings.winning_count.risk, question)
    else:
        counter_cells = [Worded(_NO_ESTIMATE, "no count wins" if bet_findings.count else "-"), None, None]
    return [
        bet_findings.bet.name,
        _edge_cell(bet_findings),
        bet_findings.edge * question.staked_an_hour(question.least_stake),
        *counter_cells,
        _perfect_play_cell(bet_findings, question),
        _glimpse_cell(bet_findings.glimpse_worth, question),
    ]


def _edge_cell(bet_findings: BetFindings) -> Worded:
    edge = bet_findings.edge
    if bet_findings.exact:
        return Worded(edge, f"{edge.value:.2%}")
    return Worded(edge, percent(edge) if is_measured(edge) else TOO_FEW)


def _counter_cells(risk: Risk, question: Question) -> list[Any]:
    """The take, the SD and the bankroll."""
    missing = Worded(None, TOO_FEW if question.has_independent_shoes else "-")
    sd = hourly_sd(risk, question)
    bankroll = bankroll_needed(risk, question)
    return [risk.win_per_hour, missing if sd is None else sd, missing if bankroll is None else bankroll]


def _perfect_play_cell(bet_findings: BetFindings, question: Question) -> Estimate | Worded:
    play = bet_findings.play(Attack.PERFECT_PLAY)
    if play is None:
        return Worded(_NO_ESTIMATE, "-")
    win = question.hourly_win(play)
    return win if play.bets else Worded(win, NO_BET)


def _glimpse_cell(win_a_coup: float | None, question: Question) -> float | None:
    return None if win_a_coup is None else win_a_coup * question.staked_an_hour(question.most_stake)


def key_to_the_table(question: Question) -> Paragraph:
    least = in_full(question.least_stake)
    key = (
        f"Money is for one seat and one hour, at {least} a coup for the house and {in_full(question.most_stake)} for "
        f"the others. The bankroll gives a {RISK_OF_RUIN:.0%} risk of ruin. Perfect play is a computer that knows the "
        "exact odds before each coup. It and the counters are simulated, and each bet's detail has their errors. "
        "They sit out the other coups."
    )
    banker_edge = off_the_top(question.rules).house_edge("banker")
    cost_of_staying_in = float(banker_edge * question.least_stake * question.coups_per_hour)
    if cost_of_staying_in > 0:
        key += f" A stake of {least} on the banker on every coup would cost them {amount(cost_of_staying_in)} an hour."
    return Paragraph([key], style="small print")


def cautions(findings: Findings) -> Paragraph:
    notes = []
    favourable = [each.bet.name for each in findings.bets if each.edge.confidence_interval()[1] < 0]
    if favourable:
        notes.append(f"The house has no edge on {listed(favourable)}: a bettor wins there without counting.")
    unmeasured = [each.bet.name for each in findings.bets if not each.perfect_play_at]
    if unmeasured:
        notes.append(
            f"Counting and perfect play follow only ranks, so they do not measure the whole exposure of "
            f"{listed(unmeasured)}. A dash is not a sign of safety."
        )
    if not findings.question.has_independent_shoes:
        notes.append(
            "This shuffle leaves the odds of each coup as they are, so it changes no edge and no counter's win. "
            "It can repeat one shoe's results in the next, so no SD of an hour and no bankroll is given."
        )
    return paragraph(*notes)
