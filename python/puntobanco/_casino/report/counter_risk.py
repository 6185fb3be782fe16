"""The two figures of a counter's risk that a report gives in money. Each is None where it cannot be relied on."""

import math

from puntobanco._betting.results.long_run import Risk

from .question import Question
from .wording import is_measured

RISK_OF_RUIN = 0.05
# A bankroll is as uncertain as the win that it rests on, so none is given if the win's relative error is above this.
_MAX_RELATIVE_ERROR = 0.1


def hourly_sd(risk: Risk, question: Question) -> float | None:
    if not question.has_independent_shoes or not is_measured(risk.sd_per_100):
        return None
    return risk.sd_per_100.value * math.sqrt(question.coups_per_hour / 100)


def bankroll_needed(risk: Risk, question: Question) -> float | None:
    win = risk.win_per_hour
    is_known_closely = win.standard_error <= _MAX_RELATIVE_ERROR * win.value  # This is False if either is NaN.
    if not question.has_independent_shoes or not is_known_closely:
        return None
    try:
        bankroll = risk.bankroll(RISK_OF_RUIN)
    except ValueError:  # The run is too short to give it.
        return None
    return bankroll if math.isfinite(bankroll) else None
