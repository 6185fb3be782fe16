"""Who sits where, and who has the shoe."""


class Seating:
    def __init__(self, seats: int) -> None:
        self.seats = seats
        self.names: dict[int, str] = {}  # by seat
        self._offered_from = 0  # a seat; 0 while a fresh shoe waits at whichever is the lowest occupied
        self._declined: set[int] = set()  # for the coming coup

    @property
    def dealer(self) -> int | None:
        willing = (seat for seat in self.names if seat not in self._declined)
        return min(willing, key=lambda seat: (seat < self._offered_from, seat), default=None)

    def seat_of(self, name: str) -> int | None:
        return next((seat for seat, sitter in self.names.items() if sitter == name), None)

    def vacate(self, seat: int) -> None:
        held_shoe = self._offered_from and seat == self.dealer
        del self.names[seat]
        self._declined.discard(seat)
        if held_shoe:
            self._pass_from(seat)

    def decline(self, dealer: int) -> None:
        self._declined.add(dealer)
        self._pass_from(dealer)

    def after_coup(self, dealer: int | None, punto_won: bool) -> None:
        """If the croupier dealt, the shoe is offered round again from where it stopped."""
        self._declined.clear()
        if dealer is not None and punto_won:
            self._pass_from(dealer)
        else:
            self._offered_from = dealer or self.dealer or 0

    def fresh_shoe(self) -> None:
        self._offered_from = 0
        self._declined.clear()

    def _pass_from(self, seat: int) -> None:
        """Settles on a person, so that someone who then sits down in between does not take the shoe."""
        self._offered_from = seat + 1
        self._offered_from = self.dealer or self._offered_from
