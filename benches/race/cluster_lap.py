"""One fit on a fresh cluster: cluster_lap.py SIDE MODEL FOLDER WORKERS MEMORY. SIDE is outsample or dask-ml."""

import json
import logging
import resource
import sys
import time
from collections.abc import Callable
from typing import Any

from distributed import Client, LocalCluster


def peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def load(side: str) -> None:
    __import__("outsample._dask" if side == "outsample" else "dask_ml.linear_model")


def ours(client: Client, model: str, folder: str) -> dict[str, Any]:
    import outsample

    answers = []
    gather: Callable[[Any], Any] = client.gather

    def counting(futures: Any) -> Any:
        values = gather(futures)
        answers.append(len(values[0] or b""))
        return values

    client.gather = counting  # type: ignore[method-assign, assignment, unused-ignore]
    terms = outsample.fit(model, folder, "y", client=client, progress=False).to_dict()["coefficients"]
    return {"slopes": [term["estimate"] for term in terms[1:]], "passes": len(answers), "answered": sum(answers)}


def peer(model: str, folder: str) -> dict[str, Any]:
    import dask.dataframe as dd
    from dask_ml.linear_model import LinearRegression, LogisticRegression

    rows = dd.read_parquet(folder).persist().to_dask_array(lengths=True)
    # It has no unpenalised fit. Newton's method is its fastest solver here, and its default, ADMM, far slower.
    estimator = (LinearRegression if model == "ols" else LogisticRegression)(solver="newton", C=1e12)
    return {"slopes": estimator.fit(rows[:, :-1], rows[:, -1]).coef_.tolist()}


if __name__ == "__main__":
    side, model, folder, workers, memory = sys.argv[1:]
    cluster = LocalCluster(
        n_workers=int(workers),
        threads_per_worker=1,
        memory_limit=int(memory),
        host="127.0.0.1",
        dashboard_address=None,
        silence_logs=logging.ERROR,
    )
    with cluster, Client(cluster) as client:
        load(side)
        client.run(load, side)
        started = time.perf_counter()
        figures = ours(client, model, folder) if side == "outsample" else peer(model, folder)
        figures["seconds"] = time.perf_counter() - started
        print(json.dumps(figures | {"driver": peak_bytes(), "worker": max(client.run(peak_bytes).values())}))
