"""The commands `report`, `rebate` and `track`."""

import dataclasses
import json
import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import puntobanco as pb

from .._support.files import check_writable
from .loading import reference
from .options import BET_FORMS, AsJson, Checkpoint, Limits, RuleOptions, RunOptions, Shoes, bet_of, numeric, short_name
from .output import print_json, study_fields

_Bet = Annotated[str, Argument(help=f"The bet: {BET_FORMS}.")]


def report(
    game: RuleOptions,
    run: RunOptions,
    bets: Annotated[list[str], Argument(help=f"One bet, or a table's whole set: {BET_FORMS}.")],
    out: Annotated[Path | None, Option(help="The HTML file to write. By default, the bets' names.")] = None,
    limits: Limits = "25-100",
    coups_per_hour: Annotated[Any, numeric("The table's pace.")] = 72,
    level: Annotated[Any, numeric("The largest tag of each count.")] = 2,
    shoes: Shoes = 10**7,
) -> None:
    """Write a page on what a table earns, and how exposed it is."""
    chosen = [bet_of(bet) for bet in bets]
    stem = "_".join(short_name(bet) if reference(bet) else re.sub("[:, ]+", "_", bet) for bet in bets)
    out = out or Path(f"{stem if len(stem) < 100 else 'table'}.html")
    if out.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"the report is a web page, so --out must end in .html, as {str(out)!r} does not")
    check_writable(out)
    terms = {"limits": limits, "coups_per_hour": coups_per_hour, "shoes": shoes, "level": level}
    with run.arguments() as arguments:
        page = pb.report(chosen, game.rules(), **terms, **arguments)
    page.save(out)
    print(f"Wrote {str(out)!r}, with seed {page.seed}.")


def rebate(
    game: RuleOptions,
    bet: _Bet,
    rate: Annotated[Any, numeric("The share of a loss that is refunded: 0.2 is 20%.")] = 0.2,
    stake: Annotated[Any, numeric("On each coup.")] = 1,
    threshold: Annotated[Any, numeric("The least loss that is refunded.")] = 0,
    least_coups: Annotated[Any, numeric("The fewest coups that earn the refund.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Work out what a loss rebate is worth to the bettor."""
    game.warn_if_dealt("cut_card", "last_coup", "burn", "deal", "max_coups")
    chosen, terms = bet_of(bet), {"rate": rate, "stake": stake, "threshold": threshold, "least_coups": least_coups}
    offer = pb.rebate(chosen, rules=(rules := game.rules()), **terms)
    if as_json:
        figures = {name: getattr(offer, name) for name in ("win", "quit_up", "quit_down", "coups")}
        print_json("rebate", {"rules": rules, "bet": chosen.name} | terms | figures)
    else:
        print(offer)


def track(
    game: RuleOptions,
    run: RunOptions,
    rules: Annotated[
        str | None, Argument(help="Rules that have a procedure, as file.py:name. Or give --rules.")
    ] = None,
    bet: Annotated[
        list[str] | None,
        Option(help=f"A bet that it may make, in place of player and banker: {BET_FORMS}. May be repeated."),
    ] = None,
    shoes: Shoes = 10**4,
    checkpoint: Checkpoint = None,
    as_json: AsJson = False,
) -> None:
    """Measure what a shuffle gives away to a card tracker."""
    if rules and game.preset:
        raise ValueError("give the rules once: as the argument, or with --rules")
    tracked = dataclasses.replace(game, preset=rules or game.preset).rules()
    if not tracked.shuffle:
        raise ValueError(
            "a perfect shuffle leaves nothing to track. Name rules that have a procedure, as in `puntobanco track "
            "house.py:rules`, where house.py sets rules = Rules(shuffle=Procedure([Riffle(3), Cut()]))."
        )
    bets = [bet_of(text) for text in bet or ("player", "banker")]
    with run.arguments() as arguments:
        leak = pb.track(tracked, shoes, bets=bets, checkpoint=checkpoint, **arguments)
    if as_json:
        figures = {name: getattr(leak, name) for name in ("neighbours", "guessed", "frequency", "win_per_shoe")}
        print_json("tracking", json.loads(leak.to_json()) | study_fields(leak) | figures)
    else:
        print(leak)
