"""The results that calls are scored on, and what one unit on each call won.

Coups that are alike in all that settles a bet are of one *kind*. The coups are counted by kind and by call, and only
one coup of each kind is settled. Nothing after that depends on the number of coups.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from puntobanco._casino.review.ties import COUPS_SURE_OF_A_TIE, coups_with_ties_kept
from puntobanco._game.coups import Coups, cells_of, places_of, with_rules
from puntobanco._game.outcomes import Winner
from puntobanco._game.rules import Rules, RulesLike, as_rules
from puntobanco._odds.joint import distinct_rows
from puntobanco._odds.listing import results_are_possible
from puntobanco._odds.payoff import Payoff
from puntobanco._records.history import Records, locate, recorded_totals, recorded_winners, rows_were_moved
from puntobanco._support.arrays import Array, Bytes, Flags, Floats, Ints
from puntobanco._support.errors import BadValueError
from puntobanco._support.text import counted, printable

from .calls import NO_BET, read_winners

_UNKNOWN_TOTAL = -1
_IMPOSSIBLE_TOTAL = 10
_VALUES_OF_A_TOTAL = 12  # These are 0 to 9, and the two above.


@dataclass(frozen=True)
class Results:
    """The argument `results`, whichever form it came in."""

    winners: Array
    rules: Rules
    coups: Coups | None = None  # This is None if the cards are unknown.
    records: Records | None = None

    def totals(self, hand: str, rows: Array | slice) -> Array | None:
        """Returns one hand's recorded totals in these rows, or None if there is no such column."""
        totals = None if self.records is None else recorded_totals(self.records, hand)
        return None if totals is None else totals[rows]

    def place(self, row: int) -> str:
        """Says where a coup is, for a refusal."""
        if self.records is None:
            return f"results[{row}]"
        location = locate(self.records, row)
        return printable(f"coup {location.coup} of shoe {location.shoe}")


@dataclass(frozen=True)
class SettledCalls:
    """The coups that were bet on. There is a row for each kind of coup, and a column for each `Winner`'s bet."""

    calls: Ints  # This is how many coups of that kind had that call.
    payouts: Floats  # This is what one unit on that bet wins there, whether or not it was called.
    is_tie: Flags  # This has an entry for each kind.


def read_results(results: object, rules: RulesLike) -> Results:
    """The rules are those given, or else those that come with the results, or else Spain's."""
    if isinstance(results, Records):
        _require_the_order_of_the_file(results)
        chosen_rules = as_rules(results.rules if rules is None else rules)
        return Results(recorded_winners(results), chosen_rules, results.coups, results)
    if isinstance(results, Coups):
        chosen_rules = as_rules(results.rules if rules is None else rules)
        _require_the_decks_dealt(results, chosen_rules)
        _require_each_coup_once(results)
        return Results(results.winner, chosen_rules, results)
    return Results(read_winners(results), as_rules(rules))


def _require_the_order_of_the_file(records: Records) -> None:
    """Otherwise there are two orders that the calls could be in, and the wrong one would score them on other coups."""
    if rows_were_moved(records):
        raise BadValueError(
            "these records were sorted by table, shoe and coup when they were read, so it is not clear which coup each "
            "prediction is for",
            argument="results",
            remedy="If the predictions follow the file's rows, give its column of winners. If they follow the records, "
            'give records.coups or "".join(records.results). Or sort the rows before reading them.',
        )


def _require_the_decks_dealt(coups: Coups, rules: Rules) -> None:
    """The decks decide the odds. They are sure for coups that we dealt, which are those with a burn on record."""
    places = places_of(coups)
    were_dealt_here = places is not None and places.burnt is not None
    if were_dealt_here and rules.decks != coups.rules.decks:
        raise BadValueError(
            f"rules has {counted(rules.decks, 'deck')}, and the coups were dealt from {coups.rules.decks}",
            argument="rules",
            remedy=f"Give rules with decks={coups.rules.decks}, or leave rules out.",
        )


def _require_each_coup_once(coups: Coups) -> None:
    places = places_of(coups)
    if places is None or places.rows is None or np.bincount(places.rows).max(initial=0) <= 1:
        return
    is_repeat = np.ones(len(coups), bool)
    _, first_places = np.unique(places.rows, return_index=True)
    is_repeat[first_places] = False
    raise BadValueError(
        f"results[{is_repeat.argmax()}] repeats an earlier coup, whose result would be counted twice",
        argument="results",
        remedy="Give each coup once.",
    )


def require_a_call_for_each_coup(calls: Bytes, results: Results) -> None:
    coups = len(results.winners)
    if len(calls) != coups:
        if len(calls) < coups:
            fault = f"{results.place(len(calls))} has no prediction"
        else:
            fault = f"predictions[{coups}] has no result"
        raise BadValueError(
            f"there are {len(calls):,} predictions for {counted(coups, 'coup')}, so {fault}",
            argument="predictions",
            remedy="Give one for every coup in order, ties included, with None where there is no bet.",
        )
    if (calls == NO_BET).all():
        raise BadValueError("predictions has no bet at all, so there is nothing to score", argument="predictions")


def ties_are_left_out(calls: Bytes, results: Results) -> bool:
    """Whether the results plainly skip the ties, in some shoes or in all. A call of a tie there is refused."""
    if results.records is None:
        lacks_ties = np.full(len(calls), not (results.winners == Winner.TIE.value).any())
    elif sum(len(shoe) for shoe in results.records.results if "T" not in shoe) < COUPS_SURE_OF_A_TIE:
        return False  # The full rule below would say so too, but it needs SciPy, which is slow to import.
    else:
        lacks_ties = ~coups_with_ties_kept(results.records, results.rules)
    if np.count_nonzero(lacks_ties) < COUPS_SURE_OF_A_TIE:
        return False

    cannot_win = lacks_ties & (calls == Winner.TIE.value)
    if cannot_win.any():
        raise BadValueError(
            f"predictions[{cannot_win.argmax()}] calls a tie, and the results there leave out the ties",
            argument="results",
            remedy="Give results with their ties, or replace each call of a tie with None.",
        )
    return True


def settle(calls: Bytes, results: Results, payoffs: Sequence[Payoff]) -> SettledCalls:
    """`payoffs` has each `Winner`'s bet. Every one must be settled on every coup that was bet on, for the baseline."""
    kind_of_coup = _kinds(results)
    all_kinds = int(kind_of_coup.max()) + 1
    codes = NO_BET + 1
    counts = np.bincount(kind_of_coup * codes + calls, minlength=all_kinds * codes).reshape(all_kinds, codes)
    calls_by_kind = counts[:, :NO_BET]
    kinds = np.flatnonzero(calls_by_kind.any(axis=1))

    example_of_kind = np.zeros(all_kinds, np.int64)
    example_of_kind[kind_of_coup] = np.arange(len(calls))
    examples = example_of_kind[kinds]

    def first_coup(is_at_fault: Flags) -> str:
        is_one_of_them = np.isin(kind_of_coup, kinds[is_at_fault]) & (calls != NO_BET)
        return results.place(int(is_one_of_them.argmax()))

    is_contradictory = _contradictions(results, examples)
    if is_contradictory.any():
        raise BadValueError(
            f"the winner of {first_coup(is_contradictory)} does not agree with its cards or totals",
            argument="results",
            remedy="Correct the coup, or make no bet on it.",
        )
    payouts = _payouts(results, examples, payoffs)
    is_unsettled = np.asarray(np.isnan(payouts).any(axis=1))
    if is_unsettled.any():
        raise BadValueError(
            f'under variant="{results.rules.variant}" what the banker pays depends on the hand, and the hand in '
            f"{first_coup(is_unsettled)} is not recorded",
            argument="results",
            remedy='Give Coups, or Records with the cards. Winners alone can be scored under variant="standard".',
        )
    return _merged(SettledCalls(calls_by_kind[kinds], payouts, results.winners[examples] == Winner.TIE))


def _merged(settled: SettledCalls) -> SettledCalls:
    """Joins the kinds that pay alike, so that every form of the same results gives the same figures to the last bit."""
    examples, group_of_kind = distinct_rows(settled.payouts.T)
    calls = np.zeros((len(examples), len(Winner)), np.int64)
    np.add.at(calls, group_of_kind, settled.calls)
    return SettledCalls(calls, settled.payouts[examples], settled.is_tie[examples])


def _kinds(results: Results) -> Array:
    """Returns each coup's kind, as a small number."""
    kinds = results.winners.astype(np.int32)
    if results.coups is not None:
        return np.asarray(cells_of(results.coups).astype(np.int32) * len(Winner) + kinds)
    for hand in ("player", "banker"):
        totals = results.totals(hand, slice(None))
        if totals is not None:
            from_zero = totals.astype(np.int64).clip(_UNKNOWN_TOTAL, _IMPOSSIBLE_TOTAL) - _UNKNOWN_TOTAL
            kinds = kinds * _VALUES_OF_A_TOTAL + from_zero
    return kinds


def _contradictions(results: Results, rows: Array) -> Flags:
    """Says for each of these rows whether its cards, or else its totals, give another winner than was recorded."""
    winners = results.winners[rows]
    if results.coups is not None:
        return np.asarray(results.coups.winner[rows] != winners)
    return ~results_are_possible(winners, results.totals("player", rows), results.totals("banker", rows))


def _payouts(results: Results, rows: Array, payoffs: Sequence[Payoff]) -> Floats:
    """Returns a column for each bet. It is NaN where too little is recorded to settle the bet."""
    if results.coups is not None:
        coups = with_rules(results.coups[rows], results.rules)
        return np.column_stack([payoff.on_coups(coups) for payoff in payoffs])
    recorded = results.winners[rows], results.totals("player", rows), results.totals("banker", rows)
    return np.column_stack([payoff.on_results(*recorded) for payoff in payoffs])
