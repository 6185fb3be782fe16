"""The bets that a table offers, and its limits."""

from dataclasses import dataclass
from fractions import Fraction

from puntobanco._game.columns import HANDS
from puntobanco._game.rules import Rules
from puntobanco._odds.bet import Bet, is_in_catalogue, payoff_function
from puntobanco._odds.catalogue import as_bets, catalogue_name
from puntobanco._odds.payoff import payoff_of
from puntobanco._run.deal import deal
from puntobanco._support.arguments import shown
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.money import as_decimal, as_limits


@dataclass(frozen=True)
class Offer:
    bets: dict[str, Bet]  # by name
    minimum_stake: Fraction
    maximum_stake: Fraction | None

    def find(self, bet: object) -> Bet:
        """The bet on offer that a user means by a `Bet` or a name."""
        if isinstance(bet, str):
            return self._named(bet)
        if not isinstance(bet, Bet):
            raise BadTypeError(f"bet must be a Bet or a bet's name, not {shown(bet)}", argument="bet")
        if bet.name not in self.bets:
            raise self._not_offered(bet.name)
        offered = self.bets[bet.name]
        # A user's bet is equal only to itself, but a copy of it has the same function.
        is_a_copy = payoff_function(bet) == payoff_function(offered)
        if bet != offered and not is_a_copy:
            raise BadValueError(
                f"this table offers a different bet called {bet.name!r}",
                argument="bet",
                remedy="Pass the name to stake on the table's bet, or make a table with your own bet in its bets.",
            )
        return offered

    def check_limits(self, stake: Fraction) -> None:
        staked = f"a stake of {as_decimal(stake):f}"
        if stake < self.minimum_stake:
            limit = as_decimal(self.minimum_stake)
            raise BadValueError(f"{staked} is below the table minimum of {limit:f}", argument="stake")
        if self.maximum_stake is not None and stake > self.maximum_stake:
            limit = as_decimal(self.maximum_stake)
            raise BadValueError(f"{staked} is above the table maximum of {limit:f}", argument="stake")

    def takes_commission(self, rules: Rules) -> bool:
        """Whether a banker bet on offer pays less than even money at its best."""
        on_the_banker = [bet for bet in self.bets.values() if hand_backed(bet) == "banker"]
        return any(max(payoff_of(bet, rules).engine_form.payouts) < 1 for bet in on_the_banker)

    def _named(self, name: str) -> Bet:
        """A name such as "lucky6" also finds "lucky6 (12, 23)", if that is its only paytable on offer."""
        if name in self.bets:
            return self.bets[name]
        own_name = catalogue_name(name) or name
        matches = [bet for bet in self.bets.values() if _name_without_paytable(bet) == own_name]
        if len(matches) != 1:
            raise self._not_offered(name)
        return matches[0]

    def _not_offered(self, name: str) -> BadValueError:
        names = ", ".join(map(repr, self.bets))
        return BadValueError(f"bet {shown(name)} is not offered at this table, which has {names}", argument="bet")


def as_offer(bets: object, limits: object, rules: Rules) -> Offer:
    """Checks a table's arguments. A faulty bet is refused now if that can be seen, before anyone stakes on it."""
    by_name: dict[str, Bet] = {}
    for bet in as_bets(bets):
        if by_name.setdefault(bet.name, bet) != bet:
            raise BadValueError(f"bets has two different bets called {bet.name!r}", argument="bets")
        payoff = payoff_of(bet, rules)
        payoff.require_settled_by_cards("a table")
        bet.pays(deal(1, rules, seed=1))  # This raises if the payoff is faulty.
        if payoff.is_priced_by_tally:  # Other payoffs are slow to list, so they are checked as they are paid.
            check_collectable(bet, min(payoff.engine_form.payouts))
    if not by_name:
        raise BadValueError("bets must offer at least one bet", argument="bets")
    minimum, maximum = as_limits(limits, decimal=True)
    return Offer(by_name, minimum, maximum)


def check_collectable(bet: Bet, payout: Fraction) -> None:
    if payout < -1:
        raise BadValueError(f"bet {bet.name!r} can lose more than its stake, which a table cannot collect")


def hand_backed(bet: Bet) -> str | None:
    """The hand that the bet backs, if it is the catalogue's player or banker bet at any odds."""
    name = _name_without_paytable(bet)
    return name if is_in_catalogue(bet) and name in HANDS else None


def _name_without_paytable(bet: Bet) -> str:
    return bet.name.partition(" (")[0]
