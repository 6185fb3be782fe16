"""A coup has a row for each wager on it. This finds which rows tell of the same coup."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from puntobanco._game.cards import CODE_OF, NO_CARD, SOME_TEN, SUITLESS
from puntobanco._game.coups import HANDS
from puntobanco._support.arrays import Array, Flags, Floats

from .hints import hint
from .rows import Reading, RecordError

_NUMBER_THE_COUPS = f"Name the column that numbers the coups, as in {hint(coup='…')}, or add one"
_FALSE_REFUSALS = 0.001  # at most this share of honest files whose rows are all different coups

# Upper bounds on the chance that the next coup repeats something. They hold if ties are not kept too.
_SAME_WINNER = {"B": 0.51, "P": 0.5, "T": 0.1}
_SAME_TOTALS = 0.025
_SAME_CARD = np.full(256, 1 / 13)
_SAME_CARD[:SUITLESS] = 1 / 52
_SAME_CARD[SOME_TEN] = 4 / 13
_SAME_CARD[NO_CARD] = 1
_ORDERS = 4  # in which the two hands' opening cards can come, if they are written sorted


def first_of_each_coup(columns: Mapping[str, Array], reading: Reading) -> Flags:
    """Which of the sorted rows start a coup. The others must agree with it in all of `columns`."""
    again = (np.diff(columns["shoe"]) == 0) & (np.diff(columns["coup"]) == 0)
    for role in sorted(columns.keys() - {"line"}):
        differs = again & ~_repeats(columns[role])
        if differs.any():
            row = int(differs.argmax())
            cause = f"coup {columns['coup'][row]} is also on {reading.unit} {columns['line'][row]}"
            remedy = f"Correct one. If shoes share a number, as from day to day, give {hint(shoe=None)}"
            if "table" not in columns:
                remedy += f". If they are at different tables, name that column, as in {hint(table='…')}"
            raise RecordError(int(columns["line"][row + 1]), f"{cause}, where its {role} differs. {remedy}")
    return np.append(True, ~again)


def _repeats(column: Array) -> Flags:
    """For each row but the first, whether it is as the one before."""
    same = column[1:] == column[:-1]
    return np.asarray(same if column.ndim == 1 else same.all(axis=1))


def check_shoes_are_not_bettors(columns: Mapping[str, Array], bettors: Array) -> None:
    """With no column for the shoe, the coups' numbers may start again only because another bettor's rows do."""
    new_shoe, new_bettor = np.diff(columns["shoe"]) != 0, ~_repeats(bettors)
    doubtful = new_shoe & new_bettor
    if "table" in columns:
        doubtful &= _repeats(columns["table"])
    if doubtful.any() and not (new_bettor & ~new_shoe).any():
        raise RecordError(
            int(columns["line"][doubtful.argmax() + 1]),
            "the coups' numbers start again with another bettor, who may have played the same shoe or a new one. "
            f"Name the shoe's column, as in {hint(shoe='…')}, or use {hint(shoe=None)} if it is a new shoe",
        )


def check_each_row_is_a_coup(
    columns: Mapping[str, Array], winners: Array, bettors: Array | None, marks: Sequence[Array], reading: Reading
) -> None:
    """With no column for the coup, refuses rows that show two wagers on one coup.

    `winners` are the rows' letters. `marks` are columns in which two wagers on one coup would differ, such as the bet.
    """
    lines, in_one_shoe = columns["line"], np.diff(columns["shoe"]) == 0
    if bettors is not None:
        changes = in_one_shoe & ~_repeats(bettors)
        if changes.any():
            cause = "a second bettor plays this shoe, and no column says which of their wagers are on the same coup"
            raise RecordError(int(lines[changes.argmax() + 1]), f"{cause}. {_NUMBER_THE_COUPS}")

    same = in_one_shoe.copy()
    for role in columns.keys() - {"line"}:
        same &= _repeats(columns[role])
    chances = _chances_of_a_repeat(columns, winners)[:-1]
    # A run of one winner is the audit's to judge, so winners alone show a repeat only where the bet changes.
    groups = [in_one_shoe] if chances.max(initial=0) < min(_SAME_WINNER.values()) else []
    for mark in marks:
        changes = in_one_shoe & ~_repeats(mark)
        values, counts = np.unique(mark[1:][changes], return_counts=True)
        groups += [changes & (mark[1:] == value) for value in values[np.argsort(-counts)[:10]]]
        groups.append(changes)
    for group in groups:
        repeats, pairs = int((same & group).sum()), int(group.sum())
        if repeats and _tail(repeats, pairs, float(chances[group].mean())) * len(groups) < _FALSE_REFUSALS:
            raise RecordError(
                int(lines[(same & group).argmax() + 1]),
                f"it repeats the coup of the row before, as {same.sum():,} of the {len(lines):,} rows do. That is too "
                f"many for chance, so they are wagers on one coup, and no column says which. {_NUMBER_THE_COUPS}",
            )


def _chances_of_a_repeat(columns: Mapping[str, Array], winners: Array) -> Floats:
    """For each row, a bound on the chance that a new coup is recorded just as that row's is."""
    if "player_cards" in columns:
        cards = np.hstack([columns[f"{side}_cards"] for side in HANDS])
        if not np.isin(cards, [CODE_OF[face] for face in "jqk"]).any():  # some write every face as a 10
            cards[cards == CODE_OF["10"]] = SOME_TEN
        return np.asarray(_ORDERS * _SAME_CARD[cards].prod(axis=1))
    chances = np.ones(len(winners))
    for letter, chance in _SAME_WINNER.items():
        chances[winners == letter] = chance
    if "player_total" in columns and "banker_total" in columns:
        chances[(columns["player_total"] >= 0) & (columns["banker_total"] >= 0)] = _SAME_TOTALS
    return chances


def _tail(hits: int, trials: int, chance: float) -> float:
    """Chernoff's bound on the chance of so many hits or more, in trials whose mean chance is given."""
    share = hits / trials
    if share <= chance:
        return 1.0
    divergence = share * math.log(share / chance)
    if share < 1:
        divergence += (1 - share) * math.log((1 - share) / (1 - chance))
    return math.exp(-trials * divergence)
