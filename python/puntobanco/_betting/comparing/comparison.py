"""What `compare` found."""

from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np

from puntobanco._betting.system import System
from puntobanco._betting.terms import Terms
from puntobanco._betting.trials import Trials, estimates_of, gains_of, run_facts
from puntobanco._render.document import Document, Facts, Paragraph
from puntobanco._render.documented import Documented
from puntobanco._render.figures import new_panel, plot_panel
from puntobanco._run.engines import Recorded
from puntobanco._run.options import plan_run
from puntobanco._support.arguments import one_of, whole_number
from puntobanco._support.errors import BadValueError
from puntobanco._support.identity.identify import denial
from puntobanco._support.public import returned
from puntobanco._support.statistics.estimate import Estimate
from puntobanco._support.text import counted, printable

from . import picture, tables
from .fresh import fresh_trials
from .luck import ROUNDING, Luck, luck_of, watches_the_cards
from .search import Search, prepare_search
from .unchanged import require_unchanged
from .wording import Findings, verdict

_MAX_PRINTED = 20


@returned
class Comparison(Documented):
    """The result of `compare`: many systems on the same shoes. It prints a verdict, and then the best twenty systems.

    `luck` and `fresh` play more shoes the first time that they are needed. Printing and plotting need both.

    >>> import puntobanco as pb
    >>> systems = {side: pb.systems.Martingale(side) for side in ("player", "banker", "follow")}
    >>> found = pb.compare(systems, 2000, bankroll=63, coups=80, seed=1)
    >>> found.best, found.luck > 0.05, len(found.fresh)
    (Martingale(on='follow', unit=1), True, 2000)
    """

    def __init__(self, search: Search, trials: list[Trials]) -> None:
        self._search = search
        self._trials = trials
        self._ranking = _ranked(trials)

    @property
    def best(self) -> System:
        """The system with the highest mean profit. If several are equal, it is the first of them."""
        return self._search.backtests[self._ranking[0]].system

    @cached_property
    def fresh(self) -> Trials:
        """An out-of-sample test: the `Trials` of the `best` system on new simulated shoes.

        These shoes had no part in choosing the best, so its profit on them has no selection bias. If the comparison
        was on records, each fresh trial has as many coups as the average recorded trial. The shoes are perfectly
        shuffled unless the rules have a shuffle procedure.

        Raises:
            ValueError: If the system has changed since it was compared.
        """
        require_unchanged(self._search, self._trials, self._ranking[:1])
        return fresh_trials(self._search, self._ranking[0])

    @property
    def luck(self) -> float:
        """The p-value of the best profit: how often the best of these systems does at least as well on fair shoes.

        Fair shoes are those on which every bet has its usual odds. The whole search is repeated on them, so the
        p-value allows for the number of systems that were tried. It is never below 0.001.

        Raises:
            ValueError: If a system watches the cards, since its bets then have different odds even on fair shoes. Also
                if a system has changed since it was compared.
        """
        if self._luck is None:
            raise BadValueError(
                f"there is no test of luck, since {printable(str(self._card_watcher))} watches the cards, and so its "
                "bets do not have their usual odds even on fair shoes",
                remedy="Judge the best system by fresh, which is its backtest on new shoes.",
            )
        return self._luck.chance

    @cached_property
    def _luck(self) -> Luck | None:
        if self._card_watcher is not None:
            return None
        require_unchanged(self._search, self._trials, range(len(self._trials)))
        return luck_of(self._search, self._trials)

    @cached_property
    def _card_watcher(self) -> str | None:
        """The name of the first system that watches the cards, if any does."""
        for name, backtest in zip(self._search.names, self._search.backtests, strict=True):
            if watches_the_cards(backtest):
                return name
        return None

    def difference(self, first: int | str, second: int | str) -> Estimate:
        """The first system's mean profit minus the second's, as an `Estimate` that pairs their trials shoe for shoe.

        The error bar does not allow for choosing the two systems after seeing how they did.

        Args:
            first, second: Each is a system's name, or its index in the order given to `compare`.

        Raises:
            TypeError, ValueError: If no system has that name or index.

        >>> import puntobanco as pb
        >>> systems = {"flat": pb.systems.Flat(), "paroli": pb.systems.Paroli()}
        >>> found = pb.compare(systems, 10**4, bankroll=100, coups=80, seed=1)
        >>> f"{found.difference('flat', 'paroli'):.2f}"
        '0.56 ± 0.11'
        """
        one = self._place_of("first", first)
        other = self._place_of("second", second)
        if self._are_the_same(one, other):
            return Estimate(0.0, 0.0)
        return estimates_of(self._trials[one]).difference_in_profit(estimates_of(self._trials[other]))

    def _are_the_same(self, one: int, other: int) -> bool:
        """Equal trials alone do not show it, since two systems may differ only in what is rare."""
        identity = self._search.backtests[one].identity
        has_one_identity = identity == self._search.backtests[other].identity and not denial(identity)
        has_equal_trials = np.array_equal(gains_of(self._trials[one]), gains_of(self._trials[other]))
        return one == other or (has_one_identity and has_equal_trials)

    def _place_of(self, argument: str, given: int | str) -> int:
        names = self._search.names
        if isinstance(given, str):
            return names.index(given if given in names else one_of(argument, given, names))
        return whole_number(argument, given, -len(names), len(names) - 1) % len(names)

    def to_pandas(self) -> Any:
        """A data frame with a row for each system, in the order given. It does not work out `luck`.

        The columns are `name`, each of the systems' parameters, and `profit`, `theoretical`, `ruin`, `reached_target`
        and `staked`, each with its standard error in a second column, such as `profit_se`.

        Raises:
            ImportError: Without the `pandas` extra.

        >>> import puntobanco as pb
        >>> systems = [pb.systems.Martingale(steps=steps) for steps in (2, 4)]
        >>> pb.compare(systems, 100, bankroll=63, coups=80).to_pandas()["steps"].tolist()
        [2, 4]
        """
        from puntobanco._render.frame import as_frame

        return as_frame(Document([tables.every_system(self._search, self._trials)]))

    def plot(self, ax: Any = None) -> Any:
        """Plots the best twenty profits, and returns the matplotlib Figure.

        A band shows where the best profit falls on fair shoes 90% of the time.

        Args:
            ax: The Axes to draw on. By default it makes a new figure.

        Raises:
            ImportError: Without the `plot` extra.

        >>> import puntobanco as pb
        >>> figure = pb.compare([pb.systems.Flat(), pb.systems.Paroli()], 1000, bankroll=100, coups=80).plot()
        """
        findings = self._findings()
        return plot_panel(lambda axes: picture.draw(axes, findings), ax, "plot", *picture.size_for(findings))

    def __repr__(self) -> str:
        size = counted(self._search.shoes.size, "trial")
        best = printable(self._search.names[self._ranking[0]])
        return f"<Comparison: {counted(len(self._trials), 'system')}, {size} each; the best is {best}>"

    def _findings(self) -> Findings:
        leaders = [tables.row_of(self._search, self._trials, place) for place in self._ranking[:_MAX_PRINTED]]
        return Findings(self._search, leaders, self._luck, self._card_watcher, self.fresh)

    def _document(self) -> Document:
        findings = self._findings()
        facts = {
            "trials": self._search.shoes.size,
            "best": findings.leaders[0].name,
            "luck": None if findings.luck is None else findings.luck.chance,
            "fresh": {"seed": str(self.fresh.seed), "trials": len(self.fresh), "profit": self.fresh.profit},
        }
        table = tables.leaders(self._search, findings.leaders)
        seed = Facts({"seed": str(self._search.seed)})  # Records have none, but their fair shoes do.
        return Document([Paragraph(verdict(findings)), table, run_facts(self._trials[0]), seed, Facts(facts)])

    # A pickle holds only public objects and plain values. It leaves out what depends on the machine.

    def __getstate__(self) -> dict[str, Any]:
        search = self._search
        shoes = search.shoes
        return {
            "systems": {name: each.system for name, each in zip(search.names, search.backtests, strict=True)},
            "trials": self._trials,
            "terms": asdict(search.terms),
            "shoes": (shoes.size, shoes.rules, shoes.seed, shoes.first),
            "recorded": None if shoes.recorded is None else shoes.recorded._asdict(),
            "seed": search.seed,
            # The reference engine is slow, so it plays fewer fair and fresh shoes.
            "engine": "reference" if search.run.engine == "reference" else "auto",
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        size, rules, seed, first = state["shoes"]
        run = plan_run(size, rules, seed, first, engine=state["engine"], progress=None)
        if state["recorded"] is not None:
            run = run._replace(shoes=run.shoes._replace(recorded=Recorded(**state["recorded"])))
        search = prepare_search(state["systems"], Terms(**state["terms"]), run, state["seed"])
        Comparison.__init__(self, search, state["trials"])


def _ranked(trials: list[Trials]) -> list[int]:
    """The systems' places, best first. Of those that equal the best apart from rounding, the first leads."""
    totals = np.array([gains_of(each).sum() for each in trials])
    roundings = ROUNDING * np.array([np.abs(gains_of(each)).sum() for each in trials])
    ranking: list[int] = np.argsort(-totals, kind="stable").tolist()
    highest = ranking[0]
    best = int(np.argmax(totals + roundings >= totals[highest] - roundings[highest]))
    ranking.remove(best)
    return [best, *ranking]


def with_every_system(comparison: Comparison) -> Document:
    """The command's document, whose JSON has a row for each system."""
    rows = tables.every_system(comparison._search, comparison._trials)
    return comparison._document().extended(Facts({"systems": tables.as_objects(rows)}))


def comparison_figure(comparison: Comparison) -> Any:
    """The figure that `Comparison.plot` gives, without pyplot."""
    findings = comparison._findings()
    return new_panel(lambda axes: picture.draw(axes, findings), "plot", *picture.size_for(findings))
