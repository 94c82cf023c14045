"""The Python package's time beside the command's on the race's jobs, and beside scikit-learn's on tiny ones.

A peer's time does not depend on how we are called. So the share of a ratio that is kept is the command's time over
Python's.
"""

import sys
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import speed
import tables
from runner import Setup, outsample, print_heading, print_row, run

HERE = Path(__file__).parent
LEAST_KEPT = 0.9


def job(setup: Setup, job: speed.Job) -> bool:
    folder = tables.write(job.shape, setup.home, setup.data)
    if not folder:
        return True
    grid = speed.tuning(job.name.split()[-1], folder)
    options = ["--fold-column", "fold", *grid] if grid else ["--drop", "fold"]
    best = np.full(4, np.inf)
    for _ in range(setup.laps):
        files = (folder / "train.parquet", "--test", folder / "test.parquet")
        seconds = outsample(setup, job.command, *files, *options).json()["seconds"]
        lap = run(sys.executable, HERE / "package_lap.py", folder, *job.command.split(), *(grid or ()))
        ours = map(float, lap.output.split()) if lap else [np.inf] * 3
        best = np.minimum(best, [seconds["fit"] + seconds["predict"], *ours])
    command, *others = best
    print_row(job.name, f"{command:.3g}", *(f"{command / seconds:.2f}" for seconds in others))
    return bool(command / others[0] >= LEAST_KEPT)


def microseconds(work: Callable[[], Any]) -> float:
    return float(np.median(timeit.repeat(work, number=20, repeat=25))) / 20 * 1e6


def tiny() -> bool:
    import outsample.sklearn as ours
    import pandas as pd
    from sklearn import linear_model, tree

    x, y = tables.simulate(tables.Shape("linear", 100, 5), 100)
    frame = pd.DataFrame(x, columns=list("abcde"))
    rivals = [
        ("least squares", ours.OlsRegressor(), linear_model.LinearRegression(), x, y),
        ("the same, on a frame", ours.OlsRegressor(), linear_model.LinearRegression(), frame, y),
        ("ridge", ours.RidgeRegressor(lambda_=1), linear_model.Ridge(), x, y),
        ("tuned lasso", ours.LassoRegressor(), linear_model.LassoCV(cv=10), x, y),
        ("logistic", ours.LogisticClassifier(), linear_model.LogisticRegression(), x, y > 0),
        ("tree", ours.TreeClassifier(no_prune=True), tree.DecisionTreeClassifier(), x, y > 0),
    ]

    def timed(model: Any, rows: Any, target: Any) -> list[float]:
        first = rows[:1]
        return [microseconds(lambda: model.fit(rows, target)), microseconds(lambda: model.predict(first))]

    print_heading("100 × 5", "Our fit, µs", "scikit-learn's", "Our one-row predict, µs", "scikit-learn's")
    is_met = True
    for name, own, theirs, rows, target in rivals:
        times = np.array([timed(own, rows, target), timed(theirs, rows, target)])
        print_row(name, *(f"{time:.0f}" for time in times.T.ravel()))
        is_met &= bool((times[0] < times[1]).all())
    return is_met


def main(setup: Setup, words: list[str]) -> bool:
    print_heading("Job", "The command's seconds", "Kept by fit()", "By an estimator", "By one on a row-major array")
    verdicts = [job(setup, each) for each in speed.JOBS if not words or set(words) & set(each.name.split())]
    return tiny() and all(verdicts)
