"""Counting, perfect play and tags."""

import dataclasses
import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import puntobanco as pb
from helpers import DRAGON_TAGS, ENGINES, any_rules, assert_near, coverage, first_shoes, seeds
from puntobanco import reference, shuffles

UNBALANCED = [1, 1, -2, 3, -2, -1, -1, 0, 4, 1, 0, -1, 2]
ONLY_CUT = pb.Rules(decks=2, shuffle=shuffles.Procedure([shuffles.Cut()]))  # each shoe is uniform, and like the last
NEW_PACKS = pb.Rules(shuffle=shuffles.Procedure([shuffles.Riffle(2), shuffles.Cut()], start="new", change_every=1))


def moments(rules, seed, shoes):
    """Before each coup, the cards seen by rank. Written from the conventions, apart from the package's own."""
    for shoe in range(shoes):
        seen = reference.shuffled(rules.decks, seed, shoe)[: rules.burn == "first_card"]
        for coup in reference.deal(rules, seed, shoe):
            yield np.bincount(np.array(seen, int) // 4, minlength=13)
            seen += coup.player + coup.banker


@pytest.mark.slow
@settings(max_examples=20)
@given(any_rules(), seeds, st.sampled_from([-3, 0, 4, Fraction(13, 3), 2.5]))
def test_a_trigger_bets_on_just_the_right_coups(rules, seed, trigger):
    seen, payouts = np.array(list(moments(rules, seed, 30))), pb.bets.player_bonus().pays(pb.deal(30, rules, seed=seed))
    running, unseen = seen @ UNBALANCED, 52 * rules.decks - seen.sum(axis=1)
    study = pb.count("player_bonus", UNBALANCED, 30, rules, seed=seed)
    true = np.array([Fraction(52 * int(count), int(cards)) for count, cards in zip(running, unseen, strict=True)])
    for play, chosen in (study.at(trigger), true >= trigger), (study.at(running_count=trigger), running >= trigger):
        assert (play.bets, play.coups, play.win_per_shoe.value) == (chosen.sum(), len(seen), payouts[chosen].sum() / 30)
        assert play.win_per_100.value == pytest.approx(100 * payouts[chosen].sum() / len(seen))

    table, floors = study.by_true_count(), np.array([math.floor(count) for count in true])
    assert table.true_count.tolist() == sorted(set(floors))
    assert table["frequency"] == pytest.approx([np.mean(floors == floor) for floor in table.true_count])
    assert table.advantage == pytest.approx([payouts[floors == floor].mean() for floor in table.true_count])


def test_the_triggers_boundary_is_exact():
    seen = np.array(list(moments(pb.Rules(), 1, 400)))
    on_it = np.count_nonzero(52 * (seen @ [*DRAGON_TAGS, 0, 0, 0]) == 4 * (416 - seen.sum(axis=1)))
    study = pb.count("dragon7", DRAGON_TAGS, 400, seed=1)
    assert study.at(4).bets - study.at(4.000001).bets == on_it > 0


@settings(max_examples=15)
@given(any_rules(), seeds, first_shoes, st.integers(1, 70))
def test_counting_and_streaks_match_the_reference(rules, seed, first, shoes):
    options = {"seed": seed, "first_shoe": first}
    study = pb.count("banker", UNBALANCED, shoes, rules, engine="reference", **options)
    streaks = pb.streaks(shoes, rules, engine="reference", **options)
    for engine in ENGINES:
        assert pb.count("banker", UNBALANCED, shoes, rules, engine=engine, threads=3, **options) == study
        assert pb.streaks(shoes, rules, engine=engine, **options) == streaks


def test_counts_past_a_byte_and_a_bet_with_many_payouts():
    bet = pb.Bet("many", lambda c: 40 * c.player_total + 4 * c.banker_total + 2 * c.player_pair + c.banker_drew - 200)
    for rules, shoes in (pb.Rules(max_coups=2, burn=0), 10**6), (pb.Rules(), 20_000):
        play, result = pb.count(bet, UNBALANCED, shoes, rules, seed=1).at(-1e9), pb.simulate(shoes, rules, seed=1)
        assert (play.bets, play.advantage.value) == (result.coups, -result.house_edge(bet).value)


@pytest.mark.parametrize("ending", ["finish", "stop", "one_more", "always_one_more"])
def test_a_shallower_cut_equals_a_direct_run(ending):
    deep = pb.Rules(decks=2, cut_card=12, last_coup=ending)
    study, perfect = pb.count("panda8", UNBALANCED, 3000, deep, seed=1), pb.perfect_play("panda8", 300, deep, seed=1)
    for cut in (13, 14, 15, 52, 92):
        rules = dataclasses.replace(deep, cut_card=cut)
        assert study.at(0, cut_card=cut) == pb.count("panda8", UNBALANCED, 3000, rules, seed=1).at(0)
        direct = pb.perfect_play("panda8", 300, rules, seed=1).at()
        assert repr(perfect.at(cut_card=cut)) == repr(direct)  # as text, so that NaN equals NaN


# Eliot Jacobson's published studies. The slack is half of each figure's last digit.
@pytest.mark.slow
@pytest.mark.parametrize(
    "bet, tags, trigger, frequency, advantage, slack, win",
    [
        ("dragon7", DRAGON_TAGS, 4, 0.0916, 0.0803, 5e-5, 0.597),
        ("panda8", [1, 1, -2, -2, -2, -1, -1, -2, 4, 1], 11, 0.0461, 0.063, 5e-4, 0.237),
    ],
)
def test_the_published_studies(bet, tags, trigger, frequency, advantage, slack, win):
    play = pb.count(bet, tags, 4 * 10**6, "las_vegas", seed=2).at(trigger)
    assert_near(play.frequency, frequency, slack=5e-5)
    assert_near(play.advantage, advantage, slack=slack)
    assert_near(play.win_per_shoe, win, slack=5e-4)
    assert list(pb.best_tags(bet, level=max(tags)).tags) == tags


def test_the_ending_moves_the_frequency():
    rules = pb.Rules.preset("las_vegas", last_coup="always_one_more")
    assert_near(pb.count("dragon7", DRAGON_TAGS, 4 * 10**6, rules, seed=3).at(4).frequency, 0.0925, slack=5e-5)


@pytest.mark.slow
def test_intervals_cover_the_truth():
    """Two decks keep it quick. benchmarks/intervals.py does the same for eight."""
    rules = pb.Rules.preset("las_vegas", decks=2)
    truth = pb.count("dragon7", DRAGON_TAGS, 2 * 10**7, rules, seed=10**6).at(4)
    plays = [pb.count("dragon7", DRAGON_TAGS, 2000, rules, seed=seed).at(4) for seed in range(1500)]
    for figure in ("frequency", "advantage", "win_per_shoe", "win_per_100"):
        assert 0.93 <= coverage([getattr(play, figure) for play in plays], getattr(truth, figure).value) <= 0.97


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda: pb.count(pb.Bet("all", lambda c: c.winner, "cards"), DRAGON_TAGS, 10), 'sees="cards"'),
        (lambda: pb.count("tie", [1] * 11, 10), "not 11"),
        (lambda: pb.count("tie", [0.5] * 10, 10), "0.5"),
        (lambda: pb.count("tie", [10**6] * 10, 10), "127"),
        (lambda: pb.count("tie", [100, -100] * 5, 10), "tags are too large"),
        (lambda: pb.count("tie", DRAGON_TAGS, 10).at(1, cut_card=6), "deeper"),
        (lambda: pb.count("tie", DRAGON_TAGS, 10).at(1, cut_card=410), "no coup"),
        (lambda: pb.count("tie", DRAGON_TAGS, 10).at(math.nan), "trigger"),
        (lambda: pb.count("tie", DRAGON_TAGS, 10, pb.Rules(cut_card=(7, 9))).at(1, cut_card=52), "random"),
        (lambda: pb.perfect_play("perfect_pair", 10), "reads suits"),
        (lambda: pb.best_tags("player_pair"), "same effect"),
        (lambda: pb.best_tags("tie", level=0), "level"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.slow
@pytest.mark.parametrize("bet", ["dragon7", "either_pair"])
def test_perfect_play_bets_on_the_exact_expectation(bet):
    rules = pb.Rules.preset("las_vegas", decks=2)
    wins = [-pb.exact(rules, counts=8 - seen).house_edge(bet) for seen in moments(rules, 4, 40)]
    perfect = pb.perfect_play(bet, 40, rules, seed=4)
    assert perfect.frequency.value == sum(win > 0 for win in wins) / len(wins) > 0
    assert perfect.win_per_shoe.value == pytest.approx(float(sum(win for win in wins if win > 0)) / 40, abs=1e-8)
    assert all(pb.perfect_play(bet, 40, rules, seed=4, engine=engine, threads=3) == perfect for engine in ENGINES)
    assert pb.perfect_play(bet, 3, rules, seed=4, engine="reference") == pb.perfect_play(bet, 3, rules, seed=4)


def test_too_few_bets_cannot_tell_the_error():
    study = pb.count("dragon7", DRAGON_TAGS, 100, seed=1)
    for play in study.at(600), pb.perfect_play("tie", 1000, "online", seed=1), pb.perfect_play("tie", 20, seed=1):
        assert play.advantage.standard_error == play.win_per_shoe.standard_error == math.inf
        assert 0 <= play.frequency.confidence_interval()[0] < play.frequency.confidence_interval()[1] < 0.05
    assert study.at(4).win_per_shoe.standard_error < math.inf


@pytest.mark.slow
def test_a_study_says_when_its_tags_are_unbalanced():
    assert "add up to +4" in str(pb.count("dragon7", [*DRAGON_TAGS[:9], 1], 1000, seed=1))
    assert "add up" not in str(pb.count("dragon7", DRAGON_TAGS, 1000, seed=1))


def test_perfect_play_is_the_ceiling():
    perfect = pb.perfect_play("dragon7", 30_000, "las_vegas", seed=5).win_per_shoe
    assert perfect.value - 4 * perfect.standard_error > 0.597


@pytest.mark.parametrize("bet", ["banker", "tie", "lucky6"])
def test_best_tags_are_the_best(bet):
    effects = np.array(pb.exact().effects_of_removal(bet))
    every = np.array(list(itertools.product((-1, 0, 1), repeat=10)))[:, [*range(10), 9, 9, 9]]
    every = every[(every.sum(axis=1) == 0) & every.any(axis=1)]
    best = (every @ effects / np.linalg.norm(every, axis=1)).max() / np.linalg.norm(effects - effects.mean())
    found = pb.best_tags(bet, level=1)
    by_rank = [*found.tags, *found.tags[-1:] * 3]
    assert sum(by_rank) == 0
    assert found.correlation == pytest.approx(best) == np.corrcoef(by_rank, effects)[0, 1]


@pytest.mark.slow
def test_perfect_play_of_a_bet_that_is_seldom_positive_covers_or_cannot_tell():
    rules = pb.Rules(decks=1)
    truth = pb.perfect_play("tie", 2 * 10**5, rules, seed=1000).at()
    for shoes, told in (300, False), (3000, True):
        plays = [pb.perfect_play("tie", shoes, rules, seed=seed, threads=1).at() for seed in range(150)]
        assert all((play.win_per_shoe.standard_error < math.inf) == told for play in plays)
        for figure in ("frequency", "advantage", "win_per_shoe"):
            assert coverage([getattr(play, figure) for play in plays], getattr(truth, figure).value) > 0.9


def test_perfect_plays_interval_reaches_further_up_than_down():
    win = pb.perfect_play("dragon7", 40, seed=1).win_per_shoe
    low, high = win.confidence_interval()
    assert high - win.value > 1.5 * (win.value - low) > 0


def test_perfect_play_is_refused_where_the_procedure_can_change_the_odds():
    with pytest.raises(ValueError, match=r"perfect_play rests on a perfect shuffle.*can change the odds.*track"):
        pb.perfect_play("dragon7", 10, NEW_PACKS)
    uniform = pb.perfect_play("dragon7", 2000, ONLY_CUT, seed=1)
    assert_near(uniform.win_per_shoe, pb.perfect_play("dragon7", 10**5, pb.Rules(decks=2), seed=2).win_per_shoe.value)


@pytest.mark.slow
@pytest.mark.parametrize("chains", [2, 4, 10])
def test_a_counts_intervals_cover_with_few_chains(chains):
    tags, seeds = [1, 1, 1, 1, -1, -1, -1, -1, 0, 0], 200
    truth = pb.count("banker", tags, 10**6, pb.Rules(decks=2), seed=1000).at(-4)
    plays = [pb.count("banker", tags, 8 * chains, ONLY_CUT, seed=seed, threads=1).at(-4) for seed in range(seeds)]
    for figure in ("frequency", "advantage", "win_per_shoe"):
        covered = coverage([getattr(play, figure) for play in plays], getattr(truth, figure).value)
        assert covered == pytest.approx(0.95, abs=3 * math.sqrt(0.95 * 0.05 / seeds))


def test_a_prize_that_was_not_met_is_in_the_error():
    jackpot = pb.bets.tie_on_1(10**4)
    play = pb.count(jackpot, DRAGON_TAGS, 1, seed=1).at(-1000)
    low, high = play.advantage.confidence_interval()
    assert play.advantage.value == -1
    assert low < -pb.exact().house_edge(jackpot) < high < math.inf
    assert pb.count(jackpot, DRAGON_TAGS, 80, ONLY_CUT, seed=1).at(0).advantage.standard_error == math.inf


@pytest.mark.parametrize("bet", ["banker", "tie", "player_bonus", pb.bets.tie_on_9(10**6), pb.bets.dragon7(43.5)])
def test_no_positive_expectation_is_screened_out(bet):
    rules = pb.Rules(decks=2)
    coups = pb.deal(500, rules, seed=1)
    expected = pb.expectation(bet, coups.unseen, rules)
    play = pb.perfect_play(bet, 500, rules, seed=1).at()
    part = float(pb.exact().paytable(bet)[0].payout) * 2**-34
    assert np.count_nonzero(expected > part) <= play.bets <= np.count_nonzero(expected > 0)
    assert play.win_per_shoe.value == pytest.approx(expected.clip(0).sum() / 500, abs=30 * part)
