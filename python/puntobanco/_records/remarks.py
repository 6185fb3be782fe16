"""Telling results from the lines that people write among them: titles, dates, rules, legends and names.

This is hard because ordinary text can spell results. "B P T" may be a legend, "Punto y Banca" is the name of the game,
and "Pepe" is a name as well as player, tie, player, tie.
"""

import re
from collections.abc import Sequence

from .cells.headings import read_heading
from .cells.text import plain
from .cells.winners import WinnerReader
from .rows import filled, is_comment

# A line that is drawn across the page, such as "-----" or "+===+===+".
HORIZONTAL_RULE = re.compile(r"[\s:+]*[-=_`*~]{3}[-=_`*~\s:+]*")
# An entry in a key, such as "B = banker".
KEY_ENTRY = re.compile(r"(?i)\b\w[\s,]*=[\s,]*(ban|pla|pun|jug|tie|emp)\w*")
_NAME_OF_THE_GAME = re.compile(
    r"(?i)(?<!^\d\W)(?<!(?:punto|banc[ao]|mpate)\W)"  # It follows neither a shoe's number nor a result,
    r"punto([\s,]*y[\s,]*banca|[ -]*banco)"
    r"(?!.*(punto|banc|empate)|\W+[et]\W*$)"  # and no result follows it.
)
_DATE = re.compile(r"\W*\d{1,4}([-/.])\d\d?\1\d{2,4}(?:\W+\d\d?(?::\d\d)+)?\W*")
_SURE_RUN = 4  # So many results in a row are results, whatever words stand around them.


def is_title(cells: Sequence[str], winners: WinnerReader) -> bool:
    """Whether a row at the top of a file can be passed over: it is a rule, a comment or a remark."""
    text = " ".join(cells)
    if HORIZONTAL_RULE.fullmatch(text):
        return not winners.count_in(text)  # The user may have said that a dash is a winner's code.
    if is_comment(cells):
        return True
    return read_heading(text) is None and is_remark(cells, winners)


def is_remark(cells: Sequence[str], winners: WinnerReader) -> bool:
    """Whether the row is a date or has a real word, and has no results.

    The test is strict, since results with a typing mistake in them must be refused, and not skipped as a remark.
    """
    has_a_real_word = any(_is_a_real_word(plain(word), winners) for word in _words(cells))
    if has_a_real_word or _DATE.fullmatch(plain(" ".join(cells))):
        return not has_results(cells, winners)
    return False


def _is_a_real_word(word: str, winners: WinnerReader) -> bool:
    """Whether fewer than half of its letters are initials of winners. E is too common a letter to count as one."""
    shortest = 3 if word.isascii() else 2
    if len(word) < shortest or not word.isalpha() or winners.count_in(word):
        return False
    initials = sum(winners.count_in(letter) for letter in word.replace("e", ""))
    return 2 * initials < len(word)


def has_results(cells: Sequence[str], winners: WinnerReader) -> bool:
    """Whether most of the row's letters spell winners, or it has four results in a row among other words."""
    words = _words(cells)
    counts = [winners.count_in(word) for word in words]
    run = 0
    for word, count in zip(words, counts, strict=True):
        is_like_pepe = count == len(word) == _SURE_RUN and "e" in word.lower()
        run = run + count if count and not is_like_pepe else 0
        if run >= _SURE_RUN:
            return True
    letters_of_winners = sum(len(word) for word, count in zip(words, counts, strict=True) if count)
    return 2 * letters_of_winners > sum(map(len, words))


def could_be_a_legend_or_name(cells: Sequence[str], winners: WinnerReader) -> bool:
    """Whether the row's few results could be a legend ("B P T", "Banker vs Player") or a name ("Pepe")."""
    words = [word for word in re.findall(r"[^\W\d_]+", _opening_text(cells)) if winners.count_in(word)]
    results = "".join(map(winners.results_in, words)).upper()
    # A legend lists each winner once. Two whole words are enough, but "B P" is too likely to be results.
    fewest_in_a_legend = 2 if all(len(word) > 2 for word in words) else 3
    is_like_a_legend = len(set(results)) == len(results) >= fewest_in_a_legend
    # A name is one word of three to six initials, with an E among them.
    is_like_a_name = len(words) == 1 and 2 < len(results) < 7 and "E" in results
    if not (is_like_a_legend or is_like_a_name):
        return False
    opens_with_a_number = re.match(r"\W*\d", cells[0])
    return not opens_with_a_number and read_heading(" ".join(cells)) is None


class LegendDetector:
    """Recognises a legend or a name by its being written in another style than the file's results are."""

    def __init__(self, first_rows: Sequence[list[str]], winners: WinnerReader) -> None:
        self._winners = winners
        with_results = [cells for cells in first_rows if has_results(cells, winners) and not is_comment(cells)]
        sure = [cells for cells in with_results if not could_be_a_legend_or_name(cells, winners)]
        self._usual_styles = [_style(cells) for cells in sure or with_results[-1:]]

    def is_legend_or_name(self, cells: Sequence[str]) -> bool:
        if not self._usual_styles or not could_be_a_legend_or_name(cells, self._winners):
            return False
        return _style(cells) not in self._usual_styles


def _style(cells: Sequence[str]) -> set[str]:
    """The row's punctuation marks and the shapes of its words: "Banker,Tie" gives "Aa" and ",".

    Chinese characters count as capitals.
    """
    text = ",".join(filled(cells)).replace('"', "").strip()
    shapes = re.sub(r"[^\W\da-z]+", "A", text)
    shapes = re.sub("[a-z]+", "a", shapes)
    return set(re.findall(r"\w+|\W", shapes))


def _words(cells: Sequence[str]) -> list[str]:
    """The row's first words, other than numbers. The game's name and a key's entries become harmless words."""
    text = _NAME_OF_THE_GAME.sub("baccarat", _opening_text(cells))
    text = KEY_ENTRY.sub("key", text)
    return [word for word in re.findall(r"[^\W_]+", text) if not word.isdigit()]


def _opening_text(cells: Sequence[str]) -> str:
    """Enough of a row to judge it by, however long it is."""
    return ",".join(cells[:200])[:2000]
