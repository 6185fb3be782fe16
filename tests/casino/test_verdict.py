"""The verdict that audits and reviews share."""

from dataclasses import dataclass, replace

import pytest

from puntobanco._casino.verdict import (
    AuditTest,
    Verdict,
    corrected,
    failed_tests,
    level_of_each,
    untested_lines,
    verdict_line,
)


@dataclass(frozen=True, repr=False)
class Panel(Verdict):
    slips: int = 0
    people: int = 1

    def _errors(self):
        return {"slip": self.slips}

    def _corrected_for(self):
        return super()._corrected_for() | {"bettor": self.people}


def panel(*p_values, **fields):
    tests = [AuditTest(f"test {n}", 0.0, p_value, "") for n, p_value in enumerate(p_values)]
    return Panel(tests=tests, significance=0.01, **fields)


def test_the_least_p_value_is_corrected_for_the_tests_and_again_for_the_verdicts():
    alone = panel(0.002, 0.5, 0.9)
    assert alone.p_value == pytest.approx(1 - 0.998**3)
    assert (alone.passed, [test.name for test in failed_tests(alone)]) == (False, ["test 0"])
    among_five = replace(alone, people=5)
    assert among_five.p_value == pytest.approx(1 - 0.998**15)
    assert (among_five.passed, failed_tests(among_five)) == (True, [])
    assert verdict_line(among_five, "Nothing shows.") == (
        "PASSED. Nothing shows. Corrected for 3 tests and 5 bettors, p = 0.0296, which is not below 0.01."
    )


def test_an_error_of_fact_fails_whatever_the_tests_say():
    found = panel(0.9, slips=2)
    assert not found.passed
    assert verdict_line(found).startswith("FAILED. 2 slips. Corrected for 1 test")
    assert (panel().passed, panel().p_value) == (True, 1)


def test_the_correction_keeps_the_precision_of_tiny_p_values():
    assert corrected(1e-200, 10) / 1e-199 == pytest.approx(1)
    assert corrected(level_of_each(1e-12, 7), 7) / 1e-12 == pytest.approx(1)
    assert "p = 1e-300 or less" in verdict_line(panel(0.0))


def test_what_is_untested_for_one_reason_shares_a_line():
    found = panel(0.5, untested={"a": "it rained", "b": "it was late", "c": "it rained"})
    assert untested_lines(found) == ["Not tested: a and c, as it rained.", "Not tested: b, as it was late."]
