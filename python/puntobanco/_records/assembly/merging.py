"""Finding which rows tell of the same coup, in a file that has a row for each wager.

If two wagers on one coup were read as two coups, the history would have streaks that were never dealt. So where no
column numbers the coups, a file that shows any sign of that is refused.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from puntobanco._game.cards import CODE_OF, NO_CARD, SOME_TEN, SUITLESS
from puntobanco._game.columns import HANDS
from puntobanco._records.context import ReadContext
from puntobanco._records.refusals import RecordError, columns_hint
from puntobanco._support.arrays import Array, Flags, Floats
from puntobanco._support.errors import Message

_NUMBER_THE_COUPS = Message("Name the column that numbers the coups, as in ", columns_hint(coup="…"), ", or add one")
_FALSE_REFUSAL_RATE = 0.001  # At most this share of the files whose rows are all different coups is refused.
_MAX_BETS_TESTED = 10

# These are upper bounds on the chance that the next coup repeats something. They also hold if ties are not recorded.
_CHANCE_OF_SAME_WINNER = {"B": 0.51, "P": 0.5, "T": 0.1}
_CHANCE_OF_SAME_TOTALS = 0.025
_ORDERS_OF_OPENING_CARDS = 4  # If each hand's first two cards are written sorted, so many deals are written alike.


def _chances_of_same_card() -> Floats:
    """By a card's code, the chance that a new card is written the same way."""
    chances = np.full(256, 1 / 13)  # a rank with no suit
    chances[:SUITLESS] = 1 / 52
    chances[SOME_TEN] = 4 / 13
    chances[NO_CARD] = 1
    return chances


_CHANCE_OF_SAME_CARD = _chances_of_same_card()


def first_row_of_each_coup(columns: Mapping[str, Array], context: ReadContext) -> Flags:
    """Which of the sorted rows start a coup. The coup's other rows must agree with that one in all of `columns`."""
    is_same_coup = _repeats(columns["shoe"]) & _repeats(columns["coup"])
    for role in sorted(columns.keys() - {"line"}):
        disagrees = is_same_coup & ~_repeats(columns[role])
        if disagrees.any():
            raise _disagreement(columns, int(disagrees.argmax()), role, context)
    return np.append(True, ~is_same_coup)


def _disagreement(columns: Mapping[str, Array], row: int, role: str, context: ReadContext) -> RecordError:
    """The refusal for a row and the next, which are of one coup and differ in the column of that role."""
    lines = columns["line"]
    cause = f"coup {columns['coup'][row]} is also on {context.row_noun} {lines[row]}, where its {role} differs"
    remedy = Message(
        "Correct one of the rows. If shoes share a number, as from day to day, give ", columns_hint(shoe=None)
    )
    if "table" not in columns:
        remedy = Message(remedy, ". If they are at different tables, name that column, as in ", columns_hint(table="…"))
    return RecordError(int(lines[row + 1]), cause, remedy)


def _repeats(column: Array) -> Flags:
    """For each row but the first, whether it is the same as the row before."""
    same = column[1:] == column[:-1]
    return np.asarray(same if column.ndim == 1 else same.all(axis=1))


def check_shoes_are_not_bettors(columns: Mapping[str, Array], bettors: Array) -> None:
    """Refuses to start a shoe where the coups' numbers restart, if that may only be another bettor's first row."""
    starts_shoe = ~_repeats(columns["shoe"])
    starts_bettor = ~_repeats(bettors)
    is_doubtful = starts_shoe & starts_bettor
    if "table" in columns:
        is_doubtful &= _repeats(columns["table"])
    # If bettors take turns within a shoe, then the file is not sorted by bettor.
    bettors_take_turns = (starts_bettor & ~starts_shoe).any()
    if is_doubtful.any() and not bettors_take_turns:
        raise RecordError(
            int(columns["line"][is_doubtful.argmax() + 1]),
            "the coups' numbers start again with another bettor, who may have played the same shoe or a new one",
            Message(
                "Name the shoe's column, as in ",
                columns_hint(shoe="…"),
                ", or use ",
                columns_hint(shoe=None),
                " if it is a new shoe",
            ),
        )


def check_each_row_is_a_coup(
    columns: Mapping[str, Array], winners: Array, bettors: Array | None, bet_columns: Sequence[Array]
) -> None:
    """Refuses rows that show two wagers on one coup, in a file that has no column for the coup.

    They do if a shoe has two bettors, or if rows repeat the coup of the row before more often than chance allows.
    `winners` are the rows' letters, and `bet_columns` are columns in which two wagers on one coup would differ.
    """
    lines = columns["line"]
    in_same_shoe = _repeats(columns["shoe"])
    if bettors is not None:
        changes_bettor = in_same_shoe & ~_repeats(bettors)
        if changes_bettor.any():
            cause = "a second bettor plays this shoe, and no column says which of their wagers are on the same coup"
            raise RecordError(int(lines[changes_bettor.argmax() + 1]), cause, _NUMBER_THE_COUPS)

    repeats_coup = in_same_shoe.copy()
    for role in columns.keys() - {"line"}:
        repeats_coup &= _repeats(columns[role])
    chances = _chances_of_a_repeat(columns, winners)[:-1]
    groups = _groups_to_test(in_same_shoe, chances, bet_columns)
    for group in groups:
        repeats_in_group = repeats_coup & group
        if not repeats_in_group.any():
            continue
        p_value = _chernoff_bound(int(repeats_in_group.sum()), int(group.sum()), float(chances[group].mean()))
        if p_value * len(groups) < _FALSE_REFUSAL_RATE:  # This is Bonferroni's correction.
            raise RecordError(
                int(lines[repeats_in_group.argmax() + 1]),
                f"it repeats the coup of the row before, as {repeats_coup.sum():,} of the {len(lines):,} rows do. "
                "That is too many for chance, so some rows are wagers on the same coup, but no column says which",
                _NUMBER_THE_COUPS,
            )


def _groups_to_test(in_same_shoe: Flags, chances: Floats, bet_columns: Sequence[Array]) -> list[Flags]:
    """Sets of rows, each a mask over all rows but the first, in which to look for too many repeats.

    They are the rows where the bet changes, and those where it changes to each of the commonest bets. All the rows are
    a set too, but only if they have cards or totals: a long streak of one winner is for the audit to judge.
    """
    groups = []
    if chances.max(initial=0) < min(_CHANCE_OF_SAME_WINNER.values()):
        groups.append(in_same_shoe)
    for column in bet_columns:
        changes = in_same_shoe & ~_repeats(column)
        later_bets = column[1:]
        bets, counts = np.unique(later_bets[changes], return_counts=True)
        for bet in bets[np.argsort(-counts)[:_MAX_BETS_TESTED]]:
            groups.append(changes & (later_bets == bet))
        groups.append(changes)
    return groups


def _chances_of_a_repeat(columns: Mapping[str, Array], winners: Array) -> Floats:
    """For each row, a bound on the chance that a new coup is recorded just as that row's is."""
    if "player_cards" in columns:
        cards = np.hstack([columns[f"{hand}_cards"] for hand in HANDS])
        has_a_face = np.isin(cards, [CODE_OF[face] for face in "jqk"]).any()
        if not has_a_face:  # Some people write every face as a 10.
            cards[cards == CODE_OF["10"]] = SOME_TEN
        return np.asarray(_ORDERS_OF_OPENING_CARDS * _CHANCE_OF_SAME_CARD[cards].prod(axis=1))
    chances = np.ones(len(winners))
    for letter, chance in _CHANCE_OF_SAME_WINNER.items():
        chances[winners == letter] = chance
    if "player_total" in columns and "banker_total" in columns:
        has_totals = (columns["player_total"] >= 0) & (columns["banker_total"] >= 0)
        chances[has_totals] = _CHANCE_OF_SAME_TOTALS
    return chances


def _chernoff_bound(hits: int, trials: int, mean_chance: float) -> float:
    """An upper bound on the chance of so many hits or more, by the Kullback–Leibler divergence."""
    share = hits / trials
    if share <= mean_chance:
        return 1.0
    divergence = share * math.log(share / mean_chance)
    if share < 1:
        divergence += (1 - share) * math.log((1 - share) / (1 - mean_chance))
    return math.exp(-trials * divergence)
