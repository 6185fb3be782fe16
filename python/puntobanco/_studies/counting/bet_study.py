"""What `count` and `perfect_play` share: each studies one bet, and files its coups by slot and by group."""

from dataclasses import dataclass, field

import numpy as np

from puntobanco._game.rules import most_coups
from puntobanco._run.forms import Name, PayoffFingerprint
from puntobanco._run.provenance import Provenance
from puntobanco._run.study import Study
from puntobanco._run.totals import Question
from puntobanco._support.arrays import Ints
from puntobanco._support.errors import BadValueError


@dataclass(frozen=True, eq=False)
class BetQuestion(Question):
    bet: Name
    payoff: PayoffFingerprint = field(compare=False)  # a saved study may lack it, and yet equal a fresh one


class BetStudy(Study):
    """A study of one bet."""

    _question: BetQuestion

    @property
    def bet(self) -> str:
        """The bet's name."""
        return self._question.bet

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.bet!r}: {self._size_in_words()}, {self._seed_in_words()}>"


def check_coups_by_group(coups: Ints, provenance: Provenance) -> None:
    """Raises ValueError unless each group's shoes could have dealt its coups."""
    shoes = provenance.group_sizes()
    most = shoes * float(most_coups(provenance.rules))  # a float, which cannot overflow
    if not np.all((shoes <= coups) & (coups <= most)):
        raise BadValueError("its shoes cannot have held its coups")
