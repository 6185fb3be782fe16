"""NumPy types and helpers."""

from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from .arguments import shown, wrong_type, wrong_value
from .errors import NoSuchAttributeError
from .public import public

Array: TypeAlias = NDArray[Any]
Bytes: TypeAlias = NDArray[np.uint8]
Flags: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]

_Array = TypeVar("_Array", bound=Array)


@public
class Columns(dict[str, Array]):
    """A table, as a dict from column names to NumPy arrays of equal length.

    Read a column by key or as an attribute. pandas, Polars and pyarrow all accept a `Columns` as a table.

    >>> import puntobanco as pb
    >>> table = pb.known_cards(groups=["6 7 8 9"]).table
    >>> list(table), table.bet.tolist()
    (['seen', 'chance', 'bet', 'advantage'], ['player', 'banker'])
    """

    def __getattr__(self, name: str) -> Array:
        if name not in self:
            raise NoSuchAttributeError(f"there is no column {name!r}: the columns are {', '.join(self)}")
        return self[name]


def frozen(array: _Array) -> _Array:
    """Makes the array read-only, in place."""
    array.flags.writeable = False
    return array


def native(array: Array) -> Array:
    """The array, aligned and in this machine's byte order, as Arrow needs. Those from Dask or a pickle may not be."""
    if array.dtype.isnative and array.flags.aligned:
        return array
    return array.astype(array.dtype.newbyteorder("="))


def whole_numbers(name: str, value: object, least: int, most: int) -> Array:
    """An array of whole numbers in a range, in whatever dtype they came."""
    wanted = f"must be whole numbers from {least} to {most}"
    try:
        array = np.asarray(value)
    except ValueError:
        raise wrong_value(name, f"{wanted} in rows of one length, not {shown(value)}") from None
    if array.dtype.kind not in "iuf":
        raise wrong_type(name, f"{wanted}, not {shown(value)}")
    if _all_whole_and_within(array, least, most):
        return array
    is_right = (array >= least) & (array <= most) & (np.floor(array) == array)
    first_wrong = np.argwhere(~is_right)[0].tolist()
    entry = f"{name}{first_wrong}" if first_wrong else name
    raise wrong_value(name, f"{wanted}, but {entry} is {array[tuple(first_wrong)]}")


def _all_whole_and_within(array: Array, least: int, most: int) -> bool:
    """This makes no second array of integers, since the first may be very large."""
    if array.size == 0:
        return True
    if not (least <= array.min() and array.max() <= most):
        return False
    return array.dtype.kind != "f" or bool((array % 1 == 0).all())
