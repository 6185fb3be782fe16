"""The command `risk`."""

from contextlib import suppress
from typing import Annotated, Any

import puntobanco as pb
from puntobanco._cli.options import (
    AsJson,
    Checkpoint,
    Limits,
    RuleOptions,
    RunOptions,
    Shoes,
    numeric,
)
from puntobanco._cli.output import print_json, study_fields
from puntobanco._cli.systems import OnOption, SystemArgument, UnitOption, chosen_system
from puntobanco._support.money import amount_words, money

_RISKS = ("win_per_shoe", "win_per_100", "win_per_hour", "advantage", "frequency", "sd_per_100", "n0", "score")


def risk(
    game: RuleOptions,
    run: RunOptions,
    system: SystemArgument,
    on: OnOption = None,
    unit: UnitOption = None,
    shoes: Shoes = 10**6,
    coups_per_hour: Annotated[Any, numeric("The table's pace.")] = 72,
    limits: Limits = None,
    bankroll: Annotated[Any, numeric("Also give the chance of losing this much.")] = None,
    checkpoint: Checkpoint = None,
    as_json: AsJson = False,
) -> None:
    """Work out what a system wins an hour, and at what risk."""
    chosen, fields = chosen_system(system, on, unit)
    terms = {"coups_per_hour": coups_per_hour, "limits": limits}
    if bankroll is not None:
        money("bankroll", bankroll)
    found = run.call(pb.risk, chosen, shoes, game.rules(), checkpoint=checkpoint, **terms)
    ruin = None if bankroll is None else found.ruin(bankroll)
    if as_json:
        figures = {name: getattr(found, name) for name in ("shoes", *_RISKS)}
        figures |= {"bankroll": bankroll, "ruin": ruin, "bankroll_for_5_percent": None}
        with suppress(ValueError):  # if the run cannot tell it
            figures["bankroll_for_5_percent"] = found.bankroll(0.05)
        print_json("risk-figures", study_fields(found) | fields | terms | figures)
    else:
        print(found)
        if ruin is not None:
            print(f"\nRuin from a bankroll of {amount_words(float(bankroll))}: {ruin:.2%}.")
