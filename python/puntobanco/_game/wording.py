"""The rules of a game, as a manager or a regulator would read them."""

from .._support.display import counted
from .rules import Rules, cut_range

_LAST_COUP = {
    "finish": "The coup in which it comes out is the last.",
    "stop": "The coup in which it comes out is the last, but no coup starts with it.",
    "one_more": "One more coup follows the one in which it comes out, unless it started that coup.",
    "always_one_more": "One more coup always follows the one in which it comes out.",
}
_DEAL = {
    "pairs": "The player gets two cards, and then the banker two.",
    "alternate": "The first four cards go to the player and the banker in turn.",
}
_NO_COMMISSION = {"ez": "a win with a three-card 7 pushes", "half_on_six": "a win with a 6 pays half"}


def cut_words(rules: Rules) -> str:
    return " to ".join(map(str, dict.fromkeys(cut_range(rules))))


def in_words(rules: Rules) -> list[str]:
    """A line for the shoe, the cut card, the deal and the payouts."""
    shoe = f"The shoe has {counted(rules.decks, 'deck')}."
    if isinstance(rules.burn, str):
        shoe += " The first card is turned up, and as many more as its index are burnt unseen."
    else:
        shoe += f" The burn is {counted(rules.burn, 'card')}, unseen." if rules.burn else " No card is burnt."
    if rules.shuffle:
        shoe += f" A set procedure shuffles it, and the cards last {counted(rules.shuffle.change_every, 'shoe')}."
    cut = f"The cut card has {cut_words(rules)} cards behind it"
    cut += "." if isinstance(rules.cut_card, int) else ", and is placed at random in each shoe."
    cut += f" {_LAST_COUP[rules.last_coup]}"
    if rules.max_coups:
        cut += f" The cards are shuffled after {counted(rules.max_coups, 'coup')} at most."
    if rules.variant == "standard":
        banker = f"less {100 * rules.commission:.6g}% commission" if rules.commission else "with no commission"
    else:
        banker = f"with no commission, but {_NO_COMMISSION[rules.variant]}"
    pays = f"The player pays 1 to 1, the tie {rules.tie_pays:,.12g} to 1, and the banker 1 to 1 {banker}."
    return [shoe, cut, f"{_DEAL[rules.deal]} Third cards follow the usual tableau.", pays]
