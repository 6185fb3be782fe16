"""Shuffled shoes and the coups in them, all in memory at once. stream.py deals more than would fit."""

import numpy as np

from puntobanco import _core
from puntobanco._game.cards import NO_CARD, RANK_OF, SUITLESS, CardsLike, card_name, parse_cards
from puntobanco._game.coups import Coup, Coups
from puntobanco._game.places import Places
from puntobanco._game.rules import Rules, RulesLike, as_rules, hand_places, most_coups
from puntobanco._support.arguments import shown, wrong_value
from puntobanco._support.arrays import Bytes, whole_numbers
from puntobanco._support.errors import BadValueError
from puntobanco._support.machine import check_fits

from .engines import Shoes, Workers
from .options import SeedLike, local_workers, plan_run

_BYTES_A_COUP = 8  # six cards and a cell
_COUPS_A_CHUNK = 2**17  # small enough for the columns to stay in the cache


def shuffle(
    shoes: int | float, rules: RulesLike = None, *, seed: SeedLike = None, first_shoe: int = 0, engine: str = "auto"
) -> Bytes:
    """Shuffles shoes, and returns each shoe's cards in dealing order.

    Args:
        shoes: The number of shoes.
        rules, seed, first_shoe, engine: As for `simulate`.

    Returns:
        A uint8 array of shape (shoes, 52 * decks). A card's code is 4 * rank + suit, where rank 0 is the ace.

    Raises:
        TypeError, ValueError: If an argument is wrong, or the cards would not fit in memory.

    >>> import puntobanco as pb
    >>> pb.shuffle(2, seed=1)[:, :4].tolist()
    [[46, 24, 38, 11], [34, 15, 33, 14]]
    """
    source = plan_run(shoes, rules, seed, first_shoe, engine=engine, least=0).shoes
    size = source.size * 52 * source.rules.decks
    check_fits(size, f"shoes={source.size}", "Shuffle fewer shoes at a time, and advance first_shoe.", argument="shoes")
    workers = local_workers(engine)
    return np.asarray(workers.backend.shuffle(source, workers))


def deal(
    shoes: int | float, rules: RulesLike = None, *, seed: SeedLike = None, first_shoe: int = 0, engine: str = "auto"
) -> Coups:
    """Deals shoes, and returns every coup (round) in order, as columns of NumPy arrays.

    These are the same coups that `simulate` counts for the same rules and seed.

    Args:
        shoes: The number of shoes.
        rules, seed, first_shoe, engine: As for `simulate`.

    Returns:
        A `Coups`, with one row for each coup.

    Raises:
        TypeError, ValueError: If an argument is wrong, or the coups would not fit in memory. `stream` has no such
            limit.

    >>> import puntobanco as pb
    >>> pb.deal(2, seed=1)[0]
    <Coup: player 6s 10d = 6, banker 9c 9d = 8, banker wins>
    """
    source = plan_run(shoes, rules, seed, first_shoe, engine=engine, least=0).shoes
    size = source.size * most_coups(source.rules) * _BYTES_A_COUP
    check_fits(size, f"shoes={source.size}", "Use puntobanco.stream, which deals in bounded memory.", argument="shoes")
    return coups_of(source, local_workers(engine))


def coups_of(shoes: Shoes, workers: Workers) -> Coups:
    """Has an engine deal the shoes. It reports no progress, since its callers count the shoes themselves."""
    dealt = workers.backend.deal(shoes, workers._replace(progress=None))
    top_card_is_shown = shoes.rules.burn == "first_card"
    turned = dealt["tops"] if top_card_is_shown else np.full(shoes.size, NO_CARD, np.uint8)
    places = Places(dealt["player"], dealt["banker"], dealt["lengths"], turned, dealt["burnt"])
    seed = shoes.seed if shoes.cards is None else None
    return Coups(shoes.rules, places.player, places.banker, dealt["cells"], shoes.first, seed, places)


def play(cards: object, rules: RulesLike = None, *, seed: SeedLike = None, first_shoe: int = 0) -> Coups:
    """Plays shoes whose cards you supply, and returns every coup (round) in order.

    Args:
        cards: Complete shoes, one in each row, as `shuffle` returns them. A single shoe may also be a flat list of
            card codes, or text such as "As 10h …".
        rules: A `Rules`, a preset's name, or None for Spain's.
        seed: The seed that places the cut card. It is needed only if the rules place the cut card at random.
        first_shoe: The number to give the first shoe.

    Returns:
        A `Coups`, with one row for each coup.

    Raises:
        TypeError, ValueError: If a row does not hold each card once for each deck, or if the cut card is random and
            there is no seed.

    >>> import puntobanco as pb
    >>> pb.play(pb.shuffle(2, seed=1))[0]
    <Coup: player 6s 10d = 6, banker 9c 9d = 8, banker wins>
    """
    rules = as_rules(rules)
    shoes = as_shoes(cards, rules)
    if seed is None and isinstance(rules.cut_card, tuple):
        raise BadValueError(
            f"cut_card={rules.cut_card} places the cut card at random, so the cards alone do not say where it is",
            argument="seed",
            remedy="Give a seed to place it, or rules with a fixed cut_card.",
        )
    source = plan_run(len(shoes), rules, seed, first_shoe, least=0).shoes
    return coups_of(source._replace(cards=shoes), local_workers())


def as_shoes(cards: object, rules: Rules) -> Bytes:
    """Checks that each row holds every card as often as there are decks. One shoe may be a flat list, or text."""
    if isinstance(cards, str):
        cards = parse_cards("cards", cards)
        if max(cards, default=0) >= SUITLESS:
            raise wrong_value("cards", "must give each card's suit, or they cannot be checked as a shoe")
    given = whole_numbers("cards", cards, 0, 51)
    if given.ndim not in (1, 2) or given.shape[-1] != 52 * rules.decks:
        raise wrong_value(
            "cards", f"must have the shape (shoes, {52 * rules.decks}) for decks={rules.decks}, not {given.shape}"
        )
    shoes = np.ascontiguousarray(np.atleast_2d(given), np.uint8)
    false_row = _core.first_false_shoe(rules.decks, shoes)  # It is past the last row if all are true.
    if false_row < len(shoes):
        copies = np.bincount(shoes[false_row], minlength=52)
        raise BadValueError(
            f"cards[{false_row}] is not a shoe of {rules.decks} decks: it has {copies.max()} copies of "
            f"{card_name(int(copies.argmax()))} and {copies.min()} of {card_name(int(copies.argmin()))}",
            argument="cards",
        )
    return shoes


def coup(cards: CardsLike, rules: RulesLike = None) -> Coup:
    """Plays one coup (round) from the cards that you supply, by the third-card rule. No cards are burnt first.

    Args:
        cards: The cards in dealing order, as text such as "As 10h K" or as a list of names or codes. Cards that the
            coup does not need are ignored.
        rules: A `Rules`, a preset's name, or None for Spain's. Spain's rules deal the player's two cards first.

    Returns:
        A `Coup`.

    Raises:
        TypeError, ValueError: If an entry is not a card, or the cards run out before the coup ends.

    >>> import puntobanco as pb
    >>> pb.coup("2 3 K 6 4")
    <Coup: player 2 3 4 = 9, banker K 6 = 6, player wins>
    """
    rules = as_rules(rules)
    codes = parse_cards("cards", cards)
    # The core wants six whole cards. Suits play no part in a coup, so it is given clubs, and aces to make up the six.
    stand_ins = [4 * int(RANK_OF[code]) for code in codes[:6]]
    stand_ins += [0] * (6 - len(stand_ins))
    player, banker, cell = _core.one_coup(stand_ins, rules.deal == "alternate")
    player_places, banker_places = hand_places(rules, player[2] != NO_CARD, banker[2] != NO_CARD)
    if len(codes) < len(player_places) + len(banker_places):
        raise BadValueError(
            f"cards={shown(cards)} runs out before the coup ends: it needs more than {len(codes)} cards",
            argument="cards",
        )
    cells = np.array([cell], np.uint16)
    return Coup(Coups(rules, _hand_of(codes, player_places), _hand_of(codes, banker_places), cells))


def _hand_of(codes: list[int], places: list[int]) -> Bytes:
    """The cards at these places in the dealing order, as a hand of one coup."""
    hand = [codes[place] for place in places]
    if len(hand) == 2:
        hand.append(NO_CARD)
    return np.array([hand], np.uint8)


def chunk_size(rules: Rules) -> int:
    """How many shoes to deal at a time, where there may be too many to deal at once."""
    return _COUPS_A_CHUNK // most_coups(rules)
