"""`Multipliers`, which makes the bets of a game with multiplied cards."""

from collections.abc import Mapping
from fractions import Fraction
from types import MethodType
from typing import Any, NamedTuple, cast

from puntobanco._game.rules import MAX_PAYOUT
from puntobanco._odds.bet import Bet, BetWithRecipe, payoff_function
from puntobanco._support.arguments import Number, shown, wrong_value
from puntobanco._support.errors import BadValueError
from puntobanco._support.money import amount_words
from puntobanco._support.public import public_in

from .deck import as_deck, as_simple_number
from .win import MultipliedWin, Spot

_MAX_FEE = 100


@public_in("puntobanco.bets")
class Multipliers:
    """A game with random multipliers and a fee on every bet, such as Lightning Baccarat. Its methods make the bets.

    Before each coup (round), the game draws some different cards from a separate deck of 52, and each gets a multiplier
    independently. A win is multiplied by M, the product of the multipliers of the bet's cards. A card that is dealt
    twice counts twice.

    Two games share one draw of multipliers if their `cards` and `chances` are equal. Otherwise their draws are
    independent.

    Args:
        cards: The number of cards that are drawn, from 0 to 52, or a dict from each number to its probability.
        chances: A dict from each multiplier to its probability. There may be a maximum of 16 multipliers, each from 1
            to 10**6.
        fee: The extra charge on each unit staked, whether it wins, pushes or loses. 0.2 is 20%.

    Raises:
        TypeError, ValueError: If an argument is invalid, or a dict's probabilities do not add up to 1.

    >>> import puntobanco as pb
    >>> tree = pb.bets.Multipliers(cards=8, chances={2: 0.938, 3: 0.062}, fee=0.2)
    >>> round(pb.exact().std(tree.player()), 4)
    1.287
    """

    def __init__(self, cards: int | Mapping[int, Number], chances: Mapping[Any, Number], fee: Number = 0) -> None:
        self._deck = as_deck(cards, chances)
        self._fee = as_simple_number("fee", fee)
        if not 0 <= self._fee <= _MAX_FEE:
            raise wrong_value("fee", f"must be from 0 to {_MAX_FEE} units (0.2 is 20%), not {shown(fee)}")

    def player(self) -> Bet:
        """The player bet. It wins M to 1, where M is the product of the multipliers of the player's cards.

        A tie pushes. The game's fee is taken off every payout.

        >>> import puntobanco as pb
        >>> bet = pb.bets.Multipliers(cards=8, chances={2: 0.938, 3: 0.062}, fee=0.2).player()
        >>> float(pb.exact().paytable(bet)[0].payout)
        26.8
        """
        return self._bet("player")

    def banker(self) -> Bet:
        """The banker bet. It wins the product of the multipliers of the banker's cards, less commission on the stake.

        A tie pushes. The game's fee is taken off every payout. Under variant="ez" there is no commission, and a banker
        win with a three-card 7 pushes too. Under variant="half_on_six" the bet is refused.

        >>> import puntobanco as pb
        >>> bet = pb.bets.Multipliers(cards=8, chances={2: 0.938, 3: 0.062}, fee=0.2).banker()
        >>> float(pb.exact().paytable(bet)[0].payout)
        26.75
        """
        return self._bet("banker")

    def tie(self, pays: Number = 5) -> Bet:
        """The tie bet. It wins `pays` times the product of the multipliers of both hands' cards.

        Raises:
            TypeError, ValueError: If `pays` is not a number above 0, or would make the top prize exceed 10**12.

        >>> import puntobanco as pb
        >>> pb.bets.Multipliers(cards=8, chances={2: 1}).tie(pays=5)
        <Bet 'multiplied tie (5)', sees='cards'>
        """
        return self._bet("tie", _as_odds(pays))

    def player_pair(self, pays: Number = 10) -> Bet:
        """The player pair bet. It wins `pays` times the product of the multipliers of the pair's two cards.

        Raises:
            TypeError, ValueError: If `pays` is not a number above 0, or would make the top prize exceed 10**12.

        >>> import puntobanco as pb
        >>> pb.bets.Multipliers(cards=8, chances={2: 1}).player_pair(pays=10)
        <Bet 'multiplied player_pair (10)', sees='cards'>
        """
        return self._bet("player_pair", _as_odds(pays))

    def banker_pair(self, pays: Number = 10) -> Bet:
        """The banker pair bet. It wins `pays` times the product of the multipliers of the pair's two cards.

        Raises:
            TypeError, ValueError: If `pays` is not a number above 0, or would make the top prize exceed 10**12.

        >>> import puntobanco as pb
        >>> pb.bets.Multipliers(cards=8, chances={2: 1}).banker_pair(pays=10)
        <Bet 'multiplied banker_pair (10)', sees='cards'>
        """
        return self._bet("banker_pair", _as_odds(pays))

    def _bet(self, spot: Spot, odds: Fraction | None = None) -> Bet:
        """With None, it is a bet at evens, whose method takes no argument."""
        name = f"multiplied {spot}"
        arguments: tuple[Fraction, ...] = ()
        if odds is not None:
            name += f" ({amount_words(float(odds), thousands='')})"
            arguments = (odds,)
        win = MultipliedWin(name, self._deck, spot, odds or Fraction(1), self._fee)
        top_prize = win.odds * self._deck.multipliers[-1] ** win.most_cards_counted
        if top_prize > MAX_PAYOUT:
            raise BadValueError(
                f"bet {name!r} could win {float(top_prize):.3g} units, and the limit is 10**12",
                remedy="Use smaller multipliers.",
            )
        return _MultipliedBet(name, win, "cards", (getattr(self, spot), arguments))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Multipliers):
            return NotImplemented
        return self._deck == other._deck and self._fee == other._fee

    def __hash__(self) -> int:
        return hash((self._deck, self._fee))

    def __reduce__(self) -> tuple[Any, ...]:
        return Multipliers, (dict(self._deck.count_chances), dict(self._deck.multiplier_chances), self._fee)

    def __repr__(self) -> str:
        """It makes an equal game."""
        counts = self._deck.count_chances
        cards = str(counts[0][0]) if len(counts) == 1 else _dict_source(dict(counts))
        chances = _dict_source(dict(self._deck.multiplier_chances))
        return f"Multipliers(cards={cards}, chances={chances}, fee={_number_source(self._fee)})"


class _MultipliedBet(BetWithRecipe):
    """Two are equal if the same call makes them."""

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _MultipliedBet):
            return NotImplemented
        return payoff_function(self) == payoff_function(other)

    def __hash__(self) -> int:
        return hash(self.name)


class MultipliedCall(NamedTuple):
    """The call that makes a multiplied bet."""

    game: Multipliers
    spot: Spot  # the name of the method
    pays: Fraction | None  # None for a bet at evens


def multiplied_call(bet: Bet) -> MultipliedCall | None:
    """None for any other bet, and for a sum or a multiple."""
    if not isinstance(bet, _MultipliedBet):
        return None
    method, arguments = bet._recipe
    assert isinstance(method, MethodType)
    game = method.__self__
    assert isinstance(game, Multipliers)
    return MultipliedCall(game, cast(Spot, method.__name__), arguments[0] if arguments else None)


def _as_odds(pays: object) -> Fraction:
    odds = as_simple_number("pays", pays)
    if not 0 < odds <= MAX_PAYOUT:
        raise wrong_value("pays", f"must be above 0 and at most 10**12, not {shown(pays)}")
    return odds


def _number_source(number: Fraction | int) -> str:
    decimal = f"{float(number):.15g}"
    return decimal if Fraction(decimal) == number else f"{number.numerator}/{number.denominator}"


def _dict_source(chances: Mapping[Any, Fraction]) -> str:
    entries = [f"{_number_source(choice)}: {_number_source(chance)}" for choice, chance in chances.items()]
    return "{" + ", ".join(entries) + "}"
