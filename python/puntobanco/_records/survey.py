"""Finding where a file's titles end, and whether a header follows them."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise, takewhile

from puntobanco._support.arguments import shown

from .rows import Reading, RecordError, Row, filled, is_comment, words_of
from .words import Winners, heading, plain, role_of

# The game's name, if no shoe's number or other result is beside it; and a key such as "B = banker".
_GAME = re.compile(
    r"(?i)(?<!^\d\W)(?<!(?:punto|banc[ao]|mpate)\W)"
    r"punto([\s,]*y[\s,]*banca|[ -]*banco)(?!.*(punto|banc|empate)|\W+[et]\W*$)"
)
RULE = re.compile(r"[\s:+]*[-=_`*~]{3}[-=_`*~\s:+]*")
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
    """How many of the first rows are titles, and whether the next is a header.

    The header is the row that names the most roles, or else the widest above the first winner. It is only a title if
    the lines below it are shoes by themselves.
    """
    winners, rows = reading.winners, [filled(cells) for _, cells in head]
    is_misfit = misfits(rows, winners)
    titles = len(list(takewhile(lambda cells: is_misfit(cells) or _is_title(cells, winners), rows)))
    named = [{*map(reading.names.role_of, cells)} - {None} if not _is_heading(cells) else set() for cells in rows]
    # A table's rows may have so many other words that they too pass for titles.
    top = next((n for n in range(1, titles) if any(map(winners.count_in, rows[n]))), titles)
    could_be = [n for n, cells in enumerate(rows) if named[n] or (n < top and not _is_aside(cells))]
    if (header := max(could_be, key=lambda n: (len(named[n]), len(rows[n])), default=None)) is not None:
        below = [cells for _, cells in (head[header + 1 : header + 2] if named[header] else head[top : top + 5])]
        if (below or named[header]) and all(_is_under(rows[header], named[header], cells, winners) for cells in below):
            for (line, _), cells in zip(head[:header], rows, strict=False):
                if _has_results(cells, winners) and not is_comment(cells) and not _is_doubtful(cells, winners):
                    raise RecordError(line, f"it looks like results, above the header on line {head[header][0]}")
            return header, True
    _check_no_shoe_is_a_column(head[: titles + 2], winners)
    return titles % len(rows), False  # if all pass for titles, the first line will say why it is no coup


def _is_heading(cells: list[str]) -> bool:
    """With nothing else on its line. "Shoe,1" names no column."""
    return bool(heading(" ".join(cells[:4]))) and len(cells) <= 2


def _is_aside(cells: list[str]) -> bool:
    return is_comment(cells) or bool(_KEY.search(cells[0]))


def _is_under(names: list[str], roles: set[str | None], cells: list[str], winners: Winners) -> bool:
    """Whether it is a row of that header's table, rather than a heading, or a shoe with at most a number in front."""
    found, (first, *others) = heading(" ".join(cells[:4])), filled(cells)
    unnumbered = opening[1] if (opening := heading(first)) else re.sub(r"^\s*\d+\b", "", first)
    counts = list(map(winners.count_in, filled([unnumbered, *others]) or [first]))
    if roles - {"shoe", "coup", "winner"}:
        return True
    if "winner" in roles and len(names) > 1:
        return not (found and not found[1]) and sum(map(bool, counts)) <= max(3, len(names))
    if found and (unnumbered or not any(counts)):  # "Shoe 1" in a cell of its own may be a coup's shoe
        return False
    one_each = {*counts} == {1} and (not roles or len(counts) > 3 or names[-1][-1].isdigit())
    is_shoe = sum(counts) > 1 and (len(names) < len(counts) or len(counts) == 1 or one_each)
    return not is_shoe and (bool(roles) or len(counts) <= len(names) <= len(cells))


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
    words = list(filter(winners.count_in, re.findall(r"[^\W\d_]+", ",".join(cells[:200])[:2000])))
    sides = "".join(winners.of[word] for word in words).upper()
    legend = len(set(sides)) == len(sides) >= (2 if all(len(word) > 2 for word in words) else 3)
    name = len(words) == 1 and 2 < len(sides) < 7 and "E" in sides
    return (legend or name) and not re.match(r"\W*\d", cells[0]) and not heading(" ".join(cells))


def misfits(rows: Sequence[list[str]], winners: Winners) -> Callable[[Sequence[str]], bool]:
    """Tells a doubtful line that is not written as the file's results are."""

    def style(cells: Sequence[str]) -> set[str]:
        """Its marks, and the case of its words. Chinese counts as capitals."""
        letters = re.sub("[a-z]+", "a", re.sub(r"[^\W\da-z]+", "A", ",".join(filled(cells)).replace('"', "").strip()))
        return set(re.findall(r"\w+|\W", letters))

    results = [cells for cells in rows if _has_results(cells, winners) and not is_comment(cells)]
    sure = [cells for cells in results if not _is_doubtful(cells, winners)]
    usual = list(map(style, sure or results[-1:]))
    return lambda cells: bool(usual) and _is_doubtful(cells, winners) and style(cells) not in usual


def _is_title(cells: Sequence[str], winners: Winners) -> bool:
    if RULE.fullmatch(text := " ".join(cells)):
        return not winners.count_in(text)
    return is_comment(cells) or (not heading(text) and is_remark(cells, winners))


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
            and not _is_aside(names)
            and role_of(names[0]) != "shoe"
            and role_of(re.sub(r"\d", "", over[-1])) not in ("coup", "winner")
        ):
            raise RecordError(
                line,
                f"{shown(over[0])} and {shown(over[1])} each stand over a column of results, so a shoe could be a "
                "column or a line. Write each shoe on one line, without these names",
            )
