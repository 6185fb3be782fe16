"""Which column is which, by its name and by what it holds."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise

from .._game.coups import HANDS
from .._support.arguments import shown
from .rows import Layout, Reading, RecordError, Row
from .wagers import find_wagers
from .words import NOT_THE_WINNER, SHEET_ERROR, Unreadable, hand, plain

# Columns of our own files that the cards imply.
_DERIVED = {"", "natural", *(f"{hand}_{what}" for hand in HANDS for what in ("drew", "pair"))}
_MOST_LISTED = 30


class Header:
    """Gives out the roles, or refuses with the argument that would."""

    def __init__(self, header: Row, sample: Sequence[Row], reading: Reading) -> None:
        (self._line, self.names), self._reading, self._count = header, reading, reading.winners.count_in
        self._held: list[list[str]] = [[] for _ in self.names]
        for _, cells in sample:
            for column, cell in zip(self._held, cells, strict=False):
                if cell.strip():
                    column.append(cell)

        self.wagers: dict[int, tuple[str, str]] = {}
        self.roles = self._named()
        has_cards = self._find_cards()
        if "winner" not in self.roles:
            self._ask_for_the_winner(has_cards)
        winners = list(filter(self._count, self._held[self.roles["winner"]])) if "winner" in self.roles else []
        runs = _mostly(lambda cell: self._count(cell) > 1, winners[:1] + winners)  # the first has a casting vote
        self.whole_shoes = runs and not {"shoe", "coup"} <= {*self.roles}
        if self.whole_shoes:
            self.roles = {role: index for role, index in self.roles.items() if role in ("shoe", "winner")}
        else:
            chosen: dict[str, int] = {role: self.roles.pop(role) for role in ("bet", "stake") if role in self.roles}
            used = {*self.roles.values(), *chosen.values()}
            unused = {index: cells for index, cells in enumerate(self._held) if index not in used}
            self.wagers = find_wagers(self.names, unused, len(sample), chosen, reading)
            if not {"shoe", "coup"} & self.roles.keys() and "shoe" not in reading.names.given:
                self._ask_for_the_shoe(len(sample))
        if unread := [shown(name.strip()) for name, _ in self._unused() if plain(name) not in _DERIVED]:
            more = f" and {len(unread) - _MOST_LISTED:,} more" * (len(unread) > _MOST_LISTED)
            reading.notes.append(f"these columns are not read: [{', '.join(unread[:_MOST_LISTED])}]{more}")

    def layout(self) -> Layout:
        by = "shoe" if self.whole_shoes else "wager" if ("bet", "") in self.wagers.values() else "coup"
        return Layout(f"a {by} a row", self.names, self.roles, self.whole_shoes, self.wagers)

    def _unused(self) -> list[tuple[str, list[str]]]:
        used = {*self.roles.values(), *self.wagers}
        return [column for index, column in enumerate(zip(self.names, self._held, strict=True)) if index not in used]

    def _named(self) -> dict[str, int]:
        """If no column that is named as the winner's holds winners, and exactly one other does, it is that one."""
        names, held, given = self.names, self._held, self._reading.names.given
        named: dict[str, list[int]] = defaultdict(list)
        for index, role in enumerate(map(self._reading.names.role_of, names)):
            named[role if role and role in given else _by_content(role or "", held[index])].append(index)
        unknown = named.pop("", [])
        sure = [index for index in named.get("winner", ()) if _mostly(self._count, held[index])]
        found = sure or [index for index in unknown if _mostly(self._count, held[index]) and _varies(held[index])]
        if (
            "winner" not in given
            and len(found) == 1
            and found != named.get("winner")
            and (sure or _may_win(names[found[0]]))
        ):
            self._reading.notes.append(
                f"{shown(names[found[0]])} is read as the winner, being the one column of winners"
            )
            named["winner"] = found
        for role, (first, *others) in named.items():
            if others:
                choice = names[max(first, *others, key=lambda index: (self._as_winners(held[index]), index))]
                remedy = (
                    "Rename one"
                    if names[first] == names[others[0]] or len(others) > 2
                    else f"Choose one, as in {_hint(role, choice)}"
                )
                both = f"both {shown(names[first])} and {shown(names[others[0]])}"
                raise RecordError(self._line, f"{both} could be the {role} column. {remedy}")
        for role, name in given.items():
            if name is not None and role not in named:
                cause = f"columns names {shown(name)} as the {role} column"
                raise RecordError(self._line, f"{cause}, but the header is {shown(names)}")
        return {role: index for role, (index,) in named.items()}

    def _find_cards(self) -> bool:
        """Columns named only "player" and "banker" are the cards, if that is what they hold."""
        known = [any(f"{side}_{what}" in self.roles for what in ("cards", "1", "2", "3")) for side in HANDS]
        if known[0] != known[1]:
            other = _hint(f"{HANDS[known[0]]}_cards", "…")
            raise RecordError(self._line, f"only one hand's cards have a known column. Name the other, as in {other}")
        bare = {
            role: index
            for index, name in enumerate(self.names)
            if self._held[index]
            and (role := self._reading.names.role_of(f"{name} cards")) in ("player_cards", "banker_cards")
            and role not in self._reading.names.given
            and _mostly(_is_a_hand, self._held[index])
        }
        if len(bare) == 2 and not known[0]:
            self.roles |= bare
        return known[0] or len(bare) == 2

    def _ask_for_the_winner(self, has_cards: bool) -> None:
        """The cards will do, unless some column could be the winner's."""
        odds = {name: self._as_winners(cells) for name, cells in self._unused() if _may_win(name)}
        could = any(odds.values()) and "winner" not in self._reading.names.given
        if could or not has_cards:
            hint = _hint("winner", max(reversed(odds), key=odds.__getitem__) if could else "…")
            raise RecordError(
                self._line, f"no column among {shown(self.names)} is known as the winner. Name it, as in {hint}"
            )

    def _ask_for_the_shoe(self, rows: int) -> None:
        """With no shoe column the file is one shoe. That would be a guess if a column marks out stretches."""
        for name, cells in self._unused():
            if len(cells) == rows and 1 <= _changes(cells) == len(set(cells)) - 1 < rows / 2:
                remedy = f'Say so with {_hint("shoe", name)}, or use columns={{"shoe": None}} if the file is one shoe'
                raise RecordError(self._line, f"no column is known as the shoe, but {shown(name)} could be. {remedy}")

    def _as_winners(self, cells: list[str]) -> int:
        """How like the winner's a column is: 3 for a winner a row, 2 for several, 1 for what could be codes, or 0."""
        if _mostly(self._count, cells):
            return 2 + _mostly(lambda cell: self._count(cell) == 1, cells) if _varies(cells) or len(cells) < 9 else 0
        codes = set(map(plain, cells))
        return 0 < len(codes) <= 3 and codes <= {"-1", "0", "1", "2", "3"} and 4 * _changes(cells) >= len(cells) - 1


def _by_content(role: str, cells: list[str]) -> str:
    """A "game" may hold an identifier or the game's name, and a "player hand" its total."""
    if role == "coup" and len(set(cells)) in (1, len(cells)) and _mostly(re.compile(r"(?!#).*[a-zA-Z]").match, cells):
        return role if any(re.fullmatch(SHEET_ERROR, plain(cell)) for cell in cells) else ""
    if role.endswith("cards") and len(cells) > 1 and all(re.fullmatch(r"\s*\d\s*", cell) for cell in cells):
        return role.replace("cards", "total")
    return role


def _is_a_hand(cell: str) -> bool:
    try:
        return len(hand(cell[:200])) > 1
    except Unreadable:
        return False


def _mostly(test: Callable[[str], object], cells: list[str]) -> bool:
    return 2 * sum(1 for cell in cells[:200] if test(cell)) > len(cells[:200])


def _varies(cells: list[str]) -> bool:
    return len(cells) == 1 or len(set(cells)) > 1


def _changes(cells: list[str]) -> int:
    return sum(before != after for before, after in pairwise(cells))


def _may_win(name: str) -> bool:
    return not NOT_THE_WINNER.search(plain(name))


def _hint(role: str, name: str) -> str:
    return f'columns={{"{role}": "{" ".join(name.split())[:200]}"}}'
