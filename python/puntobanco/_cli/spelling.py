"""Writing a keyword argument that a message suggests as the option that the command takes for it."""

import json
import shlex
from collections.abc import Mapping

from puntobanco._support.errors import Argument


def as_option(argument: Argument) -> str:
    """What to type at the shell: `winners={"1": "B"}` is `--winners '1=B'`, and `sheet='May'` is `--sheet 'May'`."""
    name = argument.name
    value = argument.value
    option = "--" + name.replace("_", "-")
    if name == "numbered" and value is False:
        return "--not-numbered"
    if value is True:
        return option
    if value is False:
        return "--no-" + option.removeprefix("--")
    if name == "bets" and isinstance(value, Mapping):
        return " ".join(f"--bet {_quoted(_pair(written, meant))}" for written, meant in value.items())
    if isinstance(value, Mapping):
        return f"{option} {_quoted(_mapping_as_text(value))}"
    if name == "separator" and value == "\t":
        return rf"{option} '\t'"  # A tab is hard to type, so the option takes this for one.
    if isinstance(value, str):
        return f"{option} {_quoted(value)}"
    return f"{option} {value}"


def parse_pairs(text: str) -> dict[str, object] | None:
    """The mapping that text such as "1=B,2=P" stands for, or None if the text is not such pairs.

    An empty value stands for None, and a key that is repeated has the list of its values.
    """
    values_by_key: dict[str, list[str | None]] = {}
    for pair in text.split(","):
        key, equals_sign, value = pair.partition("=")
        if not equals_sign:
            return None
        values_by_key.setdefault(key.strip(), []).append(value.strip() or None)
    return {key: values[0] if len(values) == 1 else values for key, values in values_by_key.items()}


def is_json(text: str) -> bool:
    """Whether an option that takes a mapping reads this text as JSON, rather than as pairs."""
    return text.lstrip().startswith("{")


def _mapping_as_text(mapping: Mapping[str, object]) -> str:
    """Pairs if they read back as the same mapping, and otherwise JSON.

    Pairs do not read back if a name has a comma in it, or if a list has only one name.
    """
    pairs = []
    for key, value in mapping.items():
        members = value if isinstance(value, list) else [value]
        pairs += [_pair(key, member) for member in members]
    text = ",".join(pairs)
    if not is_json(text) and parse_pairs(text) == mapping:
        return text
    return json.dumps(mapping, ensure_ascii=False)


def _pair(key: object, value: object) -> str:
    return f"{key}=" if value is None else f"{key}={value}"


def _quoted(text: str) -> str:
    """The text as one word for a shell. It always has quotation marks, which show where it ends in a sentence."""
    quoted = shlex.quote(text)
    return quoted if quoted.startswith("'") else f"'{quoted}'"
