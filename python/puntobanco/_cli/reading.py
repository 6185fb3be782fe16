"""The options that say how to read a file of shoes."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import typer
from typer import Option

import puntobanco as pb
from puntobanco._support.errors import BadValueError
from puntobanco._support.text import printable

from .groups import Group
from .spelling import as_option, is_json, parse_pairs

_MAX_NOTES_PRINTED = 20


def _parse_mapping(text: str) -> dict[str, Any]:
    """Reads an option that is written as pairs, such as 1=B,2=P, or as JSON."""
    if is_json(text):
        try:
            return dict(json.loads(text))
        except ValueError as error:
            raise typer.BadParameter(f"{text!r} is not valid JSON ({error})") from None
    mapping = parse_pairs(text)
    if mapping is None:
        raise typer.BadParameter(f"{text!r} must be pairs such as 1=B,2=P,3=T")
    return mapping


def _mapping_option(description: str) -> Any:
    return Option(parser=_parse_mapping, metavar="PAIRS", help=description)


_Winners: TypeAlias = Annotated[Any, _mapping_option("What the file's codes for the winner mean, such as 1=B,2=P,3=T.")]
_Columns: TypeAlias = Annotated[
    Any, _mapping_option("Which column has which role, such as winner=Result or stake=Player,stake=Tie.")
]


@dataclass
class ReadOptions(Group):
    """Each option is the argument of `pb.read` that has the same name."""

    winners: _Winners = None
    columns: _Columns = None
    sheet: Annotated[str | None, Option(help="The name of the sheet to read from a workbook.")] = None
    encoding: Annotated[str | None, Option(help="A text file's encoding, if it is guessed wrongly.")] = None
    numbered: Annotated[
        bool | None, Option("--numbered/--not-numbered", help="Whether each line starts with its shoe's number.")
    ] = None
    separator: Annotated[str | None, Option(help="The character between a text file's cells; \\t for a tab.")] = None
    skip_other_rows: Annotated[
        bool | None, Option("--skip-other-rows", help="Skip rows that have no winner, and list them.")
    ] = None
    decimal: Annotated[str | None, Option(help="The decimal mark in the stakes: '.' or ','.")] = None

    def read(self, path: Path, print_notes: bool = True) -> "pb.Records":
        """The file's records, whose notes suggest options in place of keyword arguments.

        The notes are printed on standard error, unless the command's answer will list them.
        """
        from puntobanco._records.history import note_messages  # Most commands read no file, and so need not import it.

        arguments = self.given()
        if self.separator == r"\t":
            arguments["separator"] = "\t"
        records = pb.read(path, **arguments)
        records.notes[:] = [note.written(as_option) for note in note_messages(records)]
        if print_notes:
            _print_notes(records.notes)
        return records

    def refuse(self, needs: str) -> None:
        """Refuses any of these options, for a command that was given no file. `needs` says what would give it one."""
        given = list(self.given())
        if given:
            name = given[0]
            option = "--" + name.replace("_", "-")
            raise BadValueError(f"{option} says how to read a file of shoes, so it needs {needs}", argument=name)


def _print_notes(notes: list[str]) -> None:
    lines = notes[:_MAX_NOTES_PRINTED]
    if len(notes) > _MAX_NOTES_PRINTED:
        lines.append(f"and {len(notes) - _MAX_NOTES_PRINTED:,} more, which audit --json lists")
    for line in lines:
        print(f"puntobanco: note: {printable(line)}", file=sys.stderr)
