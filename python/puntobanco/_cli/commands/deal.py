"""The command `deal`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import puntobanco as pb
from puntobanco._cli.options import PAYOUT_OPTIONS, Progress, RuleOptions, SeedOptions, Shoes
from puntobanco._run.export import export
from puntobanco._support.text import counted


def deal(
    game: RuleOptions,
    source: SeedOptions,
    out: Annotated[Path, Option(help="The file to write. Its name must end in .parquet or .csv.")],
    shoes: Shoes = 10**4,
    progress: Progress = None,
) -> None:
    """Export every coup of simulated shoes to Parquet or CSV."""
    if out.suffix.lower() == ".csv":
        game.warn_ignored("payouts do not change the cards, and a CSV file does not store the rules", *PAYOUT_OPTIONS)
    stream = pb.stream(shoes, game.rules(), seed=source.seed, first_shoe=source.first_shoe)
    coups = export(stream, out, progress)
    print(
        f"Wrote {counted(coups, 'coup')} of {counted(stream.shoes, 'shoe')} to {str(out)!r}, with seed {stream.seed}."
    )
