"""A shoe's results as the letters B, P and T, from the forms in which users give them."""

import re

from puntobanco._support.arguments import items, shown, wrong_type, wrong_value

from .coups import Coups, winner_letters
from .outcomes import WINNER_LETTERS, Winner

MAX_RESULTS = 10**7


def as_results(name: str, results: object) -> str:
    """One shoe's results in capitals. `name` is the argument's.

    They may be `Coups`, a list of letters or of `Winner`s, or text in either case with any spaces and commas.
    """
    if isinstance(results, Coups):
        return _letters_of_one_shoe(name, results)
    text = results if isinstance(results, str) else _letters_of_a_list(name, results)
    stray = re.search(r"[^BPTbpt\s,]", text)
    if stray:
        raise wrong_value(
            name,
            f"has {stray[0]!r} at position {stray.start() + 1}",
            "Write B for banker, P for player and T for a tie.",
        )
    return re.sub(r"[\s,]", "", text).upper()


def _letters_of_one_shoe(name: str, coups: Coups) -> str:
    if len(coups) and (coups.shoe != coups.shoe[0]).any():
        raise wrong_value(
            name, "has coups of several shoes, but must be one shoe", "Select one with coups[coups.shoe == n]."
        )
    return winner_letters(coups)


def _letters_of_a_list(name: str, results: object) -> str:
    letters = []
    for member in items(name, results, 'text such as "BPPT", or Coups', MAX_RESULTS):
        if isinstance(member, Winner):
            letters.append(WINNER_LETTERS[member])
        elif isinstance(member, str):
            letters.append(member)
        else:
            raise wrong_type(
                name,
                f'must be text such as "BPPT", Coups, or a list of Winner, not {shown(results)}',
                "Numeric codes differ between programs. For this package's, give the Coups, or map(Winner, codes).",
            )
    return "".join(letters)
