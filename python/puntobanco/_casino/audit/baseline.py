"""What honest records would look like, given what these ones leave out. The tests compare the records with it."""

import math
from dataclasses import dataclass

import numpy as np

from puntobanco._casino.sample import counters_leeway, shoes_with_ties_kept
from puntobanco._casino.source import Source
from puntobanco._game.outcomes import WINNER_NAMES, Winner
from puntobanco._odds.exact import off_the_top
from puntobanco._records.history import Records, recorded_winners
from puntobanco._support.arrays import Array, Flags, Floats


@dataclass(frozen=True)
class Baseline:
    """The odds that the records are held to, and the allowances that are made for them.

    Attributes:
        source: What the cards are taken to come from.
        chances: The exact chance of each `Winner`.
        ties_kept: For each shoe, whether its ties are recorded.
        leeway_by_coup: How far a counter's choice of coups could bias the cards, as `counters_leeway` gives it.
        tests_ties_apart: Whether the ties cannot be held to their exact chance. Banker is then tested against player.
    """

    source: Source
    chances: Array
    ties_kept: Flags
    leeway_by_coup: Floats | None
    tests_ties_apart: bool

    @property
    def has_every_tie(self) -> bool:
        return bool(self.ties_kept.all())

    @property
    def chances_without_ties(self) -> Array:
        """These are the chances of the player and of the banker, given that the coup is not a tie."""
        return np.asarray(self.chances[:2] / self.chances[:2].sum())

    def leeway(self, rows: Array | slice = slice(None)) -> float:
        """Returns the root mean square of the leeway of these coups, or of all of them."""
        if self.leeway_by_coup is None:
            return 0.0
        return math.sqrt(np.mean(self.leeway_by_coup[rows] ** 2))


def baseline_of(records: Records, source: Source) -> Baseline:
    odds = off_the_top(source.rules)
    chances = np.array([float(odds.probability(name)) for name in WINNER_NAMES])
    ties_kept = shoes_with_ties_kept(records, chances[Winner.TIE])
    leeway = counters_leeway(records, source.rules) if source.is_divided else None

    ties_may_be_biased = leeway is not None or not ties_kept.all()
    any_is_decided = bool((recorded_winners(records) != Winner.TIE).any())
    return Baseline(source, chances, ties_kept, leeway, tests_ties_apart=any_is_decided and ties_may_be_biased)
