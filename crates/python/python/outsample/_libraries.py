"""The tables of other libraries, which are read through the Arrow stream interface, and which kind the caller's is."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _frames, _table
from ._columns import are_equal, as_array, is_instance
from ._errors import DataError
from ._frames import Frame, Kind
from ._table import Data, File, Matrix, Rows, Source, Table


class Arrow(Table):
    """A PyArrow table."""

    def __init__(self, name: str, kind: Kind, data: Any, names: list[str]) -> None:
        super().__init__(name, [name.strip() for name in names], len(data))
        self.kind = kind
        self.data = data

    def source(self) -> Source:
        """A new stream of its rows."""
        return self._source(self.data.__arrow_c_stream__(None), [])

    def _first_row(self) -> list[Any]:
        return [column[0].as_py() for column in self.data.columns]

    def _cells(self, position: int, rows: Rows | None) -> Any:
        return self.data.column(position) if rows is None else self.data.column(position).take(rows)


class Polars(Arrow):
    """A Polars frame."""

    def _first_row(self) -> list[Any]:
        return list(self.data.row(0))

    def _cells(self, position: int, rows: Rows | None) -> Any:
        return self.data.to_series(position) if rows is None else self.data.to_series(position).gather(rows)


class Pandas(Arrow):
    """A pandas frame. The levels of its index count as columns, under the names that PyArrow gives them."""

    def __init__(self, name: str, frame: Any) -> None:
        columns = list(map(str, frame.columns.tolist()))
        # A level that is also a column, as after set_index(drop=False), is read once.
        repeated = [
            level
            for level in frame.index.names
            if str(level) in columns and are_equal(frame[level], frame.index.get_level_values(level))
        ]
        data = frame.reset_index(repeated, drop=True) if repeated else frame
        self.levels = [
            f"__index_level_{position}__" if level is None or str(level) in columns else str(level).strip()
            for position, level in enumerate(data.index.names)
        ]
        super().__init__(name, Kind.PANDAS, data, columns + self.levels)
        self.index = frame.index

    def source(self) -> Source:
        """See `Arrow.source`."""
        types = self.data.dtypes.tolist()
        is_numbered = _table.is_numbered(self.data.index)
        if is_numbered and all(dtype == np.float64 for dtype in types):
            # Such a frame is a matrix, and usually one block of memory.
            return self._source(_table.in_order(self.data.to_numpy(np.float64)), self.names[:-1])
        pa = _pyarrow("pandas")
        data = self.data.set_axis(self.names[: len(types)], axis="columns")
        for position, dtype in enumerate(types):
            if not isinstance(dtype, np.dtype) or dtype.kind == "O":
                data.isetitem(position, _for_arrow(data.iloc[:, position]))
        try:
            table = pa.Table.from_pandas(data, preserve_index=not is_numbered)
        except (pa.ArrowException, ValueError, TypeError, OverflowError) as error:
            cause = "; ".join(map(str, error.args))
            raise DataError(
                f"{self.name} cannot be read ({cause}); give each column its own name, and values of one type"
            ) from None
        return self._source(table.__arrow_c_stream__(), [])

    def frame(self, columns: dict[str, Any], rows: Rows | None = None) -> Frame:
        """They get those rows' index, and no column that would repeat it."""
        columns = {name: values for name, values in columns.items() if name not in self.levels}
        return _frames.build(self.kind, columns, self.index if rows is None else self.index.take(rows))

    def _first_row(self) -> list[Any]:
        return list(self.data.iloc[0].tolist())

    def _cells(self, position: int, rows: Rows | None) -> Any:
        level = position - len(self.data.columns)
        values = (self.data.iloc[:, position] if level < 0 else self.data.index.get_level_values(level)).array
        return values.copy() if rows is None else values.take(rows)


def table_of(data: Data, name: str, names: Callable[[int], list[str]] = _table.numbered) -> Table:
    """`data`, which messages will call `name`. `names` gives those of a bare array's columns, from their number."""
    if isinstance(data, np.ndarray | list | tuple):
        return _of_array(name, as_array(data), names)
    if isinstance(data, str | os.PathLike):
        return File(data)
    if is_instance(data, "pandas", "DataFrame"):
        return Pandas(name, data)
    if is_instance(data, "pandas", "Series") or is_instance(data, "polars", "Series"):
        return table_of(data.to_frame(), name)
    if is_instance(data, "polars", "DataFrame", "LazyFrame"):
        frame = data.lazy().collect()
        return Polars(name, Kind.POLARS, frame, frame.columns)
    if is_instance(data, "dask.dataframe", "DataFrame"):
        raise TypeError(f"{name} must fit in memory here, and cannot be a Dask frame; give its compute()")
    if isinstance(data, Mapping):
        return _of_columns(name, data)
    if hasattr(data, "__arrow_c_stream__"):
        kind = Kind.DUCKDB if is_instance(data, "duckdb", "DuckDBPyRelation") else Kind.PYARROW
        # A query may give its rows in another order each time, so it is run once.
        table = _pyarrow("duckdb").table(data)
        return Arrow(name, kind, table, table.column_names)
    raise TypeError(
        f"{name} cannot be a {type(data).__name__}; "
        "give a pandas, Polars, PyArrow or DuckDB table, a dense NumPy array, a dict of columns or a path"
    )


def _of_array(name: str, array: NDArray[Any], names: Callable[[int], list[str]]) -> Table:
    if array.dtype.names:
        return _of_columns(name, {field: array[field] for field in array.dtype.names})
    if array.ndim != 2:
        raise DataError(f"{name} has the shape {array.shape}; give it two axes, rows and then columns")
    columns = names(array.shape[1])
    if array.dtype.kind in "fiub":
        return Matrix(name, array, columns)
    return _of_columns(name, dict(zip(columns, array.T, strict=True)))


def _of_columns(name: str, columns: Mapping[Any, Any]) -> Table:
    table = _table.without_columns(name, np.size(next(iter(columns.values()), [])))
    for label, values in columns.items():
        table.add(f"the column `{label}`", values, str(label).strip())
    return table


def _for_arrow(cells: Any) -> Any:
    """A pandas column whose type Arrow lacks, as one that it has."""
    import pandas as pd

    if isinstance(cells.dtype, pd.SparseDtype):
        return cells.sparse.to_dense()
    if isinstance(cells.dtype, pd.CategoricalDtype) and isinstance(cells.cat.categories, pd.IntervalIndex):
        return cells.cat.rename_categories(str)
    # A mixture, such as numbers and stray words, is then read as it would be in a file.
    if cells.dtype == object and pd.api.types.infer_dtype(cells) in ("mixed", "mixed-integer", "interval"):
        return cells.map(str, na_action="ignore")
    return cells


def _pyarrow(extra: str) -> Any:
    try:
        import pyarrow
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f'this table reaches outsample through PyArrow; pip install "outsample[{extra}]"'
        ) from error
    return pyarrow
