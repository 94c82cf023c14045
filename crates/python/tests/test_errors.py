"""Each mistake is a ValueError or a TypeError that names keywords."""

import pickle

import numpy as np
import outsample
import pandas as pd
import pytest
from outsample import DataError, FileError, ModelError, OptionError, fit

X = np.arange(12.0).reshape(6, 2) ** 1.5
Y = np.array([1.0, 3, 2, 5, 4, 7])
MIXED = pd.DataFrame({"a": [1.5, 2.5, "oops", 4.5, 5.5, 6.5], "y": Y})

MISTAKES = [
    (TypeError, "did you mean lambda_=", lambda: fit("ridge", X, Y, lamda=1)),
    (TypeError, "no keyword trees=", lambda: fit("ridge", X, Y, trees=1)),
    (TypeError, "name of a model first", lambda: fit(X, Y, "y")),
    (TypeError, "cannot be a dict", lambda: fit("ridge", X, Y, folds={})),
    (TypeError, "cannot be a NoneType", lambda: fit("ridge", None, Y)),
    (TypeError, "complex", lambda: fit("ols", X + 1j, Y)),
    (TypeError, "with a file", lambda: fit("ols", "data.csv", Y)),
    (OptionError, "no model 'rigde'", lambda: fit("rigde", X, Y)),
    (OptionError, "lambda_= cannot be -1", lambda: fit("ridge", X, Y, lambda_=-1)),
    (OptionError, "lambda_= cannot be nan", lambda: fit("ridge", X, Y, lambda_=np.nan)),
    (OptionError, "threads= cannot be 0", lambda: fit("ridge", X, Y, threads=0)),
    (OptionError, 'gap= needs ordered folds; use cv="walk-forward"', lambda: fit("ridge", X, Y, cv="kfold", gap=1)),
    (OptionError, "features= is empty", lambda: fit("ols", X, Y, features=[])),
    (OptionError, r"target= has the shape \(5,\)", lambda: fit("ols", X, Y[:5])),
    (OptionError, "name the column to predict with target=", lambda: fit("ols", X, None)),
    (OptionError, "another index", lambda: fit("ols", {"a": pd.Series(Y), "y": pd.Series(Y)[::-1]}, "y")),
    (TypeError, "did you mean seed=", lambda: fit("forest", X, Y, random_state=0)),
    (DataError, "test is an array of 3", lambda: fit("ols", X, Y, test=[np.ones((6, 3)), Y])),
    (DataError, "two axes", lambda: fit("ols", Y, Y)),
    (DataError, "no rows|empty", lambda: fit("ols", X[:0], Y[:0])),
    (DataError, "no rows|empty", lambda: fit("ols", MIXED[:0], "y")),
    (DataError, "did you mean `x1`", lambda: fit("ols", X, "x11")),
    (DataError, "data, row 2, column `a`", lambda: fit("ols", MIXED, "y")),
    (DataError, "its own name", lambda: fit("ols", MIXED[["a", "a", "y"]], "y")),
    (DataError, "has 1 columns", lambda: fit("ols", X, Y).predict(X[:, :1])),
    (DataError, "has 3 columns", lambda: fit("ols", X, Y).predict(np.ones((2, 3)))),
    (DataError, "keep=", lambda: fit("ols", X, Y).predict(X, keep="id")),
    (ModelError, "the row at data, row 1 ", lambda: fit("poisson", X, Y * [1, -1, 1, 1, 1, 1])),
    (ModelError, "not a saved outsample model", lambda: outsample.load(__file__)),
    (FileError, "cannot read nowhere.csv", lambda: fit("ols", "nowhere.csv", "y")),
    (FileError, "cannot load", lambda: outsample.load("nowhere")),
    (FileError, "cannot write", lambda: fit("ols", X, Y).save("no/such/folder")),
]


@pytest.mark.parametrize(("kind", "words", "mistake"), MISTAKES)
def test_a_mistake(kind, words, mistake):
    with pytest.raises(kind, match=words) as caught:
        mistake()
    assert isinstance(caught.value, ValueError | TypeError)
    assert "--" not in str(caught.value) and "⟨" not in str(caught.value)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_an_odd_column_that_is_left_out_stops_nothing():
    assert fit("ols", MIXED.assign(b=X[:, 0]), "y", drop="a").model.features == ["b"]
