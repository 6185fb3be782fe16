"""Each step of a shuffle against its mathematics."""

import math
from collections import Counter
from itertools import permutations

import numpy as np
import pytest

import puntobanco as pb
from puntobanco import shuffles as sh
from puntobanco.reference._shuffles import riffle

DROPS = (0.66, 0.26, 0.05, 0.02, 0.01)


def orders(shoes, *done):
    """For each place in a deck that has had the steps, the place that its card came from."""
    cards = pb.shuffle(shoes, pb.Rules(decks=1, shuffle=sh.Procedure(done, "new", 1)), seed=1).astype(int)
    return cards % 4 * 13 + cards // 4


def runs_in(order):
    return np.split(order, np.flatnonzero(np.diff(order) != 1) + 1)


def assert_counts_fit(counts, chances):
    """Chi-squared, within four of its standard deviations. Rare classes are pooled."""
    counts, expected = np.array(counts), np.array(chances, float) * sum(counts)
    rare = expected < 10
    if expected[rare].sum() > 0:
        counts, expected = (np.append(each[~rare], each[rare].sum()) for each in (counts, expected))
    assert not counts[expected == 0].any()
    counts, expected = counts[expected > 0], expected[expected > 0]
    assert ((counts - expected) ** 2 / expected).sum() < len(counts) + 4 * math.sqrt(2 * len(counts))


def rising_sequences(order):
    return 1 + (np.diff(np.argsort(order)) < 0).sum(axis=-1)


def test_one_riffle_has_exactly_the_law_of_bayer_and_diaconis():
    found = Counter(tuple(riffle(list(range(6)), iter([word]))) for word in range(2**6))
    for order in permutations(range(6)):
        assert found[order] == math.comb(2 + 6 - rising_sequences(order), 6)


@pytest.mark.parametrize(("riffles", "distance"), [(3, 1), (5, 0.924), (6, 0.614), (7, 0.334), (8, 0.167), (10, 0.043)])
def test_riffles_follow_bayer_and_diaconis(riffles, distance):
    rising, shoes = range(1, 53), 40_000
    eulerian = [sum((-1) ** j * math.comb(53, j) * (r - j) ** 52 for j in range(r)) for r in rising]
    law = np.array([n * math.comb(2**riffles + 52 - r, 52) / 2 ** (52 * riffles) for r, n in enumerate(eulerian, 1)])
    uniform = np.array([n / math.factorial(52) for n in eulerian])
    counts = np.bincount(rising_sequences(orders(shoes, sh.Riffle(riffles))), minlength=53)[1:]
    assert_counts_fit(counts, law)
    # The distance is how much more often the likelier orders come than they would in a uniform deck.
    assert (law - uniform)[law > uniform].sum() == pytest.approx(distance, abs=0.0005)
    assert (counts / shoes - uniform)[law > uniform].sum() == pytest.approx(distance, abs=0.0005 + 2 / shoes**0.5)


@pytest.mark.parametrize(("step", "mean", "spread"), [(sh.Shelf(10), 17.2, 1.83), (sh.Wash(), 26, 3.57)])
def test_shelves_leave_the_published_changes_of_colour(step, mean, spread):
    changes = (np.diff(orders(40_000, step) < 26) != 0).sum(axis=1)
    error = spread / len(changes) ** 0.5
    assert changes.mean() == pytest.approx(mean, abs=0.05 + 4 * error)
    assert changes.std() == pytest.approx(spread, abs=0.005 + 4 * error)


def test_a_wash_puts_each_card_everywhere_alike():
    assert_counts_fit(np.bincount((orders(20_000, sh.Wash()) + 52 * np.arange(52)).ravel()), [52**-2] * 52**2)


def test_packets_fall_with_the_chances_given():
    firsts = [len(runs_in(order)[-1]) for order in orders(3000, sh.Riffle(drops=DROPS))]
    assert_counts_fit(np.bincount(firsts)[1:], DROPS)
    assert {len(run) for order in orders(50, sh.Riffle(drops=[0, 0, 1])) for run in runs_in(order)[-4:]} == {3}
    from_the_lower_hand = orders(3000, sh.Riffle(drops=DROPS))[:, -1] == 51
    assert_counts_fit(np.bincount(from_the_lower_hand), [0.5, 0.5])


def test_a_strip_reverses_uneven_packets():
    packets = [runs_in(order) for order in orders(1000, sh.Strip())]
    assert_counts_fit(np.bincount([len(each) for each in packets]), [0, 0, 0, 0.25, 0.25, 0.25, 0.25])
    assert all(np.array_equal(np.concatenate(each[::-1]), np.arange(52)) for each in packets)
    assert {len(each[-1]) for each in packets if len(each) == 4} == set(range(7, 20))
    assert orders(1, sh.Strip(52))[0].tolist() == list(range(51, -1, -1))


@pytest.mark.parametrize(("margin", "kept"), [(5, 5), (52, 13)])
def test_a_cut_is_uniform_within_its_margins(margin, kept):
    found = orders(5000, sh.Cut(margin))
    assert np.array_equal(found, (found[:, :1] + np.arange(52)) % 52)
    chances = [(kept <= place <= 52 - kept) / (53 - 2 * kept) for place in range(52)]
    assert_counts_fit(np.bincount(found[:, 0], minlength=52), chances)


def test_zones_and_stepladders_take_their_grabs_in_turn():
    def pack(*runs):
        return [card for start, end in runs for card in range(start, end)]

    # A grab of 5 is exact, and the fifth takes the card that it would leave.
    zones = [(20, 26), (46, 52), (15, 20), (41, 46), (10, 15), (36, 41), (5, 10), (31, 36), (0, 5), (26, 31)]
    assert orders(1, sh.Zones(5, []))[0].tolist() == pack(*zones)
    assert orders(1, sh.Stepladder(5, []))[0].tolist() == pack(
        *[(46, 52), (20, 26), (41, 46), (15, 20), (36, 41), (10, 15), (31, 36), (5, 10), (0, 5), (26, 31)]
    )
    sizes = {len(runs_in(order)[-1]) for order in orders(200, sh.Zones(12, []))}
    assert sizes == {10, 11, 12, 13, 14}
    # A zone's cards stay in it, but a stepladder can carry the first cards all the way up.
    assert not (orders(2000, sh.Zones(5, [sh.Wash()]))[:, :42] == 0).any()
    assert (orders(2000, sh.Stepladder(5, [sh.Wash()]))[:, :10] == 0).any()


def test_a_slug_stays_on_top():
    found = orders(500, sh.Slug(20))
    assert (found[:, :20] == np.arange(20)).all()
    assert set(found[:, 20]) == set(range(20, 52))
