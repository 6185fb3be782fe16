"""The options that say how to read a file of shoes."""

import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

import puntobanco as pb

from .._support.display import printable
from .options import Group


def _mapping(text: str) -> dict[str, str | None]:
    """1=B,2=P or JSON. An empty value is None."""
    if text.lstrip().startswith("{"):
        try:
            return dict(json.loads(text))
        except ValueError as error:
            raise typer.BadParameter(f"{text!r} is damaged JSON ({error})") from None
    pairs = [part.partition("=") for part in text.split(",")]
    if not all(equals for _, equals, _ in pairs):
        raise typer.BadParameter(f"{text!r} must be pairs such as 1=B,2=P,3=T")
    return {key.strip(): value.strip() or None for key, _, value in pairs}


@dataclass
class ReadOptions(Group):
    winners: Annotated[Any, Option(parser=_mapping, metavar="PAIRS", help="The file's codes, such as 1=B,2=P,3=T.")] = (
        None
    )
    columns: Annotated[
        Any, Option(parser=_mapping, metavar="PAIRS", help="The file's columns, such as winner=Res.")
    ] = None
    sheet: Annotated[str | None, Option(help="A workbook's sheet, by name.")] = None
    encoding: Annotated[str | None, Option(help="A text file's encoding.")] = None
    numbered: Annotated[
        bool | None, Option("--numbered/--not-numbered", help="Whether each line starts with its shoe's number.")
    ] = None
    separator: Annotated[str | None, Option(help="The character between a text file's cells; \\t for a tab.")] = None
    skip_other_rows: Annotated[
        bool | None, Option("--skip-other-rows", help="Skip rows that have no winner, and list them.")
    ] = None
    decimal: Annotated[str | None, Option(help="The stakes' decimal mark: . or ,")] = None

    def read(self, path: Path, tell: bool = True) -> "pb.Records":
        given = {name: value for name, value in vars(self).items() if value is not None}
        if self.separator == r"\t":
            given["separator"] = "\t"
        try:
            records = pb.read(path, **given)
        except ValueError as error:
            raise ValueError(as_options(str(error))) from None
        records.notes[:] = map(as_options, records.notes)
        more = [f"and {len(records.notes) - 20:,} more, which audit --json lists"] * (len(records.notes) > 20)
        for note in records.notes[:20] + more if tell else ():
            print(f"puntobanco: note: {printable(note)}", file=sys.stderr)
        return records

    def refuse(self, needs: str) -> None:
        """Where there is no file to read."""
        if given := [name for name, value in vars(self).items() if value is not None]:
            raise ValueError(f"--{given[0].replace('_', '-')} says how to read a file of shoes, so it needs {needs}")


def as_options(message: str) -> str:
    """Turns the arguments that a message suggests into options: winners={"1": "B"} becomes --winners '1=B'."""

    def pairs(found: re.Match[str]) -> str:
        listed = re.findall(r'"([^"]*)": (?:"([^"]*)"|None)', found[2])
        return f"--{found[1]} '{','.join(map('='.join, listed))}'"

    message = re.sub(
        r'\bbets=\{"(.*?)": (?:"(\w+)"|None)\}', lambda found: f"--bet '{found[1]}={found[2] or ''}'", message
    )
    message = message.replace("skip_other_rows=True", "--skip-other-rows")
    return re.sub(
        r"\b(sheet|encoding|separator|decimal)=(?=')",
        r"--\1 ",
        re.sub(r"\b(winners|columns)=\{(.*?)\}", pairs, message),
    )
