"""The Spanish table."""

import copy
import decimal
import pickle
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import settings, strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

import puntobanco as pb
from helpers import DATA, stacked

PUNTO, BANCA, TIE = "9 K 2 3", "2 3 9 Q", "8 J 8 10"
UNBURNT = pb.Rules(burn=0)


def table_for(*coups, **options):
    return pb.Table(UNBURNT, cards=stacked(" ".join(coups), decks=8), **options)


def seated(table, *seats):
    for seat in seats:
        table.sit(f"s{seat}", seat=seat, chips=100)
    return table


@pytest.mark.parametrize(
    "rules", ["spain", pb.Rules(decks=1, cut_card=(11, 30), last_coup="one_more"), pb.Rules(max_coups=2)]
)
def test_it_deals_the_shoes_that_simulate_counts(rules):
    table, coups = pb.Table(rules, seed=5), pb.deal(3, rules, seed=5)
    rounds = [table.play() for _ in range(len(coups))]
    assert [(round_.coup, round_.coup.shoe) for round_ in rounds] == [(coup, coup.shoe) for coup in coups]
    assert sum(round_.ends_shoe for round_ in rounds) == 3


def test_the_shoe_passes_only_when_punto_wins():
    table = seated(table_for(BANCA, TIE, PUNTO, PUNTO, PUNTO, BANCA), 9, 2, 5)
    assert [table.play().dealer for _ in range(6)] == [2, 2, 2, 5, 9, 2]


def test_declining_leaving_and_joining():
    table = table_for(BANCA, PUNTO, BANCA, BANCA)
    table.stand("guest", chips=5)
    assert table.dealer is None
    seated(table, 7, 3).decline()
    assert table.dealer == 7
    table.decline()
    assert (table.play().dealer, table.dealer) == (None, 3)
    assert (table.play().dealer, seated(table, 5).dealer) == (3, 7)
    table.leave("s7")
    assert seated(table, 7).play().dealer == 3


def test_a_fresh_shoe_starts_at_the_lowest_seat():
    table = seated(pb.Table(pb.Rules(max_coups=2), seed=1), 4, 6, 8, 10)
    table.decline()
    assert [table.play().dealer, table.play().ends_shoe, table.dealer, seated(table, 1).dealer] == [6, True, 4, 1]


@pytest.mark.parametrize(
    "stakes, holder",
    [({"s1": 90, "s2": 5, "s3": 10}, 3), ({"s3": 10, "s2": 10}, 2), ({"s1": 90, "guest": 99}, None), ({}, None)],
)
def test_who_holds_puntos_cards(stakes, holder):
    table = seated(table_for(BANCA), 3, 2, 1, 4)
    table.stand("guest", chips=100)
    table.bet("s4", "banca", 100)
    for name, stake in stakes.items():
        table.bet(name, "punto", stake)
    round_ = table.play()
    assert (round_.dealer, round_.punto_holder) == (1, holder)


@pytest.mark.parametrize(
    "step, stake, net",
    [(None, 7, "6.65"), (0.25, 7, "6.50"), ("0.25", 5, "4.75"), (5, 1, "0"), (None, "0.01", "0.0095")],
)
def test_commission(step, stake, net):
    table = seated(table_for(BANCA, commission_step=step), 1)
    table.bet("s1", "banca", stake)
    with decimal.localcontext(prec=2):
        payouts, chips, house = table.play().payouts, table.chips("s1"), table.house
    assert (payouts, chips, house) == ({"s1": Decimal(net)}, 100 + Decimal(net), -Decimal(net))


@pytest.mark.parametrize(
    "variant, pays, cards, net",
    [
        ("standard", 0.95, BANCA, "6.50"),
        ("standard", 1.05, BANCA, "7.35"),
        ("ez", 0.95, BANCA, "6.50"),
        ("half_on_six", 0.95, "K K 6 K 2", "3.25"),
        ("half_on_six", 1, "K K 6 K 2", "3.50"),
    ],
)
def test_the_commission_in_a_bankers_own_odds_is_rounded_too(variant, pays, cards, net):
    bets = [pb.bets.banker(pays=pays), pb.bets.banker(pays=0.9)]
    table = pb.Table(pb.Rules(burn=0, variant=variant), cards=stacked(cards, 8), bets=bets, commission_step=0.25)
    seated(table, 1).bet("s1", pb.bets.banker(pays=pays), 7)
    assert table.play().payouts == {"s1": Decimal(net)}


@pytest.mark.parametrize("options", [{"rules": "spain", "bets": ["tie"]}, {"rules": pb.Rules(variant="half_on_six")}])
def test_a_step_with_no_commission_warns(options):
    with pytest.warns(UserWarning, match="commission_step is ignored"):
        pb.Table(commission_step=0.25, **options)


def own(name):
    return pb.Bet(name, lambda c: np.array([-1, 0.9, 0])[c.winner])


def test_a_name_does_not_make_a_bet_the_houses():
    table = seated(table_for(BANCA, TIE, bets=[own("banker"), own("player")]), 1, 2)
    for net in "6.30", 0:
        table.bet("s1", "banker", 7)
        table.bet("s2", "player", 7)
        round_ = table.play()
        assert (round_.payouts["s1"], round_.punto_holder, table.stakes("s1")) == (Decimal(net), None, {})


def test_a_bet_is_not_taken_for_another_of_its_name():
    mine = own("banker")
    for offered, staked in (pb.bets.banker(), mine), (mine, pb.bets.banker()):
        with pytest.raises(ValueError, match="a different bet called 'banker'"):
            seated(pb.Table(bets=[offered]), 1).bet("s1", staked, 5)
    table = copy.deepcopy(seated(pb.Table(bets=[mine]), 1))
    table.bet("s1", mine, 5)  # a copied table still knows its own bet
    with pytest.raises(ValueError, match="a different bet called 'banker'"):
        table.bet("s1", pb.Bet("banker", lambda c: np.array([-1, 2, 0])[c.winner]), 9)
    assert table.stakes("s1") == {"banker": 5}


def test_a_table_deals_and_pays_under_a_procedure_that_changes_the_odds():
    rules = pb.Rules(shuffle=pb.shuffles.Procedure([pb.shuffles.Riffle(2), pb.shuffles.Cut()], start="new"))
    table = seated(pb.Table(rules, seed=3, bets=["banker", "player_pair"], commission_step=0.05), 1)
    for coup in pb.deal(1, rules, seed=3)[:20]:
        table.withdraw("s1")
        table.bet("s1", "player_pair", 1)
        played = table.play()
        assert (played.coup, played.payouts) == (coup, {"s1": 11 if coup.player_pair else -1})


def test_a_tie_leaves_the_hands_bets_standing():
    table = seated(table_for(TIE, PUNTO, bets=["player", "banker", "tie", "dragon7"]), 1, 2)
    for name, bet in ("s1", "punto"), ("s1", "empate"), ("s2", "banca"), ("s2", "dragon7"):
        table.bet(name, bet, 10)
    assert table.play().payouts == {"s1": 80, "s2": -10}
    assert (table.chips("s1"), table.stakes("s1"), table.stakes("s2")) == (170, {"player": 10}, {"banker": 10})
    table.bet("s1", "punto", 180)
    table.withdraw("s2")
    assert table.play().payouts == {"s1": 180}


def test_any_bet_can_be_offered():
    nines = pb.Bet("nines", lambda c: np.where(c.player_ranks[:, 0] == pb.Rank.NINE, 7 / 6, -1), "cards")
    table = seated(table_for(PUNTO, bets=[nines, pb.bets.player(pays=2)]), 1)
    table.bet("s1", "nines", 1)
    table.bet("s1", "punto", 1)
    assert table.play().payouts == {"s1": Decimal("3.16666666")}


def test_the_calls_in_order():
    table = pb.Table(
        pb.Rules(decks=1, cut_card=45, burn=2, deal="alternate"), language="en", cards=stacked("A A 2 K 3 3 Q 4")
    )
    seated(table, 1, 2).bet("s1", "banker", 20)
    table.bet("s2", "player", 5)
    assert table.play().calls == [
        "The cards are shuffled and cut. A new shoe.",
        "2 cards are burnt.",
        "No more bets",
        "Cards",
        "Player: 2♣ 3♣, 5. Turned by s2 (seat 2).",
        "Banker: K♣ 3♦, 3. Turned by s1 (seat 1).",
        "Player draws: Q♣. That makes 5.",
        "The cut card is out.",
        "Banker draws: 4♣. That makes 7.",
        "Banker wins, 7 to 5.",
        "s2 loses 5 on player.",
        "s1 is paid 19 on banker, after commission of 1.",
        "The shoe is over. The cards are gathered to be shuffled.",
    ]
    table.bet("s1", "banker", 20)
    for move in table.play, table.close_bets:
        with pytest.raises(ValueError, match="played all 1"):
            move()
    assert table.leave("s1") == 119


@pytest.mark.parametrize("ending", ["finish", "stop", "one_more", "always_one_more"])
def test_the_cut_card_is_announced_once_a_shoe(ending):
    table = pb.Table(pb.Rules(decks=1, cut_card=(12, 30), last_coup=ending), seed=1)
    for _ in range(30):
        rounds = [table.play()]
        while not rounds[-1].ends_shoe:
            rounds.append(table.play())
        calls = [call for round_ in rounds for call in round_.calls]
        assert calls.count("Sale la carta de corte.") == 1
        assert calls.count("Queda una jugada.") == ("Sale la carta de corte." not in rounds[-1].calls)


names = st.sampled_from(["a", "b", "c", "d"])
amounts = st.sampled_from(
    [0, 1, 5, 7.3, "12.35", Decimal("20"), 60, 500, -5, float("nan"), float("inf"), True, None, "x"]
)


class Casino(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        bets = ["player", "banker", "tie", "big"]
        self.table = pb.Table(pb.Rules(decks=1), seats=3, bets=bets, limits=(5, 50), commission_step=0.25, seed=1)
        self.present, self.brought, self.closed = set(), Decimal(), False

    def state(self):
        table = self.table
        return (
            {name: (table.chips(name), table.stakes(name)) for name in self.present},
            table.house,
            table.dealer,
            table.seated,
        )

    def attempt(self, move, legal):
        """A legal move succeeds. An illegal one raises, and changes nothing."""
        if legal and not self.closed:
            return move() or True
        before = self.state()
        with pytest.raises((ValueError, TypeError)):
            move()
        assert self.state() == before
        return False

    @staticmethod
    def money(amount):
        value = Decimal(str(amount)) if amount not in (None, "x") and amount is not True else Decimal("NaN")
        return value if value.is_finite() else Decimal(-1)

    @rule(name=names, seat=st.integers(0, 4) | st.none(), chips=amounts | st.just(100))
    def join(self, name, seat, chips):
        free = seat is None or (1 <= seat <= 3 and seat not in self.table.seated)
        move = (lambda: self.table.stand(name, chips)) if seat is None else (lambda: self.table.sit(name, seat, chips))
        if self.attempt(move, free and name not in self.present and self.money(chips) >= 0):
            self.present.add(name)
            self.brought += self.money(chips)

    @rule(name=names)
    def leave(self, name):
        taken = []
        if self.attempt(lambda: taken.append(self.table.leave(name)), name in self.present):
            self.present.remove(name)
            self.brought -= taken[0]

    @rule(name=names, bet=st.sampled_from(["player", "banker", "tie", "big", "small"]), stake=amounts)
    def bet(self, name, bet, stake):
        has = self.table.chips(name) + self.table.stakes(name).get(bet, 0) if name in self.present else 0
        if self.attempt(
            lambda: self.table.bet(name, bet, stake), bet != "small" and 5 <= self.money(stake) <= min(has, 50)
        ):
            assert self.table.stakes(name)[bet] == self.money(stake)

    @rule(name=names)
    def withdraw(self, name):
        if self.attempt(lambda: self.table.withdraw(name), name in self.present):
            assert self.table.stakes(name) == {}

    @rule()
    def decline(self):
        self.attempt(self.table.decline, self.table.dealer is not None)

    @rule()
    def close(self):
        self.table.close_bets()
        self.closed = True

    @rule()
    def play(self):
        house, dealer = self.table.house, self.table.dealer
        round_, self.closed = self.table.play(), False
        assert sum(round_.payouts.values()) == house - self.table.house
        assert round_.dealer == dealer
        assert round_.punto_holder is None or round_.punto_holder != dealer

    @invariant()
    def the_money_adds_up(self):
        purses, house, dealer, seats = self.state()
        assert house + sum(chips + sum(stakes.values()) for chips, stakes in purses.values()) == self.brought
        assert all(chips >= 0 for chips, _ in purses.values())
        assert dealer is None or dealer in seats


TestCasino = Casino.TestCase
TestCasino.settings = settings(max_examples=80, stateful_step_count=60)


def test_errors_say_why():
    table = seated(pb.Table(standing=False, limits=(5, 50)), 1)
    for move, cause in [
        (lambda: table.stand("guest"), "standing=False"),
        (lambda: table.sit("other", 1), "taken by 's1'"),
        (lambda: table.bet("nobody", "punto", 5), "no one called 'nobody'"),
        (lambda: table.bet("s1", "punto", 51), "above the table maximum of 50"),
        (lambda: table.bet("s1", "dragon7", 5), "not offered"),
        (lambda: (table.close_bets(), table.bet("s1", "punto", 5)), "No va más"),
    ]:
        with pytest.raises(ValueError, match=cause):
            move()


def test_a_copy_of_a_table_pays_the_same():
    table = seated(table_for(BANCA, commission_step=0.25), 1)
    table.bet("s1", "banca", 7)
    for same in copy.deepcopy(table), pickle.loads(pickle.dumps(table)), table:
        assert same.play().payouts == {"s1": Decimal("6.50")}


def test_a_float_is_read_as_it_was_meant():
    table = seated(table_for(PUNTO, limits=(0.1, 0.3)), 1)
    table.bet("s1", "punto", 0.1 + 0.2)
    assert table.play().payouts == {"s1": Decimal("0.30")}
    table.stand("guest", chips=500 / 3)
    assert table.chips("guest") == Decimal("166.666666666667")


def test_no_bet_takes_more_than_its_stake():
    table = seated(table_for(PUNTO, bets=[pb.Bet("greedy", lambda c: np.full(len(c), -3), "ranks")]), 1)
    table.bet("s1", "greedy", 40)
    with pytest.raises(ValueError, match="more than its stake"):
        table.play()
    assert table.leave("s1") == 100


def test_a_pickle_names_nothing_private_and_keeps_the_game():
    table = pb.Table(seed=3, language="en", limits=(1, 50))
    for name in "Ana", "Luis":
        table.sit(name, chips=100)
    table.play()
    table.bet("Luis", "player", 10)
    table.decline()
    table.close_bets()
    stored = pickle.dumps(table)
    assert b"puntobanco._" not in stored
    same = pickle.loads(stored)
    with pytest.raises(ValueError, match="betting is closed"):
        same.withdraw("Luis")
    assert [same.play() for _ in range(3)] == [table.play() for _ in range(3)]
    assert (same.results, same.house, same.chips("Luis")) == (table.results, table.house, table.chips("Luis"))


def test_a_table_pickled_by_release_1_1_plays_on():
    table = pickle.loads((DATA / "table_1_1.pickle").read_bytes())
    assert (table.results, table.stakes("a")) == ("B", {"tie": 3, "banker": 7})
    assert table.play().calls[-3:] == [
        "Gana banca, 9 a 6.",
        "a pierde 3 en empate.",
        "a cobra 6.50 en banca, descontada la comisión de 0.50.",
    ]
