"""`report`: what a table earns and how exposed it is, on one page of HTML."""

import os
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from html import escape
from importlib import resources
from string import Template
from typing import Any

from .. import _core
from .._game.rules import Rules, RulesLike, describe
from .._game.wording import cut_words, in_words
from .._odds.bet import Bet
from .._odds.catalogue import BetLike, as_bet, as_bets
from .._odds.tags import MOST_LEVEL
from .._running.run import ProgressLike, SeedLike, plan_run
from .._support.arguments import Number, file_path, shown, whole_number
from .._support.display import printable
from .._support.extras import require
from .._support.files import replacing
from .._support.money import as_limits, money
from .._support.public import public
from .._version import __version__
from .detail import detail
from .findings import Brief, Findings, findings
from .markup import element, framed, listed, paragraph, stake
from .repeating import Script
from .summary import summary

_MOST_IN_TITLE = 5
_UNSHUFFLED = (
    "Every figure on this page rests on a perfect shuffle, not on this table's procedure. "
    "Someone who tracks that procedure may take more."
)


@public
@dataclass(frozen=True)
class Report:
    """A self-contained HTML page, and the seed that repeats it."""

    html: str = field(repr=False)
    seed: int

    def save(self, path: str | os.PathLike[str]) -> None:
        with replacing(file_path("path", path)) as file:
            file.write(self.html.encode())

    def _repr_html_(self) -> str:
        return f'<iframe srcdoc="{escape(self.html)}" sandbox style="width:100%;height:50em;border:0"></iframe>'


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
    limits: tuple[Number, Number] = (25, 100),
    coups_per_hour: Number = 72,
) -> Report:
    """A page for a manager on one bet or a table's whole set: what it earns, and how exposed it is.

    It opens with money an hour: what the house earns, what a counter or a team takes and with what risk, what a
    glimpse of the first card is worth, and the cut that halves the exposure. Each bet's paytable, count and perfect
    play follow. A bet that cannot be counted gets what can be had. Every figure rests on a perfect shuffle.
    It needs the `plot` extra.

    Args:
        bet: A bet, or a list of them.
        shoes: For each count. Its risk and perfect play take the first two-hundredth of them, and at least 1,000.
        level: The largest tag of each count.
        limits: The (least, most) that may be staked on each bet.
        coups_per_hour: The table's pace.

    The other arguments are those of `simulate`.

    Returns:
        A `Report`, which saves as one file and shows in a notebook.

    Raises:
        TypeError, ValueError: For a wrong argument, such as no bets, or limits that lack an end.

    >>> import puntobanco as pb
    >>> page = pb.report(["dragon7", "panda8"], "las_vegas", limits=(25, 100), shoes=10**4, seed=1)
    >>> "A team takes" in page.html
    True
    """
    several = isinstance(bet, Iterable) and not isinstance(bet, str)
    if not (bets := list(dict.fromkeys(as_bets(bet) if several else [as_bet(bet)]))):
        raise ValueError("a report needs at least one bet")
    level, (least, most) = whole_number("level", level, 1, MOST_LEVEL), as_limits(limits)
    if not least or not most:
        raise ValueError(f"a report's money needs both limits, each above 0, as (25, 100) has, not {shown(limits)}")
    pace = money("coups_per_hour", coups_per_hour)
    shoes_run = plan_run(shoes, rules, seed, first_shoe, threads, engine, progress, executor).shoes
    require("matplotlib.figure", "plot", "report")
    rules, seed = shoes_run.rules, shoes_run.seed
    run: dict[str, Any] = {"seed": seed, "first_shoe": shoes_run.first, "threads": threads, "engine": engine}
    run |= {"progress": progress, "executor": executor}
    brief = Brief(replace(rules, shuffle=None), least, most, pace, shoes_run.size, level, run)
    return Report(_page(findings(bets, brief), rules), seed)


def _page(found: Findings, rules: Rules) -> str:
    brief, bets = found.brief, [each.bet for each in found.bets]
    names = listed([bet.name for bet in bets]) if len(bets) <= _MOST_IN_TITLE else f"A table of {len(bets)} bets"
    terms = f"Limits of {stake(brief.least)} to {stake(brief.most)}, at {stake(brief.pace)} coups an hour."
    body = Template(resources.files(__package__).joinpath("page.html").read_text("utf-8")).substitute(
        name=escape(printable(names)),
        terms=paragraph(terms, f"Rules: {describe(rules)}.") + (element("aside", _UNSHUFFLED) if rules.shuffle else ""),
        summary=summary(found),
        rules="".join(element("li", line) for line in in_words(rules)),
        cut=cut_words(rules),
        bets="\n".join(detail(each, found) for each in found.bets),
        method=_method(found, bets, rules),
    )
    return framed(f"{names}: earnings and exposure", body)


def _method(found: Findings, bets: list[Bet], rules: Rules) -> str:
    brief, script = found.brief, Script(bets, rules, found.brief)
    counts = f"Each count was run on {brief.shoes:,} shoes, and its money and risk on {brief.fewer:,}."
    words = [
        counts * any(each.counted for each in found.bets),
        f"Perfect play was run on {brief.fewer:,} shoes." * any(each.perfect for each in found.bets),
        "" if isinstance(rules.cut_card, int) else "These rules place the cut card at random; each row fixes it.",
        f"The seed is {brief.run['seed']}. Made by puntobanco {__version__}, stream version {_core.STREAM_VERSION}.",
        f"This repeats it{f', once {listed(script.missing)} is supplied' if script.missing else ''}:",
    ]
    return f"{paragraph(*words)}<pre>{escape(script.text)}</pre>"
