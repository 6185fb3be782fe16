"""Playing a backtest's trials again in the Python loop, and making sure that they come out as they did."""

from dataclasses import dataclass, replace

from puntobanco._betting.results.replay import Replay
from puntobanco._betting.results.trial_totals import TrialColumns, TrialsQuestion, TrialTerms
from puntobanco._records.conversion import RecordsLike, as_records
from puntobanco._run.engines import Recorded, Shoes
from puntobanco._run.options import local_workers
from puntobanco._run.provenance import Provenance
from puntobanco._support.arguments import whole_number
from puntobanco._support.errors import BadValueError
from puntobanco._support.identity.identify import require_comparable
from puntobanco._support.money import money, plain
from puntobanco._support.text import counted, printable

from .coup_log import CoupLog
from .lineup import Lineup
from .purse import Purse, in_units
from .python_loop import Trial, located
from .recorded import recorded_shoes
from .shoe import shoes_of
from .system import System, as_system, lineup_of, name_of
from .terms import LENGTH, Terms, checked_terms


@dataclass(frozen=True)
class Origin:
    """What a backtest was given that its trials do not save, or save only as floats."""

    system: System
    terms: Terms
    recorded: Recorded | None


class Replayer:
    """Replays the trials of one backtest. Making one refuses a system or records that are missing, or are not its."""

    def __init__(
        self,
        provenance: Provenance,
        question: TrialsQuestion,
        columns: TrialColumns,
        origin: Origin | None,
        system: System | None,
        records: RecordsLike | None,
    ) -> None:
        """`system` and `records` are the user's arguments. Without them, those of the `origin` serve."""
        self._provenance = provenance
        self._question = question
        self._columns = columns
        self._terms = _terms_as_saved(question.terms) if origin is None else origin.terms

        if system is not None:
            played = as_system(system)
        elif origin is not None:
            played = origin.system
        else:
            raise _not_saved("system")
        self._name = name_of(played)
        self._lineup = lineup_of(played, self._terms, provenance.rules)
        if system is not None and _is_known_to_differ(self._lineup, question.system):
            raise BadValueError(
                f"these trials are of {printable(question.name) or 'another system'}, and this {self._name} is not "
                "the same in its bets, stakes, parameters or code",
                argument="system",
                remedy="Give the system that was backtested.",
            )
        self._recorded = self._recorded_shoes(origin, records)

    def _recorded_shoes(self, origin: Origin | None, records: RecordsLike | None) -> Recorded | None:
        if records is None:
            if self._question.recorded and origin is None:
                raise _not_saved("records")
            return None if origin is None else origin.recorded
        if not self._question.recorded:
            raise BadValueError("these trials are of simulated shoes", argument="records", remedy="Leave out records.")
        recorded = recorded_shoes(as_records(records), self._provenance.rules, bool(self._question.carried))
        shoes = len(recorded.bounds) - 1
        if shoes != self._provenance.shoes:
            raise BadValueError(
                f"these trials are of {counted(self._provenance.shoes, 'recorded shoe')}, not {shoes:,}",
                argument="records",
                remedy="Give the records that were backtested.",
            )
        return recorded

    def replay(self, place: int) -> Replay:
        """The trial at this place in the columns. A negative place counts from the end."""
        trials = self._provenance.shoes
        row = whole_number("trial", place, -trials, trials - 1) % trials
        chain = self._chain_of(row)
        trial = Trial(replace(self._terms, coups=self._maximum_coups(row)), self._lineup.bettors())
        log = CoupLog()
        shoes = shoes_of(chain, self._lineup.payoffs, local_workers(threads=1))
        with located(chain, trial):
            for number, shoe in enumerate(shoes, start=chain.first if chain.recorded else 0):
                log.add(number, shoe, trial.play(shoe, every=True))
                if not trial.purse.playing:
                    break
        self._check_totals(row, trial.purse)
        return log.replay(f"{self._name}, {self._in_words(chain)}", self._terms, trial.purse)

    def _chain_of(self, row: int) -> Shoes:
        for part in self._provenance.ranges:
            if row < part.shoes:
                shoes = Shoes(self._provenance.rules, part.seed, part.first_shoe, part.shoes, recorded=self._recorded)
                return shoes.part(part.first_shoe + row, 1)
            row -= part.shoes
        raise AssertionError("the ranges cover every row")

    def _maximum_coups(self, row: int) -> int | None:
        """Just enough for the trial to end as it did, so that no wrong system can play on for ever."""
        length = int(self._columns.length[row])
        if self._columns.ending[row] != LENGTH:
            return length + 1  # It may have ended by refusing one more coup.
        return self._terms.coups if self._question.recorded else length

    def _check_totals(self, row: int, purse: Purse) -> None:
        totals = {
            "length": purse.length,
            "final": in_units(purse.bankroll),
            "staked": in_units(purse.staked),
            "drawdown": in_units(purse.drawdown),
            "peak": in_units(purse.peak),
            "ending": purse.ending,
        }
        columns = self._columns.by_name()
        for name, replayed in totals.items():
            if name in columns and replayed != columns[name][row]:
                given = "system and records" if self._question.recorded else "system"
                raise BadValueError(
                    f"{self._name} does not give trial {row} again: its {name} is {replayed}, and was "
                    f"{columns[name][row]} in the backtest",
                    remedy=f"A replay needs the same {given} as the backtest, and a system with no randomness.",
                )

    def _in_words(self, chain: Shoes) -> str:
        if self._question.carried:
            return "carried through the recorded shoes"
        if self._question.recorded:
            return f"recorded shoe {chain.first}"
        return f"trial {chain.first} of seed {chain.seed}"


def _terms_as_saved(saved: TrialTerms) -> Terms:
    terms = checked_terms(saved.bankroll, saved.target, saved.coups, stop_loss=saved.stop_loss)
    return replace(
        terms,
        most_stake=None if saved.most_stake is None else plain(money("limits", saved.most_stake)),
        least_stake=0 if saved.least_stake is None else plain(money("limits", saved.least_stake)),
        all_in=saved.all_in,
    )


def _is_known_to_differ(lineup: Lineup, saved_identity: str | None) -> bool:
    """Where identities cannot be compared, as after a change of Python, only the trial's totals can tell."""
    if saved_identity is None:
        return False
    identity = lineup.identity()
    try:
        require_comparable("system", [identity], [saved_identity])
    except BadValueError:
        return False
    return identity != saved_identity


def _not_saved(argument: str) -> BadValueError:
    return BadValueError(
        f"trials are saved without their {argument}, which a replay needs",
        argument=argument,
        remedy=f"Give {argument}=, as in the backtest.",
    )
