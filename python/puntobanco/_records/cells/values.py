"""Writing a value from JSON, a workbook or a data frame as the text that a CSV file would have for it."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np

# A value that has no text is written like a spreadsheet's error, which no reader takes for a value or for a blank.
OBJECT_WITHOUT_TEXT = "#OBJECT!"
_BYTES_WITHOUT_TEXT = "#BYTES!"

_KEY_OF_A_CARDS_NAME = re.compile(r"(?i)card|card_?(?:name|code)|code")


def as_cells(values: Sequence[Any]) -> list[str]:
    """The text of each value."""
    if set(map(type, values)) <= {str, int}:  # This is the usual case, and `str` is much faster.
        return list(map(str, values))
    return list(map(as_cell, values))


def as_cell(value: Any) -> str:
    """The value's text. A missing value is blank, a list has commas between its members, and an object is a card."""
    match value:
        case str() | int():
            return str(value)
        case float():
            return str(int(value)) if value.is_integer() else _fraction_as_cell(value)
        case None:
            return ""
        case bytes():
            text = value.decode(errors="replace")
            return _BYTES_WITHOUT_TEXT if "\ufffd" in text else text
        case list() | tuple() | np.ndarray():
            return ",".join(as_cell(member) or "null" for member in value)
        case {"value": int(points)} if "rank" not in value:
            return str(0 if points == 10 else points)  # A card that is worth 10 may be any face, which 0 stands for.
        case {"rank": rank} | {"value": rank}:
            rank_and_suit = [as_cell(rank), as_cell(value.get("suit"))]
            return " of ".join(part for part in rank_and_suit if part)
        case dict():
            return _name_of_a_card(value)
        case Decimal():
            is_whole = value.is_finite() and value == value.to_integral_value()
            return str(int(value)) if is_whole else _fraction_as_cell(float(value))
    return str(value)


def _name_of_a_card(card: dict[Any, Any]) -> str:
    """The text in an object such as {"code": "KS"}, if just one of its fields could hold a card's name."""
    names = [name for key, name in card.items() if _KEY_OF_A_CARDS_NAME.fullmatch(str(key)) and isinstance(name, str)]
    return names[0] if len(names) == 1 else OBJECT_WITHOUT_TEXT


def _fraction_as_cell(number: float) -> str:
    """NaN is a blank. Three decimals get a fourth, since the text 1.125 could mean a thousand times as much."""
    if math.isnan(number):
        return ""
    text = str(number)
    has_three_decimals = text[-4:-3] == "."
    return f"{text}0" if has_three_decimals else text
