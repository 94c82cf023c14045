"""Python's results equal the command's, bit for bit."""

import io
from datetime import timedelta
from pathlib import Path

import numpy as np
import outsample
import pandas as pd
import pytest
from conftest import untimed
from outsample._catalogue import MODELS

CLASSIFIERS = ["logistic", "probit", "lda", "qda", "fisher", "kernel-fisher", "naive-bayes", "svm", "adaboost"]
QUICKER = {"boosting": {"rounds": 20}, "network": {"hidden": 2}, "blend": {"members": "1:ols,2:ridge:lambda=3"}}


def read(text, **options):
    """pandas' own parser may round the last digit."""
    return pd.read_csv(io.BytesIO(text.encode()), engine="pyarrow", **options)


@pytest.mark.parametrize("model", [model for model in MODELS if model != "fama-macbeth"])
def test_each_model(model, shops, command):
    target = "open" if model in CLASSIFIERS else "staff" if model == "poisson" else "sales"
    keywords = QUICKER.get(model, {})
    flags = " ".join(f"--{name} {value}" for name, value in keywords.items())
    result = outsample.fit(model, shops, target, seed=4, **keywords)
    expected = command(f"fit {model} data --target {target} --seed 4 --json --save theirs {flags}", shops)
    assert untimed(result.to_dict()) == untimed(expected)
    result.save("ours")
    assert Path("ours").read_text() == Path("theirs").read_text()


@pytest.mark.parametrize(
    ("words", "call"),
    [
        (
            "compare data --target open --models lasso,tree --importance",
            lambda data: outsample.compare(data, "open", models=["lasso", "tree"], importance=True),
        ),
        (
            "select data --target sales --average --force rent",
            lambda data: outsample.select(data, "sales", average=True, force="rent"),
        ),
        (
            "pca data --components 2 --drop name,open",
            lambda data: outsample.pca(data, components=np.int64(2), drop=("name", "open")),
        ),
        (
            "fit elastic-net data --target sales --lambda 1,10 --alpha 0.2,0.8 --one-se --test-fraction 0.25",
            lambda data: outsample.fit(
                "elastic-net",
                data,
                "sales",
                lambda_=np.array([1, 10]),
                alpha="0.2,0.8",
                one_se=True,
                test_fraction=0.25,
            ),
        ),
    ],
)
def test_each_verb(words, call, shops, command):
    assert untimed(call(shops).to_dict()) == untimed(command(f"{words} --json", shops))


def test_a_panel_in_an_index(panel, command):
    flat = panel.reset_index()[["value", "momentum", "ret", "date", "ticker"]]
    compared = outsample.compare(panel, "ret", gap=2, models="ridge")
    assert untimed(compared.to_dict()) == untimed(
        command("compare data --target ret --gap 2 --models ridge --json", flat)
    )
    fitted = outsample.fit("fama-macbeth", panel, "ret", gap=timedelta(days=3))
    assert untimed(fitted.to_dict()) == untimed(command("fit fama-macbeth data --target ret --gap 3d --json"))


def test_a_backtest_and_its_forecasts(panel, command):
    flat = panel.reset_index()
    result = outsample.backtest(flat, "ret", gap=2, models=["ridge", "lasso"], by_date="rank")
    words = "backtest data --target ret --gap 2 --models ridge,lasso --by-date rank --output out --json"
    assert untimed(result.to_dict()) == untimed(command(words, flat))
    expected = read(Path("out").read_text(), parse_dates=["date", "trained_through"])
    pd.testing.assert_frame_equal(
        result.forecasts.reset_index(drop=True), expected, check_dtype=False, check_exact=True
    )


@pytest.mark.parametrize(("model", "target"), [("ols", "sales"), ("lasso", "sales"), ("logistic", "open")])
@pytest.mark.filterwarnings("ignore::outsample.Note")
def test_forecasts_and_loading(model, target, shops, command):
    command(f"fit {model} data --target {target} --save model", shops)
    expected = read(command("predict model data --interval 0.9 --keep name"))
    for fitted in outsample.fit(model, shops, target), outsample.load("model"):
        forecast = fitted.predict(shops, interval=0.9, keep="name")
        pd.testing.assert_frame_equal(forecast, expected, check_dtype=False, check_exact=True)


@pytest.mark.parametrize(
    "layout", [np.ascontiguousarray, np.asfortranarray, lambda x: np.repeat(x, 2, 1)[::-1, ::2][::-1]]
)
def test_an_array_is_screened_as_a_file_is(layout, command):
    """It has a row number, subjects whose rows repeat, a gap, an infinity and a wild cell."""
    draw = np.random.default_rng(5)
    subject = draw.permutation(np.repeat(np.arange(40), 4))
    x = np.column_stack([np.arange(160), subject, draw.normal(size=(40, 3))[subject] + draw.normal(0, 0.05, (160, 3))])
    y = draw.normal(size=40)[subject]
    for spoiled in False, True:
        if spoiled:
            x[[5, 6, 7], [2, 3, 4]] = np.nan, np.inf, 9999
        frame = pd.DataFrame(x, columns=[f"x{j}" for j in range(5)]).assign(target=y)
        ridge = outsample.fit("ridge", layout(x), y)
        assert "subjects" in " ".join(ridge.notes)
        assert untimed(ridge.to_dict()) == untimed(command("fit ridge data --target target --json", frame))
        assert untimed(outsample.fit("ols", layout(x), y).to_dict()) == untimed(
            command("fit ols data --target target --json")
        )
        compared = outsample.compare(layout(x), y, models="ridge")
        # The note on the wild cell counts a file's rows from 1, and an array's from 0.
        expected = command("compare data --target target --models ridge --json")
        assert str(untimed(compared.to_dict())) == str(untimed(expected)).replace("row 8", "row 7")


def test_the_text_is_the_commands(shops, command):
    complete = shops.dropna().drop(columns="name")
    printed = command("fit ols data --target sales --folds 5", complete)
    assert repr(outsample.fit("ols", complete, "sales", folds=5)) == printed.rstrip()
