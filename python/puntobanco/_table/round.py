"""One round at a table: a coup is dealt, called and settled, and the shoe moves on."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from puntobanco._game.coups import Coup
from puntobanco._game.outcomes import Winner
from puntobanco._support.money import as_decimal
from puntobanco._support.public import returned

from .croupier import Croupier
from .settlement import Settlement
from .state import TableState


@returned
@dataclass(frozen=True)
class Round:
    """One coup at a table, with the croupier's calls and the payouts. `Table.play` returns it.

    Attributes:
        coup: The `Coup`, which has the cards and the winner.
        calls: What the croupier said, with one string for each call.
        payouts: The net win of each person who had a bet, by name. A loss is negative.
        dealer: The seat that had the shoe and held the banker's cards, or None if the croupier did.
        punto_holder: The seat that held the player's cards, or None if the croupier did.
        ends_shoe: Whether this was the shoe's last coup.

    >>> import puntobanco as pb
    >>> pb.Table(seed=1, language="en").play().calls[-1]
    'Banker wins, 8 to 6.'
    """

    coup: Coup
    calls: list[str]
    payouts: dict[str, Decimal]
    dealer: int | None
    punto_holder: int | None
    ends_shoe: bool


def play_round(state: TableState) -> Round:
    shoe = state.shoes.current_shoe()
    coup_number = state.shoes.coup_number
    coup = shoe.coups[coup_number]
    seating = state.seating
    dealer = seating.dealer
    punto_holder = state.player_hand_holder()  # This goes by the stakes, so it must come before they are settled.
    settled = state.settle(coup)

    croupier = Croupier(state.language)
    holders = {"player": croupier.holder(punto_holder, seating.names), "banker": croupier.holder(dealer, seating.names)}
    calls = [
        *croupier.before_coup(shoe, coup_number),
        *croupier.during_coup(coup, holders, shoe.before_cut_card - shoe.coup_starts[coup_number]),
        *croupier.payments(settled),
        *croupier.after_coup(shoe, coup_number, state.shoes.rules),
    ]

    ends_shoe = state.shoes.finish_coup()
    if ends_shoe:
        seating.after_shoe()
    else:
        seating.after_coup(dealer, player_won=coup.winner == Winner.PLAYER)
    if seating.dealer != dealer:
        calls.append(croupier.say("passes", holder=croupier.holder(seating.dealer, seating.names)))
    return Round(coup, calls, _net_wins(settled), dealer, punto_holder, ends_shoe)


def _net_wins(settled: list[Settlement]) -> dict[str, Decimal]:
    """Each person's total over their stakes."""
    totals: dict[str, Fraction] = {}
    for settlement in settled:
        totals[settlement.name] = totals.get(settlement.name, 0) + settlement.net_win
    return {name: as_decimal(total) for name, total in totals.items()}
