"""The best system's backtest on simulated shoes that had no part in choosing it."""

from dataclasses import replace

import numpy as np

from puntobanco._betting.lineup import Lineup
from puntobanco._betting.prepared import PreparedBacktest
from puntobanco._betting.trials import Trials
from puntobanco._run.engines import Shoes

from .fair_shoes import chance_of_a_tie, ties_are_left_out, ties_in
from .search import Search, naming_the_system, noting

# Records may be few, so fresh trials like them go on for at least about so many coups in all.
_NATIVE_COUPS = 10**7
_PYTHON_COUPS = 10**5
_MIN_TRIALS = 10
_MAX_ADDED_TRIALS = 10**5


def fresh_trials(search: Search, place: int) -> Trials:
    """Simulated shoes are followed by as many again. Records are followed by trials as long as theirs, on average."""
    chosen = search.backtests[place]
    terms = search.terms
    trials = search.shoes.size
    if search.shoes.recorded is not None:
        length = _mean_length(search.shoes)
        terms = replace(terms, coups=min(length, terms.coups or length))
        is_native = search.run.engine != "reference" and chosen.lineup.compiles(length)
        coups = _NATIVE_COUPS if is_native else _PYTHON_COUPS
        trials = max(trials, min(coups // length, _MAX_ADDED_TRIALS), _MIN_TRIALS)

    rules = search.shoes.rules
    run = search.later_run(Shoes(rules, search.seed_for("fresh shoes"), 0, trials), unit="fresh trials")
    # The designs are those of the search, so a compiled strategy keeps the values that its globals had then.
    lineup = Lineup(chosen.lineup.designs, terms, rules)
    with noting("on the fresh simulated shoes"), naming_the_system(search.names[place]):
        return PreparedBacktest(chosen.system, lineup, run).play(run)


def _mean_length(shoes: Shoes) -> int:
    """The coups in a recorded trial, with any ties that were left out."""
    assert shoes.recorded is not None
    recorded = shoes.recorded
    coups = float(len(recorded.cells))
    if ties_are_left_out(shoes):
        coups = np.count_nonzero(~ties_in(recorded)) / (1 - chance_of_a_tie(shoes.rules))
    return max(round(coups / shoes.size), 1)
