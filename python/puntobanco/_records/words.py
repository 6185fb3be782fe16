"""The words of a shoe history: winners, cards, and the names of columns."""

import json
import re
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import suppress
from decimal import Decimal
from typing import TypeVar

from puntobanco._game.cards import CODE_OF, SOME_TEN
from puntobanco._support.arguments import one_of, shown
from puntobanco._support.errors import BadTypeError, BadValueError

_T = TypeVar("_T")
_ACCENT_OR_UNSEEN = re.compile(r"[\xad\u0300-\u036f\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
_MISSING = r"none|null|nil|nan|n/a|n\.a|na"  # as Python, SQL, R and people write it
_NOTHING = re.compile(rf"[-–—_]*|\.|\\n|<na>|n\.a\.|{_MISSING}")
_SCIENTIFIC = re.compile(r"\d(?:[.,](\d{1,20}))?e\+(\d\d)")
OBJECT = "#OBJECT!"  # stands for a nested object that has no form as text
SHEET_ERROR = r"#(?:n/[ad]|[¡¿]?\w+(?:/0)?[!?])"  # such as #REF!


class Unreadable(BadValueError):
    """Why a cell cannot be read. Whoever catches it adds the file and the line."""


def plain(text: str) -> str:
    """In lower case, without accents or full-width forms, and trimmed."""
    if not text.isascii():
        text = _ACCENT_OR_UNSEEN.sub("", unicodedata.normalize("NFKD", text))
    return text.casefold().strip().strip("\"'").strip()


def is_missing(cell: str) -> bool:
    """Whether it is blank, or a usual spelling of a missing value."""
    return bool(_NOTHING.fullmatch(plain(cell[:80])))


class Memo(dict[str, _T]):
    """Reads each distinct cell once."""

    def __init__(self, read: Callable[[str], _T]) -> None:
        self._read = read

    def __missing__(self, cell: str) -> _T:
        value = self._read(cell)
        if len(cell) < 60:
            self[cell] = value
        return value


# Until `ours` has seen the file's alphabet, the initials E and J stay apart, and Spanish words are in lower case.
_WINNERS = {
    word: letter
    for letter, words in {
        "B": "b banker bank banca banco banquero 庄 莊 庄家 莊家",
        "P": "p player punto 闲 閒 閑 闲家 閒家 閑家",
        "T": "t tie draw 和 和局",
    }.items()
    for word in words.split()
} | {"e": "E", "empate": "t", "egalite": "t", "j": "J", "jugador": "p"}
_PHRASES = "{} win,{} wins,{} won,gana {},{}_win,{}_wins,{}赢,{}贏,{}胜,{}勝,{} game"
_WINNERS |= {phrase.format(word): letter for word, letter in _WINNERS.items() for phrase in _PHRASES.split(",")}
_WINNERS |= {f"{side}{wins}": _WINNERS[side] for side in ("banker", "player") for wins in ("win", "wins")}
_WINNERS |= {
    f"{opening} {word}": "T" for opening in ("it's a", "it’s a", "its a", "it is a") for word in ("tie", "draw")
}
_AS_OURS = str.maketrans("EtJp", "TTPP")
_BETWEEN_WINNERS = ",;|/、。:>[]'\".!¡\t-"


def foreign_to(sample: str) -> str:
    """The initials that these results rule out: a file writes ties as T or E, and the player as P or J."""
    ties = "E" if "T" in sample else "T" if "E" in sample else ""
    return ties + ("J" if "P" in sample else "P" if "J" in sample else "")


def ours(results: str, foreign: str = "") -> str:
    """As B, P and T."""
    for letter in foreign:
        if letter in results:
            usual, other = ("T", "E") if letter in "TE" else ("P", "J")
            remedy = f'If they mean the same, say winners={{"{other}": "{usual}"}}'
            raise Unreadable(f"{letter} is not a winner in a file that has both {usual} and {other}. {remedy}")
    return results.translate(_AS_OURS)


class _NoWinner(Exception):
    """A word of a cell is no winner. `stray` is its first character that is no initial."""

    def __init__(self, word: str, stray: str | None) -> None:
        self.word, self.stray = word, stray

    def explained(self, cell: str) -> str:
        """It quotes a short cell whole. In a long one, such as a shoe, it points to the slip."""
        word = self.word
        if word.removeprefix("-").isdigit():
            within = "" if plain(cell) == word else f" in {shown(cell)}"
            return (
                f"{shown(word)}{within} is a numeric winner code, and tools disagree on those. Say what each means, "
                'as in winners={"1": "B", "2": "P", "3": "T"}'
            )
        if self.stray and len(word) > 12:
            code, subject = self.stray, f"{self.stray!r} in {shown(cell)}"
        elif len(cell) > 60 or re.search("[,;|]", cell):
            code, subject = word, f"{shown(word)} in {shown(cell)}"
        else:
            code, subject = cell, shown(cell)
        remedy = f'say which, as in winners={{{json.dumps(code, ensure_ascii=False)}: "B"}}'
        if not word.isascii():
            remedy += ", or name the file's encoding="
        return f"{subject} is not a winner. If it is one, {remedy}"


class Winners:
    """Reads a cell as any number of winners: words or initials, with or without anything between initials."""

    def __init__(self, given: object) -> None:
        if given is not None and not isinstance(given, Mapping):
            raise BadTypeError(f'winners must be a dict such as {{"1": "B", "2": "P", "3": "T"}}, not {shown(given)}')
        self._words, self.given = dict(_WINNERS), bool(given)
        for code, meaning in (given or {}).items():
            is_a_winner = isinstance(meaning, str) and plain(meaning) in _WINNERS
            if not (is_a_winner or meaning is None) or not plain(str(code)):
                raise BadValueError(
                    f'winners must map each code to "B", "P" or "T", or to None if it is a mark that is no coup, '
                    f"not {shown(code)} to {shown(meaning)}"
                )
            self._words[plain(str(code))] = "" if meaning is None else ours(_WINNERS[plain(meaning)])
        self._initials = {ord(word): letter for word, letter in self._words.items() if len(word) == 1}
        marks = re.escape("".join(mark for mark in _BETWEEN_WINNERS if mark not in self._words))
        # A minus sign and a decimal point belong to their number, or the code -1 would read as 1.
        self._split = re.compile(rf"[{marks}](?:(?<![.-])|(?!\d)|(?<=\w-))").split
        self.of, self._of_word = Memo(self._read), Memo(self._word)

    def _read(self, cell: str) -> str:
        if not (self.given or cell.strip("BPT")):
            return cell
        if "\n" in cell:  # several cells, of which each has most likely been met
            return "".join(map(self.of.__getitem__, cell.split("\n")))
        text = re.sub(r"^(\d+)\.0+$", r"\1", plain(cell))
        if re.fullmatch(SHEET_ERROR, text):
            raise Unreadable(f"{shown(cell)} is not a winner, but a cell that has no value")
        if text in self._words:
            return self._words[text]
        if text.rstrip("!.") in self._words and not text[0].isdigit():
            return self._words[text.rstrip("!.")]
        parts = [part.strip() for part in self._split(text)]
        return "".join(self._words.get(part) or self._phrase(part, cell) for part in parts)

    def _phrase(self, part: str, cell: str) -> str:
        try:
            return "".join(map(self._of_word.__getitem__, part.split()))
        except _NoWinner as error:
            raise Unreadable(error.explained(cell.strip())) from None

    def _word(self, word: str) -> str:
        if word in self._words:
            return self._words[word]
        stray = next((c for c in dict.fromkeys(word) if ord(c) not in self._initials), None)
        if stray is None and not ("t" in word and "e" in word):  # no one writes ties both ways: "bet" is a word
            return word.translate(self._initials)
        raise _NoWinner(word, stray)

    def is_defined(self, word: str) -> bool:
        """Whether it has a meaning as a whole, rather than as a string of initials."""
        return plain(word) in self._words

    def count_in(self, cell: str) -> int:
        """How many winners the cell holds; 0 if it holds anything else."""
        try:
            return len(self.of[cell])
        except Unreadable:
            return 0


_SUITS = {
    "c": "clubs?|treboles|梅花",
    "d": "diamonds?|diamantes|方[块塊片]",
    "h": "hearts?|corazones|[红紅][桃心]",
    "s": "spades?|picas|黑桃",
}
_SUIT_WORD = re.compile("|".join(f"(?P<{letter}>{words})" for letter, words in _SUITS.items()))
_SUIT, _RANK = "[cdhs♣♦♥♠♧♢♡♤]", "1[0-3]?|[2-9atjqk]"
_RANKS_SPELT = "ace two three four five six seven eight nine ten jack queen king"
_RANK_WORDS = dict(zip(_RANKS_SPELT.split(), [*"a23456789tjqk"], strict=True))
# A face is 11 to 13 only with its suit: ranks counted from 0 or from 2 are then refused, at their 0 or their 14.
_CARDS = CODE_OF | {"0": SOME_TEN, "1": CODE_OF["a"]}
_CARDS |= {f"{rank + 1}{suit}": 4 * rank + CODE_OF[f"a{suit}"] for rank in range(13) for suit in _SUIT[1:-1]}


def hand(cell: str) -> tuple[int, ...]:
    """The cards in a cell. A bare 0 is some ten or face, and 1 is an ace."""
    with suppress(KeyError):  # nearly always
        return tuple(map(_CARDS.__getitem__, cell.lower().split()))
    if is_missing(cell):
        return ()
    if OBJECT in cell:
        raise Unreadable(
            'a card is an object with no field known as its "rank", "value" or "code". Rename that field, or load the '
            'file as a data frame, write its cards as text such as "As 10h", and give that to puntobanco.read'
        )
    text = re.sub(
        rf"<na>|\b(?:{_MISSING})\b|(?<=\d)\.0\b", "", plain(cell)
    )  # as a data frame saves a column with blanks
    if re.search("[a-z]{3}|of|[^\0-♧]", text):
        text = re.sub("|".join(_RANK_WORDS), lambda word: _RANK_WORDS[word[0]], text)
        text = _SUIT_WORD.sub(lambda word: str(word.lastgroup), text)
    if re.match(rf"\W*{_SUIT}", text):
        text = re.sub(rf"({_SUIT})[ _-]?({_RANK})", r"\2\1 ", text)
    text = re.sub(rf"(?<![\s_-])[\s_-]*(?:of|de)?[\s_]*({_SUIT})", r"\1 ", text)
    words = re.findall(r"[^\s,;|/+\[\]()'\"–—_-]+", text)
    if stray := next((word for word in words if word not in _CARDS), None):
        subject = shown(cell) if stray == plain(cell) else f"{shown(stray)} in {shown(cell)}"
        raise Unreadable(f"{subject} is no card. Write cards as As, 10h, K♠ or a bare rank")
    return tuple(_CARDS[word] for word in words)


def check_it_is_not_rounded(cell: str) -> None:
    """A spreadsheet saves a long number as 1.23457E+11, so that different shoes or bettors come to look the same."""
    found = _SCIENTIFIC.fullmatch(plain(cell[:80]))
    if found and int(found[2]) > max(len(found[1] or ""), 4):
        raise Unreadable(f"{shown(cell)} is a number that has lost its last digits. Save that column as text")


def _whole_number(cell: str, most_digits: int) -> int | None:
    """From 7, #7, 7.0 or 7E+00."""
    text = plain(cell)
    if _SCIENTIFIC.fullmatch(text):
        check_it_is_not_rounded(cell)
        text = format(Decimal(text.replace(",", ".")).normalize(), "f")
    digits = re.fullmatch(rf"#?(\d{{1,{most_digits}}})(?:[.,]0{{1,2}})?", text)
    return int(digits[1]) if digits else None


def number(cell: str) -> int:
    """A coup's number or a total; -1 if the cell is blank."""
    if is_missing(cell):
        return -1
    found = _whole_number(cell, 18)
    if found is None:
        raise Unreadable(f"{shown(cell)} is not a whole number")
    return found


def label(cell: str) -> int | str | None:
    """A shoe's number, or else its name; None if the cell is blank."""
    if cell.isdecimal() and len(cell) <= 20:
        return int(cell)
    if not plain(cell):
        return None
    if re.fullmatch(rf"{_MISSING}|-?inf|{SHEET_ERROR}|(?:#|//)\s.*", plain(cell)):
        raise Unreadable(f"{shown(cell)} is not a shoe's number or name")
    found = _whole_number(cell, 20)
    return cell.strip() if found is None else found


def table_name(cell: str) -> str | None:
    """A table's name as it is written; None if the cell is blank."""
    if re.fullmatch(rf"{_MISSING}|<na>|{SHEET_ERROR}", plain(cell)):
        raise Unreadable(f"{shown(cell)} is not a table's number or name")
    return cell.strip() if plain(cell) else None


_SHOE, _COUP = "shoe|sabot|zapato|zapata|靴|牌靴", "coup|hand|round|game|jugada|mano|ronda|golpe|partida|局|手"
_SIDES = {"player": "player|punto|jugador|[闲閒閑]家?", "banker": "banker|bank|banca|banco|[庄莊]家?"}
_NUMBER = "id|no|n|nr|num|number|numero|index|[号號数數]"


def _either_way(these: str, those: str) -> str:
    return f"(?:{these})s?(?:{those})|(?:{those})(?:de|del|dela)?(?:{these})"


# Each role that a column can have, and its names with everything but letters and digits left out.
ROLES = {
    "shoe": f"{_SHOE}|{_either_way(_SHOE, _NUMBER)}",
    "coup": f"{_COUP}|{_either_way(_COUP, _NUMBER)}",
    "winner": "winner|winning(?:hand|side)|results?|outcome|ganador|gana|resultados?|[结結]果|[赢贏]家|[胜勝]方",
}
for _side, _words in _SIDES.items():
    _holder = f"(?:{_words})(?:hand)?"
    ROLES[f"{_side}_cards"] = _either_way(_holder, "cards|hand|cartas|mano|牌") + f"|{_side[0]}(?:cards|hand)"
    ROLES[f"{_side}_total"] = _either_way(_holder, "total|score|points|value|puntos|[点點][数數]?")
    for _card in "123":
        ROLES[f"{_side}_{_card}"] = f"(?:{_side[0]}(?:c|card)?|{_words}|{_either_way(_words, 'card|carta')}){_card}"
_ROLE = re.compile("|".join(f"(?P<{role}>{names})" for role, names in ROLES.items()))
# A column that may hold winners, but not those of its own coups.
NOT_THE_WINNER = re.compile(
    r"bet|wager|apuesta|^(?!win).*side|pick|choice|guess|pred|prev|last|pattern|pair|注|[预預][测測]"
    r"|forecast|signal|suggest|recommend|expected|next.*move|pronostic|推[荐薦]"
)


# The roles in a casino's own export. A title such as "Table,3" has these words too, so they never mark a header.
_TABLE = "(?:game|gaming|pit)?table|tbl|mesa|[桌台臺檯]子?"
_BETTOR = "bettor|patron|customer|client|guest|member|user|account|gambler|punter|cliente|apostador|socio|usuario"
_BETTOR += "|客[户戶人]|[会會][员員]|玩家|用[户戶]"
_LABEL = f"{_NUMBER}|name|code|ref|nombre|codigo|[编編][号號]|名[称稱]?"
_FLOOR_ROLES = {
    "table": f"{_TABLE}|{_either_way(_TABLE, _LABEL)}",
    "bettor": f"{_BETTOR}|{_either_way(_BETTOR, _LABEL)}|{_either_way('player|jugador', 'id|name|account|nombre')}",
    # "Payout" and "Win" are left out, since they often include the stake.
    "paid": "paid|(?:player|patron|net)?(?:win(?:or)?loss|winlose|wonlost|profit(?:and)?loss)"
    "(?:amount|amt|usd|eur|gbp|hkd)?|net(?:win|result|profit)?|profit|pnl|pl|wl"
    "|ganancia(?:neta|perdida)?|neto|[输輸][赢贏](?:金[额額])?|盈[亏虧]",
}
_FLOOR_ROLE = re.compile("|".join(f"(?P<{role}>{names})" for role, names in _FLOOR_ROLES.items()))
WAGER_ROLES = ("bet", "stake", "bettor", "paid")


def role_of(name: str, roles: re.Pattern[str] = _ROLE) -> str | None:
    """A path, such as "data.rounds.winner", is known by its end."""
    parts = [re.sub(r"[\W_]", "", part) for part in plain(name[-200:]).split(".")]
    ends = ("".join(parts[start:]) for start in range(len(parts)))
    found = next(filter(None, map(roles.fullmatch, ends)), None)
    if not found or (roles is _ROLE and len(parts) > 1 and NOT_THE_WINNER.search(parts[-2])):
        return None
    return found.lastgroup


def floor_role_of(name: str) -> str | None:
    """Whether a name is usual for the "table", the "bettor" or what was "paid". A unit in brackets is ignored."""
    without_unit = re.sub(r"\([^()]*\)\s*$", "", name[-200:])
    return role_of(name, _FLOOR_ROLE) or role_of(without_unit, _FLOOR_ROLE)


class Names:
    """Which column has which role: by the user's word first, and otherwise by its name."""

    def __init__(self, given: object) -> None:
        if given is not None and not isinstance(given, Mapping):
            raise BadTypeError(f'columns must be a dict such as {{"winner": "Res."}}, not {shown(given)}')
        self.given: dict[str, str | None] = {}  # by role. Of a list of stakes it has the first
        self.wanted: list[tuple[str, str]] = []  # each name that was given, after its role
        self.lists_the_stakes = False
        for role, named in (given or {}).items():
            one_of("each key of columns", role, [*ROLES, "table", *WAGER_ROLES])
            names = [] if named is None else [named]
            if role == "stake" and isinstance(named, list | tuple):
                names, self.lists_the_stakes = list(named), True
            if not all(isinstance(name, str) for name in names):
                raise BadTypeError(
                    f"columns must map each role to a column's name or None, not {shown(named)}. "
                    "Only stake takes a list of names"
                )
            self.given[role] = names[0] if names else None
            self.wanted += [(role, name) for name in names]
        self.role_of = Memo(self._role).__getitem__

    def _role(self, cell: str) -> str | None:
        for role, name in self.wanted:
            if same_name(name, cell):
                return role
        found = role_of(cell)
        # What the user says of "player_cards" holds for "player_1" too.
        if found is None or found in self.given or re.sub(r"\d", "cards", found) in self.given:
            return None
        return found


def same_name(one: str, other: str) -> bool:
    return plain(one).split() == plain(other).split()


_HEADING = re.compile(  # "shoe,1,2,3,4" only numbers the coups
    rf"[\W_]*(?:(?:{_SHOE})[\W_]*(?:{_NUMBER})?[\W_]*(\d{{1,20}})|第\s*(\d{{1,20}})\s*靴)(?!\d|\W+2\W+3\W+4\b)"
)


def heading(line: str) -> tuple[int, str] | None:
    """For a line such as "Shoe number 2", the number and whatever follows it."""
    if not _HEADING.match(plain(line[:60])):
        return None
    if not (found := _HEADING.match(text := plain(line))) or _HEADING.match(text, found.end()):  # or names columns
        return None
    rest = text[found.end() :].removeprefix("-").strip(" \t.:=*#)]")  # a later minus sign may be part of a code
    return int(found[1] or found[2]), rest if rest.strip(" -=*#") else ""
