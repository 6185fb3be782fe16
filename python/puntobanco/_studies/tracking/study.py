"""`Tracking`: what `track` found."""

from fractions import Fraction

from puntobanco._game.rules import shoes_are_independent
from puntobanco._render.document import Column, DataTable, Document, Facts
from puntobanco._run.study import Study
from puntobanco._support.arrays import Array
from puntobanco._support.public import returned
from puntobanco._support.statistics.estimate import Estimate, percent
from puntobanco._support.statistics.estimator import Batches, Known, ratio, share

from .totals import PARTS, TrackingQuestion, TrackingSums, TrackingTotals

_COLUMNS = (
    Column("neighbours", "Neighbours kept", percent),
    Column("guessed", "Cards guessed", percent),
    Column("frequency", "Frequency", percent),
    Column("win_per_shoe", "Win per shoe"),
)


@returned
class Tracking(Study):
    """What a shuffle tracker could predict and win. `track` returns it.

    Its four figures are `Estimate`s. They leave out the first shoe after each change of cards, which cannot be tracked.
    Their error bars allow for the dependence between shoes that use the same cards. The study can be printed, added,
    compared and saved like a `Result`.

    >>> import puntobanco as pb
    >>> from puntobanco import shuffles as sh
    >>> leak = pb.track(pb.Rules(shuffle=sh.Procedure([sh.Riffle(), sh.Cut()])), 40, seed=1)
    >>> [round(figure.value, 1) for figure in (leak.neighbours, leak.guessed, leak.frequency)]
    [0.5, 0.5, 1.0]
    >>> leak.win_per_shoe.value > 5
    True
    """

    _FORMAT = "puntobanco-tracking"
    _question: TrackingQuestion
    _totals: TrackingTotals

    @property
    def _sums(self) -> TrackingSums:
        return self._totals.by_group

    @property
    def neighbours(self) -> Estimate:
        """The share of adjacent cards that the shuffle left adjacent and in order.

        The mixing done by `pickup="basket"` counts as part of the shuffle.
        """
        adjacent_pairs = self._sums.shoes.astype(object) * (52 * self.rules.decks - 1)
        return self._share(self._sums.neighbours, adjacent_pairs)

    @property
    def guessed(self) -> Estimate:
        """The share of the cards in coups whose rank and suit the tracker predicted before they were shown."""
        return self._share(self._sums.guessed, self._sums.cards)

    @property
    def frequency(self) -> Estimate:
        """The share of coups on which the tracker bet."""
        return self._share(self._sums.bets, self._sums.coups)

    @property
    def win_per_shoe(self) -> Estimate:
        """The tracker's mean win per shoe, in units. It is a lower bound, since a better tracker could win more."""
        sums = self._sums
        if self._leaves_nothing_to_find and sums.shoes.any() and not sums.bets.any():
            return Estimate(0.0, 0.0)
        batches = Batches.of(sums.won * Fraction(1, PARTS), sums.shoes, bets=sums.bets)
        return ratio(batches, Known(None, due=int(sums.bets.sum()) / self._totals.kurtosis))

    @property
    def _leaves_nothing_to_find(self) -> bool:
        """Whether the procedure is known to give this tracker no reason to bet, however long the run."""
        procedure = self.rules.shuffle
        return shoes_are_independent(self.rules) or (procedure is not None and procedure.pickup == "basket")

    def _share(self, hits: Array, trials: Array) -> Estimate:
        return share(Batches.of(hits, trials), independent=self._provenance.chains)

    def _document(self) -> Document:
        caption = [
            f"A tracker who bets one unit on {' or '.join(self._question.bet)}. A better one could win more.",
            self._run_in_words(),
            f"Measured on the {self._sums.shoes.sum():,} that reuse the last shoe's cards. ± is one standard error.",
        ]
        figures = {
            "neighbours": self.neighbours,
            "guessed": self.guessed,
            "frequency": self.frequency,
            "win_per_shoe": self.win_per_shoe,
        }
        return Document([self._run_facts(), Facts(figures), DataTable(_COLUMNS, [list(figures.values())], caption)])
