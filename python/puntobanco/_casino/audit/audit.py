"""Was this game dealt correctly, and fairly?"""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from puntobanco._casino.source import Rival, Source, assumed_source, rival_source, rivals_by_table
from puntobanco._casino.transcription import (
    openings_are_sorted,
    refuse_coups_written_twice,
    refuse_hands_without_their_draws,
    refuse_streaks_of_wagers,
    with_openings_unsorted,
    without_placeholders,
)
from puntobanco._casino.verdict import MOST_SHOWN, Verdict, as_significance, level_of_each, listed, p_words
from puntobanco._casino.violations import Violation, find_violations, unchecked
from puntobanco._game.rules import Rules, RulesLike, as_rules, describe
from puntobanco._records.history import Label, Records
from puntobanco._records.records import RecordsLike, as_records
from puntobanco._render.grid import Grid
from puntobanco._support.arguments import shown
from puntobanco._support.errors import BadValueError
from puntobanco._support.public import returned
from puntobanco._support.text import counted, printable

from .fairness import Tested, Untested, detectable_bias, run_tests, sample_of
from .order import order_tests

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


def audit(records: RecordsLike, rules: RulesLike = None, *, significance: float = 0.01) -> Audit:
    """Looks for misdeals and tests for bias and for poor shuffling.

    Args:
        records: What `read` returns; a data frame or an Arrow table; dealt coups; or results, a string a shoe.
        rules: By default those that the records state. Only `decks` and `max_coups` matter. If there are none, it is
            Spain's 8 decks, unless the cards fail under those and are plainly from others or a continuous shuffler.
        significance: The share of honest data sets that may fail the tests, from 1e-12 to 0.5.

    Returns:
        An Audit, which prints as a report: the verdict, each test with its counts, and what could not be tested.

    Raises:
        ValueError: If the records hold no coup or a letter that is no result, or `significance` is out of range.
            Also if coups are written twice, if third cards are missing or out of place, or if the verdict turns on
            whether the cards came from a shoe and `rules` do not settle it. It says what to give.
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
    stated = records.rules if rules is None else rules
    source, level = assumed_source(records, as_rules(stated)), as_significance(significance)
    records = without_placeholders(records)
    refuse_coups_written_twice(records)
    refuse_hands_without_their_draws(records)

    found = _audit(records, source, level)
    if found.passed:
        return found
    if {"independence", "streaks"} & found.shoes_behind.keys():
        refuse_streaks_of_wagers(records)
    rival = rival_source(records, source)
    if rival is None:
        _refuse_tables_that_differ(found, records, source, rules_are_stated=stated is not None)
        return found
    if stated is None:
        return _without_stated_rules(found, records, rival)
    _refuse_a_shuffler_taken_for_shoes(found, records, rival)
    return found


def _audit(records: Records, source: Source, level: float) -> Audit:
    untested = dict(unchecked(records, *source))
    unsorted = None
    if records.coups is not None and openings_are_sorted(records):
        unsorted = with_openings_unsorted(records)
        untested["the order within a hand"] = "its first two cards are written sorted. A false shuffle shows less well"

    sample = sample_of(records, source)
    outcomes = [
        *run_tests(records if unsorted is None else unsorted, sample),
        *order_tests(records, unsorted, lacks_ties=not sample.ties_kept.all()),
    ]
    untested.update(outcome for outcome in outcomes if isinstance(outcome, Untested))
    tested = [outcome for outcome in outcomes if isinstance(outcome, Tested)]
    each = level_of_each(level, len(tested))
    failed = [outcome for outcome in tested if outcome.test.p_value < each]
    return Audit(
        violations=find_violations(records, *source),
        tests=[outcome.test for outcome in tested],
        significance=level,
        detectable_bias=detectable_bias(records, sample, each, _POWER),
        shoes=len(records),
        coups=int(records._bounds[-1]),
        has_cards=records.coups is not None,
        rules=source.rules,
        notes=records.notes,
        counts={outcome.test.name: outcome.counts for outcome in tested},
        untested=untested,
        shoes_behind={one.test.name: [records._shoe_name(place) for place in one.shoes(each)] for one in failed},
        coups_behind={one.test.name: runs for one in failed if (runs := one.coups(each))},
    )


def _without_stated_rules(found: Audit, records: Records, rival: Rival) -> Audit:
    """`found` failed under the default rules, which are only a guess. Nothing is to fail for that guess alone."""
    other, rules = _audit(records, rival.source, found.significance), rival.source.rules
    if rules == found.rules:
        return other  # whose `untested` says that the coups are not divided into shoes
    source, argument = _in_words(rules)
    if rival.is_certain:
        note = (
            f"no rules were given, and the cards are those of {source}, so they are held to {argument}. "
            "If the table claims otherwise, that is a finding"
        )
        return replace(other, notes=[*other.notes, note])
    if other.passed:
        raise BadValueError(
            f"these cards fail as shoes of {found.rules.decks} decks and pass as those of {source}, and are too few to "
            f"tell which they are. Give the table's rules: Rules({argument}), or Rules(decks={found.rules.decks})."
        )
    return found


def _in_words(rules: Rules) -> tuple[str, str]:
    """What the cards come from, and the argument of `Rules` that says so."""
    if rules.max_coups == 1:
        return "a continuous shuffler", "max_coups=1"
    return f"shoes of {counted(rules.decks, 'deck')}", f"decks={rules.decks}"


def _has_copies(found: Audit) -> bool:
    return any(violation.kind == "copies" for violation in found.violations)


def _refuse_tables_that_differ(found: Audit, records: Records, assumed: Source, rules_are_stated: bool) -> None:
    """One set of rules cannot serve them all. More decks than the rules state are a violation, though."""
    if not _has_copies(found):
        return
    for table, rules in rivals_by_table(records, assumed):
        if rules.max_coups == 1 or (rules.decks > found.rules.decks and not rules_are_stated):
            source, argument = _in_words(rules)
            raise BadValueError(
                f"the cards of table {shown(table)} are those of {source}, and those of other tables are not. Audit "
                f"that table's rows apart, in a file or a data frame of their own, with {argument} in the rules."
            )


def _refuse_a_shuffler_taken_for_shoes(found: Audit, records: Records, rival: Rival) -> None:
    """A continuous shuffler repeats cards all the time, and to list each as a misdeal would name the wrong cause."""
    if not rival.is_certain or rival.source.rules.max_coups != 1:
        return
    if _has_copies(found) or _audit(records, rival.source, found.significance).passed:
        raise BadValueError(
            f"these cards cannot be from shoes of {counted(found.rules.decks, 'deck')}, as the rules say: they recur "
            "just as if each coup's were put back. For a continuous shuffler, give rules with max_coups=1. If the "
            "table claims to deal from a shoe, then it does not."
        )
