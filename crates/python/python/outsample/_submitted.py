"""All that one job has given a Dask cluster to do, none of which may outlive the job."""

from __future__ import annotations

import threading
from concurrent.futures import CancelledError
from typing import Any

import dask
import distributed


class Submitted:
    """Computes graphs for any of a job's threads, and cancels what is left when the job ends or is interrupted."""

    def __init__(self, client: Any) -> None:
        if client is not None and not isinstance(client, distributed.Client):
            raise TypeError(f"client= takes a dask.distributed Client, and not a {type(client).__name__}")
        self.client = client or _usual_client()
        self._lock = threading.Lock()
        self._running: set[Any] = set()
        self._is_closed = False

    def compute(self, graphs: list[Any]) -> list[Any]:
        """Their values."""
        if self.client is None:
            return list(dask.compute(*graphs, callbacks=[(None, None, self._check, None, None)]))
        with self._lock:
            self._check()
            futures = self.client.compute(graphs)
            self._running.update(futures)
        values: list[Any] = self.client.gather(futures)
        with self._lock:
            self._running.difference_update(futures)
        return values

    def _check(self, *_: object) -> None:
        if self._is_closed:
            raise CancelledError

    def __enter__(self) -> Submitted:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._is_closed = True
            left = list(self._running)
            self._running.clear()
        if left:
            self.client.cancel(left)


def _usual_client() -> Any:
    """The one that Dask itself would use. Without any, Dask runs on this machine's threads."""
    try:
        return distributed.default_client()
    except ValueError:
        return None
