"""A digest of a user's code, and of everything that the code can read.

Equal digests mean equal behaviour. So the walk takes only what it understands, and anything else raises
`UnknowableError`. Nothing that varies between processes goes in: no address, no order of a set, no file name and no
line number.

A user's function is taken as its bytecode, its defaults, and the globals and closure that it reads. A user's class or
object is taken whole, so it does not matter how its attributes are looked up. Of a module, only the attributes that
the code names are taken. A library's function or class is taken by name, if it is known to be repeatable.
"""

import builtins
import copyreg
import dis
import functools
import hashlib
import logging
import types
from collections import ChainMap, OrderedDict, defaultdict
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Any

import numpy as np

from .bytecode import Referent, closure_of, instructions, references, resolve
from .libraries import home_of, is_library, is_repeatable, library_name, users_function

# Python and its libraries keep these in a class for their own use. Some appear only once the class has been used.
_BOOKKEEPING = {
    *("__annotate__", "__annotate_func__", "__annotations__", "__annotations_cache__", "__classdictcell__"),
    *("__dataclass_params__", "__dict__", "__doc__", "__firstlineno__", "__module__", "__orig_bases__"),
    *("__parameters__", "__slotnames__", "__static_attributes__", "__type_params__", "__weakref__"),
    *("_abc_impl", "_value2member_map_"),
}
# These attributes lead to what the digest leaves out.
_REFLECTION = {
    *("__annotations__", "__builtins__", "__closure__", "__code__", "__doc__", "__globals__", "__module__"),
    *("__subclasses__", "f_back", "f_globals", "f_locals"),
}
_DESCRIPTORS_IN_C = (
    types.ClassMethodDescriptorType,
    types.GetSetDescriptorType,
    types.MemberDescriptorType,
    types.MethodDescriptorType,
    types.WrapperDescriptorType,
)
_CACHED_FUNCTION = type(functools.cache(len))
_IMMUTABLE_TYPE = 1 << 8  # a flag of the classes that are written in C
_UNREPEATABLE = "may depend on random state, a clock, a file or something else outside the code"


class UnknowableError(Exception):
    """The code uses something that cannot be compared between runs.

    Attributes:
        what: The thing, and why it cannot.
        place: The innermost function or attribute of the user's that leads to it, if there is one.
        route: The names by which that place was reached, from the outermost.
    """

    def __init__(self, what: str) -> None:
        super().__init__(what)
        self.what = what
        self.place = ""
        self.route: list[str] = []

    def __str__(self) -> str:
        cause = f"{self.place or 'it'} uses {self.what}"
        # The place may lie deep in another package, such as pandas, and then the user needs to know where to look.
        start = [name for name in self.route[:2] if name != self.place]
        return f"{cause} (by way of {' and '.join(start)})" if start else cause


def code_digest(value: object) -> str:
    """The digest of a function, a class, an object, or any containers of those.

    Raises:
        UnknowableError: If two values with this digest could behave differently.
    """
    walk = _Walk(ChainMap(), 0)
    try:
        walk.add(value)
    except RecursionError:
        raise UnknowableError("data that is nested too deeply to follow") from None
    return walk.digest()


class _Walk:
    """Feeds values, and all that they lead to, into one hash. An object that is met again is written as its number."""

    def __init__(self, met: ChainMap[int, tuple[int, object]], next_number: int) -> None:
        # By id: each object's number in the order of meeting, and the object, so that its id is not used again.
        self._met = met
        self._next_number = next_number
        self._hash = hashlib.sha256()
        self._function_names: list[str] = []
        self._reads_names = False

    def digest(self) -> str:
        """A function may be renamed freely, unless some code asks for a name."""
        if self._reads_names:
            self._write(*self._function_names)
        return self._hash.hexdigest()

    def _write(self, *words: object) -> None:
        self._hash.update(ascii(words).encode())

    def add(self, value: Any) -> None:
        kind = type(value)
        if kind in (bool, float, complex, str, bytes) or value is None or value is ... or value is NotImplemented:
            self._write(value)
        elif kind is int:
            self._write("int", hex(value))  # Python refuses to write a long one in decimal
        elif kind is tuple:
            self._add_all("tuple", value)
        elif kind is frozenset:
            self._add_set(value)
        elif isinstance(value, np.generic):
            self._add_array(np.asarray(value), "scalar")
        elif kind is types.CodeType:
            self._add_code(value)
        elif id(value) in self._met:
            self._write("again", self._met[id(value)][0])
        else:
            self._met[id(value)] = self._next_number, value
            self._next_number += 1
            self._add_new(value)

    def _add_new(self, value: Any) -> None:
        if isinstance(value, types.ModuleType):
            raise UnknowableError(f"the module {value.__name__} as a value, so what is read from it cannot be told")
        function = users_function(value)
        if function:
            self._add_function(function)
            return
        if isinstance(value, type):
            self._add_class(value)
            return
        named = library_name(value) if callable(value) else None
        if named:
            self._add_name(*named, value)
            return
        if isinstance(value, types.FunctionType):
            self._add_library_closure(value)
            return
        parts = _parts_of_a_wrapper(value)
        if parts is None:
            self._add_instance(value)
        else:
            self._add_all(type(value).__name__, parts)

    def _add_all(self, label: str, values: Iterable[object]) -> None:
        self._write(label)
        for value in values:
            self.add(value)
        self._write("end")

    def _add_at(self, place: str, name: str, value: object) -> None:
        """Adds a value that a function or a class reaches by this name, and notes both in any error."""
        try:
            self.add(value)
        except UnknowableError as error:
            if error.place:
                error.route.insert(0, name)
            else:
                error.place = place
            raise

    def _add_attributes(self, owner: type, attributes: Mapping[str, object]) -> None:
        for name, value in attributes.items():
            self._write("attribute", name)
            if is_library(owner.__module__):
                self.add(value)
            else:
                place = f"{owner.__name__}.{name}"
                self._add_at(place, place, value)
        self._write("end")

    def _add_set(self, members: Iterable[object]) -> None:
        """The order of a set varies between processes, so each member is digested alone and the digests are sorted."""
        digests = []
        for member in members:
            alone = _Walk(self._met.new_child(), self._next_number)
            alone.add(member)
            self._reads_names |= alone._reads_names
            digests.append(alone.digest())
        self._write("set", *sorted(digests))

    def _add_array(self, array: np.ndarray[Any, Any], label: str) -> None:
        self._write(label, array.dtype.descr, array.shape)
        if array.dtype.hasobject or array.dtype.names:
            self.add(array.tolist())
        else:
            self._hash.update(array.tobytes())

    def _add_name(self, module: str, name: str, value: object) -> None:
        if not is_repeatable(module, name, value):
            raise UnknowableError(f"{module}.{name}, which {_UNREPEATABLE}")
        self._write("library", module, name)

    def _add_code(self, code: types.CodeType) -> None:
        self._write("code", code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags)
        self._write(code.co_names, code.co_varnames, code.co_cellvars, code.co_freevars, code.co_exceptiontable)
        if "__name__" in code.co_names or "__qualname__" in code.co_names:
            self._reads_names = True
        reflection = sorted(_REFLECTION.intersection(code.co_names))
        if reflection:
            raise UnknowableError(f"{reflection[0]}, which looks into the program itself")
        for step in instructions(code):
            if step.opname == "IMPORT_NAME":
                raise UnknowableError(f"an import of {step.argval} inside a function, which cannot be followed")
            if step.opcode in dis.hasconst:  # by value, which leaves out the docstring
                self._write(step.opname)
                self.add(code.co_consts[step.arg or 0])
            else:
                self._write(step.opname, step.arg)

    def _add_function(self, function: types.FunctionType) -> None:
        place = function.__qualname__.rpartition("<locals>.")[2]
        self._function_names.append(function.__name__)
        parts = function.__code__, function.__defaults__, function.__kwdefaults__, dict(function.__dict__)
        self._add_at(place, place, parts)
        for reference in references(function):
            if reference.name == "hash" and function.__name__ == "__hash__" and "hash" not in function.__globals__:
                continue  # a hash differs between processes, but here it only places the object in a dict or a set
            found = resolve(function, reference)
            self._write("reads", reference.name, found is not None)
            if found:
                # An attribute that is made up on demand cannot be known. Adding its module instead raises that error.
                value = found.module if _is_made_on_demand(found) else found.value
                self._add_at(place, found.name, value)
        self._write("end")

    def _add_library_closure(self, function: types.FunctionType) -> None:
        """A function that a library made for the user, such as a method of a dataclass or a catalogue bet's event."""
        code = function.__code__
        self._add_name(home_of(function), code.co_qualname, function)
        self._write(code.co_code, code.co_names)
        constants = tuple(constant for constant in code.co_consts if not isinstance(constant, types.CodeType))
        self.add((constants, function.__defaults__, function.__kwdefaults__, closure_of(function)))

    def _add_class(self, kind: type) -> None:
        # A class that a library makes for the user, as `make_dataclass` does, may give the library as its module.
        in_c = bool(kind.__flags__ & _IMMUTABLE_TYPE)
        if is_library(kind.__module__) and (in_c or library_name(kind)):
            self._add_name(str(kind.__module__), kind.__qualname__, kind)
            return
        if in_c or any(isinstance(member, types.MethodDescriptorType) for member in _own_descriptors(kind)):
            raise UnknowableError(f"{kind.__module__}.{kind.__qualname__}, whose code is not Python")
        self._write("class", kind.__qualname__)
        self.add((type(kind), kind.__bases__))
        members = {name: member for name, member in kind.__dict__.items() if name not in _BOOKKEEPING}
        fields = members.get("__dataclass_fields__")
        if fields:  # Their annotations are left out, since those do nothing.
            members["__dataclass_fields__"] = [
                (name, field.default, field.default_factory, dict(field.metadata)) for name, field in fields.items()
            ]
        self._add_attributes(kind, members)

    def _add_instance(self, value: Any) -> None:
        kind = type(value)
        self._write("instance")
        self.add(kind)
        if isinstance(value, logging.Logger):
            return
        if isinstance(value, Enum) and is_library(kind.__module__):
            self.add(value.value)
            return
        # The attributes come first, since asking for them gives some objects a dict that they did not have.
        self._add_attributes(kind, _attributes_of(value))
        self._add_contents(value)

    def _add_contents(self, value: Any) -> None:
        """What an object holds besides its attributes, because it derives from a class that is written in C."""
        base: Any = next(kind for kind in type(value).__mro__ if kind.__flags__ & _IMMUTABLE_TYPE)
        if base is object:
            return
        if base in (int, float, complex, str, bytes):
            self.add(base.__getnewargs__(value))
        elif base in (list, tuple):
            self._add_all("items", base.__iter__(value))
        elif base in (dict, OrderedDict, defaultdict):
            self._add_all("entries", base.items(value))
            self.add(value.default_factory if base is defaultdict else None)
        elif base in (set, frozenset):
            self._add_set(base.__iter__(value))
        elif base is np.ndarray:
            self._add_array(np.asarray(value), "array")
        else:
            self.add(_recipe_for(value))


def _is_made_on_demand(found: Referent) -> bool:
    """Whether a user's module makes this attribute up each time, in its `__getattr__`."""
    if found.module is None or is_library(found.module.__name__):
        return False
    return found.name not in found.module.__dict__


def _own_descriptors(kind: type) -> list[object]:
    """The members that C code defines for this very class. An enum borrows some from its base."""
    descriptors = [member for member in kind.__dict__.values() if isinstance(member, _DESCRIPTORS_IN_C)]
    return [descriptor for descriptor in descriptors if descriptor.__objclass__ is kind]


def _parts_of_a_wrapper(value: Any) -> tuple[object, ...] | None:
    """What decides the behaviour of a method, a property or the like. None if the value is no such thing."""
    kind = type(value)
    if kind is types.MethodType:
        return value.__func__, value.__self__
    if kind in (types.BuiltinMethodType, types.MethodWrapperType):
        if value.__self__ is None or isinstance(value.__self__, types.ModuleType):
            raise UnknowableError(f"{value.__module__}.{value.__name__}, whose code is not Python")
        return value.__name__, value.__self__
    if kind in _DESCRIPTORS_IN_C:
        return value.__name__, value.__objclass__
    if kind in (staticmethod, classmethod, _CACHED_FUNCTION):
        return (value.__wrapped__,)
    if kind is property:
        return value.fget, value.fset, value.fdel
    if kind is functools.cached_property:
        return (value.func,)
    if kind is types.MappingProxyType:
        return (dict(value),)
    if kind is getattr(builtins, "sentinel", None):  # from Python 3.15, such as dataclasses.MISSING
        return (value.__name__,)
    if kind is np.vectorize:
        return value.pyfunc, value.otypes, value.excluded, value.signature
    return None


def _attributes_of(value: object) -> dict[str, object]:
    """Those in its dict and in its slots, whatever its own `__getstate__` would leave out."""
    kind = type(value)
    attributes = dict(getattr(value, "__dict__", {})) if kind.__dictoffset__ else {}
    for base in kind.__mro__:
        if base.__flags__ & _IMMUTABLE_TYPE:
            continue
        for name, member in base.__dict__.items():
            if isinstance(member, types.MemberDescriptorType) and hasattr(value, name):
                attributes[name] = member.__get__(value)
            elif isinstance(member, functools.cached_property) and is_library(base.__module__):
                attributes.pop(name, None)  # it follows from the others, and is there only once it has been read
    return attributes


def _recipe_for(value: Any) -> tuple[object, ...]:
    """How pickle would rebuild an object of a library's C class, such as a deque, a Decimal or a pattern."""
    unknowable = UnknowableError(f"an object of the class {type(value).__name__}, whose state cannot be read")
    if hasattr(value, "__next__"):
        raise unknowable
    try:
        reduce = copyreg.dispatch_table.get(type(value))
        recipe = reduce(value) if reduce else value.__reduce_ex__(4)
    except Exception:
        raise unknowable from None
    if isinstance(recipe, str) or isinstance(value, np.ufunc):  # these would be known by a name alone
        raise unknowable
    # A recipe has its first two parts, and may leave out any of the later ones.
    maker, arguments, state, items, entries = (*recipe, None, None, None)[:5]
    return maker, arguments, state, list(items or ()), list(entries or ())
