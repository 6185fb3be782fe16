"""`report`: what a table earns and how exposed it is, on one page of HTML, with the Python that repeats it."""

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any

from puntobanco._game.rules import RulesLike, require_uniform_shoes
from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import BetLike, as_bet, as_bets
from puntobanco._odds.tags import MOST_LEVEL
from puntobanco._render.frame import frame_columns, frame_of
from puntobanco._render.html import as_page, page_in_notebook
from puntobanco._run.options import ProgressLike, SeedLike, plan_run
from puntobanco._support.arguments import Number, file_path, text, whole_number
from puntobanco._support.errors import BadValueError
from puntobanco._support.extras import require
from puntobanco._support.files import write_whole
from puntobanco._support.money import money
from puntobanco._support.public import returned

from .analysis import analyse
from .document import report_document
from .limits import as_limits_by_bet
from .question import Question


@returned
@dataclass(frozen=True)
class Report:
    """A page that `report` makes. It shows in a notebook.

    Attributes:
        html: The whole page, with its styles and pictures.
        seed: The integer that repeats it.

    >>> import puntobanco as pb
    >>> page = pb.report("player_pair", shoes=10, seed=1)
    >>> page.seed, "The house earns" in page.html
    (1, True)
    """

    # A document cannot be pickled, since it holds functions. So a report keeps what its document was rendered as.
    html: str = field(repr=False)
    seed: int
    _frame_columns: dict[str, list[Any]] | None = field(default=None, repr=False, compare=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the page to `path`. The file appears only when it is whole.

        Raises:
            OSError: If the file cannot be written.

        >>> import puntobanco as pb
        >>> pb.report("player_pair", shoes=10, seed=1).save("pair.html")
        """
        write_whole(file_path("path", path), self.html.encode())

    def to_pandas(self) -> Any:
        """The page's tables of bets, as one pandas data frame with a row for each `bet`.

        It has the `least_stake`, the `most_stake` and the `house_edge`; for a month, `month_earns`, its 95% band from
        `month_low` to `month_high`, and `month_loss_chance`; in money an hour, `house_earns`, `counter_takes`,
        `counter_sd`, `perfect_play_takes` and `first_card_worth`; and the `counter_bankroll`. A figure with an error
        has a second column, `…_se`. What does not apply to a bet is NaN.

        Raises:
            ValueError: For a report that was pickled with only its page.
            ImportError: Without the `pandas` extra.

        >>> import puntobanco as pb
        >>> pb.report("player_pair", shoes=10, seed=1).to_pandas().house_earns.round(2).tolist()
        [186.51]
        """
        if self._frame_columns is None:
            raise BadValueError(
                "this report was stored with only its page", remedy="Run the Python at the page's end to make it again."
            )
        return frame_of(self._frame_columns)

    def _repr_html_(self) -> str:
        return page_in_notebook(self.html)


def report(
    bet: BetLike | Iterable[BetLike],
    rules: RulesLike = None,
    *,
    shoes: int | float = 10**7,
    level: int = 2,
    seed: SeedLike = None,
    first_shoe: int = 0,
    threads: int | None = None,
    engine: str = "auto",
    progress: ProgressLike = None,
    executor: Executor | None = None,
    limits: tuple[Number, Number] | Mapping[Any, tuple[Number, Number]] = (25, 100),
    coups_per_hour: Number = 72,
    title: str | None = None,
    currency: str | None = None,
) -> Report:
    """A page for a manager on one bet or a table's whole set: what it earns, and how exposed it is.

    It opens with money an hour: what the house earns, what a counter or a team takes and with what risk, what a
    glimpse of the first card is worth, and the cut that halves the exposure. Then come each bet's earnings, with a
    band for a month, and its paytable, count and perfect play. A bet that cannot be counted gets what can be had.
    Under a shuffle procedure that leaves traces of the last shoe, the page also says what a tracker takes.

    Args:
        bet: A bet, or a list of them.
        shoes: For each count. Its risk and perfect play take the first two-hundredth of them, and at least 1,000.
        level: The largest tag of each count.
        limits: The (least, most) that may be staked on each bet; or a dict from every bet, or its name, to its own.
        coups_per_hour: The table's pace.
        title: The page's heading. By default it names the bets.
        currency: What the page calls its money, such as "HKD" or "€". Nothing is converted.
        rules, seed, first_shoe, threads, engine, progress, executor: As for `simulate`.

    Returns:
        A `Report`, which saves as one file and shows in a notebook.

    Raises:
        TypeError, ValueError: For a wrong argument, such as no bets, limits that lack an end, a dict of limits
            that misses a bet or names another, or rules with a procedure that can change the odds.
        ImportError: Without the `plot` extra.

    >>> import puntobanco as pb
    >>> page = pb.report("dragon7", "las_vegas", limits=(25, 100), shoes=1000, seed=1)
    >>> "A counter takes" in page.html
    True
    """
    bets = _distinct_bets(bet)
    level = whole_number("level", level, 1, MOST_LEVEL)
    limits_by_bet = as_limits_by_bet(limits, bets)
    title = None if title is None else text("title", title)
    currency = None if currency is None else text("currency", currency)
    pace = money("coups_per_hour", coups_per_hour)
    planned = plan_run(shoes, rules, seed, first_shoe, threads, engine, progress, executor).shoes
    remedy = "simulate gives its edges, count what a counter takes under it, and track what a tracker takes."
    require_uniform_shoes(planned.rules, "report", remedy)
    require("matplotlib.figure", "plot", "report")  # A missing extra is refused now, and not after the long runs.

    run_options = {
        "seed": planned.seed,
        "first_shoe": planned.first,
        "threads": threads,
        "engine": engine,
        "progress": progress,
        "executor": executor,
    }
    question = Question(planned.rules, limits_by_bet, pace, planned.size, level, run_options, title, currency)
    document = report_document(analyse(bets, question))
    page = as_page(document, window_title=f"{document.title}: earnings and exposure")
    return Report(page, planned.seed, frame_columns(document))


def _distinct_bets(bet: object) -> list[Bet]:
    is_several = isinstance(bet, Iterable) and not isinstance(bet, str)
    bets = as_bets(bet) if is_several else [as_bet(bet)]
    if not bets:
        raise BadValueError("a report needs at least one bet", argument="bet")
    return list(dict.fromkeys(bets))
