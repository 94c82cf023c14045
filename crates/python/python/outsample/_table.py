"""The caller's table: how it reaches the extension, and how results are lined up with it."""

from __future__ import annotations

import os
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _frames
from ._columns import Values, are_equal, as_array, is_instance, is_missing, readable
from ._errors import OptionError
from ._frames import Frame, Kind

Data: TypeAlias = Any
"""A pandas, Polars, PyArrow or DuckDB table or any other Arrow stream; a NumPy array; a dict of columns; or a path."""

Column: TypeAlias = Any
"""A column's name, or its values: one for each row."""

Rows: TypeAlias = NDArray[np.int64]


class Source(NamedTuple):
    """What the extension reads."""

    name: str
    body: object
    """A path, the capsule of an Arrow stream, or a float64 matrix."""
    names: list[str]
    """Those of the matrix's columns."""
    columns: list[tuple[str, Values, bool]]
    """Further columns, each with whether it is a key, which may order the rows and is no predictor."""


class Table:
    """Some rows, and the columns that were given beside them, such as a target's values."""

    kind = Kind.NUMPY

    def __init__(self, name: str, names: list[str], length: int) -> None:
        self.name = name
        self.names = names
        self.length = length
        self.beside: dict[str, NDArray[Any]] = {}
        self.keys: set[str] = set()
        self.index: Any = None
        """The pandas index that any Series beside it must have."""
        self.results: Frame = None
        """The lazy frame of a job's forecasts or scores, if the rows stay in partitions."""

    def source(self) -> Source:
        """It as the extension reads it."""
        raise NotImplementedError

    def has(self, column: str) -> bool:
        """Whether it has a column of this name."""
        return column in self.beside or column in self.names

    def take(self, column: str, rows: Rows | None = None) -> Any:
        """A column's cells in some rows, or in all, as a column of the caller's own library."""
        if column not in self.beside:
            return self._cells(self.names.index(column), rows)
        return self.beside[column] if rows is None else self.beside[column][rows]

    def frame(self, columns: dict[str, Any], rows: Rows | None = None) -> Frame:
        """Results for some of its rows, or for all."""
        return _frames.build(self.kind, columns)

    def name_for(self, keyword: str, column: Column) -> str:
        """The name of the column that a keyword means, whether it was given by its name or by its values."""
        if isinstance(column, str | int | float | np.generic) or (isinstance(column, tuple) and self.has(str(column))):
            return str(column)
        if is_instance(column, "pandas", "DataFrame") and column.shape[1] == 1:
            column = column.iloc[:, 0]
        values = self._checked(f"{keyword}=", column)
        label = getattr(column, "name", None)
        name = keyword if label in (None, "") else str(label)
        # A target that is also among the columns would predict itself.
        others = self._starting_with(values[0]) if keyword == "target" and self.length else []
        for known in filter(self.has, [name, *others]):
            if are_equal(values, self.take(known)):
                return known
        if keyword == "target" and label is not None and self.has(name):
            raise OptionError(
                f"target= is named `{name}` but differs from that column of {self.name}, which could give it away; "
                f"put the target in the table, or rename it if `{name}` is a fair predictor"
            )
        return self._put(name, values)

    def add(self, what: str, column: Any, name: str) -> str:
        """Sets values, which messages call `what`, beside the table. Gives their column's name, one like `name`."""
        return self._put(name, self._checked(what, column))

    def add_keys(self, index: Any) -> None:
        """Sets the levels of a pandas index beside the table, where the library may find the rows' dates."""
        if is_numbered(index):
            return
        for position, label in enumerate(index.names):
            name = "index" if label is None else str(label)
            if label is None or not self.has(name):
                self.keys.add(self.add("the index", index.get_level_values(position), name))

    def _checked(self, what: str, column: Any) -> NDArray[Any]:
        values = as_array(column)
        if values.shape not in [(self.length,), (self.length, 1)]:
            raise OptionError(
                f"{what} has the shape {values.shape}, and {self.name} has {self.length} rows; give one value for each"
            )
        if is_instance(column, "pandas", "Series"):
            if self.index is None:
                self.index = column.index
                self.add_keys(column.index)
            elif not column.index.equals(self.index):
                raise OptionError(
                    f"{what} has another index than {self.name}; reindex it, or give its to_numpy() to go by position"
                )
        return values.reshape(self.length)

    def _put(self, name: str, values: NDArray[Any]) -> str:
        taken = {known.casefold() for known in [*self.names, *self.beside]}
        while name.casefold() in taken:
            name += "_"
        self.beside[name] = values
        return name

    def _starting_with(self, first: Any) -> list[str]:
        """The columns that could be equal to one whose first cell is this."""
        row = dict(zip(self.names, self._first_row(), strict=False))
        row |= {name: values[0] for name, values in self.beside.items()}
        if is_missing(first):
            return [name for name, cell in row.items() if is_missing(cell)]
        scalars = {
            name: cell for name, cell in row.items() if isinstance(cell, str | int | float | np.number | np.bool_)
        }
        return [name for name, cell in scalars.items() if cell == first]

    def _first_row(self) -> list[Any]:
        raise NotImplementedError

    def _cells(self, position: int, rows: Rows | None) -> Any:
        raise NotImplementedError

    def _source(self, body: object, names: list[str]) -> Source:
        columns = [(name, readable(values), name in self.keys) for name, values in self.beside.items()]
        return Source(self.name, body, names, columns)


class File(Table):
    """A file, whose cells only the extension sees."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        super().__init__(os.fspath(path), [], 0)

    def source(self) -> Source:
        """Its path."""
        return self._source(os.path.expanduser(self.name), [])

    def _checked(self, what: str, column: Any) -> NDArray[Any]:
        raise TypeError(f"with a file, {what} takes the name of one of its columns")


class Matrix(Table):
    """A NumPy matrix of numbers. If it is float64, the extension reads it where it lies."""

    def __init__(self, name: str, matrix: NDArray[Any], names: list[str]) -> None:
        super().__init__(name, names, len(matrix))
        self.matrix = in_order(matrix)

    def source(self) -> Source:
        """The matrix itself."""
        return self._source(self.matrix, self.names)

    def _first_row(self) -> list[Any]:
        return list(self.matrix[0].tolist())

    def _cells(self, position: int, rows: Rows | None) -> Any:
        return self.matrix[slice(None) if rows is None else rows, position]


def without_columns(name: str, length: int) -> Table:
    """A table that has only what is set beside it."""
    return Matrix(name, np.empty((length, 0)), [])


def numbered(width: int) -> list[str]:
    """The names of a bare array's columns."""
    return [f"x{position}" for position in range(width)]


def is_numbered(index: Any) -> bool:
    """Whether a pandas index is plain row numbers, in whatever order they have been left."""
    return bool(index.names == [None] and index.dtype.kind in "iu")


def in_order(matrix: NDArray[Any]) -> NDArray[np.float64]:
    """The matrix itself if it is float64 and its rows or its columns are contiguous, and otherwise such a copy."""
    is_contiguous = matrix.itemsize in matrix.strides and min(matrix.strides) > 0
    is_ready = matrix.dtype == np.float64 and matrix.flags.aligned and is_contiguous
    return matrix if is_ready else np.array(matrix, np.float64, order="F")
