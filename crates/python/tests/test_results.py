"""What a result shows, and what survives pickling."""

import pickle
import re

import outsample
import pytest

TABLES = {
    "fit": ["coefficients", "scores", "curve", "thresholds", "importances"],
    "compare": ["models", "importances"],
    "rank": ["models"],
    "backtest": ["forecasts", "by_year", "by_model", "quantiles", "refits"],
    "pca": ["components", "loadings", "scores"],
}


@pytest.mark.parametrize("job", TABLES)
def test_a_pickle_has_everything(job, shops, panel, tmp_path):
    result = {
        "fit": lambda: outsample.fit("lasso", shops, "open", nested=True, folds=3, importance=True),
        "compare": lambda: outsample.compare(shops, "sales", models="ridge", importance=True),
        "rank": lambda: outsample.compare(panel, "ret", gap=2, goal="rank", models="ridge"),
        "backtest": lambda: outsample.backtest(panel, "ret", gap=2, models="ridge"),
        "pca": lambda: outsample.pca(shops),
    }[job]()
    copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(result))))
    assert (copy.to_dict(), repr(copy), copy.notes) == (result.to_dict(), repr(result), result.notes)
    assert "<svg" in copy._repr_html_()
    copy.report(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text().startswith("<!DOCTYPE html>")
    for table in TABLES[job]:
        assert len(getattr(copy, table)) > 0 and getattr(copy, table).equals(getattr(result, table))
    if hasattr(result, "predict"):
        new = panel if job == "rank" else shops.dropna()
        assert copy.predict(new).equals(result.predict(new))


def test_the_refit_that_a_comparison_prints_is_python_and_gives_its_forecasts(shops):
    result = outsample.compare(shops.dropna(), "sales", models=["lasso", "tree"], seed=3)
    line = re.search(r"outsample\.fit\(.*", repr(result))[0]
    refitted = eval(line, {"outsample": outsample, "data": shops.dropna()})
    assert refitted.predict(shops.dropna()).equals(result.predict(shops.dropna()))
    assert result.skill and result.goal == "level" and result.chosen == result.models["model"][0]


def test_words_name_keywords_and_never_flags(shops):
    result = outsample.compare(shops, "sales", models="ridge")
    assert "features= or categorical=" in " ".join(result.notes)
    assert not re.search(r"\s--[a-z]", repr(result))


def test_a_columns_name_stays_text_in_a_notebook(shops):
    markup = outsample.fit("ols", shops.rename(columns={"size": "<script>$a$"}), "sales")._repr_html_()
    assert "<script>" not in markup and "&lt;script&gt;$a$" in markup and "mathjax_ignore" in markup
    assert ":root" not in markup and "\nbody" not in markup
