"""`RowSchema`: what each cell of a row means. `layouts` works it out, and `assembly` reads the rows by it.

A *role* is what a column is for, such as "shoe", "winner" or "player_cards". They are the keys that `read` takes in its
argument `columns`. A column is identified by its index in a row.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from puntobanco._support.errors import Message

from .refusals import RecordError

# In `WagerColumns.stakes`, this stands for the bet's name where another column names each row's bet.
BET_IN_ANOTHER_COLUMN = ""


@dataclass
class WagerColumns:
    """The indices of the columns that tell of wagers."""

    stakes: dict[int, str] = field(default_factory=dict)  # the name of the bet that each column of stakes is on
    bet: int | None = None
    bettor: int | None = None
    paid: int | None = None

    # These columns are read only to check that the wagers are one bettor's, are in one currency, and were all made.
    possible_bettors: list[int] = field(default_factory=list)
    currencies: list[int] = field(default_factory=list)
    statuses: list[int] = field(default_factory=list)

    has_bets: bool = False  # whether the file seems to tell of bets, even if its stakes are in doubt
    row_is_a_wager: bool = False  # if so, one coup may have several rows
    refusal: RecordError | None = None  # why the wagers cannot be read, though the file has stakes
    advice: Message = field(default_factory=Message)  # how to name the stakes, if no column is sure to hold them

    @property
    def indices_read(self) -> list[int]:
        """The columns that the wagers are read from."""
        indices = list(self.stakes)
        if self.has_bets:
            indices += [index for index in (self.bet, self.bettor, self.paid) if index is not None]
        return indices

    @property
    def indices_loaded(self) -> list[int]:
        """The columns that the wagers are read from, and those that are only checked."""
        return [*self.indices_read, *self.possible_bettors, *self.currencies, *self.statuses]


class ShoeStart(NamedTuple):
    """A heading that starts a shoe."""

    line: int
    shoe: int


@dataclass
class RowSchema:
    """What each cell of a row means. A file with no header is given the header that it implies."""

    layout: str  # as `Records.layout` has it, such as "a coup a row"
    header: list[str]
    roles: dict[str, int]  # the index of the column that has each role
    rows_hold_runs: bool = False  # whether a row holds a run of any number of results, rather than one coup
    wagers: WagerColumns = field(default_factory=WagerColumns)
    coups_are_named: bool = False  # whether the coup column has identifiers such as "R-17", rather than numbers
    headings: list[ShoeStart] = field(default_factory=list)  # each is added when it is met, as the rows are read
