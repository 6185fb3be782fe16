"""The Python that repeats a report."""

import textwrap
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from .._game.outcomes import SHAPE
from .._game.rules import Rules
from .._odds.bet import Bet, Made, evaluate, events_of, parts_of
from .._odds.listing import every_outcome, possible_cells
from .findings import Brief

_MOST_PAYOUTS = 50  # of a bet that is written out
_OUTCOME = """def outcome(c):  # as digits: the two totals, whether each hand drew, and whether each has a pair
    digits = c.player_total, c.banker_total, c.player_drew, c.banker_drew, c.player_pair, c.banker_pair
    return sum(10 ** (5 - place) * digit for place, digit in enumerate(digits))
"""


class Script:
    """A user's bet on the outcome is written out as the outcomes that it pays. Any other is theirs to supply."""

    def __init__(self, bets: Sequence[Bet], rules: Rules, brief: Brief) -> None:
        self.missing: list[str] = []  # the variables that must be supplied
        self._rules, self._names, self._lines = brief.rules, dict[Bet, str](), list[str]()
        self._imports = {"import puntobanco as pb", *["from puntobanco.shuffles import *"] * bool(rules.shuffle)}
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
        helpers = [_OUTCOME] * ("import numpy as np" in self._imports)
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
