"""Reaches jobs through a server's HTTP API."""

from __future__ import annotations

import math
import time
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from urllib.parse import quote, urlencode
from uuid import uuid4

from taorun import _parse
from taorun._errors import InputError, TaorunError, UnsupportedError, WaitTimeoutError
from taorun._http import Http, UnreachableError
from taorun._keys import to_json
from taorun._models import FailureAnalysis, Point, Replica, Result, Status

_POLL_SECONDS = 1
_LONGEST_OUTAGE_SECONDS = 600


class ServerTransport:
    def __init__(self, http: Http) -> None:
        self._http = http

    def submit(self, file: Path | None, keys: Mapping[str, object]) -> Status:
        if file is None:
            return self._create("/v1/jobs", keys)
        if keys:
            raise UnsupportedError(
                f"A server takes a job file or keywords, not both. Put {', '.join(keys)} in the file."
            )
        try:
            body = file.read_bytes()
        except OSError as error:
            raise InputError(f"{file}: cannot be read: {error.strerror}") from None
        media_type = "application/json" if file.suffix.lower() == ".json" else "application/yaml"
        return _parse.status(self._http.json("POST", "/v1/jobs", body, media_type))

    def resume(self, job_id: str, changes: Mapping[str, object]) -> Status:
        return self._create(f"/v1/jobs/{job_id}/resume", changes)

    def status(self, job_id: str) -> Status:
        return _parse.status(self._http.json("GET", f"/v1/jobs/{job_id}"))

    def statuses(self, labels: Mapping[str, str], states: Sequence[str]) -> list[Status]:
        query = [("label", f"{key}={value}") for key, value in labels.items()] + [("status", one) for one in states]
        return list(map(_parse.status, self._http.pages(f"/v1/jobs?{urlencode(query)}")))

    def check_input(self, uri: str) -> None:
        raise UnsupportedError("A server checks an input only when a job is submitted")

    def wait(self, job_id: str, timeout: float | None) -> Status:
        answered = time.monotonic()
        deadline = answered + (math.inf if timeout is None else timeout)
        status = self.status(job_id)
        while True:
            try:
                if status.ended and not self._has_running_ranks(status):
                    # A cancel that came during the last upload turns into Complete once the ranks have stopped.
                    return self.status(job_id)
                if time.monotonic() >= deadline:
                    break
                time.sleep(max(0, min(_POLL_SECONDS, deadline - time.monotonic())))
                status = self.status(job_id)
                answered = time.monotonic()
            except UnreachableError:
                if time.monotonic() >= min(deadline, answered + _LONGEST_OUTAGE_SECONDS):
                    raise
                time.sleep(_POLL_SECONDS)
        if status.ended:
            return status
        raise WaitTimeoutError(f"Job {job_id} is still {status.status}: {status.message}")

    def cancel(self, job_id: str) -> Status:
        return _parse.status(self._http.json("POST", f"/v1/jobs/{job_id}/cancel"))

    def delete(self, job_id: str, results: bool) -> None:
        self._http.json("DELETE", f"/v1/jobs/{job_id}" + "?results=true" * results)

    def logs(self, job_id: str, options: Mapping[str, int], follow: bool) -> Generator[str, None, None]:
        query = urlencode({**options, "follow": str(follow).lower()})
        rest = b""
        with closing(self._http.stream(f"/v1/jobs/{job_id}/logs?{query}", endless=follow)) as chunks:
            for chunk in chunks:
                *lines, rest = (rest + chunk).split(b"\n")
                for line in lines:
                    yield line.decode(errors="replace") + "\n"

    def replicas(self, job_id: str) -> list[Replica]:
        return list(map(_parse.replica, self._http.json("GET", f"/v1/jobs/{job_id}/replicas")))

    def explain(self, job_id: str) -> FailureAnalysis | None:
        return _parse.failure_analysis(self._http.json("GET", f"/v1/jobs/{job_id}/failure-analysis"))

    def results(self, job_id: str) -> list[Result]:
        return list(map(_parse.result, self._http.json("GET", f"/v1/jobs/{job_id}/results")))

    def download(self, job_id: str, folder: Path, only: Sequence[str], latest: bool, merge: bool) -> list[Result]:
        if only or latest:
            raise UnsupportedError("A server cannot choose among the files. Leave out 'only' and 'latest'.")
        route, query = f"/v1/jobs/{job_id}/results", "?merge=true" * merge
        results = list(map(_parse.result, self._http.json("GET", route + query)))
        for result in results:
            self._fetch(f"{route}/{quote(result.path)}{query}", folder, result.path)
        return results

    def metrics(self, job_id: str) -> dict[str, list[Point]]:
        return _parse.metrics_of_series(self._http.json("GET", f"/v1/jobs/{job_id}/series"))

    def _create(self, route: str, keys: Mapping[str, object]) -> Status:
        return _parse.status(self._http.json("POST", route, to_json(keys).encode()))

    def _has_running_ranks(self, status: Status) -> bool:
        is_group = status.driven is not None
        return not is_group and any(replica.phase == "Running" for replica in self.replicas(status.job_id))

    def _fetch(self, route: str, folder: Path, path: str) -> None:
        target = folder / path
        if folder.resolve() not in (target.parent.resolve() / target.name).parents or target.name == "..":
            raise TaorunError(f"The result {path} would be written outside {folder}")
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".taorun-{uuid4().hex}")
        try:
            with draft.open("wb") as file:
                file.writelines(self._http.stream(route))
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
