"""A bettor who knows something of the next cards, and picks the best bet."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import islice, product
from operator import or_
from typing import Any

import numpy as np

from puntobanco._game.cards import RANK_NAMES, CardsLike, Rank
from puntobanco._game.outcomes import WINNER_NAMES
from puntobanco._game.rules import Rules, RulesLike, as_rules, require_uniform_shoes
from puntobanco._render.grid import Grid, Tabulated
from puntobanco._run.progress import Meter
from puntobanco._support.arguments import is_number, items, shown, whole_number
from puntobanco._support.arrays import Columns, frozen
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.public import returned

from .bet import Bet
from .catalogue import BetLike, as_bets
from .draws import ANY_CARD, Draws, Given, card_set, composition, in_places, set_words
from .exact import exact_under
from .payoff import payoff_of

MOST_SIGHTS = 10**6
_MOST_SHOWN = 256
_AT_ONCE = 256
_VALUES = [*"A23456789", "10 J Q K"]


@returned
@dataclass(frozen=True, repr=False, eq=False)
class KnownCards(Tabulated):
    """What a glimpse of the next cards is worth, and how it would be bet. `known_cards` makes it.

    Attributes:
        edge: The bettor's win per coup dealt, as a Fraction.
        frequency: The share of coups that are bet on, as a Fraction.
        table: `Columns` with a row for each sight that can occur: what is `seen`, with commas between the places;
            its `chance`; the best `bet`, which is "" to sit out; and that bet's `advantage`, which is then 0.

    >>> import puntobanco as pb
    >>> known = pb.known_cards(groups=["6 7 8 9"])
    >>> round(float(known.edge), 4), known.table.seen[0], known.table.bet[0]
    (0.0676, '6 7 8 9', 'player')
    """

    _rules: Rules
    _cards: tuple[int, ...]
    edge: Fraction
    frequency: Fraction
    table: Columns

    def __repr__(self) -> str:
        return f"<KnownCards: {float(self.edge):.4%} a coup, betting on {float(self.frequency):.4%} of them>"

    def _grid(self) -> Grid:
        sights = zip(*(column[:_MOST_SHOWN].tolist() for column in self.table.values()), strict=True)
        rows = [[seen, bet or "-", f"{chance:.4%}", f"{won:.4%}" if bet else "-"] for seen, chance, bet, won in sights]
        caption = [
            f"Knowing card{'s' * (len(self._cards) > 1)} {', '.join(map(str, self._cards))} of a full shoe. "
            f"{exact_under(self._rules)}",
            f"The win is {float(self.edge):.4%} of a unit a coup dealt, from bets on {float(self.frequency):.4%}.",
        ]
        if len(self.table.seen) > _MOST_SHOWN:
            caption.append(f"These are the first {_MOST_SHOWN} of {len(self.table.seen):,} rows.")
        return Grid(caption, ["Seen", "Bet", "Chance", "Advantage"], rows, labels=2)


def known_cards(
    cards: int | Iterable[int] = (1,),
    groups: Iterable[CardsLike] | None = None,
    bets: Iterable[BetLike] = WINNER_NAMES,
    rules: RulesLike = None,
) -> KnownCards:
    """What it is worth to know something of the next cards of a full shoe, as by edge sorting or a flashed card.

    The bettor puts one unit on the best bet, or sits out if none has a positive expectation.

    Args:
        cards: The places that are known, from 1 to 6, in the order that the rules deal.
        groups: What is known of each: which of these groups it is in, such as ["6 7 8 9"]. The cards in no group make
            one more. None tells each value apart.
        bets: The bets on offer. Of two that are equally good, the first is made.
        rules: A `Rules`, a preset's name, or None for Spain's.

    Returns:
        `KnownCards`.

    Raises:
        TypeError: If a group has plain numbers, and not text or members of `Rank`.
        ValueError: If a place is repeated, a card is in two groups, there are more than 10**6 sights, or the rules'
            shuffle procedure could change the odds.

    >>> import puntobanco as pb
    >>> pb.known_cards(cards=[1], groups=["6 7 8 9"])
    <KnownCards: 6.7647% a coup, betting on 100.0000% of them>
    """
    rules, places, sets, offered = as_rules(rules), _places(cards), _groups(groups), as_bets(bets)
    require_uniform_shoes(rules, "The worth of a glimpse", "track measures what it gives away.")
    if not offered:
        raise BadValueError("bets must offer at least one bet")
    if (size := len(sets) ** len(places)) > MOST_SIGHTS:
        raise BadValueError(f"{len(places)} cards in {len(sets)} groups make {size:,} sights, and the limit is 10**6")
    shoe, pricers = composition(rules, None, None, None), [payoff_of(bet, rules).distributions for bet in offered]
    everything, words = math.perm(sum(shoe.ranks), 6), {group: set_words(group) for group in sets}

    def draws_of(sight: Sequence[int]) -> Draws:
        seen = dict(zip(places, sight, strict=True))
        dealt = [seen.get(place, ANY_CARD) for place in range(1, 7)]
        return Draws(shoe, Given(", ".join(words[group] for group in sight), in_places(dealt, rules)))

    sights, won, staked = product(sets, repeat=len(places)), Fraction(), 0
    columns: dict[str, list[Any]] = {"seen": [], "chance": [], "bet": [], "advantage": []}
    with Meter(None, size, "sights") as meter:
        for start in range(0, size, _AT_ONCE):
            meter.show(start)
            batch = [draws for draws in map(draws_of, islice(sights, _AT_ONCE)) if draws.total]
            for draws, *priced in zip(batch, *(pricer(batch) for pricer in pricers if batch), strict=True):
                assert draws.given
                means, ways = [Fraction(), *(found.mean for found in priced)], draws.total
                best = means.index(max(means))
                won, staked = won + ways * means[best], staked + ways * (best > 0)
                row = draws.given.words, ways / everything, offered[best - 1].name if best else "", float(means[best])
                for column, value in zip(columns.values(), row, strict=True):
                    column.append(value)
    # Text is kept as objects, since an array of fixed width would take hundreds of bytes a row.
    table = {name: frozen(np.array(v, object if name in ("seen", "bet") else float)) for name, v in columns.items()}
    return KnownCards(rules, places, won / everything, Fraction(staked, everything), Columns(table))


def worth_of_first_card(bet: Bet, rules: Rules) -> Fraction:
    """The win a coup from one unit on this bet, whenever the first card favours it.

    This takes a sum for each card that the bet can tell apart, so do not ask it if its `odds_may_take_minutes`.
    """
    payoff = payoff_of(bet, rules)
    if payoff.is_priced_by_tally:
        groups = _VALUES
    elif payoff.has_engine_form and payoff.may_read_suits:
        groups = [rank + suit for rank in RANK_NAMES for suit in "cdhs"]
    else:
        groups = list(RANK_NAMES)
    return known_cards([1], groups, [bet], rules).edge


def _places(cards: object) -> tuple[int, ...]:
    given = [cards] if is_number(cards) else items("cards", cards, "a list of places in the dealing order, from 1 to 6")
    places = tuple(whole_number("each of cards", place, 1, 6) for place in given)
    if not places or len(set(places)) < len(places):
        raise BadValueError(f"cards must name at least one place, and none twice, not {shown(cards)}")
    return places


def _group(group: object) -> int:
    cards = (
        group if isinstance(group, str) else [group] if is_number(group) else items("each of groups", group, "cards")
    )
    if any(is_number(card) and not isinstance(card, Rank) for card in cards):
        raise BadTypeError(
            f'groups has {shown(group)}, and a number could be a value, a rank or a code. Write cards as "6 7 8 9".'
        )
    return card_set("groups", cards)


def _groups(groups: object) -> list[int]:
    wanted = 'a list of groups of cards, such as ["6 7 8 9"]'
    sets = [_group(group) for group in items("groups", _VALUES if groups is None else groups, wanted)]
    for number, group in enumerate(sets):
        if twice := group & reduce(or_, sets[:number], 0):
            raise BadValueError(f"groups has {set_words(twice)} in more than one group")
    return [group for group in (*sets, ANY_CARD - sum(sets)) if group]
