"""Logs of wagers, for the tests of reviews."""

import tempfile
from pathlib import Path

import numpy as np

import puntobanco as pb
from helpers import DRAGON_TAGS

RULES = pb.Rules.preset("las_vegas")
RANKS = np.array([*"A23456789TJQK", ""])


def sheet(coups, cards="ranks", *, numbered=False, kept=slice(None), **stakes):
    """A CSV file with a row for each coup that is `kept`, and a column for each bet."""

    def written(hand):
        if cards == "suits":
            return np.array([rank + suit for rank in RANKS[:13] for suit in "cdhs"] + [""] * 204)[hand["cards"]]
        ranks = np.sort(hand["ranks"][:, :2], axis=1) if cards == "sorted" else hand["ranks"][:, :2]
        names = np.array([*"A234567890000", ""]) if cards == "values" else RANKS
        return names[np.hstack([ranks, hand["ranks"][:, 2:]])]

    columns = {"shoe": coups.shoe, "winner": np.array([*"PBT"])[coups.winner]}
    if numbered:
        columns["coup"] = coups.coup + 1
    for side in ("player", "banker") if cards else ():
        hand = {kind: getattr(coups, f"{side}_{kind}") for kind in ("cards", "ranks")}
        columns[f"{side} cards"] = np.array(list(map(" ".join, written(hand).tolist())))
    columns |= {f"{bet} bet": np.broadcast_to(stake, len(coups)) for bet, stake in stakes.items()}
    rows = zip(*(column[kept].tolist() for column in columns.values()), strict=True)
    return "\n".join(",".join(map(str, row)) for row in [columns, *rows])


def page_of(found):
    """The page that `save` writes."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "review.html")
        found.save(path)
        return path.read_text("utf-8")


def p_values(found):
    return {test.name: test.p_value for test in found.tests}


def martingale(coups):
    stakes = [1]
    for paid in pb.bets.player().pays(coups)[:-1]:
        if paid > 0:
            stakes.append(1)
        elif paid < 0:
            stakes.append(2 * stakes[-1])
        else:
            stakes.append(stakes[-1])
    return np.array(stakes)


def dragon_is_favoured(coups):
    """From a true count of +4."""
    return 52 * (32 - coups.unseen) @ [*DRAGON_TAGS, 0, 0, 0] >= 4 * coups.unseen.sum(axis=1)
