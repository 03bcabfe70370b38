"""Carries a job's keys from ``build_entrypoint`` to ``create_job``, inside the text of a command."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Mapping

from taorun import UnsupportedError
from taorun._keys import to_json

_MARK = "taorun-entrypoint:"


def pack(keys: Mapping[str, object]) -> str:
    """Returns plain text, which a script may store as it would any command."""
    return _MARK + base64.b64encode(to_json(keys).encode()).decode()


def unpack(command: str) -> dict[str, object]:
    """Returns the keys for a command, whether it came from ``pack`` or is an ordinary one."""
    if _MARK not in command:
        return {"command": command}
    packed = re.fullmatch(_MARK + r"([A-Za-z0-9+/=]+)", command.strip())
    if not packed:
        raise UnsupportedError(
            "command: nothing can be added to the command that build_entrypoint returns. "
            "Add it to the command that you give to build_entrypoint."
        )
    return dict(json.loads(base64.b64decode(packed[1])))
