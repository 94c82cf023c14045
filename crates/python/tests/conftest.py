import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def shops():
    """Text, gaps, an identifier, a number and a class to predict."""
    draw = np.random.default_rng(1)
    rows = 120
    frame = pd.DataFrame(
        {
            "name": [f"shop {row}" for row in draw.permutation(rows)],
            "size": draw.normal(size=rows),
            "rent": draw.normal(size=rows),
            "staff": draw.integers(1, 9, rows),
            "region": draw.choice(["north", "south", "west"], rows),
        }
    )
    frame["sales"] = 2 * frame["size"] + (frame["region"] == "west") + draw.normal(size=rows)
    frame["open"] = np.where(frame["rent"] + draw.logistic(size=rows) > 0, "yes", "no")
    frame.loc[[3, 50], "rent"] = np.nan
    return frame


@pytest.fixture
def panel():
    """Sixty dates of twenty assets. The last two dates have no return yet."""
    draw = np.random.default_rng(2)
    dates = pd.bdate_range("2020-01-01", periods=60)
    index = pd.MultiIndex.from_product([dates, [f"T{asset:02}" for asset in range(20)]], names=["date", "ticker"])
    frame = pd.DataFrame(draw.normal(size=(len(index), 2)), index, ["value", "momentum"])
    frame["ret"] = 0.4 * frame["value"] + draw.normal(size=len(index))
    frame.loc[dates[-2] :, "ret"] = np.nan
    return frame


@pytest.fixture
def arrays():
    draw = np.random.default_rng(3)
    x = draw.normal(size=(100, 4))
    return x, x @ [1.0, -2.0, 0.0, 0.5] + draw.normal(size=100)


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs the command in a new folder, where `frame` is the Parquet file `data`."""
    monkeypatch.chdir(tmp_path)

    def run(words, frame=None):
        if frame is not None:
            frame.to_parquet("data", index=False)
        done = subprocess.run([sys.executable, "-m", "outsample", *words.split()], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout) if "--json" in words else done.stdout

    return run


def untimed(figures):
    if isinstance(figures, list):
        return list(map(untimed, figures))
    if isinstance(figures, dict):
        return {key: untimed(value) for key, value in figures.items() if key != "seconds"}
    return figures
