"""The one loop in Python that plays betting systems, a coup at a time and in exact money.

It is the twin of csrc/analysis/betting/loop.hpp, so it is what `engine="reference"` runs. It also plays whatever that
loop cannot: replays, users' classes, uncompiled strategies, and trials whose money outgrows a lane.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from puntobanco._game.rules import as_rules
from puntobanco._odds.payoff import Payoffs
from puntobanco._run.engines import Money, Shoes, Workers

from .bettor import Bettor, Situation
from .purse import Purse, Wager, in_units
from .shoe import Shoe
from .terms import ENDLESS, Terms

# A trial with no limit on its coups is given up once its bankroll has stayed the same for so many.
MAX_IDLE_COUPS = 200_000

_NO_SHOE = Shoe("", Payoffs(as_rules(None)), Workers("scalar", 1))


class Played(NamedTuple):
    """A coup that has been settled."""

    coup: int  # its number in its shoe
    wagers: list[Wager]  # of all the bettors
    bankroll: Money  # after it, in PARTS

    @property
    def staked(self) -> Money:
        """In units."""
        return sum(wager.taken for wager in self.wagers)


class Trial:
    """Some bettors on one bankroll. Making a trial restarts them."""

    def __init__(self, terms: Terms, bettors: Sequence[Bettor]) -> None:
        self.bettors = bettors
        self.purse = Purse(terms)
        self._is_endless = terms.bankroll == ENDLESS
        bankroll = math.inf if self._is_endless else float(terms.bankroll)
        self.now = Situation(terms, self.purse, _NO_SHOE, coup=0, bankroll=bankroll, last_winner="")
        for bettor in bettors:
            bettor.restart()

    def play(self, shoe: Shoe, until: int | None = None, every: bool = False) -> list[Played]:
        """Plays on through a shoe, or `until` a coup of it. Returns the coups that were bet on, or `every` one."""
        now = self.now
        purse = self.purse
        if shoe is not now.shoe:
            now.shoe = shoe
            now.coup = 0

        played = []
        for result in shoe.results[now.coup : until]:
            if not purse.playing:
                break
            staked_before = purse.staked
            wagers = self._play_coup(result)
            if wagers is None:
                break
            was_bet_on = purse.staked is not staked_before  # which is quicker than comparing fractions
            if was_bet_on or every:
                played.append(Played(now.coup, wagers, purse.bankroll))
            if was_bet_on and not self._is_endless:
                now.bankroll = in_units(purse.bankroll)
            if result != "T":
                now.last_winner = result
            now.coup += 1
        return played

    def _play_coup(self, result: str) -> list[Wager] | None:
        """Returns the settled wagers, or None if the trial ended before the coup."""
        now = self.now
        wagers: list[Wager] = []
        by_bettor = []
        for bettor in self.bettors:
            own = bettor.decide(now)
            if own is None:
                self.purse.leave()
                return None
            wagers += own
            by_bettor.append((bettor, own))

        shoe = now.shoe
        for wager in wagers:
            wager.payout = shoe.payout(wager.bet, now.coup)
        if shoe.fees:
            for wager in wagers:
                wager.fee = shoe.fees.get(wager.bet, 0)
            is_covered = self.purse.settle(wagers, with_fees=True)
        else:
            is_covered = self.purse.settle(wagers)
        if not is_covered:
            return None

        for bettor, own in by_bettor:
            bettor.observe(result, own)
        return wagers

    def next_wagers(self) -> list[Wager]:
        """What the bettors ask for now. Only the built-in ones are unchanged by being asked."""
        return [wager for bettor in self.bettors for wager in bettor.decide(self.now) or []]


def place_in_words(chain: Shoes, played: int) -> str:
    """Where a trial had come to, and how to repeat it."""
    if chain.recorded and chain.recorded.carried is not None:
        starts = chain.recorded.carried[:-1].tolist()
        shoe = bisect_right(starts, played) - 1
        return f"in coup {played - starts[shoe]} of recorded shoe {shoe}, both counting from 0"
    if chain.recorded:
        return f"in coup {played} of recorded shoe {chain.first}, both counting from 0"
    return (
        f"in coup {played} of trial {chain.first}, both counting from 0. "
        f"To repeat it, run one trial with seed={chain.seed}, first_shoe={chain.first}."
    )


@contextmanager
def located(chain: Shoes, trial: Trial) -> Iterator[None]:
    """Notes the trial and the coup on whatever is raised."""
    try:
        yield
    except Exception as error:
        error.add_note(place_in_words(chain, trial.purse.length))
        raise
