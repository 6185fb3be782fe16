"""The command `rebate`."""

from typing import Annotated, Any

import puntobanco as pb
from puntobanco._cli.bets import OneBet, bet_of
from puntobanco._cli.numbers import numeric
from puntobanco._cli.options import AsJson, RuleOptions
from puntobanco._cli.output import show
from puntobanco._game.rules import as_fields
from puntobanco._render.document import Document, Facts
from puntobanco._render.documented import document_of


def rebate(
    game: RuleOptions,
    bet: OneBet,
    rate: Annotated[Any, numeric("The share of a loss that is refunded: 0.2 is 20%.")] = 0.2,
    stake: Annotated[Any, numeric("The stake on each coup.")] = 1,
    threshold: Annotated[Any, numeric("The minimum loss that qualifies for the rebate.")] = 0,
    least_coups: Annotated[Any, numeric("The minimum number of coups that qualifies for the rebate.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Calculate the expected value of a loss rebate.

    The bettor stakes the same amount on every coup, and leaves at the best moment. The win and the loss at which to
    leave are shown too.
    """
    game.warn_ignored_by_exact_odds("cut_card", "last_coup", "burn", "deal", "max_coups")
    chosen = bet_of(bet)
    rules = game.rules()
    terms = {"rate": rate, "stake": stake, "threshold": threshold, "least_coups": least_coups}
    offer = pb.rebate(chosen, rules=rules, **terms)
    question = Facts({"rules": as_fields(rules), "bet": chosen.name, **terms})
    show(Document([question, *document_of(offer).blocks]), "rebate", as_json)
