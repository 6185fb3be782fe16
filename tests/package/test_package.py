"""The public surface, and what gets imported."""

import inspect
import pkgutil
import typing

import puntobanco as pb
from helpers import DATA


def surface():
    """Every public name, with its arguments and their defaults."""

    def call(function):
        parameters = [
            p.replace(annotation=p.empty) for p in inspect.signature(function).parameters.values() if p.name[0] != "_"
        ]
        return str(inspect.Signature(parameters))

    def lines(prefix, holder, names):
        for name in names:
            member = inspect.getattr_static(holder, name, None) if inspect.isclass(holder) else getattr(holder, name)
            member = getattr(member, "__func__", member)
            makes = inspect.isfunction(member) or (inspect.isclass(member) and name in CONSTRUCTED)
            yield f"{prefix}.{name}{call(member) if makes else ''}"
            if inspect.isclass(member):
                own = [base for base in member.__mro__ if base.__module__.startswith("puntobanco")]
                found = {
                    field
                    for base in own
                    for field in [*vars(base), *getattr(base, "__annotations__", ()), *getattr(base, "__members__", ())]
                }
                yield from lines(f"{prefix}.{name}", member, sorted(field for field in found if field[0] != "_"))

    for module in (pb, pb.systems, pb.reference, pb.bets, pb.shuffles):
        names = getattr(module, "__all__", None) or [name for name in vars(module) if name[0] != "_"]
        yield from lines(module.__name__, module, sorted(names))


CONSTRUCTED = {"Rules", "Bet", "Table", "Estimate", *pb.systems.__all__, *pb.shuffles.__all__}


def test_the_public_surface_is_the_listed_one():
    """Lines may be added to the list, and arguments to the end of a line. Nothing else in it may change."""
    assert list(surface()) == (DATA / "public_surface.txt").read_text().splitlines()


def test_no_submodule_hides_a_function():
    public = {module.name for module in pkgutil.iter_modules(pb.__path__) if module.name[0] != "_"}
    assert (
        public
        == {"bets", "reference", "shuffles", "systems"}
        == {name for name in pb.__all__ if inspect.ismodule(getattr(pb, name))}
    )


def test_simulating_imports_no_extra(script):
    loaded = script("import sys, puntobanco as pb; str(pb.simulate(9)); print(*sys.modules)").split()
    assert not {"rich", "typer", "scipy", "matplotlib", "pyarrow", "cuda.core"} & set(loaded)
    assert "puntobanco._game.steps" not in loaded  # whose many classes are slow to make


def test_the_reference_uses_nothing_native(script):
    source = """
import sys
import typing
sys.modules["puntobanco._core"] = sys.modules["numpy"] = None
from puntobanco import Rules, reference
print(reference.tally(Rules(), 1, range(1000)).total())
"""
    assert script(source) == "81849"


def test_every_annotation_resolves():
    members = [
        getattr(module, name) for module in (pb, pb.systems, pb.shuffles, pb.reference) for name in module.__all__
    ]
    classes = list(filter(inspect.isclass, members))
    methods = [method for kind in classes for _, method in inspect.getmembers(kind, inspect.isfunction)]
    for member in (*filter(inspect.isfunction, members), *classes, *methods):
        assert isinstance(typing.get_type_hints(member), dict)
    assert typing.get_type_hints(pb.simulate)["return"] is pb.Result
