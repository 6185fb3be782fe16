"""The command `track`."""

import dataclasses
from typing import Annotated

from typer import Argument, Option

import puntobanco as pb
from puntobanco._cli.bets import BET_FORMS, bet_of
from puntobanco._cli.options import AsJson, Checkpoint, RuleOptions, RunOptions, Shoes
from puntobanco._cli.output import show
from puntobanco._render.documented import document_of
from puntobanco._run.study import with_saved_form
from puntobanco._support.errors import BadValueError


def track(
    game: RuleOptions,
    run: RunOptions,
    rules: Annotated[
        str | None, Argument(help="Rules with a shuffle procedure, as file.py:name. You may use --rules instead.")
    ] = None,
    bet: Annotated[
        list[str] | None,
        Option(
            metavar="BET",
            help=f"A bet that the tracker may make, in place of player and banker: {BET_FORMS}. May be repeated.",
        ),
    ] = None,
    shoes: Shoes = 10**4,
    checkpoint: Checkpoint = None,
    as_json: AsJson = False,
) -> None:
    """Measure what shuffle tracking wins against a shuffle.

    The tracker knows the casino's shuffle procedure, and has written down the cards of the previous shoe.
    """
    if rules and game.preset:
        raise BadValueError("give the rules once: as the argument, or with --rules")
    tracked = dataclasses.replace(game, preset=rules or game.preset).rules()
    if not tracked.shuffle:
        raise BadValueError(
            "a perfect shuffle leaves nothing to track",
            remedy="Name rules that have a shuffle procedure, as in `puntobanco track house.py:rules`, where house.py "
            "sets rules = Rules(shuffle=Procedure([Riffle(3), Cut()])).",
        )
    bets = [bet_of(text) for text in bet or ("player", "banker")]
    leak = run.call(pb.track, tracked, shoes, bets=bets, checkpoint=checkpoint)
    show(with_saved_form(leak, document_of(leak)), "tracking", as_json)
