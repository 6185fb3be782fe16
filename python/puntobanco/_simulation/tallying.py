"""The job behind `simulate`."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .. import _core
from .._dealing.deal import deal_range
from .._dealing.stream import chunk_size
from .._game.outcomes import CELLS, SHAPE
from .._odds.bet import Bet
from .._running.job import Job, in_chunks, one_by_one
from .._running.run import Setting, Source
from .._support.arrays import Ints
from .bet_sums import Sums


class Tallied(NamedTuple):
    tally: Ints
    sums: tuple[Sums, ...]  # one for each of the job's bets


@dataclass(frozen=True)
class Tallying(Job[Tallied]):
    source: Source
    bets: tuple[Bet, ...]  # those that a tally cannot price

    def perform(self, first: int, size: int, setting: Setting) -> Tallied:
        if self.bets:
            return self._with_cards(first, size, setting)
        if setting.engine == "reference":
            from .. import reference

            tally = np.zeros(SHAPE, np.int64)
            for outcome, coups in reference.tally(*self.source, one_by_one(first, size, setting)).items():
                tally[tuple(map(int, outcome))] = coups
            return Tallied(tally.reshape(CELLS), ())
        if setting.engine == "cuda":
            from .._cuda import engine

            return Tallied(engine.tally(self.source, first, size, setting), ())
        return Tallied(_core.tally(self.source.deals, first, size, setting), ())

    def _with_cards(self, first: int, size: int, setting: Setting) -> Tallied:
        """On one thread, since payoffs are users' own Python."""
        total = Tallied(np.zeros(CELLS, np.int64), (Sums(),) * len(self.bets))
        chunk = 16 if setting.engine == "reference" else chunk_size(self.source.rules)
        for shoes in in_chunks(first, size, chunk, setting):
            coups = deal_range(self.source, shoes, setting)
            sums = tuple(Sums.of_payouts(bet.pays(coups)) for bet in self.bets)
            total = self.merge(total, Tallied(np.bincount(coups._cells, minlength=CELLS), sums))
        return total

    def merge(self, total: Tallied, part: Tallied) -> Tallied:
        return Tallied(total.tally + part.tally, tuple(map(Sums.plus, total.sums, part.sums)))
