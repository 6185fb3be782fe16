"""How long runs of one winner last."""

from concurrent.futures import Executor
from typing import Any, Self

import numpy as np

from puntobanco._game.rules import MOST_COUPS, RulesLike
from puntobanco._render.grid import Grid
from puntobanco._run.engines import Shoes, Workers
from puntobanco._run.loop import run_job
from puntobanco._run.options import PathLike, ProgressLike, SeedLike, plan_run
from puntobanco._studies.old_study import Provenance, Study, check_summaries
from puntobanco._support.arrays import Ints, frozen
from puntobanco._support.public import returned
from puntobanco._support.stored_json import counts

_ROWS = ("player", "banker", "longest")


@returned
class Streaks(Study):
    """Runs of one winner. `streaks` makes it. Each array is indexed by length.

    It prints, adds, compares and saves as a `Result` does.

    >>> import puntobanco as pb
    >>> found = pb.streaks(1000, seed=1)
    >>> found.player[1:4].tolist(), found.banker[1:4].tolist(), int(found.longest[10:].sum())
    ([9717, 4679, 2300], [9396, 4752, 2400], 60)
    """

    _FORMAT = "puntobanco-streak-study"
    _totals: Ints

    @property
    def player(self) -> Ints:
        """The player's runs."""
        return frozen(self._totals[0, :])

    @property
    def banker(self) -> Ints:
        """The banker's runs."""
        return frozen(self._totals[1, :])

    @property
    def longest(self) -> Ints:
        """Shoes, by their longest run. A shoe of only ties has length 0."""
        return frozen(self._totals[2, :])

    def _added(self, other: Self) -> Ints:
        return self._totals + other._totals

    def _counted_the_same(self, other: Self) -> bool:
        return np.array_equal(self._totals, other._totals)

    def _fields(self) -> dict[str, Any]:
        return {"runs": int(self._totals[:2].sum()), **dict(zip(_ROWS, self._totals.tolist(), strict=True))}

    @classmethod
    def _read(cls, document: dict[str, Any], provenance: Provenance) -> Self:
        table = np.array([counts(document, name, MOST_COUPS + 1) for name in _ROWS])
        check_summaries(document, shoes=int(table[2].sum()), runs=int(table[:2].sum()))
        return cls(provenance, {}, table)

    def _from_first_pickle(self, state: dict[str, Any]) -> tuple[dict[str, Any], Any]:
        return {}, np.array([state[name] for name in _ROWS])

    def __repr__(self) -> str:
        return f"<Streaks: {self._covering()}, {self._seed_words()}>"

    def _grid(self) -> Grid:
        at_least = self.longest[::-1].cumsum()[::-1]
        rows = [
            [str(n), *(f"{count:,}" for count in self._totals[:, n]), f"{at_least[n] / self.shoes:.4%}"]
            for n in range(1, np.count_nonzero(at_least))
        ]
        header = ["Length", "Player runs", "Banker runs", "Longest in shoe", "Shoes reaching it"]
        return Grid([self._run_words()], header, rows)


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
    """Counts runs of one winner, by length. Ties are skipped, and a shoe's end ends a run.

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
    return run_job(_streaks, plan_run(shoes, rules, seed, first_shoe, threads, engine, progress, executor), checkpoint)


def _streaks(shoes: Shoes, workers: Workers) -> Streaks:
    return Streaks(Provenance.of(shoes, workers), {}, workers.backend.streaks(shoes, workers))
