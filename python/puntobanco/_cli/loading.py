"""`file.py:name`: something that a user's own Python file defines."""

import re
import sys
import traceback
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from .._support.arguments import shown

_MODULE = "__puntobanco_file__"


def reference(text: str) -> tuple[str, str] | None:
    """The file and the name, if that is what the text is. The name is blank if it was left out."""
    found = re.fullmatch(r"(.+\.py)(?::([^\\/]*))?", text, re.IGNORECASE)
    return (found[1], found[2] or "") if found else None


def load(text: str, kind: type, wanted: str) -> Any:
    """What `file.py:name` names, or None if the text is of another form.

    It must be a `kind`, which `wanted` says in words; or a subclass of it, which is called with no arguments.
    """
    if not (named := reference(text)):
        return None
    file, name = named
    defined = _run(Path(file).resolve())

    def is_class(value: object) -> bool:
        return isinstance(value, type) and issubclass(value, kind) and value.__module__.split(".")[0] != "puntobanco"

    if name not in defined:
        fitting = [key for key, value in defined.items() if isinstance(value, kind) or is_class(value)]
        fault = f"{file} defines no {shown(name)}" if name else f"write {file}:NAME, to say which to take"
        raise ValueError(f"{fault}. What it has that is {wanted}: {', '.join(fitting) or 'nothing'}")
    if is_class(value := defined[name]):
        try:
            return value()
        except TypeError as error:
            raise TypeError(f"{text} cannot be made with no arguments ({error}). Name an instance of it.") from None
    if not isinstance(value, kind):
        raise TypeError(f"{text} must be {wanted}, not {shown(value)}")
    return value


@cache
def _run(path: Path) -> dict[str, Any]:
    """Dataclasses need the module to be imported while it runs. After that it is not, so that cloudpickle sends its
    functions and classes whole to a cluster's workers, which do not have the file."""
    source, module = path.read_bytes(), ModuleType(_MODULE)
    module.__file__ = str(path)
    sys.path.append(str(path.parent))  # for the modules beside it
    sys.modules[_MODULE] = module
    try:
        with redirect_stdout(sys.stderr):  # which keeps --json readable
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except SyntaxError as error:
        where = Path(error.filename or path).name + (f", line {error.lineno}" if error.lineno else "")
        raise ValueError(f"{where}: {type(error).__name__}: {error.msg}") from None
    except SystemExit as error:
        if isinstance(error.code, int) and error.code > 128:  # a signal's
            raise
        raise ValueError(f'{path.name} exits as it is loaded. Put that under if __name__ == "__main__".') from None
    finally:
        del sys.modules[_MODULE]
    return vars(module)


def users_line(error: BaseException) -> str | None:
    """The last line of a user's file that an error came through."""
    lines = [
        f"{Path(frame.f_code.co_filename).name}, line {line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == _MODULE
    ]
    return lines[-1] if lines else None
