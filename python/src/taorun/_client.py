"""The entry point."""

from __future__ import annotations

import builtins
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from taorun._command import CommandTransport
from taorun._errors import CredentialError, InputError, UnsupportedError
from taorun._http import Http
from taorun._job import Job
from taorun._models import Status, StoreKeys
from taorun._process import Program
from taorun._server import ServerTransport
from taorun._transport import Transport


class Client:
    """Drives the installed ``taorun`` command, or the server at ``url``. Threads may share one client.

    ``platform``, ``namespace`` and ``context`` are the command's flags of those names, and ``executable`` is its path,
    if it is not on the PATH. A server takes none of the four.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        store_keys: StoreKeys | None = None,
        platform: str | None = None,
        namespace: str | None = None,
        context: str | None = None,
        executable: str | os.PathLike[str] | None = None,
    ) -> None:
        places = {"platform": platform, "namespace": namespace, "context": context}
        flags = [f"--{name}={value}" for name, value in places.items() if value is not None]
        self._url = url
        self._transport: Transport
        if url is None:
            if token is not None:
                raise InputError("token: goes with the url of a server")
            variables = _named(store_keys, "ACCESS_KEY", "SECRET_KEY", "AWS_SESSION_TOKEN")
            self._transport = CommandTransport(Program(os.fspath(executable or "taorun"), flags, variables))
        elif flags or executable is not None:
            raise UnsupportedError(
                "A server takes no platform, namespace, context or executable. Give submit the job's namespace."
            )
        elif not token:
            raise CredentialError("A server needs a token")
        else:
            headers = _named(store_keys, "Taorun-Access-Key", "Taorun-Secret-Key", "Taorun-Session-Token")
            self._transport = ServerTransport(Http(url, {"Authorization": f"Bearer {token.strip()}", **headers}))

    def submit(self, file: str | os.PathLike[str] | None = None, /, **keys: object) -> Job:
        """Submits a job, a sweep or a pipeline, and returns without waiting for it.

        Each keyword is a key of a job file, and lies over those of ``file``. A path in a keyword is relative to the
        current folder.
        """
        return Job(self._transport, self._transport.submit(None if file is None else Path(file), keys).job_id)

    def job(self, job_id: str) -> Job:
        """Returns a handle without looking the job up. If there is no such job, its calls raise ``NotFoundError``."""
        return Job(self._transport, job_id)

    def list(
        self, *, labels: Mapping[str, str] | None = None, status: str | Sequence[str] = ()
    ) -> builtins.list[Status]:
        """Lists the jobs that have all of the labels and any of the statuses, newest first."""
        return self._transport.statuses(labels or {}, [status] if isinstance(status, str) else status)

    def check_input(self, uri: str) -> None:
        """Raises ``InputError`` with the reason unless this machine can read the URI. A server cannot check that."""
        self._transport.check_input(uri)

    def __repr__(self) -> str:
        return "Client()" if self._url is None else f"Client(url={self._url!r})"


def _named(keys: StoreKeys | None, access: str, secret: str, session: str) -> dict[str, str]:
    if keys is None:
        return {}
    # The empty token hides one in the environment, which would belong to other keys.
    return {access: keys.access_key, secret: keys.secret_key, session: keys.session_token or ""}
