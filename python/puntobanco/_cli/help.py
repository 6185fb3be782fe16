"""What `--help` prints: commands under the question that they answer, options under headings, and examples."""

from collections import defaultdict
from dataclasses import fields
from typing import Any

from typer.core import TyperCommand, TyperGroup

from .options import RuleOptions, RunOptions
from .reading import ReadOptions

# The headings are shown in this order, after a command's own options. An option has the same heading in every command.
_HEADINGS = {
    "The betting system": ["on", "unit"],
    "When a trial ends": ["target", "coups", "stop_loss", "when_short"],
    "Output": ["out", "as_json", "help"],
    "The run": ["shoes", "trials", "precision", "checkpoint", *(field.name for field in fields(RunOptions))],
    "Reading a hand history": [field.name for field in fields(ReadOptions)],
    "The rules": [field.name for field in fields(RuleOptions)],
}
_HEADING_OF = {name: heading for heading, names in _HEADINGS.items() for name in names}


class Commands(TyperGroup):
    """Lists the commands under their questions. Typer's `rich_help_panel` of a command holds its question."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        questions = defaultdict(list)
        for name, command in self.commands.items():
            assert isinstance(command, Command)
            row = name.ljust(width), command.get_short_help_str(limit=200)
            questions[command.rich_help_panel].append(row)
        for question, rows in questions.items():
            formatter.write(f"\n{question}\n")
            with formatter.indentation():
                formatter.write_dl(rows)


class Command(TyperCommand):
    """Shows options under their headings. Its epilog has an example on each line, which is never wrapped."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[Any]] = {heading: [] for heading in ("Arguments", "Options", *_HEADINGS)}
        for parameter in self.get_params(ctx):
            is_option = parameter.param_type_name == "option"
            heading = _HEADING_OF.get(str(parameter.name), "Options") if is_option else "Arguments"
            sections[heading].append(parameter.get_help_record(ctx))
        for heading, rows in sections.items():
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows, col_max=24)

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        examples = str(self.epilog).splitlines()
        with formatter.section("Examples" if len(examples) > 1 else "Example"):
            formatter.write("".join(f"  puntobanco {self.name} {example}\n" for example in examples))
