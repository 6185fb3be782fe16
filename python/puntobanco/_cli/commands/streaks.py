"""The command `streaks`."""

import puntobanco as pb
from puntobanco._cli.options import (
    AsJson,
    Checkpoint,
    RuleOptions,
    RunOptions,
    Shoes,
)
from puntobanco._cli.output import print_json, study_fields


def streaks(
    game: RuleOptions, run: RunOptions, shoes: Shoes = 10**6, checkpoint: Checkpoint = None, as_json: AsJson = False
) -> None:
    """Count runs of one winner, by length."""
    found = run.call(pb.streaks, shoes, game.rules(), checkpoint=checkpoint)
    if as_json:
        figures = {name: getattr(found, name) for name in ("shoes", "player", "banker", "longest")}
        print_json("streaks", study_fields(found) | figures)
    else:
        print(found)
