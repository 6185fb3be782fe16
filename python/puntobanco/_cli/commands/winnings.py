"""The command `winnings`."""

from typing import Annotated, Any

from typer import Option

import puntobanco as pb
from puntobanco._casino.winnings import SHARES, chance_ahead, chance_words
from puntobanco._cli.options import AsJson, OneBet, RuleOptions, bet_of, numeric
from puntobanco._cli.output import print_json
from puntobanco._support.errors import BadValueError
from puntobanco._support.money import amount_words


def winnings(
    game: RuleOptions,
    bet: OneBet,
    coups: Annotated[Any, numeric("How many coups, such as 250 or 1e6.")],
    stake: Annotated[Any, numeric("On each coup.")] = 1,
    house: Annotated[bool, Option("--house", help="Take the house's side of the bet.")] = False,
    at_least: Annotated[Any, numeric("Also give the chance of winning this much or more.")] = None,
    at_most: Annotated[Any, numeric("Also give the chance of winning this much or less, such as -500.")] = None,
    bankroll: Annotated[Any, numeric("Also give the chance that this is ruined within those coups.")] = None,
    target: Annotated[Any, numeric("For that ruin: the bankroll at which to leave.")] = None,
    as_json: AsJson = False,
) -> None:
    """Work out what a run of bets can win, and the chance of ruin."""
    if target is not None and bankroll is None:
        raise BadValueError("--target is for the chance of ruin, so give --bankroll too")
    game.warn_if_dealt("cut_card", "last_coup", "burn", "deal", "max_coups")
    chosen, rules = bet_of(bet), game.rules()
    side = -1 * chosen if house else chosen
    win = pb.winnings(side, coups, stake, rules)
    chances = {
        "chance_at_least": None if at_least is None else win.at_least(at_least),
        "chance_at_most": None if at_most is None else win.at_most(at_most),
        "ruin": None if bankroll is None else pb.ruin(side, bankroll, coups, target, stake, rules),
    }
    if as_json:
        question = {"rules": rules, "bet": chosen.name, "coups": coups, "stake": stake, "house": house}
        amounts = {"at_least": at_least, "at_most": at_most, "bankroll": bankroll, "target": target}
        quantiles = [{"chance": share, "amount": win.quantile(share)} for share in SHARES]
        figures = {"mean": win.mean, "std": win.std, "ahead": chance_ahead(win), "quantiles": quantiles}
        print_json("winnings", question | amounts | figures | chances)
        return

    lines = []
    if chances["chance_at_least"] is not None:
        lines.append(f"The chance of {amount_words(at_least)} or more is {chance_words(chances['chance_at_least'])}.")
    if chances["chance_at_most"] is not None:
        lines.append(f"The chance of {amount_words(at_most)} or less is {chance_words(chances['chance_at_most'])}.")
    if chances["ruin"] is not None:
        leaving = "" if target is None else f" before it reaches {amount_words(target)}"
        lines.append(
            f"The chance that a bankroll of {amount_words(bankroll)} is ruined{leaving} is "
            f"{chance_words(chances['ruin'])}."
        )
    print(win)
    if lines:
        print("", *lines, sep="\n")
