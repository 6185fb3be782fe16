"""Finding where a file's titles end, and whether a header follows them."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from .._support.arguments import shown
from .rows import Reading, RecordError, Row, filled, is_comment, words_of
from .words import Winners, heading, plain, role_of

# The game's name, if no shoe's number or other result is beside it; and a key such as "B = banker".
_GAME = re.compile(r"(?i)(?<!^\d\W)punto([\s,]*y[\s,]*banca|[ -]*banco)(?!.*(punto|banc|empate)|\W+[et]\W*$)")
_KEY = re.compile(r"(?i)\b\w[\s,]*=[\s,]*(ban|pla|pun|jug|tie|emp)\w*")
_DATE = re.compile(r"\W*\d{1,4}([-/.])\d\d?\1\d{2,4}(?:\W+\d\d?(?::\d\d)+)?\W*")


def is_spaced_out(head: Sequence[Row], reading: Reading) -> bool:
    """Whether one cell names the winner's column and others, over a row of as many words."""
    return any(
        len(header) == len(below) == 1 < len(names := words_of(header)) == len(words_of(below))
        and "winner" in map(reading.names.role_of, names)
        and any(map(reading.winners.count_in, words_of(below)))
        and not (reading.winners.count_in(below[0]) or heading(below[0]))
        for (_, header), (_, below) in pairwise(head)
    )


def survey(head: Sequence[Row], reading: Reading) -> tuple[int, bool]:
    """How many of the first rows are titles, and whether the next is a header."""
    winners, is_misfit = reading.winners, misfits(head, reading.winners)
    if (header := _named_header(head, reading)) is not None:
        for line, cells in head[:header]:
            if _has_results(cells, winners) and not is_comment(cells) and not _is_doubtful(cells, winners):
                raise RecordError(line, f"it looks like results, but stands above the header on line {head[header][0]}")
        return header, True
    titles = next((n for n, (_, cells) in enumerate(head) if not (is_misfit(cells) or _is_title(cells, winners))), None)
    # A table's rows may have so many other words that they too pass for titles.
    top = next((n for n, row in enumerate(head[:titles]) if n and any(map(winners.count_in, row[1]))), titles or 0)
    above = [n for n in range(top) if not is_comment(head[n][1]) and not _KEY.search(head[n][1][0])]
    header = max(above, key=lambda n: len(filled(head[n][1])), default=None)
    if header is not None and all(_is_under(head[header][1], cells, winners) for _, cells in head[top : top + 5]):
        return header, True
    _check_no_shoe_is_a_column(head[: (titles or 0) + 2], winners)
    return titles or 0, False  # if nothing reads as a coup, the first line will say why


def _named_header(head: Sequence[Row], reading: Reading) -> int | None:
    """The line that names the most columns, unless it only stands over shoes that are written a line each."""
    named = [_roles_in(cells, reading) for _, cells in head]
    best = max(range(len(head)), key=lambda n: len(named[n]))
    if not (roles := named[best]):
        return None
    if best + 1 == len(head) or not roles <= {"shoe", "coup", "winner"}:
        return best
    width, below = len(filled(head[best][1])), filled(head[best + 1][1])
    counts = list(filter(None, map(reading.winners.count_in, below)))
    could_be_a_title = "winner" not in roles or width == 1
    if (found := heading(" ".join(below[:4]))) and (could_be_a_title or not found[1]):
        return None
    if width >= max(len(below), 2):  # every cell below has a name
        return None if could_be_a_title and len(counts) > 3 else best
    return None if len(counts) > 3 or (could_be_a_title and sum(counts) > 1) else best


def _roles_in(cells: list[str], reading: Reading) -> set[str]:
    """A heading such as "Shoe,1" names no column."""
    if heading(" ".join(cells[:4])) and len(filled(cells)) <= 2:
        return set()
    return set(filter(None, map(reading.names.role_of, cells)))


def _is_under(names: list[str], cells: list[str], winners: Winners) -> bool:
    """Whether it is a table's row: as wide as the names, and not a shoe's results with at most a number in front."""
    counts = [winners.count_in(cell) for cell in filled([re.sub(r"^\s*\d+\b", "", cells[0]), *cells[1:]])]
    is_shoe = sum(counts) > 1 and (len(filled(names)) < len(counts) or len(counts) == 1 or set(counts) == {1})
    return len(cells) == len(names) and not is_shoe and not heading(" ".join(cells[:4]))


def _words(cells: Sequence[str]) -> list[str]:
    """Without numbers."""
    text = _KEY.sub("key", _GAME.sub("baccarat", ",".join(cells[:200])[:2000]))
    return [word for word in re.findall(r"[^\W_]+", text) if not word.isdigit()]


def _has_results(cells: Sequence[str], winners: Winners) -> bool:
    """It is mostly winners, or has four in a row among other words. "Pepe" is a name, though it spells four."""
    counts = [(word, winners.count_in(word)) for word in _words(cells)]
    run = 0
    for word, count in counts:
        run = run + count if count and not (count == len(word) == 4 and "e" in word.lower()) else 0
        if run >= 4:
            return True
    return sum(len(word) if count else -len(word) for word, count in counts) > 0


def _is_doubtful(cells: Sequence[str], winners: Winners) -> bool:
    """Its few results could be a legend ("B P T", "Banker vs Player") or a name ("Pepe")."""
    words = [word for word in _words(cells) if winners.count_in(word)]
    sides = "".join(winners.of[word] for word in words).upper()
    legend = len(set(sides)) == len(sides) >= (2 if all(len(word) > 2 for word in words) else 3)
    name = len(words) == 1 and 2 < len(sides) < 7 and "E" in sides
    return (legend or name) and not re.match(r"\W*\d", cells[0]) and not heading(" ".join(cells))


def misfits(head: Sequence[Row], winners: Winners) -> Callable[[Sequence[str]], bool]:
    """Tells a doubtful line that is not written as the file's results are."""

    def style(cells: Sequence[str]) -> set[str]:
        """Its marks, and the case of its words. Chinese counts as capitals."""
        letters = re.sub("[a-z]+", "a", re.sub(r"[^\W\da-z]+", "A", ",".join(filled(cells)).strip()))
        return set(re.findall(r"\w+|\W", letters))

    results = [cells for _, cells in head if _has_results(cells, winners) and not is_comment(cells)]
    sure = [cells for cells in results if not _is_doubtful(cells, winners)]
    usual = list(map(style, sure or results[-1:]))
    return lambda cells: bool(usual) and _is_doubtful(cells, winners) and style(cells) not in usual


def _is_title(cells: Sequence[str], winners: Winners) -> bool:
    first, *numbers = map(plain, filled(cells))
    if role_of(first) == "shoe" and len(numbers) > 3 and numbers == [str(n + 1) for n in range(len(numbers))]:
        return True  # the coups' numbers, over a shoe a row
    return is_comment(cells) or (not heading(" ".join(cells)) and is_remark(cells, winners))


def is_remark(cells: Sequence[str], winners: Winners) -> bool:
    """It has a date or a real word, and no results. Results with a slip in them must fail, not pass for a remark."""
    real_word = any(
        len(word) >= (3 if word.isascii() else 2)
        and word.isalpha()
        and not winners.count_in(word)
        and 2 * sum(map(winners.count_in, word.replace("e", ""))) < len(word)
        for word in map(plain, _words(cells))
    )
    return (real_word or bool(_DATE.fullmatch(plain(" ".join(cells))))) and not _has_results(cells, winners)


def _check_no_shoe_is_a_column(rows: Sequence[Row], winners: Winners) -> None:
    """A name over each result could be a shoe's, unless the names say that they are coups."""
    for (line, names), (_, cells) in pairwise(rows):
        over = [name for name, cell in zip(names, cells, strict=False) if plain(name) and winners.count_in(cell) == 1]
        if (
            1 < sum(winners.count_in(cell) for cell in cells if not cell.strip().isdigit()) <= len(over)
            and not any(map(winners.count_in, over))
            and not (is_comment(names) or _KEY.search(names[0]))
            and role_of(names[0]) != "shoe"
            and role_of(re.sub(r"\d", "", over[-1])) != "coup"
        ):
            raise RecordError(
                line,
                f"{shown(over[0])} and {shown(over[1])} each stand over a column of results, so a shoe could be a "
                "column or a line. Write each shoe on one line, without these names",
            )
