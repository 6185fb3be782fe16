"""How often honest bettors fail a review, how often others are found, and how long a floor takes. It takes minutes."""

import argparse
import dataclasses
import tempfile
import time
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import puntobanco as pb
from timing import show

RULES = pb.Rules.preset("las_vegas")
SHUFFLER = dataclasses.replace(RULES, max_coups=1)
PLAYER, BANKER, TIE = pb.Winner
RANK_NAMES = np.array([*"A23456789TJQK", ""])
DRAGON_TAGS = [0, 0, 0, -1, -1, -1, -1, 2, 2, 0, 0, 0, 0]

# A bettor's wagers give, for each bet, its stake on every coup.
Wagers = dict[str, np.ndarray]
Bettor = Callable[[pb.Coups], Wagers]


def payouts(bet: str, coups: pb.Coups) -> np.ndarray:
    return getattr(pb.bets, bet)().pays(coups)


def stake_where(condition: np.ndarray, stake: int) -> np.ndarray:
    return np.where(condition, stake, 0)


# Honest bettors


def flat(coups: pb.Coups) -> Wagers:
    return {"banker": np.full(len(coups), 100), "dragon7": np.full(len(coups), 25)}


def progression(bet: str, next_units: Callable[[int, float], int], coups: pb.Coups) -> Wagers:
    """`next_units` takes the units last staked, and what one of them won. After a push the stake stays."""
    units = [1]
    for paid in payouts(bet, coups)[:-1].tolist():
        units.append(next_units(units[-1], paid) if paid else units[-1])
    return {bet: 10 * np.array(units)}


martingale = partial(progression, "player", lambda units, paid: 2 * units if paid < 0 and units < 512 else 1)
paroli = partial(progression, "banker", lambda units, paid: 2 * units if paid > 0 and units < 4 else 1)
d_alembert = partial(progression, "player", lambda units, paid: max(units - int(paid), 1))


def quits_ahead(bettor: Bettor, target: int, coups: pb.Coups) -> Wagers:
    wagers = bettor(coups)
    won = sum(stakes * payouts(bet, coups) for bet, stakes in wagers.items())
    highest_win_so_far = np.maximum.accumulate(np.append(0, won.cumsum()[:-1]))
    return {bet: np.where(highest_win_so_far < target, stakes, 0) for bet, stakes in wagers.items()}


def after(event: np.ndarray, back: int = 1) -> np.ndarray:
    """Says for each coup whether the event happened so many coups before it."""
    return np.append(np.zeros(back, bool), event[:-back])


def road_follower(coups: pb.Coups) -> Wagers:
    """Follows a run, with more the longer it is, and chases ties and dragons."""
    wagers = {}
    for side, winner in ("player", PLAYER), ("banker", BANKER):
        last, second, third = (after(coups.winner == winner, back) for back in (1, 2, 3))
        wagers[side] = np.select([last & second & third, last & second, last], [400, 200, 100])
    is_a_dragon = payouts("dragon7", coups) > 0
    dragons_in_last_five = sum(after(is_a_dragon, back) for back in range(1, 6))
    return wagers | {"tie": stake_where(after(coups.winner == TIE), 25), "dragon7": 25 * dragons_in_last_five}


def late_side_bets(coups: pb.Coups) -> Wagers:
    return flat(coups) | {"dragon7": stake_where(coups.coup > 60, 25), "player_pair": stake_where(coups.coup > 70, 25)}


def dragon_after_naturals(coups: pb.Coups) -> Wagers:
    return {"dragon7": stake_where(after(coups.natural), 25)}


def other_superstitions(coups: pb.Coups) -> Wagers:
    return {
        "panda8": stake_where(after(coups.player_drew & coups.banker_drew), 25),
        "lucky6": stake_where(after(coups.banker_total == 6), 25),
        "player_pair": stake_where(after(coups.player_pair | coups.banker_pair), 25),
    }


# Bettors with an advantage


def dragon_counter(coups: pb.Coups) -> Wagers:
    """Backs Dragon 7 from a true count of +4, under cover of a flat bet on the banker."""
    running_count = (32 - coups.unseen) @ DRAGON_TAGS
    is_favoured = 52 * running_count >= 4 * coups.unseen.sum(axis=1)
    return flat(coups) | {"dragon7": stake_where(is_favoured, 25)}


def counter_with_false_bets(coups: pb.Coups) -> Wagers:
    wagers = dragon_counter(coups)
    at_random = np.random.default_rng(coups.seed).random(len(coups)) < 0.1
    return wagers | {"dragon7": np.where(at_random, 25, wagers["dragon7"])}


def first_card(share: float, coups: pb.Coups) -> Wagers:
    """Takes the player if the first card is 6 to 9, on the share of coups in which it shows, and else the banker."""
    shows = np.random.default_rng(coups.seed).random(len(coups)) < share
    is_seen_high = shows & (coups.player_values[:, 0] >= 6)
    return {"player": stake_where(is_seen_high, 100), "banker": stake_where(~is_seen_high, 100)}


def knows_the_ties(coups: pb.Coups) -> Wagers:
    ties = coups.winner == TIE
    return {"banker": np.full(len(coups), 1000), "tie": stake_where(ties & (ties.cumsum() <= 20), 25)}


def loses_once_then_wins(coups: pb.Coups) -> Wagers:
    """Stakes 10,000 on the first coup that the player loses, and then 100 on the next sixty that the player wins."""
    loss = np.flatnonzero(coups.winner == BANKER)[0]
    wins = np.flatnonzero(coups.winner == PLAYER)
    stakes = np.zeros(len(coups), int)
    stakes[loss] = 10_000
    stakes[wins[wins > loss][:60]] = 100
    return {"player": stakes}


# Ways to keep the log


def log_of(coups: pb.Coups, bettors: dict[str, Wagers]) -> pd.DataFrame:
    """Writes a row for each wager, with what it was paid, and a row with no wager for each coup that had none."""
    table = pd.DataFrame({"shoe": coups.shoe, "coup": coups.coup + 1, "winner": np.array([*"PBT"])[coups.winner]})
    table["player cards"] = [" ".join(hand).strip() for hand in RANK_NAMES[coups.player_ranks].tolist()]
    table["banker cards"] = [" ".join(hand).strip() for hand in RANK_NAMES[coups.banker_ranks].tolist()]
    wagers = []
    for bettor, by_bet in bettors.items():
        for bet, stakes in by_bet.items():
            made = np.flatnonzero(stakes)
            paid = (stakes * payouts(bet, coups))[made].round(2)
            wagers.append(pd.DataFrame({"patron": bettor, "bet": bet, "stake": stakes[made], "win/loss": paid}, made))
    return table.join(pd.concat(wagers))


def in_full(log: pd.DataFrame) -> pd.DataFrame:
    return log


def without_cards(log: pd.DataFrame) -> pd.DataFrame:
    """The side bets go too, since they could not be settled."""
    return log[log["bet"].isin(["player", "banker", "tie"])].drop(columns=["player cards", "banker cards"])


def sparse(log: pd.DataFrame) -> pd.DataFrame:
    """Keeps only the side bets, and so only their coups."""
    return log[log["bet"].notna() & ~log["bet"].isin(["player", "banker"])]


def without_ties(log: pd.DataFrame) -> pd.DataFrame:
    return log[log["winner"] != "T"]


def high_card_first(log: pd.DataFrame) -> pd.DataFrame:
    def rewritten(hand: str) -> str:
        cards = hand.split()
        return " ".join([*sorted(cards[:2], key="A23456789TJQK".index, reverse=True), *cards[2:]])

    return log.assign(**{hand: log[hand].map(rewritten) for hand in ("player cards", "banker cards")})


def sixty_to_a_shoe(log: pd.DataFrame) -> pd.DataFrame:
    """A continuous shuffler deals each coup as a shoe. This writes sixty of those under each shoe's number."""
    return log.assign(shoe=log["shoe"] // 60, coup=log["shoe"] % 60 + 1)


def overpaid_on_banker_6(log: pd.DataFrame) -> pd.DataFrame:
    """Takes no commission when the banker wins with 6."""

    def total(hand: str) -> int:
        # `find` gives -1 for a ten or a face, which then counts 0.
        return sum("A23456789".find(card) + 1 for card in hand.split()) % 10

    overpaid = (log["bet"] == "banker") & (log["winner"] == "B") & (log["banker cards"].map(total) == 6)
    return log.assign(**{"win/loss": log["win/loss"].mask(overpaid, log["stake"])})


@dataclasses.dataclass(frozen=True)
class Case:
    """One row of the results: a bettor, and how the log is kept."""

    name: str
    bettor: Bettor
    shoes: int = 10
    kept: Callable[[pd.DataFrame], pd.DataFrame] = in_full
    share_of_runs: float = 1  # A long log gets fewer runs.
    dealt_by: pb.Rules = RULES
    reviewed_by: pb.Rules = RULES
    others: int = 0  # This many honest bettors, from COMPANY, are in the same file.


HONEST = [
    Case("Flat", flat),
    Case("Martingale", martingale),
    Case("Paroli", paroli),
    Case("d'Alembert", d_alembert),
    Case("Flat, and quits 8 units ahead", partial(quits_ahead, lambda coups: {"player": np.full(len(coups), 10)}, 80)),
    Case("d'Alembert, and quits 20 units ahead", partial(quits_ahead, d_alembert, 200)),
    Case("Follows the road", road_follower),
    Case("Follows the road; no cards", road_follower, kept=without_cards),
    Case("Side bets late in the shoe", late_side_bets),
    Case("Dragon 7 after every natural", dragon_after_naturals),
    Case("Dragon 7 after every natural", dragon_after_naturals, 300, share_of_runs=0.2),
    Case("Three other superstitions", other_superstitions, 30, share_of_runs=0.5),
    Case("Dragon 7 after every natural; only those coups", dragon_after_naturals, 100, sparse, 0.5),
    Case("Flat; no ties recorded", flat, 100, without_ties, 0.2),
    Case("Martingale; no ties recorded", martingale, kept=without_ties),
    Case("Follows the road; high card first", road_follower, kept=high_card_first),
    Case("Flat; continuous shuffler", flat, kept=sixty_to_a_shoe, dealt_by=SHUFFLER, reviewed_by=SHUFFLER),
    Case("Flat; continuous shuffler, not in the rules", flat, kept=sixty_to_a_shoe, dealt_by=SHUFFLER),
    Case("A floor of ten of these, of whom any fails", flat, share_of_runs=0.5, others=9),
]
ADVANTAGED = [
    *(Case("Counts Dragon 7, under cover of the banker", dragon_counter, shoes) for shoes in (5, 10, 30)),
    Case("The same, and backs it at random on one coup in ten", counter_with_false_bets, 30),
    *(Case("Knows the first card", partial(first_card, 1), shoes) for shoes in (1, 10)),
    Case("Knows one first card in ten", partial(first_card, 0.1)),
    Case("Knows one first card in five, among four honest patrons", partial(first_card, 0.2), others=4),
    Case("Is overpaid on every banker 6", flat, 1, overpaid_on_banker_6),
    Case("1,000 on the banker, and 25 on 20 ties of 20", knows_the_ties, 5, without_cards),
    Case("Loses 10,000, and then wins 100 sixty times", loses_once_then_wins, 3, without_cards),
]
COMPANY = [
    martingale,
    road_follower,
    dragon_after_naturals,
    paroli,
    late_side_bets,
    d_alembert,
    other_superstitions,
    partial(quits_ahead, d_alembert, 200),
    partial(quits_ahead, martingale, 500),
]


def reviews_of(case: Case, run: int) -> pb.Reviews:
    """The case's own bettor is called "0". Each case has seeds of its own."""
    shoes = 60 * case.shoes if case.dealt_by == SHUFFLER else case.shoes
    coups = pb.deal(shoes, case.dealt_by, seed=zlib.crc32(f"{case.name} {case.shoes} {run}".encode()))
    bettors = {str(number): bettor(coups) for number, bettor in enumerate([case.bettor, *COMPANY[: case.others]])}
    return pb.review_all(case.kept(log_of(coups, bettors)), case.reviewed_by)


def honest_row(case: Case, runs: int) -> list[str]:
    failed = 0
    lucky = 0
    runs = max(round(runs * case.share_of_runs), 1)
    for run in range(runs):
        found = reviews_of(case, run)
        luck = found["0"].luck
        if not found.passed:
            failed += 1
        if luck is not None and luck < 0.05:
            lucky += 1
    return [case.name, str(case.shoes), str(runs), f"{failed / runs:.1%}", f"{lucky / runs:.1%}"]


def advantaged_row(case: Case, runs: int) -> list[str]:
    found = sum("0" in reviews_of(case, run).failed for run in range(runs))
    return [case.name, str(case.shoes), str(runs), f"{found / runs:.0%}"]


def floor_row(name: str, has_own_shoes: bool) -> list[str]:
    """Times fifty patrons whose stakes all differ. Each plays 25 shoes, or drops in on coups all over the floor."""
    coups = pb.deal(1250, RULES, seed=1)
    random = np.random.default_rng(1)
    bettors: dict[str, Wagers] = {}
    for patron in range(50):
        present = np.flatnonzero(coups.shoe // 25 == patron) if has_own_shoes else np.arange(len(coups))
        bettors[f"P-{patron}"] = {}
        for bet, wagers in ("banker", 900), ("player", 700), ("dragon7", 250), ("tie", 150):
            stakes = np.zeros(len(coups), int)
            stakes[random.choice(present, wagers, replace=False)] = random.integers(1, 10**4, wagers)
            bettors[f"P-{patron}"][bet] = stakes
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "floor.csv")
        log_of(coups, bettors).to_csv(path, index=False)
        start = time.perf_counter()
        found = pb.review_all(pb.read(path), RULES)
        seconds = time.perf_counter() - start
    return [name, str(len(found)), f"{sum(review.wagers for review in found.values()):,}", f"{seconds:.1f} s"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=300, help="for most honest cases; a third as many for the others")
    runs = parser.parse_args().runs

    rows = [
        floor_row("Each in 25 shoes", has_own_shoes=True),
        floor_row("Each all over the floor", has_own_shoes=False),
    ]
    show("`read` and `review_all`, on 1,250 shoes", ["Patrons", "Number", "Wagers", "Time"], rows)
    rows = [advantaged_row(case, max(runs // 3, 1)) for case in ADVANTAGED]
    show("Bettors with an advantage", ["Bettor", "Shoes", "Runs", "Found"], rows)
    rows = [honest_row(case, runs) for case in HONEST]
    show("Honest bettors", ["Bettor and log", "Shoes", "Runs", "Fail", "`luck` < 5%"], rows)


if __name__ == "__main__":
    main()
