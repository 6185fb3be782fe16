"""JSON and JSON Lines as a table, with a row for each coup or shoe and a column for each path.

A *path* names a field by the keys that lead to it, as "rounds.winner" does. A *record* is one row: the fields of a coup
or a shoe by their paths, together with the fields of all the objects that it is in.
"""

import json
import re
from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any, TypeAlias

from puntobanco._records.cells.column_names import NOT_THE_WINNER
from puntobanco._records.cells.headings import read_heading
from puntobanco._records.cells.text import plain
from puntobanco._records.cells.values import as_cell, as_cells
from puntobanco._records.context import ReadContext
from puntobanco._records.refusals import LOAD_AS_A_FRAME, RecordError, both_or_each_of, columns_hint, listed
from puntobanco._records.rows import Row
from puntobanco._support.arguments import shown
from puntobanco._support.errors import BadValueError, Message

_Fields: TypeAlias = dict[str, Any]  # values by their paths

_MAX_DEPTH = 32
_MAX_FIELDS = 1000
_TOO_DEEP = f"its JSON is nested past the limit of {_MAX_DEPTH} levels"
_CONTAINERS = frozenset((dict, list))
_SOURCE_LIST = "\0"  # We add a field of this name to each record, to tell which list it came from.
_BARE_VALUE = "results"  # This is the path of a list's member that is no object, such as "BPPT".

_START_OF_A_DOCUMENT = re.compile(r"[^\s,]")

# These are the strengths of the evidence that a value holds coups.
_WEAK = 1  # It has a field named for the winner, or a value that is a winner.
_STRONG = 2  # One field has both, or it has a field named for a hand's cards.


def json_rows(text: str, context: ReadContext) -> Iterator[Row]:
    """The header, and then the records, numbered from 1."""
    documents = _parse_documents(text)
    _check_depth(documents)
    records = list(_records_in(documents, "", {}, context))
    paths = [path for path in dict.fromkeys(chain.from_iterable(records)) if path != _SOURCE_LIST]
    if len(paths) > _MAX_FIELDS:
        raise RecordError(None, f"its records have more than the limit of {_MAX_FIELDS:,} different fields")
    columns = [as_cells(list(map(dict.get, records, repeat(path)))) for path in paths]

    # One more column follows. It also keeps a record that has only nulls from passing for a blank line.
    source_lists = dict.fromkeys(record[_SOURCE_LIST] for record in records)
    roles = {*context.column_names.given, *map(context.column_names.role_of, paths)}
    if len(source_lists) > 1 and "shoe" not in roles and paths != [_BARE_VALUE]:
        context.notes.append("no field is known as the shoe, so each list of coups is read as one")
        shoe_of_list = {source: str(number) for number, source in enumerate(source_lists, start=1)}
        header = [*paths, "shoe"]
        columns.append([shoe_of_list[record[_SOURCE_LIST]] for record in records])
    else:
        header = [*paths, ""]
        columns.append(["record"] * len(records))
    return enumerate(chain([header], map(list, zip(*columns, strict=True))))


def _parse_documents(text: str) -> list[Any]:
    """Each JSON document in the text. JSON Lines has many, and they may have commas between them."""
    decoder = json.JSONDecoder(object_pairs_hook=_object_or_numbered_list)
    documents = []
    start = _START_OF_A_DOCUMENT.search(text)
    try:
        while start is not None:
            document, end = decoder.raw_decode(text, start.start())
            documents.append(document)
            start = _START_OF_A_DOCUMENT.search(text, end)
    except RecursionError:
        raise RecordError(None, _TOO_DEEP) from None
    except ValueError as error:
        raise RecordError(None, f"it is damaged JSON ({error})") from None
    return documents


def _object_or_numbered_list(pairs: list[tuple[str, Any]]) -> dict[str, Any] | list[Any]:
    """An object; or the list of its members, if its keys only number them, as "7" and "Shoe 7" do."""
    members = dict(pairs)
    if len(members) < len(pairs):
        raise BadValueError(f"a key is repeated among {shown([key for key, _ in pairs])}")
    for key in members:
        if not (key[-1:].isdecimal() and (key.isdecimal() or read_heading(key))):
            return members
    keys_in_order = sorted(members, key=lambda key: int(re.sub(r"\D", "", key)))
    return [members[key] for key in keys_in_order]


def _check_depth(documents: list[Any]) -> None:
    """Refuses deep nesting, on which the recursive functions here would overflow. It goes down a level at a time."""
    containers: list[Any] = [documents]
    for _ in range(_MAX_DEPTH + 1):
        contents = (container.values() if type(container) is dict else container for container in containers)
        containers = [member for member in chain.from_iterable(contents) if type(member) in _CONTAINERS]
    if containers:
        raise RecordError(None, _TOO_DEEP)


def _records_in(members: list[Any], path: str, inherited: _Fields, context: ReadContext) -> Iterator[_Fields]:
    """The records in the list at `path`. Each also has the `inherited` fields of the objects around the list."""
    inherited = inherited | {_SOURCE_LIST: id(members)}
    context.list_paths.add(path)
    for member in members:
        is_a_flat_object = type(member) is dict and _CONTAINERS.isdisjoint(map(type, member.values()))
        if not is_a_flat_object:
            yield from _records_in_nested_member(member, path, inherited, len(members) == 1, context)
        elif path:
            yield inherited | {path + key: value for key, value in member.items()}
        else:
            yield inherited | member


def _records_in_nested_member(
    member: Any, path: str, inherited: _Fields, is_alone: bool, context: ReadContext
) -> Iterator[_Fields]:
    """The records in one member of a list. It may hold a list of coups, or a list for each column, or be one record."""
    fields = dict(_flattened(member, path)) if isinstance(member, dict) else {_BARE_VALUE: member}
    role_of = context.column_names.role_of
    list_roles = {name: role_of(name) or "" for name, value in fields.items() if isinstance(value, list)}
    if _is_a_list_of_rows(member, context):
        coup_lists = [_BARE_VALUE]
    else:
        coup_lists = _lists_of_coups(fields, list_roles, is_alone, context)
    if len(coup_lists) > 1:
        raise _ambiguous_lists({name: fields[name] for name in coup_lists}, context)

    own = inherited | {name: as_cell(value) for name, value in fields.items() if name not in coup_lists}
    if coup_lists:
        name = coup_lists[0]
        inner_path = path if isinstance(member, list) else f"{name}."
        yield from _records_in(fields[name], inner_path, own, context)
        return

    # A data frame may be saved as a list for each column. Those lists are as long as that of the shoes or the coups.
    height = max((len(fields[name]) for name, role in list_roles.items() if role in ("shoe", "coup")), default=0)
    columns = [name for name in list_roles if height and len(fields[name]) == height]
    if any(list_roles[name] == "winner" for name in columns):
        for row in range(height):
            yield own | {name: fields[name][row] for name in columns}
    else:
        yield own


def _flattened(fields: dict[str, Any], path: str) -> Iterator[tuple[str, Any]]:
    """Each field of an object and of the objects in it, with its path. A card's object is kept whole."""
    for key, value in fields.items():
        if isinstance(value, dict) and not _is_a_card(value):
            yield from _flattened(value, f"{path}{key}.")
        else:
            yield path + key, value


def _is_a_card(fields: dict[str, Any]) -> bool:
    return "suit" in fields and ("rank" in fields or "value" in fields)


def _is_a_list_of_rows(value: object, context: ReadContext) -> bool:
    """Whether it could be a list of coups or of shoes, rather than one shoe's results or a hand."""
    if not isinstance(value, list):
        return False
    return any(isinstance(member, dict | list) or context.winners.count_in(as_cell(member)) > 1 for member in value)


def _lists_of_coups(fields: _Fields, list_roles: dict[str, str], is_alone: bool, context: ReadContext) -> list[str]:
    """The paths of those lists in an object that have the best evidence of holding its coups."""
    candidates = [
        name for name, role in list_roles.items() if "cards" not in role and _is_a_list_of_rows(fields[name], context)
    ]
    if not candidates:
        return []
    evidence = {name: _evidence_of_coups(name, value, context) for name, value in fields.items()}
    best = max(evidence.values())
    # An object among several, whose own fields show as much as its lists do, is a coup with lists of other things.
    own_fields_show_a_coup = any(evidence[name] for name in fields if name not in list_roles)
    if not best or (best == _WEAK and not is_alone and own_fields_show_a_coup):
        return []
    return [name for name in candidates if evidence[name] == best]


def _evidence_of_coups(name: str, value: Any, context: ReadContext) -> int:
    """`_STRONG`, `_WEAK` or 0: the best evidence in the field of that path, or in anything inside it."""
    role = context.column_names.role_of(name)
    if role is not None and role.endswith("cards"):
        return _STRONG
    if isinstance(value, dict):
        inside = _flattened(value, f"{name}.")
        return max((_evidence_of_coups(path, member, context) for path, member in inside), default=0)
    if isinstance(value, list):
        return max((_evidence_of_coups(name, member, context) for member in value[:20]), default=0)
    is_a_winner = context.winners.count_in(as_cell(value)) > 0
    if role == "winner" and is_a_winner:
        return _STRONG
    return _WEAK if role == "winner" or is_a_winner else 0


def _ambiguous_lists(lists: dict[str, list[Any]], context: ReadContext) -> RecordError:
    """The refusal for several lists that could hold the coups. Naming the field of the winner chooses its list."""
    cause = f"{both_or_each_of(list(lists))} could hold its coups"
    candidates = []
    for path, members in lists.items():
        if isinstance(members[0], dict):
            fields = _flattened(members[0], f"{path}.")
            candidates += [name for name, value in fields if context.winners.count_in(as_cell(value))]
    if not candidates:
        return RecordError(None, cause, f"Take the list that has the coups, {LOAD_AS_A_FRAME}", suggests_a_frame=True)
    plausible = [name for name in candidates if not NOT_THE_WINNER.search(plain(name))]
    example = columns_hint(winner=(plausible or candidates)[0])
    return RecordError(None, cause, Message(f"Name the winner's field, {listed(candidates, 'or')}, as in ", example))
