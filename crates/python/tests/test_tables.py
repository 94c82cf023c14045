"""Every kind of table goes in, and results come back in the same kind, lined up with it."""

import pickle

import duckdb
import numpy as np
import outsample
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import untimed

KINDS = {
    "polars": (pl.from_pandas, pl.DataFrame, lambda frame: frame.to_pandas()),
    "lazy": (lambda frame: pl.from_pandas(frame).lazy(), pl.DataFrame, lambda frame: frame.to_pandas()),
    "pyarrow": (pa.table, pa.Table, lambda frame: frame.to_pandas()),
    "reader": (lambda frame: pa.table(frame).to_reader(7), pa.Table, lambda frame: frame.to_pandas()),
    "duckdb": (lambda frame: duckdb.from_arrow(pa.table(frame)), duckdb.DuckDBPyRelation, lambda frame: frame.df()),
    "dict": (lambda frame: {name: frame[name].to_numpy() for name in frame}, np.ndarray, pd.DataFrame),
    "records": (lambda frame: frame.to_records(index=False), np.ndarray, pd.DataFrame),
}


def assert_same(frame, expected):
    pd.testing.assert_frame_equal(frame, expected.reset_index(drop=True), check_dtype=False, check_exact=True)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.filterwarnings("ignore::outsample.Note")
def test_a_fit_is_the_same_from_any_kind(kind, shops):
    convert, frame_type, to_pandas = KINDS[kind]
    expected = outsample.fit("logistic", shops, "open", weights=shops["staff"].to_numpy())
    result = outsample.fit("logistic", convert(shops), "open", weights=shops["staff"].to_numpy())
    assert untimed(result.to_dict()) == untimed(expected.to_dict())
    forecast = result.predict(convert(shops), keep=["name"])
    assert isinstance(forecast, frame_type) and isinstance(result.coefficients, frame_type)
    assert to_pandas(forecast)["prediction"].isna().tolist() == shops["rent"].isna().tolist()
    assert_same(to_pandas(forecast).dropna().reset_index(drop=True), expected.predict(shops, keep=["name"]).dropna())
    assert_same(to_pandas(result.coefficients), expected.coefficients)


@pytest.mark.parametrize("kind", KINDS)
def test_a_backtest_is_the_same_from_any_kind_and_pickles(kind, panel):
    convert, frame_type, to_pandas = KINDS[kind]
    flat = panel.reset_index()
    result = pickle.loads(pickle.dumps(outsample.backtest(convert(flat), "ret", gap=2, models="ridge")))
    assert isinstance(result.forecasts, frame_type)
    assert_same(to_pandas(result.forecasts), outsample.backtest(flat, "ret", gap=2, models="ridge").forecasts)


def test_a_path(shops, tmp_path):
    path = tmp_path / "shops.csv"
    shops.dropna().to_csv(path, index=False)
    forecast = outsample.fit("ols", path, "sales").predict(str(path), keep="name")
    assert forecast["name"].tolist() == shops.dropna()["name"].tolist()
    assert (
        forecast["prediction"].tolist()
        == outsample.fit("ols", shops, "sales").predict(shops.dropna())["prediction"].tolist()
    )


def test_forecasts_follow_a_shuffled_index_even_if_the_frame_is_then_changed(panel):
    expected = outsample.backtest(panel, "ret", gap=2, models="ridge").forecasts
    shuffled = panel.sample(frac=1, random_state=0).swaplevel()
    result = outsample.backtest(shuffled, "ret", gap=2, models="ridge")
    shuffled.index = panel.index
    shuffled.loc[:, "ret"] = 0.0
    assert list(result.forecasts) == ["prediction", "ret", "model", "trained_through"]
    pd.testing.assert_frame_equal(result.forecasts.swaplevel().sort_index(), expected)
    pd.testing.assert_series_equal(expected["ret"], panel["ret"].loc[expected.index])
    assert (expected["trained_through"] < expected.index.get_level_values("date")).all()


@pytest.mark.parametrize(
    "dates",
    [
        pd.date_range("2020-01-01", periods=100),
        pd.date_range("2020-01-01", periods=100, tz="Asia/Tokyo", name="when"),
        pd.period_range("2010-01", periods=100, freq="M"),
        pd.Index(pd.date_range("2020-01-01", periods=100).date),
    ],
)
def test_dates_in_an_index_make_the_folds_walk_forward(dates, arrays):
    frame = pd.DataFrame(arrays[0], dates)
    result = outsample.fit("ridge", frame, arrays[1])
    assert result.to_dict()["validation"]["scheme"] == "walk-forward"
    assert result.predict(frame).index.equals(dates)
    assert outsample.fit("ridge", arrays[0], arrays[1], time=dates).setting == result.setting
    assert outsample.fit("ridge", arrays[0], pd.Series(arrays[1], dates)).setting == result.setting


def test_numbers_in_an_index_are_no_predictor(arrays):
    index = pd.Index(np.random.default_rng(0).integers(0, 1000, 100), name="account")
    frame = pd.DataFrame(arrays[0], index, list("abcd"))
    assert outsample.fit("ols", frame, arrays[1]).model.features == list("abcd")
    assert outsample.fit("ols", frame, arrays[1], numeric="account").model.features == [*"abcd", "account"]


def test_least_squares_equals_numpys_and_scores_test_rows(arrays):
    x, y = arrays
    expected = np.linalg.lstsq(np.column_stack([np.ones(80), x[:80]]), y[:80], rcond=None)[0]
    result = outsample.fit("ols", x[:80], y[:80], test=(x[80:], y[80:]))
    np.testing.assert_allclose(result.coefficients["estimate"], expected, rtol=1e-10)
    errors = y[80:] - expected[0] - x[80:] @ expected[1:]
    assert result.scores["sample"].tolist() == ["train", "test"]
    assert result.scores["mspe"][1] == pytest.approx(np.mean(errors**2))
    np.testing.assert_allclose(result.predict(x[80:])["prediction"], y[80:] - errors)


def test_changing_an_array_after_the_fit_changes_no_forecast(arrays):
    x, y = arrays
    new = x[:5].copy()
    expected = outsample.fit("ridge", x.copy(), y).predict(new, interval=0.9)
    result = outsample.fit("ridge", x, y)
    x[:] = 0
    np.testing.assert_array_equal(result.predict(new, interval=0.9), expected)
    assert "<svg" not in result._repr_html_() and "has been changed" in result._repr_html_()


def test_components_are_not_scored_on_an_array_that_has_been_shuffled(arrays):
    result = outsample.pca(arrays[0])
    np.random.default_rng(0).shuffle(arrays[0])
    with pytest.raises(outsample.DataError, match="has been changed"):
        _ = result.scores


@pytest.mark.parametrize("labels", [[0, 1], [False, True], ["0", "1"], ["007", "b"], [-1.5, 2.5]])
def test_classes_come_back_as_they_went_in(labels, arrays):
    frame = pd.DataFrame(arrays[0]).assign(label=np.array(labels)[(arrays[0][:, 0] > 0).astype(int)])
    predicted = outsample.fit("tree", frame, "label", task="classification").predict(frame)["prediction"]
    assert predicted.tolist() == frame["label"].tolist()
    assert type(predicted.tolist()[0]) is type(labels[0])


def test_a_target_taken_from_the_frame_is_not_also_a_predictor(shops):
    assert "sales" not in outsample.fit("ols", shops, shops["sales"]).model.features
    for table in shops, pl.from_pandas(shops), pa.table(shops), shops.to_records(index=False):
        assert "sales" not in outsample.fit("ols", table, shops["sales"].to_numpy()).model.features
    with pytest.raises(outsample.OptionError, match="could give it away"):
        outsample.fit("ols", shops, shops["sales"] * 2)
    with pytest.raises(outsample.OptionError, match="another index"):
        outsample.fit("ols", shops.drop(columns="sales"), shops["sales"].sort_values())
    assert "staff" in outsample.fit("ols", shops, "sales", weights=1 / shops["staff"]).model.features


def test_nullable_and_categorical_columns(shops):
    typed = shops.convert_dtypes().astype({"region": "category"})
    assert untimed(outsample.fit("ols", typed, "sales").to_dict()) == untimed(
        outsample.fit("ols", shops, "sales").to_dict()
    )


def test_an_unseen_level_is_warned_of(shops):
    result = outsample.fit("ridge", shops, "sales")
    with pytest.warns(outsample.Note) as caught:
        result.predict(shops.head(1).assign(region="east"))
    assert "`east`" in str(caught[0].message) and caught[0].filename == __file__


def test_principal_components_equal_numpys(arrays):
    frame = pd.DataFrame(arrays[0], [f"row {row}" for row in range(100)])
    frame.iloc[7, 0] = np.nan
    complete = frame.dropna().to_numpy()
    result = outsample.pca(frame)
    variances = np.linalg.eigvalsh(np.corrcoef(complete.T))[::-1]
    np.testing.assert_allclose(result.components["variance"], variances)
    standardized = (complete - complete.mean(axis=0)) / complete.std(axis=0)
    assert result.scores.index.equals(frame.dropna().index)
    np.testing.assert_allclose(result.scores, standardized @ result.loadings.set_index("term").to_numpy(), atol=1e-12)


def test_the_memory_order_changes_no_bit():
    """There are enough rows for a warm start, and they do not fill their last tile."""
    draw = np.random.default_rng(0)
    x = draw.normal(size=(40_003, 24))
    y = x[:, 0] + draw.logistic(size=len(x)) > 0
    by_row, by_column = (outsample.fit("logistic", layout, y) for layout in (x, np.asfortranarray(x)))
    assert untimed(by_row.to_dict()) == untimed(by_column.to_dict())


def test_levels_that_are_also_columns_are_read_once(panel):
    doubled = panel.reset_index().set_index(["date", "ticker"], drop=False)
    forecasts = outsample.backtest(doubled, "ret", gap=2, models="ridge").forecasts
    expected = outsample.backtest(panel, "ret", gap=2, models="ridge").forecasts
    pd.testing.assert_series_equal(forecasts["prediction"], expected["prediction"])


def test_quantile_bins_and_sparse_columns(arrays):
    x, y = arrays
    frame = pd.DataFrame({"bin": pd.qcut(x[:, 0], 3), "sparse": pd.arrays.SparseArray(x[:, 1]), "y": y})
    plain = pd.DataFrame({"bin": frame["bin"].astype(str), "sparse": x[:, 1], "y": y})
    assert outsample.fit("ols", frame, "y").predict(frame).equals(outsample.fit("ols", plain, "y").predict(plain))


def test_a_model_of_named_columns_says_how_it_reads_an_array(shops):
    result = outsample.fit("ols", shops, "sales", features=["staff", "size"])
    with pytest.warns(outsample.Note, match="taken to be size, staff") as caught:
        forecast = result.predict(shops[["size", "staff"]].to_numpy())
    assert caught[0].filename == __file__
    assert forecast["prediction"].tolist() == result.predict(shops)["prediction"].tolist()


def test_a_loaded_model_refuses_an_array_of_another_width(arrays, tmp_path):
    x, y = arrays
    for drop in [], ["x1"]:
        result = outsample.fit("ols", x, y, drop=drop)
        result.save(tmp_path / "model")
        np.testing.assert_array_equal(outsample.load(tmp_path / "model").predict(x), result.predict(x))
    outsample.fit("ols", x, y).save(tmp_path / "model")
    with pytest.raises(outsample.DataError, match="has 5 columns"):
        outsample.load(tmp_path / "model").predict(np.column_stack([y, x]))
