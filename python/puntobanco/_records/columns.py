"""Which column is which, by its name and by what it holds."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import median_low

from puntobanco._game.coups import HANDS
from puntobanco._support.arguments import shown

from .hints import FRAME_ROUTE, choice_among, hint, listed
from .rows import Column, Layout, Reading, RecordError, Row, WagerColumns, cell_at
from .wager_columns import find_wagers
from .words import NOT_THE_WINNER, SHEET_ERROR, WAGER_ROLES, Unreadable, Winners, floor_role_of, hand, plain, same_name

# Columns of our own files that the cards imply.
_DERIVED = {"", "natural", *(f"{hand}_{what}" for hand in HANDS for what in ("drew", "pair"))}
_MOST_LISTED = 30
_WORDY = re.compile(r"(?!#|[\d.,]+[eE]\+\d\d$).*[a-zA-Z]")  # with a letter, other than an exponent's
_IDENTIFIER = re.compile(rf"(?={_WORDY.pattern}).*\d")
_BETS_RESULT = re.compile(r"win|won|lose|loss|lost|push|w|l|ganada|perdida")


def layout_under(header: Row, sample: Sequence[Row], reading: Reading) -> Layout:
    """Gives out the roles, or refuses with the argument that would."""
    (line, names), count = header, reading.winners.count_in
    columns = [Column(place, name, []) for place, name in enumerate(names)]
    for _, cells in sample:
        for column, cell in zip(columns, cells, strict=False):
            if cell.strip():
                column.cells.append(cell)
    roles = _roles(line, columns, reading)
    counts = list(filter(None, map(count, columns[roles["winner"]].cells[:200]))) if "winner" in roles else []
    runs = median_low([*counts[:1], *counts] or [1]) > 1 and not {"shoe", "coup"} <= roles.keys()
    if runs:
        roles = {role: place for role, place in roles.items() if role in ("table", "shoe", "winner")}
    unused = [column for column in columns if column.place not in roles.values()]
    wagers = WagerColumns() if runs else find_wagers(unused, reading)
    if wagers.row_is_a_wager and "coup" not in roles:
        roles |= _named_coups(unused, reading)
    coups_are_named = "coup" in roles and columns[roles["coup"]].mostly(_IDENTIFIER.match) and wagers.row_is_a_wager

    taken = {*roles.values(), *(wagers.places if wagers.stakes else ())}
    unread = [column for column in unused if column.place not in taken]
    is_divided = "shoe" in roles or ("coup" in roles and not coups_are_named)
    if not (runs or is_divided or "shoe" in reading.names.given):
        coups = [cells for _, cells in sample if "winner" not in roles or count(cell_at(cells, roles["winner"]))]
        _check_none_is_the_shoe(line, unread, coups)
    _note_unread(unread, reading)
    each = "shoe" if runs else "wager" if "" in wagers.stakes.values() else "coup"
    return Layout(f"a {each} a row", names, roles, runs, wagers, coups_are_named)


def _named_coups(unused: list[Column], reading: Reading) -> dict[str, int]:
    """A column such as "Round ID" tells which wagers are on one coup, though it does not number the coups."""
    for column in unused:
        if reading.names.role_of(column.name) == "coup" and column.mostly(_IDENTIFIER.match):
            return {"coup": column.place}
    return {}


def _check_none_is_the_shoe(line: int, unread: list[Column], coups: list[list[str]]) -> None:
    """Refuses to take a file for one shoe if a column divides its coups into stretches."""
    candidates = []
    for column in unread:
        if len(column.cells) >= len(coups):
            marks = [mark for mark, _ in groupby(cell_at(cells, column.place) for cells in coups)]
            if 1 < len(marks) == len(set(marks)) < 1 + len(coups) / 2 and all(marks):
                candidates.append(column.name)
    if candidates:
        cause = f"no column is known as the shoe, but {listed(candidates, 'or')} could be"
        remedy = f"Say so with {hint(shoe=candidates[0])}, or use {hint(shoe=None)} if the file is one shoe"
        raise RecordError(line, f"{cause}. {remedy}")


def _note_unread(unread: list[Column], reading: Reading) -> None:
    names = [
        shown(column.name.strip())
        for column in unread
        if plain(column.name) not in _DERIVED or column.mostly(reading.winners.count_in)
    ]
    if names:
        more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
        reading.notes.append(f"these columns are not read: [{', '.join(names[:_MOST_LISTED])}]{more}")


def _roles(line: int, columns: list[Column], reading: Reading) -> dict[str, int]:
    """The places of the columns that tell of the coup."""
    names = [column.name for column in columns]
    for role, name in reading.names.wanted:
        if not any(same_name(name, other) and reading.names.role_of(other) == role for other in names):
            cause = f"columns names {shown(name)} as the {role} column"
            raise RecordError(line, f"{cause}, but the header has {listed(names)}")

    named: dict[str, list[Column]] = defaultdict(list)
    for column in columns:
        role = _role_of(column, reading)
        if role not in WAGER_ROLES:
            named[role].append(column)
    unknown = named.pop("", [])
    for role in named.keys() - {"table", "shoe"}:
        named[role] = _innermost(named[role], reading)
    _settle_hands(line, named, unknown)
    _settle_winner(line, named, unknown, names, reading)
    if "table" in named and all(named["table"][0].tells_the_same(other) for other in named["table"]):
        del named["table"][1:]
    for role, candidates in named.items():
        if len(candidates) > 1:
            likeliest = _likeliest_winner(candidates, reading.winners) if role == "winner" else candidates[-1]
            raise RecordError(line, choice_among(role, [column.name for column in candidates], likeliest.name))
    return {role: column.place for role, (column,) in named.items()}


def _innermost(candidates: list[Column], reading: Reading) -> list[Column]:
    """In JSON, a coup's own field comes before one of an object that holds the whole list of coups."""

    def depth(column: Column) -> int:
        return max((len(path) for path in reading.list_paths if column.name.startswith(path)), default=0)

    deepest = max(map(depth, candidates))
    return [column for column in candidates if depth(column) == deepest]


def _has_cards(side: str, named: dict[str, list[Column]]) -> bool:
    return any(f"{side}_{part}" in named for part in ("cards", "1", "2", "3"))


def _settle_hands(line: int, named: dict[str, list[Column]], unknown: list[Column]) -> None:
    """Columns called just "player" and "banker" are the cards, if they hold hands and no others do."""
    bare = {side: named.pop(side, []) for side in HANDS}
    known = [side for side in HANDS if _has_cards(side, named)]
    if len(known) == 1:
        (other,) = set(HANDS) - set(known)
        candidates = [column.name for column in bare[other] + unknown if column.mostly(_is_a_hand)]
        remedy = f"Name the other, as in {hint(**{f'{other}_cards': (candidates or ['…'])[0]})}"
        if len(candidates) > 1:
            remedy += f". It could be {listed(candidates, 'or')}"
        raise RecordError(line, f"only one hand's cards have a known column. {remedy}")
    coups = max((len(column.cells) for column in named.get("winner", ())), default=0)
    if not known and all(found and len(found[0].cells) >= coups for found in bare.values()):
        named |= {f"{side}_cards": found for side, found in bare.items()}


def _settle_winner(
    line: int, named: dict[str, list[Column]], unknown: list[Column], names: list[str], reading: Reading
) -> None:
    """Finds the column of winners by what it holds, where the names leave that open."""
    winners, is_given = reading.winners, "winner" in reading.names.given
    holding = [column for column in unknown if _as_winners(column, winners)]
    could = [column for column in holding if not NOT_THE_WINNER.search(plain(column.name))]
    sure = [column for column in named.get("winner", ()) if column.mostly(winners.count_in)]
    found = sure or [column for column in holding if _as_winners(column, winners) > 1]
    is_clear = len(found) == 1 and (sure or found[0] in could)
    if is_clear and not is_given and found != named.get("winner"):
        reading.notes.append(f"{shown(found[0].name)} is read as the winner, being the one column of winners")
        named["winner"] = found

    for column in named.get("winner", ()):
        if column.mostly(lambda cell: _BETS_RESULT.fullmatch(plain(cell)) and not winners.count_in(cell)):
            cause = f"{shown(column.name)} has cells such as {shown(column.cells[0])}"
            cause += ", which say how a bet did and not which hand won"
            if _has_cards("player", named) or all(f"{side}_total" in named for side in HANDS):
                raise RecordError(line, f"{cause}. Leave it out with {hint(winner=None)}")
            remedy = f"Work out each coup's winner from the bet and its result: {FRAME_ROUTE}"
            could = [column for column in could if _as_winners(column, winners) > 1]
            if could:
                remedy = f"Name the column of winners, which could be {listed([c.name for c in could], 'or')}, as in "
                remedy += hint(winner=_likeliest_winner(could, winners).name)
            raise RecordError(line, f"{cause}. {remedy}")

    is_implied = _has_cards("player", named) or all(f"{side}_total" in named for side in HANDS)
    if "winner" not in named and ((could and not is_given) or not is_implied):
        remedy = f"Name it, as in {hint(winner=_likeliest_winner(could, winners).name if could else '…')}"
        if holding:
            remedy += f". By what they hold, it could be {listed([column.name for column in holding], 'or')}"
        if is_implied:
            remedy += f". Or use {hint(winner=None)} to take the winners from the hands"
        raise RecordError(line, f"no column among {shown(names)} is known as the winner. {remedy}")


def _likeliest_winner(candidates: list[Column], winners: Winners) -> Column:
    """For an example in a hint. A field of the coup itself comes before one that is nested in it."""
    return max(candidates, key=lambda column: (_as_winners(column, winners), -column.name.count("."), column.place))


def _as_winners(column: Column, winners: Winners) -> int:
    """3 if it has a winner a row, 2 if several, 1 if it could have either or their codes; or else 0."""
    changes = sum(before != after for before, after in pairwise(column.cells))
    if column.mostly(winners.count_in):
        if not changes and len(column.cells) > 1:  # a table may be named B
            return int(len(column.cells) < 9)
        return 3 if column.mostly(lambda cell: winners.count_in(cell) == 1) else 2
    codes = set(map(plain, column.cells))
    return 0 < len(codes) <= 3 and codes <= {"-1", "0", "1", "2", "3"} and 4 * changes >= len(column.cells) - 1


def _role_of(column: Column, reading: Reading) -> str:
    """A "game" may hold an identifier, and a "player hand" its total. A bare "player" that holds hands is a side."""
    given, cells = reading.names.given, column.cells
    if (role := reading.names.role_of(column.name) or "") in given:
        return role
    if not role and "table" not in given and cells and floor_role_of(column.name) == "table":
        return "table"
    if role == "coup" and len({*cells}) in (1, len(cells)) and column.mostly(_WORDY.match):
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
