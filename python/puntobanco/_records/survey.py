"""Working out a file's layout from its first lines."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from .._support.arguments import one_of, shown
from .sheets import RecordError, Row, Sheet
from .words import ROLES, Winners, heading, plain, role_of

_LINES = 50
_THE_GAME = re.compile(r"punto\s*(y\s*banca|banco)")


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
    return bool(re.match(r"(#|//)(?!\d)", plain(cells[0][:8]))) and not heading(" ".join(cells[:4]))


def skipped(row: Row, what: str) -> str:
    return f"line {row[0]} is skipped as {what}: {shown(' '.join(filter(None, row[1])))}"


def survey(sheet: Sheet, names: Names, winners: Winners) -> Survey:
    head = list(islice((row for row in sheet.lines() if not is_blank(row[1])), _LINES))
    if not head:
        raise RecordError(None, "it is empty")
    header = _named_header(head, names, winners)
    titles = head[: head.index(header)] if header else []
    for line, cells in titles:
        if _has_results(cells, winners) and not is_comment(cells):
            raise RecordError(
                line, f"it looks like results, but stands above the header on line {header and header[0]}"
            )
    if not header:
        while len(titles) < len(head) and _is_title(head[len(titles)][1], winners):
            titles.append(head[len(titles)])
        below = head[len(titles) :]
        if titles and _heads_a_table(titles[-1], below, winners):
            header = titles.pop()
        elif not below:
            titles = []  # nothing reads as a coup, so let the first line say why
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
        if spread > 3 or (alone and sum(map(winners.count_in, below[0])) > 3) or heading(" ".join(below[0][:4])):
            return None
    return best


def _words(cells: Sequence[str]) -> list[str]:
    return re.findall(r"[^\W_]+", _THE_GAME.sub("baccarat", plain(" ".join(cells[:200])[:2000])))


def _has_results(cells: Sequence[str], winners: Winners) -> bool:
    words = [word for word in _words(cells) if not word.isdigit()]
    return 2 * sum(len(word) for word in words if winners.count_in(word)) > sum(map(len, words))


def _is_title(cells: Sequence[str], winners: Winners) -> bool:
    """It has a real word, and is not mostly winners. Results with a slip in them must fail, not pass for a title."""
    if is_comment(cells):
        return True
    found = heading(" ".join(cells))
    if (found and not found[1]) or _has_results(cells, winners):
        return False
    return any(
        len(word) >= (3 if word.isascii() else 2)
        and word.isalpha()
        and not winners.count_in(word)
        and 2 * sum(map(winners.count_in, word.replace("e", ""))) < len(word)
        for word in _words(cells)
    )


def _heads_a_table(title: Row, below: Sequence[Row], winners: Winners) -> bool:
    """Names that are all unknown, over rows as wide as they are with at most one result each."""
    return bool(below) and all(
        len(cells) == len(title[1]) and sum(map(winners.count_in, cells)) <= 1 and not heading(" ".join(cells[:4]))
        for _, cells in below[:5]
    )
