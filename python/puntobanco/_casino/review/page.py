"""The pages that `save` writes.

A page has the same tables and sentences as the printed report. It puts the verdict first, sets the rest under
headings, and cuts no table short.
"""

import os
from functools import partial

from puntobanco._casino.verdict import note_lines
from puntobanco._render.document import Block, Document, Figure, Figures, Paragraph, Picture, Section
from puntobanco._support.files import file_path, replacing
from puntobanco._version import __version__

from .assessment import Assessment, details_of
from .floor_words import (
    Ranking,
    floor_heading,
    floor_limit_lines,
    floor_note_lines,
    floor_verdict_lines,
    has_mispayments,
    ranking_table,
)
from .plot import running_win_figure
from .words import (
    bets_table,
    chance_words,
    heading,
    limit_lines,
    mispayments_table,
    money,
    money_lines,
    tests_table,
    verdict_lines,
)

_ABOUT_THE_TESTS = (
    "Each p-value is the maximum probability that an honest bettor's records give evidence this strong. It is valid "
    "even if the stakes follow earlier results, as they do in a Martingale."
)
_ABOUT_THE_BANDS = (
    "The bands show where an honest bettor's win would be after any one coup, if the stakes were fixed in advance. "
    "Over a whole session, an honest bettor's win may cross them at some point."
)


def save_page(page: Document, path: str | os.PathLike[str]) -> None:
    from puntobanco._render.html import as_page  # Most programs never make a page, so they need not import this.

    html = as_page(page)
    with replacing(file_path("path", path)) as file:
        file.write(html.encode())


def review_page(review: Assessment) -> Document:
    details = details_of(review)
    draw = partial(running_win_figure, details.running_win)
    blocks: list[Block] = [
        Paragraph([heading(review)]),
        Paragraph(verdict_lines(review), style="warning"),
        Picture(draw, "The bettor's cumulative win, against the range expected of honest bettors"),
        Paragraph([_ABOUT_THE_BANDS]),
        _main_figures(review),
        Section("The money", [bets_table(review), Paragraph(money_lines(review))]),
    ]
    if details.mispayments:
        blocks.append(Section("Mispayments", [mispayments_table([review])]))
    blocks.append(Section("The tests", [tests_table(review), Paragraph([_ABOUT_THE_TESTS])]))
    blocks += _ending([*limit_lines(review), *note_lines(review)])
    return Document(blocks, "Review of a bettor's wagers")


def floor_page(ranking: Ranking) -> Document:
    blocks: list[Block] = [
        Paragraph([floor_heading(ranking)]),
        Paragraph(floor_verdict_lines(ranking), style="warning"),
        Section("The ranking", [ranking_table(ranking), Paragraph([_ABOUT_THE_TESTS])]),
    ]
    if has_mispayments(ranking):
        blocks.append(Section("Mispayments", [mispayments_table(list(ranking.values()))]))
    blocks += [_section_of_bettor(bettor, review) for bettor, review in ranking.items() if not review.passed]
    blocks += _ending([*floor_limit_lines(ranking), *floor_note_lines(ranking)])
    return Document(blocks, "Review of all the bettors")


def _main_figures(review: Assessment) -> Figures:
    figures = [
        Figure("staked", "Staked", review.staked, money),
        Figure("won", "Won", review.won, money),
        Figure("theoretical", "Theoretical win", review.theoretical, money),
    ]
    if review.luck is not None:
        figures.append(Figure("luck", "Chance of winning at least this much", review.luck, chance_words))
    return Figures(figures, style="boxes")


def _section_of_bettor(bettor: str, review: Assessment) -> Section:
    blocks: list[Block] = [
        Paragraph(verdict_lines(review)[:1]),  # The caution that follows it is at the top of the page.
        bets_table(review),
        Paragraph(money_lines(review)),
        tests_table(review),
        Paragraph(limit_lines(review)),
    ]
    return Section(f"Bettor {bettor}", blocks)


def _ending(limits: list[str]) -> list[Block]:
    return [
        Section("What these records cannot show", [Paragraph([line]) for line in limits]),
        Paragraph([f"Made by puntobanco {__version__}."], style="small print"),
    ]
