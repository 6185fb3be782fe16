"""Refusing the mark of a pair, such as BP for the banker's pair, which would otherwise be read as two results."""

import re
from itertools import pairwise

from puntobanco._records.refusals import Unreadable
from puntobanco._support.arguments import shown
from puntobanco._support.errors import Argument, Message

from .winners import WinnerReader

# It is the "BP" of "B BP", or a word such as "Pb" that gives the winner and the pair at once.
_PAIR_MARK = re.compile(r"(?i)(?<![^\W_])[bpt][bp]{1,2}(?![^\W_])")
_WORD = re.compile(r"[^\W_]+")


def check_no_pair_is_marked(text: str, results: str, winners: WinnerReader) -> None:
    """Refuses a word such as BP among results that are written one by one.

    `text` is a run of results as it is written, with line breaks between its cells, and `results` is how it was read.
    """
    if text.isalpha():  # It is all one word.
        return
    cells = text.count("\n") + 1
    if len(results) == cells and len(text) == 2 * cells - 1:  # Each cell has one letter.
        return
    marks = [mark for mark in _PAIR_MARK.findall(text) if not winners.is_one_word(mark)]
    if not marks:
        return
    words = _WORD.findall(text.upper())
    single_results = sum(winners.count_in(word) == 1 for word in words)
    is_written_one_by_one = single_results > len(marks) and 2 * single_results > len(words)
    if is_written_one_by_one and not _is_written_in_streaks(text, words):
        raise Unreadable(
            f"{shown(marks[0])} stands among single results, so it could be {len(marks[0])} coups "
            "or the mark of a pair",
            Message(
                "Ignore the marks of pairs with ",
                Argument("winners", {"BP": None, "PP": None}),
                ", or separate these coups like the others",
            ),
        )


def _is_written_in_streaks(text: str, words: list[str]) -> bool:
    """Whether each word is one column of the big road, as in "B PP B P BBB"."""
    separators = set(_WORD.split(text)[1:-1])
    each_has_one_winner = all(len(set(word)) == 1 for word in words)
    winners_alternate = all(word[0] != following[0] for word, following in pairwise(words))
    return len(separators) == 1 and each_has_one_winner and winners_alternate
