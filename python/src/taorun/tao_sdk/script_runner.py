"""Translates the arguments of NVIDIA's ``build_entrypoint`` into the keys of a job file."""

from __future__ import annotations

import json
import posixpath
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from taorun import InputError, UnsupportedError
from taorun._keys import to_json
from taorun.tao_sdk import _dotted
from taorun.tao_sdk._entrypoint import pack

_ARCHIVES = (".tar", ".tar.gz", ".tgz")
_USE_AN_ACTION = "Client().submit(action=...) applies it, from the skill bank"


def build_entrypoint(
    command: str,
    inputs: Mapping[str, Any] | Sequence[str] | None = None,
    outputs: Mapping[str, Any] | Sequence[str] | None = None,
    specs: Mapping[str, Any] | None = None,
    args: Mapping[str, Any] | None = None,
    config_format: str = "toml",
    upload_excludes: Sequence[str] | None = None,
    mount_path: str | None = None,
    flags: Sequence[str] | None = None,
) -> dict[str, str]:
    """Returns a ``command`` that ``KubernetesSDK.create_job`` runs with these inputs and outputs.

    With ``specs``, the inputs and outputs are dotted keys of the spec. With ``args``, they are names of arguments.
    With neither, they are paths in the container.
    """
    if specs is not None and args is not None:
        raise InputError("Give either specs or args, not both")
    if flags and args is None:
        raise InputError("flags: go with args")
    if mount_path:
        raise UnsupportedError("mount_path: use Client().submit(input_cache=...), with a volume that holds the cache")
    # The skill bank excludes only inputs/, and no input is put inside an output.
    if any(pattern.rstrip("/*") != "inputs" for pattern in upload_excludes or ()):
        raise UnsupportedError("upload_excludes: every file of an output is stored, so write the others elsewhere")

    if specs is not None:
        _declared(inputs)  # They are only checked, because taorun downloads every URI in a spec.
        keys = _with_spec(command, specs, config_format, _declared(outputs))
    elif args is not None:
        keys = _with_arguments(command, args, flags or (), _declared(inputs), _declared(outputs))
    else:
        keys = _with_paths(command, inputs or {}, outputs or ())
    return {"command": pack({key: value for key, value in keys.items() if value != {}}), "args_template": ""}


def _declared(entries: Mapping[str, Any] | Sequence[str] | None) -> dict[str, Mapping[str, Any]]:
    declared = {key: entries[key] or {} if isinstance(entries, Mapping) else {} for key in entries or ()}
    for key, settings in declared.items():
        if not isinstance(settings, Mapping):
            raise InputError(f"{key}: with specs or args, it takes settings such as {{'type': 'file'}}, not a value")
        for name, value in settings.items():
            if value and name not in ("type", "optional", "description"):
                raise UnsupportedError(f"{key}: build_entrypoint cannot apply '{name}'. {_USE_AN_ACTION}.")
    return declared


def _with_paths(command: str, inputs: Mapping[str, Any] | Sequence[str], outputs: Iterable[str]) -> dict[str, object]:
    if not isinstance(inputs, Mapping) or not all(isinstance(uri, str) for uri in inputs.values()):
        raise InputError("inputs: without specs or args, it must map each path in the container to a URI")
    for path in inputs:
        if path.endswith(_ARCHIVES):
            raise UnsupportedError(
                f"inputs: {path} would not be unpacked. Name the archive in specs, "
                "or download it to a path with another suffix and unpack it in the command."
            )
    return {"command": command, "inputs": dict(inputs), "outputs": dict.fromkeys(outputs)}


def _with_spec(
    command: str,
    specs: Mapping[str, Any],
    config_format: str,
    outputs: Mapping[str, Mapping[str, Any]],
) -> dict[str, object]:
    spec = json.loads(to_json(specs))
    stored: dict[str, str | None] = {}
    for key, settings in outputs.items():
        _dotted.put(spec, key, _route(key, settings, _dotted.get(spec, key), stored))
    return {"command": command, "spec": spec, "spec_format": config_format, "outputs": stored}


def _with_arguments(
    command: str,
    args: Mapping[str, Any],
    flags: Sequence[str],
    inputs: Iterable[str],
    outputs: Mapping[str, Mapping[str, Any]],
) -> dict[str, object]:
    values = dict(args)
    fetched = {}
    for name in inputs:
        uri = values.get(name)
        if isinstance(uri, str) and "://" in uri:
            values[name] = f"/inputs/{_folder_name(name)}/{posixpath.basename(uri.rstrip('/'))}"
            fetched[values[name]] = uri
    stored: dict[str, str | None] = {}
    for name, settings in outputs.items():
        values[name] = _route(name, settings, values.get(name), stored)
    words = [word for name, value in values.items() for word in (f"--{name}", str(value))]
    words += [f"--{flag}" for flag in flags]
    return {"command": f"{command.rstrip()} {shlex.join(words)}", "inputs": fetched, "outputs": stored}


def _route(key: str, settings: Mapping[str, Any], value: object, stored: dict[str, str | None]) -> str:
    """Returns the path to which the command writes an output, and adds to ``stored`` what must be uploaded."""
    text = str(value or "")
    if text.startswith("/"):
        return text
    folder = f"/outputs/{_folder_name(key)}"
    uri = text if "://" in text else None
    if settings.get("type") != "file":
        stored[folder + "/"] = uri
        return folder
    # A file gets a folder of its own, because taorun takes a path without an extension for a folder.
    stored[folder + "/"] = uri and posixpath.dirname(uri)
    return f"{folder}/{posixpath.basename(text) or _folder_name(key)}"


def _folder_name(key: str) -> str:
    return re.sub(r"[.-]", "_", key)
