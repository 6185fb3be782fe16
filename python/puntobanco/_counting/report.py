"""A bet's odds and its exposure to counting, on one page of HTML."""

import base64
import os
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from html import escape
from importlib import resources
from string import Template
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._game.cards import RANK_NAMES
from .._game.rules import Rules, RulesLike, cut_range, describe
from .._odds.bet import Bet
from .._odds.catalogue import CATALOGUE, BetLike, as_bet
from .._odds.exact import Odds, exact
from .._odds.payoff import by_rank
from .._odds.tags import MOST_LEVEL, Tags, tags_for
from .._running.run import ProgressLike, SeedLike, plan_run
from .._support.arguments import file_path, whole_number
from .._support.display import Grid, printable
from .._support.estimate import percent
from .._support.extras import require
from .._support.figures import new_figure, rendered, tidy
from .._support.files import replacing
from .._support.public import public
from .._version import __version__
from .count import CountStudy, count
from .perfect import PerfectPlay, perfect_play
from .play import HEADER, Play, recut

_PERFECT, _COUNT = "#1d3f72", "#c2571a"
_WITHIN = 1.96  # standard errors, for 95%
_USUAL_CUTS = (14, 26, 39, 52, 78, 104)


class Counted(NamedTuple):
    tags: Tags
    study: CountStudy
    plays: Sequence[Play]  # by cut


class Findings(NamedTuple):
    bet: Bet
    odds: Odds
    effects: Sequence[float]
    cuts: Sequence[int]
    counted: Counted | None
    perfect: PerfectPlay
    perfect_by_cut: Sequence[Play]
    shoes: int
    level: int


def page(found: Findings) -> str:
    bet, odds, counted = found.bet, found.odds, found.counted
    perfect, plays, study = found.perfect_by_cut, counted.plays if counted else [], counted and counted.study
    headlines = {
        "House edge": f"{float(odds.house_edge(bet)):.4%}",
        "Wins": f"{float(odds.probability(bet)):.4%}",
        "Standard deviation": f"{odds.std(bet):.4f}",
        **({"Count wins, a shoe": str(study.at(study.best_trigger).win_per_shoe)} if study else {}),
        "Perfect play wins, a shoe": str(found.perfect.win_per_shoe),
    }
    template = Template(resources.files(__package__).joinpath("page.html").read_text("utf-8"))
    return template.substitute(
        name=escape(printable(bet.name)),
        rules=escape(describe(odds.rules)),
        cut=" to ".join(map(str, dict.fromkeys(cut_range(odds.rules)))),
        headlines="".join(f"<div><b>{value}</b>{label}</div>" for label, value in headlines.items()),
        paytable=odds._paytable_grid(bet).html(),
        effects=_effects(found).html(),
        count=_count(found),
        chart=_by_cut_chart(found.cuts, perfect, plays),
        counted_by_cut=f"<h3>The count</h3>{_by_cut(found.cuts, plays).html()}" if plays else "",
        perfect_by_cut=_by_cut(found.cuts, perfect)._replace(caption=found.perfect._cautions()).html(),
        method=_method(found),
    )


def _effects(found: Findings) -> Grid:
    tags = found.counted.tags.tags if found.counted else ()
    ranks = 10 if len(set(found.effects[9:])) == 1 else 13
    rows = [["Effect, %", *(f"{100 * effect:+.4f}" for effect in found.effects[:ranks])]]
    if tags:
        rows.append(["Tag", *(f"{tag:+}" if tag else "0" for tag in tags)])
    return Grid([], ["Card", *RANK_NAMES[:9], *(["10–K"] if ranks == 10 else RANK_NAMES[9:])], rows)


def _count(found: Findings) -> str:
    if not found.counted:
        return "<p>Every rank has the same effect, so no linear count follows this bet. Only perfect play is shown.</p>"
    tags, study, _ = found.counted
    words = (
        f"<p>The tags above are the best balanced count up to level {found.level}. "
        f"Their correlation with the effects of removal is {tags.correlation:.3f}. "
    )
    play = study.at(study.best_trigger)
    if not play.bets:
        return words + "No trigger won anything in this run.</p>" + _by_true_count_chart(study)
    words += (
        f"The best trigger is a true count of <b>{study.best_trigger:+}</b>: the counter then bets on "
        f"{percent(play.frequency)} of coups, with an advantage of {percent(play.advantage)}."
    )
    return " ".join([words, *study._cautions()]) + "</p>" + _by_true_count_chart(study)


def _by_cut(cuts: Sequence[int], plays: Sequence[Play]) -> Grid:
    return Grid(
        [], ["Cards behind", *HEADER], [[str(cut), *play._cells()] for cut, play in zip(cuts, plays, strict=True)]
    )


def _by_cut_chart(cuts: Sequence[int], perfect: Sequence[Play], counted: Sequence[Play]) -> str:
    figure = new_figure("report", 8, 3.6, layout="constrained")
    axes = figure.subplots()
    for label, plays, colour in ("Perfect play", perfect, _PERFECT), ("The count", counted, _COUNT):
        if plays:
            wins, errors = np.array([(play.win_per_shoe.value, play.win_per_shoe.standard_error) for play in plays]).T
            axes.errorbar(cuts, wins, _bars(errors), label=label, color=colour, marker="o", markersize=4, capsize=4)
    axes.axhline(0, color="black", linewidth=0.8)
    axes.set_xticks(cuts)
    axes.legend(frameon=False)
    tidy(axes, "Win a shoe, with 95% intervals", "Cards behind the cut card", "Units")
    return _embedded(figure, "The win a shoe at each cut; the tables below give the same figures")


def _by_true_count_chart(study: CountStudy) -> str:
    table = study.by_true_count()
    common = table.frequency >= min(5e-4, table.frequency.max())
    figure = new_figure("report", 8, 3.2, layout="constrained")
    axes = figure.subplots()
    errors = _bars(100 * table.standard_error[common])
    axes.errorbar(table.true_count[common], 100 * table.advantage[common], errors, color=_COUNT, fmt="o", markersize=3)
    axes.axhline(0, color="black", linewidth=0.8)
    tidy(axes, "Advantage by true count, with 95% intervals", "True count, rounded down", "Advantage, %")
    return _embedded(figure, "The advantage at each true count")


def _bars(errors: Any) -> Any:
    return np.where(np.isfinite(errors), _WITHIN * errors, np.nan)


def _embedded(figure: Any, description: str) -> str:
    picture = base64.b64encode(rendered(figure, "svg")).decode()
    return f'<img alt="{description}" src="data:image/svg+xml;base64,{picture}">'


def _method(found: Findings) -> str:
    perfect, rules = found.perfect, found.odds.rules
    bet = repr(found.bet.name) if CATALOGUE.get(found.bet.name) is found.bet else "bet"
    source = "from puntobanco.shuffles import *\n" * bool(rules.shuffle) + f"rules = pb.{rules!r}"
    options = f"shoes={found.shoes}, level={found.level}, seed={perfect.seed}, first_shoe={perfect.first_shoe}"
    counted = f"The count was run on {found.shoes:,} shoes. " if found.counted else ""
    random = "" if isinstance(rules.cut_card, int) else "These rules place the cut card at random; each row fixes it. "
    return (
        f"<p>{counted}Perfect play was run on {perfect.shoes:,} shoes. {random}The seed is {perfect.seed}. "
        f"Made by puntobanco {__version__}, stream version {_core.STREAM_VERSION}. This repeats it:</p>"
        f"<pre>{escape(source)}\n{escape(f'pb.report({bet}, rules, {options})')}</pre>"
    )


@public
@dataclass(frozen=True)
class Report:
    """A self-contained HTML page, and the seed that repeats it."""

    html: str = field(repr=False)
    seed: int

    def save(self, path: str | os.PathLike[str]) -> None:
        with replacing(file_path("path", path)) as file:
            file.write(self.html.encode())

    def _repr_html_(self) -> str:
        from html import escape

        return f'<iframe srcdoc="{escape(self.html)}" sandbox style="width:100%;height:50em;border:0"></iframe>'


def report(
    bet: BetLike,
    rules: RulesLike = None,
    *,
    shoes: int | float = 10**7,
    level: int = 2,
    seed: SeedLike = None,
    first_shoe: int = 0,
    threads: int | None = None,
    engine: str = "auto",
    progress: ProgressLike = None,
    executor: Executor | None = None,
) -> Report:
    """The paytable, the effects of removal, a count, and what counting and perfect play win at each cut.

    Args:
        shoes: For the count. Perfect play takes the first two-hundredth of them, and at least 1,000.
        level: The largest tag of the count.

    The other arguments are those of `simulate`. It needs the `plot` extra.
    """
    bet, level = as_bet(bet), whole_number("level", level, 1, MOST_LEVEL)
    run = plan_run(shoes, rules, seed, first_shoe, threads, engine, progress, executor)
    rules, seed, first, size = run.shoes[:4]
    require("matplotlib.figure", "plot", "report")
    by_rank(bet, rules)  # refuses a bet that reads suits, before any long work

    deepest = replace(rules, cut_card=cut_range(rules)[0])
    cuts = _cuts(deepest, cut_range(rules)[1])
    options: dict[str, Any] = {
        "seed": seed,
        "first_shoe": first,
        "threads": threads,
        "engine": engine,
        "progress": progress,
        "executor": executor,
    }
    odds = exact(rules)
    effects = odds.effects_of_removal(bet)
    counted = None
    # A random cut cannot be cut again, so then the rows by depth need a run of their own.
    if tags := tags_for(effects, level):
        studies = {each: count(bet, tags, size, each, **options) for each in dict.fromkeys([rules, deepest])}
        plays = [studies[deepest].at(studies[rules].best_trigger, cut_card=cut) for cut in cuts]
        counted = Counted(tags, studies[rules], plays)
    fewer = max(size // 200, min(size, 1000))
    perfect = {each: perfect_play(bet, fewer, each, **options) for each in dict.fromkeys([rules, deepest])}
    by_cut = [perfect[deepest].at(cut_card=cut) for cut in cuts]
    findings = Findings(bet, odds, effects, cuts, counted, perfect[rules], by_cut, size, level)
    return Report(page(findings), seed)


def _cuts(deepest: Rules, shallowest: int) -> list[int]:
    """The run's own cut, and the usual shallower ones that leave it a coup."""
    cuts = []
    for cut in sorted({*cut_range(deepest), shallowest, *_USUAL_CUTS}):
        try:
            recut(deepest, cut)
        except ValueError:
            continue
        cuts.append(cut)
    return cuts
