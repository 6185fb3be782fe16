"""`Audit`: what an audit found, and the document that reports it."""

import textwrap
from dataclasses import dataclass, field

from puntobanco._casino.verdict import (
    MOST_SHOWN,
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
_LARGEST_BIAS = 0.4
_COUNTS_WIDTH = 110
_NO_BREAK_SPACE = "\xa0"


@returned
@dataclass(frozen=True, repr=False)
class Audit(Verdict, Documented):
    """What an audit found. `print` gives the report, and `to_pandas` the tests.

    Attributes:
        violations: Misdeals, each a `Violation`. Without cards or both totals, only a shoe that is too long is found.
        tests: Each an `AuditTest`, with its statistic and its own p-value.
        p_value: The least of those, corrected for the number of tests.
        significance: The share of honest data sets that are meant to fail.
        detectable_bias: A shift from player to banker wins, as a share of all coups, that this many coups would
            show four times in five. A smaller bias can well pass. If ties are not recorded, it is a share of the rest.
        shoes: How many were audited.
        coups: How many those have in all.
        has_cards: Whether the records have the cards, and not only the results.
        rules: Those that the shoes were held to. If none were stated, the cards may have told the decks or a shuffler.
        notes: Those of the records, and one that says so if the rules were told from the cards.
        counts: For each test, what it counted: how many of each were seen, and how many expected.
        untested: What was not tested, and why.
        shoes_behind: For each test that fails, the shoes that stand out by themselves. There may be none.
        coups_behind: For each test of card order that fails, the runs of cards that stand out, with their coups.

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
    lines += [f"  {violation}" for violation in audit.violations[:MOST_SHOWN]]
    if len(audit.violations) > MOST_SHOWN:
        lines.append(f"  and {len(audit.violations) - MOST_SHOWN:,} more, which .violations and --json list")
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
            lines.append(f"Finding: {test}, over all the shoes. No one of them stands out.")
        runs = audit.coups_behind.get(test, [])
        lines += [f"  {run}." for run in runs[:MOST_SHOWN]]
        if len(runs) > MOST_SHOWN:
            lines.append(f"  and {len(runs) - MOST_SHOWN:,} more, which .coups_behind and --json list")
    return lines


def _power_lines(audit: Audit) -> list[str]:
    """Says how large a bias could have passed."""
    if audit.detectable_bias < _LARGEST_BIAS:
        power = (
            f"This many coups would detect a bias of {100 * audit.detectable_bias:.2g} percentage points towards "
            "banker or player four times in five."
        )
    else:
        power = "This is too few coups to detect even a gross bias towards banker or player."
    return [
        power,
        "A smaller bias can pass, so a pass is no proof of fairness. The banker bet's whole edge is about 1 point.",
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
