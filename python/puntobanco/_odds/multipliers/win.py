"""The function of one multiplied bet."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from puntobanco._game.columns import UnknownError
from puntobanco._game.coups import Coups, cells_of, hand_codes
from puntobanco._game.outcomes import BY_CELL, Winner
from puntobanco._game.rules import Rules
from puntobanco._odds.calling import DrawnFunction
from puntobanco._run.drawn import DrawnTable
from puntobanco._run.engines import Money, Workers
from puntobanco._support.arguments import exact_number
from puntobanco._support.arrays import Array, Bytes, Flags, Floats, frozen
from puntobanco._support.errors import BadValueError

from .deck import MultiplierDeck

Spot: TypeAlias = Literal["player", "banker", "tie", "player_pair", "banker_pair"]

# The first kinds of payout. A win at a higher product of multipliers has a higher kind.
LOSS, PUSH, PLAIN_WIN = range(3)

_MAX_CARDS_COUNTED: dict[Spot, int] = {"player": 3, "banker": 3, "tie": 6, "player_pair": 2, "banker_pair": 2}


class ByCell(NamedTuple):
    """How a bet ends in each cell of a tally, before any multiplier is known."""

    kinds: Bytes  # LOSS, PUSH or PLAIN_WIN
    places: Bytes  # a bit for each place whose card multiplies the win


@dataclass(frozen=True)
class MultipliedWin(DrawnFunction):
    """A win nets `odds` times the product of its cards' multipliers, less any commission. The fee is always lost."""

    name: str
    deck: MultiplierDeck
    spot: Spot
    odds: Fraction
    fee: Fraction

    @property
    def most_cards_counted(self) -> int:
        return _MAX_CARDS_COUNTED[self.spot]

    def commission(self, rules: Rules) -> Fraction:
        """It is charged on the stake, and so is not multiplied."""
        if self.spot != "banker" or rules.variant == "ez":
            return Fraction(0)
        if rules.variant != "standard":
            raise BadValueError(
                f'bet {self.name!r} is not defined under variant="{rules.variant}", which does not say whether it '
                "halves a multiplier",
                argument="rules",
                remedy='Use variant="standard" or "ez".',
            )
        return exact_number("commission", rules.commission)

    def payout(self, kind: int, rules: Rules) -> Fraction:
        """The net win of one unit."""
        if kind == LOSS:
            return -1 - self.fee
        if kind == PUSH:
            return -self.fee
        return self.odds * self.products[kind - PLAIN_WIN] - self.commission(rules) - self.fee

    @property
    def products(self) -> tuple[Money, ...]:
        """Every product of the multipliers of a win's cards, ascending from 1."""
        return _products(self.deck.multipliers, self.most_cards_counted)

    def by_cell(self, rules: Rules) -> ByCell:
        return _by_cell(self.spot, three_card_seven_pushes=rules.variant == "ez")

    def table(self, rules: Rules) -> DrawnTable:
        return _table(self, rules)

    def floats(self, rules: Rules) -> tuple[float, ...]:
        """The payout of each kind."""
        return _floats(self, rules)

    def on_coups(self, coups: Coups, turn: int, workers: Workers) -> Floats:
        if coups.seed is None:
            raise missing_multipliers(self.name)
        table = self.table(coups.rules)
        numbers = coups.shoe.astype(np.uint64), coups.coup.astype(np.uint32)
        kinds = workers.backend.drawn_kinds(table, coups.seed, turn, *numbers, cells_of(coups), _by_place(coups))
        return np.asarray(np.take(self.floats(coups.rules), kinds))


def missing_multipliers(name: str) -> UnknownError:
    return UnknownError(
        f"bet {name!r} depends on each coup's multipliers, which given or recorded cards do not have",
        remedy="They are drawn only for the shoes that a seed deals.",
    )


def _by_place(coups: Coups) -> Bytes:
    """The codes of the coups' cards, in the shape (n, 6)."""
    player = hand_codes(coups, "player")
    banker = hand_codes(coups, "banker")
    fifth = np.where(coups.player_drew, player[:, 2], banker[:, 2])
    return np.column_stack([player[:, :2], banker[:, :2], fifth, banker[:, 2]])


@lru_cache(maxsize=64)
def _products(multipliers: tuple[Money, ...], most_cards: int) -> tuple[Money, ...]:
    products: set[Money] = {1}
    for _ in range(most_cards):
        products |= {product * multiplier for product in products for multiplier in multipliers}
    return tuple(sorted(products))


@lru_cache(maxsize=16)
def _by_cell(spot: Spot, three_card_seven_pushes: bool) -> ByCell:
    winner = BY_CELL["winner"]
    player_drew = BY_CELL["player_drew"]
    banker_drew = BY_CELL["banker_drew"]
    player_opening = 0b000011
    banker_opening = 0b001100
    fifth = 0b010000
    sixth = 0b100000
    player_places = player_opening | np.where(player_drew, fifth, 0)
    banker_places = banker_opening | np.where(banker_drew, np.where(player_drew, sixth, fifth), 0)

    wins_and_places: dict[Spot, tuple[Flags, Array | int]] = {
        "player": (winner == Winner.PLAYER, player_places),
        "banker": (winner == Winner.BANKER, banker_places),
        "tie": (winner == Winner.TIE, player_places | banker_places),
        "player_pair": (BY_CELL["player_pair"], player_opening),
        "banker_pair": (BY_CELL["banker_pair"], banker_opening),
    }
    wins, places = wins_and_places[spot]
    kinds = np.where(wins, PLAIN_WIN, LOSS).astype(np.uint8)
    if spot in ("player", "banker"):
        kinds[winner == Winner.TIE] = PUSH
    if spot == "banker" and three_card_seven_pushes:
        kinds[wins & banker_drew & (BY_CELL["banker_total"] == 7)] = PUSH
    return ByCell(frozen(kinds), frozen(np.where(kinds == PLAIN_WIN, places, 0).astype(np.uint8)))


@lru_cache(maxsize=64)
def _table(win: MultipliedWin, rules: Rules) -> DrawnTable:
    kind_of_product = {product: PLAIN_WIN + place for place, product in enumerate(win.products)}
    factor_by_level = (1, *win.deck.multipliers)
    next_kinds = [[LOSS] * len(factor_by_level), [PUSH] * len(factor_by_level)]
    for product, kind in kind_of_product.items():
        # A product that is not listed would take more cards than ever count, so its entry is never read.
        next_kinds.append([kind_of_product.get(product * factor, kind) for factor in factor_by_level])
    first_kinds, places = win.by_cell(rules)
    return DrawnTable(win.deck.odds, len(next_kinds), first_kinds, places, frozen(np.array(next_kinds, np.uint32)))


@lru_cache(maxsize=64)
def _floats(win: MultipliedWin, rules: Rules) -> tuple[float, ...]:
    return tuple(float(win.payout(kind, rules)) for kind in range(PLAIN_WIN + len(win.products)))
