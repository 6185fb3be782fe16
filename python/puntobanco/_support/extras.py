"""Importing optional dependencies, and saying how to install those that are missing."""

import importlib
import importlib.util
import os
import re
import sys
from typing import Any

from .errors import MissingLibraryError

_PROJECT = "puntobanco"


def require(module: str, extra: str, purpose: str) -> Any:
    """The module, or an ImportError that says what to install."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        advice = install_advice(extra)
        if extra == "cuda":
            advice += f"\nOr, for CUDA 13: {install_command('cuda13')}"
        missing = MissingLibraryError(
            f"{purpose} needs {module.partition('.')[0]}, which did not import ({error})",
            remedy=f"It is in the extra {extra!r}. {advice}",
        )
        missing.name = error.name
        raise missing from error


def install_advice(extra: str) -> str:
    """A sentence that ends in the command that installs an extra. Put it last, so that the command can be copied."""
    return f"Install it with: {install_command(extra)}"


def install_command(extra: str) -> str:
    """The shell command that installs an extra's libraries for this interpreter.

    It names the libraries and never this project. The project is not on PyPI, so pip could take that name for
    someone else's package.
    """
    libraries = _requirements(extra)
    if not libraries:  # the package was copied, not installed, so only its source lists them
        return f"{_installer()} {_quoted(f'.[{extra}]')}  (in a clone of {_PROJECT})"
    return " ".join([_installer(), *map(_quoted, libraries)])


def _requirements(extra: str) -> list[str]:
    """What the installed metadata lists for an extra, including the extras that it takes in."""
    from importlib import metadata  # which is slow to import

    try:
        listed = metadata.requires(_PROJECT) or []
    except metadata.PackageNotFoundError:
        return []
    libraries = []
    for line in listed:
        requirement, _, marker = line.partition(";")
        if not re.fullmatch(rf"""extra *== *["']{re.escape(extra)}["']""", marker.strip()):
            continue
        included = re.fullmatch(rf"{_PROJECT}\[(.*)\]", requirement.strip())
        if included:
            for name in included[1].split(","):
                libraries += _requirements(name.strip())
        else:
            libraries.append(requirement.strip())
    return list(dict.fromkeys(libraries))


def _installer() -> str:
    """The start of a command that installs into this interpreter, whichever `pip` is on the PATH."""
    import shutil  # which is slow to import

    python = _quoted(sys.executable or "python")
    if importlib.util.find_spec("pip"):
        return f"{python} -m pip install"
    if shutil.which("uv"):  # whose environments have no pip
        return f"uv pip install --python {python}"
    return f"{python} -m ensurepip && {python} -m pip install"


def _quoted(word: str) -> str:
    import shlex

    if os.name != "nt":
        return shlex.quote(word)
    # cmd.exe knows only double quotes, and would take the > of a version for a redirection.
    return word if re.fullmatch(r"[\w.:\\-]+", word) else f'"{word}"'
