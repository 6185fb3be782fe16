"""A table's shoes. The core deals each shoe whole, and the table turns its coups over one by one."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from puntobanco import _core
from puntobanco._game.columns import HANDS
from puntobanco._game.coups import Coups, dealt_codes, winner_letters
from puntobanco._game.rules import Rules
from puntobanco._run.deal import play, shuffle
from puntobanco._support.arrays import Bytes
from puntobanco._support.errors import BadValueError


class DealtShoe(NamedTuple):
    """One shoe's coups, and what the croupier announces of its cards."""

    coups: Coups
    turned_card: int | None  # the card that was shown to set the burn, if there was one
    burnt_unseen: int  # a number of cards
    coup_starts: list[int]  # the position of each coup's first card, and then the position after the last coup
    before_cut_card: int  # a number of cards


@dataclass
class ShoeSupply:
    """The shoes that a table plays in turn, and how far it has got."""

    rules: Rules
    seed: int
    given_cards: Bytes | None  # a row for each shoe; or None to shuffle by the seed
    shoe_number: int = 0  # of the coming coup
    coup_number: int = 0  # of the coming coup, within its shoe
    results: str = ""  # of the latest shoe, so far
    _dealt: DealtShoe | None = None

    def current_shoe(self) -> DealtShoe:
        """The shoe of the coming coup."""
        if self._dealt is None:
            self._dealt = self._deal()
        return self._dealt

    def finish_coup(self) -> bool:
        """Records the coming coup as played. Returns whether it was its shoe's last."""
        coups = self.current_shoe().coups
        self.coup_number += 1
        self.results = winner_letters(coups)[: self.coup_number]
        if self.coup_number < len(coups):
            return False
        self.shoe_number += 1
        self.coup_number = 0
        self._dealt = None
        return True

    def _deal(self) -> DealtShoe:
        cards = self._cards()
        coups = play(cards, self.rules, seed=self.seed, first_shoe=self.shoe_number)
        starts = coups.position.tolist()
        end = starts[-1] + sum(len(dealt_codes(coups[-1], hand)) for hand in HANDS)
        turns_a_card = not isinstance(self.rules.burn, int)
        return DealtShoe(
            coups,
            turned_card=int(cards[0]) if turns_a_card else None,
            burnt_unseen=starts[0] - 1 if turns_a_card else starts[0],
            coup_starts=[*starts, end],
            before_cut_card=len(cards) - _core.cards_behind(self.rules, self.seed, self.shoe_number),
        )

    def _cards(self) -> Bytes:
        if self.given_cards is None:
            return np.asarray(shuffle(1, self.rules, seed=self.seed, first_shoe=self.shoe_number)[0])
        given = len(self.given_cards)
        if self.shoe_number >= given:
            raise BadValueError(f"the table has played all {given} of the shoes that it was given in cards")
        return np.asarray(self.given_cards[self.shoe_number])
