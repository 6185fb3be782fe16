"""All that a table remembers, how a coup changes it, and its form in a pickle."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from puntobanco._game.coups import Coup

from .offer import Offer, hand_backed
from .seating import Seating
from .settlement import Purse, Settlement, settlements
from .shoes import ShoeSupply


@dataclass
class TableState:
    shoes: ShoeSupply
    seating: Seating
    offer: Offer
    allows_standing: bool
    commission_step: Fraction | None
    language: str
    purses: dict[str, Purse] = field(default_factory=dict)  # by name, of those seated and those standing
    house_win: Fraction = Fraction(0)
    betting_is_closed: bool = False

    def player_hand_holder(self) -> int | None:
        """The seat with the most staked on the player, other than the dealer's. Among equals it is the lowest."""
        dealer = self.seating.dealer
        holder = None
        largest_stake = Fraction(0)
        for seat, name in sorted(self.seating.names.items()):
            stakes = self.purses[name].stakes
            on_the_player = sum((stakes[bet] for bet in stakes if hand_backed(bet) == "player"), Fraction(0))
            if seat != dealer and on_the_player > largest_stake:
                holder = seat
                largest_stake = on_the_player
        return holder

    def settle(self, coup: Coup) -> list[Settlement]:
        """Pays and collects every stake."""
        # Betting opens again even if a payoff fails, or the stake on that bet could never be withdrawn.
        self.betting_is_closed = False
        settled = settlements(self.purses, coup, self.commission_step)
        for settlement in settled:
            if not settlement.stays:
                purse = self.purses[settlement.name]
                del purse.stakes[settlement.bet]
                purse.chips += settlement.stake + settlement.net_win
                self.house_win -= settlement.net_win
        return settled


def as_stored(state: TableState) -> dict[str, Any]:
    """The state in built-in and public types alone. The current shoe is left out, since it can be dealt again."""
    return {
        "rules": state.shoes.rules,
        "seed": state.shoes.seed,
        "cards": state.shoes.given_cards,
        "shoe_number": state.shoes.shoe_number,
        "coup_number": state.shoes.coup_number,
        "results": state.shoes.results,
        "seats": state.seating.seats,
        "seated": dict(state.seating.names),
        "offered_from": state.seating.offered_from,
        "declined": set(state.seating.declined),
        "bets": state.offer.bets,
        "limits": (state.offer.minimum_stake, state.offer.maximum_stake),
        "standing": state.allows_standing,
        "commission_step": state.commission_step,
        "language": state.language,
        "purses": {name: (purse.chips, dict(purse.stakes)) for name, purse in state.purses.items()},
        "house": state.house_win,
        "closed": state.betting_is_closed,
    }


def from_stored(stored: dict[str, Any]) -> TableState:
    """Undoes `as_stored`."""
    shoes = ShoeSupply(
        rules=stored["rules"],
        seed=stored["seed"],
        given_cards=stored["cards"],
        shoe_number=stored["shoe_number"],
        coup_number=stored["coup_number"],
        results=stored["results"],
    )
    return TableState(
        shoes=shoes,
        seating=Seating(stored["seats"], stored["seated"], stored["offered_from"], stored["declined"]),
        offer=Offer(stored["bets"], *stored["limits"]),
        allows_standing=stored["standing"],
        commission_step=stored["commission_step"],
        language=stored["language"],
        purses={name: Purse(chips, stakes) for name, (chips, stakes) in stored["purses"].items()},
        house_win=stored["house"],
        betting_is_closed=stored["closed"],
    )
