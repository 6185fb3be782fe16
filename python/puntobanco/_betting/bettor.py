"""A bettor is a betting system at play. Its native twin is csrc/analysis/betting/bettor.hpp."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from puntobanco._odds.bet import Bet

from .design import side_after
from .purse import Purse, Wager
from .shoe import Shoe
from .terms import Terms


@dataclass(slots=True)
class Situation:
    """Where a trial has come to. The loop changes it as the trial goes on.

    Attributes:
        coup: The number of the coming coup in its shoe.
        bankroll: In units, as systems are shown it.
        last_winner: The trial's: "B" or "P", or "" before there has been one.
    """

    terms: Terms
    purse: Purse
    shoe: Shoe
    coup: int
    bankroll: float
    last_winner: str

    def bet_meant_by(self, on: Bet | str) -> Bet | None:
        """To follow or to oppose is no bet until there has been a winner."""
        if not isinstance(on, str):
            return on
        return side_after(self.last_winner, on) if self.last_winner else None


class Bettor(ABC):
    @abstractmethod
    def restart(self) -> None:
        """Starts a new trial."""

    @abstractmethod
    def decide(self, now: Situation) -> list[Wager] | None:
        """Its wagers on the coming coup, or None to leave the table."""

    @abstractmethod
    def observe(self, result: str, wagers: list[Wager]) -> None:
        """Follows each coup, with its winner's letter. The wagers are its own, and have been settled."""

    @property
    def memory(self) -> Mapping[str, Any]:
        """What a user's code keeps from coup to coup, by name."""
        return {}
