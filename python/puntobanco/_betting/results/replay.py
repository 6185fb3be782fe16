"""One trial, coup by coup."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypedDict

import numpy as np

from puntobanco._render.document import Column, DataTable, Document, Facts
from puntobanco._render.documented import Documented
from puntobanco._render.figures import new_panel, plot_panel
from puntobanco._support.arrays import Floats, Ints
from puntobanco._support.errors import BadValueError
from puntobanco._support.money import amount_words
from puntobanco._support.public import returned
from puntobanco._support.text import counted, printable

from .endings import ENDING_IN_WORDS
from .paths import BankrollPath, draw_replay

_MAX_PRINTED = 1000  # coups
_FIGURE_SIZE = (9, 4.5)


class Details(TypedDict):
    """What a `Replay` holds beyond its attributes. It is a plain dict, so that a pickle names no class for it."""

    title: str
    start: float  # the bankroll
    target: float | None
    ending: str  # a key of ENDING_IN_WORDS
    staked: float
    # These have an entry for each coup.
    shoe: Ints
    coup: Ints
    winners: str
    stakes_by_bet: list[tuple[str, Floats]]  # with each bet's name, which need not be its own
    won: Floats


@returned
@dataclass(frozen=True, eq=False)
class Replay(Documented):
    """The hand history of one trial, coup by coup. `Trials.replay` and `System.replay` return it.

    The arrays have one entry for each coup that the trial played. It prints as a table. Its data frame has the columns
    `shoe`, `coup`, `winner`, one such as `stake_player` for each bet that was made, `won` and `bankroll`. Shoes and
    coups are numbered from 0.

    Attributes:
        stakes: The total staked on each coup, or 0 if there was no bet.
        bankroll: The bankroll after each coup.
        ruined: Whether the trial ended because it could not cover the next stakes.
        reached_target: Whether the trial ended by reaching its target.

    >>> import puntobanco as pb
    >>> replay = pb.systems.Martingale().replay("BBBP", bankroll=5)
    >>> replay.stakes.tolist(), replay.bankroll.tolist(), replay.ruined
    ([1.0, 2.0], [4.0, 2.0], True)
    """

    stakes: Floats
    bankroll: Floats
    ruined: bool
    reached_target: bool

    def _document(self) -> Document:
        return _document_of(self, _MAX_PRINTED)

    def plot(self, ax: Any = None) -> Any:
        """Plots the bankroll and the stakes, coup by coup, and returns the matplotlib Figure.

        Args:
            ax: The Axes to draw on. By default it makes a new figure.

        Raises:
            ImportError: Without the `plot` extra.

        >>> import puntobanco as pb
        >>> figure = pb.systems.Martingale().replay("BBPBBBP", bankroll=20).plot()
        """
        return plot_panel(_drawing(self), ax, "plot", *_FIGURE_SIZE)


def with_details(replay: Replay, details: Details) -> Replay:
    """They are no field of the class, whose fields are all public."""
    object.__setattr__(replay, "_details", details)
    return replay


def _details_of(replay: Replay) -> Details | None:
    """None if an earlier release pickled it."""
    return getattr(replay, "_details", None)


def _required_details(replay: Replay) -> Details:
    details = _details_of(replay)
    if details is None:
        raise BadValueError(
            "this replay cannot be plotted, since an earlier release saved it without its starting bankroll",
            remedy="Call replay again.",
        )
    return details


def whole_document(replay: Replay) -> Document:
    """For the command, which prints every coup however many there are."""
    return _document_of(replay, None)


def _document_of(replay: Replay, most_printed: int | None) -> Document:
    details = _details_of(replay)
    bankroll = Column("bankroll", "Bankroll", amount_words)
    if details is None:
        rows = np.column_stack([replay.stakes, replay.bankroll]).tolist()
        return Document(
            [DataTable([Column("stake", "Stake", amount_words), bankroll], rows, most_printed=most_printed)]
        )

    values_by_column: dict[Column, list[Any]] = {
        Column("shoe", "Shoe"): details["shoe"].tolist(),
        Column("coup", "Coup"): details["coup"].tolist(),
        Column("winner", "Winner"): list(details["winners"]),
    }
    for name, stakes in details["stakes_by_bet"]:
        key = _stake_key(name, taken=[column.key for column in values_by_column])
        values_by_column[Column(key, f"On {printable(name)}", _stake_words)] = stakes.tolist()
    values_by_column[Column("won", "Won", amount_words)] = details["won"].tolist()
    values_by_column[bankroll] = replay.bankroll.tolist()
    table = DataTable(
        columns=list(values_by_column),
        rows=list(zip(*values_by_column.values(), strict=True)),
        caption=_caption(replay, details),
        key="log",
        most_printed=most_printed,
    )
    return Document([Facts({"ending": details["ending"]}), table])


def _stake_key(name: str, taken: list[str | None]) -> str:
    """The name of a bet's column in a data frame. Bets that would share one are numbered from the second on."""
    first_choice = "_".join(["stake", *re.findall(r"\w+", name.lower())])
    key = first_choice
    number = 1
    while key in taken:
        number += 1
        key = f"{first_choice}_{number}"
    return key


def _stake_words(stake: float) -> str:
    return amount_words(stake) if stake else "-"


def _caption(replay: Replay, details: Details) -> list[str]:
    final = replay.bankroll[-1] if len(replay.bankroll) else details["start"]
    return [
        f"{details['title']}.",
        f"From {amount_words(details['start'])} to {amount_words(final)} in {counted(len(replay.stakes), 'coup')}, "
        f"with {amount_words(details['staked'])} staked. It {ENDING_IN_WORDS[details['ending']]}.",
    ]


def path_of(replay: Replay) -> BankrollPath:
    details = _required_details(replay)
    return BankrollPath(details["start"], replay.bankroll, details["ending"])


def _drawing(replay: Replay) -> Callable[[Any], None]:
    details = _required_details(replay)
    return partial(
        draw_replay,
        title=f"{details['title']}: it {ENDING_IN_WORDS[details['ending']]}",
        path=path_of(replay),
        target=details["target"],
        stakes=replay.stakes,
        shoe_starts=np.flatnonzero(np.diff(details["shoe"])) + 1,
    )


def replay_figure(replay: Replay) -> Any:
    """The figure that `Replay.plot` gives, without pyplot."""
    return new_panel(_drawing(replay), "plot", *_FIGURE_SIZE)
