"""Recorded wagers, settled by the recorded coups."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .._game.cards import NO_CARD, SOME_TEN, SUITLESS
from .._game.coups import HANDS, UnknownError
from .._game.outcomes import BY_CELL
from .._game.rules import Rules
from .._odds.bet import Bet
from .._odds.catalogue import CATALOGUE, as_bet
from .._odds.listing import possible_cells
from .._odds.payoff import payoff_of
from .._odds.terms import Terms
from .._records.records import Records
from .._records.wagers import bet_key
from .._records.words import Winners
from .._support.arguments import shown
from .._support.arrays import Array, Floats
from .._support.display import printable
from .joint import Joint, distinct


class Ledger(NamedTuple):
    """A row for each coup that was bet on, and a column a bet."""

    bets: list[Bet]
    rows: Array  # those coups' places in the records
    stakes: Floats
    payouts: Floats  # for one unit; 0 where nothing was staked
    wagers: int

    @property
    def won(self) -> Floats:
        return np.asarray((self.stakes * self.payouts).sum(axis=1))

    def could_have_won(self, joint: Joint) -> Terms:
        """On each coup, from all of its bets together."""
        first, which = distinct((self.stakes > 0).T.astype(np.uint8))
        parts = []
        for row, rows in zip(first, np.split(which.argsort(), np.bincount(which).cumsum()), strict=False):
            payouts, chances = joint.of(placed := np.flatnonzero(self.stakes[row]))
            values = self.stakes[np.ix_(rows, placed)] @ payouts.T
            parts.append((rows.repeat(len(chances)), values.ravel(), np.tile(chances, len(rows))))
        owner, values, chances = map(np.concatenate, zip(*parts, strict=True))
        order = owner.argsort(kind="stable")
        return Terms.of_owners(owner[order], values[order], chances[order])


def settle(records: Records, rules: Rules, named: object) -> Ledger:
    wagers = records._read_wagers()
    if wagers is None or not len(wagers["row"]):
        raise ValueError(
            "the records have no wagers. They need columns such as Bet and Amount, or one for each bet, such as "
            '"Banker bet". Name others when reading, as in columns={"bet": "…", "stake": "…"}'
        )

    def refuse(wrong: Array, cause: str) -> ValueError:
        unit = "line" if "line" in records._as_written else "record"
        line, name = wagers["line"][wrong][0], wagers["bet"][wrong][0]
        return ValueError(printable(f'{unit} {line}: {cause}, or leave the bet out with bets={{"{name}": None}}'))

    words = Winners(None)
    names, column = np.unique(wagers["bet"], return_inverse=True)
    keys = [bet_key(name, words) for name in names.tolist()]
    known = CATALOGUE | _as_named(named, names.tolist(), words)
    if unknown := [n for n, key in enumerate(keys) if key not in known]:
        name = str(wagers["bet"][(wrong := np.isin(column, unknown)).argmax()])
        raise refuse(wrong, f'{shown(name)} is not a known bet. Say which, as in bets={{"{name}": "dragon7"}}')
    bets = list(dict.fromkeys(filter(None, map(known.get, keys))))
    column = np.array([bets.index(bet) if (bet := known[key]) else -1 for key in keys])[column]
    if not bets:
        raise ValueError("bets leaves out every wager of the records")

    rows = np.unique(wagers["row"][column >= 0])
    stakes, payouts = np.zeros((2, len(rows), len(bets)))
    for n, bet in enumerate(bets):
        at = wagers["row"][own := column == n]
        np.add.at(stakes[:, n], rows.searchsorted(at), wagers["stake"][own])
        paid, cause = (
            _by_results(bet, records, at, rules) if records.coups is None else _by_cards(bet, records, at, rules)
        )
        if np.isnan(paid).any():
            raise refuse(np.flatnonzero(own)[np.isnan(paid)], cause)
        payouts[rows.searchsorted(at), n] = paid
    return Ledger(bets, rows, stakes, payouts, int((column >= 0).sum()))


def _as_named(named: object, recorded: list[str], words: Winners) -> dict[str, Bet | None]:
    if named is not None and not (isinstance(named, Mapping) and all(isinstance(name, str) for name in named)):
        raise TypeError(f'bets must map the file\'s names to bets, as {{"Dragón": "dragon7"}} does, not {shown(named)}')
    keys = {bet_key(name, words) for name in recorded}
    unused = [name for name in named or {} if bet_key(name, words) not in keys]
    if unused:
        raise ValueError(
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
