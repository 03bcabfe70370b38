"""What taorun reports. The fields have the names of the keys in its JSON."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True)
class Progress:
    epoch: int | None
    max_epoch: int | None
    eta_seconds: float | None


@dataclass(frozen=True)
class LostAttempt:
    attempt: int
    message: str


@dataclass(frozen=True)
class Member:
    """A trial of a sweep, which has ``parameters`` and a ``value``, or a ``step`` of a pipeline."""

    job_id: str
    status: str
    message: str
    metrics: Mapping[str, float | None]
    step: str | None
    parameters: Mapping[str, object]
    value: float | None


@dataclass(frozen=True)
class Status:
    """A job, a sweep or a pipeline at one moment. For a single job, ``driven`` is None and ``members`` is empty."""

    job_id: str
    status: str
    """One of Pending, Running, Complete, Error, Canceled and Unknown."""
    message: str
    labels: Mapping[str, str]
    created_at: datetime | None
    started_at: datetime | None
    finished_at: datetime | None
    results_dir: str | None
    progress: Progress | None
    metrics: Mapping[str, float | None]
    nodes: int | None
    attempt: int | None
    lost_attempts: tuple[LostAttempt, ...]
    driven: bool | None
    members: tuple[Member, ...]
    best: Member | None

    @property
    def ended(self) -> bool:
        """Whether there is nothing more to wait for. That includes a job that has disappeared, and is Unknown."""
        return self.status in ("Complete", "Error", "Canceled", "Unknown")


@dataclass(frozen=True)
class ReadinessIssue:
    reason: str
    message: str


@dataclass(frozen=True)
class Replica:
    rank: int
    name: str
    phase: str
    node: str | None
    readiness_issue: ReadinessIssue | None


@dataclass(frozen=True)
class NodeEvent:
    node_event_name: str
    message: str


@dataclass(frozen=True)
class Evidence:
    rank: int
    line: str


@dataclass(frozen=True)
class FailureAnalysis:
    err_class: str
    suggestion: str
    root_cause_rank: int | None
    job_failure_by_node_event: tuple[NodeEvent, ...]
    evidence: tuple[Evidence, ...]


@dataclass(frozen=True)
class Result:
    """A stored file. Its ``path`` is relative to the job's results folder."""

    path: str
    uri: str
    size: int
    checkpoint: bool
    deleted: bool


@dataclass(frozen=True)
class Point:
    """One value of a metric. The value is None if it was NaN or infinite."""

    step: int | None
    epoch: int | None
    value: float | None


@dataclass(frozen=True)
class StoreKeys:
    """The S3 keys with which results are read. A server needs them once a job's Secret is gone."""

    access_key: str = field(repr=False)
    secret_key: str = field(repr=False)
    session_token: str | None = field(default=None, repr=False)
