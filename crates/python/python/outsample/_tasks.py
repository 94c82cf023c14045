"""The models, folds and refits of a job whose rows fit on a worker, as Dask tasks."""

from __future__ import annotations

import threading
import uuid
from concurrent.futures import CancelledError
from typing import Any

import distributed
from dask.delayed import delayed

from . import _native
from ._submitted import Submitted


class Tasks:
    """A job's way to a cluster's workers."""

    def __init__(self, submitted: Submitted) -> None:
        self._submitted = submitted
        self._name = f"outsample-{uuid.uuid4().hex}"
        self._lock = threading.Lock()
        self._is_briefed = False
        self._is_closed = False

    def brief(self, message: bytes, rows: bytes) -> None:
        """Sends the job and its rows to every worker, now and whenever one joins or restarts."""
        with self._lock:
            if self._is_closed:
                raise CancelledError
            self._submitted.client.register_plugin(_Briefing(message, rows), name=self._name)
            self._is_briefed = True

    def run(self, tasks: list[bytes]) -> list[bytes | None]:
        """Each task's result."""
        return self._submitted.compute([delayed(_work)(self._name, task) for task in tasks])

    def __enter__(self) -> Tasks:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._is_closed = True
            if self._is_briefed:
                self._submitted.client.unregister_worker_plugin(self._name)


class _Briefing(distributed.WorkerPlugin):
    """Unlike scattered data, a plugin is never dropped from a worker as a spare copy, and outlasts any worker."""

    def __init__(self, message: bytes, rows: bytes) -> None:
        self._message = message
        self._rows = rows

    def setup(self, worker: Any) -> None:
        self._lock = threading.Lock()
        self._session: _native.Session | None = None

    def session(self) -> _native.Session:
        with self._lock:
            if self._session is None:
                self._session = _native.Session(self._message, self._rows)
                self._rows = b""
            return self._session


def _work(name: str, task: bytes) -> bytes | None:
    worker = distributed.get_worker()

    # Dask cannot stop a task that has started, so the task looks whether its job is still there.
    def check(*_: object) -> None:
        if name not in worker.plugins:
            raise CancelledError

    check()
    briefing: _Briefing = worker.plugins[name]
    return briefing.session().work(task, check)
