"""Long runs of cards in a known order, and the test "shared runs", where that is the order of the shoe before.

A cut, or a false shuffle, leaves such a run. Long ones are rare in honest shoes, so their number is taken to be
Poisson.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from puntobanco._casino.recorded_arrays import joined_ranges
from puntobanco._casino.verdict import AuditTest
from puntobanco._records.history import Records, locate
from puntobanco._support.arrays import Array, Flags

from .card_sequences import DEALS, HANDLINGS, Batch, CardSequences
from .checks import Tested

# Honest shoes are all but sure to have a run that is expected this many times.
_EXPECTED_IF_SURE_TO_OCCUR = 30
# At most this many copies of a run in one shoe are followed up. Twelve new decks without suits have as many.
_MAX_COPIES = 48
# This is 2⁶⁴ divided by the golden ratio, as in Fibonacci hashing.
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Run:
    """Cards of one shoe that lie in the order of the shoe before, or in that of a new pack."""

    length: int
    shoe: int
    rows: Array  # These are the rows of its first and last coups.
    rows_before: Array | None  # These are the same for its match in the shoe before, or None for a new pack.
    is_reversed: bool


def longest_run_test(
    name: str, description: str, records: Records, runs: list[Run], expected: Callable[[int], float]
) -> Tested:
    """Tests the longest of the runs. `expected` says how many runs of at least some length honest shoes have."""
    expected = cache(expected)
    longest_by_shoe = {run.shoe: run for run in sorted(runs, key=lambda run: (run.shoe, run.length))}

    def chance_of(length: int) -> float:
        return -math.expm1(-expected(length))

    def rare_runs(level: float) -> list[Run]:
        return [run for run in longest_by_shoe.values() if chance_of(run.length) < level]

    def shoes_behind(level: float) -> list[int]:
        shoes = set()
        for run in rare_runs(level):
            shoes.add(run.shoe)
            if run.rows_before is not None:
                shoes.add(run.shoe - 1)
        return sorted(shoes)

    def coups_behind(level: float) -> list[str]:
        return [_describe_run(run, records) for run in rare_runs(level)]

    if not runs:
        return Tested(AuditTest(name, 0.0, 1.0, description), {}, shoes_behind, coups_behind)
    longest = max(run.length for run in runs)
    times_seen = sum(run.length == longest for run in runs)
    test = AuditTest(name, float(longest), chance_of(longest), description)
    return Tested(test, {f"run of {longest}": (times_seen, expected(longest))}, shoes_behind, coups_behind)


def _describe_run(run: Run, records: Records) -> str:
    origin = "a new pack" if run.rows_before is None else _describe_coups(run.rows_before, records)
    order = "reverse order" if run.is_reversed else "order"
    return f"{run.length} cards of {_describe_coups(run.rows, records)}, are in the {order} of {origin}"


def _describe_coups(rows: Array, records: Records) -> str:
    first = locate(records, rows[0])
    last = locate(records, rows[1])
    if first.coup == last.coup:
        return f"shoe {first.shoe}, coup {first.coup}"
    return f"shoe {first.shoe}, coups {first.coup} to {last.coup}"


def shortest_worth_seeking(expected: Callable[[int], float]) -> int:
    """Returns a length of run that honest shoes are all but sure to have, so that no shorter one need be sought."""
    length = 2
    while expected(length + 1) >= _EXPECTED_IF_SURE_TO_OCCUR:
        length += 1
    return length


def longest_chains(shoe: Array, *places: Array) -> Iterator[tuple[int, int]]:
    """Yields, for each shoe, the first and the last index of its longest chain.

    The arguments are parallel arrays. A chain is a slice in which every one of `places` goes up by one at each step.
    """
    if not len(shoe):
        return
    breaks_the_chain = np.any(np.diff(places) != 1, axis=0)
    firsts = np.flatnonzero(np.append(True, breaks_the_chain))
    lasts = np.append(firsts[1:], len(shoe)) - 1
    longest_first = np.argsort(firsts - lasts, kind="stable")
    _, first_of_each_shoe = np.unique(shoe[firsts[longest_first]], return_index=True)
    chosen = longest_first[first_of_each_shoe]
    yield from zip(firsts[chosen].tolist(), lasts[chosen].tolist(), strict=True)


# Runs from the shoe before


def shared_runs_test(cards: CardSequences) -> Tested:
    expected = partial(_expected_shared_runs, cards)
    seed_length = shortest_worth_seeking(expected)
    runs: list[Run] = []
    for batch in cards.batches(overlap=1):
        runs += _shared_runs(batch, seed_length)
    description = "the longest run of cards from the shoe before"
    return longest_run_test("shared runs", description, cards.records, runs, expected)


def _expected_shared_runs(cards: CardSequences, length: int) -> float:
    """A longer run holds several of this length, so one counts only where the cards before it differ."""
    starts = _pairs_of_starts(cards, length) - cards.match_chance * _pairs_of_starts(cards, length + 1)
    return len(HANDLINGS) * starts * cards.match_chance**length * cards.allowance_for_sorting(length)


def _pairs_of_starts(cards: CardSequences, length: int) -> float:
    """Counts the ways to place a run of this length both in a shoe and in the one before."""
    starts = (cards.sizes - length + 1.0).clip(min=0)
    return float((starts[1:] * starts[:-1]).sum())


def _shared_runs(batch: Batch, seed_length: int) -> Iterator[Run]:
    """Yields each shoe's longest run from the shoe before, under each handling.

    It finds every match of `seed_length` cards. A longer run is then a chain of those, each one place on from the last.
    """
    dealt = {deal: batch.run_codes(deal, seed_length) for deal in DEALS}
    is_within_a_shoe = batch.is_within_a_shoe(seed_length)
    for handling in HANDLINGS:
        picked_up = batch.run_codes(handling.pickup, seed_length, handling.is_reversed)
        passed_to_next_shoe = picked_up + batch.kind_count**seed_length
        old_places, new_places = _matches(passed_to_next_shoe, dealt[handling.deal], is_within_a_shoe)

        # The matches within one run have the same offset between their two places. Sorting brings them together.
        direction = -1 if handling.is_reversed else 1
        by_offset = np.lexsort((new_places, new_places - direction * old_places))
        old_places = old_places[by_offset]
        new_places = new_places[by_offset]

        for first, last in longest_chains(batch.shoe[new_places], new_places, direction * old_places):
            yield Run(
                length=last - first + seed_length,
                shoe=batch.shoes.start + int(batch.shoe[new_places[first]]),
                rows=_rows_spanned(batch, new_places[first], new_places[last], seed_length),
                rows_before=_rows_spanned(batch, old_places[first], old_places[last], seed_length),
                is_reversed=handling.is_reversed,
            )


def _rows_spanned(batch: Batch, one_place: int, other_place: int, seed_length: int) -> Array:
    """Returns the first and the last row that are covered by the matches from these two places."""
    first_card = min(one_place, other_place)
    last_card = max(one_place, other_place) + seed_length - 1
    return np.asarray(batch.row[[first_card, last_card]])


def _matches(old_codes: Array, new_codes: Array, is_usable: Flags) -> tuple[Array, Array]:
    """Returns the pairs of usable places at which an old code equals a new one, as two parallel arrays."""
    old_places, new_places = _places_that_may_match(old_codes, new_codes, is_usable)
    old_places = old_places[np.argsort(old_codes[old_places], kind="stable")]
    sorted_codes = old_codes[old_places]
    first_copy = sorted_codes.searchsorted(new_codes[new_places], "left")
    end_of_copies = sorted_codes.searchsorted(new_codes[new_places], "right")
    copies = np.minimum(end_of_copies - first_copy, _MAX_COPIES)

    matched = joined_ranges(first_copy, copies)
    return old_places[matched], new_places.repeat(copies)


def _places_that_may_match(old_codes: Array, new_codes: Array, is_usable: Flags) -> tuple[Array, Array]:
    """Keeps the places whose code shares a slot of a hash table with one from the other side.

    That leaves only a few to be sorted.
    """
    bits = len(old_codes).bit_length() + 4
    old_slots = _slots(old_codes, bits)
    new_slots = _slots(new_codes, bits)

    has_old = 1
    has_both = 2
    table = np.zeros(1 << bits, np.uint8)
    table[old_slots] = has_old
    new_places = np.flatnonzero(table.take(new_slots) & is_usable)
    table[new_slots[new_places]] = has_both
    old_places = np.flatnonzero((table.take(old_slots) == has_both) & is_usable)
    return old_places, new_places


def _slots(codes: Array, bits: int) -> Array:
    hashes = codes.view(np.uint64) * _HASH_MULTIPLIER
    return np.asarray(hashes >> np.uint64(64 - bits)).view(np.int64)
