"""What a job gives. Each part is made when it is first asked for, and all of them before pickling."""

from __future__ import annotations

import json
import os
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import _catalogue, _frames, _native, _progress
from ._frames import Frame
from ._model import PREDICT, Model
from ._table import Data, File, Matrix, Table

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import PredictKeywords


class Result:
    """The result of any job. It prints as the command does, and shows its report in a notebook."""

    def __init__(self, outcome: _native.Outcome, table: Table, shows_progress: bool) -> None:
        self._outcome = outcome
        self._kind = table.kind

    def to_dict(self) -> dict[str, Any]:
        """The command's JSON, with every number in full."""
        figures: dict[str, Any] = json.loads(self._json)
        return figures

    @cached_property
    def notes(self) -> list[str]:
        """What was done to the table, and any reason to read the result with care."""
        return self._outcome.notes()

    def report(self, path: str | os.PathLike[str]) -> None:
        """Writes one self-contained HTML page, with plots."""
        _native.write(os.path.expanduser(path), self._html[0])

    @cached_property
    def _json(self) -> str:
        return self._outcome.json()

    @cached_property
    def _text(self) -> str:
        return self._outcome.text().rstrip()

    @cached_property
    def _html(self) -> tuple[str, str]:
        return self._outcome.html()

    def _frame(self, records: list[dict[str, Any]] | None, *empty: str) -> Frame:
        return _frames.of_records(self._kind, records or [], empty)

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return self._html[1]

    def __getstate__(self) -> dict[str, Any]:
        for name in dir(self):
            if isinstance(getattr(type(self), name, None), cached_property):
                getattr(self, name)
        # These two hold the data, which a pickle should not.
        return {name: value for name, value in vars(self).items() if name not in ("_outcome", "_table")}


class _WithModel(Result):
    def __init__(self, outcome: _native.Outcome, table: Table, shows_progress: bool) -> None:
        super().__init__(outcome, table, shows_progress)
        self._shows_progress = shows_progress
        self._array_width = len(table.names) if isinstance(table, Matrix) and table.names else None
        if outcome.reads_array:
            # Finishing the model reads the rows again, so it is done before the caller can change them.
            _ = self.model

    @cached_property
    def model(self) -> Model:
        """The fitted model. A comparison's choice is fitted again, to every row, when it is first needed."""
        with _progress.shown(self._shows_progress) as progress:
            return Model(self._outcome.model(progress), self._outcome.has_text_target, self._array_width)

    @_catalogue.with_keywords(PREDICT)
    def predict(self, data: Data, **keywords: Unpack[PredictKeywords]) -> Frame:
        """Forecasts each row of a table, as `Model.predict` does.

        Parameters
        ----------
        data : table, array or path
            The new rows.
        {options}
        """
        return self.model._predict(data, dict(keywords))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model, for `load` and `outsample predict`."""
        self.model.save(path)

    @property
    def importances(self) -> Frame:
        """With `importance=True`, how much the loss rises when each `term` is shuffled."""
        return self._frame(_named(self.to_dict().get("importances"), "term", "importance"), "term", "importance")


class FitResult(_WithModel):
    """The result of `fit` or `select`. A table that the model does not have is empty."""

    @property
    def coefficients(self) -> Frame:
        """Each `term` and its `estimate`, with its standard error, test and interval where they are valid."""
        return self._frame(self.to_dict().get("coefficients"), "term", "estimate")

    @property
    def scores(self) -> Frame:
        """The scores on each `sample`: `train`, which flatters the model, and `cv` and `test` if it had them."""
        figures = self.to_dict()
        return self._frame(
            _named({name: figures[name] for name in ("train", "cv", "test") if name in figures}, "sample")
        )

    @property
    def statistics(self) -> dict[str, float | None]:
        """Figures about the whole fit, such as `r_squared`."""
        statistics: dict[str, float | None] = self.to_dict()["statistics"]
        return statistics

    @property
    def setting(self) -> dict[str, float]:
        """The value that tuning chose for each keyword."""
        setting: dict[str, float] = json.loads(self.model._native.setting())
        return setting

    @property
    def curve(self) -> Frame:
        """Each setting that was tried, and its held-out `loss`."""
        return self._frame(self.to_dict().get("tuning", {}).get("curve"), "loss")

    @property
    def thresholds(self) -> Frame:
        """For two classes, what each threshold on the probability does on rows that the model had not seen."""
        return self._frame(self.to_dict().get("thresholds"), "threshold")

    @property
    def selected(self) -> list[str] | None:
        """The columns that `select` chose."""
        selected: list[str] | None = self.to_dict().get("selected")
        return selected


class CompareResult(_WithModel):
    """The result of `compare`."""

    @property
    def chosen(self) -> str | None:
        """The name of the model that `predict` and `save` use."""
        chosen: str | None = self._answer()["chosen"]
        return chosen

    @property
    def skill(self) -> bool:
        """Whether that model has been shown to beat the baseline on rows that it never saw."""
        return bool(self._answer()["skill"])

    @property
    def goal(self) -> str:
        """`level` if that model predicts the target, and `rank` if it only orders the rows of each date."""
        return str(self.to_dict().get("saves", "rank"))

    @property
    def models(self) -> Frame:
        """Each `model`, best first, with its `loss` on the folds, or why it was `skipped`."""
        figures = self.to_dict()
        if "models" not in figures:
            return self._frame(_named(figures["within_dates"].get("backtest", {}).get("by_model"), "model"), "model")
        shown = ("model", "title", "skipped")
        rows = [{key: row[key] for key in shown if key in row} | row.get("ranking", {}) for row in figures["models"]]
        return self._frame(rows)

    def _answer(self) -> Any:
        return self.to_dict()["within_dates"] if self.goal == "rank" else self.to_dict()


class BacktestResult(Result):
    """The result of `backtest`."""

    def __init__(self, outcome: _native.Outcome, table: Table, shows_progress: bool) -> None:
        super().__init__(outcome, table, shows_progress)
        # Some of their columns are the caller's, and are taken before the caller can change them.
        self._forecasts = _by_row(outcome, table)

    @property
    def forecasts(self) -> Frame:
        """A row for each of the table's, from the first forecast date on, with its index in pandas.

        The columns are the date, the entity, `prediction`, the target, `model`, and `trained_through`. For a table in
        partitions it is a lazy Dask frame.
        """
        return _frames.present(self._kind, self._forecasts)

    @property
    def by_year(self) -> Frame:
        """How the forecasts did in each calendar `year`."""
        return self._frame(_named(self.to_dict()["by_year"], "year"), "year")

    @property
    def by_model(self) -> Frame:
        """How each `model` would have done alone."""
        return self._frame(_named(self.to_dict()["by_model"], "model"), "model")

    @property
    def quantiles(self) -> Frame:
        """The `mean` target of each `quantile` of the forecasts, from the lowest to the highest."""
        means = self.to_dict().get("quantiles") or []
        return self._frame([{"quantile": at, "mean": mean} for at, mean in enumerate(means, 1)], "quantile", "mean")

    @property
    def refits(self) -> Frame:
        """Each refit's dates, and the model and setting that its past preferred."""
        return self._frame(self.to_dict()["refits"])


class PcaResult(Result):
    """The result of `pca`."""

    def __init__(self, outcome: _native.Outcome, table: Table, shows_progress: bool) -> None:
        super().__init__(outcome, table, shows_progress)
        self._table = table

    @property
    def components(self) -> Frame:
        """Each `component`, with its `variance` and its `share` of the whole."""
        rows = self._components().items()
        return self._frame(
            [{"component": name, "variance": row["variance"], "share": row["share"]} for name, row in rows]
        )

    @property
    def loadings(self) -> Frame:
        """A row for each `term`, and a column for each component."""
        components = self._components()
        terms = next(iter(components.values()))["loadings"]
        return self._frame(
            [{"term": term} | {name: row["loadings"][term] for name, row in components.items()} for term in terms]
        )

    @property
    def scores(self) -> Frame:
        """Each component's value at each row that was used, with the table's index in pandas, and lazy in Dask."""
        return _frames.present(self._kind, self._scores)

    @cached_property
    def _scores(self) -> Frame:
        return _by_row(self._outcome, self._table)

    def _components(self) -> dict[str, Any]:
        return {f"PC{number}": row for number, row in enumerate(self.to_dict()["components"], 1)}


def _by_row(outcome: _native.Outcome, table: Table) -> Frame:
    """The outcome's table of a row for each of some of the caller's."""
    if table.results is not None:
        return table.results
    outputs, rows, copies = outcome.by_row()
    copied = {} if isinstance(table, File) else {heading: table.take(name, at) for heading, name, at in copies}
    columns = {}
    for heading, values, labels in outputs:
        is_text = outcome.has_text_target
        columns[heading] = copied[heading] if heading in copied else _frames.labelled(values, labels, is_text)
    return table.frame(columns, rows)


def _named(values: dict[str, Any] | None, key: str, column: str | None = None) -> list[dict[str, Any]]:
    """A JSON object as rows, with each name under `key`. Its values are objects, or else go under `column`."""
    return [{key: name} | ({column: value} if column else value) for name, value in (values or {}).items()]
