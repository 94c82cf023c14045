"""A table that stays in its partitions. Each pass over it is a Dask graph that maps them and merges in a tree."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
from dask.delayed import delayed
from numpy.typing import NDArray

from . import _frames, _native
from ._frames import Frame, Kind
from ._libraries import Pandas
from ._submitted import Submitted
from ._table import Source, Table

Order: TypeAlias = tuple[bytes, list[int], list[str] | None, int | None]
"""The extension's message, with the partitions that it is for, its only columns and its number of shards."""

Parcel: TypeAlias = tuple[int, bool, bytes]

FAN_IN = 8
"""A merge holds this many answers at once."""

MICROSECONDS_A_DAY = 86_400_000_000


class Partitions(Table):
    """A Dask frame, or a folder of Parquet parts that every worker can read."""

    kind = Kind.PANDAS

    def __init__(self, data: Any, submitted: Submitted) -> None:
        self._submitted = submitted
        if isinstance(data, dd.DataFrame):
            super().__init__("data", [], 0)
            # They are listed once, since Dask may cut a frame otherwise for another choice of columns.
            self._partitions: Sequence[Any] = data.to_delayed()
            self._types = {str(name).strip(): dtype for name, dtype in data.dtypes.items()}
        else:
            super().__init__(os.fspath(data), [], 0)
            self._partitions = _native.pieces(os.path.abspath(os.path.expanduser(data)))
            self._types = {}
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
            self.results = self._lazy_rows(*by_row, is_text)
        return outcome

    def _is_text(self, column: str | None) -> bool:
        """Whether the caller holds this column as text."""
        dtype = self._types.get(column or "")
        levels = dtype.categories.dtype if isinstance(dtype, pd.CategoricalDtype) else dtype
        return levels is not None and bool(pd.api.types.is_string_dtype(levels))

    def answer(self, order: Order) -> bytes | None:
        """Runs one pass."""
        message = delayed(order[0])
        answers = self._answers(message, order)
        while len(answers) > 1:
            answers = [delayed(_merge)(message, *answers[at : at + FAN_IN]) for at in range(0, len(answers), FAN_IN)]
        merged: bytes | None = self._submitted.compute(answers)[0] if answers else None
        return merged

    def _lazy_rows(self, by_row: bytes, order: Order, dates: list[str], is_text: bool) -> Frame:
        """A table of results that has a row for each of some of its own."""
        contents = delayed(by_row)
        answers = self._answers(delayed(order[0]), order)
        frames = [delayed(_rows)(contents, answer, dates, is_text) for answer in answers]
        return dd.from_delayed(frames, meta=_rows(by_row, None, dates, is_text), verify_meta=False)

    def _answers(self, message: Any, order: Order) -> list[Any]:
        """One for each partition or, if the rows must be regrouped, for each shard."""
        _, indices, columns, shards = order
        names = delayed(columns, traverse=False)

        def mapped(function: Any) -> list[Any]:
            return [delayed(function)(message, index, self._partitions[index], names) for index in indices]

        if shards is None:
            return mapped(_answer)
        parcels = mapped(_parcels)
        if shards == 1:
            return [delayed(_finish)(message, *parcels)]
        frame = dd.from_delayed(parcels, meta=_as_frame(0, []), verify_meta=False)
        regrouped = frame.set_index("shard", divisions=[*range(shards), shards])
        return [delayed(_finish)(message, shard) for shard in regrouped.to_delayed()]

    def _checked(self, what: str, column: Any) -> NDArray[Any]:
        raise TypeError(f"with a table in partitions, {what} takes the name of one of its columns")


def _map(order: bytes, index: int, partition: Any, columns: list[str] | None) -> list[Parcel]:
    if isinstance(partition, bytes):
        return _native.map_partition(order, index, partition)
    if columns is not None:
        wanted = set(columns)
        partition = partition.loc[:, [str(name).strip() in wanted for name in partition.columns]]
    return _native.map_partition(order, index, Pandas(f"partition {index} of data", partition).source())


def _answer(order: bytes, index: int, partition: Any, columns: list[str] | None) -> bytes | None:
    parcels = _map(order, index, partition, columns)
    return parcels[0][2] if parcels else None


def _parcels(order: bytes, index: int, partition: Any, columns: list[str] | None) -> Frame:
    return _as_frame(index, _map(order, index, partition, columns))


def _as_frame(source: int, parcels: list[Parcel]) -> Frame:
    """As rows, parcels can go through Dask's own shuffle."""
    return pd.DataFrame(
        {
            "shard": np.array([shard for shard, _, _ in parcels], np.int64),
            "source": np.full(len(parcels), source, np.int64),
            "is_answer": np.array([is_answer for _, is_answer, _ in parcels], bool),
            "message": pd.array([message for _, _, message in parcels], pd.ArrowDtype(pa.large_binary())),
        }
    )


def _finish(order: bytes, *frames: Frame) -> bytes | None:
    parcels = pd.concat(frames).sort_values("source")
    pairs = zip(parcels["is_answer"].tolist(), parcels["message"].tolist(), strict=True)
    return _native.finish(order, list(pairs))


def _merge(order: bytes, *answers: bytes | None) -> bytes | None:
    return _native.merge(order, [answer for answer in answers if answer is not None])


def _rows(by_row: bytes, answer: bytes | None, dates: list[str], is_text: bool) -> Frame:
    outputs, positions = _native.by_row(by_row, answer)
    columns = {}
    for heading, values, labels in outputs:
        if heading in dates:
            columns[heading] = np.round(values * MICROSECONDS_A_DAY).astype(np.int64).view("datetime64[us]")
        else:
            columns[heading] = _frames.labelled(values, labels, is_text)
    return pd.DataFrame(columns, index=positions)
