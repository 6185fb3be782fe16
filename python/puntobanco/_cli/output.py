"""JSON for programs."""

import dataclasses
import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from puntobanco._game.rules import Rules, as_fields
from puntobanco._render import json as json_renderer
from puntobanco._render.document import Document, Facts
from puntobanco._render.text import as_text
from puntobanco._run.study import Study
from puntobanco._support.statistics.estimate import Estimate, as_json
from puntobanco._version import __version__


def print_json(command: str, fields: Mapping[str, object]) -> None:
    header = {"format": f"puntobanco-{command}", "version": 1, "puntobanco": __version__}
    print(json.dumps(_plain(header | dict(fields)), allow_nan=False))


def run_fields(rules: Rules, seed: int | None, first_shoe: int) -> dict[str, object]:
    """Seeds and shoe numbers are strings, since JavaScript would round them."""
    if seed is None:
        return {"rules": rules, "seed": None, "first_shoe": None}
    return {"rules": rules, "seed": str(seed), "first_shoe": str(first_shoe)}


def study_fields(study: Study) -> dict[str, object]:
    """What repeats a study, and what qualifies its figures."""
    return run_fields(study.rules, study.seed, study.first_shoe) | {
        "engine": study.engine,
        "cautions": study._cautions(),
    }


def _plain(value: Any) -> object:
    """JSON has no NaN or infinity, so they become null."""
    if isinstance(value, Rules):
        value = as_fields(value)
    elif isinstance(value, Estimate):
        value = as_json(value)
    elif dataclasses.is_dataclass(value):
        value = vars(value)
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {name: _plain(entry) for name, entry in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [_plain(entry) for entry in (value.tolist() if isinstance(value, np.ndarray) else value)]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def show(document: Document, format_name: str, as_json: bool) -> None:
    """Prints a command's answer: as text, or as JSON of the format "puntobanco-<format_name>"."""
    if not as_json:
        print(as_text(document))
        return
    header = Facts({"format": f"puntobanco-{format_name}", "version": 1, "puntobanco": __version__})
    print(json_renderer.as_json(Document([header, *document.blocks])))
