"""The systems on one bankroll, with their terms: what both loops are given to play."""

import hashlib
from collections.abc import Sequence

from puntobanco._game.rules import Rules
from puntobanco._odds.payoff import Payoffs
from puntobanco._support.errors import BadValueError
from puntobanco._support.identity.identify import combined, identify

from .bettor import Bettor
from .built_in import CounterBettor, progression_bettor
from .class_bettor import ClassBettor
from .design import (
    BANKER,
    FOLLOW,
    MAX_STAKES,
    OPPOSE,
    PLAYER,
    ClassDesign,
    CounterDesign,
    Design,
    On,
    ProgressionDesign,
    StrategyDesign,
)
from .shoe import require_known_odds
from .strategy_bettor import StrategyBettor
from .terms import Terms

# In place of the number of a bet, here and in csrc/analysis/betting/lineup.hpp.
_NUMBER_OF_RELATIVE_BET = {FOLLOW: -1, OPPOSE: -2}
_BY_PATTERN = -3


class Lineup:
    """Making one refuses systems that cannot play under the terms.

    Attributes:
        staked_bets: Those that the systems name, in order.
        bet_numbers: The player is 0 and the banker 1, whether or not they are staked on. The other bets follow.
        counts: The tags of every system's counts, in order.
        first_counts: For each system, the number of its first count.
    """

    def __init__(self, designs: Sequence[Design], terms: Terms, rules: Rules) -> None:
        self.designs = designs
        self.terms = terms
        self.payoffs = Payoffs(rules)
        self.staked_bets = list(dict.fromkeys(bet for design in designs for bet in design.bets))
        numbered = dict.fromkeys([PLAYER, BANKER, *self.staked_bets])
        self.bet_numbers = {bet: number for number, bet in enumerate(numbered)}
        self.counts: list[tuple[int, ...]] = []
        self.first_counts: list[int] = []
        for design in designs:
            self._check(design)
            self.first_counts.append(len(self.counts))
            self.counts += _counts_of(design)
        if self.stake_count > MAX_STAKES:
            raise BadValueError(f"these systems have more than the limit of {MAX_STAKES} stakes between them")

    def _check(self, design: Design) -> None:
        if isinstance(design, ProgressionDesign | CounterDesign):
            smallest = min((stake for stake in design.stakes if stake), default=None)
            if smallest is not None and smallest < self.terms.least_stake:
                raise BadValueError(
                    f"the system can stake as little as {float(smallest):g}, which is below the table minimum of "
                    f"{float(self.terms.least_stake):g}",
                    argument="limits",
                    remedy="Raise its unit or its stakes.",
                )
        if isinstance(design, StrategyDesign) and design.layout.advantage:
            for name, bet in zip(design.layout.bets, design.bets, strict=True):
                self.payoffs[bet].require_settled_by_cards("advantage=True")
                if not self.payoffs[bet].follows_ranks:
                    raise BadValueError(f"advantage=True follows the unseen ranks, but the bet {name!r} reads suits")
            require_known_odds(self.payoffs.rules)

    @property
    def stake_count(self) -> int:
        """The most stakes that the systems can make on one coup."""
        return sum(len(design.bets) if isinstance(design, StrategyDesign) else 1 for design in self.designs)

    @property
    def strategies(self) -> list[StrategyDesign]:
        return [design for design in self.designs if isinstance(design, StrategyDesign)]

    @property
    def has_a_class(self) -> bool:
        return any(isinstance(design, ClassDesign) for design in self.designs)

    @property
    def has_users_code(self) -> bool:
        return self.has_a_class or bool(self.strategies)

    @property
    def lone_progression(self) -> ProgressionDesign | None:
        """The progression, if one is all that there is."""
        first, *others = self.designs
        return first if isinstance(first, ProgressionDesign) and not others else None

    @property
    def has_engine_forms(self) -> bool:
        """Whether what each bet pays is listed for every coup."""
        return all(self.payoffs[bet].has_engine_form for bet in self.staked_bets)

    @property
    def is_known_to_keep_betting(self) -> bool:
        """Whether it can be told in advance that the bankroll will go on changing. Other lineups are watched."""
        progression = self.lone_progression
        return progression is not None and not progression.patterns and self.has_engine_forms

    def bettors(self) -> list[Bettor]:
        """New ones, for the Python loop."""
        return [_bettor_for(design) for design in self.designs]

    def compiles(self, coups: int) -> bool:
        """Whether the native loop can play it, for a run of about so many coups. This compiles what it has to."""
        if self.has_a_class or any(self.payoffs[bet].settling_form is None for bet in self.staked_bets):
            return False
        return all(strategy.function.compile(coups) for strategy in self.strategies)

    def number_of(self, on: On) -> int:
        """The number of the bet, or the negative one that says how it is chosen."""
        if isinstance(on, tuple):
            return _BY_PATTERN
        return _NUMBER_OF_RELATIVE_BET[on] if isinstance(on, str) else self.bet_numbers[on]

    # Stored studies hold the identity, so the text that goes into it must never change.

    def identity(self) -> str:
        """That of the systems, by whichever loop they are played. Take it once for a run, since it may be denied."""
        payoffs = [self.payoffs[bet] for bet in self.bet_numbers]
        descriptions = ", ".join(map(self._description, self.designs, self.first_counts))
        text = f"[[{descriptions}], {self.counts!a}, {[payoff.digest for payoff in payoffs]!a}]"
        digest = hashlib.sha256(text.encode()).hexdigest()[:32]

        code = []
        for design in self.designs:
            if isinstance(design, StrategyDesign):
                code.append(design.function.identity)
            elif isinstance(design, ClassDesign):
                code.append(identify(design.system))
        code += [payoff.identity for payoff in payoffs if payoff.is_known_by_code]
        return combined(digest, code) if code else digest

    def _description(self, design: Design, first_count: int) -> str:
        if isinstance(design, ProgressionDesign):
            return self._description_of_progression(design)
        if isinstance(design, CounterDesign):
            return f"Ramp(on={self.bet_numbers[design.bet]}, count={first_count}, steps={design.ramp!a})"
        if isinstance(design, StrategyDesign):
            return ascii([tuple(self.bet_numbers[bet] for bet in design.bets), design.chip])
        return "'class'"

    def _description_of_progression(self, design: ProgressionDesign) -> str:
        steps = [
            f"Step(on={self.number_of(on)}, stake={stake!a}, after_win={after_win}, after_loss={after_loss})"
            for on, stake, after_win, after_loss in design.states
        ]
        states = f"({steps[0]},)" if len(steps) == 1 else f"({', '.join(steps)})"
        fields = f"progression={design.kind!a}, states={states}, line={design.line!a}"
        if design.patterns:
            fields += f", patterns={[(pattern, self.bet_numbers[bet]) for pattern, bet in design.patterns]!a}"
        if design.factor != 2 or design.steps is not None:
            fields += f", factor={design.factor!a}, steps={design.steps}"
        return f"Design({fields})"


def _counts_of(design: Design) -> list[tuple[int, ...]]:
    if isinstance(design, CounterDesign):
        return [design.tags]
    if isinstance(design, StrategyDesign):
        return list(design.layout.counts.values())
    return []


def _bettor_for(design: Design) -> Bettor:
    if isinstance(design, ProgressionDesign):
        return progression_bettor(design)
    if isinstance(design, CounterDesign):
        return CounterBettor(design)
    if isinstance(design, StrategyDesign):
        return StrategyBettor(design)
    return ClassBettor(design)
