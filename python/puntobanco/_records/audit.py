"""Was this game dealt correctly, and fairly?"""

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from .._game.coups import Coups
from .._game.rules import Rules, RulesLike, as_rules, describe
from .._support.display import Grid, counted, printable
from .._support.public import returned
from .fairness import Tested, Untested, chances_of, detectable_bias, run_tests
from .order import order_tests
from .records import Label, Records, as_records
from .verdict import MOST_SHOWN, Verdict, as_significance, level_of_each, listed, p_words
from .violations import Violation, find_violations, unchecked

_POWER = 0.8


@returned
@dataclass(frozen=True, repr=False)
class Audit(Verdict):
    """What an audit found. `print` gives the report.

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
        rules: Those that the shoes were held to.
        notes: Those of the records.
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
        """A pickle from version 1.0 lacks the last four."""
        self.__dict__.update({"counts": {}, "untested": {}, "shoes_behind": {}, "coups_behind": {}} | state)

    def _errors(self) -> dict[str, int]:
        return {"violation": len(self.violations)}

    def __repr__(self) -> str:
        return self._summary(f"{counted(self.coups, 'coup')}, {counted(len(self.violations), 'violation')}")

    def __str__(self) -> str:
        heading = (
            f"Audit of {counted(self.shoes, 'shoe')}, {counted(self.coups, 'coup')}. Rules: {describe(self.rules)}."
        )
        violations = [
            f"Violations: {len(self.violations) or 'none'}."
            if self.has_cards or self.violations
            else "Violations: the deal is not checked, since no cards are recorded."
        ]
        violations += [f"  {violation}" for violation in self.violations[:MOST_SHOWN]]
        if len(self.violations) > MOST_SHOWN:
            violations.append(f"  and {len(self.violations) - MOST_SHOWN:,} more, which .violations and --json list")
        rows = [[test.name, test.description, f"{test.statistic:,.6g}", p_words(test.p_value)] for test in self.tests]
        table = Grid(
            [heading, *self._note_lines(), "", *violations], ["Test", "Of", "Statistic", "p"], rows, labels=2
        ).text()
        parts = filter(None, (self._counts(), self._untested_lines(), [*self._findings(), *self._verdict()]))
        return "\n\n".join([table, *("\n".join(map(printable, lines)) for lines in parts)])

    def _counts(self) -> list[str]:
        lines = []
        for name, counts in self.counts.items():
            # No-break spaces keep each entry on one line.
            entries = (
                f"{label}: {seen:,} ({due:{',.1f' if due >= 1 else '.2g'}})" for label, (seen, due) in counts.items()
            )
            listed = ", ".join(entry.replace(" ", "\xa0") for entry in entries)
            lines += textwrap.wrap(listed, 110, initial_indent=f"  {name:16}", subsequent_indent=" " * 18)
        return ["Counts seen (and expected):", *(line.replace("\xa0", " ") for line in lines)] if lines else []

    def _findings(self) -> Iterator[str]:
        for name, shoes in self.shoes_behind.items():
            if shoes:
                yield f"Finding: {name}, in {'shoe' if len(shoes) == 1 else 'shoes'} {listed(shoes)}."
            else:
                yield f"Finding: {name}, over all the shoes. No one of them stands out."
            runs = self.coups_behind.get(name, [])
            yield from (f"  {run}." for run in runs[:MOST_SHOWN])
            if len(runs) > MOST_SHOWN:
                yield f"  and {len(runs) - MOST_SHOWN:,} more, which .coups_behind and --json list"

    def _verdict(self) -> list[str]:
        reach = (
            f"This many coups would detect a bias of {100 * self.detectable_bias:.2g} percentage points towards banker "
            "or player four times in five."
            if self.detectable_bias < 0.4
            else "This is too few coups to detect even a gross bias towards banker or player."
        )
        return [
            self._verdict_line(),
            reach,
            "A smaller bias can pass, so a pass is no proof of fairness. The banker bet's whole edge is about 1 point.",
        ]


def audit(records: Records | Coups | Iterable[str], rules: RulesLike = None, *, significance: float = 0.01) -> Audit:
    """Looks for misdeals and tests for bias and for poor shuffling.

    Args:
        records: What `read` returns; dealt coups; or results, a string a shoe.
        rules: By default those that the records state, or else Spain's. Only `decks` matters.
        significance: The share of honest data sets that may fail the tests, from 1e-12 to 0.5.

    Returns:
        An Audit, which prints as a report: the verdict, each test with its counts, and what could not be tested.

    Raises:
        ValueError: If the records hold no coup or a letter that is no result, or `significance` is out of range.
        TypeError: If an argument is of the wrong type.

    >>> import puntobanco as pb
    >>> coups = pb.deal(20, seed=1)
    >>> pb.audit(coups).passed
    True
    >>> shoes = [pb.roads(coups[coups.shoe == n]).results for n in range(5)]
    >>> pb.audit([*shoes, shoes[1]]).shoes_behind
    {'repeated shoes': [2, 6]}
    """
    records = as_records(records)
    rules = as_rules(records.rules if rules is None else rules)
    level = as_significance(significance)

    chances, coups = chances_of(records, rules), sum(map(len, records.results))
    outcomes = [*run_tests(records, rules, chances), *order_tests(records)]
    tested = [outcome for outcome in outcomes if isinstance(outcome, Tested)]
    tests = [outcome.test for outcome in tested]
    each = level_of_each(level, len(tests))
    failed = [outcome for outcome in tested if outcome.test.p_value < each]
    return Audit(
        violations=find_violations(records, rules.decks),
        tests=tests,
        significance=level,
        detectable_bias=detectable_bias(coups, chances, each, _POWER),
        shoes=len(records),
        coups=coups,
        has_cards=records.coups is not None,
        rules=rules,
        notes=records.notes,
        counts={test.name: counts for test, counts, *_ in tested},
        untested=dict([*unchecked(records), *(outcome for outcome in outcomes if isinstance(outcome, Untested))]),
        shoes_behind={one.test.name: [records.shoes[place] for place in one.shoes(each)] for one in failed},
        coups_behind={one.test.name: runs for one in failed if (runs := one.coups(each))},
    )
