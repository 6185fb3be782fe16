"""What a simulation found."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from .._game.outcomes import BY_CELL, CELLS, SHAPE, WINNER_NAMES
from .._game.rules import Rules, as_fields, describe
from .._odds.bet import Bet
from .._odds.catalogue import CATALOGUE, SPANISH, BetLike, as_bet
from .._odds.exact import off_the_top
from .._odds.payouts import outcome_payouts, sums_by_payout
from .._running.run import engine_label
from .._support.arrays import Ints, frozen
from .._support.display import Grid, Tabulated, counted
from .._support.estimate import Estimate, mean_of, percent
from .._support.public import public
from .bet_sums import PARTS, PricedBet, Sums, fingerprint


@public
class ShoeRange(NamedTuple):
    """Some consecutive shoes of one seed."""

    seed: int
    first_shoe: int
    shoes: int


@public
class Result(Tabulated):
    """The tally of a simulation, from which any outcome bet is priced. `simulate` makes it.

    Results add with `+` if they have the same rules and bets and no shoe in common.
    They are equal if they cover the same shoes and counted the same, whatever the engine or threads.
    """

    __slots__ = ("_bets", "_engine", "_ranges", "_rules", "_tally")

    def __init__(
        self, _rules: Rules, _ranges: Iterable[ShoeRange], _tally: Ints, _engine: str, _bets: Sequence[PricedBet] = ()
    ) -> None:
        self._rules, self._ranges, self._engine, self._bets = _rules, _joined(_ranges), _engine, tuple(_bets)
        self._tally = frozen(_tally).reshape(SHAPE)

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def ranges(self) -> tuple[ShoeRange, ...]:
        """The (seed, first_shoe, shoes) that it covers, in order, with neighbours joined."""
        return self._ranges

    @property
    def seed(self) -> int | None:
        """The integer that repeats the run, or None if seeds are mixed."""
        return self._ranges[0].seed if self._ranges[0].seed == self._ranges[-1].seed else None

    @property
    def engine(self) -> str:
        """The engine that ran. Several are joined with "+"."""
        return self._engine

    @property
    def tally(self) -> Ints:
        """Coups by player_total, banker_total, player_drew, banker_drew, player_pair and banker_pair."""
        return self._tally

    @property
    def shoes(self) -> int:
        return sum(part.shoes for part in self._ranges)

    @property
    def coups(self) -> int:
        return int(self._tally.sum())

    @property
    def wins(self) -> dict[str, int]:
        cells = self._tally.reshape(CELLS)
        return {name: int(cells[BY_CELL["winner"] == winner].sum()) for winner, name in enumerate(WINNER_NAMES)}

    def probability(self, bet: BetLike) -> Estimate:
        """How often the bet wins something, per coup dealt."""
        return self._estimates(*self._find(bet))[0]

    def house_edge(self, bet: BetLike) -> Estimate:
        """The expected loss per unit staked, pushes counted."""
        return self._estimates(*self._find(bet))[1]

    def _find(self, bet: BetLike) -> tuple[Sums, Bet | None]:
        """The bet's sums, and the bet itself if its exact odds are at hand."""
        if isinstance(bet, str) and bet not in CATALOGUE and bet not in SPANISH:
            named = {priced.payoff: priced.sums for priced in self._bets if priced.name == bet}
            if len(named) > 1:
                raise ValueError(f"bet={bet!r} is the name of {len(named)} bets in this result. Pass the Bet itself.")
            if named:
                return named.popitem()[1], None
        bet = as_bet(bet)
        if bet.sees == "outcome":
            return Sums.of(sums_by_payout(outcome_payouts(bet, self._rules), self._tally).items()), bet
        if self._bets and (sums := self._by_payoff().get(fingerprint(bet, self._rules))):
            return sums, None
        raise ValueError(
            f'bet {bet.name!r} has sees="{bet.sees}", so a tally cannot price it, and this run had no bet with its '
            "payoff. Simulate it with simulate(..., bets=[bet])."
        )

    def _estimates(self, sums: Sums, bet: Bet | None) -> tuple[Estimate, Estimate]:
        """The probability and the edge. Where every coup paid the same, the exact variance gives the error bar."""
        coups, wins = self.coups, Fraction(sums.wins)
        moments = [(wins, wins), (Fraction(-sums.total, PARTS), Fraction(sums.squares, PARTS**2))]
        probability, edge = (mean_of(coups, *moment) for moment in moments)
        if bet and sums.wins in (0, coups):
            odds = off_the_top(self._rules)
            chance = float(odds.probability(bet))
            return mean_of(coups, *moments[0], chance * (1 - chance)), mean_of(coups, *moments[1], odds.std(bet) ** 2)
        return probability, edge

    def _by_payoff(self) -> dict[str, Sums]:
        return {priced.payoff: priced.sums for priced in self._bets}

    def __add__(self, other: "Result") -> "Result":
        if not isinstance(other, Result):
            return NotImplemented
        if self._rules != other._rules:
            ours, theirs = as_fields(self._rules), as_fields(other._rules)
            fields = ", ".join(
                f"{name} is {ours[name]!r} and {theirs[name]!r}" for name in ours if ours[name] != theirs[name]
            )
            raise ValueError(f"cannot add results with different rules: {fields}")
        sums = other._by_payoff()
        if sums.keys() != self._by_payoff().keys():
            names = [[priced.name for priced in result._bets] for result in (self, other)]
            raise ValueError(f"cannot add results with different bets: {names[0]} and {names[1]} do not pay the same")
        if self.coups + other.coups >= 2**63:
            raise ValueError("cannot add results with 2**63 coups or more between them")
        return Result(
            self._rules,
            self._ranges + other._ranges,
            self._tally + other._tally,
            engine_label([self._engine, other._engine]),
            [priced._replace(sums=priced.sums.plus(sums[priced.payoff])) for priced in self._bets],
        )

    def __radd__(self, other: int) -> "Result":
        """So that `sum(results)` works."""
        return self if type(other) is int and other == 0 else NotImplemented

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Result):
            return NotImplemented
        same_run = (self._rules, self._ranges, self._by_payoff()) == (other._rules, other._ranges, other._by_payoff())
        return same_run and bool((self._tally == other._tally).all())

    def __hash__(self) -> int:
        return hash((self._rules, self._ranges))

    def to_json(self) -> str:
        """The whole result, in a versioned format that every later release reads."""
        import json

        from .storage import to_document

        return json.dumps(to_document(self))

    @classmethod
    def from_json(cls, text: str | bytes) -> "Result":
        from .storage import from_json

        return from_json(text)

    def __reduce__(self) -> tuple[Any, ...]:
        return Result.from_json, (self.to_json(),)

    def __repr__(self) -> str:
        return f"<Result: {counted(self.shoes, 'shoe')}, {counted(self.coups, 'coup')}, seed {self.seed}>"

    def _caption(self) -> list[str]:
        first = self._ranges[0].first_shoe
        where = f" from shoe {first}" * (first > 0) if len(self._ranges) == 1 else f" in {len(self._ranges)} ranges"
        seed = "Mixed seeds" if self.seed is None else f"Seed {self.seed}"
        return [
            f"{counted(self.shoes, 'shoe')}{where}, {counted(self.coups, 'coup')}. Rules: {describe(self._rules)}.",
            f"{seed}, engine {self._engine}. ± is one standard error.",
        ]

    def _grid(self) -> Grid:
        found = [(name, self._find(name)) for name in WINNER_NAMES]
        usual = {(name, sums) for name, (sums, _) in found}
        found += [(bet.name, (bet.sums, None)) for bet in self._bets if (bet.name, bet.sums) not in usual]
        rows = [[name, f"{bet[0].wins:,}", *map(percent, self._estimates(*bet))] for name, bet in found]
        return Grid(self._caption(), ["Bet", "Wins", "Probability", "House edge"], rows)


def _joined(ranges: Iterable[ShoeRange]) -> tuple[ShoeRange, ...]:
    joined: list[ShoeRange] = []
    for part in sorted(ranges):
        end = joined[-1].first_shoe + joined[-1].shoes if joined and joined[-1].seed == part.seed else -1
        if part.first_shoe < end:
            raise ValueError(
                f"the results overlap: shoe {part.first_shoe} of seed {part.seed} would be counted twice. "
                "Give each run its own first_shoe or seed."
            )
        if part.first_shoe == end:
            joined[-1] = joined[-1]._replace(shoes=joined[-1].shoes + part.shoes)
        else:
            joined.append(part)
    return tuple(joined)
