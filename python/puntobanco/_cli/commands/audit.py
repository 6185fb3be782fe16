"""The command `audit`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

import puntobanco as pb
from puntobanco._cli.numbers import numeric
from puntobanco._cli.options import AsJson, RuleOptions
from puntobanco._cli.output import show
from puntobanco._cli.reading import ReadOptions
from puntobanco._render.documented import document_of


def audit(
    game: RuleOptions,
    reading: ReadOptions,
    file: Annotated[Path, Argument(help="The hand history: a text, CSV, JSON, Excel or Parquet file of shoes.")],
    significance: Annotated[
        Any, numeric("The significance level: the maximum chance that fairly dealt shoes fail the tests.")
    ] = 0.01,
    as_json: AsJson = False,
) -> int:
    """Test a hand history for misdeals and bias.

    The exit status is 0 if the shoes pass, 1 if there are findings, and 2 if the file or an option is wrong.
    """
    game.warn_ignored_except("an audit uses only the number of decks and --max-coups", "preset", "decks", "max_coups")
    records = reading.read(file, print_notes=False)  # The report has the file's notes.
    rules = game.rules(records.rules)

    # If neither the options nor the file state the pack, the audit is given no rules, and may tell it from the cards.
    options_state_the_pack = any(option is not None for option in (game.preset, game.decks, game.max_coups))
    pack_is_stated = options_state_the_pack or records.rules is not None
    found = pb.audit(records, rules if pack_is_stated else None, significance=significance)

    show(document_of(found), "audit", as_json)
    return 0 if found.passed else 1
