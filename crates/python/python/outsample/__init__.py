"""Statistical learning that tells the truth about out-of-sample error.

`compare` chooses a model for a table and says whether it has any skill. `fit` fits one model, `select` chooses
columns, `pca` finds principal components, and `backtest` forecasts each date from its own past. Each takes a pandas,
Polars, PyArrow, DuckDB or Dask table, a NumPy array or a path. `outsample.sklearn` has the models as scikit-learn
estimators.
"""

from ._errors import ClusterError, DataError, Error, FileError, InternalError, ModelError, Note, OptionError
from ._jobs import backtest, compare, fit, pca, select
from ._model import Model, load
from ._native import VERSION
from ._results import BacktestResult, CompareResult, FitResult, PcaResult, Result

__version__: str = VERSION

__all__ = [
    "BacktestResult",
    "ClusterError",
    "CompareResult",
    "DataError",
    "Error",
    "FileError",
    "FitResult",
    "InternalError",
    "Model",
    "ModelError",
    "Note",
    "OptionError",
    "PcaResult",
    "Result",
    "backtest",
    "compare",
    "fit",
    "load",
    "pca",
    "select",
]
