"""The command `count`."""

from typing import Annotated, Any

from typer import Option

import puntobanco as pb
from puntobanco._cli.bets import OneBet, bet_of
from puntobanco._cli.numbers import numbers, numeric
from puntobanco._cli.options import AsJson, Checkpoint, RuleOptions, RunOptions, Shoes
from puntobanco._cli.output import show
from puntobanco._render.document import Document, Facts
from puntobanco._render.documented import document_of
from puntobanco._studies.counting.study import document_at, winning_trigger
from puntobanco._support.arguments import exact_number
from puntobanco._support.errors import BadValueError


def count(
    game: RuleOptions,
    run: RunOptions,
    bet: OneBet,
    tags: Annotated[
        Any,
        Option(
            parser=numbers,
            metavar="TAGS",
            help="The counting system: 10 tags (ace to ten) or 13 (ace to king), such as 0,0,0,-1,-1,-1,-1,2,2,0. "
            "By default, the balanced tags that best match the bet's effects of removal.",
        ),
    ] = None,
    level: Annotated[Any, numeric("The count's level, or maximum tag, when --tags is not given; 2 by default.")] = None,
    trigger: Annotated[Any, numeric("Bet at this true count or higher. By default, the best trigger is found.")] = None,
    running_count: Annotated[Any, numeric("Bet at this running count or higher, for an unbalanced count.")] = None,
    shoes: Shoes = 10**7,
    checkpoint: Checkpoint = None,
    as_json: AsJson = False,
) -> None:
    """Simulate card counting against a bet.

    It shows how often a counter bets, with what advantage, and what the counter wins.
    """
    if trigger is not None and running_count is not None:
        raise BadValueError("give --trigger or --running-count, not both")
    if tags is not None and level is not None:
        raise BadValueError("--level chooses the tags for you, so give --tags or --level, not both")
    exact_number("the trigger", trigger or running_count or 0)  # so that a wrong one is refused before the run
    rules = game.rules()
    counted = bet_of(bet)
    if tags is None:
        tags = pb.best_tags(counted, 2 if level is None else level, rules)
    study = run.call(pb.count, counted, tags, shoes, rules, checkpoint=checkpoint)

    if as_json:
        document = _for_programs(study, trigger, running_count)
    elif trigger is None and running_count is None:
        document = document_of(study)
    else:
        document = document_at(study, trigger, running_count)
    show(document, "count", as_json)


def _for_programs(study: "pb.CountStudy", trigger: Any, running_count: Any) -> Document:
    """JSON always gives one play, which is the best trigger's unless another was asked for, and every true count."""
    best = winning_trigger(study)
    if trigger is None and running_count is None:
        document = document_at(study, study.best_trigger, None)
        trigger = best
    else:
        document = document_at(study, trigger, running_count)
    triggers = {"trigger": trigger, "running_count": running_count, "best_trigger": best}
    return document.extended(Facts({**triggers, "by_true_count": study.by_true_count()}))
