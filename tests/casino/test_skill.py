"""`skill`: its figures, its chance of luck, and what it refuses."""

import math
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import puntobanco as pb

PLAYER, BANKER, TIE = pb.Winner
NAMES = ["player", "banker", "tie"]
EZ = pb.Rules(variant="ez")
HALF_ON_SIX = pb.Rules(variant="half_on_six")


def as_text(codes):
    return "".join("PBT-"[code] for code in codes)


def read(tmp_path, text):
    path = tmp_path / "shoes.csv"
    path.write_text(text)
    return pb.read(path)


def fair_winners(generator, coups):
    odds = pb.exact()
    return generator.choice(3, coups, p=[float(odds.probability(name)) for name in NAMES])


def right_this_often(accuracy, winners, generator):
    """Calls a side on every coup, with this chance of being right where there is no tie."""
    side = np.where(winners == TIE, generator.integers(0, 2, len(winners)), winners)
    return np.where(generator.random(len(winners)) < accuracy, side, 1 - side)


# The figures


@pytest.mark.parametrize("rules", [None, EZ, HALF_ON_SIX, pb.Rules(decks=1, commission=0.04, tie_pays=9)])
def test_the_figures_are_those_of_settling_every_call(rules):
    coups = pb.deal(600 if rules and rules.decks == 1 else 80, rules, seed=1)
    calls = np.random.default_rng(1).integers(-1, 3, len(coups))
    is_bet = calls >= 0
    payouts = np.array([getattr(pb.bets, name)().pays(coups) for name in NAMES])[:, is_bet]
    won = payouts[calls[is_bet], np.arange(is_bet.sum())]
    hits = won[won != 0] > 0

    score = pb.skill(calls, coups)
    assert score.edge.value == pytest.approx(won.mean())
    assert score.edge.standard_error == pytest.approx(won.std(ddof=1) / math.sqrt(len(won)))
    assert score.accuracy.value == pytest.approx(hits.mean())
    assert score.accuracy.standard_error == pytest.approx(hits.std(ddof=1) / math.sqrt(len(hits)))
    assert score.baseline == pytest.approx(max((row > 0).sum() / (row != 0).sum() for row in payouts))


def test_the_baseline_is_judged_on_the_coups_that_were_bet_on():
    score = pb.skill("BBBB-----", "PPPBBBBBB")
    assert (score.accuracy.value, score.baseline) == (0.25, 0.75)
    assert "always calling player" in str(score)


def test_break_even_is_what_each_call_needs():
    assert pb.skill("PP", "PB").break_even == 0.5
    assert pb.skill("BB", "PB").break_even == pytest.approx(1 / 1.95)
    assert pb.skill("TT", "PT").break_even == pytest.approx(1 / 9)
    assert pb.skill("BBBT", "PBTB").break_even == pytest.approx((2 / 1.95 + 1 / 9) / 3)
    coups = pb.deal(1, seed=1)
    assert pb.skill("B" * len(coups), coups, EZ).break_even == pytest.approx(0.5)
    # Of the banker's 45.8597% of wins, 5.3864% are with a six.
    mean_prize = 1 - 0.5 * 5.3864 / 45.8597
    assert pb.skill("B" * len(coups), coups, HALF_ON_SIX).break_even == pytest.approx(1 / (1 + mean_prize), abs=1e-6)


def test_calls_that_all_pushed_have_no_accuracy():
    score = pb.skill("BP", "TT")
    assert math.isnan(score.accuracy.value)
    assert (score.edge.value, score.edge.standard_error, score.luck) == (0, math.inf, 1)


def test_a_few_equal_wins_do_not_pass_for_a_sure_edge():
    assert pb.skill("BBBBBBB", "BBBBBBB").edge.standard_error == math.inf


# Luck


def test_luck_is_one_over_the_mean_likelihood_ratio_of_the_calls():
    generator = np.random.default_rng(2)
    winners = fair_winners(generator, 400)
    calls = right_this_often(0.62, winners, generator)
    calls[::7] = TIE
    calls[::11] = -1
    player, banker, tie = (float(pb.exact().probability(name)) for name in NAMES)
    chances = [player / (1 - tie), banker / (1 - tie), tie]
    ratios = np.ones(12)
    for call, winner in zip(calls, winners, strict=True):
        if call == TIE or (call != -1 and winner != TIE):
            chance = chances[call]
            odds_ratios = np.exp(0.5 ** np.arange(12) / math.sqrt(chance * (1 - chance)))
            ratios *= (odds_ratios if call == winner else 1) / (chance * odds_ratios + 1 - chance)
    assert pb.skill(calls, winners).luck == pytest.approx(1 / ratios.mean())
    assert 1 / ratios.mean() < 0.05


@pytest.mark.slow
def test_luck_holds_for_a_predictor_that_adapts_and_stops_at_its_best():
    """It backs whichever side has followed the last two results more often, and sits out when they are level."""
    coups = pb.deal(2000, seed=3)
    last_two = coups.history(2) @ [4, 1] + 5
    runs = 100
    by_skill = 0
    by_the_normal_curve = 0
    for rows in np.array_split(np.arange(len(coups)), runs):
        winners = coups.winner[rows]
        banker_leads = np.array([-1, 1, 0])[winners]
        steps = np.eye(16)[last_two[rows]] * banker_leads[:, None]
        lead = (steps.cumsum(axis=0) - steps)[np.arange(len(rows)), last_two[rows]]
        calls = np.select([lead > 0, lead < 0], [BANKER, PLAYER], -1)
        hits_less_misses = np.sign(lead) * banker_leads
        z_scores = hits_less_misses.cumsum() / np.sqrt(np.abs(hits_less_misses).cumsum().clip(20))
        end = 50 + z_scores[50:].argmax() + 1
        by_skill += pb.skill(calls[:end], winners[:end]).luck < 0.05
        by_the_normal_curve += z_scores[end - 1] > 1.645
    assert by_skill <= 0.05 * runs
    assert by_the_normal_curve > 0.15 * runs


@pytest.mark.slow
def test_calls_that_break_even_are_shown_four_times_in_five_in_the_coups_needed():
    generator = np.random.default_rng(4)
    tie = float(pb.exact().probability("tie"))
    share_of_losses_bet_on = 0.5 * 8 * tie / (1 - tie)

    def score(coups):
        winners = fair_winners(generator, coups)
        is_bet = generator.random(coups) < np.where(winners == TIE, 0.5, share_of_losses_bet_on)
        return pb.skill(np.where(is_bet, TIE, -1), winners)

    needed = score(200_000).coups_needed
    assert 0.7 < np.mean([score(needed).luck < 0.05 for _ in range(150)]) < 0.9


def test_a_slight_skill_shows_in_millions_of_calls():
    wins = round(4_000_000 * (0.493175 + 0.0015))  # That is six standard deviations above the player's share.
    winners = np.repeat([PLAYER, BANKER], [wins, 4_000_000 - wins])
    score = pb.skill(np.zeros(len(winners)), winners)
    assert score.luck < 1e-5
    assert str(score).startswith("These calls did better than luck explains, but they still lose money.")


def test_no_coups_show_break_even_where_the_bet_is_favourable_anyway():
    score = pb.skill("TT", "TB", pb.Rules(tie_pays=10))
    assert score.coups_needed == math.inf
    assert "no number" in str(score)


# Results


def test_leaving_out_the_ties_changes_only_the_edge(tmp_path):
    coups = pb.deal(20, seed=5)
    calls = right_this_often(0.56, coups.winner, np.random.default_rng(5))
    decided = coups.winner != TIE
    whole = pb.skill(calls, coups)
    shoes = [as_text(coups.winner[decided & (coups.shoe == shoe)]) for shoe in range(20)]
    assert "leave out ties" not in str(whole)
    for results in coups[decided], coups.winner[decided], read(tmp_path, "\n".join(shoes)):
        score = pb.skill(calls[decided], results)
        assert (score.luck, score.accuracy, score.baseline) == (whole.luck, whole.accuracy, whole.baseline)
        assert score.edge.value == pytest.approx(whole.edge.value / decided.mean())
        assert "leave out ties" in str(score)
        with pytest.raises(ValueError, match=r"predictions\[3\] calls a tie, and the results there leave out"):
            pb.skill(np.where(np.arange(decided.sum()) < 3, BANKER, TIE), results)


def test_records_of_several_shoes_are_taken_in_order(tmp_path):
    records = read(tmp_path, "BBPT\nPPB\n")
    assert pb.skill("BPPT -PP", records) == pb.skill("BPPT-PP", "BBPTPPB")
    with pytest.raises(ValueError, match="5 predictions for 7 coups, so coup 2 of shoe 2 has no prediction"):
        pb.skill("BBBBB", records)


@pytest.mark.parametrize(
    "columns",
    [
        {"table": list("ababab"), "shoe": [1] * 6, "coup": [1, 1, 2, 2, 3, 3], "winner": list("BPBPBP")},
        {"shoe": [2, 2, 2, 1, 1, 1], "coup": [3, 2, 1, 3, 2, 1], "winner": list("BBPPPB")},
    ],
    ids=["mixed tables", "latest first"],
)
def test_records_that_were_sorted_are_refused_since_calls_could_be_in_either_order(columns, tmp_path):
    frame = pd.DataFrame(columns)
    for records in pb.read(frame), read(tmp_path, frame.to_csv(index=False)):
        with pytest.raises(pb.Error, match="not clear which coup each prediction is for"):
            pb.skill(frame.winner, pickle.loads(pickle.dumps(records)))
    in_order = frame.sort_values(list(columns))
    assert pb.skill(in_order.winner, pb.read(in_order)).accuracy.value == 1


@pytest.mark.parametrize("rules", [EZ, HALF_ON_SIX])
def test_winners_alone_do_not_settle_a_banker_without_commission(rules):
    with pytest.raises(ValueError, match=r"depends on the hand, and the hand in results\[2\] is not recorded"):
        pb.skill("-BB", "BPB", rules)


def test_recorded_totals_or_cards_settle_it(tmp_path):
    totals = read(tmp_path, "Winner,Player total,Banker total\nBanker,3,6\nBanker,3,7\nBanker,9,2\n")
    assert pb.skill("BB-", totals, HALF_ON_SIX).edge.value == 0.75
    with pytest.raises(ValueError, match="coup 2 of shoe 1 is not recorded"):
        pb.skill("BB-", totals, EZ)
    with pytest.raises(ValueError, match="winner of coup 3 of shoe 1 does not agree with its cards or totals"):
        pb.skill("BBB", totals)

    cards = read(tmp_path, "Winner,Player cards,Banker cards\nBanker,K 6,2 3 2\nBanker,K 6,K 7\nBanker,K 9,K 7\n")
    score = pb.skill("BB-", cards, EZ)
    assert (score.edge.value, score.accuracy.value) == (0.5, 1)
    with pytest.raises(ValueError, match="winner of coup 3 of shoe 1 does not agree"):
        pb.skill("BBB", cards)


def test_rules_that_would_give_the_wrong_odds_are_refused():
    poorly_shuffled = pb.deal(2, pb.Rules(shuffle=pb.shuffles.Procedure([pb.shuffles.Cut()])), seed=1)
    calls = [BANKER] * len(poorly_shuffled)
    with pytest.raises(ValueError, match="rests on a perfect shuffle"):
        pb.skill(calls, poorly_shuffled)
    assert pb.skill(calls, poorly_shuffled, pb.Rules()) == pb.skill(calls, poorly_shuffled.winner)
    with pytest.raises(ValueError, match="rules has 1 deck, and the coups were dealt from 8"):
        pb.skill(calls, poorly_shuffled, pb.Rules(decks=1))


def test_a_coup_given_twice_is_refused():
    with pytest.raises(ValueError, match=r"results\[2\] repeats an earlier coup"):
        pb.skill("BBBB", pb.deal(1, seed=1)[np.array([5, 2, 5, 2])])


# Predictions


@pytest.mark.parametrize(
    "predictions",
    [
        "bp, -T\nB",
        [BANKER, PLAYER, None, TIE, BANKER],
        (1, "p", float("nan"), 2.0, np.int8(1)),
        iter([1, 0, -1, 2, 1]),
        np.array([1, 0, -1, 2, 1], np.int8),
        np.array([1, 0, np.nan, 2, 1], np.float32),
        np.array(list("BxPx-xTxB"))[::2],
        np.array(["B", "P", None, "T", "B"]),
        np.ma.array([1, 0, 9, 2, 1], mask=[0, 0, 1, 0, 0], dtype=np.uint8),
        pd.Series([1, 0, None, 2, 1], dtype="Int64"),
        pd.Series(["B", "P", None, "T", "B"], dtype="string"),
        pd.Series(["B", "P", None, "T", "B"], dtype="category"),
        pl.Series([1, 0, None, 2, 1]),
        pl.Series(["B", "P", None, "T", "B"]),
        pa.chunked_array([[1, 0], [None, 2, 1]]),
    ],
)
def test_every_form_of_the_same_calls_scores_the_same(predictions):
    assert pb.skill(predictions, [1, "B", PLAYER, 2.0, "t"]).edge.value == pytest.approx((0.95 - 1 + 8 + 0) / 4)


@pytest.mark.parametrize(
    ("predictions", "kind", "message"),
    [
        ([1, 3, True], ValueError, r"predictions\[1\] is 3, which is not a winner"),
        ([1, True, 3], TypeError, r"predictions\[1\] is True.*do not say which side"),
        ([1, 0, np.False_], TypeError, r"predictions\[2\] is False"),
        (np.array([True, False, True]), TypeError, r"predictions\[0\] is True"),
        (pl.Series([None, False, True]), TypeError, r"predictions\[1\] is False"),
        (pd.Series([None, False, True], dtype="boolean"), TypeError, r"predictions\[1\] is False"),
        (np.array([1, 0.73, 0]), ValueError, r"predictions\[1\] is 0.73.*If it is a probability"),
        (np.array([1, 0, 257]), ValueError, r"predictions\[2\] is 257"),
        (np.array([1, 255, 0], np.uint8), ValueError, r"predictions\[1\] is 255"),
        (np.array([1, 0, np.inf]), ValueError, r"predictions\[2\] is inf"),
        (np.array(["B", "ł", "P"]), ValueError, r"predictions\[1\] is 'ł'"),
        ("B Pé", ValueError, r"predictions\[3\] is 'é'"),
        (["B", "BP", "P"], ValueError, r"predictions\[1\] is 'BP'"),
        ([1, [0], 1], TypeError, r"predictions\[1\] is \[0\]"),
        (np.full((3, 2), 0.5), ValueError, r"has the shape \(3, 2\)"),
        (pd.DataFrame({"B": [1, 0, 1]}), ValueError, r"has the shape \(3, 1\)"),
        (1, TypeError, "predictions must be a list or an array"),
        (b"BPB", TypeError, "predictions must be a list or an array"),
        ("BP", ValueError, r"results\[2\] has no prediction"),
        ("BPBB", ValueError, r"predictions\[3\] has no result"),
        ([None, -1, math.nan], ValueError, "no bet at all"),
    ],
)
def test_bad_predictions_are_refused_at_the_first_bad_place(predictions, kind, message):
    with pytest.raises(kind, match=message) as refusal:
        pb.skill(predictions, "BPB")
    assert isinstance(refusal.value, pb.Error)
    assert refusal.value.argument == "predictions"


@pytest.mark.parametrize("results", ["B-P", [1, None, 0], np.array([1, -1, 0]), [1, True, 0]])
def test_every_result_must_be_a_winner(results):
    with pytest.raises(pb.Error, match=r"results\[1\] is .*not a winner"):
        pb.skill("BBB", results)


def test_no_coups_are_refused():
    with pytest.raises(ValueError, match="no bet at all"):
        pb.skill([], pb.deal(1, seed=1)[:0])


# The result


def test_it_prints_its_verdict_first_and_makes_a_frame():
    generator = np.random.default_rng(6)
    winners = fair_winners(generator, 5000)
    score = pb.skill(right_this_often(0.6, winners, generator), winners)
    assert str(score).startswith("These calls did better than luck explains, and they beat the house edge.")
    assert str(pb.skill("B" * 5000, winners)).startswith("No sign of skill")
    assert "beat the house edge" in score._repr_html_()
    assert score.to_pandas().to_dict("records") == [
        {
            "coups": 5000,
            "calls": 5000,
            "accuracy": score.accuracy.value,
            "accuracy_se": score.accuracy.standard_error,
            "baseline": score.baseline,
            "break_even": score.break_even,
            "edge": score.edge.value,
            "edge_se": score.edge.standard_error,
            "luck": score.luck,
            "coups_needed": score.coups_needed,
        }
    ]


def test_it_pickles_by_public_names():
    score = pb.skill("BPBT-", "BBPTP")
    stored = pickle.dumps(score)
    assert b"puntobanco._" not in stored
    assert b"numpy" not in stored
    assert pickle.loads(stored) == score
    assert str(pickle.loads(stored)) == str(score)
