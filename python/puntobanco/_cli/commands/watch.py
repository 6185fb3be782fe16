"""The command `watch`: follow a live shoe, with every bet's exact edge and the roads."""

import math
import re
import shutil
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import zip_longest
from typing import Annotated

from typer import Option

import puntobanco as pb
from puntobanco._cli.bets import bet_of
from puntobanco._cli.options import RuleOptions
from puntobanco._game.cards import CODE_OF, SOME_TEN, SUITLESS, Rank, card_name
from puntobanco._game.columns import HANDS
from puntobanco._game.coups import Coup
from puntobanco._game.outcomes import WINNER_LETTERS, WINNER_NAMES
from puntobanco._game.rules import Rules, hand_places, require_uniform_shoes
from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import CATALOGUE
from puntobanco._odds.composition import CARDS_FOR_A_COUP, Composition, shoe_without
from puntobanco._odds.draws import Draws
from puntobanco._odds.exact import exact_under
from puntobanco._odds.payoff import UnknownSuitsError, payoff_of
from puntobanco._odds.values import is_settled_by_values
from puntobanco._render.document import Column, DataTable, Document
from puntobanco._render.text import as_text
from puntobanco._support.arguments import shown
from puntobanco._support.errors import BadValueError
from puntobanco._support.text import cell_width, counted, padded, printable
from puntobanco._table.road_cells import TITLES

from .table import HELP, QUIT, ROAD_COLUMNS, typed_lines

_INSTRUCTIONS = """Type each coup's cards as they are dealt: "K 5 9 7 2", or "Kh 5s 9d 7c 2c".
Digits alone also work, with 1 for an ace and 0 for a ten or face: "05972".
Or type the player's hand, a slash and the banker's: "K 5 2 / 9 7".
Commands: burn CARDS (seen outside a coup), undo, new (shoe), help, quit."""


def watch(
    game: RuleOptions,
    bet: Annotated[
        list[str] | None,
        Option(
            metavar="BET",
            help="A bet to show beside player, banker and tie. May be repeated. By default, all bets are shown.",
        ),
    ] = None,
) -> None:
    """Follow a live shoe, with exact house edges and the roads.

    Type the cards of each coup as they are dealt. Each bet's house edge is calculated again from the unseen cards.
    """
    game.warn_ignored_by_exact_odds("cut_card", "last_coup", "burn")
    rules = game.rules()
    bets = dict.fromkeys(bet_of(name) for name in [*WINNER_NAMES, *(bet or CATALOGUE)])
    require_uniform_shoes(rules, "watch", "The command simulate measures the edges under that procedure.")
    watched = [_WatchedBet(each, rules) for each in bets]

    history = [_SeenShoe()]  # every state so far, for undo
    print(exact_under(rules), _INSTRUCTIONS, "", _board(history[-1], watched, rules), sep="\n", flush=True)
    for line in typed_lines():
        order = line.strip().lower()
        if order in QUIT and order != "q":  # here, that is a queen
            return
        if order in HELP:
            print(_INSTRUCTIONS, flush=True)
            continue
        try:
            after = _after_order(order, history, rules)
            print(_board(after[-1], watched, rules), flush=True)  # which refuses cards that the shoe did not hold
            history = after
        except ValueError as error:
            print(f"Refused: {printable(str(error)).rstrip('.')}. Nothing has changed.", flush=True)


# The shoe, and the orders that change it


@dataclass(frozen=True)
class _SeenShoe:
    cards: tuple[int, ...] = ()  # their codes
    results: str = ""  # a letter for the winner of each coup
    latest_news: str = "A new shoe."


def _after_order(order: str, history: list[_SeenShoe], rules: Rules) -> list[_SeenShoe]:
    if not order:
        return history
    if order in ("undo", "u", "deshacer"):
        if len(history) == 1:
            raise BadValueError("there is nothing to undo")
        return history[:-1]
    if order in ("new", "nuevo"):
        return [*history, _SeenShoe()]
    burn = re.fullmatch(r"(?:burn|quemar)\b(.*)", order)
    if burn:
        return [*history, _after_burning(history[-1], _parse_cards(burn[1]))]
    return [*history, _after_a_coup(history[-1], order, rules)]


def _after_burning(shoe: _SeenShoe, cards: list[int]) -> _SeenShoe:
    if not cards:
        raise BadValueError('burn needs the cards that were seen, as in "burn K"')
    return _SeenShoe((*shoe.cards, *cards), shoe.results, f"Burnt: {_names(cards)}.")


def _after_a_coup(shoe: _SeenShoe, typed: str, rules: Rules) -> _SeenShoe:
    cards, coup = _parse_coup(typed, rules)
    results = shoe.results + WINNER_LETTERS[coup.winner]
    after = _SeenShoe((*shoe.cards, *cards), results, f"Coup {len(results)}: {_describe(cards, coup, rules)}.")
    if len(results) != rules.max_coups:
        return after
    _unseen(after, rules)  # which refuses cards that the shoe did not hold, before they are forgotten
    return _SeenShoe(latest_news=f"{after.latest_news} The cards are shuffled.")


def _describe(cards: list[int], coup: Coup, rules: Rules) -> str:
    player_places, banker_places = hand_places(rules, coup.player_drew, coup.banker_drew)
    player = _names([cards[place] for place in player_places])
    banker = _names([cards[place] for place in banker_places])
    result = "tie" if coup.winner == pb.Winner.TIE else f"{WINNER_NAMES[coup.winner]} wins"
    return f"player {player} = {coup.player_total}, banker {banker} = {coup.banker_total}, {result}"


def _names(cards: list[int]) -> str:
    return " ".join(map(card_name, cards))


def _unseen(shoe: _SeenShoe, rules: Rules) -> Composition:
    """A 0 is taken from whichever ten or face has most left, which is right for any bet that reads only values."""
    left = shoe_without([code for code in shoe.cards if code != SOME_TEN], rules, "the shoe so far")
    for _ in range(shoe.cards.count(SOME_TEN)):
        commonest = max(range(Rank.TEN, 13), key=left.ranks.__getitem__)
        if not left.ranks[commonest]:
            raise BadValueError(f"a shoe with decks={rules.decks} holds only {16 * rules.decks} tens and faces")
        left = left.without_rank(commonest)
    return left


# What is typed

_SUIT = "[cdhs♣♦♥♠♧♢♡♤]\ufe0f?"
_ACES_AS_ONES = {"1" + name[1:]: code for name, code in CODE_OF.items() if name.startswith("a")}
_CODES = CODE_OF | _ACES_AS_ONES | {"0": SOME_TEN}
_A_TEN = SUITLESS + Rank.TEN


def _parse_cards(text: str) -> list[int]:
    """Where cards are run together, each digit is one card, unless it is part of a 10 with a suit."""
    codes = []
    for word in re.findall(r"[^\s,]+", text):
        names = [word] if word in _CODES else re.findall(f"10{_SUIT}|.{_SUIT}|.", word)
        if not all(name in _CODES for name in names):
            raise BadValueError(f"{shown(word)} is neither a card nor a command", remedy='Type "help"')
        if len(names) > 1 and not word.isdigit() and re.search(f"10(?!{_SUIT})", word):
            raise BadValueError(
                f"the 10 in {shown(word)} could be a ten, or an ace and a 0", remedy="Put spaces between the cards"
            )
        codes += [_CODES[name] for name in names]
    return codes


def _parse_coup(typed: str, rules: Rules) -> tuple[list[int], Coup]:
    """The cards in dealing order, and the coup that the core plays from them. It must take them all."""
    hands = [_parse_cards(part) for part in re.split(r"[/|-]", typed)]
    is_by_hand = len(hands) > 1
    cards = _in_dealing_order(hands, rules) if is_by_hand else hands[0]
    if len(cards) < 4:
        raise BadValueError(f"a coup takes at least four cards, and you typed {len(cards)}")

    # The core needs six cards with ranks. Tens stand in for each 0, and for cards that were not typed.
    stacked = [_A_TEN if code == SOME_TEN else code for code in cards] + [_A_TEN, _A_TEN]
    coup = pb.coup([card_name(code) for code in stacked[:CARDS_FOR_A_COUP]], rules)

    due_places = hand_places(rules, coup.player_drew, coup.banker_drew)
    if is_by_hand:
        for name, places, hand in zip(HANDS, due_places, hands, strict=True):
            if len(hand) != len(places):
                action = "draws a third card" if len(places) == 3 else "stands"
                raise BadValueError(f"by the third-card rule, the {name} {action} there")
    taken = sum(map(len, due_places))
    if taken != len(cards):
        wanted = "another card" if taken > len(cards) else f"only {taken} cards"
        raise BadValueError(f"by the third-card rule, the coup {_names(cards[:CARDS_FOR_A_COUP])} takes {wanted}")
    return cards, coup


def _in_dealing_order(hands: list[list[int]], rules: Rules) -> list[int]:
    if len(hands) != 2 or not all(len(hand) in (2, 3) for hand in hands):
        raise BadValueError("type two hands, each of two or three cards")
    player, banker = hands
    player_places, banker_places = hand_places(rules, len(player) == 3, len(banker) == 3)
    card_by_place = dict(zip(player_places + banker_places, player + banker, strict=True))
    return [card_by_place[place] for place in sorted(card_by_place)]


# What is shown

_MAX_IN_ONE_COLUMN = 12  # more bets than this are set in several columns


class _WatchedBet:
    def __init__(self, bet: Bet, rules: Rules) -> None:
        self.name = bet.name
        self._payoff = payoff_of(bet, rules)

    @cached_property
    def _is_settled_by_values(self) -> bool:
        return is_settled_by_values(self._payoff)

    def house_edge(self, draws: Draws, tens_are_vague: bool) -> Fraction | None:
        """None if it depends on something that was not typed."""
        if tens_are_vague and not self._is_settled_by_values:
            return None
        try:
            return Fraction(-self._payoff.distribution(draws).mean)
        except UnknownSuitsError:
            return None


def _board(shoe: _SeenShoe, watched: list[_WatchedBet], rules: Rules) -> str:
    unseen = _unseen(shoe, rules)
    roads = pb.roads(shoe.results)
    parts = [f"{title}\n{roads.text(road, ROAD_COLUMNS)}" for road, title in TITLES.items() if getattr(roads, road)]

    lines = [f"{shoe.latest_news} Unseen: {counted(sum(unseen.ranks), 'card')}."]
    if sum(unseen.ranks) < CARDS_FOR_A_COUP:
        lines.append('No coup starts with fewer than six cards. Type "new" for the next shoe.')
    else:
        draws = Draws(unseen)
        edges = [each.house_edge(draws, tens_are_vague=SOME_TEN in shoe.cards) for each in watched]
        lines += _edge_lines([each.name for each in watched], edges)
    return "\n\n".join([*parts, "\n".join(lines)])


def _edge_lines(names: list[str], edges: list[Fraction | None]) -> list[str]:
    rows = [[name, _edge_words(edge)] for name, edge in zip(names, edges, strict=True)]
    if len(rows) <= _MAX_IN_ONE_COLUMN:
        lines = _in_columns(rows, 1)
    else:
        lines = _in_columns(rows, 3)
        width = cell_width(lines[0]) + len(" *")  # The heading leaves room for a star, so the layout stays the same.
        if width > shutil.get_terminal_size().columns:
            lines = _in_columns(rows, 2)

    if any(edge is not None and edge < 0 for edge in edges):
        lines.append("* favours the bettor.")
    if None in edges:
        lines.append("An unknown edge needs the suits to be typed, or ranks in place of 0.")
    return lines


def _in_columns(rows: list[list[str]], count: int) -> list[str]:
    depth = math.ceil(len(rows) / count)
    columns = [Column(None, "Bet", is_label=True), Column(None, "House edge  ")]  # padded as _edge_words pads
    tables = [DataTable(columns, rows[start : start + depth]) for start in range(0, len(rows), depth)]
    return _side_by_side([as_text(Document([table])).splitlines() for table in tables])


def _edge_words(edge: Fraction | None) -> str:
    """Each leaves room for the star, so that the digits line up."""
    if edge is None:
        return "unknown  "
    return f"{float(edge):.4%} {'*' if edge < 0 else ' '}"


def _side_by_side(tables: list[list[str]]) -> list[str]:
    widths = [cell_width(table[0]) + 3 for table in tables]
    return ["".join(map(padded, row, widths)).rstrip() for row in zip_longest(*tables, fillvalue="")]
