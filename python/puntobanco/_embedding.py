"""Where compilers find the installed C++ headers and CMake package."""

from importlib import resources
from pathlib import Path


def get_include() -> str:
    """The directory that holds `puntobanco/shoe.hpp` and the other headers."""
    return str(_installed("include", "puntobanco", "shoe.hpp").parents[1])


def get_cmake_dir() -> str:
    """The directory to give CMake as `puntobanco_DIR`, for `find_package(puntobanco)`."""
    return str(_installed("lib", "cmake", "puntobanco", "puntobancoConfig.cmake").parent)


def _installed(*parts: str) -> Path:
    """Not by `__file__`, since an editable install keeps what CMake installs elsewhere."""
    found = resources.files("puntobanco")
    for part in parts:
        found = found.joinpath(part)
    return Path(str(found))
