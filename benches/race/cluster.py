"""Fits on a Dask cluster of one-thread workers: memory at scale, and time beside dask-ml and the streamed command."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from runner import Setup, outsample, print_heading, print_row

HERE = Path(__file__).parent
COLUMNS = 50
PART_ROWS = 250_000
LARGE = 200
SMALL = 20
"""The numbers of parts."""

WORKER_BYTES = 1_500_000_000
LEAST_SPEEDUP = 1.7
LEAST_RATIO = 5
MOST_OF_STREAMED = 1.5
MOST_DRIVER_GROWTH = 1.25
EQUAL_ACCURACY = 1e-4
"""The most that a peer's coefficient may differ by, which is about a fifth of its standard error."""


def table(home: Path, parts: int, has_classes: bool) -> Path:
    """A folder of Parquet parts, in which ten of the columns matter. A smaller one has a larger one's first parts."""
    folder = home / "cluster" / f"{'classes' if has_classes else 'numbers'}-{parts}"
    folder.mkdir(parents=True, exist_ok=True)
    slopes = np.zeros(COLUMNS)
    slopes[:10] = np.linspace(-0.5, 0.5, 10)
    for part in range(parts):
        path = folder / f"part.{part}.parquet"
        if path.exists():
            continue
        draw = np.random.default_rng(part)
        x = draw.standard_normal((COLUMNS, PART_ROWS))
        x[1:] += 0.5 * x[0]
        signal = slopes @ x
        y = 1.0 * (signal > draw.logistic(size=PART_ROWS)) if has_classes else signal + draw.normal(size=PART_ROWS)
        columns = {f"x{column}": values for column, values in enumerate(x)} | {"y": y}
        pq.write_table(pa.table(columns), folder / "_part", compression="none", use_dictionary=False)
        (folder / "_part").rename(path)
    return folder


def lap(side: str, model: str, folder: Path, workers: int, memory: int = WORKER_BYTES) -> dict[str, Any]:
    words = [sys.executable, "-B", HERE / "cluster_lap.py", side, model, folder, workers, memory]
    figures: dict[str, Any] = json.loads(subprocess.check_output(list(map(str, words))))
    return figures


def best(setup: Setup, side: str, model: str, folder: Path, workers: int, memory: int = WORKER_BYTES) -> dict[str, Any]:
    return min((lap(side, model, folder, workers, memory) for _ in range(setup.laps)), key=lambda run: run["seconds"])


def scale(setup: Setup) -> bool:
    print_heading("Tuned lasso, rows", "Workers", "Seconds", "Passes", "MB sent back", "Driver, MB", "Worker, MB")
    drivers = []
    seconds = []
    for parts, workers in ((SMALL, 2), (LARGE, 2), (LARGE, 1)):
        run = best(setup, "outsample", "lasso", table(setup.home, parts, False), workers)
        megabytes = (f"{run[key] / 1e6:.0f}" for key in ("answered", "driver", "worker"))
        print_row(f"{parts * PART_ROWS:,}", workers, f"{run['seconds']:.1f}", run["passes"], *megabytes)
        drivers.append(run["driver"])
        seconds.append(run["seconds"])
    is_held = drivers[1] <= MOST_DRIVER_GROWTH * drivers[0] and run["worker"] <= WORKER_BYTES
    return bool(is_held and seconds[2] >= LEAST_SPEEDUP * seconds[1])


def race(setup: Setup, model: str) -> bool:
    folder = table(setup.home, SMALL, model == "logistic")
    one, two = (best(setup, "outsample", model, folder, workers) for workers in (1, 2))
    streamed = min(outsample(setup, f"fit {model}", folder, "--threads", 2).seconds for _ in range(setup.laps))
    held, free = (peer(setup, model, folder, memory, two["slopes"]) for memory in (WORKER_BYTES, 0))
    ours = (f"{seconds:.1f}" for seconds in (one["seconds"], two["seconds"], streamed))
    print_row(model, two["passes"], *ours, *(f"{seconds:.1f}" if seconds else "" for seconds in (held, free)))
    return bool((not held or held >= LEAST_RATIO * two["seconds"]) and two["seconds"] <= MOST_OF_STREAMED * streamed)


def peer(setup: Setup, model: str, folder: Path, memory: int, slopes: list[float]) -> float | None:
    """The seconds that dask-ml takes on two workers of this much memory, or of any for 0. It cannot tune a lasso."""
    if model == "lasso":
        return None
    run = best(setup, "dask-ml", model, folder, 2, memory)
    if not np.allclose(run["slopes"], slopes, rtol=0, atol=EQUAL_ACCURACY):
        sys.exit(f"dask-ml's {model} is not ours")
    return float(run["seconds"])


def main(setup: Setup, words: list[str]) -> bool:
    are_met = []
    models = [model for model in ("ols", "lasso", "logistic") if model in words or not words]
    if models:
        heading = f"{SMALL * PART_ROWS:,} rows, seconds"
        print_heading(heading, "Passes", "One worker", "Two", "Streamed", "dask-ml", "dask-ml, with no memory limit")
        are_met += [race(setup, model) for model in models]
    if "scale" in words or not words:
        are_met.append(scale(setup))
    return all(are_met)
