"""A table that stays in its partitions, on which the extension runs its passes."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import Any

import dask.dataframe as dd
import pandas as pd
from numpy.typing import NDArray

from . import _graphs, _lazy_rows, _native
from ._frames import Kind
from ._graphs import Order
from ._submitted import Submitted
from ._table import Source, Table


class Partitions(Table):
    """A Dask frame, or a folder of Parquet parts that every worker can read."""

    kind = Kind.PANDAS

    def __init__(self, data: Any, submitted: Submitted) -> None:
        self._submitted = submitted
        if isinstance(data, dd.DataFrame):
            super().__init__("data", [], 0)
            # They are listed once, since Dask may cut a frame otherwise for another choice of columns.
            self._partitions: Sequence[Any] = data.to_delayed()
            self._meta = data._meta
        else:
            super().__init__(os.fspath(data), [], 0)
            self._partitions = _native.pieces(os.path.abspath(os.path.expanduser(data)))
            self._meta = None
        self.count = len(self._partitions)

    def run(
        self,
        verb: str,
        options: str,
        test: Source | None,
        target: str | None,
        lists_all: bool,
        progress: bool | Callable[[str, int, int], None],
    ) -> _native.Outcome:
        """Runs a job on it."""
        is_text = self._is_text(target)
        outcome, by_row = _native.run_on_partitions(verb, options, self, test, lists_all, is_text, progress)
        if by_row is not None:
            message, order, *rest = by_row
            described = _lazy_rows.ByRow(message, Order(*order), *rest)
            self.results = _lazy_rows.frame(described, self._partitions, self._meta, is_text)
        return outcome

    def _is_text(self, column: str | None) -> bool:
        """Whether the caller holds this column as text."""
        types = {} if self._meta is None else self._meta.dtypes
        dtype = next((dtype for name, dtype in types.items() if str(name).strip() == column), None)
        levels = dtype.categories.dtype if isinstance(dtype, pd.CategoricalDtype) else dtype
        return levels is not None and bool(pd.api.types.is_string_dtype(levels))

    def answer(self, order: tuple[Any, ...]) -> bytes | None:
        """Runs one pass."""
        return next(iter(self._submitted.compute(_graphs.merged(Order(*order), self._partitions))), None)

    def _checked(self, what: str, column: Any) -> NDArray[Any]:
        raise TypeError(f"with a table in partitions, {what} takes the name of one of its columns")
