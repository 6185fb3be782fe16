"""The card stream, which is a stored format."""

from itertools import islice

import numpy as np
import pytest
from scipy import stats

import known_answers
import puntobanco as pb
from helpers import ENGINES
from puntobanco.reference import _stream

ONES = 2**32 - 1


# From the Random123 library, by D. E. Shaw Research.
@pytest.mark.parametrize(
    "counter, key, words",
    [
        ((0, 0, 0, 0), 0, (0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8)),
        ((ONES,) * 4, 2**64 - 1, (0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD)),
        (
            (0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344),
            0x299F31D0A4093822,
            (0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1),
        ),
    ],
)
def test_philox(counter, key, words):
    assert _stream.philox(counter, key) == words


def test_xoshiro():
    assert list(islice(_stream.xoshiro((1, 2, 3, 4)), 6)) == [
        641,
        1573767,
        3222811527,
        3517856514,
        836907274,
        4247214768,
    ]


@pytest.mark.parametrize("engine", [*ENGINES, "reference"])
def test_the_stored_stream(engine):
    known_answers.check(engine)
    assert pb.shuffle(1, seed=1, engine=engine)[0, :12].tolist() == [46, 24, 38, 11, 0, 21, 21, 46, 6, 27, 5, 23]


def test_the_shoes_that_reject_a_word():
    def rejects(shoe):
        words = _stream.words_for(1, shoe, 0, 0)
        return any(next(words) * n * (n - 1) % 2**32 < 2**32 % (n * (n - 1)) for n in range(416, 0, -2))

    assert [shoe for shoe in range(1800) if rejects(shoe)] == [643, 1482, 1756]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_rejected_word_in_every_lane(engine):
    expected = pb.reference.shuffled(8, 1, 643)
    for lane in range(64):
        assert pb.shuffle(64, seed=1, first_shoe=643 - lane, engine=engine)[lane].tolist() == expected


@pytest.mark.parametrize("engine", ENGINES)
def test_a_rejected_word_for_the_cut_card(engine):
    rules, places = pb.Rules(decks=12, cut_card=(6, 612)), 607
    shoe = 17144480
    assert next(_stream.words_for(1, shoe, 1, 0)) * places % 2**32 < 2**32 % places
    options = {"seed": 1, "first_shoe": shoe - 5}
    assert pb.simulate(9, rules, engine=engine, **options) == pb.simulate(9, rules, engine="reference", **options)


@pytest.mark.parametrize("decks", [1, 8, 12])
def test_every_card_is_as_likely_at_every_position(decks):
    shoes, size = 40_000, 52 * decks
    cards = pb.shuffle(shoes, pb.Rules(decks=decks), seed=2)
    counts = np.stack([np.bincount(cards[:, position], minlength=52) for position in range(size)])
    assert (counts.sum(axis=0) == shoes * decks).all()
    # A shuffle's positions are not independent, which scales the statistic by size / (size - 1).
    statistic = ((counts - shoes / 52) ** 2).sum() / (shoes / 52) * (size - 1) / size
    assert 1e-4 < stats.chi2.sf(statistic, 51 * (size - 1)) < 1 - 1e-4


@pytest.mark.parametrize("position", [0, 1, 206, 413, 414])
def test_neighbouring_cards_are_unrelated(position):
    cards = pb.shuffle(200_000, seed=3)[:, position : position + 2].astype(int)
    expected = len(cards) * 8 * (8 - np.eye(52)) / (416 * 415)
    assert stats.chisquare(np.bincount(cards @ [52, 1], minlength=52**2), expected.ravel()).pvalue > 1e-4


def test_a_random_cut_is_uniform_with_its_ends():
    places = [pb.reference.cards_behind(pb.Rules(cut_card=(10, 14)), 4, shoe) for shoe in range(5000)]
    assert set(places) == {10, 11, 12, 13, 14}
    assert stats.chisquare(np.bincount(places)[10:]).pvalue > 1e-4


def test_one_seed_in_two_processes(script):
    assert script("import puntobanco as pb; print(pb.shuffle(2, seed=9).tolist())") == str(
        pb.shuffle(2, seed=9).tolist()
    )
