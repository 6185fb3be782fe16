"""Signs that a file's shoes are not divided as they were dealt. Each becomes a note, and none is a refusal."""

from collections import Counter
from collections.abc import Iterator

from puntobanco._game.rules import MAX_COUPS
from puntobanco._support.arguments import shown

from .history import Records, shoe_name

# A first line with so few results, above shoes with so many, is more likely a title that happens to spell results.
_MAX_COUPS_IN_A_TITLE = 6
_MIN_COUPS_IN_A_WHOLE_SHOE = 31


def doubts_about_shoes(records: Records) -> Iterator[str]:
    names = records.shoes if records.tables is None else [shoe_name(records, index) for index in range(len(records))]
    lengths = list(map(len, records.results))

    longest = max(lengths)
    if longest > MAX_COUPS:
        name = names[lengths.index(longest)]
        yield f"shoe {shown(name)} has {longest:,} coups, more than twelve decks can give. Is it several shoes?"

    commonest_name, times = Counter(names).most_common(1)[0]
    if times > 1:
        yield f"{times:,} shoes are numbered {shown(commonest_name)}, and are read as separate shoes"

    not_numbers = [shoe for shoe in records.shoes if isinstance(shoe, str)]
    if 0 < len(not_numbers) < len(records):
        yield f"{shown(not_numbers[0])} is read as a shoe's name, though other shoes have numbers"

    next_are_whole = min(lengths[1:3], default=0) >= _MIN_COUPS_IN_A_WHOLE_SHOE
    if records.layout == "a shoe a line" and lengths[0] <= _MAX_COUPS_IN_A_TITLE and next_are_whole:
        yield f"the first shoe is only {records.results[0]}"
