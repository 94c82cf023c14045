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
    meta = predict(frame._meta, "data")
    if dates is not None:
        if dates[0] not in [*frame.columns, frame.index.name] and not isinstance(frame._meta.index, pd.DatetimeIndex):
            raise DataError(f"data has no column `{dates[0]}`, and this model transforms each date's rows together")
        frame = frame.map_partitions(_with_date, *dates, meta=frame._meta.assign(**{DATE: 0}))
        frame = frame.shuffle(DATE).drop(columns=DATE)
    return frame.map_partitions(_forecast, predict, meta=meta, enforce_metadata=False)


def _with_date(rows: Frame, column: str, counts_days: bool) -> Frame:
    is_column = column in rows.columns
    dates = pd.Index(rows[column]) if is_column else rows.index
    if counts_days:
        dates = pd.to_datetime(dates).normalize()
    return rows.assign(**{DATE: pd.util.hash_pandas_object(dates).to_numpy().view("int64")})


def _forecast(rows: Frame, predict: Predict, partition_info: Any = None) -> Frame:
    return predict(rows, f"partition {partition_info['number']} of data")
