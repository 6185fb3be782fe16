"""The errors that puntobanco raises on purpose. Each is an `Error`, and also the built-in class of its kind.

An error holds its cause, the argument at fault and the remedy as data. So a caller can put them in its own terms, as
the command does when it writes the argument `sheet='May'` as the option `--sheet May`.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .public import public


@dataclass(frozen=True)
class Argument:
    """A keyword argument that a message tells the user to pass, such as `numbered=True`."""

    name: str
    value: object

    def __str__(self) -> str:
        return f"{self.name}={_as_typed(self.value)}"


def _as_typed(value: object, nested: bool = False) -> str:
    """Python source for the value. Text inside a list or a dict takes double quotes, as it does in JSON."""
    if isinstance(value, dict):
        pairs = [f"{_as_typed(key, True)}: {_as_typed(entry, True)}" for key, entry in value.items()]
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(_as_typed(entry, True) for entry in value) + "]"
    if isinstance(value, str) and nested:
        return json.dumps(value, ensure_ascii=False)
    return repr(value)


class Message:
    """Words for the user, in which each `Argument` is kept apart from the text around it.

    Build one from its parts, as in `Message("Choose one, as in ", Argument("sheet", name))`. An f-string would turn
    the argument into plain text.
    """

    def __init__(self, *parts: "str | Argument | Message") -> None:
        flattened: list[str | Argument] = []
        for part in parts:
            if isinstance(part, Message):
                flattened += part.parts
            elif part:
                flattened.append(part)
        self.parts: tuple[str | Argument, ...] = tuple(flattened)

    def written(self, write_argument: Callable[[Argument], str] = str) -> str:
        """The text, with each argument as `write_argument` gives it. By default that is as Python takes it."""
        return "".join(part if isinstance(part, str) else write_argument(part) for part in self.parts)

    def __str__(self) -> str:
        return self.written()

    def __repr__(self) -> str:
        return f"Message{self.parts!r}"

    def __bool__(self) -> bool:
        return bool(self.parts)


@public
class Error(Exception):
    """The base class of every exception that puntobanco raises deliberately.

    Each exception also belongs to the matching built-in class: a wrong value raises a `ValueError`, and a wrong type
    raises a `TypeError`. The message is the cause, followed by the remedy.

    Attributes:
        cause: What is wrong.
        argument: The name of the argument at fault, or None if no single argument is at fault.
        remedy: How to fix the problem, or None if the cause makes that clear.

    >>> import puntobanco as pb
    >>> try:
    ...     pb.Rules(decks=0)
    ... except pb.Error as error:
    ...     print(error.argument, isinstance(error, ValueError))
    decks True
    """

    argument: str | None

    def __init__(self, cause: str | Message, *, argument: str | None = None, remedy: str | Message = "") -> None:
        self._cause = Message(cause)
        self._remedy = Message(remedy)
        self.argument = argument
        super().__init__(str(message_of(self)))

    @property
    def cause(self) -> str:
        """What is wrong: the first part of the message.

        >>> import puntobanco as pb
        >>> pb.Error("the shoe is empty", remedy="Deal another.").cause
        'the shoe is empty'
        """
        return str(self._cause)

    @property
    def remedy(self) -> str | None:
        """How to fix the problem, or None if the cause makes that clear.

        >>> import puntobanco as pb
        >>> pb.Error("the shoe is empty", remedy="Deal another.").remedy
        'Deal another.'
        """
        return str(self._remedy) or None


def message_of(error: Error) -> Message:
    """The error's whole message: its cause, then a full stop and its remedy if it has one."""
    if not error._remedy:
        return error._cause
    return Message(error._cause, ". ", error._remedy)


def in_context(context: str | Message, error: Error) -> Error:
    """Puts words such as "cannot add results: " before the error's cause. Its class, argument and remedy stay."""
    error._cause = Message(context, error._cause)
    error.args = (str(message_of(error)),)
    return error


def with_more_remedy(error: Error, sentences: str | Message) -> Error:
    """Puts more sentences at the end of the error's remedy. Its class, cause and argument stay."""
    if error._remedy:
        is_a_whole_sentence = str(error._remedy).endswith((".", "?"))
        error._remedy = Message(error._remedy, " " if is_a_whole_sentence else ". ", sentences)
    else:
        # A full stop is put between the cause and the remedy, so the cause must not end in one.
        *earlier_parts, last_part = error._cause.parts or ("",)
        error._cause = Message(*earlier_parts, last_part.rstrip(".") if isinstance(last_part, str) else last_part)
        error._remedy = Message(sentences)
    error.args = (str(message_of(error)),)
    return error


class BadValueError(Error, ValueError):
    """An argument or a file has a value that cannot be used, or the question has no right answer."""


class BadTypeError(Error, TypeError):
    """An argument is of the wrong type."""


class NoSuchAttributeError(Error, AttributeError):
    """An object lacks an attribute, or does not allow it to be changed."""


class TooBigError(Error, OverflowError):
    """A number has outgrown what can be counted exactly."""


class RunError(Error, RuntimeError):
    """A run, an engine or a table cannot do what was asked in its present state."""


class LostConnectionError(Error, ConnectionError):
    """A cluster cannot be reached."""


class MissingLibraryError(Error, ImportError):
    """An optional library is not installed, or a compiled module needs a newer puntobanco."""


class FileError(Error, OSError):
    """A file cannot be read or written. `file_error` makes one that is also of the built-in class for its errno."""

    def __init__(self, number: int | None, reason: str | None, filename: str) -> None:
        super().__init__(str(OSError(number, reason, filename)))
        self.args = (number, reason)
        self.errno = number
        self.strerror = reason
        self.filename = filename

    def __str__(self) -> str:
        return str(message_of(self))

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle could not find a class that `file_error` made, so it is told to call that again."""
        return file_error, (self.errno, self.strerror, self.filename), self.__dict__


# For each subclass of OSError that has been needed, the class that derives from both it and FileError.
_FILE_ERROR_CLASSES: dict[type[OSError], type[FileError]] = {}


def file_error(number: int | None, reason: str | None, filename: str) -> FileError:
    """As `OSError(number, reason, filename)`, which picks a subclass such as `PermissionError` by the number."""
    built_in_class = type(OSError(number, reason))
    if built_in_class not in _FILE_ERROR_CLASSES:
        # The new class takes the built-in one's name, so that a traceback reads as usual.
        bases = (FileError, built_in_class)
        _FILE_ERROR_CLASSES[built_in_class] = type(built_in_class.__name__, bases, {"__module__": __name__})
    return _FILE_ERROR_CLASSES[built_in_class](number, reason, filename)
