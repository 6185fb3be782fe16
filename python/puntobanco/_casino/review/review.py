"""`Review`: the public result of reviewing one bettor."""

import os
from dataclasses import dataclass
from typing import Any

from puntobanco._casino.verdict import verdict_repr
from puntobanco._render.document import Document
from puntobanco._render.documented import Documented
from puntobanco._support.arrays import Columns
from puntobanco._support.public import returned
from puntobanco._support.text import counted

from .assessment import Assessment, details_of
from .page import review_page, save_page
from .payments import as_columns
from .plot import plot_running_win
from .words import review_document


@returned
@dataclass(frozen=True, repr=False)
class Review(Assessment, Documented):
    """The result of `review` for one bettor. `print` gives the report, and `to_pandas` gives `by_bet` as a table.

    Amounts are from the bettor's side, so a positive win is a loss to the house. In shoes whose ties were clearly
    not recorded, every figure and test uses the odds of a coup that is not a tie.

    Attributes:
        staked: The turnover: the sum of all the stakes.
        won: The net win according to the rules, whatever was actually paid.
        theoretical: The theoretical win: the expected value of these wagers on a full shoe. It is usually negative.
        sd: The exact standard deviation of the win. It allows for the correlation between bets on the same coup.
        luck: The probability that these same stakes win at least this much. It is None if the stakes follow earlier
            results, or if play ended when the win was at its highest, because it would then overstate the evidence.
        edge: The bettor's expected win per unit staked, given the cards that were left in the shoe. If the test
            "next cards" fails, it includes the value of knowing those cards. It is None unless the cards that were
            left are known for every wager.
        by_bet: A dict for each bet, with its name as `bet`, the number of `coups` on which it was made, and its
            `staked`, `won`, `theoretical` and `edge`.
        tests: A list of `AuditTest`: "winnings" and, where the records allow, "each bet", "stakes ignored",
            "counting" and "next cards". Each statistic is in standard deviations. Each p-value is valid even if the
            stakes follow earlier results.
        p_value: The smallest of the tests' p-values, corrected for the number of tests. In `Reviews` it is also
            corrected for the number of bettors.
        significance: The review fails if `p_value` is below this level. It also fails if there is a mispayment.
        detectable_edge: Roughly the minimum edge that the test "winnings" would detect with 80% power. It is
            infinite if there are too few coups.
        untested: A dict from each thing that was not tested to the reason.
        wagers, coups, shoes: The number of each that were reviewed.
        rules: The rules by which the wagers were settled.
        notes: The notes that `read` made about the file.

    >>> import pathlib, puntobanco as pb
    >>> _ = pathlib.Path("bets.csv").write_text("Winner,Bet,Amount\\nBanker,Banker,100\\nTie,Tie,25\\n")
    >>> found = pb.review(pb.read("bets.csv"))
    >>> found.passed, [(row["bet"], row["won"]) for row in found.by_bet]
    (True, [('banker', 95.0), ('tie', 200.0)])
    """

    @property
    def mispayments(self) -> Columns:
        """The wagers whose recorded win differs from what the rules pay. One is enough to fail the review.

        The columns are `shoe`, `coup`, `bet`, `due` and `paid`, and also `table` if the file names tables. A win that
        is rounded up or down by less than one unit of money, as commission often is, is not a mispayment. Waiving the
        whole commission is a mispayment, if the table usually takes it from this bettor at that stake.

        >>> import pathlib, puntobanco as pb
        >>> _ = pathlib.Path("bets.csv").write_text("Winner,Bet,Amount,Win/Loss\\nBanker,Banker,200,200\\n")
        >>> wrong = pb.review(pb.read("bets.csv")).mispayments
        >>> wrong.due.tolist(), wrong.paid.tolist()
        ([190.0], [200.0])
        """
        return as_columns(details_of(self).mispayments)

    def __repr__(self) -> str:
        extent = f"{counted(self.wagers, 'wager')}, won {self.won:,.2f}"
        mispayments = details_of(self).mispayments
        if mispayments:
            extent += f", {counted(len(mispayments), 'mispayment')}"
        return verdict_repr(self, extent)

    def _document(self) -> Document:
        return review_document(self)

    def plot(self, ax: Any = None) -> Any:
        """Plots the bettor's cumulative win, and returns the Matplotlib figure.

        Two shaded bands show where about 95% and 99.8% of honest bettors would be with the same stakes.

        Args:
            ax: The Matplotlib axes to draw on. By default it makes a figure of its own.

        Raises:
            ImportError: Without the `plot` extra.

        >>> import pathlib, puntobanco as pb
        >>> _ = pathlib.Path("bets.csv").write_text("Winner,Bet,Amount\\nBanker,Banker,100\\nTie,Tie,25\\n")
        >>> pb.review(pb.read("bets.csv")).plot().savefig("review.png")
        """
        return plot_running_win(details_of(self).running_win, ax)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the review to `path`, as one self-contained HTML page.

        Raises:
            OSError: If the file cannot be written.
            ImportError: Without the `plot` extra.

        >>> import pathlib, puntobanco as pb
        >>> _ = pathlib.Path("bets.csv").write_text("Winner,Bet,Amount\\nBanker,Banker,100\\nTie,Tie,25\\n")
        >>> pb.review(pb.read("bets.csv")).save("review.html")
        """
        save_page(review_page(self), path)
