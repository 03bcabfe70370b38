"""NVIDIA's ``KubernetesSDK``, on top of a ``Client``."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from datetime import datetime, timezone
from typing import NoReturn

from taorun import Client, CredentialError, InputError, NotFoundError, PlatformError, Status, UnsupportedError
from taorun._transport import NOTICES
from taorun.tao_sdk import _hooks
from taorun.tao_sdk._entrypoint import unpack
from taorun.tao_sdk.models import FailureAnalysis, Job, JobStatus, Replica

_LABELS = {"tao-toolkit": "true"}
_RANK_LABEL = re.compile(r"\[rank (\d+)] ")


class KubernetesSDK:
    """Raises ``CredentialError`` if the cluster cannot be reached.

    ``client`` is taorun's addition. It chooses another context, a server, or the ``local`` platform.
    """

    def __init__(
        self,
        poll_interval: float = 30,
        epoch_milestone_interval: int = 10,
        state_file: object = None,
        *,
        client: Client | None = None,
    ) -> None:
        if state_file is not None:
            raise UnsupportedError("state_file: taorun keeps its records in the folder that TAORUN_HOME names")
        if epoch_milestone_interval < 1:
            raise InputError("epoch_milestone_interval: must be at least 1")
        self._poll_interval = poll_interval
        self._epoch_milestone_interval = epoch_milestone_interval
        self._client = client or Client()
        try:
            self._client.list(labels=_LABELS)
        except PlatformError as error:
            raise CredentialError(str(error)) from None

    def create_job(
        self,
        image: str,
        command: str,
        gpu_count: int = 1,
        env_vars: Mapping[str, str] | None = None,
        hooks: _hooks.Hooks | None = None,
        num_nodes: int = 1,
        namespace: str | None = None,
        node_selector: Mapping[str, str] | None = None,
        tolerations: Sequence[Mapping[str, object]] | None = None,
        image_pull_secret: str | None = None,
        *,
        inputs: Mapping[str, str] | None = None,
        outputs: Sequence[str] | None = None,
    ) -> Job:
        """``inputs`` and ``outputs`` are those of NVIDIA's guide, and take the place of ``build_entrypoint``."""
        _hooks.check(hooks or {})
        keys = unpack(command)
        optional = {
            "env_vars": env_vars,
            "namespace": namespace,
            "node_selector": node_selector,
            "image_pull_secret": image_pull_secret,
            "options": tolerations and {"kubernetes": {"tolerations": list(map(_toleration, tolerations))}},
            "inputs": inputs,
            "outputs": outputs,
        }
        for key, value in optional.items():
            if value and key in keys:
                raise InputError(f"{key}: give them to build_entrypoint or to create_job, not to both")
            if value:
                keys[key] = value
        handle = self._client.submit(
            name="tao-job", labels=_LABELS, image=image, gpu_count=gpu_count, num_nodes=num_nodes, **keys
        )
        job = _job(handle.status())
        if hooks:
            _hooks.watch(job, handle, hooks, self._poll_interval, self._epoch_milestone_interval)
        return job

    def get_job_status(self, job_id: str) -> JobStatus:
        now = datetime.now(timezone.utc).isoformat()
        try:
            status = self._client.job(job_id).status()
        except NotFoundError as error:
            return JobStatus(job_id, "Unknown", str(error), now)
        return JobStatus(status.job_id, status.status, status.message, now)

    def get_job_logs(self, job_id: str, tail: int | None = None) -> str:
        """Returns the ranks' logs one after another, without labels."""
        try:
            job = self._client.job(job_id)
            log = job.logs(tail=tail)
            if not _RANK_LABEL.match(log) or len(job.replicas()) == 1:
                return log
        except NotFoundError:
            return ""
        lines = [(_RANK_LABEL.match(line), line) for line in re.findall(r".*\n", log)]
        lines.sort(key=lambda entry: int(entry[0][1]) if entry[0] else 0)
        return "".join(line[label.end() :] if label else line for label, line in lines)

    def cancel_job(self, job_id: str) -> bool:
        try:
            self._client.job(job_id).cancel()
        except NotFoundError:
            return False
        return True

    def get_failure_analysis(self, job_id: str) -> FailureAnalysis | None:
        try:
            analysis = self._client.job(job_id).explain()
        except NotFoundError:
            return None
        if analysis is None:
            return None
        return {
            "err_class": analysis.err_class,
            "suggestion": analysis.suggestion,
            "job_failure_by_node_event": [
                {"node_event_name": event.node_event_name, "message": event.message}
                for event in analysis.job_failure_by_node_event
            ],
            "log_streams": [],
        }

    def get_job_replicas(self, job_id: str) -> list[Replica]:
        try:
            replicas = self._client.job(job_id).replicas()
        except NotFoundError:
            return []
        return [
            {
                "status": {
                    "node": {"name": replica.node or "", "node_group_id": ""},
                    "phase": replica.phase,
                    "readiness_issue": (
                        {"reason": issue.reason, "message": issue.message}
                        if (issue := replica.readiness_issue)
                        else None
                    ),
                }
            }
            for replica in replicas
        ]

    def get_job(self, job_id: str) -> dict[str, str] | None:
        try:
            return _job(self._client.job(job_id).status()).to_dict()
        except NotFoundError:
            return None

    def list_jobs(self, status: str | None = None) -> list[dict[str, str]]:
        """Lists the jobs that were created through this class, newest first."""
        return [_job(found).to_dict() for found in self._client.list(labels=_LABELS, status=status or ())]

    def get_job_results_dir(self, job_id: str) -> str:
        return self._client.job(job_id).status().results_dir or ""

    def get_checkpoints(self, job_id: str) -> list[str]:
        """Returns the URIs of the checkpoints and exported models, at any depth."""
        return [file.uri for file in self._client.job(job_id).results() if file.checkpoint and not file.deleted]

    def delete_job_artifacts(self, job_id: str) -> bool:
        """Deletes a job that has ended, with its folder of results."""
        self._client.job(job_id).delete(results=True)
        return True

    def validate_artifact_retention(self, *arguments: object, **keywords: object) -> NoReturn:
        raise UnsupportedError("validate_artifact_retention: taorun cannot tell in advance that a delete will succeed")

    def check_path(self, uri: str) -> bool:
        """Returns whether the URI exists and can be read. If not, the reason is logged."""
        try:
            self._client.check_input(uri)
        except UnsupportedError:
            raise
        except InputError as error:
            NOTICES.warning("taorun: %s", error)
            return False
        return True

    def list_path(self, uri: str) -> NoReturn:
        raise UnsupportedError("list_path: taorun lists only a job's results, with Client().job(id).results()")


def _job(status: Status) -> Job:
    created_at = status.created_at or datetime.now(timezone.utc)
    return Job(status.job_id, status.job_id, status.results_dir or "", status.status, created_at.isoformat())


def _toleration(toleration: Mapping[str, object]) -> dict[str, object]:
    return {
        "toleration_seconds" if key == "tolerationSeconds" else key: value
        for key, value in toleration.items()
        if value is not None
    }
