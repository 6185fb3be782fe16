"""A small run of each kind of study. A new kind gets the tests that all share by a line here."""

import puntobanco as pb
from helpers import DRAGON_TAGS

RULES = pb.Rules(decks=1, cut_card=(12, 16), last_coup="one_more")
STUDIES = {
    "simulate": lambda n, **how: pb.simulate(n, RULES, bets=["tiger_pair", "big"], **how),
    "count": lambda n, **how: pb.count("dragon7", DRAGON_TAGS, n, RULES, **how),
    "perfect_play": lambda n, **how: pb.perfect_play("dragon7", n, RULES, **how),
    "streaks": lambda n, **how: pb.streaks(n, RULES, **how),
    "risk": lambda n, **how: pb.risk(pb.systems.Counter("dragon7", DRAGON_TAGS, {2: 5}), n, RULES, **how),
    "backtest": lambda n, **how: pb.backtest(pb.systems.Martingale("banker"), n, bankroll=9, coups=20, **how),
}
STORED = ["count", "perfect_play", "streaks", "backtest"]
RIFFLED = pb.Rules(decks=1, shuffle=pb.shuffles.Procedure([pb.shuffles.Riffle()]))
EVERY_STUDY = STUDIES | {"track": lambda n, **how: pb.track(RIFFLED, n, **how)}


def stored_studies():
    """Fresh runs of the studies that studies_v1.json holds."""
    return [STUDIES[name](99, seed=7, first_shoe=3) for name in STORED]
