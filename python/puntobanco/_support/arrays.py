"""NumPy types and helpers."""

from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from .arguments import shown
from .errors import BadTypeError, BadValueError, NoSuchAttributeError
from .public import public

Array: TypeAlias = NDArray[Any]
Bytes: TypeAlias = NDArray[np.uint8]
Flags: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]

_Array = TypeVar("_Array", bound=Array)


@public
class Columns(dict[str, Array]):
    """Equally long arrays, by key or as attributes. pandas, Polars and pyarrow take it as a table.

    >>> import puntobanco as pb
    >>> table = pb.known_cards(groups=["6 7 8 9"]).table
    >>> list(table), table.bet.tolist()
    (['seen', 'chance', 'bet', 'advantage'], ['player', 'banker'])
    """

    def __getattr__(self, name: str) -> Array:
        if name not in self:
            raise NoSuchAttributeError(f"there is no column {name!r}: there are {', '.join(self)}")
        return self[name]


def frozen(array: _Array) -> _Array:
    array.flags.writeable = False
    return array


def native(array: Array) -> Array:
    """Arrays from Dask, pickles and memory maps may be byte-swapped or misaligned, which Arrow cannot take."""
    return array if array.dtype.isnative and array.flags.aligned else array.astype(array.dtype.newbyteorder("="))


def whole_numbers(name: str, value: object, least: int, most: int) -> Array:
    """An array of whole numbers in a range, in whatever dtype they came."""
    allowed = f"{name} must be whole numbers from {least} to {most}"
    try:
        array = np.asarray(value)
    except ValueError:
        raise BadValueError(f"{allowed} in rows of one length, not {shown(value)}") from None
    if array.dtype.kind not in "iuf":
        raise BadTypeError(f"{allowed}, not {shown(value)}")
    if array.size and not (
        least <= array.min() and array.max() <= most and (array.dtype.kind != "f" or (array % 1 == 0).all())
    ):
        wrong = ~((array >= least) & (array <= most) & (np.floor(array) == array))
        place = [int(index) for index in np.argwhere(wrong)[0]]
        raise BadValueError(f"{allowed}, but {name}{place or ''} is {array[tuple(place)]}")
    return array
