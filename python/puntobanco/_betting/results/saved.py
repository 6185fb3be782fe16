"""The identity and the name of the system in a saved `Risk` or `Trials`."""

import re
from typing import Any

from puntobanco._odds.catalogue import CATALOGUE, SPANISH
from puntobanco._support.checksum import has_checksum
from puntobanco._support.identity.identify import from_an_earlier_release
from puntobanco._support.stored_json import field

# How releases up to 1.1 named the built-in systems. They joined the parts of a sum with " + ".
_KINDS = "Counter|DAlembert|Fibonacci|Flat|Labouchere|Martingale|OneThreeTwoSix|OscarsGrind|Paroli"
_BUILT_IN = re.compile(rf"Machine|(?:{_KINDS}) on (?P<bet>.+?)(?: \([-+.,e\d ]+\))?", re.DOTALL)
_STARTS_AFRESH = re.compile(r"(?:Counter|Flat) on (?!follow$|oppose$).+", re.DOTALL)


def saved_system(document: dict[str, Any], may_have_unlisted_bets: bool) -> str:
    """The document's `system`, marked as denied if it cannot vouch for the system.

    Releases up to 1.1, which wrote no checksum, knew a class by its name and attributes, a strategy by a part of what
    it read, and a bet that sees "suited" or "cards" by its name. Their digests all look alike, so only the study's
    name and totals tell those from the sound digest of built-in systems on listed bets.

    Args:
        document: The saved study.
        may_have_unlisted_bets: Whether its totals allow that a bet saw "suited" or "cards".
    """
    system: str = field(document, "system", str)
    if has_checksum(document) or not re.fullmatch("[0-9a-f]{32}", system):
        return system
    for part in field(document, "name", str).split(" + "):
        built_in = _BUILT_IN.fullmatch(part)
        if not built_in:
            return from_an_earlier_release(system)
        if may_have_unlisted_bets and built_in["bet"] not in {*CATALOGUE, *SPANISH, "follow", "oppose"}:
            return from_an_earlier_release(system)
    return system


def saved_risk_name(document: dict[str, Any]) -> str:
    """The name of the system whose figures a saved `Risk` holds.

    Releases up to 1.1 restarted any system on each shoe, which makes another system of one that carries over.
    """
    name: str = field(document, "name", str)
    if "prizes" in document or all(map(_STARTS_AFRESH.fullmatch, name.split(" + "))):
        return name
    return f"{name}, restarted on each shoe"
