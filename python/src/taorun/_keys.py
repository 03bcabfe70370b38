"""Writes a job's keys as JSON."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from datetime import timedelta

from taorun._errors import InputError

_PATH_KEYS = ("extends", "spec_file", "workdir")


def to_json(value: object) -> str:
    try:
        return json.dumps(value, allow_nan=False, default=_plain)
    except (TypeError, ValueError) as error:
        raise InputError(f"The job cannot be written as JSON: {error}") from None


def anchored(keys: Mapping[str, object]) -> dict[str, object]:
    """Makes the local paths absolute, since taorun would look for them beside the job file."""
    result = dict(keys)
    for key, value in keys.items():
        if key in _PATH_KEYS and isinstance(value, (str, os.PathLike)) and value != "":
            result[key] = os.path.join(os.getcwd(), value)
        elif key == "steps" and isinstance(value, Mapping):
            result[key] = {name: anchored(step) if isinstance(step, Mapping) else step for name, step in value.items()}
    return result


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, timedelta):
        return f"{round(value.total_seconds())}s"
    raise TypeError(f"it has a value of the type {type(value).__name__}")
