"""What is spelt like results and may be none: the mark of a pair, and a legend."""

import re
from collections.abc import Sequence
from itertools import pairwise

from puntobanco._support.arguments import shown

from .rows import RecordError
from .words import Unreadable, Winners, ours

_PAIR_MARK = re.compile(r"(?i)(?<![^\W_])[bpt][bp]{1,2}(?![^\W_])")  # as in "B BP", or "Pb" for both at once
_WORD = re.compile(r"[^\W_]+")


def check_no_pair_is_marked(shoe: str, results: str, winners: Winners) -> None:
    """Refuses a word such as BP among results that are written one by one. It is as often the banker's pair."""
    if shoe.isalpha() or len(shoe) == 2 * len(results) - 1 == 2 * shoe.count("\n") + 1:  # one word, or a letter a cell
        return
    marks = [mark for mark in _PAIR_MARK.findall(shoe) if not winners.is_defined(mark)]
    if not marks:
        return
    words = _WORD.findall(shoe.upper())
    singles = sum(winners.count_in(word) == 1 for word in words)
    if singles <= len(marks) or 2 * singles <= len(words) or _is_written_in_runs(shoe, words):
        return
    raise Unreadable(
        f"{shown(marks[0])} stands among single results, so it could be {len(marks[0])} coups or the mark of a pair. "
        'Pass over marks with winners={"BP": None, "PP": None}, or set each coup apart as the others are'
    )


def _is_written_in_runs(shoe: str, words: list[str]) -> bool:
    """As the big road's columns are: "B PP B P BBB"."""
    between = set(_WORD.split(shoe)[1:-1])
    is_one_winner_each = all(len(set(word)) == 1 for word in words)
    return len(between) == 1 and is_one_winner_each and all(one[0] != other[0] for one, other in pairwise(words))


def check_no_shoe_is_a_legend(shoes: Sequence[str], unnumbered: Sequence[tuple[int, str]], winners: Winners) -> None:
    """Refuses a line that only lists the winners, or spells a name, if the shoes about it are much longer.

    `unnumbered` has the short lines that were read as shoes without a number, each after its own number.
    """
    longer = [len(shoe) for shoe in shoes if len(shoe) > 3]
    if not longer:
        return
    are_whole_shoes = max(longer) > 30
    for line, text in unnumbered:
        if not 1 < winners.count_in(text) < 7:
            continue
        results = ours(winners.of[text])
        is_first = line == unnumbered[0][0] and results == shoes[0]
        if sorted(results) == ["B", "P", "T"]:
            is_doubtful = are_whole_shoes or (is_first and len(longer) == len(shoes) - 1)
        else:  # such as "Banker,Player" or "PEPE"
            is_doubtful = is_first and are_whole_shoes and (results in ("BP", "PB") or "E" in winners.of[text])
        if is_doubtful:
            raise RecordError(
                line,
                f"{shown(','.join(text.split()))} could be a legend, a name or a very short shoe. Delete it or put a # "
                "in front, or if every line is a shoe's results and nothing else, say numbered=False",
            )
