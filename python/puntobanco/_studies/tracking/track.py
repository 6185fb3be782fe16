"""`track`: plays a shuffle tracker against a procedure."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np

from puntobanco._game.rules import Rules, RulesLike
from puntobanco._odds.catalogue import BetLike, as_bets
from puntobanco._odds.dealt import tracker_choice, tracker_payouts
from puntobanco._odds.payoff import payoff_of
from puntobanco._run.engines import GROUPS, Choice, Shoes, Workers
from puntobanco._run.loop import run_job
from puntobanco._run.options import PathLike, ProgressLike, SeedLike, plan_run
from puntobanco._run.provenance import Provenance
from puntobanco._support.arrays import Array
from puntobanco._support.errors import BadValueError

from .links import links_of
from .study import Tracking
from .totals import PARTS, TrackingQuestion, TrackingSums, TrackingTotals, following_shoes

_TRACKER_VERSION = 1  # Raise it with any change to how the tracker bets.
_MAX_SHOES = 10**12
_MAX_BETS = 64


@dataclass(frozen=True)
class _Tracker:
    """What the tracker knows before the first shoe."""

    links: Array
    choices: Sequence[Choice]  # the bets that it may make
    payouts: Sequence[Mapping[int, Fraction]]  # for each of those, by the kind of coup that the engine reports
    kurtosis: float  # the largest of theirs


def track(
    rules: RulesLike,
    shoes: int | float = 10**4,
    *,
    bets: Iterable[BetLike] | BetLike = ("player", "banker"),
    checkpoint: PathLike | None = None,
    seed: SeedLike = None,
    first_shoe: int = 0,
    threads: int | None = None,
    engine: str = "auto",
    progress: ProgressLike = None,
    executor: Executor | None = None,
) -> Tracking:
    """Simulates shuffle tracking: what a bettor who recorded the previous shoe wins against a shuffle procedure.

    The tracker knows only the procedure and the cards that were shown face up. Before each coup it forecasts the cards,
    and stakes one unit on the best bet if that bet's expected value is positive. Its bets are settled on the cards
    actually dealt. A better tracker could win more, so the win is a lower bound on what the shuffle gives away.

    Args:
        rules: A `Rules` whose `shuffle` is a procedure.
        shoes: How many shoes to deal. The first after each change of cards cannot be tracked, and is not measured.
        bets: The bets that the tracker may choose from, up to 64. It forecasts totals, pairs and which hands draw. It
            values a bet that depends on more than those by the bet's mean payout on each such outcome.
        checkpoint, seed, first_shoe, threads, engine, progress, executor: As for `simulate`.

    Returns:
        A `Tracking`.

    Raises:
        ValueError: If the rules have no procedure or change the cards for every shoe, or if a bet depends on the suits
            of third cards.

    >>> import puntobanco as pb
    >>> from puntobanco import shuffles as sh
    >>> leak = pb.track(pb.Rules(shuffle=sh.Procedure([sh.Riffle(), sh.Cut()])), 200, seed=1)
    >>> round(leak.neighbours.value, 1), leak.win_per_shoe.value > 5
    (0.5, True)
    """
    run = plan_run(shoes, rules, seed, first_shoe, threads, engine, progress, executor, most=_MAX_SHOES)
    rules = run.shoes.rules
    offered = as_bets(bets)
    _check_shoes_follow_each_other(rules)
    if not 1 <= len(offered) <= _MAX_BETS:
        raise BadValueError(
            f"bets must have from 1 to {_MAX_BETS} bets to choose from, not {len(offered)}", argument="bets"
        )
    payoffs = [payoff_of(bet, rules) for bet in offered]
    fingerprints = [payoff.engine_form.fingerprint for payoff in payoffs]
    question = TrackingQuestion([bet.name for bet in offered], fingerprints, _TRACKER_VERSION)
    tracker = _Tracker(
        links=links_of(rules),
        choices=tuple(tracker_choice(payoff) for payoff in payoffs),
        payouts=[tracker_payouts(payoff) for payoff in payoffs],
        kurtosis=max(payoff.off_the_top.kurtosis for payoff in payoffs),
    )
    return run_job(partial(_track, question, tracker), run, checkpoint)


def _check_shoes_follow_each_other(rules: Rules) -> None:
    if not rules.shuffle:
        raise BadValueError(
            "these rules shuffle every shoe perfectly, so there is nothing to track",
            argument="rules",
            remedy="Give them a procedure, such as "
            "Rules(shuffle=shuffles.Procedure([shuffles.Riffle(3), shuffles.Cut()])).",
        )
    if rules.shuffle.change_every == 1:
        raise BadValueError(
            "with change_every=1 every shoe has fresh cards, so there is nothing to track",
            argument="rules",
            remedy="Set change_every to 2 or more.",
        )


def _track(question: TrackingQuestion, tracker: _Tracker, shoes: Shoes, workers: Workers) -> Tracking:
    """The job: the study of one batch of shoes."""
    counts_by_group, bets_made = workers.backend.track(shoes, tracker.links, tracker.choices, workers)
    neighbours, cards, guessed, coups = counts_by_group.T.astype(np.int64)

    outcomes = {(choice, kind) for _, choice, kind in bets_made}
    parts_paid = {(choice, kind): round(tracker.payouts[choice][kind] * PARTS) for choice, kind in outcomes}
    bets = np.zeros(GROUPS, np.int64)
    won = np.zeros(GROUPS, object)
    for (group, choice, kind), times in bets_made.items():
        bets[group] += times
        won[group] += times * parts_paid[choice, kind]

    provenance = Provenance.of(shoes, workers)
    sums = TrackingSums(following_shoes(provenance), neighbours, cards, guessed, coups, bets, won)
    return Tracking(provenance, question, TrackingTotals(sums, tracker.kurtosis))
