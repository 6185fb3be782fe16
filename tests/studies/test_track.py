"""What a tracker gets out of a shuffle."""

import json
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats

import puntobanco as pb
from puntobanco import _core, shuffles as sh
from puntobanco._run.engines import Workers
from puntobanco.reference import _backend


def rules_of(*steps, pickup="dealt", change_every=8, **rules):
    return pb.Rules(shuffle=sh.Procedure(steps, change_every=change_every, pickup=pickup), **rules)


def at_least(estimate):
    return estimate.value - 3 * estimate.standard_error


SMALL = rules_of(sh.Riffle(), sh.Cut(), decks=1, change_every=3)


@pytest.mark.parametrize(
    "rules, bets",
    [
        (rules_of(sh.Riffle(3), sh.Cut(), decks=3, max_coups=20), ["player", "banker"]),
        (
            rules_of(sh.Shelf(1), pickup="hands", decks=2, deal="alternate", burn=3, cut_card=(12, 30)),
            ["tie", "player_pair", "banker_pair", "dragon7", "tiger_pair"],
        ),
        (rules_of(sh.Slug(30), pickup="hands", decks=1, last_coup="one_more", cut_card=11), ["tie", "banker"]),
        (rules_of(sh.Cut(), pickup="basket", decks=1, tie_pays=12), ["banker", "tie"]),
    ],
)
def test_every_engine_gives_the_references_integers(rules, bets):
    expected = pb.track(rules, 4, bets=bets, seed=2**64 - 1, first_shoe=6, engine="reference")
    assert expected.frequency.value > 0
    for engine in pb.engines():
        assert pb.track(rules, 4, bets=bets, seed=2**64 - 1, first_shoe=6, engine=engine) == expected
        assert np.array_equal(_core.rehearse(rules, 3, Workers(engine, 2)), _backend.rehearse(rules, 3, None))


@pytest.mark.parametrize("riffles, shoes, beaten", [(1, 128, 2.33), (2, 512, 0.51)])
def test_it_wins_more_than_a_tracker_that_adds_up_four_cards_effects(riffles, shoes, beaten):
    """That one saw the whole of the last shoe, and won so much over 20,000 shoes."""
    leak = pb.track(rules_of(sh.Riffle(riffles), sh.Cut(), deal="alternate", burn=0, cut_card=14), shoes, seed=1)
    assert at_least(leak.win_per_shoe) > beaten
    assert abs(leak.neighbours.value - 0.5**riffles) < 4 * leak.neighbours.standard_error + 1 / 415
    assert leak.guessed.value > 0.95 * 0.5**riffles


def test_it_wins_at_three_riffles():
    assert at_least(pb.track(rules_of(sh.Riffle(3), sh.Cut()), 1500, seed=1).win_per_shoe) > 0


@pytest.mark.parametrize("pickup", ["dealt", "hands"])
def test_it_wins_heavily_against_a_slug(pickup):
    """Fifty cards, less the burn, are nine coups."""
    leak = pb.track(rules_of(sh.Slug(50), sh.Cut(), pickup=pickup), 256, seed=1)
    assert at_least(leak.win_per_shoe) > 4


@pytest.mark.parametrize(
    "step",
    [
        sh.Riffle(drops=[0.66, 0.26, 0.05, 0.02, 0.01]),
        sh.Strip(),
        sh.Zones(26, [sh.Riffle()]),
        sh.Stepladder(26, [sh.Strip()]),
        sh.Shelf(1),
    ],
    ids=lambda step: type(step).__name__,
)
def test_it_follows_every_step(step):
    leak = pb.track(rules_of(step, pickup="hands", decks=2, deal="alternate"), 800, seed=1)
    assert at_least(leak.guessed) > 0.3
    assert at_least(leak.win_per_shoe) > 0


@pytest.mark.parametrize("decks", [1, 8])
@pytest.mark.parametrize("step, pickup", [(sh.Wash(), "dealt"), (sh.Cut(), "basket")])
def test_it_finds_nothing_where_there_is_nothing(step, pickup, decks):
    """Not even what a counter would. Its guesses are then the card of which most are left."""
    rules = rules_of(step, pickup=pickup, decks=decks)
    leak = pb.track(rules, 400, bets=["player", "banker", "dragon7", "player_pair"], seed=1)
    assert (leak.frequency.value, leak.win_per_shoe) == (0, pb.Estimate(0, 0))
    assert leak.guessed.value < 0.05
    if pickup == "dealt":
        assert abs(leak.neighbours.value - 1 / (52 * decks)) < 4 * leak.neighbours.standard_error
    else:
        assert leak.neighbours.value < 7 / (52 * decks)  # what lay behind the cut card


@pytest.mark.parametrize("bet", ["banker_pair", "dragon7", "perfect_pair"])
def test_it_is_paid_by_the_cards_dealt(bet):
    """A bet that is always favourable is made on every coup of the shoes that follow another."""
    offer = pb.Bet("offer", lambda c: getattr(pb.bets, bet)().pays(c) + 1.25, getattr(pb.bets, bet)().sees)
    rules = rules_of(sh.Wash(), decks=1)
    coups = pb.deal(100, rules, seed=3, first_shoe=5)
    coups = coups[coups.shoe % 8 > 0]
    leak = pb.track(rules, 100, bets=offer, seed=3, first_shoe=5)
    assert leak.frequency.value == 1
    assert leak.win_per_shoe.value == pytest.approx(offer.pays(coups).sum() / len(set(coups.shoe)))


@pytest.mark.parametrize("bet", ["player_pair", "tie"])
def test_it_knows_that_no_card_comes_twice(bet):
    """A tracker that took the next cards to be independent would expect too many pairs and ties, and lose on them."""
    leak = pb.track(rules_of(sh.Riffle(), sh.Cut(), deal="alternate", burn=0, cut_card=14), 200, bets=bet, seed=1)
    assert at_least(leak.win_per_shoe) > 0


def test_it_cannot_use_cards_that_were_not_shown():
    """Ten coups are dealt. Then the pack is left alone, or cards that nobody saw are brought to the top in order."""
    shown, hidden = (pb.track(rules_of(*s, max_coups=10, burn=0), 400, seed=1) for s in ([], [sh.Zones(104, [])]))
    assert min(shown.neighbours.value, hidden.neighbours.value) > 0.99
    assert at_least(shown.win_per_shoe) > 7
    assert hidden.guessed.value < 0.03
    assert hidden.win_per_shoe.value < 3 * hidden.win_per_shoe.standard_error


@pytest.mark.parametrize("pickup, burn", [("dealt", "first_card"), ("hands", 5), ("basket", 0)])
def test_it_is_told_only_the_cards_shown_and_each_after_it_has_spoken(monkeypatch, pickup, burn):
    """Of the reference, whose integers the engines give."""
    calls = []

    class Spied(_backend.Tracker):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            for name in "start", "discard", "choose", "guess", "see":
                setattr(self, name, lambda *given, name=name: calls.append((name, *given)))

    monkeypatch.setattr(_backend, "Tracker", Spied)
    rules = rules_of(sh.Cut(), pickup=pickup, burn=burn, decks=1, cut_card=15)
    pb.track(rules, 2, seed=4, engine="reference")

    (old, new), known = pb.shuffle(2, rules, seed=4).tolist(), [None] * 52
    expected = [("start", known)] + [("discard", new[0])] * (burn == "first_card")
    known[0] = old[0] if burn == "first_card" else None
    for coup in pb.deal(2, rules, seed=4):
        hands = [card for card in (*coup.player_cards, *coup.banker_cards) if card != 255]
        places = slice(coup.position, coup.position + len(hands))
        if coup.shoe == 1:
            expected += [("choose",), *(call for card in new[places] for call in [("guess",), ("see", card)])]
        elif pickup != "basket":
            known[places] = hands if pickup == "hands" else old[places]
    assert calls == expected


def test_error_bars_take_the_chain_as_the_unit():
    """With no shuffle, a chain's shoes are all the same."""
    rules = rules_of(decks=1, change_every=6)
    runs = [pb.track(rules, 40 * 6, seed=seed, threads=1).win_per_shoe for seed in range(60)]
    values, errors = np.transpose([(run.value, run.standard_error) for run in runs])
    least, most = stats.chi2.interval(0.999, 59)
    assert least < 59 * values.var(ddof=1) / (errors**2).mean() < most
    assert pb.track(rules, 6).win_per_shoe.standard_error == math.inf
    assert "95% interval" in str(pb.track(rules, 60))
    assert math.isnan(pb.track(rules, 1).guessed.value)


def test_any_split_gives_the_same(tmp_path):
    whole = pb.track(SMALL, 500, seed=1, first_shoe=4, threads=1)
    assert pb.track(SMALL, 500, seed=1, first_shoe=4, threads=3) == whole
    assert sum(pb.track(SMALL, n, seed=1, first_shoe=first) for first, n in [(6, 1), (4, 2), (7, 497)]) == whole
    pb.track(SMALL, 100, seed=1, first_shoe=4, checkpoint=tmp_path / "run.json")
    with ThreadPoolExecutor(2) as pool:
        assert pb.track(SMALL, 500, first_shoe=4, checkpoint=tmp_path / "run.json", executor=pool) == whole
    with pytest.raises(ValueError, match="different payoffs"):
        whole + pb.track(SMALL, 3, bets="banker")


@pytest.mark.parametrize(
    "rules, bets, says",
    [
        (None, "banker", "every shoe perfectly.*Procedure"),
        (rules_of(sh.Cut(), change_every=1), "banker", "change_every=1"),
        (SMALL, [], "from 1 to 64"),
        (
            SMALL,
            pb.Bet("clubs", lambda c: c.player_suits[:, 2] == 0, "cards"),
            "'clubs' has sees=.cards.*follows only ranks",
        ),
    ],
)
def test_what_cannot_be_tracked_is_refused(rules, bets, says):
    with pytest.raises(ValueError, match=says):
        pb.track(rules, 10, bets=bets)


def test_the_command(command, tmp_path):
    (tmp_path / "house.py").write_text(
        "import puntobanco as pb\nfrom puntobanco.shuffles import *\n"
        "rules = pb.Rules(decks=1, shuffle=Procedure([Riffle(), Cut()], change_every=3))\n"
    )
    rules, run = f"{tmp_path / 'house.py'}:rules", ("--shoes", 90, "--seed", 1, "--bet", "tie", "--bet", "banker")
    leak = pb.track(SMALL, 90, bets=["tie", "banker"], seed=1)
    assert command("track", "--rules", rules, *run).stdout == f"{leak}\n"
    printed = command("track", rules, *run, "--json").stdout
    assert pb.Tracking.from_json(printed) == leak
    for name in "neighbours", "guessed", "frequency", "win_per_shoe":
        assert json.loads(printed)[name]["value"] == getattr(leak, name).value
    assert json.loads(printed)["guessed"] == vars(leak.guessed)
    assert "house.py:rules" in command("track", status=2).stderr
