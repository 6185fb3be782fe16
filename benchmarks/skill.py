"""How often `skill` takes luck for skill, how often it finds skill, and how long it takes. It takes a few minutes."""

import argparse
import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import puntobanco as pb
from timing import duration, show

PLAYER, BANKER, TIE = pb.Winner
NO_BET = -1
BETS = [pb.bets.player(), pb.bets.banker(), pb.bets.tie()]
COUPS_A_SHOE = 80  # A shoe has a few more, on average.
FIRST_STOP = 50

Predictor = Callable[[pb.Coups], np.ndarray]


# Predictors with no skill


def always_banker(coups: pb.Coups) -> np.ndarray:
    return np.full(len(coups), BANKER)


def repeats_the_last_result(coups: pb.Coups) -> np.ndarray:
    return coups.history(1)[:, 0]


def opposes_a_run_of_three(coups: pb.Coups) -> np.ndarray:
    last = coups.history(3)
    return np.select([(last == PLAYER).all(axis=1), (last == BANKER).all(axis=1)], [BANKER, PLAYER], NO_BET)


def calls_an_overdue_tie(coups: pb.Coups) -> np.ndarray:
    return np.where((coups.history(10) != TIE).all(axis=1), TIE, NO_BET)


def learns_as_it_goes(coups: pb.Coups) -> np.ndarray:
    """Backs whichever side has so far followed the last two results more often, and sits out when they are level."""
    pattern = (coups.history(2) + 1) @ [4, 1]
    steps = np.eye(16)[pattern] * np.array([-1, 1, 0])[coups.winner, None]
    bankers_lead = (steps.cumsum(axis=0) - steps)[np.arange(len(coups)), pattern]
    return np.select([bankers_lead > 0, bankers_lead < 0], [BANKER, PLAYER], NO_BET)


UNSKILLED = {
    "Always the banker": always_banker,
    "Repeats the last result": repeats_the_last_result,
    "Opposes a run of three": opposes_a_run_of_three,
    "Calls a tie after ten coups without one": calls_an_overdue_tie,
    "Learns patterns as it goes": learns_as_it_goes,
}


def running_z_scores(calls: np.ndarray, coups: pb.Coups, means: list[float], variances: list[float]) -> np.ndarray:
    """What a test by the normal curve would see after each coup."""
    surprises = np.zeros(len(coups))
    spreads = np.zeros(len(coups))
    for winner, bet in enumerate(BETS):
        surprises += (calls == winner) * (bet.pays(coups) - means[winner])
        spreads += (calls == winner) * variances[winner]
    return surprises.cumsum() / np.sqrt(spreads.cumsum().clip(1))


def false_alarms(runs: int) -> Iterator[list[str]]:
    one_coup = [pb.winnings(bet, coups=1) for bet in BETS]
    means = [win.mean for win in one_coup]
    variances = [win.std**2 for win in one_coup]
    for name, predictor in UNSKILLED.items():
        alarms = []
        for seed in range(runs):
            coups = pb.deal(100, seed=seed)
            calls = predictor(coups)
            z_scores = running_z_scores(calls, coups, means, variances)
            first_stop = np.flatnonzero(calls != NO_BET)[FIRST_STOP]
            end = first_stop + z_scores[first_stop:].argmax() + 1
            at_the_end = pb.skill(calls, coups).luck
            at_its_best = pb.skill(calls[:end], coups[:end]).luck
            alarms.append([at_the_end < 0.05, at_its_best < 0.05, z_scores[end - 1] > 1.645])
        yield [name, *(f"{share:.1%}" for share in np.mean(alarms, axis=0))]


# Predictors with skill, which peek at the result


def right_this_often(accuracy: float, coups: pb.Coups, generator: np.random.Generator) -> np.ndarray:
    side = np.where(coups.winner == TIE, generator.integers(0, 2, len(coups)), coups.winner)
    return np.where(generator.random(len(coups)) < accuracy, side, 1 - side)


def breaks_even(winner: pb.Winner, coups: pb.Coups, generator: np.random.Generator) -> np.ndarray:
    """Always makes one call, but sits out just enough of its losses to break even."""
    bet = BETS[winner]
    win = pb.winnings(bet, coups=1)
    share_sat_out = -win.mean / win.at_most(-1)
    sits_out = (bet.pays(coups) < 0) & (generator.random(len(coups)) < share_sat_out)
    return np.where(sits_out, NO_BET, winner)


def power(runs: int) -> Iterator[list[str]]:
    generator = np.random.default_rng(1)
    sample = pb.deal(10_000, seed=runs)
    cases = []
    for winner in pb.Winner:
        predictor = partial(breaks_even, winner, generator=generator)
        needed = int(pb.skill(predictor(sample), sample).coups_needed)
        cases.append((f"Breaks even on the {winner.name.lower()}, in `coups_needed`", predictor, needed))
    for accuracy, coups in (0.52, 15_000), (0.55, 2000), (0.6, 500):
        predictor = partial(right_this_often, accuracy, generator=generator)
        cases.append((f"Calls a side, and is right {accuracy:.0%} of the time", predictor, coups))

    for name, predictor, length in cases:
        found = 0
        for seed in range(runs):
            coups = pb.deal(length // COUPS_A_SHOE + 1, seed=seed)
            found += pb.skill(predictor(coups)[:length], coups.winner[:length]).luck < 0.05
        yield [name, f"{length:,}", f"{found / runs:.0%}"]


def speed() -> Iterator[list[str]]:
    shoes = 122_300  # These have ten million coups.
    dealt = pb.deal(shoes, seed=1)
    calls = np.random.default_rng(1).integers(-1, 3, len(dealt))
    letters = np.array(list("PBT-"))[calls]
    forms = {
        "An array of integers": calls,
        "An array of floats, with NaN": np.where(calls < 0, np.nan, calls),
        "An array of letters": letters,
        "Text": "".join(letters.tolist()),
        "A list": calls.tolist(),
    }
    for name, predictions in forms.items():
        coups = pb.deal(shoes, seed=1)  # New coups have no column worked out yet.
        start = time.process_time()
        pb.skill(predictions, coups)
        yield [name, duration(time.process_time() - start)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    runs = parser.parse_args().runs
    header = ["Predictor", "At the end", "Stopped at its best", "The same, by the normal curve"]
    show(f"Luck under 0.05 with no skill, in {runs} runs of 100 shoes", header, list(false_alarms(runs)))
    show(f"Luck under 0.05 with skill, in {runs} runs", ["Predictor", "Coups", "Found"], list(power(runs)))
    show("Ten million calls, against Coups", ["Predictions", "CPU time"], list(speed()))


if __name__ == "__main__":
    main()
