"""The steps from a file's rows to its `Records`, in order. Every layout goes through them."""

from collections.abc import Iterator, Sequence

from puntobanco._records.context import ReadContext
from puntobanco._records.history import Records, with_wagers
from puntobanco._records.rows import Row
from puntobanco._records.schema import RowSchema

from .encoding import encode_rows
from .gathering import gather
from .hands import lay_out_cards
from .ordering import divide_at_headings, sort_into_shoes


def assemble(rows: Iterator[Row], schema: RowSchema, sample: Sequence[Row], context: ReadContext) -> Records:
    """Reads all the `rows` by the schema. The `sample` is the first of them, which shows how winners are written."""
    coded = encode_rows(rows, schema, sample, context)
    if schema.rows_hold_runs or schema.headings:
        divide_at_headings(coded, schema.headings)
    else:
        sort_into_shoes(coded, context, schema.wagers.row_is_a_wager, schema.coups_are_named)
    wagers = None
    if schema.wagers.has_bets:
        from .wager_rows import take_out_wagers  # It is slow to import, and most files have no wagers.

        wagers = take_out_wagers(coded, schema, context)
    if schema.coups_are_named:
        del coded.columns["coup"]  # The names have told the coups apart, and are no numbers to keep.
    long_hands = lay_out_cards(coded.columns, coded.hands)
    records = gather(coded, schema.layout, context, long_hands)
    return with_wagers(records, wagers, schema.wagers.advice)
