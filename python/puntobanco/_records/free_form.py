"""Files with no header: a shoe a line, or a heading for each shoe and its coups below."""

import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

from .._support.arguments import shown
from .coup_rows import read_coups
from .records import Label, Records
from .sheets import RecordError, Row
from .survey import is_blank, is_comment, is_remark, skipped
from .words import Unreadable, Winners, heading, plain

# A block's row is the player's three card values, the banker's, the two totals and the winner.
_BLOCK = (
    "player_1",
    "player_2",
    "player_3",
    "banker_1",
    "banker_2",
    "banker_3",
    "player_total",
    "banker_total",
    "winner",
)
_NUMBER_FIRST = re.compile(r"\s*[\"']?#?(\d{1,20})(?:\.0)?[\"']?(?:[\s.:)：、-]+|$|(?=[^\W\d]))")


def read_free_form(rows: Iterable[Row], winners: Winners, numbered: bool | None, notes: list[str]) -> Records:
    lines = _content(rows, notes)
    head = list(islice(lines, 50))
    if any(_is_block_row(cells, winners) for _, cells in head):
        roles = {role: index for index, role in enumerate(("shoe", *_BLOCK))}
        return read_coups(_block_rows(chain(head, lines), winners, notes), ["shoe", *_BLOCK], roles, winners, notes)
    return _shoe_lines(
        chain(head, lines), winners, _are_numbered(head, winners) if numbered is None else numbered, notes
    )


def _content(rows: Iterable[Row], notes: list[str]) -> Iterator[Row]:
    for row in rows:
        if is_blank(row[1]):
            continue
        if is_comment(row[1]):
            notes.append(skipped(row, "a comment"))
        else:
            yield row


def _fields(cells: list[str]) -> list[str]:
    cells = cells[0].split() if len(cells) == 1 else cells
    filled = [index for index, cell in enumerate(cells) if plain(cell)]
    return cells[filled[0] : filled[-1] + 1] if filled else []


def _is_block_row(cells: list[str], winners: Winners) -> bool:
    fields = _fields(cells)
    if len(fields) != len(_BLOCK) or not all(plain(total).isdigit() for total in fields[6:8]):
        return False
    return bool(winners.count_in(fields[8])) and not all(map(winners.count_in, fields[1:8]))


def _heading(row: Row, winners: Winners, notes: list[str]) -> tuple[int, str] | None:
    """A shoe's number and what follows it on the line, less a remark such as the day."""
    line, cells = row
    found = heading(" ".join(cells[:3])) and heading(" ".join(cells))
    if found and found[1] and is_remark([found[1]], winners):
        notes.append(f"line {line} is read as the heading of shoe {found[0]}, without {shown(found[1])}")
        return found[0], ""
    return found


def _block_rows(lines: Iterable[Row], winners: Winners, notes: list[str]) -> Iterator[Row]:
    """As the rows of a table, with the shoe in front."""
    shoe, waiting = "1", None
    for line, cells in lines:
        found = None if cells[0].isdigit() else _heading((line, _fields(cells)), winners, notes)
        if found and not found[1]:
            if waiting:
                raise RecordError(waiting, f"shoe {shoe} has no coups")
            shoe, waiting = str(found[0]), line
        elif not found and len(fields := _fields(cells)) == len(_BLOCK):
            yield line, [shoe, *fields]
            waiting = None
        else:
            raise RecordError(
                line,
                f"{shown(','.join(cells))} is neither a shoe's heading nor a coup's nine fields: three card values "
                "for the player, three for the banker, the two totals and the winner",
            )
    if waiting:
        raise RecordError(waiting, f"shoe {shoe} has no coups")


def _are_numbered(head: list[Row], winners: Winners) -> bool:
    """Whether a number that opens a line is the shoe's. That is in doubt only if winners have numeric codes."""
    openings = [_NUMBER_FIRST.match(" ".join(_fields(cells)[:2]) + " ") for _, cells in head]
    numbers = [found[1] for found in openings if found]
    if not all(map(winners.count_in, numbers)) or all(found and re.search("[:)：] ", found[0]) for found in openings):
        return True
    if len(numbers) == len(head) > 1 and all(int(b) == int(a) + 1 for a, b in pairwise(numbers)):
        warnings.warn(
            f"from line {head[0][0]} the lines open with {', '.join(numbers[:3])}, which were read as winners but "
            "could number the shoes. Settle it with numbered=True or numbered=False.",
            stacklevel=5,
        )
    return False


def results_of(row: Row, winners: Winners, notes: list[str]) -> str:
    try:
        parts = list(map(winners.of.__getitem__, row[1]))
    except Unreadable as error:
        raise RecordError(row[0], str(error)) from None
    if "" in parts and ",," in ",".join(parts).strip(","):
        notes.append(f"line {row[0]} has empty cells between its results. Is one missing, or is this a scoreboard?")
    return "".join(parts)


def _shoe_lines(lines: Iterable[Row], winners: Winners, numbered: bool, notes: list[str]) -> Records:
    """Each line is a shoe, unless it stands under a heading: then it carries that shoe on."""
    shoes: list[tuple[int, Label | None, list[str]]] = []
    under_heading = False
    for line, cells in lines:
        name: Label | None = None
        cells = cells if plain(cells[0][:9]) else _fields(cells) or cells
        if found := _heading((line, cells), winners, notes):
            name, cells, under_heading = found[0], [found[1]], True
        elif numbered and not under_heading and (opening := _NUMBER_FIRST.match(cells[0])):
            rest = [cells[0][opening.end() :], *cells[1:]]
            if not is_blank(rest):  # a number alone is a numeric winner, or a mistake
                name, cells = int(opening[1]), rest
        results = results_of((line, cells), winners, notes)
        if under_heading and name is None:
            shoes[-1][2].append(results)
        elif results or name is not None:
            shoes.append((line, name, [results]))
        else:
            notes.append(skipped((line, cells), "a rule"))

    unnumbered = [line for line, name, _ in shoes if name is None]
    if 0 < len(unnumbered) < len(shoes):
        raise RecordError(
            unnumbered[0], "it has no shoe's number, and other lines do. Give it one, or join it to its shoe's line"
        )
    recorded = ["".join(parts) for _, _, parts in shoes]
    names = [place if name is None else name for place, (_, name, _) in enumerate(shoes, start=1)]
    if not recorded:
        raise RecordError(None, "it has no coups")
    if "" in recorded:
        raise RecordError(shoes[recorded.index("")][0], f"shoe {names[recorded.index('')]} has no coups")
    if len(recorded) > 1 and not under_heading and max(map(len, recorded)) == 1:
        raise RecordError(
            shoes[0][0],
            "every line has one result, so it is unclear whether a line is a coup or a shoe. Put a header such as "
            "'shoe,winner' or 'winner' above them, or write each shoe on one line",
        )
    return Records(recorded, names, notes=notes)
