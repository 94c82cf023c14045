"""A model's forecasts for a Dask frame, made partition by partition when they are wanted."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import pandas as pd

from ._errors import DataError
from ._frames import Frame

DATE = "__outsample_date__"

Predict = Callable[[Frame, str], Frame]
"""Forecasts a pandas frame, given what messages call it."""


def forecasts(frame: Any, predict: Predict, dates: tuple[str, bool] | None) -> Frame:
    """A lazy frame. A model that needs whole `dates` has their column, and whether a day's times are one date."""
    heads = ((index, frame.partitions[index].head(2, npartitions=-1)) for index in range(frame.npartitions))
    index, head = next(((index, head) for index, head in heads if len(head)), (0, frame._meta))
    if not len(head):
        raise DataError("data has no rows; give it some")
    # This also shows a missing column now, and not when the forecasts are computed.
    meta = predict(head, f"partition {index} of data").iloc[:0]
    if dates is not None:
        frame = frame.map_partitions(_with_date, *dates, meta=frame._meta.assign(**{DATE: 0}))
        frame = frame.shuffle(DATE).drop(columns=DATE)
    return frame.map_partitions(_forecast, predict, meta, meta=meta, enforce_metadata=False)


def _with_date(rows: Frame, column: str, counts_days: bool) -> Frame:
    is_column = column in rows.columns
    dates = pd.Index(rows[column]) if is_column else rows.index
    if counts_days:
        dates = pd.to_datetime(dates).normalize()
    return rows.assign(**{DATE: pd.util.hash_pandas_object(dates).to_numpy().view("int64")})


def _forecast(rows: Frame, predict: Predict, empty: Frame, partition_info: Any = None) -> Frame:
    return predict(rows, f"partition {partition_info['number']} of data") if len(rows) else empty
