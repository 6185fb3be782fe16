"""Real shuffles: each step against its mathematics, and every engine and analysis against the reference."""

import dataclasses
import json
import math
import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise, permutations

import numpy as np
import pytest
from hypothesis import assume, given, settings, strategies as st

import puntobanco as pb
from helpers import DATA, DRAGON_TAGS, ENGINES, any_rules, coverage, first_shoes, seeds
from puntobanco import _core, reference, shuffles as sh
from puntobanco._embedding import for_cython
from puntobanco._odds.spread import spread_of
from puntobanco._run.engines import Shoes, Workers
from puntobanco._studies.simulation.priced import PricedBet, Sums
from puntobanco._studies.simulation.simulate import _pay
from puntobanco.reference._shuffles import riffle

DROPS = (0.66, 0.26, 0.05, 0.02, 0.01)
HOUSE = sh.Procedure([sh.Zones(grab=52, steps=[sh.Riffle(2), sh.Strip(), sh.Riffle()]), sh.Cut()])
SLOPPY = pb.Rules(
    decks=2,
    cut_card=(14, 30),
    shuffle=sh.Procedure([sh.Riffle(drops=DROPS), sh.Cut()], change_every=3, pickup="hands"),
)
UNSHUFFLED = pb.Rules(decks=2, shuffle=sh.Procedure([]))  # each shoe comes eight times
COUNTER = pb.systems.Counter("dragon7", DRAGON_TAGS, ramp={4: 1})


def steps(depth=2):
    sizes = st.integers(1, 20) | st.integers(1, 200)
    simple = (
        st.builds(
            sh.Riffle, st.integers(1, 3), st.sampled_from([None, None, DROPS, [1], [0] * 31 + [1], [0.5, 0.5, 0]])
        )
        | st.builds(sh.Strip, st.tuples(st.integers(1, 2), st.integers(2, 12)) | sizes)
        | st.builds(sh.Cut, st.integers(0, 200))
        | st.builds(sh.Shelf, st.integers(1, 100))
        | st.just(sh.Wash())
    )
    nested = [st.builds(kind, sizes, steps(depth - 1)) for kind in (sh.Zones, sh.Stepladder, sh.Slug) if depth]
    return st.lists(st.one_of(simple, *nested), max_size=3)


@st.composite
def physical_rules(draw):
    start, pickup = draw(st.sampled_from(["washed", "new"])), draw(st.sampled_from(["dealt", "hands", "basket"]))
    procedure = sh.Procedure(draw(steps()), start, draw(st.integers(1, 5)), pickup)
    try:
        return dataclasses.replace(draw(any_rules()), shuffle=procedure)
    except ValueError:
        assume(False)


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


# The steps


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


# Chains


def test_the_cards_are_changed_on_time():
    perfect = pb.shuffle(24, pb.Rules(decks=2), seed=3)
    assert np.array_equal(pb.shuffle(20, UNSHUFFLED, seed=3, first_shoe=3), perfect[np.arange(3, 23) // 8 * 8])
    new = pb.shuffle(2, pb.Rules(shuffle=sh.Procedure([], start="new")), seed=3)
    assert new.tolist() == [[4 * rank + suit for suit in range(4) for rank in range(13)] * 8] * 2


@pytest.mark.parametrize("deal", ["pairs", "alternate"])
def test_cards_are_picked_up_as_the_procedure_says(deal):
    def two_shoes(pickup):
        rules = pb.Rules(deal=deal, cut_card=(60, 90), shuffle=sh.Procedure([], pickup=pickup))
        return *pb.shuffle(2, rules, seed=4).tolist(), pb.deal(1, rules, seed=4)

    first, second, coups = two_shoes("hands")
    hands = [card for card in np.hstack([coups.player_cards, coups.banker_cards]).ravel().tolist() if card < 52]
    burnt, used = int(coups.position[0]), int(coups.position[0]) + len(hands)
    assert second == first[:burnt] + hands + first[used:] != first
    first, second, _ = two_shoes("basket")
    assert (sorted(second[:used]), second[used:]) == (sorted(first[:used]), first[used:])
    assert np.mean(np.equal(first[:used], second[:used])) < 0.1


@given(physical_rules(), seeds, first_shoes, st.sampled_from([0, 0, 1, 7]))
def test_every_engine_deals_the_references_cards(rules, seed, first, turn):
    shoes = Shoes(rules, seed, first, 3, turn)
    cards = [list(reference._game.shoe_of(rules, seed, first + i, turn)) for i in range(3)]
    tally, _ = (workers := Workers("reference", 1)).backend.tally(shoes, [], workers)
    assert sorted(cards[2]) == sorted(list(range(52)) * rules.decks)
    for engine in ENGINES:
        assert _core.shuffle(shoes, Workers(engine, 1)).tolist() == cards
        assert np.array_equal(_core.tally(shoes, [], Workers(engine, 1))[0], tally)


CUT_ONLY = pb.Rules(decks=2, shuffle=sh.Procedure([sh.Cut()], change_every=3))  # which leaves the odds alone
ANALYSES = {
    "simulate": lambda shoes, **run: pb.simulate(shoes, bets=["tiger_pair", "dragon7"], **run),
    "count": lambda shoes, **run: pb.count("dragon7", DRAGON_TAGS, shoes, **run),
    "perfect_play": lambda shoes, **run: pb.perfect_play("tie", shoes, **run),
    "streaks": pb.streaks,
    "risk": lambda shoes, **run: pb.risk(COUNTER, shoes, **run),
    "counter": lambda trials, **run: pb.backtest(COUNTER, trials, bankroll=9, coups=60, **run),
    "backtest": lambda trials, **run: pb.backtest(pb.systems.Paroli("follow"), trials, bankroll=9, coups=90, **run),
    "short trials": lambda trials, **run: pb.backtest(pb.systems.Labouchere(), trials, bankroll=50, coups=3, **run),
}


@pytest.mark.parametrize("name", ANALYSES)
def test_every_analysis_takes_a_procedure(name):
    rules = CUT_ONLY if name == "perfect_play" else SLOPPY
    analyse, run = ANALYSES[name], {"rules": rules, "seed": 5}
    few = analyse(4, first_shoe=2**64 - 4, engine="reference", **run)
    assert analyse(4, first_shoe=2**64 - 4, **run) == few
    whole = analyse(700, first_shoe=1, engine="scalar", threads=1, **run)
    for engine in ENGINES:
        parts = [analyse(end - start, first_shoe=start, engine=engine, **run) for start, end in pairwise([1, 200, 701])]
        assert sum(parts) == whole
    with ThreadPoolExecutor(2) as pool:
        assert str(analyse(700, first_shoe=1, executor=pool, engine="scalar", **run)) == str(whole)
    for copy in type(whole).from_json(whole.to_json()), pickle.loads(pickle.dumps(whole)):
        assert (copy, copy.rules, str(copy)) == (whole, rules, str(whole))
    assert repr(rules.shuffle) in " ".join(str(whole).split())


def test_dealing_streams_and_the_table_see_the_same_shoes():
    coups = pb.deal(7, SLOPPY, seed=6)
    assert coups.winner.tolist() == ["PBT".index(c.result) for n in range(7) for c in reference.deal(SLOPPY, 6, n)]
    assert np.array_equal(pb.play(pb.shuffle(7, SLOPPY, seed=6), SLOPPY, seed=6).player_cards, coups.player_cards)
    chunks = [chunk.player_cards for chunk in pb.stream(7, SLOPPY, seed=6, chunk_shoes=2)]
    assert np.array_equal(np.concatenate(chunks), coups.player_cards)
    table = pb.Table(SLOPPY, seed=6)
    assert [table.play().coup.winner for _ in coups.winner] == coups.winner.tolist()


def test_a_trial_starts_with_the_shoe_of_its_number():
    class Flat(pb.systems.System):
        def bet(self, history, bankroll):
            return "player", 1

    coups = pb.deal(9, SLOPPY, seed=7)
    first_five = np.where(coups.coup < 5, pb.bets.player().pays(coups), 0)
    short = pb.backtest(pb.systems.Flat("player"), 9, bankroll=500, coups=5, rules=SLOPPY, seed=7)
    assert np.array_equal(short.final - 500, np.bincount(coups.shoe, first_five))
    native, stepped = (
        pb.backtest(system, 4, bankroll=500, coups=100, rules=SLOPPY, seed=7)
        for system in (pb.systems.Flat("player"), Flat())
    )
    assert np.array_equal(native.final, stepped.final)


def test_a_checkpoint_resumes_in_the_middle_of_a_chain(tmp_path):
    path = tmp_path / "run.json"
    pb.simulate(100, SLOPPY, seed=8, checkpoint=path)
    assert pb.simulate(300, SLOPPY, checkpoint=path) == pb.simulate(300, SLOPPY, seed=8)
    other = dataclasses.replace(SLOPPY, shuffle=dataclasses.replace(SLOPPY.shuffle, change_every=4))
    with pytest.raises(ValueError, match=r"different rules: shuffle is Procedure.*change_every=4"):
        pb.simulate(400, other, checkpoint=path)


# Error bars


def test_a_shoe_that_is_dealt_eight_times_counts_once():
    def errors(shoes, rules):
        run = {"rules": rules, "seed": 9}
        result = pb.simulate(shoes, bets=["tiger_pair"], **run)
        trials = pb.backtest(pb.systems.Flat(), shoes, bankroll=3, target=6, coups=15, **run)
        estimates = [
            *map(result.house_edge, ["banker", "tiger_pair"]),
            result.probability("tie"),
            pb.count("dragon7", DRAGON_TAGS, shoes, **run).at(4).frequency,
            pb.perfect_play("dragon7", shoes, **run).win_per_shoe,
            pb.risk(COUNTER, shoes, **run).frequency,
            *(trials.ruin, trials.reached_target, trials.profit, trials.loss_per_unit_staked),
        ]
        return np.array([estimate.standard_error for estimate in estimates])

    # Each error from 64 groups is itself uncertain by 9%, and taking the shoe as the unit would give 0.35.
    assert errors(8 * 1024, UNSHUFFLED) / errors(1024, pb.Rules(decks=2)) == pytest.approx(np.ones(10), abs=0.45)


def test_a_bet_that_is_called_on_the_coups_is_grouped_by_chain_too():
    called = PricedBet("tie", "", spread_of(pb.bets.tie(), SLOPPY), (Sums(),) * 64, pb.bets.tie())
    (paid,) = _pay([called], Shoes(SLOPPY, 1, 2, 300), Workers("scalar", 1))
    assert paid.house_edge(SLOPPY) == pb.simulate(300, SLOPPY, seed=1, first_shoe=2).house_edge("tie")


def test_intervals_cover_under_a_very_poor_shuffle():
    """With washed cards and no look at them, each shoe alone is uniform: so the perfect shuffle has the truth."""
    rules = pb.Rules(decks=1, shuffle=sh.Procedure([sh.Cut()], change_every=16))
    truth = pb.simulate(2 * 10**6, pb.Rules(decks=1), seed=0).probability("player_pair").value
    runs = [pb.simulate(1024, rules, seed=seed, threads=1).probability("player_pair") for seed in range(1, 201)]
    assert coverage(runs, truth) == pytest.approx(0.95, abs=3 * math.sqrt(0.95 * 0.05 / 200))


@pytest.mark.parametrize("chains", [2, 4, 10])
def test_intervals_cover_with_few_chains(chains):
    rules = pb.Rules(shuffle=sh.Procedure([sh.Cut()]))
    edges = [pb.simulate(8 * chains, rules, seed=seed, threads=1).house_edge("banker") for seed in range(400)]
    assert max(edge.standard_error for edge in edges) < math.inf
    share = coverage(edges, pb.exact().house_edge("banker"))
    assert share == pytest.approx(0.95, abs=3 * math.sqrt(0.95 * 0.05 / 400))


def test_a_stub_of_a_chain_is_not_a_whole_batch():
    rules = pb.Rules(shuffle=sh.Procedure([sh.Cut()], change_every=20))
    assert pb.simulate(21, rules, seed=1).house_edge("player").standard_error == math.inf
    assert pb.backtest(pb.systems.Flat(), 21, bankroll=99, coups=80, rules=rules).profit.standard_error == math.inf
    edges = [pb.simulate(41, rules, seed=seed, threads=1).house_edge("player") for seed in range(300)]
    share = coverage(edges, pb.exact().house_edge("player"))
    assert share == pytest.approx(0.95, abs=3 * math.sqrt(0.95 * 0.05 / 300))


def test_groups_and_chains_are_counted_across_ranges():
    ranges = [(1, 2, 3), (1, 6, 1), (1, 8, 700), (2, 707, 9), (2, 2**64 - 5, 5)]
    study = sum(pb.streaks(shoes, UNSHUFFLED, seed=seed, first_shoe=first) for seed, first, shoes in ranges)
    chains = [(seed, shoe // 8) for seed, first, shoes in ranges for shoe in range(first, first + shoes)]
    assert study._chain_starts().tolist() == sorted(map(chains.index, set(chains)))
    assert study._group_sizes().tolist() == np.bincount([chain % 64 for _, chain in chains]).tolist()


def test_few_chains_are_not_trusted():
    assert pb.simulate(8, UNSHUFFLED, seed=1).house_edge("tie").standard_error == math.inf
    assert "95% interval" in str(pb.simulate(20, UNSHUFFLED, seed=1))
    assert "95% interval" not in str(pb.simulate(240, UNSHUFFLED, seed=1))
    assert pb.simulate(10**6, UNSHUFFLED, seed=1, precision=0.5).shoes == 64 * 8


# What rests on a perfect shuffle


def test_risk_under_a_procedure_adds_up_results():
    found, coups = pb.risk(pb.systems.Flat("tie"), 50, SLOPPY, seed=1), pb.deal(50, SLOPPY, seed=1)
    assert found.win_per_shoe.value == pytest.approx(pb.bets.tie().pays(coups).sum() / 50)


def test_the_command_takes_a_procedure_from_a_file(command, tmp_path):
    (tmp_path / "own.py").write_text(
        f"from puntobanco import Rules\nfrom puntobanco.shuffles import *\nours = {SLOPPY!r}"
    )
    line = ["simulate", "--rules", "own.py:ours", "--shoes", 9, "--seed", 1, "--bet", "tie"]
    assert pb.Result.from_json(command(*line, "--json").stdout) == pb.simulate(9, SLOPPY, seed=1, bets=["tie"])
    assert "Exact" not in command(*line).stdout


def test_a_run_is_cut_again_only_if_the_cut_does_not_change_the_next_shoe():
    def study(cut, pickup):
        rules = pb.Rules(cut_card=cut, shuffle=dataclasses.replace(HOUSE, pickup=pickup))
        return pb.count("dragon7", DRAGON_TAGS, 100, rules, seed=1)

    assert study(14, "dealt").at(2, cut_card=52) == study(52, "dealt").at(2)
    with pytest.raises(ValueError, match="cannot be cut again: run it with cut_card=52"):
        study(14, "hands").at(2, cut_card=52)


def test_the_gpu_and_cython_refuse_a_procedure():
    with pytest.raises(ValueError, match="engine='cuda' deals only perfect shuffles"):
        pb.simulate(10, SLOPPY, engine="cuda")
    with pytest.raises(ValueError, match="Cython API and the GPU deal only perfect shuffles"):
        for_cython(1, SLOPPY)


# The value


@settings(max_examples=15)
@given(physical_rules())
def test_a_procedure_is_a_value_that_prints_as_its_source(rules):
    names = vars(sh) | {"Rules": pb.Rules}
    for copy in eval(repr(rules), names), pickle.loads(pickle.dumps(rules)):
        assert (copy, hash(copy)) == (rules, hash(rules))
    assert pb.Streaks.from_json(pb.streaks(1, rules).to_json()).rules == rules
    with pytest.raises(dataclasses.FrozenInstanceError):
        rules.shuffle.steps = ()


def test_a_perfect_shuffle_is_stored_and_printed_as_before():
    assert "shuffle" not in repr(pb.Rules()) + pb.simulate(1).to_json()
    assert "by_group" not in pb.simulate(1).to_json()
    assert sh.Zones() != sh.Stepladder()


def nested(depth):
    return sh.Slug(1, [nested(depth - 1)]) if depth else sh.Riffle()


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda: sh.Riffle(0), ValueError, "times must be a whole number from 1 to 1000"),
        (lambda: sh.Riffle(10**9), ValueError, "times must be a whole number from 1 to 1000"),
        (lambda: sh.Riffle(drops=[0.6, 0.3]), ValueError, "adds up to 0.9"),
        (lambda: sh.Riffle(drops=[]), ValueError, "adds up to 0"),
        (lambda: sh.Riffle(drops=[66, 26, 5, 2, 1]), ValueError, "0.66 is 66%"),
        (lambda: sh.Riffle(drops=[1.5, -0.5]), ValueError, "a chance from 0 to 1"),
        (lambda: sh.Riffle(drops=[math.nan]), ValueError, "finite"),
        (lambda: sh.Riffle(drops=[1 / 33] * 33), ValueError, "more than 32 entries"),
        (lambda: sh.Riffle(drops=0.5), TypeError, "drops must be the chances"),
        (lambda: sh.Strip((6, 3)), ValueError, r"did you mean \(3, 6\)"),
        (lambda: sh.Cut(-1), ValueError, "margin must be"),
        (lambda: sh.Shelf(0), ValueError, "shelves must be"),
        (lambda: sh.Zones(0), ValueError, "grab must be"),
        (lambda: sh.Procedure(sh.Riffle()), TypeError, "a list of steps"),
        (lambda: sh.Procedure([sh.Riffle]), TypeError, r"Call it: Riffle\(\)"),
        (lambda: sh.Procedure([], start="wash"), ValueError, "Did you mean 'washed'"),
        (lambda: sh.Procedure([], pickup="any"), ValueError, "pickup must be one of"),
        (lambda: sh.Procedure([], change_every=0), ValueError, "change_every must be"),
        (lambda: sh.Procedure([sh.Riffle(600)] * 2), ValueError, "1,200 passes"),
        (lambda: sh.Procedure([sh.Stepladder(9, [sh.Riffle(500)])]), ValueError, "1,001 passes"),
        (lambda: sh.Procedure([nested(5)]), ValueError, "nested more than 4 deep"),
        (lambda: pb.Rules(shuffle=[sh.Riffle()]), TypeError, r"Procedure\(\[...\]\)"),
        (lambda: pb.Rules(shuffle=sh.Procedure([sh.Zones(417)])), ValueError, "grab=417 .* pack of 416 cards"),
        (lambda: pb.Rules(shuffle=sh.Procedure([sh.Zones(9, [sh.Slug(19)])])), ValueError, "cards=19 .* pack of 18"),
        (lambda: pb.Rules(decks=1, shuffle=sh.Procedure([sh.Slug(50, [sh.Strip()])])), ValueError, "pack of 2 cards"),
    ],
)
def test_what_cannot_be_done_is_refused(make, error, words):
    with pytest.raises(error, match=words):
        make()


def test_what_is_just_within_the_limits_is_done():
    for done, every in ([nested(4)], 2), ([sh.Riffle(1000)], 2), ([sh.Riffle(drops=[1 / 3] * 3)], 10_000):
        rules = pb.Rules(decks=12, shuffle=sh.Procedure(done, change_every=every))
        assert np.bincount(pb.shuffle(1, rules, first_shoe=every - 1)[0]).tolist() == [12] * 52
        assert pb.Streaks.from_json(pb.streaks(1, rules).to_json()).rules == rules


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda saved: saved["rules"]["shuffle"].update(version=2), "shuffle has version 2"),
        (lambda saved: saved["rules"]["shuffle"].pop("pickup"), "missing or unknown fields"),
        (lambda saved: saved["rules"]["shuffle"]["steps"][0].update(step="Faro"), "step must be one of"),
        (lambda saved: saved["rules"]["shuffle"]["steps"][0].update(times="2"), "times must be"),
        (lambda saved: saved["rules"].update(shuffle=[]), "a procedure with a version"),
        (lambda saved: saved.pop("by_group"), "'by_group' is missing"),
        (lambda saved: saved.update(by_group=json.loads(pb.simulate(1, SLOPPY).to_json())["by_group"]), "add up"),
    ],
)
def test_a_damaged_procedure_or_group_is_refused(damage, words):
    damage(saved := json.loads(pb.simulate(5, SLOPPY, seed=1).to_json()))
    with pytest.raises(ValueError, match=words):
        pb.Result.from_json(json.dumps(saved))


@pytest.mark.parametrize("engine", [*ENGINES, "reference"])
def test_the_stored_stream_of_procedures_is_still_dealt(engine):
    for line in (DATA / "shuffles_v1.json").read_text().splitlines():
        case = json.loads(line)
        saved = pb.Result.from_json(json.dumps(case["result"]))
        run = {"seed": saved.seed, "first_shoe": saved.first_shoe, "engine": engine}
        assert pb.simulate(saved.shoes, saved.rules, **run) == saved
        assert pb.shuffle(saved.shoes, saved.rules, **run)[-1].tobytes().hex() == case["last_shoe"]
        trials = pb.backtest(pb.systems.Flat("player"), 2, bankroll=1000, coups=300, rules=saved.rules, **run)
        assert trials.final.tolist() == case["flat_after_300"]
        assert pickle.loads(case["pickle"].encode()) == saved.rules
