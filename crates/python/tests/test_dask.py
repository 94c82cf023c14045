"""Jobs on a real cluster of worker processes, against the same jobs in memory."""

import os
import pickle
import signal
import threading
import time

import dask.dataframe as dd
import distributed
import numpy as np
import outsample
import pandas as pd
import pytest
from clusters import assert_close, customers, returns, spread, start, stop
from conftest import untimed
from outsample import _native

FEATURES = ["a", "b", "c", "d", "region"]


@pytest.fixture(scope="module")
def client():
    client = start(2)
    yield client
    stop(client)


def fitting(model, target, **keywords):
    return lambda data, **where: outsample.fit(model, data, target, **keywords, **where)


UNDATED = {
    "clustered": fitting("ols", "spend", features=FEATURES, cluster="branch", weights="weight"),
    "grouped": fitting("ridge", "spend", features=FEATURES, group="branch"),
    "grouped in order": fitting("ridge", "spend", features=FEATURES, group="visit", cv="purged", gap=20),
    "reserved": fitting("lasso", "spend", features=FEATURES, weights="weight", test_fraction=0.2),
    "given folds": fitting("elastic-net", "spend", features=FEATURES, fold_column="tier", missing="drop"),
    "pcr": fitting("pcr", "spend", features=FEATURES, missing="drop"),
    "lda": fitting("lda", "tier", features=FEATURES),
    "qda": fitting("qda", "left", features=["a", "b", "d"]),
    "logistic": fitting("logistic", "left", features=FEATURES, positive="no"),
    "probit": fitting("probit", "left", features=FEATURES),
    "poisson": fitting("poisson", "visits", features=FEATURES),
    "select": lambda data, **where: outsample.select(data, "spend", features=FEATURES, **where),
    "pca": lambda data, **where: outsample.pca(data, features=FEATURES, **where),
    "compare": lambda data, **where: outsample.compare(
        data, "spend", features=["a", "b", "d", "region"], models=["ols", "ridge"], **where
    ),
}

DATED = {
    "ols": fitting("ols", "ret"),
    "walk-forward": fitting("lasso", "ret", gap=5, missing="drop"),
    "demeaned": fitting("ridge", "ret", by_date="demean", gap="7d", missing="drop"),
    "backtest": lambda data, **where: outsample.backtest(data, "ret", models=["ridge"], **where),
}


@pytest.mark.parametrize("job", UNDATED)
def test_undated_partitions_give_the_result_in_memory(client, job):
    frame = customers()
    assert_close(UNDATED[job](spread(frame), client=client).to_dict(), UNDATED[job](frame).to_dict())


@pytest.mark.parametrize("is_shuffled", [False, True])
@pytest.mark.parametrize("job", DATED)
def test_dates_that_are_split_over_partitions_give_the_result_in_memory(client, job, is_shuffled):
    frame = returns().sample(frac=1, random_state=0) if is_shuffled else returns()
    assert_close(DATED[job](spread(frame), client=client).to_dict(), DATED[job](frame).to_dict())


def test_a_shuffled_panel_too_large_for_one_shard_goes_through_dasks_shuffle(client, tmp_path):
    draw = np.random.default_rng(9)
    frame = pd.DataFrame({"date": draw.integers(0, 200, 1_000_000), "x": draw.normal(size=1_000_000)})
    frame["ret"] = 0.1 * frame["x"] + np.sin(frame["date"]) + draw.normal(size=len(frame))
    spread(frame).to_parquet(tmp_path, write_index=False)
    job = fitting("ols", "ret", time="date", by_date="demean", classical_errors=True)
    with distributed.get_task_stream(client) as stream:
        found = job(tmp_path, client=client).to_dict()
    assert any("shuffle" in str(task["key"]) for task in stream.data)
    assert_close(found["coefficients"], job(frame).to_dict()["coefficients"])


def copied(rows):
    return pd.concat([customers(rows // 2)[["a", "b", "spend"]]] * 2).sample(frac=1, random_state=2, ignore_index=True)


def stacked(assets, dates=60):
    """One asset after another, with only the market's return to show the dates."""
    draw = np.random.default_rng(7)
    market = np.tile(draw.normal(size=dates), assets)
    shocks = np.tile(draw.normal(size=dates).cumsum(), assets)
    return pd.DataFrame(
        {"market": market, "a": draw.normal(size=len(market)), "spend": shocks + draw.normal(size=len(market))}
    )


@pytest.mark.parametrize(
    ("frame", "sign"), [(copied(1000), "repeat an earlier one"), (stacked(20), "market")], ids=["copies", "stacked"]
)
def test_rows_that_are_tied_together_unannounced_get_the_same_folds(client, frame, sign):
    job = fitting("ridge", "spend", test_fraction=0.2)
    expected = job(frame).to_dict()
    assert sign in str(expected["validation"])
    assert_close(job(spread(frame), client=client).to_dict(), expected)


def test_such_ties_in_a_large_table_are_refused_and_never_ignored(client):
    padding = {f"pad{column}": 0.0 for column in range(500)}
    for frame, remedy in [(copied(5000), "drop the copies"), (stacked(80), "time=")]:
        wide = pd.concat([frame, pd.DataFrame(padding, frame.index)], axis="columns")
        with pytest.raises(outsample.ModelError, match=remedy):
            outsample.fit("ridge", spread(wide), "spend", client=client)


def test_the_workers_make_no_difference(client):
    frame = spread(customers())
    on_two = UNDATED["reserved"](frame, client=client).to_dict()
    alone = start(1)
    try:
        assert untimed(UNDATED["reserved"](frame, client=alone).to_dict()) == untimed(on_two)
    finally:
        stop(alone)
    assert untimed(UNDATED["reserved"](frame).to_dict()) == untimed(on_two)


def test_a_folder_gives_what_it_does_on_one_machine(client, tmp_path):
    customers().to_parquet(tmp_path, partition_cols=["region"])
    job = UNDATED["clustered"]
    assert_close(job(tmp_path, client=client).to_dict(), job(tmp_path).to_dict())


def test_what_a_sample_would_miss_is_counted(client):
    """The table is larger than its excerpt, and one row holds the only third value, rare level and gap."""
    draw = np.random.default_rng(6)
    rows = 150_000
    frame = pd.DataFrame({"flag": draw.integers(0, 2, rows) * 1.0, "x": draw.normal(size=rows), "kind": "usual"})
    frame["y"] = frame["flag"] + draw.normal(size=rows)
    frame.loc[99_999, ["flag", "kind"]] = [2.0, "rare"]
    frame.loc[77_777, "x"] = np.nan
    found = outsample.fit("ols", spread(frame), "y", client=client)
    expected = outsample.fit("ols", frame, "y").to_dict()
    assert_close(found.to_dict()["coefficients"], expected["coefficients"])
    assert found.to_dict()["rows"] == {"read": rows, "used": rows - 1, "dropped": 1}
    assert set(expected["notes"]) < set(found.to_dict()["notes"])
    assert any("approximate" in note for note in found.notes)


def assert_lazily_equal(client, lazy, expected, folder):
    """Writing it holds each partition to the types that it declares."""
    assert isinstance(lazy, dd.DataFrame)
    client.compute(lazy.to_parquet(folder, compute=False, overwrite=True, write_index=True)).result()
    for found in [client.compute(lazy).result(), dd.read_parquet(folder).compute()]:
        assert [dtype.kind for dtype in found.dtypes] == [dtype.kind for dtype in expected.dtypes]
        pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_index_type=False, rtol=1e-8)


@pytest.mark.parametrize("goal", ["level", "rank"])
def test_a_backtests_forecasts_are_lazy_and_line_up_with_the_table(client, tmp_path, goal):
    frame = returns().sample(frac=1, random_state=1)
    frame["date"] = frame["date"].dt.tz_localize("Asia/Tokyo").where(frame.index != 2000)

    def forecasts(data, **where):
        return outsample.backtest(data, "ret", models=["ridge"], goal=goal, **where).forecasts

    expected = forecasts(frame)
    assert_lazily_equal(client, forecasts(spread(frame), client=client), expected, tmp_path / "forecasts")

    spread(frame).to_parquet(tmp_path / "table", write_index=False)
    found = client.compute(forecasts(tmp_path / "table", client=client)).result()
    assert frame.index[found.index].equals(expected.index)
    assert found["ticker"].tolist() == expected["ticker"].tolist()


def test_forecasts_of_new_rows_are_lazy_and_line_up_with_them(client, tmp_path):
    panel = returns().sample(frac=1, random_state=1)
    by_date = pickle.loads(pickle.dumps(DATED["demeaned"](panel)))
    lazy = by_date.predict(spread(panel), keep="ticker")
    assert_lazily_equal(client, lazy, by_date.predict(panel, keep="ticker"), tmp_path)

    frame = customers()
    classifier = UNDATED["lda"](frame)
    assert_lazily_equal(client, classifier.predict(spread(frame)), classifier.predict(frame), tmp_path)


def test_scores_and_saved_models_equal_those_in_memory(client, tmp_path):
    frame = customers().query("b > 0")
    scores = UNDATED["pca"](spread(frame), client=client).scores
    assert_lazily_equal(client, scores, UNDATED["pca"](frame).scores, tmp_path)
    found = UNDATED["grouped"](spread(frame), client=client).predict(frame, interval=0.9)
    pd.testing.assert_frame_equal(found, UNDATED["grouped"](frame).predict(frame, interval=0.9), rtol=1e-9)


def test_subjects_that_repeat_too_far_apart_for_the_excerpt_are_still_kept_together(client):
    draw = np.random.default_rng(8)
    subjects = 400_000
    frame = pd.DataFrame({"patient_id": np.tile(np.arange(subjects), 2), "x": draw.normal(size=2 * subjects)})
    frame["y"] = frame["x"] + draw.normal(size=len(frame))
    found = outsample.fit("ridge", spread(frame), "y", client=client)
    assert any("repeats after all" in note for note in found.notes)
    expected = outsample.fit("ridge", frame, "y", group="patient_id")
    assert_close(found.to_dict()["tuning"], expected.to_dict()["tuning"])


def test_a_model_that_needs_all_its_rows_is_left_out(client):
    frame = spread(customers())
    models = outsample.compare(frame, "spend", features=["a", "b"], models=["ols", "forest"], client=client).models
    assert "all its rows on one machine" in models.set_index("model").loc["forest", "skipped"]
    with pytest.raises(outsample.ModelError, match="all the rows on one machine"):
        outsample.fit("forest", frame, "spend", client=client)


def test_a_bad_cell_is_named_by_its_file_and_row(client, tmp_path):
    frame = customers()[["a", "weight", "spend"]]
    frame.loc[1003, "weight"] = -1
    for part, rows in enumerate([frame[:1000], frame[1000:]]):
        rows.to_parquet(tmp_path / f"part.{part}.parquet", index=False)
    with pytest.raises(outsample.DataError, match=r"part\.1\.parquet, row 4\b"):
        outsample.fit("ols", tmp_path, "spend", weights="weight", client=client)
    with pytest.raises(outsample.DataError, match=r"partition 3 of data, row 328\b"):
        outsample.fit("ols", spread(frame), "spend", weights="weight", client=client)


def test_partitions_that_change_between_passes_are_refused(client):
    frame = spread(customers()[["a", "spend"]]).map_partitions(lambda rows: rows.sample(frac=1))
    with pytest.raises(outsample.DataError, match="persist the table"):
        outsample.fit("ridge", frame, "spend", client=client)


def test_another_version_on_a_worker_is_a_clear_error(client):
    def age():
        real = _native.map_partition
        _native.unaged = real
        _native.map_partition = lambda order, *rest: real(order.replace(b"outsample ", b"outsample 0.0.", 1), *rest)

    client.run(age)
    try:
        with pytest.raises(outsample.ClusterError, match="install the same version"):
            outsample.compare(spread(customers()), "spend", client=client)
    finally:
        client.run(lambda: setattr(_native, "map_partition", _native.unaged))


TASKS = {
    "compare": lambda **where: outsample.compare(customers(600), "left", features=FEATURES, **where),
    "nested": lambda **where: outsample.compare(
        customers(150), "spend", features=FEATURES, models=["ridge", "tree"], **where
    ),
    "backtest": lambda **where: outsample.backtest(returns(), "ret", models=["ridge", "boosting"], gap="7d", **where),
}


@pytest.mark.parametrize("job", TASKS)
def test_tasks_give_the_same_bits(client, job):
    with distributed.get_task_stream(client) as stream:
        found = TASKS[job](client=client)
    assert len({task["worker"] for task in stream.data}) == 2
    assert untimed(found.to_dict()) == untimed(TASKS[job]().to_dict())
    assert all("outsample" not in "".join(names) for names in client.run(plugins).values())


def plugins(dask_worker):
    return list(dask_worker.plugins)


def running(dask_worker):
    return dask_worker.state.executing_count


def wait_until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def while_it_works(client, act):
    """Acts on the address of a worker, once that has a task."""

    def wait():
        busy = []
        wait_until(lambda: busy.extend(worker for worker, count in client.run(running).items() if count) or busy)
        act(busy[0])

    thread = threading.Thread(target=wait)
    thread.start()
    return thread


def slowly(rows):
    time.sleep(0.05)
    return rows


@pytest.mark.parametrize("mode", ["partitions", "tasks"])
def test_killing_a_worker_changes_no_result(client, mode):
    def job():
        if mode == "tasks":
            return TASKS["compare"](client=client)
        return UNDATED["logistic"](spread(customers()).map_partitions(slowly), client=client)

    expected = untimed(job().to_dict())
    before = client.run(os.getpid)
    killer = while_it_works(client, lambda worker: os.kill(before[worker], signal.SIGKILL))
    found = untimed(job().to_dict())
    killer.join()
    client.wait_for_workers(2)
    assert client.run(os.getpid) != before
    assert found == expected


@pytest.mark.parametrize("mode", ["partitions", "tasks"])
def test_an_interrupt_leaves_no_tasks(client, mode):
    """Left alone, either job would take many minutes."""
    frame = customers(200_000 if mode == "tasks" else 20_000)
    data = frame if mode == "tasks" else dd.from_pandas(frame, npartitions=500).map_partitions(slowly)
    interrupter = while_it_works(client, lambda _: os.kill(os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        outsample.compare(data, "left", features=FEATURES, models=["logistic", "svm"], client=client)
    interrupter.join()
    wait_until(lambda: not any(client.run(running).values()))
    wait_until(lambda: not client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))
