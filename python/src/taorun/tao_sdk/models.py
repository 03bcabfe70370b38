"""What NVIDIA's SDK returns. Where it has a dict, so does this package, because scripts index it."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import TypedDict

from taorun import CredentialError

__all__ = ["CredentialError", "FailureAnalysis", "Job", "JobStatus", "Replica"]


@dataclass
class Job:
    id: str
    backend_job_id: str
    results_dir: str
    status: str
    created_at: str
    workspace_id: str = "kubernetes"
    backend_type: str = "kubernetes"
    network_arch: str = ""
    action: str = ""
    parent_job_id: str = ""
    local_results_dir: str = ""
    base_checkpoint: str = ""

    def to_dict(self) -> dict[str, str]:
        fields = asdict(self)
        return {"job_id": fields.pop("id"), **fields}


@dataclass
class JobStatus:
    job_id: str
    status: str
    message: str
    updated_at: str


class Node(TypedDict):
    name: str
    node_group_id: str


class ReadinessIssue(TypedDict):
    reason: str
    message: str


class ReplicaStatus(TypedDict):
    node: Node
    phase: str
    readiness_issue: ReadinessIssue | None


class Replica(TypedDict):
    status: ReplicaStatus


class NodeEvent(TypedDict):
    node_event_name: str
    message: str


class FailureAnalysis(TypedDict):
    err_class: str
    suggestion: str
    job_failure_by_node_event: list[NodeEvent]
    log_streams: list[str]
