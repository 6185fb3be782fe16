"""The usual names of columns, in English, Spanish and Chinese, and the role that each name gives its column.

Names are matched in plain text with everything but letters and digits left out, so "Shoe No." is "shoeno".
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from puntobanco._support.arguments import one_of, shown
from puntobanco._support.errors import BadTypeError

from .text import CellCache, plain

WAGER_ROLES = ("bet", "stake", "bettor", "paid")
SHOE_WORDS = "shoe|sabot|zapato|zapata|靴|牌靴"
NUMBER_WORDS = "id|no|n|nr|num|number|numero|index|[号號数數]"
# A column with such a name may hold winners, but not those of its own coups.
NOT_THE_WINNER = re.compile(
    r"bet|wager|apuesta|^(?!win).*side|pick|choice|guess|pred|prev|last|pattern|pair|注|[预預][测測]"
    r"|forecast|signal|suggest|recommend|expected|next.*move|pronostic|推[荐薦]"
)

_COUP_WORDS = "coup|hand|round|game|jugada|mano|ronda|golpe|partida|局|手"
_HAND_WORDS = {"player": "player|punto|jugador|[闲閒閑]家?", "banker": "banker|bank|banca|banco|[庄莊]家?"}
_TABLE_WORDS = "(?:game|gaming|pit)?table|tbl|mesa|[桌台臺檯]子?"
_BETTOR_WORDS = (
    "bettor|patron|customer|client|guest|member|user|account|gambler|punter|cliente|apostador|socio|usuario"
    "|客[户戶人]|[会會][员員]|玩家|用[户戶]"
)
_LABEL_WORDS = f"{NUMBER_WORDS}|name|code|ref|nombre|codigo|[编編][号號]|名[称稱]?"
_LONGEST_NAME = 200  # Only the end of a longer name is looked at.


def _in_either_order(nouns: str, qualifiers: str) -> str:
    """A pattern for both "shoe number" and "número de sabot"."""
    return f"(?:{nouns})s?(?:{qualifiers})|(?:{qualifiers})(?:de|del|dela)?(?:{nouns})"


def _names_by_coup_role() -> dict[str, str]:
    """A pattern for the names of each column that tells of a coup."""
    names = {
        "shoe": f"{SHOE_WORDS}|{_in_either_order(SHOE_WORDS, NUMBER_WORDS)}",
        "coup": f"{_COUP_WORDS}|{_in_either_order(_COUP_WORDS, NUMBER_WORDS)}",
        "winner": "winner|winning(?:hand|side)|results?|outcome|ganador|gana|resultados?|[结結]果|[赢贏]家|[胜勝]方",
    }
    for hand, words in _HAND_WORDS.items():
        initial = hand[0]
        holder = f"(?:{words})(?:hand)?"
        names[f"{hand}_cards"] = _in_either_order(holder, "cards|hand|cartas|mano|牌") + f"|{initial}(?:cards|hand)"
        names[f"{hand}_total"] = _in_either_order(holder, "total|score|points|value|puntos|[点點][数數]?")
        one_card = f"{initial}(?:c|card)?|{words}|{_in_either_order(words, 'card|carta')}"
        for position in "123":
            names[f"{hand}_{position}"] = f"(?:{one_card}){position}"
    return names


def _one_pattern(names_by_role: Mapping[str, str]) -> re.Pattern[str]:
    """A pattern for all the names, in which the group that matches is called after the role."""
    return re.compile("|".join(f"(?P<{role}>{names})" for role, names in names_by_role.items()))


_NAMES_BY_COUP_ROLE = _names_by_coup_role()
# These roles are those of a casino's own export. They are kept apart because a title such as "Table,3" has the same
# words, so they are no sign that a row is the header.
_NAMES_BY_CASINO_ROLE = {
    "table": f"{_TABLE_WORDS}|{_in_either_order(_TABLE_WORDS, _LABEL_WORDS)}",
    "bettor": (
        f"{_BETTOR_WORDS}|{_in_either_order(_BETTOR_WORDS, _LABEL_WORDS)}"
        f"|{_in_either_order('player|jugador', 'id|name|account|nombre')}"
    ),
    # "Payout" and "Win" are left out, since they often include the stake.
    "paid": (
        "paid|(?:player|patron|net)?(?:win(?:or)?loss|winlose|wonlost|profit(?:and)?loss)"
        "(?:amount|amt|usd|eur|gbp|hkd)?|net(?:win|result|profit)?|profit|pnl|pl|wl"
        "|ganancia(?:neta|perdida)?|neto|[输輸][赢贏](?:金[额額])?|盈[亏虧]"
    ),
}
_COUP_ROLE = _one_pattern(_NAMES_BY_COUP_ROLE)
_CASINO_ROLE = _one_pattern(_NAMES_BY_CASINO_ROLE)
_ALL_ROLES = [*_NAMES_BY_COUP_ROLE, "table", *WAGER_ROLES]


def usual_coup_role(name: str) -> str | None:
    """The role that a column of this name usually has, among those that tell of a coup."""
    steps = _steps_of_path(name)
    role = _role_at_end_of_path(steps, _COUP_ROLE)
    is_inside_something_else = len(steps) > 1 and NOT_THE_WINNER.search(steps[-2])  # as is "prediction.winner"
    return None if is_inside_something_else else role


def usual_casino_role(name: str) -> str | None:
    """The role "table", "bettor" or "paid", if this name is usual for it. A unit in brackets is ignored."""
    role = _role_at_end_of_path(_steps_of_path(name), _CASINO_ROLE)
    if role is not None:
        return role
    without_unit = re.sub(r"\([^()]*\)\s*$", "", name[-_LONGEST_NAME:])
    return _role_at_end_of_path(_steps_of_path(without_unit), _CASINO_ROLE)


def _steps_of_path(name: str) -> list[str]:
    """A column of JSON is named by a path, such as "data.rounds.winner". Any other name is a path of one step."""
    return [re.sub(r"[\W_]", "", step) for step in plain(name[-_LONGEST_NAME:]).split(".")]


def _role_at_end_of_path(steps: list[str], roles: re.Pattern[str]) -> str | None:
    """The role of the longest end of the path that is a usual name, as "player.cards" is in "round.player.cards"."""
    for start in range(len(steps)):
        found = roles.fullmatch("".join(steps[start:]))
        if found:
            return found.lastgroup
    return None


def whole_hand_role(role: str) -> str:
    """The role "player_cards" for a single card's role such as "player_1". Any other role is unchanged."""
    return re.sub(r"\d", "cards", role)


def same_name(one: str, other: str) -> bool:
    """Whether two names differ only in case, accents and spacing."""
    return plain(one).split() == plain(other).split()


class NamedColumn(NamedTuple):
    """A column that the user named for a role."""

    role: str
    name: str


class ColumnNames:
    """Gives a column its role by its name: first by the argument `columns` of `read`, and then by the usual names."""

    def __init__(self, columns: object) -> None:
        if columns is not None and not isinstance(columns, Mapping):
            raise BadTypeError(
                f'columns must be a dict such as {{"winner": "Res."}}, not {shown(columns)}', argument="columns"
            )
        # The name that the user gave for each role, or None to leave the role out. For several stakes it is the first.
        self.given: dict[str, str | None] = {}
        self.named_columns: list[NamedColumn] = []
        self.stakes_are_listed = False  # whether "stake" was given a list, of a column for each bet
        for role, named in (columns or {}).items():
            self._add(role, named)
        self._roles = CellCache(self._find_role)

    def role_of(self, name: str) -> str | None:
        """The role of a column of this name. Casinos' roles and those of wagers come only from the user."""
        return self._roles[name]

    def _add(self, role: str, named: object) -> None:
        one_of("each key of columns", role, _ALL_ROLES)
        if role == "stake" and isinstance(named, list | tuple):
            names = list(named)
            self.stakes_are_listed = True
        else:
            names = [] if named is None else [named]
        if not all(isinstance(name, str) for name in names):
            raise BadTypeError(
                f"columns must map each role to a column's name or None, not {shown(named)}",
                argument="columns",
                remedy="Only stake takes a list of names",
            )
        self.given[role] = names[0] if names else None
        self.named_columns += [NamedColumn(role, name) for name in names]

    def _find_role(self, name: str) -> str | None:
        for column in self.named_columns:
            if same_name(column.name, name):
                return column.role
        role = usual_coup_role(name)
        # A role that the user has settled goes to no other column. Settling "player_cards" settles "player_1" too.
        if role is None or role in self.given or whole_hand_role(role) in self.given:
            return None
        return role
