"""`Reviews`: the public result of reviewing every bettor on a floor, ranked."""

import math
import os
from collections.abc import Iterator, Mapping
from typing import Any

from puntobanco._casino.verdict import failed_tests
from puntobanco._render.document import Document
from puntobanco._render.documented import Documented
from puntobanco._support.public import returned
from puntobanco._support.text import counted

from .assessment import details_of
from .floor_words import floor_document
from .page import floor_page, save_page
from .review import Review

# The ranking has two parts, in this order.
_FAILS_A_TEST = 0
_FAILS_NO_TEST = 1


@returned
class Reviews(Mapping[str, Review], Documented):
    """The result of `review_all`: a mapping from each bettor's name to a `Review`. `print` gives the ranking.

    The most suspect bettors come first: those who fail a test, by p-value; then those with mispayments, by amount;
    then the rest, by p-value. Each review's `p_value` and `passed` are corrected for the number of bettors.

    >>> import pathlib, puntobanco as pb
    >>> _ = pathlib.Path("floor.csv").write_text("Hand,Winner,Patron,Bet,Amount\\n1,T,Ana,Tie,5\\n1,T,Bo,Banker,20\\n")
    >>> found = pb.review_all(pb.read("floor.csv"))
    >>> {name: review.won for name, review in found.items()}
    {'Ana': 40.0, 'Bo': 0.0}
    """

    def __init__(self, reviews: Mapping[str, Review]) -> None:
        self._reviews = dict(sorted(reviews.items(), key=lambda entry: _place_in_ranking(entry[1])))

    def __getitem__(self, bettor: str) -> Review:
        """A patron number may be given as an integer or as text, as in `review`."""
        return self._reviews[str(bettor)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._reviews)

    def __len__(self) -> int:
        return len(self._reviews)

    @property
    def failed(self) -> list[str]:
        """The names of the bettors whose reviews fail, with the most suspect first.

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
        """Returns the ranking as a pandas data frame, with a row for each bettor.

        The columns are `bettor`, `passed`, `p_value`, `findings` (the tests that fail), the number of `mispayments`,
        `wagers`, `staked`, `won`, `theoretical`, `luck` and `edge`. The last two are NaN where a review has None.

        Raises:
            ImportError: Without the `pandas` extra.

        >>> import pathlib, puntobanco as pb
        >>> _ = pathlib.Path("floor.csv").write_text("Hand,Winner,Patron,Bet,Amount\\n1,B,Bo,Banker,200\\n")
        >>> pb.review_all(pb.read("floor.csv")).to_pandas()[["bettor", "passed", "won"]].values.tolist()
        [['Bo', True, 190.0]]
        """
        return super().to_pandas()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes one self-contained HTML page to `path`: the ranking, every mispayment, and each review that fails.

        Raises:
            OSError: If the file cannot be written.

        >>> import pathlib, puntobanco as pb
        >>> _ = pathlib.Path("floor.csv").write_text("Hand,Winner,Patron,Bet,Amount\\n1,B,Bo,Banker,200\\n")
        >>> pb.review_all(pb.read("floor.csv")).save("floor.html")
        """
        save_page(floor_page(self), path)

    def __repr__(self) -> str:
        verdict = "passed" if self.passed else "failed"
        return f"<Reviews {verdict}: {counted(len(self), 'bettor')}, {len(self.failed):,} with findings>"

    def _document(self) -> Document:
        return floor_document(self)


def _place_in_ranking(review: Review) -> tuple[float, ...]:
    """Returns a key that sorts the most suspect bettor first. A figure is negated where more of it is more suspect.

    A corrected p-value is often exactly 1. So among bettors who fail no test, ties are broken by the least of the
    tests' own p-values, and then by the win in standard deviations.
    """
    mispaid = math.fsum(abs(each.paid - each.due) for each in details_of(review).mispayments)
    if failed_tests(review):
        largest_statistic = max(test.statistic for test in review.tests)
        return _FAILS_A_TEST, review.p_value, -mispaid, -largest_statistic
    least_p_value = min(test.p_value for test in review.tests)
    win_in_sds = review.tests[0].statistic  # The first test is always that of the winnings.
    return _FAILS_NO_TEST, -mispaid, review.p_value, least_p_value, -win_in_sds
