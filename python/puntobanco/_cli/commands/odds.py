"""The command `odds`."""

import math
from typing import Annotated

from typer import Argument, Option

import puntobanco as pb
from puntobanco._cli.bets import bet_of
from puntobanco._cli.options import AsJson, RuleOptions
from puntobanco._cli.output import show
from puntobanco._game.cards import RANK_NAMES
from puntobanco._game.rules import as_fields
from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import CATALOGUE
from puntobanco._odds.composition import CARDS_FOR_A_COUP
from puntobanco._odds.exact import Odds, draws_of, odds_table
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._odds.payoff import UnknownSuitsError, payoff_of
from puntobanco._odds.paytable import PAYOUTS_ONLY, payout_rows, paytable_blocks
from puntobanco._render.document import Block, Column, DataTable, Document, Facts, Paragraph, formatted


def odds(
    game: RuleOptions,
    bet: Annotated[
        str | None, Argument(help="Show this bet's paytable and effects of removal. By default, every bet is listed.")
    ] = None,
    removed: Annotated[str | None, Option(help='The cards that have left the shoe, such as "5 5 K".')] = None,
    remaining: Annotated[str | None, Option(help="The cards that remain in the shoe, instead of --removed.")] = None,
    as_json: AsJson = False,
) -> None:
    """Calculate exact odds, for a full or partly dealt shoe."""
    game.warn_ignored_by_exact_odds("cut_card", "last_coup", "burn", "deal", "max_coups")
    exact = pb.exact(game.rules(), removed=removed, remaining=remaining)
    shoe = Facts({"rules": as_fields(exact.rules), "counts": exact.counts})
    if bet is None:
        show(Document([shoe, *_whole_catalogue(exact)]), "odds", as_json)
    else:
        show(Document([shoe, *_one_bet(exact, bet_of(bet))]), "paytable", as_json)


def _whole_catalogue(exact: Odds) -> list[Block]:
    distributions = {}
    needs_suits = []
    for name, bet in CATALOGUE.items():
        try:
            distributions[name] = payoff_of(bet, exact.rules).distribution(draws_of(exact))
        except UnknownSuitsError:
            needs_suits.append(name)

    figures = {name: _figures(distribution) for name, distribution in distributions.items()}
    blocks: list[Block] = [odds_table(exact, distributions), Facts({"bets": figures, "needs_suits": needs_suits})]
    for name in needs_suits:
        blocks.append(Paragraph([f"{name} is left out: it needs suits, and some cards were named without one."]))
    return blocks


def _one_bet(exact: Odds, bet: Bet) -> list[Block]:
    distribution = payoff_of(bet, exact.rules).distribution(draws_of(exact))
    return [
        odds_table(exact, {bet.name: distribution}),
        Facts({"bet": bet.name} | _figures(distribution)),
        *paytable_blocks(payout_rows(distribution), PAYOUTS_ONLY, key="paytable"),
        *_effects_of_removal(exact, bet),
    ]


def _effects_of_removal(exact: Odds, bet: Bet) -> list[Block]:
    if sum(exact.counts) == CARDS_FOR_A_COUP:  # no card can be spared
        return [Facts({"effects_of_removal": []})]
    effects = exact.effects_of_removal(bet)
    columns = [Column(None, "Card", is_label=True), Column(None, "Effect of removal", formatted("+.5%"))]
    rows = [[rank, None if math.isnan(effect) else effect] for rank, effect in zip(RANK_NAMES, effects, strict=True)]
    return [DataTable(columns, rows), Facts({"effects_of_removal": effects})]


def _figures(distribution: Distribution) -> dict[str, object]:
    """For JSON, which has the exact fractions as text beside their floats."""
    return {
        "probability": distribution.chance,
        "house_edge": -distribution.mean,
        "std": distribution.std,
        "probability_fraction": str(distribution.chance),
        "house_edge_fraction": str(-distribution.mean),
    }
