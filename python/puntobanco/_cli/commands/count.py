"""The command `count`."""

from typing import Annotated, Any

from typer import Option

import puntobanco as pb
from puntobanco._cli.options import (
    AsJson,
    Checkpoint,
    OneBet,
    RuleOptions,
    RunOptions,
    Shoes,
    bet_of,
    numbers,
    numeric,
)
from puntobanco._cli.output import print_json, study_fields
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
    exact_number("the trigger", trigger or running_count or 0)
    rules, counted = game.rules(), bet_of(bet)
    tags = pb.best_tags(counted, 2 if level is None else level, rules) if tags is None else tags
    study = run.call(pb.count, counted, tags, shoes, rules, checkpoint=checkpoint)
    chosen = trigger is not None or running_count is not None
    if as_json:
        best = study._winning_trigger  # None if no count wins, or if none can be chosen
        play = study.at(trigger if chosen else study.best_trigger, running_count=running_count)
        fields = {"bet": study.bet, "tags": study.tags, "shoes": study.shoes}
        triggers = {"trigger": trigger if chosen else best, "running_count": running_count, "best_trigger": best}
        table = {"by_true_count": study.by_true_count()}
        print_json("count", study_fields(study) | fields | triggers | vars(play) | table)
    elif chosen:
        play = study.at(trigger, running_count=running_count)
        when = f"a running count of {running_count:+}" if trigger is None else f"a true count of {trigger:+}"
        print(play._grid()._replace(caption=[*study._caption(), f"Betting from {when}."]).text())
    else:
        print(study)
