"""A backtest's forecasts, or the scores on components, as a lazy frame whose partitions line up with the table's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import delayed

from . import _frames, _graphs, _native
from ._frames import Frame
from ._graphs import Order
from ._libraries import Pandas
from ._table import Rows

POSITION = "__outsample_position__"
"""A row's place among the table's usable ones."""

MICROSECONDS_A_DAY = 86_400_000_000


class ByRow(NamedTuple):
    """Such a table, as the extension describes it."""

    message: bytes
    order: Order
    starts: list[int]
    """The position at which each of the order's partitions starts."""
    dates: list[str]
    copies: list[tuple[str, str]]
    """The heading of each column that repeats one of the table's, and that one's name."""


def frame(by_row: ByRow, partitions: Sequence[Any], meta: Frame, is_text: bool) -> Frame:
    """`meta` is that of the table, unless it is a folder."""
    message = delayed(by_row.message)
    answers = _graphs.unmerged(by_row.order, partitions)
    results = [delayed(_results)(message, answer, by_row.dates, is_text) for answer in answers]
    empty = _results(by_row.message, None, by_row.dates, is_text)
    if by_row.order.shards is None:
        results = [own.set_index(POSITION) for own in results]
    else:
        results = _graphs.routed(results, empty, POSITION, by_row.starts)
    aligned = [
        delayed(_aligned)(message, index, partitions[index], own, start, by_row.dates, by_row.copies)
        for index, own, start in zip(by_row.order.partitions, results, by_row.starts, strict=True)
    ]
    empty = empty.set_index(POSITION).rename_axis(None)
    if meta is not None:
        empty = _like(meta, np.empty(0, np.int64), empty, by_row.dates, by_row.copies)
    return dd.from_delayed(aligned, meta=empty, verify_meta=False)


def _results(by_row: bytes, answer: bytes | None, dates: list[str], is_text: bool) -> Frame:
    outputs, positions = _native.by_row(by_row, answer)
    columns: dict[str, Any] = {POSITION: positions}
    for heading, values, labels in outputs:
        if heading in dates:
            columns[heading] = np.round(values * MICROSECONDS_A_DAY).astype(np.int64).view("datetime64[us]")
        else:
            columns[heading] = _frames.nullable(values, labels, is_text)
    return pd.DataFrame(columns)


def _aligned(
    by_row: bytes,
    index: int,
    partition: Any,
    results: Frame,
    start: int,
    dates: list[str],
    copies: list[tuple[str, str]],
) -> Frame:
    results = results.sort_index()
    usable, earlier = _native.places(by_row, index, _graphs.readable(index, partition, None))
    rows = usable[results.index.to_numpy() - start]
    if isinstance(partition, bytes):
        return results.set_axis(earlier + rows)
    return _like(partition, rows, results, dates, copies)


def _like(partition: Frame, rows: Rows, results: Frame, dates: list[str], copies: list[tuple[str, str]]) -> Frame:
    """The results with these rows' index, and their own cells wherever a column repeats those."""
    table = Pandas("data", partition)
    columns = {heading: values.array for heading, values in results.items()}
    columns |= {heading: table.take(name, rows) for heading, name in copies}
    zone = getattr(columns[dates[0]], "tz", None) if dates else None
    for heading in dates[1:] if zone else []:
        columns[heading] = columns[heading].tz_localize(zone, ambiguous=np.True_, nonexistent="shift_forward")
    return table.frame(columns, rows)
