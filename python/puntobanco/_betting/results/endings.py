"""The ways in which a trial can end, as users are told them."""

import numpy as np

from puntobanco._betting.terms import LEFT, LENGTH, RUIN, STOP_LOSS, TARGET
from puntobanco._support.arrays import Array, Floats

_NAMES = {LENGTH: "coups", TARGET: "target", RUIN: "short", STOP_LOSS: "stop_loss", LEFT: "left"}

# Each name, as a clause about the trial.
ENDING_IN_WORDS = {
    "coups": "played all its coups",
    "target": "reached the target",
    "stop_loss": "came to its stop loss",
    "left": "left the table",
    "short": "could not cover the next stake",
    "broke": "lost everything",
}


def ending_names(endings: Array, final: Floats) -> Array:
    """From the numbers that the loops give, and the final bankrolls. A ruined trial is either short or broke."""
    names = np.array([_NAMES[number] for number in sorted(_NAMES)])[endings]
    names[(endings == RUIN) & (final <= 0)] = "broke"
    return names


def ending_counts(endings: Array, final: Floats) -> dict[str, int]:
    """How many trials have each name. It has "left" only if some did."""
    trials = np.bincount(endings, minlength=LEFT + 1).tolist()
    broke = int(np.count_nonzero((endings == RUIN) & (final <= 0)))
    counts = {
        "coups": trials[LENGTH],
        "target": trials[TARGET],
        "stop_loss": trials[STOP_LOSS],
        "short": trials[RUIN] - broke,
        "broke": broke,
    }
    if trials[LEFT]:
        counts["left"] = trials[LEFT]
    return counts
