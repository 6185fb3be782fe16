"""A table of Punto y Banca, as a Spanish casino runs it. This class checks each move, and state.py remembers it."""

import warnings
from collections.abc import Iterable
from decimal import Decimal
from typing import Any, TypeAlias

from puntobanco._game.outcomes import WINNER_NAMES
from puntobanco._game.rules import Rules, RulesLike, as_rules
from puntobanco._odds.catalogue import BetLike
from puntobanco._run import migrations
from puntobanco._run.deal import as_shoes
from puntobanco._run.options import SeedLike, as_seed
from puntobanco._support.arguments import Number, flag, one_of, shown, text, whole_number
from puntobanco._support.errors import BadValueError
from puntobanco._support.money import as_decimal, money
from puntobanco._support.public import public

from .croupier import LANGUAGES
from .offer import as_offer
from .round import Round, play_round
from .seating import MAX_SEATS, Seating
from .settlement import Purse
from .shoes import ShoeSupply
from .state import TableState, as_stored, from_stored

Amount: TypeAlias = Number | str

# A table that release 1.1 pickled names these two classes in this module. migrations.py reads their fields.
Layout = migrations.OldPart
_Purse = migrations.OldPart


@public
class Table:
    """A baccarat table that is played one coup (round) at a time, with seats, chips and a croupier.

    An illegal move raises ValueError or TypeError, and changes nothing.

    Args:
        rules: A `Rules`, a preset's name, or None for Spain's.
        seats: The number of seats, from 1 to 12.
        standing: Whether people without a seat may bet.
        bets: The bets that the table offers. The default is player, banker and tie.
        limits: The table minimum and maximum, as a pair. They apply to each stake. By default there are none.
        commission_step: Rounds the banker's commission up to a multiple of this, such as 0.25.
        seed: The table deals shoes 0, 1, 2 … of this seed, which are the shoes that `simulate` deals from it.
        language: The language of the croupier's calls: "es" or "en".
        cards: Your own shoes to deal instead of shuffled ones, as for `puntobanco.play`.

    Raises:
        TypeError, ValueError: For a wrong argument, such as a bet that can lose more than its stake.

    >>> import puntobanco as pb
    >>> table = pb.Table(seed=1, limits=(5, 500))
    >>> table.sit("Ana", chips=100)
    1
    >>> table.bet("Ana", "banker", 20)
    >>> table.play().payouts
    {'Ana': Decimal('19')}
    >>> table.results, table.house, table.seated, table.dealer, table.seed, table.rules.decks
    ('B', Decimal('-19'), {1: 'Ana'}, 1, 1, 8)
    """

    def __init__(
        self,
        rules: RulesLike = None,
        *,
        seats: int = 12,
        standing: bool = True,
        bets: Iterable[BetLike] = WINNER_NAMES,
        limits: tuple[Amount, Amount] | None = None,
        commission_step: Amount | None = None,
        seed: SeedLike = None,
        language: str = "es",
        cards: object = None,
    ) -> None:
        rules = as_rules(rules)
        seed = as_seed(seed)
        seating = Seating(whole_number("seats", seats, 1, MAX_SEATS))
        standing = flag("standing", standing)
        offer = as_offer(bets, limits, rules)
        step = None if commission_step is None else money("commission_step", commission_step, decimal=True)
        if step is not None and not offer.takes_commission(rules):
            warnings.warn("commission_step is ignored, since no bet at this table has a commission", stacklevel=2)
        language = one_of("language", language, LANGUAGES)
        given_cards = None if cards is None else as_shoes(cards, rules).copy()
        self._state = TableState(ShoeSupply(rules, seed, given_cards), seating, offer, standing, step, language)

    @property
    def rules(self) -> Rules:
        """The `Rules` by which the table deals and pays."""
        return self._state.shoes.rules

    @property
    def seed(self) -> int:
        """The table's seed. Another table with this seed and these rules deals the same shoes."""
        return self._state.shoes.seed

    @property
    def dealer(self) -> int | None:
        """The seat that has the shoe for the next coup, or None if the croupier has it."""
        return self._state.seating.dealer

    @property
    def seated(self) -> dict[int, str]:
        """The name of the person in each occupied seat."""
        return dict(sorted(self._state.seating.names.items()))

    @property
    def house(self) -> Decimal:
        """The house's net win so far. A loss is negative."""
        return as_decimal(self._state.house_win)

    @property
    def results(self) -> str:
        """The results so far of the latest shoe, as B, P and T. `roads` makes the scoreboards from them."""
        return self._state.shoes.results

    def chips(self, name: str) -> Decimal:
        """The chips of the person called `name`, not counting what they have staked.

        Raises:
            ValueError: If there is no such person.

        >>> import puntobanco as pb
        >>> table = pb.Table()
        >>> table.stand("Ana", chips=100); table.bet("Ana", "tie", 5)
        >>> table.chips("Ana")
        Decimal('95')
        """
        return as_decimal(self._purse(name).chips)

    def stakes(self, name: str) -> dict[str, Decimal]:
        """The stakes that the person called `name` has on the table, by the name of the bet.

        Raises:
            ValueError: If there is no such person.

        >>> import puntobanco as pb
        >>> table = pb.Table()
        >>> table.stand("Ana", chips=100); table.bet("Ana", "tie", 5)
        >>> table.stakes("Ana")
        {'tie': Decimal('5')}
        """
        return {bet.name: as_decimal(stake) for bet, stake in self._purse(name).stakes.items()}

    def sit(self, name: str, seat: int | None = None, chips: Amount = 0) -> int:
        """Seats a new person called `name`, who brings `chips`, and returns the seat's number.

        The default `seat` is the lowest that is free.

        Raises:
            ValueError: If the name or the seat is taken, the table is full, or betting is closed.

        >>> import puntobanco as pb
        >>> pb.Table().sit("Ana", seat=3, chips=100)
        3
        """
        purse = self._newcomers_purse(name, chips)
        seat = self._state.seating.sit(name, seat)
        self._state.purses[name] = purse
        return seat

    def stand(self, name: str, chips: Amount = 0) -> None:
        """Admits a new person called `name`, who brings `chips` and bets standing. They never deal or hold cards.

        Raises:
            ValueError: If the name is taken, the table allows no standing, or betting is closed.

        >>> import puntobanco as pb
        >>> pb.Table().stand("Ana", chips=100)
        """
        purse = self._newcomers_purse(name, chips)
        if not self._state.allows_standing:
            raise BadValueError(f"{name!r} cannot bet standing: this table has standing=False")
        self._state.purses[name] = purse

    def leave(self, name: str) -> Decimal:
        """Removes the person called `name` from the table, and returns their chips, including their stakes.

        If they had the shoe, it passes to the next occupied seat.

        Raises:
            ValueError: If there is no such person, or betting is closed.

        >>> import puntobanco as pb
        >>> table = pb.Table()
        >>> table.stand("Ana", chips=100); table.bet("Ana", "tie", 5)
        >>> table.leave("Ana")
        Decimal('100')
        """
        purse = self._purse(name)
        self._check_open("no one leaves")
        self.withdraw(name)
        self._state.seating.leave(name)
        del self._state.purses[name]
        return as_decimal(purse.chips)

    def bet(self, name: str, bet: BetLike, stake: Amount) -> None:
        """Puts `stake` on `bet` for the person called `name`. It replaces any stake that they have on that bet.

        Raises:
            ValueError: If the bet is not offered, or betting is closed. Also if the stake is below the table minimum,
                above the table maximum, or more than the person has.

        >>> import puntobanco as pb
        >>> table = pb.Table()
        >>> table.stand("Ana", chips=100); table.bet("Ana", "banca", 20); table.bet("Ana", "banker", 30)
        >>> table.stakes("Ana")
        {'banker': Decimal('30')}
        """
        purse = self._purse(name)
        offered = self._state.offer.find(bet)
        amount = money("stake", stake, decimal=True)
        self._check_open("no bet is taken or changed")
        self._state.offer.check_limits(amount)
        available = purse.chips + purse.stakes.get(offered, 0)
        if amount > available:
            raise BadValueError(
                f"a stake of {as_decimal(amount):f} is more than the {as_decimal(available):f} chips that {name!r} has",
                argument="stake",
            )
        purse.chips = available - amount
        purse.stakes[offered] = amount

    def withdraw(self, name: str, bet: BetLike | None = None) -> None:
        """Gives the person called `name` back their stake on `bet`, or by default all their stakes.

        Raises:
            ValueError: If there is no such person or bet, or betting is closed.

        >>> import puntobanco as pb
        >>> table = pb.Table()
        >>> table.stand("Ana", chips=100); table.bet("Ana", "tie", 5); table.withdraw("Ana")
        >>> table.chips("Ana")
        Decimal('100')
        """
        purse = self._purse(name)
        bets = list(purse.stakes) if bet is None else [self._state.offer.find(bet)]
        self._check_open("no bet is withdrawn")
        for withdrawn in bets:
            purse.chips += purse.stakes.pop(withdrawn, 0)

    def decline(self) -> None:
        """Passes the shoe from the dealer to the next occupied seat. If everyone declines, the croupier deals.

        Raises:
            ValueError: If the croupier already has the shoe, or betting is closed.

        >>> import puntobanco as pb
        >>> table = pb.Table()
        >>> table.sit("Ana"), table.sit("Luis")
        (1, 2)
        >>> table.decline(); table.dealer
        2
        """
        self._check_open("the shoe does not move")
        self._state.seating.decline()

    def close_bets(self) -> None:
        """Calls "No va más" (no more bets). No one can bet, withdraw, join, leave or decline until `play` is called.

        Raises:
            ValueError: If the shoes that were given as `cards` are used up.

        >>> import puntobanco as pb
        >>> table = pb.Table(seed=1)
        >>> table.close_bets(); table.play().coup.winner
        <Winner.BANKER: 1>
        """
        self._state.shoes.current_shoe()  # This raises if there is no coup to play, and so leaves the stakes free.
        self._state.betting_is_closed = True

    def play(self) -> Round:
        """Closes the betting if it is open, deals one coup and settles the bets. Returns the `Round`.

        Raises:
            ValueError: If the shoes that were given as `cards` are used up.

        >>> import puntobanco as pb
        >>> pb.Table(seed=1).play().coup
        <Coup: player 6s 10d = 6, banker 9c 9d = 8, banker wins>
        """
        return play_round(self._state)

    def __getstate__(self) -> dict[str, Any]:
        return as_stored(self._state)

    def __setstate__(self, stored: dict[str, Any]) -> None:
        self._state = from_stored(migrations.pickled_table(stored))

    def _newcomers_purse(self, name: str, chips: Amount) -> Purse:
        if text("name", name) in self._state.purses:
            raise BadValueError(f"{name!r} is already at the table", argument="name")
        self._check_open("no one joins")
        return Purse(money("chips", chips, allow_zero=True, decimal=True))

    def _purse(self, name: str) -> Purse:
        if text("name", name) not in self._state.purses:
            raise BadValueError(f"no one called {shown(name)} is at the table", argument="name")
        return self._state.purses[name]

    def _check_open(self, consequence: str) -> None:
        if self._state.betting_is_closed:
            raise BadValueError(f'"No va más": betting is closed, and {consequence} until the coup is settled')
