"""A payoff is a pure function of one row, and nothing is reused on the evidence of a sample of it."""

import pickle

import numpy as np
import pytest

import puntobanco as pb
from helpers import DRAGON_TAGS, ENGINES
from puntobanco import reference

RANDOM = np.random.default_rng(1)


class Betting(pb.systems.System):
    def __init__(self, on):
        self.on = on

    def bet(self, history, bankroll):
        return self.on, 1


USES = {
    "pays": lambda bet: bet.pays(pb.deal(20, seed=1)),
    "pays one": lambda bet: bet.pays(pb.coup("9s Ks 2s 3s")),
    "exact": lambda bet: pb.exact().house_edge(bet),
    "simulate": lambda bet: pb.simulate(9, bets=[bet]),
    "result": lambda bet: pb.simulate(9).house_edge(bet),
    "count": lambda bet: pb.count(bet, DRAGON_TAGS, 9),
    "perfect_play": lambda bet: pb.perfect_play(bet, 9),
    "expectation": lambda bet: pb.expectation(bet, [[4] * 13]),
    "best_tags": pb.best_tags,
    "backtest": lambda bet: pb.backtest(pb.systems.Flat(bet), 9, bankroll=9, coups=9),
    "system": lambda bet: pb.backtest(Betting(bet), 9, bankroll=9, coups=9),
    "table": lambda bet: pb.Table(bets=[bet]),
}


@pytest.mark.parametrize("use", USES.values(), ids=USES)
@pytest.mark.parametrize(
    "payoff, cause",
    [
        (lambda c: np.where(c.winner == 2, RANDOM.choice([8, 500], len(c), p=[0.99, 0.01]), -1), "bets.Multipliers"),
        (lambda c: np.where((c.winner == 1) & (np.roll(c.winner, 1) == 1), 3, -1), "puntobanco.systems"),
        (lambda c: np.where(c.player_total == c.player_total.max(), 3, -1), "each row alone"),
        (lambda c: np.random.default_rng(0).integers(-1, 2, len(c)), "row's number"),
    ],
    ids=["random", "neighbour", "maximum", "seeded"],
)
def test_an_impure_payoff_is_refused_wherever_it_enters(use, payoff, cause):
    with pytest.raises(ValueError, match=f"'mine'.*{cause}"):
        use(pb.Bet("mine", payoff))


def three_sevens(c):
    return (c.player_ranks == 6).all(axis=1) & (c.banker_ranks == 6).all(axis=1)


def test_a_rare_random_prize_is_found():
    bet = pb.Bet("rare", lambda c: np.where(three_sevens(c), RANDOM.random(len(c)), -1), "ranks")
    with pytest.raises(ValueError, match="bets.Multipliers"):
        pb.exact().house_edge(bet)


def test_purity_is_checked_once():
    sizes, coups = [], pb.deal(9, seed=1)
    bet = pb.Bet("counted", lambda c: sizes.append(len(c)) or c.winner - 1)
    pb.exact().house_edge(bet)
    sizes.clear()
    bet.pays(coups), pb.exact().house_edge(bet)
    assert sizes == [len(coups), 673]


def test_a_raised_prize_is_a_new_bet():
    prize = [100]

    def pays(c):
        return np.where(three_sevens(c), prize[0], -1)

    bet = pb.Bet("sevens", pays, "ranks")
    before, prize[0] = pb.simulate(100, seed=1, bets=[bet]), 10**6
    after = pb.simulate(100, seed=2, bets=[bet])
    assert after.to_json() == pb.simulate(100, seed=2, bets=[pb.Bet("sevens", pays, "ranks")]).to_json()
    assert after.house_edge(bet).standard_error > 1000 * before.house_edge("sevens").standard_error
    for reuse in lambda: before + after, lambda: before.house_edge(bet):
        with pytest.raises(ValueError, match="different bets|no bet with its payoff"):
            reuse()


def test_a_bet_on_cards_is_found_again_in_a_resumed_and_saved_result(tmp_path):
    bet = pb.Bet("late", lambda c: np.where(c.coup > 70, 5, -1), "cards")
    result = pb.simulate(9, seed=1, bets=[bet], checkpoint=tmp_path / "run.json")
    assert result.house_edge(bet) == result.house_edge("late")
    longer = pb.simulate(12, bets=[bet], checkpoint=tmp_path / "run.json")
    assert pb.Result.from_json(longer.to_json()).house_edge(bet) == pb.simulate(12, seed=1, bets=[bet]).house_edge(bet)


@pytest.mark.parametrize(
    "compare",
    [
        lambda c: c.winner == "banker",
        lambda c: c.winner != "tie",
        lambda c: c.player_ranks[:, 0] == "A",
        lambda c: np.isin(c.player_ranks[:, 0], ["J", "Q"]),
    ],
)
def test_a_column_is_never_silently_unequal_to_a_word(compare):
    with pytest.raises(TypeError, match="pb.Winner.BANKER"):
        pb.exact().house_edge(pb.Bet("words", lambda c: np.where(compare(c), 1, -1), "ranks"))


ON_CARDS = [
    pb.Bet("thirds", lambda c: (c.player_ranks[:, 2] + 3 * c.banker_ranks[:, 0]) % 7 - c.banker_opening / 4, "ranks"),
    pb.Bet("ranks", lambda c: c.player_ranks[:, 1] * c.player_opening - c.banker_ranks[:, 0] * 1.0, "opening"),
    pb.Bet("suits", lambda c: c.player_cards[:, 0] % 5 - c.banker_suits[:, 1], "opening"),
]


@pytest.mark.slow
@pytest.mark.parametrize("bet", ON_CARDS, ids=lambda bet: bet.name)
def test_the_engines_pay_a_bet_on_cards_as_its_function_does(bet):
    rules = pb.Rules(decks=2, deal="alternate", burn=5)
    coups = pb.deal(70, rules, seed=1)
    payouts, running = bet.pays(coups), (8 - coups.unseen) @ [*DRAGON_TAGS, 0, 0, 0]
    for engine in (*ENGINES, "reference")[:: 1 if bet.name == "ranks" else len(ENGINES)]:
        result = pb.simulate(70, rules, seed=1, bets=[bet], engine=engine)
        assert result.house_edge(bet.name).value == pytest.approx(-payouts.mean(), rel=1e-12)
        play = pb.count(bet, DRAGON_TAGS, 70, rules, seed=1, engine=engine).at(running_count=2)
        assert play.win_per_shoe.value == pytest.approx(payouts[running >= 2].sum() / 70, rel=1e-12)


@pytest.mark.parametrize("rules", [pb.Rules(decks=2), pb.Rules(decks=12, burn=3, deal="alternate")])
def test_where_each_coup_lies_and_what_is_unseen(rules):
    expected = []
    for shoe in range(3):
        seen = reference.shuffled(rules.decks, 1, shoe)[: rules.burn == "first_card"]
        for coup in reference.deal(rules, 1, shoe):
            unseen = [4 * rules.decks - sum(card // 4 == rank for card in seen) for rank in range(13)]
            openings = (sum(min(card // 4 + 1, 10) for card in hand[:2]) % 10 for hand in (coup.player, coup.banker))
            expected.append([coup.start, *unseen, *openings])
            seen += coup.player + coup.banker

    def found(coups):
        return np.column_stack([coups.position, coups.unseen, coups.player_opening, coups.banker_opening]).tolist()

    coups = pb.deal(3, rules, seed=1)
    assert found(coups) == expected
    assert found(pickle.loads(pickle.dumps(coups[::-7][1:]))) == expected[::-7][1:]
    assert [coups[-2].position, *coups[-2].unseen] == expected[-2][:14]


def test_recorded_shoes_have_unseen_cards_but_no_position(tmp_path):
    (tmp_path / "shoes.csv").write_text("shoe,player cards,banker cards\n1,K 9,K 2\n1,A 8,3 4\n2,K 9,K 2\n")
    coups = pb.read(tmp_path / "shoes.csv").coups
    assert (coups.unseen[:, pb.Rank.KING].tolist(), coups[1].unseen[pb.Rank.NINE]) == ([32, 30, 32], 31)
    with pytest.raises(ValueError, match="burn"):
        _ = coups.position


@pytest.mark.slow
def test_a_bet_that_reads_the_shoe_takes_it_as_the_unit_of_error():
    """Whole shoes are rich or poor in eights, so these coups are far from independent."""
    bet = pb.Bet("rich", lambda c: (c.unseen[:, 7] * 13 > c.unseen.sum(axis=1)) * 1.0, "cards")
    whole = pb.simulate(6400, seed=1, bets=[bet])
    coups = pb.deal(6400, seed=1)
    wins, dealt = np.bincount(coups.shoe, bet.pays(coups)), np.bincount(coups.shoe)
    by_shoe = np.sqrt(((wins - dealt * wins.sum() / dealt.sum()) ** 2).sum()) / dealt.sum()
    # 64 groups know a standard error to within one part in sqrt(2 * 63).
    assert whole.probability("rich").standard_error == pytest.approx(by_shoe, rel=4 / 126**0.5)
    assert by_shoe > 3 * 0.5 / len(coups) ** 0.5
    assert pb.Result.from_json(whole.to_json()).probability("rich") == whole.probability("rich")
