"""The payoff of a bet that sees "outcome", "ranks" or "opening". Every coup that it can tell apart can be listed."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from puntobanco._game.columns import UnknownError
from puntobanco._game.outcomes import Winner
from puntobanco._odds.bet import pays_all
from puntobanco._odds.draws import Draws
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._odds.listing import Domain, listing_of, outcomes_fitting, result_index
from puntobanco._support.arrays import Array, Floats

from .engine_form import EngineForm
from .interface import Payoff, require_known_suits

# The smallest domain that may serve each `sees`.
_DOMAINS: dict[str, Domain] = {"outcome": "outcome", "ranks": "ranks", "opening": "opening"}


class ListedPayoff(Payoff):
    """The bet's function is called once on the whole list, and every answer comes from what it paid there.

    It is a value: two bets that pay the same under the same rules have equal payoffs.
    """

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ListedPayoff):
            return NotImplemented
        return self.engine_form == other.engine_form

    def __hash__(self) -> int:
        return hash(self.engine_form)

    @property
    def is_priced_by_tally(self) -> bool:
        return self.bet.sees == "outcome"

    @property
    def has_engine_form(self) -> bool:
        return True

    @property
    def has_quick_odds(self) -> bool:
        return True

    @property
    def may_read_suits(self) -> bool:
        return self.bet.sees == "opening" and self._form_without_suits is None

    def distributions(self, shoes: Sequence[Draws]) -> list[Distribution]:
        if self.may_read_suits:
            if any(draws.given for draws in shoes):  # the list of openings by card cannot take in what is given
                from .sweep import sweep

                return sweep(self.bet, self.rules, shoes)
            require_known_suits(self.bet, shoes)
        return [self.engine_form.distribution(draws) for draws in shoes]

    @cached_property
    def off_the_top(self) -> Distribution:
        return self.engine_form.off_the_top

    def on_results(
        self, winners: Array, player_totals: Array | None = None, banker_totals: Array | None = None
    ) -> Floats:
        if not self.is_priced_by_tally:
            return super().on_results(winners)
        return np.asarray(self._payout_by_result[result_index(winners, player_totals, banker_totals)])

    @cached_property
    def _payout_by_result(self) -> Floats:
        """The answer of `on_results` for every possible record, laid out as `result_index` expects."""
        payouts = self.engine_form.payout_by_row
        least = np.where(outcomes_fitting(), payouts, np.inf).min(axis=-1)
        most = np.where(outcomes_fitting(), payouts, -np.inf).max(axis=-1)
        return np.where(least == most, least, np.nan)

    @cached_property
    def by_winner(self) -> tuple[Fraction, ...] | None:
        if not self.is_priced_by_tally:
            return None
        form = self.engine_form
        found = []
        for winner in Winner:
            has_this_winner = outcomes_fitting()[winner, -1, -1]  # The last place of an axis is for an unknown total.
            kinds = np.unique(form.kinds[has_this_winner])
            payouts = {form.payouts[kind] for kind in kinds}
            if len(payouts) > 1:
                return None
            found.append(payouts.pop())
        return tuple(found)

    @property
    def identity(self) -> str:
        return self.engine_form.fingerprint

    @property
    def digest(self) -> str:
        return self.engine_form.digest

    @cached_property
    def engine_form(self) -> EngineForm:
        return self._form_without_suits or self._form_over("suited opening")

    @cached_property
    def _form_without_suits(self) -> EngineForm | None:
        """None if the bet turns out to read the suits of the opening, which makes its list 256 times as long."""
        try:
            return self._form_over(_DOMAINS[self.bet.sees])
        except UnknownError:
            if self.bet.sees != "opening":
                raise
            return None

    def _form_over(self, domain: Domain) -> EngineForm:
        chunks = list(pays_all(self.bet, listing_of(domain).chunks(self.rules)))
        form = EngineForm.of_payouts(self.rules, domain, chunks)
        return _first_of_its_equals(form) if domain == "outcome" else form


@lru_cache(maxsize=256)
def _first_of_its_equals(form: EngineForm) -> EngineForm:
    """An equal form that was made earlier may have worked out its figures already. Only small forms are kept."""
    return form
