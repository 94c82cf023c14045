"""The jobs: each hands its table and keywords to the library, and wraps what comes back."""

from __future__ import annotations

import importlib.util
import os
import textwrap
from collections.abc import Mapping
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, TypeVar

from . import _catalogue, _native, _progress
from ._catalogue import FUNCTIONS, MODELS, Options, with_keywords
from ._columns import are_equal, is_instance
from ._errors import DataError, OptionError
from ._libraries import table_of
from ._results import BacktestResult, CompareResult, FitResult, PcaResult, Result
from ._table import Column, Data, Matrix, Source, Table

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import BacktestKeywords, CompareKeywords, FitKeywords, PcaKeywords, SelectKeywords

AnyResult = TypeVar("AnyResult", bound=Result)

_SHARED = {
    "data": """data : table, array or path
    A pandas, Polars, PyArrow, DuckDB or Dask table, a NumPy array, a dict of columns, or the path of a CSV,
    Parquet or xlsx file. The levels of a pandas index count as columns. An array's are `x0`, `x1` and so on.""",
    "target": """target : Column
    The column to predict. Wherever a keyword names one column, it may give that column's values instead.""",
    "test": """test : table, array or path, or a pair of a table and its target's values
    Reserved rows, which are scored once.""",
    "view": """client : dask.distributed.Client
    The cluster to work on. A Dask frame or a folder of Parquet parts stays in its partitions there. Any other
    table is sent to each worker, and `compare` and `backtest` run their models, folds and refits as tasks.
all : bool
    List every coefficient or component in the text and the report, however many.
progress : bool
    Show a long job's progress in a terminal or a notebook.""",
}


def _models() -> str:
    def entry(name: str) -> str:
        keywords = textwrap.indent(_catalogue.documentation(MODELS[name]), "    ")
        return f'"{name}": {_catalogue.ABOUT[name]}.\n{keywords}'.rstrip()

    return "\n\n".join(map(entry, MODELS))


@with_keywords(FUNCTIONS["compare"], **_SHARED)
def compare(
    data: Data,
    target: Column,
    *,
    test: Data = None,
    client: Any = None,
    all: bool = False,
    progress: bool = True,
    **keywords: Unpack[CompareKeywords],
) -> CompareResult:
    """Tries several models, chooses one by cross-validation, and says how well it will really do.

    Parameters
    ----------
    {data}
    {target}
    {test}
    {view}
    {options}
    """
    values = {"target": target, **keywords}
    return _run(CompareResult, "compare", FUNCTIONS["compare"], values, data, test, client, all, progress)


@with_keywords(FUNCTIONS["fit"], models=_models(), **_SHARED)
def fit(
    model: str,
    data: Data,
    target: Column,
    *,
    test: Data = None,
    client: Any = None,
    all: bool = False,
    progress: bool = True,
    **keywords: Unpack[FitKeywords],
) -> FitResult:
    """Fits one model, tuning it by cross-validation where it has something to tune.

    Parameters
    ----------
    model : str
        One of the models below, each of which has keywords of its own. A list of values is tuned over.
    {data}
    {target}
    {test}
    {view}
    {options}

    Models
    ------
    {models}
    """
    if not isinstance(model, str):
        raise TypeError('fit takes the name of a model first, as in fit("lasso", data, target="y")')
    if model not in MODELS:
        raise OptionError(f"there is no model {model!r}; give one of {', '.join(MODELS)}")
    values = {"target": target, **keywords}
    return _run(FitResult, model, FUNCTIONS["fit"] | MODELS[model], values, data, test, client, all, progress)


@with_keywords(FUNCTIONS["select"], **_SHARED)
def select(
    data: Data,
    target: Column,
    *,
    test: Data = None,
    client: Any = None,
    all: bool = False,
    progress: bool = True,
    **keywords: Unpack[SelectKeywords],
) -> FitResult:
    """Chooses which columns to keep, by a search over subsets.

    Parameters
    ----------
    {data}
    {target}
    {test}
    {view}
    {options}
    """
    values = {"target": target, **keywords}
    return _run(FitResult, "select", FUNCTIONS["select"], values, data, test, client, all, progress)


@with_keywords(FUNCTIONS["backtest"], **_SHARED)
def backtest(
    data: Data,
    target: Column,
    *,
    client: Any = None,
    all: bool = False,
    progress: bool = True,
    **keywords: Unpack[BacktestKeywords],
) -> BacktestResult:
    """Refits on a schedule, forecasts every dated row from its own past, and says how the forecasts did.

    Parameters
    ----------
    {data}
    {target}
    {view}
    {options}
    """
    values = {"target": target, **keywords}
    return _run(BacktestResult, "backtest", FUNCTIONS["backtest"], values, data, None, client, all, progress)


@with_keywords(FUNCTIONS["pca"], **_SHARED)
def pca(
    data: Data,
    *,
    client: Any = None,
    all: bool = False,
    progress: bool = True,
    **keywords: Unpack[PcaKeywords],
) -> PcaResult:
    """Finds the principal components of a table's columns.

    Parameters
    ----------
    {data}
    {view}
    {options}
    """
    return _run(PcaResult, "pca", FUNCTIONS["pca"], keywords, data, None, client, all, progress)


def _run(
    result: type[AnyResult],
    verb: str,
    options: Options,
    keywords: Mapping[str, Any],
    data: Data,
    test: Data,
    client: Any,
    lists_all: bool,
    shows_progress: bool,
) -> AnyResult:
    def request(table: Table) -> tuple[str, Source | None, str | None]:
        values = dict(keywords)
        for keyword, value in keywords.items():
            if value is not None and keyword in options and options[keyword].names_column:
                values[keyword] = table.name_for(keyword, value)
        encoded = _catalogue.encode(verb, options, values)
        reserved = None if test is None else _test_table(test, table, values["target"]).source()
        return encoded, reserved, values.get("target")

    is_frame = is_instance(data, "dask.dataframe", "DataFrame")
    with ExitStack() as stack:
        progress = stack.enter_context(_progress.shown(shows_progress))
        tasks = None
        if is_frame or client is not None:
            if importlib.util.find_spec("distributed") is None:
                raise ModuleNotFoundError('this needs Dask\'s scheduler; pip install "outsample[dask]"')
            from . import _dask, _submitted, _tasks

            submitted = stack.enter_context(_submitted.Submitted(client))
            if is_frame or (isinstance(data, str | os.PathLike) and os.path.isdir(os.path.expanduser(data))):
                partitions = _dask.Partitions(data, submitted)
                outcome = partitions.run(verb, *request(partitions), lists_all, progress)
                return result(outcome, partitions, shows_progress)
            tasks = stack.enter_context(_tasks.Tasks(submitted))
        table = table_of(data, "data")
        encoded, reserved, _ = request(table)
        outcome = _native.run(verb, encoded, table.source(), reserved, lists_all, progress, tasks)
    return result(outcome, table, shows_progress)


def _test_table(test: Data, training: Table, target: str) -> Table:
    def names(width: int) -> list[str]:
        if not isinstance(training, Matrix) or width != len(training.names):
            raise DataError(f"test is an array of {width} columns, and data is not; give them the same columns")
        return training.names

    is_pair = isinstance(test, tuple | list) and len(test) == 2 and not isinstance(test[0], list)
    table = table_of(test[0] if is_pair else test, "test", names)
    if is_pair and not (table.has(target) and are_equal(test[1], table.take(target))):
        if table.has(target):
            raise OptionError(f"test= has a column `{target}` that is not its target's values; give only the table")
        table.add("the target of test=", test[1], target)
    return table
