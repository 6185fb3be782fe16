"""Habits of writing coups down that would pass for an unfair game. Each is allowed for, or else refused."""

from dataclasses import replace
from itertools import product

import numpy as np

from puntobanco._game.cards import NO_CARD, RANK_OF, SOME_TEN, SUIT_OF, SUITLESS, VALUE_OF, Rank
from puntobanco._game.coups import Coups, cells_of
from puntobanco._game.outcomes import Winner
from puntobanco._records.history import Records, coup_numbers, locate, recorded_totals, recorded_winners
from puntobanco._support.arrays import Array, Bytes, Flags
from puntobanco._support.errors import Argument, BadValueError, Message

from .recorded_arrays import (
    BANKER_CARDS,
    CODES,
    DECK,
    FIRST_CARDS,
    PLAYER_CARDS,
    SECOND_CARDS,
    THIRD_CARDS,
    coups_of,
    hands_of,
    kinds_in_a_deck,
    kinds_of_card,
    shoe_of_each_coup,
)
from .violations import against_the_tableau

# An honest record that lacks a habit may be taken to have it this seldom.
_BEYOND_CHANCE = 1e-4
# Over half of all runs are single coups, so only one honest record in ten million has this many runs and none such.
_MIN_RUNS = 20
# This is more than the chance that two wins of one hand have the same two totals.
_CHANCE_OF_THE_SAME_TOTALS = 0.05
# This many cards share one of four ranks or suits by chance once in four million times.
_MIN_CARDS_ALIKE = 12
# With fewer misdeals than this, they are reported as such, and not put down to the way of writing.
_MIN_MISDEALS = 8

_READ_WITHOUT_CARDS = Message(
    "To audit the results alone, read the file with ",
    Argument("columns", {"player_cards": None, "banker_cards": None}),
    ".",
)
_WRITE_EACH_COUP_ONCE = Message(
    "Name the column that numbers the coups, as in ",
    Argument("columns", {"coup": "…"}),
    ", or keep one row for each coup. If they really are separate coups, the game was not honest.",
)


# Coups that are written more than once


def refuse_coups_written_twice(records: Records) -> None:
    """A log with a row for each wager repeats a coup that had several, and the repeats would pass for streaks."""
    next_is_in_same_shoe = np.diff(shoe_of_each_coup(records)) == 0
    evidence = _repeated_cards_or_totals(records, next_is_in_same_shoe)
    if evidence is None:
        evidence = _lack_of_single_results(recorded_winners(records), next_is_in_same_shoe)
    if evidence is not None:
        raise BadValueError(
            f"coups seem to be recorded more than once, as in a log with one row for each wager: {evidence}",
            argument="records",
            remedy=_WRITE_EACH_COUP_ONCE,
        )


def _repeated_cards_or_totals(records: Records, next_is_in_same_shoe: Flags) -> str | None:
    """Says so in words, if coups have the very cards or totals of the one before more often than chance allows."""
    from scipy.stats import binom

    player_totals = recorded_totals(records, "player")
    banker_totals = recorded_totals(records, "banker")
    if records.coups is not None:
        noun = "cards"
        details = hands_of(records)
        is_compared = next_is_in_same_shoe
        # The chance of the same four opening cards is at most this, even if each hand is written sorted.
        shares = kinds_in_a_deck(kinds_of_card(records)) / DECK
        chance = 4 * float((shares**2).sum()) ** 4
    elif player_totals is not None and banker_totals is not None:
        noun = "totals"
        details = np.column_stack([player_totals, banker_totals])
        winners = recorded_winners(records)
        same_hand_won = (winners[1:] == winners[:-1]) & (winners[1:] != Winner.TIE)
        has_both_totals = details[1:].min(axis=1) >= 0
        is_compared = next_is_in_same_shoe & same_hand_won & has_both_totals
        chance = _CHANCE_OF_THE_SAME_TOTALS
    else:
        return None

    repeats = np.flatnonzero(is_compared & (details[1:] == details[:-1]).all(axis=1)) + 1
    if len(repeats) < 2 or binom.sf(len(repeats) - 1, is_compared.sum(), chance) >= _BEYOND_CHANCE:
        return None
    first = locate(records, int(repeats[0]))
    return f"{len(repeats):,} have the same {noun} as the coup before, first at shoe {first.shoe}, coup {first.coup}"


def _lack_of_single_results(winners: Array, next_is_in_same_shoe: Flags) -> str | None:
    """Says so in words, if runs of one result are often short but hardly ever of a single coup.

    That is what doubling leaves. A game so streaky as to have no single coups would have long runs instead.
    """
    starts_a_run = np.append(True, ~next_is_in_same_shoe | (winners[1:] != winners[:-1]))
    lengths = np.diff(np.flatnonzero(starts_a_run), append=len(winners))
    if len(lengths) < _MIN_RUNS or np.mean(lengths == 1) > 0.02 or np.mean(lengths <= 4) < 0.2:
        return None
    singles = int((lengths == 1).sum())
    return f"of {len(lengths):,} runs of one result, {singles:,} are of a single coup, where over half should be"


def refuse_streaks_of_wagers(records: Records) -> None:
    """Call this if results repeat too often. Rows of wagers without coup numbers do, whenever two share a coup."""
    if records.layout == "a wager a row" and coup_numbers(records) is None and records.coups is None:
        raise BadValueError(
            "results repeat more often than chance allows, but each row is a wager and no column numbers the coups, "
            "so a coup with several wagers may be recorded more than once",
            argument="records",
            remedy=_WRITE_EACH_COUP_ONCE,
        )


# Third cards that are left out, or out of place


def refuse_hands_without_their_draws(records: Records) -> None:
    """The tableau can be checked only if each hand's third card is recorded, and comes last."""
    if records.coups is None:
        return
    hands = hands_of(records)
    misdealt = hands[against_the_tableau(hands)]
    if len(misdealt) < max(_MIN_MISDEALS, len(hands) / 20):
        return

    breach = f"{len(misdealt):,} of {len(hands):,} coups break the third-card rule (the tableau) as recorded"
    if (hands[:, THIRD_CARDS] == NO_CARD).all():
        raise BadValueError(
            f"{breach}, but no hand has a third card, so the third cards seem to be left out",
            argument="records",
            remedy=_READ_WITHOUT_CARDS,
        )
    if _follow_the_tableau_in_some_order(misdealt).mean() >= 0.98:
        raise BadValueError(
            f"{breach}, but they obey it if a different card is taken as the third, so the cards seem to be out of "
            "order",
            argument="records",
            remedy=Message("Write each hand's third card last. ", _READ_WITHOUT_CARDS),
        )


def _follow_the_tableau_in_some_order(hands: Bytes) -> Flags:
    """Says for each coup whether some choice of each hand's third card would make it right."""
    is_explained = np.zeros(len(hands), bool)
    for player_place, banker_place in product(range(3), repeat=2):
        player = _with_card_last(hands[:, PLAYER_CARDS], player_place)
        banker = _with_card_last(hands[:, BANKER_CARDS], banker_place)
        is_explained |= ~against_the_tableau(np.hstack([player, banker]))
    return is_explained


def _with_card_last(hand: Bytes, place: int) -> Bytes:
    """Moves the card at that place to the end of each hand of three cards. Hands of two stay as they are."""
    others = [other for other in range(3) if other != place]
    return np.where(hand[:, 2:] == NO_CARD, hand, hand[:, [*others, place]])


# Ranks and suits that are only placeholders


def without_placeholders(records: Records) -> Records:
    """Some people write every ten and face as one rank, or every card with one suit. This makes those unknown."""
    if records.coups is None:
        return records
    hands = hands_of(records)
    times_written = np.bincount(hands.ravel(), minlength=CODES)
    has_one_suit = _all_alike(times_written, SUIT_OF, among=SUIT_OF >= 0)
    has_one_kind_of_ten = _all_alike(times_written, RANK_OF, among=RANK_OF >= Rank.TEN)
    if not has_one_suit and not has_one_kind_of_ten:
        return records

    new_code = np.arange(CODES, dtype=np.uint8)
    if has_one_suit:
        new_code[:SUITLESS] = SUITLESS + RANK_OF[:SUITLESS]
    if has_one_kind_of_ten:
        new_code[VALUE_OF == 0] = SOME_TEN
    return _with_hands(records, new_code[hands])


def _all_alike(times_written: Array, kind_of: Array, among: Flags) -> bool:
    """Whether the cards with the codes `among` are many, and all of one kind. Each argument is indexed by code."""
    counts = np.bincount(kind_of[among], times_written[among])
    return bool(np.count_nonzero(counts) == 1 and counts.sum() >= _MIN_CARDS_ALIKE)


def _with_hands(records: Records, hands: Bytes) -> Records:
    """Returns the same coups, with their cards written another way."""
    coups = coups_of(records)
    numbers = (coups.shoe, coups.coup)
    rewritten = Coups(coups.rules, hands[:, PLAYER_CARDS], hands[:, BANKER_CARDS], cells_of(coups), numbers)
    return replace(records, coups=rewritten)


# A hand's first two cards that are written sorted


def openings_are_sorted(records: Records) -> bool:
    """Whether a hand's first two cards tend to be written in an order of their own, such as high card first.

    Cards that are close in value are left out, since a new pack that is barely shuffled has those in order too.
    """
    hands = hands_of(records)
    pair_codes = hands[:, FIRST_CARDS].astype(np.uint16) * CODES + hands[:, SECOND_CARDS]
    times_written = np.bincount(pair_codes.ravel(), minlength=CODES**2)
    pairs = np.flatnonzero(times_written)
    first, second = np.divmod(pairs, CODES)
    gap = (VALUE_OF[first] - VALUE_OF[second]) % 10
    is_used = (gap >= 3) & (gap <= 7) & (second != NO_CARD)

    for kind_of in RANK_OF, VALUE_OF, SUIT_OF:
        # There are at most 13 kinds. An unknown one is -1, and so falls in the last row or column.
        counts = np.zeros((14, 14))
        np.add.at(counts, (kind_of[first[is_used]], kind_of[second[is_used]]), times_written[pairs[is_used]])
        if _p_value_of_symmetry(counts) < _BEYOND_CHANCE:
            return True
    return False


def _p_value_of_symmetry(counts: Array) -> float:
    """Tests whether a square table is symmetric, by the stronger of two tests.

    The sign test is the keener for the usual orders, such as by rank. Bowker's test finds any other.
    """
    from scipy.stats import chi2

    above_the_diagonal = np.triu_indices(len(counts), 1)
    rising = counts[above_the_diagonal]
    falling = counts.T[above_the_diagonal]
    either = rising + falling
    occurs = either > 0
    if not occurs.any():
        return 1.0
    by_signs = chi2.sf((rising.sum() - falling.sum()) ** 2 / either.sum(), 1)
    by_bowker = chi2.sf(((rising - falling)[occurs] ** 2 / either[occurs]).sum(), occurs.sum())
    return float(min(by_signs, by_bowker))


def with_openings_unsorted(records: Records) -> Records:
    """Puts each hand's first two cards in an order chosen by coin tosses, which are the same every time.

    Their order has no effect on the play, so an honest shoe is then in uniform order again, however it was written.
    """
    hands = hands_of(records)
    tosses = np.random.Philox(0).random_raw((2, len(hands))) % 2 == 1
    for first, second, is_heads in zip(FIRST_CARDS, SECOND_CARDS, tosses, strict=True):
        swapped = is_heads & (hands[:, second] != NO_CARD)
        hands[swapped, first], hands[swapped, second] = hands[swapped, second], hands[swapped, first]
    return _with_hands(records, hands)
