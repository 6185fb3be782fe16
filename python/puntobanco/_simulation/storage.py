"""A result as JSON. docs/formats.md describes it; whatever a release wrote must stay readable."""

import json
import re
from typing import Any

import numpy as np

from .. import _core
from .._game.outcomes import CELLS
from .._game.rules import Rules, as_fields, most_coups
from .._odds.payouts import possible_cells
from .._support.arguments import shown
from .bet_sums import PricedBet, Sums
from .result import Result, ShoeRange

FORMAT, VERSION = "puntobanco-result", 1
_MOST_CHARACTERS = 2**26


def to_document(result: Result) -> dict[str, Any]:
    """Numbers that can pass 2**53 are strings, since JavaScript would round them."""
    return {
        "format": FORMAT,
        "version": VERSION,
        "stream_version": _core.STREAM_VERSION,
        "rules": as_fields(result.rules),
        "seed": None if result.seed is None else str(result.seed),
        "ranges": [
            {"seed": str(part.seed), "first_shoe": str(part.first_shoe), "shoes": part.shoes} for part in result.ranges
        ],
        "engine": result.engine,
        "shoes": result.shoes,
        "coups": result.coups,
        "wins": result.wins,
        "bets": [
            {"name": name, "payoff": payoff, "wins": sums.wins, "total": str(sums.total), "squares": str(sums.squares)}
            for name, payoff, sums in result._bets
        ],
        "tally": result.tally.reshape(CELLS).tolist(),
    }


def from_json(text: object) -> Result:
    if not isinstance(text, str | bytes):
        raise TypeError(f"text must be the JSON that Result.to_json returns, not {shown(text)}")
    try:
        return from_document(parse(text))
    except ValueError as error:
        raise ValueError(f"cannot read the saved result: {error}") from None


def parse(text: str | bytes) -> object:
    if len(text) > _MOST_CHARACTERS:
        raise ValueError("it is longer than the limit of 64 MiB")
    try:
        return json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"its JSON is damaged ({error})") from None


def check_format(document: object, name: str, version: int) -> None:
    if not isinstance(document, dict) or document.get("format") != name:
        raise ValueError(f'its JSON does not say "format": "{name}"')
    if field(document, "version", int) != version:
        raise ValueError(
            f"it has format version {shown(document['version'])}, and this release reads version {version}. "
            "Upgrade puntobanco."
        )


def from_document(document: Any) -> Result:
    """Raises ValueError, with a cause to follow the caller's own words."""
    check_format(document, FORMAT, VERSION)
    if field(document, "stream_version", int) != _core.STREAM_VERSION:
        raise ValueError(f"its stream version is {shown(document['stream_version'])}, not {_core.STREAM_VERSION}")
    rules = rules_from(field(document, "rules", dict))
    ranges = [_range(entry) for entry in field(document, "ranges", list)]
    tally = field(document, "tally", list)
    if len(tally) != CELLS or not all(type(count) is int and count >= 0 for count in tally) or sum(tally) >= 2**63:
        raise ValueError(f"its tally is not {CELLS} counts")
    if not ranges:
        raise ValueError("its ranges are empty")
    bets = [_bet(entry, sum(tally)) for entry in field(document, "bets", list)]
    result = Result(rules, ranges, np.array(tally, np.int64), field(document, "engine", str), bets)

    if result.tally.reshape(CELLS)[possible_cells()].sum() != result.coups:
        raise ValueError("its tally counts coups that the tableau cannot give")
    if not result.shoes <= result.coups <= result.shoes * most_coups(rules):
        raise ValueError(f"its {result.shoes} shoes cannot have held its {result.coups} coups")
    rewritten = to_document(result)
    for name in ("seed", "shoes", "coups", "wins"):
        if document.get(name, ...) != rewritten[name]:
            raise ValueError(f"it is damaged: its {name} should be {rewritten[name]!r}, by its tally and ranges")
    return result


def field(document: object, name: str, kind: type) -> Any:
    if not isinstance(document, dict) or name not in document:
        raise ValueError(f"its field {name!r} is missing")
    if type(document[name]) is not kind:
        raise ValueError(f"its field {name!r} should be of type {kind.__name__}, not {shown(document[name])}")
    return document[name]


def _long(document: object, name: str) -> int:
    if not re.fullmatch(r"-?[0-9]{1,200}", digits := field(document, name, str)):
        raise ValueError(f"its field {name!r} should be a number's digits, not {shown(digits)}")
    return int(digits)


def rules_from(fields: dict[str, Any]) -> Rules:
    if odd := fields.keys() ^ as_fields(Rules()).keys():
        raise ValueError(f"its rules have missing or unknown fields: {shown(sorted(odd))}")
    try:
        return Rules(**fields)
    except TypeError as error:
        raise ValueError(error) from None


def _range(entry: object) -> ShoeRange:
    part = ShoeRange(_long(entry, "seed"), _long(entry, "first_shoe"), field(entry, "shoes", int))
    if not (0 <= part.seed < 2**64 and 0 <= part.first_shoe < part.first_shoe + part.shoes <= 2**64):
        raise ValueError(f"its range {shown(entry)} is no range of shoes")
    return part


def _bet(entry: object, coups: int) -> PricedBet:
    sums = Sums(field(entry, "wins", int), _long(entry, "total"), _long(entry, "squares"))
    if not (0 <= sums.wins <= coups and sums.total**2 <= coups * sums.squares):
        raise ValueError(f"the sums of its bet {shown(field(entry, 'name', str))} cannot be right")
    return PricedBet(field(entry, "name", str), field(entry, "payoff", str), sums)
