"""Which columns hold wagers. One holds stakes only if its name says so beyond doubt, or the user does."""

import re
from collections.abc import Sequence

from puntobanco._game.coups import HANDS
from puntobanco._game.outcomes import WINNER_LETTERS, WINNER_NAMES
from puntobanco._odds.catalogue import CATALOGUE

from .amounts import is_amount
from .hints import choice_among, hint, listed
from .rows import Column, Reading, WagerColumns
from .words import Winners, floor_role_of, is_missing, ours, plain

_BET = "bets?|wager(?:s|ed)?|stake[sd]?|apuestas?|apostado|[下投]注|押注?|注[码碼]"
_AMOUNT = "amounts?|amt|size|importe|monto|cantidad|金?[额額]"
_BET_WORD = re.compile(rf"(?<![a-z])(?:{_BET})(?![a-z])")
_WAGER_WORD = re.compile(rf"(?<![a-z])(?:{_BET}|{_AMOUNT}|side(?! ?bet))(?![a-z])")
_FILLER = re.compile(r"\b(?:on|an?|al|de|en|la|the|type|tipo|name|value|main|placed|usd|eur|gbp|hkd)\b|[类類]型")
# What else a log may have about a bet: its limits and result, a system's settings, and bets that were not made.
_NO_STAKE = re.compile(
    r"\b(?:id|no|n|nr|num|number|numero|total|min\w*|max\w*|limit|time|date|hora|result\w*|outcome|win\w*|won|lost"
    r"|pay\w*|paid|net|profit|odds|count|balance|bankroll|shoe|ganancia|pago|standard|base|default|initial|next|last"
    r"|prev\w*|average|avg|mean|cum\w*|suggested|recommended|predicted|valid|effective|ref|code|status|currency"
    r"|current|unit|highest|largest|lowest|smallest|rolling|starting|optimal|kelly)\b"
    "|有效|[时時][间間]"
)
_NO_AMOUNT = re.compile(r"[%#?]")  # as in "Banker bet %", which is a share, a count or a flag
_SEVERAL_BETS = re.compile(r"\b(?:bets|wagers|apuestas)\b")  # "Banker bets" may count them
_NO_BET = re.compile(r"|none|null|nan?|nobet|skip|sitout|sinapuesta|ninguna")
_ALIASES = {
    "player_pair": "pp ppair parejapunto parejadepunto parpunto parjugador 闲对 閒對",
    "banker_pair": "bp bpair parejabanca parejadebanca parbanca 庄对 莊對",
    "player_bonus": "dragonbonusplayer playerdragonbonus",
    "banker_bonus": "dragonbonusbanker bankerdragonbonus",
    "lucky6": "幸运6 幸運6",
}
_KNOWN = {word: name for name in CATALOGUE for word in [name.replace("_", ""), *_ALIASES.get(name, "").split()]}
# Names that a column of bettors often has, but that other columns have too.
_PERSON = "player|jugador|patron|customer|client|guest|member|membership|loyalty|user|account|acct|login|uid"
_PERSON += "|(?:first |last |full |nick|sur)?name|nombre|seat|asiento|position|box|spot"
_PERSONS_LABEL = "id|no|nr|num|number|code|ref"
_MAYBE_THE_BETTOR = re.compile(
    rf"(?:{_PERSON})(?: (?:{_PERSON}|card|{_PERSONS_LABEL}))*|card (?:{_PERSONS_LABEL})"
    "|(?:[会會][员員]|玩家)?[账帳賬卡][号號]"
)
_CURRENCY = re.compile(r"(?:bet |wager )?(?:currency|ccy|moneda|divisa)(?: code)?|[币幣][种種别別]|[货貨][币幣]")
_STATUS = re.compile(r"(?:bet |wager )?(?:status|state|estado)|[状狀][态態]")


def _spaced(name: str) -> str:
    """In plain words, however they were joined."""
    return " ".join(re.findall(r"[^\W_]+", plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[-200:]))))


def bet_key(name: str, winners: Winners) -> str:
    """The same for every way to write one bet. For a bet of the catalogue, it is its name there."""
    key = _spaced(name).replace(" ", "")
    if key not in _KNOWN and winners.count_in(name) == 1:
        return WINNER_NAMES[WINNER_LETTERS.index(ours(winners.of[name]))]
    return _KNOWN.get(key, key)


def bet_name(cell: str, winners: Winners) -> str:
    """The catalogue's name for a bet, or else the file's own. It is empty if the cell names no bet."""
    key = bet_key(cell, winners)
    if key in CATALOGUE:
        return key
    shorter = bet_key(_bet_in(cell) or "", winners)  # as in "Banker bet"
    if shorter in CATALOGUE:
        return shorter
    return "" if _NO_BET.fullmatch(key) else cell.strip()[:200]


def _bet_in(header: str) -> str | None:
    """What "Apuesta banca" has besides its word for a wager, or None if it has no such word."""
    rest, words = _WAGER_WORD.subn(" ", _spaced(header))
    if not words or _NO_STAKE.search(rest):
        return None
    if rest.replace(" ", "") not in _KNOWN:
        rest = _FILLER.sub(" ", rest)
    return " ".join(rest.split())


def _own_name(header: str, reading: Reading) -> str:
    """A name without the path of the JSON list that it is in: "games.bet.amount" is a "bet.amount"."""
    path = max((path for path in reading.list_paths if header.startswith(path)), key=len, default="")
    return header.removeprefix(path)


def _names_a_bet(header: str, winners: Winners) -> bool:
    return bet_key(header.rpartition(".")[2], winners) in CATALOGUE


def may_hold_wagers(header: str, winners: Winners) -> bool:
    """Whether `find_wagers` has to see what the column holds."""
    if _bet_in(header) is not None or _names_a_bet(header, winners):
        return True
    watched = (_MAYBE_THE_BETTOR, _CURRENCY, _STATUS)
    return bool(floor_role_of(header)) or any(names.fullmatch(_spaced(header)) for names in watched)


def _written(column: Column) -> list[str]:
    return [plain(cell) for cell in column.cells[:200] if re.search(r"\w", cell) and not is_missing(cell)]


def _holds_money(column: Column) -> bool:
    written = _written(column)
    return bool(written) and 2 * sum(map(is_amount, written)) >= len(written)


def _holds_bets(column: Column, winners: Winners) -> bool:
    return column.mostly(lambda cell: _names_a_bet(cell, winners))


def _holds_only(column: Column, digits: str) -> bool:
    written = _written(column)
    return bool(written) and all(re.fullmatch(rf"[{digits}](\.0)?", cell) for cell in written)


def _totals_among(columns: Sequence[Column], winners: Winners) -> list[Column]:
    """Columns named for the two hands are their totals if each has one digit on as many rows as the other."""
    hands = [column for column in columns if bet_key(column.name.rpartition(".")[2], winners) in HANDS]
    are_totals = len(hands) == 2 and all(_holds_only(column, "0-9") for column in hands)
    return hands if are_totals and len(_written(hands[0])) == len(_written(hands[1])) else []


class _Sorted:
    """Columns with no role yet, by what their names and cells say of wagers."""

    def __init__(self, columns: Sequence[Column], reading: Reading) -> None:
        self.bets: list[Column] = []  # such as "Bet" or "Side"
        self.amounts: list[Column] = []  # such as "Amount"
        self.on_known: list[Column] = []  # such as "Banker bet"
        self.on_unknown: list[Column] = []  # such as "Monkey bet"
        self.about_bets: list[Column] = []  # such as "Bet streak" or "Tie bets", which are seldom stakes
        self.doubtful: list[Column] = []  # such as "Tie" or "Tie amount", which may be a score or a tally
        totals = _totals_among(columns, reading.winners)
        for column in columns:
            if column not in totals:
                self._place(column, _own_name(column.name, reading), reading.winners)

    def _place(self, column: Column, name: str, winners: Winners) -> None:
        bet, is_empty = _bet_in(name), not _written(column)
        could_be_stakes = is_empty or _holds_money(column)
        may_be_a_count = _NO_AMOUNT.search(plain(name)) or _SEVERAL_BETS.search(_spaced(name.rpartition(".")[2]))
        if bet is None:
            if _names_a_bet(name, winners) and could_be_stakes and not _holds_only(column, "01"):  # which are flags
                self.doubtful.append(column)
        elif may_be_a_count and _holds_money(column):
            if bet:  # a bare "Bet #" only numbers the rows
                self.about_bets.append(column)
        elif not bet:
            is_amounts = re.search(f"stake|{_AMOUNT}", plain(name)) if is_empty else could_be_stakes
            (self.amounts if is_amounts else self.bets).append(column)
        elif not _BET_WORD.search(_spaced(name)):
            if could_be_stakes:
                self.doubtful.append(column)
        elif bet_key(bet, winners) == "player" and not could_be_stakes and _holds_bets(column, winners):
            self.bets.append(column)  # "Player bet" says what a person bet on
        elif bet_key(bet, winners) in CATALOGUE:
            self.on_known.append(column)
        elif could_be_stakes:
            ends_in_bet = _BET_WORD.fullmatch(_spaced(name).rpartition(" ")[2])
            (self.on_unknown if ends_in_bet else self.about_bets).append(column)


def find_wagers(columns: Sequence[Column], reading: Reading) -> WagerColumns:
    """`columns` are those that tell nothing of the coup."""
    names = reading.names
    given = {role: [column for column in columns if names.role_of(column.name) == role] for role in names.given}
    free = [column for column in columns if names.role_of(column.name) is None]
    found = _Sorted(free, reading)
    bets = given.get("bet", found.bets)
    bettors = given.get("bettor", [column for column in free if floor_role_of(column.name) == "bettor"])
    stakes = _stakes(found, bets, given.get("stake"), free, reading)

    wagers = WagerColumns(bettor=next((column.place for column in bettors), None))
    if not stakes:
        likelier = [*found.amounts, *found.on_known, *found.on_unknown, *found.doubtful]
        doubtful = [*likelier, *found.about_bets]
        wagers.advice = _advice(free, bets, doubtful, likelier or doubtful, reading)
        wagers.bet = next((column.place for column in bets), None)
        wagers.has_bets = bool(bets or doubtful)
        wagers.row_is_a_wager = bool(bets and doubtful) or bool(bettors and wagers.has_bets)
        return wagers

    wagers.stakes, wagers.has_bets = _in_the_catalogues_order(stakes, reading.winners), True
    if "" in stakes.values():
        wagers.bet = bets[0].place
    wagers.row_is_a_wager = wagers.bet is not None or bool(bettors)
    amounts_paid = [column for column in free if floor_role_of(column.name) == "paid"]
    paid = given.get("paid", [column for column in amounts_paid if _holds_money(column) or not _written(column)])
    wagers.paid = next((column.place for column in paid), None)

    rivals = {
        "bet": bets if wagers.bet is not None else [],
        "stake": [column for column in columns if stakes.get(column.place) == ""],
        "bettor": [] if all(bettors[0].tells_the_same(other) for other in bettors[1:]) else bettors,
        "paid": paid,
    }
    for role, candidates in rivals.items():
        if len(candidates) > 1:
            wagers.refusal = choice_among(role, [column.name for column in candidates])
    unread = [column for column in free if column.place not in wagers.places]
    if not bettors and "bettor" not in given:
        wagers.maybe_bettors = _maybe_bettors(unread, reading)
    wagers.currencies = [column.place for column in _called(_CURRENCY, unread, reading)]
    wagers.statuses = [column.place for column in _called(_STATUS, unread, reading)]
    return wagers


def _stakes(
    found: _Sorted, bets: list[Column], given: list[Column] | None, free: list[Column], reading: Reading
) -> dict[int, str]:
    """By column of stakes, its bet's name, or "" if another column names the bet. In doubt there are none."""

    def by_name(columns: list[Column]) -> dict[int, str]:
        names = {column.place: _own_name(column.name, reading) for column in columns}
        return {place: _bet_in(name) or name.strip() for place, name in sorted(names.items())}

    if given == []:
        return {}
    if given and reading.names.lists_the_stakes:
        stakes = by_name(given)
        if bets:
            stakes |= {column.place: "" for column in given if _bet_in(_own_name(column.name, reading)) == ""}
        return stakes
    amounts = given or found.amounts
    if bets and amounts:
        if (found.on_unknown or found.about_bets) and not given:
            return {}
        return {column.place: "" for column in amounts} | by_name(found.on_known)
    certain = (given or []) + found.on_known
    if not certain or found.doubtful or found.about_bets:
        return {}
    stakes = by_name(certain + found.on_unknown)
    keys = [bet_key(name, reading.winners) for name in stakes.values()]
    if len(set(keys)) < len(keys):  # one may be the other in another currency
        return {}
    # With no stakes on the banker, "Player bet" may be what a person staked on the bet that another column names.
    if (
        "player" in keys
        and "banker" not in keys
        and any(_holds_bets(column, reading.winners) for column in free + bets)
    ):
        return {}
    return stakes


def _in_the_catalogues_order(stakes: dict[int, str], winners: Winners) -> dict[int, str]:
    """So that a coup's wagers are listed alike whatever the order of the columns. Other bets follow, by name."""
    ranks = {"": -1} | {name: rank for rank, name in enumerate(CATALOGUE)}
    places = sorted(stakes, key=lambda place: (ranks.get(bet_name(stakes[place], winners), len(ranks)), stakes[place]))
    return {place: stakes[place] for place in places}


def _advice(
    free: list[Column], bets: list[Column], doubtful: list[Column], likelier: list[Column], reading: Reading
) -> str:
    """How to name the columns of stakes, with every one that could be meant. The example has the `likelier` ones."""
    if reading.names.given.get("stake", "") is None:
        return ""
    places = {column.place for column in doubtful}
    candidates = [column for column in free if column.place in places or _holds_money(column)]
    candidates = [column for column in candidates if column.name.strip()]
    if not candidates:
        return ""
    likeliest = [column.name for column in candidates if column in likelier]
    likeliest = likeliest or [column.name for column in candidates if _names_a_bet(column.name, reading.winners)]
    likeliest = likeliest or [candidates[0].name]
    if reading.names.given.get("stake"):
        likeliest = [str(reading.names.given["stake"]), *likeliest]
    advice = (
        f"A column is taken for stakes only if its name says so beyond doubt. {listed([c.name for c in candidates])} "
        "could hold stakes, or else totals, scores or tallies. When reading, name all that hold stakes"
    )
    sides = bets or [column for column in free if _holds_bets(column, reading.winners)]
    # Stakes that are named for a bet need no column of bets, though "player" alone may be a person.
    own_names = [_own_name(name, reading) for name in likeliest]
    keys = {bet_key(_bet_in(name) or name.rpartition(".")[2], reading.winners) for name in own_names}
    if not sides or (keys <= CATALOGUE.keys() and keys != {"player"}):
        return f"{advice}, as in {hint(stake=likeliest)}"
    example = hint(bet=sides[0].name, stake=likeliest[0])
    return f"{advice}, as in {example}, where the bet could be {listed([column.name for column in sides], 'or')}"


def _called(names: re.Pattern[str], columns: list[Column], reading: Reading) -> list[Column]:
    return [column for column in columns if names.fullmatch(_spaced(_own_name(column.name, reading)))]


def _maybe_bettors(unread: list[Column], reading: Reading) -> list[int]:
    """The places of the columns that could tell several bettors apart, who must not pass for one."""
    keys = {column.place: bet_key(_own_name(column.name, reading), reading.winners) for column in unread}
    return [
        column.place
        for column in _called(_MAYBE_THE_BETTOR, unread, reading)
        if not (keys[column.place] == "player" and "banker" in keys.values())  # which is a hand
    ]
