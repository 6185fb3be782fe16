"""Writing down the coups that the Python loop plays, for a `Replay`."""

from collections import defaultdict

import numpy as np

from puntobanco._betting.results.endings import ending_names
from puntobanco._betting.results.replay import Details, Replay, with_details
from puntobanco._odds.bet import Bet
from puntobanco._run.engines import Money
from puntobanco._support.arrays import Floats, frozen

from .purse import Purse, in_units, won_by
from .python_loop import Played
from .shoe import Shoe
from .terms import RUIN, TARGET, Terms


class CoupLog:
    def __init__(self) -> None:
        self._shoes: list[int] = []
        self._coups: list[int] = []
        self._winners: list[str] = []
        self._stakes: list[float] = []
        self._won: list[float] = []
        self._bankrolls: list[float] = []
        self._stakes_by_bet: dict[Bet, dict[int, Money]] = defaultdict(dict)  # and then by row

    def add(self, number: int, shoe: Shoe, played: list[Played]) -> None:
        """Takes every coup that was played of a shoe, which has this number in the log."""
        for coup in played:
            row = len(self._coups)
            self._shoes.append(number)
            self._coups.append(coup.coup)
            self._winners.append(shoe.results[coup.coup])
            self._stakes.append(float(coup.staked))
            self._won.append(in_units(won_by(coup.wagers)))
            self._bankrolls.append(in_units(coup.bankroll))
            for wager in coup.wagers:
                if wager.taken:
                    stakes = self._stakes_by_bet[wager.bet]
                    stakes[row] = stakes.get(row, 0) + wager.taken

    def replay(self, title: str, terms: Terms, purse: Purse) -> Replay:
        """The log of a trial that is over."""
        (ending,) = ending_names(np.array([purse.ending]), np.array([in_units(purse.bankroll)])).tolist()
        details = Details(
            title=title,
            start=float(terms.bankroll),
            target=None if terms.target is None else float(terms.target),
            ending=ending,
            staked=in_units(purse.staked),
            shoe=np.array(self._shoes, np.int64),
            coup=np.array(self._coups, np.int64),
            winners="".join(self._winners),
            stakes_by_bet=self._stake_columns(),
            won=np.array(self._won, np.float64),
        )
        replay = Replay(
            stakes=frozen(np.array(self._stakes, np.float64)),
            bankroll=frozen(np.array(self._bankrolls, np.float64)),
            ruined=purse.ending == RUIN,
            reached_target=purse.ending == TARGET,
        )
        return with_details(replay, details)

    def _stake_columns(self) -> list[tuple[str, Floats]]:
        """In the order of the bets' names."""
        columns = []
        for bet in sorted(self._stakes_by_bet, key=lambda bet: bet.name):
            stakes = np.zeros(len(self._coups))
            for row, stake in self._stakes_by_bet[bet].items():
                stakes[row] = float(stake)
            columns.append((bet.name, stakes))
        return columns
