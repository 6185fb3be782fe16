"""The command `risk`."""

from typing import Annotated, Any

import puntobanco as pb
from puntobanco._cli.numbers import numeric
from puntobanco._cli.options import AsJson, Checkpoint, Limits, RuleOptions, RunOptions, Shoes
from puntobanco._cli.output import show
from puntobanco._cli.systems import OnOption, SystemArgument, UnitOption, chosen_system
from puntobanco._render.document import Facts, Paragraph
from puntobanco._render.documented import document_of
from puntobanco._support.money import amount_words, money


def risk(
    game: RuleOptions,
    run: RunOptions,
    system: SystemArgument,
    on: OnOption = None,
    unit: UnitOption = None,
    shoes: Shoes = 10**6,
    coups_per_hour: Annotated[Any, numeric("The game speed, in coups (rounds) per hour.")] = 72,
    limits: Limits = None,
    bankroll: Annotated[Any, numeric("Also show the risk of ruin for this bankroll.")] = None,
    checkpoint: Checkpoint = None,
    as_json: AsJson = False,
) -> None:
    """Estimate a system's hourly win, N0 and risk of ruin.

    It is for counters, flat bets and strategies that start again on each shoe. For a progression, use backtest.
    """
    chosen, fields = chosen_system(system, on, unit)
    terms = {"coups_per_hour": coups_per_hour, "limits": limits}
    if bankroll is not None:
        money("bankroll", bankroll)  # so that a wrong one is refused before the run
    found = run.call(pb.risk, chosen, shoes, game.rules(), checkpoint=checkpoint, **terms)
    ruin = None if bankroll is None else found.ruin(bankroll)
    document = document_of(found).extended(Facts(fields | terms | {"bankroll": bankroll, "ruin": ruin}))
    if ruin is not None:
        document = document.extended(
            Paragraph([f"Ruin from a bankroll of {amount_words(float(bankroll))}: {ruin:.2%}."])
        )
    show(document, "risk-figures", as_json)
