"""Runs the ``taorun`` command, and turns its failures into exceptions."""

from __future__ import annotations

import json
import logging
import os
import re
import subprocess
import threading
from collections.abc import Generator, Mapping, Sequence
from typing import Any

from taorun._errors import CredentialError, InputError, NotFoundError, PlatformError, TaorunError, WaitTimeoutError
from taorun._transport import NOTICES

STDIN = "/dev/stdin"

_ERRORS: Mapping[str, type[TaorunError]] = {
    "InputError": InputError,
    "CredentialError": CredentialError,
    "PlatformError": PlatformError,
    "StorageError": PlatformError,
    "Error": PlatformError,
    "NotFoundError": NotFoundError,
    "TimeoutError": WaitTimeoutError,
    "InternalError": TaorunError,
}
_LABEL = re.compile(rf"^({'|'.join(_ERRORS)}): ", re.MULTILINE)
_JOB_FAILED = 1
_SECONDS_TO_END = 5


class Program:
    def __init__(self, executable: str, flags: Sequence[str], variables: Mapping[str, str]) -> None:
        self._executable = executable
        self._flags = flags
        self._variables = variables

    def json(
        self,
        subcommand: str,
        *arguments: str,
        stdin: str = "",
        variables: Mapping[str, str] | None = None,
        notices: int = logging.WARNING,
    ) -> Any:
        """Returns what the subcommand prints. ``notices`` is the level at which its other messages are logged."""
        with self._start(subcommand, ["--output=json", *arguments], variables or {}) as process:
            try:
                out, err = process.communicate(stdin.encode())
            finally:
                process.terminate()
        # A failed job or check is an answer. A JVM that cannot start has the same exit code, but prints no JSON.
        answered = process.returncode == _JOB_FAILED and out.startswith((b"{", b"["))
        _conclude(0 if answered else process.returncode, err, notices)
        try:
            return json.loads(out)
        except ValueError:
            raise TaorunError(f"'{self._executable} {subcommand}' printed no JSON") from None

    def lines(self, subcommand: str, *arguments: str, notices: int) -> Generator[str, None, None]:
        """Yields each line as it is printed. Closing the generator ends the command."""
        with self._start(subcommand, arguments, {}) as process:
            stdout, stderr = process.stdout, process.stderr
            assert stdout and stderr
            err: list[bytes] = []
            # It reads the raw pipe in a daemon, so that an abandoned generator cannot keep Python from exiting.
            chunks = iter(lambda: os.read(stderr.fileno(), 65536), b"")
            reader = threading.Thread(target=err.extend, args=(chunks,), daemon=True)
            reader.start()
            try:
                for line in stdout:
                    yield line.decode(errors="replace")
                process.wait()
            finally:
                process.terminate()
                reader.join(_SECONDS_TO_END)
        _conclude(process.returncode, b"".join(err), notices)

    def _start(
        self, subcommand: str, arguments: Sequence[str], variables: Mapping[str, str]
    ) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                [self._executable, subcommand, *self._flags, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={**os.environ, **self._variables, **variables},
            )
        except OSError as error:
            raise TaorunError(
                f"Could not run '{self._executable}': {error.strerror}. Put taorun on the PATH, "
                "or give the Client its 'executable', or a server's 'url' and 'token'."
            ) from None


def _conclude(exit_code: int, stderr: bytes, level: int) -> None:
    text = stderr.decode(errors="replace").replace(f"{STDIN}:1: ", "").strip()
    label = _LABEL.search(text) if exit_code else None
    if exit_code and not label:
        raise TaorunError(text or f"taorun exited with code {exit_code}")
    notices = text[: label.start()].strip() if label else text
    if notices:
        NOTICES.log(level, "%s", notices)
    if label:
        raise _ERRORS[label[1]](text[label.end() :])
