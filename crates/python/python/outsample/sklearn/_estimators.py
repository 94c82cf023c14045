"""An estimator class for each model and task in the library's catalogue."""

from __future__ import annotations

import inspect
import json
from collections.abc import Iterable
from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from .. import _catalogue, _native, _table
from .._catalogue import Estimator as Kind
from .._columns import as_array
from .._errors import DataError, Error, ModelError, OptionError
from .._model import Model, warn
from .._table import Table
from . import _inputs
from ._splitters import Splitter

if TYPE_CHECKING:
    from typing_extensions import Self

# In scikit-learn `alpha` is a penalty's strength, so the elastic net's mixture goes by its name there.
_ALPHA = "alpha"
_L1_RATIO = "l1_ratio"

_CV_HELP = (
    "The cross-validation that tunes it: a scheme's name such as walk-forward, a number of folds, any scikit-learn "
    "splitter, or a list of (training rows, test rows) (default: a scheme that is safe for these rows)"
)

_ATTRIBUTES = """Attributes
----------
model_ : outsample.Model
    The fitted model, which prints its summary and saves for the command.
setting_ : dict
    The value that tuning chose for each parameter.
notes_ : list of str
    What was done to the table, and what the model says of itself.
coef_, intercept_, coef_names_
    For a linear model, a slope for each column of numbers, and for each level of a categorical one.
n_features_in_, feature_names_in_
    As in scikit-learn."""


class Estimator(BaseEstimator):
    """What the regressors and the classifiers share."""

    _kind: ClassVar[Kind]
    model_: Model
    _notes: list[str]
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]

    if TYPE_CHECKING:
        # scikit-learn adds these to each class, for its routing of metadata.
        set_fit_request: ClassVar[Any]
        set_score_request: ClassVar[Any]

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        time: ArrayLike | str | None = None,
    ) -> Self:
        """Fits the model, and tunes whatever was left open.

        Parameters
        ----------
        X : array or frame
            The predictors. They may have missing values, and a frame may have text, categories and a date column.
        y : array
            The target.
        sample_weight : array
            Whole numbers with a 1 among them count copies of a row. Any others, such as market values, are relative.
        groups : array
            Rows with equal values stay on one side of every split.
        time : array or str
            The rows' dates, or their column's or level's name (default: the index's dates, or the one date column).
        """
        self.__dict__.pop("model_", None)
        if y is None:
            raise DataError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        table = self._table(X, reset=True)
        target, classes = self._target(_column(y))
        values = self._values()
        roles = {"time": time, "group": None if groups is None else as_array(groups)}
        splits = None
        cv = values.pop("cv")
        if isinstance(cv, Splitter):
            values |= {keyword: value for keyword, value in cv._values().items() if value is not None}
            roles |= {keyword: value for keyword, value in cv._roles().items() if value is not None}
        elif isinstance(cv, Integral):
            values["folds"] = cv
        elif cv is None or isinstance(cv, str):
            values["cv"] = cv
        else:
            splits = _rows(cv.split(X, y, groups) if hasattr(cv, "split") else cv)
        if sample_weight is not None:
            roles |= _weights(sample_weight)
        values |= _inputs.add_roles(table, X, y, roles)
        name = getattr(y, "name", None)
        values["target"] = table.add("y", target, name if isinstance(name, str) and name.strip() else "y")
        options = _catalogue.encode(type(self).__name__, _catalogue.FUNCTIONS["fit"] | self._kind.options, values)
        try:
            native, self._notes = _native.estimate(self._kind.verb, options, table.source(), classes, splits)
        except OptionError as error:
            raise OptionError(str(error).replace(f"{_ALPHA}=", f"{_L1_RATIO}=")) from None
        except ModelError as error:
            # scikit-learn's users, and its checks, look for the size of the data in these words.
            raise ModelError(f"{error} (n_samples={table.length}, n_features={self.n_features_in_})") from None
        self.model_ = Model(native, classes is not None and self.classes_.dtype.kind in "OUT")
        return self

    @property
    def notes_(self) -> list[str]:
        """What was done to the table, and what the model says of itself."""
        of_model = self._fitted().notes()
        return self._notes + of_model

    @property
    def setting_(self) -> dict[str, float]:
        """The value that tuning chose for each parameter."""
        setting: dict[str, float] = json.loads(self._fitted().setting())
        return {_renamed(keyword): value for keyword, value in setting.items()}

    @property
    def coef_(self) -> NDArray[np.float64]:
        """A linear model's slopes. A classifier has one row of them, or one for each of three classes or more."""
        slopes = np.array(self._slopes()[1])
        return slopes if self._kind.for_classes else slopes.ravel()

    @property
    def intercept_(self) -> NDArray[np.float64] | float:
        """A linear model's intercept. A classifier has one for each row of `coef_`."""
        intercepts = self._slopes()[2]
        return np.array(intercepts) if self._kind.for_classes else intercepts[0]

    @property
    def coef_names_(self) -> list[str]:
        """What each of the slopes multiplies: a column, or a level such as `sector=energy`."""
        return self._slopes()[0]

    def _target(self, y: NDArray[Any]) -> tuple[NDArray[np.float64], list[str] | None]:
        """The target as numbers, and the classes that they index."""
        return _column(y.astype(np.float64, copy=False)), None

    def _values(self) -> dict[str, Any]:
        values = {keyword: getattr(self, keyword) for keyword in self._kind.options}
        return {keyword: value for keyword, value in values.items() if keyword == "cv" or value is not False}

    def _table(self, x: Any, reset: bool) -> Table:
        # scikit-learn's checks take longer than a small fit or forecast, and a plain matrix needs none of them.
        if plain := _inputs.plain_matrix(x):
            matrix, names = plain
            if reset:
                self.n_features_in_ = matrix.shape[1]
                self.__dict__.pop("feature_names_in_", None)
                if names:
                    self.feature_names_in_ = np.array(names, object)
            fitted_names = self._names() if hasattr(self, "feature_names_in_") else None
            if matrix.shape[1] == self.n_features_in_ and names == fitted_names:
                return _table.Matrix("X", matrix, self._names())
        is_frame = _inputs.has_other_than_numbers(x)
        x = validate_data(self, x, reset=reset, skip_check_array=is_frame, dtype=np.float64, ensure_all_finite=False)
        return _inputs.of_frame(x, self._names()) if is_frame else _table.Matrix("X", x, self._names())

    def _names(self) -> list[str]:
        names = self.__dict__.get("feature_names_in_")
        return _table.numbered(self.n_features_in_) if names is None else list(names)

    def _fitted(self) -> _native.Model:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")
        return self.model_._native

    def _forecast(self, x: Any) -> list[NDArray[np.float64]]:
        """The prediction, and then each class's probability."""
        native = self._fitted()
        options = _catalogue.encode("predict", _catalogue.THREADS, {"threads": self.threads})
        _, columns, notes = native.predict(self._table(x, reset=False).source(), options)
        warn(notes, stacklevel=3)
        return [values for _, values, _ in columns]

    def _slopes(self) -> tuple[list[str], list[list[float]], list[float]]:
        slopes = self._fitted().slopes(self._names())
        if slopes is None:
            raise AttributeError(f"this {type(self).__name__} has no coefficients")
        return slopes

    def __sklearn_is_fitted__(self) -> bool:
        return "model_" in self.__dict__

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.positive_only = self._kind.targets == "counts"
        return tags


class Regressor(RegressorMixin, Estimator):
    """A model of a number."""

    def predict(self, X: Any) -> NDArray[np.float64]:
        """The forecast of each row."""
        return self._forecast(X)[0]


class Classifier(ClassifierMixin, Estimator):
    """A model of classes."""

    classes_: NDArray[Any]

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class of each row or, with `costs`, that of the least expected cost."""
        indices = self._forecast(X)[0].astype(np.intp)
        classes: NDArray[Any] = self.classes_[indices]
        return classes

    def _gives_probabilities(self) -> bool:
        values = {keyword: value for keyword, value in self._values().items() if keyword != "cv"}
        try:
            return _native.gives_probabilities(self._kind.verb, _catalogue.encode("", self._kind.options, values))
        except (Error, TypeError):
            # `fit` will say what is wrong.
            return True

    @available_if(_gives_probabilities)
    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each row's probability of each of `classes_`."""
        return np.column_stack(self._forecast(X)[1:])

    def _target(self, y: NDArray[Any]) -> tuple[NDArray[np.float64], list[str] | None]:
        # That check sorts the labels again, so it is left for those that may fail it.
        if y.dtype.kind not in "biuUf" or (y.dtype.kind == "f" and (y != np.round(y)).any()):
            check_classification_targets(y)
        self.classes_ = np.unique(y)
        indices = np.searchsorted(self.classes_, y)
        if len(self.classes_) > 2 and self._kind.targets == "two-classes":
            raise DataError(f"Only binary classification is supported by {type(self).__name__}; y has more classes")
        return indices.astype(np.float64), [_spelling(label) for label in self.classes_.tolist()]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self._kind.targets != "two-classes"
        return tags


def estimator_class(kind: Kind) -> type[Estimator]:
    """The class of one kind, such as `ElasticNetRegressor`."""
    base = Classifier if kind.for_classes else Regressor
    name = kind.verb.title().replace("-", "") + base.__name__
    cv = kind.options["cv"]._replace(help=_CV_HELP, type="Any")
    options = kind.options | {"cv": cv}
    renamed = {_renamed(keyword): option._replace(keyword=_renamed(keyword)) for keyword, option in options.items()}
    kind = kind._replace(options=renamed)
    unset = {keyword: option.unset for keyword, option in kind.options.items()}

    def __init__(self: Estimator, **parameters: Any) -> None:
        _catalogue.refuse_unknown(name, kind.options, parameters)
        self.__dict__.update(unset | parameters)

    this = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    __init__.__dict__["__signature__"] = inspect.Signature([this, *_catalogue.parameters(kind.options)])
    help = f"{kind.about}.\n\nParameters\n----------\n{_catalogue.documentation(kind.options)}\n\n{_ATTRIBUTES}"
    return type(name, (base,), {"__init__": __init__, "__doc__": help, "__module__": __package__, "_kind": kind})


def _renamed(keyword: str) -> str:
    return _L1_RATIO if keyword == _ALPHA else keyword


def _column(y: ArrayLike) -> NDArray[Any]:
    if isinstance(y, np.ndarray) and y.ndim == 1 and y.dtype.kind in "fiub" and np.isfinite(y).all():
        return y
    column: NDArray[Any] = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
    return column


def _spelling(label: object) -> str:
    """A class as the command would read it from a file."""
    if isinstance(label, bool):
        return str(label).lower()
    return str(int(label) if isinstance(label, float) else label)


def _weights(sample_weight: ArrayLike) -> dict[str, NDArray[np.float64]]:
    weights = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.ndim != 1:
        raise DataError(f"sample_weight has the shape {weights.shape}; give one weight for each row")
    if not weights.any():
        raise DataError("every sample weight is zero; give some rows a positive one")
    return {"counts" if _native.are_counts(weights) else "weights": weights}


def _rows(splits: Iterable[tuple[ArrayLike, ArrayLike]]) -> list[tuple[NDArray[np.uintp], NDArray[np.uintp]]]:
    def positions(rows: ArrayLike) -> NDArray[np.uintp]:
        array = np.asarray(rows)
        return (np.flatnonzero(array) if array.dtype == bool else array).astype(np.uintp)

    return [(positions(train), positions(test)) for train, test in splits]
