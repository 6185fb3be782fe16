"""The cards of the records, as far as they can be followed. Every bettor's review of one file shares them."""

from dataclasses import replace

import numpy as np

from puntobanco._casino.recorded_arrays import (
    BANKER_CARDS,
    DECK,
    FIRST_CARDS,
    OPENING_CARDS,
    PLAYER_CARDS,
    SECOND_CARDS,
    coups_of,
    hands_of,
    max_coups_in_a_shoe,
    shoe_lengths,
    table_of_each_coup,
)
from puntobanco._casino.violations import misdealt_shoes
from puntobanco._game.cards import NO_CARD, RANK_OF, SOME_TEN, SUITLESS, VALUE_OF, Rank
from puntobanco._game.coups import with_rules
from puntobanco._game.places import Places, starts_of
from puntobanco._game.rules import Rules, cut_range
from puntobanco._odds.exact import expectation
from puntobanco._odds.payoff import Payoff
from puntobanco._records.history import Records, coup_numbers, require_wagers, shoe_bounds
from puntobanco._support.arrays import Array, Bytes, Flags, Floats

# Where the first card says how many are burnt, at most this many go.
_LONGEST_BURN = 11
# A bet has odds only on a shoe with enough cards left for any coup.
_CARDS_FOR_A_COUP = 6
# Hands are plainly sorted if the player's and the banker's both lean one way by this many standard deviations.
_PLAINLY_SORTED = 3
# A shoe is nearly whole if this share of the cards that the rules deal from it are recorded.
_NEARLY_WHOLE = 0.75
_SHORT_SHOES_FOR_A_HABIT = 3


class Cards:
    """The recorded cards, by shoe. Where the rules reshuffle within a recorded shoe, each coup is a shoe by itself.

    Attributes:
        coups: The recorded coups, under the review's rules.
        hands: For each coup, the player's three cards and then the banker's.
        shoe: For each coup, its shoe's index.
        unseen: For each coup, the cards of each rank that its shoe's records have not yet shown.
        lengths: For each shoe, its number of coups.
        ties_kept: For each shoe, whether its ties are recorded.
        is_misdealt: For each shoe, whether an audit finds a violation in it.
        is_followed: For each shoe, whether every coup since the shuffle is recorded, so that `unseen` is what was left.
        is_nearly_whole: For each shoe, whether enough of its cards are recorded to show a count.
        is_sorted: For each shoe, whether it or its table plainly has each hand's first two cards sorted.
    """

    def __init__(self, records: Records, rules: Rules, ties_kept_by_coup: Flags) -> None:
        self.rules = rules
        self.coups = with_rules(coups_of(records), rules)
        self.hands = _with_a_rank_for_every_ten(hands_of(records))

        between_shuffles, is_split = _split_at_shuffles(records, rules)
        every_shoe = np.arange(len(between_shuffles))
        self.lengths = shoe_lengths(between_shuffles)
        self.shoe = every_shoe.repeat(self.lengths)
        self.unseen = self.unseen_before(self.hands, self.lengths)
        self.is_misdealt = np.isin(every_shoe, misdealt_shoes(between_shuffles, rules.decks))
        self.ties_kept = np.isin(every_shoe, self.shoe[ties_kept_by_coup])

        share_recorded = self._share_of_cards_recorded()
        self.is_nearly_whole = ~is_split & (share_recorded >= _NEARLY_WHOLE)
        if rules.max_coups == 1:
            self.is_followed = self.ties_kept  # Every coup comes from a full shoe, so a missing one hides nothing.
        else:
            self.is_followed = self.ties_kept & ~is_split & self._has_every_coup(records, share_recorded)
        self.is_sorted = self._sorted_shoes(table_of_each_coup(records))

    def unseen_before(self, hands: Bytes, lengths: Array) -> Array:
        """Returns the unseen cards by rank before each coup of some shoes, whose lengths are given."""
        no_burn_card = np.full(len(lengths), NO_CARD)
        places = Places(hands[:, PLAYER_CARDS], hands[:, BANKER_CARDS], lengths, no_burn_card, None)
        return (4 * self.rules.decks - places.seen()).astype(np.int8)

    def gains(self, payoff: Payoff, unseen: Array) -> Floats:
        """Returns a bet's exact expectation on each row of unseen cards, less its expectation on a full shoe."""
        has_enough = unseen.sum(axis=-1) >= _CARDS_FOR_A_COUP
        gains = np.zeros(unseen.shape[:-1])
        gains[has_enough] = expectation(payoff.bet, unseen[has_enough], self.rules) - float(payoff.off_the_top.mean)
        return gains

    def opening_ranks(self, rows: Array) -> Array:
        """Returns the ranks of the player's first two cards and then the banker's, for each of these coups."""
        return np.asarray(RANK_OF[self.hands[rows][:, OPENING_CARDS]])

    def are_sorted_together(self, rows: Array | Flags) -> bool:
        """Whether these coups, taken as one group, plainly have each hand's first two cards sorted."""
        hands = self.hands[rows]
        return bool(_groups_with_sorted_hands(hands, np.zeros(len(hands), int), groups=1)[0])

    def _share_of_cards_recorded(self) -> Floats:
        """Compares each shoe with the fewest cards that the rules deal. It is 1 or more for a whole shoe."""
        burn = self.rules.burn if isinstance(self.rules.burn, int) else _LONGEST_BURN
        _, most_behind_the_cut = cut_range(self.rules)
        fewest_dealt = max(DECK * self.rules.decks - burn - most_behind_the_cut, 1)
        recorded = np.bincount(self.shoe, (self.hands != NO_CARD).sum(axis=1), minlength=len(self.lengths))
        return np.where(self.lengths == self.rules.max_coups, 1, recorded / fewest_dealt)

    def _has_every_coup(self, records: Records, share_recorded: Floats) -> Flags:
        """Coups that are numbered within their shoe must run from the first with no gap. Any others must fill it."""
        is_full = share_recorded >= 1
        numbers = coup_numbers(records)
        if numbers is None:
            return is_full

        starts = starts_of(self.lengths).clip(max=len(numbers) - 1)
        first = numbers[starts]
        last = numbers[starts + self.lengths - 1]
        has_no_gap = (first <= 1) & (last - first + 1 == self.lengths)
        if _may_number_only_its_own_coups(records, share_recorded[has_no_gap]):
            has_no_gap &= share_recorded >= _NEARLY_WHOLE
        is_numbered_within_its_shoe = last <= max_coups_in_a_shoe(self.rules.decks)
        return np.asarray(np.where(is_numbered_within_its_shoe, has_no_gap, is_full))

    def _sorted_shoes(self, table: Array) -> Flags:
        """A short shoe cannot show the habit by itself. So the rest of each table's shoes are also taken together."""
        is_sorted = _groups_with_sorted_hands(self.hands, self.shoe, groups=len(self.lengths))
        the_rest = ~is_sorted[self.shoe]
        table_is_sorted = _groups_with_sorted_hands(self.hands[the_rest], table[the_rest], groups=table.max() + 1)
        is_sorted[self.shoe[table_is_sorted[table]]] = True
        return is_sorted


def _may_number_only_its_own_coups(records: Records, share_recorded: Floats) -> bool:
    """A log of only the coups that were bet on may number them 1, 2, 3. Its shoes have no gaps, but stop far short.

    `share_recorded` is given for the shoes that have no gaps.
    """
    short_shoes = (share_recorded < _NEARLY_WHOLE).sum()
    if short_shoes < max(_SHORT_SHOES_FOR_A_HABIT, len(share_recorded) / 2):
        return False
    coups_bet_on = len(np.unique(require_wagers(records).row))
    return bool(coups_bet_on == shoe_bounds(records)[-1])


def _groups_with_sorted_hands(hands: Bytes, group: Array, groups: int) -> Flags:
    """Says for each group of coups whether the higher of a hand's two cards is written first, or last, far too often.

    This is a sign test, by rank and by value. Both hands must show it. One alone would, if a bettor who knows its
    first card is recorded only when that is high.
    """
    is_sorted = np.zeros(groups, bool)
    for height_of in RANK_OF, VALUE_OF:
        signs = np.sign(height_of[hands[:, FIRST_CARDS]].astype(int) - height_of[hands[:, SECOND_CARDS]])
        player, banker = (_sign_test(of_one_hand, group, groups) for of_one_hand in signs.T)
        is_sorted |= np.minimum(player, banker) > _PLAINLY_SORTED
        is_sorted |= np.maximum(player, banker) < -_PLAINLY_SORTED
    return is_sorted


def _sign_test(signs: Array, group: Array, groups: int) -> Floats:
    """Returns each group's excess of positive signs, in standard deviations."""
    balance = np.bincount(group, signs, minlength=groups)
    trials = np.bincount(group, signs != 0, minlength=groups)
    return np.asarray(balance / np.sqrt(trials.clip(min=1)))


def _split_at_shuffles(records: Records, rules: Rules) -> tuple[Records, Flags]:
    """Makes a shoe of each coup of any shoe that is longer than the rules deal, since its shuffles are not on record.

    It also says, for each shoe of the result, whether it came from such a split.
    """
    shoes: list[str] = []
    is_split: list[bool] = []
    for results in records.results:
        is_too_long = rules.max_coups is not None and len(results) > rules.max_coups
        pieces = list(results) if is_too_long else [results]
        shoes += pieces
        is_split += [is_too_long for _ in pieces]
    return replace(records, results=shoes, shoes=list(range(len(shoes))), tables=None), np.array(is_split)


def _with_a_rank_for_every_ten(hands: Bytes) -> Bytes:
    """If some tens are known only as 0, all are taken for tens, jacks, queens and kings by turns."""
    if (hands == SOME_TEN).any():
        is_a_ten = VALUE_OF[hands] == 0
        hands[is_a_ten] = SUITLESS + Rank.TEN + np.arange(is_a_ten.sum()) % 4
    return hands
