"""Adding up the totals of `risk`, from either loop. csrc/analysis/risk.cpp is the native twin of `add_shoe`."""

from collections import Counter, defaultdict
from fractions import Fraction

import numpy as np

from puntobanco._betting.results.prizes import Prizes
from puntobanco._betting.results.risk_totals import CHAIN_SETS, SUMS, ChainSets, RiskSums, RiskTotals, rounded
from puntobanco._game.rules import Rules, chain_length, shoes_are_independent
from puntobanco._odds.bet import Bet
from puntobanco._run.engines import EXPECTATION_STEPS, GROUPS, Money, group_of

from .native_lineup import NativeTerms
from .purse import Wager, won_by
from .python_loop import Played
from .shoe import PARTS, Shoe

_VARIANCE_STEPS = 10**6  # in a unit squared, to which a shoe's implied variance is rounded so that sums are exact


class RiskAdder:
    """All its money is exact, and in units."""

    def __init__(self, rules: Rules, by_expectation: bool) -> None:
        """`by_expectation` is whether an exact expectation may be added up in place of a result."""
        self.rules = rules
        self._by_expectation = by_expectation
        self._by_group = {name: np.zeros(GROUPS, object) for name in SUMS}
        self._shoe_results = Counter[tuple[float, float]]()
        self._shoes_by_set = np.zeros(CHAIN_SETS, np.int64)
        self._won_by_set = np.zeros(CHAIN_SETS, object)

    def totals(self, prizes: Prizes) -> RiskTotals:
        sums = RiskSums(**self._by_group)
        if shoes_are_independent(self.rules):
            return RiskTotals(sums, prizes, self._shoe_results, None)
        return RiskTotals(sums, prizes, None, ChainSets(self._shoes_by_set, self._won_by_set))

    def add_native_totals(
        self,
        terms: NativeTerms,
        by_group: list[list[int]],
        shoe_results: dict[tuple[float, float], int],
        by_set: list[tuple[int, int]],
    ) -> None:
        """Adds what `_core.risk` found, in the chips and parts of these terms."""
        part = Fraction(1, terms.parts_a_unit)
        chip = terms.parts * part
        shoes, coups, bet_on, staked, won, squares, expected, settled, by_results, implied = np.array(
            by_group, object
        ).T
        self._add_to_groups(
            slice(None),
            shoes=shoes,
            coups=coups,
            bet_on=bet_on,
            staked=staked * part,
            won=won * part,
            squares=squares * part**2,
            expected=expected * (chip / EXPECTATION_STEPS) + settled * part,
            by_results=by_results * chip,
            implied=implied * part**2,
        )
        self._shoe_results.update(shoe_results)
        for number, (shoes_in_set, won_in_set) in enumerate(by_set):
            self._shoes_by_set[number] += shoes_in_set
            self._won_by_set[number] += won_in_set * part

    def add_shoe(self, number: int, shoe: Shoe, played: list[Played], variance: float) -> None:
        """Adds a shoe that the Python loop has played to its end. `played` has the coups that were bet on."""
        won, needed = _won_and_needed(played)
        expected, by_results = self._expected_and_staked_by_results(shoe, played)
        self._add_to_groups(
            group_of(self.rules, number),
            shoes=1,
            coups=len(shoe.results),
            bet_on=len(played),
            staked=Fraction(sum(coup.staked for coup in played)),
            won=won,
            squares=won**2,
            expected=expected,
            by_results=by_results,
            implied=Fraction(round(Fraction(max(variance, 0)) * _VARIANCE_STEPS), _VARIANCE_STEPS),
        )
        self._shoe_results[rounded(won), rounded(needed)] += 1
        chain_set = number // chain_length(self.rules) % CHAIN_SETS
        self._shoes_by_set[chain_set] += 1
        self._won_by_set[chain_set] += won

    def _add_to_groups(self, groups: int | slice, **sums: object) -> None:
        for name, amount in sums.items():
            self._by_group[name][groups] += amount

    def _expected_and_staked_by_results(self, shoe: Shoe, played: list[Played]) -> tuple[Fraction, Fraction]:
        by_bet: dict[Bet, list[tuple[int, Wager]]] = defaultdict(list)
        for coup in played:
            for wager in coup.wagers:
                if wager.taken:
                    by_bet[wager.bet].append((coup.coup, wager))

        expected = Fraction()
        by_results = Fraction()
        for bet, made in by_bet.items():
            wagers = [wager for _, wager in made]
            if self._by_expectation and shoe.payoffs[bet].follows_ranks:
                expectations = shoe.expectations(bet, [coup for coup, _ in made])
                steps = np.floor(expectations * EXPECTATION_STEPS + 0.5).tolist()
                in_steps = sum(wager.taken * int(step) for wager, step in zip(wagers, steps, strict=True))
                expected += Fraction(in_steps, EXPECTATION_STEPS)
            else:
                expected += Fraction(won_by(wagers), PARTS)
                by_results += sum(wager.taken for wager in wagers)
        return expected, by_results


def _won_and_needed(played: list[Played]) -> tuple[Fraction, Fraction]:
    """What a shoe won, and the least bankroll that would have covered every stake and fee in it."""
    won: Money = 0
    needed: Money = 0
    for coup in played:
        cost = sum(wager.taken * (PARTS + wager.fee) for wager in coup.wagers)
        needed = max(needed, cost - won)
        won += won_by(coup.wagers)
    return Fraction(won, PARTS), Fraction(needed, PARTS)
