"""Runs training containers as Kubernetes Jobs, through the ``taorun`` command or a taorun server."""

from taorun._client import Client
from taorun._errors import (
    CredentialError,
    InputError,
    JobFailedError,
    NotFoundError,
    PlatformError,
    TaorunError,
    UnsupportedError,
    WaitTimeoutError,
)
from taorun._job import Job
from taorun._models import (
    Evidence,
    FailureAnalysis,
    LostAttempt,
    Member,
    NodeEvent,
    Point,
    Progress,
    ReadinessIssue,
    Replica,
    Result,
    Status,
    StoreKeys,
)

__all__ = [
    "Client",
    "CredentialError",
    "Evidence",
    "FailureAnalysis",
    "InputError",
    "Job",
    "JobFailedError",
    "LostAttempt",
    "Member",
    "NodeEvent",
    "NotFoundError",
    "PlatformError",
    "Point",
    "Progress",
    "ReadinessIssue",
    "Replica",
    "Result",
    "Status",
    "StoreKeys",
    "TaorunError",
    "UnsupportedError",
    "WaitTimeoutError",
]
