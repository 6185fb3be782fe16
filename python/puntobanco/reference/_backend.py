"""`engine="reference"`: a twin of each native function, in plain Python. NumPy only carries the answers.

Betting systems have no twin here, since _betting/python_loop.py is theirs. It plays the shoes that `deal` gives.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby, pairwise
from math import perm, prod

import numpy as np

from puntobanco._game.rules import Rules
from puntobanco._run.drawn import DrawnTable
from puntobanco._run.engines import GROUPS, LEAD, Choice, PayTable, Shoes, Workers, group_of
from puntobanco._support.arrays import Array, Bytes, Floats, Ints

from ._game import Coup, Outcome, gathered, play_shoe, result_of, shoe_of
from ._multipliers import drawn_kind
from ._shuffles import perform
from ._stream import FOR_REHEARSAL, FOR_STEPS, cards_behind, words_for
from ._tracker import Tracker

_SHAPE = (10, 10, 2, 2, 2, 2)
_OUTCOMES = list(np.ndindex(_SHAPE))
_CELLS = {outcome: cell for cell, outcome in enumerate(_OUTCOMES)}


def _cards(shoe: Shoes) -> Iterator[int]:
    given = shoe.cards
    return shoe_of(shoe.rules, shoe.seed, shoe.first, shoe.turn) if given is None else iter(given[0].tolist())


def _coups(shoe: Shoes) -> Iterator[Coup]:
    return play_shoe(shoe.rules, _cards(shoe), cards_behind(shoe.rules, shoe.seed, shoe.first, shoe.turn))


def _outcomes(shoe: Shoes) -> Iterator[Outcome]:
    recorded = shoe.recorded
    return (_OUTCOMES[cell] for cell in recorded.cells) if recorded else (coup.outcome for coup in _coups(shoe))


def shuffle(shoes: Shoes, workers: Workers) -> Bytes:
    """A row of cards for each shoe."""
    rows = [bytes(_cards(shoe)) for shoe in shoes.parts(1, workers)]
    return np.frombuffer(bytearray().join(rows), np.uint8).reshape(-1, 52 * shoes.rules.decks)


def deal(shoes: Shoes, workers: Workers) -> dict[str, Array]:
    """Each coup's hands and cell; and each shoe's number of coups, its first card, and the cards that it burnt."""
    dealt = [(next(_cards(shoe)), list(_coups(shoe))) for shoe in shoes.parts(1, workers)]
    coups = [coup for _, shoe in dealt for coup in shoe]
    return {
        "player": np.array([(*coup.player, 255)[:3] for coup in coups], np.uint8).reshape(-1, 3),
        "banker": np.array([(*coup.banker, 255)[:3] for coup in coups], np.uint8).reshape(-1, 3),
        "cells": np.array([_CELLS[coup.outcome] for coup in coups], np.uint16),
        "lengths": np.array([len(shoe) for _, shoe in dealt], np.uint8),
        "tops": np.array([top for top, _ in dealt], np.uint8),
        "burnt": np.array([shoe[0].start for _, shoe in dealt], np.uint16),
    }


def _kind(table: PayTable, coup: Coup) -> int:
    def key(hand: Sequence[int]) -> int:
        first, second, third = (*(card // 4 for card in hand), 13)[:3]
        return 52 * hand[0] + hand[1] if table.suited else (13 * first + second) * 14 + third

    return int(table.kinds[table.rows[key(coup.player)], table.columns[key(coup.banker)]])


def drawn_kinds(
    table: DrawnTable, seed: int, turn: int, shoes: Array, coups: Array, cells: Array, cards: Bytes
) -> Array:
    """The kind of a multiplied bet's payout on each of some coups, whose cards are by place."""
    rows = zip(shoes.tolist(), coups.tolist(), cells.tolist(), cards.tolist(), strict=True)
    kinds = [drawn_kind(table, seed, shoe, turn, coup, cell, places) for shoe, coup, cell, places in rows]
    return np.array(kinds, np.uint32)


def _kinds(table: PayTable | DrawnTable, shoe: Shoes) -> list[int]:
    """The kind of a bet's payout on each coup of one shoe."""
    if isinstance(table, PayTable):
        return [_kind(table, coup) for coup in _coups(shoe)]
    kinds = []
    for number, coup in enumerate(_coups(shoe)):
        cards = [*coup.player[:2], *coup.banker[:2], *coup.player[2:], *coup.banker[2:]]
        kinds.append(drawn_kind(table, shoe.seed, shoe.first, shoe.turn, number, _CELLS[coup.outcome], cards))
    return kinds


def tally(shoes: Shoes, tables: Sequence[PayTable | DrawnTable], workers: Workers) -> tuple[Ints, list[Ints]]:
    """The coups in each cell; and for each bet, those with each kind of payout.

    Under a procedure, or with such bets, each has a row for each group; but not for bets with over 4,096 payouts.
    """
    by_group = shoes.rules.shuffle or (tables and all(table.distinct <= 4096 for table in tables))
    rows = (GROUPS,) if by_group else ()
    cells, *kinds = (np.zeros((*rows, size), np.int64) for size in (len(_CELLS), *(each.distinct for each in tables)))
    for shoe in shoes.parts(1, workers):
        row = group_of(shoe.rules, shoe.first) if rows else ...
        np.add.at(cells[row], [_CELLS[outcome] for outcome in _outcomes(shoe)], 1)
        for table, coups in zip(tables, kinds, strict=True):
            np.add.at(coups[row], _kinds(table, shoe), 1)
    return cells, kinds


def _watch(shoe: Shoes) -> Iterator[tuple[list[int], int, Coup]]:
    """Before each coup: the cards seen by rank, and the position that decides whether a shallower cut would deal it.

    A counter sees the turned burn card and every card dealt, but none of the coup that is bet on.
    """
    seen, before = [0] * 13, None
    if shoe.rules.burn == "first_card":
        seen[next(_cards(shoe)) // 4] += 1
    for coup in _coups(shoe):
        lagging = coup.start - 4 if before is None else before.start
        yield seen, lagging if shoe.rules.last_coup.endswith("one_more") else coup.start, coup
        for card in coup.player + coup.banker:
            seen[card // 4] += 1
        before = coup


def _slots(shoes: Shoes) -> int:
    behind = shoes.rules.cut_card if isinstance(shoes.rules.cut_card, int) else shoes.rules.cut_card[0]
    return 52 * shoes.rules.decks - behind - (shoes.rules.last_coup in ("stop", "one_more")) + LEAD + 1


def count(
    shoes: Shoes, tags: Sequence[int], payouts: Ints, table: PayTable | None, workers: Workers
) -> tuple[dict[int, Ints], dict[int, Ints]]:
    """For each running count, the coups and their payouts: by slot and gap, and by group and slot."""
    hidden = [shoes.rules.burn] if isinstance(shoes.rules.burn, int) else range(1, 11)
    behind = (4, 5, 6) if shoes.rules.last_coup.endswith("one_more") else (0,)
    gaps = sorted({cards - back for cards in hidden for back in behind})
    by_gap: dict[int, Ints] = defaultdict(lambda: np.zeros((_slots(shoes), len(gaps), 2), np.int64))
    by_group: dict[int, Ints] = defaultdict(lambda: np.zeros((GROUPS, _slots(shoes), 2), np.int64))
    for shoe in shoes.parts(1, workers):
        for seen, deciding, coup in _watch(shoe):
            running = sum(cards * tag for cards, tag in zip(seen, tags, strict=True))
            entry = 1, payouts[_kind(table, coup) if table else _CELLS[coup.outcome]]
            by_gap[running][deciding + LEAD, gaps.index(deciding - sum(seen))] += entry
            by_group[running][group_of(shoe.rules, shoe.first), deciding + LEAD] += entry
    return dict(by_gap), dict(by_group)


Polynomial = tuple[int, Counter[tuple[int, ...]]]


def polynomial(variables: int, hands: Bytes, payouts: Floats) -> Polynomial:
    """For four to six ranks, sorted: the sum of the payouts over every coup of just those."""
    sums = Counter[tuple[int, ...]]()
    for ranks, payout in zip(map(bytes, np.sort(hands, axis=1)), payouts.tolist(), strict=True):
        sums[tuple(ranks.rstrip(b"\xff"))] += int(payout)
    return variables, sums


def _expectation(terms: Polynomial, unseen: Sequence[int]) -> Fraction:
    """Each coup's payout, times the chance of its cards. The last variable stands for every rank from its own up."""
    variables, sums = terms
    counts = [*unseen[: variables - 1], sum(unseen[variables - 1 :])]
    falling, by_length = [[perm(cards, taken) for taken in range(7)] for cards in counts], Counter[int]()
    for ranks, payouts in sums.items():
        by_length[len(ranks)] += payouts and payouts * prod(falling[rank][ranks.count(rank)] for rank in set(ranks))
    return sum((Fraction(total, perm(sum(unseen), length)) for length, total in by_length.items()), Fraction())


def expectations(terms: Polynomial, counts: Ints, workers: Workers) -> Floats:
    return np.array([_expectation(terms, row) for row in counts.tolist()], np.float64)


def perfect_play(shoes: Shoes, terms: Polynomial, parts: float, workers: Workers) -> Ints:
    """By group and slot: the coups, those with a positive expectation, and those expectations in whole parts."""
    table = np.zeros((GROUPS, _slots(shoes), 3), np.int64)
    for shoe in shoes.parts(1, workers):
        for seen, deciding, _ in _watch(shoe):
            expected = _expectation(terms, [4 * shoes.rules.decks - cards for cards in seen])
            won = max(int(expected * Fraction(parts) + Fraction(1, 2)), 0)
            table[group_of(shoe.rules, shoe.first), deciding + LEAD] += 1, won > 0, won
    return table


def streaks(shoes: Shoes, workers: Workers) -> Ints:
    """By length: the player's runs, the banker's, and shoes by their longest. Ties are skipped."""
    table = np.zeros((3, 157), np.int64)
    for shoe in shoes.parts(1, workers):
        decided = "".join(map(result_of, _outcomes(shoe))).replace("T", "")
        runs = [(winner, len(list(run))) for winner, run in groupby(decided)]
        for winner, length in runs:
            table["PB".index(winner), length] += 1
        table[2, max((length for _, length in runs), default=0)] += 1
    return table


def rehearse(rules: Rules, packs: int, workers: Workers) -> Array:
    """A row for each of some shuffles that no seed deals: the place that each card came from."""
    assert rules.shuffle
    steps, places = rules.shuffle.steps, list(range(52 * rules.decks))
    return np.array([perform(steps, places, words_for(0, pack, FOR_REHEARSAL, 0)) for pack in range(packs)], np.uint16)


def _shown(shoe: Shoes) -> tuple[list[int | None], list[int]]:
    """A played shoe as it is gathered: the cards that a bettor can place; and each card's place in the order that
    can be watched, which for a basket is that of the deal."""
    assert shoe.rules.shuffle
    cards, coups = list(_cards(shoe)), list(_coups(shoe))
    order = gathered(shoe.rules, cards, shoe.seed, shoe.first)
    if shoe.rules.shuffle.pickup == "basket":
        return [None] * len(cards), order
    face_up = {*range(coups[0].start, coups[-1].start + len(coups[-1].player + coups[-1].banker))}
    face_up |= {0} if shoe.rules.burn == "first_card" else set()
    return [cards[position] if position in face_up else None for position in order], list(range(len(cards)))


def track(
    shoes: Shoes, links: Array, choices: Sequence[Choice], workers: Workers
) -> tuple[Ints, dict[tuple[int, int, int], int]]:
    """By group: the neighbours kept, the cards dealt, those guessed, and the coups. And the bets made, by group, choice
    and kind of payout, which for an outcome bet is the cell."""
    rules, table, bets = shoes.rules, np.zeros((GROUPS, 4), np.int64), Counter[tuple[int, int, int]]()
    assert rules.shuffle
    worths = [(dict(zip(_OUTCOMES, choice.worth.tolist(), strict=True)), choice.edge) for choice in choices]
    tracker = Tracker(rules, links.tolist(), worths)
    for shoe in shoes.parts(1, workers):
        if shoe.first % rules.shuffle.change_every == 0:
            continue
        group, cards = group_of(rules, shoe.first), list(_cards(shoe))
        known, places = _shown(shoe._replace(first=shoe.first - 1))
        places = perform(rules.shuffle.steps, places, words_for(shoe.seed, shoe.first, FOR_STEPS, 0))
        table[group, 0] += sum(second == first + 1 for first, second in pairwise(places))

        tracker.start(known)
        if rules.burn == "first_card":
            tracker.discard(cards[0])
        for coup in _coups(shoe):
            if (choice := tracker.choose()) is not None:
                pays = choices[choice].table
                bets[group, choice, _kind(pays, coup) if pays else _CELLS[coup.outcome]] += 1
            for card in cards[coup.start : coup.start + len(coup.player + coup.banker)]:
                table[group, 1:3] += 1, tracker.guess() == card
                tracker.see(card)
            table[group, 3] += 1
    return table, dict(bets)
