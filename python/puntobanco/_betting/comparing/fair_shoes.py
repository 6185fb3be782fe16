"""Shoes like those of a search, on which every bet has its usual odds.

For simulated shoes, they are another seed's perfect shuffles under the same rules. For records, they have the recorded
lengths, and each coup is dealt off the top of a full shoe.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from puntobanco._game.coups import Coups, cells_of, with_rules
from puntobanco._game.outcomes import BY_CELL, Winner
from puntobanco._game.rules import Rules
from puntobanco._odds.exact import off_the_top
from puntobanco._run.deal import coups_of
from puntobanco._run.engines import Recorded, Shoes, Workers
from puntobanco._support.arrays import Flags

from .search import Search, seed_from

# Records with so few ties that fair shoes have as few only this often are taken to leave some out.
_CHANCE_OF_TOO_FEW_TIES = 1e-6


@dataclass(frozen=True)
class FairShoes:
    """Any number of sets of fair shoes, each with a trial for each trial of a search.

    Attributes:
        like: The search's shoes, but with a perfect shuffle.
        ties: If it is given, the coups that are ties in every set. No other coup is one.
    """

    like: Shoes
    seed: int
    ties: Flags | None

    @classmethod
    def of(cls, search: Search) -> "FairShoes":
        like = search.shoes._replace(rules=replace(search.shoes.rules, shuffle=None))
        ties = None
        if like.recorded is not None and (_every_bet_pushes_on_a_tie(search) or ties_are_left_out(like)):
            ties = ties_in(like.recorded)
        return cls(like, search.seed_for("fair shoes"), ties)

    def set_number(self, number: int, workers: Workers) -> Shoes:
        seed = seed_from(f"{self.seed} {number}".encode())
        recorded = self.like.recorded
        if recorded is None:
            return self.like._replace(seed=seed)

        rules = self.like.rules
        if self.ties is None:
            coups = _off_the_top(rules, seed, len(recorded.cells), workers)
        else:
            coups = _with_ties_at(self.ties, rules, seed, workers)
        cards = None if recorded.coups is None else with_rules(coups, rules)
        return self.like._replace(recorded=recorded._replace(cells=cells_of(coups), coups=cards))


def _off_the_top(rules: Rules, seed: int, coups: int, workers: Workers) -> Coups:
    """Independent coups, each the first of its shoe."""
    return coups_of(Shoes(replace(rules, max_coups=1), seed, 0, coups), workers)


def _with_ties_at(ties: Flags, rules: Rules, seed: int, workers: Workers) -> Coups:
    """Independent coups, given which of them are ties. Each place takes the next coup dealt that is of its kind."""
    ties_wanted = int(np.count_nonzero(ties))
    others_wanted = len(ties) - ties_wanted
    size = math.ceil(1.2 * len(ties)) + 50
    while True:
        dealt = _off_the_top(rules, seed, size, workers)
        is_tie = dealt.winner == Winner.TIE
        tie_rows = np.flatnonzero(is_tie)
        other_rows = np.flatnonzero(~is_tie)
        if len(tie_rows) >= ties_wanted and len(other_rows) >= others_wanted:
            break
        size *= 2

    rows = np.empty(len(ties), np.int64)
    rows[ties] = tie_rows[:ties_wanted]
    rows[~ties] = other_rows[:others_wanted]
    return dealt[rows]


def ties_in(recorded: Recorded) -> Flags:
    return np.asarray(BY_CELL["winner"][recorded.cells] == Winner.TIE)


def _every_bet_pushes_on_a_tie(search: Search) -> bool:
    """If so, the test loses nothing by taking the ties as given, and then holds however they were recorded."""
    for backtest in search.backtests:
        lineup = backtest.lineup
        if lineup.has_a_class:  # It does not say beforehand what it bets on.
            return False
        if not all(bet.name in ("player", "banker") for bet in lineup.staked_bets):
            return False
    return True


def ties_are_left_out(shoes: Shoes) -> bool:
    """Whether the shoes are records with far too few ties, as those copied from a scoreboard often are."""
    if shoes.recorded is None:
        return False
    from scipy.special import bdtr

    ties = ties_in(shoes.recorded)
    return bool(bdtr(np.count_nonzero(ties), len(ties), chance_of_a_tie(shoes.rules)) < _CHANCE_OF_TOO_FEW_TIES)


def chance_of_a_tie(rules: Rules) -> float:
    return float(off_the_top(rules).probability("tie"))
