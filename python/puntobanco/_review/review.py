"""Was this winner lucky?"""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._game.rules import Rules, RulesLike, as_rules, require_independent_shoes
from .._odds.catalogue import BetLike
from .._odds.distribution import Distribution
from .._odds.exact import exact_under
from .._records.fairness import AuditTest
from .._records.records import Records
from .._report.markup import boxes, element, embedded, framed, paragraph, table
from .._support.arguments import exact_number, file_path, shown
from .._support.arrays import Array, Floats
from .._support.display import Grid, counted, printable
from .._support.figures import new_figure, tidy
from .._support.files import replacing
from .._support.money import amount_words
from .._support.public import returned
from .._version import __version__
from .bands import Running, running_quantiles, running_sums
from .evidence import detectable_win, knowledge, winnings
from .joint import distinct, joint_odds
from .ledger import settle

_MOST_NOTES = 20
_LUCK_POINTS = 2**18
_SHOES_FOR_A_COUNT = 10  # as benchmarks/reviews.py measures
_TITLE = "A bettor's wagers"
_OF_THE_BANDS = "The bands are for any one coup. An honest win may cross them somewhere along the way."
_OF_THE_TESTS = (
    "Each p bounds the chance that an honest bettor's records look so strong, even if the stakes follow earlier "
    "results, as a Martingale's do."
)
_FINDINGS = {
    "winnings": "the win is more than luck readily explains",
    "counting": "the stakes were higher when the cards already dealt favoured them",
    "next cards": "the stakes suited cards that had not yet been shown",
}


@returned
@dataclass(frozen=True, repr=False)
class Review:
    """What a bettor's wagers show. `review` makes it, and `print` gives the report. Money is the bettor's.

    Attributes:
        staked: The turnover.
        won: The net win.
        theoretical: The expected win off the top of a shoe.
        sd: The exact standard deviation of the win, with bets that share a coup taken together.
        luck: The chance that these same stakes win at least this much.
        edge: The expected win for each unit staked, on the cards that were left, and on those about to come if the
            test "next cards" fails. None if no cards could be tested.
        by_bet: For each bet, its name as `bet`, the `coups` on which it was made, `staked`, `won`, `theoretical`
            and `edge`.
        tests: "winnings" and, where cards are recorded, "counting" and "next cards". A statistic is in standard
            deviations. A p-value holds even for stakes that follow earlier results, which `luck` need not.
        p_value: The least of those, times the number of tests. The review fails if it is below `significance`.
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
    luck: float
    edge: float | None
    by_bet: list[dict[str, Any]]
    tests: list[AuditTest]
    p_value: float
    significance: float
    detectable_edge: float
    untested: dict[str, str]
    wagers: int
    coups: int
    shoes: int
    rules: Rules
    notes: list[str] = field(compare=False)
    _running: Floats = field(compare=False)  # the fields of `Running`, a row each
    _terms: tuple[Array, ...] | None = field(default=None, compare=False)  # as `running_quantiles` takes them

    @property
    def passed(self) -> bool:
        """Whether the tests together found no evidence of an advantage."""
        return self.p_value >= self.significance

    def __repr__(self) -> str:
        verdict = "passed" if self.passed else "failed"
        return f"<Review {verdict}: {counted(self.wagers, 'wager')}, won {self.won:,.2f}, p = {self.p_value:.2g}>"

    def __str__(self) -> str:
        parts = self._bets()._replace(caption=[self._heading(), *self._notes()]).text(), self._tests().text()
        words = ("\n".join(map(printable, lines)) for lines in (self._figures(), self._limits(), self._verdict()))
        return "\n\n".join([parts[0], next(words), parts[1], *words])

    def _heading(self) -> str:
        extent = f"{counted(self.wagers, 'wager')} on {counted(self.coups, 'coup')} of {counted(self.shoes, 'shoe')}"
        return f"Review of {extent}. {exact_under(self.rules)}"

    def _notes(self) -> list[str]:
        more = [f"and {len(self.notes) - _MOST_NOTES:,} more notes, which .notes and --json list"]
        return [f"Note: {note}" for note in self.notes[:_MOST_NOTES]] + more * (len(self.notes) > _MOST_NOTES)

    def _bets(self) -> Grid:
        rows = [
            [row["bet"], f"{row['coups']:,}", *(f"{row[name]:,.2f}" for name in ("staked", "won", "theoretical"))]
            + ([] if self.edge is None else [f"{row['edge']:+.2%}"])
            for row in [*self.by_bet, vars(self) | {"bet": "All"}]
        ]
        return Grid([], ["Bet", "Coups", "Staked", "Won", "Theoretical", "Real edge"][: len(rows[0])], rows)

    def _figures(self) -> list[str]:
        away = (self.won - self.theoretical) / self.sd if self.sd else 0
        edge = f"The bettor's edge was {self.theoretical / self.staked:+.2%} off the top"
        return [
            f"The win is {abs(away):.2f} standard deviations of {self.sd:,.2f} {'above' if away >= 0 else 'below'} "
            "the theoretical.",
            f"The chance that these stakes win at least this much is {_chance(self.luck)}.",
            f"{edge}." if self.edge is None else f"{edge}, and really {self.edge:+.2%}, given the cards.",
        ]

    def _tests(self) -> Grid:
        rows = [[test.name, test.description, f"{test.statistic:+.2f}", _p(test.p_value)] for test in self.tests]
        return Grid([], ["Test", "Of", "SDs", "p"], rows, labels=2)

    def _limits(self) -> list[str]:
        reach = (
            f"From the winnings alone, these coups would show an edge of about {self.detectable_edge:+.1%} four times "
            "in five. A smaller one can pass."
            if math.isfinite(self.detectable_edge)
            else "These are too few coups for the winnings to show even a very large edge."
        )
        slow = [f"Counting can pass too: to find a Dragon 7 counter takes some {_SHOES_FOR_A_COUNT} shoes."]
        untested = (f"Not tested: {name}, as {why}." for name, why in self.untested.items())
        return [*untested, reach, *slow * (self.edge is not None and self.shoes < _SHOES_FOR_A_COUNT)]

    def _verdict(self) -> list[str]:
        corrected = (
            f"Corrected for {counted(len(self.tests), 'test')}, p = {_p(self.p_value)}, "
            f"which is {'not ' * self.passed}below {self.significance:g}."
        )
        if self.passed:
            rare = ["The win is rare for fixed stakes, but the test allows for choosing them, and when to stop."]
            passed = f"PASSED. These records are not enough evidence of an advantage. {corrected}"
            return [passed, *rare * (self.luck < self.significance)]
        failed = [test.name for test in self.tests if test.p_value * len(self.tests) < self.significance]
        return [
            f"FAILED. There is evidence that {', and that '.join(_FINDINGS[name] for name in failed)}. {corrected}",
            "That is a reason to look further, and no proof of anything: records can be wrong, and of many bettors "
            "some fail by chance.",
        ]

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
        sections = {
            "The money": [table(self._bets()), paragraph(*self._figures())],
            "The tests": [table(self._tests()), paragraph(_OF_THE_TESTS)],
            "What these records cannot show": map(paragraph, [*self._limits(), *self._notes()]),
        }
        parts = [
            element("h1", _TITLE),
            paragraph(self._heading()),
            element("aside", " ".join(self._verdict())),
            embedded(self.plot(), "The running win, inside the bands that honest bettors keep to"),
            paragraph(_OF_THE_BANDS),
            boxes("figures", [*headlines, (_chance(self.luck), "Chance of winning so much")]),
            *(f"<section>{element('h2', name)}{''.join(inside)}</section>" for name, inside in sections.items()),
            paragraph(f"Made by puntobanco {__version__}."),
        ]
        return framed(_TITLE, "\n".join(parts))


def _chance(chance: float) -> str:
    if chance >= 0.01:
        return f"{chance:.1%}"
    return f"1 in {float(f'{1 / chance:.3g}'):,.0f}" if chance >= 1e-12 else "under 1 in a trillion"


def _p(p_value: float) -> str:
    return f"{p_value:.3g}" if p_value > 1e-300 else "1e-300 or less"


def review(
    records: Records,
    rules: RulesLike = None,
    *,
    bets: Mapping[str, BetLike | None] | None = None,
    significance: float = 0.01,
) -> Review:
    """Settles a bettor's recorded wagers, and tests them for more than luck.

    Args:
        records: What `read` returns for a file with wagers.
        rules: The table's decks and payouts. By default those that the records state, or else Spain's.
        bets: From the file's names for bets to what they are, such as {"Dragón": "dragon7"}. None leaves one out.
        significance: The most that an honest bettor's chance of failing may be.

    Returns:
        A `Review`, which is the same every time.

    Raises:
        ValueError: If there are no wagers, or if a stake is unclear, a bet is unknown, or what is recorded of a coup
            cannot settle a wager on it. It names the line, and the argument that helps. Also if `bets` has a name that
            the records lack, or the rules' shuffle procedure could change the answer.

    >>> import pathlib, puntobanco as pb
    >>> _ = pathlib.Path("bets.csv").write_text("Winner,Bet,Amount\\nBanker,Banker,100\\nTie,Tie,25\\n")
    >>> found = pb.review(pb.read("bets.csv"))
    >>> found.staked, found.won, round(found.luck, 4), found.passed
    (125.0, 295.0, 0.0436, True)
    """
    if not isinstance(records, Records):
        raise TypeError(f"records must be what read returns for a file with wagers, not {shown(records)}")
    rules, level = (
        as_rules(records.rules if rules is None else rules),
        float(exact_number("significance", significance)),
    )
    if not 1e-12 <= level <= 0.5:
        raise ValueError(f"significance must be from 1e-12 to 0.5, such as 0.01, not {shown(significance)}")
    require_independent_shoes(rules, "A review", "backtest shows what a way of betting wins on those shoes.")
    ledger = settle(records, rules, bets)
    joint = joint_odds(ledger.bets, rules)
    won, amounts = ledger.won, ledger.could_have_won(joint)
    first, which = distinct(ledger.stakes.T)
    different, which = amounts.only(np.sort(first)), first.argsort().argsort()[which]  # coups with the same stakes
    law = Distribution.of_terms(different, np.bincount(which))

    known = knowledge(ledger, records, rules, level / 3)
    tests = [winnings(won, amounts), *known.tests]
    means = joint.chances @ joint.payouts
    by_bet = [
        {
            "bet": bet.name,
            "coups": int(np.count_nonzero(stakes)),
            "staked": _total(stakes),
            "won": _total(stakes * ledger.payouts[:, n]),
            "theoretical": float(stakes.sum() * means[n]),
            "edge": None if known.gain is None else float(means[n] + known.gain[n] / stakes.sum()),
        }
        for n, (bet, stakes) in enumerate(zip(ledger.bets, ledger.stakes.T, strict=True))
    ]
    staked, theoretical = _total(ledger.stakes.ravel()), law.mean
    return Review(
        staked=staked,
        won=_total(won),
        theoretical=theoretical,
        sd=law.std,
        luck=law.at_least_as_drawn(won, _LUCK_POINTS),
        edge=None if known.gain is None else float(theoretical + known.gain.sum()) / staked,
        by_bet=by_bet,
        tests=tests,
        p_value=min(len(tests) * min(test.p_value for test in tests), 1.0),
        significance=level,
        detectable_edge=detectable_win(amounts, level / len(tests)) / staked,
        untested=known.untested,
        wagers=ledger.wagers,
        coups=len(won),
        shoes=len(np.unique(records._bounds.searchsorted(ledger.rows, "right"))),
        rules=rules,
        notes=records.notes,
        _running=running_sums(won, amounts),
        _terms=(different.starts, different.values, different.chances, which),
    )


def _total(money: Floats) -> float:
    """To fourteen digits of all that changed hands, so that 0.1 and 0.2 make 0.3."""
    size = np.abs(money).sum()
    return round(math.fsum(money), 14 - math.ceil(math.log10(size))) + 0.0 if size else 0.0
