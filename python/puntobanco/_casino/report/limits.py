"""The limits of a report's bets: one pair for them all, or a pair for each."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import catalogue_call, catalogue_name
from puntobanco._support.arguments import shown
from puntobanco._support.errors import BadTypeError, BadValueError, Error, in_context
from puntobanco._support.money import as_limits


class Limits(NamedTuple):
    """The table minimum and maximum for one bet."""

    minimum: Fraction
    maximum: Fraction


def as_limits_by_bet(limits: object, bets: Sequence[Bet]) -> dict[Bet, Limits]:
    """Checks the argument `limits`. The result is in the order of `bets`.

    A bet without limits is refused, and so are limits without a bet: either is more likely a slip than meant.
    """
    if not isinstance(limits, Mapping):
        return dict.fromkeys(bets, _both_limits(limits))

    keys = [_as_key(key) for key in limits]
    key_by_bet = {bet: key_for(bet, keys) for bet in bets}
    names = [bet.name for bet in bets]
    for key in keys:
        if key not in key_by_bet.values():
            raise BadValueError(
                f"limits has an entry for {_name_of(key)!r}, which no bet in this report uses",
                argument="limits",
                remedy=f"Give exactly one entry for each of its bets: {', '.join(map(repr, names))}.",
            )

    limits_by_bet = {}
    for bet, key_of_bet in key_by_bet.items():
        if key_of_bet is None:
            raise BadValueError(
                f"limits has no entry for {bet.name!r}",
                argument="limits",
                remedy="Give each bet its (minimum, maximum), or give one pair for all the bets.",
            )
        try:
            limits_by_bet[bet] = _both_limits(limits[key_of_bet])
        except Error as error:
            raise in_context(f"for {bet.name!r}, ", error) from None
    return limits_by_bet


def _as_key(key: object) -> Bet | str:
    if not isinstance(key, Bet | str):
        raise BadTypeError(f"each key of limits must be a Bet or a bet's name, not {shown(key)}", argument="limits")
    return key


def _name_of(key: Bet | str) -> str:
    return key if isinstance(key, str) else key.name


def key_for(bet: Bet, keys: Sequence[Bet | str]) -> Bet | str | None:
    """The key that fits a bet most closely: itself, its name, or any name that the catalogue has for it.

    So "lucky6" serves that bet at any odds, unless those odds have an entry of their own.
    """
    if bet in keys:
        return bet
    if bet.name in keys:
        return bet.name
    call = catalogue_call(bet)
    if call is None:
        return None
    name, _ = call
    return next((key for key in keys if isinstance(key, str) and catalogue_name(key) == name), None)


def _both_limits(limits: object) -> Limits:
    minimum, maximum = as_limits(limits)
    if not minimum or not maximum:
        raise BadValueError(
            f"a report needs both a minimum and a maximum above 0, such as limits=(25, 100), not {shown(limits)}",
            argument="limits",
        )
    return Limits(minimum, maximum)
