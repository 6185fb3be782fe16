"""How often 95% intervals cover the truth. It takes about 35 minutes.

Name some of the measures to run only those.
"""

import math
import sys

import numpy as np

import puntobanco as pb
from timing import show

RUNS = 2000
TAGS = [0, 0, 0, -1, -1, -1, -1, 2, 2, 0]
FIGURES = ("frequency", "advantage", "win_per_shoe", "win_per_100")


def covered(estimates: list[pb.Estimate], truth: float) -> str:
    """Of the runs that give an interval. The share that say they cannot tell the error follows in brackets."""
    intervals = [estimate.confidence_interval() for estimate in estimates if estimate.standard_error < math.inf]
    silent = f"({1 - len(intervals) / len(estimates):.0%} cannot tell)"
    if len(intervals) < len(estimates) / 20:
        return silent
    share = f"{np.mean([low <= truth <= high for low, high in intervals]):.1%}"
    return share if len(intervals) >= 0.995 * len(estimates) else f"{share} {silent}"


def simulating() -> None:
    bets, rows = ("player", "banker", "tie", "dragon7"), []
    for shoes in (100, 10_000):
        runs = [pb.simulate(shoes, seed=seed) for seed in range(RUNS)]
        shares = (covered([run.house_edge(bet) for run in runs], pb.exact().house_edge(bet)) for bet in bets)
        rows.append([f"{shoes:,}", *shares])
    show("`simulate`: the house edge", ["Shoes", *bets], rows)


def any_ace(coups: pb.Coups) -> np.ndarray:
    """Every shoe has the same aces, so this bet's results on one shoe's coups are far from independent."""
    return np.where((coups.player_ranks == 0).any(axis=1) | (coups.banker_ranks == 0).any(axis=1), 2, -1)


def jackpot(coups: pb.Coups) -> np.ndarray:
    """It pays 10,000 on one coup in about 74,000, which is nearly all of its variance."""
    both_drew_to_pairs = coups.player_drew & coups.banker_drew & coups.player_pair & coups.banker_pair
    top = both_drew_to_pairs & (coups.player_total == 1) & (coups.banker_total == 1)
    return np.where(top, 10_000, np.where(coups.player_total == 8, 4, -1))


def meeting_prizes() -> None:
    """The same flat bet, by three routes."""
    rows = []
    for bet, sizes in (
        (pb.Bet("jackpot", jackpot), [100, 300, 1000, 3000]),
        (pb.Bet("an ace in the first four cards", any_ace, sees="opening"), [1000]),
    ):
        edge, flat = float(pb.exact().house_edge(bet)), pb.systems.Flat(bet)
        rarest = float(min(row.probability for row in pb.exact().paytable(bet)))
        washed = pb.Rules(shuffle=pb.shuffles.Procedure([], change_every=1))  # under which `risk` adds up results
        for shoes in sizes:
            figures = [
                (
                    pb.simulate(shoes, bets=[bet], seed=seed).house_edge(bet.name),
                    pb.backtest(flat, shoes // 10, bankroll=1000, coups=820, seed=seed).loss_per_unit_staked,
                    pb.risk(flat, shoes, washed, seed=seed).advantage,
                )
                for seed in range(RUNS)
            ]
            shares = map(covered, map(list, zip(*figures, strict=True)), (edge, edge, -edge))
            rows.append([f"{bet.name}, {shoes:,}", f"{82 * shoes * rarest:,.2f}", *shares])
    show("The house edge of one bet", ["Bet and shoes", "Top prizes due", "`simulate`", "`backtest`", "`risk`"], rows)


def going_broke() -> None:
    """A Martingale that is to win one unit is ruined just when it loses six times running, ties aside."""
    odds, rows = pb.exact(), []
    loses = odds.probability("banker") / (odds.probability("banker") + odds.probability("player"))
    truth = float(loses**6)
    for trials in 30, 60, 180, 600, 6000:
        runs = (pb.backtest(pb.systems.Martingale(), trials, bankroll=63, target=64, seed=seed) for seed in range(RUNS))
        rows.append([f"{trials:,}", f"{trials * truth:.1f}", covered([run.ruin for run in runs], truth)])
    show("`backtest`: a rare ruin", ["Trials", "Ruins due", "ruin"], rows)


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
    for system, trials, terms in [
        (pb.systems.Flat(), 1000, {"bankroll": 100, "coups": 80}),
        (pb.systems.Flat(), 30, {"bankroll": 10, "target": 20}),
        (pb.systems.Martingale(), 1000, {"bankroll": 63, "target": 64}),
        (pb.systems.Martingale(), 10_000, {"bankroll": 63, "target": 64}),
        (pb.systems.Martingale(), 1000, {"bankroll": 1023, "coups": 80}),
        (pb.systems.Martingale(), 1000, {"bankroll": 10**6, "coups": 80}),
        (pb.systems.Martingale("banker"), 1000, {"bankroll": 5000, "target": 5001}),
        (pb.systems.Labouchere(), 1000, {"bankroll": 10**5, "coups": 80}),
    ]:
        runs = [pb.backtest(system, trials, seed=seed, **terms) for seed in range(RUNS)]
        edge, staked = pb.exact().house_edge(system.on), np.mean([run.staked.mean() for run in runs])
        name = f"{type(system).__name__} on {system.on}, " + ", ".join(f"{key} {n:,}" for key, n in terms.items())
        losses, profits = [run.loss_per_unit_staked for run in runs], [run.profit for run in runs]
        rows.append([name, f"{trials:,}", covered(losses, edge), covered(profits, -edge * staked)])
    show("`backtest`", ["System", "Trials", "loss_per_unit_staked", "profit"], rows)


def shuffling() -> None:
    """Under a mere cut, a shoe soon falls into the coups of the one before, so a chain's shoes are much alike."""
    sh, rows = pb.shuffles, []
    for name, procedure, sizes in [
        ("A cut", sh.Procedure([sh.Cut()]), [2, 4, 10, 256]),
        ("No shuffle", sh.Procedure([]), [256]),
        ("New packs, one riffle", sh.Procedure([sh.Riffle()], start="new", pickup="hands"), [2, 4, 10, 256]),
    ]:
        rules = pb.Rules(shuffle=procedure)

        def figures(chains: int, seed: int, rules: pb.Rules = rules) -> dict[str, pb.Estimate]:
            shoes, run = 8 * chains, {"rules": rules, "seed": seed, "threads": 1, "progress": False}
            result, play = pb.simulate(shoes, **run), pb.count("player", TAGS, shoes, **run).at(0)
            trials = pb.backtest(pb.systems.Flat(), shoes, bankroll=5, coups=70, **run)
            risk = pb.risk(pb.systems.Flat(), shoes, **run)
            return {
                "`simulate`: banker's edge": result.house_edge("banker"),
                "`simulate`: chance of a tie": result.probability("tie"),
                "`count`: frequency": play.frequency,
                "`count`: win per shoe": play.win_per_shoe,
                "`risk`: win per shoe": risk.win_per_shoe,
                "`risk`: SD": risk.sd_per_100,
                "`backtest`: ruin": trials.ruin,
                "`backtest`: profit": trials.profit,
            }

        truths = {figure: truth.value for figure, truth in figures(2**18, RUNS).items()}
        # One run tells the SD to only 2%, so its truth is the mean of many.
        others = (pb.risk(pb.systems.Flat(), 8192, rules, seed=RUNS + 1 + seed) for seed in range(200))
        truths["`risk`: SD"] = float(np.mean([other.sd_per_100.value for other in others]))
        for chains in sizes:
            runs = [figures(chains, seed) for seed in range(RUNS)]
            shares = (covered([run[figure] for run in runs], truth) for figure, truth in truths.items())
            rows.append([f"{name}, {chains}", *shares])
    show("Very poor shuffles, in chains of 8 shoes", ["Procedure and chains", *truths], rows)


def risking() -> None:
    counter, figures = pb.systems.Counter("dragon7", TAGS, {4: 1}), (*FIGURES, "sd_per_100", "n0", "score")
    runs = [pb.risk(counter, 3000, "las_vegas", seed=seed) for seed in range(RUNS)]
    truth = sum(runs)
    shares = [covered([getattr(run, name) for run in runs], getattr(truth, name).value) for name in figures]
    show("`risk`: the Dragon 7 counter", ["Shoes", *figures], [["3,000", *shares]])


MEASURES = [
    simulating,
    meeting_prizes,
    going_broke,
    counting,
    playing_perfectly,
    backtesting,
    risking,
    shuffling,
]

if __name__ == "__main__":
    named = {measure.__name__: measure for measure in MEASURES}
    for name in sys.argv[1:] or named:
        named[name]()
