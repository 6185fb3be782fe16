"""Trying many betting systems on the same shoes."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor

from puntobanco._betting.backtest import BYTES_A_TRIAL, plan_trials
from puntobanco._betting.system import System
from puntobanco._betting.terms import checked_terms
from puntobanco._game.rules import RulesLike
from puntobanco._records.conversion import RecordsLike
from puntobanco._run.options import ProgressLike, Run, SeedLike, as_seed
from puntobanco._support.arguments import Number
from puntobanco._support.machine import check_fits

from .comparison import Comparison
from .naming import named_systems
from .search import prepare_search, seed_from
from .side_by_side import trials_of_each


def compare(
    systems: Iterable[System] | Mapping[str, System],
    trials: int | float | None = None,
    *,
    bankroll: Number,
    target: Number | None = None,
    coups: int | None = None,
    limits: tuple[Number, Number] | None = None,
    rules: RulesLike = None,
    records: RecordsLike | None = None,
    seed: SeedLike = None,
    first_shoe: int = 0,
    threads: int | None = None,
    engine: str = "auto",
    progress: ProgressLike = None,
    executor: Executor | None = None,
    stop_loss: Number | None = None,
    when_short: str = "stop",
    carry: bool = False,
) -> Comparison:
    """Backtests many betting systems on the same shoes, and tests whether the best of them was only lucky.

    Each system has its own bankroll, and gets exactly the trials that `backtest` would give it.

    Args:
        systems: A list of systems, or a dict from names to systems. Include every system that you have tried on these
            shoes. If you leave some out, `luck` is too low, and the best looks more convincing than it is.
        seed: As for `backtest`. With records, it is used only for the simulated shoes of `luck` and `fresh`. Its
            default is then a digest of the records, so that the same records always get the same verdict.
        trials, bankroll, target, coups, limits, stop_loss, when_short, records, carry, first_shoe: As for `backtest`.
        rules, threads, engine, progress, executor: As for `simulate`.

    Returns:
        A `Comparison`.

    Raises:
        TypeError, ValueError: As for `backtest`. An error that comes from one system has a note that names the system.

    >>> import puntobanco as pb
    >>> found = pb.compare([pb.systems.Flat("player"), pb.systems.Flat("tie")], 10**4, bankroll=100, coups=80, seed=1)
    >>> found.best
    Flat(on='player', unit=1)
    >>> f"{found.difference(0, 1):.1f}"
    '10.9 ± 0.3'
    """
    named = named_systems(systems)
    terms = checked_terms(bankroll, target, coups, limits, stop_loss, when_short)
    run = plan_trials(trials, rules, records, carry, seed, first_shoe, threads, engine, progress, executor)
    size = run.shoes.size
    check_fits(
        len(named) * size * BYTES_A_TRIAL,
        f"{len(named):,} systems with trials={size}",
        "Compare fewer systems, or run fewer trials.",
    )
    search = prepare_search(named, terms, run, _seed_of_the_search(run, seed))
    return Comparison(search, trials_of_each(search))


def _seed_of_the_search(run: Run, given: SeedLike) -> int:
    recorded = run.shoes.recorded
    if recorded is None:
        return run.shoes.seed
    if given is not None:
        return as_seed(given)
    return seed_from(recorded.cells.astype("<u2").tobytes() + recorded.bounds.astype("<i8").tobytes())
