"""A bet as it is typed on the command line."""

import re
from typing import Annotated

from typer import Argument

from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import MAKERS, as_bet
from puntobanco._support.errors import BadValueError

from .numbers import numbers
from .user_files import load, reference

BET_FORMS = "a name such as dragon7, a name and a paytable such as lucky6:12,23, or file.py:name for your own"
OneBet = Annotated[str, Argument(help=f"The bet: {BET_FORMS}.")]


def bet_of(text: str) -> Bet:
    """The bet that was typed, in any of the `BET_FORMS`."""
    users_own = load(text, Bet, "a Bet")
    if users_own is not None:
        return as_bet(users_own)
    name, colon, paytable = text.partition(":")
    bet = as_bet(name)
    if not colon:
        return bet
    if re.search(r"\d,0\d", paytable):  # as in 1,000 or 0,05
        raise BadValueError(
            f"the paytable in {text!r} may use commas only between its odds: write 1000 for 1,000, and 0.05 for 0,05"
        )
    return MAKERS[bet.name](numbers(paytable))


def short_name(text: str) -> str:
    """The name of a bet that was typed, without its file or its paytable."""
    named = reference(text)
    if named:
        return named.name
    return as_bet(text.partition(":")[0]).name
