"""The rules as sentences, for a manager or a regulator to read."""

from puntobanco._support.text import counted, listed

from .rules import Rules, differing_fields, nearest_preset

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
_PRESET_NAMES = {"spain": "Spanish", "las_vegas": "Las Vegas", "macau": "Macau", "online": "Online"}
_VARIANT_NAMES = {"ez": "EZ Baccarat payouts", "half_on_six": "Super 6 payouts"}


def name_in_words(rules: Rules) -> str:
    """The nearest preset and how the rules differ from it, such as "Macau rules, with 6 decks and Super 6 payouts"."""
    preset = nearest_preset(rules)
    name = f"{_PRESET_NAMES[preset]} rules"
    fields = differing_fields(rules, Rules.preset(preset))
    if rules.variant != "standard" and "commission" in fields:  # It is not taken.
        fields.remove("commission")
    changes = [_change_in_words(rules, field) for field in fields]
    return f"{name}, with {listed(changes)}" if changes else name


def _change_in_words(rules: Rules, field: str) -> str:
    words_by_field = {
        "decks": counted(rules.decks, "deck"),
        "cut_card": f"{cut_words(rules)} cards behind the cut card",
        "last_coup": "another way to end the shoe",
        "burn": "another burn" if rules.burn else "no burn",
        "deal": "another order of dealing",
        "max_coups": f"a shuffle after {counted(rules.max_coups or 0, 'coup')}",
        "variant": _VARIANT_NAMES.get(rules.variant, ""),
        "commission": f"{100 * rules.commission:.6g}% commission" if rules.commission else "no commission",
        "tie_pays": f"a tie that pays {rules.tie_pays:,.12g} to 1",
        "shuffle": "a set shuffle procedure",
    }
    return words_by_field[field]


def in_words(rules: Rules) -> list[str]:
    """A line each for the shoe, the cut card, the deal and the payouts."""
    deal = f"{_DEAL[rules.deal]} Third cards follow the usual tableau."
    return [_shoe_line(rules), _cut_card_line(rules), deal, _payouts_line(rules)]


def cut_words(rules: Rules) -> str:
    """The cards behind the cut card, such as "14" or "12 to 20"."""
    if isinstance(rules.cut_card, int):
        return str(rules.cut_card)
    low, high = rules.cut_card
    return f"{low} to {high}"


def _shoe_line(rules: Rules) -> str:
    sentences = [f"The shoe has {counted(rules.decks, 'deck')}."]
    if isinstance(rules.burn, str):
        sentences.append("The first card is turned up, and as many more as its index are burnt unseen.")
    elif rules.burn > 0:
        sentences.append(f"The burn is {counted(rules.burn, 'card')}, unseen.")
    else:
        sentences.append("No card is burnt.")
    if rules.shuffle:
        shoes = counted(rules.shuffle.change_every, "shoe")
        sentences.append(f"A set procedure shuffles it, and the cards last {shoes}.")
    return " ".join(sentences)


def _cut_card_line(rules: Rules) -> str:
    placing = f"The cut card has {cut_words(rules)} cards behind it"
    if isinstance(rules.cut_card, tuple):
        placing += ", and is placed at random in each shoe"
    sentences = [f"{placing}.", _LAST_COUP[rules.last_coup]]
    if rules.max_coups:
        sentences.append(f"The cards are shuffled after {counted(rules.max_coups, 'coup')} at most.")
    return " ".join(sentences)


def _payouts_line(rules: Rules) -> str:
    if rules.variant != "standard":
        terms = f"with no commission, but {_NO_COMMISSION[rules.variant]}"
    elif rules.commission:
        terms = f"less {100 * rules.commission:.6g}% commission"
    else:
        terms = "with no commission"
    return f"The player pays 1 to 1, the tie {rules.tie_pays:,.12g} to 1, and the banker 1 to 1 {terms}."
