"""Misdeals: what recorded cards and totals show to be against the rules.

The rules of drawing and of winning are not stated here. They come from _game/tableau.py.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from puntobanco._game.cards import NO_CARD, RANK_NAMES, RANK_OF, SUITLESS, VALUE_OF, card_name
from puntobanco._game.columns import HANDS
from puntobanco._game.coups import Coups, both_hands, hand_codes, ranks_are_known, suits_are_known
from puntobanco._game.outcomes import WINNER_NAMES
from puntobanco._game.tableau import PLAYER_STOOD, DueDraws, due_draws, winner_of
from puntobanco._records.history import (
    Label,
    Records,
    locate,
    long_hands,
    recorded_totals,
    recorded_winners,
    shoe_bounds,
    shoe_of,
)
from puntobanco._support.arrays import Array, Bytes, Flags
from puntobanco._support.public import returned
from puntobanco._support.text import printable

from .recorded_arrays import BANKER_CARDS, CODES, DECK, PLAYER_CARDS, max_coups_in_a_shoe, shoe_lengths
from .source import Source

_PLACES_IN_A_COUP = 6


@returned
class Violation(NamedTuple):
    """A misdeal that an audit found.

    Attributes:
        shoe: The shoe's number or name in the file. If the file gives none, shoes are numbered from 1.
        coup: The coup's number in the file. If the file gives none, each shoe's coups are numbered from 1.
        line: The line of the file, or None if the records have no lines.
        kind: "third_card", "hand_size", "total", "winner", "copies" or "shoe_length".
        message: What is wrong, in words. "The tableau" in a message is the third-card rule.

    >>> import pathlib
    >>> import puntobanco as pb
    >>> _ = pathlib.Path("coups.csv").write_text("winner,player cards,banker cards\\nP,K 6 A,Q 6\\n")
    >>> print(*pb.audit(pb.read("coups.csv")).violations)
    shoe 1, coup 1 (line 2): the player drew a third card on 6, where the tableau stands
    """

    shoe: Label
    coup: int
    line: int | None
    kind: str
    message: str

    def __str__(self) -> str:
        line = f" (line {self.line})" if self.line else ""
        return printable(f"shoe {self.shoe}, coup {self.coup}{line}: {self.message}")


@dataclass(slots=True)
class _Fault:
    """A violation, placed by its coup's row in the records. `kind` and `message` are those of a `Violation`."""

    row: int
    kind: str
    message: str


def find_violations(records: Records, source: Source) -> list[Violation]:
    """Returns every violation, in the order of the coups."""
    decks = source.rules.decks
    faults = _faults_of_coups(records)
    if source.is_divided:
        faults += _faults_of_shoes(records, decks)
    elif source.is_a_shuffler:
        every_row = np.arange(shoe_bounds(records)[-1] + 1)
        faults += _too_many_copies(records, every_row, decks, "coup")

    violations = []
    for fault in sorted(faults, key=lambda fault: fault.row):
        where = locate(records, fault.row)
        violations.append(Violation(where.shoe, where.coup, where.line, fault.kind, fault.message))
    return violations


def misdealt_shoes(records: Records, decks: int) -> Array:
    """Returns the indices of the shoes with a violation, if each is taken to be one shoe of so many decks."""
    faults = _faults_of_coups(records) + _faults_of_shoes(records, decks)
    return np.unique(shoe_of(records, np.array([fault.row for fault in faults], np.int64)))


def unchecked(records: Records, source: Source) -> dict[str, str]:
    """Says what `find_violations` cannot check, and why."""
    reasons = {}
    if records.coups is None:
        reasons["the deal"] = "no cards are recorded"
    if not source.is_divided and not source.is_a_shuffler:
        reasons["shoe lengths"] = "the coups are not divided into shoes"
        if records.coups is not None:
            reasons["copies of a card"] = "the coups are not divided into shoes"
    return reasons


def against_the_tableau(hands: Bytes) -> Flags:
    """Says for each row of an array of hands whether either hand drew or stood wrongly."""
    player = hands[:, PLAYER_CARDS]
    banker = hands[:, BANKER_CARDS]
    should_draw = due_draws(player, banker).should_draw
    player_erred = (player[:, 2] != NO_CARD) != should_draw["player"]
    banker_erred = (banker[:, 2] != NO_CARD) != should_draw["banker"]
    return np.asarray(player_erred | banker_erred)


def _indices_where(flags: Flags) -> list[int]:
    indices: list[int] = np.flatnonzero(flags).tolist()
    return indices


# What can be wrong with one coup, whatever it was dealt from


def _faults_of_coups(records: Records) -> list[_Fault]:
    coups = records.coups
    if coups is None:
        return list(_faults_of_totals_without_cards(records))

    wrong_sizes = list(_wrong_hand_sizes(records, coups))
    others = [*_wrong_draws(coups), *_wrong_totals(records, coups), *_wrong_winners(records, coups)]
    # The draws and totals of a coup mean nothing if one of its hands is of the wrong size.
    rows_of_wrong_size = {fault.row for fault in wrong_sizes}
    return wrong_sizes + [fault for fault in others if fault.row not in rows_of_wrong_size]


def _wrong_hand_sizes(records: Records, coups: Coups) -> Iterator[_Fault]:
    for (row, hand), cards in long_hands(records).items():
        names = " ".join(map(card_name, cards))
        yield _Fault(row, "hand_size", f"the {hand} has {len(cards)} cards ({names}), and the maximum is three")
    for hand in HANDS:
        for row in _indices_where(hand_codes(coups, hand)[:, 1] == NO_CARD):
            yield _Fault(row, "hand_size", f"the {hand} has one card, and each hand gets two")


def _wrong_draws(coups: Coups) -> Iterator[_Fault]:
    due = due_draws(hand_codes(coups, "player"), hand_codes(coups, "banker"))
    for hand, drew in ("player", coups.player_drew), ("banker", coups.banker_drew):
        for row in _indices_where(drew != due.should_draw[hand]):
            situation = f"on {due.opening[hand][row]}{_circumstances(due, hand, row)}"
            if drew[row]:
                message = f"the {hand} drew a third card {situation}, where the tableau stands"
            else:
                message = f"the {hand} stood {situation}, where the tableau draws"
            yield _Fault(row, "third_card", message)


def _circumstances(due: DueDraws, hand: str, row: int) -> str:
    """Says what else the tableau goes by for this hand, beside its own total."""
    if due.natural[row]:
        return " after a natural"
    if hand == "player":
        return ""
    if due.player_third[row] == PLAYER_STOOD:
        return " after the player stood"
    return f" against a third card worth {due.player_third[row]}"


def _wrong_totals(records: Records, coups: Coups) -> Iterator[_Fault]:
    for hand, by_cards in ("player", coups.player_total), ("banker", coups.banker_total):
        recorded = recorded_totals(records, hand)
        if recorded is None:
            continue
        for row in _indices_where((recorded >= 0) & (recorded != by_cards)):
            message = f"the {hand}'s total is recorded as {recorded[row]}, but the cards make {by_cards[row]}"
            yield _Fault(row, "total", message)


def _wrong_winners(records: Records, coups: Coups) -> Iterator[_Fault]:
    winners = recorded_winners(records)
    for row in _indices_where(winners != coups.winner):
        totals = f"player {coups.player_total[row]}, banker {coups.banker_total[row]}"
        message = f"the winner is recorded as {WINNER_NAMES[winners[row]]}, but the cards make {totals}"
        yield _Fault(row, "winner", message)


def _faults_of_totals_without_cards(records: Records) -> Iterator[_Fault]:
    """If a file has both totals, each must be possible, and the winner must agree with them. A blank total is -1."""
    player = recorded_totals(records, "player")
    banker = recorded_totals(records, "banker")
    if player is None or banker is None:
        return
    winners = recorded_winners(records)
    is_impossible = np.maximum(player, banker) > 9
    has_both = np.minimum(player, banker) >= 0
    has_wrong_winner = has_both & (winners != winner_of(player.clip(0, 9), banker.clip(0, 9)))

    for row in _indices_where(is_impossible | has_wrong_winner):
        if is_impossible[row]:
            yield _Fault(row, "total", f"a total is recorded as {max(player[row], banker[row])}, and the maximum is 9")
        else:
            totals = f"player {player[row]}, banker {banker[row]}"
            message = f"the winner is recorded as {WINNER_NAMES[winners[row]]}, but the totals are {totals}"
            yield _Fault(row, "winner", message)


# What a shoe of so many decks could not have dealt


def _faults_of_shoes(records: Records, decks: int) -> list[_Fault]:
    return [*_too_many_copies(records, shoe_bounds(records), decks, "shoe"), *_too_many_coups(records, decks)]


def _too_many_coups(records: Records, decks: int) -> Iterator[_Fault]:
    most = max_coups_in_a_shoe(decks)
    lengths = shoe_lengths(records)
    for shoe in _indices_where(lengths > most):
        first_row_too_many = int(shoe_bounds(records)[shoe]) + most
        message = f"the shoe has {lengths[shoe]:,} coups, and with decks={decks} there are cards for {most}"
        yield _Fault(first_row_too_many, "shoe_length", message)


@dataclass(frozen=True)
class _CopyLimit:
    """A way of sorting cards into kinds, and how many of each kind a pack holds."""

    kind_of: Array  # This gives each card code's kind, or -1 if the code is not counted.
    names: list[str]  # Each kind has a name that can follow a number.
    most: int


def _copy_limits(coups: Coups, decks: int) -> list[_CopyLimit]:
    """Cards are counted one by one; also by rank if a suit is unknown; and tens and faces together if a rank is."""
    codes = np.arange(CODES)
    card_names = [f"copies of {card_name(card)}" for card in range(DECK)]
    limits = [_CopyLimit(np.where(codes < SUITLESS, codes, -1), card_names, decks)]
    if not suits_are_known(coups):
        limits.append(_CopyLimit(RANK_OF, [f"cards of rank {name}" for name in RANK_NAMES], 4 * decks))
    if not ranks_are_known(coups):
        limits.append(_CopyLimit(np.where(VALUE_OF == 0, 0, -1), ["tens and faces"], 16 * decks))
    return limits


def _too_many_copies(records: Records, shuffles: Array, decks: int, noun: str) -> Iterator[_Fault]:
    """Finds each kind of card that comes more often between two shuffles than the pack holds it.

    Args:
        shuffles: The rows before which the cards are shuffled, and then the number of rows.
        noun: The word for what lies between two shuffles: "shoe" or "coup".
    """
    if records.coups is None:
        return
    hands = both_hands(records.coups)
    for limit in _copy_limits(records.coups, decks):
        has_room_for_too_many = _PLACES_IN_A_COUP * np.diff(shuffles) > limit.most
        for stretch in _indices_where(has_room_for_too_many):
            start, end = shuffles[stretch : stretch + 2].tolist()
            kinds: Array = limit.kind_of[hands[start:end]].ravel()
            counts = np.bincount(kinds[kinds >= 0])
            for kind in _indices_where(counts > limit.most):
                place_of_first_too_many = int(np.flatnonzero(kinds == kind)[limit.most])
                held = f"{counts[kind]} {limit.names[kind]}"
                message = f"the {noun} has {held}, and with decks={decks} there are only {limit.most}"
                yield _Fault(start + place_of_first_too_many // _PLACES_IN_A_COUP, "copies", message)
