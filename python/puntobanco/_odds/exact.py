"""Exact odds for the next coup of any shoe, and a bet's expectation on many shoes at once."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from puntobanco._game.cards import CardsLike
from puntobanco._game.limits import MAX_CARDS
from puntobanco._game.outcomes import SHAPE, WINNER_NAMES
from puntobanco._game.rules import Rules, RulesLike, as_rules, describe, each_shoe_is_uniform, require_uniform_shoes
from puntobanco._render.document import Column, DataTable, Document, formatted
from puntobanco._render.documented import Documented
from puntobanco._run.options import local_workers, plan_run
from puntobanco._support.arguments import one_of
from puntobanco._support.arrays import Array, Floats, Ints, frozen, whole_numbers
from puntobanco._support.errors import BadValueError
from puntobanco._support.public import returned

from .bet import Bet, parts_of
from .catalogue import BetLike, as_bet
from .composition import CARDS_FOR_A_COUP, Composition, as_composition, full_shoe
from .draws import Draws
from .given import Given, GivenLike, as_given, why_impossible
from .laws.distribution import Distribution
from .payoff import payoff_of
from .paytable import EventRow, event_rows, payout_rows  # stored pickles look for EventRow in this module
from .removal import effects_of_removal

_SIMULATE_INSTEAD = "Use simulate to measure the odds under that procedure."


@returned
class PaytableRow(NamedTuple):
    """A row of `Odds.paytable`: a `payout`, its `probability`, and their product `expected_return`, as Fractions.

    >>> import puntobanco as pb
    >>> row = pb.exact().paytable("player_pair")[0]
    >>> row.payout, row.probability, row.expected_return
    (Fraction(11, 1), Fraction(31, 415), Fraction(341, 415))
    """

    payout: Fraction
    probability: Fraction
    expected_return: Fraction


@returned
class Odds(Documented):
    """The exact odds of the next coup (round), for any bet. `exact` returns them.

    They print as a table of the three main bets. Each method takes a `Bet` or its name.

    For a bet that sees "suited" or "cards", each call enumerates every possible coup, which takes from a second to
    minutes. Use `events` to get all of such a bet's figures from one call. In an interactive session a progress bar is
    shown, and Ctrl-C stops the enumeration.

    Attributes:
        rules: The `Rules` that the bets are paid under.
        ways: The number of ordered six-card draws that give each outcome and meet the condition in `given`. It is a
            read-only int64 array, with the shape of a simulation's tally.
        total: The sum of `ways`.
        chance: The probability of the condition in `given`, as a Fraction. It is 1 if there is no condition.
        counts: The number of cards of each rank in the shoe, from ace to king, including any cards in `given`.

    >>> import puntobanco as pb
    >>> print(pb.exact())
    Exact odds from 416 cards. Rules: spain.
    <BLANKLINE>
    Bet     Probability  House edge      SD
    player     44.6247%     1.2351%  0.9512
    banker     45.8597%     1.0579%  0.9274
    tie         9.5156%    14.3596%  2.6409
    """

    rules: Rules
    counts: tuple[int, ...]
    ways: Ints
    total: int
    chance: Fraction

    def __init__(
        self, rules: Rules, _ranks: tuple[int, ...], _cards: tuple[int, ...] | None, _given: tuple[Any, ...] = ()
    ) -> None:
        """The arguments are plain data, since pickles hold them."""
        self._draws = Draws(Composition(_ranks, _cards), Given(*_given) if _given else None)
        self.rules = rules
        self.counts = _ranks
        self.ways = frozen(self._draws.tally.reshape(SHAPE))
        self.total = self._draws.total
        self.chance = Fraction(self.total, math.perm(sum(_ranks), CARDS_FOR_A_COUP))

    def probability(self, bet: BetLike) -> Fraction:
        """The hit frequency: the probability that `bet` wins something, as a Fraction.

        Raises:
            ValueError: If the bet has no exact odds, or reads suits and a card was named without its suit.

        >>> import puntobanco as pb
        >>> pb.exact().probability("player_pair")
        Fraction(31, 415)
        """
        return Fraction(self._distribution(bet).chance)

    def house_edge(self, bet: BetLike, per: str = "coup") -> Fraction:
        """The house edge: the expected loss per unit staked on `bet`, as a Fraction. The expected value is minus this.

        Args:
            bet: A `Bet` or its name.
            per: "coup" counts every coup, including pushes. "resolved" leaves pushes out: it divides the same loss by
                the probability that the bet does not push.

        Raises:
            ValueError: If the bet has no exact odds, or reads suits and a card was named without its suit. Also if
                `per` is "resolved", and the bet always pushes or is a sum of different bets that can break even.

        >>> import puntobanco as pb
        >>> pb.exact().house_edge("player_pair")
        Fraction(43, 415)
        >>> f"{float(pb.exact().house_edge('banker', per='resolved')):.4%}"
        '1.1692%'
        """
        per = one_of("per", per, ["coup", "resolved"])
        payoff = payoff_of(as_bet(bet), self.rules)
        law = payoff.distribution(self._draws)
        if per == "coup":
            return Fraction(-law.mean)
        chance_resolved = 1 - payoff.chance_of_push(law)
        if chance_resolved == 0:
            raise BadValueError(
                f"bet {payoff.bet.name!r} always pushes on this coup, so it has no edge per resolved bet",
                argument="per",
            )
        if chance_resolved < 1 and _is_a_sum_of_different_bets(payoff.bet):
            # The player and the banker together net nothing when the player wins, and yet both are resolved.
            raise BadValueError(
                f"bet {payoff.bet.name!r} is a sum, which may break even though none of its bets pushes, so it has "
                "no edge per resolved bet",
                argument="per",
                remedy="Ask for the edge of each of its bets separately.",
            )
        return Fraction(-law.mean) / chance_resolved

    def return_to_player(self, bet: BetLike) -> Fraction:
        """The return to player (RTP) of `bet`, as a Fraction.

        It is the amount expected back, as a share of the amount paid in, which includes every stake of a sum of bets
        and any fee. For a single bet with no fee, it is 1 minus the house edge.

        Raises:
            ValueError: If the bet has no exact odds, or reads suits and a card was named without its suit.

        >>> import puntobanco as pb
        >>> pb.exact().return_to_player("player_pair")
        Fraction(372, 415)
        """
        payoff = payoff_of(as_bet(bet), self.rules)
        return 1 + Fraction(payoff.distribution(self._draws).mean) / payoff.put_down

    def std(self, bet: BetLike) -> float:
        """The standard deviation of the net win of one unit on `bet`, for one coup.

        Raises:
            ValueError: If the bet has no exact odds, or reads suits and a card was named without its suit.

        >>> import puntobanco as pb
        >>> round(pb.exact().std("tie"), 4)
        2.6409
        """
        return self._distribution(bet).std

    def paytable(self, bet: BetLike) -> list[PaytableRow]:
        """A list with a `PaytableRow` for each possible payout of `bet`, highest first.

        The rows' expected returns add up to the bet's expected value, which is minus the house edge.

        Raises:
            ValueError: If the bet has no exact odds, or reads suits and a card was named without its suit.

        >>> import puntobanco as pb
        >>> [(float(row.payout), round(float(row.probability), 4)) for row in pb.exact().paytable("banker")]
        [(0.95, 0.4586), (0.0, 0.0952), (-1.0, 0.4462)]
        """
        rows = payout_rows(self._distribution(bet))
        return [PaytableRow(row.payout, row.probability, row.expected_return) for row in rows]

    def events(self, bet: BetLike) -> list[EventRow]:
        """A list with a row for each event of `bet`, in the bet's own order, and then a row for losing.

        Each row has a `label`, a `payout`, its `combinations` (ordered draws of six cards, out of `total`), a
        `probability` and an `expected_return`. An event that cannot occur still has a row. If the bet has no labels,
        each row is labelled with its payout, highest first.

        Raises:
            ValueError: If the bet has no exact odds, or reads suits and a card was named without its suit.

        >>> import puntobanco as pb
        >>> [(row.label, int(row.payout), row.combinations) for row in pb.exact().events("tie")]
        [('a tie', 8, 475627426473216), ('anything else', -1, 4522770849030144)]
        """
        return event_rows(payoff_of(as_bet(bet), self.rules), self._draws)

    def effects_of_removal(self, bet: BetLike) -> tuple[float, ...]:
        """The effects of removal: the change in the expected value of `bet` when one card leaves the shoe.

        There is one for each rank, from ace to king. It is NaN if the rank has no card left, or if the condition in
        `given` needs all of its cards. For a bet that reads suits, it is the mean over the rank's cards.

        Raises:
            ValueError: If only six cards are left, or the bet has no exact odds.

        >>> import puntobanco as pb
        >>> f"{pb.exact().effects_of_removal('dragon7')[pb.Rank.EIGHT]:+.3%}"
        '+0.538%'
        """
        if sum(self.counts) <= CARDS_FOR_A_COUP:
            raise BadValueError("effects of removal need seven cards, so that six are left, and this shoe has six")
        return effects_of_removal(payoff_of(as_bet(bet), self.rules), self._draws)

    def _distribution(self, bet: BetLike) -> Distribution:
        return payoff_of(as_bet(bet), self.rules).distribution(self._draws)

    def _document(self) -> Document:
        return Document([odds_table(self, {name: self._distribution(name) for name in WINNER_NAMES})])

    def __reduce__(self) -> tuple[object, ...]:
        shoe = self._draws.shoe
        if self._draws.given is None:
            return Odds, (self.rules, shoe.ranks, shoe.cards)
        return Odds, (self.rules, shoe.ranks, shoe.cards, tuple(self._draws.given))

    def __repr__(self) -> str:
        given = f", given {self._draws.given.words}," if self._draws.given else ""
        return f"<Odds: {sum(self.counts)} cards left{given} under the rules {describe(self.rules)}>"


def _is_a_sum_of_different_bets(bet: Bet) -> bool:
    return len({part for stake, part in parts_of(bet) if stake}) > 1


def draws_of(odds: Odds) -> Draws:
    """The shoe and what is given, as a `Payoff` takes them."""
    return odds._draws


def odds_table(odds: Odds, distributions: Mapping[str, Distribution]) -> DataTable:
    """The main figures of some bets, from each one's name and its distribution on these odds."""
    given = odds._draws.given
    known = f", given {given.words}, which has a chance of {float(odds.chance):.6g}" if given else ""
    columns = [
        Column("bet", "Bet", is_label=True),
        Column("probability", "Probability", formatted(".4%")),
        Column("house_edge", "House edge", formatted(".4%")),
        Column("std", "SD", formatted(".4f")),
    ]
    rows = [[name, float(law.chance), float(-law.mean), law.std] for name, law in distributions.items()]
    return DataTable(columns, rows, [f"Exact odds from {sum(odds.counts)} cards{known}. {exact_under(odds.rules)}"])


def exact_under(rules: Rules) -> str:
    """The rules, for the caption of anything that is worked out from exact odds.

    A procedure that changes the odds is refused, but a pickled result may hold one. Its figures are for rules without.
    """
    if not each_shoe_is_uniform(rules):
        rules = replace(rules, shuffle=None)
    return f"Rules: {describe(rules)}."


def exact(
    rules: RulesLike = None,
    *,
    removed: CardsLike | None = None,
    remaining: CardsLike | None = None,
    counts: Sequence[int] | Array | None = None,
    given: GivenLike = None,
) -> Odds:
    """Calculates the exact odds of the next coup (round), from a full or partly dealt shoe.

    The result gives any bet's probability, house edge and return to player (RTP). For a partly dealt shoe, give one of
    `removed`, `remaining` and `counts`.

    Args:
        rules: A `Rules`, a preset's name, or None for the default (Spanish) rules.
        removed: The cards that have left the shoe, as text such as "5 5 K" or as card codes.
        remaining: The cards that are left, in the same form.
        counts: The cards that are left, as 13 numbers by rank or 52 numbers by card.
        given: What is known about the next coup, in one of three forms:

            - Up to six cards, in the order of dealing: "K 2 5".
            - A list with the possible cards at each position, or None for any card: ["6 7 8 9", None, "K"].
            - A condition on the columns of sees="ranks": lambda c: c.player_opening == 5.

    Returns:
        `Odds`, whose methods price any bet.

    Raises:
        ValueError: If the shoe does not fit the rules' decks or has fewer than six cards, `given` cannot happen in it,
            or the rules' shuffle procedure could change the odds.

    >>> import puntobanco as pb
    >>> odds = pb.exact(given="9")
    >>> odds.chance, round(float(odds.house_edge("player")), 5)
    (Fraction(1, 13), -0.21528)
    """
    rules = as_rules(rules)
    require_uniform_shoes(rules, "An exact probability", _SIMULATE_INSTEAD)
    shoe = as_composition(rules, removed, remaining, counts)
    known = as_given(given, shoe, rules)
    odds = Odds(rules, shoe.ranks, shoe.cards, known or ())
    if known and not odds.total:
        raise BadValueError(why_impossible(known, shoe), argument="given")
    return odds


@lru_cache(maxsize=16)
def off_the_top(rules: Rules) -> Odds:
    """The odds of a perfectly shuffled full shoe, whatever procedure the rules have."""
    shoe = full_shoe(rules)
    return Odds(rules, shoe.ranks, shoe.cards)


def expectation(
    bet: BetLike, counts: object, rules: RulesLike = None, *, threads: int | None = None, engine: str = "auto"
) -> Floats:
    """Calculates a bet's exact expected value for many shoe compositions at once.

    Args:
        bet: A `Bet` or its name. It must not read suits.
        counts: An array of shape (n, 13). Each row has the cards left of each rank in one shoe, from ace to king.
        rules, threads, engine: As for `simulate`.

    Returns:
        An array of n floats: the bettor's expected win per unit staked on the next coup of each shoe.

    Raises:
        TypeError, ValueError: If the bet reads suits, a row has fewer than six cards or does not fit the decks, or the
            rules' shuffle procedure could change the odds.

    >>> import puntobanco as pb
    >>> pb.expectation("tie", [[32] * 13, [0] * 9 + [8] * 4]).round(4).tolist()
    [-0.1436, 8.0]
    """
    bet = as_bet(bet)
    run = plan_run(1, rules, 0, 0, threads, engine)  # no shoe is dealt: this checks the arguments as a run's are
    rules = run.shoes.rules
    require_uniform_shoes(rules, "An exact expectation", _SIMULATE_INSTEAD)
    unseen = _as_rows_of_counts(counts, rules)
    return payoff_of(bet, rules).expectations(unseen, local_workers(run.engine, run.threads))


def _as_rows_of_counts(counts: object, rules: Rules) -> Ints:
    given = whole_numbers("counts", counts, 0, MAX_CARDS)
    if given.ndim != 2 or given.shape[1] != 13:
        raise BadValueError(
            f"counts must have the shape (n, 13), a row of counts by rank for each shoe, not {given.shape}",
            argument="counts",
        )
    if given.max(initial=0) > 4 * rules.decks:
        row = int(given.max(axis=1).argmax())
        raise BadValueError(
            f"counts[{row}] has {given.max()} of one rank, but a shoe with decks={rules.decks} "
            f"holds only {4 * rules.decks}",
            argument="counts",
        )
    rows = np.require(given, np.int64, ["C", "A"])
    cards = rows @ np.ones(13, np.int64)  # which is quicker than a sum along such short rows
    if cards.min(initial=CARDS_FOR_A_COUP) < CARDS_FOR_A_COUP:
        raise BadValueError(
            f"counts[{cards.argmin()}] leaves {cards.min()} cards, and no coup starts with fewer than six",
            argument="counts",
        )
    return rows
