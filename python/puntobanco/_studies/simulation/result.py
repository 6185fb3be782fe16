"""`Result`: what `simulate` found."""

from puntobanco._game.outcomes import SHAPE, WINNER_NAMES
from puntobanco._game.rules import describe, shoes_are_independent
from puntobanco._odds.catalogue import CATALOGUE, BetLike, as_bet
from puntobanco._odds.dealt import totals_from_tally
from puntobanco._odds.payoff import Payoff, payoff_of
from puntobanco._render.document import Column, DataTable, Document, whole
from puntobanco._run.study import Study
from puntobanco._support.arrays import Ints, frozen
from puntobanco._support.errors import BadValueError
from puntobanco._support.identity.identify import denial
from puntobanco._support.public import returned
from puntobanco._support.statistics.estimate import Estimate, percent
from puntobanco._support.text import counted

from .priced_bet import PayoutSums, PricedBet
from .totals import ResultTotals

_COLUMNS = (
    Column("bet", "Bet", is_label=True),
    Column("hits", "Hits", whole),
    Column("probability", "Probability", percent),
    Column("house_edge", "House edge", percent),
)


@returned
class Result(Study):
    """The counts from a Monte Carlo simulation. `simulate` returns it, and it prints as a table.

    It gives the probability and the house edge of any bet that depends only on the outcome, and of any other bet that
    was listed in `simulate`'s `bets`.

    Two results add with `+` if they have the same rules and bets and no shoe in common. If not, `+` raises ValueError.
    They are equal if they cover the same shoes and have the same counts, whatever the engine or threads.

    >>> import puntobanco as pb
    >>> result = pb.simulate(600, seed=1) + pb.simulate(400, seed=1, first_shoe=600)
    >>> result.coups, result.wins, result.tally.shape
    (81849, {'player': 36587, 'banker': 37516, 'tie': 7746}, (10, 10, 2, 2, 2, 2))
    """

    _FORMAT = "puntobanco-result"
    _totals: ResultTotals

    @property
    def tally(self) -> Ints:
        """The number of coups with each outcome, as a read-only array.

        Its axes are player_total, banker_total, player_drew, banker_drew, player_pair and banker_pair.
        """
        return frozen(self._totals.cells.reshape(SHAPE))

    @property
    def coups(self) -> int:
        """The number of coups (rounds) that were dealt."""
        return self._totals.coups

    @property
    def wins(self) -> dict[str, int]:
        """How many coups had each result: "player", "banker" and "tie"."""
        return self._totals.wins

    def probability(self, bet: BetLike) -> Estimate:
        """The hit frequency of `bet`, a `Bet` or its name: the share of coups on which it wins, as an `Estimate`.

        Raises:
            ValueError: If the bet depends on more than the outcome, and was not among the `bets` of `simulate`.

        >>> import puntobanco as pb
        >>> f"{pb.simulate(1000, seed=1).probability('tie'):.2%}"
        '9.46% ± 0.10%'
        """
        return self._find(bet).probability(self._independent_coups)

    def house_edge(self, bet: BetLike) -> Estimate:
        """The mean loss per unit staked on `bet`, a `Bet` or its name, as an `Estimate`.

        Stakes that push count as staked. The return to player (RTP) is 1 minus the house edge.

        Raises:
            ValueError: If the bet depends on more than the outcome, and was not among the `bets` of `simulate`.

        >>> import puntobanco as pb
        >>> f"{pb.simulate(1000, seed=1).house_edge('tie'):.1%}"
        '14.8% ± 0.9%'
        """
        return self._find(bet).house_edge(self.rules)

    @property
    def _independent_coups(self) -> int:
        """How many coups are surely independent. Where a procedure links shoes, that is one in each chain."""
        return self.coups if shoes_are_independent(self.rules) else self._provenance.chains

    # Finding a bet

    def _find(self, bet: BetLike) -> PricedBet:
        """A name is first sought among the run's bets. Any other is priced by the tally, or sought by its payoff."""
        if isinstance(bet, str):
            name = bet
            found = [priced for priced in self._totals.bets if priced.name == name]
        else:
            name = as_bet(bet).name
            found = []
        if not found:
            payoff = payoff_of(as_bet(bet), self.rules)
            if payoff.is_priced_by_tally:
                groups = totals_from_tally(payoff.engine_form, self._totals.tally, PayoutSums.of)
                return PricedBet(name, payoff.identity, payoff.spread, tuple(groups))
            found = self._paying_as(payoff)
        if len({priced.sums for priced in found}) > 1:
            raise BadValueError(
                f"bet {name!r} could be any of {len(found)} bets in this result",
                argument="bet",
                remedy="Give each its own name.",
            )
        return found[0]

    def _paying_as(self, payoff: Payoff) -> list[PricedBet]:
        """Those of the run's bets that are known to have this payoff; and its bet's name too, if any have."""
        same = [priced for priced in self._totals.bets if _is_known_to_be(priced, payoff)]
        if not same:
            raise self._why_not_found(payoff)
        namesakes = [priced for priced in same if priced.name == payoff.bet.name]
        return namesakes or same

    def _why_not_found(self, payoff: Payoff) -> BadValueError:
        name = payoff.bet.name
        for priced in self._totals.bets:
            reason = denial(payoff.identity) or denial(priced.identity)
            if priced.name == name and reason:
                return BadValueError(
                    f"it cannot be known that bet {name!r} is the one in this result, since {reason}",
                    argument="bet",
                    remedy=f"Ask for the result's own bet by its name, {name!r}.",
                )
        return BadValueError(
            f"{payoff.why_no_tally_prices_it}, and this run had no bet with its payoff",
            argument="bet",
            remedy="Simulate it with simulate(..., bets=[bet]).",
        )

    # Showing

    def __repr__(self) -> str:
        return f"<Result: {counted(self.shoes, 'shoe')}, {counted(self.coups, 'coup')}, seed {self.seed}>"

    def _document(self) -> Document:
        main_bets = [self._find(CATALOGUE[name]) for name in WINNER_NAMES]
        distinct_bets = dict.fromkeys([*main_bets, *self._totals.bets])
        rows = [
            [bet.name, bet.sums.wins, bet.probability(self._independent_coups), bet.house_edge(self.rules)]
            for bet in distinct_bets
        ]
        return Document([DataTable(_COLUMNS, rows, caption_of(self))])


def caption_of(result: Result) -> list[str]:
    """The lines above a table of the result's figures."""
    return [
        f"{result._size_in_words()}, {counted(result.coups, 'coup')}. Rules: {describe(result.rules)}.",
        f"{result._seed_in_words().capitalize()}, engine {result.engine}. ± is one standard error.",
    ]


def _is_known_to_be(priced: PricedBet, payoff: Payoff) -> bool:
    """A bet whose identity is denied matches only the very object that was run."""
    if priced.identity == payoff.identity:
        return True
    return denial(payoff.identity) is not None and priced.bet is payoff.bet
