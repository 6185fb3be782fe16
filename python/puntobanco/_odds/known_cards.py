"""A bettor who knows something of the next cards, and picks the best bet.

What is seen of one card is the group that it is in. A sight is a group for each of the known places.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, product

import numpy as np

from puntobanco._game.cards import RANK_NAMES, CardsLike, Rank
from puntobanco._game.outcomes import WINNER_NAMES
from puntobanco._game.rules import Rules, RulesLike, as_rules, require_uniform_shoes
from puntobanco._render.document import Column, DataTable, Document, Facts, formatted
from puntobanco._render.documented import Documented
from puntobanco._run.progress import Meter
from puntobanco._support.arguments import is_number, items, shown, whole_number
from puntobanco._support.arrays import Columns, frozen
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.public import returned

from .bet import Bet
from .card_sets import ANY_CARD, CardSet, as_card_set, card_names
from .catalogue import BetLike, as_bets
from .composition import CARDS_FOR_A_COUP, full_shoe
from .draws import Draws
from .exact import exact_under
from .given import Given, as_places
from .payoff import Payoff, payoff_of

MAX_SIGHTS = 10**6
_MAX_PRINTED = 256
_SIGHTS_AT_ONCE = 256  # a sweep costs little more for many sights than for one
_EACH_VALUE = [*"A23456789", "10 J Q K"]


@returned
@dataclass(frozen=True, repr=False, eq=False)
class KnownCards(Documented):
    """A bettor's advantage from knowing something about the next cards, and how to bet. `known_cards` returns it.

    Attributes:
        edge: The bettor's expected win in units per coup dealt, including the coups that are sat out, as a Fraction.
        frequency: The share of coups that are bet on, as a Fraction.
        table: `Columns` with a row for each combination that the bettor can see. `seen` has the group of each known
            card, with commas between them, and `chance` is its probability. `bet` is the best bet, and `advantage` is
            that bet's expected value. Where the bettor sits out, they are "" and 0.

    >>> import puntobanco as pb
    >>> known = pb.known_cards(groups=["6 7 8 9"])
    >>> round(float(known.edge), 4), known.table.seen[0], known.table.bet[0]
    (0.0676, '6 7 8 9', 'player')
    """

    _rules: Rules
    _cards: tuple[int, ...]  # the places that are known
    edge: Fraction
    frequency: Fraction
    table: Columns

    def __repr__(self) -> str:
        return f"<KnownCards: {float(self.edge):.4%} a coup, betting on {float(self.frequency):.4%} of them>"

    def _document(self) -> Document:
        cards = "card" if len(self._cards) == 1 else "cards"
        caption = [
            f"Knowing {cards} {', '.join(map(str, self._cards))} of a full shoe. {exact_under(self._rules)}",
            f"The bettor wins {float(self.edge):.4%} of a unit per coup dealt, "
            f"and bets on {float(self.frequency):.4%} of coups.",
        ]
        # Where the bettor sits out, the bet is "" and the advantage is 0.
        columns = [
            Column("seen", "Seen", is_label=True),
            Column("bet", "Bet", lambda name: name or "-", is_label=True),
            Column("chance", "Chance", formatted(".4%")),
            Column("advantage", "Advantage", lambda advantage: f"{advantage:.4%}" if advantage else "-"),
        ]
        values = [self.table[str(column.key)].tolist() for column in columns]
        rows = list(zip(*values, strict=True))
        figures = {
            "cards": self._cards,
            "edge": self.edge,
            "frequency": self.frequency,
            "edge_fraction": str(self.edge),
            "frequency_fraction": str(self.frequency),
        }
        table = DataTable(columns, rows, caption, key="table", json_shape="columns", most_printed=_MAX_PRINTED)
        return Document([Facts(figures), table])


def known_cards(
    cards: int | Iterable[int] = (1,),
    groups: Iterable[CardsLike] | None = None,
    bets: Iterable[BetLike] = WINNER_NAMES,
    rules: RulesLike = None,
) -> KnownCards:
    """Calculates a bettor's advantage from hole carding or edge sorting: from knowing something about the next cards.

    The shoe is full. The bettor stakes one unit on the best bet, or sits out if no bet has a positive expected value.

    Args:
        cards: The positions of the known cards in the order of dealing, each from 1 to 6.
        groups: The groups of cards that the bettor can tell apart, such as ["6 7 8 9"]. The cards that are in no group
            form one more group. With None, the bettor knows each card's value.
        bets: The bets on offer. If two are equally good, the bettor makes the first.
        rules: A `Rules`, a preset's name, or None for the default (Spanish) rules.

    Returns:
        A `KnownCards`, with the overall advantage and the best bet for each combination that can be seen.

    Raises:
        TypeError: If a group has plain numbers instead of text or members of `Rank`.
        ValueError: If a position is repeated, a card is in two groups, there are more than 10**6 combinations of
            groups, or the rules' shuffle procedure could change the odds.

    >>> import puntobanco as pb
    >>> pb.known_cards(cards=[1], groups=["6 7 8 9"])
    <KnownCards: 6.7647% a coup, betting on 100.0000% of them>
    """
    rules = as_rules(rules)
    places = _as_known_places(cards)
    card_sets = _as_groups(groups)
    offered = [payoff_of(bet, rules) for bet in as_bets(bets)]
    require_uniform_shoes(rules, "The value of a known card", "Use track to measure what that shuffle gives away.")
    if not offered:
        raise BadValueError("bets must offer at least one bet", argument="bets")
    size = len(card_sets) ** len(places)
    if size > MAX_SIGHTS:
        raise BadValueError(
            f"{len(places)} cards in {len(card_sets)} groups make {size:,} combinations, and the limit is 10**6"
        )

    sights = _every_sight(places, card_sets, rules)
    decisions: list[_Decision] = []
    with Meter(None, size, "sights") as meter:
        for done in range(0, size, _SIGHTS_AT_ONCE):
            meter.show(done)
            possible = [draws for draws in islice(sights, _SIGHTS_AT_ONCE) if draws.total]
            if possible:
                decisions += _decide(possible, offered)
    return _summed_up(decisions, places, rules)


def worth_of_first_card(bet: Bet, rules: Rules) -> Fraction:
    """The win a coup from one unit on this bet, whenever the first card favours it.

    This takes a sum for each card that the bet can tell apart, so do not ask it if its `odds_may_take_minutes`.
    """
    payoff = payoff_of(bet, rules)
    if payoff.is_priced_by_tally:
        groups = _EACH_VALUE
    elif payoff.has_engine_form and payoff.may_read_suits:
        groups = [rank + suit for rank in RANK_NAMES for suit in "cdhs"]
    else:
        groups = list(RANK_NAMES)
    return known_cards([1], groups, [bet], rules).edge


@dataclass(frozen=True, slots=True)
class _Decision:
    """What the bettor does on one sight."""

    seen: str
    ways: int  # the ordered draws of six cards that show it
    bet: str  # "" to sit out
    advantage: Fraction


def _every_sight(places: Sequence[int], groups: Sequence[CardSet], rules: Rules) -> Iterator[Draws]:
    shoe = full_shoe(rules)
    words = {group: " ".join(card_names(group)) for group in groups}
    for sight in product(groups, repeat=len(places)):
        in_dealing_order = [ANY_CARD] * CARDS_FOR_A_COUP
        for place, group in zip(places, sight, strict=True):
            in_dealing_order[place - 1] = group
        seen = ", ".join(words[group] for group in sight)
        yield Draws(shoe, Given(seen, as_places(in_dealing_order, rules)))


def _decide(sights: Sequence[Draws], offered: Sequence[Payoff]) -> Iterator[_Decision]:
    distributions_by_bet = [payoff.distributions(sights) for payoff in offered]
    for number, draws in enumerate(sights):
        best_bet = ""
        best_advantage = Fraction(0)
        for payoff, distributions in zip(offered, distributions_by_bet, strict=True):
            if distributions[number].mean > best_advantage:
                best_bet = payoff.bet.name
                best_advantage = distributions[number].mean
        assert draws.given
        yield _Decision(draws.given.words, draws.total, best_bet, best_advantage)


def _summed_up(decisions: Sequence[_Decision], places: tuple[int, ...], rules: Rules) -> KnownCards:
    all_ways = math.perm(52 * rules.decks, CARDS_FOR_A_COUP)
    bet_on = [decision for decision in decisions if decision.advantage]
    edge = Fraction(sum(decision.ways * decision.advantage for decision in bet_on), all_ways)
    frequency = Fraction(sum(decision.ways for decision in bet_on), all_ways)
    # Text is kept as objects, since an array of fixed width would take hundreds of bytes a row.
    table = {
        "seen": np.array([decision.seen for decision in decisions], object),
        "chance": np.array([decision.ways / all_ways for decision in decisions]),
        "bet": np.array([decision.bet for decision in decisions], object),
        "advantage": np.array([float(decision.advantage) for decision in decisions]),
    }
    return KnownCards(rules, places, edge, frequency, Columns({name: frozen(column) for name, column in table.items()}))


def _as_known_places(cards: object) -> tuple[int, ...]:
    given = (
        [cards] if is_number(cards) else items("cards", cards, "a list of positions in the dealing order, from 1 to 6")
    )
    places = tuple(whole_number("each of cards", place, 1, CARDS_FOR_A_COUP) for place in given)
    if not places or len(set(places)) < len(places):
        raise BadValueError(
            f"cards must name at least one position, and none twice, not {shown(cards)}", argument="cards"
        )
    return places


def _as_groups(groups: object) -> list[CardSet]:
    """The groups that were named, and then the cards that are in none of them, if there are any."""
    wanted = 'a list of groups of cards, such as ["6 7 8 9"]'
    card_sets = [_as_group(group) for group in items("groups", _EACH_VALUE if groups is None else groups, wanted)]
    named = 0
    for cards in card_sets:
        if cards & named:
            twice = " ".join(card_names(cards & named))
            raise BadValueError(f"groups has {twice} in more than one group", argument="groups")
        named |= cards
    if named != ANY_CARD:
        card_sets.append(ANY_CARD & ~named)
    return card_sets


def _as_group(group: object) -> CardSet:
    if isinstance(group, str):
        return as_card_set("groups", group)
    cards = [group] if is_number(group) else items("each of groups", group, "cards")
    if any(is_number(card) and not isinstance(card, Rank) for card in cards):
        raise BadTypeError(
            f"groups has {shown(group)}, and a number could be a value, a rank or a code",
            argument="groups",
            remedy='Write cards as "6 7 8 9".',
        )
    return as_card_set("groups", cards)
