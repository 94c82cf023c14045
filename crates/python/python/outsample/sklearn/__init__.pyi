# Written by `tools/stubs.py` from the library's catalogue.

from collections.abc import Iterable
from datetime import timedelta
from typing import Any, Literal

from .._table import Column
from ._estimators import Classifier, Regressor
from ._splitters import CombinatorialPurged, PurgedKFold, SafeDefault, WalkForward

__all__ = [
    "CombinatorialPurged",
    "PurgedKFold",
    "SafeDefault",
    "WalkForward",
    "OlsRegressor",
    "RidgeRegressor",
    "RidgeClassifier",
    "LassoRegressor",
    "LassoClassifier",
    "ElasticNetRegressor",
    "ElasticNetClassifier",
    "PcrRegressor",
    "LogisticClassifier",
    "ProbitClassifier",
    "PoissonRegressor",
    "LdaClassifier",
    "QdaClassifier",
    "FisherClassifier",
    "KernelFisherClassifier",
    "NaiveBayesClassifier",
    "TreeRegressor",
    "TreeClassifier",
    "KnnRegressor",
    "KnnClassifier",
    "SvmClassifier",
    "BaggingRegressor",
    "BaggingClassifier",
    "ForestRegressor",
    "ForestClassifier",
    "AdaboostClassifier",
    "BoostingRegressor",
    "BoostingClassifier",
    "NetworkRegressor",
    "NetworkClassifier",
    "SelectRegressor",
    "SelectClassifier",
    "CompareRegressor",
    "CompareClassifier",
]

class OlsRegressor(Regressor):
    """Least squares, with standard errors and tests."""

    def __init__(
        self,
        *,
        robust: Literal["hc1", "hc3", "hac"] | None = None,
        lags: int | None = None,
        cluster: str | Iterable[str] | None = None,
        classical_errors: bool = False,
        absorb: str | int | Iterable[str | int] | None = None,
        no_intercept: bool = False,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class RidgeRegressor(Regressor):
    """Ridge regression, which shrinks every slope; logistic for classes."""

    def __init__(
        self,
        *,
        lambda_: float | Iterable[float] | None = None,
        unpenalized: str | int | Iterable[str | int] | None = None,
        no_intercept: bool = False,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class RidgeClassifier(Classifier):
    """Ridge regression, which shrinks every slope; logistic for classes."""

    def __init__(
        self,
        *,
        lambda_: float | Iterable[float] | None = None,
        unpenalized: str | int | Iterable[str | int] | None = None,
        costs: float | Iterable[float] | None = None,
        no_intercept: bool = False,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class LassoRegressor(Regressor):
    """The lasso, which shrinks and sets many slopes to zero; logistic for classes."""

    def __init__(
        self,
        *,
        lambda_: float | Iterable[float] | None = None,
        unpenalized: str | int | Iterable[str | int] | None = None,
        no_intercept: bool = False,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class LassoClassifier(Classifier):
    """The lasso, which shrinks and sets many slopes to zero; logistic for classes."""

    def __init__(
        self,
        *,
        lambda_: float | Iterable[float] | None = None,
        unpenalized: str | int | Iterable[str | int] | None = None,
        costs: float | Iterable[float] | None = None,
        no_intercept: bool = False,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class ElasticNetRegressor(Regressor):
    """The elastic net, a mixture of ridge and the lasso; logistic for classes."""

    def __init__(
        self,
        *,
        l1_ratio: float | Iterable[float] | None = None,
        lambda_: float | Iterable[float] | None = None,
        unpenalized: str | int | Iterable[str | int] | None = None,
        no_intercept: bool = False,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class ElasticNetClassifier(Classifier):
    """The elastic net, a mixture of ridge and the lasso; logistic for classes."""

    def __init__(
        self,
        *,
        l1_ratio: float | Iterable[float] | None = None,
        lambda_: float | Iterable[float] | None = None,
        unpenalized: str | int | Iterable[str | int] | None = None,
        costs: float | Iterable[float] | None = None,
        no_intercept: bool = False,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class PcrRegressor(Regressor):
    """Regression on the leading principal components."""

    def __init__(
        self,
        *,
        components: int | Iterable[int] | None = None,
        no_intercept: bool = False,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class LogisticClassifier(Classifier):
    """Logistic regression, with odds ratios; multinomial for more than two classes."""

    def __init__(
        self,
        *,
        firth: bool = False,
        ridge_if_separated: bool = False,
        trials: Column | None = None,
        penalty: Literal["ridge", "lasso", "elastic-net"] | None = None,
        l1_ratio: float | Iterable[float] | None = None,
        lambda_: float | Iterable[float] | None = None,
        unpenalized: str | int | Iterable[str | int] | None = None,
        robust: Literal["hc1", "hc3", "hac"] | None = None,
        lags: int | None = None,
        cluster: str | Iterable[str] | None = None,
        classical_errors: bool = False,
        costs: float | Iterable[float] | None = None,
        no_intercept: bool = False,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class ProbitClassifier(Classifier):
    """Probit regression, for two classes."""

    def __init__(
        self,
        *,
        ridge_if_separated: bool = False,
        trials: Column | None = None,
        penalty: Literal["ridge", "lasso", "elastic-net"] | None = None,
        l1_ratio: float | Iterable[float] | None = None,
        lambda_: float | Iterable[float] | None = None,
        unpenalized: str | int | Iterable[str | int] | None = None,
        robust: Literal["hc1", "hc3", "hac"] | None = None,
        lags: int | None = None,
        cluster: str | Iterable[str] | None = None,
        classical_errors: bool = False,
        costs: float | Iterable[float] | None = None,
        no_intercept: bool = False,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class PoissonRegressor(Regressor):
    """Poisson regression, for counts."""

    def __init__(
        self,
        *,
        exposure: Column | None = None,
        penalty: Literal["ridge", "lasso", "elastic-net"] | None = None,
        l1_ratio: float | Iterable[float] | None = None,
        lambda_: float | Iterable[float] | None = None,
        unpenalized: str | int | Iterable[str | int] | None = None,
        robust: Literal["hc1", "hc3", "hac"] | None = None,
        lags: int | None = None,
        cluster: str | Iterable[str] | None = None,
        classical_errors: bool = False,
        no_intercept: bool = False,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class LdaClassifier(Classifier):
    """Linear discriminant analysis."""

    def __init__(
        self,
        *,
        priors: float | Iterable[float] | None = None,
        shrinkage: float | Literal["auto"] | Iterable[float | Literal["auto"]] | None = None,
        costs: float | Iterable[float] | None = None,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class QdaClassifier(Classifier):
    """Quadratic discriminant analysis."""

    def __init__(
        self,
        *,
        priors: float | Iterable[float] | None = None,
        shrinkage: float | Literal["auto"] | Iterable[float | Literal["auto"]] | None = None,
        costs: float | Iterable[float] | None = None,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class FisherClassifier(Classifier):
    """Fisher's discriminant, for two classes."""

    def __init__(
        self,
        *,
        priors: float | Iterable[float] | None = None,
        shrinkage: float | Literal["auto"] | Iterable[float | Literal["auto"]] | None = None,
        costs: float | Iterable[float] | None = None,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class KernelFisherClassifier(Classifier):
    """Fisher's discriminant with a kernel, for two classes."""

    def __init__(
        self,
        *,
        priors: float | Iterable[float] | None = None,
        shrinkage: float | Literal["auto"] | Iterable[float | Literal["auto"]] | None = None,
        kernel: Literal["rbf", "linear", "polynomial", "sigmoid"] | None = None,
        gamma: float | Iterable[float] | None = None,
        kernel_degree: int | Iterable[int] | None = None,
        kernel_offset: float | Iterable[float] | None = None,
        costs: float | Iterable[float] | None = None,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class NaiveBayesClassifier(Classifier):
    """Naive Bayes: columns taken to be independent within each class."""

    def __init__(
        self,
        *,
        density: Literal["gaussian", "kernel", "multinomial"] | None = None,
        smoothing: float | Iterable[float] | None = None,
        priors: float | Iterable[float] | None = None,
        costs: float | Iterable[float] | None = None,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class TreeRegressor(Regressor):
    """A decision tree, pruned by cross-validation."""

    def __init__(
        self,
        *,
        leaves: int | Iterable[int] | None = None,
        prune_by: Literal["brier", "error-rate"] | None = None,
        no_prune: bool = False,
        impurity: Literal["gini", "entropy", "unweighted-gini"] | None = None,
        max_depth: int | Iterable[int] | None = None,
        min_leaf: int | Iterable[int] | None = None,
        min_split: int | Iterable[int] | None = None,
        min_gain: float | Iterable[float] | None = None,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class TreeClassifier(Classifier):
    """A decision tree, pruned by cross-validation."""

    def __init__(
        self,
        *,
        leaves: int | Iterable[int] | None = None,
        prune_by: Literal["brier", "error-rate"] | None = None,
        no_prune: bool = False,
        impurity: Literal["gini", "entropy", "unweighted-gini"] | None = None,
        max_depth: int | Iterable[int] | None = None,
        min_leaf: int | Iterable[int] | None = None,
        min_split: int | Iterable[int] | None = None,
        min_gain: float | Iterable[float] | None = None,
        costs: float | Iterable[float] | None = None,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class KnnRegressor(Regressor):
    """Nearest neighbours."""

    def __init__(
        self,
        *,
        neighbors: int | Iterable[int] | None = None,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class KnnClassifier(Classifier):
    """Nearest neighbours."""

    def __init__(
        self,
        *,
        neighbors: int | Iterable[int] | None = None,
        costs: float | Iterable[float] | None = None,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class SvmClassifier(Classifier):
    """A support vector machine."""

    def __init__(
        self,
        *,
        cost: float | Iterable[float] | None = None,
        hard_margin: bool = False,
        probabilities: bool = False,
        kernel: Literal["rbf", "linear", "polynomial", "sigmoid"] | None = None,
        gamma: float | Iterable[float] | None = None,
        kernel_degree: int | Iterable[int] | None = None,
        kernel_offset: float | Iterable[float] | None = None,
        costs: float | Iterable[float] | None = None,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class BaggingRegressor(Regressor):
    """Trees on bootstrap samples."""

    def __init__(
        self,
        *,
        trees: int | Iterable[int] | None = None,
        candidates: int | Iterable[int] | None = None,
        impurity: Literal["gini", "entropy", "unweighted-gini"] | None = None,
        max_depth: int | Iterable[int] | None = None,
        min_leaf: int | Iterable[int] | None = None,
        min_split: int | Iterable[int] | None = None,
        min_gain: float | Iterable[float] | None = None,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class BaggingClassifier(Classifier):
    """Trees on bootstrap samples."""

    def __init__(
        self,
        *,
        trees: int | Iterable[int] | None = None,
        candidates: int | Iterable[int] | None = None,
        impurity: Literal["gini", "entropy", "unweighted-gini"] | None = None,
        max_depth: int | Iterable[int] | None = None,
        min_leaf: int | Iterable[int] | None = None,
        min_split: int | Iterable[int] | None = None,
        min_gain: float | Iterable[float] | None = None,
        costs: float | Iterable[float] | None = None,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class ForestRegressor(Regressor):
    """A random forest."""

    def __init__(
        self,
        *,
        trees: int | Iterable[int] | None = None,
        candidates: int | Iterable[int] | None = None,
        impurity: Literal["gini", "entropy", "unweighted-gini"] | None = None,
        max_depth: int | Iterable[int] | None = None,
        min_leaf: int | Iterable[int] | None = None,
        min_split: int | Iterable[int] | None = None,
        min_gain: float | Iterable[float] | None = None,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class ForestClassifier(Classifier):
    """A random forest."""

    def __init__(
        self,
        *,
        trees: int | Iterable[int] | None = None,
        candidates: int | Iterable[int] | None = None,
        impurity: Literal["gini", "entropy", "unweighted-gini"] | None = None,
        max_depth: int | Iterable[int] | None = None,
        min_leaf: int | Iterable[int] | None = None,
        min_split: int | Iterable[int] | None = None,
        min_gain: float | Iterable[float] | None = None,
        costs: float | Iterable[float] | None = None,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class AdaboostClassifier(Classifier):
    """AdaBoost on stumps, or on deeper trees."""

    def __init__(
        self,
        *,
        rounds: int | Iterable[int] | None = None,
        learning_rate: float | Iterable[float] | None = None,
        impurity: Literal["gini", "entropy", "unweighted-gini"] | None = None,
        max_depth: int | Iterable[int] | None = None,
        min_leaf: int | Iterable[int] | None = None,
        min_split: int | Iterable[int] | None = None,
        min_gain: float | Iterable[float] | None = None,
        costs: float | Iterable[float] | None = None,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class BoostingRegressor(Regressor):
    """Gradient-boosted trees, with early stopping."""

    def __init__(
        self,
        *,
        rounds: int | Iterable[int] | None = None,
        regularized: bool = False,
        learning_rate: float | Iterable[float] | None = None,
        leaves: int | Iterable[int] | None = None,
        min_leaf: int | Iterable[int] | None = None,
        row_share: float | Iterable[float] | None = None,
        column_share: float | Iterable[float] | None = None,
        l2: float | Iterable[float] | None = None,
        split_noise: float | Iterable[float] | None = None,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class BoostingClassifier(Classifier):
    """Gradient-boosted trees, with early stopping."""

    def __init__(
        self,
        *,
        rounds: int | Iterable[int] | None = None,
        regularized: bool = False,
        learning_rate: float | Iterable[float] | None = None,
        leaves: int | Iterable[int] | None = None,
        min_leaf: int | Iterable[int] | None = None,
        row_share: float | Iterable[float] | None = None,
        column_share: float | Iterable[float] | None = None,
        l2: float | Iterable[float] | None = None,
        split_noise: float | Iterable[float] | None = None,
        costs: float | Iterable[float] | None = None,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class NetworkRegressor(Regressor):
    """A neural network with one hidden layer."""

    def __init__(
        self,
        *,
        hidden: int | Iterable[int] | None = None,
        decay: float | Iterable[float] | None = None,
        starts: int | Iterable[int] | None = None,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class NetworkClassifier(Classifier):
    """A neural network with one hidden layer."""

    def __init__(
        self,
        *,
        hidden: int | Iterable[int] | None = None,
        decay: float | Iterable[float] | None = None,
        starts: int | Iterable[int] | None = None,
        costs: float | Iterable[float] | None = None,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class SelectRegressor(Regressor):
    """Choose which columns to keep, by a search over subsets."""

    def __init__(
        self,
        *,
        model: Literal["ols", "logistic", "probit", "poisson"] | None = None,
        search: Literal["best", "forward", "backward", "both", "random", "zheng-loh"] | None = None,
        criterion: Literal["bic", "aic", "cp", "loo", "cv"] | None = None,
        force: str | int | Iterable[str | int] | None = None,
        max_size: int | None = None,
        starts: int | None = None,
        average: int | None = None,
        patience: int | None = None,
        firth: bool = False,
        ridge_if_separated: bool = False,
        no_intercept: bool = False,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class SelectClassifier(Classifier):
    """Choose which columns to keep, by a search over subsets."""

    def __init__(
        self,
        *,
        model: Literal["ols", "logistic", "probit", "poisson"] | None = None,
        search: Literal["best", "forward", "backward", "both", "random", "zheng-loh"] | None = None,
        criterion: Literal["bic", "aic", "cp", "loo", "cv"] | None = None,
        force: str | int | Iterable[str | int] | None = None,
        max_size: int | None = None,
        starts: int | None = None,
        average: int | None = None,
        patience: int | None = None,
        firth: bool = False,
        ridge_if_separated: bool = False,
        costs: float | Iterable[float] | None = None,
        no_intercept: bool = False,
        categorical: str | int | Iterable[str | int] | None = None,
        no_standardize: bool = False,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class CompareRegressor(Regressor):
    """The best of several models, or a blend of them, chosen by cross-validation."""

    def __init__(
        self,
        *,
        models: str | int | Iterable[str | int] | None = None,
        categorical: str | int | Iterable[str | int] | None = None,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...

class CompareClassifier(Classifier):
    """The best of several models, or a blend of them, chosen by cross-validation."""

    def __init__(
        self,
        *,
        models: str | int | Iterable[str | int] | None = None,
        costs: float | Iterable[float] | None = None,
        categorical: str | int | Iterable[str | int] | None = None,
        cv: Any | None = None,
        folds: int | None = None,
        gap: int | str | timedelta | None = None,
        window: int | str | timedelta | None = None,
        one_se: bool = False,
        metric: Literal["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None: ...
