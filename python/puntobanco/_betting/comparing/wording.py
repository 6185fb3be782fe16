"""A comparison's verdict, in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from puntobanco._betting.trials import Trials
from puntobanco._support.statistics.estimate import clearly_negative, clearly_positive
from puntobanco._support.text import counted

from .fair_shoes import ties_are_left_out
from .luck import Luck, shoes_are_known_to_be_fair
from .search import Search
from .tables import Row

_SELDOM = 0.05


@dataclass(frozen=True)
class Findings:
    """All that a comparison prints or plots.

    Attributes:
        leaders: The best few systems, from the best down.
        luck: It is None if there is a `card_watcher`, which is the name of a system that watches the cards.
    """

    search: Search
    leaders: Sequence[Row]
    luck: Luck | None
    card_watcher: str | None
    fresh: Trials

    @property
    def is_beyond_luck(self) -> bool:
        return self.luck is not None and self.luck.chance < _SELDOM


def verdict(findings: Findings) -> list[str]:
    """Its lines. The first says whether luck explains the best."""
    best = findings.leaders[0]
    subject = "It" if len(findings.search.names) == 1 else "The best"
    return [
        _on_luck(findings),
        f"{subject} is {best.name}, with a profit of {best.profit} a trial.",
        _on_fresh_shoes(findings),
        *_cautions(findings),
    ]


def chance_in_words(chance: float) -> str:
    return f"{chance:.1%}" if chance < 0.1 or 0.99 < chance < 1 else f"{chance:.0%}"


def _on_luck(findings: Findings) -> str:
    systems = len(findings.search.names)
    result = "this system's result" if systems == 1 else f"the best of these {systems:,} systems"
    if findings.luck is None:
        return f"Judge {result} by fresh shoes. Luck cannot be told, since {findings.card_watcher} watches the cards."

    chance = chance_in_words(findings.luck.chance)
    if systems == 1:
        how_often = f"at the usual odds, it does at least so well {chance} of the time"
    else:
        how_often = f"at the usual odds, {chance} of such searches find a best at least so good"
    if not findings.is_beyond_luck:
        return f"Luck alone can explain {result}: {how_often}."
    if shoes_are_known_to_be_fair(findings.search.shoes):
        return f"Only luck can explain {result}, since these shoes were fair, though it was rare luck: {how_often}."
    return f"Luck alone is unlikely to explain {result}: {how_often}."


def _on_fresh_shoes(findings: Findings) -> str:
    profit = findings.fresh.profit
    made = f"In {counted(len(findings.fresh), 'trial')} on fresh simulated shoes, it made {profit} a trial"
    if clearly_negative(profit):
        return f"{made}, so there it loses money."
    if clearly_positive(profit):
        return f"{made}, so there it wins."
    return f"{made}, which is too unsure to call a gain or a loss."


def _cautions(findings: Findings) -> list[str]:
    shoes = findings.search.shoes
    cautions = []
    if shoes.recorded is not None and findings.is_beyond_luck:
        cautions.append(
            "Simulated shoes lack any flaw that the records have. Confirm it on records that played no part."
        )
    if findings.luck is not None and ties_are_left_out(shoes):
        cautions.append("The records seem to leave out ties, so the fair shoes left them out too.")
    return cautions
