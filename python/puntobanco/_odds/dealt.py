"""What bets pay on dealt shoes, counted by the quickest route that each bet allows."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Protocol, Self, TypeAlias, TypeVar

import numpy as np

from puntobanco._game.coups import cells_of, with_rules
from puntobanco._game.outcomes import CELLS
from puntobanco._game.rules import Rules
from puntobanco._run.deal import chunk_size, coups_of, deal
from puntobanco._run.engines import GROUPS, Choice, Shoes, Workers, group_of
from puntobanco._support.arrays import Floats, Ints

from .listing import possible_cells, without_pairs
from .payoff import EngineForm, Payoff


class _Addable(Protocol):
    def __add__(self, other: Self) -> Self: ...


_Total = TypeVar("_Total", bound=_Addable)

# It is given some payouts and the number of coups that paid each, and returns whatever the caller keeps of them.
Summarise: TypeAlias = Callable[[Sequence[Fraction | float], Sequence[int]], _Total]


class PayoutCounter:
    """Deals shoes, and counts how often each of some bets makes each payout.

    There are three routes. A bet is priced from the tally if it can be. Otherwise the engine looks it up in its table.
    A bet that has no table is called on the dealt coups.

    A counter is sent to the workers, so it keeps a user's function only for a bet that has to be called.
    """

    def __init__(self, payoffs: Sequence[Payoff]) -> None:
        self._bets = [payoff.settling_form or payoff for payoff in payoffs]
        self._tables = [bet.table for bet in self._bets if not isinstance(bet, Payoff) and bet.table]

    def count(self, shoes: Shoes, workers: Workers, summarise: Summarise[_Total]) -> tuple[Ints, list[list[_Total]]]:
        """The tally of the shoes, and for each bet a total for each group of shoes.

        Under a procedure, the tally has a row for each group. After a perfect shuffle, outcomes are all but
        independent. The tally is then one row of cells, and a bet that it prices has a single total.
        """
        called = [bet for bet in self._bets if isinstance(bet, Payoff)]
        totals_of_called = []
        if called:
            totals_of_called = _count_by_calling(called, shoes, workers, summarise)
            workers = workers._replace(progress=None)  # the calls have reported all these shoes

        tally, counts_by_table = workers.backend.tally(shoes, self._tables, workers)
        if tally.ndim > 1 and not shoes.rules.shuffle:
            tally = tally.sum(axis=0)

        totals = []
        for bet in self._bets:
            if isinstance(bet, Payoff):
                totals.append(totals_of_called.pop(0))
            elif isinstance(bet, EngineForm) and bet.table is None:
                totals.append(totals_from_tally(bet, tally, summarise))
            else:
                counts_by_group = np.atleast_2d(counts_by_table.pop(0)).tolist()
                totals.append([summarise(bet.floats, counts) for counts in counts_by_group])
        return tally, totals


def totals_from_tally(form: EngineForm, tally: Ints, summarise: Summarise[_Total]) -> list[_Total]:
    """A total for each row of a tally, for a bet that a tally prices."""
    totals = []
    for row in tally.reshape(-1, CELLS):
        coups_by_payout = form.of_tally(row).ways
        totals.append(summarise(list(coups_by_payout), list(coups_by_payout.values())))
    return totals


def _count_by_calling(
    payoffs: Sequence[Payoff], shoes: Shoes, workers: Workers, summarise: Summarise[_Total]
) -> list[list[_Total]]:
    """The bets may be users' own Python, so they are called on one thread, a chunk of shoes at a time."""
    totals = [[summarise([], []) for _ in range(GROUPS)] for _ in payoffs]
    for chunk in shoes.parts(16 if workers.engine == "reference" else chunk_size(shoes.rules), workers):
        coups = coups_of(chunk, workers)
        groups = group_of(shoes.rules, coups.shoe).astype(np.uint8)
        in_group_order = groups.argsort(kind="stable")
        group_ends = np.bincount(groups, minlength=GROUPS).cumsum()[:-1]
        for payoff, by_group in zip(payoffs, totals, strict=True):
            paid = payoff.on_shoe(coups, chunk.turn, workers)
            for group, payouts in enumerate(np.split(paid[in_group_order], group_ends)):
                distinct, times = np.unique(payouts, return_counts=True)
                by_group[group] += summarise(distinct.tolist(), times.tolist())
    return totals


def tracker_choice(payoff: Payoff) -> Choice:
    """The bet as a shuffle tracker's engine takes it."""
    form = payoff.engine_form
    worth = _payout_by_cell(form) if payoff.is_priced_by_tally else _sampled_mean_by_cell(payoff)
    return Choice(worth, float(form.off_the_top.mean), form.table)


def tracker_payouts(payoff: Payoff) -> dict[int, Fraction]:
    """The payout for each place in the tracker's counts of a bet. They are by cell if it has no table, or by kind."""
    form = payoff.engine_form
    if not payoff.is_priced_by_tally:
        return dict(enumerate(form.payouts))
    return {cell: form.payouts[kind] for cell, kind in zip(possible_cells().tolist(), form.kinds, strict=True)}


def _payout_by_cell(form: EngineForm) -> Floats:
    """A cell whose pairs cannot go with its totals is given the payout of the same cell without pairs."""
    payouts = np.zeros(CELLS)
    payouts[possible_cells()] = form.payout_by_row
    cells = np.arange(CELLS)
    return np.where(np.isin(cells, possible_cells()), payouts, payouts[without_pairs(cells)])


def _sampled_mean_by_cell(payoff: Payoff) -> Floats:
    """Each cell is given one more coup that pays the mean, so that a cell which was never met is nothing special."""
    decks = payoff.rules.decks
    coups = with_rules(deal(2**15 // decks, Rules(decks=decks), seed=0), payoff.rules)
    paid = np.bincount(cells_of(coups), payoff.on_coups(coups), CELLS) + float(payoff.off_the_top.mean)
    return np.asarray(paid / (np.bincount(cells_of(coups), minlength=CELLS) + 1))
