"""One bettor's wagers as a table of coups and bets, and what each coup could have won."""

from dataclasses import dataclass, replace

import numpy as np

from puntobanco._odds.joint import distinct_rows
from puntobanco._odds.laws.terms import Terms
from puntobanco._odds.payoff import Payoff
from puntobanco._support.arrays import Array, Flags, Floats

from .settlement import SettledWagers
from .ties import RecordedOdds


@dataclass(frozen=True)
class Ledger:
    """One bettor's wagers, with a row for each coup that was bet on and a column for each bet that was made.

    Attributes:
        payoffs: The payoff of each column's bet.
        rows: Each coup's row in the records.
        stakes: What was staked on each bet at each coup.
        payouts: What one unit won. It is 0 where nothing was staked.
        odds: The odds of these bets together.
    """

    payoffs: list[Payoff]
    rows: Array
    stakes: Floats
    payouts: Floats
    odds: RecordedOdds

    @staticmethod
    def of(wagers: SettledWagers, odds: RecordedOdds) -> "Ledger":
        """The `odds` are those of all the wagers' `payoffs`, of which this bettor may have used only some."""
        wagers = wagers.only(wagers.is_reviewed)
        bets_made, column_of_wager = np.unique(wagers.bet, return_inverse=True)
        rows, coup_of_wager = np.unique(wagers.row, return_inverse=True)

        stakes = np.zeros((len(rows), len(bets_made)))
        np.add.at(stakes, (coup_of_wager, column_of_wager), wagers.stake)
        payouts = np.zeros_like(stakes)
        payouts[coup_of_wager, column_of_wager] = wagers.payout
        return Ledger([wagers.payoffs[bet] for bet in bets_made], rows, stakes, payouts, odds.of_bets(bets_made))

    @property
    def ties_kept(self) -> Flags:
        """Says for each coup whether the records of its shoe keep the ties."""
        return np.asarray(self.odds.ties_kept[self.rows])

    def only(self, coups: Flags) -> "Ledger":
        return replace(self, rows=self.rows[coups], stakes=self.stakes[coups], payouts=self.payouts[coups])

    def of_bet(self, column: int) -> "Ledger":
        """Returns the wagers on one bet, as if there were no others."""
        columns = np.array([column])
        stakes = self.stakes[:, columns]
        one_bet = Ledger(
            [self.payoffs[column]], self.rows, stakes, self.payouts[:, columns], self.odds.of_bets(columns)
        )
        return one_bet.only(stakes[:, 0] > 0)

    def won(self) -> Floats:
        """Returns what each coup won, from all of its bets together."""
        return np.asarray((self.stakes * self.payouts).sum(axis=1))

    def could_have_won(self) -> Terms:
        """Returns a term for each coup: every amount that its bets together could have won, with its chance."""
        # Coups make a group if the same bets were placed on them at the same odds. Only their stakes then differ.
        ties_kept = self.ties_kept
        examples, group_of_coup = distinct_rows(np.vstack([(self.stakes > 0).T, ties_kept]).astype(np.uint8))
        coups_by_group = np.split(group_of_coup.argsort(), np.bincount(group_of_coup).cumsum()[:-1])

        owners = []
        amounts = []
        chances = []
        for example, coups in zip(examples, coups_by_group, strict=True):
            placed = np.flatnonzero(self.stakes[example])
            law = self.odds.law(ties_kept[example]).of(placed)
            owners.append(coups.repeat(len(law.chances)))
            amounts.append((self.stakes[np.ix_(coups, placed)] @ law.payouts.T).ravel())
            chances.append(np.tile(law.chances, len(coups)))

        owner = np.concatenate(owners)
        by_coup = owner.argsort(kind="stable")
        return Terms.of_owners(owner[by_coup], np.concatenate(amounts)[by_coup], np.concatenate(chances)[by_coup])
