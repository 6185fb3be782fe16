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
    """Ace to nine are 1 to 9; tens and faces are 10."""
    return min(card // 4 + 1, 10)


def value_of(card: int) -> int:
    return index_of(card) % 10


def total_of(hand: Iterable[int]) -> int:
    return sum(map(value_of, hand)) % 10


def player_draws(total: int) -> bool:
    """Whether the player draws on a two-card `total`, when neither hand is a natural.

    >>> import puntobanco as pb
    >>> pb.reference.player_draws(5), pb.reference.player_draws(6)
    (True, False)
    """
    return total <= 5


def banker_draws(total: int, player_third: int | None) -> bool:
    """Whether the banker draws on a two-card `total`, when neither hand is a natural.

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
    """The cards of the `player` and the `banker`, and as `start` the position in the shoe of the first one dealt.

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
        """The two totals, whether each hand drew, and whether each has a pair: an index into a tally."""
        player, banker, _ = self
        pairs = player[0] // 4 == player[1] // 4, banker[0] // 4 == banker[1] // 4
        return total_of(player), total_of(banker), len(player) == 3, len(banker) == 3, *pairs

    @property
    def result(self) -> str:
        """The winner: "P", "B" or "T"."""
        return result_of(self.outcome)


def result_of(outcome: Outcome) -> str:
    player, banker = outcome[:2]
    return "P" if player > banker else "B" if banker > player else "T"


def play_coup(cards: Iterable[int], deal: str = "pairs", start: int = 0) -> Coup:
    """The `Coup` that these `cards` make, with as many as it needs. It raises StopIteration if they run out.

    `deal` is "pairs" or "alternate", and `start` is the first card's position in its shoe.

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
    if player_total < 8 and banker_total < 8:
        player_third = None
        if player_draws(player_total):
            player.append(next(shoe))
            player_third = value_of(player[2])
        if banker_draws(banker_total, player_third):
            banker.append(next(shoe))
    return Coup(tuple(player), tuple(banker), start)


def play_shoe(rules: Rules, cards: Iterable[int], behind: int) -> Iterator[Coup]:
    """Burns, then yields each `Coup` of `cards` until the cut card, with `behind` cards behind it, ends the shoe.

    The `rules` say how.

    >>> import puntobanco as pb
    >>> len(list(pb.reference.play_shoe(pb.Rules(), pb.reference.shuffled(8, 1, 0), behind=7)))
    82
    """
    shoe = iter(cards)
    if isinstance(rules.burn, int):
        hidden = dealt = rules.burn
    else:
        hidden = index_of(next(shoe))
        dealt = hidden + 1
    for _ in range(hidden):
        next(shoe)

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
    used = list(range(coups[0].start))
    for player, banker, start in coups:
        places = list(range(start, start + len(player) + len(banker)))
        if rules.shuffle.pickup == "hands":
            first, second, third, fourth, *thirds = places
            if rules.deal == "alternate":
                second, third = third, second
            places = [first, second, *thirds[: len(player) - 2], third, fourth, *thirds[len(player) - 2 :]]
        used += places
    if rules.shuffle.pickup == "basket":
        used = wash(used, words_for(seed, shoe, FOR_BASKET, turn))
    return used + list(range(len(used), len(cards)))


@lru_cache(LONGEST_CHAIN)
def _shuffled_and_gathered(rules: Rules, pack: bytes, seed: int, shoe: int, turn: int) -> tuple[bytes, bytes]:
    assert rules.shuffle
    cards = perform(rules.shuffle.steps, list(pack), words_for(seed, shoe, FOR_STEPS, turn))
    return bytes(cards), bytes(cards[place] for place in gathered(rules, cards, seed, shoe, turn))


def shoe_of(rules: Rules, seed: int, shoe: int, turn: int = 0) -> Iterator[int]:
    """One shoe of a seed, in dealing order. Under a procedure, a trial's shoe follows its turn before; and turn 0
    follows the shoe with the number before."""
    if rules.shuffle is None:
        return cards_of(rules.decks, seed, shoe, turn)
    since_the_change = (shoe + turn) % rules.shuffle.change_every
    chain = [(shoe + min(at, 0), max(at, 0)) for at in range(turn - since_the_change, turn + 1)]
    if rules.shuffle.start == "washed":
        pack = bytes(cards_of(rules.decks, seed, *chain[0]))
    else:
        pack = bytes(4 * rank + suit for suit in range(4) for rank in range(13)) * rules.decks
    for each in chain:
        cards, pack = _shuffled_and_gathered(rules, pack, seed, *each)
    return iter(cards)


def deal(rules: Rules, seed: int, shoe: int, turn: int = 0) -> Iterator[Coup]:
    """Yields each `Coup` of the shoe numbered `shoe` of a `seed`, under `rules`. `turn` is as for `shuffled`.

    >>> import puntobanco as pb
    >>> next(pb.reference.deal(pb.Rules(), seed=1, shoe=0))
    Coup(player=(23, 37), banker=(32, 33), start=11)
    """
    return play_shoe(rules, shoe_of(rules, seed, shoe, turn), cards_behind(rules, seed, shoe, turn))


def tally(rules: Rules, seed: int, shoes: Iterable[int]) -> Counter[Outcome]:
    """A Counter of each `Coup.outcome`, over the numbers of some `shoes` of a `seed`, under `rules`.

    >>> import puntobanco as pb
    >>> pb.reference.tally(pb.Rules(), seed=1, shoes=range(10)).total()
    814
    """
    return Counter(coup.outcome for shoe in shoes for coup in deal(rules, seed, shoe))
