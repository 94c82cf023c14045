"""One job through the Python package: package_lap.py FOLDER WORD ..., where the words are the command's.

It prints `fit()`'s seconds by the race's clock, and then an estimator's by the wall clock, as a peer's are taken, on a
column-major array and on a row-major one.
"""

import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import outsample
import outsample.sklearn
from sklearn.model_selection import PredefinedSplit

from tables import FOLDS, read

(x, y), (new_x, new_y) = (read(Path(sys.argv[1]), half) for half in ("train", "test"))
verb, *options = " ".join(sys.argv[2:]).split(" --")
model = verb.split()[-1]
keywords: dict[str, Any] = {}
for name, _, value in (option.partition(" ") for option in options):
    keywords["lambda_" if name == "lambda" else name.replace("-", "_")] = value or True
folds = np.arange(len(y)) % FOLDS if {"lambda_", "components"} & keywords.keys() else None


def by_function() -> float:
    given: dict[str, Any] = keywords | {"test": (new_x, new_y), "fold_column": folds}
    result = outsample.select(x, y, **given) if model == "select" else outsample.fit(model, x, y, **given)
    seconds = result.to_dict()["seconds"]
    return float(seconds["fit"] + seconds["predict"])


def by_estimator(order: Any) -> float:
    rows = np.asarray(x, order=order)
    new_rows = np.asarray(new_x, order=order)
    name = model.title() + ("Classifier" if np.isin(y, [0, 1]).all() else "Regressor")
    estimator = getattr(outsample.sklearn, name)(cv=None if folds is None else PredefinedSplit(folds), **keywords)
    started = time.perf_counter()
    estimator.fit(rows, y).predict(new_rows)
    return time.perf_counter() - started


print(by_function(), by_estimator("F"), by_estimator("C"))
