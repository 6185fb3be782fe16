"""The command `perfect-play`."""

import puntobanco as pb
from puntobanco._cli.bets import OneBet, bet_of
from puntobanco._cli.options import AsJson, Checkpoint, RuleOptions, RunOptions, Shoes
from puntobanco._cli.output import show
from puntobanco._render.documented import document_of
from puntobanco._run.study import with_saved_form


def perfect_play(
    game: RuleOptions,
    run: RunOptions,
    bet: OneBet,
    shoes: Shoes = 10**5,
    checkpoint: Checkpoint = None,
    as_json: AsJson = False,
) -> None:
    """Simulate computer-perfect play, the limit of any count.

    The bettor knows exactly which cards are unseen, and bets one unit whenever the bet's expected value is positive.
    """
    study = run.call(pb.perfect_play, bet_of(bet), shoes, game.rules(), checkpoint=checkpoint)
    show(with_saved_form(study, document_of(study)), "perfect-play", as_json)
