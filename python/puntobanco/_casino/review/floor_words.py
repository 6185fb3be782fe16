"""The report on a whole floor: its ranking and sentences, and the document that they make."""

from collections.abc import Mapping
from typing import TypeAlias

from puntobanco._casino.verdict import MAX_SHOWN, failed_tests, listed, note_lines, p_words
from puntobanco._render.document import Block, Column, DataTable, Document, Facts, Paragraph, Section, whole
from puntobanco._support.text import counted

from .assessment import Assessment, details_of
from .words import (
    NO_PROOF,
    facts_of_the_bettor,
    facts_of_the_file,
    mispayments_table,
    money,
    nan_if_none,
    terms_of_play,
)

# Each bettor's review by name, with the most suspect first.
Ranking: TypeAlias = Mapping[str, Assessment]

_RANKING_COLUMNS = [
    Column("bettor", "Bettor", is_label=True),
    Column("passed", None),
    Column("p_value", None),
    Column("findings", None),
    Column("mispayments", None),
    Column(None, "Findings", is_label=True),
    Column("wagers", "Wagers", whole),
    Column("staked", "Staked", money),
    Column("won", "Won", money),
    Column("theoretical", "Theoretical", money),
    Column(None, "p", p_words),
    Column("luck", None),
    Column("edge", None),
]


def floor_document(ranking: Ranking) -> Document:
    blocks: list[Block] = [
        Paragraph([floor_heading(ranking), *floor_note_lines(ranking)]),
        ranking_table(ranking, MAX_SHOWN),
    ]
    if has_mispayments(ranking):
        blocks.append(mispayments_table(list(ranking.values()), MAX_SHOWN))
    blocks += [Paragraph(floor_limit_lines(ranking)), Paragraph(floor_verdict_lines(ranking))]

    failed = _failed(ranking)
    blocks.append(Facts({"passed": not failed, "failed": failed}))
    blocks += [Section(None, [facts_of_the_bettor(review)], key="reviews") for review in ranking.values()]
    blocks.append(facts_of_the_file(_any_review(ranking)))
    return Document(blocks)


def has_mispayments(ranking: Ranking) -> bool:
    return any(details_of(review).mispayments for review in ranking.values())


def ranking_table(ranking: Ranking, most_printed: int | None = None) -> DataTable:
    caption = []
    if most_printed is not None and len(ranking) > most_printed:
        caption.append(f"These are the first {most_printed}. The saved page, .to_pandas() and --json list them all.")
    rows = [_ranking_row(bettor, review) for bettor, review in ranking.items()]
    return DataTable(_RANKING_COLUMNS, rows, caption, most_printed=most_printed)


def _ranking_row(bettor: str, review: Assessment) -> list[object]:
    """A data frame has the failed tests and the mispayments in a column each, and people read them together."""
    tests = [test.name for test in failed_tests(review)]
    mispayments = len(details_of(review).mispayments)
    findings = [*tests, counted(mispayments, "mispayment")] if mispayments else tests
    return [
        bettor,
        review.passed,
        review.p_value,
        ", ".join(tests),
        mispayments,
        ", ".join(findings) or "none",
        review.wagers,
        review.staked,
        review.won,
        review.theoretical,
        review.p_value,
        nan_if_none(review.luck),
        nan_if_none(review.edge),
    ]


def floor_heading(ranking: Ranking) -> str:
    wagers = sum(review.wagers for review in ranking.values())
    extent = f"{counted(wagers, 'wager')} by {counted(len(ranking), 'bettor')}"
    return f"Review of {extent}. {terms_of_play(list(ranking.values()))}"


def floor_note_lines(ranking: Ranking) -> list[str]:
    return note_lines(_any_review(ranking))


def floor_limit_lines(ranking: Ranking) -> list[str]:
    """Gives a line for each reason that something was not tested, with the bettors whom it concerns."""
    bettors_by_reason: dict[str, list[str]] = {}
    for bettor, review in ranking.items():
        distinct_reasons = dict.fromkeys(review.untested.values())
        for reason in distinct_reasons:
            bettors_by_reason.setdefault(reason, []).append(bettor)

    lines = []
    for reason, bettors in bettors_by_reason.items():
        who = "every bettor" if len(bettors) == len(ranking) else listed(bettors)
        lines.append(f"Not fully tested: {who}, as {reason}.")
    if not any(details_of(review).payments_were_checked for review in ranking.values()):
        lines.append("Not tested: payments, as the amounts paid are not recorded.")
    lines.append(
        "A bettor with a small advantage can pass. Each bettor's own review says how large an edge it could detect."
    )
    return lines


def floor_verdict_lines(ranking: Ranking) -> list[str]:
    correction = (
        f"Each p-value is corrected for the number of tests and for {counted(len(ranking), 'bettor')}, "
        f"and fails if it is below {_any_review(ranking).significance:g}."
    )
    failed = _failed(ranking)
    if not failed:
        return [f"PASSED. These records are not enough evidence of an advantage for anyone. {correction}"]
    return [f"FAILED. There are findings for {listed(failed)}. {correction}", NO_PROOF]


def _failed(ranking: Ranking) -> list[str]:
    return [bettor for bettor, review in ranking.items() if not review.passed]


def _any_review(ranking: Ranking) -> Assessment:
    """Any will do for the rules, the significance and the notes, which are the same in every review."""
    return next(iter(ranking.values()))
