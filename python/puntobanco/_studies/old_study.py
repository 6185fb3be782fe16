"""What a run found: which shoes it covers, and exact totals. Adding, comparing and storing are written here once."""

import json
from abc import abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from puntobanco import _core
from puntobanco._game.rules import Rules, as_fields, chain_length, describe, from_fields, shoes_are_independent
from puntobanco._render.grid import Tabulated
from puntobanco._run.engines import GROUPS
from puntobanco._run.provenance import Provenance as Provenance, ShoeRange
from puntobanco._support.arguments import shown
from puntobanco._support.arrays import Ints
from puntobanco._support.checksum import check_checksum, with_checksum
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.identity.identify import is_of_code, require_comparable
from puntobanco._support.statistics.estimator import Known
from puntobanco._support.stored_json import check_format, digits, field, packed, parse
from puntobanco._support.text import counted

_NEVER_READ = ("cautions",)  # these fields are worked out afresh, so a checksum need not cover them


class Study(Tabulated):
    """Studies of one question add with `+` if they have no shoe in common.

    They are equal if they cover the same shoes and counted the same, whatever the engine or threads.
    """

    _FORMAT: ClassVar[str]

    def __init__(self, _provenance: Provenance, _question: dict[str, Any], _totals: Any) -> None:
        # The question is plain data: everything but the rules that decides what is counted.
        self._provenance, self._question, self._totals = _provenance, _question, _totals

    @abstractmethod
    def _added(self, other: Self) -> Any:
        """Both studies' totals together. Neither may change, since Ctrl-C can come at any moment."""

    @abstractmethod
    def _counted_the_same(self, other: Self) -> bool: ...

    @abstractmethod
    def _fields(self) -> dict[str, Any]:
        """The question and the totals, for a document. docs/formats.md describes them."""

    @classmethod
    @abstractmethod
    def _read(cls, document: dict[str, Any], provenance: Provenance) -> Self:
        """Undoes `_fields`, and raises ValueError for what cannot be right."""

    def _from_first_pickle(self, state: dict[str, Any]) -> tuple[dict[str, Any], Any]:
        """The question and the totals, from the attributes that version 1 of the pickles holds."""
        raise BadValueError("the pickle is damaged")

    def _cautions(self) -> list[str]:
        """What qualifies the figures. It goes wherever they do."""
        return []

    def _check_same_question(self, other: Self) -> None:
        for name, ours in self._question.items():
            if ours is None or other._question[name] is None:
                raise BadValueError(f"one was pickled by release 1.0, which did not record its {name}")
            if name == "system":
                _check_same_system(ours, other._question[name])
            if name not in ("bet", "name") and ours != other._question[name]:  # neither is known by its name
                raise BadValueError(f"different {name}: {shown(ours)} and {shown(other._question[name])}")

    @property
    def rules(self) -> Rules:
        """The `Rules` that it was run under.

        >>> import puntobanco as pb
        >>> pb.simulate(10, "macau").rules.cut_card
        12
        """
        return self._provenance.rules

    @property
    def ranges(self) -> tuple[ShoeRange, ...]:
        """The (seed, first_shoe, shoes) that it covers, in order, with neighbours joined.

        >>> import puntobanco as pb
        >>> (pb.simulate(10, seed=1) + pb.simulate(5, seed=1, first_shoe=10)).ranges
        (ShoeRange(seed=1, first_shoe=0, shoes=15),)
        """
        return self._provenance.ranges

    @property
    def seed(self) -> int | None:
        """The integer that repeats the run, or None if seeds are mixed.

        >>> import puntobanco as pb
        >>> result = pb.simulate(10)
        >>> pb.simulate(10, seed=result.seed) == result
        True
        """
        return self.ranges[0].seed if self.ranges[0].seed == self.ranges[-1].seed else None

    @property
    def first_shoe(self) -> int:
        """The number of the first shoe that it covers.

        >>> import puntobanco as pb
        >>> pb.simulate(10, first_shoe=5).first_shoe
        5
        """
        return self.ranges[0].first_shoe

    @property
    def shoes(self) -> int:
        """How many shoes it covers; or how many trials, for a backtest.

        >>> import puntobanco as pb
        >>> pb.simulate(10).shoes
        10
        """
        return sum(part.shoes for part in self.ranges)

    @property
    def engine(self) -> str:
        """The engine that ran. Several are joined with "+".

        >>> import puntobanco as pb
        >>> pb.simulate(10, engine="scalar").engine
        'scalar'
        """
        return self._provenance.engine

    def __add__(self, other: Self) -> Self:
        if type(other) is not type(self):
            return NotImplemented
        try:
            return together(self, other)
        except ValueError as error:
            raise BadValueError(f"cannot add results: {error}") from None

    def _plus(self, other: Self) -> Self:
        return together(self, other)

    def __radd__(self, other: int) -> Self:
        """So that `sum(studies)` works."""
        return self if type(other) is int and other == 0 else NotImplemented

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        return (self.rules, self.ranges) == (other.rules, other.ranges) and self._counted_the_same(other)

    def __hash__(self) -> int:
        return hash((self.rules, self.ranges))

    def to_json(self) -> str:
        """The whole of it as text, in a versioned format that every later release reads.

        >>> import json, puntobanco as pb
        >>> json.loads(pb.simulate(10, seed=1).to_json())["coups"]
        814
        """
        return json.dumps(with_checksum(packed(self._document()), leaving_out=_NEVER_READ))

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """What `to_json` wrote as `text`.

        Raises:
            ValueError: With the cause, if the text is damaged or is of another class.

        >>> import puntobanco as pb
        >>> result = pb.simulate(10, seed=1)
        >>> pb.Result.from_json(result.to_json()) == result
        True
        """
        if not isinstance(text, str | bytes):
            raise BadTypeError(f"text must be the JSON that {cls.__name__}.to_json returns, not {shown(text)}")
        try:
            return cls._from_document(parse(text))
        except ValueError as error:
            raise BadValueError(f"cannot read the saved {cls.__name__}: {error}") from None

    def __getstate__(self) -> dict[str, Any]:
        return with_checksum(self._document(), leaving_out=_NEVER_READ)

    def _document(self) -> dict[str, Any]:
        """What JSON, checkpoints and pickles all hold, beside a checksum."""
        return {
            "format": self._FORMAT,
            "version": 1,
            "stream_version": _core.STREAM_VERSION,
            "rules": as_fields(self.rules),
            "seed": None if self.seed is None else str(self.seed),
            "ranges": [{"seed": str(seed), "first_shoe": str(first), "shoes": n} for seed, first, n in self.ranges],
            "engine": self.engine,
            "shoes": self.shoes,
            **self._fields(),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "format" in state:
            vars(self).update(vars(self._from_document(state)))
            return
        covered = ShoeRange(state["seed"] or 0, state["first_shoe"], state.get("shoes") or len(state["final"]))
        self._provenance = Provenance(state["rules"], (covered,), state["engine"])
        self._question, self._totals = self._from_first_pickle(state)

    @classmethod
    def _from_document(cls, document: Any) -> Self:
        """The checksum is checked last, since the other checks can say what is wrong."""
        try:
            study = cls._from_fields(document)
            check_checksum(document)
        except (ArithmeticError, RecursionError) as error:
            raise BadValueError(f"it is damaged: it holds a value that cannot be right ({error})") from None
        return study

    @classmethod
    def _from_fields(cls, document: Any) -> Self:
        check_format(document, cls._FORMAT, 1)
        if field(document, "stream_version", int) != _core.STREAM_VERSION:
            raise BadValueError(
                f"its stream version is {shown(document['stream_version'])}, not {_core.STREAM_VERSION}"
            )
        if not (ranges := _joined(map(_range, field(document, "ranges", list)))):
            raise BadValueError("its ranges are empty")
        rules = from_fields(field(document, "rules", dict))
        study = cls._read(document, Provenance(rules, ranges, field(document, "engine", str)))
        check_summaries(document, seed=None if study.seed is None else str(study.seed), shoes=study.shoes)
        return study

    def _group_sizes(self) -> Ints:
        """The shoes in each group of chains."""
        length, sizes = chain_length(self.rules), np.zeros(GROUPS, np.int64)
        for _, first, shoes in self.ranges:
            first %= GROUPS * length
            for sign, end in (1, first + shoes), (-1, first):
                rounds, rest = divmod(end, GROUPS * length)
                sizes += sign * (rounds * length + np.clip(rest - length * np.arange(GROUPS), 0, length))
        return sizes

    def _chains(self) -> int:
        """How many it covers, wholly or in part. Without a procedure, each shoe is one."""
        length = chain_length(self.rules)
        return sum((first + shoes - 1) // length - first // length + 1 for _, first, shoes in self.ranges)

    def _chain_starts(self) -> Ints:
        """Where each chain starts, if the shoes are counted from 0 in the order of `ranges`."""
        length, starts, row, latest = chain_length(self.rules), [], 0, None
        for seed, first, shoes in self.ranges:
            rows = np.arange(row - first % length, row + shoes, length).clip(row)
            starts.append(rows[latest == (seed, first // length) :])
            row, latest = row + shoes, (seed, (first + shoes - 1) // length)
        return np.concatenate(starts)

    def _covering(self, unit: str = "shoe") -> str:
        size = counted(self.shoes, unit)
        if len(self.ranges) > 1:
            return f"{size} in {len(self.ranges)} ranges"
        return f"{size} from {unit} {self.first_shoe}" if self.first_shoe else size

    def _seed_words(self) -> str:
        return "mixed seeds" if self.seed is None else f"seed {self.seed}"

    def _run_words(self) -> str:
        return f"{self._covering()}, {self._seed_words()}. Rules: {describe(self.rules)}."


S = TypeVar("S", bound=Study)


def together(study: S, other: S) -> S:
    """Raises ValueError with the cause alone."""
    if study.rules != other.rules:
        ours, theirs = (vars(Rules()) | vars(each.rules) for each in (study, other))  # old pickles lack new fields
        fields = (f"{name} is {ours[name]!r} and {theirs[name]!r}" for name in ours if ours[name] != theirs[name])
        raise BadValueError(f"different rules: {', '.join(fields)}")
    study._check_same_question(other)
    engines = "+".join(sorted({*study.engine.split("+"), *other.engine.split("+")} - {""}))
    provenance = Provenance(study.rules, _joined(study.ranges + other.ranges), engines)
    return type(study)(provenance, study._question, study._added(other))


def _check_same_system(ours: str, theirs: str) -> None:
    require_comparable("system", [ours], [theirs])
    if ours != theirs and (is_of_code(ours) or is_of_code(theirs)):
        raise BadValueError(
            "different system: its code, its bets or a value that it reads is not the same in both. "
            "Undo the change, or run all the shoes again."
        )


def known_under(rules: Rules, known: Known) -> Known:
    """What still holds, under these rules' shuffle, of what a perfect shuffle's odds say about a variance."""
    return known if shoes_are_independent(rules) else known.in_chains(chain_length(rules))


def check_summaries(document: dict[str, Any], **summaries: object) -> None:
    for name, value in summaries.items():
        if document.get(name, ...) != value:
            raise BadValueError(f"it is damaged: its {name} should be {value!r}, by its totals and ranges")


def _range(entry: object) -> ShoeRange:
    part = ShoeRange(digits(entry, "seed"), digits(entry, "first_shoe"), field(entry, "shoes", int))
    if not (0 <= part.seed < 2**64 and 0 <= part.first_shoe < part.first_shoe + part.shoes <= 2**64):
        raise BadValueError(f"its range {shown(entry)} is no range of shoes")
    return part


def _joined(ranges: Iterable[ShoeRange]) -> tuple[ShoeRange, ...]:
    joined: list[ShoeRange] = []
    for part in sorted(ranges):
        end = joined[-1].first_shoe + joined[-1].shoes if joined and joined[-1].seed == part.seed else -1
        if part.first_shoe < end:
            raise BadValueError(
                f"they overlap: shoe {part.first_shoe} of seed {part.seed} would be counted twice. "
                "Give each run its own first_shoe or seed."
            )
        if part.first_shoe == end:
            joined[-1] = joined[-1]._replace(shoes=joined[-1].shoes + part.shoes)
        else:
            joined.append(part)
    return tuple(joined)
