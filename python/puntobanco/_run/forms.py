"""The forms that a field of a study's question or totals can have. totals.py applies them.

A form says how one kind of value is saved, read back with checks, added and compared. A field names its form in its
annotation, as in `longest: Annotated[Ints, Counts(157)]`. The commonest have aliases, at the end of this module.
"""

from abc import ABC, abstractmethod
from fractions import Fraction
from typing import Annotated, Any, Generic, TypeAlias, TypeVar

import numpy as np

from puntobanco._support import stored_json
from puntobanco._support.arguments import shown, whole_number
from puntobanco._support.arrays import Array, Ints
from puntobanco._support.errors import BadValueError
from puntobanco._support.identity.identify import is_of_code, require_comparable

from .engines import GROUPS
from .provenance import Provenance

# A JSON object, in which a column of a large table may still be a NumPy array.
Saved: TypeAlias = dict[str, Any]

T = TypeVar("T")


class Form(ABC, Generic[T]):
    """How one field is saved, read, added and compared. `name` is always the field's name.

    As it stands here, the value is saved as it is, and two studies add only if it is the same in both. That suits a
    question. A form for totals overrides `add`.
    """

    @abstractmethod
    def read(self, name: str, saved: Saved, provenance: Provenance) -> T:
        """Undoes `write`. Raises ValueError, with the cause, for a value that cannot be right."""

    def write(self, name: str, value: T, provenance: Provenance) -> Saved:
        """The JSON fields that hold the value. Most forms write one, called `name`."""
        return {name: value}

    def add(self, name: str, ours: T, theirs: T) -> T:
        """The value for two studies together. It must change neither, since Ctrl-C can come at any moment."""
        if not self.equal(ours, theirs):
            raise BadValueError(f"different {name}: {self.describe(ours)} and {self.describe(theirs)}")
        return ours

    def equal(self, ours: T, theirs: T) -> bool:
        return ours == theirs

    def describe(self, value: T) -> str:
        """The value in an error message."""
        return shown(value)


class MayBeAbsent(Form[T | None]):
    """A total that a study may lack, such as one that was saved before the field existed. It is then None.

    A sum lacks it if either study does, and it is compared only where both have it.
    """

    def __init__(self, form: Form[T]) -> None:
        self.form = form

    def read(self, name: str, saved: Saved, provenance: Provenance) -> T | None:
        return self.form.read(name, saved, provenance) if name in saved else None

    def write(self, name: str, value: T | None, provenance: Provenance) -> Saved:
        return {} if value is None else self.form.write(name, value, provenance)

    def add(self, name: str, ours: T | None, theirs: T | None) -> T | None:
        if ours is None or theirs is None:
            return None
        return self.form.add(name, ours, theirs)

    def equal(self, ours: T | None, theirs: T | None) -> bool:
        return ours is None or theirs is None or self.form.equal(ours, theirs)


# Forms for questions


class TrueOrFalse(Form[bool]):
    def read(self, name: str, saved: Saved, provenance: Provenance) -> bool:
        return bool(stored_json.field(saved, name, bool))


class WholeNumber(Form[int]):
    def __init__(self, least: int, most: int) -> None:
        self.least = least
        self.most = most

    def read(self, name: str, saved: Saved, provenance: Provenance) -> int:
        return whole_number(f"its {name}", stored_json.field(saved, name, int), self.least, self.most)


class RealNumber(Form[float]):
    def __init__(self, least: float = 0) -> None:
        self.least = least

    def read(self, name: str, saved: Saved, provenance: Provenance) -> float:
        return stored_json.real(saved, name, self.least)


class PositiveOrNone(Form[float | None]):
    """An amount above 0, or None where there is no such limit."""

    def read(self, name: str, saved: Saved, provenance: Provenance) -> float | None:
        return stored_json.real(saved, name) if saved.get(name) else None


class PositiveFraction(Form[Fraction]):
    """An exact fraction, which is saved as text such as "1/20"."""

    def read(self, name: str, saved: Saved, provenance: Provenance) -> Fraction:
        return stored_json.fraction(saved, name)

    def write(self, name: str, value: Fraction, provenance: Provenance) -> Saved:
        return {name: str(value)}

    def describe(self, value: Fraction) -> str:
        return str(value)


class DisplayName(Form[str]):
    """What people call a bet or a system. Studies add whatever they call it, and the sum keeps the first name."""

    def read(self, name: str, saved: Saved, provenance: Provenance) -> str:
        return str(stored_json.field(saved, name, str))

    def add(self, name: str, ours: str, theirs: str) -> str:
        return ours

    def equal(self, ours: str, theirs: str) -> bool:
        return True


class Fingerprint(Form[str | None]):
    """The digest of what was studied. It is None if that was not recorded, and then the study adds to no other."""

    def read(self, name: str, saved: Saved, provenance: Provenance) -> str | None:
        return None if saved.get(name) is None else str(stored_json.field(saved, name, str))

    def add(self, name: str, ours: str | None, theirs: str | None) -> str | None:
        if ours is None or theirs is None:
            raise BadValueError(f"one result was saved by an earlier release, which did not record its {name}")
        self.check_comparable(name, ours, theirs)
        return super().add(name, ours, theirs)

    def check_comparable(self, name: str, ours: str, theirs: str) -> None:
        """Any two digests of plain data can be compared."""


class CodeIdentity(Fingerprint):
    """The identity of something that may hold a user's code. `_support.identity` says when two can be compared."""

    def check_comparable(self, name: str, ours: str, theirs: str) -> None:
        require_comparable(name, [ours], [theirs])
        if ours != theirs and (is_of_code(ours) or is_of_code(theirs)):
            raise BadValueError(
                f"different {name}: its code, its bets or a value that it reads is not the same in both",
                remedy="Undo the change, or run all the shoes again.",
            )


# Forms for totals


class ArrayForm(Form[Array]):
    """The base of the forms whose values are NumPy arrays."""

    def equal(self, ours: Array, theirs: Array) -> bool:
        return np.array_equal(ours, theirs)


class Counts(ArrayForm):
    """A fixed number of 64-bit counts, which are saved as a list of numbers."""

    def __init__(self, length: int) -> None:
        self.length = length

    def read(self, name: str, saved: Saved, provenance: Provenance) -> Ints:
        return stored_json.counts(saved, name, self.length)

    def write(self, name: str, value: Ints, provenance: Provenance) -> Saved:
        return {name: value.tolist()}

    def add(self, name: str, ours: Ints, theirs: Ints) -> Ints:
        return added_counts(f"counts of {name}", ours, theirs)


def added_counts(what: str, ours: Ints, theirs: Ints) -> Ints:
    """Adds two arrays of counts. Refuses if all the counts together would not fit in 64 bits, so any sum is safe."""
    if int(ours.sum()) + int(theirs.sum()) >= 2**63:
        raise BadValueError(f"they have 2**63 {what} or more between them")
    return ours + theirs


class ExactAmounts(ArrayForm):
    """A fixed number of Python's integers or fractions, in an array of objects. They cannot overflow.

    They are saved as text, since JavaScript would round them.
    """

    def __init__(self, length: int) -> None:
        self.length = length

    def read(self, name: str, saved: Saved, provenance: Provenance) -> Array:
        return stored_json.exact_amounts(saved, name, self.length)

    def write(self, name: str, value: Array, provenance: Provenance) -> Saved:
        return {name: [str(amount) for amount in value]}

    def add(self, name: str, ours: Array, theirs: Array) -> Array:
        return np.asarray(ours + theirs)


class PackedColumn(ArrayForm):
    """A column of any length, which JSON holds compressed. The rows of a sum are ours and then theirs."""

    def __init__(self, dtype: str) -> None:
        self.dtype = dtype

    def read(self, name: str, saved: Saved, provenance: Provenance) -> Array:
        return stored_json.column(saved, name, self.dtype)

    def write(self, name: str, value: Array, provenance: Provenance) -> Saved:
        return {name: np.asarray(value, self.dtype)}

    def add(self, name: str, ours: Array, theirs: Array) -> Array:
        return np.concatenate([ours, theirs])


class Largest(RealNumber):
    """A number of which a sum keeps the larger."""

    def add(self, name: str, ours: float, theirs: float) -> float:
        return max(ours, theirs)


Flag: TypeAlias = Annotated[bool, TrueOrFalse()]
Amount: TypeAlias = Annotated[float, RealNumber()]
Limit: TypeAlias = Annotated[float | None, PositiveOrNone()]
Ratio: TypeAlias = Annotated[Fraction, PositiveFraction()]
Name: TypeAlias = Annotated[str, DisplayName()]
PayoffFingerprint: TypeAlias = Annotated[str | None, Fingerprint()]
SystemIdentity: TypeAlias = Annotated[str | None, CodeIdentity()]
GroupCounts: TypeAlias = Annotated[Ints, Counts(GROUPS)]
GroupAmounts: TypeAlias = Annotated[Array, ExactAmounts(GROUPS)]
