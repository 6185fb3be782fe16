"""Users' subclasses of `System`, and the progressions that they ask."""

import pytest

import puntobanco as pb
from puntobanco.systems import Flat, Martingale, System


def test_a_progression_that_is_shown_part_of_the_history_starts_from_there():
    class Recent(System):
        def __init__(self):
            self.inner = Martingale()

        def bet(self, history, bankroll):
            return self.inner.bet(history[-3:], bankroll)

    assert pb.backtest(Recent(), 3, bankroll=10000, coups=100, seed=1).staked.tolist() == [258, 225, 214]


@pytest.mark.parametrize("hook", [lambda self, history: None, lambda self, result, stake, won, more: None, 5])
def test_after_coup_with_another_signature_is_refused(hook):
    system = type("Mine", (Flat,), {"after_coup": hook})()
    for use in (
        lambda: pb.backtest(system, 1, bankroll=9, coups=5),
        lambda: pb.risk(Flat() + system, 1),
        lambda: system.replay("BP", 9),
    ):
        with pytest.raises(TypeError, match=r"Mine.after_coup.*\(self, result, stake, won\)"):
            use()


def test_after_coup_is_called_however_it_is_attached():
    told = []

    class Static(Flat):
        @staticmethod
        def after_coup(result, stake, won):
            told.append(result)

    class Assigned(System):
        def __init__(self):
            self.after_coup = lambda result, stake, won: told.append(won)

        def bet(self, history, bankroll):
            return "player", 2

    (Static() + Assigned()).replay("BP", 9)
    assert told == ["B", -2, "P", 2]


@pytest.mark.slow
@pytest.mark.parametrize("copied", [str.upper, lambda history: "".join(list(history)), list, str.lower])
def test_a_progression_follows_the_trial_from_any_equal_history(copied):
    class Copying(Martingale):
        def bet(self, history, bankroll):
            return super().bet(copied(history), bankroll)

    terms = {"bankroll": 10**4, "coups": 300, "limits": (1, 100), "seed": 1}
    assert pb.backtest(Copying(), 20, **terms) == pb.backtest(Martingale(), 20, **terms)


def test_a_progression_may_be_asked_about_other_histories_as_well():
    class Curious(Martingale):
        def bet(self, history, bankroll):
            assert super().bet("PBB" * 40, bankroll) == ("player", 4)
            return super().bet(history, bankroll)

    terms = {"bankroll": 10**4, "coups": 200, "rules": pb.Rules(decks=1), "seed": 1}
    assert pb.backtest(Curious(), 2, **terms) == pb.backtest(Martingale(), 2, **terms)
