"""Misdeals: what recorded cards and totals show to be against the rules."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from puntobanco._game.cards import NO_CARD, RANK_NAMES, RANK_OF, SOME_TEN, SUITLESS, VALUE_OF, card_name
from puntobanco._game.coups import HANDS, Coup, Coups
from puntobanco._game.outcomes import BY_CELL, SHAPE, WINNER_NAMES
from puntobanco._game.rules import Rules
from puntobanco._records.history import Label, Records
from puntobanco._run.deal import coup
from puntobanco._support.arrays import Array, Bytes, Flags
from puntobanco._support.public import returned
from puntobanco._support.text import printable

_STOOD = 10


@returned
class Violation(NamedTuple):
    """A misdeal that an audit found.

    Attributes:
        shoe: Its number or name in the file. If the file gives none, they count from 1.
        coup: Its number in the file, or else in its shoe from 1.
        line: Its line in the file, or None if there is none to point to.
        kind: "third_card", "hand_size", "total", "winner", "copies" or "shoe_length".
        message: What is wrong, in words.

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


_Found = Iterator[tuple[int, str, str]]  # a row, a kind and a message


def find_violations(records: Records, rules: Rules, divided: bool) -> list[Violation]:
    """`divided` is whether the cards are shuffled only between the recorded shoes."""
    found = _misdeals(records)
    if divided:
        found += [*_copies(records, records._bounds, rules.decks, "shoe"), *_long_shoes(records, rules.decks)]
    elif rules.max_coups == 1:
        found += _copies(records, np.arange(records._bounds[-1] + 1), rules.decks, "coup")
    found.sort(key=lambda one: one[0])
    return [Violation(*records._place(row), kind, message) for row, kind, message in found]


def misdealt_shoes(records: Records, decks: int) -> Array:
    """The places of those with a violation, if each is taken to be one shoe of so many decks."""
    found = [*_misdeals(records), *_copies(records, records._bounds, decks, "shoe"), *_long_shoes(records, decks)]
    return np.unique(records._bounds.searchsorted([row for row, _, _ in found], "right") - 1)


def _misdeals(records: Records) -> list[tuple[int, str, str]]:
    """What is wrong with a coup, whatever it was dealt from."""
    coups = records.coups
    if coups is None:
        return list(_totals_alone(records))
    sizes = list(_hand_sizes(records, coups))
    odd = {row for row, _, _ in sizes}  # their totals and draws mean nothing
    return sizes + [found for found in (*_third_cards(coups), *_arithmetic(records, coups)) if found[0] not in odd]


def unchecked(records: Records, rules: Rules, divided: bool) -> Iterator[tuple[str, str]]:
    """What could not be checked, and why."""
    if records.coups is None:
        yield "the deal", "no cards are recorded"
    if not divided and rules.max_coups != 1:
        yield "shoe lengths", "the coups are not divided into shoes"
        if records.coups is not None:
            yield "copies of a card", "the coups are not divided into shoes"


def _long_shoes(records: Records, decks: int) -> _Found:
    most, bounds = 52 * decks // 4, records._bounds  # a coup takes at least four cards
    for shoe in _rows(np.diff(bounds) > most):
        message = (
            f"the shoe has {len(records.results[shoe]):,} coups, and with decks={decks} there are cards for {most}"
        )
        yield int(bounds[shoe]) + most, "shoe_length", message


def _rows(where: Flags) -> list[int]:
    rows: list[int] = np.flatnonzero(where).tolist()
    return rows


def _hand_sizes(records: Records, coups: Coups) -> _Found:
    for (row, hand), cards in records._long_hands.items():
        yield (
            row,
            "hand_size",
            f"the {hand} has {len(cards)} cards ({' '.join(map(card_name, cards))}), and three is the most",
        )
    for hand in HANDS:
        for row in _rows(coups._hands[hand][:, 1] == NO_CARD):
            yield row, "hand_size", f"the {hand} has one card, and each hand gets two"


@cache
def _tableau() -> tuple[Flags, Flags]:
    """As the core deals: whether the player draws, by total; and the banker, by total and the player's third card."""
    card, rules = "KA23456789", Rules(deal="pairs")  # by value

    def dealt(player: int, banker: int, third: int) -> Coup:
        return coup(["K", card[player], "K", card[banker], card[third], "K"], rules)

    by_banker = [[*(dealt(0, total, third) for third in range(10)), dealt(6, total, 0)] for total in range(10)]
    return (
        np.array([dealt(total, 0, 0).player_drew for total in range(10)]),
        np.array([[one.banker_drew for one in row] for row in by_banker]),
    )


class _Draws(NamedTuple):
    """What the tableau goes by, and what it asks for. The dictionaries are by hand."""

    opening: dict[str, Array]
    natural: Flags
    third: Array  # the value of the player's third card, or _STOOD
    due: dict[str, Flags]


def _draws(hands: dict[str, Bytes]) -> _Draws:
    """The banker is judged by what the player did, so that one slip is one finding."""
    values = {hand: VALUE_OF.astype(np.int8)[hands[hand]] for hand in HANDS}
    opening = {hand: (values[hand][:, 0] + values[hand][:, 1]) % 10 for hand in HANDS}
    natural = np.maximum(opening["player"], opening["banker"]) >= 8
    third = np.where(hands["player"][:, 2] != NO_CARD, values["player"][:, 2], _STOOD)
    by_player, by_banker = _tableau()
    due = {
        "player": by_player[opening["player"]] & ~natural,
        "banker": by_banker[opening["banker"], third] & ~natural,
    }
    return _Draws(opening, natural, third, due)


def against_the_tableau(hands: Bytes) -> Flags:
    """Whether either hand drew or stood wrongly. A row has the player's three places, and then the banker's."""
    due = _draws({"player": hands[:, :3], "banker": hands[:, 3:]}).due
    return np.asarray(((hands[:, 2] != NO_CARD) != due["player"]) | ((hands[:, 5] != NO_CARD) != due["banker"]))


def _third_cards(coups: Coups) -> _Found:
    opening, natural, third, due = _draws(coups._hands)
    for hand in HANDS:
        for row in _rows(getattr(coups, f"{hand}_drew") != due[hand]):
            if natural[row]:
                context = " after a natural"
            elif hand == "banker":
                context = (
                    " after the player stood" if third[row] == _STOOD else f" against a third card worth {third[row]}"
                )
            else:
                context = ""
            did, should = ("stood", "draws") if due[hand][row] else ("drew a third card", "stands")
            yield row, "third_card", f"the {hand} {did} on {opening[hand][row]}{context}, where the tableau {should}"


def _arithmetic(records: Records, coups: Coups) -> _Found:
    for hand in HANDS:
        if (written := records._as_written.get(f"{hand}_total")) is not None:
            true = getattr(coups, f"{hand}_total")
            for row in _rows((written >= 0) & (written != true)):
                yield row, "total", f"the {hand}'s total is recorded as {written[row]}, but the cards make {true[row]}"
    winners = records._winners
    for row in _rows(winners != coups.winner):
        totals = f"player {coups.player_total[row]}, banker {coups.banker_total[row]}"
        yield row, "winner", f"the winner is recorded as {WINNER_NAMES[winners[row]]}, but the cards make {totals}"


def _totals_alone(records: Records) -> _Found:
    """Where a file has both totals but no cards."""
    player, banker = (records._as_written.get(f"{hand}_total") for hand in HANDS)
    if player is None or banker is None:
        return
    winners, due = records._winners, BY_CELL["winner"].reshape(SHAPE)[:, :, 0, 0, 0, 0]
    impossible, both = np.maximum(player, banker) > 9, np.minimum(player, banker) >= 0
    for row in _rows(impossible | (both & (winners != due[player.clip(0, 9), banker.clip(0, 9)]))):
        if impossible[row]:
            yield row, "total", f"a total is recorded as {max(player[row], banker[row])}, and 9 is the most"
        else:
            totals = f"player {player[row]}, banker {banker[row]}"
            yield row, "winner", f"the winner is recorded as {WINNER_NAMES[winners[row]]}, but the totals are {totals}"


def _copies(records: Records, bounds: Array, decks: int, unit: str) -> _Found:
    """By card; by rank where a suit is unknown; and for tens and faces together where a rank is.

    `bounds` are the rows at which the cards are shuffled, and `unit` is the word for what lies between two.
    """
    coups = records.coups
    if coups is None:
        return
    codes, every = np.hstack([coups._hands[hand] for hand in HANDS]), np.arange(256)
    vaguest = max(coups._vaguest.values())
    checks = [(np.where(every < SUITLESS, every, -1), decks, [f"copies of {card_name(card)}" for card in range(52)])]
    if vaguest >= SUITLESS:
        checks.append((RANK_OF, 4 * decks, [f"cards of rank {name}" for name in RANK_NAMES]))
    if vaguest == SOME_TEN:
        checks.append((np.where(VALUE_OF == 0, 0, -1), 16 * decks, ["tens and faces"]))
    for kind_of, most, names in checks:
        for place in _rows(6 * np.diff(bounds) > most):  # fewer coups have no room for too many
            start, end = bounds[place : place + 2].tolist()
            kinds: Array = kind_of[codes[start:end]].ravel()
            counts = np.bincount(kinds[kinds >= 0])
            for kind in _rows(counts > most):
                row = start + int(np.flatnonzero(kinds == kind)[most]) // 6
                yield (
                    row,
                    "copies",
                    f"the {unit} has {counts[kind]} {names[kind]}, and with decks={decks} there are only {most}",
                )
