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
            parser=numbers, metavar="TAGS", help="10 or 13 tags, such as 0,0,0,-1,-1,-1,-1,2,2,0. By default, the best."
        ),
    ] = None,
    level: Annotated[Any, numeric("The largest tag, if --tags are left to be worked out; 2 by default.")] = None,
    trigger: Annotated[Any, numeric("The true count to bet from. By default, the best.")] = None,
    running_count: Annotated[Any, numeric("The running count to bet from, for an unbalanced count.")] = None,
    shoes: Shoes = 10**7,
    checkpoint: Checkpoint = None,
    as_json: AsJson = False,
) -> None:
    """Count cards against a bet."""
    if trigger is not None and running_count is not None:
        raise BadValueError("give --trigger or --running-count, not both")
    if tags is not None and level is not None:
        raise BadValueError("--level works out the tags, so give --tags or --level, not both")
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
