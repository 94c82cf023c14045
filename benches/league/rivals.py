"""The peers, each as its users would first run it."""

from typing import Any

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, CatBoostRegressor
from flaml import AutoML
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegressionCV, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

NAMES = ["CatBoost", "LightGBM", "FLAML", "linear"]
SEARCH_SECONDS = 30


def typed(predictors: pd.DataFrame) -> pd.DataFrame:
    """Plain names, which LightGBM needs, and categories for whatever is not a number."""
    columns = {}
    for position, (_, column) in enumerate(predictors.items()):
        is_number = column.dtype.kind in "if"
        levels = column.astype(object).where(column.notna(), "(missing)").astype(str)
        columns[f"x{position}"] = column if is_number else levels.astype("category")
    return pd.DataFrame(columns)


def fitted(name: str, x: pd.DataFrame, y: pd.Series, for_classes: bool) -> Any:
    categories = list(x.select_dtypes("category"))
    match name:
        case "CatBoost":
            booster = CatBoostClassifier if for_classes else CatBoostRegressor
            return booster(cat_features=categories, verbose=0, allow_writing_files=False).fit(x, y)
        case "LightGBM":
            return (LGBMClassifier if for_classes else LGBMRegressor)(verbose=-1).fit(x, y)
        case "FLAML":
            goal = (
                {"task": "classification", "metric": "log_loss"}
                if for_classes
                else {"task": "regression", "metric": "mse"}
            )
            search = AutoML(time_budget=SEARCH_SECONDS, seed=0, verbose=0, **goal)
            search.fit(x, y.to_numpy(dtype=object if for_classes else float))
            return search
    encoder = ColumnTransformer(
        [("levels", OneHotEncoder(handle_unknown="ignore", sparse_output=False), categories)],
        remainder=make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler()),
    )
    if for_classes:
        return make_pipeline(encoder, LogisticRegressionCV(scoring="neg_log_loss", max_iter=500)).fit(x, y)
    return make_pipeline(encoder, RidgeCV(np.geomspace(1e-3, 1e5, 40))).fit(x, y)


def forecast(name: str, training: pd.DataFrame, test: pd.DataFrame, for_classes: bool) -> np.ndarray:
    """A number for each test row, or a probability of each class."""
    x = typed(pd.concat([training, test], ignore_index=True).drop(columns="target"))
    model = fitted(name, x.iloc[: len(training)], training["target"], for_classes)
    return (model.predict_proba if for_classes else model.predict)(x.iloc[len(training) :])
