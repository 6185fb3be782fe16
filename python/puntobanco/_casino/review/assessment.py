"""The figures of one bettor's review, apart from the ways of showing them.

words.py, page.py and plot.py show an `Assessment`, and the public class `Review` adds their methods to it.
"""

from dataclasses import astuple, dataclass, field
from typing import Any

from puntobanco._casino.verdict import Verdict
from puntobanco._game.rules import Rules
from puntobanco._run import migrations

from .payments import Mispayment
from .running_win import RunningWin


@dataclass(frozen=True)
class Details:
    """What a review's report needs, beyond its public attributes."""

    bettor: str | None  # This is None if the records name no bettors.
    bettors_reviewed: int  # The p-value is corrected for this many bettors.
    mispayments: tuple[Mispayment, ...]
    payments_were_checked: bool
    ties_are_recorded: bool  # This is true if they are recorded in every shoe that the bettor played.
    why_no_luck: str | None  # Where `luck` is None, this is the reason.
    running_win: RunningWin = field(compare=False)


@dataclass(frozen=True, repr=False)
class Assessment(Verdict):
    """The fields of a `Review`, whose docstring describes them."""

    staked: float
    won: float
    theoretical: float
    sd: float
    luck: float | None
    edge: float | None
    by_bet: list[dict[str, Any]]
    detectable_edge: float
    wagers: int
    coups: int
    shoes: int
    rules: Rules
    _details: Details

    def _errors(self) -> dict[str, int]:
        return {"mispayment": len(self._details.mispayments)}

    def _corrected_for(self) -> dict[str, int]:
        factors = super()._corrected_for()
        if self._details.bettors_reviewed > 1:
            factors["bettor"] = self._details.bettors_reviewed
        return factors

    def __getstate__(self) -> dict[str, Any]:
        """Stores the details as plain values, so that a pickle names no private class."""
        state = dict(self.__dict__)
        details = state.pop("_details")
        state["_running"], state["_terms"] = details.running_win.as_arrays()
        state["_mispayments"] = tuple(map(astuple, details.mispayments))
        state["_bettor"] = details.bettor
        state["_bettors"] = details.bettors_reviewed
        state["_has_ties"] = details.ties_are_recorded
        state["_has_payments"] = details.payments_were_checked
        state["_why_no_luck"] = details.why_no_luck
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = migrations.pickled_review(state)
        details = Details(
            bettor=state.pop("_bettor"),
            bettors_reviewed=state.pop("_bettors"),
            mispayments=tuple(Mispayment(*fields) for fields in state.pop("_mispayments")),
            payments_were_checked=state.pop("_has_payments"),
            ties_are_recorded=state.pop("_has_ties"),
            why_no_luck=state.pop("_why_no_luck"),
            running_win=RunningWin.from_arrays(state.pop("_running"), state.pop("_terms")),
        )
        self.__dict__.update(state, _details=details)


def details_of(assessment: Assessment) -> Details:
    return assessment._details
