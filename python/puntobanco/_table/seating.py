"""Who sits where at a table, and who has the shoe."""

from dataclasses import dataclass, field

from puntobanco._support.arguments import whole_number
from puntobanco._support.errors import BadValueError

MAX_SEATS = 12
_UNCLAIMED = 0  # A fresh shoe waits at no seat, so it goes to the lowest that is occupied when the coup is dealt.


@dataclass
class Seating:
    """The seats are numbered from 1. Whoever has the shoe is the dealer."""

    seats: int
    names: dict[int, str] = field(default_factory=dict)  # of those who are seated, by seat
    offered_from: int = _UNCLAIMED  # The shoe is offered to this seat first, and then on round the table.
    declined: set[int] = field(default_factory=set)  # the seats that have declined to deal the coming coup

    @property
    def dealer(self) -> int | None:
        """The seat that deals the coming coup, or None if the croupier does."""
        willing = sorted(seat for seat in self.names if seat not in self.declined)
        for seat in willing:
            if seat >= self.offered_from:
                return seat
        return willing[0] if willing else None

    def sit(self, name: str, seat: int | None) -> int:
        """Seats a person, by default in the lowest free seat. Returns the seat."""
        if seat is None:
            seat = self._lowest_free_seat()
        seat = whole_number("seat", seat, 1, self.seats)
        if seat in self.names:
            raise BadValueError(f"seat {seat} is taken by {self.names[seat]!r}", argument="seat")
        self.names[seat] = name
        return seat

    def leave(self, name: str) -> None:
        """Frees the person's seat, if they have one, and passes the shoe on if they have that."""
        seat = next((seat for seat, sitter in self.names.items() if sitter == name), None)
        if seat is None:
            return
        had_the_shoe = self.offered_from != _UNCLAIMED and seat == self.dealer
        del self.names[seat]
        self.declined.discard(seat)
        if had_the_shoe:
            self._pass_shoe_from(seat)

    def decline(self) -> None:
        dealer = self.dealer
        if dealer is None:
            raise BadValueError("no one is left to decline the shoe: the croupier has it")
        self.declined.add(dealer)
        self._pass_shoe_from(dealer)

    def after_coup(self, dealer: int | None, player_won: bool) -> None:
        """The dealer keeps the shoe unless the player's hand won."""
        self.declined.clear()
        if dealer is None:  # The croupier dealt, so the shoe is offered round again from where it stopped.
            self.offered_from = self.dealer or _UNCLAIMED
        elif player_won:
            self._pass_shoe_from(dealer)
        else:
            self.offered_from = dealer

    def after_shoe(self) -> None:
        self.offered_from = _UNCLAIMED
        self.declined.clear()

    def _lowest_free_seat(self) -> int:
        for seat in range(1, self.seats + 1):
            if seat not in self.names:
                return seat
        raise BadValueError(f"all {self.seats} seats are taken")

    def _pass_shoe_from(self, seat: int) -> None:
        self.offered_from = seat + 1
        # The shoe moves right up to the next dealer, so that someone who then sits down in between does not take it.
        next_dealer = self.dealer
        if next_dealer is not None:
            self.offered_from = next_dealer
