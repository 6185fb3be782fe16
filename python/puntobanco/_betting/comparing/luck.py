"""How often the best system does as well by luck alone: an exact randomisation test.

The whole search is repeated on some sets of fair shoes. The trials are cut into blocks, so each block has several
versions: the real one, and one from each set. If the real shoes were fair too, then nothing tells a block's real
version from its others. So the real search is just one random way to choose a version of every block. We choose 999
more ways, find the best system in each, and rank the real best among them.

That chance is valid whatever the number of sets, however skewed the profits are, and however alike the systems are.
More sets only make it sharper. A search that is put together from blocks costs almost nothing, which is why a few sets
can stand for 999 searches.
"""

from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from puntobanco._betting.design import CounterDesign, StrategyDesign
from puntobanco._betting.native_lineup import watched_by
from puntobanco._betting.prepared import PreparedBacktest
from puntobanco._betting.trials import Trials, gains_of
from puntobanco._game.rules import shoes_are_independent
from puntobanco._run.engines import Shoes, Workers
from puntobanco._support.arrays import Floats, Ints

from .batch_results import results_by_batch
from .fair_shoes import FairShoes
from .search import Search, noting
from .side_by_side import SideBySide, explaining_any_failure

FAIR_SEARCHES = 999
_MAX_BLOCKS = 64
_SYSTEMS_AT_A_TIME = 256  # so that their totals stay in the cache
ROUNDING = 1e-12  # of the money won and lost. Totals that are so close count as equal

# How many sets of fair shoes are played. A win that lies all in one block has a luck of at least 1 / (sets + 1).
_MAX_SETS = 99
_MIN_SETS = 19
_MIN_SETS_FOR_ONE_TRIAL = 39
_MIN_SETS_FOR_FAIR_SHOES = 4  # where there is no edge to be found

# Between those bounds, the sets take about so long. These rough costs are constants, so that a seed repeats a verdict.
_SECONDS_FOR_THE_SETS = 1.0
_SECONDS_A_SYSTEM = 5e-5
_SECONDS_A_NATIVE_COUP = 5e-9
_SECONDS_A_PYTHON_COUP = 1e-5
_COUPS_IN_A_USUAL_TRIAL = 400


@dataclass(frozen=True)
class Luck:
    """What the test found."""

    chance: float
    fair_bests: Floats  # the best system's profit a trial, in each fair search
    sets: int  # of fair shoes


def watches_the_cards(backtest: PreparedBacktest) -> bool:
    """If a system does, then its bets do not have their usual odds even on fair shoes, so these are no test of it."""
    lineup = backtest.lineup
    if backtest.is_compiled:
        return watched_by(lineup).needs_cards
    has_a_counter = any(isinstance(design, CounterDesign) for design in lineup.designs)
    return has_a_counter or any(_mentions_the_cards(strategy) for strategy in lineup.strategies)


def _mentions_the_cards(strategy: StrategyDesign) -> bool:
    """Uncompiled code is judged by the names in it. A name counts only if its table has it, since `next` is common."""
    layout = strategy.layout
    shown = {"cards", "unseen"}
    if layout.peek:
        shown.add("next")
    if layout.counts:
        shown |= {"running_count", "true_count"}
    if layout.advantage:
        shown.add("advantage")
    return bool(strategy.function.names & shown)


def shoes_are_known_to_be_fair(shoes: Shoes) -> bool:
    return shoes.recorded is None and shoes_are_independent(shoes.rules)


def luck_of(search: Search, trials: list[Trials]) -> Luck:
    """`trials` has each system's, from the real search."""
    sets = _number_of_sets(search)
    job = partial(_play_sets, SideBySide(search), FairShoes.of(search))
    # The run loop counts sets as if they were shoes.
    run = search.later_run(Shoes(search.shoes.rules, seed=0, first=0, size=sets), unit="fair searches")
    note = "on a shoe that was simulated to work out luck, and is not one of the shoes that were compared"
    with noting(note), explaining_any_failure(search):
        fair = results_by_batch(job, run)

    real = np.column_stack([_by_block(gains_of(each)) for each in trials])
    versions = np.concatenate([real[np.newaxis], *fair])
    bests = _bests(versions, search.seed_for("choices of blocks"))
    tolerance = ROUNDING * np.abs(real).sum(axis=0).max()
    as_good = np.count_nonzero(bests >= bests[0] - tolerance)  # The real search counts itself.
    return Luck(int(as_good) / len(bests), bests[1:] / search.shoes.size, sets)


def _number_of_sets(search: Search) -> int:
    """It must not depend on the results of the search."""
    shoes = search.shoes
    if shoes.recorded is None:
        coups = shoes.size * (search.terms.coups or _COUPS_IN_A_USUAL_TRIAL)
    else:
        coups = len(shoes.recorded.cells)
    seconds_a_set = 0.0
    for backtest in search.backtests:
        seconds_a_coup = _SECONDS_A_PYTHON_COUP if backtest.natively is None else _SECONDS_A_NATIVE_COUP
        seconds_a_set += _SECONDS_A_SYSTEM + coups * seconds_a_coup

    if shoes.size == 1:
        fewest = _MIN_SETS_FOR_ONE_TRIAL
    elif shoes_are_known_to_be_fair(shoes):
        fewest = _MIN_SETS_FOR_FAIR_SHOES
    else:
        fewest = _MIN_SETS
    return min(max(int(_SECONDS_FOR_THE_SETS / seconds_a_set), fewest), _MAX_SETS)


def _by_block(gains: Floats) -> Floats:
    """The sums of blocks of consecutive trials."""
    return np.add.reduceat(gains, _block_starts(len(gains)))


@lru_cache(maxsize=1)
def _block_starts(trials: int) -> Ints:
    blocks = min(trials, _MAX_BLOCKS)
    return np.arange(blocks) * trials // blocks


def _play_sets(systems: SideBySide, fair: FairShoes, numbers: Shoes, workers: Workers) -> Floats:
    """The gains in some of the sets: by set, block and system."""
    gains = np.empty((numbers.size, min(fair.like.size, _MAX_BLOCKS), len(systems)))
    silent = workers._replace(progress=None)
    for done in range(numbers.size):
        shoes = fair.set_number(numbers.first + done, silent)
        for place, by_trial in systems.gains(shoes, silent):
            gains[done, :, place] = _by_block(by_trial)
        if workers.progress:
            workers.progress(done + 1)
    return gains


def _bests(versions: Floats, seed: int) -> Floats:
    """The highest total of any system: in the real search, and then in each fair one.

    Args:
        versions: The gains by version, block and system. Version 0 is the real one.
    """
    count, blocks, systems = versions.shape
    # NumPy promises never to change the raw words of a bit generator, as it may those of a `Generator`.
    words = np.random.Philox(key=seed).random_raw((blocks, 1 + FAIR_SEARCHES))
    choices = (words % np.uint64(count)).astype(np.int64)
    choices[:, 0] = 0

    bests = np.full(1 + FAIR_SEARCHES, -np.inf)
    for start in range(0, systems, _SYSTEMS_AT_A_TIME):
        some = versions[:, :, start : start + _SYSTEMS_AT_A_TIME]
        totals = np.zeros((1 + FAIR_SEARCHES, some.shape[2]))
        for block in range(blocks):
            totals += some[choices[block], block]
        bests = np.maximum(bests, totals.max(axis=1))
    return bests
