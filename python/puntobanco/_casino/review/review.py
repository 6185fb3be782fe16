"""What one bettor's wagers show, and how that is reported."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from puntobanco._casino.report.markup import boxes, element, embedded, framed, paragraph, table
from puntobanco._casino.verdict import MOST_SHOWN, Verdict, p_words
from puntobanco._game.rules import Rules
from puntobanco._odds.exact import exact_under
from puntobanco._render.figures import new_figure, tidy
from puntobanco._render.grid import Grid
from puntobanco._support.arguments import file_path
from puntobanco._support.arrays import Array, Columns, Floats
from puntobanco._support.files import replacing
from puntobanco._support.money import amount_words
from puntobanco._support.public import returned
from puntobanco._support.text import counted, printable
from puntobanco._version import __version__

from .bands import Running, running_quantiles
from .payments import Mispayment, as_columns

Block: TypeAlias = Grid | list[str]  # of a report: a table, or lines that belong together

NO_PROOF = (
    "That is a reason to look further, and no proof of anything: records can be wrong, dealers make mistakes, and of "
    "many bettors some fail by chance."
)
OF_THE_TESTS = (
    "Each p bounds the chance that an honest bettor's records look so strong, even if the stakes follow earlier "
    "results, as a Martingale's do."
)
_SHOES_FOR_A_COUNT = 10  # as benchmarks/reviews.py measures
_TITLE = "A bettor's wagers"
_OF_THE_BANDS = (
    "The bands are for any one coup, and for stakes that are fixed in advance. An honest win may cross them somewhere "
    "along the way."
)
_FINDINGS = {
    "winnings": "the win is more than luck readily explains",
    "each bet": "one bet won more than luck readily explains",
    "stakes ignored": "the wagers won more often than luck readily explains",
    "counting": "the stakes were higher when the cards already dealt favoured them",
    "next cards": "the stakes suited cards that had not yet been shown",
}


@returned
@dataclass(frozen=True, repr=False)
class Review(Verdict):
    """What a bettor's wagers show. `review` makes it, and `print` gives the report. Money is the bettor's.

    Where the records plainly leave out ties, every figure and test is for coups that are not ties.

    Attributes:
        staked: The turnover.
        won: The net win that the rules give, whatever was paid.
        theoretical: The expected win off the top of a shoe.
        sd: The exact standard deviation of the win, with bets that share a coup taken together.
        luck: The chance that these same stakes win at least this much. None if the stakes follow earlier results, or
            play ended at the peak of the win: it would then overstate the evidence.
        edge: The expected win for each unit staked, on the cards that were left, and on those about to come if the
            test "next cards" fails. None unless those cards are known for every wager.
        by_bet: For each bet, its name as `bet`, the `coups` on which it was made, `staked`, `won`, `theoretical`
            and `edge`.
        tests: "winnings", and where the records allow, "each bet", "stakes ignored", "counting" and "next cards".
            A statistic is in standard deviations. A p-value holds even for stakes that follow earlier results.
        p_value: The least of those, corrected for the number of tests, and in `Reviews` for the number of bettors.
        significance: The review fails if `p_value` is below it, or if there is a mispayment.
        detectable_edge: About the least edge that the winnings alone would show four times in five. It may be infinite.
        untested: What was not tested, and why.
        wagers, coups, shoes: How many were reviewed.
        rules: Those that the wagers were settled by.
        notes: What `read` had to say of the file.

    >>> import pathlib, puntobanco as pb
    >>> _ = pathlib.Path("bets.csv").write_text("Winner,Bet,Amount\\nBanker,Banker,100\\nTie,Tie,25\\n")
    >>> found = pb.review(pb.read("bets.csv"))
    >>> found.passed, [(row["bet"], row["won"]) for row in found.by_bet]
    (True, [('banker', 95.0), ('tie', 200.0)])
    """

    staked: float
    won: float
    theoretical: float
    sd: float
    luck: float | None
    edge: float | None
    by_bet: list[dict[str, Any]]
    detectable_edge: float
    wagers: int
    coups: int
    shoes: int
    rules: Rules
    _running: Floats = field(compare=False)  # the fields of `Running`, a row each
    # A pickle of an earlier release may lack any of the rest, and then gets these defaults from the class.
    _terms: tuple[Array, ...] | None = field(default=None, compare=False)  # as `running_quantiles` takes them
    _mispayments: tuple[Mispayment, ...] = ()
    _bettor: str | None = None
    _bettors: int = 1  # who were reviewed together
    _has_ties: bool = True
    _has_payments: bool = False
    _why_no_luck: str | None = None

    @property
    def mispayments(self) -> Columns:
        """The wagers on which the recorded win is not what the rules pay. Any of them fails the review.

        The columns are `shoe`, `coup`, `bet`, `due` and `paid`, and then `table` if those wagers have one. A win that
        is rounded up or down by less than one unit of money, as a commission often is, is no mispayment. A whole
        commission that is waived is one, if the table mostly takes it from this bettor on that stake.

        >>> import pathlib, puntobanco as pb
        >>> _ = pathlib.Path("bets.csv").write_text("Winner,Bet,Amount,Win/Loss\\nBanker,Banker,200,200\\n")
        >>> wrong = pb.review(pb.read("bets.csv")).mispayments
        >>> wrong.due.tolist(), wrong.paid.tolist()
        ([190.0], [200.0])
        """
        return as_columns(self._mispayments)

    def _errors(self) -> dict[str, int]:
        return {"mispayment": len(self._mispayments)}

    def _corrected_for(self) -> dict[str, int]:
        if self._bettors == 1:
            return super()._corrected_for()
        return super()._corrected_for() | {"bettor": self._bettors}

    def __repr__(self) -> str:
        extent = f"{counted(self.wagers, 'wager')}, won {self.won:,.2f}"
        if self._mispayments:
            extent += f", {counted(len(self._mispayments), 'mispayment')}"
        return self._summary(extent)

    def __str__(self) -> str:
        return blocks_text(self._blocks())

    def _repr_html_(self) -> str:
        return blocks_html(self._blocks())

    def _blocks(self) -> list[Block]:
        blocks: list[Block] = [[self._heading(), *self._note_lines()], self._bets(), self._figures()]
        if self._mispayments:
            blocks.append(mispayments_grid([self], MOST_SHOWN))
        return [*blocks, self._tests(), self._limits(), self._verdict()]

    def _heading(self) -> str:
        extent = f"{counted(self.wagers, 'wager')} on {counted(self.coups, 'coup')} of {counted(self.shoes, 'shoe')}"
        by_whom = "" if self._bettor is None else f", by {self._bettor}"
        return f"Review of {extent}{by_whom}. {terms_of_play([self])}"

    def _bets(self) -> Grid:
        money = {"staked": self.staked, "won": self.won, "theoretical": self.theoretical}
        entries = [*self.by_bet, {"bet": "All", "coups": self.coups, "edge": self.edge} | money]
        header = ["Bet", "Coups", "Staked", "Won", "Theoretical"]
        rows = [[each["bet"], f"{each['coups']:,}", *(f"{each[name]:,.2f}" for name in money)] for each in entries]
        if any(each["edge"] is not None for each in entries):
            header.append("Real edge")
            for row, each in zip(rows, entries, strict=True):
                row.append("unknown" if each["edge"] is None else f"{each['edge']:+.2%}")
        return Grid([], header, rows)

    def _figures(self) -> list[str]:
        away = (self.won - self.theoretical) / self.sd if self.sd else 0
        side = "above" if away >= 0 else "below"
        if self.luck is None:
            luck = f'No chance is given for this win, as {self._why_no_luck}. The test "winnings" allows for that.'
        else:
            luck = f"The chance that these stakes win at least this much is {_chance(self.luck)}."
        edge = f"The bettor's edge was {self.theoretical / self.staked:+.2%} off the top"
        lines = [
            f"The win is {abs(away):.2f} standard deviations of {self.sd:,.2f} {side} the theoretical.",
            luck,
            f"{edge}." if self.edge is None else f"{edge}, and really {self.edge:+.2%}, given the cards.",
        ]
        if self._has_payments and not self._mispayments:
            lines.append("No mispayment was found.")
        return lines

    def _tests(self) -> Grid:
        rows = [[test.name, test.description, f"{test.statistic:+.2f}", p_words(test.p_value)] for test in self.tests]
        return Grid([], ["Test", "Of", "SDs", "p"], rows, labels=2)

    def _limits(self) -> list[str]:
        lines = self._untested_lines()
        if math.isfinite(self.detectable_edge):
            lines.append(
                f"From the winnings alone, these coups would show an edge of about {self.detectable_edge:+.1%} four "
                "times in five. A smaller one can pass."
            )
        else:
            lines.append("These are too few coups for the winnings to show even a very large edge.")
        if self.shoes < _SHOES_FOR_A_COUNT and any(test.name == "counting" for test in self.tests):
            lines.append(f"Counting can pass too: to find a Dragon 7 counter takes some {_SHOES_FOR_A_COUNT} shoes.")
        return lines

    def _verdict(self) -> list[str]:
        if self.passed:
            lines = [self._verdict_line("These records are not enough evidence of an advantage.")]
            if self.luck is not None and self.luck < self.significance:
                lines.append(
                    "The win is rare for fixed stakes, but the test allows for choosing them, and when to stop."
                )
            return lines
        findings = [self._finding(test.name) for test in self._failed_tests()]
        if not findings:
            return [self._verdict_line("The tests find no advantage."), NO_PROOF]
        return [self._verdict_line(f"There is evidence that {', and that '.join(findings)}."), NO_PROOF]

    def _finding(self, test: str) -> str:
        if test == "next cards" and self.edge is None:  # unrecorded cards may have told a counter what was to come
            return "the stakes suited the cards that came, as they do for one who sees them or counts"
        return _FINDINGS[test]

    def plot(self) -> Any:
        """A matplotlib Figure of the running win, inside the bands that hold about 95% and 99.8% of honest bettors.

        Raises:
            ImportError: Without the `plot` extra.

        >>> import pathlib, puntobanco as pb
        >>> _ = pathlib.Path("bets.csv").write_text("Winner,Bet,Amount\\nBanker,Banker,100\\nTie,Tie,25\\n")
        >>> pb.review(pb.read("bets.csv")).plot().savefig("review.png")
        """
        figure, run = new_figure("Review.plot", 8, 4, layout="constrained"), Running(*self._running)
        axes = figure.subplots()
        lowest, low, high, highest = running_quantiles(run, self._terms, (0.001, 0.025, 0.975, 0.999))
        for share, band, colour in (0.998, (lowest, highest), "#e3eaf4"), (0.95, (low, high), "#bccde6"):
            axes.fill_between(run.coups, *band, color=colour, linewidth=0, label=f"{100 * share:g}% of honest bettors")
        axes.plot(run.coups, run.mean, color="#1d3f72", linestyle="--", linewidth=1, label="Theoretical")
        axes.plot(run.coups, run.won, color="#c2571a", linewidth=1.4, label="Won")
        axes.margins(x=0)
        axes.locator_params(axis="x", integer=True)
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_formatter(lambda amount, _: amount_words(round(amount, 9) + 0.0))
        figure.legend(loc="outside lower center", ncols=4, frameon=False)
        tidy(axes, "The bettor's running win", "Coups bet on", "Win")
        return figure

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the review to `path`, as one self-contained HTML page.

        Raises:
            OSError: If the file cannot be written.
            ImportError: Without the `plot` extra.

        >>> import pathlib, puntobanco as pb
        >>> _ = pathlib.Path("bets.csv").write_text("Winner,Bet,Amount\\nBanker,Banker,100\\nTie,Tie,25\\n")
        >>> pb.review(pb.read("bets.csv")).save("review.html")
        """
        page = self._page()
        with replacing(file_path("path", path)) as file:
            file.write(page.encode())

    def _page(self) -> str:
        money = {"Staked": self.staked, "Won": self.won, "Theoretical win": self.theoretical}
        headlines = [(f"{amount:,.2f}", label) for label, amount in money.items()]
        if self.luck is not None:
            headlines.append((_chance(self.luck), "Chance of winning so much"))
        parts = [
            element("h1", _TITLE),
            paragraph(self._heading()),
            element("aside", " ".join(self._verdict())),
            embedded(self.plot(), "The running win, inside the bands that honest bettors keep to"),
            paragraph(_OF_THE_BANDS),
            boxes("figures", headlines),
            section("The money", table(self._bets()), paragraph(*self._figures())),
        ]
        if self._mispayments:
            parts.append(section("Mispayments", table(mispayments_grid([self]))))
        parts += [
            section("The tests", table(self._tests()), paragraph(OF_THE_TESTS)),
            section("What these records cannot show", *map(paragraph, [*self._limits(), *self._note_lines()])),
            paragraph(f"Made by puntobanco {__version__}."),
        ]
        return framed(_TITLE, "\n".join(parts))


def terms_of_play(reviews: Sequence[Review]) -> str:
    """For the heading of some reviews of one file."""
    rules = exact_under(reviews[0].rules)
    if all(review._has_ties for review in reviews):
        return rules
    return f"{rules} Where ties are not recorded, the odds are those of the other coups."


def mispayments_grid(reviews: Sequence[Review], most: int | None = None) -> Grid:
    """The mispayments of some reviews, or the first `most` of them. Several bettors' are told apart by name."""
    entries = [(review._bettor, each) for review in reviews for each in review._mispayments]
    overpaid = math.fsum(max(each.paid - each.due, 0) for _, each in entries)
    underpaid = math.fsum(max(each.due - each.paid, 0) for _, each in entries)
    caption = f"{counted(len(entries), 'mispayment')}: {overpaid:,.2f} overpaid, and {underpaid:,.2f} underpaid."
    if most is not None and len(entries) > most:
        caption += f" These are the first {most}. The saved page, .mispayments and --json list them all."

    labels: dict[str, list[str]] = {}
    listed = [each for _, each in entries[:most]]
    if len(reviews) > 1:
        labels["Bettor"] = [str(bettor) for bettor, _ in entries[:most]]
    if any(each.table is not None for each in listed):
        labels["Table"] = [str(each.table) for each in listed]
    labels["Shoe"] = [str(each.shoe) for each in listed]
    labels["Coup"] = [str(each.coup) for each in listed]
    labels["Where"] = [each.where for each in listed]
    labels["Bet"] = [each.bet for each in listed]
    amounts = {"Due": [f"{each.due:,.2f}" for each in listed], "Paid": [f"{each.paid:,.2f}" for each in listed]}
    columns = labels | amounts
    return Grid([caption], list(columns), list(zip(*columns.values(), strict=True)), labels=len(labels))


def blocks_text(blocks: Sequence[Block]) -> str:
    texts = (block.text() if isinstance(block, Grid) else "\n".join(map(printable, block)) for block in blocks)
    return "\n\n".join(texts)


def blocks_html(blocks: Sequence[Block]) -> str:
    pieces = (block.html() if isinstance(block, Grid) else paragraph(*block) for block in blocks)
    return f"<div>{''.join(pieces)}</div>"


def section(title: str, *parts: str) -> str:
    """Of a page. The title is text, and the parts are HTML."""
    return f"<section>{element('h2', title)}{''.join(parts)}</section>"


def _chance(chance: float) -> str:
    if chance >= 0.01:
        return f"{chance:.1%}"
    return f"1 in {float(f'{1 / chance:.3g}'):,.0f}" if chance >= 1e-12 else "under 1 in a trillion"
