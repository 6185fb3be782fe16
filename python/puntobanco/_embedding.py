"""What other languages need: the C++ headers, the CMake package and the Cython API."""

from importlib import resources
from pathlib import Path

from puntobanco import _core
from puntobanco._game.rules import as_rules
from puntobanco._support.errors import MissingLibraryError

_CYTHON_API_VERSION = 1


def get_include() -> str:
    """The include directory for a C++ compiler. It holds `puntobanco/shoe.hpp` and the other public headers.

    >>> import pathlib, puntobanco as pb
    >>> pathlib.Path(pb.get_include(), "puntobanco", "shoe.hpp").exists()
    True
    """
    return str(installed("include", "puntobanco", "shoe.hpp").parents[1])


def get_cmake_dir() -> str:
    """The directory to pass to CMake as `puntobanco_DIR`, so that `find_package(puntobanco)` finds the C++ library.

    >>> import pathlib, puntobanco as pb
    >>> pathlib.Path(pb.get_cmake_dir(), "puntobancoConfig.cmake").exists()
    True
    """
    return str(installed("lib", "cmake", "puntobanco", "puntobancoConfig.cmake").parent)


def installed(*parts: str) -> Path:
    """The path of a file that CMake installed with the package. `__file__` would miss it in an editable install."""
    found = resources.files("puntobanco")
    for part in parts:
        found = found.joinpath(part)
    return Path(str(found))


def for_cython(version: int, rules: object) -> tuple[object, tuple[int, ...]]:
    """The capsule and the rules' fields. Compiled programs call this by name, so it must stay where it is."""
    if version > _CYTHON_API_VERSION:
        raise MissingLibraryError(
            f"this module was compiled for version {version} of puntobanco's Cython API, and the installed release "
            f"has version {_CYTHON_API_VERSION}",
            remedy="Upgrade puntobanco.",
        )
    return _core.API, _core.rule_fields(as_rules(rules))
