"""Reading a hand of cards, such as "As 10h", "K♠|9♦", "S-K,D-9" or "King of spades, nine of diamonds"."""

import re

from puntobanco._game.cards import CODE_OF, SOME_TEN
from puntobanco._records.refusals import Unreadable
from puntobanco._support.arguments import shown

from .text import MISSING_WORD, is_missing, plain
from .values import OBJECT_WITHOUT_TEXT

_SUIT_WORDS = {
    "c": "clubs?|treboles|梅花",
    "d": "diamonds?|diamantes|方[块塊片]",
    "h": "hearts?|corazones|[红紅][桃心]",
    "s": "spades?|picas|黑桃",
}
_RANKS_BY_WORD = {
    "ace": "a",
    "two": "2",
    "three": "3",
    "four": "4",
    "five": "5",
    "six": "6",
    "seven": "7",
    "eight": "8",
    "nine": "9",
    "ten": "t",
    "jack": "j",
    "queen": "q",
    "king": "k",
}
_SUIT_SIGNS = "cdhs♣♦♥♠♧♢♡♤"
_SUIT = f"[{_SUIT_SIGNS}]"
_RANK = "1[0-3]?|[2-9atjqk]"

# The name of the group that matches is the suit's letter.
_SUIT_WORD = re.compile("|".join(f"(?P<{letter}>{words})" for letter, words in _SUIT_WORDS.items()))
_RANK_WORD = re.compile("|".join(_RANKS_BY_WORD))
_SIGN_OF_WORDS = re.compile("[a-z]{3}|of|[^\0-♧]")  # Chinese characters come after the suits' signs in Unicode.
# A data frame saves a card that was not drawn as a missing value, and then the other cards' numbers as floats.
_LEFT_BY_A_DATA_FRAME = re.compile(rf"<na>|\b(?:{MISSING_WORD})\b|(?<=\d)\.0\b")
_OPENS_WITH_A_SUIT = re.compile(rf"\W*{_SUIT}")
_SUIT_THEN_RANK = re.compile(rf"({_SUIT})[ _-]?({_RANK})")
_GAP_THEN_SUIT = re.compile(rf"(?<![\s_-])[\s_-]*(?:of|de)?[\s_]*({_SUIT})")
_CARD = re.compile(r"[^\s,;|/+\[\]()'\"–—_-]+")


def _codes_by_spelling() -> dict[str, int]:
    """The usual spellings, and ranks as numbers. A bare 0 is some ten or face, and a bare 1 is an ace.

    A face is 11 to 13 only with its suit. So ranks that are counted from 0 or from 2 are refused, at their 0 or 14.
    """
    codes = CODE_OF | {"0": SOME_TEN, "1": CODE_OF["a"]}
    for rank in range(13):
        for suit in _SUIT_SIGNS:
            codes[f"{rank + 1}{suit}"] = CODE_OF[f"a{suit}"] + 4 * rank
    return codes


_CODES = _codes_by_spelling()


def read_hand(cell: str) -> tuple[int, ...]:
    """The codes of the cards in a cell."""
    try:  # Nearly every file has short spellings with spaces between them, so that is tried first.
        return tuple(map(_CODES.__getitem__, cell.lower().split()))
    except KeyError:
        pass
    if is_missing(cell):
        return ()
    if OBJECT_WITHOUT_TEXT in cell:
        raise Unreadable(
            'a card is an object with no field known as its "rank", "value" or "code"',
            'Rename that field, or load the file as a data frame, write its cards as text such as "As 10h", '
            "and give that to puntobanco.read",
        )
    spellings = _CARD.findall(_with_short_spellings(cell))
    for spelling in spellings:
        if spelling not in _CODES:
            subject = shown(cell) if spelling == plain(cell) else f"{shown(spelling)} in {shown(cell)}"
            raise Unreadable(f"{subject} is not a card", "Write cards as As, 10h, K♠ or a bare rank")
    return tuple(_CODES[spelling] for spelling in spellings)


def _with_short_spellings(cell: str) -> str:
    """The cell's plain text, with each card written as its rank and then at once its suit, as in "ks"."""
    text = _LEFT_BY_A_DATA_FRAME.sub("", plain(cell))
    if _SIGN_OF_WORDS.search(text):
        text = _RANK_WORD.sub(lambda word: _RANKS_BY_WORD[word[0]], text)
        text = _SUIT_WORD.sub(lambda word: str(word.lastgroup), text)
    if _OPENS_WITH_A_SUIT.match(text):
        text = _SUIT_THEN_RANK.sub(r"\2\1 ", text)
    return _GAP_THEN_SUIT.sub(r"\1 ", text)
