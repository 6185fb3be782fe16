"""Importing optional dependencies."""

import importlib
from typing import Any


def require(module: str, extra: str, purpose: str) -> Any:
    """The module, or an ImportError that says what to install."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"{purpose} needs {module.partition('.')[0]}, which did not import ({error}). "
            f"Install it with: pip install 'puntobanco[{extra}]'",
            name=error.name,
        ) from error
