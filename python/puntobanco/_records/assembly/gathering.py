"""Making `Records` of coded rows that are in order, and that each hold one coup or one run of results."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from puntobanco._game.coups import Coups, winner_letters
from puntobanco._game.outcomes import WINNER_LETTERS
from puntobanco._game.rules import as_rules
from puntobanco._records.cells.winners import as_bpt, conflicting_initials
from puntobanco._records.context import ReadContext
from puntobanco._records.history import Label, Records, as_dealt, split_into_shoes
from puntobanco._records.messages import packed
from puntobanco._records.refusals import RecordError, Unreadable, columns_hint
from puntobanco._support.arguments import shown
from puntobanco._support.arrays import Array
from puntobanco._support.errors import Argument, Message

from .coded_rows import CodedRows
from .hands import LongHands, winners_by_totals

_MIN_ROWS_OF_TALLIES = 4  # With so many rows, real totals pass for tallies in under 1 file in 10,000.
_MAX_COUPS_WITHOUT_DOUBT = 6  # In one shoe that is no longer, it is not odd that the only tie is the last coup.
_E_IS_A_TIE = Argument("winners", {"E": "T"})
_KEPT_AS_WRITTEN = ["coup", "player_total", "banker_total"]


def gather(coded: CodedRows, layout: str, context: ReadContext, long_hands: LongHands | None = None) -> Records:
    """The records, with all the notes that have been made so far. The rows' cards must have been laid out."""
    columns = coded.columns
    shoe = columns["shoe"]
    first_rows = [0, *(np.flatnonzero(np.diff(shoe)) + 1).tolist()]
    bounds = [*first_rows, len(shoe)]
    labels = [coded.shoe_names[code] for code in shoe[first_rows].tolist()]
    tables = None
    if "table" in columns:
        tables = [coded.table_names[code] for code in columns["table"][first_rows].tolist()]

    if _has_one_result_a_row(coded):
        _check_no_shoe_is_mistyped(labels, bounds, columns["line"])
    _note_missing_coups(coded, context)
    coups = None
    if "player_cards" in columns:
        rules = as_rules(context.rules)
        coups = as_dealt(columns["player_cards"], columns["banker_cards"], labels, np.diff(bounds), rules, context.seed)
    results = _results_of_each_shoe(coded, coups, bounds, context)

    as_written = {role: columns[role] for role in _KEPT_AS_WRITTEN if role in columns}
    each_coup_has_a_line = context.rows_are_lines and set(coded.results) <= set(WINNER_LETTERS)
    if each_coup_has_a_line:
        as_written["line"] = columns["line"]
    return Records(
        results=results,
        shoes=labels,
        coups=coups,
        rules=context.rules,
        notes=[str(note) for note in context.notes],
        layout=layout,
        encoding=context.encoding,
        tables=tables,
        _as_written=as_written,
        _long_hands=long_hands or {},
        _messages=packed(context.notes),
        _rows_were_moved=bool((columns["line"][1:] < columns["line"][:-1]).any()),
    )


def _has_one_result_a_row(coded: CodedRows) -> bool:
    return all(len(results) == 1 for results in coded.results)


def _check_no_shoe_is_mistyped(labels: list[Label], bounds: list[int], lines: Array) -> None:
    """Refuses a single row with a shoe such as "1?" beside shoe 1, which would otherwise become a shoe of its own."""
    lengths = np.diff(bounds)
    for shoe in np.flatnonzero(lengths == 1).tolist():
        name = labels[shoe]
        if not isinstance(name, str):
            continue
        for neighbour in (shoe - 1, shoe + 1):
            if not 0 <= neighbour < len(labels) or lengths[neighbour] == 1:
                continue
            number = labels[neighbour]
            if isinstance(number, int) and str(number) in re.findall(r"\d+", name):
                raise RecordError(
                    int(lines[bounds[shoe]]),
                    f"{shown(name)} would be a shoe of one coup, beside shoe {number}",
                    "Correct it, or give it a number of its own",
                )


def _note_missing_coups(coded: CodedRows, context: ReadContext) -> None:
    columns = coded.columns
    if "coup" not in columns:
        return
    gaps = np.flatnonzero((np.diff(columns["coup"]) > 1) & (np.diff(columns["shoe"]) == 0))
    if len(gaps):
        after_first_gap = f"{context.row_noun} {columns['line'][gaps[0] + 1]}"
        context.notes.append(f"coup numbers are missing in {len(gaps)} place(s), first before {after_first_gap}")


def _results_of_each_shoe(coded: CodedRows, coups: Coups | None, bounds: list[int], context: ReadContext) -> list[str]:
    """A string of B, P and T for each shoe: from the recorded winners, or else the cards, or else the totals."""
    columns = coded.columns
    if "winner" in columns:
        first_lines = columns["line"][bounds[:-1]].tolist()
        has_hands = coups is not None or "player_total" in columns
        return _in_one_alphabet(_raw_results_of_each_shoe(coded, bounds), first_lines, has_hands, context)
    if coups is not None:
        context.notes.append("there is no winner column, so the winners are those of the cards")
        return split_into_shoes(winner_letters(coups), bounds)
    if "player_total" in columns and "banker_total" in columns:
        _check_totals_give_winners(columns["player_total"], columns["banker_total"], columns["line"])
        context.notes.append("there is no winner column, so the winners are those of the totals")
        letters = winners_by_totals(columns["player_total"], columns["banker_total"])
        return split_into_shoes("".join(letters.tolist()), bounds)
    raise RecordError(None, "it has no winners, cards or totals")


def _raw_results_of_each_shoe(coded: CodedRows, bounds: list[int]) -> list[str]:
    codes = coded.columns["winner"]
    if _has_one_result_a_row(coded):
        letters = np.frombuffer("".join(coded.results).encode(), np.uint8)
        return split_into_shoes(letters[codes].tobytes().decode(), bounds)
    runs = [coded.results[code] for code in codes.tolist()]
    return ["".join(runs[start:end]) for start, end in pairwise(bounds)]


def _check_totals_give_winners(player: Array, banker: Array, lines: Array) -> None:
    """Refuses totals that no hands could have, and columns that count each side's wins rather than its points."""
    is_impossible = (np.minimum(player, banker) < 0) | (np.maximum(player, banker) > 9)
    if is_impossible.any():
        raise RecordError(
            int(lines[is_impossible].min()),
            "the row has no winner, and lacks two totals from 0 to 9 that would give it",
            Message("Correct them, or name a column, as in ", columns_hint(winner="…")),
        )
    if len(lines) < _MIN_ROWS_OF_TALLIES:
        return
    steps = np.diff([player, banker])
    never_fall = steps.min() >= 0
    rise_by_one_at_most = steps.sum(axis=0).max() == 1  # Both together do, from any row to the next.
    if never_fall and rise_by_one_at_most:
        raise RecordError(
            None,
            "it has no winners, and its two totals only ever rise by one, as tallies of wins do",
            Message("Add a column of winners, or name it, as in ", columns_hint(winner="…")),
        )


def _in_one_alphabet(shoes: list[str], first_lines: list[int], has_hands: bool, context: ReadContext) -> list[str]:
    """Each shoe's raw results as B, P and T.

    If an E ends each shoe, it may be a tie or may mark the end. It is a mark if the file writes ties as T. It is a tie
    if it has hands beside it, or if there is one such shoe, which is very short. Otherwise the file is refused.
    """
    all_results = "".join(shoes)
    if not any(letter in all_results for letter in "EJtp"):
        return shoes
    conflicting = conflicting_initials(all_results)
    if _an_e_ends_each_shoe(shoes):
        if "E" in conflicting:
            doubt = "the E that ends each shoe is not read, since ties are T. If it is a tie, say "
            context.notes.append(Message(doubt, _E_IS_A_TIE))
            shoes = [shoe.removesuffix("E") if len(shoe) > 1 else shoe for shoe in shoes]
        elif not has_hands:
            _check_the_final_e_is_a_tie(shoes, first_lines[0])

    converted = []
    for shoe, line in zip(shoes, first_lines, strict=True):
        try:
            converted.append(as_bpt(shoe, conflicting))
        except Unreadable as error:
            raise error.at_line(line) from None
    return converted


def _ends_with_its_only_e(shoe: str) -> bool:
    return len(shoe) > 1 and shoe.find("E") == len(shoe) - 1


def _an_e_ends_each_shoe(shoes: Sequence[str]) -> bool:
    finished = shoes[:-1] or shoes  # The last of several shoes may be unfinished.
    return all(map(_ends_with_its_only_e, finished))


def _check_the_final_e_is_a_tie(shoes: Sequence[str], first_line: int) -> None:
    if "E" in shoes[-1][:-1]:  # The last shoe has an E that ends nothing, so E is a tie.
        return
    if sum(map(_ends_with_its_only_e, shoes)) > 1 or len(shoes[0]) > _MAX_COUPS_WITHOUT_DOUBT:
        raise RecordError(
            first_line,
            "an E ends the shoe and appears nowhere else, so it could be a tie or an end mark",
            Message("Say ", _E_IS_A_TIE, " if it is a tie, or ", Argument("winners", {"E": None}), " if it is a mark"),
        )
