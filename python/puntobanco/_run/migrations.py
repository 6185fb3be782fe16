"""Migrations: the only code that knows what earlier releases stored.

Each function takes an old saved form or a pickle's old state, and returns the current one. What is already current
passes through, and the argument is never changed. They work on plain data, and keep their own copies of the lists and
layouts that the old releases had, so that a change to the live code cannot change how an old file is read.

A saved form may be damaged, so it is read with `stored_json`, which raises ValueError with the cause.
"""

import re
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from puntobanco._game.rules import Rules, as_fields
from puntobanco._support.arrays import Array
from puntobanco._support.errors import BadValueError
from puntobanco._support.identity.identify import from_an_earlier_release
from puntobanco._support.stored_json import exact_amounts, field, real

Fields: TypeAlias = dict[str, Any]

_GROUPS = 64


# Studies that releases up to 1.1 saved, as JSON or in pickles

# These odds say that nothing is known, since no run makes enough bets to meet prizes with this kurtosis.
_UNKNOWN_ODDS = {"chance": 0, "variance": 0, "rarest": 1, "kurtosis": 1e30, "exact": False}
_USUAL_KURTOSIS = 12  # of a pair or a tie

# How those releases named the built-in systems. They joined the parts of a sum with " + ".
_SYSTEM_KINDS = "Counter|DAlembert|Fibonacci|Flat|Labouchere|Martingale|OneThreeTwoSix|OscarsGrind|Paroli"
_BUILT_IN_SYSTEM = rf"(?s)Machine|(?:{_SYSTEM_KINDS}) on (?P<bet>.+?)(?: \([-+.,e\d ]+\))?"
_SYSTEM_THAT_STARTS_AFRESH = r"(?s)(?:Counter|Flat) on (?!follow$|oppose$).+"

# What a system of release 1.1 could be on, without a bet of the user's: its catalogue, and the words that it knew.
_OWN_BET_NAMES = frozenset(
    [
        *["punto", "banca", "empate", "follow", "oppose"],
        *["player", "banker", "tie", "player_pair", "banker_pair", "either_pair", "perfect_pair", "tiger_pair"],
        *["dragon7", "panda8", "player_bonus", "banker_bonus", "lucky6", "small_tiger", "big_tiger", "tiger_tie"],
        *["lucky7", "small", "big", "tie_on_0", "tie_on_1", "tie_on_2", "tie_on_3", "tie_on_4", "tie_on_5"],
        *["tie_on_6", "tie_on_7", "tie_on_8", "tie_on_9", "super_lucky7", "ox6"],
    ]
)


def saved_study(saved: Fields) -> Fields:
    """The current saved form of a study, whose `format` has been checked."""
    migrate = _BY_FORMAT.get(saved["format"])
    return migrate(saved) if migrate else saved


def _result(saved: Fields) -> Fields:
    bets = field(saved, "bets", list)
    return saved | {"bets": [_bet_with_odds(bet) if isinstance(bet, dict) else bet for bet in bets]}


def _bet_with_odds(bet: Fields) -> Fields:
    """A bet that sees suits had no odds. The others had no kurtosis, which the chance of the rarest payout bounds."""
    odds = bet.get("exact")
    if not odds:
        return bet | {"sampled": bet.get("sampled") or _UNKNOWN_ODDS}
    if isinstance(odds, dict) and "kurtosis" not in odds:
        return bet | {"exact": odds | {"kurtosis": 1 / real(odds, "rarest"), "exact": True}}
    return bet


def _tracking(saved: Fields) -> Fields:
    return {"kurtosis": _USUAL_KURTOSIS} | saved


def _trials(saved: Fields) -> Fields:
    """They had no `prizes`. Instead, `unpriced` named the bets whose odds were not known."""
    has_unpriced_bets = bool(saved.get("unpriced"))
    current: Fields = saved | {"unpriced": []}
    if "prizes" not in saved:
        current["prizes"] = _prizes(_UNKNOWN_ODDS | {"exact": not has_unpriced_bets})
    if saved.get("system") is not None and "checksum" not in saved:
        current["system"] = _system_identity(saved, may_have_unlisted_bets=has_unpriced_bets)
    return current


def _risk(saved: Fields) -> Fields:
    current = dict(saved)
    if "checksum" not in saved:
        by_results = exact_amounts(field(saved, "by_group", dict), "by_results", _GROUPS)
        current["system"] = _system_identity(saved, may_have_unlisted_bets=bool(by_results.any()))
    if "prizes" not in saved:
        current["prizes"] = _prizes(_odds_from_sums(field(saved, "by_group", dict)))
        current["name"] = _name_as_it_was_played(field(saved, "name", str))
    return current


def _prizes(odds: Fields) -> Fields:
    return {"rarest": odds, "usual_odds": False, "top_stake": 0}


def _odds_from_sums(by_group: Fields) -> Fields:
    """A guess at the odds of a `Risk`'s bets. A bet with one prize has about its variance as its kurtosis."""
    implied = exact_amounts(by_group, "implied", _GROUPS).sum()
    if not implied:  # a bet that sees suits implied no variance
        return _UNKNOWN_ODDS
    bets = exact_amounts(by_group, "bet_on", _GROUPS).sum()
    staked = exact_amounts(by_group, "staked", _GROUPS).sum()
    variance = float(implied * bets / staked**2)
    return _UNKNOWN_ODDS | {"variance": variance, "kurtosis": variance + 1, "exact": True}


def _name_as_it_was_played(name: str) -> str:
    """`risk` restarted any system on each shoe, which makes another system of one that carries over."""
    if all(re.fullmatch(_SYSTEM_THAT_STARTS_AFRESH, part) for part in name.split(" + ")):
        return name
    return f"{name}, restarted on each shoe"


def _system_identity(saved: Fields, may_have_unlisted_bets: bool) -> str:
    """The `system` of a study with no checksum, marked as matching nothing if it cannot vouch for the system.

    Releases up to 1.1, which wrote no checksum, knew a class by its name and attributes, a strategy by a part of what
    it read, and a bet that sees "suited" or "cards" by its name. Their digests all look alike, so only the study's
    name and totals tell those from the sound digest of built-in systems on listed bets.

    Args:
        saved: The saved study.
        may_have_unlisted_bets: Whether its totals allow that a bet saw "suited" or "cards".
    """
    system: str = field(saved, "system", str)
    if not re.fullmatch("[0-9a-f]{32}", system):
        return system
    for part in field(saved, "name", str).split(" + "):
        built_in = re.fullmatch(_BUILT_IN_SYSTEM, part)
        if not built_in:
            return from_an_earlier_release(system)
        if may_have_unlisted_bets and built_in["bet"] not in _OWN_BET_NAMES:
            return from_an_earlier_release(system)
    return system


_BY_FORMAT: dict[str, Callable[[Fields], Fields]] = {
    "puntobanco-result": _result,
    "puntobanco-tracking": _tracking,
    "puntobanco-trials": _trials,
    "puntobanco-risk": _risk,
}


# Studies that release 1.0 pickled as their attributes

_SLOTS_BEFORE_THE_FIRST_CARD = 4  # in its tables, a coup's slot was its position plus this


def pickled_study(format_name: str, state: Fields) -> Fields:
    """A pickled study's saved form, for `saved_study` to take further. Later releases pickle that form itself."""
    if "format" in state:
        return state
    if format_name not in _FROM_ATTRIBUTES:
        raise BadValueError("the pickle is damaged")
    seed = state["seed"]  # None for trials on recorded shoes
    shoes = state["shoes"] if "shoes" in state else len(state["final"])
    return {
        "format": format_name,
        "version": 1,
        "stream_version": 1,
        "rules": as_fields(state["rules"]),
        "seed": None if seed is None else str(seed),
        "ranges": [{"seed": str(seed or 0), "first_shoe": str(state["first_shoe"]), "shoes": shoes}],
        "engine": state["engine"],
        "shoes": shoes,
        **_FROM_ATTRIBUTES[format_name](state),
    }


def _streaks_from_attributes(state: Fields) -> Fields:
    counts = {name: state[name].tolist() for name in ("player", "banker", "longest")}
    return counts | {"runs": sum(counts["player"]) + sum(counts["banker"])}


def _trials_from_attributes(state: Fields) -> Fields:
    columns = {name: state[name] for name in ("final", "staked", "drawdown", "length")}
    columns |= {"gain": state["final"] - state["bankroll"], "ending": state["_endings"], "risk": state["_risks"]}
    return {
        "system": None,
        "name": "",
        "terms": {"bankroll": state["bankroll"], "target": state["target"], "all_in": False},
        "recorded": state["seed"] is None,
        "trials": columns,
    }


def _perfect_play_from_attributes(state: Fields) -> Fields:
    return {
        "bet": state["bet"],
        "payoff": None,
        "part": str(state["_part"]),
        "coups": int(state["_table"][..., 0].sum()),
        "by_group": _columns_by_group(state["_table"], ("coups", "bets", "won")),
    }


def _count_from_attributes(state: Fields) -> Fields:
    by_gap, by_group = state["_tables"]  # each maps a running count to a table
    counts = [
        {
            "running_count": int(running_count),
            "by_cards": _columns_by_cards(by_gap[running_count], state["rules"]),
            "by_group": _columns_by_group(by_group[running_count], ("coups", "won")),
        }
        for running_count in sorted(by_gap)
    ]
    return {
        "bet": state["bet"],
        "payoff": None,
        "tags": [int(tag) for tag in state["tags"]],
        "scale": str(state["_scale"]),
        "largest": 2**31,  # it was not kept, and could be no more than this
        "moments": dict(zip(("mean", "variance", "third"), state["_moments"], strict=True)),
        "coups": sum(int(table[..., 0].sum()) for table in by_gap.values()),
        "counts": counts,
    }


def _columns_by_group(table: Array, sums: tuple[str, ...]) -> Fields:
    """From a table by group, slot and sum. The first sum is of the coups."""
    group, slot = table[..., 0].nonzero()
    columns = {"position": slot - _SLOTS_BEFORE_THE_FIRST_CARD, "group": group}
    return columns | dict(zip(sums, table[group, slot].T, strict=True))


def _columns_by_cards(table: Array, rules: Rules) -> Fields:
    """From a table by slot, gap and sum. The gap is how far a coup's position is ahead of the cards seen."""
    least_gap = rules.burn if isinstance(rules.burn, int) else 1
    if rules.last_coup.endswith("one_more"):  # the position is then that of the coup before, up to six cards earlier
        least_gap -= 6
    slot, gap = table[..., 0].nonzero()
    position = slot - _SLOTS_BEFORE_THE_FIRST_CARD
    seen = position - (least_gap + gap)
    coups, won = np.transpose(table[slot, gap])
    return {"position": position, "unseen": 52 * rules.decks - seen, "coups": coups, "won": won}


_FROM_ATTRIBUTES: dict[str, Callable[[Fields], Fields]] = {
    "puntobanco-streak-study": _streaks_from_attributes,
    "puntobanco-trials": _trials_from_attributes,
    "puntobanco-perfect-play": _perfect_play_from_attributes,
    "puntobanco-count-study": _count_from_attributes,
}


# Other pickles


def pickled_records(state: Fields) -> Fields:
    """The attributes of `Records`."""
    added_since = {"layout": None, "encoding": None, "_wagers": None, "tables": None, "_advice": "", "_messages": ()}
    current = added_since | state
    current.pop("_bounds", None)  # it goes to native code, and a pickle's buffers may be misaligned
    return current


def pickled_audit(state: Fields) -> Fields:
    """The attributes of an `Audit`."""
    added_since: Fields = {"counts": {}, "untested": {}, "shoes_behind": {}, "coups_behind": {}}
    return added_since | state


def pickled_review(state: Fields) -> Fields:
    """The attributes of a `Review`."""
    added_since = {
        "_terms": None,
        "_mispayments": (),
        "_bettor": None,
        "_bettors": 1,
        "_has_ties": True,
        "_has_payments": False,
        "_why_no_luck": None,
    }
    return added_since | state


class OldPart:
    """Stands in for a class that an old pickle names and that no longer exists. It takes whatever attributes it had."""


def pickled_table(state: Fields) -> Fields:
    """The state of a `Table`. Releases up to 1.1 pickled its private attributes.

    Those name five private classes: `Seating`, `Layout` and `_Purse` in _table/table.py, and `Croupier` and `DealtShoe`
    in _table/croupier.py. Those modules must go on giving a class for each name, which may be `OldPart`.
    """
    if "_source" not in state:
        return state
    rules, seed = state["_source"]
    seating = state["_seating"].__dict__
    layout = state["_layout"].__dict__
    return {
        "rules": rules,
        "seed": seed,
        "cards": state["_given"],
        "shoe_number": state["_shoe_number"],
        "coup_number": state["_coup_number"],
        "results": state["_results"],
        "seats": seating["seats"],
        "seated": seating["names"],
        "offered_from": seating["_offered_from"],
        "declined": seating["_declined"],
        "bets": layout["_offered"],
        "limits": (layout["_least"], layout["_most"]),
        "standing": state["_standing"],
        "commission_step": state["_step"],
        "language": ("es", "en")[state["_croupier"].__dict__["_language"]],
        "purses": {name: (purse.chips, purse.stakes) for name, purse in state["_purses"].items()},
        "house": state["_house"],
        "closed": state["_closed"],
    }
