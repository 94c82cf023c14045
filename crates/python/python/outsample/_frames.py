"""Columns of results as a frame of the caller's kind."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray


class Kind(Enum):
    """The library whose frames the caller uses."""

    NUMPY = "numpy"
    PANDAS = "pandas"
    POLARS = "polars"
    PYARROW = "pyarrow"
    DUCKDB = "duckdb"


Frame: TypeAlias = Any
"""A pandas, Polars, PyArrow or DuckDB table, or a NumPy structured array."""


def build(kind: Kind, columns: Mapping[str, Any], index: Any = None) -> Frame:
    """A frame that can be pickled, and is then ready to `present`. Columns are NumPy's or the frame's own."""
    if kind is Kind.PANDAS:
        import pandas as pd

        return pd.DataFrame(columns, index=index, copy=False)
    if kind is Kind.POLARS:
        import polars as pl

        def series(values: Any) -> Any:
            return values.tolist() if isinstance(values, np.ndarray) and values.dtype == object else values

        return pl.DataFrame({name: series(values) for name, values in columns.items()}, nan_to_null=True)
    if kind is not Kind.NUMPY:
        import pyarrow as pa

        def array(values: Any) -> Any:
            return pa.array(values, from_pandas=True) if isinstance(values, np.ndarray) else values

        return pa.table({name: array(values) for name, values in columns.items()})
    rows = len(next(iter(columns.values()), []))
    records = np.empty(rows, [(name, values.dtype) for name, values in columns.items()])
    for name, values in columns.items():
        records[name] = values
    return records


def present(kind: Kind, frame: Frame) -> Frame:
    """A DuckDB relation belongs to a connection, and so is made only when it is handed over."""
    if kind is not Kind.DUCKDB:
        return frame
    import duckdb

    return duckdb.from_arrow(frame)


def of_records(kind: Kind, records: Sequence[Mapping[str, Any]], empty: Iterable[str]) -> Frame:
    """A row for each JSON object, with nested objects spread out and lists left out. `empty` heads a frame of none."""
    rows = [dict(_spread(record, "")) for record in records]
    names = dict.fromkeys([name for row in rows for name in row] or empty)
    columns = {name: _array([row.get(name) for row in rows]) for name in names}
    return present(kind, build(kind, columns))


def _spread(record: Mapping[str, Any], prefix: str) -> Iterable[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _spread(value, f"{prefix}{name}_")
        elif value is not None and not isinstance(value, list):
            yield prefix + name, value


def _array(values: list[Any]) -> NDArray[Any]:
    types = set(map(type, values))
    if types in ({int}, {bool}):
        return np.array(values)
    return np.array(values, float if types <= {int, float, type(None)} else object)


def labelled(values: NDArray[np.float64], labels: list[str], is_text: bool) -> NDArray[Any]:
    """The label that each value indexes, or the values themselves if there are no labels. NaN gives None."""
    if not labels:
        return values
    typed = np.array(labels, object) if is_text else _as_spelled(labels)
    is_missing = np.isnan(values)
    if is_missing.any():
        typed = np.append(typed.astype(object), np.array([None]))
        values = np.where(is_missing, len(labels), values)
    column: NDArray[Any] = typed[values.astype(np.intp)]
    return column


def nullable(values: NDArray[np.float64], labels: list[str], is_text: bool) -> Any:
    """As `labelled`, in a pandas type that the labels alone decide, so that every partition has the same."""
    import pandas as pd

    if not labels:
        return values
    typed = pd.array(labelled(np.arange(len(labels), dtype=np.float64), labels, is_text))
    return typed.take(np.nan_to_num(values, nan=-1).astype(np.intp), allow_fill=True)


def _as_spelled(labels: list[str]) -> NDArray[Any]:
    """A model keeps its classes as text. Those that spell numbers or truth values are given as such."""
    if set(labels) <= {"false", "true"}:
        return np.array([label == "true" for label in labels])
    try:
        numbers = [float(label) if "." in label else int(label) for label in labels]
    except ValueError:
        return np.array(labels, object)
    return np.array(numbers) if list(map(str, numbers)) == labels else np.array(labels, object)
