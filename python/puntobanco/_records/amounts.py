"""Money as people write it: $5,000, 5.000,00 € or 5 000."""

import math
import re
from collections.abc import Iterable

from puntobanco._support.arguments import shown
from puntobanco._support.money import MOST_MONEY

from .words import Unreadable, is_missing, plain

_CURRENCY = r"(?:[a-z]{0,3}[$€£¥₱₩₹₫฿]|[a-z]{3}|euros?|dollars?|pesos?|[元圓円])?"
_AMOUNT = re.compile(rf"({_CURRENCY}) ?([.,]?\d[\d.,'’ ]{{0,40}}?(?:e[+-]?\d\d?)?) ?({_CURRENCY})")
_NOTHING = re.compile(rf"|{_CURRENCY} *[-–—]+ *{_CURRENCY}")
_WITH_MARK = {  # a number, by its decimal mark. Indian groups have two digits
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}(?:[{group}'’ ]\d{{2,3}})*[{group}'’ ]\d{{3}})(?:[{mark}](\d*))?(e.*)?")
    for mark, group in (".,", ",.")
}
_SIGNED = [
    ("-", re.compile(rf"({_CURRENCY}) *\((.*\d.*)\) *({_CURRENCY})")),
    ("-", re.compile(rf"({_CURRENCY}) *-(.*\d.*)")),
    ("-", re.compile(rf"(.*\d.*)- *({_CURRENCY})")),
    ("+", re.compile(rf"({_CURRENCY}) *\+(.*\d.*)")),
]
_SIGNS = {"usd": "$", "us$": "$", "dollar": "$", "eur": "€", "euro": "€", "gbp": "£", "cny": "¥", "rmb": "¥", "元": "¥"}


def is_amount(cell: str) -> bool:
    return bool(_AMOUNT.fullmatch(_signed(cell)[1]))


def _signed(cell: str) -> tuple[str, str]:
    """The sign, which is "-", "+" or "", and the rest. A loss may be written -$20, $-20, 20- or (20)."""
    text = plain(cell[:80]).replace("−", "-").replace("–", "-")
    for sign, pattern in _SIGNED:
        found = pattern.fullmatch(text)
        if found:
            return sign, " ".join(part.strip() for part in found.groups() if part.strip())
    return "", text


def _readings(number: str) -> dict[str, float]:
    """What it is worth, for each decimal mark that it could have."""
    fits = {mark: found for mark, pattern in _WITH_MARK.items() if (found := pattern.fullmatch(number))}
    return {mark: float(f"{re.sub('[^0-9]', '', fit[1])}.{fit[2] or 0}{fit[3] or ''}") for mark, fit in fits.items()}


class Amounts:
    """Reads one file's amounts. Whether 1.500 is one and a half is settled by `decimal`, or by the file's others."""

    def __init__(self, cells: Iterable[str], decimal: str | None) -> None:
        self._parts = {cell: _AMOUNT.fullmatch(_signed(cell)[1]) for cell in cells}
        self._readings = {cell: _readings(parts[2]) for cell, parts in self._parts.items() if parts}
        marks = {mark for readings in self._readings.values() if len(readings) == 1 for mark in readings}
        self._decimal, self._mark = decimal, decimal or (marks.pop() if len(marks) == 1 else None)
        self._currency: tuple[str, str] | None = None  # the first, and its cell

    def stake(self, cell: str) -> float:
        """A blank, a dash or a missing value is 0."""
        if self._readings.get(cell) and not _signed(cell)[0]:
            return self._size(cell)
        if is_missing(cell) or _NOTHING.fullmatch(plain(cell[:80])):
            return 0.0
        raise Unreadable(f"{shown(cell)} is not a stake such as 500, $5,000 or 5.000,00 €")

    def net_win(self, cell: str) -> float:
        """NaN if it is missing. A dash with a currency is an accountant's 0, and one alone could be either."""
        if self._readings.get(cell):
            return 0.0 - self._size(cell) if _signed(cell)[0] == "-" else self._size(cell)
        if is_missing(cell):
            return math.nan
        if _NOTHING.fullmatch(plain(cell[:80])):
            return 0.0
        raise Unreadable(f"{shown(cell)} is not a net win such as 95, -100, (100) or -5.000,00 €")

    def _size(self, cell: str) -> float:
        parts, readings = self._parts[cell], self._readings[cell]
        assert parts is not None
        before, number, after = parts.groups()
        if sign := _SIGNS.get((before or after).removesuffix("s"), before or after):
            self._currency = self._currency or (sign, cell)
            if sign != self._currency[0]:
                raise Unreadable(f"{shown(cell)} and {shown(self._currency[1])} differ in currency. Convert one")
        if self._decimal and self._decimal not in readings:
            raise Unreadable(f"{shown(cell)} does not fit decimal={self._decimal!r}")
        # By custom, $5,000 and 5.000 € are thousands.
        mark = self._mark or ("." if before and "," in number else "," if after == "€" and "." in number else None)
        if mark not in readings and len({*readings.values()}) > 1:
            raise Unreadable(
                f"{shown(cell)} could be {readings['.']:g} or {readings[',']:g}. "
                "Name the decimal mark: decimal='.' gives the first, and decimal=',' the second"
            )
        if (amount := readings.get(mark or "", max(readings.values()))) > MOST_MONEY:
            raise Unreadable(f"{shown(cell)} is past the limit of 10**15")
        return amount
