"""The command `perfect-play`."""

import json

import puntobanco as pb
from puntobanco._cli.options import (
    AsJson,
    Checkpoint,
    OneBet,
    RuleOptions,
    RunOptions,
    Shoes,
    bet_of,
)
from puntobanco._cli.output import print_json, study_fields


def perfect_play(
    game: RuleOptions,
    run: RunOptions,
    bet: OneBet,
    shoes: Shoes = 10**5,
    checkpoint: Checkpoint = None,
    as_json: AsJson = False,
) -> None:
    """Bet whenever the unseen cards favour a bet."""
    chosen, rules = bet_of(bet), game.rules()
    study = run.call(pb.perfect_play, chosen, shoes, rules, checkpoint=checkpoint)
    if as_json:
        saved = json.loads(study.to_json())  # which has this format's name
        print_json("perfect-play", saved | study_fields(study) | vars(study.at()))
    else:
        print(study)
