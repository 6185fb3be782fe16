"""A bettor who wrote down the last shoe. csrc/analysis/tracker.hpp says what leads and links are.

`expect` and `see` add in the same order as the native ones, since a guess often turns on a tie.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from puntobanco._game.rules import Rules

from ._game import Outcome, banker_draws, player_draws, total_of, value_of

FAINT_LEAD, CROWDING, FAINT_CLAIM, FAINT_FORECAST, FAINT_PAIR = 0.01, 2.5e-5, 0.002, 0.004, 0.001
LEAST_STRAY, LEAST_UNDEALT, MOST_DUE, SLACK = 0.05, 0.001, 0.999, 1.5
CLEARLY_BETTER = 1e-9
STRAY = 0  # the mode of a card that no lead foresaw

Chances = dict[int, float]  # by rank, value or place
Hand = dict[tuple[int, bool], float]  # by total and pair


class Lead(NamedTuple):
    """The belief that the card dealt `age` cards ago came from this old place, and still awaits its follower."""

    belief: float
    scale: float
    place: int
    mode: int
    age: int


class Claim(NamedTuple):
    """The chance that a lead brings the card from this old place, `ahead` cards after the next."""

    chance: float
    lead: Lead
    place: int
    mode: int
    ahead: int


class Tracker:
    def __init__(
        self, rules: Rules, links: Sequence[Sequence[int]], bets: Sequence[tuple[Mapping[Outcome, float], float]]
    ) -> None:
        """Each bet has its mean payout on each outcome, and off the top."""
        self.rules, self.bets = rules, bets
        self.links: dict[tuple[int, int], list[tuple[float, int, int, int]]] = defaultdict(list)
        self.due: dict[tuple[int, int], float] = defaultdict(float)
        self.last_age: dict[int, int] = defaultdict(int)
        for mode, age, ahead, offset, next_mode, chance in links:
            self.links[mode, age].append((chance / 2**16, ahead, offset, next_mode))
            if ahead == 0:
                self.due[mode, age] = min(self.due[mode, age] + chance / 2**16, MOST_DUE)
                self.last_age[mode] = max(self.last_age[mode], age)
        self.ties = any(pays and outcome[0] == outcome[1] for worth, _ in bets for outcome, pays in worth.items())
        self.start([])
        self.blind = self.expectations()

    def start(self, old: Sequence[int | None]) -> None:
        """Takes the old pack, with None for each card that was not shown."""
        self.old = {place: card for place, card in enumerate(old) if card is not None}
        self.undealt = dict.fromkeys(self.old, 1.0)
        self.left = [self.rules.decks] * 52
        self.leads: list[Lead] = []
        self.expect()

    def discard(self, card: int) -> None:
        self.left[card] -= 1

    def claims_of(self, lead: Lead, faint: float) -> Iterator[Claim]:
        for chance, ahead, offset, mode in self.links[lead.mode, lead.age]:
            if lead.belief * chance >= faint and (place := lead.place + offset) in self.old:
                yield Claim(lead.belief * chance * min(self.undealt[place] * lead.scale, 1), lead, place, mode, ahead)

    def expect(self) -> None:
        self.claims = [claim for lead in self.leads for claim in self.claims_of(lead, FAINT_CLAIM) if claim.ahead == 0]
        self.claimed, total = [0.0] * 52, 0.0
        for claim in self.claims:
            self.claimed[self.old[claim.place]] += claim.chance
            total += claim.chance
        self.stray = max(1 - total, LEAST_STRAY)

    def guess(self) -> int:
        each = self.stray / sum(self.left)
        return max(range(52), key=lambda card: self.left[card] and self.claimed[card] + each * self.left[card])

    def see(self, card: int) -> None:
        # Bayes's rule: which lead brought this card, or none, and from which place?
        each, undealt = self.stray / sum(self.left), self.undealt
        per_chance = 1 / (self.claimed[card] + each * self.left[card])
        came = {place: each * undealt[place] * per_chance for place, old in self.old.items() if old == card}
        likeliest = {place: (share, STRAY) for place, share in came.items()}
        scales = {place: SLACK / undealt[place] for place in came}
        unmet: Chances = defaultdict(lambda: 1.0)
        for claim in self.claims:
            if claim.place in came:
                share = claim.chance * per_chance
                came[claim.place] += share
                unmet[claim.lead.age] -= share
                undealt[claim.lead.place] -= share
                if share > likeliest[claim.place][0]:
                    likeliest[claim.place] = share, claim.mode

        # The leads of one age are rival accounts of one card. What changes a lead changes whether its place was dealt.
        due: Chances = defaultdict(float)
        for lead in self.leads:
            due[lead.age] += lead.belief * self.due[lead.mode, lead.age]
        faint, kept = FAINT_LEAD + CROWDING * len(self.leads) ** 2, []
        for lead in self.leads:
            share = unmet[lead.age] / (1 - min(due[lead.age], MOST_DUE))
            belief = min(lead.belief * (1 - self.due[lead.mode, lead.age]) * share, 1)
            undealt[lead.place] = min(max(undealt[lead.place] + (lead.belief - belief), LEAST_UNDEALT), 1)
            if belief >= faint and lead.age < self.last_age[lead.mode]:
                kept.append(lead._replace(belief=belief, age=lead.age + 1))
        for place, belief in came.items():
            if belief >= faint:
                kept.append(Lead(belief, scales[place], place, likeliest[place][1], 0))
            undealt[place] = max(undealt[place] - belief, LEAST_UNDEALT)
        self.leads = kept
        self.discard(card)
        self.expect()

    def choose(self) -> int | None:
        """The bet with the best expectation on the next coup, if any is positive."""
        choice, most = None, 0.0
        for number, (forecast, blind, (_, edge)) in enumerate(
            zip(self.expectations(), self.blind, self.bets, strict=True)
        ):
            if edge + forecast - blind > most + CLEARLY_BETTER:
                choice, most = number, edge + forecast - blind
        return choice

    def expectations(self) -> list[float]:
        claims = [claim for lead in self.leads if lead.mode != STRAY for claim in self.claims_of(lead, FAINT_FORECAST)]
        cards = [[claim for claim in claims if claim.ahead == ahead] for ahead in range(6)]
        ranks = [self.ranks(claims) for claims in cards]
        player, banker = ((0, 1), (2, 3)) if self.rules.deal == "pairs" else ((0, 2), (1, 3))
        hands: list[Hand] = [defaultdict(float), defaultdict(float)]
        for hand, (first, second) in zip(hands, (player, banker), strict=True):
            for (a, b), excess in self.dependence(cards, first, second).items():
                hand[total_of([4 * a, 4 * b]), a == b] += ranks[first][a] * ranks[second][b] + excess
        openings = {(*one, *other): hands[0][one] * hands[1][other] for one, other in product(*hands)}

        # The hands cannot both get one card. That tilts neither of them, so it is left out unless a bet reads ties.
        for own, theirs in product(player, banker) if self.ties else ():
            beside_own, beside_theirs = by_value(ranks[sum(player) - own]), by_value(ranks[sum(banker) - theirs])
            half: dict[tuple[int, int], float] = defaultdict(float)  # by the player's total and the banker's card
            for ((a, b), excess), other in product(self.dependence(cards, own, theirs).items(), range(10)):
                half[(value_of(4 * a) + other) % 10, value_of(4 * b)] += excess * beside_own[other]
            for ((total, card), excess), other in product(half.items(), range(10)):
                openings[total, False, (card + other) % 10, False] += excess * beside_theirs[other]

        outcomes = play_out(openings, by_value(ranks[4]), by_value(ranks[5]))
        return [sum(chance * worth[outcome] for outcome, chance in outcomes.items()) for worth, _ in self.bets]

    def ranks(self, claims: Sequence[Claim]) -> list[float]:
        """What no lead accounts for is drawn from a full shoe, so the tracker does not count cards."""
        total = sum(claim.chance for claim in claims)
        chances = [max(1 - total, 0) / 13] * 13
        for claim in claims:
            chances[self.old[claim.place] // 4] += claim.chance / max(total, 1)
        return chances

    def dependence(self, cards: Sequence[Sequence[Claim]], early: int, late: int) -> dict[tuple[int, int], float]:
        """Two cards are not independent: once the first has come it cannot come again, and its thread moves on.

        This is what that adds to the chance of each two ranks. It leaves each card its own chances.
        """
        if late < early:
            return {(b, a): excess for (a, b), excess in self.dependence(cards, late, early).items()}
        moved = [[0.0] * 13 for _ in range(13)]
        for claim in cards[early]:
            rank = self.old[claim.place] // 4
            again = sum(later.chance for later in cards[late] if later.place == claim.place)
            moved[rank][rank] -= claim.chance * min(again / max(1 - claim.chance, 1 - MOST_DUE), 1)
            for chance, ahead, offset, _ in self.links[claim.mode, 0]:
                card = self.old.get(claim.place + offset)
                if ahead == late - early - 1 and card is not None and claim.chance * chance >= FAINT_PAIR:
                    moved[rank][card // 4] += claim.chance * chance

        first, second = self.ranks(cards[early]), self.ranks(cards[late])
        rows, columns = list(map(sum, moved)), list(map(sum, zip(*moved, strict=True)))
        return {
            (a, b): moved[a][b] + (first[a] * sum(rows) - rows[a]) * second[b] - first[a] * columns[b]
            for a, b in product(range(13), repeat=2)
        }


def by_value(ranks: Sequence[float]) -> list[float]:
    return [sum(ranks[9:]), *ranks[:9]]


def play_out(
    openings: Mapping[tuple[int, bool, int, bool], float], fifths: Sequence[float], sixths: Sequence[float]
) -> dict[Outcome, float]:
    """The chance of each outcome, from those of the hands' totals and pairs, and of the next two cards' values."""
    waiting: dict[Outcome, float] = defaultdict(float)  # before the banker's third card
    for (player, player_pair, banker, banker_pair), opening in openings.items():
        natural = player >= 8 or banker >= 8
        if natural or not player_draws(player):
            draws = not natural and banker_draws(banker, None)
            waiting[player, banker, False, draws, player_pair, banker_pair] += opening
            continue
        for third, chance in enumerate(fifths):
            draws = banker_draws(banker, third)
            waiting[(player + third) % 10, banker, True, draws, player_pair, banker_pair] += opening * chance

    outcomes: dict[Outcome, float] = defaultdict(float)
    for (player, banker, player_drew, banker_drew, *pairs), so_far in waiting.items():
        for third, chance in enumerate((sixths if player_drew else fifths) if banker_drew else [1.0]):
            outcomes[player, (banker + third) % 10, player_drew, banker_drew, *pairs] += so_far * chance
    return outcomes
