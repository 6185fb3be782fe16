"""Files with a header: which column is which."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

from .._game.coups import HANDS
from .._support.arguments import shown
from .coup_rows import aside, check_width, read_coups
from .free_form import results_of
from .records import Records
from .sheets import RecordError, Row
from .survey import Names, is_blank, skipped
from .words import Unreadable, Winners, label, plain

# Columns of our own files that the cards imply.
_DERIVED = {"natural", *(f"{hand}_{what}" for hand in HANDS for what in ("drew", "pair"))}


def read_headed(rows: Iterator[Row], names: Names, winners: Winners, notes: list[str]) -> Records:
    line, header = next(rows)
    roles = _roles(line, header, names)
    unknown = [i for i, name in enumerate(header) if i not in roles.values() and plain(name) not in {"", *_DERIVED}]
    listed = shown([header[index].strip() for index in unknown])
    has_cards = [any(role.startswith(hand) and not role.endswith("total") for role in roles) for hand in HANDS]
    if has_cards[0] != has_cards[1]:
        missing = f"{HANDS[has_cards[0]]}_cards"
        raise RecordError(
            line, f'only one hand\'s cards have a known column. Name the other, as in columns={{"{missing}": "…"}}'
        )
    if "winner" not in roles and not (has_cards[0] and ("winner" in names.given or not unknown)):
        example = header[(unknown or [-1])[-1]].strip()[:40]
        raise RecordError(
            line,
            f'no column among {shown(header)} is known as the winner. Name it, as in columns={{"winner": "{example}"}}',
        )
    if unknown:
        notes.append(f"these columns are not read: {listed}")

    head = list(islice((row for row in rows if not is_blank(row[1])), 2000))
    if not head:
        raise RecordError(line, "there are no coups below the header")
    if (
        "winner" in roles
        and not {"shoe", "coup"} <= roles.keys()
        and all(winners.count_in(_cell(row, roles["winner"])) != 1 for row in head[:3])
        and winners.count_in(_cell(head[0], roles["winner"]))
    ):
        return _a_shoe_a_row(chain(head, rows), header, roles, winners, notes)
    if not {"shoe", "coup"} & roles.keys() and "shoe" not in names.given:
        _check_no_shoes_among(unknown, line, header, head)
    return read_coups(chain(head, rows), header, roles, winners, notes)


def _cell(row: Row, index: int) -> str:
    return row[1][index] if index < len(row[1]) else ""


def _roles(line: int, header: list[str], names: Names) -> dict[str, int]:
    roles: dict[str, int] = {}
    for index, name in enumerate(header):
        if (role := names.role_of(name)) and roles.setdefault(role, index) != index:
            raise RecordError(
                line,
                f"both {shown(header[roles[role]])} and {shown(name)} could be the {role} column. "
                f'Choose one, as in columns={{"{role}": "{name.strip()[:40]}"}}, or rename the other',
            )
    for role, wanted in names.given.items():
        if wanted is not None and role not in roles:
            raise RecordError(
                line, f"columns names {shown(wanted)} as the {role} column, but the header is {shown(header)}"
            )
    return roles


def _check_no_shoes_among(unknown: list[int], line: int, header: list[str], head: list[Row]) -> None:
    """With no shoe column the file is one shoe. That would be a guess if an unknown column marks out stretches."""
    for index in unknown:
        values = [_cell(row, index) for row in head]
        changes = sum(before != after for before, after in pairwise(values))
        if 1 <= changes == len(set(values)) - 1 < len(values) / 2 and "" not in values:
            raise RecordError(
                line,
                f"no column is known as the shoe, but {shown(header[index])} could be. Say so with "
                f'columns={{"shoe": "{header[index].strip()[:40]}"}}, '
                f'or use columns={{"shoe": None}} if the file is one shoe',
            )


def _a_shoe_a_row(
    rows: Iterable[Row], header: list[str], roles: dict[str, int], winners: Winners, notes: list[str]
) -> Records:
    """If the results are the last column, they may run on into further cells."""
    records, place, width = Records([], [], notes=notes), roles["winner"], len(header)
    for row in rows:
        line, cells = row
        if is_blank(cells):
            continue
        if place < width - 1:
            check_width(row, width)
        if not winners.count_in(_cell(row, place)) and (what := aside(cells, header)):
            notes.append(skipped(row, what))
            continue
        records.results.append(results_of((line, [_cell(row, place), *cells[width:]]), winners, notes))
        if not records.results[-1]:
            raise RecordError(line, "the row has no results")
        try:
            records.shoes.append(label(_cell(row, roles["shoe"])) if "shoe" in roles else len(records))
        except Unreadable as error:
            raise RecordError(line, f'{error}. To leave that column out, use columns={{"shoe": None}}') from None
        if records.shoes[-1] == "":
            raise RecordError(line, 'the row has no shoe. Fill it in, or use columns={"shoe": None}')
    return records
