"""A comparison's verdict, in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from puntobanco._betting.trials import Trials, estimates_of
from puntobanco._support.statistics.estimate import clearly_negative, clearly_positive
from puntobanco._support.text import counted

from .fair_shoes import ties_are_left_out
from .luck import Luck, shoes_are_known_to_be_fair, watches_the_cards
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
        f"{subject} is {best.name}, with a profit of {best.profit} per trial.",
        _on_fresh_shoes(findings),
        *_cautions(findings),
    ]


def chance_in_words(chance: float) -> str:
    return f"{chance:.1%}" if chance < 0.1 or 0.99 < chance < 1 else f"{chance:.0%}"


def _on_luck(findings: Findings) -> str:
    systems = len(findings.search.names)
    result = "this system's result" if systems == 1 else f"the best of these {systems:,} systems"
    if findings.luck is None:
        return (
            f"Judge {result} by fresh shoes. There is no test of luck, since {findings.card_watcher} watches the cards."
        )

    chance = chance_in_words(findings.luck.chance)
    if systems == 1:
        how_often = f"on fair shoes, it does at least this well {chance} of the time"
    else:
        how_often = f"on fair shoes, the best of them does at least this well {chance} of the time"
    if not findings.is_beyond_luck:
        return f"Luck alone can explain {result}: {how_often}."
    if shoes_are_known_to_be_fair(findings.search.shoes):
        return f"The shoes were perfectly shuffled, so only luck can explain {result}, though it was rare: {how_often}."
    return f"Luck alone is unlikely to explain {result}: {how_often}."


def _on_fresh_shoes(findings: Findings) -> str:
    fresh = findings.fresh
    opening = f"In {counted(len(fresh), 'trial')} on fresh simulated shoes"
    if not fresh.staked.any():
        return f"{opening}, it made no bet."
    made = f"{opening}, it made {fresh.profit} per trial"
    if clearly_negative(fresh.profit):
        return f"{made}, a clear loss."
    if clearly_positive(fresh.profit):
        return f"{made}, a clear gain."
    uncertain = f"{made}, which is too uncertain to call a gain or a loss."
    theoretical = estimates_of(fresh).theoretical()
    if theoretical is None or watches_the_cards(findings.search.backtests[findings.leaders[0].place]):
        return uncertain
    expected = _to_three_figures(theoretical.value)
    return f"{uncertain} The expected value of the bets that it made there was {expected} per trial."


def _to_three_figures(amount: float) -> str:
    return f"{amount:,.0f}" if abs(amount) >= 100 else f"{amount:.3g}"


def _cautions(findings: Findings) -> list[str]:
    shoes = findings.search.shoes
    best = findings.leaders[0]
    cautions = []
    if best.staked.value == 0:
        reason = "it could not cover its first stake" if best.ruin.value else "nothing called for one"
        cautions.append(f"It made no bet on the shoes that were compared, since {reason}.")
    if findings.luck is not None and best.theoretical is not None and best.theoretical.value > 0:
        cautions.append(
            "Its bets have a positive expected value, so it needs no luck to win. "
            "The test of luck asks only whether it won more than it does on fair shoes."
        )
    if shoes.recorded is not None and findings.is_beyond_luck:
        cautions.append(
            "Simulated shoes do not share any bias that the records have. "
            "Confirm the result on records that were not part of this search."
        )
    if findings.luck is not None and ties_are_left_out(shoes):
        cautions.append("The records seem to leave out ties, so the fair shoes left them out too.")
    return cautions
