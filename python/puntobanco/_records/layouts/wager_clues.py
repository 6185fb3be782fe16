"""What a column's name and cells suggest that it has to do with wagers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from puntobanco._game.columns import HANDS
from puntobanco._odds.catalogue import CATALOGUE
from puntobanco._records.bet_names import AMOUNT_WORDS, BET_WORDS, bet_in_header, canonical_bet, in_words
from puntobanco._records.cells.amounts import is_amount
from puntobanco._records.cells.column_names import usual_casino_role
from puntobanco._records.cells.text import is_missing, plain
from puntobanco._records.cells.winners import WinnerReader
from puntobanco._records.context import ReadContext

from .samples import CELLS_JUDGED, SampledColumn

_BET_WORD = re.compile(rf"(?<![a-z])(?:{BET_WORDS})(?![a-z])")
_SIGN_OF_NO_AMOUNT = re.compile(r"[%#?]")  # A name such as "Banker bet %" is that of a share, a count or a flag.
_PLURAL_OF_BET = re.compile(r"\b(?:bets|wagers|apuestas)\b")  # A column called "Banker bets" may count them.

_PERSON = (
    "player|jugador|patron|customer|client|guest|member|membership|loyalty|user|account|acct|login|uid"
    "|(?:first |last |full |nick|sur)?name|nombre|seat|asiento|position|box|spot"
)
_PERSONS_LABEL = "id|no|nr|num|number|code|ref"
# These are names that a column of bettors often has, but that other columns have too.
POSSIBLE_BETTOR = re.compile(
    rf"(?:{_PERSON})(?: (?:{_PERSON}|card|{_PERSONS_LABEL}))*|card (?:{_PERSONS_LABEL})"
    "|(?:[会會][员員]|玩家)?[账帳賬卡][号號]"
)
CURRENCY = re.compile(r"(?:bet |wager )?(?:currency|ccy|moneda|divisa)(?: code)?|[币幣][种種别別]|[货貨][币幣]")
STATUS = re.compile(r"(?:bet |wager )?(?:status|state|estado)|[状狀][态態]")


@dataclass
class WagerClues:
    """Columns that have no role yet, sorted by what they may hold."""

    bets: list[SampledColumn] = field(default_factory=list)  # such as "Bet" or "Side"
    amounts: list[SampledColumn] = field(default_factory=list)  # such as "Amount"
    on_known_bets: list[SampledColumn] = field(default_factory=list)  # such as "Banker bet"
    on_unknown_bets: list[SampledColumn] = field(default_factory=list)  # such as "Monkey bet"
    doubtful: list[SampledColumn] = field(default_factory=list)  # such as "Tie", which may be a score or a tally
    about_bets: list[SampledColumn] = field(default_factory=list)  # such as "Bet streak", which is seldom a stake


def find_clues(columns: Sequence[SampledColumn], context: ReadContext) -> WagerClues:
    clues = WagerClues()
    totals = _totals_among(columns, context.winners)
    for column in columns:
        if column not in totals:
            _add_clue(clues, column, own_name(column.name, context), context.winners)
    return clues


def _add_clue(clues: WagerClues, column: SampledColumn, name: str, winners: WinnerReader) -> None:
    """Adds the column to the list that fits it, if any does."""
    bet = bet_in_header(name)
    is_empty = holds_nothing(column)
    has_money = holds_money(column)
    could_be_stakes = is_empty or has_money
    may_be_a_count = _SIGN_OF_NO_AMOUNT.search(plain(name)) or _PLURAL_OF_BET.search(in_words(last_step(name)))

    if bet is None:  # The name has no word for a wager.
        if names_a_known_bet(name, winners) and could_be_stakes and not _holds_flags(column):
            clues.doubtful.append(column)
    elif may_be_a_count and has_money:
        if bet:  # A bare "Bet #" only numbers the rows.
            clues.about_bets.append(column)
    elif not bet:  # The name is only a word for a wager, so the cells say whether it has the bets or their sizes.
        if has_money or (is_empty and re.search(f"stake|{AMOUNT_WORDS}", plain(name))):
            clues.amounts.append(column)
        else:
            clues.bets.append(column)
    elif not _BET_WORD.search(in_words(name)):  # "Tie amount" does not say that anything was bet.
        if could_be_stakes:
            clues.doubtful.append(column)
    elif canonical_bet(bet, winners) == "player" and not could_be_stakes and holds_bets(column, winners):
        clues.bets.append(column)  # This "Player bet" says what a person bet on.
    elif canonical_bet(bet, winners) in CATALOGUE:
        clues.on_known_bets.append(column)
    elif could_be_stakes:
        last_word = in_words(name).rpartition(" ")[2]
        if _BET_WORD.fullmatch(last_word):
            clues.on_unknown_bets.append(column)
        else:
            clues.about_bets.append(column)


def may_tell_of_wagers(name: str, winners: WinnerReader) -> bool:
    """Whether a column of this name has to be loaded, because its cells could bear on the wagers."""
    if bet_in_header(name) is not None or names_a_known_bet(name, winners) or usual_casino_role(name):
        return True
    return any(pattern.fullmatch(in_words(name)) for pattern in (POSSIBLE_BETTOR, CURRENCY, STATUS))


def own_name(name: str, context: ReadContext) -> str:
    """A column's name without the path of the JSON list that it is in: "games.bet.amount" becomes "bet.amount"."""
    paths = [path for path in context.list_paths if name.startswith(path)]
    return name.removeprefix(max(paths, key=len, default=""))


def last_step(name: str) -> str:
    """What follows the last dot of a path, or all of any other name."""
    return name.rpartition(".")[2]


def names_a_known_bet(name: str, winners: WinnerReader) -> bool:
    return canonical_bet(last_step(name), winners) in CATALOGUE


def holds_nothing(column: SampledColumn) -> bool:
    return not _values(column)


def holds_money(column: SampledColumn) -> bool:
    """Whether it has values, of which at least half are amounts."""
    values = _values(column)
    return bool(values) and 2 * sum(map(is_amount, values)) >= len(values)


def holds_bets(column: SampledColumn, winners: WinnerReader) -> bool:
    return column.mostly(lambda cell: names_a_known_bet(cell, winners))


def _holds_flags(column: SampledColumn) -> bool:
    return _all_values_match(column, r"[01](\.0)?")


def _totals_among(columns: Sequence[SampledColumn], winners: WinnerReader) -> list[SampledColumn]:
    """The two columns that are named for the hands, if they are totals: both have single digits, on as many rows."""
    hands = [column for column in columns if canonical_bet(last_step(column.name), winners) in HANDS]
    if len(hands) != 2 or not all(_all_values_match(column, r"[0-9](\.0)?") for column in hands):
        return []
    return hands if len(_values(hands[0])) == len(_values(hands[1])) else []


def _all_values_match(column: SampledColumn, pattern: str) -> bool:
    values = _values(column)
    return bool(values) and all(re.fullmatch(pattern, value) for value in values)


def _values(column: SampledColumn) -> list[str]:
    """The plain text of its first cells, without those that stand for a missing value."""
    return [plain(cell) for cell in column.cells[:CELLS_JUDGED] if re.search(r"\w", cell) and not is_missing(cell)]
