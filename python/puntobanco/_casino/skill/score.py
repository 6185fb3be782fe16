"""`Skill`, and how it reads."""

import math
from dataclasses import dataclass

from puntobanco._game.rules import Rules
from puntobanco._odds.exact import exact_under
from puntobanco._render.document import Document, Figure, Figures, Paragraph, formatted, whole
from puntobanco._render.documented import Documented
from puntobanco._support.public import returned
from puntobanco._support.statistics.estimate import Estimate, clearly_negative, clearly_positive
from puntobanco._support.text import counted

from .odds import SIGNIFICANCE

_MIN_LUCK_PRINTED = 1e-12


@returned
@dataclass(frozen=True, repr=False)
class Skill(Documented):
    """The score of a predictor's calls, as `skill` returns it. Print it for a verdict and a table of the figures.

    Attributes:
        accuracy: The fraction of the calls that won, as an `Estimate`. Pushes are left out.
        baseline: The accuracy of the best constant call, such as always banker, on the coups that were bet on.
        break_even: The accuracy at which the calls would neither win nor lose money, averaged over the calls.
        edge: The win per unit staked, as an `Estimate`. A push counts as a unit staked.
        luck: A p-value: an upper bound on the probability of doing this well with no skill. It stays valid even if
            earlier results decide what to call, which coups to sit out, and when to stop. With no skill it is usually
            1 or close to 1.
        coups_needed: The sample size at which a predictor that just breaks even gets a `luck` under 0.05 with 80%
            power, if it makes each call as often as this one. It is infinite if the rules leave almost no house edge.

    >>> import puntobanco as pb
    >>> score = pb.skill("BBP-BP", "BPPBTP")
    >>> score.accuracy.value, score.baseline, round(score.break_even, 4), round(score.edge, 2), round(score.luck, 2)
    (0.75, 0.75, 0.5064, 0.39, 0.86)
    """

    accuracy: Estimate
    baseline: float
    break_even: float
    edge: Estimate
    luck: float
    coups_needed: float
    # Pickles store these fields by name, so they hold only built-in and public types.
    _coups: int
    _calls: int
    _best_constant_call: str
    _ties_are_left_out: bool
    _rules: Rules

    def __repr__(self) -> str:
        calls = counted(self._calls, "call")
        return f"<Skill: {calls}, edge {self.edge:+.2%}, luck {_luck_words(self.luck)}>"

    def _document(self) -> Document:
        percent = formatted(".2%")
        figures = [
            Figure("coups", None, self._coups),
            Figure("calls", None, self._calls),
            Figure("accuracy", "Accuracy", self.accuracy, percent, "pushes left out"),
            Figure("baseline", "Baseline", self.baseline, percent, f"always calling {self._best_constant_call}"),
            Figure("break_even", "Break-even", self.break_even, percent, "the accuracy that these calls need"),
            Figure("edge", "Edge", self.edge, formatted("+.2%"), "won per unit staked"),
            Figure(
                "luck",
                "Luck",
                self.luck,
                _luck_words,
                "p-value: a bound on the chance of doing this well with no skill",
            ),
            Figure(
                "coups_needed",
                "Coups needed",
                self.coups_needed,
                _coups_words,
                "to detect a predictor that breaks even",
            ),
        ]
        caption = [f"{counted(self._calls, 'call')} in {counted(self._coups, 'coup')}.", exact_under(self._rules)]
        if self._ties_are_left_out:
            caption.append("The results leave out ties, so the edge does not count the stakes that would have pushed.")
        return Document([Paragraph(self._verdict()), Figures(figures, caption)])

    def _verdict(self) -> list[str]:
        if self.luck >= SIGNIFICANCE:
            lines = ["No sign of skill: luck alone could do as well as these calls."]
            if self._coups < self.coups_needed < math.inf:
                lines.append("But there are too few coups to reliably detect a predictor that only just breaks even.")
            return lines

        if clearly_positive(self.edge):
            money = "and they beat the house edge"
        elif clearly_negative(self.edge):
            money = "but they still lose money"
        else:
            money = "but it is not clear whether they beat the house edge"
        return [
            f"These calls did better than luck explains, {money}.",
            "That holds only if no call knew its result, and the predictor was not trained or chosen on these coups.",
        ]


def _luck_words(luck: float) -> str:
    return f"under {_MIN_LUCK_PRINTED:g}" if luck < _MIN_LUCK_PRINTED else f"{luck:.2g}"


def _coups_words(coups: float) -> str:
    return "no number" if coups == math.inf else whole(int(coups))
