"""The command `winnings`."""

from typing import Annotated, Any

from typer import Option

import puntobanco as pb
from puntobanco._casino.win_distribution import chance_words
from puntobanco._cli.bets import OneBet, bet_of
from puntobanco._cli.numbers import numeric
from puntobanco._cli.options import AsJson, RuleOptions
from puntobanco._cli.output import show
from puntobanco._game.rules import as_fields
from puntobanco._render.document import Document, Facts, Paragraph
from puntobanco._render.documented import document_of
from puntobanco._support.errors import BadValueError
from puntobanco._support.money import amount_words


def winnings(
    game: RuleOptions,
    bet: OneBet,
    coups: Annotated[Any, numeric("The number of coups (rounds) played, such as 250 or 1e6.")],
    stake: Annotated[Any, numeric("The stake on each coup.")] = 1,
    house: Annotated[bool, Option("--house", help="Show the house's win instead of the bettor's.")] = False,
    at_least: Annotated[Any, numeric("Also show the chance of winning this much or more.")] = None,
    at_most: Annotated[Any, numeric("Also show the chance of winning this much or less, such as -500.")] = None,
    bankroll: Annotated[Any, numeric("Also show the risk of ruin for this bankroll within --coups.")] = None,
    target: Annotated[Any, numeric("For the risk of ruin: stop playing when the bankroll reaches this.")] = None,
    as_json: AsJson = False,
) -> None:
    """Calculate a session's win or loss, and its risk of ruin.

    The stake is the same on every coup, and each coup is dealt from a full shoe. Nothing is simulated.
    """
    if target is not None and bankroll is None:
        raise BadValueError("--target applies to the risk of ruin, so give --bankroll too", argument="target")
    game.warn_ignored_by_exact_odds("cut_card", "last_coup", "burn", "deal", "max_coups")
    chosen = bet_of(bet)
    rules = game.rules()
    side = -1 * chosen if house else chosen
    win = pb.winnings(side, coups, stake, rules)

    chances: dict[str, float | None] = {"chance_at_least": None, "chance_at_most": None, "ruin": None}
    sentences = []

    def answer(key: str, event: str, chance: float) -> None:
        chances[key] = chance
        sentences.append(f"The chance {event} is {chance_words(chance)}.")

    if at_least is not None:
        chance = win.at_least(at_least)
        answer("chance_at_least", f"of {amount_words(at_least)} or more", chance)
    if at_most is not None:
        chance = win.at_most(at_most)
        answer("chance_at_most", f"of {amount_words(at_most)} or less", chance)
    if bankroll is not None:
        chance = pb.ruin(side, bankroll, coups, target, stake, rules)
        leaving = "" if target is None else f" before it reaches {amount_words(target)}"
        answer("ruin", f"that a bankroll of {amount_words(bankroll)} is ruined{leaving}", chance)

    run = Facts({"rules": as_fields(rules), "bet": chosen.name, "coups": coups, "stake": stake, "house": house})
    amounts = Facts({"at_least": at_least, "at_most": at_most, "bankroll": bankroll, "target": target})
    show(Document([run, amounts, *document_of(win).blocks, Facts(chances), Paragraph(sentences)]), "winnings", as_json)
