"""A strategy as a bettor of the Python loop. Its native twin is csrc/analysis/betting/strategy.cpp."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from puntobanco._run.engines import Money
from puntobanco._support.errors import BadValueError
from puntobanco._support.money import MAX_MONEY, plain

from .bettor import Bettor, Situation
from .design import StrategyDesign
from .purse import Wager, in_units, won_by
from .shown_table import TableKeeper

# A stake is multiplied by this before it is rounded down, which makes up for a few roundings in working it out.
_ALLOWANCE_FOR_ROUNDING = 1 + 2**-49


class StrategyBettor(Bettor):
    def __init__(self, design: StrategyDesign) -> None:
        self._design = design
        self._function = design.function.uncompiled()
        self._keeper = TableKeeper(design)
        self._chips_a_unit = chips_a_unit(design.chip)
        self._in_whole_chips = lru_cache(maxsize=1024)(self._round)  # since multiplying by a Fraction is slow

    def restart(self) -> None:
        self._function.restart()
        self._keeper.won = 0.0

    def decide(self, now: Situation) -> list[Wager] | None:
        self._keeper.now = now
        stakes = self._function.decide(self._keeper.table)
        if stakes is None:
            return None
        wagers = []
        for number, stake in enumerate(stakes):
            if stake == 0:
                continue
            if not 0 < stake <= MAX_MONEY:
                raise _out_of_range(self._design.layout.bets[number], stake, now)
            wagers.append(Wager(self._design.bets[number], self._in_whole_chips(stake), self._design.chip))
        return wagers

    def _round(self, stake: float) -> Money:
        """A positive stake goes down to a whole chip, but not below one.

        It goes up instead if it falls short of the next chip only by a float's error, as 0.29 * 100 does.
        """
        exact = stake * self._chips_a_unit
        chips = int(min(exact * _ALLOWANCE_FOR_ROUNDING, exact + 0.5))
        return plain(max(chips, 1) * self._design.chip)

    def observe(self, result: str, wagers: list[Wager]) -> None:
        self._keeper.won = in_units(won_by(wagers))

    @property
    def memory(self) -> Mapping[str, Any]:
        return self._function.memory


def chips_a_unit(chip: Money) -> float:
    """Both loops multiply a strategy's stakes by this."""
    return float(1 / chip)


def _out_of_range(name: str, stake: float, now: Situation) -> BadValueError:
    hint = " In risk, table.bankroll is infinite." if now.bankroll == math.inf else ""
    return BadValueError(f"stake.{name} must be from 0 to 10**15, not {stake:g}.{hint}")
