"""A bet's name as a casino would print it, for a manager to read."""

from collections.abc import Sequence

from .bet import Bet, parts_of
from .catalogue import catalogue_call
from .multipliers.game import multiplied_call

# Any other name in the catalogue only needs spaces and capitals.
_WORDS_BY_NAME = {
    "dragon7": "Dragon 7",
    "panda8": "Panda 8",
    "player_bonus": "Player Dragon Bonus",
    "banker_bonus": "Banker Dragon Bonus",
    "lucky6": "Lucky 6",
    "small_tiger": "Small 6 / Small Tiger",
    "big_tiger": "Big 6 / Big Tiger",
    "lucky7": "Lucky 7",
    "super_lucky7": "Super Lucky 7",
    "ox6": "Ox 6",
    "heavenly9": "Heavenly 9",
    "blazing7s": "Blazing 7s",
}


def bet_in_words(bet: Bet) -> str:
    """Such as "Dragon 7", "Lucky 6 (pays 12, 23)" or "Banker + 0.5 × Tie". A user's own bet keeps its name."""
    call = catalogue_call(bet)
    if call is not None:
        return _name_in_words(*call)
    multiplied = multiplied_call(bet)
    if multiplied is not None:
        pays = None if multiplied.pays is None else [float(multiplied.pays)]
        return f"Multiplied {_name_in_words(multiplied.spot, pays)}"

    parts = parts_of(bet)
    _, first_part = parts[0]
    if first_part is bet:  # It is not a sum or a multiple.
        return bet.name
    stakes = []
    for units, part in parts:
        stakes.append(bet_in_words(part) if units == 1 else f"{float(units):.6g} × {bet_in_words(part)}")
    return " + ".join(stakes)


def games_in_words(bet: Bet) -> list[str]:
    """A sentence for each game of multipliers that the bet is on. A bet's name does not tell one game from another."""
    calls = [multiplied_call(part) for _, part in parts_of(bet)]
    games = dict.fromkeys(call.game for call in calls if call is not None)
    return [f"It is on the game {game!r}." for game in games]


def _name_in_words(name: str, pays: Sequence[float] | None) -> str:
    words = _WORDS_BY_NAME.get(name) or name.replace("_", " ").title().replace(" On ", " on ")
    if pays is None:
        return words
    paytable = ", ".join(f"{odds:.12g}" for odds in pays)
    return f"{words} (pays {paytable})"
