"""Reaches jobs through the installed ``taorun`` command."""

from __future__ import annotations

import logging
import math
from collections.abc import Generator, Mapping, Sequence
from pathlib import Path

from taorun import _parse
from taorun._errors import InputError
from taorun._flags import flags_for
from taorun._keys import anchored, to_json
from taorun._models import FailureAnalysis, Point, Replica, Result, Status
from taorun._process import STDIN, Program


class CommandTransport:
    def __init__(self, program: Program) -> None:
        self._program = program

    def submit(self, file: Path | None, keys: Mapping[str, object]) -> Status:
        if file and not keys:
            return _parse.status(self._program.json("submit", str(file.absolute())))
        if file and "extends" in keys:
            raise InputError("extends: cannot be given beside a job file; put it in the file")
        job = anchored({"extends": file, **keys} if file else keys)
        # A pipe keeps the job's secrets off both the command line and the disk.
        return _parse.status(self._program.json("submit", STDIN, stdin=to_json(job)))

    def resume(self, job_id: str, changes: Mapping[str, object]) -> Status:
        keys = dict(changes)
        given = keys.pop("secrets", None) or {}
        if not isinstance(given, Mapping):
            raise InputError("secrets: must be a map of names to values")
        secrets = {str(name): str(value) for name, value in given.items()}
        if secrets:
            # The values travel in the command's environment, from which secret_env takes them.
            names = keys.get("secret_env") or self._program.json("show", job_id).get("secret_env", [])
            keys["secret_env"] = sorted({*(names if isinstance(names, (list, tuple)) else [names]), *secrets})
        flags = flags_for(keys, secrets.values())
        return _parse.status(self._program.json("resume", job_id, *flags, variables=secrets))

    def status(self, job_id: str) -> Status:
        return _parse.status(self._program.json("status", job_id))

    def statuses(self, labels: Mapping[str, str], states: Sequence[str]) -> list[Status]:
        filters = [f"--label={key}={value}" for key, value in labels.items()] + [f"--status={one}" for one in states]
        return list(map(_parse.status, self._program.json("list", *filters)))

    def check_input(self, uri: str) -> None:
        job = to_json({"command": "true", "gpu_count": 0, "inputs": {"input": uri}})
        checks = self._program.json("doctor", STDIN, "--platform=local", stdin=job, notices=logging.INFO)
        if not any(check["name"] == "data" and check["status"] in ("OK", "WARN") for check in checks):
            failed = [check for check in checks if check["status"] == "FAIL" and check["name"] != "gpu host"]
            raise InputError("\n".join(check["message"] for check in failed))

    def wait(self, job_id: str, timeout: float | None) -> Status:
        limit = [] if timeout is None else [f"--timeout={math.ceil(timeout)}s"]
        return _parse.status(self._program.json("wait", job_id, *limit, notices=logging.INFO))

    def cancel(self, job_id: str) -> Status:
        return _parse.status(self._program.json("cancel", job_id, notices=logging.INFO)[0])

    def delete(self, job_id: str, results: bool) -> None:
        self._program.json("delete", job_id, "--yes", *["--results"] * results, notices=logging.INFO)

    def logs(self, job_id: str, options: Mapping[str, int], follow: bool) -> Generator[str, None, None]:
        flags = [f"--{name}={value}" for name, value in options.items()] + ["--follow"] * follow
        return self._program.lines("logs", job_id, *flags, notices=logging.INFO if follow else logging.WARNING)

    def replicas(self, job_id: str) -> list[Replica]:
        return list(map(_parse.replica, self._program.json("replicas", job_id)))

    def explain(self, job_id: str) -> FailureAnalysis | None:
        return _parse.failure_analysis(self._program.json("explain", job_id))

    def results(self, job_id: str) -> list[Result]:
        return list(map(_parse.result, self._program.json("results", job_id)))

    def download(self, job_id: str, folder: Path, only: Sequence[str], latest: bool, merge: bool) -> list[Result]:
        flags = [f"--only={glob}" for glob in only] + ["--latest"] * latest + ["--merge"] * merge
        files = self._program.json("download", job_id, str(folder.absolute()), *flags, notices=logging.INFO)
        return list(map(_parse.result, files))

    def metrics(self, job_id: str) -> dict[str, list[Point]]:
        return _parse.metrics_of_rows(self._program.json("metrics", job_id))
