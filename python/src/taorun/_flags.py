"""Writes the changes of a resume as flags, because ``taorun resume`` reads no file."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator, Mapping

from taorun._errors import InputError
from taorun._keys import to_json

_MAPS_OF_TEXT = ("env_vars", "inputs", "labels", "node_selector", "outputs")
# These two are taorun's own guesses at a secret, from SecretVariables.java.
_SECRET_NAME = re.compile(r"(?i)(KEYS?|TOKEN|PASS|PWD|AUTH|CREDS|(^|_)PAT)(_|\d|$)|SECRET|PASSW|PASSPHRASE|CREDENTIAL")
_URL_WITH_PASSWORD = re.compile(r"://[^/@:\s]*:[^/@\s]+@")
_SHORTEST_SECRET = 6


def flags_for(changes: Mapping[str, object], secrets: Collection[str]) -> list[str]:
    """Refuses a change that would show one of the secrets, or what looks like one, in the list of processes."""
    flags = []
    script = []
    for path, value in _leaves((), json.loads(to_json(changes))):
        key = ".".join(path)
        if _is_secret(path, value, secrets):
            raise InputError(
                f"{key}: looks like a secret, and resume would show it on a command line. Pass a variable in "
                "secrets={...}, or use submit(resume_from=[...]) for a command or a spec that holds a secret."
            )
        if key == "command" and isinstance(value, str):
            script = ["--", value]
        elif path[0] != "spec" and (value is None or isinstance(value, str)):
            flags.append(f"--set={key}={value or ''}")
        else:
            flags.append(f"--set={key}={to_json(value)}")
    return flags + script


def _leaves(path: tuple[str, ...], value: object) -> Iterator[tuple[tuple[str, ...], object]]:
    """Sets each entry of a map separately, which keeps its other entries, unless a dotted key cannot name it."""
    if isinstance(value, dict) and (_takes_dots(path) or not any(re.search(r"[.=\[]", name) for name in value)):
        for name, entry in value.items():
            yield from _leaves((*path, name), entry)
    else:
        yield path, value


def _takes_dots(path: tuple[str, ...]) -> bool:
    return not path or (len(path) == 1 and path[0] in (*_MAPS_OF_TEXT, "spec"))


def _is_secret(path: tuple[str, ...], value: object, secrets: Collection[str]) -> bool:
    if isinstance(value, dict):
        return any(_is_secret((*path, name), entry, secrets) for name, entry in value.items())
    if isinstance(value, list):
        return any(_is_secret(path, entry, secrets) for entry in value)
    may_be_guessed = path[0] == "env_vars" or (path[0] == "spec" and isinstance(value, str))
    text = "" if value is None else str(value)
    return bool(
        (may_be_guessed and text and _SECRET_NAME.search(path[-1]))
        or _URL_WITH_PASSWORD.search(text)
        or any(secret in text for secret in secrets if len(secret) >= _SHORTEST_SECRET)
    )
