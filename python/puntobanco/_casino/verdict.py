"""The verdict that an audit and a review share: several tests, corrected for their number, and errors of fact."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from puntobanco._render.document import Column, DataTable, Formatter
from puntobanco._support import text
from puntobanco._support.arguments import exact_number, shown
from puntobanco._support.errors import BadValueError
from puntobanco._support.public import returned
from puntobanco._support.text import counted

# A printed report shows at most this many entries of any one list.
MAX_SHOWN = 50


@returned
class AuditTest(NamedTuple):
    """One statistical test of an audit or a review.

    Attributes:
        name: The test's name, such as "winners" or "streaks".
        statistic: The test statistic, such as a χ² or a count.
        p_value: The probability of a statistic at least this extreme in an honest game. It is not corrected for the
            number of tests.
        description: What the statistic measures, in words.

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
    """The base of `Audit` and `Review`. It fails on any error of fact, or on a test whose result is too unlikely.

    An error of fact is a finding that needs no statistics, such as a misdeal or a mispayment. A subclass overrides
    `_errors` if it looks for those, and `_corrected_for` if it is one of several verdicts that were reached together.

    Attributes:
        tests: Each has its own p-value.
        p_value: The least of those, corrected by Šidák's rule. It is worked out here, and is not an argument.
        significance: The share of honest cases that may fail the tests.
        untested: What was not tested, and why. Each reason is worded to follow the word "as".
        notes: What `read` had to say of the file.
    """

    tests: list[AuditTest]
    p_value: float = field(init=False)
    significance: float
    untested: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list, compare=False)

    def __post_init__(self) -> None:
        least = min((test.p_value for test in self.tests), default=1.0)
        object.__setattr__(self, "p_value", corrected(least, _comparisons(self)))

    @property
    def passed(self) -> bool:
        """Whether `p_value` is at least `significance`, and no misdeal or mispayment was found.

        A pass is not proof of honesty, because a small bias or advantage can go undetected.

        >>> import puntobanco as pb
        >>> pb.audit(["B" * 70]).passed
        False
        """
        return not any(self._errors().values()) and self.p_value >= self.significance

    def _errors(self) -> dict[str, int]:
        """Returns the number of errors of fact of each kind, by its noun, such as {"violation": 2}."""
        return {}

    def _corrected_for(self) -> dict[str, int]:
        """Returns the factors of the number of comparisons, each by its noun, such as {"test": 3, "bettor": 5}."""
        return {"test": len(self.tests)}


def as_significance(significance: object) -> float:
    """Checks the argument `significance`."""
    level = float(exact_number("significance", significance))
    if not 1e-12 <= level <= 0.5:
        raise BadValueError(
            f"significance must be from 1e-12 to 0.5, such as 0.01, not {shown(significance)}", argument="significance"
        )
    return level


# The correction for multiple comparisons


def corrected(p_value: float, comparisons: int) -> float:
    """Applies Šidák's correction: the chance that the least of so many independent p-values is this small.

    However the tests depend on each other, a level of α then fails at most −ln(1 − α) of honest cases: 1.005% for 1%.
    """
    if p_value >= 1:
        return 1.0
    # This is 1 − (1 − p)ⁿ, in a form that keeps the precision of a tiny p. Adding zero turns −0.0 into 0.0.
    return -math.expm1(comparisons * math.log1p(-p_value)) + 0.0


def level_of_each(significance: float, comparisons: int) -> float:
    """Returns the p-value below which one of so many tests fails the verdict. It is the inverse of `corrected`."""
    return -math.expm1(math.log1p(-significance) / comparisons)


def failed_tests(verdict: Verdict) -> list[AuditTest]:
    """Returns the tests that would each be enough to fail the verdict."""
    comparisons = _comparisons(verdict)
    return [test for test in verdict.tests if corrected(test.p_value, comparisons) < verdict.significance]


def _comparisons(verdict: Verdict) -> int:
    return math.prod(verdict._corrected_for().values())


# The parts of a report that audits and reviews have in common


def verdict_repr(verdict: Verdict, extent: str) -> str:
    """Returns the `repr`. `extent` says what was judged, as "140 coups" does."""
    result = "passed" if verdict.passed else "failed"
    return f"<{type(verdict).__name__} {result}: {extent}, p = {verdict.p_value:.2g}>"


def verdict_line(verdict: Verdict, meaning: str = "") -> str:
    """Says PASSED or FAILED, then any errors of fact, the sentence `meaning`, and the corrected p-value."""
    sentences = ["PASSED." if verdict.passed else "FAILED."]
    for noun, number in verdict._errors().items():
        if number:
            sentences.append(f"{counted(number, noun)}.")
    if meaning:
        sentences.append(meaning)

    factors = listed([counted(number, noun) for noun, number in verdict._corrected_for().items()])
    side = "below" if verdict.p_value < verdict.significance else "not below"
    sentences.append(
        f"Corrected for {factors}, p = {p_words(verdict.p_value)}, which is {side} {verdict.significance:g}."
    )
    return " ".join(sentences)


def table_of_tests(verdict: Verdict, statistic_title: str, statistic_formatter: Formatter) -> DataTable:
    columns = [
        Column("test", "Test", is_label=True),
        Column("description", "What it measures", is_label=True),
        Column("statistic", statistic_title, statistic_formatter),
        Column("p_value", "p", p_words),
    ]
    rows = [[test.name, test.description, test.statistic, test.p_value] for test in verdict.tests]
    return DataTable(columns, rows)


def untested_lines(verdict: Verdict) -> list[str]:
    """Says what was not tested, in one line for each reason."""
    names_by_reason: dict[str, list[str]] = {}
    for name, reason in verdict.untested.items():
        names_by_reason.setdefault(reason, []).append(name)
    return [f"Not tested: {listed(names)}, as {reason}." for reason, names in names_by_reason.items()]


def note_lines(verdict: Verdict) -> list[str]:
    lines = [f"Note: {note}" for note in verdict.notes[:MAX_SHOWN]]
    if len(verdict.notes) > MAX_SHOWN:
        lines.append(f"and {len(verdict.notes) - MAX_SHOWN:,} more notes, which .notes and --json list")
    return lines


def p_words(p_value: float) -> str:
    return f"{p_value:.3g}" if p_value > 1e-300 else "1e-300 or less"


def listed(names: Sequence[object]) -> str:
    """Joins names, as in "1, 2 and 3". A long list ends with the number that are left out."""
    return text.listed(names, most=MAX_SHOWN)
