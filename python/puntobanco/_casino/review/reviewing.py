"""Was this winner lucky? `review` asks it of one bettor, and `review_all` of every bettor in a file."""

from collections.abc import Mapping

import numpy as np

from puntobanco._casino.transcription import without_placeholders
from puntobanco._game.rules import RulesLike
from puntobanco._odds.catalogue import BetLike
from puntobanco._records.conversion import as_records
from puntobanco._records.history import Frame, Records, require_wagers
from puntobanco._records.messages import printable_message
from puntobanco._support.arguments import shown
from puntobanco._support.arrays import Array
from puntobanco._support.errors import Argument, BadTypeError, BadValueError, Message
from puntobanco._support.text import counted

from .floor import Floor
from .review import Review
from .reviews import Reviews

_NAME_THE_COLUMN = Message("Name it when reading, as in ", Argument("columns", {"bettor": "…"}))


def review(
    records: Records | Frame,
    rules: RulesLike = None,
    *,
    bets: Mapping[str, BetLike | None] | None = None,
    significance: float = 0.01,
    bettor: str | int | None = None,
) -> Review:
    """Settles one bettor's recorded wagers, checks what was paid, and tests them for more than luck.

    Args:
        records: What `read` returns for a file with wagers, or a data frame that it can read.
        rules: The table's decks, cut card and payouts. By default those that the records state, or else Spain's.
        bets: From the file's names for bets to what they are, such as {"Dragón": "dragon7"}. None leaves one out.
        significance: The most that an honest bettor's chance of failing the tests may be.
        bettor: Whose wagers, as the file names them. A file of several bettors needs it.

    Returns:
        A `Review`, which is the same every time.

    Raises:
        ValueError: If there are no wagers, or if a stake is unclear, a bet is unknown, or what is recorded of a coup
            cannot settle a wager on it. It names the line, and the argument that helps. Also if `bets` or `bettor` has
            a name that the records lack, the amounts paid are not net wins, a table pays all its bettors by other
            rules, or the rules' shuffle procedure could change the answer.

    >>> import pathlib, puntobanco as pb
    >>> _ = pathlib.Path("bets.csv").write_text("Winner,Bet,Amount\\nBanker,Banker,100\\nTie,Tie,25\\n")
    >>> found = pb.review(pb.read("bets.csv"))
    >>> found.staked, found.won, round(found.luck, 4), found.passed
    (125.0, 295.0, 0.0436, True)
    """
    records = _as_records(records)
    name = _chosen_bettor(records, bettor)
    recorded = require_wagers(records)
    is_chosen = np.ones(len(recorded.row), bool) if name is None else np.asarray(recorded.bettor == name)
    floor = Floor(records, is_chosen, rules, bets, significance)
    return floor.review(floor.wagers, name, bettors_reviewed=1)


def review_all(
    records: Records | Frame,
    rules: RulesLike = None,
    *,
    bets: Mapping[str, BetLike | None] | None = None,
    significance: float = 0.01,
) -> Reviews:
    """Reviews every bettor in the records, and ranks them.

    Args:
        records: What `read` returns for a file with wagers and a column of bettors, or a data frame that it can read.
        rules, bets: As for `review`. They hold for every table.
        significance: The most that the chance may be that any bettor of an honest floor fails the tests.

    Returns:
        `Reviews`: a mapping from each bettor to a `Review`, with the most suspect first.

    Raises:
        ValueError: If the records do not say who made the wagers, and wherever `review` does.

    >>> import pathlib, puntobanco as pb
    >>> _ = pathlib.Path("floor.csv").write_text(
    ...     "Hand,Winner,Patron,Bet,Amount,Win/Loss\\n1,Banker,Ana,Player,50,-50\\n1,Banker,Bo,Banker,200,200\\n"
    ... )
    >>> found = pb.review_all(pb.read("floor.csv"))
    >>> list(found), found.failed, found["Bo"].mispayments.due.tolist()
    (['Bo', 'Ana'], ['Bo'], [190.0])
    """
    records = _as_records(records)
    recorded = require_wagers(records)
    if recorded.bettor is None:
        raise BadValueError(
            "no column of the records is known as the bettor",
            argument="records",
            remedy=Message(_NAME_THE_COLUMN, ". If the wagers are all one bettor's, use review"),
        )
    floor = Floor(records, np.ones(len(recorded.row), bool), rules, bets, significance)

    wagers_by_bettor = {}
    for name, indices in _indices_by_name(recorded.bettor).items():
        wagers = floor.wagers.only(indices)
        if wagers.is_reviewed.any():
            wagers_by_bettor[name] = wagers
    bettors = len(wagers_by_bettor)
    return Reviews({name: floor.review(wagers, name, bettors) for name, wagers in wagers_by_bettor.items()})


def bettors_of(records: Records) -> list[str]:
    """Returns the names of those who made a wager. There are none if the records do not name them."""
    bettor = require_wagers(records).bettor
    names: list[str] = [] if bettor is None else np.unique(bettor).tolist()
    return names


def _indices_by_name(names: Array) -> dict[str, Array]:
    distinct_names, group = np.unique(names, return_inverse=True)
    ends = np.bincount(group).cumsum()
    indices = np.split(group.argsort(kind="stable"), ends[:-1])
    return dict(zip(distinct_names.tolist(), indices, strict=True))


def _as_records(records: object) -> Records:
    if isinstance(records, str | bytes | list | tuple):
        raise BadTypeError(
            f"records must be what read returns for a file with wagers, not {shown(records)}", argument="records"
        )
    return without_placeholders(as_records(records))


def _chosen_bettor(records: Records, bettor: object) -> str | None:
    """Checks the argument `bettor`, and returns the name as the records have it. It is None if they name no one."""
    if isinstance(bettor, float | np.floating) and float(bettor).is_integer():
        bettor = int(bettor)  # A data frame's column of numbers holds floats if it has any blanks.
    if isinstance(bettor, bool) or not isinstance(bettor, str | int | np.integer | None):
        raise BadTypeError(
            f"bettor must be a name or a number as the file has it, not {shown(bettor)}", argument="bettor"
        )

    names = bettors_of(records)
    if bettor is None:
        if len(names) > 1:
            remedy = Message("Choose one, as in ", Argument("bettor", names[0]), ", or review them all with review_all")
            raise BadValueError(
                f"the records have the wagers of {counted(len(names), 'bettor')}: {shown(names)}",
                argument="bettor",
                remedy=printable_message(remedy),
            )
        return names[0] if names else None

    if not names:
        raise BadValueError(
            f"no column of the records is known as the bettor, so {shown(bettor)} cannot be found",
            argument="bettor",
            remedy=_NAME_THE_COLUMN,
        )
    name = str(bettor).strip()
    if name not in names:
        raise BadValueError(
            f"the records have no wager by {shown(name)}. Their bettors are {shown(names)}", argument="bettor"
        )
    return name
