"""The command `audit`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

import puntobanco as pb
from puntobanco._cli.options import (
    AsJson,
    RuleOptions,
    numeric,
)
from puntobanco._cli.output import print_json
from puntobanco._cli.reading import ReadOptions


def audit(
    game: RuleOptions,
    reading: ReadOptions,
    file: Annotated[Path, Argument(help="A history of shoes: text, CSV, JSON, a workbook or Parquet.")],
    significance: Annotated[Any, numeric("The share of honest data sets that may fail.")] = 0.01,
    as_json: AsJson = False,
) -> int:
    """Look for misdeals and bias in recorded shoes. Exits 0 for a pass, 1 for findings and 2 for a bad file."""
    game.warn_ignored_except("only the decks and --max-coups bear on an audit", "preset", "decks", "max_coups")
    records = reading.read(file, tell=False)
    states_the_pack = any(option is not None for option in (game.preset, game.decks, game.max_coups))
    rules = game.rules(records.rules)
    found = pb.audit(records, rules if states_the_pack or records.rules else None, significance=significance)
    if as_json:
        violations = [violation._replace(shoe=str(violation.shoe)) for violation in found.violations]
        behind = {name: list(map(str, shoes)) for name, shoes in found.shoes_behind.items()}
        print_json("audit", {"passed": found.passed} | vars(found) | {"violations": violations, "shoes_behind": behind})
    else:
        print(found)
    return 0 if found.passed else 1
