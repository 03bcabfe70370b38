"""A handle on one job."""

from __future__ import annotations

import os
import re
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path

from taorun._errors import InputError, JobFailedError, NotFoundError, TaorunError
from taorun._html import facts_html, status_html
from taorun._models import FailureAnalysis, Point, Replica, Result, Status
from taorun._transport import Transport


class Job:
    """A job, a sweep or a pipeline, from a ``Client``. It holds only the id, so every call asks taorun."""

    def __init__(self, transport: Transport, job_id: str) -> None:
        # The id becomes an argument of the command, or a part of a URL.
        if not re.fullmatch(r"[a-z0-9][-a-z0-9]{0,62}", job_id):
            raise NotFoundError("That is not a job id: an id has up to 63 lower-case letters, digits and dashes.")
        self._transport = transport
        self._id = job_id

    @property
    def id(self) -> str:
        return self._id

    def status(self) -> Status:
        return self._transport.status(self.id)

    def wait(self, timeout: float | None = None, *, check: bool = False) -> Status:
        """Returns when the job has ended and its ranks have stopped.

        Raises ``WaitTimeoutError`` after ``timeout`` seconds, and leaves the job running. With ``check``, any outcome
        but Complete raises ``JobFailedError``.
        """
        if timeout is not None and not 0 <= timeout < float("inf"):
            raise InputError("timeout: must be a number of seconds from 0, or None")
        status = self._transport.wait(self.id, timeout)
        if check and status.status != "Complete":
            raise JobFailedError(f"Job {self.id} ended as {status.status}: {status.message}")
        return status

    def logs(self, *, tail: int | None = None, rank: int | None = None, attempt: int | None = None) -> str:
        """Returns the log so far. With several ranks, each line starts with its rank, and ``tail`` applies to each."""
        return "".join(self._transport.logs(self.id, _given(tail=tail, rank=rank, attempt=attempt), follow=False))

    def follow(
        self, *, tail: int | None = None, rank: int | None = None, attempt: int | None = None
    ) -> Generator[str, None, None]:
        """Yields the log's lines, without their newlines, until the job ends. Stopping early leaves it running."""
        with closing(self._transport.logs(self.id, _given(tail=tail, rank=rank, attempt=attempt), follow=True)) as log:
            for line in log:
                yield line.removesuffix("\n")

    def replicas(self) -> list[Replica]:
        return self._transport.replicas(self.id)

    def explain(self) -> FailureAnalysis | None:
        """Says why the job failed or is stuck. Returns None if it is healthy, complete or canceled."""
        return self._transport.explain(self.id)

    def cancel(self) -> Status:
        """Asks the job to stop, and returns while its ranks may still be stopping. An ended job stays as it is."""
        return self._transport.cancel(self.id)

    def resume(self, **changes: object) -> Job:
        """Returns a new job that starts from this one's outputs. The keywords are the job-file keys to change.

        A sweep or a pipeline continues under its own id.
        """
        return Job(self._transport, self._transport.resume(self.id, changes).job_id)

    def delete(self, *, results: bool = False) -> None:
        """Forgets a job that has ended. With ``results``, it also deletes the job's stored files."""
        self._transport.delete(self.id, results)

    def results(self) -> list[Result]:
        """Lists the output files that have been stored so far."""
        return self._transport.results(self.id)

    def download(
        self,
        folder: str | os.PathLike[str],
        *,
        only: str | Sequence[str] = (),
        latest: bool = False,
        merge: bool = False,
    ) -> list[Result]:
        """Downloads each result to ``folder / result.path``. The keywords are the flags of ``taorun download``."""
        return self._transport.download(self.id, Path(folder), [only] if isinstance(only, str) else only, latest, merge)

    def metrics(self) -> dict[str, list[Point]]:
        """Returns the history of each metric, by its name."""
        return self._transport.metrics(self.id)

    def __repr__(self) -> str:
        return f"Job({self.id!r})"

    def _repr_html_(self) -> str:
        try:
            return status_html(self.status())
        except TaorunError as error:
            return facts_html({"Job": self.id, "Error": error})


def _given(**options: int | None) -> dict[str, int]:
    return {name: value for name, value in options.items() if value is not None}
