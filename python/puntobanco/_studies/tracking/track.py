"""`track`, and what it finds."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from puntobanco._game.outcomes import CELLS
from puntobanco._game.rules import Rules, RulesLike, chain_length, most_coups, shoes_are_independent
from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import BetLike, as_bets
from puntobanco._odds.listing import possible_cells
from puntobanco._odds.payoff import Payoff, payoff_of
from puntobanco._render.grid import Grid
from puntobanco._run.deal import deal
from puntobanco._run.engines import GROUPS, Choice, Shoes, Workers
from puntobanco._run.loop import run_job
from puntobanco._run.options import PathLike, ProgressLike, SeedLike, plan_run
from puntobanco._studies.old_study import Provenance, Study, check_summaries
from puntobanco._support.arrays import Array
from puntobanco._support.errors import BadValueError
from puntobanco._support.public import returned
from puntobanco._support.statistics.estimate import Estimate, percent
from puntobanco._support.statistics.estimator import Batches, Known, ratio, share
from puntobanco._support.stored_json import counts, digits, field, real

from .links import links_of

_TRACKER = 1  # its version. Another would bet otherwise, so their studies must not add
_PARTS = 10**18  # of a unit
_MOST_SHOES = 10**12
_MOST_BETS = 64
_USUAL_KURTOSIS = 12  # of a pair or a tie. It stands in where a saved study has none
_COUNTS = ("shoes", "neighbours", "cards", "guessed", "coups", "bets")


class _Totals(NamedTuple):
    by_group: dict[str, Array]  # of Python's integers: the counts, and what was "won" in parts
    kurtosis: float  # the largest of the bets that could be made


@returned
class Tracking(Study):
    """What a tracker got from the shoes that follow another. `track` makes it.

    Its four figures are `Estimate`s, whose error bars take the chain as the unit. It prints, adds, compares and saves
    as a `Result` does.

    >>> import puntobanco as pb
    >>> from puntobanco import shuffles as sh
    >>> leak = pb.track(pb.Rules(shuffle=sh.Procedure([sh.Riffle(), sh.Cut()])), 40, seed=1)
    >>> [round(figure.value, 1) for figure in (leak.neighbours, leak.guessed, leak.frequency)]
    [0.5, 0.5, 1.0]
    >>> leak.win_per_shoe.value > 5
    True
    """

    _FORMAT = "puntobanco-tracking"
    _totals: "_Totals"

    @property
    def _sums(self) -> dict[str, Array]:
        return self._totals.by_group

    @property
    def neighbours(self) -> Estimate:
        """The share of adjacent cards that are still adjacent and in order. A basket counts as part of the shuffle."""
        return self._share(self._sums["neighbours"], self._sums["shoes"] * (52 * self.rules.decks - 1))

    @property
    def guessed(self) -> Estimate:
        """The share of the coups' cards that the tracker named, rank and suit, before they were shown."""
        return self._share(self._sums["guessed"], self._sums["cards"])

    @property
    def frequency(self) -> Estimate:
        """The share of coups that it bet on."""
        return self._share(self._sums["bets"], self._sums["coups"])

    @property
    def win_per_shoe(self) -> Estimate:
        """What its one-unit bets were paid. A better tracker could win more."""
        won, shoes, bets = self._sums["won"] * Fraction(1, _PARTS), self._sums["shoes"], self._sums["bets"]
        procedure = self.rules.shuffle
        finds_nothing = shoes_are_independent(self.rules) or (procedure is not None and procedure.pickup == "basket")
        if finds_nothing and shoes.any() and not bets.any():
            return Estimate(0.0, 0.0)
        return ratio(Batches.of(won, shoes, bets=bets), Known(None, bets.sum() / self._totals.kurtosis))

    def _share(self, hits: Array, trials: Array) -> Estimate:
        return share(Batches.of(hits, trials), independent=self._chains())

    def _added(self, other: Self) -> _Totals:
        by_group = {name: column + other._sums[name] for name, column in self._sums.items()}
        return _Totals(by_group, max(self._totals.kurtosis, other._totals.kurtosis))

    def _counted_the_same(self, other: Self) -> bool:
        same = all(np.array_equal(column, other._sums[name]) for name, column in self._sums.items())
        return same and self._question["payoffs"] == other._question["payoffs"]

    def _fields(self) -> dict[str, Any]:
        table = {name: self._sums[name].tolist() for name in _COUNTS} | {"won": list(map(str, self._sums["won"]))}
        summaries = {"coups": self._sums["coups"].sum(), "cautions": self._cautions()}
        return self._question | summaries | {"by_group": table, "kurtosis": self._totals.kurtosis}

    @classmethod
    def _read(cls, document: dict[str, Any], provenance: Provenance) -> Self:
        question = {
            name: field(document, name, kind) for name, kind in [("bet", list), ("payoffs", list), ("tracker", int)]
        }
        table = field(document, "by_group", dict)
        totals = {name: counts(table, name, GROUPS).astype(object) for name in _COUNTS}
        totals["won"] = np.array([digits({"won": won}, "won") for won in field(table, "won", list)], object)
        if len(totals["won"]) != GROUPS or not all(type(name) is str for name in question["bet"] + question["payoffs"]):
            raise BadValueError("its bets or their winnings are damaged")
        kurtosis = real(document, "kurtosis", 0.5) if "kurtosis" in document else _USUAL_KURTOSIS
        study, rules = cls(provenance, question, _Totals(totals, kurtosis)), provenance.rules
        most = {
            "neighbours": totals["shoes"] * (52 * rules.decks - 1),
            "coups": totals["shoes"] * most_coups(rules),
            "cards": totals["coups"] * 6,
            "guessed": totals["cards"],
            "bets": totals["coups"],
        }
        if not np.array_equal(totals["shoes"], _following(study)) or any((totals[n] > most[n]).any() for n in most):
            raise BadValueError("its shoes cannot have given its counts")
        check_summaries(document, coups=totals["coups"].sum())
        return study

    def __repr__(self) -> str:
        return f"<Tracking: {self._covering()}, {self._seed_words()}>"

    def _grid(self) -> Grid:
        caption = [
            f"A tracker who bets one unit on {' or '.join(self._question['bet'])}. A better one could win more.",
            self._run_words(),
            f"Measured on the {self._sums['shoes'].sum():,} that follow another. ± is one standard error.",
        ]
        row = [*map(percent, (self.neighbours, self.guessed, self.frequency)), str(self.win_per_shoe)]
        return Grid(caption, ["Neighbours kept", "Cards guessed", "Frequency", "Win a shoe"], [row], labels=0)


def _following(study: Study) -> Array:
    """By group, the shoes that are not the first of their chain."""
    length, shoes = chain_length(study.rules), study._group_sizes().astype(object)
    for _, first, size in study.ranges:
        start, end = -(-first // length), -(-(first + size) // length)  # the chains that begin in the range
        shoes -= [len(range(start + (group - start) % GROUPS, end, GROUPS)) for group in range(GROUPS)]
    return shoes


def track(
    rules: RulesLike,
    shoes: int | float = 10**4,
    *,
    bets: Iterable[BetLike] | BetLike = ("player", "banker"),
    checkpoint: PathLike | None = None,
    seed: SeedLike = None,
    first_shoe: int = 0,
    threads: int | None = None,
    engine: str = "auto",
    progress: ProgressLike = None,
    executor: Executor | None = None,
) -> Tracking:
    """Measures what a shuffle procedure gives away to a bettor who wrote down the last shoe.

    The tracker knows the procedure and the cards that were shown face up, and nothing else. Before each coup it
    forecasts the cards, and puts one unit on the best bet if that is favourable. It is paid by the cards dealt, so its
    win is a floor under the leak.

    Args:
        rules: With a procedure as their `shuffle`.
        shoes: How many to deal. The first after each change of cards follows no other, and is not measured.
        bets: Up to 64 that it may choose from. It forecasts totals, third cards drawn and pairs, so a bet that reads
            more is judged by its mean payout on each such outcome.
        checkpoint, seed, first_shoe, threads, engine, progress, executor: As for `simulate`.

    Returns:
        A `Tracking`.

    Raises:
        ValueError: If no shoe follows another under these rules, or if a bet reads the suits of third cards.

    >>> import puntobanco as pb
    >>> from puntobanco import shuffles as sh
    >>> leak = pb.track(pb.Rules(shuffle=sh.Procedure([sh.Riffle(), sh.Cut()])), 200, seed=1)
    >>> round(leak.neighbours.value, 1), leak.win_per_shoe.value > 5
    (0.5, True)
    """
    run = plan_run(shoes, rules, seed, first_shoe, threads, engine, progress, executor, most=_MOST_SHOES)
    rules, listed = run.shoes.rules, as_bets(bets)
    if not rules.shuffle:
        raise BadValueError(
            "these rules shuffle perfectly, so no shoe follows another and there is nothing to track. Give them a "
            "procedure, such as Rules(shuffle=shuffles.Procedure([shuffles.Riffle(3), shuffles.Cut()]))."
        )
    if rules.shuffle.change_every == 1:
        raise BadValueError("with change_every=1 no shoe follows another, so there is nothing to track. Raise it.")
    if not 1 <= len(listed) <= _MOST_BETS:
        raise BadValueError(f"bets must have from 1 to {_MOST_BETS} bets to choose from, not {len(listed)}")
    payoffs = [payoff_of(bet, rules) for bet in listed]
    question = {"bet": [bet.name for bet in listed], "payoffs": [p.fingerprint for p in payoffs], "tracker": _TRACKER}
    choices, payouts = zip(*map(_choice, listed, payoffs), strict=True)
    kurtosis = max(payoff.off_the_top.kurtosis for payoff in payoffs)
    return run_job(partial(_track, question, kurtosis, links_of(rules), choices, payouts), run, checkpoint)


def _choice(bet: Bet, payoff: Payoff) -> tuple[Choice, dict[int, Fraction]]:
    """And what it pays, by cell or by kind."""
    edge = float(payoff.off_the_top.mean)
    if payoff.domain == "outcome":
        worth, cells = np.zeros(CELLS), possible_cells()
        worth[cells] = np.take(payoff.floats, payoff.kinds)
        worth = np.where(np.isin(np.arange(CELLS), cells), worth, worth[np.arange(CELLS) // 4 * 4])
        return Choice(worth, edge, None), {
            int(cell): payoff.payouts[kind] for cell, kind in zip(cells, payoff.kinds, strict=True)
        }
    # Each cell has one more coup that pays the mean, so that one which was never met is nothing special.
    coups = deal(2**15 // payoff.rules.decks, Rules(decks=payoff.rules.decks), seed=0)._under(payoff.rules)
    worth = (np.bincount(coups._cells, bet.pays(coups), CELLS) + edge) / (np.bincount(coups._cells, None, CELLS) + 1)
    return Choice(worth, edge, payoff.table), dict(enumerate(payoff.payouts))


def _track(
    question: dict[str, Any],
    kurtosis: float,
    links: Array,
    choices: Sequence[Choice],
    payouts: Sequence[dict[int, Fraction]],
    shoes: Shoes,
    workers: Workers,
) -> Tracking:
    table, made = workers.backend.track(shoes, links, choices, workers)
    totals = dict(zip(("neighbours", "cards", "guessed", "coups"), table.T.astype(object), strict=True))
    totals["bets"], totals["won"] = np.zeros((2, GROUPS), object)
    parts = {key: round(payouts[key[0]][key[1]] * _PARTS) for key in {(choice, kind) for _, choice, kind in made}}
    for (group, choice, kind), bets in made.items():
        totals["bets"][group] += bets
        totals["won"][group] += bets * parts[choice, kind]
    study = Tracking(Provenance.of(shoes, workers), question, _Totals(totals, kurtosis))
    totals["shoes"] = _following(study)
    return study
