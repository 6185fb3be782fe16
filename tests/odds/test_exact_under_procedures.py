"""What is worked out from exact odds is refused under a shuffle procedure that could change it."""

import json
import pickle

import pytest

import puntobanco as pb
from puntobanco import shuffles as sh

RIFFLES = [sh.Riffle(2), sh.Cut()]
BIASED = pb.Rules(shuffle=sh.Procedure(RIFFLES, start="new", change_every=1))
REPEATING = pb.Rules(shuffle=sh.Procedure(RIFFLES))
PERFECT = pb.Rules(shuffle=sh.Procedure([sh.Wash(), sh.Cut()], start="new"))

OF_ONE_COUP = {
    "exact": lambda rules: pb.exact(rules).house_edge("player_pair"),
    "expectation": lambda rules: pb.expectation("tie", [[30] * 13], rules).tolist(),
    "best_tags": lambda rules: pb.best_tags("dragon7", 1, rules),
    "known_cards": lambda rules: pb.known_cards(rules=rules).edge,
}
OF_MANY_COUPS = {
    "par_sheet": lambda rules: str(pb.par_sheet("tie", rules)).partition("\n")[2],
    "rebate": lambda rules: pb.rebate("banker", rules=rules).win,
    "winnings": lambda rules: pb.winnings("tie", 100, rules=rules).quantile(0.9),
    "ruin": lambda rules: pb.ruin("tie", 10, 100, rules=rules),
    "review": lambda rules: pb.review(pb.read("bets.csv"), rules).luck,
}


@pytest.mark.parametrize("name", OF_ONE_COUP | OF_MANY_COUPS)
def test_right_or_refused(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bets.csv").write_text("Winner,Bet,Amount\nBanker,Banker,100\nTie,Tie,25\n")
    figure = (OF_ONE_COUP | OF_MANY_COUPS)[name]
    assert figure(PERFECT) == figure(None)
    with pytest.raises(ValueError, match="can change the odds.*shuffle=None"):
        figure(BIASED)
    if name in OF_ONE_COUP:
        assert figure(REPEATING) == figure(None)
    else:
        with pytest.raises(ValueError, match="can repeat one shoe's results"):
            figure(REPEATING)


def test_odds_that_were_pickled_under_a_procedure_name_the_rules_that_they_hold_for():
    maker, (_, *shoe) = pb.exact().__reduce__()
    assert str(pickle.loads(pickle.dumps(maker(BIASED, *shoe)))) == str(pb.exact())


@pytest.mark.parametrize("rules, has_exact", [("biased", False), ("repeating", True)])
def test_the_exact_column_of_simulate(command, tmp_path, rules, has_exact):
    (tmp_path / "house.py").write_text(
        "import puntobanco as pb\nfrom puntobanco.shuffles import *\n"
        f"biased = pb.Rules(shuffle={BIASED.shuffle!r})\nrepeating = pb.Rules(shuffle={REPEATING.shuffle!r})\n"
    )
    line = ["simulate", "--rules", f"house.py:{rules}", "--bet", "player_pair", "--shoes", 50, "--seed", 1]
    printed = command(*line).stdout
    assert ("Exact" in printed, "10.3614%" in printed) == (has_exact, has_exact)
    estimates = json.loads(command(*line, "--json").stdout)["estimates"]
    assert (estimates["player_pair"]["exact_house_edge"] is not None) == has_exact
