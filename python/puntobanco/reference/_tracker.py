"""The twin of the shuffle tracker: a bettor who wrote down the last shoe.

csrc/analysis/tracker.hpp says what links, leads and claims are. `predict_next_card` and `see` add in the same order as
the native ones, since a guess often turns on a tie between two cards.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from puntobanco._game.rules import Rules

from ._game import Outcome, banker_draws, is_natural, player_draws, result_of, total_of, value_of

# Leads and claims that are weaker than these are dropped. The more leads there are, the stronger each must be.
WEAKEST_LEAD = 0.01
CROWDING = 2.5e-5
WEAKEST_CLAIM_ON_A_CARD = 0.002
WEAKEST_CLAIM_ON_A_COUP = 0.004
WEAKEST_FOLLOWER = 0.001

# These keep the tracker from being sure of what it has only estimated.
MIN_UNCLAIMED = 0.05
MIN_UNDEALT = 0.001
MAX_DUE = 0.999
SLACK = 1.5  # A place that is two thirds as likely to be undealt as a lead's own place still counts in full.

CLEARLY_BETTER = 1e-9  # so that rounding never decides between two bets
STRAY = 0  # the mode of a card that no lead foresaw


class Target(NamedTuple):
    """Where a link points: with this chance, the card so far `ahead` comes from `offset` places further on."""

    chance: float
    ahead: int
    offset: int
    mode: int


class Lead(NamedTuple):
    """The belief that the card dealt `age` cards ago came from this old place, and still awaits its follower."""

    belief: float
    scale: float  # A predicted place's chance of being undealt is multiplied by this: see `SLACK`.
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


@dataclass
class Origin:
    """One old place that the card just seen may have come from."""

    chance: float
    largest_share: float  # of any one explanation, which decides the mode
    scale: float
    mode: int


class Opening(NamedTuple):
    """What the tableau and the bets read of the first four cards."""

    player_total: int
    player_pair: bool
    banker_total: int
    banker_pair: bool


ClaimsByCard = Sequence[Sequence[Claim]]  # on each of the next six cards


class Tracker:
    def __init__(
        self, rules: Rules, links: Sequence[Sequence[int]], bets: Sequence[tuple[Mapping[Outcome, float], float]]
    ) -> None:
        """Each bet is a pair: its mean payout on each outcome, and its mean payout off the top of a shoe."""
        self.rules = rules
        self.bets = bets

        # The first two are by a lead's mode and age.
        self.links: dict[tuple[int, int], list[Target]] = defaultdict(list)
        self.due: dict[tuple[int, int], float] = defaultdict(float)  # the chance that the next card ends the wait
        self.greatest_age: dict[int, int] = defaultdict(int)  # by mode
        for mode, age, ahead, offset, next_mode, in_65536ths in links:
            chance = in_65536ths / 2**16
            self.links[mode, age].append(Target(chance, ahead, offset, next_mode))
            if ahead == 0:
                self.due[mode, age] = min(self.due[mode, age] + chance, MAX_DUE)
                self.greatest_age[mode] = max(self.greatest_age[mode], age)

        self.ties_matter = any(pays_on_a_tie(payouts) for payouts, _ in bets)
        self.start([])
        # A forecast draws as from an endless shoe, and so is slightly off even with no leads. `choose` removes that
        # error, by taking these away and adding each bet's exact edge.
        self.blind_expectations = self.expectations()

    def start(self, old: Sequence[int | None]) -> None:
        """Starts a shoe. It takes the old pack in order, with None for each card that was not shown."""
        self.old = {place: card for place, card in enumerate(old) if card is not None}
        self.undealt = dict.fromkeys(self.old, 1.0)
        self.left = [self.rules.decks] * 52
        self.leads: list[Lead] = []
        self.predict_next_card()

    def discard(self, card: int) -> None:
        self.left[card] -= 1

    def claims_of(self, lead: Lead, weakest: float) -> Iterator[Claim]:
        for target in self.links[lead.mode, lead.age]:
            place = lead.place + target.offset
            if lead.belief * target.chance >= weakest and place in self.old:
                chance = lead.belief * target.chance * min(self.undealt[place] * lead.scale, 1)
                yield Claim(chance, lead, place, target.mode, target.ahead)

    def predict_next_card(self) -> None:
        self.claims: list[Claim] = []
        for lead in self.leads:
            self.claims += [claim for claim in self.claims_of(lead, WEAKEST_CLAIM_ON_A_CARD) if claim.ahead == 0]
        self.claimed = [0.0] * 52
        total = 0.0
        for claim in self.claims:
            self.claimed[self.old[claim.place]] += claim.chance
            total += claim.chance
        self.unclaimed = max(1 - total, MIN_UNCLAIMED)

    def guess(self) -> int:
        """The card that is most likely to come next."""
        each_copy = self.unclaimed / sum(self.left)

        def chance_of(card: int) -> float:
            return self.claimed[card] + each_copy * self.left[card] if self.left[card] else 0

        return max(range(52), key=chance_of)

    def see(self, card: int) -> None:
        """Notes the next card of a coup."""
        origins, unexplained = self.find_origins(card)
        weakest_kept = WEAKEST_LEAD + CROWDING * len(self.leads) ** 2
        self.age_leads(unexplained, weakest_kept)
        for place, origin in origins.items():
            if origin.chance >= weakest_kept:
                self.leads.append(Lead(origin.chance, origin.scale, place, origin.mode, age=0))
            self.undealt[place] = max(self.undealt[place] - origin.chance, MIN_UNDEALT)
        self.discard(card)
        self.predict_next_card()

    def find_origins(self, card: int) -> tuple[dict[int, Origin], dict[int, float]]:
        """Applies Bayes's rule to a card that has just come: which lead brought it, if any, and from which place?

        It returns an origin for each place that held such a card and, by age, the chance that no lead so old did.
        """
        each_copy = self.unclaimed / sum(self.left)
        normaliser = 1 / (self.claimed[card] + each_copy * self.left[card])
        origins = {}
        for place, old_card in self.old.items():
            if old_card == card:
                by_chance = each_copy * self.undealt[place] * normaliser
                origins[place] = Origin(by_chance, by_chance, SLACK / self.undealt[place], STRAY)

        unexplained: dict[int, float] = defaultdict(lambda: 1.0)
        for claim in self.claims:
            if claim.place not in origins:
                continue
            origin = origins[claim.place]
            share = claim.chance * normaliser
            origin.chance += share
            unexplained[claim.lead.age] -= share
            self.undealt[claim.lead.place] -= share
            if share > origin.largest_share:
                origin.largest_share = share
                origin.mode = claim.mode
        return origins, unexplained

    def age_leads(self, unexplained: Mapping[int, float], weakest_kept: float) -> None:
        """Makes each lead one card older, and drops those that have faded.

        The leads of one age are rival explanations of one earlier card, so they are rescaled together. A lead that
        weakens makes its own place likelier to be undealt.
        """
        due_by_age: dict[int, float] = defaultdict(float)
        for lead in self.leads:
            due_by_age[lead.age] += lead.belief * self.due[lead.mode, lead.age]
        kept = []
        for lead in self.leads:
            rescaling = unexplained[lead.age] / (1 - min(due_by_age[lead.age], MAX_DUE))
            belief = min(lead.belief * (1 - self.due[lead.mode, lead.age]) * rescaling, 1)
            self.undealt[lead.place] = min(max(self.undealt[lead.place] + (lead.belief - belief), MIN_UNDEALT), 1)
            if belief >= weakest_kept and lead.age < self.greatest_age[lead.mode]:
                kept.append(lead._replace(belief=belief, age=lead.age + 1))
        self.leads = kept

    def choose(self) -> int | None:
        """The number of the bet with the best expectation on the next coup, if any is positive."""
        choice = None
        best = 0.0
        for number, forecast in enumerate(self.expectations()):
            _, edge = self.bets[number]
            expectation = edge + forecast - self.blind_expectations[number]
            if expectation > best + CLEARLY_BETTER:
                choice = number
                best = expectation
        return choice

    def expectations(self) -> list[float]:
        """Each bet's mean payout on the next coup, by the forecast."""
        claims: list[list[Claim]] = [[] for _ in range(6)]
        for lead in self.leads:
            if lead.mode != STRAY:
                for claim in self.claims_of(lead, WEAKEST_CLAIM_ON_A_COUP):
                    claims[claim.ahead].append(claim)
        fifth = by_value(self.rank_chances(claims[4]))
        sixth = by_value(self.rank_chances(claims[5]))
        outcomes = play_third_cards(self.openings(claims), fifth, sixth)
        return [sum(chance * payouts[outcome] for outcome, chance in outcomes.items()) for payouts, _ in self.bets]

    def openings(self, claims: ClaimsByCard) -> dict[Opening, float]:
        if self.rules.deal == "pairs":
            players_cards, bankers_cards = (0, 1), (2, 3)
        else:
            players_cards, bankers_cards = (0, 2), (1, 3)
        players = self.hand_chances(claims, *players_cards)
        bankers = self.hand_chances(claims, *bankers_cards)
        openings = {
            Opening(*player, *banker): players[player] * bankers[banker] for player, banker in product(players, bankers)
        }
        if not self.ties_matter:
            return openings

        # The hands cannot both get the same card. That favours neither of them, but it makes ties rarer.
        for i, j in product((0, 1), repeat=2):
            players_other = by_value(self.rank_chances(claims[players_cards[1 - i]]))
            bankers_other = by_value(self.rank_chances(claims[bankers_cards[1 - j]]))
            half_done: dict[tuple[int, int], float] = defaultdict(float)  # by the player's total and the banker's card
            for (a, b), excess in self.dependence(claims, players_cards[i], bankers_cards[j]).items():
                for value, chance in enumerate(players_other):
                    half_done[(value_of(4 * a) + value) % 10, value_of(4 * b)] += excess * chance
            for (player, bankers_first), excess in half_done.items():
                for value, chance in enumerate(bankers_other):
                    openings[Opening(player, False, (bankers_first + value) % 10, False)] += excess * chance
        return openings

    def hand_chances(self, claims: ClaimsByCard, first: int, second: int) -> dict[tuple[int, bool], float]:
        """The chances of the hand whose cards are so far ahead, by its total and whether it is a pair."""
        firsts = self.rank_chances(claims[first])
        seconds = self.rank_chances(claims[second])
        chances: dict[tuple[int, bool], float] = defaultdict(float)
        for (a, b), excess in self.dependence(claims, first, second).items():
            chances[total_of([4 * a, 4 * b]), a == b] += firsts[a] * seconds[b] + excess
        return chances

    def rank_chances(self, claims: Sequence[Claim]) -> list[float]:
        """Of one card. What no lead accounts for is drawn as from a full shoe, so the tracker does not count cards."""
        total = sum(claim.chance for claim in claims)
        chances = [max(1 - total, 0) / 13] * 13
        for claim in claims:
            chances[self.old[claim.place] // 4] += claim.chance / max(total, 1)
        return chances

    def dependence(self, claims: ClaimsByCard, early: int, late: int) -> dict[tuple[int, int], float]:
        """What the dependence between two cards adds to the chance of each two ranks.

        Once the early card has come it cannot come again, and its thread moves on. Each card keeps its own chances.
        """
        if late < early:
            return {(b, a): excess for (a, b), excess in self.dependence(claims, late, early).items()}
        moved = [[0.0] * 13 for _ in range(13)]
        for claim in claims[early]:
            rank = self.old[claim.place] // 4
            comes_late = sum(later.chance for later in claims[late] if later.place == claim.place)
            moved[rank][rank] -= claim.chance * min(comes_late / max(1 - claim.chance, 1 - MAX_DUE), 1)
            for target in self.links[claim.mode, 0]:
                follower = self.old.get(claim.place + target.offset)
                chance = claim.chance * target.chance
                if target.ahead == late - early - 1 and follower is not None and chance >= WEAKEST_FOLLOWER:
                    moved[rank][follower // 4] += chance

        # What was moved would change each card's own chances. The other terms undo that, so that every row and every
        # column of the answer adds up to 0.
        first = self.rank_chances(claims[early])
        second = self.rank_chances(claims[late])
        row_sums = [sum(row) for row in moved]
        column_sums = [sum(column) for column in zip(*moved, strict=True)]
        return {
            (a, b): moved[a][b] + (first[a] * sum(row_sums) - row_sums[a]) * second[b] - first[a] * column_sums[b]
            for a, b in product(range(13), repeat=2)
        }


def pays_on_a_tie(payouts: Mapping[Outcome, float]) -> bool:
    return any(payout != 0 and result_of(outcome) == "T" for outcome, payout in payouts.items())


def by_value(rank_chances: Sequence[float]) -> list[float]:
    """The chances of the values 0 to 9. Tens and faces are worth 0."""
    return [sum(rank_chances[9:]), *rank_chances[:9]]


def play_third_cards(
    openings: Mapping[Opening, float], fifth: Sequence[float], sixth: Sequence[float]
) -> dict[Outcome, float]:
    """The chance of each outcome, from those of the openings and of the next two cards' values."""
    before_bankers_third: dict[Outcome, float] = defaultdict(float)
    for (player, player_pair, banker, banker_pair), opening in openings.items():
        if is_natural(player) or is_natural(banker):
            before_bankers_third[player, banker, False, False, player_pair, banker_pair] += opening
        elif not player_draws(player):
            before_bankers_third[player, banker, False, banker_draws(banker, None), player_pair, banker_pair] += opening
        else:
            for third, chance in enumerate(fifth):
                so_far = (player + third) % 10, banker, True, banker_draws(banker, third), player_pair, banker_pair
                before_bankers_third[so_far] += opening * chance

    outcomes: dict[Outcome, float] = defaultdict(float)
    for outcome, reached in before_bankers_third.items():
        player, banker, player_drew, banker_drew, *pairs = outcome
        if not banker_drew:
            outcomes[outcome] += reached
            continue
        for third, chance in enumerate(sixth if player_drew else fifth):
            outcomes[player, (banker + third) % 10, player_drew, banker_drew, *pairs] += reached * chance
    return outcomes
