"""The tests that need only each coup's winner: how often each wins, and whether results depend on earlier ones.

Throughout, `winners` has each coup's `Winner`, and `shoe` has the index of each coup's shoe.
"""

import math

import numpy as np

from puntobanco._casino.recorded_arrays import shoe_of_each_coup
from puntobanco._game.outcomes import WINNER_LETTERS, WINNER_NAMES, Winner
from puntobanco._records.history import Records, recorded_winners
from puntobanco._support.arrays import Array, Flags
from puntobanco._support.text import counted

from .baseline import Baseline
from .checks import (
    MIN_EXPECTED,
    TOO_FEW_COUPS,
    Check,
    Tested,
    Untested,
    binomial_test,
    chi_square_test,
    pearson_statistic,
    with_counts,
)
from .repeats import repeated_shoes_test

# A count moves the chance of a tie at most this share as far as that of a card, each in its own standard deviations.
_TIE_DRIFT = 0.3
_MAX_STREAK_CLASSES = 12


def winner_tests(records: Records, baseline: Baseline) -> list[Check]:
    winners = recorded_winners(records)
    shoe = shoe_of_each_coup(records)
    is_decided = winners != Winner.TIE

    if baseline.tests_ties_apart:
        checks = [_banker_against_player(winners[is_decided], shoe[is_decided], baseline)]
        checks += _ties_where_recorded(winners, shoe, baseline)
    else:
        checks = _winners_against_exact_odds(winners, shoe, baseline.chances)

    independence = _independence(winners, shoe, with_ties=True) if baseline.has_every_tie else None
    if independence is None:
        independence = _independence(winners[is_decided], shoe[is_decided], with_ties=False)
    checks.append(independence or Untested("independence", TOO_FEW_COUPS))

    checks.append(_streaks(winners[is_decided], shoe[is_decided], baseline.chances_without_ties))

    if baseline.has_every_tie:
        checks.append(repeated_shoes_test(records.results, winners, baseline.chances))
    else:
        without_ties = [results.replace("T", "") for results in records.results]
        checks.append(repeated_shoes_test(without_ties, winners[is_decided], baseline.chances_without_ties))
    return checks


def _winners_against_exact_odds(winners: Array, shoe: Array, chances: Array) -> list[Check]:
    """Makes one χ² test, or two exact tests if the coups are too few for that."""
    expected = len(winners) * chances
    if expected.min() >= MIN_EXPECTED:
        statistic = pearson_statistic(np.bincount(winners, minlength=3), expected)
        test = chi_square_test("winners", statistic, 2, "against the exact odds")
        return [with_counts(test, WINNER_NAMES, winners, shoe, expected[np.newaxis])]

    banker_won = winners == Winner.BANKER
    tied = winners == Winner.TIE
    return [
        binomial_test("winners", "banker wins", ("banker", "other"), banker_won, shoe, chances[Winner.BANKER]),
        binomial_test("ties", "ties", ("tie", "other"), tied, shoe, chances[Winner.TIE]),
    ]


def _banker_against_player(winners: Array, shoe: Array, baseline: Baseline) -> Check:
    """The coups include no ties."""
    subject = "banker wins against player wins"
    chance = baseline.chances_without_ties[Winner.BANKER]
    return binomial_test("winners", subject, ("banker", "player"), winners == Winner.BANKER, shoe, chance)


def _ties_where_recorded(winners: Array, shoe: Array, baseline: Baseline) -> list[Check]:
    if not baseline.ties_kept.any():
        return [Untested("ties", "no ties are recorded. Banker is tested against player")]

    checks: list[Check] = []
    is_used = baseline.ties_kept[shoe]
    chance = baseline.chances[Winner.TIE]
    if not baseline.has_every_tie:
        shoes_without = counted(int((~baseline.ties_kept).sum()), "shoe")
        reason = "none is recorded there. Banker is tested against player"
        checks.append(Untested(f"the ties of {shoes_without}", reason))
        # The other shoes were chosen for having a tie, which makes each of their coups a little likelier to be one.
        length_of_its_shoe = np.bincount(shoe)[shoe[is_used]]
        chance = float(np.mean(chance / (1 - (1 - chance) ** length_of_its_shoe)).clip(max=1))

    tied = winners[is_used] == Winner.TIE
    leeway = _TIE_DRIFT * baseline.leeway()
    checks.append(binomial_test("ties", "ties", ("tie", "other"), tied, shoe[is_used], chance, leeway))
    return checks


def _independence(winners: Array, shoe: Array, with_ties: bool) -> Tested | None:
    """Tests each result against the next in its shoe, by a contingency table. It is None if the coups are too few."""
    kinds = 3 if with_ties else 2
    next_is_in_same_shoe = shoe[1:] == shoe[:-1]
    cell = (kinds * winners[:-1] + winners[1:])[next_is_in_same_shoe]
    seen = np.bincount(cell, minlength=kinds**2).reshape(kinds, kinds)
    expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / max(seen.sum(), 1)
    if expected.min() < MIN_EXPECTED:
        return None

    subject = "each result against the next" if with_ties else "each result against the next, ties skipped"
    test = chi_square_test("independence", pearson_statistic(seen, expected), (kinds - 1) ** 2, subject)
    letters = WINNER_LETTERS[:kinds]
    labels = [first + second for first in letters for second in letters]
    return with_counts(test, labels, cell, shoe[1:][next_is_in_same_shoe], expected)


def _streaks(winners: Array, shoe: Array, chances: Array) -> Check:
    """Tests how often a run of each length goes on for another coup. The coups include no ties.

    Unlike a count of whole runs, this is not biased by runs that the end of a shoe cuts short.
    """
    has_next = shoe[1:] == shoe[:-1]
    trials = int(has_next.sum())
    if trials < 4 * MIN_EXPECTED:
        return Untested("streaks", TOO_FEW_COUPS)
    goes_on = has_next & (winners[1:] == winners[:-1])

    # Runs are classed by their length so far. Each length is half as common as the one before, and the last class
    # takes all the longer runs.
    classes = min(int(math.log2(trials / (4 * MIN_EXPECTED))) + 1, _MAX_STREAK_CLASSES)
    run_class = np.minimum(_earlier_coups_in_run(goes_on)[has_next], classes - 1).astype(np.uint8)
    goes_on = goes_on[has_next]
    chance = chances[winners[:-1][has_next]]

    excess = np.bincount(run_class, goes_on - chance)
    variance = np.bincount(run_class, chance * (1 - chance))
    test = chi_square_test("streaks", (excess**2 / variance).sum(), len(excess), "how often runs of each length go on")

    # The table of counts has a row for each class: the runs that went on, and then those that ended.
    expected = np.column_stack([np.bincount(run_class, chance), np.bincount(run_class, 1 - chance)])
    labels: list[str | None] = []
    for length in range(1, len(excess) + 1):
        labels += [f"after {length}+" if length == classes else f"after {length}", None]
    column = np.logical_not(goes_on).astype(np.uint8)
    return with_counts(test, labels, 2 * run_class + column, shoe[1:][has_next], expected)


def _earlier_coups_in_run(goes_on: Flags) -> Array:
    """Counts the coups before each in its run, given whether the run goes on after each."""
    rows = np.arange(len(goes_on))
    continues_a_run = np.append(False, goes_on[:-1])
    start_of_its_run = np.maximum.accumulate(np.where(continues_a_run, 0, rows))
    return np.asarray(rows - start_of_its_run)


def detectable_bias(records: Records, baseline: Baseline, level: float, power: float) -> float:
    """Returns the share of coups that, moved from player to banker, the test "winners" would catch with that power."""
    from scipy.optimize import brentq
    from scipy.stats import chi2, ncx2

    winners = recorded_winners(records)
    if baseline.tests_ties_apart:
        chances = baseline.chances_without_ties
        coups_tested = int((winners != Winner.TIE).sum())
    else:
        chances = baseline.chances
        coups_tested = len(winners)

    freedom = len(chances) - 1
    critical_value = chi2.isf(level, freedom)
    noncentrality = brentq(lambda guess: ncx2.sf(critical_value, freedom, guess) - power, 1e-9, 1e4)
    # A shift of s makes the χ² noncentral, by coups × s² × (1 / P(player) + 1 / P(banker)).
    shift = math.sqrt(noncentrality / (coups_tested * (1 / chances[:2]).sum()))
    return shift * coups_tested / len(winners)
