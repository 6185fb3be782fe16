"""The Python program that repeats a report, which ends its page.

A user's own bet is written out as the outcomes that it pays, if the outcome settles it. Any other is theirs to supply.
"""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from puntobanco._game.outcomes import SHAPE
from puntobanco._game.rules import Rules
from puntobanco._odds.bet import Bet, evaluate, events_of, parts_of
from puntobanco._odds.catalogue import catalogue_call
from puntobanco._odds.listing import every_outcome, possible_cells
from puntobanco._odds.multipliers.game import multiplied_call
from puntobanco._odds.payoff import payoff_of
from puntobanco._support.arrays import Floats

from .limits import Limits
from .question import Question

_MAX_PAYOUTS = 50  # of a bet that is written out
_IMPORT_NUMPY = "import numpy as np"
_OUTCOME_FUNCTION = """\
def outcome(c):  # as digits: the two totals, whether each hand drew, and whether each has a pair
    digits = c.player_total, c.banker_total, c.player_drew, c.banker_drew, c.player_pair, c.banker_pair
    return sum(10 ** (5 - place) * digit for place, digit in enumerate(digits))
"""


@dataclass(frozen=True)
class Script:
    text: str
    undefined: list[str]  # the variables that the user must supply


def script_of(bets: Sequence[Bet], question: Question) -> Script:
    writer = _SourceWriter(question.rules)
    if question.table_rules.shuffle:
        writer.imports.add("from puntobanco.shuffles import *")
    sources = [writer.bet(bet) for bet in bets]
    if question.common_limits:
        bets_and_limits = [f"bets = [{', '.join(sources)}]", f"limits = {writer.limits(question.common_limits)}"]
    else:  # The bets themselves are the keys, since two of them may have one name.
        entries = [
            f"    {source}: {writer.limits(question.limits[bet])}," for bet, source in zip(bets, sources, strict=True)
        ]
        bets_and_limits = ["limits = {", *entries, "}", "bets = list(limits)"]
    options = {
        "limits": "limits",
        "coups_per_hour": writer.number(question.coups_per_hour),
        "shoes": question.shoes,
        "level": question.level,
        "seed": question.run_options["seed"],
        "first_shoe": question.run_options["first_shoe"],
    }
    if question.title is not None:
        options["title"] = repr(question.title)
    if question.currency is not None:
        options["currency"] = repr(question.currency)
    keywords = ", ".join(f"{name}={value}" for name, value in options.items())

    lines = [*sorted(writer.imports), ""]
    if _IMPORT_NUMPY in writer.imports:
        lines.append(_OUTCOME_FUNCTION)
    lines += [
        *writer.definitions,
        f"rules = pb.{question.table_rules!r}",
        *bets_and_limits,
        f"report = pb.report(bets, rules, {keywords})",
        'report.save("report.html")',
    ]
    return Script("\n".join(lines), writer.undefined)


class _SourceWriter:
    """Writes expressions for numbers and bets, and collects the imports and definitions that they need."""

    def __init__(self, rules: Rules) -> None:
        self.imports = {"import puntobanco as pb"}
        self.definitions: list[str] = []
        self.undefined: list[str] = []
        self._rules = rules
        self._variables: dict[Bet, str] = {}

    def number(self, number: Fraction) -> str:
        decimal = f"{float(number):.15g}"
        if Fraction(decimal) == number:
            return decimal
        self.imports.add("from fractions import Fraction")
        return repr(number)

    def limits(self, limits: Limits) -> str:
        return f"({self.number(limits.minimum)}, {self.number(limits.maximum)})"

    def bet(self, bet: Bet) -> str:
        call = catalogue_call(bet)
        if call is not None:
            maker, pays = call
            return f"pb.bets.{maker}()" if pays is None else f"pb.bets.{maker}({list(pays)})"
        multiplied = multiplied_call(bet)
        if multiplied is not None:
            odds = "" if multiplied.pays is None else self.number(multiplied.pays)
            return f"pb.bets.{multiplied.game!r}.{multiplied.spot}({odds})"
        parts = parts_of(bet)
        _, first_part = parts[0]
        if first_part is not bet:  # It is a sum or a multiple.
            return " + ".join(f"{self.number(stake)} * {self.bet(part)}" for stake, part in parts)
        if bet not in self._variables:
            self._define(bet)
        return self._variables[bet]

    def _define(self, bet: Bet) -> None:
        variable = f"bet{len(self._variables) + 1}" if self._variables else "bet"
        self._variables[bet] = variable
        source = _written_out(bet, self._rules)
        if source is None:
            self.undefined.append(variable)
            self.definitions.append(f"# Define or import {variable} here. It is your own {bet!r}.")
        else:
            self.imports.add(_IMPORT_NUMPY)
            self.definitions.append(f"{variable} = {source}")


def _written_out(bet: Bet, rules: Rules) -> str | None:
    """An expression for a bet that pays the same as this one, or None if there is no short one."""
    if not payoff_of(bet, rules).is_priced_by_tally:
        return None
    labelled = events_of(bet, rules)
    if labelled is None:
        return _written_by_payout(bet, rules)

    events, numbering_bet = labelled  # That bet's payout is the number of the event that holds.
    if len(events) > _MAX_PAYOUTS:
        return None
    event_numbers = _on_every_outcome(numbering_bet, rules)
    lines = [
        f"    {event.label!r}: (lambda c: {_condition(event_numbers, number)}, {event.odds!r}),\n"
        for number, event in enumerate(events)
    ]
    return f"pb.Bet.from_events({bet.name!r}, {{\n{''.join(lines)}}})"


def _written_by_payout(bet: Bet, rules: Rules) -> str | None:
    """The payout of most outcomes is the default, and each of the others gets a condition."""
    by_outcome = _on_every_outcome(bet, rules)
    payouts, outcomes_paying = np.unique(by_outcome, return_counts=True)
    if len(payouts) > _MAX_PAYOUTS:
        return None
    default = float(payouts[outcomes_paying.argmax()])
    others = [payout for payout in payouts.tolist() if payout != default]
    if not others:  # np.select needs at least one condition.
        others = [default]
    conditions = "".join(f"    {_condition(by_outcome, payout)},\n" for payout in others)
    return f"pb.Bet({bet.name!r}, lambda c: np.select([\n{conditions}], {others}, {default!r}))"


def _on_every_outcome(bet: Bet, rules: Rules) -> Floats:
    """The bet's payout on each of `possible_cells()`."""
    return evaluate(bet, next(every_outcome().chunks(rules)))


def _condition(by_outcome: Floats, value: float) -> str:
    """An expression in the coups `c` that holds on just those outcomes which have this value."""
    digits = np.array(np.unravel_index(possible_cells(), SHAPE))
    place_values = np.array([100_000, 10_000, 1000, 100, 10, 1])
    codes = place_values @ digits  # Each outcome becomes the six-digit number that _OUTCOME_FUNCTION gives it.
    expression = "outcome(c)"

    # The last two digits are the pairs. If they change no value, the list is much shorter without them.
    without_pairs = codes // 100
    codes_with_values = set(zip(without_pairs, by_outcome, strict=True))
    has_one_value_a_code = len(codes_with_values) == len(set(without_pairs))
    if has_one_value_a_code:
        codes = without_pairs
        expression = "outcome(c) // 100"

    wanted = np.unique(codes[by_outcome == value]).tolist()
    return textwrap.fill(f"np.isin({expression}, {wanted})", 90, subsequent_indent=" " * 8)
