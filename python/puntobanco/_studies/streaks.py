"""How long runs of one winner last."""

from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Annotated, TypeAlias

import numpy as np

from puntobanco._game.rules import MAX_COUPS, RulesLike
from puntobanco._render.document import Column, DataTable, Document, Facts, formatted, whole
from puntobanco._run.engines import Shoes, Workers
from puntobanco._run.forms import Counts, Saved
from puntobanco._run.loop import run_job
from puntobanco._run.options import PathLike, ProgressLike, SeedLike, plan_run
from puntobanco._run.provenance import Provenance
from puntobanco._run.study import Study
from puntobanco._run.totals import Question, Totals
from puntobanco._support.arrays import Ints, frozen
from puntobanco._support.errors import BadValueError
from puntobanco._support.public import returned

_ByLength: TypeAlias = Annotated[Ints, Counts(MAX_COUPS + 1)]

_COLUMNS = (
    Column("length", "Length", is_label=True),
    Column("player", "Player runs", whole),
    Column("banker", "Banker runs", whole),
    Column("longest", "Longest in shoe", whole),
    Column("share_reaching", "Shoes reaching it", formatted(".4%")),
)


@dataclass(frozen=True, eq=False)
class StreakTotals(Totals):
    player: _ByLength
    banker: _ByLength
    longest: _ByLength

    def summaries(self) -> Saved:
        return {"runs": int(self.player.sum()) + int(self.banker.sum())}

    def check(self, provenance: Provenance) -> None:
        if int(self.longest.sum()) != provenance.shoes:
            raise BadValueError(f"it is damaged: its shoes should be {self.longest.sum()}, by its totals and ranges")


@returned
class Streaks(Study):
    """How many streaks, or runs of one winner, there were of each length. `streaks` returns it.

    Each array is indexed by the streak's length. The study can be printed, added, compared and saved like a `Result`.

    >>> import puntobanco as pb
    >>> found = pb.streaks(1000, seed=1)
    >>> found.player[1:4].tolist(), found.banker[1:4].tolist(), int(found.longest[10:].sum())
    ([9717, 4679, 2300], [9396, 4752, 2400], 60)
    """

    _FORMAT = "puntobanco-streak-study"
    _SAVES_CAUTIONS = False
    _totals: StreakTotals

    @property
    def player(self) -> Ints:
        """The number of player streaks of each length."""
        return frozen(self._totals.player)

    @property
    def banker(self) -> Ints:
        """The number of banker streaks of each length."""
        return frozen(self._totals.banker)

    @property
    def longest(self) -> Ints:
        """The number of shoes whose longest streak had each length. A shoe of only ties counts under length 0."""
        return frozen(self._totals.longest)

    def _document(self) -> Document:
        rows = []
        for length in range(1, np.flatnonzero(self.longest).max() + 1):
            share_reaching = self.longest[length:].sum() / self.shoes
            rows.append([length, self.player[length], self.banker[length], self.longest[length], share_reaching])
        facts = Facts({"shoes": self.shoes, "player": self.player, "banker": self.banker, "longest": self.longest})
        return Document([self._run_facts(), facts, DataTable(_COLUMNS, rows, [self._run_in_words()])])


def streaks(
    shoes: int | float = 10**6,
    rules: RulesLike = None,
    *,
    seed: SeedLike = None,
    first_shoe: int = 0,
    threads: int | None = None,
    engine: str = "auto",
    progress: ProgressLike = None,
    executor: Executor | None = None,
    checkpoint: PathLike | None = None,
) -> Streaks:
    """Simulates shoes, and counts the player and banker streaks of each length.

    A streak is a run of one winner. Ties are skipped, and a streak ends when its shoe does.

    Args:
        shoes, rules, seed, first_shoe, threads, engine, progress, executor, checkpoint: As for `simulate`.

    Returns:
        `Streaks`.

    Raises:
        TypeError, ValueError: For a wrong argument.

    >>> import puntobanco as pb
    >>> pb.streaks(1000, seed=1).banker[1:6].tolist()
    [9396, 4752, 2400, 1163, 573]
    """
    run = plan_run(shoes, rules, seed, first_shoe, threads, engine, progress, executor)
    return run_job(_streaks, run, checkpoint)


def _streaks(shoes: Shoes, workers: Workers) -> Streaks:
    """The job: the study of one batch of shoes."""
    player, banker, longest = workers.backend.streaks(shoes, workers)
    return Streaks(Provenance.of(shoes, workers), Question(), StreakTotals(player, banker, longest))
