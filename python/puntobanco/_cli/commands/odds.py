"""The command `odds`."""

from typing import Annotated

from typer import Argument, Option

import puntobanco as pb
from puntobanco._cli.options import AsJson, RuleOptions, bet_of
from puntobanco._cli.output import print_json
from puntobanco._game.cards import RANK_NAMES
from puntobanco._odds.catalogue import CATALOGUE
from puntobanco._odds.exact import paytable_grid, paytable_of
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._render.grid import Grid
from puntobanco._support.text import printable


def odds(
    game: RuleOptions,
    bet: Annotated[str | None, Argument(help="One bet, for its paytable. By default, the whole catalogue.")] = None,
    removed: Annotated[str | None, Option(help='The cards that have gone, such as "5 5 K".')] = None,
    remaining: Annotated[str | None, Option(help="The cards that are left.")] = None,
    as_json: AsJson = False,
) -> None:
    """Work out exact odds, for a full shoe or what is left of one."""
    game.warn_if_dealt("cut_card", "last_coup", "burn", "deal", "max_coups")
    exact = pb.exact(game.rules(), removed=removed, remaining=remaining)
    shoe = {"rules": exact.rules, "counts": exact.counts}
    if bet is None:
        unknown = [name for name, listed in CATALOGUE.items() if listed.sees == "opening" and exact._cards is None]
        priced = [name for name in CATALOGUE if name not in unknown]
        if as_json:
            figures = {name: _figures(exact._distribution(name)) for name in priced}
            print_json("odds", shoe | {"bets": figures, "needs_suits": unknown})
            return
        print(exact._grid(priced).text())
        for name in unknown:
            print(f"\n{printable(name)} is left out: it needs suits, and some cards were named without one.")
        return

    found = exact._distribution(chosen := bet_of(bet))
    effects = exact.effects_of_removal(chosen) if sum(exact.counts) > 6 else ()
    if as_json:
        paytable = [{name: float(value) for name, value in row._asdict().items()} for row in paytable_of(found)]
        print_json(
            "paytable",
            shoe | {"bet": chosen.name, **_figures(found), "paytable": paytable, "effects_of_removal": effects},
        )
        return
    print(exact._grid_of([(chosen.name, found)]).text(), paytable_grid(found).text(), sep="\n\n")
    if effects:
        rows = [
            [rank, f"{effect:+.5%}" if left else "-"]
            for rank, effect, left in zip(RANK_NAMES, effects, exact.counts, strict=True)
        ]
        print("", Grid([], ["Card", "Effect of removal"], rows).text(), sep="\n")


def _figures(found: Distribution) -> dict[str, object]:
    chance, edge = found.chance, -found.mean
    fractions = {"probability_fraction": str(chance), "house_edge_fraction": str(edge)}
    return {"probability": float(chance), "house_edge": float(edge), "std": found.std, **fractions}
