"""The report on one bettor: its tables and sentences, and the document that they make."""

import math
from collections.abc import Sequence
from dataclasses import replace

from puntobanco._casino.number_words import one_in_words
from puntobanco._casino.verdict import (
    MAX_SHOWN,
    failed_tests,
    note_lines,
    table_of_tests,
    untested_lines,
    verdict_line,
)
from puntobanco._game.rules import as_fields
from puntobanco._odds.exact import exact_under
from puntobanco._render.document import Block, Column, DataTable, Document, Facts, Paragraph, formatted, whole
from puntobanco._support.text import counted

from .assessment import Assessment, details_of

NO_PROOF = (
    "This is a reason to investigate, and is not proof: records can be wrong, dealers make mistakes, and among many "
    "bettors a few fail by chance."
)
_MEANING_OF_FAILING = {
    "winnings": "the win is larger than luck readily explains",
    "each bet": "the win on one bet is larger than luck readily explains",
    "stakes ignored": "the wagers won more often than luck readily explains",
    "counting": "the stakes rose when the cards left in the shoe favoured the bet, as in card counting",
    "next cards": "the stakes anticipated cards that had not yet been shown, as in hole carding or edge sorting",
}
# It takes about this many shoes to find a Dragon 7 counter, as benchmarks/reviews.py measures.
_SHOES_FOR_A_COUNT = 10

money = formatted(",.2f")


def review_document(review: Assessment) -> Document:
    blocks: list[Block] = [
        Paragraph([heading(review), *note_lines(review)]),
        bets_table(review),
        Paragraph(money_lines(review)),
    ]
    if details_of(review).mispayments:
        blocks.append(mispayments_table([review], MAX_SHOWN))
    blocks += [
        tests_table(review),
        Paragraph(limit_lines(review)),
        Paragraph(verdict_lines(review)),
        facts_of_the_bettor(review),
        facts_of_the_file(review),
    ]
    return Document(blocks, frame=[bets_table(review, with_total=False)])


# Tables


def bets_table(review: Assessment, with_total: bool = True) -> DataTable:
    figures = [[row[key] for key in ("bet", "coups", "staked", "won", "theoretical")] for row in review.by_bet]
    edges = [row["edge"] for row in review.by_bet]
    if with_total:
        figures.append(["All", review.coups, review.staked, review.won, review.theoretical])
        edges.append(review.edge)

    any_edge_is_known = any(edge is not None for edge in edges)
    columns = [
        Column("bet", "Bet", is_label=True),
        Column("coups", "Coups", whole),
        Column("staked", "Staked", money),
        Column("won", "Won", money),
        Column("theoretical", "Theoretical", money),
        Column("edge", "Real edge" if any_edge_is_known else None, _edge_words),
    ]
    return DataTable(columns, [[*row, nan_if_none(edge)] for row, edge in zip(figures, edges, strict=True)])


def nan_if_none(figure: float | None) -> float:
    """Keeps a data frame's column numeric where a figure is unknown."""
    return math.nan if figure is None else figure


def _edge_words(edge: float) -> str:
    return "unknown" if math.isnan(edge) else f"{edge:+.2%}"


def tests_table(review: Assessment) -> DataTable:
    return table_of_tests(review, "SDs", formatted("+.2f"))


def mispayments_table(reviews: Sequence[Assessment], most_printed: int | None = None) -> DataTable:
    """Lists the mispayments of some reviews of one file. If there are several reviews, each row names its bettor."""
    rows = []
    excesses = []
    any_has_a_table = False
    for details in map(details_of, reviews):
        for each in details.mispayments:
            rows.append([details.bettor, each.table, each.shoe, each.coup, each.where, each.bet, each.due, each.paid])
            excesses.append(each.paid - each.due)
            any_has_a_table |= each.table is not None

    overpaid = math.fsum(excess for excess in excesses if excess > 0)
    underpaid = math.fsum(-excess for excess in excesses if excess < 0)
    caption = f"{counted(len(rows), 'mispayment')}: {money(overpaid)} overpaid, and {money(underpaid)} underpaid."
    if most_printed is not None and len(rows) > most_printed:
        caption += f" These are the first {most_printed}. The saved page, .mispayments and --json list them all."

    columns = [
        Column("bettor", "Bettor" if len(reviews) > 1 else None, is_label=True),
        Column("table", "Table" if any_has_a_table else None, is_label=True),
        Column("shoe", "Shoe", is_label=True),
        Column("coup", "Coup", is_label=True),
        Column("where", "Where", is_label=True),
        Column("bet", "Bet", is_label=True),
        Column("due", "Due", money),
        Column("paid", "Paid", money),
    ]
    return DataTable(columns, rows, [caption], most_printed=most_printed)


# Sentences


def heading(review: Assessment) -> str:
    extent = f"{counted(review.wagers, 'wager')} on {counted(review.coups, 'coup')} of {counted(review.shoes, 'shoe')}"
    bettor = details_of(review).bettor
    by_whom = "" if bettor is None else f", by {bettor}"
    return f"Review of {extent}{by_whom}. {terms_of_play([review])}"


def terms_of_play(reviews: Sequence[Assessment]) -> str:
    """Says which rules and odds some reviews of one file go by."""
    rules = exact_under(reviews[0].rules)
    if all(details_of(review).ties_are_recorded for review in reviews):
        return rules
    return f"{rules} Where ties are not recorded, the odds are for coups that are not ties."


def money_lines(review: Assessment) -> list[str]:
    """Says how unusual the win is, and what edge the bettor had."""
    details = details_of(review)

    distance = (review.won - review.theoretical) / review.sd if review.sd else 0
    side = "above" if distance >= 0 else "below"
    lines = [
        f"The actual win is {abs(distance):.2f} standard deviations {side} the theoretical win. "
        f"One standard deviation is {money(review.sd)}."
    ]

    if review.luck is None:
        lines.append(f'No chance is given for this win, as {details.why_no_luck}. The test "winnings" allows for that.')
    else:
        lines.append(f"The chance that these stakes win at least this much is {chance_words(review.luck)}.")

    on_a_full_shoe = f"The bettor's edge was {review.theoretical / review.staked:+.2%} on a full shoe"
    if review.edge is None:
        lines.append(f"{on_a_full_shoe}.")
    else:
        lines.append(f"{on_a_full_shoe}, and really {review.edge:+.2%} given the recorded cards.")

    if details.payments_were_checked and not details.mispayments:
        lines.append("No mispayment was found.")
    return lines


def chance_words(chance: float) -> str:
    return f"{chance:.1%}" if chance >= 0.01 else one_in_words(chance)


def limit_lines(review: Assessment) -> list[str]:
    """Says what was not tested, and how large an advantage could have passed."""
    lines = untested_lines(review)
    if math.isfinite(review.detectable_edge):
        lines.append(
            f"With this many coups, the winnings alone would reveal an edge of about {review.detectable_edge:+.1%} "
            "four times in five. A bettor with a smaller edge can pass."
        )
    else:
        lines.append("There are too few coups for the winnings to reveal even a very large edge.")
    if review.shoes < _SHOES_FOR_A_COUNT and any(test.name == "counting" for test in review.tests):
        lines.append(
            f"A card counter can pass too: it takes about {_SHOES_FOR_A_COUNT} shoes to detect one on Dragon 7."
        )
    return lines


def verdict_lines(review: Assessment) -> list[str]:
    """The first line is the verdict, and any other is a caution about it."""
    if review.passed:
        lines = [verdict_line(review, "These records are not enough evidence of an advantage.")]
        if review.luck is not None and review.luck < review.significance:
            lines.append(
                "Such a win is rare if the stakes are fixed in advance. It passes because the tests allow for a "
                "bettor who chooses the stakes and when to stop."
            )
        return lines

    findings = [_meaning_of_failing(test.name, review) for test in failed_tests(review)]
    meaning = f"There is evidence that {', and that '.join(findings)}." if findings else "The tests find no advantage."
    return [verdict_line(review, meaning), NO_PROOF]


def _meaning_of_failing(test: str, review: Assessment) -> str:
    if test == "next cards" and review.edge is None:
        # Some cards are not on record, and those may have told a counter what was to come.
        return "the stakes anticipated the cards that came, as in hole carding, edge sorting or card counting"
    return _MEANING_OF_FAILING[test]


# The fields of the JSON


def facts_of_the_bettor(review: Assessment) -> Facts:
    details = details_of(review)
    return Facts(
        {
            "bettor": details.bettor,
            "passed": review.passed,
            "staked": review.staked,
            "won": review.won,
            "theoretical": review.theoretical,
            "sd": review.sd,
            "luck": review.luck,
            "edge": review.edge,
            "by_bet": review.by_bet,
            "tests": review.tests,
            "p_value": review.p_value,
            "detectable_edge": review.detectable_edge,
            "untested": review.untested,
            "wagers": review.wagers,
            "coups": review.coups,
            "shoes": review.shoes,
            # A shoe's number is text, as in an audit's JSON, since JavaScript would round a long one.
            "mispayments": [replace(each, shoe=str(each.shoe)) for each in details.mispayments],
        }
    )


def facts_of_the_file(review: Assessment) -> Facts:
    """Returns the fields that are the same in the review of every bettor in a file."""
    return Facts({"significance": review.significance, "rules": as_fields(review.rules), "notes": review.notes})
