"""The command `streaks`."""

import puntobanco as pb
from puntobanco._cli.options import AsJson, Checkpoint, RuleOptions, RunOptions, Shoes
from puntobanco._cli.output import show
from puntobanco._render.documented import document_of


def streaks(
    game: RuleOptions, run: RunOptions, shoes: Shoes = 10**6, checkpoint: Checkpoint = None, as_json: AsJson = False
) -> None:
    """Count player and banker streaks, by length."""
    found = run.call(pb.streaks, shoes, game.rules(), checkpoint=checkpoint)
    show(document_of(found), "streaks", as_json)
