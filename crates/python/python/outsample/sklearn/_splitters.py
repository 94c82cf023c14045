"""The library's cross-validation schemes, as scikit-learn's `cv=` takes them."""

from __future__ import annotations

from abc import ABCMeta
from collections.abc import Iterator
from datetime import timedelta
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from .. import _catalogue, _native, _table
from .._columns import as_array
from .._errors import OptionError
from .._libraries import table_of
from .._model import warn
from .._table import Column, Rows, Table
from . import _inputs

Extent: TypeAlias = int | str | timedelta

_OPTIONS = _catalogue.FUNCTIONS["fit"]


class Splitter(BaseCrossValidator, metaclass=ABCMeta):
    """A scheme that keeps the rows of one date, or of one group, on one side of every split.

    The dates are those of `time`, which may name a column or a level of the index, or give the values. Without it they
    are the dates in the index of `X` or `y`, or the one date column of `X`. Rows that have no dates are taken in order,
    with a warning. scikit-learn's own `LassoCV` and its like strip the index, so they need `time`.
    """

    _scheme: ClassVar[str | None] = None
    __metadata_request__split: ClassVar[dict[str, bool]] = {"groups": True}

    if TYPE_CHECKING:
        # scikit-learn adds this to each class, for its routing of metadata.
        set_split_request: ClassVar[Any]

    def __init__(
        self, folds: int | None = None, *, gap: Extent | None = None, time: Column = None, label_end: Column = None
    ) -> None:
        self.folds = folds
        self.gap = gap
        self.time = time
        self.label_end = label_end

    def split(self, X: Any, y: Any = None, groups: Any = None, time: Column = None) -> Iterator[tuple[Rows, Rows]]:
        """Gives the positions of the training rows and the test rows of each split. `time` overrides the splitter's."""
        table = _table_of(X)
        roles = self._roles() | {"group": None if groups is None else as_array(groups)}
        values = self._values() | _inputs.add_roles(table, X, y, roles if time is None else roles | {"time": time})
        outcomes = np.zeros((table.length, 1)) if y is None else as_array(y).reshape(table.length, -1)
        values["target"] = table.add("y", outcomes[:, 0], "y")
        splits, has_times = _native.split(self._encode(values), table.source())
        if self._scheme and not has_times:
            warn(
                [f"{type(self).__name__} found no dates, so it takes the rows in order; time= gives them."],
                stacklevel=2,
            )
        return iter(splits)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None, time: Column = None) -> int:
        """The number of splits."""
        count = _native.split_count(self._encode(self._values()))
        if count is None and X is None:
            raise OptionError("the number of splits depends on the rows; give X")
        return len(list(self.split(X, y, groups, time))) if count is None else count

    def _values(self) -> dict[str, Any]:
        return {"cv": self._scheme, "folds": self.folds, "gap": self.gap}

    def _roles(self) -> dict[str, Column]:
        return {"time": self.time, "label_end": self.label_end}

    def _encode(self, values: dict[str, Any]) -> str:
        return _catalogue.encode(type(self).__name__, _OPTIONS, values)


class PurgedKFold(Splitter):
    """Contiguous folds of dates, each trained on the dates before and after it.

    Parameters
    ----------
    folds : int
        The number of folds (default: 10).
    gap : int, str or timedelta
        How far ahead the target looks, in dates or as a span such as "20d". That much is left out on each side.
    time : Column
        The rows' dates (default: those in the index, or the one date column).
    label_end : Column
        The last date that each row's target depends on, where that varies.
    """

    _scheme = "purged"


class CombinatorialPurged(Splitter):
    """Cuts the dates into spans, and tests on every pair of them in turn.

    Parameters
    ----------
    folds : int
        The number of spans (default: 6, which make 15 splits).
    gap, time, label_end
        As for `PurgedKFold`.
    """

    _scheme = "combinatorial"


class WalkForward(Splitter):
    """Each fold is trained on the dates before it.

    Parameters
    ----------
    folds, gap, time, label_end
        As for `PurgedKFold`.
    window : int, str or timedelta
        Train on only this many of the latest dates, or on a span such as "2y".
    """

    _scheme = "walk-forward"

    def __init__(
        self,
        folds: int | None = None,
        *,
        gap: Extent | None = None,
        window: Extent | None = None,
        time: Column = None,
        label_end: Column = None,
    ) -> None:
        super().__init__(folds, gap=gap, time=time, label_end=label_end)
        self.window = window

    def _values(self) -> dict[str, Any]:
        return super()._values() | {"window": self.window}


class SafeDefault(Splitter):
    """The scheme that `compare` would use: it looks at the rows, and picks one that does not leak.

    Dated rows get walk-forward folds, and an undated series gets purged ones, both with a gap that is estimated from
    `y`. Other rows are shuffled, with copies of a row and the rows of one subject kept together.

    Parameters
    ----------
    folds, gap, time, label_end
        As for `PurgedKFold`.
    seed : int
        The seed of any shuffling (default: 0).
    """

    def __init__(
        self,
        folds: int | None = None,
        *,
        gap: Extent | None = None,
        time: Column = None,
        label_end: Column = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(folds, gap=gap, time=time, label_end=label_end)
        self.seed = seed

    def _values(self) -> dict[str, Any]:
        return super()._values() | {"seed": self.seed}


def _table_of(x: Any) -> Table:
    """What can be read of `x`, which is at least its length: a pipeline may take text, images or a sparse matrix."""
    if hasattr(x, "columns"):
        names = [str(name) for name in getattr(x, "column_names", x.columns)]
        if _inputs.has_other_than_numbers(x):
            return _inputs.of_frame(x, names)
        return _table.Matrix("X", np.asarray(x, np.float64), names)
    if isinstance(x, np.ndarray) and x.ndim == 2 and x.dtype.kind in "fiub":
        return table_of(x, "X")
    return _table.without_columns("X", x.shape[0] if hasattr(x, "shape") else len(x))
