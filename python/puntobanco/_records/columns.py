"""Which column is which, by its name and by what it holds."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from statistics import median_low
from typing import NamedTuple

from .._game.coups import HANDS
from .._support.arguments import shown
from .rows import Layout, Reading, RecordError, Row, cell_at
from .wagers import find_wagers
from .words import NOT_THE_WINNER, SHEET_ERROR, Unreadable, Winners, hand, plain

# Columns of our own files that the cards imply.
_DERIVED = {"", "natural", *(f"{hand}_{what}" for hand in HANDS for what in ("drew", "pair"))}
_MOST_LISTED = 30


class _Column(NamedTuple):
    place: int
    name: str
    cells: list[str]  # those of the sample that are not blank

    def mostly(self, test: Callable[[str], object]) -> bool:
        return 2 * sum(1 for cell in self.cells[:200] if test(cell)) > len(self.cells[:200])

    def changes(self) -> int:
        return sum(before != after for before, after in pairwise(self.cells))

    def as_winners(self, winners: Winners) -> int:
        """3 if it has a winner a row, 2 if several, 1 if it could have either or their codes; or else 0."""
        if self.mostly(winners.count_in):
            varies = self.changes() or len(self.cells) == 1  # a table may be named B
            return 2 + self.mostly(lambda cell: winners.count_in(cell) == 1) if varies else int(len(self.cells) < 9)
        codes = set(map(plain, self.cells))
        return 0 < len(codes) <= 3 and codes <= {"-1", "0", "1", "2", "3"} and 4 * self.changes() >= len(self.cells) - 1


def layout_under(header: Row, sample: Sequence[Row], reading: Reading) -> Layout:
    """Gives out the roles, or refuses with the argument that would."""
    (line, names), count = header, reading.winners.count_in
    columns = [_Column(place, name, []) for place, name in enumerate(names)]
    for _, cells in sample:
        for column, cell in zip(columns, cells, strict=False):
            if cell.strip():
                column.cells.append(cell)
    roles = _roles(line, columns, reading)
    counts = list(filter(None, map(count, columns[roles["winner"]].cells[:200]))) if "winner" in roles else []
    runs = median_low([*counts[:1], *counts] or [1]) > 1 and not {"shoe", "coup"} <= roles.keys()
    roles = {role: place for role, place in roles.items() if not runs or role in ("shoe", "winner")}
    unused = {column.place: column.cells for column in columns if column.place not in roles.values()}
    chosen: dict[str, int] = {role: roles.pop(role) for role in ("bet", "stake") if role in roles}
    wagers = {} if runs else find_wagers(names, unused, len(sample), chosen, reading)
    unread = [columns[place] for place in unused if place not in wagers]
    if not (runs or {"shoe", "coup"} & roles.keys() or "shoe" in reading.names.given):
        coups = [cells for _, cells in sample if "winner" not in roles or count(cell_at(cells, roles["winner"]))]
        for column in (column for column in unread if len(column.cells) >= len(coups)):
            marks = [mark for mark, _ in groupby(cell_at(cells, column.place) for cells in coups)]
            if 1 < len(marks) == len({*marks}) < 1 + len(coups) / 2 and all(marks):  # it marks out stretches
                cause = f"no column is known as the shoe, but {shown(column.name)} could be"
                remedy = 'or use columns={"shoe": None} if the file is one shoe'
                raise RecordError(line, f"{cause}. Say so with {_hint('shoe', column.name)}, {remedy}")
    unread = [column for column in unread if plain(column.name) not in _DERIVED or column.mostly(count)]
    if listed := [shown(column.name.strip()) for column in unread]:
        more = f" and {len(listed) - _MOST_LISTED:,} more" * (len(listed) > _MOST_LISTED)
        reading.notes.append(f"these columns are not read: [{', '.join(listed[:_MOST_LISTED])}]{more}")
    each = "shoe" if runs else "wager" if ("bet", "") in wagers.values() else "coup"
    return Layout(f"a {each} a row", names, roles, runs, wagers)


def _roles(line: int, columns: list[_Column], reading: Reading) -> dict[str, int]:
    given, names = reading.names.given, [column.name for column in columns]
    named: dict[str, list[_Column]] = defaultdict(list)
    for column in columns:
        named[_role_of(column, reading)].append(column)
    unknown, bare = named.pop("", []), {side: named.pop(side, []) for side in HANDS}
    known = [any(f"{side}_{what}" in named for what in ("cards", "1", "2", "3")) for side in HANDS]
    if known[0] != known[1]:
        other = _hint(f"{HANDS[known[0]]}_cards", "…")
        raise RecordError(line, f"only one hand's cards have a known column. Name the other, as in {other}")
    coups = max((len(column.cells) for column in named.get("winner", ())), default=0)
    if not known[0] and all(found and len(found[0].cells) >= coups for found in bare.values()):
        named |= {f"{side}_cards": found for side, found in bare.items()}
    for role, name in given.items():
        if name is not None and role not in named:
            cause = f"columns names {shown(name)} as the {role} column"
            raise RecordError(line, f"{cause}, but the header is {shown(names)}")

    odds = {column.place: column.as_winners(reading.winners) for column in [*unknown, *named.get("winner", ())]}
    could = [column for column in unknown if odds[column.place] and not NOT_THE_WINNER.search(plain(column.name))]
    sure = [column for column in named.get("winner", ()) if column.mostly(reading.winners.count_in)]
    found = sure or [column for column in unknown if odds[column.place] > 1]
    is_clear = len(found) == 1 and (sure or found[0] in could)
    if is_clear and "winner" not in given and found != named.get("winner"):
        reading.notes.append(f"{shown(found[0].name)} is read as the winner, being the one column of winners")
        named["winner"] = found

    def likeliest(among: list[_Column]) -> str:
        return max(among, key=lambda column: (odds.get(column.place, 0), column.place)).name if among else "…"

    if "winner" not in named and ((could and "winner" not in given) or not (known[0] or "player_cards" in named)):
        remedy = f"Name it, as in {_hint('winner', likeliest(could))}"
        raise RecordError(line, f"no column among {shown(names)} is known as the winner. {remedy}")
    for role, (one, *others) in named.items():
        if others:
            choice = f"Choose one, as in {_hint(role, likeliest([one, *others]))}"
            both = f"both {shown(one.name)} and {shown(others[0].name)} could be the {role} column"
            raise RecordError(line, f"{both}. {'Rename one' if one.name == others[0].name else choice}")
    return {role: column.place for role, (column,) in named.items()}


def _role_of(column: _Column, reading: Reading) -> str:
    """A "game" may hold an identifier, and a "player hand" its total. A bare "player" that holds hands is a side."""
    given, cells = reading.names.given, column.cells
    if (role := reading.names.role_of(column.name) or "") in given:
        return role
    if role == "coup" and len({*cells}) in (1, len(cells)) and column.mostly(re.compile(r"(?!#).*[a-zA-Z]").match):
        return role if any(re.fullmatch(SHEET_ERROR, plain(cell)) for cell in cells) else ""
    if role.endswith("cards") and len(cells) > 1 and all(re.fullmatch(r"\s*\d\s*", cell) for cell in cells):
        return role.replace("cards", "total")
    cards = (not role and cells and reading.names.role_of(f"{column.name} cards")) or ""
    return cards.removesuffix("_cards") if cards and cards not in given and column.mostly(_is_a_hand) else role


def _is_a_hand(cell: str) -> bool:
    try:
        return len(hand(cell[:200])) > 1
    except Unreadable:
        return False


def _hint(role: str, name: str) -> str:
    return f'columns={{"{role}": "{" ".join(name.split())[:200]}"}}'
