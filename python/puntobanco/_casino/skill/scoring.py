"""`skill`, and the figures that it takes straight from the settled calls."""

import math
from collections.abc import Sequence

import numpy as np

from puntobanco._game.outcomes import WINNER_NAMES
from puntobanco._game.rules import RulesLike, require_independent_shoes
from puntobanco._odds.catalogue import CATALOGUE
from puntobanco._odds.payoff import Payoff, payoff_of
from puntobanco._support.arrays import Array
from puntobanco._support.statistics.estimate import Estimate
from puntobanco._support.statistics.estimator import Batches, Known, ratio, share

from .calls import read_calls
from .odds import CallOdds
from .results import SettledCalls, read_results, require_a_call_for_each_coup, settle, ties_are_left_out
from .score import Skill


def skill(predictions: object, results: object, rules: RulesLike = None) -> Skill:
    """Tests whether a predictor's calls beat the best constant call, beat the house edge, and are better than luck.

    A call is a prediction of one coup's winner, and one unit is staked on each. The test must be out of sample: each
    call must have been made without knowing its result, by a predictor that was not trained or selected on these
    coups. `skill` cannot check that.

    Args:
        predictions: One call for each coup, in order. A call is a `Winner`, its number or its letter. None, NaN, -1 or
            "-" means no bet. Give a list, an array, a column of a data frame, or text such as "BP-B".
        results: What happened: `Coups`, `Records` (whose shoes are taken in order), or winners written like the calls.
        rules: A `Rules` or the name of a preset. The default is the rules of the results, or else Spain's.

    Returns:
        A `Skill`, with `accuracy`, `baseline`, `break_even`, `edge`, `luck` (a p-value) and `coups_needed`.

    Raises:
        TypeError, ValueError: If an entry is not a winner, the two lengths differ, or there is no bet at all; if the
            results lack what is needed to pay the bets; if they are records whose rows `read` had to sort; or if the
            rules have a shuffle procedure that could change the odds.

    >>> import puntobanco as pb
    >>> coups = pb.deal(100, seed=1)
    >>> follow_the_last_winner = coups.history(1)[:, 0]
    >>> pb.skill(follow_the_last_winner, coups)
    <Skill: 8,083 calls, edge -3.69% ± 1.33%, luck 1>
    """
    calls = read_calls(predictions)
    known = read_results(results, rules)
    require_independent_shoes(known.rules, "A predictor's luck", "On such shoes, a constant call may seem skilled.")
    require_a_call_for_each_coup(calls, known)
    without_ties = ties_are_left_out(calls, known)

    payoffs = [payoff_of(CATALOGUE[name], known.rules) for name in WINNER_NAMES]
    settled = settle(calls, known, payoffs)
    odds = CallOdds.of(payoffs)

    calls_by_bet = settled.calls.sum(axis=0)
    resolved_by_bet = np.sum(settled.calls, axis=0, where=settled.payouts != 0)
    constant_accuracies = _accuracies_of_constant_calls(settled)
    best_constant_call = max(constant_accuracies, key=constant_accuracies.__getitem__)
    return Skill(
        accuracy=_accuracy(settled),
        baseline=constant_accuracies[best_constant_call],
        break_even=odds.break_even(resolved_by_bet if resolved_by_bet.any() else calls_by_bet),
        edge=_edge(settled, payoffs),
        luck=odds.luck(settled),
        coups_needed=odds.coups_needed(calls_by_bet / len(calls)),
        _coups=len(calls),
        _calls=int(calls_by_bet.sum()),
        _best_constant_call=best_constant_call,
        _ties_are_left_out=without_ties,
        _rules=known.rules,
    )


def _accuracies_of_constant_calls(settled: SettledCalls) -> dict[str, float]:
    """Judges each on the coups that the predictor bet on. A call that would always have pushed is left out."""
    coups_by_kind = settled.calls.sum(axis=1)
    accuracies = {}
    for name, payouts in zip(WINNER_NAMES, settled.payouts.T, strict=True):
        resolved = int(coups_by_kind[payouts != 0].sum())
        if resolved:
            accuracies[name] = int(coups_by_kind[payouts > 0].sum()) / resolved
    return accuracies


def _accuracy(settled: SettledCalls) -> Estimate:
    is_resolved = settled.payouts != 0
    hits = settled.payouts[is_resolved] > 0
    batches = _a_batch_a_call(hits, settled.calls[is_resolved])
    return share(batches, independent=int(batches.bottom))


def _edge(settled: SettledCalls, payoffs: Sequence[Payoff]) -> Estimate:
    """A skilled call has other odds than the usual ones, so those give only a floor for the variance."""
    variance = 0.0
    prizes_due = math.inf
    for payoff, calls in zip(payoffs, settled.calls.sum(axis=0).tolist(), strict=True):
        if calls:
            variance += calls * payoff.spread.variance
            prizes_due = min(prizes_due, calls / payoff.spread.kurtosis)
    batches = _a_batch_a_call(settled.payouts.ravel(), settled.calls.ravel())
    return ratio(batches, Known(variance, prizes_due, exact=False))


def _a_batch_a_call(values: Array, times: Array) -> Batches:
    """`times` counts each value. A call's surprise is uncorrelated with earlier ones, even if it follows them."""
    calls = int(times.sum())
    total = math.fsum(values * times)
    if not calls or np.ptp(values[times > 0].astype(float)) == 0:
        return Batches(total, calls, size=calls, scatter=0.0)
    return Batches(total, calls, size=calls, scatter=float(times @ (values - total / calls) ** 2))
