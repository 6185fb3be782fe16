"""Reading money as people write it: $5,000, 5.000,00 € or 5 000."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from puntobanco._records.refusals import Unreadable
from puntobanco._support.arguments import shown
from puntobanco._support.errors import Argument, Message
from puntobanco._support.money import MAX_MONEY

from .text import is_missing, plain

_CURRENCY = r"(?:[a-z]{0,3}[$€£¥₱₩₹₫฿]|[a-z]{3}|euros?|dollars?|pesos?|[元圓円])?"  # It may be absent.
_UNSIGNED_AMOUNT = re.compile(rf"({_CURRENCY}) ?([.,]?\d[\d.,'’ ]{{0,40}}?(?:e[+-]?\d\d?)?) ?({_CURRENCY})")
_BLANK_OR_DASH = re.compile(rf"|{_CURRENCY} *[-–—]+ *{_CURRENCY}")
# Each way to write a sign. The groups of a pattern are what is left without the sign.
_SIGNED_FORMS = [
    ("-", re.compile(rf"({_CURRENCY}) *\((.*\d.*)\) *({_CURRENCY})")),  # (20)
    ("-", re.compile(rf"({_CURRENCY}) *-(.*\d.*)")),  # -$20 or $-20
    ("-", re.compile(rf"(.*\d.*)- *({_CURRENCY})")),  # 20-
    ("+", re.compile(rf"({_CURRENCY}) *\+(.*\d.*)")),  # +20
]
_SAME_CURRENCY = {
    "usd": "$",
    "us$": "$",
    "dollar": "$",
    "eur": "€",
    "euro": "€",
    "gbp": "£",
    "cny": "¥",
    "rmb": "¥",
    "元": "¥",
}


def _number_pattern(decimal_mark: str, thousands_mark: str) -> re.Pattern[str]:
    gap = f"[{thousands_mark}'’ ]"
    grouped = rf"[1-9]\d{{0,2}}(?:{gap}\d{{2,3}})*{gap}\d{{3}}"  # Indian groups have two digits, except the last.
    return re.compile(rf"(?P<whole>\d*|{grouped})(?:[{decimal_mark}](?P<fraction>\d*))?(?P<exponent>e.*)?")


_NUMBER_BY_DECIMAL_MARK = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}


class _WrittenAmount(NamedTuple):
    """The parts of a cell that holds an amount."""

    sign: str  # "-", "+" or ""
    currency_before: str
    digits: str  # with their marks
    currency_after: str
    sizes: dict[str, float]  # what it is worth, for each decimal mark that it could have


def is_amount(cell: str) -> bool:
    _, unsigned = _split_sign(cell)
    return bool(_UNSIGNED_AMOUNT.fullmatch(unsigned))


def _split_sign(cell: str) -> tuple[str, str]:
    """The sign, which is "-", "+" or "", and the rest of the cell in plain text."""
    text = plain(cell[:80]).replace("−", "-").replace("–", "-")
    for sign, form in _SIGNED_FORMS:
        found = form.fullmatch(text)
        if found:
            return sign, " ".join(part.strip() for part in found.groups() if part.strip())
    return "", text


def _parse(cell: str) -> _WrittenAmount | None:
    """None if the cell is no amount with either decimal mark."""
    sign, unsigned = _split_sign(cell)
    found = _UNSIGNED_AMOUNT.fullmatch(unsigned)
    if found is None:
        return None
    currency_before, digits, currency_after = found.groups()
    sizes = {}
    for mark, pattern in _NUMBER_BY_DECIMAL_MARK.items():
        number = pattern.fullmatch(digits)
        if number:
            whole = re.sub("[^0-9]", "", number["whole"])
            sizes[mark] = float(f"{whole}.{number['fraction'] or 0}{number['exponent'] or ''}")
    return _WrittenAmount(sign, currency_before, digits, currency_after, sizes) if sizes else None


class AmountReader:
    """Reads one file's amounts, which must all be in one currency.

    Whether 1.500 is one and a half is settled by `decimal`, or else by the other `cells`, or else by custom.
    """

    def __init__(self, cells: Iterable[str], decimal: str | None) -> None:
        self._amounts = {cell: _parse(cell) for cell in cells}
        self._named_mark = decimal
        self._mark = decimal or self._mark_shown_by_the_cells()
        self._currency = ""
        self._first_cell_with_currency = ""

    def stake(self, cell: str) -> float:
        """A stake has no sign. A blank, a dash or a missing value is 0."""
        amount = self._amounts.get(cell)
        if amount is not None and not amount.sign:
            return self._size(cell, amount)
        if is_missing(cell) or _BLANK_OR_DASH.fullmatch(plain(cell[:80])):
            return 0.0
        raise Unreadable(f"{shown(cell)} is not a stake such as 500, $5,000 or 5.000,00 €")

    def net_win(self, cell: str) -> float:
        """NaN if it is missing. A dash with a currency is an accountant's 0, but a dash alone counts as missing."""
        amount = self._amounts.get(cell)
        if amount is not None:
            size = self._size(cell, amount)
            return 0.0 - size if amount.sign == "-" else size  # Subtracting from 0 avoids a negative zero.
        if is_missing(cell):
            return math.nan
        if _BLANK_OR_DASH.fullmatch(plain(cell[:80])):
            return 0.0
        raise Unreadable(f"{shown(cell)} is not a net win such as 95, -100, (100) or -5.000,00 €")

    def _mark_shown_by_the_cells(self) -> str | None:
        """The decimal mark of the amounts that fit only one, if there are some and they agree."""
        marks: set[str] = set()
        for amount in self._amounts.values():
            if amount is not None and len(amount.sizes) == 1:
                marks.update(amount.sizes)
        return marks.pop() if len(marks) == 1 else None

    def _size(self, cell: str, amount: _WrittenAmount) -> float:
        self._check_currency(cell, amount)
        sizes = amount.sizes
        if self._named_mark and self._named_mark not in sizes:
            raise Unreadable(Message(f"{shown(cell)} does not fit ", Argument("decimal", self._named_mark)))
        mark = self._mark or _customary_mark(amount)
        if mark is not None and mark in sizes:
            size = sizes[mark]
        elif len(set(sizes.values())) == 1:
            size = next(iter(sizes.values()))
        else:
            raise Unreadable(
                f"{shown(cell)} could be {sizes['.']:g} or {sizes[',']:g}",
                Message(
                    "Name the decimal mark: ",
                    Argument("decimal", "."),
                    " gives the first, and ",
                    Argument("decimal", ","),
                    " the second",
                ),
            )
        if size > MAX_MONEY:
            raise Unreadable(f"{shown(cell)} is past the limit of 10**15")
        return size

    def _check_currency(self, cell: str, amount: _WrittenAmount) -> None:
        """Refuses an amount in another currency than the first one that was met."""
        written = amount.currency_before or amount.currency_after
        currency = _SAME_CURRENCY.get(written.removesuffix("s"), written)
        if not currency:
            return
        if not self._currency:
            self._currency = currency
            self._first_cell_with_currency = cell
        if currency != self._currency:
            first = self._first_cell_with_currency
            raise Unreadable(f"{shown(cell)} and {shown(first)} differ in currency", "Convert one")


def _customary_mark(amount: _WrittenAmount) -> str | None:
    """The decimal mark that custom suggests, by which both $5,000 and 5.000 € are five thousand."""
    if amount.currency_before and "," in amount.digits:
        return "."
    if amount.currency_after == "€" and "." in amount.digits:
        return ","
    return None
