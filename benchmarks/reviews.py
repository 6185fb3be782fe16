"""How often honest bettors fail a review, how often others are found, and how long it takes. It takes some minutes."""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import puntobanco as pb
from timing import show

RULES = pb.Rules.preset("las_vegas")
Wagers = dict[str, np.ndarray]  # each bet's stake on every coup
Bettor = Callable[[pb.Coups], Wagers]
PLAYER, BANKER, TIE = pb.Winner


def progression(bet: str, after: Callable[[int, float], int], coups: pb.Coups) -> Wagers:
    """`after` gives the next number of units from the last, and what one of them won."""
    units = [1]
    for paid in getattr(pb.bets, bet)().pays(coups)[:-1].tolist():
        units.append(after(units[-1], paid) if paid else units[-1])
    return {bet: 10 * np.array(units)}


def earlier(coups: pb.Coups, back: int) -> np.ndarray:
    return np.where(coups.coup >= back, np.roll(coups.winner, back), TIE)


def road_follower(coups: pb.Coups) -> Wagers:
    """Follows a run, with more the longer it is, and chases ties and dragons."""
    last, run = (
        earlier(coups, 1),
        1 + (earlier(coups, 1) == earlier(coups, 2)) * (1 + 2 * (earlier(coups, 1) == earlier(coups, 3))),
    )
    dragons = np.convolve(pb.bets.dragon7().pays(coups) > 0, [0, 1, 1, 1, 1, 1])[: len(coups)]
    sides = {"player": 100 * run * (last == PLAYER), "banker": 100 * run * (last == BANKER)}
    return sides | {"tie": 25 * (last == TIE), "dragon7": 25 * dragons}


def quits_ahead(coups: pb.Coups) -> Wagers:
    return {"player": 100 * (np.maximum.accumulate(np.append(0, pb.bets.player().pays(coups).cumsum()[:-1])) < 8)}


def late_side_bets(coups: pb.Coups) -> Wagers:
    return {
        "banker": np.full(len(coups), 100),
        "dragon7": 25 * (coups.coup > 60),
        "player_pair": 25 * (coups.coup > 70),
    }


def dragon_counter(coups: pb.Coups) -> Wagers:
    """From a true count of +4, under cover of a flat bet on the banker."""
    running = (32 - coups.unseen) @ [0, 0, 0, -1, -1, -1, -1, 2, 2, 0, 0, 0, 0]
    return {"banker": np.full(len(coups), 100), "dragon7": 25 * (52 * running >= 4 * coups.unseen.sum(axis=1))}


def first_card(share: float, coups: pb.Coups) -> Wagers:
    """Takes the player if the first card is 6 to 9, on the share of coups in which it shows, and else the banker."""
    high = (coups.player_values[:, 0] >= 6) & (np.random.default_rng(coups.seed).random(len(coups)) < share)
    return {"player": 100 * high, "banker": 100 * ~high}


HONEST: dict[str, Bettor] = {
    "flat": lambda coups: {"banker": np.full(len(coups), 100), "dragon7": np.full(len(coups), 25)},
    "Martingale": partial(progression, "player", lambda units, paid: 2 * units if paid < 0 and units < 512 else 1),
    "Paroli": partial(progression, "banker", lambda units, paid: 2 * units if paid > 0 and units < 4 else 1),
    "d'Alembert": partial(progression, "player", lambda units, paid: max(units - int(paid), 1)),
    "road follower": road_follower,
    "quits 8 units ahead": quits_ahead,
    "side bets late in the shoe": late_side_bets,
}


def write(path: Path, coups: pb.Coups, wagers: Wagers, cards: bool = True) -> None:
    names = np.array([*"A23456789TJQK", ""])
    hands = [map(" ".join, names[ranks].tolist()) for ranks in (coups.player_ranks, coups.banker_ranks)] * cards
    header = ["shoe", "winner", *["player cards", "banker cards"] * cards, *(f"{bet} bet" for bet in wagers)]
    columns = (
        coups.shoe.tolist(),
        np.array([*"PBT"])[coups.winner].tolist(),
        *hands,
        *(w.tolist() for w in wagers.values()),
    )
    path.write_text("\n".join(",".join(map(str, row)) for row in [header, *zip(*columns, strict=True)]))


def reviewed(path: Path, bettor: Bettor, shoes: int, seed: int, cards: bool = True) -> pb.Review:
    coups = pb.deal(shoes, RULES, seed=seed)
    wagers = bettor(coups)
    write(
        path,
        coups,
        wagers if cards else {bet: wagers[bet] for bet in wagers.keys() & {"player", "banker", "tie"}},
        cards,
    )
    return pb.review(pb.read(path), RULES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="for each honest bettor; a fifth as many for the others")
    runs, rows = parser.parse_args().runs, []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "wagers.csv")
        for n, (name, bettor) in enumerate(HONEST.items()):
            seeds = range(n * runs, (n + 1) * runs)
            full, bare = ([reviewed(path, bettor, 10, seed, cards) for seed in seeds] for cards in (True, False))
            failed = ([not review.passed for review in reviews] for reviews in (full, bare))
            shares = *failed, [r.tests[1].p_value < 0.1 for r in full], [r.luck < 0.01 for r in full]
            rows.append([name, *(f"{np.mean(share):.1%}" for share in shares)])
        header = ["Bettor", "Fail", "Fail, without cards", "Counting p < 10%", "`luck` < 1%"]
        show(f"Honest bettors, {runs:,} times 10 shoes", header, rows)

        rows = []
        for name, bettor, shoes in [
            *(("Dragon 7 counter", dragon_counter, shoes) for shoes in (5, 10, 30)),
            *(("Knows the first card", partial(first_card, 1), shoes) for shoes in (1, 10)),
            ("Knows one first card in ten", partial(first_card, 0.1), 10),
        ]:
            found = [reviewed(path, bettor, shoes, seed) for seed in range(runs // 5)]
            shares = [not r.passed for r in found], [r.luck < 0.01 for r in found]
            rows.append([name, str(shoes), *(f"{np.mean(share):.1%}" for share in shares)])
        show(f"Bettors with an advantage, {runs // 5:,} times", ["Bettor", "Shoes", "Found", "`luck` < 1%"], rows)

        coups = pb.deal(625, RULES, seed=1)
        stakes = np.random.default_rng(1).integers(1, 10**4, (2, len(coups)))
        write(path, coups, {"banker": stakes[0], "dragon7": stakes[1]})
        start = time.perf_counter()
        wagers = pb.review(pb.read(path), RULES).wagers
        show("`read` and `review`", ["Wagers", "Time"], [[f"{wagers:,}", f"{time.perf_counter() - start:.1f} s"]])


if __name__ == "__main__":
    main()
