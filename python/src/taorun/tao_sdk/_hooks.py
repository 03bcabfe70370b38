"""Calls a job's hooks from a background thread."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Mapping

import taorun
from taorun._transport import NOTICES
from taorun.tao_sdk.models import Job

Hooks = Mapping[str, Callable[..., object]]

_NAMES = ("on_complete", "on_error", "on_epoch_milestone")


def check(hooks: Hooks) -> None:
    for name in hooks:
        if name not in _NAMES:
            raise taorun.UnsupportedError(f"hooks: '{name}' is none of {', '.join(_NAMES)}")


def watch(job: Job, handle: taorun.Job, hooks: Hooks, poll_seconds: float, epochs_per_milestone: int) -> None:
    def call(name: str, *arguments: int) -> None:
        try:
            if hooks.get(name):
                hooks[name](job, *arguments)
        except Exception:
            NOTICES.exception("The hook %s of job %s failed", name, job.id)

    def poll() -> None:
        milestone = epochs_per_milestone
        while True:
            try:
                status = handle.status()
            except taorun.TaorunError as error:
                NOTICES.warning("The hooks of job %s could not read its status: %s", job.id, error)
                if isinstance(error, taorun.NotFoundError):
                    return
            else:
                job.status = status.status
                while status.progress and milestone <= (status.progress.epoch or 0):
                    call("on_epoch_milestone", milestone, status.progress.max_epoch or 0)
                    milestone += epochs_per_milestone
                if status.ended:
                    break
            time.sleep(poll_seconds)
        if job.status in ("Complete", "Error"):
            call(f"on_{job.status.lower()}")

    threading.Thread(target=poll, name=f"taorun-hooks-{job.id}", daemon=True).start()
