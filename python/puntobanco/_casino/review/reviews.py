"""The reviews of every bettor on a floor, ranked."""

import math
import os
from collections.abc import Iterator, Mapping
from typing import Any

from puntobanco._casino.report.markup import element, framed, paragraph, table
from puntobanco._casino.verdict import MOST_SHOWN, listed, p_words
from puntobanco._render.grid import Grid
from puntobanco._support.arguments import file_path
from puntobanco._support.extras import require
from puntobanco._support.files import replacing
from puntobanco._support.public import returned
from puntobanco._support.text import counted
from puntobanco._version import __version__

from .review import (
    NO_PROOF,
    OF_THE_TESTS,
    Block,
    Review,
    blocks_html,
    blocks_text,
    mispayments_grid,
    section,
    terms_of_play,
)

_TITLE = "A floor's bettors"


@returned
class Reviews(Mapping[str, Review]):
    """A mapping from each bettor's name to a `Review`. `review_all` makes it, and `print` gives the ranking.

    The most suspect come first: those who fail the tests, then those with mispayments, then the rest, by their least
    p-value. Each review's `p_value` and `passed` are corrected for the number of bettors.

    >>> import pathlib, puntobanco as pb
    >>> _ = pathlib.Path("floor.csv").write_text("Hand,Winner,Patron,Bet,Amount\\n1,T,Ana,Tie,5\\n1,T,Bo,Banker,20\\n")
    >>> found = pb.review_all(pb.read("floor.csv"))
    >>> {name: review.won for name, review in found.items()}
    {'Ana': 40.0, 'Bo': 0.0}
    """

    def __init__(self, reviews: Mapping[str, Review]) -> None:
        self._reviews = dict(sorted(reviews.items(), key=lambda entry: _place_in_ranking(entry[1])))

    def __getitem__(self, bettor: str) -> Review:
        """A bettor who has a number for a name is found by that number too, as by `review`."""
        return self._reviews[str(bettor)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._reviews)

    def __len__(self) -> int:
        return len(self._reviews)

    @property
    def failed(self) -> list[str]:
        """The bettors whose reviews fail, the most suspect first.

        >>> import pathlib, puntobanco as pb
        >>> _ = pathlib.Path("log.csv").write_text("Hand,Winner,Patron,Bet,Amount,Win/Loss\\n1,B,Bo,Banker,200,200\\n")
        >>> pb.review_all(pb.read("log.csv")).failed
        ['Bo']
        """
        return [bettor for bettor, review in self.items() if not review.passed]

    @property
    def passed(self) -> bool:
        """Whether every bettor's review passes.

        >>> import pathlib, puntobanco as pb
        >>> _ = pathlib.Path("log.csv").write_text("Hand,Winner,Patron,Bet,Amount,Win/Loss\\n1,B,Bo,Banker,200,190\\n")
        >>> pb.review_all(pb.read("log.csv")).passed
        True
        """
        return not self.failed

    def to_pandas(self) -> Any:
        """The ranking, with a row for each bettor.

        The columns are `bettor`, `passed`, `p_value`, `findings` (the tests that fail), the number of `mispayments`,
        `wagers`, `staked`, `won`, `theoretical`, `luck` and `edge`. The last two are NaN where a review has None.

        Raises:
            ImportError: Without the `pandas` extra.

        >>> import pathlib, puntobanco as pb
        >>> _ = pathlib.Path("floor.csv").write_text("Hand,Winner,Patron,Bet,Amount\\n1,B,Bo,Banker,200\\n")
        >>> pb.review_all(pb.read("floor.csv")).to_pandas()[["bettor", "passed", "won"]].values.tolist()
        [['Bo', True, 190.0]]
        """
        pandas = require("pandas", "pandas", "to_pandas")
        rows = [
            {
                "bettor": bettor,
                "passed": review.passed,
                "p_value": review.p_value,
                "findings": ", ".join(test.name for test in review._failed_tests()),
                "mispayments": len(review._mispayments),
                "wagers": review.wagers,
                "staked": review.staked,
                "won": review.won,
                "theoretical": review.theoretical,
                "luck": math.nan if review.luck is None else review.luck,
                "edge": math.nan if review.edge is None else review.edge,
            }
            for bettor, review in self.items()
        ]
        return pandas.DataFrame(rows)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes one self-contained HTML page to `path`: the ranking, every mispayment, and each review that fails.

        Raises:
            OSError: If the file cannot be written.

        >>> import pathlib, puntobanco as pb
        >>> _ = pathlib.Path("floor.csv").write_text("Hand,Winner,Patron,Bet,Amount\\n1,B,Bo,Banker,200\\n")
        >>> pb.review_all(pb.read("floor.csv")).save("floor.html")
        """
        page = self._page()
        with replacing(file_path("path", path)) as file:
            file.write(page.encode())

    def __repr__(self) -> str:
        verdict = "passed" if self.passed else "failed"
        return f"<Reviews {verdict}: {counted(len(self), 'bettor')}, {len(self.failed):,} with findings>"

    def __str__(self) -> str:
        return blocks_text(self._blocks())

    def _repr_html_(self) -> str:
        return blocks_html(self._blocks())

    @property
    def _first(self) -> Review:
        """The rules, the significance and the notes are the same in every review."""
        return next(iter(self.values()))

    def _has_mispayments(self) -> bool:
        return any(review._mispayments for review in self.values())

    def _blocks(self) -> list[Block]:
        blocks: list[Block] = [[self._heading(), *self._first._note_lines()], self._ranking(MOST_SHOWN)]
        if self._has_mispayments():
            blocks.append(mispayments_grid(list(self.values()), MOST_SHOWN))
        return [*blocks, self._limits(), self._verdict()]

    def _heading(self) -> str:
        wagers = sum(review.wagers for review in self.values())
        extent = f"{counted(wagers, 'wager')} by {counted(len(self), 'bettor')}"
        return f"Review of {extent}. {terms_of_play(list(self.values()))}"

    def _ranking(self, most: int | None = None) -> Grid:
        rows = []
        for bettor, review in list(self.items())[:most]:
            findings = [test.name for test in review._failed_tests()]
            if review._mispayments:
                findings.append(counted(len(review._mispayments), "mispayment"))
            money = (f"{amount:,.2f}" for amount in (review.staked, review.won, review.theoretical))
            rows.append([bettor, ", ".join(findings) or "none", f"{review.wagers:,}", *money, p_words(review.p_value)])
        caption = []
        if len(rows) < len(self):
            caption.append(f"These are the first {len(rows)}. The saved page, .to_pandas() and --json list them all.")
        return Grid(caption, ["Bettor", "Findings", "Wagers", "Staked", "Won", "Theoretical", "p"], rows, labels=2)

    def _limits(self) -> list[str]:
        """A line for each reason that something was not tested, with the bettors whom it concerns."""
        bettors_by_reason: dict[str, dict[str, None]] = {}
        for bettor, review in self.items():
            for reason in review.untested.values():
                bettors_by_reason.setdefault(reason, {})[bettor] = None
        lines = [
            f"Not fully tested: {'every bettor' if len(bettors) == len(self) else listed(list(bettors))}, as {reason}."
            for reason, bettors in bettors_by_reason.items()
        ]
        if not any(review._has_payments for review in self.values()):
            lines.append("Not tested: payments, as the amounts paid are not recorded.")
        return [*lines, "A small advantage can pass. Each bettor's own review says how small."]

    def _verdict(self) -> list[str]:
        correction = (
            f"Each p is corrected for its bettor's tests and for {counted(len(self), 'bettor')}, "
            f"and fails below {self._first.significance:g}."
        )
        if self.passed:
            return [f"PASSED. These records are not enough evidence of an advantage for anyone. {correction}"]
        return [f"FAILED. There are findings for {listed(self.failed)}. {correction}", NO_PROOF]

    def _page(self) -> str:
        parts = [
            element("h1", _TITLE),
            paragraph(self._heading()),
            element("aside", " ".join(self._verdict())),
            section("The ranking", table(self._ranking()), paragraph(OF_THE_TESTS)),
        ]
        if self._has_mispayments():
            parts.append(section("Mispayments", table(mispayments_grid(list(self.values())))))
        for bettor in self.failed:
            review = self[bettor]
            money = table(review._bets()), paragraph(*review._figures())
            tests = table(review._tests()), paragraph(*review._limits())
            parts.append(section(f"Bettor {bettor}", paragraph(review._verdict()[0]), *money, *tests))
        parts += [
            section("What these records cannot show", *map(paragraph, [*self._limits(), *self._first._note_lines()])),
            paragraph(f"Made by puntobanco {__version__}."),
        ]
        return framed(_TITLE, "\n".join(parts))


def _place_in_ranking(review: Review) -> tuple[float, ...]:
    """A corrected p-value is often 1, so ties go by the least of the tests' own, and then by the win in SDs."""
    mispaid = math.fsum(abs(each.paid - each.due) for each in review._mispayments)
    least = min(test.p_value for test in review.tests)
    if review._failed_tests():
        return 0, review.p_value, -mispaid, -max(test.statistic for test in review.tests)
    return 1, -mispaid, review.p_value, least, -review.tests[0].statistic
