"""The command `simulate`."""

from collections import Counter
from typing import Annotated, Any

from typer import Option

import puntobanco as pb
from puntobanco._cli.bets import bet_of
from puntobanco._cli.numbers import numeric
from puntobanco._cli.options import AsJson, Checkpoint, RuleOptions, RunOptions, Shoes
from puntobanco._cli.output import show
from puntobanco._game.outcomes import WINNER_NAMES
from puntobanco._game.rules import each_shoe_is_uniform
from puntobanco._odds.bet import Bet
from puntobanco._odds.payoff import payoff_of
from puntobanco._render.document import Column, DataTable, Document, formatted
from puntobanco._render.documented import document_of
from puntobanco._run.study import with_saved_form
from puntobanco._studies.simulation.result import Result, caption_of
from puntobanco._support.errors import BadValueError
from puntobanco._support.statistics.estimate import percent


def simulate(
    game: RuleOptions,
    run: RunOptions,
    shoes: Shoes = 10**7,
    bet: Annotated[
        list[str] | None,
        Option(metavar="BET", help="Also estimate this bet, and show its exact house edge. May be repeated."),
    ] = None,
    checkpoint: Checkpoint = None,
    precision: Annotated[
        Any, numeric("Stop early once the banker bet's house edge has this standard error, such as 1e-4.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Estimate house edges by Monte Carlo simulation."""
    rules = game.rules()
    asked = [bet_of(text) for text in bet or []]
    main_bets = [bet_of(name) for name in WINNER_NAMES]
    shown = list(dict.fromkeys([*main_bets, *asked]))
    _check_names_differ(shown)
    result = run.call(pb.simulate, shoes, rules, bets=asked, checkpoint=checkpoint, precision=precision)
    if asked or as_json:
        show(with_saved_form(result, _beside_exact_odds(result, shown)), "result", as_json)
    else:
        show(document_of(result), "result", as_json)


def _check_names_differ(bets: list[Bet]) -> None:
    for name, times in Counter(bet.name for bet in bets).items():
        if times > 1:
            raise BadValueError(
                f"two different bets are called {name!r}", argument="bet", remedy="Give each its own name."
            )


def _beside_exact_odds(result: Result, bets: list[Bet]) -> Document:
    """Each bet's estimates, with its exact figures where those hold and are quick. The command `odds` has the rest."""
    exact_odds_hold = each_shoe_is_uniform(result.rules)
    exact_title = "Exact" if exact_odds_hold else None
    columns = [
        Column("bet", "Bet", is_label=True),
        Column("probability", "Probability", percent),
        Column("exact_probability", exact_title, formatted(".4%")),
        Column("house_edge", "House edge", percent),
        Column("exact_house_edge", exact_title, formatted(".4%")),
    ]
    rows = []
    for bet in bets:
        payoff = payoff_of(bet, result.rules)
        exact_probability = None
        exact_house_edge = None
        if exact_odds_hold and payoff.has_quick_odds:
            exact_probability = float(payoff.off_the_top.chance)
            exact_house_edge = float(-payoff.off_the_top.mean)
        # The name finds a bet that is known by its code, and saves working out its identity again.
        key = bet.name if payoff.is_known_by_code else bet
        rows.append([bet.name, result.probability(key), exact_probability, result.house_edge(key), exact_house_edge])
    return Document([DataTable(columns, rows, caption_of(result), key="estimates", json_shape="named rows")])
