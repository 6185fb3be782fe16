"""However an honest game is written down, it passes an audit or is refused. A cheat that is written so still fails."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import puntobanco as pb
from puntobanco import shuffles as sh
from puntobanco._records.conversion import as_records

SHUFFLER = pb.Rules(max_coups=1)
RANKS = "A23456789TJQK"
DRAGON_TAGS = np.array([0, 0, 0, -1, -1, -1, -1, 2, 2, 0, 0, 0, 0])


def with_suit(card):
    return RANKS[card // 4] + "cdhs"[card % 4]


def rank_only(card):
    return RANKS[card // 4]


def high_first(hand):
    return sorted(hand[:2], reverse=True) + hand[2:]


def rows_of(coups, per_line=None, name=with_suit, order=list):
    """A shoe and two hands for each coup. With `per_line`, a "shoe" is just so many coups."""
    shoes = coups.shoe if per_line is None else np.arange(len(coups)) // per_line

    def written(hand):
        return " ".join(name(card) for card in order([card for card in hand if card != 255]))

    hands = zip(coups.player_cards.tolist(), coups.banker_cards.tolist(), strict=True)
    return [f"{shoe},{written(player)},{written(banker)}" for shoe, (player, banker) in zip(shoes, hands, strict=True)]


@pytest.fixture
def read(tmp_path):
    def read_rows(rows, header="shoe,player cards,banker cards"):
        (tmp_path / "coups.csv").write_text("\n".join([header, *rows]))
        return pb.read(tmp_path / "coups.csv")

    return read_rows


def results_of(coups):
    return as_records(coups).results


def p_of(found, name):
    return next(test.p_value for test in found.tests if test.name == name)


@pytest.mark.parametrize("name", [with_suit, rank_only])
def test_a_continuous_shuffler_written_down_in_lines_passes(read, name):
    records = read(rows_of(pb.deal(1200, SHUFFLER, seed=1), 60, name))
    stated, told = pb.audit(records, SHUFFLER), pb.audit(records)
    assert (stated.passed, told.passed, told.rules, told.tests) == (True, True, SHUFFLER, stated.tests)
    assert "a continuous shuffler" in told.notes[-1] in str(told)
    assert stated.notes == records.notes == told.notes[:-1]
    with pytest.raises(ValueError, match=r"cannot be from shoes of 8 decks.*max_coups=1"):
        pb.audit(records, "macau")


def test_the_command_tells_a_shuffler_unless_an_option_states_the_pack(read, command):
    read(rows_of(pb.deal(600, SHUFFLER, seed=1), 60))
    assert "Rules: spain with max_coups=1" in command("audit", "coups.csv").stdout
    assert re.search("max.coups.1", command("audit", "coups.csv", "--decks", "8", status=2).stderr)


def test_one_line_of_a_shuffler_cannot_be_told_from_a_shoe_that_was_tampered_with(read):
    records = read(rows_of(pb.deal(60, SHUFFLER, seed=1), 60))
    with pytest.raises(ValueError, match="with max_coups=1 or with decks=8"):
        pb.audit(records)
    assert pb.audit(records, SHUFFLER).passed
    assert {violation.kind for violation in pb.audit(records, "spain").violations} == {"copies"}


@pytest.mark.parametrize("per_line", [60, 120])
@pytest.mark.parametrize("rules", [None, SHUFFLER])
def test_a_continuous_shufflers_results_pass(per_line, rules):
    results = "".join(results_of(pb.deal(1200, SHUFFLER, seed=1)))
    found = pb.audit([results[start : start + per_line] for start in range(0, 1200, per_line)], rules)
    assert found.passed
    assert ("shoe lengths" in found.untested) == (per_line == 120 and rules is None)


@pytest.mark.parametrize("rules", [None, SHUFFLER])
def test_a_shuffler_with_the_wrong_cards_fails(read, rules):
    coups = pb.deal(6000, SHUFFLER, seed=1)
    few_nines = coups[(coups.player_ranks[:, 0] != pb.Rank.NINE) | (coups.shoe % 8 == 0)]
    found = pb.audit(read(rows_of(few_nines, 60)), rules)
    assert (found.violations, "card ranks" in found.shoes_behind) == ([], True)


def test_a_shufflers_coup_has_no_more_copies_than_its_decks(read):
    records = read(["1,Ks 9s,Kd 2d", "1,Ks 9s,Kh 3d", "1,Ks 8s,Ks 3d"])
    (violation,) = pb.audit(records, pb.Rules(decks=1, max_coups=1)).violations
    assert (violation.coup, violation.message[:27]) == (3, "the coup has 2 copies of Ks")


@pytest.mark.parametrize("tampered", [1, 20])
@pytest.mark.parametrize("rules", [None, "spain"])
def test_shoes_with_cards_swapped_are_not_taken_for_a_shuffler(read, tampered, rules):
    """Jacks become kings, which changes no coup and leaves each shoe about as uneven as a shuffler's line."""
    coups = pb.deal(20, seed=1)
    changed = rows_of(coups[coups.shoe < tampered], name=lambda card: rank_only(48 if card in (40, 41) else card))
    found = pb.audit(read(changed + rows_of(coups[coups.shoe >= tampered], name=rank_only)), rules)
    assert {violation.shoe for violation in found.violations} == set(range(tampered))


@pytest.mark.parametrize("decks, shoes", [(1, 800), (9, 10), (12, 10)])
def test_the_decks_are_told_from_the_cards_unless_they_are_stated(read, decks, shoes):
    records = read(rows_of(pb.deal(shoes, pb.Rules(decks=decks), seed=1)))
    found = pb.audit(records)
    assert (found.passed, found.rules.decks) == (True, decks)
    assert not pb.audit(records, "spain").passed


def test_tables_with_different_sources_must_be_audited_apart(read):
    shoe, shuffler = rows_of(pb.deal(6, seed=1)), rows_of(pb.deal(360, SHUFFLER, seed=1), 60)
    rows = [f"East,{row}" for row in shoe] + [f"West,{row}" for row in shuffler]
    with pytest.raises(ValueError, match="table 'West' come from a continuous shuffler"):
        pb.audit(read(rows, "table,shoe,player cards,banker cards"))


def test_a_finding_names_its_table(read):
    results = results_of(pb.deal(3, seed=1))
    shoes = [("East", 1, results[0]), ("East", 2, results[1]), ("West", 1, results[2]), ("West", 2, results[0])]
    rows = [f"{table},{shoe},{winner}" for table, shoe, winners in shoes for winner in winners]
    found = pb.audit(read(rows, "table,shoe,winner"))
    assert found.shoes_behind == {"repeated shoes": ["1 of table East", "2 of table West"]}


@pytest.mark.parametrize("per_line", [160, 10**4])
def test_cards_that_are_not_divided_into_shoes_pass(read, per_line):
    found = pb.audit(read(rows_of(pb.deal(20, seed=1), per_line)))
    assert (found.passed, found.untested["copies of a card"]) == (True, "the coups are not divided into shoes")


@pytest.mark.parametrize(
    "order",
    [
        high_first,
        lambda hand: sorted(hand[:2]) + hand[2:],
        lambda hand: sorted(hand[:2], key=lambda card: card % 4) + hand[2:],
        lambda hand: sorted(hand[:2], key=with_suit) + hand[2:],
    ],
    ids=["high first", "low first", "by suit", "as text"],
)
def test_sorted_openings_pass(read, order):
    found = pb.audit(read(rows_of(pb.deal(150, seed=1), order=order)))
    assert found.passed
    assert "written sorted" in found.untested["the order within a hand"]


@pytest.mark.parametrize(
    "shoes, steps, test",
    [(3, [sh.Slug(60), sh.Cut()], "shared runs"), (50, [sh.Riffle(), sh.Strip(), sh.Riffle(), sh.Cut()], "neighbours")],
)
def test_a_false_shuffle_shows_through_sorted_openings(read, shoes, steps, test):
    coups = pb.deal(shoes, pb.Rules(shuffle=sh.Procedure(steps)), seed=1)
    assert test in pb.audit(read(rows_of(coups, order=high_first))).shoes_behind


def test_new_packs_are_not_taken_for_sorted_hands():
    found = pb.audit(pb.deal(30, pb.Rules(shuffle=sh.Procedure([sh.Riffle(2)], start="new", change_every=1)), seed=1))
    assert ("factory order" in found.shoes_behind, found.untested) == (True, {})


@pytest.mark.parametrize(
    "order, says",
    [(sorted, "third card last"), (reversed, "third card last"), (lambda hand: hand[:2], "no hand has a third card")],
)
def test_hands_whose_third_card_is_unknown_are_refused(read, order, says):
    with pytest.raises(ValueError, match=says):
        pb.audit(read(rows_of(pb.deal(3, seed=1), order=order)))


def test_a_table_that_often_misdeals_is_not_refused(read):
    coups = pb.deal(3, seed=1)
    rows = [row.rpartition(" ")[0] if row.split(",")[2].count(" ") == 2 else row for row in rows_of(coups)]
    found = pb.audit(read(rows))
    assert sum(violation.kind == "third_card" for violation in found.violations) == coups.banker_drew.sum()


@pytest.mark.parametrize(
    "name, untested",
    [
        (lambda card: "10" if card >= 36 else rank_only(card), "card ranks"),
        (lambda card: with_suit(48 + card % 4 if card >= 36 else card), "card ranks"),
        (lambda card: with_suit(card | 3), "card suits"),
    ],
    ids=["faces as 10", "tens as kings", "all spades"],
)
def test_a_rank_or_suit_that_stands_for_several_is_unknown(read, name, untested):
    found = pb.audit(read(rows_of(pb.deal(5, seed=1), name=name)))
    assert (found.passed, untested in found.untested) == (True, True)


def test_coups_that_are_written_twice_are_refused(read):
    coups = pb.deal(4, seed=1)
    some_twice = coups[np.arange(len(coups)).repeat(1 + (coups.coup % 10 == 0))]
    totals = [f"{coup.shoe},{'PBT'[coup.winner]},{coup.player_total},{coup.banker_total}" for coup in some_twice]
    for records, says in [
        (some_twice, "the same cards"),
        (read(rows_of(some_twice, name=rank_only)), "the same cards"),
        (read(totals, "shoe,winner,player total,banker total"), "the same totals"),
        (["".join(2 * winner for winner in shoe) for shoe in results_of(coups)], "0 are of a single coup"),
    ]:
        with pytest.raises(ValueError, match=rf"more than once.*{says}.*columns="):
            pb.audit(records)


def test_streaks_in_rows_of_wagers_are_refused_unless_the_coups_are_numbered():
    coups = pb.deal(60, seed=1)
    records = as_records(results_of(coups[np.arange(len(coups)).repeat(1 + (coups.coup % 5 == 0))]))
    assert "independence" in pb.audit(records).shoes_behind
    with pytest.raises(ValueError, match="each row is a wager"):
        pb.audit(replace(records, layout="a wager a row"))


def test_a_game_of_very_long_streaks_fails_and_is_not_refused():
    assert "streaks" in pb.audit([("B" * 9 + "P" * 7) * 5] * 4).shoes_behind


def test_ties_may_be_recorded_in_only_some_shoes():
    results = results_of(pb.deal(60, seed=1))
    without = [shoe.replace("T", "") for shoe in results[30:]]
    found = pb.audit(results[:30] + without)
    assert (found.passed, "the ties of 30 shoes" in found.untested) == (True, True)
    too_few = [shoe.replace("T", "", 5) for shoe in results[:30]]
    assert "ties" in pb.audit(too_few + without).shoes_behind


def test_too_few_ties_in_short_shoes_are_not_taken_for_ties_left_out():
    winners = np.random.default_rng(1).choice(list("PBT"), (20_000, 2), p=[0.461, 0.474, 0.065])
    assert "winners" in pb.audit(["".join(shoe) for shoe in winners]).shoes_behind


def test_a_counters_log_passes_and_a_short_pack_in_a_sparse_log_fails():
    coups = pb.deal(2000, seed=1)
    unseen = coups.unseen.astype(float)
    left = unseen.sum(axis=1)
    for chosen in (
        -52 * (unseen @ DRAGON_TAGS) >= 4 * left,
        12 * (unseen * (unseen - 1)).sum(axis=1) > left * (left - 1),
    ):
        numbered = as_records(coups[chosen])
        for records in numbered, replace(numbered, _as_written={}):
            found = pb.audit(records)
            assert found.passed
            assert "missing in stretches" in found.untested["small biases in ties, pairs and cards"]
    scattered = np.random.default_rng(1).random(len(coups)) < 0.2
    assert not pb.audit(coups[scattered]).untested
    assert "card ranks" in pb.audit(coups[scattered & (coups.player_ranks[:, 0] != pb.Rank.NINE)]).shoes_behind
    in_stretches = (coups.coup >= 10) & (coups.player_ranks[:, 0] != pb.Rank.NINE)
    assert "card ranks" in pb.audit(coups[in_stretches]).shoes_behind


def test_a_log_that_stops_on_a_win_does_not_seem_to_repeat_itself():
    """Its long shoes all open alike, with a run of losses."""
    p_values = []
    for seed in range(60):
        results = results_of(pb.deal(200, pb.Rules(max_coups=30), seed=seed))
        logs = ["".join(shoe.replace("T", "").partition("B")[:2]) for shoe in results]
        p_values.append(p_of(pb.audit(logs), "repeated shoes"))
    assert (np.array(p_values) < 0.05).sum() <= stats.binom.isf(1e-3, 60, 0.05)
