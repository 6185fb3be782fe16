"""How often 95% intervals cover the truth, and how often honest shoes fail an audit. It takes about 25 minutes.

Name some of the measures to run only those.
"""

import sys

import numpy as np

import puntobanco as pb
from timing import show

RUNS = 2000
TAGS = [0, 0, 0, -1, -1, -1, -1, 2, 2, 0]
FIGURES = ("frequency", "advantage", "win_per_shoe", "win_per_100")


def covered(estimates: list[pb.Estimate], truth: float) -> str:
    return f"{np.mean([low <= truth <= high for low, high in (e.confidence_interval() for e in estimates)]):.1%}"


def simulating() -> None:
    bets, rows = ("player", "banker", "tie", "dragon7"), []
    for shoes in (100, 10_000):
        runs = [pb.simulate(shoes, seed=seed) for seed in range(RUNS)]
        shares = (covered([run.house_edge(bet) for run in runs], pb.exact().house_edge(bet)) for bet in bets)
        rows.append([f"{shoes:,}", *shares])
    show("`simulate`: the house edge", ["Shoes", *bets], rows)


def each_figure(plays: list[pb.Play], truth: pb.Play) -> list[str]:
    return [covered([getattr(play, name) for play in plays], getattr(truth, name).value) for name in FIGURES]


def counting() -> None:
    long_run = pb.count("dragon7", TAGS, 10**8, "las_vegas", seed=RUNS)
    plays = {cut: [] for cut in (14, 52)}
    for seed in range(RUNS):
        study = pb.count("dragon7", TAGS, 3000, "las_vegas", seed=seed)
        for cut, found in plays.items():
            found.append(study.at(4, cut_card=cut))
    rows = [[str(cut), *each_figure(found, long_run.at(4, cut_card=cut))] for cut, found in plays.items()]
    show("`count`: Dragon 7 at +4, 3,000 shoes", ["Cards behind", *FIGURES], rows)


def playing_perfectly() -> None:
    rows = []
    for bet, sizes in ("dragon7", [300]), ("tie", [300, 3000]):
        truth = pb.perfect_play(bet, 2 * 10**6, seed=RUNS).at()
        for shoes in sizes:
            plays = [pb.perfect_play(bet, shoes, seed=seed).at() for seed in range(RUNS)]
            rows.append([f"{bet}, {shoes:,}", *each_figure(plays, truth)])
    show("`perfect_play`", ["Bet and shoes", *FIGURES], rows)


def backtesting() -> None:
    """The true profit is the edge on the mean stake."""
    rows = []
    for system, terms in [
        (pb.systems.Flat(), {"bankroll": 100, "coups": 80}),
        (pb.systems.Martingale(), {"bankroll": 63, "target": 64}),
        (pb.systems.Martingale(), {"bankroll": 10**6, "coups": 80}),
        (pb.systems.Martingale("banker"), {"bankroll": 5000, "target": 5001}),
        (pb.systems.Labouchere(), {"bankroll": 10**5, "coups": 80}),
    ]:
        runs = [pb.backtest(system, 1000, seed=seed, **terms) for seed in range(RUNS)]
        edge, staked = pb.exact().house_edge(system.on), np.mean([run.staked.mean() for run in runs])
        name = f"{type(system).__name__} on {system.on}, " + ", ".join(f"{key} {n:,}" for key, n in terms.items())
        losses, profits = [run.loss_per_unit_staked for run in runs], [run.profit for run in runs]
        rows.append([name, covered(losses, edge), covered(profits, -edge * staked)])
    show("`backtest`: 1,000 trials", ["System", "loss_per_unit_staked", "profit"], rows)


def shuffling() -> None:
    """Under a mere cut, a shoe soon falls into the coups of the one before, so a chain's shoes are much alike."""
    sh, rows = pb.shuffles, []
    for name, procedure in {
        "A cut": sh.Procedure([sh.Cut()]),
        "No shuffle": sh.Procedure([]),
        "New packs, one riffle": sh.Procedure([sh.Riffle()], start="new", pickup="hands"),
    }.items():
        rules = pb.Rules(decks=2, shuffle=procedure)

        def figures(chains: int, seed: int, rules: pb.Rules = rules) -> dict[str, pb.Estimate]:
            shoes, run = 8 * chains, {"rules": rules, "seed": seed, "threads": 1, "progress": False}
            result, play = pb.simulate(shoes, **run), pb.count("dragon7", TAGS, shoes, **run).at(4)
            trials = pb.backtest(pb.systems.Martingale(), shoes, bankroll=15, coups=30, **run)
            return {
                "`simulate`: banker's edge": result.house_edge("banker"),
                "`simulate`: chance of a tie": result.probability("tie"),
                "`count`: frequency": play.frequency,
                "`count`: win a shoe": play.win_per_shoe,
                "`perfect_play`: win a shoe": pb.perfect_play("dragon7", shoes // 8, **run).win_per_shoe,
                "`risk`: win a shoe": pb.risk(pb.systems.Flat(), shoes, **run).win_per_shoe,
                "`backtest`: ruin": trials.ruin,
                "`backtest`: profit": trials.profit,
            }

        truths, runs = figures(2**19, RUNS), [figures(1024, seed) for seed in range(RUNS)]
        rows.append([name, *(covered([run[figure] for run in runs], truth.value) for figure, truth in truths.items())])
    show("Very poor shuffles: two decks, 1,024 chains of 8 shoes; 128 for perfect play", ["Procedure", *truths], rows)


def risking() -> None:
    counter, figures = pb.systems.Counter("dragon7", TAGS, {4: 1}), (*FIGURES, "sd_per_100", "n0", "score")
    runs = [pb.risk(counter, 3000, "las_vegas", seed=seed) for seed in range(RUNS)]
    truth = sum(runs)
    shares = [covered([getattr(run, name) for run in runs], getattr(truth, name).value) for name in figures]
    show("`risk`: the Dragon 7 counter", ["Shoes", *figures], [["3,000", *shares]])


def auditing() -> None:
    rows = [
        [f"{shoes:,}", f"{np.mean([not pb.audit(pb.deal(shoes, seed=seed)).passed for seed in range(RUNS)]):.2%}"]
        for shoes in (2, 50, 1000)
    ]
    show("`audit`: honest data sets with cards, at the 1% level", ["Shoes", "Failed"], rows)


MEASURES = simulating, counting, playing_perfectly, backtesting, risking, shuffling, auditing

if __name__ == "__main__":
    named = {measure.__name__: measure for measure in MEASURES}
    for name in sys.argv[1:] or named:
        named[name]()
