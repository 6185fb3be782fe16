"""Reads a table that release 1.1 or earlier pickled.

Such a pickle holds the table's private attributes, and names five private classes: `Seating`, `Layout` and `_Purse` in
table.py, and `Croupier` and `DealtShoe` in croupier.py. Those modules must go on giving a class for each name.
"""

from typing import Any


class OldPart:
    """Stands in for a class that no longer exists, and takes whatever attributes the pickle gives it."""


def current_form(stored: dict[str, Any]) -> dict[str, Any]:
    """A pickled table's state, in the form that `as_stored` gives."""
    if "_source" not in stored:
        return stored
    rules, seed = stored["_source"]
    seating = stored["_seating"].__dict__
    layout = stored["_layout"].__dict__
    return {
        "rules": rules,
        "seed": seed,
        "cards": stored["_given"],
        "shoe_number": stored["_shoe_number"],
        "coup_number": stored["_coup_number"],
        "results": stored["_results"],
        "seats": seating["seats"],
        "seated": seating["names"],
        "offered_from": seating["_offered_from"],
        "declined": seating["_declined"],
        "bets": layout["_offered"],
        "limits": (layout["_least"], layout["_most"]),
        "standing": stored["_standing"],
        "commission_step": stored["_step"],
        "language": ("es", "en")[stored["_croupier"].__dict__["_language"]],
        "purses": {name: (purse.chips, purse.stakes) for name, purse in stored["_purses"].items()},
        "house": stored["_house"],
        "closed": stored["_closed"],
    }
