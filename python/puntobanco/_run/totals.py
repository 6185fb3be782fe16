"""A study's question and its totals: frozen dataclasses that add, compare, save and read themselves, field by field.

    @dataclass(frozen=True, eq=False)
    class PairTotals(Totals):
        coups: GroupCounts
        won: GroupAmounts
        rounded: GroupAmounts = field(compare=False)

Each field's annotation names its form, from forms.py. A field whose type is another such dataclass needs none, and is
saved as a JSON object of its own. `compare=False` leaves a field out of `==`, but it is still added and saved.
"""

import dataclasses
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeVar, get_args, get_type_hints

from puntobanco._game.rules import Rules
from puntobanco._support import stored_json
from puntobanco._support.errors import BadValueError

from .forms import Form, Saved
from .provenance import Provenance


@dataclass(frozen=True, eq=False)
class Storable:
    """What questions and totals share. A subclass must say `eq=False`, or `dataclass` would replace `__eq__`."""

    def __add__(self, other: Self) -> Self:
        """Raises ValueError, with the cause, if a field's form refuses to add the two."""
        sums = {}
        for field in _fields_of(type(self)):
            sums[field.name] = field.form.add(field.name, getattr(self, field.name), getattr(other, field.name))
        return type(self)(**sums)

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        compared = [field for field in _fields_of(type(self)) if field.is_compared]
        return all(field.form.equal(getattr(self, field.name), getattr(other, field.name)) for field in compared)

    def write(self, provenance: Provenance, summaries: Saved | None = None) -> Saved:
        """The JSON fields, in the order of the class.

        Any `summaries` go just before the first field that is compared. That keeps the order of the released files.
        """
        saved: Saved = {}
        for field in _fields_of(type(self)):
            if field.is_compared and summaries:
                saved.update(summaries)
                summaries = None
            saved.update(field.form.write(field.name, getattr(self, field.name), provenance))
        return saved

    @classmethod
    def read(cls, saved: Saved, provenance: Provenance) -> Self:
        """Undoes `write`. Raises ValueError, with the cause, for what cannot be right."""
        values = {field.name: field.form.read(field.name, saved, provenance) for field in _fields_of(cls)}
        found = cls(**values)
        found.check(provenance)
        return found

    def check(self, provenance: Provenance) -> None:
        """Raises ValueError if fields that were just read disagree with each other, or with the shoes."""


class Question(Storable):
    """Everything but the rules that decides what a study counts. This one, with no fields, is the empty question.

    Two studies add only if their questions do, which for most forms means that they are the same.
    """

    def check_size(self, rules: Rules, shoes: int) -> None:
        """Raises ValueError if the totals of so many shoes could overflow in a way that their forms cannot see."""

    def check_totals(self, totals: Any, rules: Rules) -> None:
        """Raises ValueError if totals that were just read cannot be an answer to this question."""


class Totals(Storable):
    """What a study counted. Totals are exact, so that a sum does not depend on how the shoes were split."""

    def summaries(self) -> Saved:
        """Figures that follow from the totals, which are saved for other programs to read. Reading checks them."""
        return {}


_Storable = TypeVar("_Storable", bound=Storable)


class Nested(Form[_Storable]):
    """The form of a field that is itself a question or totals."""

    def __init__(self, kind: type[_Storable]) -> None:
        self.kind = kind

    def read(self, name: str, saved: Saved, provenance: Provenance) -> _Storable:
        return self.kind.read(stored_json.field(saved, name, dict), provenance)

    def write(self, name: str, value: _Storable, provenance: Provenance) -> Saved:
        return {name: value.write(provenance)}

    def add(self, name: str, ours: _Storable, theirs: _Storable) -> _Storable:
        if issubclass(self.kind, Question):
            require_same_fields(name, ours, theirs)
        return ours + theirs


def require_same_fields(name: str, ours: Any, theirs: Any) -> None:
    """Raises ValueError, naming each field that differs, unless two dataclasses of plain values are the same."""
    differences = []
    for field in dataclasses.fields(ours):
        our_value = getattr(ours, field.name)
        their_value = getattr(theirs, field.name)
        if our_value != their_value:
            differences.append(f"{field.name} is {our_value!r} and {their_value!r}")
    if differences:
        raise BadValueError(f"different {name}: {', '.join(differences)}")


class _Field(NamedTuple):
    name: str
    form: Form[Any]
    is_compared: bool


_fields_by_class: dict[type, tuple[_Field, ...]] = {}


def _fields_of(kind: type) -> tuple[_Field, ...]:
    if kind not in _fields_by_class:
        _fields_by_class[kind] = _declared_fields(kind)
    return _fields_by_class[kind]


def _declared_fields(kind: type) -> tuple[_Field, ...]:
    annotations = get_type_hints(kind, include_extras=True)
    fields = []
    for field in dataclasses.fields(kind):
        form = _form_in(annotations[field.name])
        if form is None:
            raise AssertionError(f"the annotation of {kind.__name__}.{field.name} names no Form")
        fields.append(_Field(field.name, form, field.compare))
    return tuple(fields)


def _form_in(annotation: Any) -> Form[Any] | None:
    if isinstance(annotation, type) and issubclass(annotation, Storable):
        return Nested(annotation)
    for extra in get_args(annotation):
        if isinstance(extra, Form):
            return extra
    return None
