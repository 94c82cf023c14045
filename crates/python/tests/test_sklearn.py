"""The estimators, by scikit-learn's own checks and in its tools."""

import joblib
import numpy as np
import outsample
import outsample.sklearn as ours
import pandas as pd
import polars as pl
import pytest
from sklearn import config_context, linear_model
from sklearn.base import BaseEstimator, clone
from sklearn.feature_selection import SelectFromModel
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

ESTIMATORS = [name for name in ours.__all__ if issubclass(getattr(ours, name), BaseEstimator)]

REPEATS = "check_sample_weight_equivalence_on_dense_data"
RANDOM = {REPEATS: "its random draws, or those of its inner folds, go by row, and repeating a row adds rows"}
CANNOT_APPLY = {
    **dict.fromkeys(["BaggingRegressor", "BaggingClassifier", "ForestRegressor", "ForestClassifier"], RANDOM),
    **dict.fromkeys(["BoostingRegressor", "BoostingClassifier", "AdaboostClassifier"], RANDOM),
    **dict.fromkeys(["CompareRegressor", "CompareClassifier"], {REPEATS: "it takes no list of splits"}),
    **dict.fromkeys(
        ["SelectRegressor", "SelectClassifier"], {REPEATS: "many subsets of 30 columns fit 15 rows exactly"}
    ),
    **dict.fromkeys(
        ["LdaClassifier", "FisherClassifier"], {"check_sample_weights_shape": "the classes have no spread"}
    ),
    "NetworkRegressor": {REPEATS: "rounding leads it to another local minimum"},
    "KnnClassifier": {"check_classifiers_train": "a tied vote is drawn at random, and not given to the first class"},
}

# The tests are built without optimising.
QUICKER = {
    "Select": {"max_size": 2},
    "Compare": {"models": ["ridge", "tree"], "folds": 2},
    "Boosting": {"rounds": 30, "regularized": True},
    "Forest": {"trees": 20},
    "Bagging": {"trees": 20},
    "Network": {"starts": 1, "hidden": 3},
}


@pytest.mark.parametrize("name", ESTIMATORS)
@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks(name):
    estimator = getattr(ours, name)(**QUICKER.get(name.removesuffix("Regressor").removesuffix("Classifier"), {}))
    check_estimator(estimator, expected_failed_checks=CANNOT_APPLY.get(name))
    check_dataframe_column_names_consistency(name, estimator)


def test_an_estimator_is_the_model_that_fit_gives(shops, tmp_path):
    x = shops.drop(columns=["sales", "open"])
    lasso = ours.LassoRegressor().fit(x, shops["sales"])
    result = outsample.fit("lasso", shops, "sales", drop="open")
    np.testing.assert_array_equal(lasso.predict(x), result.predict(shops)["prediction"])
    with pytest.warns(outsample.Note, match="unseen"):
        lasso.predict(x.assign(region="east"))
    assert lasso.setting_ == result.setting
    slopes = dict(zip(lasso.coef_names_, lasso.coef_, strict=True))
    assert slopes["region=west"] == result.coefficients.set_index("term")["estimate"]["region=west"] != 0
    np.testing.assert_array_equal(clone(lasso).fit(pl.from_pandas(x), shops["sales"]).coef_, lasso.coef_)
    lasso.model_.save(tmp_path / "model")
    assert outsample.load(tmp_path / "model").features == result.model.features


def test_coefficients_equal_scikit_learns(arrays):
    x, y = arrays
    weights = np.arange(100) % 3
    ridge = ours.RidgeRegressor(lambda_=5, no_standardize=True).fit(x, y, sample_weight=weights)
    expected = linear_model.Ridge(5).fit(x, y, sample_weight=weights)
    np.testing.assert_allclose([*ridge.coef_, ridge.intercept_], [*expected.coef_, expected.intercept_], rtol=1e-9)
    for classes in np.where(y > 0, "b", "A"), np.digitize(y, [-1, 1]) * 5:
        logistic = ours.LogisticClassifier().fit(x, classes)
        expected = linear_model.LogisticRegression(C=1e12, tol=1e-10, solver="newton-cg").fit(x, classes)
        np.testing.assert_allclose(logistic.predict_proba(x), expected.predict_proba(x), atol=1e-6)
        np.testing.assert_array_equal(logistic.predict(x), expected.predict(x))
        baseline = expected.coef_[0] if len(expected.coef_) > 1 else 0
        np.testing.assert_allclose(logistic.coef_, expected.coef_ - baseline, atol=1e-5)


def test_tuning_on_the_callers_splits_chooses_as_a_grid_search_does(arrays):
    folds = PredefinedSplit(np.arange(100) % 4)
    grid = [0.1, 1, 3, 10, 30]
    search = GridSearchCV(ours.LassoRegressor(), {"lambda_": grid}, cv=folds, scoring="neg_mean_squared_error")
    assert ours.LassoRegressor(lambda_=grid, cv=folds).fit(*arrays).setting_ == search.fit(*arrays).best_params_


def test_in_a_pipeline_in_parallel_and_on_disk(arrays, tmp_path):
    pipeline = make_pipeline(StandardScaler(), SelectFromModel(ours.LassoRegressor()), ours.ElasticNetRegressor())
    grid = {"elasticnetregressor__l1_ratio": [0.1, 0.9], "elasticnetregressor__lambda_": [1, 1000]}
    search = GridSearchCV(pipeline, grid, cv=ours.SafeDefault(3), n_jobs=2).fit(*arrays)
    assert search.best_params_["elasticnetregressor__lambda_"] == 1 and search.best_score_ > 0.7
    joblib.dump(search, tmp_path / "search")
    np.testing.assert_array_equal(joblib.load(tmp_path / "search").predict(arrays[0]), search.predict(arrays[0]))


def test_an_index_of_dates_makes_the_tuning_walk_forward(panel):
    panel = panel.dropna().sample(frac=1, random_state=0)
    x = panel.drop(columns="ret")
    found = ours.RidgeRegressor(gap=2).fit(x, panel["ret"]).setting_
    assert found == outsample.fit("ridge", panel, "ret", gap=2, drop="ticker").setting
    assert found != ours.RidgeRegressor().fit(x.to_numpy(), panel["ret"].to_numpy()).setting_
    dates = panel.index.get_level_values("date")
    assert found == ours.RidgeRegressor(gap=2).fit(x.to_numpy(), panel["ret"].to_numpy(), time=dates).setting_


def test_market_values_are_relative_weights_although_they_are_whole(arrays):
    values = np.random.default_rng(0).integers(10**6, 10**7, 100)
    forest = ours.ForestRegressor(trees=10)
    expected = clone(forest).fit(*arrays, sample_weight=values / 2**30).predict(arrays[0])
    np.testing.assert_allclose(forest.fit(*arrays, sample_weight=values).predict(arrays[0]), expected)


def test_what_applies_to_some_models_is_absent_from_the_others(arrays):
    assert not hasattr(ours.SvmClassifier(), "predict_proba") and not hasattr(ours.FisherClassifier(), "predict_proba")
    assert hasattr(ours.SvmClassifier(probabilities=True), "predict_proba")
    assert not hasattr(ours.TreeRegressor().fit(*arrays), "coef_")
    with pytest.raises(outsample.OptionError, match="l1_ratio= cannot be 2"):
        ours.ElasticNetRegressor(l1_ratio=2).fit(*arrays)


def test_separated_classes_get_a_slight_penalty_and_a_note(arrays):
    x = arrays[0]
    probit = ours.ProbitClassifier().fit(x, x[:, 0] > 0)
    assert probit.score(x, x[:, 0] > 0) > 0.97 and "separated" in probit.notes_[0]


def day_numbers(panel):
    return pd.factorize(panel.index.get_level_values("date"), sort=True)[0]


@pytest.mark.parametrize("where", ["index", "level", "column", "values", "polars", "y", "beside y", "text", "digits"])
def test_walk_forward_trains_on_the_past_wherever_the_dates_are(where, panel):
    panel = panel.dropna().sample(frac=1, random_state=0)
    dates = panel.index.get_level_values("date")
    x, time = {
        "index": (panel, None),
        "level": (panel, "date"),
        "column": (panel.reset_index(), None),
        "values": (["any text"] * len(panel), dates.to_numpy()),
        "polars": (pl.from_pandas(panel.reset_index()), "date"),
        "y": (panel.to_numpy(), None),
        "beside y": (panel.reset_index(drop=True), None),
        "text": (panel.set_axis(dates.strftime("%Y-%m-%d")), None),
        "digits": (panel.set_axis(dates.strftime("%Y%m%d").astype(int)), None),
    }[where]
    days = day_numbers(panel)
    splitter = ours.WalkForward(4, gap=3, window=8, time=time)
    splits = list(splitter.split(x, panel[["ret"]] if where.endswith("y") else None))
    assert len(splits) == splitter.get_n_splits() == 4
    for train, test in splits:
        last = days[test].min() - 4
        assert train.tolist() == np.flatnonzero((last - 8 < days) & (days <= last)).tolist()
        assert test.tolist() == np.flatnonzero(np.isin(days, days[test])).tolist()


@pytest.mark.parametrize(
    ("splitter", "count"), [(ours.PurgedKFold(5, gap=2), 5), (ours.CombinatorialPurged(gap=2), 15)]
)
def test_purged_folds_train_on_all_that_is_beyond_the_gap(splitter, count, panel):
    days = day_numbers(panel)
    splits = list(splitter.split(panel))
    assert len(splits) == splitter.get_n_splits() == count
    for train, test in splits:
        distance = np.abs(days[:, None] - np.unique(days[test])).min(axis=1)
        assert train.tolist() == np.flatnonzero(distance > 2).tolist()


def test_the_safe_default_stops_a_leak_that_shuffling_has():
    """The target is noise, and each row is there three times."""
    draw = np.random.default_rng(0)
    copies = draw.permutation(np.repeat(np.arange(100), 3))
    x = draw.normal(size=(100, 3))[copies]
    y = draw.normal(size=100)[copies]
    nearest = ours.KnnRegressor(neighbors=1)
    assert cross_val_score(nearest, x, y, cv=5).mean() > 0.7
    assert cross_val_score(nearest, x, y, cv=ours.SafeDefault()).mean() < 0


def test_groups_stay_together(arrays):
    groups = np.arange(100) % 13
    for train, test in ours.SafeDefault(4).split(*arrays, groups):
        assert not set(groups[train]) & set(groups[test])


def test_a_splitter_says_when_it_has_no_dates_and_refuses_misaligned_ones(panel):
    with pytest.warns(outsample.Note, match="found no dates"):
        ours.WalkForward(3).split(panel.to_numpy())
    dates = panel.index.to_frame()["date"]
    with pytest.raises(outsample.OptionError, match="another index"):
        ours.WalkForward(3, time=dates).split(panel[::-1])


def test_dates_can_be_routed_to_a_splitter(panel):
    panel = panel.dropna().sample(frac=1, random_state=0)
    x = panel.drop(columns="ret")
    expected = cross_val_score(linear_model.Ridge(), x, panel["ret"], cv=ours.WalkForward(3))
    with config_context(enable_metadata_routing=True):
        cv = ours.WalkForward(3).set_split_request(time=True)
        routed = {"time": panel.index.get_level_values("date")}
        found = cross_val_score(linear_model.Ridge(), x.to_numpy(), panel["ret"].to_numpy(), cv=cv, params=routed)
    np.testing.assert_allclose(found, expected)


def test_years_in_an_index_order_a_panel(arrays):
    index = pd.MultiIndex.from_product([range(10), range(2000, 2010)], names=["firm", "year"])
    years = index.get_level_values("year")
    for train, test in ours.SafeDefault(3).split(pd.DataFrame(arrays[0], index), arrays[1]):
        assert years[train].max() < years[test].min()
