"""One column's values, from whatever holds them to the few types that the extension takes."""

from __future__ import annotations

import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Values: TypeAlias = NDArray[Any] | list[str | None]

_WIDEST_TYPES = {"f": "float64", "i": "int64", "b": "bool", "M": "datetime64[us]", "m": "timedelta64[us]"}


def is_instance(value: object, module: str, *classes: str) -> bool:
    """Whether a value is of one of a library's classes. The library is not imported for the question."""
    library = sys.modules.get(module)
    return library is not None and isinstance(value, tuple(getattr(library, name) for name in classes))


def as_array(values: Any) -> NDArray[Any]:
    """The values in NumPy. Masked numbers are NaN, and pandas' periods and zoned times are plain dates."""
    dtype = getattr(values, "dtype", None)
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(float), np.nan)
    elif is_instance(dtype, "pandas", "PeriodDtype"):
        values = sys.modules["pandas"].PeriodIndex(values).to_timestamp()
    elif is_instance(dtype, "pandas", "DatetimeTZDtype"):
        values = sys.modules["pandas"].DatetimeIndex(values).tz_localize(None)
    return np.asarray(values)


def readable(array: NDArray[Any]) -> Values:
    """Numbers, truth values and times at their widest, and all else as text."""
    kind = array.dtype.kind
    if kind == "u" and array.max(initial=0) <= np.iinfo(np.int64).max:
        kind = "i"
    if kind in _WIDEST_TYPES:
        return np.require(array, _WIDEST_TYPES[kind], "A")
    if kind == "c":
        raise TypeError("complex numbers cannot be modelled; give their real and imaginary parts as two columns")
    cells = array.astype(str).tolist() if kind == "S" else array.tolist()
    if kind == "O" and all(isinstance(cell, int | float | np.number) or is_missing(cell) for cell in cells):
        return np.array([np.nan if is_missing(cell) else cell for cell in cells], np.float64)
    return [cell if type(cell) is str else None if is_missing(cell) else str(cell) for cell in cells]


def are_equal(first: Any, second: Any) -> bool:
    """Whether two columns have the same values, and the same gaps."""
    left = readable(as_array(first))
    right = readable(as_array(second))
    if isinstance(left, list) or isinstance(right, list):
        return list(left) == list(right)
    return (left.dtype.kind in "Mm") == (right.dtype.kind in "Mm") and np.array_equal(left, right, equal_nan=True)


def is_missing(cell: object) -> bool:
    """Whether a cell is one of the libraries' marks for no value."""
    return not isinstance(cell, str) and str(cell) in ("None", "nan", "NaT", "<NA>")
