"""The options that say how to read a file of shoes."""

import json
import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

import puntobanco as pb
from puntobanco._support.errors import BadValueError
from puntobanco._support.text import printable

from .options import Group

_MOST_NOTES = 20
_STRING = r'"(?:[^"\\]|\\.)*"'
_SUGGESTED_MAPPING = re.compile(rf'\b(winners|columns)=(\{{(?:{_STRING}|[^"{{}}])*\}})')


def _mapping(text: str) -> dict[str, Any]:
    """1=B,2=P or JSON. An empty value is None, and a key that is repeated has a list."""
    if text.lstrip().startswith("{"):
        try:
            return dict(json.loads(text))
        except ValueError as error:
            raise typer.BadParameter(f"{text!r} is damaged JSON ({error})") from None
    pairs = [part.partition("=") for part in text.split(",")]
    if not all(equals for _, equals, _ in pairs):
        raise typer.BadParameter(f"{text!r} must be pairs such as 1=B,2=P,3=T")
    values: dict[str, list[str | None]] = {}
    for key, _, value in pairs:
        values.setdefault(key.strip(), []).append(value.strip() or None)
    return {key: listed[0] if len(listed) == 1 else listed for key, listed in values.items()}


@dataclass
class ReadOptions(Group):
    winners: Annotated[Any, Option(parser=_mapping, metavar="PAIRS", help="The file's codes, such as 1=B,2=P,3=T.")] = (
        None
    )
    columns: Annotated[
        Any,
        Option(
            parser=_mapping, metavar="PAIRS", help="The file's columns, such as winner=Res. or stake=Player,stake=Tie."
        ),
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
            raise BadValueError(as_options(str(error))) from None
        records.notes[:] = map(as_options, records.notes)
        notes = records.notes[:_MOST_NOTES]
        if len(records.notes) > _MOST_NOTES:
            notes.append(f"and {len(records.notes) - _MOST_NOTES:,} more, which audit --json lists")
        for note in notes if tell else ():
            print(f"puntobanco: note: {printable(note)}", file=sys.stderr)
        return records

    def refuse(self, needs: str) -> None:
        """Where there is no file to read."""
        if given := [name for name, value in vars(self).items() if value is not None]:
            raise BadValueError(f"--{given[0].replace('_', '-')} says how to read a file of shoes, so it needs {needs}")


def as_options(message: str) -> str:
    """Turns the arguments that a message suggests into options: winners={"1": "B"} becomes --winners '1=B'."""
    message = re.sub(
        r'\bbets=\{"(.*?)": (?:"(\w+)"|None)\}', lambda found: f"--bet '{found[1]}={found[2] or ''}'", message
    )
    message = message.replace("skip_other_rows=True", "--skip-other-rows")
    message = message.replace("numbered=True", "--numbered").replace("numbered=False", "--not-numbered")
    message = _SUGGESTED_MAPPING.sub(_as_option, message)
    return re.sub(r"\b(sheet|encoding|separator|decimal)=(?=')", r"--\1 ", message)


def _as_option(found: re.Match[str]) -> str:
    """As pairs, or as JSON where pairs would be read otherwise: a name has a comma in it, or a list has one name."""
    try:
        mapping = json.loads(re.sub(r": None(?=[,}])", ": null", found[2]))
    except ValueError:
        return found[0]
    pairs = []
    for key, value in mapping.items():
        pairs += [f"{key}={name or ''}" for name in (value if isinstance(value, list) else [value])]
    text = ",".join(pairs)
    try:
        is_faithful = _mapping(text) == mapping
    except typer.BadParameter:
        is_faithful = False
    quoted = shlex.quote(text if is_faithful else json.dumps(mapping, ensure_ascii=False))
    return f"--{found[1]} {quoted}" if quoted.startswith("'") else f"--{found[1]} '{quoted}'"
