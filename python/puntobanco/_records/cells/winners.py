"""Reading winners, in English, Spanish or Chinese, as words or as initials.

Results are read in two steps, since an initial cannot be trusted until the rest of the file has been seen. An E is a
tie (*empate*) in one file, and marks the end of a shoe in a file whose ties are T. So `WinnerReader` gives *raw
results*, which keep these apart:

    B, P, T    the initials B, P and T, and all words for the winners but those on the next line
    t, p       the words "empate", "égalité" and "jugador", which may stand beside either set of initials
    E, J       the initials of "empate" and "jugador"

Then `conflicting_initials` says which of them the file rules out, and `as_bpt` writes the rest as B, P and T.
"""

import re
from collections.abc import Mapping

from puntobanco._records.refusals import Unreadable
from puntobanco._support.arguments import shown
from puntobanco._support.errors import Argument, BadTypeError, BadValueError, Message

from .text import SHEET_ERROR, CellCache, plain

_WORDS_BY_RAW_RESULT = {
    "B": "b banker bank banca banco banquero 庄 莊 庄家 莊家",
    "P": "p player punto 闲 閒 閑 闲家 閒家 閑家",
    "T": "t tie draw 和 和局",
    "E": "e",
    "t": "empate egalite",
    "J": "j",
    "p": "jugador",
}
_PHRASES = ("{} win", "{} wins", "{} won", "gana {}", "{}_win", "{}_wins", "{}赢", "{}贏", "{}胜", "{}勝", "{} game")
_RAW_TO_BPT = str.maketrans("EtJp", "TTPP")
_SEPARATORS = ",;|/、。:>[]'\".!¡\t-"
_EXAMPLE_OF_CODES = {"1": "B", "2": "P", "3": "T"}


def _usual_vocabulary() -> dict[str, str]:
    """The raw result of each word and phrase that needs no explaining, by its plain text."""
    vocabulary = {}
    for result, words in _WORDS_BY_RAW_RESULT.items():
        for word in words.split():
            vocabulary[word] = result
            for phrase in _PHRASES:
                vocabulary[phrase.format(word)] = result
    for hand in ("banker", "player"):
        vocabulary[f"{hand}win"] = vocabulary[hand]
        vocabulary[f"{hand}wins"] = vocabulary[hand]
    for opening in ("it's a", "it’s a", "its a", "it is a"):
        vocabulary[f"{opening} tie"] = "T"
        vocabulary[f"{opening} draw"] = "T"
    return vocabulary


_USUAL_VOCABULARY = _usual_vocabulary()


def conflicting_initials(raw_results: str) -> str:
    """The initials that these results rule out, since a file writes ties as T or E, and the player as P or J.

    Where the results have both of a pair, the Spanish initial is the one that is ruled out.
    """
    conflicting = ""
    for english, spanish in ("TE", "PJ"):
        if english in raw_results:
            conflicting += spanish
        elif spanish in raw_results:
            conflicting += english
    return conflicting


def as_bpt(raw_results: str, conflicting: str = "") -> str:
    """The results as B, P and T. They are refused if they have any of the `conflicting` initials."""
    for initial in conflicting:
        if initial in raw_results:
            english, spanish = "TE" if initial in ("T", "E") else "PJ"
            raise Unreadable(
                f"{initial} is not a winner in a file that has both {english} and {spanish}",
                Message("If they mean the same, say ", Argument("winners", {spanish: english})),
            )
    return raw_results.translate(_RAW_TO_BPT)


class _UnknownWord(Exception):
    """A word is no winner. Most callers only count winners, so this is cheaper to raise than an explanation."""

    def __init__(self, word: str) -> None:
        self.word = word


class WinnerReader:
    """Reads a cell as any number of winners: words or initials, with or without separators between initials.

    `codes` is the argument `winners` of `read`, which adds to the usual words or overrides them.
    """

    def __init__(self, codes: object) -> None:
        self._vocabulary = _USUAL_VOCABULARY | _checked_codes(codes)
        self.has_own_codes = bool(codes)
        self._initials = {ord(word): result for word, result in self._vocabulary.items() if len(word) == 1}
        separators = re.escape("".join(mark for mark in _SEPARATORS if mark not in self._vocabulary))
        # A minus sign or a decimal point before a digit belongs to the number, or the code -1 would be read as 1.
        # But a hyphen that follows a letter or a digit is a separator, as in "1-2-2".
        self._separator = re.compile(rf"[{separators}](?:(?<![.-])|(?!\d)|(?<=\w-))")
        self._cells = CellCache(self._read_cell)
        self._words = CellCache(self._read_word)

    def results_in(self, cell: str) -> str:
        """The cell's raw results. A line break in `cell` sets several cells apart."""
        try:
            return self._cells[cell]
        except _UnknownWord as unknown:
            at_fault = next(part for part in cell.split("\n") if self._results_or_none(part) is None)
            raise self._explained(unknown.word, at_fault.strip()) from None

    def count_in(self, cell: str) -> int:
        """How many winners the cell holds, or 0 if it holds anything else."""
        try:
            return len(self._cells[cell])
        except (_UnknownWord, Unreadable):
            return 0

    def is_one_word(self, text: str) -> bool:
        """Whether the text has a meaning as a whole, rather than as a string of initials."""
        return plain(text) in self._vocabulary

    @property
    def cells_read(self) -> Mapping[str, str]:
        """The raw results of the short cells that have been read so far. It grows as more are read."""
        return self._cells

    def _results_or_none(self, cell: str) -> str | None:
        try:
            return self._cells[cell]
        except _UnknownWord:
            return None

    def _read_cell(self, cell: str) -> str:
        if not self.has_own_codes and not cell.strip("BPT"):
            return cell
        if "\n" in cell:  # Each of these cells has most likely been met before.
            return "".join(map(self._cells.__getitem__, cell.split("\n")))
        text = re.sub(r"^(\d+)\.0+$", r"\1", plain(cell))  # A spreadsheet may save the code 1 as 1.0.
        if re.fullmatch(SHEET_ERROR, text):
            raise Unreadable(f"{shown(cell)} is not a winner, but a cell that has no value")
        if text in self._vocabulary:
            return self._vocabulary[text]
        without_final_stop = text.rstrip("!.")
        # A phrase may end in a stop, as "Player wins!" does. A number is left to be split at its separators.
        if without_final_stop in self._vocabulary and not text[0].isdigit():
            return self._vocabulary[without_final_stop]
        parts = [part.strip() for part in self._separator.split(text)]
        return "".join(self._vocabulary.get(part) or self._read_words(part) for part in parts)

    def _read_words(self, text: str) -> str:
        return "".join(map(self._words.__getitem__, text.split()))

    def _read_word(self, word: str) -> str:
        """Reads a word of the vocabulary, or a string of initials such as "bppt"."""
        if word in self._vocabulary:
            return self._vocabulary[word]
        writes_ties_both_ways = "t" in word and "e" in word  # No one does that, so "bet" is a word.
        if writes_ties_both_ways or self._first_stray_character(word) is not None:
            raise _UnknownWord(word)
        return word.translate(self._initials)

    def _first_stray_character(self, word: str) -> str | None:
        """The first character that is no initial, if there is one."""
        for character in dict.fromkeys(word):
            if ord(character) not in self._initials:
                return character
        return None

    def _explained(self, word: str, cell: str) -> Unreadable:
        """The refusal quotes a short cell whole. In a long one, such as a shoe, it points to the mistake."""
        if word.removeprefix("-").isdigit():
            subject = shown(word) if plain(cell) == word else f"{shown(word)} in {shown(cell)}"
            return Unreadable(
                f"{subject} is a numeric winner code, and programs differ in what the numbers mean",
                Message("Say what each means, as in ", Argument("winners", _EXAMPLE_OF_CODES)),
            )
        stray = self._first_stray_character(word)
        if stray and len(word) > 12:
            code = stray
            subject = f"{stray!r} in {shown(cell)}"
        elif len(cell) > 60 or re.search("[,;|]", cell):
            code = word
            subject = f"{shown(word)} in {shown(cell)}"
        else:
            code = cell
            subject = shown(cell)
        remedy = Message("If it is a winner's code, say which winner, as in ", Argument("winners", {code: "B"}))
        if not word.isascii():
            remedy = Message(remedy, ", or name the file's encoding, as in ", Argument("encoding", "…"))
        return Unreadable(f"{subject} is not a winner", remedy)


def _checked_codes(codes: object) -> dict[str, str]:
    """The user's codes by their plain text, each with B, P or T, or with "" if it is a mark to pass over."""
    if codes is None:
        return {}
    if not isinstance(codes, Mapping):
        raise BadTypeError(
            f'winners must be a dict such as {{"1": "B", "2": "P", "3": "T"}}, not {shown(codes)}', argument="winners"
        )
    checked = {}
    for code, meaning in codes.items():
        plain_code = plain(str(code))
        if plain_code and meaning is None:
            checked[plain_code] = ""
        elif plain_code and isinstance(meaning, str) and plain(meaning) in _USUAL_VOCABULARY:
            checked[plain_code] = as_bpt(_USUAL_VOCABULARY[plain(meaning)])
        else:
            raise BadValueError(
                'winners must map each code to "B", "P" or "T", or to None if it is a mark to ignore, '
                f"not {shown(code)} to {shown(meaning)}",
                argument="winners",
            )
    return checked
