"""`audit`: was this game dealt correctly, and fairly?

The records are first audited under the rules that were stated, or the default ones. Only if they fail is it asked
whether the cards came from something else, such as fewer decks or a continuous shuffler.
"""

from dataclasses import replace

from puntobanco._casino.source import Rival, Source, assumed_source, rival_source, rivals_by_table
from puntobanco._casino.transcription import (
    openings_are_sorted,
    refuse_coups_written_twice,
    refuse_hands_without_their_draws,
    refuse_streaks_of_wagers,
    with_openings_unsorted,
    without_placeholders,
)
from puntobanco._casino.verdict import as_significance, level_of_each
from puntobanco._casino.violations import find_violations, unchecked
from puntobanco._game.rules import RulesLike, as_rules
from puntobanco._records.conversion import RecordsLike, as_records
from puntobanco._records.history import Records, shoe_bounds, shoe_name
from puntobanco._support.arguments import shown
from puntobanco._support.errors import Argument, BadValueError, Message
from puntobanco._support.text import counted

from .baseline import baseline_of
from .card_frequencies import card_frequency_tests
from .card_order import card_order_tests
from .checks import Tested, Untested
from .result import Audit
from .winners import detectable_bias, winner_tests

# The `detectable_bias` is the one that is found this often.
_POWER = 0.8


def audit(records: RecordsLike, rules: RulesLike = None, *, significance: float = 0.01) -> Audit:
    """Checks a hand history for misdeals, and tests it for bias and for poor shuffling.

    Args:
        records: What `read` returns; a data frame or an Arrow table; coups from `deal`; or a list of results, with
            one string such as "BPPT" for each shoe.
        rules: The table's rules, of which only `decks` and `max_coups` matter. The default is the rules in the
            records. If there are none, the audit assumes 8 decks, unless the cards fail as 8 decks and clearly come
            from a different number of decks or from a continuous shuffler.
        significance: The probability that honest records fail the tests (the false-positive rate), from 1e-12 to 0.5.

    Returns:
        An `Audit`. Print it to see the verdict, each test with its counts, and what could not be tested.

    Raises:
        ValueError: If the records have no coups or have a letter that is not a result, or if `significance` is out
            of range. It is also raised if coups are recorded twice, if third cards are missing or out of order, or
            if the verdict depends on what the cards were dealt from and `rules` does not settle that. The message
            says which argument to give.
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
    stated_rules = records.rules if rules is None else rules
    source = assumed_source(records, as_rules(stated_rules))
    level = as_significance(significance)

    records = without_placeholders(records)
    refuse_coups_written_twice(records)
    refuse_hands_without_their_draws(records)
    found = _audit_as_from(source, records, level)
    if found.passed:
        return found

    # The failure may be due to how the coups were written down, or to rules that are not the table's.
    if "independence" in found.shoes_behind or "streaks" in found.shoes_behind:
        refuse_streaks_of_wagers(records)
    rival = rival_source(records, source)
    if rival is None:
        _refuse_tables_that_differ(found, records, source, rules_are_stated=stated_rules is not None)
        return found
    if stated_rules is None:
        return _choose_between_default_and_rival(found, records, rival)
    _refuse_a_shuffler_taken_for_shoes(found, records, rival)
    return found


def _audit_as_from(source: Source, records: Records, significance: float) -> Audit:
    """Runs every check, taking the cards to come from this source."""
    untested = unchecked(records, source)
    unsorted = None
    if records.coups is not None and openings_are_sorted(records):
        unsorted = with_openings_unsorted(records)
        untested["the order within a hand"] = "its first two cards are written sorted. A false shuffle shows less well"

    baseline = baseline_of(records, source)
    checks = [
        *winner_tests(records, baseline),
        *card_frequency_tests(records if unsorted is None else unsorted, baseline),
        *card_order_tests(records, unsorted, lacks_ties=not baseline.has_every_tie),
    ]
    untested |= {check.name: check.reason for check in checks if isinstance(check, Untested)}
    tested = [check for check in checks if isinstance(check, Tested)]

    level = level_of_each(significance, len(tested))
    shoes_behind = {}
    coups_behind = {}
    for check in tested:
        if check.test.p_value < level:
            shoes_behind[check.test.name] = [shoe_name(records, shoe) for shoe in check.shoes_behind(level)]
            runs = check.coups_behind(level)
            if runs:
                coups_behind[check.test.name] = runs

    return Audit(
        violations=find_violations(records, source),
        tests=[check.test for check in tested],
        significance=significance,
        detectable_bias=detectable_bias(records, baseline, level, _POWER),
        shoes=len(records),
        coups=int(shoe_bounds(records)[-1]),
        has_cards=records.coups is not None,
        rules=source.rules,
        notes=records.notes,
        counts={check.test.name: check.counts for check in tested},
        untested=untested,
        shoes_behind=shoes_behind,
        coups_behind=coups_behind,
    )


def _choose_between_default_and_rival(under_default: Audit, records: Records, rival: Rival) -> Audit:
    """The records failed under the default rules. Those are only a guess, and nothing may fail for a guess alone."""
    under_rival = _audit_as_from(rival.source, records, under_default.significance)
    if rival.source.rules == under_default.rules:
        return under_rival  # Its `untested` says that the coups are not divided into shoes.

    description = _describe(rival.source)
    argument = _argument_for(rival.source)
    if rival.is_certain:
        note = (
            f"no rules were given, and the cards are those of {description}, so they are held to {argument}. "
            "If the table claims otherwise, that is a finding"
        )
        return replace(under_rival, notes=[*under_rival.notes, note])
    if under_rival.passed:
        decks = under_default.rules.decks
        raise BadValueError(
            f"these cards fail the audit if they come from shoes of {decks} decks, and pass if they come from "
            f"{description}. There are too few cards to tell which is true",
            argument="rules",
            remedy=Message("Give the table's rules, with ", argument, " or with ", Argument("decks", decks), "."),
        )
    return under_default


def _refuse_tables_that_differ(found: Audit, records: Records, assumed: Source, rules_are_stated: bool) -> None:
    """One set of rules cannot serve tables with different sources. More decks than were stated is a finding, though."""
    if not _has_too_many_copies(found):
        return
    for table, source in rivals_by_table(records, assumed):
        has_more_decks_than_guessed = not rules_are_stated and source.rules.decks > found.rules.decks
        if source.is_a_shuffler or has_more_decks_than_guessed:
            raise BadValueError(
                f"the cards of table {shown(table)} come from {_describe(source)}, and those of other tables do not",
                argument="records",
                remedy=Message(
                    "Audit that table's rows separately, in a file or a data frame of their own, with ",
                    _argument_for(source),
                    " in the rules.",
                ),
            )


def _refuse_a_shuffler_taken_for_shoes(found: Audit, records: Records, rival: Rival) -> None:
    """A continuous shuffler repeats cards all the time, and to list each as a misdeal would name the wrong cause."""
    if not rival.is_certain or not rival.source.is_a_shuffler:
        return
    if _has_too_many_copies(found) or _audit_as_from(rival.source, records, found.significance).passed:
        raise BadValueError(
            f"these cards cannot be from shoes of {counted(found.rules.decks, 'deck')}, although the rules say so: "
            "cards repeat as often as if they were put back after every coup",
            argument="rules",
            remedy=Message(
                "For a continuous shuffler, give rules with ",
                _argument_for(rival.source),
                ". If the table claims to deal from a shoe, these records contradict that claim.",
            ),
        )


def _has_too_many_copies(found: Audit) -> bool:
    return any(violation.kind == "copies" for violation in found.violations)


def _describe(source: Source) -> str:
    return "a continuous shuffler" if source.is_a_shuffler else f"shoes of {counted(source.rules.decks, 'deck')}"


def _argument_for(source: Source) -> Argument:
    """Returns the argument of `Rules` that states this source."""
    return Argument("max_coups", 1) if source.is_a_shuffler else Argument("decks", source.rules.decks)
