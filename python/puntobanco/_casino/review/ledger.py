"""Recorded wagers, settled by the recorded coups."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from puntobanco._game.cards import NO_CARD, SOME_TEN, SUITLESS
from puntobanco._game.coups import HANDS, UnknownError
from puntobanco._game.outcomes import BY_CELL
from puntobanco._game.rules import Rules
from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import CATALOGUE, as_bet
from puntobanco._odds.laws.terms import Terms
from puntobanco._odds.listing import possible_cells
from puntobanco._odds.payoff import payoff_of
from puntobanco._records.records import Records
from puntobanco._records.wagers import bet_key
from puntobanco._records.words import Winners
from puntobanco._support.arguments import shown
from puntobanco._support.arrays import Array, Flags, Floats
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.text import printable

from .joint import Joint, distinct

LEFT_OUT = -1  # in place of a bet's number, for a wager that the user does not want reviewed


class Settled(NamedTuple):
    """The wagers under review, in the records' order. Each field but `bets` has an entry for every wager."""

    bets: list[Bet]
    bet: Array  # its place in `bets`, or LEFT_OUT
    row: Array  # its coup's place in the records
    line: Array
    stake: Floats
    payout: Floats  # what the rules pay for one unit
    paid: Floats | None  # the net win as recorded, if the records have that column. It is NaN where it is blank

    def only(self, wanted: Flags | Array) -> "Settled":
        paid = None if self.paid is None else self.paid[wanted]
        columns = self.bet, self.row, self.line, self.stake, self.payout
        bet, row, line, stake, payout = (column[wanted] for column in columns)
        return Settled(self.bets, bet, row, line, stake, payout, paid)


class Ledger(NamedTuple):
    """One bettor's wagers, with a row for each coup that was bet on and a column for each bet that was made."""

    bets: list[Bet]
    rows: Array  # those coups' places in the records
    stakes: Floats
    payouts: Floats  # for one unit; 0 where nothing was staked
    joints: dict[bool, Joint]  # the odds of these bets together, by whether ties are recorded
    ties_kept: Flags  # for each coup, whether its shoe's records keep ties

    @staticmethod
    def of(wagers: Settled, joints: dict[bool, Joint], ties_kept: Flags) -> "Ledger":
        """The `joints` have a column for each of the wagers' `bets`, and `ties_kept` has every coup of the records."""
        wagers = wagers.only(wagers.bet != LEFT_OUT)
        made, column = np.unique(wagers.bet, return_inverse=True)
        rows, row = np.unique(wagers.row, return_inverse=True)
        stakes, payouts = np.zeros((2, len(rows), len(made)))
        np.add.at(stakes, (row, column), wagers.stake)
        payouts[row, column] = wagers.payout
        bets = [wagers.bets[bet] for bet in made]
        return Ledger(bets, rows, stakes, payouts, _of_bets(joints, made), ties_kept[rows])

    def only(self, coups: Flags) -> "Ledger":
        stakes, payouts = self.stakes[coups], self.payouts[coups]
        return Ledger(self.bets, self.rows[coups], stakes, payouts, self.joints, self.ties_kept[coups])

    def of_bet(self, column: int) -> "Ledger":
        """The wagers on one bet, as if there were no others."""
        columns = np.array([column])
        stakes, payouts, joints = self.stakes[:, columns], self.payouts[:, columns], _of_bets(self.joints, columns)
        return Ledger([self.bets[column]], self.rows, stakes, payouts, joints, self.ties_kept).only(stakes[:, 0] > 0)

    def won(self) -> Floats:
        """On each coup, from all of its bets together."""
        return np.asarray((self.stakes * self.payouts).sum(axis=1))

    def could_have_won(self) -> Terms:
        """On each coup, from all of its bets together."""
        first, which = distinct(np.vstack([(self.stakes > 0).T, self.ties_kept]).astype(np.uint8))
        parts = []
        for row, rows in zip(first, np.split(which.argsort(), np.bincount(which).cumsum()), strict=False):
            placed = np.flatnonzero(self.stakes[row])
            payouts, chances = self.joints[bool(self.ties_kept[row])].of(placed)
            values = self.stakes[np.ix_(rows, placed)] @ payouts.T
            parts.append((rows.repeat(len(chances)), values.ravel(), np.tile(chances, len(rows))))
        owner, values, chances = map(np.concatenate, zip(*parts, strict=True))
        order = owner.argsort(kind="stable")
        return Terms.of_owners(owner[order], values[order], chances[order])


def _of_bets(joints: dict[bool, Joint], columns: Array) -> dict[bool, Joint]:
    return {ties_kept: joint.of(columns) for ties_kept, joint in joints.items()}


def unit_of_place(records: Records) -> str:
    """What a wager's `line` counts."""
    return "line" if "line" in records._as_written else "record"


def tables_of_coups(records: Records) -> Array:
    """For each coup, a number from 0 that stands for its table."""
    of_shoes = np.unique(records.tables or [""] * len(records), return_inverse=True)[1]
    return of_shoes.repeat(np.diff(records._bounds))


def settle(records: Records, chosen: Flags, rules: Rules, named: object) -> Settled:
    """Settles those of the records' wagers that are `chosen`. `named` is the argument `bets`."""
    recorded = records._require_wagers()
    wagers = {role: column[chosen] for role, column in recorded.items()}

    def refusal(wrong: Array, cause: str) -> ValueError:
        line, name = wagers["line"][wrong][0], wagers["bet"][wrong][0]
        way_out = f'or leave the bet out with bets={{"{name}": None}}'
        return BadValueError(printable(f"{unit_of_place(records)} {line}: {cause}, {way_out}"))

    words = Winners(None)
    known = CATALOGUE | _as_named(named, np.unique(recorded["bet"]).tolist(), words)
    names, name_of_wager = np.unique(wagers["bet"], return_inverse=True)
    keys = [bet_key(name, words) for name in names.tolist()]
    is_unknown = np.array([key not in known for key in keys])[name_of_wager]
    if is_unknown.any():
        name = str(wagers["bet"][is_unknown][0])
        raise refusal(is_unknown, f'{shown(name)} is not a known bet. Say which, as in bets={{"{name}": "dragon7"}}')

    meant = [known[key] for key in keys]
    bets = list(dict.fromkeys(bet for bet in meant if bet is not None))
    if not bets:
        raise BadValueError("bets leaves out every wager that there is to review")
    bet_of_wager = np.array([LEFT_OUT if bet is None else bets.index(bet) for bet in meant])[name_of_wager]

    payouts = np.zeros(len(bet_of_wager))
    payouts_by = _by_results if records.coups is None else _by_cards
    for number, bet in enumerate(bets):
        own = np.flatnonzero(bet_of_wager == number)
        payouts[own], cause = payouts_by(bet, records, wagers["row"][own], rules)
        if np.isnan(payouts[own]).any():
            raise refusal(own[np.isnan(payouts[own])], cause)
    return Settled(bets, bet_of_wager, wagers["row"], wagers["line"], wagers["stake"], payouts, wagers.get("paid"))


def _as_named(named: object, recorded: list[str], words: Winners) -> dict[str, Bet | None]:
    """The argument `bets`, by each name's key. `recorded` has the names of all the file's bets, whoever made them."""
    if named is not None and not (isinstance(named, Mapping) and all(isinstance(name, str) for name in named)):
        raise BadTypeError(
            f'bets must map the file\'s names to bets, as {{"Dragón": "dragon7"}} does, not {shown(named)}'
        )
    keys = {bet_key(name, words) for name in recorded}
    unused = [name for name in named or {} if bet_key(name, words) not in keys]
    if unused:
        raise BadValueError(
            f"bets names {shown(unused)}, on which the records have no wager. Theirs are on {shown(recorded)}. "
            "Correct the name, or take it out of bets"
        )
    return {
        bet_key(name, words): None if bet is None else as_bet(bet, "each of bets")
        for name, bet in (named or {}).items()
    }


def _by_cards(bet: Bet, records: Records, rows: Array, rules: Rules) -> tuple[Floats, str]:
    """The payouts, and why some are NaN if any are."""
    assert records.coups is not None
    coups = records.coups._under(rules)[rows]
    try:
        paid = np.where(coups.winner == records._winners[rows], bet.pays(coups), np.nan)
    except UnknownError as error:
        hands = np.hstack([coups._hands[hand] for hand in HANDS])
        vaguest = np.where(hands == NO_CARD, 0, np.digitize(hands, [SUITLESS, SOME_TEN])).max(axis=1)
        return np.where(vaguest == vaguest.max(), np.nan, 0), f"{error}. Record them"
    return paid, "the winner is not that of the cards, so the wager cannot be settled. Correct the coup"


def _by_results(bet: Bet, records: Records, rows: Array, rules: Rules) -> tuple[Floats, str]:
    """A wager is settled if every coup with that winner, and any totals that are recorded, pays it the same."""
    paid = np.full(len(rows), np.nan)
    if bet.sees == "outcome":
        payoff = payoff_of(bet, rules)
        totals = {name: records._as_written.get(name) for name in ("player_total", "banker_total")}
        facts = {"winner": records._winners[rows]} | {name: of[rows] for name, of in totals.items() if of is not None}
        first, which = distinct([*facts.values()])
        for kind, row in enumerate(first):
            fit = [(BY_CELL[name][possible_cells()] == of[row]) | (of[row] < 0) for name, of in facts.items()]
            if len(kinds := np.unique(payoff.kinds[np.all(fit, axis=0)])) == 1:
                paid[which == kind] = payoff.floats[kinds[0]]
            elif not len(kinds):
                cause = "the winner is not that of the totals, so the wager cannot be settled. Correct the coup"
                return np.where(which == kind, np.nan, 0), cause
    return paid, f"the wager on {shown(bet.name)} cannot be settled without the cards. Record them"
