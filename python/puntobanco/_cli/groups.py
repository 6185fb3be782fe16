"""Groups of options. Several commands share a group, and each takes it as one argument."""

import dataclasses
import functools
import inspect
import warnings
from collections.abc import Callable
from typing import Any


@dataclasses.dataclass
class Group:
    """The base of a dataclass whose fields are options."""

    def values(self) -> dict[str, Any]:
        """Every option's value, by its name."""
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def given(self) -> dict[str, Any]:
        """The options that are not None, by name."""
        return {name: value for name, value in self.values().items() if value is not None}

    def warn_ignored(self, reason: str, *names: str) -> None:
        """Warns of each of the named options that was given."""
        warn_ignored(reason, **{name: getattr(self, name) for name in names})

    def warn_ignored_except(self, reason: str, *used: str) -> None:
        """Warns of each option that was given, other than those that the command uses."""
        self.warn_ignored(reason, *(name for name in self.values() if name not in used))


def warn_ignored(reason: str, **options: object) -> None:
    """Warns of each of these options that was given. It is only for options that could not change the answer."""
    for name, value in options.items():
        if value is not None:
            option = "rules" if name == "preset" else name.replace("_", "-")
            warnings.warn(f"--{option} is ignored, since {reason}", stacklevel=2)


def with_groups(command: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps a command so that Typer sees each group's fields as parameters, and the command is given whole groups."""
    parameters: list[inspect.Parameter] = []
    groups: dict[str, type[Group]] = {}
    for name, parameter in inspect.signature(command).parameters.items():
        if isinstance(parameter.annotation, type) and issubclass(parameter.annotation, Group):
            groups[name] = parameter.annotation
        else:
            parameters.append(parameter)
    for group in groups.values():
        parameters += inspect.signature(group).parameters.values()

    @functools.wraps(command)
    def flattened(**given: Any) -> Any:
        for name, group in groups.items():
            fields = {field.name: given.pop(field.name) for field in dataclasses.fields(group)}
            given[name] = group(**fields)
        return command(**given)

    keywords = [parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY) for parameter in parameters]
    flattened.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    flattened.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return flattened
