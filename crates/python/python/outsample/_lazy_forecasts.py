"""A model's forecasts for a Dask frame, made partition by partition when they are wanted."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import delayed

from . import _graphs
from ._errors import DataError
from ._frames import Frame

DATE = "__outsample_date__"
SOURCE = "__outsample_partition__"
ROW = "__outsample_row__"

Predict = Callable[[Frame, str], Frame]
"""Forecasts a pandas frame, which may be empty, given what messages call it."""


def forecasts(frame: Any, predict: Predict, dates: tuple[str, bool] | None) -> Frame:
    """A lazy frame. A model that needs whole `dates` has their column, and whether a day's times are one date."""
    meta = predict(frame._meta, "data")
    if dates is None:
        return frame.map_partitions(_of_partition, predict, meta=meta)

    partitions = frame.to_delayed()
    marked = [delayed(_marked)(rows, index, *dates) for index, rows in enumerate(partitions)]
    empty = _marked(frame._meta, 0, *dates)
    by_date = dd.from_delayed(marked, meta=empty, verify_meta=False).shuffle(DATE).to_delayed()
    results = [delayed(_of_dates)(rows, predict) for rows in by_date]
    returned = _graphs.routed(results, _of_dates(empty, predict), SOURCE, range(len(partitions)))
    aligned = [delayed(_in_order)(own, rows) for own, rows in zip(returned, partitions, strict=True)]
    return dd.from_delayed(aligned, meta=meta, verify_meta=False)


def _of_partition(rows: Frame, predict: Predict, partition_info: Any = None) -> Frame:
    return predict(rows, f"partition {partition_info['number']} of data")


def _marked(rows: Frame, index: int, column: str, counts_days: bool) -> Frame:
    """The rows with a number for their date, and with their place."""
    if column in rows.columns:
        dates = pd.Index(rows[column])
    elif rows.index.name == column or isinstance(rows.index, pd.DatetimeIndex):
        dates = rows.index
    else:
        raise DataError(f"data has no column `{column}`, and this model transforms each date's rows together")
    hashes = pd.util.hash_pandas_object(pd.to_datetime(dates).normalize() if counts_days else dates)
    marks = {DATE: hashes.to_numpy().view(np.int64), SOURCE: np.int64(index), ROW: np.arange(len(rows))}
    return rows.assign(**marks)


def _of_dates(rows: Frame, predict: Predict) -> Frame:
    rows = rows.sort_values([SOURCE, ROW])
    results = predict(rows, "some whole dates of data").reset_index(drop=True)
    return results.assign(**{mark: rows[mark].to_numpy() for mark in (SOURCE, ROW)})


def _in_order(results: Frame, rows: Frame) -> Frame:
    return results.sort_values(ROW).drop(columns=ROW).set_axis(rows.index)
