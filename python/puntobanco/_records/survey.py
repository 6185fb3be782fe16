"""Working out a file's layout from its first lines."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from .._support.arguments import one_of, shown
from .sheets import RecordError, Row, Sheet
from .words import ROLES, SHEET_ERROR, Winners, heading, plain, role_of

_LINES = 50
# The game's name, and a key such as "B = banker".
_NOT_RESULTS = re.compile(r"punto(\s*y\s*banca|[\s-]*banco)|\b\w\s*=\s*(ban|pla|pun|jug|tie|emp)\w*")
_DATE = re.compile(r"\W*\d{1,4}([-/.])\d\d?\1\d{2,4}(?:\W+\d\d?(?::\d\d)+)?\W*")
_COMMENT = re.compile(rf"(?!{SHEET_ERROR})(#|//)(?!\d)")


class Names:
    """Which column has which role: by the user's word first, and otherwise by its name."""

    def __init__(self, given: object) -> None:
        if given is not None and not isinstance(given, Mapping):
            raise TypeError(f'columns must be a dict such as {{"winner": "Res."}}, not {shown(given)}')
        self.given: dict[str, str | None] = {}
        for role, name in (given or {}).items():
            if name is not None and not isinstance(name, str):
                raise TypeError(f"columns must map each role to a column's name or None, not {shown(name)}")
            self.given[one_of("each key of columns", role, ROLES)] = name

    def role_of(self, cell: str) -> str | None:
        for role, name in self.given.items():
            if name is not None and plain(name) == plain(cell):
                return role
        return None if (found := role_of(cell)) in self.given else found


class Survey(NamedTuple):
    header: int | None  # the line of the columns' names, if there is a row for each coup or each shoe below it
    first: int  # the first line that is not a title
    notes: list[str]


def is_blank(cells: Sequence[str]) -> bool:
    return not any(map(plain, cells))


def is_comment(cells: Sequence[str]) -> bool:
    return bool(_COMMENT.match(plain(cells[0][:16]))) and not heading(" ".join(cells[:4]))


def skipped(row: Row, what: str) -> str:
    return f"line {row[0]} is skipped as {what}: {shown(' '.join(filter(None, row[1])))}"


def survey(sheet: Sheet, names: Names, winners: Winners) -> Survey:
    head = list(islice((row for row in sheet.lines() if not is_blank(row[1])), _LINES))
    if not head:
        raise RecordError(None, "it is empty")
    header = _named_header(head, names, winners)
    titles = head[: head.index(header)] if header else []
    for line, cells in titles:
        if _has_results(cells, winners) and not is_comment(cells) and not _sides_named(cells, winners):
            raise RecordError(
                line, f"it looks like results, but stands above the header on line {header and header[0]}"
            )
    if not header:
        while len(titles) < len(head) and _is_title(head[len(titles) :], winners):
            titles.append(head[len(titles)])
        below = head[len(titles) :]
        if titles and _heads_a_table(titles[-1], below, winners):
            header = titles.pop()
        elif not below:
            titles = []  # nothing reads as a coup, so let the first line say why
        else:
            _check_no_shoe_is_a_column(head[: len(titles) + 2], winners)
    first = head[len(titles)][0]
    return Survey(header and header[0], first, [skipped(row, "a title") for row in titles])


def _named_header(head: Sequence[Row], names: Names, winners: Winners) -> Row | None:
    """The line that names the most columns, unless it only stands over shoes that are written a line each."""

    def roles(row: Row) -> set[str]:
        cells = row[1][:200]
        numbered = heading(" ".join(cells[:4])) and len([cell for cell in cells if plain(cell)]) <= 2
        return set() if numbered else set(filter(None, map(names.role_of, cells)))

    best = max(head, key=lambda row: len(roles(row)))
    below = [cells for _, cells in head[head.index(best) + 1 :]]
    if not roles(best):
        return None
    if below and roles(best) <= {"shoe", "coup", "winner"}:
        spread = sum(winners.count_in(cell) > 0 for cell in below[0])
        alone = "winner" not in roles(best) or len([cell for cell in best[1] if plain(cell)]) == 1
        found = heading(" ".join(below[0][:4]))
        if spread > 3 or (alone and sum(map(winners.count_in, below[0])) > 2) or (found and (alone or not found[1])):
            return None
    return best


def _words(cells: Sequence[str]) -> list[str]:
    return re.findall(r"[^\W_]+", _NOT_RESULTS.sub("baccarat", plain(" ".join(cells[:200])[:2000])))


def _has_results(cells: Sequence[str], winners: Winners) -> bool:
    """It is mostly winners, or has four in a row among other words. "Pepe" is a name, though it spells four."""
    words = [word for word in _words(cells) if not word.isdigit()]
    mostly = 2 * sum(len(word) for word in words if winners.count_in(word)) > sum(map(len, words))
    counts = (
        0 if "e" in word and winners.count_in(word) == len(word) == 4 else winners.count_in(word) for word in words
    )
    return mostly or "wwww" in "".join("w" * count or " " for count in counts)


def _sides_named(cells: Sequence[str], winners: Winners) -> set[str]:
    """The words of a line such as "Banker / Player / Tie", which spells out each side once."""
    sides = [word for word in _words(cells) if winners.count_in(word) and not word.isdigit()]
    once_each = 1 < len(sides) == len({winners.of[word] for word in sides})
    return set(sides) if once_each and all(len(word) > 1 == winners.count_in(word) for word in sides) else set()


def _is_title(rows: Sequence[Row], winners: Winners) -> bool:
    """Whether the first row is. Naming the sides makes it one only if the results below are written another way."""
    cells = rows[0][1]
    if _sides_named(cells, winners):
        spelt_below = any(len(word) > 1 == winners.count_in(word) for row in rows[1:6] for word in _words(row[1]))
        if len(rows) > 1 and not spelt_below:
            return True
    first, *numbers = _words(cells) or [""]
    if role_of(first) == "shoe" and len(numbers) > 3 and numbers == [str(n + 1) for n in range(len(numbers))]:
        return True  # the coups' numbers, over a shoe a row
    return is_comment(cells) or (not heading(" ".join(cells)) and is_remark(cells, winners))


def is_remark(cells: Sequence[str], winners: Winners) -> bool:
    """It has a date or a real word, and no results. Results with a slip in them must fail, not pass for a remark."""
    if _has_results(cells, winners):
        return False
    return bool(_DATE.fullmatch(plain(" ".join(cells)))) or any(
        len(word) >= (3 if word.isascii() else 2)
        and word.isalpha()
        and not winners.count_in(word)
        and 2 * sum(map(winners.count_in, word.replace("e", ""))) < len(word)
        for word in _words(cells)
    )


def _check_no_shoe_is_a_column(rows: Sequence[Row], winners: Winners) -> None:
    """A name over each result could be a shoe's, unless the names say that they are coups."""
    for (line, names), (_, cells) in pairwise(rows):
        over = [name for name, cell in zip(names, cells, strict=False) if plain(name) and winners.count_in(cell) == 1]
        if (
            1 < sum(winners.count_in(cell) for cell in cells if not cell.strip().isdigit()) <= len(over)
            and not any(map(winners.count_in, over))
            and not is_comment(names)
            and role_of(names[0]) != "shoe"
            and role_of(re.sub(r"\d", "", over[-1])) != "coup"
        ):
            raise RecordError(
                line,
                f"{shown(over[0])} and {shown(over[1])} each stand over a column of results, so a shoe could be a "
                "column or a line. Write each shoe on one line, without these names",
            )


def _heads_a_table(title: Row, below: Sequence[Row], winners: Winners) -> bool:
    """Names that are all unknown, over rows as wide as they are with at most one result each."""
    return bool(below) and all(
        len(cells) == len(title[1]) and sum(map(winners.count_in, cells)) <= 1 and not heading(" ".join(cells[:4]))
        for _, cells in below[:5]
    )
