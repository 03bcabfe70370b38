"""Turns taorun's JSON into models. Keys that a later release adds are ignored."""

from __future__ import annotations

from datetime import datetime, timezone
from typing import Any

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
)


def status(data: Any) -> Status:
    progress = data.get("progress")
    return Status(
        job_id=data["job_id"],
        status=data["status"],
        message=data["message"],
        labels=data.get("labels", {}),
        created_at=_time(data.get("created_at")),
        started_at=_time(data.get("started_at")),
        finished_at=_time(data.get("finished_at")),
        results_dir=data.get("results_dir"),
        progress=progress and Progress(progress.get("epoch"), progress.get("max_epoch"), progress.get("eta_seconds")),
        metrics=data.get("metrics", {}),
        nodes=data.get("nodes"),
        attempt=data.get("attempt"),
        lost_attempts=tuple(LostAttempt(lost["attempt"], lost["message"]) for lost in data.get("lost_attempts", ())),
        driven=data.get("driven"),
        members=tuple(map(_member, data.get("members", ()))),
        best=_member(data["best"]) if data.get("best") else None,
    )


def replica(data: Any) -> Replica:
    state = data["status"]
    issue = state.get("readiness_issue")
    return Replica(
        rank=data["rank"],
        name=data["name"],
        phase=state["phase"],
        node=state.get("node"),
        readiness_issue=issue and ReadinessIssue(issue["reason"], issue["message"]),
    )


def failure_analysis(data: Any) -> FailureAnalysis | None:
    if data is None:
        return None
    return FailureAnalysis(
        err_class=data["err_class"],
        suggestion=data["suggestion"],
        root_cause_rank=data.get("root_cause_rank"),
        job_failure_by_node_event=tuple(
            NodeEvent(event["node_event_name"], event["message"]) for event in data["job_failure_by_node_event"]
        ),
        evidence=tuple(Evidence(line["rank"], line["line"]) for line in data.get("evidence", ())),
    )


def result(data: Any) -> Result:
    return Result(data["path"], data["uri"], data["size"], data["checkpoint"], data["deleted"])


def metrics_of_rows(rows: Any) -> dict[str, list[Point]]:
    """Reads the command's table, which has one row for each step."""
    metrics: dict[str, list[Point]] = {}
    for row in rows:
        for name, value in row["metrics"].items():
            metrics.setdefault(name, []).append(Point(row["step"], row["epoch"], value))
    return metrics


def metrics_of_series(series: Any) -> dict[str, list[Point]]:
    """Reads the server's list, which has one entry for each metric."""
    return {one["name"]: [Point(at["step"], at["epoch"], at["value"]) for at in one["points"]] for one in series}


def _member(data: Any) -> Member:
    return Member(
        job_id=data["job_id"],
        status=data["status"],
        message=data.get("message") or "",
        metrics=data.get("metrics") or {},
        step=data.get("step"),
        parameters=data.get("parameters") or {},
        value=data.get("value"),
    )


def _time(text: str | None) -> datetime | None:
    # Before Python 3.11, fromisoformat reads neither a Z nor nanoseconds.
    return datetime.fromisoformat(text[:19]).replace(tzinfo=timezone.utc) if text else None
