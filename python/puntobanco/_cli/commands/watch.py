"""The command `watch`: follow a live shoe, with every bet's exact edge and the roads."""

import re
from contextlib import suppress
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np
from typer import Option

import puntobanco as pb
from puntobanco._cli.options import RuleOptions, bet_of
from puntobanco._game.cards import CODE_OF, NO_CARD, SOME_TEN, SUITLESS, card_name
from puntobanco._game.coups import HANDS, Coups, UnknownError
from puntobanco._game.outcomes import WINNER_LETTERS, WINNER_NAMES
from puntobanco._game.rules import Rules, hand_places, require_uniform_shoes
from puntobanco._odds.bet import Bet, evaluate
from puntobanco._odds.catalogue import CATALOGUE
from puntobanco._odds.draws import Composition, Draws, without_cards
from puntobanco._odds.exact import exact_under
from puntobanco._odds.listing import every_coup
from puntobanco._odds.payoff import UnknownSuitsError, payoff_of
from puntobanco._render.grid import Grid
from puntobanco._support.arguments import shown
from puntobanco._support.errors import BadValueError
from puntobanco._support.text import cell_width, counted, padded, printable
from puntobanco._table.roads import TITLES

from .table import HELP, QUIT, ROAD_COLUMNS, typed_lines

_INSTRUCTIONS = """Type each coup's cards as they are dealt: "K 5 9 7 2", or "Kh 5s 9d 7c 2c".
Bare digits will do, with 1 for an ace and 0 for any ten or face: "05972".
Or type the player's hand, a slash and the banker's: "K 5 2 / 9 7".
Other orders: burn CARDS (seen, but in no coup), undo, new (shoe), help, quit."""
_TEN = SUITLESS + 9
_CODES = CODE_OF | {"0": SOME_TEN} | {"1" + name[1:]: code for name, code in CODE_OF.items() if name[0] == "a"}
_SUIT = "[cdhs♣♦♥♠♧♢♡♤]\ufe0f?"
_ACROSS = 3


class _Shoe(NamedTuple):
    """What has been seen of one."""

    cards: tuple[int, ...] = ()
    results: str = ""
    last: str = "A new shoe."


def watch(
    game: RuleOptions,
    bet: Annotated[
        list[str] | None,
        Option(help="A bet to show beside player, banker and tie. May be repeated. By default, the whole catalogue."),
    ] = None,
) -> None:
    """Follow a live shoe, with exact edges and the roads."""
    game.warn_if_dealt("cut_card", "last_coup", "burn")
    rules, bets = game.rules(), dict.fromkeys(map(bet_of, [*WINNER_NAMES, *(bet or CATALOGUE)]))
    require_uniform_shoes(rules, "watch", "The command simulate measures the edges under that procedure.")
    watched = [_Watched(each, rules) for each in bets]
    shoes = [_Shoe()]  # every state so far, for undo
    print(exact_under(rules), _INSTRUCTIONS, "", _board(shoes[-1], watched, rules), sep="\n", flush=True)
    for line in typed_lines():
        if (order := line.strip().lower()) in QUIT and order != "q":  # which is a queen
            return
        if order in HELP:
            print(_INSTRUCTIONS, flush=True)
            continue
        try:
            after = _obeyed(order, shoes, rules)
            print(_board(after[-1], watched, rules), flush=True)
            shoes = after
        except ValueError as error:
            print(f"Refused: {printable(str(error)).rstrip('.')}. Nothing has changed.", flush=True)


def _obeyed(order: str, shoes: list[_Shoe], rules: Rules) -> list[_Shoe]:
    shoe = shoes[-1]
    if not order:
        return shoes
    if order in ("undo", "u", "deshacer"):
        if len(shoes) == 1:
            raise BadValueError("there is nothing to undo")
        return shoes[:-1]
    if order in ("new", "nuevo"):
        return [*shoes, _Shoe()]
    if burnt := re.fullmatch(r"(?:burn|quemar)\b(.*)", order):
        if not (cards := _cards(burnt[1])):
            raise BadValueError('burn needs the cards that were seen, as in "burn K"')
        return [*shoes, _Shoe((*shoe.cards, *cards), shoe.results, f"Burnt: {_names(cards)}.")]
    cards, coup = _coup(order, rules)
    places = hand_places(rules, coup.player_drew, coup.banker_drew)
    player, banker = (_names([cards[place] for place in hand]) for hand in places)
    verdict = "tie" if coup.winner == pb.Winner.TIE else f"{WINNER_NAMES[coup.winner]} wins"
    hands = f"player {player} = {coup.player_total}, banker {banker} = {coup.banker_total}"
    results = shoe.results + WINNER_LETTERS[coup.winner]
    after = _Shoe((*shoe.cards, *cards), results, f"Coup {len(results)}: {hands}, {verdict}.")
    if len(results) == rules.max_coups:
        _left(after, rules)  # which refuses cards that the shoe did not hold
        after = _Shoe(last=f"{after.last} The cards are shuffled.")
    return [*shoes, after]


def _names(cards: list[int]) -> str:
    return " ".join(map(card_name, cards))


def _cards(text: str) -> list[int]:
    """Where cards are run together each digit is one, unless it is a 10 with a suit."""
    codes = []
    for word in re.findall(r"[^\s,]+", text):
        names = [word] if word in _CODES else re.findall(f"10{_SUIT}|.{_SUIT}|.", word)
        if not all(name in _CODES for name in names):
            raise BadValueError(f'{shown(word)} is no card and no order. Type "help"')
        if names[1:] and not word.isdigit() and re.search(f"10(?!{_SUIT})", word):
            raise BadValueError(
                f"the 10 in {shown(word)} could be a ten, or an ace and a 0. Put spaces between the cards"
            )
        codes += [_CODES[name] for name in names]
    return codes


def _coup(order: str, rules: Rules) -> tuple[list[int], "pb.Coup"]:
    """The cards in dealing order, and their coup, which must take them all."""
    hands = [_cards(part) for part in re.split(r"[/|-]", order)]
    cards = hands[0]
    if hands[1:]:
        if len(hands) > 2 or not all(2 <= len(hand) <= 3 for hand in hands):
            raise BadValueError("there are two hands, each of two or three cards")
        (first, second, *thirds), (third, fourth, *more) = hands
        cards = [first, *((third, second) if rules.deal == "alternate" else (second, third)), fourth, *thirds, *more]
    if len(cards) < 4:
        raise BadValueError(f"a coup takes at least four cards, and that is {len(cards)}")
    coup = pb.coup([card_name(_TEN if code == SOME_TEN else code) for code in [*cards, _TEN, _TEN][:6]], rules)
    places = hand_places(rules, coup.player_drew, coup.banker_drew)
    for name, hand, typed in zip(HANDS, places, hands if hands[1:] else [], strict=False):
        if len(hand) != len(typed):
            raise BadValueError(f"by the tableau, the {name} {'draws a third card' if hand[2:] else 'stands'} there")
    if (taken := sum(map(len, places))) != len(cards):
        wanted = "another card" if taken > len(cards) else f"only {taken} cards"
        raise BadValueError(f"by the tableau, the coup {_names(cards[:6])} takes {wanted}")
    return cards, coup


class _Watched:
    def __init__(self, bet: Bet, rules: Rules) -> None:
        self.name, self._bet, self._rules, self._payoff = bet.name, bet, rules, payoff_of(bet, rules)

    @cached_property
    def _takes_digits(self) -> bool:
        """Whether it can be paid on every coup whose tens and faces are known only as 0."""
        hands, cells, _ = every_coup(10)
        assert cells is not None
        if self._bet.sees == "outcome":  # then one coup for each cell and each place of the tens will do
            rows = np.unique(cells.astype(np.int64) * 64 + (hands == 9) @ 2 ** np.arange(6), return_index=True)[1]
            hands, cells = hands[rows], cells[rows]
        codes = np.where(hands == 9, SOME_TEN, np.where(hands == NO_CARD, hands, hands + np.uint8(SUITLESS)))
        with suppress(UnknownError):
            evaluate(self._bet, Coups(self._rules, codes[:, :3], codes[:, 3:], cells))
            return True
        return False

    def edge(self, draws: Draws, digits: bool) -> str:
        if digits and not self._takes_digits:
            return "unknown  "
        try:
            mean = self._payoff.distribution(draws).mean
        except UnknownSuitsError:
            return "unknown  "
        return f"{float(-mean):.4%} {'*' if mean > 0 else ' '}"


def _left(shoe: _Shoe, rules: Rules) -> Composition:
    """A 0 is taken from whichever ten or face has most left, which is right for any bet that reads only values."""
    left = without_cards(rules, "the shoe so far", [code for code in shoe.cards if code != SOME_TEN])
    for _ in range(shoe.cards.count(SOME_TEN)):
        if not left.ranks[rank := max(range(9, 13), key=left.ranks.__getitem__)]:
            raise BadValueError(f"a shoe with decks={rules.decks} holds only {16 * rules.decks} tens and faces")
        left = left.without(rank, by_card=False)
    return left


def _board(shoe: _Shoe, watched: list[_Watched], rules: Rules) -> str:
    left, roads = _left(shoe, rules), pb.roads(shoe.results)
    drawn = [road for road in TITLES if getattr(roads, road)]
    parts = [f"{TITLES[road]}\n{roads.text(road, ROAD_COLUMNS)}" for road in drawn]
    status = f"{shoe.last} Unseen: {counted(sum(left.ranks), 'card')}."
    if sum(left.ranks) < 6:
        return "\n\n".join([*parts, f'{status}\nNo coup starts with fewer than six. Type "new" for the next shoe.'])
    draws = Draws(left)
    edges = [(each.name, each.edge(draws, SOME_TEN in shoe.cards)) for each in watched]
    depth = -(-len(edges) // _ACROSS) if len(edges) > 12 else len(edges)
    columns = [
        Grid([], ["Bet", "House edge  "], edges[start : start + depth]).text().splitlines()
        for start in range(0, len(edges), depth)
    ]
    lines = [
        "".join(padded("".join(column[row : row + 1]), cell_width(column[0]) + 3) for column in columns).rstrip()
        for row in range(depth + 1)
    ]
    notes = {"*": "* favours the bettor.", "unknown": "An unknown edge needs suits, or ranks in place of 0."}
    lines += [note for sign, note in notes.items() if any(sign in edge for _, edge in edges)]
    return "\n\n".join([*parts, "\n".join([status, *lines])])
