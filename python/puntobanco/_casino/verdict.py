"""The verdict that an audit and a review share: several tests, corrected for their number, and errors of fact."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from puntobanco._support.arguments import exact_number, shown
from puntobanco._support.errors import BadValueError
from puntobanco._support.public import returned
from puntobanco._support.text import counted

MOST_SHOWN = 50  # entries of any one list in a printed report


@returned
class AuditTest(NamedTuple):
    """One statistical test of an audit or a review.

    Attributes:
        name: Such as "winners" or "streaks".
        statistic: What was measured, such as a χ² or a count.
        p_value: The chance of a statistic as extreme in an honest game. It is not corrected for the other tests.
        description: What the statistic is, in words.

    >>> import puntobanco as pb
    >>> test = pb.audit(["B" * 70]).tests[0]
    >>> test.name, test.p_value < 1e-6
    ('winners', True)
    """

    name: str
    statistic: float
    p_value: float
    description: str


@dataclass(frozen=True, repr=False, kw_only=True)
class Verdict:
    """The base of `Audit` and `Review`. It fails on any error of fact, or on a test that is too unlikely.

    A subclass adds its figures and lays out its report from the parts below. It overrides `_errors` if it finds errors
    of fact, and `_corrected_for` if it is one of several verdicts that were reached together.

    Attributes:
        tests: Each with its own p-value.
        p_value: The least of those, corrected by Šidák's rule. It is worked out here, and is not an argument.
        significance: The share of honest cases that may fail the tests.
        untested: What was not tested, and why. A reason follows the word "as".
        notes: What `read` had to say of the file.
    """

    tests: list[AuditTest]
    p_value: float = field(init=False)
    significance: float
    untested: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list, compare=False)

    def __post_init__(self) -> None:
        least = min((test.p_value for test in self.tests), default=1.0)
        object.__setattr__(self, "p_value", corrected(least, self._comparisons()))

    @property
    def passed(self) -> bool:
        """Whether no error of fact was found, and `p_value` is at least `significance`. A small effect can pass.

        >>> import puntobanco as pb
        >>> pb.audit(["B" * 70]).passed
        False
        """
        return not any(self._errors().values()) and self.p_value >= self.significance

    def _errors(self) -> dict[str, int]:
        """How many findings there are that need no statistics, by their noun, such as {"violation": 2}."""
        return {}

    def _corrected_for(self) -> dict[str, int]:
        """The numbers whose product is the number of comparisons, by their noun, such as {"test": 3, "bettor": 5}."""
        return {"test": len(self.tests)}

    def _comparisons(self) -> int:
        return math.prod(self._corrected_for().values())

    def _failed_tests(self) -> list[AuditTest]:
        """Those that would each fail the verdict alone."""
        return [test for test in self.tests if corrected(test.p_value, self._comparisons()) < self.significance]

    def _summary(self, extent: str) -> str:
        """The `repr`, with what was judged in words."""
        return f"<{type(self).__name__} {'passed' if self.passed else 'failed'}: {extent}, p = {self.p_value:.2g}>"

    def _verdict_line(self, meaning: str = "") -> str:
        """PASSED or FAILED, any errors of fact, a sentence on what the tests mean, and the corrected p-value."""
        sentences = ["PASSED." if self.passed else "FAILED."]
        sentences += [f"{counted(number, noun)}." for noun, number in self._errors().items() if number]
        if meaning:
            sentences.append(meaning)
        allowed_for = listed([counted(number, noun) for noun, number in self._corrected_for().items()])
        side = "below" if self.p_value < self.significance else "not below"
        sentences.append(
            f"Corrected for {allowed_for}, p = {p_words(self.p_value)}, which is {side} {self.significance:g}."
        )
        return " ".join(sentences)

    def _untested_lines(self) -> list[str]:
        """One line for each reason."""
        names_by_reason: dict[str, list[str]] = {}
        for name, reason in self.untested.items():
            names_by_reason.setdefault(reason, []).append(name)
        return [f"Not tested: {listed(names)}, as {reason}." for reason, names in names_by_reason.items()]

    def _note_lines(self) -> list[str]:
        lines = [f"Note: {note}" for note in self.notes[:MOST_SHOWN]]
        if len(self.notes) > MOST_SHOWN:
            lines.append(f"and {len(self.notes) - MOST_SHOWN:,} more notes, which .notes and --json list")
        return lines


def as_significance(significance: object) -> float:
    level = float(exact_number("significance", significance))
    if not 1e-12 <= level <= 0.5:
        raise BadValueError(f"significance must be from 1e-12 to 0.5, such as 0.01, not {shown(significance)}")
    return level


def corrected(p_value: float, comparisons: int) -> float:
    """Šidák's correction: the chance that the least of so many independent p-values is this small.

    However the tests depend on each other, a level of α then fails at most −ln(1 − α) of honest cases: 1.005% for 1%.
    """
    if p_value >= 1:
        return 1.0
    return -math.expm1(comparisons * math.log1p(-p_value)) + 0.0  # which keeps the precision of a tiny p-value


def level_of_each(significance: float, comparisons: int) -> float:
    """The p-value below which one of so many tests fails the verdict. It is the inverse of `corrected`."""
    return -math.expm1(math.log1p(-significance) / comparisons)


def p_words(p_value: float) -> str:
    return f"{p_value:.3g}" if p_value > 1e-300 else "1e-300 or less"


def listed(names: Sequence[object]) -> str:
    """Such as "1, 2 and 3". A long list ends with the number that are left out."""
    words = [str(name) for name in names[:MOST_SHOWN]]
    if len(names) > MOST_SHOWN:
        words.append(f"{len(names) - MOST_SHOWN:,} more")
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last
