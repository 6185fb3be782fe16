"""One system's backtest, ready to be played: checked, compiled, and given to the loop that can play it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from puntobanco import _core
from puntobanco._betting.results.prizes import Prizes
from puntobanco._betting.results.trial_totals import COLUMNS, TrialsQuestion, TrialTerms
from puntobanco._game.rules import MAX_COUPS, most_coups
from puntobanco._run.engines import Recorded, Shoes, Workers
from puntobanco._run.loop import run_job
from puntobanco._run.options import Run
from puntobanco._support.arrays import Array
from puntobanco._support.errors import BadValueError

from .lineup import Lineup
from .native_lineup import OUTGROWN, Portable, native_lineup, watched_by
from .native_loop import Fallback, call_core, check_the_start, explaining_failures
from .python_loop import Trial
from .python_trials import PythonTrials
from .replaying import Origin
from .system import System, lineup_of, name_of
from .terms import Terms
from .trials import Trials, trials_of, with_origin
from .variance import prizes_of


@dataclass(frozen=True)
class PythonJob:
    """Has the Python loop play a batch."""

    question: TrialsQuestion
    prizes: Prizes
    system: System
    terms: Terms

    def __call__(self, shoes: Shoes, workers: Workers) -> Trials:
        columns = {name: np.empty(shoes.size, dtype) for name, dtype in COLUMNS.items()}
        played = _fill_rows(self.system, self.terms, columns, shoes.parts(1, workers), shoes, workers)
        return trials_of(shoes, workers, self.question, columns, played.variance.added_to(self.prizes))


@dataclass(frozen=True)
class NativeJob:
    """Has the native loop play a batch."""

    question: TrialsQuestion
    prizes: Prizes
    lineup: Portable
    fill_rows: Fallback[object]

    def __call__(self, shoes: Shoes, workers: Workers) -> Trials:
        columns = call_core(_core.trials, shoes, self.lineup.here(), workers)
        self.finish_the_outgrown(columns, shoes, workers)
        return self.trials_from(columns, shoes, workers)

    def finish_the_outgrown(self, columns: dict[str, Array], shoes: Shoes, workers: Workers) -> None:
        """Has the Python loop fill in the rows of the trials whose money outgrew their lanes."""
        if columns["ending"].max(initial=0) == OUTGROWN:
            outgrown = np.flatnonzero(columns["ending"] == OUTGROWN).tolist()
            self.fill_rows(columns, (shoes.part(shoes.first + row, 1) for row in outgrown), shoes, workers)

    def trials_from(self, columns: dict[str, Array], shoes: Shoes, workers: Workers) -> Trials:
        return trials_of(shoes, workers, self.question, columns, self.prizes)


class PreparedBacktest:
    """Making one refuses a system that cannot play the run.

    Attributes:
        identity: That of the system, as its trials will have it.
        is_compiled: Whether all that the native loop needs has been compiled. It may still be unable to play the run.
        in_python: The job that always serves.
        natively: The faster job, or None if the native loop cannot play the run.
    """

    def __init__(self, system: System, lineup: Lineup, run: Run) -> None:
        """The lineup is the system's, under the run's rules."""
        self.system = system
        self.lineup = lineup
        terms = lineup.terms
        recorded = run.shoes.recorded
        if recorded is None:
            _check_it_ends(lineup)
        is_carried = recorded is not None and recorded.carried is not None
        coups = run.shoes.size * (terms.coups or most_coups(run.shoes.rules))
        self.is_compiled = run.engine != "reference" and not is_carried and lineup.compiles(coups)

        prizes = prizes_of(lineup)
        if recorded is not None:
            prizes = replace(prizes, usual_odds=False)  # Real cards may not have had their usual odds.
        self.identity = lineup.identity()
        self._name = name_of(system)
        question = TrialsQuestion(
            self.identity, self._name, TrialTerms.of(terms), recorded is not None, is_carried or None
        )
        self.in_python = PythonJob(question, prizes, system, terms)

        is_native = self.is_compiled and (recorded is None or _cells_are_enough(recorded, lineup))
        native = native_lineup(lineup) if is_native else None
        self.natively = None
        if native is not None:
            self.natively = NativeJob(question, prizes, native, Fallback(partial(_fill_rows, system, terms)))

    def play(self, run: Run) -> Trials:
        """The run must be the one that it was prepared for."""
        origin = Origin(self.system, self.lineup.terms, run.shoes.recorded)
        if self.natively is None:
            return with_origin(run_job(self.in_python, run), origin)
        run = without_recorded_cards(run)
        self.check_the_start(run.shoes)
        trials = explaining_failures(partial(run_job, self.natively, run), self.in_python, run.shoes, self.lineup)
        return with_origin(trials, origin)

    def check_the_start(self, shoes: Shoes) -> None:
        """Refuses a compiled strategy that does not start these shoes as it does in Python."""
        if self.natively is not None:
            check = partial(check_the_start, self.lineup, self._name, self.natively.lineup, shoes)
            explaining_failures(check, self.in_python, shoes, self.lineup)


def without_recorded_cards(run: Run) -> Run:
    """The native loop has no use for them, so they need not be sent to workers."""
    recorded = run.shoes.recorded
    if recorded is None:
        return run
    return run._replace(shoes=run.shoes._replace(recorded=recorded._replace(coups=None)))


def _check_it_ends(lineup: Lineup) -> None:
    """Refuses terms under which a trial could go on for ever.

    A built-in progression's states are checked in advance. Other systems are checked while they run.
    """
    terms = lineup.terms
    if terms.coups is not None:
        return
    if terms.target is None:
        if not _is_short_at_once(lineup):
            raise BadValueError(
                "with neither target nor coups, a trial that keeps winning would never end", remedy="Give one or both."
            )
        return
    progression = lineup.lone_progression
    if progression is not None and lineup.has_engine_forms and progression.can_get_stuck(lineup.payoffs):
        raise BadValueError(
            "the system can reach a state from which it never wins or loses again, so a trial might never end",
            remedy="Give coups= to limit its length.",
        )


def _is_short_at_once(lineup: Lineup) -> bool:
    """Whether a lone progression cannot cover its very first stake."""
    terms = lineup.terms
    if lineup.lone_progression is None or terms.all_in:
        return False
    first_stake = sum(wager.stake for wager in Trial(terms, lineup.bettors()).next_wagers())
    return min(first_stake, terms.most_stake or math.inf) > terms.bankroll


def _cells_are_enough(recorded: Recorded, lineup: Lineup) -> bool:
    """The native loop is given only the cells of recorded shoes, and keeps the results of only so long a shoe."""
    watched = watched_by(lineup)
    payoffs = [lineup.payoffs[bet] for bet in lineup.staked_bets]
    if watched.needs_cards or not all(payoff.is_priced_by_tally for payoff in payoffs):
        return False
    if watched.results and np.diff(recorded.bounds).max() > MAX_COUPS:
        return False
    if recorded.only_winners:
        return not watched.previous and all(payoff.by_winner is not None for payoff in payoffs)
    return True


def _fill_rows(
    system: System, terms: Terms, columns: dict[str, Array], chains: Iterable[Shoes], shoes: Shoes, workers: Workers
) -> PythonTrials:
    """Has the Python loop play some of the trials of these shoes, and writes each in its row."""
    trials = PythonTrials(lineup_of(system, terms, shoes.rules), name_of(system), workers)
    for chain in chains:
        for name, value in trials.play(chain, terms)._asdict().items():
            columns[name][chain.first - shoes.first] = value
    return trials
