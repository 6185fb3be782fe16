"""Card counting."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

from .._game.rules import Rules, RulesLike, most_coups
from .._odds.catalogue import BetLike, as_bet
from .._odds.exact import off_the_top
from .._odds.payouts import by_cell, outcome_payouts
from .._running.job import carry_out
from .._running.run import ProgressLike, SeedLike, engine_label, plan_run
from .._support.arguments import items, whole_number
from .study import CountStudy
from .tables import Counting
from .tags import Tags

if TYPE_CHECKING:
    from concurrent.futures import Executor

MOST_TAG = 127
_MOST_COUNTS = 2048  # each running count that occurs takes about half a megabyte


def count(
    bet: BetLike,
    tags: Iterable[int] | Tags,
    shoes: int | float = 10**7,
    rules: RulesLike = None,
    *,
    seed: SeedLike = None,
    first_shoe: int = 0,
    threads: int | None = None,
    engine: str = "auto",
    progress: ProgressLike = None,
    executor: "Executor | None" = None,
) -> CountStudy:
    """Counts cards against a bet. One run answers every trigger and every shallower cut card.

    Args:
        bet: Any bet that sees the outcome.
        tags: Whole numbers: 10 of them, ace to ten, or 13, ace to king.

    The other arguments are those of `simulate`.
    """
    bet = as_bet(bet)
    if bet.sees != "outcome":
        raise ValueError(
            f'bet {bet.name!r} has sees="{bet.sees}", and count serves only sees="outcome": '
            "it keeps each coup's outcome but not its cards"
        )
    run = plan_run(shoes, rules, seed, first_shoe, threads, engine, progress, executor)
    rules = run.source.rules
    by_rank = _checked_tags(tags.tags if isinstance(tags, Tags) else tags, rules)
    payouts = outcome_payouts(bet, rules)
    scale = payouts.whole_scale(2**31)
    if run.size > (most := int(2**63 / (payouts.largest * scale * most_coups(rules) or 1))):
        raise ValueError(f"shoes={run.size} is too many to add up the payouts of {bet.name!r}: the most is {most}")

    finished = carry_out(Counting(run.source, by_rank, tuple(by_cell(payouts.times(scale)).tolist())), run)
    paytable = off_the_top(rules).paytable(bet)
    mean = sum(row.expected_return for row in paytable)
    central = [float(sum(row.probability * (row.payout - mean) ** power for row in paytable)) for power in (2, 3)]
    return CountStudy(
        bet=bet.name,
        tags=by_rank,
        rules=rules,
        seed=run.source.seed,
        first_shoe=run.first,
        shoes=run.size,
        engine=engine_label(finished.engines),
        _tables=finished.totals,
        _scale=scale,
        _moments=(float(mean), *central),
    )


def _checked_tags(tags: object, rules: Rules) -> tuple[int, ...]:
    wanted = "10 whole numbers, ace to ten, or 13, ace to king"
    given = [whole_number("each of tags", tag, -MOST_TAG, MOST_TAG) for tag in items("tags", tags, wanted)]
    if len(given) not in (10, 13):
        raise ValueError(f"tags must be {wanted}, not {len(given)}")
    by_rank = (*given, *given[-1:] * (13 - len(given)))

    # An unbalanced count drifts through the shoe; around that it strays six standard deviations either way.
    drift = 4 * rules.decks * sum(by_rank)
    spread = math.sqrt(rules.decks * (sum(tag**2 for tag in by_rank) - sum(by_rank) ** 2 / 13))
    if (counts := round(abs(drift) + 12 * spread)) > _MOST_COUNTS:
        raise ValueError(
            f"tags={given} are too large for the tally: with decks={rules.decks} the running count would take about "
            f"{counts} values, and the limit is {_MOST_COUNTS}. "
            f"Divide the tags by {math.ceil(counts / _MOST_COUNTS)} and round them."
        )
    return by_rank
