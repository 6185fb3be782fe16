"""Files with no header: a shoe a line, or a heading for each shoe and its coups below."""

import dataclasses
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import pairwise

from .._game.coups import HANDS
from .._support.arguments import shown
from .gathering import gather_shoes
from .records import Label, Records
from .rows import Reading, RecordError, Row, Sheet, in_chunks, is_comment, words_of
from .survey import is_remark, misfits
from .table import read_table
from .words import Unreadable, Winners, heading, plain

# A block's row, after its shoe: three card values for each hand, the two totals and the winner.
_BLOCK = ["shoe", *(f"{side}_{n}" for side in HANDS for n in "123"), "player_total", "banker_total", "winner"]
_NUMBER_FIRST = re.compile(r"\s*[\"']?#?(\d{1,20})(?:\.0)?[\"']?(?:[\s.:)：、,;|，；-]+|$|(?=[^\W\d]))")


def read_lines(sheet: Sheet, reading: Reading) -> Records:
    head, lines = [row for row in sheet.ahead(50) if not is_comment(row[1])], _without_comments(sheet, reading)
    if any(_is_block_row(_fields(cells), reading.winners) for _, cells in head):
        records = read_table((head[0][0], _BLOCK), Sheet(in_chunks(_block_rows(lines, reading))), reading)
        return dataclasses.replace(records, layout="blocks of card values")
    shapes = {tuple(map(reading.winners.count_in, cells[:3])) for _, cells in head}
    if len(head) > 3 and len(shapes) == 1 and (shape := shapes.pop())[1:] == (1,) and 1 < shape[0] < 20:
        cause = "each line looks like a pattern and the result that followed, rather than a shoe"
        raise RecordError(head[0][0], f"{cause}. Put a header such as 'pattern,winner' above them")
    return _shoe_lines(head, lines, reading)


def _without_comments(rows: Iterable[Row], reading: Reading) -> Iterator[Row]:
    for row in rows:
        if is_comment(row[1]):
            reading.skip(row, "a comment")
        else:
            yield row


def _fields(cells: list[str]) -> list[str]:
    cells = words_of(cells)
    used = [index for index, cell in enumerate(cells) if plain(cell)]
    return cells[used[0] : used[-1] + 1] if used else []


def _is_block_row(fields: list[str], winners: Winners) -> bool:
    totals = len(fields) == 9 and all(plain(total).isdigit() for total in fields[6:8])
    return totals and bool(winners.count_in(fields[8])) and not all(map(winners.count_in, fields[1:8]))


def _heading(line: int, cells: list[str], reading: Reading) -> tuple[int, str] | None:
    """A shoe's number and what follows it on the line, less a remark such as the day."""
    found = (heading(" ".join(cells[:3])) and heading(" ".join(cells))) or None
    if found and found[1] and is_remark([found[1]], reading.winners):
        reading.note(line, f"is read as the heading of shoe {found[0]}, without {shown(found[1])}")
        return found[0], ""
    return found


def _block_rows(lines: Iterable[Row], reading: Reading) -> Iterator[Row]:
    """As the rows of a table, with the shoe in front."""
    shoe, waiting = "1", None
    for line, cells in lines:
        fields = _fields(cells)
        found = None if cells[0].isdigit() else _heading(line, fields, reading)
        if found and not found[1]:
            if waiting:
                break
            shoe, waiting = str(found[0]), line
        elif not found and len(fields) == 9:
            yield line, [shoe, *fields]
            waiting = None
        else:
            nine = "three card values for the player, three for the banker, the two totals and the winner"
            cause = f"{shown(','.join(cells))} is neither a shoe's heading nor a coup's nine fields: {nine}"
            reading.refuse((line, cells), cause, is_remark(cells, reading.winners))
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
            stacklevel=7,
        )
    return False


def _shoe_lines(head: list[Row], lines: Iterable[Row], reading: Reading) -> Records:
    """Each line is a shoe, unless it stands under a heading: then it carries that shoe on."""
    winners, is_misfit, under_heading = reading.winners, misfits(head, reading.winners), False
    numbered = _are_numbered(head, winners) if reading.numbered is None else reading.numbered
    shoes: list[tuple[int, Label | None, list[str]]] = []
    for row in lines:
        name, line, cells = None, row[0], row[1] if plain(row[1][0][:9]) else _fields(row[1]) or row[1]
        if found := _heading(line, cells, reading):
            name, cells, under_heading = found[0], [found[1]], True
        elif numbered and not under_heading and (opening := _NUMBER_FIRST.match(cells[0])):
            rest = [cells[0][opening.end() :], *cells[1:]]
            if any(map(plain, rest)):  # a number alone is a numeric winner, or a mistake
                name, cells = int(opening[1]), rest
        try:
            results = "".join(parts := list(map(winners.of.__getitem__, cells)))
        except Unreadable as error:
            reading.refuse(row, error, is_remark(cells, winners) and "#" not in "".join(cells))
            continue
        if "[" in cells[0] and re.search(r"\]\W+\[|\b[bpt]{2,}\b\W+[bpt]+\b", plain(",".join(cells))):
            raise RecordError(line, "it looks like a list of shoes. Write it as JSON, or each shoe on its own line")
        if "" in parts and ",," in ",".join(parts).strip(","):
            reading.note(line, "has empty cells between its results. Is one missing, or is this a scoreboard?")
        if name is None and (not results or (len(results) < 7 and is_misfit(cells))):
            reading.skip(row, "a name or a legend" if results else "a rule")
        elif under_heading and name is None:
            shoes[-1][2].append(results)
        else:
            shoes.append((line, name, [results]))
    if len(shoes) > 1 and not under_heading and all(len(parts[0]) == 1 for _, _, parts in shoes):
        cause = "every line has one result, so it is unclear whether a line is a coup or a shoe"
        remedy = "Put a header such as 'shoe,winner' or 'winner' above them, or write each shoe on one line"
        raise RecordError(shoes[0][0], f"{cause}. {remedy}")
    layout = "shoes under headings" if under_heading else "a shoe a line"
    return gather_shoes([(line, name, "".join(parts)) for line, name, parts in shoes], layout, reading)
