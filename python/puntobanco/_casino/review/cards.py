"""The cards of the records, as far as they can be followed. Every bettor's review of one file shares them."""

from dataclasses import replace

import numpy as np

from puntobanco._casino.violations import misdealt_shoes
from puntobanco._game.cards import NO_CARD, RANK_OF, SOME_TEN, SUITLESS, VALUE_OF
from puntobanco._game.coups import HANDS, Places, starts_of
from puntobanco._game.rules import Rules, cut_range
from puntobanco._odds.bet import Bet
from puntobanco._odds.exact import expectation
from puntobanco._odds.payoff import payoff_of
from puntobanco._records.records import Records
from puntobanco._support.arrays import Array, Bytes, Flags, Floats

from .ledger import tables_of_coups

_LONGEST_BURN = 11  # when the first card says how many go
_PLAINLY_SORTED = 3  # standard deviations, in each hand
_NEARLY_WHOLE = 0.75  # of the cards that the rules deal from a shoe
_SHORT_SHOES_FOR_A_HABIT = 3


class Cards:
    """The recorded cards, by shoe. Where the rules reshuffle within a recorded shoe, each coup is a shoe by itself.

    Attributes:
        hands: For each coup, the player's three cards and then the banker's.
        shoe: For each coup, its shoe's index.
        unseen: For each coup, the cards of each rank that its shoe's records have not yet shown.
        lengths: For each shoe, its coups.
        ties_kept: For each shoe, whether its ties are recorded.
        is_misdealt: For each shoe, whether an audit finds a violation in it.
        is_followed: For each shoe, whether every coup since the shuffle is recorded, so that `unseen` is what was left.
        is_nearly_whole: For each shoe, whether enough of its cards are recorded to show a count.
        is_sorted: For each shoe, whether it or its table plainly has each hand's first two cards sorted.
    """

    def __init__(self, records: Records, rules: Rules, ties_kept: Flags) -> None:
        """`ties_kept` has an entry for each coup."""
        assert records.coups is not None
        self.rules, self.coups = rules, records.coups._under(rules)
        self.hands = _with_ranks(np.hstack([self.coups._hands[hand] for hand in HANDS]))

        shoes, is_split = _split_at_shuffles(records, rules)
        self.lengths = np.diff(shoes._bounds)
        self.shoe = np.arange(len(shoes)).repeat(self.lengths)
        self.unseen = self.unseen_before(self.hands, self.lengths)
        self.is_misdealt = np.isin(np.arange(len(shoes)), misdealt_shoes(shoes, rules.decks))
        self.ties_kept = np.isin(np.arange(len(shoes)), self.shoe[ties_kept])

        cards = np.bincount(self.shoe, (self.hands != NO_CARD).sum(axis=1), len(shoes))
        share_recorded = np.where(self.lengths == rules.max_coups, 1, cards / _fewest_cards_dealt(rules))
        self.is_nearly_whole = ~is_split & (share_recorded >= _NEARLY_WHOLE)
        self.is_followed = self.ties_kept
        if rules.max_coups != 1:
            self.is_followed = self.ties_kept & ~is_split & self._has_every_coup(records, share_recorded)

        self.is_sorted = _are_sorted(self.hands, self.shoe, len(shoes))
        others, table = ~self.is_sorted[self.shoe], tables_of_coups(records)
        table_is_sorted = _are_sorted(self.hands[others], table[others], table.max() + 1)
        self.is_sorted[self.shoe[table_is_sorted[table]]] = True

    def unseen_before(self, hands: Bytes, lengths: Array) -> Array:
        """For each of the coups of some shoes, by rank."""
        places = Places(hands[:, :3], hands[:, 3:], lengths, np.full(len(lengths), NO_CARD), None)
        return (4 * self.rules.decks - places.seen()).astype(np.int8)

    def gains(self, bet: Bet, unseen: Array) -> Floats:
        """A bet's exact expectation on each row of unseen cards, less that on a full shoe."""
        gains, enough = np.zeros(unseen.shape[:-1]), unseen.sum(axis=-1) >= 6
        off_the_top = float(payoff_of(bet, self.rules).off_the_top.mean)
        gains[enough] = expectation(bet, unseen[enough], self.rules) - off_the_top
        return gains

    def opening(self, rows: Array) -> Array:
        """The ranks of the player's first two cards and the banker's."""
        return np.asarray(RANK_OF[self.hands[rows][:, [0, 1, 3, 4]]])

    def are_sorted(self, rows: Array | Flags) -> bool:
        """Of these coups, taken together."""
        hands = self.hands[rows]
        return bool(_are_sorted(hands, np.zeros(len(hands), int), 1)[0])

    def _has_every_coup(self, records: Records, share_recorded: Floats) -> Flags:
        """Coups that are numbered within their shoe must run from the first with no gap. Any others must fill it."""
        numbers, is_full = records._coup_numbers, share_recorded >= 1
        if numbers is None:
            return is_full
        starts = starts_of(self.lengths).clip(max=len(numbers) - 1)
        first, last = numbers[starts], numbers[starts + self.lengths - 1]
        counts_within_the_shoe = last <= 52 * self.rules.decks // 4  # a coup takes at least four cards
        has_no_gap = (first <= 1) & (last - first + 1 == self.lengths)
        if _may_number_only_its_own_coups(records, share_recorded[has_no_gap]):
            has_no_gap &= share_recorded >= _NEARLY_WHOLE
        return np.asarray(np.where(counts_within_the_shoe, has_no_gap, is_full))


def _fewest_cards_dealt(rules: Rules) -> int:
    burn = rules.burn if isinstance(rules.burn, int) else _LONGEST_BURN
    return max(52 * rules.decks - burn - cut_range(rules)[1], 1)


def _may_number_only_its_own_coups(records: Records, share_recorded: Floats) -> bool:
    """A log of the coups that were bet on may number them 1, 2, 3. Its shoes then have no gaps, but stop far short."""
    is_short = share_recorded < _NEARLY_WHOLE
    if is_short.sum() < max(_SHORT_SHOES_FOR_A_HABIT, len(is_short) / 2):
        return False
    return len(np.unique(records._require_wagers()["row"])) == len(records._winners)


def _are_sorted(hands: Bytes, group: Array, groups: int) -> Flags:
    """By group of coups: whether the higher of a hand's first two cards is written first, or last, far too often.

    Both hands must show it. One alone does if a bettor who knows its first card is recorded only when it is high.
    """
    is_sorted = np.zeros(groups, bool)
    for order in RANK_OF, VALUE_OF:
        signs = np.sign(order[hands[:, [0, 3]]].astype(int) - order[hands[:, [1, 4]]])
        balance = np.array([np.bincount(group, of_hand, groups) for of_hand in signs.T])
        unequal = np.array([np.bincount(group, of_hand != 0, groups) for of_hand in signs.T])
        leans = balance / np.sqrt(unequal.clip(min=1))
        is_sorted |= (leans > _PLAINLY_SORTED).all(axis=0) | (leans < -_PLAINLY_SORTED).all(axis=0)
    return is_sorted


def _split_at_shuffles(records: Records, rules: Rules) -> tuple[Records, Flags]:
    """Makes a shoe of each coup of any shoe that is longer than the rules deal. It also says which shoes those are."""
    shoes: list[str] = []
    is_split: list[bool] = []
    for results in records.results:
        is_too_long = rules.max_coups is not None and len(results) > rules.max_coups
        pieces = list(results) if is_too_long else [results]
        shoes += pieces
        is_split += [is_too_long] * len(pieces)
    return replace(records, results=shoes, shoes=list(range(len(shoes))), tables=None), np.array(is_split)


def _with_ranks(hands: Bytes) -> Bytes:
    """If some tens are known only as 0, all are taken for tens, jacks, queens and kings by turns."""
    if (hands == SOME_TEN).any():
        tens = VALUE_OF[hands] == 0
        hands[tens] = SUITLESS + 9 + np.arange(tens.sum()) % 4
    return hands
