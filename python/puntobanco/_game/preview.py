"""The first rows of some coups, as a notebook shows them."""

from puntobanco._render.document import Column, DataTable, Document, Paragraph
from puntobanco._render.html import as_notebook_html
from puntobanco._support.arrays import Array, Bytes
from puntobanco._support.text import counted

from .cards import hand_name
from .outcomes import BY_CELL, WINNER_NAMES
from .rules import Rules, describe

_COLUMNS = (
    Column(None, "shoe"),
    Column(None, "coup"),
    Column(None, "player", hand_name, is_label=True),
    Column(None, "total"),
    Column(None, "banker", hand_name, is_label=True),
    Column(None, "total"),
    Column(None, "winner", is_label=True),
)


def first_coups_as_html(
    shoe: Array, coup: Array, hands: dict[str, Bytes], cells: Array, all_coups: int, rules: Rules
) -> str:
    """A table of the coups that have these numbers, hands and cells, which are the first of `all_coups`."""
    columns = [
        shoe.tolist(),
        coup.tolist(),
        hands["player"].tolist(),
        BY_CELL["player_total"][cells].tolist(),
        hands["banker"].tolist(),
        BY_CELL["banker_total"][cells].tolist(),
        [WINNER_NAMES[winner] for winner in BY_CELL["winner"][cells]],
    ]
    caption = f"{counted(all_coups, 'coup')}. Rules: {describe(rules)}."
    document = Document([DataTable(_COLUMNS, list(zip(*columns, strict=True)), [caption])])
    if all_coups > len(cells):
        document = document.extended(Paragraph([f"and {counted(all_coups - len(cells), 'more coup')}"]))
    return as_notebook_html(document)
