"""A table of Punto y Banca, as a Spanish casino runs it."""

import math
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias

from puntobanco._game.coups import HANDS, Coup
from puntobanco._game.outcomes import WINNER_NAMES, Winner
from puntobanco._game.rules import Rules, RulesLike, as_rules
from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import MAKERS, SPANISH, BetLike, as_bets
from puntobanco._odds.payoff import as_fraction, payoff_of
from puntobanco._run.deal import as_shoes, deal
from puntobanco._run.options import SeedLike, as_seed
from puntobanco._support.arguments import Number, flag, one_of, shown, text, whole_number
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.money import as_decimal, as_limits, decimal_places, money
from puntobanco._support.public import public, returned

from .croupier import LANGUAGES, Croupier, DealtShoe, Settled, dealt_shoe

Amount: TypeAlias = Number | str

_FINEST = Fraction(1, 10**8)
_GROSS = MAKERS["banker"](pays=1)  # the banker bet before commission


class Seating:
    """Who sits where, and who has the shoe."""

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


class Layout:
    """The bets that a table offers, and its limits."""

    def __init__(self, bets: object, limits: object, rules: Rules) -> None:
        self._offered: dict[str, Bet] = {}
        for bet in as_bets(bets):
            if self._offered.setdefault(bet.name, bet) != bet:
                raise BadValueError(f"bets has two different bets called {bet.name!r}")
            bet.pays(deal(1, rules, seed=1))  # which refuses a faulty payoff before anyone stakes on it
            if bet.sees == "outcome":  # the others are checked as they are paid
                _collectable(bet, payoff_of(bet, rules).payouts[0])
        if not self._offered:
            raise BadValueError("bets must offer at least one bet")

        self._least, self._most = as_limits(limits, decimal=True)

    def find(self, bet: object) -> Bet:
        """A name such as "lucky6" also finds that bet with another paytable, if it is the only one."""
        if not isinstance(bet, Bet | str):
            raise BadTypeError(f"bet must be a Bet or a bet's name, not {shown(bet)}")
        name = bet.name if isinstance(bet, Bet) else bet
        found = [self._offered[name]] if name in self._offered else []
        if isinstance(bet, str) and not found:
            found = [offered for offered in self._offered.values() if _family(offered) == SPANISH.get(name, name)]
        if len(found) != 1:
            raise BadValueError(
                f"bet {shown(name)} is not offered at this table, which has {', '.join(map(repr, self._offered))}"
            )
        if isinstance(bet, Bet) and bet != found[0] and vars(bet) != vars(found[0]):  # a copy has the same fields
            raise BadValueError(
                f"this table offers a different bet called {name!r}. "
                "Give that name to stake on the table's, or list yours in the table's bets."
            )
        return found[0]

    def check_limits(self, stake: Fraction) -> None:
        staked = f"a stake of {as_decimal(stake):f}"
        if stake < self._least:
            raise BadValueError(f"{staked} is below the table's limit of {as_decimal(self._least):f}")
        if self._most and stake > self._most:
            raise BadValueError(f"{staked} is above the table's limit of {as_decimal(self._most):f}")

    @staticmethod
    def hand_of(bet: Bet) -> str | None:
        """The hand that the bet backs, if it is the catalogue's player or banker bet, at any odds."""
        return _family(bet) if bet._in_catalogue and _family(bet) in HANDS else None

    def takes_commission(self, rules: Rules) -> bool:
        """Whether a banker bet on offer ever pays less than it would with no commission."""
        return any(
            payoff_of(bet, rules).payouts[-1] < 1 for bet in self._offered.values() if self.hand_of(bet) == "banker"
        )


def _collectable(bet: Bet, payout: Fraction) -> Fraction:
    if payout < -1:
        raise BadValueError(f"bet {bet.name!r} can lose more than its stake, which a table cannot collect")
    return payout


def _family(bet: Bet) -> str:
    return bet.name.partition(" (")[0]


@returned
@dataclass(frozen=True)
class Round:
    """One coup at the table. `Table.play` makes it.

    Attributes:
        coup: The `Coup`.
        calls: What the croupier said, a line each.
        payouts: The net win of each person who had a bet.
        dealer: The seat that had the shoe and held the banker's cards; None is the croupier.
        punto_holder: The seat that held the player's cards; None is the croupier.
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


@dataclass
class _Purse:
    chips: Fraction
    stakes: dict[Bet, Fraction] = field(default_factory=dict)


@public
class Table:
    """Seats, chips and a croupier. An illegal move raises ValueError or TypeError, and changes nothing.

    Args:
        rules: A `Rules`, a preset's name, or None for Spain's.
        seats: How many, up to 12.
        standing: Whether people may bet standing.
        bets: The bets on offer.
        limits: The (least, most) for each stake.
        commission_step: Rounds the banker's commission up to a multiple of this, such as 0.25.
        seed: The table deals shoes 0, 1, 2 … of this seed: those that `simulate` counts.
        language: Of the calls: "es" or "en".
        cards: Shoes to deal instead, as for `puntobanco.play`.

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
        self._source = as_rules(rules), as_seed(seed)
        self._seating = Seating(whole_number("seats", seats, 1, 12))
        self._standing = flag("standing", standing)
        self._layout = Layout(bets, limits, self.rules)
        self._step = None if commission_step is None else money("commission_step", commission_step, decimal=True)
        if self._step and not self._layout.takes_commission(self.rules):
            warnings.warn("commission_step is ignored, since no bet at this table has a commission", stacklevel=2)
        self._croupier = Croupier(one_of("language", language, LANGUAGES))
        self._given = None if cards is None else as_shoes(cards, self.rules).copy()
        self._purses: dict[str, _Purse] = {}
        self._house = Fraction()
        self._closed = False
        self._shoe: DealtShoe | None = None
        self._shoe_number = self._coup_number = 0
        self._results = ""

    @property
    def rules(self) -> Rules:
        """The `Rules` that it deals and pays by."""
        return self._source[0]

    @property
    def seed(self) -> int:
        """The integer that deals the same shoes again."""
        return self._source[1]

    @property
    def dealer(self) -> int | None:
        """The seat that has the shoe for the coming coup; None is the croupier."""
        return self._seating.dealer

    @property
    def seated(self) -> dict[int, str]:
        """Names by seat."""
        return dict(sorted(self._seating.names.items()))

    @property
    def house(self) -> Decimal:
        """What the house has won so far."""
        return as_decimal(self._house)

    @property
    def results(self) -> str:
        """The latest shoe's results, for `roads`."""
        return self._results

    def chips(self, name: str) -> Decimal:
        """The chips of the person called `name`, without what they have staked.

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
        """What the person called `name` has on the table, by bet.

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
        """Seats a newcomer called `name`, with `chips`, in `seat` or else the lowest that is free. Returns the seat.

        Raises:
            ValueError: If the name or the seat is taken, the table is full, or betting is closed.

        >>> import puntobanco as pb
        >>> pb.Table().sit("Ana", seat=3, chips=100)
        3
        """
        purse, names = self._newcomer(name, chips), self._seating.names
        if seat is None:
            seat = next((free for free in range(1, self._seating.seats + 1) if free not in names), None)
            if seat is None:
                raise BadValueError(f"all {self._seating.seats} seats are taken")
        seat = whole_number("seat", seat, 1, self._seating.seats)
        if seat in names:
            raise BadValueError(f"seat {seat} is taken by {names[seat]!r}")
        self._purses[name], names[seat] = purse, name
        return seat

    def stand(self, name: str, chips: Amount = 0) -> None:
        """Admits a newcomer called `name`, with `chips`, who bets standing, and so never deals or holds cards.

        Raises:
            ValueError: If the name is taken, the table allows no standing, or betting is closed.

        >>> import puntobanco as pb
        >>> pb.Table().stand("Ana", chips=100)
        """
        purse = self._newcomer(name, chips)
        if not self._standing:
            raise BadValueError(f"{name!r} cannot bet standing: this table has standing=False")
        self._purses[name] = purse

    def leave(self, name: str) -> Decimal:
        """Returns the chips that the person called `name` takes away, stakes included. A dealer's shoe passes on.

        Raises:
            ValueError: If there is no such person, or betting is closed.

        >>> import puntobanco as pb
        >>> table = pb.Table()
        >>> table.stand("Ana", chips=100); table.bet("Ana", "tie", 5)
        >>> table.leave("Ana")
        Decimal('100')
        """
        self._purse(name)
        self._check_open("no one leaves")
        self.withdraw(name)
        if (seat := self._seating.seat_of(name)) is not None:
            self._seating.vacate(seat)
        return as_decimal(self._purses.pop(name).chips)

    def bet(self, name: str, bet: BetLike, stake: Amount) -> None:
        """The person called `name` puts `stake` on `bet`, in place of any that they already have on it.

        Raises:
            ValueError: If the bet is not offered, the stake is past the limits or their chips, or betting is closed.

        >>> import puntobanco as pb
        >>> table = pb.Table()
        >>> table.stand("Ana", chips=100); table.bet("Ana", "banca", 20); table.bet("Ana", "banker", 30)
        >>> table.stakes("Ana")
        {'banker': Decimal('30')}
        """
        purse, offered, staked = self._purse(name), self._layout.find(bet), money("stake", stake, decimal=True)
        self._check_open("no bet is taken or changed")
        self._layout.check_limits(staked)
        available = purse.chips + purse.stakes.get(offered, 0)
        if staked > available:
            raise BadValueError(
                f"a stake of {as_decimal(staked):f} is more than the {as_decimal(available):f} chips that {name!r} has"
            )
        purse.chips, purse.stakes[offered] = available - staked, staked

    def withdraw(self, name: str, bet: BetLike | None = None) -> None:
        """The person called `name` takes back the stake on `bet`, or by default on all.

        Raises:
            ValueError: If there is no such person or bet, or betting is closed.

        >>> import puntobanco as pb
        >>> table = pb.Table()
        >>> table.stand("Ana", chips=100); table.bet("Ana", "tie", 5); table.withdraw("Ana")
        >>> table.chips("Ana")
        Decimal('100')
        """
        purse = self._purse(name)
        bets = list(purse.stakes) if bet is None else [self._layout.find(bet)]
        self._check_open("no bet is withdrawn")
        purse.chips += sum(purse.stakes.pop(staked_on, Fraction()) for staked_on in bets)

    def decline(self) -> None:
        """The dealer passes the shoe on. Once everyone seated has, the croupier deals the coming coup.

        Raises:
            ValueError: If the croupier already has it, or betting is closed.

        >>> import puntobanco as pb
        >>> table = pb.Table()
        >>> table.sit("Ana"), table.sit("Luis")
        (1, 2)
        >>> table.decline(); table.dealer
        2
        """
        self._check_open("the shoe does not move")
        if (dealer := self.dealer) is None:
            raise BadValueError("no one is left to decline the shoe: the croupier has it")
        self._seating.decline(dealer)

    def close_bets(self) -> None:
        """Calls "No va más". Nothing changes from now until the coup is settled.

        Raises:
            ValueError: If the shoes that were given as `cards` are used up.

        >>> import puntobanco as pb
        >>> table = pb.Table(seed=1)
        >>> table.close_bets(); table.play().coup.winner
        <Winner.BANKER: 1>
        """
        self._current_shoe()  # if there is no coup to play, the stakes must stay free
        self._closed = True

    def play(self) -> Round:
        """Closes the betting if need be, deals one coup and settles it. Returns the `Round`.

        Raises:
            ValueError: If the shoes that were given as `cards` are used up.

        >>> import puntobanco as pb
        >>> pb.Table(seed=1).play().coup
        <Coup: player 6s 10d = 6, banker 9c 9d = 8, banker wins>
        """
        shoe, number = self._current_shoe(), self._coup_number
        coup, dealer, names, croupier = shoe.coups[number], self.dealer, self._seating.names, self._croupier
        holder = self._punto_holder(dealer)
        settled = self._settle(coup)

        holders = croupier.holder(holder, names), croupier.holder(dealer, names)
        calls = [
            *(croupier.opening(shoe) if number == 0 else ()),
            *croupier.coup(coup, holders, shoe.in_front - shoe.starts[number]),
            *croupier.payments(settled),
            *croupier.closing(shoe, number, self.rules),
        ]
        ends_shoe = number + 1 == len(shoe.coups)
        self._results, self._closed = shoe.coups._results()[: number + 1], False
        if ends_shoe:
            self._shoe, self._shoe_number, self._coup_number = None, self._shoe_number + 1, 0
            self._seating.fresh_shoe()
        else:
            self._coup_number += 1
            self._seating.after_coup(dealer, coup.winner == Winner.PLAYER)
        if self.dealer != dealer:
            calls.append(croupier.say("passes", holder=croupier.holder(self.dealer, names)))

        nets = dict.fromkeys((stake.name for stake in settled), Fraction())
        for stake in settled:
            nets[stake.name] += stake.net
        return Round(coup, calls, {name: as_decimal(net) for name, net in nets.items()}, dealer, holder, ends_shoe)

    def _current_shoe(self) -> DealtShoe:
        if self._shoe is None:
            self._shoe = dealt_shoe(*self._source, self._given, self._shoe_number)
        return self._shoe

    def _punto_holder(self, dealer: int | None) -> int | None:
        """The largest seated punto bettor other than the dealer; the lowest seat among equals."""
        on_punto = {
            seat: sum(stake for bet, stake in self._purses[name].stakes.items() if Layout.hand_of(bet) == "player")
            for seat, name in sorted(self._seating.names.items())
            if seat != dealer
        }
        return max((seat for seat in on_punto if on_punto[seat]), key=on_punto.__getitem__, default=None)

    def _settle(self, coup: Coup) -> list[Settled]:
        """Every payoff is asked first, so that one which fails leaves the money untouched."""
        try:
            odds = {
                bet: _collectable(bet, as_fraction(bet.pays(coup)))
                for purse in self._purses.values()
                for bet in purse.stakes
            }
        except Exception:
            self._closed = False  # or the stake on the faulty bet could never be withdrawn
            raise
        settled = []
        for name, purse in self._purses.items():
            for bet, stake in list(purse.stakes.items()):
                net, commission = stake * odds[bet], Fraction()
                if decimal_places(net) is None:  # as at odds of 7 to 6
                    net = math.floor(net / _FINEST) * _FINEST
                if Layout.hand_of(bet) == "banker" and 0 < net < (won := stake * as_fraction(_GROSS.pays(coup))):
                    commission = won - net
                    if self._step:
                        commission = min(math.ceil(commission / self._step) * self._step, won)
                    net = won - commission
                stays = coup.winner == Winner.TIE and net == 0 and Layout.hand_of(bet) is not None
                if not stays:
                    purse.chips += purse.stakes.pop(bet) + net
                    self._house -= net
                settled.append(Settled(name, bet.name, stake, net, commission, stays))
        return settled

    def _newcomer(self, name: str, chips: Amount) -> _Purse:
        if text("name", name) in self._purses:
            raise BadValueError(f"{name!r} is already at the table")
        self._check_open("no one joins")
        return _Purse(money("chips", chips, allow_zero=True, decimal=True))

    def _purse(self, name: str) -> _Purse:
        if text("name", name) not in self._purses:
            raise BadValueError(f"no one called {shown(name)} is at the table")
        return self._purses[name]

    def _check_open(self, what: str) -> None:
        if self._closed:
            raise BadValueError(f'"No va más": betting is closed, and {what} until the coup is settled')
