"""Whether two studies ran the same code. An identity is either known or denied, and is never guessed.

An identity is text, which is saved with a study. docs/formats.md describes its forms:

    code:<Python>:<digest>      It is known: equal ones behave alike.
    unknown:<token>:<reason>    It is denied. The token is fresh for each call, so only one run's batches match.
    earlier:<digest>            An earlier release made it from a name or from part of the code. It matches nothing.

A bet's identity has what the bet sees in front, as in `cards:code:...`. Any other text is a digest of plain data.
"""

import os
import platform
import re
import sys
from collections.abc import Sequence

from puntobanco._support.errors import BadValueError
from puntobanco._support.hashing import sha256

# Bytecode belongs to one minor version of Python.
PYTHON = f"{platform.python_implementation()} {sys.version_info.major}.{sys.version_info.minor}"

_KNOWN = re.compile(r"(?:\w+:)?code:(?P<python>[\w .]{1,40}):[0-9a-f]+")
_DENIED = re.compile(r"(?:\w+:)?unknown:[0-9a-f]+:(?P<reason>.*)", re.DOTALL)
# Releases up to 1.1 knew a bet that sees "suited" or "cards" by what it paid on a sample.
_EARLIER = re.compile(r"(?:earlier|suited|cards):[0-9a-f]+")


def identify(value: object) -> str:
    """The identity of a user's function or object, or of any containers of those, as they stand at this moment."""
    from .code_digest import UnknowableError, code_digest  # which most runs do not need, since they have no such code

    try:
        return _known(code_digest(value))
    except UnknowableError as error:
        return f"unknown:{os.urandom(16).hex()}:{error}"


def combined(data: str, identities: Sequence[str]) -> str:
    """The identity of some pieces of code and a digest of plain data together. If one piece is denied, so is this."""
    for identity in identities:
        denied = _DENIED.fullmatch(identity)
        if denied:
            return f"unknown:{os.urandom(16).hex()}:{denied['reason']}"
    return _known(sha256(ascii([data, *identities]).encode()).hexdigest())


def from_an_earlier_release(digest: str) -> str:
    """Marks a saved digest that could be the same for different code."""
    return f"earlier:{digest}"


def _known(digest: str) -> str:
    return f"code:{PYTHON}:{digest[:32]}"


def denial(identity: str) -> str | None:
    """Why this identity can match none from another call, as a clause to follow "since". None if it can."""
    denied = _DENIED.fullmatch(identity)
    if denied:
        return "".join(letter if letter.isprintable() else "?" for letter in denied["reason"][:300])
    if _EARLIER.fullmatch(identity):
        return "an earlier release saved it, and knew it only by a name, a sample or a part of its code"
    return None


def require_comparable(what: str, ours: Sequence[str], theirs: Sequence[str]) -> None:
    """Raises ValueError, with the cause and the way out, if it cannot be told whether two studies ran the same code.

    Args:
        what: What the identities are of, such as "system" or "bet".
        ours, theirs: Each study's identities. If this returns, they can be compared with `==`.
    """
    cause = f"it cannot be known that the {what} is the same, since"
    for identity in (*ours, *theirs):
        if _EARLIER.fullmatch(identity):
            raise BadValueError(f"{cause} {denial(identity)}", remedy="Run those shoes again with this release.")
    for identity in sorted(set(ours) ^ set(theirs)):
        reason = denial(identity)
        if reason:
            raise BadValueError(
                f"{cause} {reason}",
                remedy=f"Run all the shoes in one call, or change the {what} to use only plain data, and functions "
                "that are defined or imported outside it.",
            )
    pythons = sorted({known["python"] for known in map(_KNOWN.fullmatch, (*ours, *theirs)) if known})
    if len(pythons) > 1:
        raise BadValueError(
            f"{cause} one study ran under {pythons[0]} and the other under {pythons[1]}",
            remedy="Run both under the same version of Python.",
        )


def is_of_code(identity: str) -> bool:
    """Whether it is the known identity of a user's code, rather than a digest of plain data."""
    return _KNOWN.fullmatch(identity) is not None
