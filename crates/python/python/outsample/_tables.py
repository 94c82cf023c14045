"""The caller's table, whatever library holds it: how it reaches the extension, and how results are lined up with it."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _frames
from ._errors import DataError, OptionError
from ._frames import Frame, Kind

Data: TypeAlias = Any
"""A pandas, Polars, PyArrow or DuckDB table or any other Arrow stream; a NumPy array; a dict of columns; or a path."""

Column: TypeAlias = Any
"""A column's name, or its values: one for each row."""

Rows: TypeAlias = NDArray[np.int64]
Values: TypeAlias = NDArray[Any] | list[str | None]

_WIDEST_TYPES = {"f": "float64", "i": "int64", "b": "bool", "M": "datetime64[us]", "m": "timedelta64[us]"}


class Source(NamedTuple):
    """What the extension reads."""

    name: str
    body: object
    """A path, the capsule of an Arrow stream, or a float64 matrix."""
    names: list[str]
    """Those of the matrix's columns."""
    columns: list[tuple[str, Values]]
    """Further columns."""


def is_instance(value: object, module: str, *classes: str) -> bool:
    """Whether a value is of one of a library's classes. The library is not imported for the question."""
    library = sys.modules.get(module)
    return library is not None and isinstance(value, tuple(getattr(library, name) for name in classes))


class Table:
    """Some rows. `beside` holds the columns that were given apart from them, such as a target's values."""

    kind = Kind.NUMPY

    def __init__(self, name: str, names: list[str], length: int) -> None:
        self.name = name
        self.names = names
        self.length = length
        self.beside: dict[str, NDArray[Any]] = {}

    def source(self) -> Source:
        """It as the extension reads it."""
        raise NotImplementedError

    def take(self, column: str, rows: Rows | None) -> Any:
        """A column's cells in some rows, or in all, as a column of the caller's own library."""
        values = self.beside[column]
        return values if rows is None else values[rows]

    def frame(self, columns: dict[str, Any], rows: Rows | None = None) -> Frame:
        """Results for some of its rows, or for all."""
        return _frames.build(self.kind, columns)

    def add(self, keyword: str, values: Any, name: str) -> str:
        """Sets a keyword's values beside the table, and gives their column's name, which is like `name`."""
        array = as_array(values)
        if array.shape != (self.length,):
            raise OptionError(
                f"{keyword}= has the shape {array.shape}, and {self.name} has {self.length} rows; "
                "give a column's name, or one value for each row"
            )
        taken = {known.casefold() for known in [*self.names, *self.beside]}
        while name.casefold() in taken:
            name += "_"
        self.beside[name] = array
        return name

    def name_for(self, keyword: str, column: Column) -> str:
        """The name of the column that a keyword means, whether it was given by its name or by its values."""
        if isinstance(column, str | int | float | np.generic):
            return str(column)
        label = getattr(column, "name", None)
        name = keyword if label is None or label == "" else str(label)
        if label is None or name not in self.names:
            return self.add(keyword, column, name)
        if _are_equal(as_array(column), as_array(self.take(name, None))):
            return name
        if keyword == "target":
            raise OptionError(
                f"target= is named `{name}` but differs from that column of {self.name}, which could give it away; "
                f"put the target in the table, or rename it if `{name}` is a fair predictor"
            )
        return self.add(keyword, column, keyword)

    def _columns_beside(self) -> list[tuple[str, Values]]:
        return [(name, _readable(values)) for name, values in self.beside.items()]


class File(Table):
    """A file, whose cells only the extension sees."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        super().__init__(os.fspath(path), [], 0)

    def source(self) -> Source:
        """Its path."""
        return Source(self.name, os.path.expanduser(self.name), [], [])

    def add(self, keyword: str, values: Any, name: str) -> str:
        """A file's rows cannot be given further columns."""
        raise TypeError(f"with a file, {keyword}= takes the name of one of its columns")


class Matrix(Table):
    """A NumPy matrix of numbers. If it is float64, the extension reads it where it lies."""

    def __init__(self, name: str, matrix: NDArray[Any], names: list[str]) -> None:
        super().__init__(name, names, len(matrix))
        self.matrix = _in_order(matrix)

    def source(self) -> Source:
        """The matrix itself."""
        return Source(self.name, self.matrix, self.names, self._columns_beside())

    def take(self, column: str, rows: Rows | None) -> Any:
        """See `Table.take`."""
        if column in self.beside:
            return super().take(column, rows)
        return self.matrix[slice(None) if rows is None else rows, self.names.index(column)]


class Stream(Table):
    """A PyArrow table. Its subclasses, too, are read through the Arrow stream interface."""

    def __init__(self, name: str, kind: Kind, data: Any, names: list[str]) -> None:
        super().__init__(name, [name.strip() for name in names], len(data))
        self.kind = kind
        self.data = data

    def source(self) -> Source:
        """A new stream of its rows."""
        return Source(self.name, self.data.__arrow_c_stream__(), [], self._columns_beside())

    def take(self, column: str, rows: Rows | None) -> Any:
        """See `Table.take`."""
        if column in self.beside:
            return super().take(column, rows)
        values = self._column(self.names.index(column))
        return values if rows is None else self._gather(values, rows)

    def _column(self, position: int) -> Any:
        return self.data.column(position)

    def _gather(self, values: Any, rows: Rows) -> Any:
        return values.take(rows)


class Polars(Stream):
    """A Polars frame."""

    def __init__(self, name: str, data: Any) -> None:
        super().__init__(name, Kind.POLARS, data.clone(), data.columns)

    def _column(self, position: int) -> Any:
        return self.data.to_series(position)

    def _gather(self, values: Any, rows: Rows) -> Any:
        return values.gather(rows)


class Pandas(Stream):
    """A pandas frame. The levels of its index count as columns, under the names that PyArrow gives them."""

    def __init__(self, name: str, data: Any) -> None:
        columns = list(map(str, data.columns.tolist()))
        self.levels = [
            f"__index_level_{position}__" if level is None or str(level) in columns else str(level).strip()
            for position, level in enumerate(data.index.names)
        ]
        # The shallow copy keeps the rows and their index as they are, whatever the caller then does to the frame.
        super().__init__(name, Kind.PANDAS, data.copy(deep=False), columns + self.levels)

    def source(self) -> Source:
        """See `Stream.source`."""
        data = self.data
        # Plain row numbers say nothing, in whatever order they have been left.
        is_numbered = data.index.names == [None] and data.index.dtype.kind in "iu"
        types = data.dtypes.tolist()
        if is_numbered and all(dtype == np.float64 for dtype in types):
            # Such a frame is a matrix, and usually one block of memory.
            return Source(self.name, _in_order(data.to_numpy(np.float64)), self.names[:-1], self._columns_beside())
        pa = _pyarrow("pandas")
        data = data.set_axis(list(map(str, data.columns)), axis="columns")
        for position in (position for position, dtype in enumerate(types) if dtype == np.object_):
            # Arrow has no type for a mixture, such as numbers and stray words. As text it is read as in a file.
            cells = data.iloc[:, position]
            if sys.modules["pandas"].api.types.infer_dtype(cells) in ("mixed", "mixed-integer", "unknown-array"):
                data.isetitem(position, cells.map(str, na_action="ignore"))
        try:
            table = pa.Table.from_pandas(data, preserve_index=not is_numbered)
        except (pa.ArrowException, ValueError, TypeError, OverflowError) as error:
            cause = "; ".join(map(str, error.args))
            raise DataError(
                f"{self.name} cannot be read ({cause}); give each column its own name, and values of one type"
            ) from None
        return Source(self.name, table.__arrow_c_stream__(), [], self._columns_beside())

    def add(self, keyword: str, values: Any, name: str) -> str:
        """See `Table.add`."""
        if is_instance(values, "pandas", "Series") and not values.index.equals(self.data.index):
            raise OptionError(
                f"{keyword}= has another index than {self.name}; reindex it, or give its to_numpy() to go by position"
            )
        return super().add(keyword, values, name)

    def frame(self, columns: dict[str, Any], rows: Rows | None = None) -> Frame:
        """They get those rows' index, and no column that would repeat it."""
        index = self.data.index if rows is None else self.data.index.take(rows)
        columns = {name: values for name, values in columns.items() if name not in self.levels}
        return _frames.build(self.kind, columns, index)

    def _column(self, position: int) -> Any:
        width = len(self.data.columns)
        values = self.data.iloc[:, position] if position < width else self.data.index.get_level_values(position - width)
        return values.array


def table_of(data: Data, name: str, names: Callable[[int], list[str]] | None = None) -> Table:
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
        return Polars(name, data.lazy().collect())
    if isinstance(data, Mapping):
        return _of_columns(name, data)
    if hasattr(data, "__arrow_c_stream__"):
        kind = Kind.DUCKDB if is_instance(data, "duckdb", "DuckDBPyRelation") else Kind.PYARROW
        # A query may give its rows in another order each time, so it is run once.
        table = _pyarrow("duckdb").table(data)
        return Stream(name, kind, table, table.column_names)
    raise TypeError(
        f"{name} cannot be a {type(data).__name__}; "
        "give a pandas, Polars, PyArrow or DuckDB table, a dense NumPy array, a dict of columns or a path"
    )


def numbered(width: int) -> list[str]:
    """The names of a bare array's columns."""
    return [f"x{position}" for position in range(width)]


def as_array(values: Any) -> NDArray[Any]:
    """The values in NumPy. Masked numbers are NaN, and pandas' periods and zoned times are plain dates."""
    if isinstance(values, np.ma.MaskedArray):
        filled: NDArray[Any] = np.ma.filled(values.astype(float), np.nan)
        return filled
    if not isinstance(values, np.ndarray) and is_instance(getattr(values, "dtype", None), "pandas", "PeriodDtype"):
        return np.asarray(sys.modules["pandas"].PeriodIndex(values).to_timestamp())
    if not isinstance(values, np.ndarray) and getattr(getattr(values, "dtype", None), "tz", None):
        return np.asarray(sys.modules["pandas"].DatetimeIndex(values).tz_localize(None))
    return np.asarray(values)


def _in_order(matrix: NDArray[Any]) -> NDArray[np.float64]:
    """The matrix itself if it is float64 and its rows or its columns are contiguous, and otherwise such a copy."""
    is_contiguous = matrix.itemsize in matrix.strides and min(matrix.strides) > 0
    is_ready = matrix.dtype == np.float64 and matrix.flags.aligned and is_contiguous
    return matrix if is_ready else np.array(matrix, np.float64, order="F")


def _of_array(name: str, array: NDArray[Any], names: Callable[[int], list[str]] | None) -> Table:
    if array.dtype.names:
        return _of_columns(name, {field: array[field] for field in array.dtype.names})
    if array.ndim != 2:
        raise DataError(f"{name} has the shape {array.shape}; give it two axes, rows and then columns")
    columns = (names or numbered)(array.shape[1])
    if array.dtype.kind in "fiub":
        return Matrix(name, array, columns)
    return _of_columns(name, dict(zip(columns, array.T, strict=True)))


def _of_columns(name: str, columns: Mapping[Any, Any]) -> Table:
    table = Matrix(name, np.empty((np.size(next(iter(columns.values()), [])), 0)), [])
    for label, values in columns.items():
        array = as_array(values)
        if array.shape != (table.length,):
            raise DataError(f"`{label}` has the shape {array.shape}; give each column of {name} one value for each row")
        table.beside[str(label).strip()] = array
    return table


def _readable(array: NDArray[Any]) -> Values:
    """A column in one of the few types that the extension takes."""
    kind = array.dtype.kind
    if kind == "u" and array.max(initial=0) <= np.iinfo(np.int64).max:
        kind = "i"
    if kind in _WIDEST_TYPES:
        return np.require(array, _WIDEST_TYPES[kind], "A")
    if kind == "c":
        raise TypeError("complex numbers cannot be modelled; give their real and imaginary parts as two columns")
    cells = array.astype(str).tolist() if kind == "S" else array.tolist()
    if kind == "O" and all(isinstance(cell, int | float | np.number) or _is_missing(cell) for cell in cells):
        return np.array([np.nan if _is_missing(cell) else cell for cell in cells], np.float64)
    return [None if _is_missing(cell) else str(cell) for cell in cells]


def _is_missing(cell: object) -> bool:
    return not isinstance(cell, str) and str(cell) in ("None", "nan", "NaT", "<NA>")


def _are_equal(first: NDArray[Any], second: NDArray[Any]) -> bool:
    left = _readable(first)
    right = _readable(second)
    if isinstance(left, list) or isinstance(right, list):
        return list(left) == list(right)
    return np.array_equal(left, right, equal_nan=True)


def _pyarrow(extra: str) -> Any:
    try:
        import pyarrow
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f'this table reaches outsample through PyArrow; pip install "outsample[{extra}]"'
        ) from error
    return pyarrow
