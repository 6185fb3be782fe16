"""Reading a column of calls or of winners: `Winner`s, their numbers or their letters, in any kind of sequence."""

import numbers
import sys
from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np

from puntobanco._game.outcomes import WINNER_LETTERS, Winner
from puntobanco._support.arguments import items, shown
from puntobanco._support.arrays import Array, Bytes
from puntobanco._support.errors import BadTypeError, BadValueError, Error

# An entry's code is a `Winner`'s number, or one of these.
NO_BET = 3
_UNREADABLE = 4
_SEPARATOR = 5

_MAX_FROM_AN_ITERATOR = 10**7
_SEPARATORS = " ,\t\r\n"
_WHAT_IS_WANTED = 'a list or an array with an entry for each coup, or text such as "BPPT"'
_HOW_TO_WRITE = 'Write 0 or "P" for the player, 1 or "B" for the banker, and 2 or "T" for a tie.'
_HOW_TO_SIT_OUT = 'None, NaN, -1 or "-" means no bet.'


def read_calls(predictions: object) -> Bytes:
    """Returns a `Winner`'s number for each coup, or NO_BET."""
    return _Reader("predictions", highest_code=NO_BET).read(predictions)


def read_winners(results: object) -> Bytes:
    """Returns a `Winner`'s number for each coup."""
    return _Reader("results", highest_code=Winner.TIE).read(results)


class _Reader:
    """Reads one argument, and refuses it at its first entry whose code is above `highest_code`."""

    def __init__(self, argument: str, highest_code: int) -> None:
        self._argument = argument
        self._highest_code = int(highest_code)

    def read(self, given: object) -> Bytes:
        if isinstance(given, str):
            return self._read_text(given)
        if isinstance(given, list | tuple):
            return self._checked(_codes_of_objects(given), given)
        if hasattr(given, "__array__"):  # NumPy, pandas, Polars and Arrow all have it.
            return self._read_array(given)
        return self.read(items(self._argument, given, _WHAT_IS_WANTED, _MAX_FROM_AN_ITERATOR))

    def _read_text(self, text: str) -> Bytes:
        code_of_byte = _codes_by_byte()
        code_of_byte[list(_SEPARATORS.encode())] = _SEPARATOR
        # Any other character becomes one question mark, so every place in the text is kept.
        codes = code_of_byte[np.frombuffer(text.encode("ascii", "replace"), np.uint8)]
        is_separator = codes == _SEPARATOR
        codes[is_separator] = 0
        return np.asarray(self._checked(codes, text)[~is_separator])

    def _read_array(self, given: object) -> Bytes:
        array = np.asarray(given)
        if array.ndim != 1:
            raise BadValueError(
                f"{self._argument} must have one entry for each coup, and has the shape {array.shape}",
                argument=self._argument,
                remedy="Give one column of winners, not a table of probabilities.",
            )
        if array.dtype.kind in "iuf":
            codes = _codes_of_numbers(array)
        elif array.dtype == np.dtype("U1"):
            codes = _codes_by_byte().take(array.view(np.uint32), mode="clip")
        elif array.dtype.kind in "OUT":
            codes = _codes_of_objects(array.tolist())
        else:
            codes = np.full(len(array), _UNREADABLE, np.uint8)
        if isinstance(given, np.ma.MaskedArray):
            codes[np.ma.getmaskarray(given)] = NO_BET
        return self._checked(codes, array)

    def _checked(self, codes: Bytes, entries: Sequence[object] | Array) -> Bytes:
        if codes.max(initial=0) > self._highest_code:
            place = int(np.argmax(codes > self._highest_code))
            raise self._refusal(place, entries[place])
        return codes

    def _refusal(self, place: int, entry: object) -> Error:
        if isinstance(entry, np.generic) and entry.dtype.kind not in "mM":
            entry = entry.item()
        cause = f"{self._argument}[{place}] is {shown(entry)}, which is not a winner"
        remedy = f"{_HOW_TO_WRITE} {_HOW_TO_SIT_OUT}" if self._highest_code == NO_BET else _HOW_TO_WRITE
        if isinstance(entry, bool):
            remedy = 'True and False do not say which side is meant. Convert them, as in numpy.where(flags, "B", "P").'
        elif isinstance(entry, float) and 0 < entry < 1:
            remedy = f"If it is a probability, turn it into a call first. {remedy}"
        kind = BadValueError if _may_be_a_call(type(entry)) else BadTypeError
        return kind(cause, argument=self._argument, remedy=remedy)


def _codes_of_letters() -> dict[str, int]:
    codes = {"-": NO_BET}
    for code, letter in enumerate(WINNER_LETTERS):
        codes[letter] = code
        codes[letter.lower()] = code
    return codes


def _codes_by_byte() -> Bytes:
    codes = np.full(256, _UNREADABLE, np.uint8)
    for letter, code in _codes_of_letters().items():
        codes[ord(letter)] = code
    return codes


def _codes_of_numbers(array: Array) -> Bytes:
    codes = np.full(len(array), _UNREADABLE, np.uint8)
    # Each comparison lowers the codes that it matches. That is much quicker than assigning through a mask.
    for winner in Winner:
        codes -= (array == winner.value) * np.uint8(_UNREADABLE - winner.value)
    is_no_bet = np.isnan(array) if array.dtype.kind == "f" else np.zeros(len(array), bool)
    if array.dtype.kind != "u":
        is_no_bet |= array == -1
    codes -= is_no_bet * np.uint8(_UNREADABLE - NO_BET)
    return codes


def _codes_of_objects(entries: Sequence[Any]) -> Bytes:
    """The codes are right as far as the first unreadable entry, which is all that a refusal needs."""
    wrong_types = {kind for kind in set(map(type, entries)) if not _may_be_a_call(kind)}
    if wrong_types:
        # These are not looked up: True would be taken for 1, and a list cannot be a key.
        place = next(place for place, entry in enumerate(entries) if type(entry) in wrong_types)
        return np.append(_codes_of_objects(entries[:place]), np.uint8(_UNREADABLE))

    code_of_entry: dict[object, int] = dict.fromkeys([*_missing_values(), -1, np.nan], NO_BET)
    code_of_entry.update({winner.value: winner.value for winner in Winner})
    code_of_entry.update(_codes_of_letters().items())
    codes = np.frombuffer(bytearray(map(code_of_entry.get, entries, repeat(_UNREADABLE))), np.uint8)

    # A NaN equals nothing, so the dictionary has found only those that are NumPy's own object.
    not_found = np.flatnonzero(codes == _UNREADABLE)
    is_nan = [entry != entry for entry in map(entries.__getitem__, not_found.tolist())]
    codes[not_found[np.array(is_nan, bool)]] = NO_BET
    return codes


def _may_be_a_call(kind: type) -> bool:
    if issubclass(kind, bool | np.timedelta64):
        return False
    return issubclass(kind, str | numbers.Real) or any(kind is type(missing) for missing in _missing_values())


def _missing_values() -> list[object]:
    """No entry can be pandas's NA unless pandas has been imported."""
    return [None, getattr(sys.modules.get("pandas"), "NA", None)]
