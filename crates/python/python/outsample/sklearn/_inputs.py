"""scikit-learn's `X` as a table. Its columns go by position, and its index is never a predictor."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._columns import is_instance
from .._libraries import table_of
from .._table import Column, Table, is_numbered


def has_other_than_numbers(x: Any) -> bool:
    """Whether `x` is a frame with text, categories or dates, which NumPy would not keep."""
    if is_instance(x, "pandas", "DataFrame"):
        return any(dtype.kind not in "fiubc" for dtype in x.dtypes.tolist())
    if is_instance(x, "polars", "DataFrame"):
        return not all(dtype.is_numeric() for dtype in x.dtypes)
    return is_instance(x, "pyarrow", "Table")


def plain_matrix(x: Any) -> tuple[NDArray[np.float64], list[str] | None] | None:
    """The values and any feature names of a float64 array, or of a pandas frame of numbers with distinct names."""
    names = None
    if is_instance(x, "pandas", "DataFrame"):
        names = x.columns.tolist()
        is_plain = {type(name) for name in names} == {str} and len(set(names)) == len(names)
        if not is_plain or not all(isinstance(dtype, np.dtype) and dtype.kind in "fiub" for dtype in x.dtypes.tolist()):
            return None
        x = x.to_numpy(np.float64)
    return (x, names) if type(x) is np.ndarray and x.dtype == np.float64 and x.ndim == 2 and x.size else None


def of_frame(x: Any, names: list[str]) -> Table:
    """A frame with these names for its columns."""
    if is_instance(x, "pandas", "DataFrame"):
        x = x.set_axis(names, axis="columns").reset_index(drop=True)
    elif is_instance(x, "polars", "DataFrame"):
        x = x.rename(dict(zip(x.columns, names, strict=True)))
    else:
        x = x.rename_columns(names)
    return table_of(x, "X")


def add_roles(table: Table, x: Any, y: Any, roles: dict[str, Column]) -> dict[str, str]:
    """Gives the name of each role's column, such as that of `time`, having set any values beside the table.

    The levels of the index of `x`, or else of `y`, go there too, and may be named.
    """
    indexes = [value.index for value in (x, y) if is_instance(value, "pandas", "DataFrame", "Series")]
    table.index = indexes[0] if indexes else None
    for index in [index for index in indexes if not is_numbered(index)][:1]:
        table.add_keys(index)
    return {keyword: table.name_for(keyword, column) for keyword, column in roles.items() if column is not None}
