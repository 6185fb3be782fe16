"""Files with no header: a shoe a line, shoes under headings, and blocks of card values.

Each is given the schema that it implies, and its lines are reshaped into rows of that schema as they are read.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, pairwise
from typing import NamedTuple

from puntobanco._records.assembly.assemble import assemble
from puntobanco._records.cells.headings import Heading, read_heading
from puntobanco._records.cells.text import CellCache, plain
from puntobanco._records.cells.winners import WinnerReader, as_bpt
from puntobanco._records.context import ReadContext
from puntobanco._records.history import Records
from puntobanco._records.refusals import RecordError, Unreadable
from puntobanco._records.remarks import LegendDetector, is_remark
from puntobanco._records.rows import Row, is_blank, is_comment, split_at_spaces
from puntobanco._records.schema import RowSchema, ShoeStart
from puntobanco._support.arguments import shown
from puntobanco._support.errors import Argument, Message

# The nine fields of a coup, in blocks of card values.
_BLOCK_FIELDS = [
    *("player_1", "player_2", "player_3"),
    *("banker_1", "banker_2", "banker_3"),
    *("player_total", "banker_total"),
    "winner",
]
# A number that opens a line, with whatever sets it apart: "12: ", "#12,", "12.0;" or the "12" of "12BPP".
_OPENING_NUMBER = re.compile(r"\s*[\"']?#?(?P<number>\d{1,20})(?:\.0)?[\"']?(?:[\s.:)：、,;|，；]+|-|$|(?=[^\W\d]))")
_LIST_OF_SHOES = re.compile(r"\]\W+\[|\b[bpt]{2,}\b\W+[bpt]+\b")  # as in "[B, P], [P]" or "[BPP, PB]"
_SHORT_LINE = 60  # characters. Only a shorter line could be a legend or a name.
_MAX_RESULTS_IN_A_NAME = 6
_LONGEST_UNFINISHED_SHOE = 30  # coups


class _ShortLine(NamedTuple):
    """A short line with no number, which was read as a shoe."""

    line: int
    text: str


def read_headerless(first_rows: list[Row], rows: Iterator[Row], context: ReadContext) -> Records:
    """Reads all the `rows`, of which the `first_rows` show the layout."""
    first_rows = [(line, _trimmed(cells)) for line, cells in first_rows if not is_comment(cells)]
    if any(_is_a_block_row(cells, context.winners) for _, cells in first_rows):
        return _read_blocks(first_rows, rows, context)
    _check_lines_are_not_patterns(first_rows, context.winners)
    return _read_runs(first_rows, rows, context)


def _trimmed(cells: list[str]) -> list[str]:
    """The row without the blank cells at either end. Those at its end are removed from `cells` too."""
    while cells and is_blank(cells[-1]):
        cells.pop()
    return list(dropwhile(is_blank, cells))


def _without_headings(rows: Iterator[Row], schema: RowSchema, context: ReadContext) -> Iterator[Row]:
    """The rows without blank lines, comments and headings. Each heading is added to the schema when it is met."""
    known_results = context.winners.cells_read.get
    for line, cells in rows:
        # Most lines need no closer look. They are a string of initials, or else they open with a card's value or a
        # winner, and end with a winner.
        is_only_initials = len(cells) == 1 and cells[0] != "" and not cells[0].strip("BPT")
        if is_only_initials or (cells and known_results(cells[-1]) and (cells[0].isdigit() or known_results(cells[0]))):
            yield line, cells
            continue

        cells = _trimmed(cells)
        if not cells:
            continue
        if is_comment(cells):
            context.skip((line, cells), "a comment")
            continue
        heading = _heading_of(cells)
        if heading is None:
            yield line, cells
            continue
        schema.headings.append(ShoeStart(line, heading.shoe))
        if heading.rest and is_remark([heading.rest], context.winners):
            context.note_line(line, f"is read as the heading of shoe {heading.shoe}, without {shown(heading.rest)}")
        elif heading.rest:
            yield line, [heading.rest]


def _heading_of(cells: list[str]) -> Heading | None:
    if read_heading(" ".join(cells[:3])) is None:  # This spares joining a long row of results.
        return None
    return read_heading(" ".join(cells))


def _is_a_block_row(cells: list[str], winners: WinnerReader) -> bool:
    """Whether the row has six cards' values, two totals and a winner."""
    fields = split_at_spaces(cells)
    if len(fields) != len(_BLOCK_FIELDS):
        return False
    *_, player_total, banker_total, winner = fields
    if not (plain(player_total).isdigit() and plain(banker_total).isdigit() and winners.count_in(winner)):
        return False
    return not all(map(winners.count_in, fields[1:-1]))  # That would be a shoe's number and eight numeric winners.


def _read_blocks(first_rows: list[Row], rows: Iterator[Row], context: ReadContext) -> Records:
    # A field has no role if the user has left it out.
    roles = {role: index for index, role in enumerate(_BLOCK_FIELDS) if context.column_names.role_of(role)}
    schema = RowSchema("blocks of card values", _BLOCK_FIELDS, roles)
    return assemble(_block_rows(rows, schema, context), schema, first_rows, context)


def _block_rows(rows: Iterator[Row], schema: RowSchema, context: ReadContext) -> Iterator[Row]:
    for line, cells in _without_headings(rows, schema, context):
        if not schema.headings:  # The first shoe needs no heading.
            schema.headings.append(ShoeStart(line, 1))
        fields = split_at_spaces(cells)
        if len(fields) == len(_BLOCK_FIELDS):
            yield line, fields
        else:
            error = Unreadable(
                f"{shown(','.join(cells))} is neither a shoe's heading nor a coup's nine fields: "
                "three card values for the player, three for the banker, the two totals and the winner"
            )
            context.skip_or_refuse((line, cells), error, may_be_no_coup=is_remark(cells, context.winners))


def _check_lines_are_not_patterns(first_rows: list[Row], winners: WinnerReader) -> None:
    """Refuses lines such as "BPPB,P", in which a predictor's data give the last few results and the next."""
    shapes = {tuple(map(winners.count_in, cells[:3])) for _, cells in first_rows}
    if len(first_rows) <= 3 or len(shapes) != 1:
        return
    (counts,) = shapes
    is_a_few_results_and_then_one = len(counts) == 2 and 1 < counts[0] < 20 and counts[1] == 1
    if is_a_few_results_and_then_one:
        first_line, _ = first_rows[0]
        raise RecordError(
            first_line,
            "each line looks like a pattern and the result that followed, rather than a shoe",
            "Put a header such as 'pattern,winner' above them",
        )


def _read_runs(first_rows: list[Row], rows: Iterator[Row], context: ReadContext) -> Records:
    """Reads lines of results. Each is a shoe, unless there are headings, which then divide the shoes."""
    schema = RowSchema("a shoe a line", ["shoe", "results"], {"shoe": 0, "winner": 1}, rows_hold_runs=True)
    short_lines: list[_ShortLine] = []
    records = assemble(_run_rows(first_rows, rows, schema, context, short_lines), schema, [], context)
    if schema.headings:
        return replace(records, layout="shoes under headings")
    if context.numbered is not False:
        _check_no_shoe_is_a_legend(records.results, short_lines, context.winners)
    if len(records) > 1 and max(map(len, records.results)) == 1:
        first_line, _ = first_rows[0]
        raise RecordError(
            first_line,
            "every line has one result, so it is unclear whether a line is a coup or a shoe",
            "Put a header such as 'shoe,winner' or 'winner' above them, or write each shoe on one line",
        )
    return records


def _run_rows(
    first_rows: list[Row], rows: Iterator[Row], schema: RowSchema, context: ReadContext, short_lines: list[_ShortLine]
) -> Iterator[Row]:
    """Each line as two cells: its shoe's number or a blank, and its results. This also fills `short_lines`."""
    winners = context.winners
    legends = LegendDetector([cells for _, cells in first_rows], winners)
    are_numbered = _lines_are_numbered(first_rows, winners) if context.numbered is None else context.numbered

    def is_a_legend(text: str) -> bool:
        return _spells_a_few_results(text, winners) and legends.is_legend_or_name(text.split("\n"))

    known_as_legend = CellCache(is_a_legend)
    for line, cells in _without_headings(rows, schema, context):
        text = "\n".join(cells)
        if "[" in cells[0] and _LIST_OF_SHOES.search(plain(text)):
            raise RecordError(line, "it looks like a list of shoes", "Write it as JSON, or each shoe on its own line")
        opening = _OPENING_NUMBER.match(cells[0]) if are_numbered and not schema.headings else None
        if opening and text[opening.end() :].strip():  # A number with nothing after it is a winner, or a mistake.
            yield line, [opening["number"], text[opening.end() :]]
        elif known_as_legend[text] and not (schema.headings and _could_end_a_shoe(text)):
            context.skip((line, cells), "a name or a legend")
        else:
            if len(text) < _SHORT_LINE:
                short_lines.append(_ShortLine(line, text))
            yield line, ["", text]


def _spells_a_few_results(text: str, winners: WinnerReader) -> bool:
    return len(text) < _SHORT_LINE and 1 < winners.count_in(text) <= _MAX_RESULTS_IN_A_NAME


def _could_end_a_shoe(text: str) -> bool:
    """Whether it could be the last few results under a heading, as "BPT" could and "Pepe" could not."""
    return text.isalpha() and not text.istitle()


def _lines_are_numbered(first_rows: list[Row], winners: WinnerReader) -> bool:
    """Whether a number that opens a line is the shoe's. That is in doubt only if winners have numeric codes."""
    openings = [_OPENING_NUMBER.match(" ".join(split_at_spaces(cells)[:2]) + " ") for _, cells in first_rows]
    numbers = [opening["number"] for opening in openings if opening]
    all_are_marked = all(opening and re.search("[:)：] ", opening[0]) for opening in openings)  # as in "1: " or "1) "
    if all_are_marked or not all(map(winners.count_in, numbers)):
        return True

    # Every opening number is also a winner's code. The lines are refused if anything suggests that they are numbered
    # all the same, and otherwise those numbers are winners.
    later_numbers = []
    for (_, cells), opening in zip(first_rows, openings, strict=True):
        if opening is None:
            return False
        rest = " ".join(cells)[opening.end() :]
        later_numbers.append(re.findall(r"\d+", rest[:_SHORT_LINE]))
    if not all(later_numbers):  # A number with none after it is a whole shoe.
        return False

    count_up = len(numbers) > 1 and all(int(before) < int(after) for before, after in pairwise(numbers))
    if count_up or all(map(_differs_in_length, numbers, later_numbers)):
        first_line, _ = first_rows[0]
        raise RecordError(
            first_line,
            f"the lines open with {', '.join(numbers[:3])}, which could be winners or the shoes' numbers",
            Message("Settle it with ", Argument("numbered", True), " or ", Argument("numbered", False)),
        )
    return False


def _differs_in_length(number: str, later_numbers: list[str]) -> bool:
    """Whether a line's first number stands out, as in "12,1,2,2" or "1 1221312", and unlike in "12 21 11"."""
    return len(number) < len(later_numbers[0]) or len(number) > max(map(len, later_numbers))


def _check_no_shoe_is_a_legend(shoes: Sequence[str], short_lines: Sequence[_ShortLine], winners: WinnerReader) -> None:
    """Refuses a line that only lists the winners, or spells a name, if the shoes around it are much longer."""
    longer_lengths = [len(shoe) for shoe in shoes if len(shoe) > 3]
    if not longer_lengths:
        return
    has_whole_shoes = max(longer_lengths) > _LONGEST_UNFINISHED_SHOE
    all_others_are_longer = len(longer_lengths) == len(shoes) - 1
    for line, text in short_lines:
        if not _spells_a_few_results(text, winners):
            continue
        raw_results = winners.results_in(text)
        results = as_bpt(raw_results)
        is_first_shoe = line == short_lines[0].line and results == shoes[0]
        if sorted(results) == ["B", "P", "T"]:
            is_doubtful = has_whole_shoes or (is_first_shoe and all_others_are_longer)
        else:
            is_like_a_title = results in ("BP", "PB") or "E" in raw_results  # as are "Banker,Player" and "PEPE"
            is_doubtful = is_first_shoe and has_whole_shoes and is_like_a_title
        if is_doubtful:
            raise RecordError(
                line,
                f"{shown(','.join(text.split()))} could be a legend, a name or a very short shoe",
                Message(
                    "Delete it or put a # in front, or if every line is a shoe's results and nothing else, say ",
                    Argument("numbered", False),
                ),
            )
