"""A bet's expectation on many shoes at once."""

import numpy as np

from .. import _core
from .._game.rules import RulesLike
from .._running.run import local_setting, plan_run
from .._support.arrays import Floats, whole_numbers
from .catalogue import BetLike, as_bet
from .polynomial import Polynomial, merged


def expectation(
    bet: BetLike, counts: object, rules: RulesLike = None, *, threads: int | None = None, engine: str = "auto"
) -> Floats:
    """The bettor's expected win per unit staked, for each row of an (n, 13) array of the ranks left."""
    bet = as_bet(bet)
    run = plan_run(1, rules, 0, 0, threads, engine)
    rules = run.source.rules
    given = whole_numbers("counts", counts, 0, 624)
    if given.ndim != 2 or given.shape[1] != 13:
        raise ValueError(f"counts must have the shape (n, 13), a row of ranks for each shoe, not {given.shape}")
    if given.max(initial=0) > 4 * rules.decks:
        row = int(given.max(axis=1).argmax())
        raise ValueError(
            f"counts[{row}] has {given.max()} of one rank, but a shoe with decks={rules.decks} "
            f"holds only {4 * rules.decks}"
        )
    rows = np.require(given, np.int64, ["C", "A"])
    cards = rows @ np.ones(13, np.int64)
    if cards.min(initial=6) < 6:
        raise ValueError(f"counts[{cards.argmin()}] leaves {cards.min()} cards, and no coup starts with fewer than six")

    polynomial = Polynomial.of(bet, rules)
    if run.engine == "reference":
        from ..reference import _studies

        variables, sums = polynomial.for_reference()
        exact = (_studies.expectation(sums, merged(row, variables)) / polynomial.scale for row in rows.tolist())
        return np.fromiter(exact, np.float64)
    values = _core.expectations(polynomial.native(), rows, local_setting(run.engine, run.threads))
    values /= float(polynomial.scale)
    return values
