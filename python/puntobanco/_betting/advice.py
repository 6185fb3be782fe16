"""What a progression's `bet` answers: its next wager, had it made each of its own so far.

A user's class may ask one, as in `super().bet(history, bankroll)`. The history has only this shoe's winners, but the
answer must allow for the trial's earlier shoes, its rules and the table's most. So each progression that is asked
gets an adviser: a trial of its own, with no end to its money, which is played beside the user's.
"""

import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from puntobanco._game.rules import as_rules
from puntobanco._odds.payoff import Payoffs
from puntobanco._run.engines import Money, Workers

from .bettor import Situation
from .built_in import progression_bettor
from .design import ProgressionDesign
from .purse import Wager
from .python_loop import Trial
from .shoe import Shoe
from .terms import ENDLESS, Terms

# Those of the class whose `bet` is running, if it may ask a progression.
_advisers: ContextVar["Advisers | None"] = ContextVar("advisers", default=None)


def next_wager(progression: object, design: ProgressionDesign, history: str) -> Wager | None:
    """Within the trial that is being played, if this is its history. Otherwise after this history alone."""
    advisers = _advisers.get()
    trial = None if advisers is None else advisers.trial_for(progression, design, history)
    if trial is None:
        trial = _endless_trial(design, most_stake=None)
        trial.play(Shoe(history, Payoffs(as_rules(None)), Workers("scalar", 1)))
    wagers = trial.next_wagers()
    return wagers[0] if wagers else None


def _endless_trial(design: ProgressionDesign, most_stake: Money | None) -> Trial:
    return Trial(Terms(ENDLESS, most_stake=most_stake), [progression_bettor(design)])


@dataclass
class _Adviser:
    """It follows the trial until a coup on which it is given only other histories, such as the last few results.

    Those equal the trial's at the start of each shoe, and there they must not be taken for it.
    """

    progression: "weakref.ref[object]"
    design: ProgressionDesign
    trial: Trial
    last_asked: int = -1  # the trial's coup
    last_given_the_history: int = -1
    follows: bool = True


class Advisers:
    """Those of one user's class, in one trial."""

    def __init__(self) -> None:
        self._by_id: dict[int, _Adviser] = {}
        self._shoe: Shoe | None = None

    @contextmanager
    def following(self, now: Situation) -> Iterator[None]:
        """Within this, the progressions that are asked answer from the situation."""
        if now.shoe is not self._shoe:
            self._finish_the_shoe()
            self._shoe = now.shoe
        self._now = now
        token = _advisers.set(self)
        try:
            yield
        finally:
            _advisers.reset(token)

    def _finish_the_shoe(self) -> None:
        self._by_id = {key: adviser for key, adviser in self._by_id.items() if adviser.progression() is not None}
        for adviser in self._by_id.values():
            if adviser.follows and self._shoe is not None:
                adviser.trial.play(self._shoe)

    def trial_for(self, progression: object, design: ProgressionDesign, history: str) -> Trial | None:
        """The progression's own trial, played up to the coming coup. None if it goes by some other history."""
        now = self._now
        adviser = self._by_id.get(id(progression))
        if adviser is None or adviser.progression() is not progression or adviser.design != design:
            adviser = _Adviser(weakref.ref(progression), design, _endless_trial(design, now.terms.most_stake))
            self._by_id[id(progression)] = adviser

        played = now.purse.length
        if adviser.last_given_the_history < adviser.last_asked < played:
            adviser.follows = False
        adviser.last_asked = played
        if not adviser.follows or history != now.shoe.results[: now.coup]:
            return None
        adviser.last_given_the_history = played
        adviser.trial.play(now.shoe, until=now.coup)
        return adviser.trial
