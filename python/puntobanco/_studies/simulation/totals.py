"""What a simulation adds up: the tally of its coups, and the sums of the bets that it was asked to price."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, TypeAlias

import numpy as np

from puntobanco._game.outcomes import BY_CELL, CELLS, WINNER_NAMES
from puntobanco._game.rules import most_coups
from puntobanco._odds.listing import possible_cells
from puntobanco._odds.payoff.called import without_code
from puntobanco._odds.spread import Spread
from puntobanco._run.engines import GROUPS
from puntobanco._run.forms import ArrayForm, Form, Saved, added_counts
from puntobanco._run.provenance import Provenance
from puntobanco._run.totals import Totals
from puntobanco._support import stored_json
from puntobanco._support.arguments import shown
from puntobanco._support.arrays import Ints
from puntobanco._support.errors import BadValueError
from puntobanco._support.identity.identify import require_comparable

from .priced_bet import PayoutSums, PricedBet

PricedBets: TypeAlias = tuple[PricedBet, ...]


def _summed_over_groups(tally: Ints) -> Ints:
    return np.asarray(tally.reshape(-1, CELLS).sum(axis=0))


class _TallyForm(ArrayForm):
    """The coups in each cell. Under a procedure there is a row for each group, and those are saved as `by_group`."""

    def read(self, name: str, saved: Saved, provenance: Provenance) -> Ints:
        cells = stored_json.counts(saved, name, CELLS)
        if not provenance.rules.shuffle:
            return cells
        (rows,) = stored_json.columns(saved, "by_group", {"coups": "int64"})
        if len(rows) != GROUPS * CELLS or rows.min() < 0 or (_summed_over_groups(rows) != cells).any():
            raise BadValueError("its groups do not add up to its tally")
        return rows.reshape(GROUPS, CELLS)

    def write(self, name: str, value: Ints, provenance: Provenance) -> Saved:
        saved: Saved = {name: _summed_over_groups(value).tolist()}
        if provenance.rules.shuffle:
            saved["by_group"] = {"coups": value.ravel()}
        return saved

    def add(self, name: str, ours: Ints, theirs: Ints) -> Ints:
        return added_counts("coups", ours, theirs)


class _BetsForm(Form[PricedBets]):
    """Two runs' bets are matched by what they pay, so neither their names nor their order matters."""

    def read(self, name: str, saved: Saved, provenance: Provenance) -> PricedBets:
        coups = int(stored_json.counts(saved, "tally", CELLS).sum())
        return tuple(_read_bet(entry, coups) for entry in stored_json.field(saved, name, list))

    def write(self, name: str, value: PricedBets, provenance: Provenance) -> Saved:
        return {name: [_saved_bet(bet) for bet in value]}

    def add(self, name: str, ours: PricedBets, theirs: PricedBets) -> PricedBets:
        _require_same_bets(ours, theirs)
        unmatched = list(theirs)
        sums = []
        for bet in ours:
            # Bets that share an identity are matched in the order that they have.
            place = [other.identity for other in unmatched].index(bet.identity)
            sums.append(_added_bets(bet, unmatched.pop(place)))
        return tuple(sums)

    def equal(self, ours: PricedBets, theirs: PricedBets) -> bool:
        return _what_was_counted(ours) == _what_was_counted(theirs)


def _require_same_bets(ours: PricedBets, theirs: PricedBets) -> None:
    our_identities = sorted(bet.identity for bet in ours)
    their_identities = sorted(bet.identity for bet in theirs)
    require_comparable("bet", our_identities, their_identities)
    if our_identities != their_identities:
        our_names = [bet.name for bet in ours]
        their_names = [bet.name for bet in theirs]
        raise BadValueError(f"different bets: {our_names} and {their_names} are not known to pay the same")


def _added_bets(ours: PricedBet, theirs: PricedBet) -> PricedBet:
    if len(ours.groups) != len(theirs.groups):  # Only one kept its groups, so the sum cannot.
        return replace(ours, groups=(ours.sums + theirs.sums,))
    return replace(ours, groups=tuple(one + other for one, other in zip(ours.groups, theirs.groups, strict=True)))


def _what_was_counted(bets: PricedBets) -> list[tuple[str, PayoutSums]]:
    """A bet that is known by its code may be written in many ways, so only its sums say whether results are equal."""
    return sorted((without_code(bet.identity), bet.sums) for bet in bets)


def _saved_bet(bet: PricedBet) -> Saved:
    saved: Saved = {"name": bet.name, "payoff": bet.identity, **_saved_sums(bet.sums)}
    if bet.spread.exact:
        saved["exact"] = bet.spread._asdict()
    else:
        saved["exact"] = None
        saved["sampled"] = bet.spread._asdict()
    if len(bet.groups) > 1:
        saved["groups"] = [{"coups": group.coups, **_saved_sums(group)} for group in bet.groups]
    return saved


def _saved_sums(sums: PayoutSums) -> Saved:
    """The sums of payouts are text, since JavaScript would round them."""
    return {"wins": sums.wins, "total": str(sums.total), "squares": str(sums.squares)}


def _read_bet(entry: Any, coups: int) -> PricedBet:
    name = stored_json.field(entry, "name", str)
    whole = _read_sums(entry, coups, name)
    groups = [whole]
    if "groups" in entry:
        saved_groups = stored_json.field(entry, "groups", list)
        groups = [_read_sums(group, stored_json.field(group, "coups", int), name) for group in saved_groups]
    if len(groups) not in (1, GROUPS) or sum(groups, PayoutSums()) != whole:
        raise BadValueError(f"the groups of its bet {shown(name)} do not add up")
    spread = Spread.read(entry.get("exact") or entry.get("sampled"))
    return PricedBet(name, stored_json.field(entry, "payoff", str), spread, tuple(groups))


def _read_sums(saved: object, coups: int, bet_name: str) -> PayoutSums:
    wins = stored_json.field(saved, "wins", int)
    total = stored_json.digits(saved, "total")
    squares = stored_json.digits(saved, "squares")
    if not 0 <= wins <= coups or total**2 > coups * squares:  # The second would need a variance below 0.
        raise BadValueError(f"the sums of its bet {shown(bet_name)} cannot be right")
    return PayoutSums(coups, wins, total, squares)


@dataclass(frozen=True, eq=False)
class ResultTotals(Totals):
    bets: Annotated[PricedBets, _BetsForm()]
    tally: Annotated[Ints, _TallyForm()]

    @property
    def cells(self) -> Ints:
        """The coups in each cell, over all the groups."""
        return _summed_over_groups(self.tally)

    @property
    def coups(self) -> int:
        return int(self.tally.sum())

    @property
    def wins(self) -> dict[str, int]:
        cells = self.cells
        return {name: int(cells[BY_CELL["winner"] == winner].sum()) for winner, name in enumerate(WINNER_NAMES)}

    def summaries(self) -> Saved:
        return {"coups": self.coups, "wins": self.wins}

    def check(self, provenance: Provenance) -> None:
        if self.cells[possible_cells()].sum() != self.coups:
            raise BadValueError("its tally counts coups that the tableau cannot give")
        if not provenance.shoes <= self.coups <= provenance.shoes * most_coups(provenance.rules):
            raise BadValueError(f"its {provenance.shoes} shoes cannot have held its {self.coups} coups")
