"""What several test files share."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

import puntobanco as pb

ROOT = Path(__file__).parent.parent
DATA = Path(__file__).parent / "data"
ENGINES = pb.engines()
MIN_CUT = {"finish": 6, "stop": 6, "one_more": 11, "always_one_more": 12}
DRAGON_TAGS = [0, 0, 0, -1, -1, -1, -1, 2, 2, 0]

seeds = st.integers(0, 2**64 - 1)
first_shoes = st.sampled_from([0, 2**32 - 3, 2**63 - 2, 2**64 - 200]) | st.integers(0, 2**64 - 200)


@st.composite
def any_rules(draw, most_decks=12):
    decks, ending = draw(st.integers(1, most_decks)), draw(st.sampled_from(list(MIN_CUT)))
    least, room = MIN_CUT[ending], 52 * decks - (ending == "stop")
    burn = draw(st.just("first_card") | st.integers(0, 12) | st.integers(0, room - least))
    most = room - (11 if burn == "first_card" else burn)
    low = draw(st.sampled_from([least, most]) | st.integers(least, min(most, 30)) | st.integers(least, most))
    return pb.Rules(
        decks=decks,
        cut_card=draw(st.just(low) | st.tuples(st.just(low), st.integers(low, most))),
        last_coup=ending,
        burn=burn,
        deal=draw(st.sampled_from(["pairs", "alternate"])),
        max_coups=draw(st.none() | st.integers(1, 160)),
    )


def assert_near(estimate, truth, errors=4, slack=0):
    assert 0 < estimate.standard_error < math.inf
    assert abs(estimate.value - float(truth)) <= errors * estimate.standard_error + slack


def coverage(estimates, truth):
    return np.mean([low <= truth <= high for low, high in (e.confidence_interval() for e in estimates)])


def stacked(top, decks=1):
    """A shoe that starts with the given ranks, and goes on with the rest in order."""
    names = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"]
    pack = sorted(list(range(52)) * decks)
    first = [pack.pop(next(i for i, card in enumerate(pack) if card // 4 == names.index(rank))) for rank in top.split()]
    return np.array([first + pack], np.uint8)


def as_json(done):
    return json.loads(done.stdout, parse_constant=pytest.fail)


def fields(document, path=()):
    """Each value in a document, by its path."""
    if not document or not isinstance(document, dict | list):
        return {path: repr(document) if isinstance(document, dict | list) else document}
    entries = document.items() if isinstance(document, dict) else enumerate(document)
    return {where: value for key, entry in entries for where, value in fields(entry, (*path, key)).items()}
