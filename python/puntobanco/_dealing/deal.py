"""Shuffled shoes, and every coup in them."""

import numpy as np

from .. import _core
from .._engines.arguments import Shoes, Workers
from .._game.cards import NO_CARD, RANK_OF, SUITLESS, CardsLike, card_name, parse_cards
from .._game.coups import Coup, Coups, Places
from .._game.rules import Rules, RulesLike, as_rules, most_coups
from .._running.run import SeedLike, local_workers, plan_run
from .._support.arguments import shown
from .._support.arrays import Bytes, whole_numbers
from .._support.machine import check_fits

_BYTES_A_COUP = 8


def shuffle(
    shoes: int | float, rules: RulesLike = None, *, seed: SeedLike = None, first_shoe: int = 0, engine: str = "auto"
) -> Bytes:
    """Shuffled shoes in dealing order, as uint8 of shape (shoes, 52 * decks). A card is 4 * rank + suit."""
    source = plan_run(shoes, rules, seed, first_shoe, engine=engine, least=0).shoes
    check_fits(source.size * 52 * source.rules.decks, f"shoes={source.size}", "Shuffle fewer, moving first_shoe on.")
    workers = local_workers(engine)
    return np.asarray(workers.backend.shuffle(source, workers))


def deal(
    shoes: int | float, rules: RulesLike = None, *, seed: SeedLike = None, first_shoe: int = 0, engine: str = "auto"
) -> Coups:
    """Every coup of some shoes, in order: the same coups that `simulate` counts for that seed."""
    source = plan_run(shoes, rules, seed, first_shoe, engine=engine, least=0).shoes
    size = source.size * most_coups(source.rules) * _BYTES_A_COUP
    check_fits(size, f"shoes={source.size}", "Use puntobanco.stream, which deals in bounded memory.")
    return coups_of(source, local_workers(engine))


def coups_of(shoes: Shoes, workers: Workers) -> Coups:
    dealt = workers.backend.deal(shoes, workers._replace(progress=None))
    turned = dealt["tops"] if shoes.rules.burn == "first_card" else np.full(shoes.size, NO_CARD, np.uint8)
    places = Places(dealt["player"], dealt["banker"], dealt["lengths"], turned, dealt["burnt"])
    seed = shoes.seed if shoes.cards is None else None
    return Coups(shoes.rules, places.player, places.banker, dealt["cells"], shoes.first, seed, places)


def play(cards: object, rules: RulesLike = None, *, seed: SeedLike = None, first_shoe: int = 0) -> Coups:
    """Every coup of the given shoes, shaped as `shuffle` returns them.

    The shoes are numbered from `first_shoe`. A `seed` is needed only to place a random cut card.
    """
    rules = as_rules(rules)
    shoes = as_shoes(cards, rules)
    if seed is None and isinstance(rules.cut_card, tuple):
        raise ValueError(
            f"cut_card={rules.cut_card} is random, and cards alone do not say where it lies. "
            "Give a seed to place it, or rules with a fixed cut_card."
        )
    source = plan_run(len(shoes), rules, seed, first_shoe, least=0).shoes
    return coups_of(source._replace(cards=shoes), local_workers())


def as_shoes(cards: object, rules: Rules) -> Bytes:
    """Checks that each row holds every card as often as there are decks. One shoe may be a flat list, or text."""
    if isinstance(cards, str):
        cards = parse_cards("cards", cards)
        if max(cards, default=0) >= SUITLESS:
            raise ValueError("cards must give each card's suit, or they cannot be checked as a shoe")
    given = whole_numbers("cards", cards, 0, 51)
    if given.ndim not in (1, 2) or given.shape[-1] != 52 * rules.decks:
        raise ValueError(
            f"cards must have the shape (shoes, {52 * rules.decks}) for decks={rules.decks}, not {given.shape}"
        )
    shoes = np.ascontiguousarray(np.atleast_2d(given), np.uint8)
    if (row := _core.first_false_shoe(rules.decks, shoes)) < len(shoes):
        copies = np.bincount(shoes[row], minlength=52)
        raise ValueError(
            f"cards[{row}] is not a shoe of {rules.decks} decks: it has {copies.max()} copies of "
            f"{card_name(int(copies.argmax()))} and {copies.min()} of {card_name(int(copies.argmin()))}"
        )
    return shoes


def coup(cards: CardsLike, rules: RulesLike = None) -> Coup:
    """One coup from the first of the given cards, with no burn. Cards that it does not need are left alone."""
    rules = as_rules(rules)
    codes = parse_cards("cards", cards)
    # The core wants six whole cards. Suits play no part in a coup, so it is dealt by rank and the cards put back.
    six = [4 * int(RANK_OF[code]) for code in codes[:6]] + [0] * (6 - len(codes))
    player, banker, cell = _core.one_coup(six, rules.deal == "alternate")
    player_drew, banker_drew = player[2] != NO_CARD, banker[2] != NO_CARD
    if len(codes) < 4 + player_drew + banker_drew:
        raise ValueError(f"cards={shown(cards)} runs out before the coup ends: it needs more than {len(codes)} cards")
    second, third = (2, 1) if rules.deal == "alternate" else (1, 2)
    player_codes = (codes[0], codes[second], *codes[4 : 4 + player_drew])
    banker_codes = (codes[third], codes[3], *codes[4 + player_drew : 4 + player_drew + banker_drew])
    hands = np.array([[(*hand, NO_CARD)[:3]] for hand in (player_codes, banker_codes)], np.uint8)
    return Coup(Coups(rules, hands[0], hands[1], np.array([cell], np.uint16)))
