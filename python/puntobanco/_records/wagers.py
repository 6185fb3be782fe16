"""A bettor's wagers, from a row a wager or a column a bet."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from .._game.coups import HANDS
from .._game.outcomes import WINNER_LETTERS, WINNER_NAMES
from .._odds.catalogue import CATALOGUE
from .._support.arguments import shown
from .._support.arrays import Array
from .._support.display import printable
from .amounts import Amounts, is_amount
from .rows import Reading, RecordError
from .words import SHEET_ERROR, Unreadable, Winners, ours, plain

_BET = "bets?|wager(?:s|ed)?|stake[sd]?|apuestas?|apostado|[下投]注|押注?|注[码碼]"
_AMOUNT = "amounts?|amt|size|importe|monto|cantidad|金?[额額]"
_WAGER_WORD = re.compile(rf"(?<![a-z])(?:{_BET}|{_AMOUNT}|side(?! ?bet))(?![a-z])")
_FILLER = re.compile(r"\b(?:on|an?|al|de|en|la|the|type|tipo|name|value|main|placed|usd|eur|gbp|hkd)\b|[类類]型")
_NO_STAKE = re.compile(  # what else a log has about a bet
    r"\b(?:id|no|n|nr|num|number|numero|total|min\w*|max\w*|limit|time|date|hora|result\w*|outcome|win\w*|won|lost"
    r"|pay\w*|paid|net|profit|odds|count|balance|bankroll|shoe|ganancia|pago)\b"
)
_NO_BET = re.compile(r"|none|null|nan|nobet|skip|sitout|sinapuesta|ninguna")
_ALIASES = {
    "player_pair": "pp ppair parejapunto parejadepunto parpunto parjugador 闲对 閒對",
    "banker_pair": "bp bpair parejabanca parejadebanca parbanca 庄对 莊對",
    "player_bonus": "dragonbonusplayer playerdragonbonus",
    "banker_bonus": "dragonbonusbanker bankerdragonbonus",
    "lucky6": "幸运6 幸運6",
}
_KNOWN = {word: name for name in CATALOGUE for word in [name.replace("_", ""), *_ALIASES.get(name, "").split()]}


def _spaced(name: str) -> str:
    """In plain words, however they were joined."""
    return " ".join(re.findall(r"[^\W_]+", plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[-200:]))))


def bet_key(name: str, winners: Winners) -> str:
    """The same for every way to write one bet. For a bet of the catalogue, it is its name there."""
    key = _spaced(name).replace(" ", "")
    if key not in _KNOWN and winners.count_in(name) == 1:
        return WINNER_NAMES[WINNER_LETTERS.index(ours(winners.of[name]))]
    return _KNOWN.get(key, key)


def _bet_in(header: str) -> str | None:
    """What "Apuesta banca" has besides its word for a wager, or None if it has no such word."""
    rest, words = _WAGER_WORD.subn(" ", _spaced(header))
    if not words or _NO_STAKE.search(rest):
        return None
    return " ".join((rest if rest.replace(" ", "") in _KNOWN else _FILLER.sub(" ", rest)).split())


def may_hold_wagers(header: str, winners: Winners) -> bool:
    return _bet_in(header) is not None or bet_key(header, winners) in CATALOGUE


def find_wagers(
    header: Sequence[str], unused: Mapping[int, list[str]], rows: int, named: Mapping[str, int], reading: Reading
) -> dict[int, tuple[str, str]]:
    """By column: its role, "bet" or "stake", and for a column of one bet's stakes, that bet's name.

    `unused` has what some `rows` hold in each column with no role yet, and `named` the user's bet and stake.
    """
    found, bare = {index: (role, "") for role, index in named.items()}, {}
    for index, cells in unused.items():
        if not may_hold_wagers(name := header[index], reading.winners):
            continue
        bet, written = _bet_in(name), [plain(cell) for cell in cells[:200] if re.search(r"\w", cell)]
        is_money = 2 * sum(map(is_amount, written)) >= len(written)
        if bet is None:  # a column "player" may as well hold totals, and "player_pair" flags
            small = r"\d" if len(cells) == rows and bet_key(name, reading.winners) in HANDS else "[01]"
            if not written or (is_money and not all(re.fullmatch(rf"{small}(\.0)?", cell) for cell in written)):
                bare[index] = "stake", name.strip()
            continue
        holds_stakes = is_money if written else bool(bet or re.search(f"stake|{_AMOUNT}", plain(name)))
        role = "stake" if holds_stakes or bet_key(bet, reading.winners) in CATALOGUE else "bet"
        if role not in reading.names.given or (bet and reading.names.given[role]):
            found[index] = role, bet if role == "stake" else ""
    if {("bet", ""), ("stake", "")} <= {*found.values()}:
        return found
    if "stake" in named:
        found[named["stake"]] = "stake", _bet_in(header[named["stake"]]) or header[named["stake"]]
    found = {index: (role, bet) for index, (role, bet) in found.items() if bet}
    return bare | found if (found or len(bare) > 1) and reading.names.given.get("stake", "") is not None else found


def take_wagers(
    columns: dict[str, Array],
    header: Sequence[str],
    roles: Mapping[int, tuple[str, str]],
    texts: list[str],
    reading: Reading,
) -> dict[str, Array] | str | None:
    """Takes them out of sorted columns, and leaves a row a coup. A refusal is kept for those who ask for wagers."""
    if not roles:
        return None
    rows = {f"cell {index}": columns.pop(f"cell {index}") for index in roles}
    by_wager = ("bet", "") in roles.values()
    first = _first_of_each_coup(columns, reading) if by_wager else np.ones(len(columns["line"]), bool)
    rows |= {"line": columns["line"], "row": np.cumsum(first) - 1}
    columns |= {role: column[first] for role, column in columns.items()}
    try:
        return _read(header, roles, rows, texts, reading)
    except RecordError as error:
        reading.notes.append(f"the wagers are not read{reading.explain(error)}")
        return printable(f"{reading.file}{reading.explain(error)}")


def _first_of_each_coup(columns: Mapping[str, Array], reading: Reading) -> Array:
    """Which rows start a coup. The others must tell of the same one."""
    if "coup" not in columns:
        reading.notes.append("no column is known as the coup, so each row is read as a coup of its own")
        return np.ones(len(columns["line"]), bool)
    again = (np.diff(columns["shoe"]) == 0) & (np.diff(columns["coup"]) == 0)
    for role in sorted(columns.keys() - {"line"}):
        if (differs := again & (np.diff(columns[role]) != 0)).any():
            row = int(differs.argmax())
            cause = f"coup {columns['coup'][row]} is also on {reading.unit} {columns['line'][row]}"
            remedy = 'Correct one. If shoes share a number, as from day to day, give columns={"shoe": None}'
            raise RecordError(int(columns["line"][row + 1]), f"{cause}, where its {role} differs. {remedy}")
    return np.append(True, ~again)


def _read(
    header: Sequence[str],
    roles: Mapping[int, tuple[str, str]],
    rows: Mapping[str, Array],
    texts: list[str],
    reading: Reading,
) -> dict[str, Array]:
    """`rows` has each row's "line", its coup's "row", and for each of those columns its cell's place in `texts`."""
    lines, cells = rows["line"], {index: rows[f"cell {index}"] for index in roles}
    for role in "bet", "stake":
        if len(both := [header[index] for index in roles if roles[index] == (role, "")]) > 1:
            choice = f'Choose one, as in columns={{"{role}": "{both[0]}"}}'
            raise RecordError(None, f"both {shown(both[0])} and {shown(both[1])} could be the {role} column. {choice}")

    stakes = np.stack([cells[index] for index, (role, _) in roles.items() if role == "stake"], axis=1)
    used, first = np.unique(stakes, return_index=True)
    amounts, worth = Amounts((texts[text] for text in used), reading.decimal), np.zeros(len(texts))
    for place, text in sorted(zip(first.tolist(), used.tolist(), strict=True)):
        try:
            worth[text] = amounts.read(texts[text])
        except Unreadable as error:
            raise RecordError(int(lines[place // stakes.shape[1]]), str(error)) from None

    bets, staked = np.empty(stakes.shape, object), worth[stakes]
    for column, bet in enumerate(bet for role, bet in roles.values() if role == "stake"):
        if bet:
            bets[:, column] = _bet_name(bet, reading.winners)
            continue
        used, which = np.unique(next(cells[index] for index in roles if roles[index][0] == "bet"), return_inverse=True)
        bets[:, column] = np.array([_bet_name(texts[text], reading.winners) for text in used], object)[which]
        errors = np.array([bool(re.fullmatch(SHEET_ERROR, plain(texts[text]))) for text in used])[which]
        blank = np.array([not re.search(r"\d", text) for text in texts])[stakes[:, column]]
        unnamed = bets[:, column] == ""
        for cause, wrong in (
            ("a bet whose cell has no value", errors),
            ("a stake but no bet", unnamed & (staked[:, column] > 0)),
            ("a bet but no stake", blank & ~unnamed),
        ):
            if wrong.any():
                raise RecordError(int(lines[wrong.argmax()]), f"the row has {cause}. Fill it in, or clear both")
    made = np.nonzero(staked)
    return {"row": rows["row"][made[0]], "line": lines[made[0]], "bet": bets[made].astype(str), "stake": staked[made]}


def _bet_name(cell: str, winners: Winners) -> str:
    """The catalogue's, or else the file's own. It is empty if the cell names no bet."""
    key = bet_key(cell, winners)
    if key not in CATALOGUE and (shorter := bet_key(_bet_in(cell) or "", winners)) in CATALOGUE:
        return shorter  # "Banker bet"
    return key if key in CATALOGUE else "" if _NO_BET.fullmatch(key) else cell.strip()[:200]
