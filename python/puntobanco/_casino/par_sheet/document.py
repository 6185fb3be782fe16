"""A par sheet as a document."""

from collections.abc import Sequence

from puntobanco._game.rules import Rules, as_fields
from puntobanco._odds.exact import exact_under
from puntobanco._odds.paytable import paytable_blocks, paytable_values
from puntobanco._render.document import Block, Column, DataTable, Document, Facts, Paragraph, Section, formatted, whole
from puntobanco._support.money import amount_words
from puntobanco._version import __version__

from .figures import BetFigures

BAND_NOTE = "A band runs from the 2.5% to the 97.5% quantile of the return, from the exact odds of independent coups."

_BAND_COLUMNS = [
    Column("coups", "Coups", whole, is_label=True),
    Column("low", "Return at 95%, from", formatted(".2%")),
    Column("high", "to", formatted(".2%")),
    Column(None, "Top prizes", formatted(",.2f")),
]


def heading(rules: Rules) -> list[str]:
    return [
        f"Par sheet by puntobanco {__version__}. {exact_under(rules)}",
        f"Combinations are ordered draws of six cards from a full shoe of {52 * rules.decks}.",
    ]


def notes_on(bet: BetFigures) -> list[str]:
    """What sets a bet with random multipliers apart from the heading."""
    if not bet.games:
        return []
    return [*bet.games, "Its combinations also count the draws of its multipliers, and its pays are net of any fee."]


def par_sheet_document(rules: Rules, bets: Sequence[BetFigures]) -> Document:
    opening: list[Block] = [Facts({"rules": as_fields(rules)}), Paragraph(heading(rules))]
    bet_of_each_event = [[bet.name] for bet in bets for _ in bet.events]
    every_event = [event for bet in bets for event in bet.events]
    frame = [DataTable([Column("bet", None)], bet_of_each_event), paytable_values(every_event)]
    sections = [_section(bet) for bet in bets]
    return Document([*opening, *sections, Paragraph([BAND_NOTE])], frame=frame)


def _section(bet: BetFigures) -> Section:
    figures = {
        "stake": bet.units_staked,
        "hit_frequency": bet.hit_frequency,
        "return_to_player": bet.return_to_player,
        "house_edge": bet.house_edge,
        "house_edge_fraction": str(bet.house_edge),
        "std": bet.sd,
        "top_prize": bet.top_prize.label,
        "break_even": bet.break_even,
    }
    bands = [[band.coups, band.low, band.high, float(band.top_prizes)] for band in bet.bands]
    blocks: list[Block] = [
        Facts({"name": bet.name}),
        *paytable_blocks(bet.events, caption=[bet.name, *notes_on(bet)], key="events"),
        Facts(figures),
        DataTable(_BAND_COLUMNS, bands, _figures_in_words(bet), key="bands"),
    ]
    return Section(None, blocks, key="bets")


def _figures_in_words(bet: BetFigures) -> list[str]:
    returned = f"return to player {float(bet.return_to_player):.4%}"
    edge = f"house edge {float(bet.house_edge):.4%}"
    if bet.units_staked != 1:
        returned += f" of {amount_words(float(bet.units_staked))} units staked"
        edge += " of a unit"
    return [
        f"Hit frequency {float(bet.hit_frequency):.4%}, {returned}, {edge}, SD {bet.sd:.4f}.",
        f"The top prize, {bet.top_prize.label}, breaks even at {float(bet.break_even):,.4f} to 1.",
    ]
