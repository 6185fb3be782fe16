"""The terms of a trial, and the ways in which it can end."""

from dataclasses import dataclass

from puntobanco._run.engines import Money
from puntobanco._support.arguments import one_of, whole_number
from puntobanco._support.errors import BadValueError
from puntobanco._support.money import as_limits, money, plain

# How a trial ended. Saved trials hold these numbers, and csrc/analysis/betting/loop.hpp has the same.
LENGTH = 0
TARGET = 1
RUIN = 2
STOP_LOSS = 3
LEFT = 4

ENDLESS = 10**400  # a bankroll that no stakes can use up, and that systems are shown as infinite

_MAX_COUPS = 10**9


@dataclass(frozen=True)
class Terms:
    """Money is in units, and None is no limit."""

    bankroll: Money
    target: Money | None = None
    coups: int | None = None
    most_stake: Money | None = None
    least_stake: Money = 0
    stop_loss: Money | None = None
    all_in: bool = False  # whether stakes are cut to what is left, rather than ending the trial

    @property
    def floor(self) -> Money:
        """The bankroll at which a trial ends, by its stop loss or by having nothing."""
        return 0 if self.stop_loss is None else max(self.bankroll - self.stop_loss, 0)


def checked_terms(
    bankroll: object,
    target: object = None,
    coups: object = None,
    limits: object = None,
    stop_loss: object = None,
    when_short: object = "stop",
) -> Terms:
    """From the arguments of `backtest`."""
    start = plain(money("bankroll", bankroll))
    goal = None if target is None else plain(money("target", target))
    if goal is not None and goal <= start:
        raise BadValueError(
            f"target={target} must be above bankroll={bankroll}: it is the bankroll to reach, not the profit",
            argument="target",
        )
    length = None if coups is None else whole_number("coups", coups, 1, _MAX_COUPS)
    least, most = as_limits(limits)
    return Terms(
        bankroll=start,
        target=goal,
        coups=length,
        most_stake=None if most is None else plain(most),
        least_stake=plain(least),
        stop_loss=None if stop_loss is None else plain(money("stop_loss", stop_loss)),
        all_in=one_of("when_short", when_short, ["stop", "all_in"]) == "all_in",
    )
