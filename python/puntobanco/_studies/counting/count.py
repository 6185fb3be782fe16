"""`count`: counts cards against a bet, and files what it would have been paid by the count at each coup."""

import math
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from functools import partial

from puntobanco._game.rules import Rules, RulesLike
from puntobanco._odds.catalogue import BetLike, as_bet
from puntobanco._odds.payoff import EngineForm, payoff_of
from puntobanco._odds.tags import Tags, as_tags
from puntobanco._run.engines import PayTable, Shoes, Workers
from puntobanco._run.loop import run_job
from puntobanco._run.options import PathLike, ProgressLike, SeedLike, plan_run
from puntobanco._run.provenance import Provenance
from puntobanco._support.arrays import Ints
from puntobanco._support.errors import BadValueError

from .odds import BetOdds, remember
from .study import CountStudy, with_odds
from .tables import CountTables
from .totals import MAX_SCALED_PAYOUT, CountQuestion, CountTotals, Moments

_MAX_PAYOUTS = 65_535
_MAX_RUNNING_COUNTS = 2048  # Each one that occurs takes about half a megabyte.
_SECONDS_A_BATCH = 8  # longer than usual, since a batch's tables take a while to send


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
    executor: Executor | None = None,
    checkpoint: PathLike | None = None,
) -> CountStudy:
    """Simulates card counting on one bet. One run gives the win at every trigger and every shallower penetration.

    The running count is the sum of the tags of the cards seen. The true count is the running count divided by the
    number of unseen decks. The trigger is the minimum count at which the counter bets.

    Args:
        bet: A `Bet` or its name. Its `sees` must be "outcome", "ranks" or "opening".
        tags: The counting system's value for each rank: 10 whole numbers from ace to ten, or 13 from ace to king. It
            may also be what `best_tags` returns.
        shoes, rules, seed, first_shoe, threads, engine, progress, executor, checkpoint: As for `simulate`.

    Returns:
        A `CountStudy`.

    Raises:
        TypeError, ValueError: For a wrong argument, such as tags whose running count would take over 2,048 values.

    >>> import puntobanco as pb
    >>> study = pb.count("dragon7", pb.best_tags("dragon7"), 10**5, "las_vegas", seed=1)
    >>> print(study.at(4).win_per_shoe)
    0.681 ± 0.061
    """
    bet = as_bet(bet)
    run = plan_run(shoes, rules, seed, first_shoe, threads, engine, progress, executor)
    rules = run.shoes.rules
    tags_by_rank = as_tags(tags)
    _check_tags_fit(tags_by_rank, rules)
    payoff = payoff_of(bet, rules).engine_form
    question = _question_of(bet.name, payoff, tags_by_rank)
    question.check_size(rules, run.shoes.size)
    remember(payoff.fingerprint, bet)

    job = partial(_count, question, payoff.scaled(question.scale), payoff.table)
    study = run_job(job, run, checkpoint, seconds=_SECONDS_A_BATCH)
    # The odds are added last, so that no worker has to be sent them, or has to choose a trigger to send its part back.
    return with_odds(study, BetOdds.of(payoff, tags_by_rank))


def _question_of(name: str, payoff: EngineForm, tags: tuple[int, ...]) -> CountQuestion:
    if len(payoff.floats) > _MAX_PAYOUTS:
        raise BadValueError(
            f"bet {name!r} has {len(payoff.floats):,} payouts, and the maximum for count is {_MAX_PAYOUTS:,}",
            argument="bet",
        )
    scale = payoff.whole_scale(MAX_SCALED_PAYOUT)
    return CountQuestion(
        bet=name,
        payoff=payoff.fingerprint,
        tags=tags,
        scale=scale,
        largest=round(payoff.largest * scale),
        moments=Moments.of(payoff.off_the_top),
    )


def _count(
    question: CountQuestion, payouts: Ints, table: PayTable | None, shoes: Shoes, workers: Workers
) -> CountStudy:
    """The job: the study of one batch of shoes."""
    by_gap, by_group = workers.backend.count(shoes, list(question.tags), payouts, table, workers)
    totals = CountTotals(odds=None, counts=CountTables(by_gap, by_group))
    return CountStudy(Provenance.of(shoes, workers), question, totals)


def _check_tags_fit(tags: Sequence[int], rules: Rules) -> None:
    # An unbalanced count drifts through the shoe. Around that, it strays up to six standard deviations either way.
    drift = 4 * rules.decks * sum(tags)
    deviation = math.sqrt(rules.decks * (sum(tag**2 for tag in tags) - sum(tags) ** 2 / 13))
    running_counts = round(abs(drift) + 12 * deviation)
    if running_counts > _MAX_RUNNING_COUNTS:
        raise BadValueError(
            f"these tags are too large: with decks={rules.decks} the running count would take about "
            f"{running_counts} values, and the maximum is {_MAX_RUNNING_COUNTS}",
            argument="tags",
            remedy=f"Divide the tags by {math.ceil(running_counts / _MAX_RUNNING_COUNTS)} and round them.",
        )
