"""`report`: what a table earns and how exposed it is, on one page of HTML, with the Python that repeats it."""

import os
import textwrap
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from fractions import Fraction
from html import escape
from importlib import resources
from string import Template
from typing import Any

import numpy as np

from puntobanco import _core
from puntobanco._game.outcomes import SHAPE
from puntobanco._game.rules import Rules, RulesLike, cut_words, describe, in_words, require_uniform_shoes
from puntobanco._odds.bet import Bet, Made, evaluate, events_of, parts_of
from puntobanco._odds.catalogue import BetLike, as_bet, as_bets
from puntobanco._odds.listing import every_outcome, possible_cells
from puntobanco._odds.tags import MOST_LEVEL
from puntobanco._run.options import ProgressLike, SeedLike, plan_run
from puntobanco._support.arguments import Number, file_path, shown, whole_number
from puntobanco._support.errors import BadValueError
from puntobanco._support.extras import require
from puntobanco._support.files import write_whole
from puntobanco._support.money import as_limits, money
from puntobanco._support.public import returned
from puntobanco._support.text import printable
from puntobanco._version import __version__

from .findings import Brief, Findings, findings
from .markup import element, framed, listed, paragraph, stake
from .sections import detail
from .summary import summary

_MOST_IN_TITLE = 5
_MOST_PAYOUTS = 50  # of a bet that is written out
_OUTCOME = """def outcome(c):  # as digits: the two totals, whether each hand drew, and whether each has a pair
    digits = c.player_total, c.banker_total, c.player_drew, c.banker_drew, c.player_pair, c.banker_pair
    return sum(10 ** (5 - place) * digit for place, digit in enumerate(digits))
"""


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

    html: str = field(repr=False)
    seed: int

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the page to `path`. The file appears only when it is whole.

        Raises:
            OSError: If the file cannot be written.

        >>> import puntobanco as pb
        >>> pb.report("player_pair", shoes=10, seed=1).save("pair.html")
        """
        write_whole(file_path("path", path), self.html.encode())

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
    play follow. A bet that cannot be counted gets what can be had. Under a shuffle procedure that leaves traces of
    the last shoe, the page also says what a tracker takes.

    Args:
        bet: A bet, or a list of them.
        shoes: For each count. Its risk and perfect play take the first two-hundredth of them, and at least 1,000.
        level: The largest tag of each count.
        limits: The (least, most) that may be staked on each bet.
        coups_per_hour: The table's pace.
        rules, seed, first_shoe, threads, engine, progress, executor: As for `simulate`.

    Returns:
        A `Report`, which saves as one file and shows in a notebook.

    Raises:
        TypeError, ValueError: For a wrong argument, such as no bets, limits that lack an end, or rules with a
            procedure that can change the odds.
        ImportError: Without the `plot` extra.

    >>> import puntobanco as pb
    >>> page = pb.report("dragon7", "las_vegas", limits=(25, 100), shoes=1000, seed=1)
    >>> "A counter takes" in page.html
    True
    """
    several = isinstance(bet, Iterable) and not isinstance(bet, str)
    if not (bets := list(dict.fromkeys(as_bets(bet) if several else [as_bet(bet)]))):
        raise BadValueError("a report needs at least one bet")
    level, (least, most) = whole_number("level", level, 1, MOST_LEVEL), as_limits(limits)
    if not least or not most:
        raise BadValueError(f"a report's money needs both limits, each above 0, as (25, 100) has, not {shown(limits)}")
    pace = money("coups_per_hour", coups_per_hour)
    shoes_run = plan_run(shoes, rules, seed, first_shoe, threads, engine, progress, executor).shoes
    way_out = "simulate gives its edges, count what a counter takes under it, and track what a tracker takes."
    require_uniform_shoes(shoes_run.rules, "report", way_out)
    require("matplotlib.figure", "plot", "report")
    rules, seed = shoes_run.rules, shoes_run.seed
    run: dict[str, Any] = {"seed": seed, "first_shoe": shoes_run.first, "threads": threads, "engine": engine}
    run |= {"progress": progress, "executor": executor}
    brief = Brief(rules, least, most, pace, shoes_run.size, level, run)
    return Report(_page(findings(bets, brief), rules), seed)


def _page(found: Findings, rules: Rules) -> str:
    brief, bets = found.brief, [each.bet for each in found.bets]
    names = listed([bet.name for bet in bets]) if len(bets) <= _MOST_IN_TITLE else f"A table of {len(bets)} bets"
    terms = f"Limits of {stake(brief.least)} to {stake(brief.most)}, at {stake(brief.pace)} coups an hour."
    body = Template(resources.files(__package__).joinpath("page.html").read_text("utf-8")).substitute(
        name=escape(printable(names)),
        terms=paragraph(terms, f"Rules: {describe(rules)}."),
        summary=summary(found),
        rules="".join(element("li", line) for line in in_words(rules)),
        cut=cut_words(rules),
        bets="\n".join(detail(each, found) for each in found.bets),
        method=_method(found, bets, rules),
    )
    return framed(f"{names}: earnings and exposure", body)


def _method(found: Findings, bets: list[Bet], rules: Rules) -> str:
    brief, script = found.brief, Script(bets, rules, found.brief)
    words = []
    if any(each.counted for each in found.bets):
        words.append(f"Each count was run on {brief.shoes:,} shoes.")
    if found.team:
        words.append(f"Its money and risk come from {brief.fewer:,}.")
    if any(each.perfect for each in found.bets):
        words.append(f"Perfect play was run on {brief.fewer:,} shoes.")
    if found.tracked:
        words.append(
            f"The tracker was run on {found.tracked[0].shoes:,} shoes. It makes at most one bet a coup, "
            "and sits out the first shoe after each change of cards."
        )
    if not isinstance(rules.cut_card, int):
        words.append("These rules place the cut card at random; each row fixes it.")
    words += [
        f"The seed is {brief.run['seed']}. Made by puntobanco {__version__}, stream version {_core.STREAM_VERSION}.",
        f"This repeats it{f', once {listed(script.missing)} is supplied' if script.missing else ''}:",
    ]
    return f"{paragraph(*words)}<pre>{escape(script.text)}</pre>"


class Script:
    """A user's bet on the outcome is written out as the outcomes that it pays. Any other is theirs to supply."""

    def __init__(self, bets: Sequence[Bet], rules: Rules, brief: Brief) -> None:
        self.missing: list[str] = []  # the variables that must be supplied
        self._rules, self._names, self._lines = brief.rules, dict[Bet, str](), list[str]()
        self._imports = {"import puntobanco as pb"}
        if rules.shuffle:
            self._imports.add("from puntobanco.shuffles import *")
        listed = ", ".join(map(self._bet, bets))
        options = {
            "limits": f"({self._number(brief.least)}, {self._number(brief.most)})",
            "coups_per_hour": self._number(brief.pace),
            "shoes": brief.shoes,
            "level": brief.level,
        } | {name: brief.run[name] for name in ("seed", "first_shoe")}
        lines = [
            f"rules = pb.{rules!r}",
            f"report = pb.report([{listed}], rules, {', '.join(f'{name}={value}' for name, value in options.items())})",
            'report.save("report.html")',
        ]
        helpers = [_OUTCOME] if "import numpy as np" in self._imports else []
        self.text = "\n".join([*sorted(self._imports), "", *helpers, *self._lines, *lines])

    def _number(self, number: Fraction) -> str:
        if Fraction(written := f"{float(number):.15g}") == number:
            return written
        self._imports.add("from fractions import Fraction")
        return repr(number)

    def _bet(self, bet: Bet) -> str:
        if isinstance(bet, Made) and bet._in_catalogue:
            maker, (pays,) = bet.__reduce__()
            return f"pb.bets.{maker.__name__}({'' if pays is None else list(pays)})"
        if (parts := parts_of(bet))[0][1] is not bet:
            return " + ".join(f"{self._number(stake)} * {self._bet(part)}" for stake, part in parts)
        if bet not in self._names:
            name = self._names[bet] = f"bet{len(self._names) + 1}" if self._names else "bet"
            if written := bet.sees == "outcome" and self._written_out(bet):
                self._imports.add("import numpy as np")
                self._lines.append(f"{name} = {written}")
            else:
                self.missing.append(name)
                self._lines.append(f"# Define or import {name} here. It is your own {bet!r}.")
        return self._names[bet]

    def _written_out(self, bet: Bet) -> str | None:
        labelled = events_of(bet, self._rules)
        values = evaluate(labelled[1] if labelled else bet, next(every_outcome().chunks(self._rules)))
        distinct, times = np.unique(values, return_counts=True)
        if len(labelled[0] if labelled else distinct) > _MOST_PAYOUTS:
            return None
        codes = 10 ** np.arange(5, -1, -1) @ np.array(np.unravel_index(possible_cells(), SHAPE))
        reads_pairs = len(set(zip(codes // 100, values, strict=True))) > len(set(codes // 100))
        codes, read = (codes, "outcome(c)") if reads_pairs else (codes // 100, "outcome(c) // 100")

        def among(value: float) -> str:
            listed = str(np.unique(codes[values == value]).tolist())
            return textwrap.fill(f"np.isin({read}, {listed})", 90, subsequent_indent=" " * 8)

        if labelled:
            lines = [f"    {e.label!r}: (lambda c: {among(n)}, {e.odds!r}),\n" for n, e in enumerate(labelled[0])]
            return f"pb.Bet.from_events({bet.name!r}, {{\n{''.join(lines)}}})"
        usual = float(distinct[times.argmax()])
        pays = [pay for pay in distinct.tolist() if pay != usual] or [usual]
        conditions = "".join(f"    {among(pay)},\n" for pay in pays)
        return f"pb.Bet({bet.name!r}, lambda c: np.select([\n{conditions}], {pays}, {usual!r}))"
