"""How a counting run files its coups, so that it can be cut again. csrc/analysis/slots.hpp does the filing.

A coup's position is the place in the shoe that decides whether it is dealt before the cut card. Its slot is that
position plus `LEAD`. A shallower cut deals just the coups in the first slots, so one run answers for every such cut.

A counter has seen fewer cards than the position, since burnt cards are not shown. The difference is the coup's gap.
"""

import dataclasses
from collections.abc import Sequence

import numpy as np

from puntobanco._game.limits import MAX_CARDS
from puntobanco._game.rules import Rules, cut_range
from puntobanco._run.engines import GROUPS, LEAD
from puntobanco._support import stored_json
from puntobanco._support.arguments import whole_number
from puntobanco._support.arrays import Array, Ints
from puntobanco._support.errors import Argument, BadValueError, Message

_MAX_BURNT = 10  # face down, where the first card says how many


def slots_of(rules: Rules) -> int:
    """How many slots these rules deal. They are the first ones."""
    deepest_position = 52 * rules.decks - cut_range(rules)[0]
    if rules.last_coup in ("stop", "one_more"):  # Under these, a coup at the cut card itself is too late.
        deepest_position -= 1
    return deepest_position + LEAD + 1


def recut(rules: Rules, cut_card: object) -> Rules:
    """The rules with a shallower cut, whose coups are the first of those that `rules` deal."""
    if cut_card is None:
        return rules
    if not isinstance(rules.cut_card, int):
        raise BadValueError(
            f"this run's cut_card={rules.cut_card} is random, so it cannot be moved afterwards",
            argument="cut_card",
            remedy="Run again with a fixed cut_card.",
        )
    behind = whole_number("cut_card", cut_card, 0, MAX_CARDS)
    if behind < rules.cut_card:
        raise BadValueError(
            f"cut_card={behind} is deeper than this run's {rules.cut_card}, so those coups were not dealt",
            argument="cut_card",
            remedy=f"Choose {rules.cut_card} or more, or run again with the deeper cut.",
        )
    procedure = rules.shuffle
    if behind > rules.cut_card and procedure and procedure.change_every > 1 and procedure.pickup != "dealt":
        raise BadValueError(
            f"with pickup={procedure.pickup!r}, moving the cut card would change the order of the next shoe",
            argument="cut_card",
            remedy=Message("This run cannot be cut again: run it with ", Argument("cut_card", behind), "."),
        )
    return dataclasses.replace(rules, cut_card=behind)


def unseen_cards(rules: Rules) -> Ints:
    """How many cards a counter has not seen, by slot and gap."""
    if isinstance(rules.burn, int):
        least_gap = most_gap = rules.burn
    else:
        least_gap = 1
        most_gap = _MAX_BURNT
    if rules.last_coup.endswith("one_more"):  # The position is then that of the coup before, 4 to 6 cards earlier.
        least_gap -= 6
        most_gap -= 4
    positions = np.arange(slots_of(rules)) - LEAD
    seen = positions[:, None] - np.arange(least_gap, most_gap + 1)
    return 52 * rules.decks - seen


@dataclasses.dataclass(frozen=True)
class SparseTable:
    """How a table by slot, column and sum is saved: with a row for each cell that has coups, since most have none.

    A row has the cell's position, its label and its sums. The label stands for the cell's column, in terms that mean
    something to a reader of the file: the number of unseen cards, or the group.
    """

    label_name: str  # what the saved form calls a cell's column
    labels: Ints  # what it writes for each slot and column. Each slot's labels are consecutive numbers
    sums: Sequence[str]  # the names of the sums, of which the first is "coups"

    @classmethod
    def by_cards(cls, rules: Rules, sums: Sequence[str]) -> "SparseTable":
        """For a table whose columns are gaps."""
        return cls("unseen", unseen_cards(rules), sums)

    @classmethod
    def by_group(cls, rules: Rules, sums: Sequence[str]) -> "SparseTable":
        """For a table whose columns are groups."""
        return cls("group", np.broadcast_to(np.arange(GROUPS), (slots_of(rules), GROUPS)), sums)

    def write(self, table: Ints) -> dict[str, Array]:
        slot, column = table[..., 0].nonzero()
        return {
            "position": (slot - LEAD).astype(np.int16),
            self.label_name: self.labels[slot, column].astype(np.int16),
            **dict(zip(self.sums, table[slot, column].T, strict=True)),
        }

    def read(self, saved: object, name: str) -> Ints:
        """Undoes `write`, from the field `name`."""
        dtypes = {"position": "int16", self.label_name: "int16", **dict.fromkeys(self.sums, "int64")}
        position, label, *sums = stored_json.columns(saved, name, dtypes)
        table = np.zeros((*self.labels.shape, len(self.sums)), np.int64)
        slot = position + LEAD
        try:
            column = label - self.labels[slot, 0]
            table[slot, column] = np.transpose(sums)
        except IndexError:
            raise BadValueError("it counts coups that its rules cannot deal") from None
        return table
