"""One Python peer on one job: peers.py LIBRARY METHOD FOLDER GRID. It prints the seconds and the test loss.

Imports and loading are not timed, and each library gets the memory layout that suits it.
"""

import importlib
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tables import FOLDS, read

library, method = sys.argv[1:3]
(x, y), (new_x, new_y) = (read(Path(sys.argv[3]), half) for half in ("train", "test"))
if library in ("sklearn", "intelex") and method in ("ols", "logistic", "forest", "svm", "knn"):
    x, new_x = np.ascontiguousarray(x), np.ascontiguousarray(new_x)
grid = np.array(sys.argv[4].split(","), float)
folds = PredefinedSplit(np.arange(len(y)) % FOLDS)
cores = os.cpu_count()
Work = Callable[[], np.ndarray]


def module(name: str) -> Any:
    """scikit-learn's module of this name, or Intel's version of it."""
    return importlib.import_module(f"{'sklearnex' if library == 'intelex' else 'sklearn'}.{name}")


def fit_and_predict(*steps: Any) -> Work:
    return lambda: make_pipeline(*steps).fit(x, y).predict(new_x)


def with_covariance(model: Any) -> Work:
    """These peers give no standard errors, so the matrix behind them is added."""

    def work() -> np.ndarray:
        model.fit(x, y)
        weighted = x
        if method == "logistic":
            weighted = x / (2 * np.cosh((x @ np.ravel(model.coef_) + model.intercept_) / 2))[:, None]
        np.linalg.inv(weighted.T @ weighted)
        return model.predict(new_x) > 0.5 if method == "logistic" else model.predict(new_x)

    return work


def principal_components(decomposition: Any) -> Work:
    """One decomposition a fold serves every number of components."""

    def predictions(rows: np.ndarray, outcomes: np.ndarray, others: np.ndarray) -> np.ndarray:
        reduce = make_pipeline(StandardScaler(), decomposition.PCA(len(grid), svd_solver="covariance_eigh"))
        scores = reduce.fit_transform(rows)
        return outcomes.mean() + (reduce.transform(others) * (outcomes @ scores) / (scores**2).sum(0)).cumsum(1)

    def work() -> np.ndarray:
        errors = [predictions(x[kept], y[kept], x[held]) - y[held, None] for kept, held in folds.split()]
        return predictions(x, y, new_x)[:, (np.vstack(errors) ** 2).sum(0).argmin()]

    return work


def adelie_lasso(adelie: Any) -> Work:
    def work() -> np.ndarray:
        scaler, options = StandardScaler(), {"n_threads": cores, "progress_bar": False}
        rows = np.asfortranarray(scaler.fit_transform(x))
        family = adelie.glm.gaussian(y) if method == "lasso" else adelie.glm.binomial(y)
        tuned = adelie.cv_grpnet(rows, family, n_folds=FOLDS, min_ratio=grid[-1] / grid[0], seed=0, **options)
        path = tuned.fit(rows, family, **options)
        eta = path.intercepts[-1] + scaler.transform(new_x) @ path.betas[-1].toarray()[0]
        return eta if method == "lasso" else eta > 0

    return work


def choose() -> Work:
    own: Any = importlib.import_module({"intelex": "sklearnex"}.get(library, library))
    match library, method:
        case "adelie", _:
            return adelie_lasso(own)
        case "glum", _:
            family = "normal" if method == "ols" else "binomial"
            return with_covariance(own.GeneralizedLinearRegressor(family=family, alpha=0, gradient_tol=1e-8))
        case "lightgbm", _:
            return fit_and_predict(own.LGBMClassifier(n_estimators=200, n_jobs=cores, verbose=-1))
        case "xgboost", _:
            by_leaf = {"grow_policy": "lossguide", "max_leaves": 31, "max_depth": 0}
            return fit_and_predict(own.XGBClassifier(n_estimators=200, learning_rate=0.1, n_jobs=cores, **by_leaf))
        case _, "lasso":
            # Its squared error is divided by 2n. Scaling once for all folds leaks a little, in its favour.
            lasso = module("linear_model").LassoCV(alphas=grid / (2 * len(y)), cv=folds, n_jobs=cores)
            return fit_and_predict(StandardScaler(), lasso)
        case _, "pcr":
            return principal_components(module("decomposition"))
        case _, "ols":
            return with_covariance(module("linear_model").LinearRegression())
        case _, "logistic":
            solver = "lbfgs" if library == "intelex" else "newton-cholesky"
            return with_covariance(module("linear_model").LogisticRegression(C=1e12, tol=1e-8, solver=solver))
        case _, "tree":
            return fit_and_predict(module("tree").DecisionTreeClassifier(min_samples_leaf=20))
        case _, "forest":
            return fit_and_predict(module("ensemble").RandomForestClassifier(100, n_jobs=cores, random_state=0))
        case _, "adaboost":
            return fit_and_predict(module("ensemble").AdaBoostClassifier(n_estimators=200))
        case _, "boosting":
            return fit_and_predict(
                module("ensemble").HistGradientBoostingClassifier(max_iter=200, early_stopping=False)
            )
        case _, "svm":
            return fit_and_predict(StandardScaler(), module("svm").SVC(C=1, gamma=1 / x.shape[1], cache_size=1000))
        case _, "knn":
            return fit_and_predict(StandardScaler(), module("neighbors").KNeighborsClassifier(51, n_jobs=cores))
    sys.exit(f"{library} has no entry for {method}")


timed = choose()
started = time.perf_counter()
predicted = timed()
# For labels of 0 and 1, the mean squared error is the error rate.
print(time.perf_counter() - started, np.mean((predicted - new_y) ** 2))
