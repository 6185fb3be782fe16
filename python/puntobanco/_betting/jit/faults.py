"""The signals that compiled code gives for a lane, and the causes for which it gives up.

After a fault the trial is played in Python. If Python raises an exception, that is the cause. If it does not, the
run is refused with the advice that is here.
"""

LEAVE = 1
FAULT = 2
CAUSE_SHIFT = 8  # a fault's cause is in the signal's bits from this one up

# A cause is the status that a compiled function returns. Numba's own statuses are below 2.
INT_OVERFLOW = 2
NEGATIVE_POWER = 3
INEXACT_INT = 4
NOT_A_NUMBER = 5
TOO_DEEP = 6
UNEQUAL_SHAPES = 7
PYTHON_RAISES = 8
STOPPED = 9
SMALL_INT_OVERFLOW = 10
RETRY = 11  # not a fault: the lane is to be decided again, without the shortcuts

DEEPEST_RECURSION = 400

_ADVICE = {
    INT_OVERFLOW: "Compiled code cannot hold an int of more than 64 bits. Use a float, as in 2.0**n, or a smaller int",
    NEGATIVE_POWER: (
        "Compiled code cannot raise an int to a negative power, since its ints are of 64 bits and stay ints. "
        "Write 2.0**n for 2**n"
    ),
    INEXACT_INT: (
        "Compiled code cannot work exactly with a number above 2**53 where a float is involved. Keep the number smaller"
    ),
    NOT_A_NUMBER: (
        "Compiled code cannot divide by zero, or take a power that has no finite real value, as NumPy's numbers can. "
        "Check for that case first"
    ),
    TOO_DEEP: f"Compiled code cannot recurse more than {DEEPEST_RECURSION} calls deep. Use a loop",
    SMALL_INT_OVERFLOW: (
        "An entry of an array of int8 or another small type has overflowed, and compiled code cannot wrap round as "
        "NumPy does. Give that array the type int64"
    ),
    UNEQUAL_SHAPES: (
        "Compiled code cannot update an array in place from an array of a different shape. Give both the same shape"
    ),
}
_GENERAL_ADVICE = (
    "Compiled code cannot divide by zero, hold an int of more than 64 bits, or take the mean of an empty array. "
    "Check for that case first"
)


def advice_on(signal: int) -> str:
    """What compiled code could not do when it gave this signal, and the way out."""
    advice = _ADVICE.get(signal >> CAUSE_SHIFT, _GENERAL_ADVICE)
    return f"{advice}, or give compiled=False to run it as plain Python, which is slower."
