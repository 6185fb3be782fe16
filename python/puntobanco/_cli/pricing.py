"""The commands `simulate` and `odds`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import puntobanco as pb

from .._game.cards import RANK_NAMES
from .._game.outcomes import WINNER_NAMES
from .._odds.catalogue import CATALOGUE, as_bet, as_bets
from .._simulation.storage import to_document
from .._support.display import Grid
from .._support.estimate import percent
from .options import AsJson, RuleOptions, RunOptions, Shoes, numeric, warn_ignored
from .output import print_json


def simulate(
    game: RuleOptions,
    run: RunOptions,
    shoes: Shoes = 10**7,
    bet: Annotated[list[str] | None, Option(help="A bet to price, beside its exact edge. May be repeated.")] = None,
    checkpoint: Annotated[Path | None, Option(help="Save progress in this file, and resume from it.")] = None,
    precision: Annotated[
        Any, numeric("Stop before --shoes once the banker's edge has this standard error, such as 1e-4.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Play shoes, and estimate each bet's house edge."""
    rules, bets = game.rules(), as_bets(bet or [])
    with run.arguments() as arguments:
        result = pb.simulate(shoes, rules, bets=bets, checkpoint=checkpoint, precision=precision, **arguments)
    if not bets and not as_json:
        print(result)
        return

    odds = pb.exact(rules)
    figures = {
        name: (result.probability(name), result.house_edge(name), float(chance), float(edge))
        for name in (*WINNER_NAMES, *(bet.name for bet in bets))
        for chance, edge, _ in [odds._summary(name)]
    }
    if as_json:
        keys = ("probability", "house_edge", "exact_probability", "exact_house_edge")
        estimates = {name: dict(zip(keys, row, strict=True)) for name, row in figures.items()}
        print_json("result", to_document(result) | {"estimates": estimates})
        return
    rows = [
        [name, percent(chance), f"{exact_chance:.4%}", percent(edge), f"{exact_edge:.4%}"]
        for name, (chance, edge, exact_chance, exact_edge) in figures.items()
    ]
    print(Grid(result._caption(), ["Bet", "Probability", "Exact", "House edge", "Exact"], rows).text())


def odds(
    game: RuleOptions,
    bet: Annotated[str | None, Argument(help="One bet, for its paytable. By default, the whole catalogue.")] = None,
    removed: Annotated[str | None, Option(help='The cards that have gone, such as "5 5 K".')] = None,
    remaining: Annotated[str | None, Option(help="The cards that are left.")] = None,
    as_json: AsJson = False,
) -> None:
    """Work out exact odds, for a full shoe or what is left of one."""
    dealing = {name: getattr(game, name) for name in ("cut_card", "last_coup", "burn", "deal", "max_coups")}
    warn_ignored("exact odds do not depend on how the shoe is dealt", **dealing)
    exact = pb.exact(game.rules(), removed=removed, remaining=remaining)
    shoe = {"rules": exact.rules, "counts": exact.counts}
    if bet is None:
        unknown = [name for name, listed in CATALOGUE.items() if listed.sees == "opening" and exact._cards is None]
        priced = [name for name in CATALOGUE if name not in unknown]
        if as_json:
            print_json(
                "odds", shoe | {"bets": {name: _figures(exact, name) for name in priced}, "needs_suits": unknown}
            )
            return
        print(exact._grid(priced).text())
        for name in unknown:
            print(f"\n{name} is left out: it needs suits, and some cards were named without one.")
        return

    chosen = as_bet(bet)
    effects = exact.effects_of_removal(chosen) if sum(exact.counts) > 6 else ()
    if as_json:
        paytable = [{name: float(value) for name, value in row._asdict().items()} for row in exact.paytable(chosen)]
        print_json(
            "paytable",
            shoe
            | {"bet": chosen.name, **_figures(exact, chosen.name), "paytable": paytable, "effects_of_removal": effects},
        )
        return
    print(exact._grid([chosen]).text(), exact._paytable_grid(chosen).text(), sep="\n\n")
    if effects:
        rows = [
            [rank, f"{effect:+.5%}" if left else "-"]
            for rank, effect, left in zip(RANK_NAMES, effects, exact.counts, strict=True)
        ]
        print("", Grid([], ["Card", "Effect of removal"], rows).text(), sep="\n")


def _figures(exact: "pb.Odds", bet: str) -> dict[str, object]:
    chance, edge, std = exact._summary(bet)
    fractions = {"probability_fraction": str(chance), "house_edge_fraction": str(edge)}
    return {"probability": float(chance), "house_edge": float(edge), "std": std, **fractions}
