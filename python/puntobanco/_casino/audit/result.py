"""`Audit`: what an audit found, and the document that reports it."""

import textwrap
from dataclasses import dataclass, field

from puntobanco._casino.verdict import (
    MAX_SHOWN,
    Verdict,
    listed,
    note_lines,
    table_of_tests,
    untested_lines,
    verdict_line,
    verdict_repr,
)
from puntobanco._casino.violations import Violation
from puntobanco._game.rules import Rules, as_fields, describe
from puntobanco._records.history import Label
from puntobanco._render.document import Block, Document, Facts, Paragraph, Preformatted, formatted
from puntobanco._render.documented import Documented
from puntobanco._run import migrations
from puntobanco._support.public import returned
from puntobanco._support.text import counted

# Each hand wins little more than this share of coups, so a larger shift from one to the other means nothing.
_MAX_BIAS = 0.4
_COUNTS_WIDTH = 110
_NO_BREAK_SPACE = "\xa0"


@returned
@dataclass(frozen=True, repr=False)
class Audit(Verdict, Documented):
    """The result of `audit`. `print` gives the report, and `to_pandas` gives the table of tests.

    Attributes:
        violations: The misdeals, as a list of `Violation`. If the records have neither the cards nor both totals,
            the only violation that can be found is a shoe with too many coups.
        tests: A list of `AuditTest`, each with its statistic and its own p-value.
        p_value: The smallest of the tests' p-values, corrected for the number of tests.
        significance: The audit fails if `p_value` is below this level. It also fails if there is a violation.
        detectable_bias: The shift from player wins to banker wins that this many coups would reveal with 80% power,
            as a share of all the recorded coups. A smaller bias may well pass.
        shoes: The number of shoes that were audited.
        coups: The number of coups in those shoes.
        has_cards: Whether the records have the cards as well as the results.
        rules: The rules that the shoes were checked against. If you gave none, the number of decks or a continuous
            shuffler may have been inferred from the cards.
        notes: The notes that `read` made about the file, and one more if the rules were inferred from the cards.
        counts: For each test, a dict from each thing that it counted to the pair (observed, expected).
        untested: A dict from each thing that was not tested to the reason.
        shoes_behind: For each test that fails, the shoes that are suspicious on their own. The list may be empty.
        coups_behind: For each test of card order that fails, the suspicious runs of cards and the coups they are in.

    >>> import puntobanco as pb
    >>> found = pb.audit(["BBBBP" * 14, "BBPBB" * 14])
    >>> found.passed, found.shoes, found.coups
    (False, 2, 140)
    >>> found.counts["winners"]["banker"][0], found.untested["the deal"]
    (112, 'no cards are recorded')
    """

    violations: list[Violation]
    detectable_bias: float
    shoes: int
    coups: int
    has_cards: bool
    rules: Rules
    counts: dict[str, dict[str, tuple[int, float]]] = field(default_factory=dict)
    shoes_behind: dict[str, list[Label]] = field(default_factory=dict)
    coups_behind: dict[str, list[str]] = field(default_factory=dict)

    def __setstate__(self, state: dict[str, object]) -> None:
        self.__dict__.update(migrations.pickled_audit(state))

    def __repr__(self) -> str:
        return verdict_repr(self, f"{counted(self.coups, 'coup')}, {counted(len(self.violations), 'violation')}")

    def _errors(self) -> dict[str, int]:
        return {"violation": len(self.violations)}

    def _document(self) -> Document:
        extent = f"{counted(self.shoes, 'shoe')}, {counted(self.coups, 'coup')}"
        blocks: list[Block] = [
            Paragraph([f"Audit of {extent}. Rules: {describe(self.rules)}.", *note_lines(self)]),
            Paragraph(_violation_lines(self)),
            table_of_tests(self, "Statistic", formatted(",.6g")),
            Preformatted("\n".join(_count_lines(self))),
            Paragraph(untested_lines(self)),
            Paragraph([*_finding_lines(self), verdict_line(self), *_power_lines(self)]),
            _facts(self),
        ]
        return Document(blocks)


def _violation_lines(audit: Audit) -> list[str]:
    if not audit.has_cards and not audit.violations:
        return ["Violations: the deal is not checked, since no cards are recorded."]
    lines = [f"Violations: {len(audit.violations) or 'none'}."]
    lines += [f"  {violation}" for violation in audit.violations[:MAX_SHOWN]]
    if len(audit.violations) > MAX_SHOWN:
        lines.append(f"  and {len(audit.violations) - MAX_SHOWN:,} more, which .violations and --json list")
    return lines


def _count_lines(audit: Audit) -> list[str]:
    """Lists what each test counted, wrapped between one entry and the next."""
    lines = []
    for test, counts in audit.counts.items():
        entries = []
        for label, (seen, expected) in counts.items():
            expected_words = f"{expected:,.1f}" if expected >= 1 else f"{expected:.2g}"
            entries.append(f"{label}: {seen:,} ({expected_words})".replace(" ", _NO_BREAK_SPACE))
        name = f"  {test:16}"
        wrapped = textwrap.wrap(", ".join(entries), _COUNTS_WIDTH, initial_indent=name, subsequent_indent=" " * 18)
        lines += [line.replace(_NO_BREAK_SPACE, " ") for line in wrapped]
    return ["Counts seen (and expected):", *lines] if lines else []


def _finding_lines(audit: Audit) -> list[str]:
    """Names each test that fails, with the shoes and the runs of cards that stand out."""
    lines = []
    for test, shoes in audit.shoes_behind.items():
        if shoes:
            lines.append(f"Finding: {test}, in {'shoe' if len(shoes) == 1 else 'shoes'} {listed(shoes)}.")
        else:
            lines.append(f"Finding: {test}, over all the shoes. No single shoe stands out.")
        runs = audit.coups_behind.get(test, [])
        lines += [f"  {run}." for run in runs[:MAX_SHOWN]]
        if len(runs) > MAX_SHOWN:
            lines.append(f"  and {len(runs) - MAX_SHOWN:,} more, which .coups_behind and --json list")
    return lines


def _power_lines(audit: Audit) -> list[str]:
    """Says how large a bias could have passed."""
    if audit.detectable_bias < _MAX_BIAS:
        power = (
            f"This many coups would detect a bias of {100 * audit.detectable_bias:.2g} percentage points towards "
            "banker or player four times in five."
        )
    else:
        power = "There are too few coups to detect even a gross bias towards banker or player."
    return [
        power,
        "A smaller bias can pass, so a pass does not prove fairness. The banker bet's house edge is about 1 point.",
    ]


def _facts(audit: Audit) -> Facts:
    """Returns the fields of the JSON. A shoe's number is text there, since JavaScript would round a long one."""
    shoes_behind = {test: list(map(str, shoes)) for test, shoes in audit.shoes_behind.items()}
    return Facts(
        {
            "passed": audit.passed,
            "tests": audit.tests,
            "significance": audit.significance,
            "untested": audit.untested,
            "notes": audit.notes,
            "violations": [violation._replace(shoe=str(violation.shoe)) for violation in audit.violations],
            "detectable_bias": audit.detectable_bias,
            "shoes": audit.shoes,
            "coups": audit.coups,
            "has_cards": audit.has_cards,
            "rules": as_fields(audit.rules),
            "counts": audit.counts,
            "shoes_behind": shoes_behind,
            "coups_behind": audit.coups_behind,
            "p_value": audit.p_value,
        }
    )
