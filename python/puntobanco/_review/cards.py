"""The cards of the records, as far as they can be followed. Every bettor's review of one file shares them."""

from dataclasses import replace

import numpy as np

from .._game.cards import NO_CARD, RANK_OF, SOME_TEN, SUITLESS, VALUE_OF
from .._game.coups import HANDS, Places, starts_of
from .._game.rules import Rules, cut_range
from .._odds.bet import Bet
from .._odds.exact import expectation
from .._odds.payoff import payoff_of
from .._records.records import Records
from .._records.violations import misdealt_shoes
from .._support.arrays import Array, Bytes, Flags, Floats

_LONGEST_BURN = 11  # when the first card says how many go
_PLAINLY_SORTED = 3  # standard deviations, in each hand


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
        self.is_followed = self.ties_kept
        if rules.max_coups != 1:
            self.is_followed = self.ties_kept & ~is_split & self._has_every_coup(records._coup_numbers)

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

    def are_sorted(self, shoes: Array) -> bool:
        """Whether the higher of a hand's first two cards is written first, or last, far more often than by chance.

        Both hands must show it. One alone does if a bettor who knows its first card is recorded only when it is high.
        """
        hands = self.hands[np.isin(self.shoe, shoes)]
        for order in RANK_OF, VALUE_OF:
            signs = np.sign(order[hands[:, [0, 3]]].astype(int) - order[hands[:, [1, 4]]])
            leans = signs.sum(axis=0) / np.sqrt(np.abs(signs).sum(axis=0).clip(min=1))
            if (leans > _PLAINLY_SORTED).all() or (leans < -_PLAINLY_SORTED).all():
                return True
        return False

    def _has_every_coup(self, numbers: Array | None) -> Flags:
        """Coups that are numbered within their shoe must run from the first with no gap. Any others must fill it."""
        rules, shoes = self.rules, len(self.lengths)
        burn = rules.burn if isinstance(rules.burn, int) else _LONGEST_BURN
        cards = np.bincount(self.shoe, (self.hands != NO_CARD).sum(axis=1), shoes)
        is_full = (cards >= 52 * rules.decks - burn - cut_range(rules)[1]) | (self.lengths == rules.max_coups)
        if numbers is None:
            return np.asarray(is_full)
        starts = starts_of(self.lengths).clip(max=len(numbers) - 1)
        first, last = numbers[starts], numbers[starts + self.lengths - 1]
        counts_within_the_shoe = last <= 52 * rules.decks // 4  # a coup takes at least four cards
        has_no_gap = (first <= 1) & (last - first + 1 == self.lengths)
        return np.asarray(np.where(counts_within_the_shoe, has_no_gap, is_full))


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
