"""`CountStudy`: reading a counting run at any trigger and any shallower cut, and turning it into stakes."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate

import numpy as np

from puntobanco._betting.counter import Counter
from puntobanco._game.rules import Rules, each_shoe_is_uniform, require_uniform_shoes
from puntobanco._odds.bet import Bet
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._odds.laws.moments import two_point_law
from puntobanco._odds.payoff import payoff_of
from puntobanco._render.document import Column, DataTable, Document, Facts
from puntobanco._support.arguments import Number, exact_number
from puntobanco._support.arrays import Columns, Ints
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.public import returned

from .bet_study import BetStudy
from .kelly import kelly_ramp
from .odds import BetOdds, possible_bets
from .play import COUNT_COLUMNS, PLAY_COLUMNS, GroupSums, Play, play_by_results, play_document, play_row
from .slots import recut, unseen_cards
from .tables import COUPS, NO_BET, WON, Labeller, floored_true_count
from .totals import CountQuestion, CountTotals, Moments
from .trigger import SHOES_FOR_A_UNIT

_BET = 0  # the label of the cells that `at` bets on
_BEYOND_ANY_COUNT = 2**30
_SHARES_SHOWN = (0.5, 0.25, 0.1, 0.01, 0.001)  # of the coups: the printed triggers bet on these if none is the best
_COLUMNS = (
    Column("trigger", None),
    Column(None, "Trigger", is_label=True),
    *PLAY_COLUMNS,
    *COUNT_COLUMNS,
    Column("is_best", None),
)


@returned
class CountStudy(BetStudy):
    """A card counting simulation, which gives the win at any trigger and any shallower penetration.

    `count` returns it. It can be printed, added, compared and saved like a `Result`.

    >>> import puntobanco as pb
    >>> study = pb.count("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], 10**5, seed=1)
    >>> study.bet, study.tags, study.best_trigger
    ('dragon7', (0, 0, 0, -1, -1, -1, -1, 2, 2, 0, 0, 0, 0), 4)
    """

    _FORMAT = "puntobanco-count-study"
    _SAVES_CAUTIONS = False
    _question: CountQuestion
    _totals: CountTotals

    @property
    def tags(self) -> tuple[int, ...]:
        """The count's value for each of the 13 ranks, from ace to king."""
        return self._question.tags

    def at(
        self, trigger: Number | None = None, *, running_count: Number | None = None, cut_card: int | None = None
    ) -> Play:
        """The `Play` of betting one unit whenever the count is high enough.

        Args:
            trigger: The minimum true count at which to bet.
            running_count: The minimum running count at which to bet. Give it instead of `trigger` for unbalanced tags.
            cut_card: The number of cards behind the cut card, for a shallower penetration than the run's. The figures
                are exactly those that the same shoes would give with that cut.

        Raises:
            TypeError: Unless exactly one of `trigger` and `running_count` is given.
            ValueError: If the cut is deeper than the run's, or the run's cut cannot be moved, as when it is random.

        >>> import puntobanco as pb
        >>> study = pb.count("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], 10**5, seed=1)
        >>> f"{study.at(4).advantage:.1%}"
        '9.3% ± 0.8%'
        """
        if (trigger is None) == (running_count is None):
            raise BadTypeError("give either a true-count trigger or running_count, as in at(4) or at(running_count=32)")
        rules = recut(self.rules, cut_card)
        minimum = _minimum_running_counts(unseen_cards(rules), trigger, running_count)
        plays = self._plays(rules, lambda running: np.where(running >= minimum, _BET, NO_BET), always=[_BET])
        return plays[_BET]

    def by_true_count(self, *, cut_card: int | None = None) -> Columns:
        """The advantage at each true count, as `Columns`.

        There is a row for each `true_count` that occurred, rounded down. It has that count's `frequency`, the
        `advantage`, and the advantage's `standard_error`. `cut_card` gives a shallower penetration, as for `at`.

        Raises:
            ValueError: If the cut is deeper than the run's, or the run's cut cannot be moved.

        >>> import puntobanco as pb
        >>> table = pb.count("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], 10**4, seed=1).by_true_count()
        >>> table.frequency[table.true_count == 0].round(2).tolist()
        [0.22]
        """
        plays = plays_by_true_count(self, cut_card)
        return Columns(
            true_count=np.array(list(plays), np.int64),
            frequency=np.array([play.frequency.value for play in plays.values()]),
            advantage=np.array([play.advantage.value for play in plays.values()]),
            standard_error=np.array([play.advantage.standard_error for play in plays.values()]),
        )

    @property
    def best_trigger(self) -> int:
        """The whole-number trigger (minimum true count for a bet) with the highest expected win per shoe.

        It is chosen from exact expected values on separate shoes, so the win that `at` gives for it is unbiased. If no
        trigger clearly wins one unit in 1,000 shoes, it is one above the highest true count that occurred, so that no
        bet is made at it.

        Raises:
            ValueError: Under a procedure that can change the odds, or if the study was saved without its bet's odds.
        """
        way_out = "Choose a trigger from one run's by_true_count(), and measure its win with at() on another seed."
        require_uniform_shoes(self.rules, "best_trigger", way_out)
        trigger = self._required_odds("best_trigger").find_trigger()
        if trigger is not None:
            return trigger
        return max(self._totals.counts.coups_by_true_count(self.rules)) + 1

    def ramp(self, bankroll: Number, limits: tuple[Number, Number], chip: Number = 1, kelly: Number = 1) -> Counter:
        """Sizes a bet spread by the Kelly criterion, and returns the `Counter` that bets it.

        The Kelly stake at a true count is the one that maximises the expected logarithm of the bankroll. The advantages
        are first smoothed across the true counts.

        Args:
            bankroll: The bankroll that the stakes are sized for.
            limits: The table minimum and maximum. Nothing is bet where the Kelly stake is under half of the minimum.
            chip: The value of a chip. Each stake is the nearest whole number of chips within the limits.
            kelly: The fraction of the Kelly stake to bet, such as 0.5 for half Kelly.

        Raises:
            ValueError: If no true count is clearly worth a bet from this bankroll.

        >>> import puntobanco as pb
        >>> study = pb.count("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], 10**5, "las_vegas", seed=1)
        >>> study.ramp(bankroll=50_000, limits=(25, 100), chip=25).ramp
        {4: 25, 5: 50, 6: 75, 7: 100}
        """
        payouts = self._required_odds("ramp").payouts
        ramp = kelly_ramp(plays_by_true_count(self), payouts, bankroll, limits, chip, kelly)
        bet = self._find_bet()
        if bet is None:
            raise BadValueError(
                f"this study was saved without its bet, {self.bet!r}, or the bet has changed",
                remedy=f"Make the counter yourself: systems.Counter(bet, {list(self.tags)}, {ramp})",
            )
        return Counter(bet, self.tags, ramp)

    def _plays(self, rules: Rules, labels_for: Labeller, always: Sequence[int] = ()) -> dict[int, Play]:
        """A play for each label, which bets on the cells that have it. The rules may have a shallower cut."""
        tables = self._totals.counts
        scale = self._question.scale
        shoes = self._provenance.group_sizes()
        coups = tables.coups_by_group(rules)
        payouts = self._payout_law
        plays = {}
        for label, sums in tables.sums_by_label(rules, labels_for, always).items():
            won_by_group = sums.by_group[:, WON] / float(scale)
            groups = GroupSums(shoes, coups, sums.by_group[:, COUPS], won_by_group, self._provenance.chains)
            plays[label] = play_by_results(
                sums.bets, sums.won / scale, groups, sums.hidden_variance, payouts, self.rules
            )
        return plays

    # The bet and its odds, which a saved study may lack

    def _find_bet(self) -> Bet | None:
        """The study's bet, if it is in the catalogue or was counted in this process."""
        question = self._question
        for bet in possible_bets(question.bet, question.payoff):
            payoff = payoff_of(bet, self.rules)
            if payoff.identity == question.payoff:
                return bet
            # With no fingerprint to go by, a name is believed only if the exact moments agree with it.
            if question.payoff is None and Moments.of(payoff.off_the_top) == question.moments:
                return bet
        return None

    @cached_property
    def _odds(self) -> BetOdds | None:
        if self._totals.odds:
            return self._totals.odds
        bet = self._find_bet()
        return None if bet is None else BetOdds.of(payoff_of(bet, self.rules).engine_form, self.tags)

    def _required_odds(self, needed_by: str) -> BetOdds:
        if not self._odds:
            raise BadValueError(
                f"{needed_by} needs the odds of {self.bet!r}, and this study was saved without them",
                remedy="Run count on one more shoe, with the same bet, tags and rules, and add that to this study.",
            )
        return self._odds

    @property
    def _payout_law(self) -> Distribution:
        """The law of one payout, for the error bars. Without the odds, a law with the same moments stands in."""
        if self._odds:
            return self._odds.payouts
        moments = self._question.moments
        return two_point_law(moments.mean, moments.variance, moments.third)

    # Showing

    def _document(self) -> Document:
        best = winning_trigger(self)
        triggers = self._triggers_by_frequency() if best is None else range(best - 2, best + 3)
        rows = []
        for trigger in triggers:
            play = self.at(trigger)
            is_best = trigger == best
            label = f"{trigger:+} (best)" if is_best else f"{trigger:+}"
            rows.append([trigger, label, *play_row(play), play.bets, play.coups, is_best])
        return Document([DataTable(_COLUMNS, rows, [*self._caption(), self._about_the_best(), *self._cautions()])])

    def _caption(self) -> list[str]:
        tags = " ".join(map(str, self.tags))
        return [
            f"Counting {self.bet} with the tags {tags}, ace to king.",
            f"{self._run_in_words()} ± is one standard error.",
        ]

    def _cautions(self) -> list[str]:
        total = sum(self.tags)
        if total == 0:
            return []
        drift = f"These tags add up to {total:+}, not 0, so the true count drifts."
        return [f"{drift} Bet by the running count, which may win far more than any trigger here."]

    def _about_the_best(self) -> str:
        """How the best trigger was chosen, or why none was."""
        if not each_shoe_is_uniform(self.rules):
            return (
                "No trigger is named the best, since this shuffle can change the exact odds that the choice relies on."
            )
        if not self._odds:
            return "No trigger is named the best, since this study was saved without its bet's odds."
        if winning_trigger(self) is None and sum(self.tags) != 0:
            return "No true count wins, but a running count may: read one with at(running_count=...)."
        if winning_trigger(self) is None:
            return f"No count wins: by exact expectations, none clearly gains a unit in {SHOES_FOR_A_UNIT:,} shoes."
        return "The best trigger was chosen by exact expectations, on other shoes."

    def _triggers_by_frequency(self) -> list[int]:
        """Some triggers to print, which are chosen without looking at what they won."""
        coups = self._totals.counts.coups_by_true_count(self.rules)
        true_counts = list(coups)
        coups_up_to = list(accumulate(coups.values()))
        places = {bisect_left(coups_up_to, (1 - share) * coups_up_to[-1]) for share in _SHARES_SHOWN}
        return [true_counts[place] for place in sorted(places)]


def winning_trigger(study: CountStudy) -> int | None:
    """The best trigger; or None if no count wins, or if none can be chosen."""
    return study._odds.find_trigger() if study._odds else None


def plays_by_true_count(study: CountStudy, cut_card: int | None = None) -> dict[int, Play]:
    """The play of betting at just one floored true count, for each that occurred, in ascending order."""
    rules = recut(study.rules, cut_card)
    return study._plays(rules, floored_true_count(rules))


def with_odds(study: CountStudy, odds: BetOdds) -> CountStudy:
    return CountStudy(study._provenance, study._question, replace(study._totals, odds=odds))


def document_at(study: CountStudy, trigger: Number | None, running_count: Number | None) -> Document:
    """The study at one trigger or one running count, as the command shows it."""
    when = f"a running count of {running_count:+}" if trigger is None else f"a true count of {trigger:+}"
    play = study.at(trigger, running_count=running_count)
    facts = Facts({"bet": study.bet, "tags": study.tags, "shoes": study.shoes})
    return play_document(play, [*study._caption(), f"Betting from {when}."]).extended(study._run_facts(), facts)


def _minimum_running_counts(unseen: Ints, trigger: Number | None, running_count: Number | None) -> Ints:
    """The running count from which a bet is made, for each of these numbers of unseen cards."""
    every_number = range(unseen.max() + 1)
    if trigger is None:
        needed = [exact_number("running_count", running_count)] * len(every_number)
    else:
        true_count = exact_number("trigger", trigger)
        if isinstance(trigger, float):  # so that 52 / 12 is 13/3, and not a shade above or below it
            true_count = true_count.limit_denominator(10**9)
        needed = [true_count * cards / 52 for cards in every_number]
    within_range = [min(max(math.ceil(count), -_BEYOND_ANY_COUNT), _BEYOND_ANY_COUNT) for count in needed]
    return np.array(within_range)[unseen]
