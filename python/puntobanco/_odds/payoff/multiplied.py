"""The payoff of a multiplied bet, or of a sum of bets that has one in it."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import NoReturn

import numpy as np

from puntobanco._game.coups import Coups
from puntobanco._game.rules import Rules
from puntobanco._odds.bet import Bet, parts_of, payoff_function, pays_with_draws
from puntobanco._odds.draws import Draws
from puntobanco._odds.events import LOSING
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._odds.multipliers.win import LOSS, PUSH, MultipliedWin
from puntobanco._odds.spread import MAX_KURTOSIS, Spread
from puntobanco._run.deal import deal
from puntobanco._run.engines import Workers
from puntobanco._support.arrays import Floats
from puntobanco._support.errors import BadValueError
from puntobanco._support.hashing import sha256
from puntobanco._support.identity.identify import combined

from .drawn_form import DrawnForm
from .engine_form import EngineForm
from .interface import Payoff, require_known_suits
from .multiplied_odds import MultipliedOdds, Stake

_WIN_LABELS = {
    "player": "the player wins",
    "banker": "the banker wins",
    "tie": "a tie",
    "player_pair": "a player pair",
    "banker_pair": "a banker pair",
}

_MAX_REMEMBERED = 64
_remembered_odds: dict[object, Distribution] = {}  # off the top, by all that they depend on


def ordinary_part(bet: Bet) -> Bet | None:
    """The sum of the bet's stakes that are not multiplied. None if it has no such stakes."""
    others = [part if units == 1 else units * part for units, part in parts_of(bet) if not _is_multiplied(part)]
    return sum(others[1:], others[0]) if others else None


def _is_multiplied(part: Bet) -> bool:
    return isinstance(payoff_function(part), MultipliedWin)


class MultipliedPayoff(Payoff):
    """What it pays depends on a draw of multipliers as well as on the cards, so it has none of the usual short cuts."""

    def __init__(self, bet: Bet, rules: Rules, ordinary: Payoff | None) -> None:
        """`ordinary` is the payoff of the bet's `ordinary_part`."""
        super().__init__(bet, rules)
        self._ordinary = ordinary
        self._stakes = []
        for units, part in parts_of(bet):
            function = payoff_function(part)
            if isinstance(function, MultipliedWin):
                self._stakes.append(Stake(units, function))

    # What it can do

    @property
    def is_settled_by_cards(self) -> bool:
        return False

    @property
    def has_quick_odds(self) -> bool:
        return self._ordinary is None or self._ordinary.follows_ranks

    @property
    def odds_may_take_minutes(self) -> bool:
        return not self.has_quick_odds

    @property
    def treats_suits_alike(self) -> bool:
        return self._ordinary is None or self._ordinary.treats_suits_alike

    @property
    def is_known_by_code(self) -> bool:
        return self._ordinary is not None and self._ordinary.is_known_by_code

    @property
    def why_no_tally_prices_it(self) -> str:
        return f"bet {self.bet.name!r} has random multipliers, so a tally cannot price it"

    def require_settled_by_cards(self, what: str) -> NoReturn:
        raise BadValueError(
            f"bet {self.bet.name!r} has random multipliers, which {what} does not draw",
            argument="bet",
            remedy="Use exact, simulate, backtest or par_sheet.",
        )

    @property
    def engine_form(self) -> EngineForm:
        self.require_settled_by_cards("this analysis")

    @cached_property
    def settling_form(self) -> DrawnForm | None:
        """The engines settle a single multiplied bet, or a multiple of one."""
        if self._ordinary is not None or len(self._stakes) > 1:
            return None
        units, win = self._stakes[0]
        # This is the arithmetic of `pays_with_draws`, so that both routes give the same floats.
        floats = 0.0 + float(units) * np.array(win.floats(self.rules))
        return DrawnForm(win.table(self.rules), tuple(floats.tolist()))

    # What is put down

    @property
    def fee(self) -> Fraction:
        return Fraction(sum(units * win.fee for units, win in self._stakes))

    @property
    def put_down(self) -> Fraction:
        return super().put_down + sum(abs(units) * win.fee for units, win in self._stakes)

    # Its odds

    def distributions(self, shoes: Sequence[Draws]) -> list[Distribution]:
        require_known_suits(self.bet, shoes)
        return MultipliedOdds(self.bet.name, self._stakes, self._ordinary, self.rules).distributions(shoes)

    def distribution(self, shoe: Draws) -> Distribution:
        is_full = shoe.given is None and shoe.shoe.cards == (self.rules.decks,) * 52
        if not is_full or self.is_known_by_code:
            return super().distribution(shoe)
        ordinary_digest = None if self._ordinary is None else self._ordinary.digest
        key = tuple(self._stakes), ordinary_digest, self.rules
        if key not in _remembered_odds:
            if len(_remembered_odds) >= _MAX_REMEMBERED:
                _remembered_odds.clear()
            _remembered_odds[key] = super().distribution(shoe)
        return _remembered_odds[key]

    @cached_property
    def spread(self) -> Spread:
        if self.has_quick_odds:
            return Spread.of(self.off_the_top)
        return self._sampled_spread()

    def _sampled_spread(self) -> Spread:
        """A sample's own figures, but for the kurtosis. Minkowski's inequality bounds that from the two parts."""
        assert self._ordinary is not None
        payouts = self.on_coups(deal(1024, self.rules, seed=1))
        sampled = Spread.of(Distribution(*np.unique(payouts, return_counts=True)))
        multiplied = MultipliedOdds(self.bet.name, self._stakes, None, self.rules).off_the_top()
        parts = Spread.of(multiplied), self._ordinary.spread
        fourth_moment = sum(part.variance**0.5 * part.kurtosis**0.25 for part in parts) ** 4
        kurtosis = fourth_moment / sampled.variance**2 if sampled.variance else MAX_KURTOSIS
        return sampled._replace(kurtosis=min(max(kurtosis, 1), MAX_KURTOSIS), exact=False)

    @property
    def names_its_events(self) -> bool:
        return _is_multiplied(self.bet)

    def label_of(self, payout: Fraction) -> str:
        """A single bet's payout tells how it ended, and the product of its multipliers."""
        if not self.names_its_events:
            return super().label_of(payout)
        win = self._stakes[0].win
        if payout == win.payout(LOSS, self.rules):
            return LOSING
        if payout == win.payout(PUSH, self.rules):
            return "a tie, or a three-card 7" if win.spot == "banker" and self.rules.variant == "ez" else "a tie"
        product = (payout + win.fee + win.commission(self.rules)) / win.odds
        if product == 1:
            return f"{_WIN_LABELS[win.spot]}, with no multiplier"
        return f"{_WIN_LABELS[win.spot]}, multiplied by {float(product):,.15g}"

    # What it pays

    def on_shoe(self, coups: Coups, turn: int, workers: Workers) -> Floats:
        return pays_with_draws(self.bet, coups, turn, workers)

    # What it is

    @cached_property
    def identity(self) -> str:
        if self._ordinary is not None and self._ordinary.is_known_by_code:
            return f"cards:{combined(self.digest, [self._ordinary.identity])}"
        return self.digest

    @cached_property
    def digest(self) -> str:
        """Studies store it, so the text that goes into it must never change."""
        lines = sorted(self._description(stake) for stake in self._stakes)
        if self._ordinary is not None:
            lines.append(self._ordinary.digest if self._ordinary.is_known_by_code else self._ordinary.identity)
        return f"multiplied:{sha256('|'.join(lines).encode()).hexdigest()[:32]}"

    def _description(self, stake: Stake) -> str:
        units, win = stake
        variant = self.rules.variant if win.spot == "banker" else ""
        return f"{units} {win.spot} {win.odds} {win.commission(self.rules)} {win.fee} {variant} {win.deck.description}"
