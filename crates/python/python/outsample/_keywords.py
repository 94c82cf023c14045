"""Each function's keywords, for type checkers. Written by `tools/stubs.py` from the library's catalogue."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Literal, TypedDict

from ._table import Column


class _Reading(TypedDict, total=False):
    separator: str | None
    encoding: str | None
    decimal: Literal[".", ","] | None
    dates: Literal["day-first", "month-first", "year-first"] | None
    sheet: str | None
    memory: int | None
    threads: int | None


class _Columns(_Reading, total=False):
    features: str | int | Iterable[str | int] | None
    drop: str | int | Iterable[str | int] | None
    categorical: str | int | Iterable[str | int] | None
    numeric: str | int | Iterable[str | int] | None
    by_date: Literal["rank", "zscore", "demean", "winsorize"] | Iterable[Literal["rank", "zscore", "demean", "winsorize"]] | None
    degree: int | None
    interactions: bool
    counts: Column | None
    weights: Column | None
    missing: Literal["drop", "impute", "keep", "error"] | None
    extremes: Literal["keep", "missing"] | None
    no_standardize: bool
    seed: int | None


class _Target(_Columns, total=False):
    task: Literal["regression", "classification"] | None
    goal: Literal["level", "rank"] | None
    positive: str | float | None
    costs: float | Iterable[float] | None
    no_intercept: bool
    time: Column | None
    entity: Column | None
    gap: int | str | timedelta | None
    label_end: Column | None
    window: int | str | timedelta | None
    metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None


class _Validation(_Target, total=False):
    test_fraction: float | None
    cv: Literal["kfold", "loo", "walk-forward", "purged", "combinatorial", "none"] | None
    folds: int | None
    fold_column: Column | None
    nested: bool
    group: Column | None
    one_se: bool
    importance: bool


class CompareKeywords(_Validation, total=False):
    models: str | int | Iterable[str | int] | None


class BacktestKeywords(_Target, total=False):
    models: str | int | Iterable[str | int] | None
    refit_every: int | str | timedelta | None
    min_history: int | str | timedelta | None
    quantiles: int | None


class SelectKeywords(_Validation, total=False):
    model: Literal["ols", "logistic", "probit", "poisson"] | None
    search: Literal["best", "forward", "backward", "both", "random", "zheng-loh"] | None
    criterion: Literal["bic", "aic", "cp", "loo", "cv"] | None
    force: str | int | Iterable[str | int] | None
    max_size: int | None
    starts: int | None
    average: int | None
    patience: int | None
    firth: bool
    ridge_if_separated: bool


class PcaKeywords(_Columns, total=False):
    components: int | None


class FitKeywords(_Validation, total=False):
    robust: Literal["hc1", "hc3", "hac"] | None
    lags: int | None
    cluster: str | Iterable[str] | None
    classical_errors: bool
    absorb: str | int | Iterable[str | int] | None
    lambda_: float | Iterable[float] | None
    unpenalized: str | int | Iterable[str | int] | None
    alpha: float | Iterable[float] | None
    components: int | Iterable[int] | None
    firth: bool
    ridge_if_separated: bool
    trials: Column | None
    penalty: Literal["ridge", "lasso", "elastic-net"] | None
    exposure: Column | None
    priors: float | Iterable[float] | None
    shrinkage: float | Literal["auto"] | Iterable[float | Literal["auto"]] | None
    kernel: Literal["rbf", "linear", "polynomial", "sigmoid"] | None
    gamma: float | Iterable[float] | None
    kernel_degree: int | Iterable[int] | None
    kernel_offset: float | Iterable[float] | None
    density: Literal["gaussian", "kernel", "multinomial"] | None
    smoothing: float | Iterable[float] | None
    leaves: int | Iterable[int] | None
    prune_by: Literal["brier", "error-rate"] | None
    no_prune: bool
    impurity: Literal["gini", "entropy", "unweighted-gini"] | None
    max_depth: int | Iterable[int] | None
    min_leaf: int | Iterable[int] | None
    min_split: int | Iterable[int] | None
    min_gain: float | Iterable[float] | None
    neighbors: int | Iterable[int] | None
    cost: float | Iterable[float] | None
    hard_margin: bool
    probabilities: bool
    trees: int | Iterable[int] | None
    candidates: int | Iterable[int] | None
    rounds: int | Iterable[int] | None
    learning_rate: float | Iterable[float] | None
    regularized: bool
    row_share: float | Iterable[float] | None
    column_share: float | Iterable[float] | None
    l2: float | Iterable[float] | None
    split_noise: float | Iterable[float] | None
    hidden: int | Iterable[int] | None
    decay: float | Iterable[float] | None
    starts: int | Iterable[int] | None
    members: str | Iterable[str] | None
    earlier: str | Iterable[str] | None
    period: Column | None


class PredictKeywords(_Reading, total=False):
    keep: str | int | Iterable[str | int] | None
    interval: float | None
