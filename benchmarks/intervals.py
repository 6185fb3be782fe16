"""How often 95% intervals cover the truth, and how often honest shoes fail an audit. It takes some minutes."""

import numpy as np

import puntobanco as pb
from timing import show

RUNS = 2000
TAGS = [0, 0, 0, -1, -1, -1, -1, 2, 2, 0]
FIGURES = ("frequency", "advantage", "win_per_shoe", "win_per_100")


def covered(estimates: list[pb.Estimate], truth: float) -> str:
    return f"{np.mean([low <= truth <= high for low, high in (e.confidence_interval() for e in estimates)]):.1%}"


def main() -> None:
    bets, rows = ("player", "banker", "tie", "dragon7"), []
    for shoes in (100, 10_000):
        runs = [pb.simulate(shoes, seed=seed) for seed in range(RUNS)]
        rows.append(
            [
                f"{shoes:,}",
                *(covered([run.house_edge(bet) for run in runs], pb.exact().house_edge(bet)) for bet in bets),
            ]
        )
    show("`simulate`: the house edge", ["Shoes", *bets], rows)

    long_run = pb.count("dragon7", TAGS, 10**8, "las_vegas", seed=RUNS)
    plays = {cut: [] for cut in (14, 52)}
    for seed in range(RUNS):
        study = pb.count("dragon7", TAGS, 3000, "las_vegas", seed=seed)
        for cut, found in plays.items():
            found.append(study.at(4, cut_card=cut))
    truths = {cut: long_run.at(4, cut_card=cut) for cut in plays}
    rows = [
        [
            str(cut),
            *(covered([getattr(play, name) for play in found], getattr(truths[cut], name).value) for name in FIGURES),
        ]
        for cut, found in plays.items()
    ]
    show("`count`: Dragon 7 at +4, 3,000 shoes", ["Cards behind", *FIGURES], rows)

    rows = [
        [f"{shoes:,}", f"{np.mean([not pb.audit(pb.deal(shoes, seed=seed)).passed for seed in range(RUNS)]):.2%}"]
        for shoes in (2, 50, 1000)
    ]
    show("`audit`: honest data sets with cards, at the 1% level", ["Shoes", "Failed"], rows)


if __name__ == "__main__":
    main()
