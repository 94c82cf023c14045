"""The Dask graph of one pass over a table's partitions: a map, any shuffle, and a tree of merges."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
from dask.delayed import delayed

from . import _native
from ._frames import Frame
from ._libraries import Pandas
from ._table import Source

FAN_IN = 8
"""A merge holds this many answers at once."""


class Order(NamedTuple):
    """One pass, as the extension describes it."""

    message: bytes
    partitions: list[int]
    columns: list[str] | None
    """The only ones that it reads, unless it reads them all."""
    shards: int | None
    """How many it regroups the rows into, if it does."""


def merged(order: Order, partitions: Sequence[Any]) -> list[Any]:
    """The one answer for all the partitions, unless there are none."""
    message = delayed(order.message)
    level = _answers(message, order, partitions)
    while len(level) > 1:
        level = [delayed(_merge)(message, *level[at : at + FAN_IN]) for at in range(0, len(level), FAN_IN)]
    return level


def unmerged(order: Order, partitions: Sequence[Any]) -> list[Any]:
    """An answer for each of the order's partitions, or for each of its shards."""
    return _answers(delayed(order.message), order, partitions)


def routed(frames: list[Any], meta: Frame, key: str, starts: Sequence[int]) -> list[Any]:
    """By Dask's shuffle, a frame for each start: the rows whose `key` is from there to the next, indexed by it."""
    if len(starts) == 1:
        return [delayed(pd.concat)(frames).set_index(key)]
    frame = dd.from_delayed(frames, meta=meta, verify_meta=False)
    return list(frame.set_index(key, divisions=[*starts, np.iinfo(np.int64).max]).to_delayed())


def readable(index: int, partition: Any, columns: list[str] | None) -> bytes | Source:
    """A partition as the extension takes it. A piece of a file already is."""
    if isinstance(partition, bytes):
        return partition
    if columns is not None:
        wanted = set(columns)
        partition = partition.loc[:, [str(name).strip() in wanted for name in partition.columns]]
    return Pandas(f"partition {index} of data", partition).source()


def _answers(message: Any, order: Order, partitions: Sequence[Any]) -> list[Any]:
    columns = delayed(order.columns, traverse=False)
    step = delayed(_answer if order.shards is None else _parcels)
    mapped = [step(message, index, partitions[index], columns) for index in order.partitions]
    if order.shards is None:
        return mapped
    return [
        delayed(_finish)(message, shard) for shard in routed(mapped, _as_frame(0, []), "shard", range(order.shards))
    ]


def _answer(order: bytes, index: int, partition: Any, columns: list[str] | None) -> bytes | None:
    parcels = _native.map_partition(order, index, readable(index, partition, columns))
    return next((message for _, _, message in parcels), None)


def _parcels(order: bytes, index: int, partition: Any, columns: list[str] | None) -> Frame:
    return _as_frame(index, _native.map_partition(order, index, readable(index, partition, columns)))


def _as_frame(source: int, parcels: list[tuple[int, bool, bytes]]) -> Frame:
    return pd.DataFrame(
        {
            "shard": np.array([shard for shard, _, _ in parcels], np.int64),
            "source": np.full(len(parcels), source, np.int64),
            "is_answer": np.array([is_answer for _, is_answer, _ in parcels], bool),
            "message": pd.array([message for _, _, message in parcels], pd.ArrowDtype(pa.large_binary())),
        }
    )


def _finish(order: bytes, shard: Frame) -> bytes | None:
    parcels = shard.sort_values("source")
    return _native.finish(order, list(zip(parcels["is_answer"].tolist(), parcels["message"].tolist(), strict=True)))


def _merge(order: bytes, *answers: bytes | None) -> bytes | None:
    return _native.merge(order, [answer for answer in answers if answer is not None])
