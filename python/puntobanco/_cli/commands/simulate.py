"""The command `simulate`."""

import json
from collections import Counter
from typing import Annotated, Any

from typer import Option

import puntobanco as pb
from puntobanco._cli.options import (
    AsJson,
    Checkpoint,
    RuleOptions,
    RunOptions,
    Shoes,
    bet_of,
    numeric,
)
from puntobanco._cli.output import print_json
from puntobanco._game.outcomes import WINNER_NAMES
from puntobanco._game.rules import each_shoe_is_uniform
from puntobanco._odds.bet import UNLISTED
from puntobanco._odds.exact import law_off_the_top
from puntobanco._render.grid import Grid
from puntobanco._support.errors import BadValueError
from puntobanco._support.statistics.estimate import percent


def simulate(
    game: RuleOptions,
    run: RunOptions,
    shoes: Shoes = 10**7,
    bet: Annotated[list[str] | None, Option(help="A bet to price, beside its exact edge. May be repeated.")] = None,
    checkpoint: Checkpoint = None,
    precision: Annotated[
        Any, numeric("Stop before --shoes once the banker's edge has this standard error, such as 1e-4.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Play shoes, and estimate each bet's house edge."""
    rules, bets = game.rules(), [bet_of(text) for text in bet or []]
    shown = dict.fromkeys([*map(bet_of, WINNER_NAMES), *bets])
    if twice := [name for name, times in Counter(each.name for each in shown).items() if times > 1]:
        raise BadValueError(f"two different bets are called {twice[0]!r}. Give each its own name.")
    result = run.call(pb.simulate, shoes, rules, bets=bets, checkpoint=checkpoint, precision=precision)
    if not bets and not as_json:
        print(result)
        return

    has_exact_odds, figures = each_shoe_is_uniform(rules), dict[str, tuple[Any, ...]]()
    for each in shown:
        # The long sum is for the command `odds`. A name finds such a bet without sampling its payoff again.
        key = each.name if each.sees in UNLISTED else each
        found = law_off_the_top(each, rules) if has_exact_odds and each.sees not in UNLISTED else None
        exact = (float(found.chance), float(-found.mean)) if found else (None, None)
        figures[each.name] = (result.probability(key), result.house_edge(key), *exact)
    if as_json:
        keys = ("probability", "house_edge", "exact_probability", "exact_house_edge")
        estimates = {name: dict(zip(keys, row, strict=True)) for name, row in figures.items()}
        print_json("result", json.loads(result.to_json()) | {"estimates": estimates})
        return
    if has_exact_odds:
        header = ["Bet", "Probability", "Exact", "House edge", "Exact"]
        rows = [
            [name, percent(chance), _exactly(exact_chance), percent(edge), _exactly(exact_edge)]
            for name, (chance, edge, exact_chance, exact_edge) in figures.items()
        ]
    else:
        header = ["Bet", "Probability", "House edge"]
        rows = [[name, percent(chance), percent(edge)] for name, (chance, edge, *_) in figures.items()]
    print(Grid(result._caption(), header, rows).text())


def _exactly(share: float | None) -> str:
    return "-" if share is None else f"{share:.4%}"
