"""`report`: what a table earns and how exposed it is, on one page of HTML, with the Python that repeats it."""

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any

from puntobanco._game.rules import RulesLike, require_uniform_shoes
from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import BetLike, as_bet, as_bets
from puntobanco._odds.tags import MAX_LEVEL
from puntobanco._render.frame import frame_columns, frame_of
from puntobanco._render.html import as_page, page_in_notebook
from puntobanco._run.options import ProgressLike, SeedLike, plan_run
from puntobanco._support.arguments import Number, text, whole_number
from puntobanco._support.errors import BadValueError
from puntobanco._support.extras import require
from puntobanco._support.files import file_path, write_whole
from puntobanco._support.money import money
from puntobanco._support.public import returned

from .analysis import analyse
from .document import report_document
from .limits import as_limits_by_bet
from .question import Question


@returned
@dataclass(frozen=True)
class Report:
    """The HTML page that `report` returns. Save it with `save`, or display it in a notebook.

    Attributes:
        html: The whole page as text, including its styles and charts.
        seed: The seed of its simulations. Pass it to `report` to get the same page again.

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
        """Writes the page to `path`, as one HTML file. The file appears only once it is completely written.

        Raises:
            OSError: If the file cannot be written.

        >>> import puntobanco as pb
        >>> pb.report("player_pair", shoes=10, seed=1).save("pair.html")
        """
        write_whole(file_path("path", path), self.html.encode())

    def to_pandas(self) -> Any:
        """Returns the figures of the page's summary tables as a pandas data frame, with a row for each `bet`.

        The columns are:

        - `least_stake` and `most_stake`, which are the table minimum and maximum, and the `house_edge`.
        - In money an hour: `house_earns`, `counter_takes`, `counter_sd`, `perfect_play_takes` and `first_card_worth`.
        - For a month: `month_earns`, its 95% range from `month_low` to `month_high`, and `month_loss_chance`.
        - `counter_bankroll`, which gives the counter a 5% risk of ruin.

        A figure that may be simulated has its standard error in a second column, `…_se`. A figure is NaN if it does
        not apply to the bet or could not be measured.

        Raises:
            ValueError: If the report was pickled by an earlier release that stored only the page.
            ImportError: Without the `pandas` extra.

        >>> import puntobanco as pb
        >>> pb.report("player_pair", shoes=10, seed=1).to_pandas().house_earns.round(2).tolist()
        [186.51]
        """
        if self._frame_columns is None:
            raise BadValueError(
                "this report was stored with only its page, so it has no table of figures",
                remedy="Run the Python program at the end of the page to make the report again.",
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
    """Writes a game-protection report: what a table's bets earn, and what advantage players can take from them.

    The page opens with money an hour: the house's theoretical win, what a card counter or a team takes and at what
    risk, and what knowing the first card is worth. It also gives the cut card position (penetration) that halves the
    exposure. Then come each bet's earnings, with a 95% range for a month, and its paytable, count and perfect play.
    If a bet cannot be counted, the page says which figures are missing. If the rules have a shuffle procedure that
    leaves traces of the previous shoe, the page also says what shuffle tracking takes.

    Args:
        bet: A bet, or a list of bets.
        shoes: The number of shoes to simulate for each count. The counter's risk and perfect play use 1/200 as many,
            but at least 1,000 (or all of them, if there are fewer).
        level: The level of each count: its tags run from -level to +level.
        limits: The table's (minimum, maximum) for every bet; or a dict from each bet, or its name, to such a pair.
        coups_per_hour: The speed of the game, in coups (rounds) an hour.
        title: The page's heading. By default it names the bets.
        currency: A label for the amounts, such as "HKD" or "€". Nothing is converted.
        rules, seed, first_shoe, threads, engine, progress, executor: As for `simulate`.

    Returns:
        A `Report`, which you can save as one HTML file or display in a notebook.

    Raises:
        TypeError, ValueError: If an argument is wrong: for example, there are no bets, a minimum or maximum is
            missing, a dict of limits misses a bet or has an extra one, or the shuffle procedure can change the odds.
        ImportError: Without the `plot` extra.

    >>> import puntobanco as pb
    >>> page = pb.report("dragon7", "las_vegas", limits=(25, 100), shoes=1000, seed=1)
    >>> "A counter takes" in page.html
    True
    """
    bets = _distinct_bets(bet)
    level = whole_number("level", level, 1, MAX_LEVEL)
    limits_by_bet = as_limits_by_bet(limits, bets)
    title = None if title is None else text("title", title)
    currency = None if currency is None else text("currency", currency)
    pace = money("coups_per_hour", coups_per_hour)
    planned = plan_run(shoes, rules, seed, first_shoe, threads, engine, progress, executor).shoes
    remedy = "For this shuffle, use simulate for the house edges, count for card counting, and track for tracking."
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
