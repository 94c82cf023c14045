"""A fitted model, which is the command's saved model."""

from __future__ import annotations

import os
import warnings
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _catalogue, _frames, _native, _table
from ._columns import is_instance
from ._errors import DataError, Note
from ._frames import Frame
from ._libraries import table_of
from ._table import Data, Table

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import PredictKeywords

PREDICT = _catalogue.FUNCTIONS["predict"]


class Model:
    """A fitted model with all its preprocessing. `load` gives one, and so does a result's `model`."""

    def __init__(self, native: _native.Model, has_text_classes: bool = False, array_width: int | None = None) -> None:
        self._native = native
        # A saved file keeps neither of these facts about the caller's table.
        self._has_text_classes = has_text_classes
        self._array_width = array_width

    @cached_property
    def features(self) -> list[str]:
        """The names of the columns that it was fitted to, in order."""
        return self._native.features()

    @_catalogue.with_keywords(PREDICT)
    def predict(self, data: Data, **keywords: Unpack[PredictKeywords]) -> Frame:
        """Forecasts each row of a table.

        Parameters
        ----------
        data : table, array or path
            The new rows. Columns are matched by name, and others are ignored. A bare array has the columns of the array
            that the model was fitted to, or else just the `features`.
        {options}

        Returns
        -------
        frame
            Of the same kind as `data`, with a row for each of its rows and, in pandas, its index. The columns are
            `prediction`, a `p_` column for each class's probability, and with `interval` also `lower` and `upper`.
            That of a Dask frame is lazy.
        """
        return self._predict(data, dict(keywords))

    def _predict(self, data: Data, keywords: dict[str, Any]) -> Frame:
        if is_instance(data, "dask.dataframe", "DataFrame"):
            from . import _lazy_forecasts

            predict = partial(self._predict_rows, keywords, is_partition=True)
            return _lazy_forecasts.forecasts(data, predict, self._native.whole_dates())
        return self._predict_rows(keywords, data, "data")

    def _predict_rows(self, given: dict[str, Any], data: Data, name: str, is_partition: bool = False) -> Frame:
        keywords = dict(given)
        table = table_of(data, name, self._names_of_array)
        # A frame's columns are copied as they are, and only a file's as text.
        keep = [] if isinstance(table, _table.File) else _kept(table, keywords.pop("keep", None))
        options = _catalogue.encode("predict", PREDICT, keywords)
        if table.length or not is_partition:
            kept, forecast, notes = self._native.predict(table.source(), options)
        else:
            kept, forecast, notes = [], self._native.empty_forecast(options), []
        warn(notes, stacklevel=4)
        copied = {name: table.take(name) for name in keep} | {name: np.array(text, object) for name, text in kept}
        headings = [heading for heading, _, _ in forecast]
        columns = {f"{name}_in_data" if name in headings else name: values for name, values in copied.items()}
        labelled = _frames.nullable if is_partition else _frames.labelled
        for heading, values, labels in forecast:
            columns[heading] = labelled(values, labels, self._has_text_classes)
        return _frames.present(table.kind, table.frame(columns))

    def _names_of_array(self, width: int) -> list[str]:
        numbered = _table.numbered(width)
        # A loaded model does not know its array's width. Only a gap in the numbers shows that columns were left out.
        skips_some = self.features != _table.numbered(len(self.features)) and set(self.features) <= set(numbered)
        if width == self._array_width or (self._array_width is None and skips_some):
            return numbered
        if width == len(self.features):
            if self.features != numbered:
                warn(
                    [f"An array has no names, so its columns are taken to be {', '.join(self.features)}."], stacklevel=7
                )
            return self.features
        raise DataError(
            f"data has {width} columns, and the model takes {self._array_width or len(self.features)}; "
            "give it those that it was fitted to, or a frame that names them"
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file that `load` and `outsample predict` read. It is written whole or not at all."""
        _native.write(os.path.expanduser(path), self._native.to_json() + "\n")

    def __repr__(self) -> str:
        return self._native.text()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._native.to_json(), self._has_text_classes, self._array_width)


def load(path: str | os.PathLike[str]) -> Model:
    """Reads a model that `save` or the command's `--save` wrote, in this release or an earlier one."""
    return Model(_native.load(os.path.expanduser(path)))


def warn(notes: list[str], stacklevel: int) -> None:
    """Gives each note as a warning. `stacklevel` counts from the caller."""
    for note in notes:
        warnings.warn(note, Note, stacklevel=stacklevel + 1)


def _unpickle(json: str, has_text_classes: bool, array_width: int | None) -> Model:
    return Model(_native.from_json(json), has_text_classes, array_width)


def _kept(table: Table, keep: Any) -> list[str]:
    listed = [] if keep is None else [keep] if isinstance(keep, str | int) else keep
    names = [str(name).strip() for name in listed]
    for name in names:
        if not table.has(name):
            raise DataError(f"{table.name} has no column `{name}` for keep=; check the spelling")
    return names
