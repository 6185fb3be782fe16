"""Importing optional dependencies."""

import importlib
from typing import Any


def require(module: str, extra: str, purpose: str) -> Any:
    """The module, or an ImportError that says what to install."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        other = ", or 'puntobanco[cuda13]' for CUDA 13" if extra == "cuda" else ""
        raise ImportError(
            f"{purpose} needs {module.partition('.')[0]}, which did not import ({error}). "
            f"Install it with: pip install 'puntobanco[{extra}]'{other}",
            name=error.name,
        ) from error
