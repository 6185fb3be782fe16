"""The parts of a refusal that say how to read the file after all."""

import json
from collections.abc import Sequence

from puntobanco._support.arguments import shown

FRAME_ROUTE = "load it as a data frame with a row for each coup or wager, and give that to puntobanco.read"
_MOST_LISTED = 100


def hint(**roles: str | list[str] | None) -> str:
    """The argument that gives these columns these roles, as it would be typed."""
    pairs = []
    for role, named in roles.items():
        if named is None:
            pairs.append(f'"{role}": None')
        elif isinstance(named, str):
            pairs.append(f'"{role}": {_quoted(named)}')
        else:
            pairs.append(f'"{role}": [{", ".join(map(_quoted, named[:_MOST_LISTED]))}]')
    return f"columns={{{', '.join(pairs)}}}"


def _quoted(name: str) -> str:
    return json.dumps(" ".join(name.split())[:200], ensure_ascii=False)


def listed(names: Sequence[str], conjunction: str = "and") -> str:
    """Such as "'a', 'b' and 'c'"."""
    words = [shown(name.strip()) for name in names[:_MOST_LISTED]]
    if len(names) > _MOST_LISTED:
        words.append(f"{len(names) - _MOST_LISTED:,} more")
    if len(words) == 1:
        return words[0]
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def choice_among(role: str, names: Sequence[str], likeliest: str | None = None) -> str:
    """The refusal for a role that several columns could have."""
    subject = f"both {listed(names)}" if len(names) == 2 else f"each of {listed(names)}"
    remedy = "Rename one" if len(set(names)) == 1 else f"Choose one, as in {hint(**{role: likeliest or names[0]})}"
    return f"{subject} could be the {role} column. {remedy}"
