"""A report's tables with a row for each bet, of earnings and of exposure, and the notes on them."""

import math
from typing import Any, NamedTuple

from puntobanco._betting.results.long_run import Risk
from puntobanco._odds.exact import off_the_top
from puntobanco._odds.payoff import payoff_of
from puntobanco._render.document import Block, Column, DataTable, Paragraph, Section, Worded
from puntobanco._support.statistics.estimate import Estimate, percent
from puntobanco._support.text import counted, listed

from .charts import cut_chart
from .counter_risk import RISK_OF_RUIN, bankroll_needed, hourly_sd
from .earnings import MonthBand
from .findings import Attack, BetFindings, Findings
from .question import HOURS_IN_A_MONTH, Question
from .total import Total
from .wording import NO_BET, TOO_FEW, amount, in_full, is_measured, paragraph, rough_amount

# An estimate that is missing is NaN, and not None, so that the data frame always has the column of its errors.
_NO_ESTIMATE = Estimate(math.nan, math.nan)
_BLANK = Worded(None, "")


def _money_words(money: Estimate | Total) -> str:
    total = Total.of([money]) if isinstance(money, Estimate) else money
    if not total.is_bounded:
        return TOO_FEW
    return amount(total.value) if total.low == total.high else rough_amount(total.value)


def _chance_words(chance: float) -> str:
    if 0 < chance < 0.001:
        return "under 0.1%"
    if 0.999 < chance < 1:
        return "over 99.9%"
    return f"{chance:.1%}"


_BET_COLUMN = Column("bet", "Bet", is_label=True)
_HOUR_COLUMNS = [
    _BET_COLUMN,
    Column("least_stake", "Minimum", in_full),
    Column("most_stake", "Maximum", in_full),
    Column("house_edge", "House edge"),
    Column("house_earns", "Earns an hour", _money_words),
]
_MONTH_COLUMNS = [
    _BET_COLUMN,
    Column("month_earns", "Earns a month", _money_words),
    Column("month_low", "A bad month", amount),
    Column("month_high", "A good month", amount),
    Column("month_loss_chance", "Chance of a losing month", _chance_words),
]
_EXPOSURE_COLUMNS = [
    _BET_COLUMN,
    Column("counter_takes", "Counter takes", _money_words),
    Column("counter_sd", "Counter's SD", rough_amount),
    Column("counter_bankroll", "Counter's bankroll", rough_amount),
    Column("perfect_play_takes", "Perfect play takes", _money_words),
    Column("first_card_worth", "First card is worth", amount),
]


class TablesOfBets(NamedTuple):
    """Each has a row for each bet, and none for them all."""

    hour: DataTable
    month: DataTable
    exposure: DataTable


def tables_of_bets(findings: Findings) -> TablesOfBets:
    question = findings.question
    return TablesOfBets(
        DataTable(_HOUR_COLUMNS, [_hour_row(each, question) for each in findings.bets]),
        DataTable(_MONTH_COLUMNS, [_month_row(each, question) for each in findings.bets]),
        DataTable(_EXPOSURE_COLUMNS, [_exposure_row(each, findings) for each in findings.bets]),
    )


def earnings_section(tables: TablesOfBets, findings: Findings) -> Section:
    question = findings.question
    hour_together = [_BLANK, _BLANK, _BLANK, findings.earnings(question.coups_per_hour)]
    month_together = [findings.earnings(question.coups_in_a_month), *_month_cells(findings.month_of_all)]
    blocks: list[Block] = [
        _with_last_row(tables.hour, hour_together),
        _key_to_the_hour(question),
        _with_last_row(tables.month, month_together),
        _key_to_the_month(findings),
    ]
    return Section("What the house earns", blocks)


def exposure_section(tables: TablesOfBets, findings: Findings) -> Section:
    question = findings.question
    together = [
        *(_counter_cells(findings.team, question) if findings.team else [None, None, None]),
        findings.hourly_take(Attack.PERFECT_PLAY) if findings.has_perfect_play else None,
        findings.hourly_glimpse(findings.bets),
    ]
    blocks: list[Block] = [_with_last_row(tables.exposure, together), _key_to_exposure(question)]
    if findings.halving:
        blocks.append(cut_chart(findings, findings.halving))
    return Section("What advantage players take", blocks)


def _with_last_row(table: DataTable, together: list[Any]) -> DataTable:
    """The table, with a row for all the bets together if there are several."""
    if len(table.rows) == 1:
        return table
    return DataTable(table.columns, [*table.rows, ["Together", *together]])


def _hour_row(bet_findings: BetFindings, question: Question) -> list[Any]:
    minimum, maximum = question.limits[bet_findings.bet]
    earnings = bet_findings.edge * question.staked_an_hour(minimum)
    return [_name_cell(bet_findings), minimum, maximum, _edge_cell(bet_findings), earnings]


def _month_row(bet_findings: BetFindings, question: Question) -> list[Any]:
    staked = question.limits[bet_findings.bet].minimum * question.coups_in_a_month
    return [_name_cell(bet_findings), bet_findings.edge * float(staked), *_month_cells(bet_findings.month)]


def _exposure_row(bet_findings: BetFindings, findings: Findings) -> list[Any]:
    question = findings.question
    if bet_findings.winning_count:
        counter_cells = _counter_cells(bet_findings.winning_count.risk, question)
    else:
        counter_cells = [Worded(_NO_ESTIMATE, "no count wins" if bet_findings.count else "-"), None, None]
    return [
        _name_cell(bet_findings),
        *counter_cells,
        _perfect_play_cell(bet_findings, question),
        findings.hourly_glimpse([bet_findings]),
    ]


def _name_cell(bet_findings: BetFindings) -> Worded:
    """A data frame has the name that programs know the bet by."""
    return Worded(bet_findings.bet.name, bet_findings.name)


def _month_cells(band: MonthBand | None) -> list[float | None]:
    return [None, None, None] if band is None else [band.low, band.high, band.chance_of_a_loss]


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
    win = question.hourly_win(bet_findings.bet, play)
    return win if play.bets else Worded(win, NO_BET)


def _amounts_are(question: Question) -> str:
    return f"The amounts are in {question.currency}, and are" if question.currency else "The amounts are"


def _key_to_the_hour(question: Question) -> Paragraph:
    key = f"{_amounts_are(question)} for one seat that stakes the minimum on every coup."
    if any(payoff_of(bet, question.rules).fee for bet in question.limits):
        key += " Fees come on top of the limits. The house edge includes them, as a share of the stake alone."
    return Paragraph([key], style="small print")


def _key_to_the_month(findings: Findings) -> Paragraph:
    question = findings.question
    sentences = [
        f"A month is {HOURS_IN_A_MONTH} hours of play at that seat, or {counted(question.coups_in_a_month, 'coup')}."
    ]
    if not question.has_independent_shoes:
        sentences.append("Under this shuffle, the range from a bad month to a good month is not known.")
        return Paragraph([" ".join(sentences)], style="small print")

    sentences.append(
        "At least 95% of months lie between the bad month and the good month: about one in forty is worse, and one in "
        "forty is better. This assumes independent coups at their exact odds. A minus sign is a loss to the house."
    )
    if len(findings.bets) > 1 and findings.month_of_all:
        sentences.append("The last row is for all the bets on the same coups, where opposite bets partly cancel.")
    if not findings.month_of_all or not all(each.month for each in findings.bets):
        sentences.append("A dash means that the figure is not known, or would take too long to calculate.")
    return Paragraph([" ".join(sentences)], style="small print")


def _key_to_exposure(question: Question) -> Paragraph:
    key = (
        f"{_amounts_are(question)} for one seat and one hour, with each bet made at its maximum. The bankroll is what "
        f"the counter needs for a {RISK_OF_RUIN:.0%} risk of ruin. Perfect play is a computer that knows the exact "
        "odds before each coup. Counting and perfect play are simulated, and each bet's section gives their standard "
        "errors. Both sit out the coups that do not favour them."
    )
    minimum = question.main_limits.minimum
    cost_of_staying_in = float(off_the_top(question.rules).house_edge("banker") * minimum * question.coups_per_hour)
    if cost_of_staying_in > 0:
        key += (
            f" A cover bet of {in_full(minimum)} on the banker in every coup would cost them "
            f"{amount(cost_of_staying_in)} an hour."
        )
    return Paragraph([key], style="small print")


def cautions(findings: Findings) -> Paragraph:
    notes = []
    favourable = [each.name for each in findings.bets if each.edge.confidence_interval()[1] < 0]
    if favourable:
        notes.append(f"The house has no edge on {listed(favourable)}: a bettor wins there without counting.")
    unmeasured = [each.name for each in findings.bets if not each.perfect_play_at]
    if unmeasured:
        notes.append(
            f"Counting and perfect play follow only ranks, so they do not measure the whole exposure of "
            f"{listed(unmeasured)}. A dash below means “not measured”, and is not a sign of safety."
        )
    if not findings.question.has_independent_shoes:
        notes.append(
            "This shuffle leaves the odds of each coup as they are, so it changes neither the house edge nor a "
            "counter's expected win. It can repeat one shoe's results in the next, so the page gives no standard "
            "deviations, no bankroll and no range for a month."
        )
    return paragraph(*notes)
