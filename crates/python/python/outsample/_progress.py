"""Where a long job shows its progress: in a notebook's cell, or else on a terminal."""

from __future__ import annotations

import html
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def shown(is_wanted: bool) -> Iterator[bool | Callable[[str, int, int], None]]:
    """The extension's `progress` argument. The extension draws a terminal's bar itself."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if not is_wanted or not hasattr(shell, "kernel"):
        yield is_wanted
        return
    bar = _NotebookBar()
    try:
        yield bar.show
    finally:
        bar.clear()


class _NotebookBar:
    def __init__(self) -> None:
        self._display: Any = None
        self._markup = ""

    def show(self, stage: str, done: int, total: int) -> None:
        percent = 100 * done // max(total, 1)
        self._draw(f'<progress value="{percent}" max="100"></progress> {percent}%: {html.escape(stage)}')

    def clear(self) -> None:
        self._draw("")

    def _draw(self, markup: str) -> None:
        from IPython.display import display

        if markup == self._markup:
            return
        self._markup = markup
        if self._display is None:
            self._display = display({"text/html": markup}, raw=True, display_id=True)
        else:
            self._display.update({"text/html": markup}, raw=True)
