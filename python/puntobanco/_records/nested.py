"""JSON and JSON Lines as a table: a row for each coup or shoe, and a column for each path, such as "rounds.winner"."""

import json
import re
from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

from puntobanco._support.arguments import shown
from puntobanco._support.errors import BadValueError

from .hints import FRAME_ROUTE, hint, listed
from .rows import Reading, RecordError, Row, as_text, as_texts
from .words import NOT_THE_WINNER, heading, plain

_MOST_DEPTH, _MOST_FIELDS = 32, 1000
_TOO_DEEP = f"its JSON is nested past the limit of {_MOST_DEPTH} levels"
_NESTED = frozenset((dict, list))
_LIST = "\0"  # the field that tells which list a record is from
_SPACE = re.compile(r"[\s,]*")
# Not "[Table 3]", "[2024-03-01]" or "[B, P]", which are text. An object that opens a later line is damaged JSON.
IS_JSON = re.compile(r'(?m)\A\s*(?:\{\s*["}]|\[[\s\[]*(?:["{\]]|-?\d\s*,)|\[{9})|^[ \[]*\{\s*"[^"\n]+"\s*:')


def json_rows(text: str, reading: Reading) -> Iterator[Row]:
    """The header, and then the records, numbered from 1."""
    records = list(_records(_documents(text), "", {}, reading))
    if len(names := [name for name in dict.fromkeys(chain.from_iterable(records)) if name != _LIST]) > _MOST_FIELDS:
        raise RecordError(None, f"its records have more than the limit of {_MOST_FIELDS:,} different fields")
    lists = {source: n for n, source in enumerate(dict.fromkeys(record[_LIST] for record in records), start=1)}
    roles = {*reading.names.given, *map(reading.names.role_of, names)}
    if divided := len(lists) > 1 and "shoe" not in roles and names != ["results"]:
        reading.notes.append("no field is known as the shoe, so each list of coups is read as one")
    columns = [as_texts(list(map(dict.get, records, repeat(name)))) for name in names]
    # The last cell also keeps a record of nulls from passing for a blank line.
    last = (str(lists[record[_LIST]]) if divided else "record" for record in records)
    rows = zip(*columns, last, strict=True)
    return enumerate(chain([[*names, "shoe" if divided else ""]], map(list, rows)))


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
    level: list[Any] = [documents]
    for _ in range(_MOST_DEPTH + 1):
        parts = (part.values() if type(part) is dict else part for part in level)
        level = [member for member in chain.from_iterable(parts) if type(member) in _NESTED]
    if level:
        raise RecordError(None, _TOO_DEEP)
    return documents


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any] | list[Any]:
    """An object whose keys only number its members, as "7" or "Shoe 7" does, is a list."""
    if len(members := dict(pairs)) < len(pairs):
        raise BadValueError(f"a key is repeated among {shown([key for key, _ in pairs])}")
    for key in members:
        if not (key[-1:].isdecimal() and (key.isdecimal() or heading(key))):
            return members
    return [members[key] for key in sorted(members, key=lambda key: int(re.sub(r"\D", "", key)))]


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


def _which_list(lists: dict[str, list[Any]], reading: Reading) -> str:
    """The refusal for several lists that could hold the coups. Naming the field of the winner chooses its list."""
    cause = f"{'both' if len(lists) == 2 else 'each of'} {listed(list(lists))} could hold its coups"
    candidates = [
        name
        for path, members in lists.items()
        if isinstance(members[0], dict)
        for name, value in _fields(members[0], f"{path}.")
        if reading.winners.count_in(as_text(value))
    ]
    if not candidates:
        return f"{cause}. Take the one that does, {FRAME_ROUTE}"
    likeliest = min(candidates, key=lambda name: bool(NOT_THE_WINNER.search(plain(name))))
    return f"{cause}. Name the winner's field, {listed(candidates, 'or')}, as in {hint(winner=likeliest)}"


def _records(members: list[Any], path: str, above: dict[str, Any], reading: Reading) -> Iterator[dict[str, Any]]:
    """Each coup or shoe in a list, with the fields of the objects that it is in."""
    above = above | {_LIST: id(members)}
    reading.list_paths.add(path)
    for member in members:
        if type(member) is dict and _NESTED.isdisjoint(map(type, member.values())):  # the usual coup
            yield above | ({path + key: value for key, value in member.items()} if path else member)
            continue
        fields = dict(_fields(member, path)) if isinstance(member, dict) else {"results": member}
        lists = {name: reading.names.role_of(name) or "" for name, value in fields.items() if isinstance(value, list)}
        tables = [*fields] if _is_table(member, reading) else _tables(fields, lists, len(members) == 1, reading)
        own = above | {name: as_text(value) for name, value in fields.items() if name not in tables}
        height = max((len(fields[name]) for name, role in lists.items() if role in ("shoe", "coup")), default=0)
        columns = [name for name in lists if height and len(fields[name]) == height]
        if len(tables) > 1:
            raise RecordError(None, _which_list({name: fields[name] for name in tables}, reading))
        if tables:
            yield from _records(fields[tables[0]], path if isinstance(member, list) else f"{tables[0]}.", own, reading)
        elif any(lists[name] == "winner" for name in columns):  # a list for each column, as from a data frame
            yield from (own | {name: fields[name][n] for name in columns} for n in range(height))
        else:
            yield own
