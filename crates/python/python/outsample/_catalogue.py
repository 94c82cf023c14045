"""The library's tables of options, and keywords checked against them."""

from __future__ import annotations

import difflib
import inspect
import json
import math
import textwrap
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from typing import Any, NamedTuple, TypeVar

import numpy as np

from . import _native
from ._errors import OptionError

Function = TypeVar("Function", bound=Callable[..., Any])


class Option(NamedTuple):
    """One option of a job or of a model."""

    name: str
    keyword: str
    help: str
    type: str
    is_flag: bool
    names_column: bool

    @property
    def unset(self) -> bool | None:
        """The value that leaves it to the library."""
        return False if self.is_flag else None


Options = dict[str, Option]


class Estimator(NamedTuple):
    """A model and a task."""

    verb: str
    about: str
    for_classes: bool
    targets: str
    options: Options


def _by_keyword(options: Iterable[Mapping[str, Any]]) -> Options:
    return {option["keyword"]: Option(**option) for option in options}


# Our keywords for some that scikit-learn's users will type.
_IN_SCIKIT_LEARN = {"alpha": "lambda_", "n_estimators": "trees", "n_jobs": "threads", "random_state": "seed"}

_DESCRIPTION = json.loads(_native.describe())
THREADS = _by_keyword([_DESCRIPTION["threads"]])
FUNCTIONS = {name: _by_keyword(options) | THREADS for name, options in _DESCRIPTION["functions"].items()}
MODELS = {model["name"]: _by_keyword(model["options"]) for model in _DESCRIPTION["models"]}
ABOUT: dict[str, str] = {model["name"]: model["about"] for model in _DESCRIPTION["models"]}
ESTIMATORS = [
    Estimator(**kind | {"options": _by_keyword(kind["options"]) | THREADS}) for kind in _DESCRIPTION["estimators"]
]


def refuse_unknown(caller: str, options: Options, values: Mapping[str, Any]) -> None:
    """Raises TypeError for a keyword that is not among the options."""
    for keyword in values.keys() - options.keys():
        closest = difflib.get_close_matches(_IN_SCIKIT_LEARN.get(keyword, keyword), options, n=1)
        hint = f"did you mean {closest[0]}=?" if closest else "its help lists those that it has"
        raise TypeError(f"{caller} has no keyword {keyword}=; {hint}")


def encode(caller: str, options: Options, values: Mapping[str, Any]) -> str:
    """The values as JSON by their options' names, for the library to check."""
    refuse_unknown(caller, options, values)
    given = {options[keyword].name: _plain(keyword, value) for keyword, value in values.items() if value is not None}
    return json.dumps(given) if given else "{}"


def _plain(keyword: str, value: Any) -> Any:
    if isinstance(value, np.timedelta64):
        value = value.astype("timedelta64[us]")
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        raise OptionError(f"{keyword}= cannot be {value}; give a finite number")
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, timedelta):
        return f"{math.ceil(value.total_seconds())}s" if value.seconds or value.microseconds else f"{value.days}d"
    if isinstance(value, np.ndarray):
        return _plain(keyword, value.tolist())
    if isinstance(value, Iterable) and not isinstance(value, Mapping | bytes):
        return [_plain(keyword, item) for item in value]
    raise TypeError(f"{keyword}= cannot be a {type(value).__name__}; give a number, text, or a list of them")


def parameters(options: Options) -> list[inspect.Parameter]:
    """The options as keyword-only parameters."""
    kind = inspect.Parameter.KEYWORD_ONLY
    return [inspect.Parameter(keyword, kind, default=option.unset) for keyword, option in options.items()]


def documentation(options: Options) -> str:
    """The options as entries of a NumPy-style docstring."""

    def entry(option: Option) -> str:
        sentence = textwrap.fill(option.help + ".", 100, initial_indent="    ", subsequent_indent="    ")
        return f"{option.keyword} : {option.type}\n{sentence}"

    return "\n".join(map(entry, options.values()))


def with_keywords(options: Options, **more: str) -> Callable[[Function], Function]:
    """Lists the options in a function's signature, and in its docstring in place of `{options}`."""

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        *named, others = signature.parameters.values()
        rest = {keyword: option for keyword, option in options.items() if keyword not in signature.parameters}
        listed = signature.replace(parameters=[*named, *parameters(rest), others])
        function.__dict__["__signature__"] = listed
        function.__doc__ = inspect.cleandoc(function.__doc__ or "").format(options=documentation(rest), **more)
        return function

    return decorate
