"""How often honest records fail an audit, and how often each cheat is found. It takes about six minutes.

Give a number to run that many data sets of each honest kind, and then words to run only the kinds that have them.
"""

import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

import puntobanco as pb
from puntobanco._game.cards import NO_CARD, RANK_OF, SOME_TEN, SUIT_OF, SUITLESS, VALUE_OF
from puntobanco._game.coups import winner_letters
from puntobanco._records.history import Records, as_dealt, split
from timing import show

RUNS = 400  # Each honest kind has this many data sets, and each cheat a quarter as many.
DRAGON_TAGS = np.array([0, 0, 0, -1, -1, -1, -1, 2, 2, 0, 0, 0, 0])  # The ranks run from ace to king.
SHUFFLER = pb.Rules(max_coups=1)
CHANCES = np.array([float(pb.exact().probability(name)) for name in ("player", "banker", "tie")])
sh = pb.shuffles


@dataclass(frozen=True)
class Log:
    """Coups as someone writes them down. It says nothing of their rules."""

    hands: np.ndarray  # Each coup has a row: the player's three places, and then the banker's.
    shoe: np.ndarray
    coup: np.ndarray | None  # This is None if the log does not number its coups.

    def only(self, rows: np.ndarray) -> "Log":
        return Log(self.hands[rows], self.shoe[rows], self.coup[rows])

    def unnumbered(self) -> "Log":
        return replace(self, coup=None)

    def records(self) -> Records:
        bounds = [0, *(np.flatnonzero(np.diff(self.shoe)) + 1).tolist(), len(self.shoe)]
        shoes = list(range(1, len(bounds)))
        coups = as_dealt(self.hands[:, :3], self.hands[:, 3:], shoes, np.diff(bounds), pb.Rules(), None)
        numbers = {} if self.coup is None else {"coup": self.coup + 1}
        return Records(split(winner_letters(coups), bounds), shoes, coups, _as_written=numbers)

    def results(self) -> list[str]:
        return self.records().results


@dataclass(frozen=True)
class WithRules:
    """A log whose audit is told the rules."""

    log: Log
    rules: pb.Rules | str


# A data set is a log, with or without rules, or else a string of results for each shoe.
DataSet = Log | WithRules | list[str]


# Ways to deal, and to write the coups down


def logged(coups: pb.Coups) -> Log:
    return Log(np.hstack([coups.player_cards, coups.banker_cards]), coups.shoe, coups.coup)


def dealt(shoes: int, seed: int, rules: pb.Rules | str | None = None) -> Log:
    return logged(pb.deal(shoes, rules, seed=seed))


def shuffled(shoes: int, seed: int, *steps: object, **options: object) -> Log:
    return dealt(shoes, seed, pb.Rules(shuffle=sh.Procedure(steps, **options)))


def in_lines(log: Log, coups: int) -> Log:
    """Ignores the shuffles, and writes so many coups to each line as if it were a shoe."""
    line, place_in_line = np.divmod(np.arange(len(log.hands)), coups)
    return Log(log.hands, line, place_in_line)


def from_a_shuffler(lines: int, coups: int, seed: int) -> Log:
    return in_lines(dealt(lines * coups, seed, SHUFFLER), coups)


def with_tens_as(log: Log, code: int | None) -> Log:
    """Drops the suits. If a code is given, every ten and face is written as that."""
    hands = np.where(log.hands == NO_CARD, NO_CARD, SUITLESS + RANK_OF[log.hands])
    if code is not None:
        hands[VALUE_OF[log.hands] == 0] = code
    return replace(log, hands=hands.astype(np.uint8))


def sorted_by(log: Log, key: np.ndarray, cards: int = 2) -> Log:
    """Sorts the first so many cards of each hand, by a key that has an entry for each card code."""
    hands = log.hands.copy()
    for hand in hands[:, :cards], hands[:, 3 : 3 + cards]:
        order = np.where(hand == NO_CARD, np.inf, key[hand]).argsort(axis=1, kind="stable")
        hand[:] = np.take_along_axis(hand, order, axis=1)
    return replace(log, hands=hands)


def at_random(log: Log, share: float, seed: int) -> Log:
    return log.only(np.random.default_rng(seed).random(len(log.shoe)) < share)


def chosen(shoes: int, seed: int, choice: Callable[[pb.Coups], np.ndarray]) -> Log:
    """Keeps only the coups that `choice` picks."""
    coups = pb.deal(shoes, seed=seed)
    return logged(coups).only(choice(coups))


def favours_dragon(coups: pb.Coups) -> np.ndarray:
    """Whether the true count is +4 or more."""
    return -52 * (coups.unseen @ DRAGON_TAGS) >= 4 * coups.unseen.sum(axis=1)


def a_sitting_each(log: Log, seed: int) -> Log:
    """Keeps one random stretch of each shoe."""
    random = np.random.default_rng(seed)
    shoes = log.shoe.max() + 1
    first = random.integers(0, 60, shoes)[log.shoe]
    length = random.integers(5, 60, shoes)[log.shoe]
    return log.only((log.coup >= first) & (log.coup < first + length))


def two_tables(shoes: int, seed: int) -> Log:
    """Logs the shoes of an 8-deck and a 6-deck table by turns."""
    eight = dealt(shoes, 2 * seed)
    six = dealt(shoes, 2 * seed + 1, pb.Rules(decks=6, deal="alternate"))
    both = Log(
        hands=np.concatenate([eight.hands, six.hands]),
        shoe=np.concatenate([2 * eight.shoe, 2 * six.shoe + 1]),
        coup=np.concatenate([eight.coup, six.coup]),
    )
    return both.only(both.shoe.argsort(kind="stable"))


def twice(log: Log, share: float, seed: int) -> Log:
    """Writes this share of the coups twice, and numbers none."""
    is_doubled = np.random.default_rng(seed).random(len(log.shoe)) < share
    times = np.where(is_doubled, 2, 1)
    return log.only(np.arange(len(times)).repeat(times)).unnumbered()


def is_decided(coups: pb.Coups) -> np.ndarray:
    return coups.winner != pb.Winner.TIE


def until_banker_wins(results: str) -> str:
    before, first_win, _ = results.partition("B")
    return before + first_win


# Each kind makes a data set from a seed.
HONEST = {
    "2 shoes": lambda seed: dealt(2, seed),
    "50 shoes": lambda seed: dealt(50, seed),
    "50 shoes, results only": lambda seed: dealt(50, seed).results(),
    "20 shoes, dealt alternately": lambda seed: dealt(20, seed, "las_vegas"),
    "20 shoes, ranks without suits": lambda seed: with_tens_as(dealt(20, seed), None),
    "20 shoes, tens and faces as 0": lambda seed: with_tens_as(dealt(20, seed), SOME_TEN),
    "20 shoes, tens and faces as 10": lambda seed: with_tens_as(dealt(20, seed), SUITLESS + 9),
    "100 shoes, high card first": lambda seed: sorted_by(dealt(100, seed), -RANK_OF),
    "50 shoes, low card first, without suits": lambda seed: sorted_by(with_tens_as(dealt(50, seed), None), VALUE_OF),
    "50 shoes, sorted by suit": lambda seed: sorted_by(dealt(50, seed), SUIT_OF),
    "5 shoes, all three cards sorted": lambda seed: sorted_by(dealt(5, seed), RANK_OF, cards=3),
    "Shuffler, 20 lines of 60": lambda seed: from_a_shuffler(20, 60, seed),
    "Shuffler, 20 lines of 60, rules given": lambda seed: WithRules(from_a_shuffler(20, 60, seed), SHUFFLER),
    "Shuffler, 20 lines of 60, a shoe's rules given": lambda seed: WithRules(from_a_shuffler(20, 60, seed), "spain"),
    "Shuffler, 20 lines of 20, without suits": lambda seed: with_tens_as(from_a_shuffler(20, 20, seed), None),
    "Shuffler, 1 line of 60": lambda seed: from_a_shuffler(1, 60, seed),
    "Shuffler, 10 lines of 120, results only": lambda seed: from_a_shuffler(10, 120, seed).results(),
    "20 shoes of 12 decks": lambda seed: dealt(20, seed, pb.Rules(decks=12)),
    "20 shoes of 6 decks": lambda seed: dealt(20, seed, pb.Rules(decks=6)),
    "500 shoes of 1 deck": lambda seed: dealt(500, seed, pb.Rules(decks=1)),
    "20 shoes from two tables": lambda seed: two_tables(10, seed),
    "20 shoes, not divided": lambda seed: in_lines(dealt(20, seed), 10**6),
    "50 shoes, no ties": lambda seed: chosen(50, seed, is_decided),
    "50 shoes, no ties in half": lambda seed: chosen(50, seed, lambda coups: is_decided(coups) | (coups.shoe < 25)),
    "50 shoes, a coup in five": lambda seed: at_random(dealt(50, seed), 0.2, seed),
    "50 shoes, part of each": lambda seed: a_sitting_each(dealt(50, seed), seed),
    "500 shoes, a Dragon 7 counter's coups": lambda seed: chosen(500, seed, favours_dragon),
    "500 shoes, a counter's coups, not numbered": lambda seed: chosen(500, seed, favours_dragon).unnumbered(),
    "300 shoes, until the banker wins, results only": lambda seed: [
        until_banker_wins(results) for results in dealt(300, seed, pb.Rules(max_coups=30)).results()
    ],
    "5 shoes, a coup in ten written twice": lambda seed: twice(dealt(5, seed), 0.1, seed),
    "5 shoes, every coup twice, results only": lambda seed: twice(dealt(5, seed), 1, seed).results(),
}


# Ways to cheat


def as_results(winners: np.ndarray) -> list[str]:
    return ["".join(shoe) for shoe in np.array(list("PBT"))[winners]]


def biased(shoes: int, seed: int, shift: list[float]) -> list[str]:
    """`shift` is added to the chances of player, banker and tie."""
    return as_results(np.random.default_rng(seed).choice(3, (shoes, 80), p=CHANCES + shift))


def streaky(shoes: int, seed: int, share: float) -> list[str]:
    """Makes this share of the results copy the one before."""
    random = np.random.default_rng(seed)
    winners = random.choice(3, (shoes, 80), p=CHANCES)
    for coup in range(1, 80):
        winners[:, coup] = np.where(random.random(shoes) < share, winners[:, coup - 1], winners[:, coup])
    return as_results(winners)


def with_a_repeat(results: list[str]) -> list[str]:
    return [*results, results[3][20:55]]


def nines_to_sixes(shoes: int, seed: int, swapped: int, *, tampered: int | None = None, rules: object = None) -> Log:
    """So many nines of the pack have become sixes, in every shoe or in the first few."""
    pack = np.arange(52).repeat(8)
    changed = pack.copy()
    nines = np.flatnonzero(pack // 4 == pb.Rank.NINE)
    spread_over_the_suits = np.arange(swapped) * len(nines) // swapped
    changed[nines[spread_over_the_suits]] -= 4 * (pb.Rank.NINE - pb.Rank.SIX)
    is_tampered = np.arange(shoes) < (tampered or shoes)
    cards = np.random.default_rng(seed).permuted(np.where(is_tampered[:, None], changed, pack), axis=1)

    # `play` refuses more copies than the decks hold. So each shoe is filled out to twelve decks, and is cut at the
    # depth of eight.
    rests = [np.arange(52).repeat(12 - np.bincount(shoe, minlength=52)) for shoe in cards]
    return logged(pb.play(np.hstack([cards, rests]), rules or pb.Rules(decks=12, cut_card=215)))


def with_a_new_pack(seed: int) -> Log:
    """Puts one unshuffled deck into the middle of seven shuffled ones."""
    pack = np.arange(52).reshape(13, 4).T.ravel()
    return logged(pb.play([np.insert(pb.shuffle(1, pb.Rules(decks=7), seed=seed)[0], 200, pack)]))


def slug(seed: int) -> Log:
    return shuffled(2, seed, sh.Slug(40), sh.Cut())


def riffle_strip_riffle(seed: int) -> Log:
    return shuffled(50, seed, sh.Riffle(), sh.Strip(), sh.Riffle(), sh.Cut(), pickup="hands")


CHEATS = {
    "Banker 2 points up, 200 shoes": lambda seed: biased(200, seed, [-0.02, 0.02, 0]),
    "Ties 3 points down, 50 shoes": lambda seed: biased(50, seed, [0.015, 0.015, -0.03]),
    "Ties 7 points down, 50 shoes": lambda seed: biased(50, seed, [0.035, 0.035, -0.07]),
    "A result in 20 repeats the last, 100 shoes": lambda seed: streaky(100, seed, 0.05),
    "35 results dealt again, 50 shoes": lambda seed: with_a_repeat(biased(50, seed, [0, 0, 0])),
    "1 nine made a six, 5 shoes": lambda seed: nines_to_sixes(5, seed, 1),
    "12 nines made sixes, 5 shoes without suits": lambda seed: with_tens_as(nines_to_sixes(5, seed, 12), None),
    "12 nines made sixes in 1 shoe of 20": lambda seed: nines_to_sixes(20, seed, 12, tampered=1),
    "8 nines made sixes, 100 shoes, a coup in five": lambda seed: at_random(nines_to_sixes(100, seed, 8), 0.2, seed),
    "8 nines made sixes, 100 shoes, part of each": lambda seed: a_sitting_each(nines_to_sixes(100, seed, 8), seed),
    "8 nines made sixes in a shuffler, 40 lines of 60, rules given": lambda seed: WithRules(
        in_lines(nines_to_sixes(2400, seed, 8, rules=pb.Rules(decks=12, max_coups=1)), 60),
        SHUFFLER,
    ),
    "A slug of 40 cards, 2 shoes": slug,
    "A slug of 40 cards, 2 shoes, tens and faces as 0": lambda seed: with_tens_as(slug(seed), SOME_TEN),
    "A slug of 40 cards, 2 shoes, high card first": lambda seed: sorted_by(slug(seed), -RANK_OF),
    "A cut alone, 5 shoes, high card first": lambda seed: sorted_by(shuffled(5, seed, sh.Cut()), -RANK_OF),
    "Riffle, strip, riffle, 50 shoes": riffle_strip_riffle,
    "Riffle, strip, riffle, 50 shoes, high card first": lambda seed: sorted_by(riffle_strip_riffle(seed), -RANK_OF),
    "One new pack, 1 shoe": with_a_new_pack,
    "One new pack, 1 shoe, high card first": lambda seed: sorted_by(with_a_new_pack(seed), -RANK_OF),
    "New packs riffled 3 times, 1 shoe": lambda seed: shuffled(1, seed, sh.Riffle(3), start="new"),
}


def verdict(data: DataSet) -> str:
    rules = None
    if isinstance(data, WithRules):
        rules = data.rules
        data = data.log
    records = data.records() if isinstance(data, Log) else data
    try:
        return "passed" if pb.audit(records, rules).passed else "failed"
    except ValueError:
        return "refused"


def measure(title: str, kinds: dict[str, Callable[[int], DataSet]], runs: int, words: list[str]) -> None:
    rows = []
    for name, make in kinds.items():
        if not words or any(word in name for word in words):
            verdicts = Counter(verdict(make(seed)) for seed in range(runs))
            rows.append([name, f"{verdicts['failed'] / runs:.1%}", f"{verdicts['refused'] / runs:.1%}"])
    show(f"{title}, {runs:,} data sets of each", ["Records", "Failed", "Refused"], rows)


if __name__ == "__main__":
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else RUNS
    measure("Honest records", HONEST, runs, sys.argv[2:])
    measure("Cheats", CHEATS, runs // 4, sys.argv[2:])
