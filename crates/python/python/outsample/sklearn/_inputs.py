"""scikit-learn's `X` as a table. Its columns go by position, and its index gives nothing but dates."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _tables
from .._errors import OptionError
from .._tables import Table, is_instance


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
    return _tables.table_of(x, "X")


def add_roles(table: Table, indexed: list[Any], roles: dict[str, Any]) -> dict[str, str]:
    """Puts the values of each role, such as `time`, beside the table, and gives the columns' names.

    A role may also name a column, or a level of the index of the first pandas object among `indexed`. Without a
    time, the dates in that index are the time.
    """
    indexes = [value.index for value in indexed if is_instance(value, "pandas", "DataFrame", "Series")]
    if indexes and roles.get("time") is None:
        roles = roles | {"time": _dates(indexes[0])}
    names = {}
    for keyword, column in roles.items():
        if isinstance(column, str) and column not in table.names and indexes and column in indexes[0].names:
            column = indexes[0].get_level_values(column)
        if isinstance(column, str):
            names[keyword] = column
        elif column is not None:
            names[keyword] = table.add(keyword, _tables.as_array(column), keyword)
    return names


def _dates(index: Any) -> Any:
    import pandas as pd

    levels = index.levels if isinstance(index, pd.MultiIndex) else [index]
    kinds = ("datetime64", "datetime", "date", "period")
    dated = [position for position, level in enumerate(levels) if level.inferred_type in kinds]
    if len(dated) > 1:
        raise OptionError("the index has several levels of dates; name the one that orders the rows with time=")
    return index.get_level_values(dated[0]) if dated else None
