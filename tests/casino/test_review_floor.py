"""Several bettors, several tables, and what was paid."""

import io
import json
import pickle

import numpy as np
import pandas as pd
import pytest

import puntobanco as pb
from helpers import DATA, ROOT
from wager_logs import RULES, martingale, p_values, page_of, sheet

TWO_PATRONS = """\
Table ID,Shoe No,Game No,Patron ID,Bet Type,Bet Amount,Win/Loss,Result,Player Cards,Banker Cards
North,2,1,Ana,Player,50,50,Player,8 Q,3 2
North,2,1,Bo,Banker,300,-300,Player,8 Q,3 2
North,2,2,Ana,Player,50,-50,Banker,K 6,Q 7
North,2,2,Bo,Banker,300,300,Banker,K 6,Q 7
South,2,1,Bo,Banker,100,0,Tie,4 4,5 3
South,2,2,Bo,Banker,100,95,Banker,2 2,J 9
"""


def frame(content):
    return pd.read_csv(io.StringIO(content))


def paid(*wagers, **arguments):
    """Each wager is its winner, bet, stake and recorded win."""
    lines = [f"{number},{wager}" for number, wager in enumerate(wagers, 1)]
    log = frame("\n".join(["Hand,Winner,Bet,Amount,Settled", *lines]))
    return pb.review(pb.read(log, columns={"paid": "Settled"}), **arguments)


@pytest.fixture(scope="module")
def five_patrons():
    """P-3 knows one first card in five."""
    coups = pb.deal(10, RULES, seed=4)
    table = frame(sheet(coups, numbered=True))
    knows = (coups.player_values[:, 0] >= 6) & (coups.coup % 5 == 0)
    wagers = {
        "P-1": ("banker", 100),
        "P-2": ("player", martingale(coups)),
        "P-3": (np.where(knows, "player", "banker"), 100),
        "P-4": ("dragon7", 25),
        "P-5": ("tie", 25 * (coups.coup > 60)),
    }
    log = pd.concat([table.assign(patron=name, bet=bet, stake=stake) for name, (bet, stake) in wagers.items()])
    return pb.read(log[log["stake"] > 0].sort_index(kind="stable"))


def test_a_cheat_is_found_among_others(five_patrons):
    found = pb.review_all(five_patrons, RULES)
    assert (found.failed, found.passed, next(iter(found)), len(found)) == (["P-3"], False, "P-3", 5)
    assert [review.p_value for review in found.values()] == sorted(review.p_value for review in found.values())
    assert pickle.loads(pickle.dumps(found)) == found


def test_each_review_is_the_bettors_own_corrected_for_their_number(five_patrons):
    for name, among in pb.review_all(five_patrons, RULES).items():
        alone = pb.review(five_patrons, RULES, bettor=name)
        assert (among.won, among.sd, among.edge) == pytest.approx((alone.won, alone.sd, alone.edge))
        assert p_values(among) == pytest.approx(p_values(alone))
        expected = 5 * alone.p_value if alone.p_value < 1e-9 else 1 - (1 - alone.p_value) ** 5
        assert among.p_value == pytest.approx(expected, rel=1e-6, abs=0)
        assert "and 5 bettors" in str(among)


def test_the_correction_decides_the_verdict():
    log = frame("Hand,Winner,Patron,Bet,Amount\n" + "".join(f"{n},T,A,Tie,5\n{n},T,B,Banker,5\n" for n in range(1, 5)))
    significance = 1.5 * pb.review(log, bettor="A").p_value
    assert not pb.review(log, bettor="A", significance=significance).passed
    assert pb.review_all(log, significance=significance).passed


def test_a_bettor_sees_the_coups_that_only_others_bet_on(five_patrons):
    late = pb.review(five_patrons, RULES, bettor="P-5")
    assert (late.untested, late.coups < 300, late.edge is None) == ({}, True, False)


def test_choosing_a_bettor():
    log = frame(TWO_PATRONS)
    with pytest.raises(ValueError, match="2 bettors.*bettor='Ana'.*review_all"):
        pb.review(log)
    with pytest.raises(ValueError, match="no wager by 'Al'.*'Ana', 'Bo'"):
        pb.review(log, bettor="Al")
    with pytest.raises(TypeError, match="bettor"):
        pb.review(log, bettor=["Ana"])
    for call in pb.review_all, lambda log: pb.review(log, bettor="Bo"):
        with pytest.raises(ValueError, match='columns={"bettor"'):
            call(log[log["Patron ID"] == "Bo"].drop(columns="Patron ID"))
    assert pb.review(log[log["Patron ID"] == "Bo"]).by_bet == pb.review(log, bettor="Bo").by_bet
    assert pb.review(log.replace({"Ana": "17", "Bo": "18"}), bettor=17).staked == 100


def test_bets_may_name_what_only_some_bettors_back():
    log = frame(TWO_PATRONS.replace("Ana,Player", "Ana,Mystery"))
    assert pb.review(log, bettor="Bo").staked == pb.review(log, bettor="Bo", bets={"Mystery": None}).staked == 800
    assert list(pb.review_all(log, bets={"Mystery": None})) == ["Bo"]
    assert pb.review_all(log, bets={"Mystery": "player"})["Ana"].passed


def test_a_mispayment_is_listed_and_fails():
    found = pb.review_all(frame(TWO_PATRONS))
    wrong = {name: column.tolist() for name, column in found["Bo"].mispayments.items()}
    assert wrong == {"shoe": [2], "coup": [2], "bet": ["banker"], "due": [285], "paid": [300], "table": ["North"]}
    assert (found.failed, found["Bo"].won, found["Bo"].shoes, len(found["Ana"].mispayments.due)) == (["Bo"], 80, 2, 0)
    assert "15.00 overpaid" in str(found)
    assert "FAILED. 1 mispayment." in str(found["Bo"])
    table = found.to_pandas()[["bettor", "passed", "mispayments", "won"]]
    assert table.to_numpy().tolist() == [["Bo", False, 1, 80], ["Ana", True, 0, 0]]


@pytest.mark.parametrize(
    "wager, is_wrong",
    [
        ("B,Banker,35,33.25", False),
        ("B,Banker,35,33", False),
        ("B,Banker,35,33.5", False),
        ("B,Banker,35,34", False),
        ("B,Banker,12,11.25", False),
        ("B,Banker,12.34,11.72", False),
        ("B,Banker,35,35", True),
        ("B,Banker,35,32", True),
        ("B,Banker,35,33.52", True),
        ("B,Banker,100,96", True),
        ("B,Banker,100,94.5", True),
        ("B,Banker,1,0", True),
        ("P,Banker,35.5,-35", True),
        ("P,Banker,35,35", True),
        ("T,Banker,35,-35", True),
        ("T,Tie,10,90", True),
    ],
)
def test_what_counts_as_rounding(wager, is_wrong):
    assert paid(wager).passed is not is_wrong


def test_payments_follow_the_rules_and_the_bets():
    assert paid("T,Tie,10,90", rules=pb.Rules(tie_pays=9)).passed
    assert paid("B,Banker,100,100", bets={"Banker": pb.bets.banker(pays=1)}).passed


def test_a_blank_amount_is_not_checked():
    found = paid("B,Banker,100,95", "P,Banker,100,")
    assert found.passed
    assert "what was paid on 1 wager" in found.untested


def test_one_amount_for_all_the_bets_of_a_row():
    log = frame("Hand,Winner,Banker bet,Tie bet,Win/Loss\n1,B,100,10,85\n2,T,100,10,80\n3,P,100,10,-100\n")
    wrong = pb.review(log).mispayments
    assert [column.tolist() for column in wrong.values()] == [[1], [3], ["banker + tie"], [-110], [-100]]
    assert pb.review(log, bets={"Tie": None}).passed


@pytest.mark.parametrize(
    "win, loss, meaning",
    [(195, 0, "returned stake"), (-95, 100, "house's win"), (95, 0, "0 for a loss"), (95, 100, "without their sign")],
)
def test_amounts_that_are_not_net_wins_are_refused(win, loss, meaning):
    with pytest.raises(ValueError, match=f'{meaning}.*columns={{"paid": None}}'):
        paid(*[f"B,Banker,100,{win}", f"P,Banker,100,{loss}"] * 3)


def test_a_dealer_who_pays_some_losses_is_not_taken_for_a_habit():
    assert len(paid(*["P,Banker,100,0", "P,Banker,100,-100"] * 4).mispayments.due) == 4


def test_names_stay_text(tmp_path):
    found = pb.review_all(frame(TWO_PATRONS.replace("Bo", "<script>\x1b").replace("North", "<i>N")))
    found.save(tmp_path / "floor.html")
    one = found[found.failed[0]]
    pages = [(tmp_path / "floor.html").read_text("utf-8"), found._repr_html_(), page_of(one), one._repr_html_()]
    for page in pages:
        assert not any(raw in page for raw in ("<script>", "<i>", "\x1b"))
        assert all(words in page for words in ("&lt;script&gt;", "&lt;i&gt;N", "285.00"))
    assert "Ana" in pages[0]
    assert "\x1b" not in str(found) + str(one) + repr(one)


def test_a_long_list_is_cut_in_print_and_whole_on_the_page():
    lines = [f"{n},B,P-{n},Banker,{100 * n},{95 * n + 10 + n}" for n in range(1, 61)]
    found = pb.review_all(frame("\n".join(["Hand,Winner,Patron,Bet,Amount,Win/Loss", *lines])))
    assert list(found)[:2] == ["P-60", "P-59"]
    assert str(found).count("These are the first 50") == 2
    assert page_of(found).count(">banker<") == 2 * 60  # among the mispayments, and in each bettor's own section


def test_a_review_that_an_earlier_release_pickled_has_no_mispayments():
    loaded = pickle.loads((DATA / "review_1_1.pickle").read_bytes())
    assert (loaded.passed, len(loaded.mispayments.due), "PASSED" in str(loaded)) == (True, 0, True)


def test_the_command(command, tmp_path):
    (tmp_path / "floor.csv").write_text(TWO_PATRONS)
    printed = json.loads(command("review", "floor.csv", "--json", "--out", "floor.html", status=1).stdout)
    stored = json.loads((DATA / "reviews_v1.json").read_text(), parse_float=lambda text: pytest.approx(float(text)))
    assert {name: printed[name] for name in stored} == stored
    described = (ROOT / "docs" / "review.md").read_text("utf-8")
    fields = (stored.keys() - {"format", "version"}) | stored["reviews"][0]["mispayments"][0].keys()
    assert [name for name in fields if f"`{name}`" not in described] == []
    assert "The ranking" in (tmp_path / "floor.html").read_text("utf-8")
    assert "by Ana" in command("review", "floor.csv", "--bettor", "Ana").stdout
    assert "no wager by 'Al'" in command("review", "floor.csv", "--bettor", "Al", status=2).stderr
    assert "PASSED" in command("review", "floor.csv", "--columns", "paid=").stdout
