"""The audit's tests of the order of cards."""

import json
from itertools import product

import numpy as np
import pytest
from scipy import stats

import puntobanco as pb
from puntobanco import shuffles as sh
from puntobanco._casino.audit import card_sequences
from puntobanco._casino.audit.card_order import card_order_tests
from puntobanco._game.cards import SOME_TEN, SUITLESS
from puntobanco._records.conversion import as_records
from puntobanco._records.history import Records, as_dealt, shoe_bounds

every_detail = pytest.mark.parametrize("detail", ["suits", "ranks", "values"])


def recorded(coups, detail):
    """With no word of how they were dealt."""
    codes, whole = np.arange(256, dtype=np.uint8), as_records(coups)
    if detail != "suits":
        codes[:52] = SUITLESS + codes[:52] // 4
    if detail == "values":
        codes[36:52] = SOME_TEN
    hands = codes[coups.player_cards], codes[coups.banker_cards]
    return Records(
        whole.results, whole.shoes, as_dealt(*hands, whole.shoes, np.diff(shoe_bounds(whole)), pb.Rules(), None)
    )


def dealt(shoes, *steps, seed=1, deal="pairs", **options):
    return pb.deal(shoes, pb.Rules(shuffle=sh.Procedure(steps, **options), deal=deal), seed=seed)


@every_detail
@pytest.mark.parametrize("deal", ["pairs", "alternate"])
@pytest.mark.parametrize("pickup", ["dealt", "hands"])
def test_it_finds_a_slug_in_one_pair_of_shoes(detail, deal, pickup):
    for seed in range(3):
        found = pb.audit(recorded(dealt(2, sh.Slug(40), sh.Cut(), seed=seed, deal=deal, pickup=pickup), detail))
        assert (found.passed, found.shoes_behind["shared runs"]) == (False, [0, 1])


@every_detail
def test_it_finds_a_riffle_a_strip_and_a_riffle_in_fifty_shoes(detail):
    found = pb.audit(recorded(dealt(50, sh.Riffle(), sh.Strip(), sh.Riffle(), sh.Cut(), pickup="hands"), detail))
    assert not found.passed
    assert next(test.p_value for test in found.tests if test.name == "neighbours") < 1e-9


@every_detail
@pytest.mark.parametrize("direction", [1, -1])
def test_it_finds_one_new_pack_in_one_shoe(detail, direction):
    pack = np.arange(52).reshape(13, 4).T.ravel()[::direction]
    shoe = np.insert(pb.shuffle(1, pb.Rules(decks=7), seed=1)[0], 200, pack)
    found = pb.audit(recorded(pb.play([shoe], "las_vegas"), detail))
    assert (found.passed, found.shoes_behind) == (False, {"factory order": [0]})
    (words,) = found.coups_behind["factory order"]
    assert ("reverse" in words, 52 <= int(words.split()[0]) < 57) == (direction < 0, True)
    assert found.untested["shared runs"] == "there is only one shoe"


def test_it_finds_new_packs_that_were_riffled_a_little():
    found = pb.audit(dealt(1, sh.Riffle(3), start="new"))
    assert (found.shoes_behind["factory order"], found.coups_behind) == ([0], {})


@pytest.mark.parametrize("kept", [416, 100])
def test_it_finds_every_second_shoe_made_from_the_one_before(kept):
    shoes, random = pb.shuffle(80, seed=1), np.random.default_rng(1)
    for n in range(1, 80, 2):
        shoes[n] = np.roll(np.append(shoes[n - 1, :kept], random.permutation(shoes[n - 1, kept:])), 150)
    found = pb.audit(pb.play(shoes))
    assert found.shoes_behind["shared runs"] == list(range(80))
    assert [words.split()[4] for words in found.coups_behind["shared runs"]] == [f"{n}," for n in range(1, 80, 2)]


@pytest.mark.parametrize("backwards", [False, True])
def test_it_names_the_shoes_and_coups_as_the_file_does(tmp_path, command, backwards):
    shoes, rules = pb.shuffle(3, seed=2), pb.Rules(burn=0)
    slug = shoes[1, 100:140][:: -1 if backwards else 1]
    shoes[2] = np.insert(np.random.default_rng(0).permutation(np.delete(shoes[1], np.s_[100:140])), 250, slug)
    coups = pb.play(shoes, rules)

    def numbers(shoe, *positions):
        return " to ".join(str(n) for n in coups.position[coups.shoe == shoe].searchsorted(positions, "right"))

    def names(cards):
        return " ".join("A23456789TJQK"[card // 4] + "cdhs"[card % 4] for card in cards if card != 255)

    rows = (f"{'XYZ'[c.shoe]},{c.coup + 1},{names(c.player_cards)},{names(c.banker_cards)}\n" for c in coups)
    (tmp_path / "shoes.csv").write_text("shoe,coup,player cards,banker cards\n" + "".join(rows))
    words = (
        f"40 cards of shoe Z, coups {numbers(2, 250, 289)}, are in the {'reverse ' * backwards}order of "
        f"shoe Y, coups {numbers(1, 100, 139)}"
    )
    assert f"Finding: shared runs, in shoes Y and Z.\n  {words}." in str(pb.audit(pb.read(tmp_path / "shoes.csv")))
    if backwards:
        printed = command("audit", "shoes.csv", "--json", status=1).stdout
        assert json.loads(printed)["coups_behind"] == {"shared runs": [words]}


@pytest.mark.parametrize("seed", range(8))
def test_the_counts_are_those_of_a_plain_search(monkeypatch, seed):
    monkeypatch.setattr(card_sequences, "_MAX_SHOES_IN_A_BATCH", 2)
    coups = pb.deal(6, pb.Rules(decks=1, cut_card=(6, 15)), seed=seed)
    orders = {}
    for name, columns in card_sequences.ORDERS.items():
        ranks = np.hstack([coups.player_ranks, coups.banker_ranks])[:, columns]
        orders[name] = [bytes(rank for rank in ranks[coups.shoe == shoe].ravel() if rank >= 0) for shoe in range(6)]
    ways = [
        [(old[::step], new) for old, new in zip(orders[pickup], orders[deal][1:], strict=False)]
        for deal in ("pairs", "alternate")
        for pickup, step in product([deal, "hands"], [1, -1])
    ]

    def runs(cards, length):
        return [cards[at : at + length] for at in range(len(cards) - length + 1)]

    longest = max(n for way in ways for old, new in way for n in range(12) if {*runs(old, n)} & {*runs(new, n)})
    together = {sum(runs(new, 2).count(pair) for old, new in way for pair in runs(old, 2)) for way in ways}
    found = {test.name: test.statistic for test in pb.audit(recorded(coups, "ranks")).tests}
    assert found["shared runs"] == longest
    assert found["neighbours"] in together


@pytest.mark.slow
@every_detail
def test_honest_shoes_do_not_stand_out(detail):
    sets = [recorded(pb.deal(3, pb.Rules(decks=6, deal="alternate"), seed=seed), detail) for seed in range(120)]
    p_values = np.array([[found.test.p_value for found in card_order_tests(records)] for records in sets])
    for level in 0.01, 0.2:
        assert (p_values < level).sum(axis=0).max() <= stats.binom.isf(1e-3, 120, level)
    assert (p_values < 0.5).any(axis=0).all()


def test_short_shoes_are_left_out():
    coups = pb.deal(30, seed=1)
    assert pb.audit(coups[coups.coup < 3]).untested["factory order"] == "no shoe has 20 cards"
    found = pb.audit(coups[(coups.coup < 3) | (coups.shoe % 2 == 0)])
    assert ("factory order" in found.counts, found.untested["neighbours"][:21]) == (True, "no two shoes in a row")
    assert pb.audit(coups[(coups.coup == 0) | (coups.shoe > 20)]).passed
