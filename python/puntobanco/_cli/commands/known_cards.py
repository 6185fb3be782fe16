"""The command `known-cards`."""

from typing import Annotated, Any

from typer import Option

import puntobanco as pb
from puntobanco._cli.bets import bet_of
from puntobanco._cli.numbers import numbers
from puntobanco._cli.options import AsJson, RuleOptions
from puntobanco._cli.output import show
from puntobanco._game.outcomes import WINNER_NAMES
from puntobanco._game.rules import as_fields
from puntobanco._render.document import Document, Facts
from puntobanco._render.documented import document_of


def known_cards(
    game: RuleOptions,
    cards: Annotated[
        Any,
        Option(
            parser=numbers,
            metavar="PLACES",
            help="Which cards of the coup are known, by their places in the deal, such as 1,2,3,4.",
        ),
    ] = "1",
    group: Annotated[
        list[str] | None,
        Option(
            "--group",
            metavar="CARDS",
            help='Cards that the bettor can tell from the rest but not from each other, such as "6 7 8 9". '
            "May be repeated. By default, every value can be told apart.",
        ),
    ] = None,
    bet: Annotated[
        list[str] | None,
        Option(
            metavar="BET", help="A bet that the bettor may choose. May be repeated. By default, player, banker and tie."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find the advantage from edge sorting or hole carding.

    The bettor knows something about the next cards of a full shoe, and makes the best bet or sits out. The figures are
    exact.
    """
    game.warn_ignored_by_exact_odds("cut_card", "last_coup", "burn", "max_coups")
    offered = [bet_of(text) for text in bet or WINNER_NAMES]
    rules = game.rules()
    known = pb.known_cards(cards, group or None, offered, rules)
    question = Facts({"rules": as_fields(rules), "bets": [each.name for each in offered]})
    show(Document([question, *document_of(known).blocks]), "known-cards", as_json)
