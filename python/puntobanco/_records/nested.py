"""JSON and JSON Lines as a table: a row for each coup or shoe, and a column for each path, such as "rounds.winner"."""

import json
import re
from collections.abc import Iterator
from typing import Any

from .._support.arguments import shown
from .rows import Reading, RecordError, Row, as_text
from .words import heading

_MOST_DEPTH, _MOST_FIELDS = 32, 1000
_TOO_DEEP = f"its JSON is nested past the limit of {_MOST_DEPTH} levels"
_SPACE = re.compile(r"[\s,]*")
# Not "[Table 3]", "[2024-03-01]" or "[B, P]", which are text. An object that opens a later line is damaged JSON.
IS_JSON = re.compile(r'(?m)\A\s*(?:\{\s*["}]|\[[\s\[]*(?:["{\]]|-?\d\s*,)|\[{9})|^[ \[]*\{\s*"\w+"\s*:')


def json_rows(text: str, reading: Reading) -> Iterator[Row]:
    """The header, and then the records, numbered from 1."""
    names: dict[str, None] = {}
    records = []
    for group, record in _records(_documents(text), "", {}, reading):
        records.append((group, record))
        names |= dict.fromkeys(record)
        if len(names) > _MOST_FIELDS:
            raise RecordError(None, f"its records have more than the limit of {_MOST_FIELDS:,} different fields")
    lists = {group: str(number) for number, group in enumerate(dict.fromkeys(group for group, _ in records), start=1)}
    roles = {*reading.names.given, *map(reading.names.role_of, names)}
    if divided := len(lists) > 1 and "shoe" not in roles and [*names] != ["results"]:
        reading.notes.append("no field is known as the shoe, so each list of coups is read as one")
    yield 0, [*names, *["shoe"] * divided, ""]  # the last keeps a record of nulls from passing for a blank line
    for number, (group, record) in enumerate(records, start=1):
        yield number, [*(record.get(name, "") for name in names), *[lists[group]] * divided, "…"]


def _documents(text: str) -> list[Any]:
    decoder, documents, end = json.JSONDecoder(object_pairs_hook=_object), [], 0
    try:
        while (start := next(_SPACE.finditer(text, end)).end()) < len(text):
            document, end = decoder.raw_decode(text, start)
            documents.append(document)
    except RecursionError:
        raise RecordError(None, _TOO_DEEP) from None
    except ValueError as error:
        raise RecordError(None, f"it is damaged JSON ({error})") from None
    level = documents
    for _ in range(_MOST_DEPTH):
        parts = (part.values() if isinstance(part, dict) else part for part in level if isinstance(part, dict | list))
        level = [member for part in parts for member in part if isinstance(member, dict | list)]
    if level:
        raise RecordError(None, _TOO_DEEP)
    return documents


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any] | list[Any]:
    """An object whose keys only number its members, as "7" or "Shoe 7" does, is a list."""
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError(f"a key is repeated among {shown([key for key, _ in pairs])}")
    if all(key[-1:].isdecimal() and (key.isdecimal() or heading(key)) for key in members):
        return [members[key] for key in sorted(members, key=lambda key: int(re.sub(r"\D", "", key)))]
    return members


def _fields(record: dict[str, Any], path: str) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and not ("suit" in value and value.keys() & {"rank", "value"}):
            yield from _fields(value, f"{path}{key}.")
        else:
            yield path + key, value


def _is_table(value: object, reading: Reading) -> bool:
    """Whether it is a list of coups or of shoes, rather than one shoe's results or a hand."""
    return isinstance(value, list) and any(
        isinstance(member, dict | list) or reading.winners.count_in(as_text(member)) > 1 for member in value
    )


def _evidence(name: str, value: Any, reading: Reading) -> int:
    """That coups are to be found here: 1 for a winner's name or a winner, and 2 for both, or for a hand."""
    if (role := reading.names.role_of(name)) and role.endswith("cards"):
        return 2
    if isinstance(value, dict | list):
        parts = _fields(value, f"{name}.") if isinstance(value, dict) else ((name, member) for member in value[:20])
        return max((_evidence(*part, reading) for part in parts), default=0)
    return (role == "winner") + bool(reading.winners.count_in(as_text(value)))


def _tables(fields: dict[str, Any], lists: dict[str, str], alone: bool, reading: Reading) -> list[str]:
    """The lists that hold an object's coups. One of several may be a coup itself, with lists of other things."""
    tables = [name for name, role in lists.items() if "cards" not in role and _is_table(fields[name], reading)]
    evidence = {name: _evidence(name, value, reading) for name, value in fields.items()} if tables else {}
    best = max(evidence.values(), default=0)
    if best == 1 and not alone and any(evidence[name] for name in fields if name not in lists):
        return []
    return [name for name in tables if evidence[name] == best > 0]


def _records(members: list[Any], path: str, above: dict[str, str], reading: Reading) -> Iterator[tuple[int, Any]]:
    """Each with the identity of its list, and with the fields of the objects that it is in."""
    for member in members:
        if isinstance(member, dict) and not {dict, list} & set(map(type, member.values())):  # the usual coup
            yield id(members), above | {path + name: as_text(value) for name, value in member.items()}
            continue
        if _is_table(member, reading):
            yield from _records(member, path, above, reading)
            continue
        fields = dict(_fields(member, path)) if isinstance(member, dict) else {"results": member}
        lists = {name: reading.names.role_of(name) or "" for name, value in fields.items() if isinstance(value, list)}
        tables = _tables(fields, lists, len(members) == 1, reading)
        own = above | {name: as_text(value) for name, value in fields.items() if name not in tables}
        height = max((len(fields[name]) for name, role in lists.items() if role in ("shoe", "coup")), default=0)
        columns = [name for name in lists if height and len(fields[name]) == height]
        if not tables and any(lists[name] == "winner" for name in columns):
            yield from (
                (id(members), own | {name: as_text(fields[name][n]) for name in columns}) for n in range(height)
            )
        elif len(tables) > 1:
            raise RecordError(None, f"both {shown(tables[0])} and {shown(tables[1])} could hold its coups. Remove one")
        elif tables:
            yield from _records(fields[tables[0]], f"{tables[0]}.", own, reading)
        else:
            yield id(members), own
