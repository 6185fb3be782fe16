"""The table that a backtest prints: a row for each of some columns of its trials, and a column for each quantile."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from puntobanco._render.document import Column, DataTable
from puntobanco._support.money import amount_words

from .trial_totals import TrialColumns

Quantiles: TypeAlias = dict[str, dict[str, float]]  # by the names of the column and the quantile, as JSON has them

_ROW_LABELS = {"final": "Final bankroll", "drawdown": "Drawdown", "staked": "Staked", "length": "Coups"}
_SHARES = {"min": 0, "5%": 0.05, "median": 0.5, "95%": 0.95, "max": 1}
_TABLE_COLUMNS = (
    Column("figure", None),
    Column(None, "", is_label=True),
    Column("min", "Minimum", amount_words),
    Column("p5", "5%", amount_words),
    Column("median", "Median", amount_words),
    Column("p95", "95%", amount_words),
    Column("max", "Maximum", amount_words),
)


def quantiles_of(columns: TrialColumns) -> Quantiles:
    quantiles = {}
    for name in _ROW_LABELS:
        amounts = np.quantile(getattr(columns, name), list(_SHARES.values()), method="inverted_cdf")
        quantiles[name] = dict(zip(_SHARES, amounts.tolist(), strict=True))
    return quantiles


def quantile_table(quantiles: Quantiles, caption: Sequence[str]) -> DataTable:
    rows = [[name, label, *quantiles[name].values()] for name, label in _ROW_LABELS.items()]
    return DataTable(_TABLE_COLUMNS, rows, caption)
