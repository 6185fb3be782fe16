"""Shuffled shoes and every coup in them: at once, or in bounded memory to Python, Arrow, Parquet or CSV."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from puntobanco import _core
from puntobanco._game.cards import NO_CARD, RANK_OF, SUITLESS, CardsLike, card_name, parse_cards
from puntobanco._game.coups import HANDS, Coup, Coups, Places, exported, pyarrow, to_batch
from puntobanco._game.outcomes import WINNER_NAMES
from puntobanco._game.rules import Rules, RulesLike, as_fields, as_rules, describe, hand_places, most_coups
from puntobanco._support.arguments import shown, whole_number
from puntobanco._support.arrays import Bytes, whole_numbers
from puntobanco._support.checksum import with_checksum
from puntobanco._support.errors import BadValueError
from puntobanco._support.extras import require
from puntobanco._support.files import replacing
from puntobanco._support.machine import check_fits
from puntobanco._support.public import returned

from .engines import Shoes, Workers
from .options import SeedLike, local_workers, plan_run
from .progress import Meter, ProgressLike

_BYTES_A_COUP = 8
COUPS_FORMAT = "puntobanco-coups", 1
_COUPS_A_CHUNK = 2**17  # small enough for the columns to stay in the cache


def shuffle(
    shoes: int | float, rules: RulesLike = None, *, seed: SeedLike = None, first_shoe: int = 0, engine: str = "auto"
) -> Bytes:
    """Shuffled shoes, as cards in dealing order.

    Args:
        shoes: How many.
        rules, seed, first_shoe, engine: As for `simulate`.

    Returns:
        A uint8 array of shape (shoes, 52 * decks). A card is 4 * rank + suit.

    Raises:
        TypeError, ValueError: For a wrong argument, or more than would fit in memory.

    >>> import puntobanco as pb
    >>> pb.shuffle(2, seed=1)[:, :4].tolist()
    [[46, 24, 38, 11], [34, 15, 33, 14]]
    """
    source = plan_run(shoes, rules, seed, first_shoe, engine=engine, least=0).shoes
    check_fits(source.size * 52 * source.rules.decks, f"shoes={source.size}", "Shuffle fewer, moving first_shoe on.")
    workers = local_workers(engine)
    return np.asarray(workers.backend.shuffle(source, workers))


def deal(
    shoes: int | float, rules: RulesLike = None, *, seed: SeedLike = None, first_shoe: int = 0, engine: str = "auto"
) -> Coups:
    """Every coup of some shoes, in order: the same coups that `simulate` counts for that seed.

    Args:
        shoes: How many.
        rules, seed, first_shoe, engine: As for `simulate`.

    Returns:
        `Coups`.

    Raises:
        TypeError, ValueError: For a wrong argument, or more than would fit in memory. `stream` takes any number.

    >>> import puntobanco as pb
    >>> pb.deal(2, seed=1)[0]
    <Coup: player 6s 10d = 6, banker 9c 9d = 8, banker wins>
    """
    source = plan_run(shoes, rules, seed, first_shoe, engine=engine, least=0).shoes
    size = source.size * most_coups(source.rules) * _BYTES_A_COUP
    check_fits(size, f"shoes={source.size}", "Use puntobanco.stream, which deals in bounded memory.")
    return coups_of(source, local_workers(engine))


def coups_of(shoes: Shoes, workers: Workers) -> Coups:
    dealt = workers.backend.deal(shoes, workers._replace(progress=None))
    turned = dealt["tops"] if shoes.rules.burn == "first_card" else np.full(shoes.size, NO_CARD, np.uint8)
    places = Places(dealt["player"], dealt["banker"], dealt["lengths"], turned, dealt["burnt"])
    seed = shoes.seed if shoes.cards is None else None
    return Coups(shoes.rules, places.player, places.banker, dealt["cells"], shoes.first, seed, places)


def play(cards: object, rules: RulesLike = None, *, seed: SeedLike = None, first_shoe: int = 0) -> Coups:
    """Every coup of shoes that you give.

    Args:
        cards: Whole shoes, shaped as `shuffle` returns them. One may be a flat list, or text such as "As 10h …".
        rules: A `Rules`, a preset's name, or None for Spain's.
        seed: Needed only to place a random cut card.
        first_shoe: The number of the first.

    Returns:
        `Coups`.

    Raises:
        TypeError, ValueError: If a row does not hold each card once for each deck, or a random cut has no seed.

    >>> import puntobanco as pb
    >>> pb.play(pb.shuffle(2, seed=1))[0]
    <Coup: player 6s 10d = 6, banker 9c 9d = 8, banker wins>
    """
    rules = as_rules(rules)
    shoes = as_shoes(cards, rules)
    if seed is None and isinstance(rules.cut_card, tuple):
        raise BadValueError(
            f"cut_card={rules.cut_card} is random, and cards alone do not say where it lies. "
            "Give a seed to place it, or rules with a fixed cut_card."
        )
    source = plan_run(len(shoes), rules, seed, first_shoe, least=0).shoes
    return coups_of(source._replace(cards=shoes), local_workers())


def as_shoes(cards: object, rules: Rules) -> Bytes:
    """Checks that each row holds every card as often as there are decks. One shoe may be a flat list, or text."""
    if isinstance(cards, str):
        cards = parse_cards("cards", cards)
        if max(cards, default=0) >= SUITLESS:
            raise BadValueError("cards must give each card's suit, or they cannot be checked as a shoe")
    given = whole_numbers("cards", cards, 0, 51)
    if given.ndim not in (1, 2) or given.shape[-1] != 52 * rules.decks:
        raise BadValueError(
            f"cards must have the shape (shoes, {52 * rules.decks}) for decks={rules.decks}, not {given.shape}"
        )
    shoes = np.ascontiguousarray(np.atleast_2d(given), np.uint8)
    if (row := _core.first_false_shoe(rules.decks, shoes)) < len(shoes):
        copies = np.bincount(shoes[row], minlength=52)
        raise BadValueError(
            f"cards[{row}] is not a shoe of {rules.decks} decks: it has {copies.max()} copies of "
            f"{card_name(int(copies.argmax()))} and {copies.min()} of {card_name(int(copies.argmin()))}"
        )
    return shoes


def coup(cards: CardsLike, rules: RulesLike = None) -> Coup:
    """Deals one coup, with no burn.

    Args:
        cards: In dealing order: text such as "As 10h K", or a list of names or codes. Those not needed are left alone.
        rules: A `Rules`, a preset's name, or None for Spain's, which deal two cards to the player first.

    Returns:
        A `Coup`.

    Raises:
        TypeError, ValueError: If something is no card, or the cards run out before the coup ends.

    >>> import puntobanco as pb
    >>> pb.coup("2 3 K 6 4")
    <Coup: player 2 3 4 = 9, banker K 6 = 6, player wins>
    """
    rules = as_rules(rules)
    codes = parse_cards("cards", cards)
    # The core wants six whole cards. Suits play no part in a coup, so it is dealt by rank and the cards put back.
    six = [4 * int(RANK_OF[code]) for code in codes[:6]] + [0] * (6 - len(codes))
    player, banker, cell = _core.one_coup(six, rules.deal == "alternate")
    places = hand_places(rules, player[2] != NO_CARD, banker[2] != NO_CARD)
    if len(codes) < sum(map(len, places)):
        raise BadValueError(
            f"cards={shown(cards)} runs out before the coup ends: it needs more than {len(codes)} cards"
        )
    hands = np.array([[[*(codes[place] for place in hand), NO_CARD][:3]] for hand in places], np.uint8)
    return Coup(Coups(rules, hands[0], hands[1], np.array([cell], np.uint16)))


def chunk_size(rules: Rules) -> int:
    return _COUPS_A_CHUNK // most_coups(rules)


@returned
class Stream:
    """The coups of a range of shoes. `stream` makes it, and its `rules`, `seed`, `first_shoe` and `shoes` repeat it.

    Iterating gives `Coups` of whole shoes, from the start each time. It is an Arrow stream too, so pyarrow, Polars and
    DuckDB take it as it is.

    >>> import puntobanco as pb
    >>> [len(coups) for coups in pb.stream(5, seed=1, chunk_shoes=2)]
    [163, 162, 81]
    """

    rules: Rules
    seed: int
    first_shoe: int
    shoes: int

    def __init__(self, _shoes: Shoes, _engine: str, _chunk: int) -> None:
        self._shoes, self._engine, self._chunk = _shoes, _engine, _chunk
        self.rules, self.seed, self.first_shoe, self.shoes = _shoes[:4]

    def __iter__(self) -> Iterator[Coups]:
        workers = local_workers(self._engine, 1)
        return (coups_of(part, workers) for part in self._shoes.parts(self._chunk, workers))

    def __repr__(self) -> str:
        return f"<Stream: {self.shoes:,} shoes of seed {self.seed} under the rules {describe(self.rules)}>"

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        schema = _schema_of(self._shoes)
        batches = (to_batch(exported(coups)).cast(schema) for coups in self)
        return pyarrow().RecordBatchReader.from_batches(schema, batches).__arrow_c_stream__(requested_schema)

    def __arrow_c_schema__(self) -> object:
        return _schema_of(self._shoes).__arrow_c_schema__()


def _schema_of(shoes: Shoes) -> Any:
    """That of the last shoe, whose number decides between int64 and uint64, with what repeats the run."""
    metadata = {
        "format": COUPS_FORMAT[0],
        "version": COUPS_FORMAT[1],
        "stream_version": _core.STREAM_VERSION,
        "seed": str(shoes.seed),
        "first_shoe": str(shoes.first),
        "shoes": shoes.size,
        "rules": as_fields(shoes.rules),
    }
    last = coups_of(shoes.part(shoes.first + max(shoes.size - 1, 0), 1), local_workers())
    return to_batch(exported(last), with_checksum(metadata)).schema


def stream(
    shoes: int | float,
    rules: RulesLike = None,
    *,
    seed: SeedLike = None,
    first_shoe: int = 0,
    engine: str = "auto",
    chunk_shoes: int | None = None,
) -> Stream:
    """The coups that `deal` gives, a chunk at a time, so that any number fit in memory.

    Args:
        shoes: How many.
        rules, seed, first_shoe, engine: As for `simulate`.
        chunk_shoes: The shoes in a chunk. By default it has about 100,000 coups.

    Returns:
        A `Stream`, which deals when it is iterated.

    Raises:
        TypeError, ValueError: For a wrong argument.

    >>> import puntobanco as pb
    >>> sum(int(coups.natural.sum()) for coups in pb.stream(5000, seed=1))
    140580
    """
    source = plan_run(shoes, rules, seed, first_shoe, engine=engine, least=0).shoes
    chunk = chunk_size(source.rules) if chunk_shoes is None else whole_number("chunk_shoes", chunk_shoes, 1, 10**6)
    return Stream(source, engine, chunk)


def export(shoes: Stream, path: Path, progress: ProgressLike) -> int:
    """Writes every coup, and returns their number. The file appears only when it is whole."""
    kind = path.suffix.lower()
    if kind not in (".parquet", ".csv"):
        raise BadValueError(f"the file's name must end in .parquet or .csv, not {path.name!r}")
    schema, written = _schema_of(shoes._shoes), 0
    if kind == ".parquet":
        writer_for = partial(
            require("pyarrow.parquet", "arrow", "Writing Parquet").ParquetWriter, write_page_checksum=True
        )
    else:
        writer_for = require("pyarrow.csv", "arrow", "Writing CSV").CSVWriter
        for name in ("winner", "player_cards", "banker_cards"):
            schema = schema.set(schema.get_field_index(name), pyarrow().field(name, pyarrow().string()))
    with replacing(path) as file, writer_for(file, schema) as writer, Meter(progress, shoes.shoes, "shoes") as meter:
        for coups in shoes:
            writer.write_batch((to_batch(exported(coups)) if kind == ".parquet" else _in_words(coups)).cast(schema))
            written += len(coups)
            done = int(coups.shoe[-1]) + 1 - shoes.first_shoe
            meter.show(done, last=done == shoes.shoes)
    return written


def _in_words(coups: Coups) -> Any:
    """CSV has no lists and no schema, so the winner and the cards are written out."""
    arrow, compute = pyarrow(), require("pyarrow.compute", "arrow", "Writing CSV")
    names = arrow.array([card_name(code) for code in range(52)])
    words = {"winner": arrow.array(WINNER_NAMES).take(coups.winner)}
    for hand in HANDS:
        cards = np.ascontiguousarray(getattr(coups, f"{hand}_cards").T)
        parts = [names.take(arrow.array(codes, mask=codes >= 52)) for codes in cards]
        words[f"{hand}_cards"] = compute.binary_join_element_wise(*parts, " ", null_handling="skip")
    batch = to_batch(exported(coups))
    return arrow.RecordBatch.from_pydict({name: words.get(name, batch[name]) for name in batch.schema.names})
