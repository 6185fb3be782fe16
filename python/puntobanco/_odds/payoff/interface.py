"""The questions that can be asked of any bet's payoff."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from puntobanco._game.coups import Coups
from puntobanco._game.rules import Rules
from puntobanco._odds.bet import Bet, events_of, is_in_catalogue, parts_of
from puntobanco._odds.composition import full_shoe
from puntobanco._odds.draws import Draws
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._odds.spread import Spread
from puntobanco._run.engines import Workers
from puntobanco._support.arrays import Array, Floats, Ints
from puntobanco._support.errors import BadValueError

from .drawn_form import DrawnForm
from .engine_form import EngineForm


class UnknownSuitsError(BadValueError):
    """A bet reads suits, and the shoe is known only by rank."""


class NoExactOddsError(BadValueError):
    """A bet can only be simulated."""


class Payoff(ABC):
    """What one unit on a bet wins under some rules. `payoff_of` makes one.

    Every payoff has a distribution, a spread and an identity, and can be paid on dealt coups. The rest are short cuts
    that only some have. For each short cut there is a question that says whether it is open, and this class answers no
    and refuses. So a subclass overrides only what it can do.

    A payoff is pickled with its bet. Its `engine_form` holds none of the user's code.
    """

    def __init__(self, bet: Bet, rules: Rules) -> None:
        self.bet = bet
        self.rules = rules

    # What it can do

    @property
    def is_settled_by_cards(self) -> bool:
        """Whether the cards that were dealt settle the bet. They do not if it has random multipliers."""
        return True

    @property
    def is_priced_by_tally(self) -> bool:
        """Whether a coup's cell in the tally settles the bet, so that any simulation prices it afterwards."""
        return False

    @property
    def has_engine_form(self) -> bool:
        """Whether its payout on every coup is listed for the engines, as `count` and `track` need."""
        return False

    @property
    def has_quick_odds(self) -> bool:
        """Whether its exact odds are worth working out unasked. Otherwise they take seconds or more, if it has any."""
        return False

    @property
    def odds_may_take_minutes(self) -> bool:
        """Whether even one sum of its exact odds may take minutes, so that many sums are out of the question."""
        return False

    @property
    def may_read_suits(self) -> bool:
        """False if the bet is known to pay the same whatever the suits are."""
        return True

    @property
    def treats_suits_alike(self) -> bool:
        """True if the bet is known to pay the same, or at the same odds, when the four suits are renamed."""
        if not self.may_read_suits:
            return True
        # The catalogue only compares suits, and a bet that sees "suited" is not told which they are.
        return all(is_in_catalogue(part) or part.sees not in ("opening", "cards") for _, part in parts_of(self.bet))

    @property
    def follows_ranks(self) -> bool:
        """Whether `expectations` serves it, as perfect play and a system's advantage need."""
        return self.has_engine_form and not self.may_read_suits

    @property
    def is_known_by_code(self) -> bool:
        """Whether its identity is that of its function's code, which may be denied, and not that of plain data."""
        return False

    @property
    def why_no_tally_prices_it(self) -> str:
        """The start of a refusal, for a bet that is not priced by a tally."""
        return f'bet {self.bet.name!r} has sees="{self.bet.sees}", so a tally cannot price it'

    def require_settled_by_cards(self, what: str) -> None:  # noqa: B027 (most payoffs have nothing to refuse)
        """Refuses a bet unless it `is_settled_by_cards`. `what` names the refuser, as in "a table"."""

    def require_only_ranks(self) -> None:
        """Refuses a bet unless it `follows_ranks`."""
        if self.engine_form.reads_suits:
            raise BadValueError(
                f'bet {self.bet.name!r} has sees="opening" and reads suits, but this analysis follows only ranks',
                argument="bet",
                remedy="Price it with exact(counts=) and 52 counts.",
            )

    # What is put down

    @property
    def fee(self) -> Fraction:
        """What comes off every coup's result, so that a push nets minus this. The house's side has one below 0."""
        return Fraction(0)

    @property
    def put_down(self) -> Fraction:
        """All the stakes and fees of one coup, of which a return to the player is a share.

        It is 1 for a single bet without a fee. A bet that is multiplied by 0 stakes nothing, and counts as 1 too.
        """
        return Fraction(sum(abs(stake) for stake, _ in parts_of(self.bet)) or 1)

    def chance_of_push(self, payouts: Distribution) -> Fraction:
        """From one of this payoff's distributions. A sum of bets pushes when it nets just what all their pushes do."""
        return Fraction(payouts.ways[-self.fee], payouts.total)

    # Its odds

    @abstractmethod
    def distributions(self, shoes: Sequence[Draws]) -> list[Distribution]:
        """The exact law of its payout on the next coup of each shoe. The shoes share any condition that is given.

        Raises:
            UnknownSuitsError: If the bet reads suits, and some shoe's are unknown.
            NoExactOddsError: If the bet can only be simulated.
        """

    def distribution(self, shoe: Draws) -> Distribution:
        """The same, for one shoe."""
        return self.distributions([shoe])[0]

    @cached_property
    def off_the_top(self) -> Distribution:
        """Its distribution on the first coup of a perfectly shuffled shoe, whatever procedure the rules have."""
        return self.distribution(Draws(full_shoe(self.rules)))

    @cached_property
    def spread(self) -> Spread:
        """What an error bar needs to know of its odds. Every bet has one, even a bet without exact odds."""
        return Spread.of(self.off_the_top)

    @property
    def names_its_events(self) -> bool:
        """Whether the rows of its paytable have words for labels, rather than their payouts."""
        return events_of(self.bet, self.rules) is not None

    def label_of(self, payout: Fraction) -> str:
        """What a paytable calls one of its payouts, unless the bet is made of a list of events."""
        return f"{float(payout):.15g}"

    def expectations(self, unseen: Ints, workers: Workers) -> Floats:
        """Its exact mean on each of many shoes, from a contiguous row of 13 counts for each."""
        self.require_only_ranks()
        return self.engine_form.expectations(unseen, workers)

    # What it pays

    def on_coups(self, coups: Coups) -> Floats:
        """Its payout on each coup. The coups must be under the payoff's rules.

        Pass the coups as they were dealt, with their shoes and places. A payout may depend on more than the cards.
        """
        return self.bet.pays(coups)

    def on_shoe(self, coups: Coups, turn: int, workers: Workers) -> Floats:
        """The same, for coups that these workers have just dealt. `turn` counts the shoes within a backtest's trial."""
        return self.on_coups(coups)

    def on_results(
        self, winners: Array, player_totals: Array | None = None, banker_totals: Array | None = None
    ) -> Floats:
        """Its payout on each coup of which only the winner is recorded, and perhaps the totals. Below 0 is unknown.

        It is NaN unless some coup fits the record, and every coup that fits it pays the same.
        """
        return np.full(len(winners), np.nan)

    @property
    def by_winner(self) -> tuple[Fraction, ...] | None:
        """What it pays when the player wins, when the banker does, and on a tie. None if that does not settle it."""
        return None

    # What it is

    @property
    @abstractmethod
    def identity(self) -> str:
        """Text that is equal for two bets only if they pay the same under these rules. Studies store it.

        The bet's name has no part in it.
        """

    @property
    @abstractmethod
    def digest(self) -> str:
        """Text that stands for the bet within the identity of a betting system. Studies store that.

        It says nothing of a function's code. So if the bet `is_known_by_code`, its `identity` is needed too.
        """

    @property
    def settling_form(self) -> EngineForm | DrawnForm | None:
        """What the engines settle it by, in a simulation or a backtest. None if Python has to call it."""
        return self.engine_form if self.has_engine_form else None

    @property
    def engine_form(self) -> EngineForm:
        """Its payouts as plain data. This refuses unless it `has_engine_form`."""
        raise BadValueError(
            f'bet {self.bet.name!r} has sees="{self.bet.sees}", but this analysis follows only ranks and the suits of '
            "an opening",
            argument="bet",
            remedy='Use exact or simulate. If it reads less, give it sees="ranks" or sees="opening".',
        )


def require_known_suits(bet: Bet, shoes: Sequence[Draws]) -> None:
    """For a bet that has been found to read suits."""
    if any(draws.shoe.cards is None for draws in shoes):
        raise UnknownSuitsError(
            f"bet {bet.name!r} needs suits, but some of this shoe's suits are unknown",
            remedy='Name each card with its suit, as in "5h 5s Kd", or give 52 counts.',
        )
