"""What the tests on Dask share."""

import re

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

DECIMAL = re.compile(r"\d+\.\d+")


def start(workers):
    """A cluster of worker processes on loopback, which is not Dask's default one."""
    ports = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    cluster = LocalCluster(n_workers=workers, threads_per_worker=1, **ports)
    return Client(cluster, set_as_default=False)


def stop(client):
    cluster = client.cluster
    client.close()
    cluster.close()


def spread(frame, cuts=(0.1, 0.1, 0.45, 0.8)):
    """Uneven partitions, one of them empty, in the frame's order."""
    ends = [0, *(int(cut * len(frame)) for cut in cuts), len(frame)]
    parts = [frame.iloc[first:last] for first, last in zip(ends, ends[1:], strict=False)]
    return dd.from_map(lambda part: part, parts, meta=frame.iloc[:0], enforce_metadata=False)


def customers(rows=1500):
    """Gaps, weights, clusters, and a level that only the last rows have."""
    draw = np.random.default_rng(4)
    frame = pd.DataFrame(draw.normal(size=(rows, 4)), columns=["a", "b", "c", "d"])
    frame["region"] = draw.choice(["north", "south", "west"], rows)
    frame.loc[rows - 60 :, "region"] = "east"
    frame["branch"] = draw.integers(0, 40, rows)
    frame["visit"] = np.arange(rows) // 3
    frame["weight"] = draw.uniform(0.5, 2, rows)
    signal = frame["a"] - 0.5 * frame["b"] + (frame["region"] == "west")
    frame["spend"] = signal + draw.normal(size=40)[frame["branch"]] + draw.normal(size=rows)
    frame["left"] = np.where(signal + draw.logistic(size=rows) > 0, "yes", "no")
    frame["visits"] = draw.poisson(np.exp(0.3 * signal))
    frame["tier"] = np.array(["gold", "plain", "silver"])[np.digitize(signal + draw.normal(size=rows), [-0.5, 1])]
    frame.loc[draw.choice(rows, 30), "c"] = np.nan
    return frame


def returns(dates=120, assets=30):
    """A panel whose labels overlap, with gaps, and with no return yet on its last two dates."""
    draw = np.random.default_rng(5)
    days = pd.bdate_range("2020-01-01", periods=dates)
    index = pd.MultiIndex.from_product([days, [f"T{asset:02}" for asset in range(assets)]], names=["date", "ticker"])
    frame = pd.DataFrame(draw.normal(size=(len(index), 3)), index, ["value", "momentum", "size"]).reset_index()
    noise = pd.DataFrame(draw.normal(size=(dates + 2, assets))).rolling(3).sum().iloc[2:]
    frame["ret"] = 0.4 * frame["value"] + noise.to_numpy().ravel() + np.repeat(draw.normal(size=dates), assets)
    frame.loc[frame["date"] >= days[-2], "ret"] = np.nan
    frame.loc[draw.choice(len(frame), 40), "size"] = np.nan
    return frame


def assert_close(found, expected, place=""):
    """Every figure that the fit in memory has, but its times and the leave-one-out error."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            if key not in ("seconds", "loo_mspe"):
                assert key in found, f"{place}.{key}"
                assert_close(found[key], value, f"{place}.{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), f"{place}: {found} {expected}"
        for position, (own, other) in enumerate(zip(found, expected, strict=True)):
            assert_close(own, other, f"{place}[{position}]")
    elif isinstance(expected, str) and DECIMAL.search(expected):
        assert DECIMAL.sub("", found) == DECIMAL.sub("", expected), place
        assert_close(*([float(number) for number in DECIMAL.findall(text)] for text in (found, expected)), place)
    elif isinstance(expected, float | int) and not isinstance(expected, bool):
        assert found == pytest.approx(expected, rel=1e-9, abs=1e-11), place
    else:
        assert found == expected, place
