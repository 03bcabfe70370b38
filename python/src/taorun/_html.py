"""Renders a status for a notebook. All text is escaped here, in ``_row``."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from html import escape

from taorun._models import Member, Status


def status_html(status: Status) -> str:
    progress = status.progress
    facts = {
        "Job": status.job_id,
        "Status": status.status,
        "Message": status.message,
        "Driver": "none; resume() starts one" if status.driven is False and not status.ended else None,
        "Labels": _pairs(status.labels),
        "Started": status.started_at,
        "Finished": status.finished_at,
        "Epoch": progress and progress.epoch,
        "Metrics": _pairs(status.metrics),
        "Results": status.results_dir,
        "Best": status.best and status.best.job_id,
    }
    return facts_html(facts) + (_members(status.members) if status.members else "")


def facts_html(facts: Mapping[str, object]) -> str:
    return _table(_row("td", fact) for fact in facts.items() if fact[1] not in (None, ""))


def _members(members: Iterable[Member]) -> str:
    rows = [
        {
            "Step": member.step,
            "Job": member.job_id,
            "Status": member.status,
            "Value": member.value,
            "Parameters": _pairs(member.parameters),
            "Metrics": _pairs(member.metrics),
            "Message": member.message,
        }
        for member in members
    ]
    columns = [name for name in rows[0] if any(row[name] not in (None, "") for row in rows)]
    return _table([_row("th", columns), *(_row("td", [row[name] for name in columns]) for row in rows)])


def _pairs(values: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items())


def _table(rows: Iterable[str]) -> str:
    # The classes keep a notebook from reading the text between two dollar signs as mathematics.
    return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(rows)}</table>'


def _row(tag: str, cells: Iterable[object]) -> str:
    texts = ("" if cell is None else escape(str(cell)) for cell in cells)
    return "<tr>" + "".join(f'<{tag} style="text-align: left">{text}</{tag}>' for text in texts) + "</tr>"
