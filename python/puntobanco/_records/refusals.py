"""The errors that reading raises, and the words with which they say how to read the file after all.

A refusal grows on its way out. The reader of a cell raises `Unreadable`. The code that knows the line turns that into a
`RecordError`. Last, `read` adds the file's name and raises the error that the user sees.
"""

import io
from collections.abc import Sequence

from puntobanco._support import text
from puntobanco._support.arguments import shown
from puntobanco._support.errors import Argument, BadValueError, Error, Message, message_of

# The way to read anything that has no reader of its own. It completes a sentence such as "Instead, …".
LOAD_AS_A_FRAME = "load it as a data frame with a row for each coup or wager, and give that to puntobanco.read"
_MAX_NAMES_LISTED = 100
_LONGEST_NAME_IN_A_HINT = 200


class RecordError(BadValueError):
    """Why a file cannot be read, with the line at fault, or None if no one line is."""

    def __init__(
        self,
        line: int | None,
        cause: str | Message,
        remedy: str | Message = "",
        *,
        argument: str | None = None,
        suggests_a_frame: bool = False,
    ) -> None:
        super().__init__(cause, argument=argument, remedy=remedy)
        self.line = line
        self.cause_message = Message(cause)
        self.remedy_message = Message(remedy)
        self.suggests_a_frame = suggests_a_frame  # whether the remedy is to load the file as a data frame

    @property
    def suggests_columns(self) -> bool:
        """Whether it tells the user to pass the argument `columns`."""
        return any(isinstance(part, Argument) and part.name == "columns" for part in message_of(self).parts)


class Unreadable(BadValueError):
    """Why one cell cannot be read."""

    def __init__(self, cause: str | Message, remedy: str | Message = "") -> None:
        super().__init__(cause, remedy=remedy)
        self.cause_message = Message(cause)
        self.remedy_message = Message(remedy)

    def at_line(self, line: int | None, further_remedy: str | Message = "") -> RecordError:
        """The same refusal for the line that has the cell, with another way out after its own."""
        return RecordError(line, self.cause_message, sentences(self.remedy_message, further_remedy))


class FolderError(Error, io.UnsupportedOperation):
    """The path is a folder. Like any failure to open a file it is an OSError, and like any refusal a ValueError."""


def sentences(*given: str | Message) -> Message:
    """Those of the sentences that are not empty, with a full stop between each and the next."""
    joined = Message()
    for sentence in given:
        if joined and sentence:
            joined = Message(joined, ". ", sentence)
        elif sentence:
            joined = Message(sentence)
    return joined


def columns_hint(**roles: str | list[str] | None) -> Argument:
    """The argument `columns` that gives each role to the named column, or to none."""
    value: dict[str, str | list[str] | None] = {}
    for role, named in roles.items():
        if named is None:
            value[role] = None
        elif isinstance(named, str):
            value[role] = _tidied(named)
        else:
            value[role] = [_tidied(name) for name in named[:_MAX_NAMES_LISTED]]
    return Argument("columns", value)


def _tidied(name: str) -> str:
    return " ".join(name.split())[:_LONGEST_NAME_IN_A_HINT]


def listed(names: Sequence[str], conjunction: str = "and") -> str:
    """The names as a phrase, such as "'a', 'b' and 'c'"."""
    return text.listed([shown(name.strip()) for name in names], conjunction, _MAX_NAMES_LISTED)


def both_or_each_of(names: Sequence[str]) -> str:
    """The subject of a sentence about several names: "both 'a' and 'b'", or "each of 'a', 'b' and 'c'"."""
    return f"both {listed(names)}" if len(names) == 2 else f"each of {listed(names)}"


def ambiguous_role(line: int | None, role: str, names: Sequence[str], likeliest: str | None = None) -> RecordError:
    """The refusal for a role that each of several columns could have."""
    cause = f"{both_or_each_of(names)} could be the {role} column"
    if len(set(names)) == 1:
        return RecordError(line, cause, "Rename one of the columns")
    return RecordError(line, cause, Message("Choose one, as in ", columns_hint(**{role: likeliest or names[0]})))
