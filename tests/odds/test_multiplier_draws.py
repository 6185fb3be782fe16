"""The multipliers that a seed stands for, and simulating the bets on them."""

import hashlib
import json
import math
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import puntobanco as pb
from puntobanco import _core
from puntobanco._odds.bet import payoff_function
from puntobanco._odds.payoff import payoff_of
from puntobanco.reference._multipliers import drawn_levels
from puntobanco.reference._stream import philox, uniform, xoshiro

Multipliers = pb.bets.Multipliers
TREE = Multipliers(cards=8, chances={2: 0.938, 3: 0.062}, fee=0.2)
MANY = Multipliers({5: 0.5, 30: 0.3, 52: 0.2}, {2: 0.5, 3: 0.3, 5: 0.2}, fee=0.5)
STORED = json.loads((Path(__file__).parents[1] / "data" / "multipliers_v1.json").read_text())
PROCEDURE = pb.shuffles.Procedure([pb.shuffles.Riffle()] * 2, change_every=3)
RULES = [
    pb.Rules(),
    pb.Rules(decks=1, deal="alternate", variant="ez", cut_card=(14, 20)),
    pb.Rules(decks=2, shuffle=PROCEDURE),
]


def all_bets(game):
    return [game.player(), game.banker(), game.tie(), game.player_pair(), game.banker_pair()]


def draw_of(game, seed, shoe, turn, coup):
    deck = payoff_function(game.player()).deck
    levels = drawn_levels(deck.odds, seed, shoe, turn, coup)
    return {card: deck.multipliers[level - 1] for card, level in levels.items()}


@pytest.mark.parametrize("name, game", [("tree", TREE), ("many", MANY)])
def test_the_stream_and_the_identities_never_change(name, game):
    stored = STORED[name]
    for draw in stored["draws"]:
        found = draw_of(game, draw["seed"], draw["shoe"], draw["turn"], draw["coup"])
        assert [list(item) for item in found.items()] == draw["cards"]
    coups = pb.deal(3, seed=1)
    assert [round(20 * bet.pays(coups).sum()) for bet in all_bets(game)] == stored["twentieths_won"]
    assert [payoff_of(bet, pb.Rules()).identity for bet in all_bets(game)] == stored["identities"]


def test_the_stream_is_as_the_docs_describe_it():
    seed, shoe, turn, coup = 7, 2**40 + 3, 2, 11
    salt = int(hashlib.sha256(b"1;8:1;2:469/500,3:31/500").hexdigest()[:16], 16)
    words = xoshiro(philox((3, 2**8, 5 + 256 * coup, turn), seed ^ salt))
    uniform(words, 1)
    cards = []
    for highest in range(44, 52):
        card = uniform(words, highest + 1)
        cards.append(highest if card in cards else card)
    expected = {card: 2 if uniform(words, 500) < 469 else 3 for card in sorted(cards)}
    assert draw_of(TREE, seed, shoe, turn, coup) == expected


def test_every_card_count_and_multiplier_has_its_chance():
    draws = [draw_of(MANY, 1, shoe, 0, coup) for shoe in range(40) for coup in range(50)]
    for counted, chances in [
        (Counter(map(len, draws)), {5: 0.5, 30: 0.3, 52: 0.2}),
        (Counter(m for draw in draws for m in draw.values()), {2: 0.5, 3: 0.3, 5: 0.2}),
        (Counter(card for draw in draws if len(draw) == 5 for card in draw), dict.fromkeys(range(52), 1 / 52)),
    ]:
        expected = [counted.total() * chance for chance in chances.values()]
        assert stats.chisquare([counted[key] for key in chances], expected).pvalue > 0.001


@pytest.mark.parametrize("rules", RULES[:2])
def test_the_bets_pay_by_one_draw(rules):
    coups = pb.deal(4, rules, seed=5, first_shoe=2**64 - 4)
    commission = 0.05 if rules.variant == "standard" else 0
    paid = np.column_stack([bet.pays(coups) for bet in all_bets(MANY)]) + 0.5
    for row, found in enumerate(paid):
        coup = coups[row]
        draw = draw_of(MANY, 5, coup.shoe, 0, coup.coup)
        player = [draw.get(card, 1) for card in coup.player_cards]
        banker = [draw.get(card, 1) for card in coup.banker_cards]
        pushes = rules.variant == "ez" and coup.banker_drew and coup.banker_total == 7
        expected = [
            [math.prod(player), -1, 0][coup.winner],
            [-1, 0 if pushes else math.prod(banker) - commission, 0][coup.winner],
            [-1, -1, 5 * math.prod(player + banker)][coup.winner],
            10 * math.prod(player[:2]) if coup.player_pair else -1,
            10 * math.prod(banker[:2]) if coup.banker_pair else -1,
        ]
        assert found.tolist() == pytest.approx(expected)
    assert MANY.tie().pays(coups[::-7]).tolist() == MANY.tie().pays(coups)[::-7].tolist()
    assert MANY.player().pays(coups[9]) == MANY.player().pays(coups)[9]


@pytest.mark.slow
@pytest.mark.parametrize("rules", RULES)
def test_every_engine_and_route_gives_the_same_result(rules):
    bets = [MANY.banker(), -0.5 * MANY.tie(), TREE.player_pair(), MANY.player() + pb.bets.tie()]
    expected = pb.simulate(70, rules, seed=3, first_shoe=5, bets=bets, engine="scalar")
    for engine in pb.engines():
        assert pb.simulate(70, rules, seed=3, first_shoe=5, bets=bets, engine=engine) == expected
    few = {"seed": 3, "first_shoe": 5, "bets": bets}
    assert pb.simulate(4, rules, engine="reference", **few) == pb.simulate(4, rules, **few)

    coups = pb.deal(70, rules, seed=3, first_shoe=5)
    for bet in bets:
        assert expected.house_edge(bet).value == pytest.approx(-bet.pays(coups).mean(), rel=1e-12)


def test_a_run_may_be_split_saved_and_sent_away():
    bets = [TREE.player(), TREE.tie() + TREE.banker()]
    whole = pb.simulate(3000, seed=2, bets=bets, threads=2)
    saved = pb.simulate(1001, seed=2, bets=bets, threads=1).to_json()
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        rest = pb.simulate(1999, seed=2, first_shoe=1001, bets=bets[::-1], executor=pool)
    assert pb.Result.from_json(saved) + rest == whole


def test_results_of_different_games_do_not_add():
    first = pb.simulate(5, seed=1, bets=[TREE.player()])
    for other in Multipliers(8, {2: 0.938, 3: 0.062}), Multipliers(8, {2: 0.937, 3: 0.063}, 0.2):
        with pytest.raises(ValueError, match="different bets"):
            first + pb.simulate(5, seed=2, bets=[other.player()])


@pytest.mark.parametrize(
    "bet",
    [TREE.player(), MANY.banker() + MANY.banker_pair(), TREE.player() - Multipliers(9, {2: 0.938, 3: 0.062}).player()],
    ids=["one", "a shared draw", "independent draws"],
)
def test_dealt_payouts_follow_the_exact_law(bet):
    # The first coup of a shoe is off the top.
    paid = bet.pays(pb.deal(200_000, pb.Rules(max_coups=1), seed=4))
    found = Counter(np.round(paid, 6).tolist())
    expected = {float(row.payout): len(paid) * float(row.probability) for row in pb.exact().paytable(bet)}
    assert found.keys() <= expected.keys()
    common = [payout for payout in expected if expected[payout] > 20]
    observed = [found[payout] for payout in common]
    due = [expected[payout] for payout in common]
    assert stats.chisquare([*observed, len(paid) - sum(observed)], [*due, len(paid) - sum(due)]).pvalue > 0.001


def test_a_sum_with_a_bet_that_has_no_exact_odds_is_simulated():
    late = pb.Bet("late", lambda c: np.where(c.coup > 40, 1, -1), "cards")
    bet = TREE.player() + late
    result = pb.simulate(50, seed=1, bets=[bet])
    assert result.house_edge(bet).value == pytest.approx(-bet.pays(pb.deal(50, seed=1)).mean())
    with pytest.raises(ValueError, match="no exact odds"):
        pb.exact().house_edge(bet)


def test_the_core_checks_a_table():
    table = payoff_function(TREE.player()).table(pb.Rules())
    one_coup = np.zeros(1, np.uint64), np.zeros(1, np.uint32), np.zeros(1, np.uint16), np.zeros((1, 6), np.uint8)
    for faulty in [
        table._replace(next_kinds=table.next_kinds + 1),
        table._replace(places=table.places[1:]),
        table._replace(odds=table.odds._replace(counts=(53,))),
        table._replace(odds=table.odds._replace(level_weights=(0, 0))),
    ]:
        with pytest.raises(ValueError, match=r"out of range|weights"):
            _core.drawn_kinds(faulty, 1, 0, *one_coup)
