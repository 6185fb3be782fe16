"""The argument `file.py:name`, which takes a bet, a system or rules from a user's own Python file."""

import re
import sys
import traceback
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from puntobanco._support.arguments import shown
from puntobanco._support.errors import BadTypeError, BadValueError

_MODULE_NAME = "__puntobanco_file__"


class Reference(NamedTuple):
    file: str
    name: str  # blank if it was left out


def reference(text: str) -> Reference | None:
    """The file and the name, or None if the text is not of that form."""
    found = re.fullmatch(r"(.+\.py)(?::([^\\/]*))?", text, re.IGNORECASE)
    if not found:
        return None
    return Reference(found[1], found[2] or "")


def load(text: str, kind: type, wanted: str) -> Any:
    """What `file.py:name` names, or None if the text is not of that form.

    Args:
        text: The argument as it was typed.
        kind: The class that the value must have. A user's own subclass will do too, and is called with no arguments.
        wanted: That class in words, such as "a Bet".
    """
    named = reference(text)
    if named is None:
        return None
    defined = run_file(Path(named.file).resolve())
    if named.name not in defined:
        raise _not_defined(named, defined, kind, wanted)

    value = defined[named.name]
    if _is_users_subclass(value, kind):
        try:
            return value()
        except TypeError as error:
            cause = f"{text} cannot be constructed with no arguments ({error})"
            raise BadTypeError(cause, remedy="Name an instance of it.") from None
    if not isinstance(value, kind):
        raise BadTypeError(f"{text} must be {wanted}, not {shown(value)}")
    return value


def _is_users_subclass(value: object, kind: type) -> bool:
    if not isinstance(value, type) or not issubclass(value, kind):
        return False
    return value.__module__.partition(".")[0] != "puntobanco"


def _not_defined(named: Reference, defined: dict[str, Any], kind: type, wanted: str) -> BadValueError:
    fitting = [name for name, value in defined.items() if isinstance(value, kind) or _is_users_subclass(value, kind)]
    if named.name:
        cause = f"{named.file} defines no {shown(named.name)}"
    else:
        cause = f"write {named.file}:NAME, to say which of its names to use"
    return BadValueError(cause, remedy=f"What the file defines that is {wanted}: {', '.join(fitting) or 'nothing'}")


@cache
def run_file(path: Path) -> dict[str, Any]:
    """Runs a user's file, once, and returns the names that it defines.

    The module is in `sys.modules` only while it runs, which dataclasses need. Since it is not there afterwards,
    cloudpickle sends its functions and classes whole to a cluster's workers, which do not have the file.
    """
    source = path.read_bytes()
    module = ModuleType(_MODULE_NAME)
    module.__file__ = str(path)
    sys.path.append(str(path.parent))  # so that it can import the modules beside it
    sys.modules[_MODULE_NAME] = module
    try:
        with redirect_stdout(sys.stderr):  # so that what it prints does not spoil --json
            exec(compile(source, path, "exec", dont_inherit=True), module.__dict__)
    except SyntaxError as error:
        where = Path(error.filename or path).name
        if error.lineno:
            where += f", line {error.lineno}"
        raise BadValueError(f"{where}: {type(error).__name__}: {error.msg}") from None
    except SystemExit as error:
        ended_by_a_signal = isinstance(error.code, int) and error.code > 128
        if ended_by_a_signal:
            raise
        cause = f"{path.name} exits as it is loaded"
        raise BadValueError(cause, remedy='Put the code that exits under if __name__ == "__main__".') from None
    finally:
        del sys.modules[_MODULE_NAME]
    return module.__dict__


def users_line(error: BaseException) -> str | None:
    """The last place in a user's file that an error came through, such as "mine.py, line 3"."""
    place = None
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__") == _MODULE_NAME:
            place = f"{Path(frame.f_code.co_filename).name}, line {line}"
    return place
