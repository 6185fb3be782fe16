"""Files with no header: a shoe a line, or a heading for each shoe and its coups below."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile, pairwise

from puntobanco._game.coups import HANDS
from puntobanco._support.arguments import shown

from .history import Records
from .marks import check_no_shoe_is_a_legend
from .rows import Layout, Reading, RecordError, Row, is_blank, is_comment, words_of
from .survey import is_remark, misfits
from .table import Table
from .words import Memo, Winners, heading, plain

_BLOCK = [*(f"{side}_{n}" for side in HANDS for n in "123"), "player_total", "banker_total", "winner"]
_NUMBER_FIRST = re.compile(r"\s*[\"']?#?(\d{1,20})(?:\.0)?[\"']?(?:[\s.:)：、,;|，；]+|-|$|(?=[^\W\d]))")


def read_lines(head: list[Row], rows: Iterator[Row], reading: Reading) -> Records:
    head, winners = [(line, _fields(cells)) for line, cells in head if not is_comment(cells)], reading.winners
    if any(_is_block_row(cells, winners) for _, cells in head):
        roles = {role: place for place, role in enumerate(_BLOCK) if reading.names.role_of(role)}
        layout = Layout("blocks of card values", _BLOCK, roles)
        return Table(layout, head, reading).read(_block_rows(rows, layout, reading))
    shapes = {tuple(map(winners.count_in, cells[:3])) for _, cells in head}
    if len(head) > 3 and len(shapes) == 1 and (shape := shapes.pop())[1:] == (1,) and 1 < shape[0] < 20:
        cause = "each line looks like a pattern and the result that followed, rather than a shoe"
        raise RecordError(head[0][0], f"{cause}. Put a header such as 'pattern,winner' above them")
    layout = Layout("a shoe a line", ["shoe", "results"], {"shoe": 0, "winner": 1}, runs=True)
    unnumbered: list[tuple[int, str]] = []
    records = Table(layout, [], reading).read(_shoe_rows(head, rows, layout, reading, unnumbered))
    if not layout.headings and reading.numbered is not False:
        check_no_shoe_is_a_legend(records.results, unnumbered, winners)
    if len(records) > 1 and not layout.headings and max(map(len, records.results)) == 1:
        cause = "every line has one result, so it is unclear whether a line is a coup or a shoe"
        remedy = "Put a header such as 'shoe,winner' or 'winner' above them, or write each shoe on one line"
        raise RecordError(head[0][0], f"{cause}. {remedy}")
    return replace(records, layout="shoes under headings") if layout.headings else records


def _fields(cells: list[str]) -> list[str]:
    """Without the blanks at either end."""
    while cells and is_blank(cells[-1]):
        cells.pop()
    return list(dropwhile(is_blank, cells))


def _is_block_row(cells: list[str], winners: Winners) -> bool:
    totals = len(cells := words_of(cells)) == 9 and all(plain(total).isdigit() for total in cells[6:8])
    return totals and bool(winners.count_in(cells[8])) and not all(map(winners.count_in, cells[1:8]))


def _below_headings(rows: Iterator[Row], layout: Layout, reading: Reading) -> Iterator[Row]:
    """What is left of each line once its heading is in the layout."""
    known = reading.winners.of.get
    for line, cells in rows:
        # Most lines need no closer look: they open with a card's value or a winner, and end with a winner.
        is_only_letters = len(cells) == 1 and cells[0] != "" and not cells[0].strip("BPT")
        if not (is_only_letters or (cells and known(cells[-1]) and (cells[0].isdigit() or known(cells[0])))):
            if not (cells := _fields(cells)):
                continue
            if is_comment(cells):
                reading.skip((line, cells), "a comment")
                continue
            if found := heading(" ".join(cells[:3])) and heading(" ".join(cells)):
                layout.headings.append((line, found[0]))
                if found[1] and is_remark(found[1:], reading.winners):
                    reading.note(line, f"is read as the heading of shoe {found[0]}, without {shown(found[1])}")
                elif found[1]:
                    yield line, [found[1]]
                continue
        yield line, cells


def _block_rows(rows: Iterator[Row], layout: Layout, reading: Reading) -> Iterator[Row]:
    for line, cells in _below_headings(rows, layout, reading):
        if not layout.headings:
            layout.headings.append((line, 1))
        if len(fields := words_of(cells)) == 9:
            yield line, fields
        else:
            nine = "three card values for the player, three for the banker, the two totals and the winner"
            cause = f"{shown(','.join(cells))} is neither a shoe's heading nor a coup's nine fields: {nine}"
            reading.refuse((line, cells), cause, is_remark(cells, reading.winners))


def _shoe_rows(
    head: list[Row], rows: Iterator[Row], layout: Layout, reading: Reading, unnumbered: list[tuple[int, str]]
) -> Iterator[Row]:
    """As two cells: the shoe's number if the line has one, and the rest. Short `unnumbered` lines are listed."""
    winners, is_misfit = reading.winners, misfits([cells for _, cells in head], reading.winners)
    numbered = _are_numbered(head, reading) if reading.numbered is None else reading.numbered
    is_no_coup = Memo(lambda text: len(text) < 60 and 1 < winners.count_in(text) < 7 and is_misfit(text.split("\n")))
    for line, cells in _below_headings(rows, layout, reading):
        text = "\n".join(cells)
        if "[" in cells[0] and re.search(r"\]\W+\[|\b[bpt]{2,}\b\W+[bpt]+\b", plain(text)):
            raise RecordError(line, "it looks like a list of shoes. Write it as JSON, or each shoe on its own line")
        opening = _NUMBER_FIRST.match(cells[0]) if numbered and not layout.headings else None
        if opening and text[opening.end() :].strip():  # a number alone is a winner, or a mistake
            yield line, [opening[1], text[opening.end() :]]
        elif is_no_coup[text] and not (layout.headings and text.isalpha() and not text.istitle()):  # a shoe's last few
            reading.skip((line, cells), "a name or a legend")
        else:
            if len(text) < 60:
                unnumbered.append((line, text))
            yield line, ["", text]


def _are_numbered(head: list[Row], reading: Reading) -> bool:
    """Whether a number that opens a line is the shoe's. That is in doubt only if winners have numeric codes."""
    openings = [_NUMBER_FIRST.match(" ".join(words_of(cells)[:2]) + " ") for _, cells in head]
    numbers = [found[1] for found in openings if found]
    are_marked = all(found and re.search("[:)：] ", found[0]) for found in openings)
    if are_marked or not all(map(reading.winners.count_in, numbers)):
        return True
    if len(numbers) < len(head):
        return False
    rests = [" ".join(cells)[found.end() :] for (_, cells), found in zip(head, openings, strict=True) if found]
    next_words = [re.findall(r"\d+", rest[:60]) for rest in rests]
    if not all(next_words):  # a number alone is a whole shoe
        return False
    count_up = len(numbers) > 1 and all(int(b) > int(a) for a, b in pairwise(numbers))
    # As in "12,1,2,2" or "1 1221312", and unlike "12 21 11".
    stand_apart = all(
        len(number) < len(words[0]) or len(number) > max(map(len, words))
        for number, words in zip(numbers, next_words, strict=True)
    )
    if count_up or stand_apart:
        raise RecordError(
            head[0][0],
            f"the lines open with {', '.join(numbers[:3])}, which could be winners or the shoes' numbers. "
            "Settle it with numbered=True or numbered=False",
        )
    return False
