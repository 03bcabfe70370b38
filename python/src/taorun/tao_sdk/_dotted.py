"""Reads and writes a nested spec by keys such as ``dataset.sources[0].image_dir``."""

from __future__ import annotations

import re
from typing import Any

from taorun import InputError


def get(spec: Any, key: str) -> Any:
    """Returns None if the spec has no such key."""
    try:
        for step in _steps(key):
            spec = spec[step]
    except (LookupError, TypeError):
        return None
    return spec


def put(spec: Any, key: str, value: str) -> None:
    """Creates the maps and lists that are missing on the way."""
    steps = _steps(key)
    for step, following in zip(steps, [*steps[1:], None]):
        if not isinstance(spec, list if isinstance(step, int) else dict):
            raise InputError(f"{key}: cannot be set, because the spec has another kind of value on the way to it")
        if isinstance(step, int):
            spec.extend([None] * (step + 1 - len(spec)))
        else:
            spec.setdefault(step, None)
        if following is None:
            spec[step] = value
        elif spec[step] is None:
            spec[step] = [] if isinstance(following, int) else {}
        spec = spec[step]


def _steps(key: str) -> list[str | int]:
    return [int(index) if index else name for name, index in re.findall(r"([^.\[\]]+)|\[(\d+)]", key)]
