"""Habits of writing coups down that would pass for an unfair game. Each is allowed for, or else refused."""

from dataclasses import replace

import numpy as np

from puntobanco._casino.violations import against_the_tableau
from puntobanco._game.cards import NO_CARD, RANK_OF, SOME_TEN, SUIT_OF, SUITLESS, VALUE_OF
from puntobanco._game.coups import HANDS, Coups
from puntobanco._game.outcomes import Winner
from puntobanco._records.history import Records
from puntobanco._support.arrays import Array, Bytes, Flags
from puntobanco._support.errors import BadValueError

_BEYOND_CHANCE = 1e-4  # how seldom an honest record without a habit may be taken to have it
_LEAST_RUNS = 20  # of which over half are single coups, so that one honest record in ten million has none such
_SAME_TOTALS = 0.05  # more than the chance that two wins of one hand have the same two totals
_LEAST_ALIKE = 12  # cards that share one of four ranks or suits, which chance does once in four million
_LEAST_MISDEALS = 8
_WITHOUT_CARDS = 'To audit the results alone, read the file with columns={"player_cards": None, "banker_cards": None}.'
_ONCE_EACH = (
    'Name the column that numbers the coups, as in columns={"coup": "…"}, or keep one row for each coup. '
    "If these are separate coups, then no honest game dealt them."
)


def hands_of(records: Records) -> Bytes:
    """A row a coup: the player's three places, and then the banker's."""
    assert records.coups is not None
    return np.hstack([records.coups._hands[hand] for hand in HANDS])


def shoe_of_each_coup(records: Records) -> Array:
    return np.repeat(np.arange(len(records), dtype=np.int32), np.diff(records._bounds))


def kinds_of_card(records: Records) -> Array:
    """By code, a card's kind. Cards are told apart only as far as all of them can be: by card, rank or value."""
    assert records.coups is not None
    vaguest = max(records.coups._vaguest.values())
    if vaguest < SUITLESS:
        return np.arange(256, dtype=np.int64)
    return (RANK_OF if vaguest < SOME_TEN else VALUE_OF).astype(np.int64)


def _with_hands(records: Records, hands: Bytes) -> Records:
    """The same coups, with their cards written otherwise."""
    coups = records.coups
    assert coups is not None
    return replace(
        records, coups=Coups(coups.rules, hands[:, :3], hands[:, 3:], coups._cells, (coups.shoe, coups.coup))
    )


def refuse_coups_written_twice(records: Records) -> None:
    """A log with a row for each wager repeats a coup that had several, and the repeats would pass for streaks."""
    follows = np.diff(shoe_of_each_coup(records)) == 0  # whether the next coup is in the same shoe
    sign = _same_details(records, follows) or _no_single_results(records._winners, follows)
    if sign:
        raise BadValueError(
            f"coups seem to be written more than once, as in a log with a row a wager: {sign}. {_ONCE_EACH}"
        )


def _same_details(records: Records, follows: Flags) -> str | None:
    """Says so in words, if coups have the very cards or totals of the one before more often than chance allows."""
    from scipy.stats import binom

    winners = records._winners
    player, banker = (records._as_written.get(f"{hand}_total") for hand in HANDS)
    if records.coups is not None:
        what, details, compared = "cards", hands_of(records), follows
        shares = np.bincount(kinds_of_card(records)[:52]) / 52
        chance = 4 * float((shares**2).sum()) ** 4  # of the same four opening cards, even if each hand is sorted
    elif player is not None and banker is not None:
        what, details, chance = "totals", np.column_stack([player, banker]), _SAME_TOTALS
        compared = follows & (winners[1:] == winners[:-1]) & (winners[1:] != Winner.TIE)
        compared &= details[1:].min(axis=1) >= 0
    else:
        return None
    again = np.flatnonzero(compared & (details[1:] == details[:-1]).all(axis=1))
    if len(again) < 2 or binom.sf(len(again) - 1, compared.sum(), chance) >= _BEYOND_CHANCE:
        return None
    shoe, coup, _ = records._place(int(again[0]) + 1)
    return f"{len(again):,} have the same {what} as the coup before, first at shoe {shoe}, coup {coup}"


def _no_single_results(winners: Array, follows: Flags) -> str | None:
    """Doubling leaves short runs but no single coups. A game so streaky as to have no single coups has long runs."""
    starts = np.flatnonzero(np.append(True, ~follows | (winners[1:] != winners[:-1])))
    runs = np.diff(starts, append=len(winners))
    if len(runs) < _LEAST_RUNS or np.mean(runs == 1) > 0.02 or np.mean(runs <= 4) < 0.2:
        return None
    return (
        f"of {len(runs):,} runs of one result, {int((runs == 1).sum()):,} are of a single coup, where over half are due"
    )


def refuse_streaks_of_wagers(records: Records) -> None:
    """For results that repeat too often. Rows of wagers without coup numbers do that whenever two share a coup."""
    if records.layout == "a wager a row" and records._coup_numbers is None and records.coups is None:
        raise BadValueError(
            "results repeat more often than chance allows, but each row is a wager and no column numbers the coups, "
            f"so a coup with several wagers may be written more than once. {_ONCE_EACH}"
        )


def refuse_hands_without_their_draws(records: Records) -> None:
    """The tableau can be checked only if each hand's third card is recorded, and comes last."""
    if records.coups is None:
        return
    hands = hands_of(records)
    wrong = hands[against_the_tableau(hands)]
    if len(wrong) < max(_LEAST_MISDEALS, len(hands) / 20):
        return
    breach = f"{len(wrong):,} of {len(hands):,} coups go against the tableau as written"
    if (hands[:, [2, 5]] == NO_CARD).all():
        raise BadValueError(f"{breach}, but no hand has a third card, so those seem to be left out. {_WITHOUT_CARDS}")
    explained = np.zeros(len(wrong), bool)
    for player in range(3):
        for banker in range(3):
            turned = np.hstack([_drawn_last(wrong[:, :3], player), _drawn_last(wrong[:, 3:], banker)])
            explained |= ~against_the_tableau(turned)
    if explained.mean() >= 0.98:
        raise BadValueError(
            f"{breach}, but follow it if another card of a hand was its third, so the cards seem to be out of order. "
            f"Write each hand's third card last. {_WITHOUT_CARDS}"
        )


def _drawn_last(hand: Bytes, place: int) -> Bytes:
    """Each hand of three cards, with the card at that place moved to its end."""
    order = [*(other for other in range(3) if other != place), place]
    return np.where(hand[:, 2:] == NO_CARD, hand, hand[:, order])


def without_placeholders(records: Records) -> Records:
    """Some write every ten and face as one rank, or every card with one suit. That rank or suit is then unknown."""
    if records.coups is None:
        return records
    hands = hands_of(records)
    written = np.bincount(hands.ravel(), minlength=256)
    codes = np.arange(256, dtype=np.uint8)

    def all_alike(kind_of: Array, among: Flags) -> bool:
        counts = np.bincount(kind_of[among], written[among])
        return bool(np.count_nonzero(counts) == 1 and counts.sum() >= _LEAST_ALIKE)

    if all_alike(SUIT_OF, SUIT_OF >= 0):
        codes[:SUITLESS] = SUITLESS + RANK_OF[:SUITLESS]
    if all_alike(RANK_OF, RANK_OF >= 9):
        codes[VALUE_OF == 0] = SOME_TEN
    return records if (codes == np.arange(256)).all() else _with_hands(records, codes[hands])


def openings_are_sorted(records: Records) -> bool:
    """Whether a hand's first two cards tend to be written in an order of their own, such as high card first.

    Cards that are close in value are left out, since a new pack that is barely shuffled has those in order too.
    """
    from scipy.stats import chi2

    hands = hands_of(records)
    pairs = hands[:, [0, 3]].astype(np.uint16) * 256 + hands[:, [1, 4]]
    counts = np.bincount(pairs.ravel(), minlength=256**2)
    first, second = np.divmod(np.flatnonzero(counts), 256)
    apart = (VALUE_OF[first] - VALUE_OF[second]) % 10
    kept = (apart >= 3) & (apart <= 7) & (second != NO_CARD)
    first, second, counts = first[kept], second[kept], counts[counts > 0][kept]

    p_values = [1.0]
    for kind_of in RANK_OF, VALUE_OF, SUIT_OF:
        table = np.zeros((14, 14))  # an unknown kind is -1, and so falls in the last row or column
        np.add.at(table, (kind_of[first], kind_of[second]), counts)
        above = np.triu_indices(14, 1)
        rising, falling = table[above], table.T[above]
        met = rising + falling > 0
        if met.any():
            # The sign test is the keener for the usual orders. Bowker's test of symmetry finds any other.
            p_values.append(chi2.sf((rising.sum() - falling.sum()) ** 2 / (rising + falling).sum(), 1))
            p_values.append(chi2.sf(((rising - falling)[met] ** 2 / (rising + falling)[met]).sum(), met.sum()))
    return bool(min(p_values) < _BEYOND_CHANCE)


def with_openings_unsorted(records: Records) -> Records:
    """Each hand's first two cards in an order chosen by a coin, which is the same every time.

    Their order has no effect on the play, so an honest shoe is then in uniform order again, however it was written.
    """
    hands = hands_of(records)
    coins = np.random.Philox(0).random_raw((2, len(hands))) % 2 == 1
    for first, coin in zip((0, 3), coins, strict=True):
        swapped = coin & (hands[:, first + 1] != NO_CARD)
        hands[swapped, first : first + 2] = hands[swapped, first : first + 2][:, ::-1]
    return _with_hands(records, hands)
