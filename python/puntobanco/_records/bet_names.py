"""The names that files give to bets, in cells such as "Banca" and in headers such as "Player pair bet"."""

import re

from puntobanco._game.outcomes import WINNER_LETTERS, WINNER_NAMES
from puntobanco._odds.catalogue import CATALOGUE, NAME_BY_SPELLING, SPANISH

from .cells.text import plain
from .cells.winners import WinnerReader, as_bpt

# The words for a wager and for its size, as regular expressions.
BET_WORDS = "bets?|wager(?:s|ed)?|stake[sd]?|apuestas?|apostado|[下投]注|押注?|注[码碼]"
AMOUNT_WORDS = "amounts?|amt|size|importe|monto|cantidad|金?[额額]"

_WORD_FOR_A_WAGER = re.compile(rf"(?<![a-z])(?:{BET_WORDS}|{AMOUNT_WORDS}|side(?! ?bet))(?![a-z])")
_FILLER_WORD = re.compile(r"\b(?:on|an?|al|de|en|la|the|type|tipo|name|value|main|placed|usd|eur|gbp|hkd)\b|[类類]型")
# These words mark what else a log may have about a bet: its limits and result, a system's settings, and bets that were
# only suggested.
_WORD_THAT_RULES_OUT_A_STAKE = re.compile(
    r"\b(?:id|no|n|nr|num|number|numero|total|min\w*|max\w*|limit|time|date|hora|result\w*|outcome|win\w*|won|lost"
    r"|pay\w*|paid|net|profit|odds|count|balance|bankroll|shoe|ganancia|pago|standard|base|default|initial|next|last"
    r"|prev\w*|average|avg|mean|cum\w*|suggested|recommended|predicted|valid|effective|ref|code|status|currency"
    r"|current|unit|highest|largest|lowest|smallest|rolling|starting|optimal|kelly)\b"
    "|有效|[时時][间間]"
)
_NO_BET = re.compile(r"|none|null|nan?|nobet|skip|sitout|sinapuesta|ninguna")
_OTHER_SPELLINGS = {
    "player_pair": "pp ppair parejapunto parejadepunto parpunto parjugador 闲对 閒對",
    "banker_pair": "bp bpair parejabanca parejadebanca parbanca 庄对 莊對",
    "lucky6": "幸运6 幸運6",
}


def _catalogue_names_by_spelling() -> dict[str, str]:
    """A spelling is in lower case, and has only letters and digits."""
    # The Spanish names are also winners, and are read as those, since a file may give them a meaning of its own.
    names = {spelling: name for spelling, name in NAME_BY_SPELLING.items() if spelling not in SPANISH}
    for name, spellings in _OTHER_SPELLINGS.items():
        for spelling in spellings.split():
            names[spelling] = name
    return names


_CATALOGUE_NAMES = _catalogue_names_by_spelling()


def in_words(name: str) -> str:
    """The name as plain words with spaces between them: "BankerBet" and "banker_bet" become "banker bet"."""
    without_camel_case = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[-200:])
    return " ".join(re.findall(r"[^\W_]+", plain(without_camel_case)))


def canonical_bet(name: str, winners: WinnerReader | None = None) -> str:
    """The same text for every way to write one bet. For a bet of the catalogue, that is its name there.

    `winners` knows the file's own codes for the player, the banker and the tie, if it has any.
    """
    spelling = in_words(name).replace(" ", "")
    if spelling in _CATALOGUE_NAMES:
        return _CATALOGUE_NAMES[spelling]
    winners = winners or WinnerReader(None)
    if winners.count_in(name) == 1:
        letter = as_bpt(winners.results_in(name))
        return WINNER_NAMES[WINNER_LETTERS.index(letter)]
    return spelling


def read_bet(cell: str, winners: WinnerReader) -> str:
    """The catalogue's name for the bet in a cell, or else the file's own. It is empty if the cell names no bet."""
    canonical = canonical_bet(cell, winners)
    if canonical in CATALOGUE:
        return canonical
    without_word_for_a_wager = canonical_bet(bet_in_header(cell) or "", winners)  # as in "Banker bet"
    if without_word_for_a_wager in CATALOGUE:
        return without_word_for_a_wager
    return "" if _NO_BET.fullmatch(canonical) else cell.strip()[:200]


def bet_in_header(header: str) -> str | None:
    """What a header has besides its word for a wager: "banca" for "Apuesta banca", and "" for "Bet amount".

    It is None if the header has no word for a wager, or has a word that rules out a stake, as "Bet limit" does.
    """
    rest, words_for_a_wager = _WORD_FOR_A_WAGER.subn(" ", in_words(header))
    if not words_for_a_wager or _WORD_THAT_RULES_OUT_A_STAKE.search(rest):
        return None
    if rest.replace(" ", "") not in _CATALOGUE_NAMES:
        rest = _FILLER_WORD.sub(" ", rest)
    return " ".join(rest.split())
