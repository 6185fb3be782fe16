"""`Study`, the base of what a run finds: the shoes that it covers, its question, and its exact totals.

Adding, comparing, JSON, pickles and the checksum are written here once. A subclass gives only these:

    class Pairs(Study):
        _FORMAT = "puntobanco-pairs"
        _question: PairQuestion  # see totals.py. It may be left out, if the rules are all that is asked
        _totals: PairTotals

        def _document(self) -> Document: ...  # what it prints

and the figures that it works out from its totals. docs/formats.md describes the saved form.
"""

import json
from functools import cache
from typing import Any, ClassVar, Self, TypeVar, get_type_hints

from puntobanco import _core
from puntobanco._game.rules import Rules, as_fields, describe, from_fields
from puntobanco._render.document import Document, Facts
from puntobanco._render.documented import Documented
from puntobanco._support import stored_json
from puntobanco._support.arguments import shown
from puntobanco._support.checksum import check_checksum, with_checksum
from puntobanco._support.errors import BadTypeError, BadValueError, Error, in_context
from puntobanco._support.text import counted

from . import migrations
from .forms import Saved
from .provenance import Provenance, ShoeRange, joined_ranges
from .totals import Question, Totals, require_same_fields

_VERSION = 1  # of the saved form
_NEVER_READ = ("cautions",)  # These are saved for other programs. We work them out afresh, so no checksum covers them.


class Study(Documented):
    """Studies of one question add with `+` if they have no shoe in common.

    They are equal if they cover the same shoes and counted the same, whatever the engine or threads.
    """

    _FORMAT: ClassVar[str]  # the name of its saved form
    _SAVES_CAUTIONS: ClassVar[bool] = True  # whether that form has the field "cautions"

    # A subclass annotates these two again, with its own dataclasses. Reading takes the classes from there.
    _question: Question
    _totals: Totals

    def __init__(self, _provenance: Provenance, _question: Question, _totals: Totals) -> None:
        self._provenance = _provenance
        self._question = _question
        self._totals = _totals

    @property
    def rules(self) -> Rules:
        """The `Rules` under which the shoes were dealt.

        >>> import puntobanco as pb
        >>> pb.simulate(10, "macau").rules.cut_card
        12
        """
        return self._provenance.rules

    @property
    def ranges(self) -> tuple[ShoeRange, ...]:
        """The shoes that the result covers, as sorted (seed, first_shoe, shoes) ranges. Adjacent ranges are merged.

        >>> import puntobanco as pb
        >>> (pb.simulate(10, seed=1) + pb.simulate(5, seed=1, first_shoe=10)).ranges
        (ShoeRange(seed=1, first_shoe=0, shoes=15),)
        """
        return self._provenance.ranges

    @property
    def seed(self) -> int | None:
        """The random seed that repeats the run, or None if the result is a sum of runs with different seeds.

        >>> import puntobanco as pb
        >>> result = pb.simulate(10)
        >>> pb.simulate(10, seed=result.seed) == result
        True
        """
        seeds = {part.seed for part in self.ranges}
        return seeds.pop() if len(seeds) == 1 else None

    @property
    def first_shoe(self) -> int:
        """The number of the first shoe that the result covers.

        >>> import puntobanco as pb
        >>> pb.simulate(10, first_shoe=5).first_shoe
        5
        """
        return self.ranges[0].first_shoe

    @property
    def shoes(self) -> int:
        """The number of shoes that the result covers. For a backtest, it is the number of trials.

        >>> import puntobanco as pb
        >>> pb.simulate(10).shoes
        10
        """
        return self._provenance.shoes

    @property
    def engine(self) -> str:
        """The name of the engine that dealt the shoes. If several engines did, their names are joined with "+".

        >>> import puntobanco as pb
        >>> pb.simulate(10, engine="scalar").engine
        'scalar'
        """
        return self._provenance.engine

    # Adding and comparing

    def __add__(self, other: Self) -> Self:
        if type(other) is not type(self):
            return NotImplemented
        try:
            return together(self, other)
        except ValueError as error:
            raise _with_context("cannot add results: ", error) from None

    def __radd__(self, other: int) -> Self:
        """So that `sum(studies)`, which starts from 0, works."""
        return self if type(other) is int and other == 0 else NotImplemented

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        same_shoes = self.rules == other.rules and self.ranges == other.ranges
        return same_shoes and self._question == other._question and self._totals == other._totals

    def __hash__(self) -> int:
        return hash((self.rules, self.ranges))

    # Saving and reading

    def to_json(self) -> str:
        """The whole result as JSON text, which `from_json` reads in this release and in every later one.

        >>> import json, puntobanco as pb
        >>> json.loads(pb.simulate(10, seed=1).to_json())["coups"]
        814
        """
        saved = stored_json.packed(self._saved_form())
        return json.dumps(with_checksum(saved, leaving_out=_NEVER_READ))

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Loads a result from the `text` that `to_json` returned.

        Raises:
            ValueError: If the text is damaged, or holds a result of a different class. The message gives the cause.

        >>> import puntobanco as pb
        >>> result = pb.simulate(10, seed=1)
        >>> pb.Result.from_json(result.to_json()) == result
        True
        """
        if not isinstance(text, str | bytes):
            raise BadTypeError(
                f"text must be the JSON that {cls.__name__}.to_json returns, not {shown(text)}", argument="text"
            )
        try:
            return from_saved_form(cls, stored_json.parse(text))
        except ValueError as error:
            raise _with_context(f"cannot read the saved {cls.__name__}: ", error) from None

    def __getstate__(self) -> Saved:
        return with_checksum(self._saved_form(), leaving_out=_NEVER_READ)

    def __setstate__(self, state: Saved) -> None:
        study = from_saved_form(type(self), migrations.pickled_study(self._FORMAT, state))
        self._provenance = study._provenance
        self._question = study._question
        self._totals = study._totals

    def _saved_form(self) -> Saved:
        """What JSON, checkpoints and pickles all hold, beside a checksum."""
        summaries = self._totals.summaries()
        if self._SAVES_CAUTIONS:
            summaries["cautions"] = self._cautions()
        header = {
            "format": self._FORMAT,
            "version": _VERSION,
            "stream_version": _core.STREAM_VERSION,
            "rules": as_fields(self.rules),
            "seed": self._seed_as_text(),
            "ranges": [_saved_range(part) for part in self.ranges],
            "engine": self.engine,
            "shoes": self.shoes,
        }
        own_fields = self._question.write(self._provenance) | self._totals.write(self._provenance, summaries)
        clashing = own_fields.keys() & {*header, "checksum"}
        assert not clashing, f"{type(self).__name__} reuses the names of every study's fields: {clashing}"
        return header | own_fields

    def _seed_as_text(self) -> str | None:
        """JSON holds seeds and shoe numbers as text, since JavaScript would round them."""
        return None if self.seed is None else str(self.seed)

    # Parts of a subclass's document

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._size_in_words()}, {self._seed_in_words()}>"

    def _cautions(self) -> list[str]:
        """What qualifies the figures. It goes wherever they do."""
        return []

    def _run_facts(self) -> Facts:
        """For a command's JSON: what repeats the study, and what qualifies its figures."""
        return Facts(
            {
                "rules": as_fields(self.rules),
                "seed": self._seed_as_text(),
                "first_shoe": None if self.seed is None else str(self.first_shoe),
                "engine": self.engine,
                "cautions": self._cautions(),
            }
        )

    def _size_in_words(self, unit: str = "shoe") -> str:
        """Such as "1,000 shoes from shoe 5"."""
        size = counted(self.shoes, unit)
        if len(self.ranges) > 1:
            return f"{size} in {len(self.ranges)} ranges"
        return f"{size} from {unit} {self.first_shoe}" if self.first_shoe else size

    def _seed_in_words(self) -> str:
        return "mixed seeds" if self.seed is None else f"seed {self.seed}"

    def _run_in_words(self) -> str:
        return f"{self._size_in_words()}, {self._seed_in_words()}. Rules: {describe(self.rules)}."


S = TypeVar("S", bound=Study)


def together(study: S, other: S) -> S:
    """The study of both studies' shoes. Unlike `+`, it raises ValueError with the cause alone."""
    if study.rules != other.rules:
        require_same_fields("rules", study.rules, other.rules)
    question = study._question + other._question
    question.check_size(study.rules, study.shoes + other.shoes)
    totals = study._totals + other._totals
    return type(study)(study._provenance.joined(other._provenance), question, totals)


def from_saved_form(kind: type[S], saved: Any) -> S:
    """The study that parsed JSON or a pickle's state holds. Raises ValueError with the cause alone."""
    try:
        _check_versions(saved, kind._FORMAT)
        study = _read(kind, migrations.saved_study(saved))
        check_checksum(saved)  # last, since the other checks can say what is wrong
    except (ArithmeticError, RecursionError) as error:
        raise BadValueError(f"it is damaged: it holds a value that cannot be right ({error})") from None
    return study


def with_saved_form(study: Study, document: Document) -> Document:
    """The document with the study's saved form in its JSON, so that `from_json` can read what a command prints."""
    return document._replace(blocks=[Facts(json.loads(study.to_json())), *document.blocks])


def _check_versions(saved: Any, format_name: str) -> None:
    stored_json.check_format(saved, format_name, _VERSION)
    stream_version = stored_json.field(saved, "stream_version", int)
    if stream_version != _core.STREAM_VERSION:
        raise BadValueError(f"its stream version is {shown(stream_version)}, not {_core.STREAM_VERSION}")


def _read(kind: type[S], saved: Saved) -> S:
    provenance = _read_provenance(saved)
    question_class, totals_class = _declared_classes(kind)
    question = question_class.read(saved, provenance)
    totals = totals_class.read(saved, provenance)
    question.check_totals(totals, provenance.rules)
    study = kind(provenance, question, totals)

    summaries = {**totals.summaries(), "seed": study._seed_as_text(), "shoes": study.shoes}
    for name, value in summaries.items():
        if name not in saved or saved[name] != value:
            raise BadValueError(f"it is damaged: its {name} should be {value!r}, by its totals and ranges")
    return study


@cache
def _declared_classes(kind: type[Study]) -> tuple[type[Question], type[Totals]]:
    annotations = get_type_hints(kind)
    return annotations["_question"], annotations["_totals"]


def _read_provenance(saved: Saved) -> Provenance:
    ranges = joined_ranges(_read_range(entry) for entry in stored_json.field(saved, "ranges", list))
    if not ranges:
        raise BadValueError("its ranges are empty")
    rules = from_fields(stored_json.field(saved, "rules", dict))
    return Provenance(rules, ranges, stored_json.field(saved, "engine", str))


def _saved_range(part: ShoeRange) -> Saved:
    return {"seed": str(part.seed), "first_shoe": str(part.first_shoe), "shoes": part.shoes}


def _read_range(entry: object) -> ShoeRange:
    seed = stored_json.digits(entry, "seed")
    first_shoe = stored_json.digits(entry, "first_shoe")
    shoes = stored_json.field(entry, "shoes", int)
    if not (0 <= seed < 2**64 and 0 <= first_shoe < first_shoe + shoes <= 2**64):
        raise BadValueError(f"its range {shown(entry)} is not a valid range of shoes")
    return ShoeRange(seed, first_shoe, shoes)


def _with_context(context: str, error: ValueError) -> Error:
    """The error with some words before its cause. NumPy may raise a plain ValueError over damaged data."""
    return in_context(context, error if isinstance(error, Error) else BadValueError(str(error)))
