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
    """What a bettor's wagers show. `review` makes it, `print` gives the report, and `to_pandas` gives `by_bet`.

    Money is the bettor's. Where the records plainly leave out ties, every figure and test is for coups that are
    not ties.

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
        """A matplotlib Figure of the running win, inside the bands that hold about 95% and 99.8% of honest bettors.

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
