"""The coup and the shoe, as a croupier deals them. A card is 4 * rank + suit, and rank 0 is the ace."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from puntobanco._game.procedure import LONGEST_CHAIN
from puntobanco._game.rules import Rules
from puntobanco._support.public import without_constructor

from ._shuffles import perform, wash
from ._stream import FOR_BASKET, FOR_STEPS, cards_behind, cards_of, words_for

# The player's total, the banker's, whether each drew, and whether each has a pair: an index into a tally.
Outcome = tuple[int, ...]


def index_of(card: int) -> int:
    """The number that a card stands for in a burn: ace to nine are 1 to 9, and tens and faces are 10."""
    return min(card // 4 + 1, 10)


def value_of(card: int) -> int:
    return index_of(card) % 10


def total_of(hand: Iterable[int]) -> int:
    return sum(map(value_of, hand)) % 10


def is_natural(total: int) -> bool:
    """Whether a two-card `total` ends the coup, so that neither hand draws."""
    return total >= 8


def player_draws(total: int) -> bool:
    """The player's third-card rule: whether the player draws on a two-card `total`, when neither hand is a natural.

    >>> import puntobanco as pb
    >>> pb.reference.player_draws(5), pb.reference.player_draws(6)
    (True, False)
    """
    return total <= 5


def banker_draws(total: int, player_third: int | None) -> bool:
    """The banker's third-card rule: whether the banker draws on a two-card `total`, when neither hand is a natural.

    `player_third` is the value of the player's third card, or None if the player stood.

    >>> import puntobanco as pb
    >>> pb.reference.banker_draws(3, 8), pb.reference.banker_draws(3, None)
    (False, True)
    """
    if player_third is None:
        return total <= 5
    if total <= 2:
        return True
    if total == 3:
        return player_third != 8
    if total == 4:
        return 2 <= player_third <= 7
    if total == 5:
        return 4 <= player_third <= 7
    if total == 6:
        return 6 <= player_third <= 7
    return False


@without_constructor
class Coup(NamedTuple):
    """One coup (round), as `play_coup` returns it.

    Attributes:
        player, banker: The codes of each hand's two or three cards.
        start: The position in the shoe of the coup's first card, counted from 0.

    >>> import puntobanco as pb
    >>> coup = pb.reference.play_coup([48, 28, 44, 24])
    >>> coup.player, coup.banker, coup.result, coup.outcome
    ((48, 28), (44, 24), 'P', (8, 7, False, False, False, False))
    """

    player: tuple[int, ...]
    banker: tuple[int, ...]
    start: int = 0

    @property
    def outcome(self) -> Outcome:
        """The coup's index in a tally: the two totals, whether each hand drew, and whether each hand has a pair.

        The player comes before the banker in each of the three.
        """
        player_drew = len(self.player) == 3
        banker_drew = len(self.banker) == 3
        totals = total_of(self.player), total_of(self.banker)
        return *totals, player_drew, banker_drew, _has_a_pair(self.player), _has_a_pair(self.banker)

    @property
    def result(self) -> str:
        """The winner: "P" for the player, "B" for the banker or "T" for a tie."""
        return result_of(self.outcome)


def _has_a_pair(hand: tuple[int, ...]) -> bool:
    return hand[0] // 4 == hand[1] // 4


def result_of(outcome: Outcome) -> str:
    """Who wins: "P", "B" or "T"."""
    player_total, banker_total = outcome[:2]
    if player_total > banker_total:
        return "P"
    if banker_total > player_total:
        return "B"
    return "T"


def play_coup(cards: Iterable[int], deal: str = "pairs", start: int = 0) -> Coup:
    """Plays one `Coup`, taking as many of the `cards` as it needs. Raises StopIteration if they run out.

    `deal` is the dealing order, "pairs" or "alternate". `start` is the first card's position in its shoe.

    >>> import puntobanco as pb
    >>> pb.reference.play_coup([48, 28, 44, 24, 0, 0], deal="alternate")
    Coup(player=(48, 44, 0), banker=(28, 24), start=0)
    """
    shoe = iter(cards)
    first, second, third, fourth = next(shoe), next(shoe), next(shoe), next(shoe)
    if deal == "pairs":
        player, banker = [first, second], [third, fourth]
    else:
        player, banker = [first, third], [second, fourth]

    player_total, banker_total = total_of(player), total_of(banker)
    if not is_natural(player_total) and not is_natural(banker_total):
        player_third = None
        if player_draws(player_total):
            player.append(next(shoe))
            player_third = value_of(player[2])
        if banker_draws(banker_total, player_third):
            banker.append(next(shoe))
    return Coup(tuple(player), tuple(banker), start)


def _burn(rules: Rules, shoe: Iterator[int]) -> int:
    """Takes the burn off the top of the shoe, and returns how many cards that was."""
    if isinstance(rules.burn, int):
        turned_up = 0
        face_down = rules.burn
    else:
        turned_up = 1
        face_down = index_of(next(shoe))
    for _ in range(face_down):
        next(shoe)
    return turned_up + face_down


def play_shoe(rules: Rules, cards: Iterable[int], behind: int) -> Iterator[Coup]:
    """Plays one shoe of `cards` under the `rules`: burns, and then yields each `Coup` until the shoe ends.

    `behind` is the number of cards behind the cut card.

    >>> import puntobanco as pb
    >>> len(list(pb.reference.play_shoe(pb.Rules(), pb.reference.shuffled(8, 1, 0), behind=7)))
    82
    """
    shoe = iter(cards)
    dealt = _burn(rules, shoe)
    in_front = 52 * rules.decks - behind
    announced_last = False
    for number in count(1):
        cut_card_first = dealt == in_front
        if cut_card_first and rules.last_coup == "stop":
            return
        coup = play_coup(shoe, rules.deal, dealt)
        yield coup
        dealt += len(coup.player) + len(coup.banker)

        if announced_last or number == rules.max_coups:
            return
        if dealt > in_front:  # the cut card came out in this coup
            if rules.last_coup in ("finish", "stop") or (rules.last_coup == "one_more" and cut_card_first):
                return
            announced_last = True


def gathered(rules: Rules, cards: list[int], seed: int, shoe: int, turn: int = 0) -> list[int]:
    """A shoe that has been played, as its procedure picks it up: the cards' positions in it, from the top down."""
    assert rules.shuffle
    coups = list(play_shoe(rules, cards, cards_behind(rules, seed, shoe, turn)))
    used = list(range(coups[0].start))  # the burn
    for coup in coups:
        if rules.shuffle.pickup == "hands":
            used += _positions_by_hand(coup, rules.deal)
        else:
            used += range(coup.start, coup.start + len(coup.player) + len(coup.banker))
    if rules.shuffle.pickup == "basket":
        used = wash(used, words_for(seed, shoe, FOR_BASKET, turn))
    undealt = list(range(len(used), len(cards)))
    return used + undealt


def _positions_by_hand(coup: Coup, deal: str) -> list[int]:
    """The positions in the shoe of the player's cards, and then of the banker's."""
    positions = count(coup.start)
    first, second, third, fourth = next(positions), next(positions), next(positions), next(positions)
    if deal == "pairs":
        player, banker = [first, second], [third, fourth]
    else:
        player, banker = [first, third], [second, fourth]
    if len(coup.player) == 3:
        player.append(next(positions))
    if len(coup.banker) == 3:
        banker.append(next(positions))
    return player + banker


@lru_cache(LONGEST_CHAIN)
def _shuffled_and_gathered(rules: Rules, pack: bytes, seed: int, shoe: int, turn: int) -> tuple[bytes, bytes]:
    """The shoe that the procedure makes of a pack, and the pack that is picked up once that shoe has been played.

    It is cached because each shoe of a chain goes through all those before it.
    """
    assert rules.shuffle
    cards = perform(rules.shuffle.steps, list(pack), words_for(seed, shoe, FOR_STEPS, turn))
    next_pack = [cards[position] for position in gathered(rules, cards, seed, shoe, turn)]
    return bytes(cards), bytes(next_pack)


def _chain_up_to(shoe: int, turn: int, change_every: int) -> list[tuple[int, int]]:
    """The (shoe, turn) of every shoe since the last change of cards, ending with this one.

    A trial's shoe follows its turn before, and turn 0 follows the shoe with the number before.
    """
    chain = [(shoe, turn)]
    while (shoe + turn) % change_every != 0:
        if turn > 0:
            turn -= 1
        else:
            shoe -= 1
        chain.append((shoe, turn))
    return chain[::-1]


def shoe_of(rules: Rules, seed: int, shoe: int, turn: int = 0) -> Iterator[int]:
    """One shoe of a seed, in dealing order, under a perfect shuffle or under the rules' procedure."""
    if rules.shuffle is None:
        return cards_of(rules.decks, seed, shoe, turn)
    chain = _chain_up_to(shoe, turn, rules.shuffle.change_every)
    if rules.shuffle.start == "washed":
        first_shoe, first_turn = chain[0]
        pack = bytes(cards_of(rules.decks, seed, first_shoe, first_turn))
    else:
        new_deck = bytes(4 * rank + suit for suit in range(4) for rank in range(13))
        pack = new_deck * rules.decks
    for each_shoe, each_turn in chain:
        cards, pack = _shuffled_and_gathered(rules, pack, seed, each_shoe, each_turn)
    return iter(cards)


def deal(rules: Rules, seed: int, shoe: int, turn: int = 0) -> Iterator[Coup]:
    """Shuffles shoe number `shoe` of a `seed`, and yields each `Coup` that it gives under the `rules`.

    `turn` has the same meaning as in `shuffled`.

    >>> import puntobanco as pb
    >>> next(pb.reference.deal(pb.Rules(), seed=1, shoe=0))
    Coup(player=(23, 37), banker=(32, 33), start=11)
    """
    return play_shoe(rules, shoe_of(rules, seed, shoe, turn), cards_behind(rules, seed, shoe, turn))


def tally(rules: Rules, seed: int, shoes: Iterable[int]) -> Counter[Outcome]:
    """Deals shoes of a `seed` under the `rules`, and returns a Counter of how often each `Coup.outcome` occurred.

    `shoes` holds the numbers of the shoes to deal, such as `range(10)`.

    >>> import puntobanco as pb
    >>> pb.reference.tally(pb.Rules(), seed=1, shoes=range(10)).total()
    814
    """
    return Counter(coup.outcome for shoe in shoes for coup in deal(rules, seed, shoe))
