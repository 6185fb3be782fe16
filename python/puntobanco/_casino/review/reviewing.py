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

_NAME_THE_COLUMN = Message("Name that column when reading, as in ", Argument("columns", {"bettor": "…"}))


def review(
    records: Records | Frame,
    rules: RulesLike = None,
    *,
    bets: Mapping[str, BetLike | None] | None = None,
    significance: float = 0.01,
    bettor: str | int | None = None,
) -> Review:
    """Tests whether one bettor (patron) was lucky or had an advantage, and checks that each wager was paid correctly.

    It settles the recorded wagers by the rules and compares the actual win with the theoretical win. If the cards are
    recorded, it also tests for card counting, and for knowledge of the next cards, as from hole carding or edge
    sorting.

    Args:
        records: What `read` returns for a hand history with wagers, or a data frame that `read` accepts.
        rules: The table's decks, cut card and payouts. The default is the rules in the records, or else Spain's.
        bets: A dict from the file's name for a bet to the bet, such as {"Dragón": "dragon7"}. Map a name to None to
            leave that bet out.
        significance: The maximum probability that an honest bettor fails the tests (the false-positive rate).
        bettor: The bettor to review, as the file names them. It is required if the file has several bettors.

    Returns:
        A `Review`. The same records always give the same result.

    Raises:
        ValueError: If there are no wagers, a stake is unclear, a bet is unknown, or the record of a coup is not
            enough to settle a wager on it. The message names the line, and the argument that fixes the problem. It
            is also raised if `bets` or `bettor` has a name that is not in the records, the amounts paid are not net
            wins, a table pays all its bettors by different rules, or the shuffle procedure could change the answer.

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
    """Runs `review` on every bettor (patron) in the records, and ranks them with the most suspect first.

    Args:
        records: What `read` returns for a file with wagers and a column of bettors, or a data frame that `read`
            accepts.
        rules, bets: As for `review`. They apply to every table in the file.
        significance: The maximum probability that anyone fails the tests, if all the bettors are honest.

    Returns:
        `Reviews`: a mapping from each bettor's name to a `Review`.

    Raises:
        ValueError: If the records do not say who made each wager, or for any of the reasons that `review` has.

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
            "no column of the records is recognised as the bettor",
            argument="records",
            remedy=Message(_NAME_THE_COLUMN, ". If one bettor made all the wagers, use review"),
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
            f"no column of the records is recognised as the bettor, so {shown(bettor)} cannot be found",
            argument="bettor",
            remedy=_NAME_THE_COLUMN,
        )
    name = str(bettor).strip()
    if name not in names:
        raise BadValueError(
            f"the records have no wager by {shown(name)}. The bettors in the records are {shown(names)}",
            argument="bettor",
        )
    return name
