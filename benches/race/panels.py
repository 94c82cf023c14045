"""A backtest and a comparison of large panels, beside the loop that people write with scikit-learn."""

import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from sklearn.linear_model import LassoCV, RidgeCV
from sklearn.model_selection import TimeSeriesSplit

from runner import Run, Setup, outsample, print_heading, print_row

ASSETS, FACTORS, HORIZON, MONTH = 3000, 50, 20, 21
PERSISTENCE, MISSING, DATES_A_PART = 0.97, 0.05, 100
NAMES = [f"x{j}" for j in range(FACTORS)]
# The whole loop takes hours, so a few evenly spaced refits stand for it.
TIMED_REFITS = 3


def write(setup: Setup, dates: int) -> Path:
    """Slow factors with gaps, of which three give an IC near 0.05, and a forward return that the last dates lack."""
    path = setup.home / "tables" / f"panel-{ASSETS}-{dates}-{FACTORS}.parquet"
    if path.exists():
        return path
    path.parent.mkdir(exist_ok=True)
    rng = np.random.default_rng(dates)
    days = pd.bdate_range("2015-01-05", periods=dates).to_numpy()
    total = np.cumsum(rng.normal(0, 0.015, (dates + HORIZON, 1)) + rng.normal(0, 0.02, (dates + HORIZON, ASSETS)), 0)
    noise = total[HORIZON:] - total[:-HORIZON]
    noise[-HORIZON:] = np.nan
    tickers = pa.array([f"A{asset}" for asset in range(ASSETS)] * DATES_A_PART)
    factors = rng.standard_normal((FACTORS, ASSETS))
    schema = pa.schema(
        [("date", pa.timestamp("us")), ("ticker", pa.string()), *((n, pa.float64()) for n in [*NAMES, "y"])]
    )
    with pq.ParquetWriter(path.with_suffix(".part"), schema) as writer:
        for first in range(0, dates, DATES_A_PART):
            x = np.empty((FACTORS, DATES_A_PART, ASSETS))
            for date in range(DATES_A_PART):
                factors = PERSISTENCE * factors + np.sqrt(1 - PERSISTENCE**2) * rng.standard_normal(factors.shape)
                x[:, date] = factors
            y = noise[first : first + DATES_A_PART] + 0.0045 * (0.7 * x[0] + 0.5 * x[1] - 0.5 * x[2])
            x[rng.random(x.shape, dtype=np.float32) < MISSING] = np.nan
            numbers = [pa.array(column.ravel(), from_pandas=True) for column in [*x, y]]
            keys = [pa.array(np.repeat(days[first : first + DATES_A_PART], ASSETS)), tickers]
            writer.write_table(pa.table([*keys, *numbers], names=schema.names).cast(schema))
    path.with_suffix(".part").rename(path)
    return path


def loop_seconds(path: Path, dates: int) -> float:
    """The same backtest with scikit-learn's own tuners. Reading and demeaning are done once, and are not counted."""

    def demeaned(name: str) -> np.ndarray:
        values = pq.read_table(path, columns=[name])[0].to_numpy().reshape(dates, ASSETS)[:-HORIZON]
        return np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True)).ravel()

    x, y = np.column_stack([demeaned(name) for name in NAMES]), demeaned("y")
    starts = range(dates // 5, dates, MONTH)
    began = time.perf_counter()
    for part in range(TIMED_REFITS):
        start = starts[(2 * part + 1) * len(starts) // (2 * TIMED_REFITS)]
        rows = (start - HORIZON) * ASSETS
        folds = TimeSeriesSplit(3, gap=HORIZON * ASSETS)
        for model in RidgeCV(np.geomspace(1e2, 1e8, 10)), LassoCV(cv=folds):
            model.fit(x[:rows], y[:rows]).predict(x[start * ASSETS : (start + MONTH) * ASSETS])
    return (time.perf_counter() - began) * len(starts) / TIMED_REFITS


def main(setup: Setup) -> bool:
    def best(command: str, table: Path, *more: object) -> Run:
        return min((outsample(setup, command, table, *more) for _ in range(setup.laps)), key=lambda lap: lap.seconds)

    long, short = write(setup, 2500), write(setup, 500)
    options = f"--gap {HORIZON} --refit-every {MONTH} --models ridge,lasso"
    backtest = best(f"backtest {options}", long, "--output", setup.home / "forecasts.csv")
    comparison = best("compare", short)
    loop = loop_seconds(long, 2500)
    print_heading("Job", "Seconds", "Peak MB")
    print_row(f"`backtest {options}`, 2500 dates", f"{backtest.seconds:.1f}", f"{backtest.megabytes:.0f}")
    print_row(f"The loop in scikit-learn, from {TIMED_REFITS} of its refits", f"{loop:.0f}", "")
    print_row("`compare`, 500 dates", f"{comparison.seconds:.1f}", f"{comparison.megabytes:.0f}")
    is_quick = backtest.seconds < min(30, loop / 20) and comparison.seconds < 60
    return is_quick and backtest.megabytes < 4000
