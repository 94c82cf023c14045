"""Writes the two files of types that follow the library's catalogue. Run it after adding a model or an option."""

from pathlib import Path

import outsample.sklearn
from outsample._catalogue import FUNCTIONS, MODELS, Options
from outsample.sklearn._estimators import Estimator

PACKAGE = Path(__file__).parents[1] / "python" / "outsample"
NOTICE = "Written by `tools/stubs.py` from the library's catalogue."

KEYWORDS = f'''"""Each function's keywords, for type checkers. {NOTICE}"""

from collections.abc import Iterable
from datetime import timedelta
from typing import Literal, TypedDict

from ._table import Column
'''

ESTIMATORS = f"""# {NOTICE}

from collections.abc import Iterable
from datetime import timedelta
from typing import Any, Literal

from .._table import Column
from ._estimators import Classifier, Regressor
from ._splitters import CombinatorialPurged, PurgedKFold, SafeDefault, WalkForward
"""


def annotations(*groups: Options) -> dict[str, str]:
    """Each keyword's type. Two models may give one keyword different types."""
    types: dict[str, dict[str, None]] = {}
    for options in groups:
        for keyword, option in options.items():
            types.setdefault(keyword, {})[option.type] = None
    flags = {keyword for keyword, alternatives in types.items() if list(alternatives) == ["bool"]}
    return {keyword: " | ".join([*types[keyword], *([] if keyword in flags else ["None"])]) for keyword in types}


def keywords() -> str:
    """The text of `_keywords.py`. What most functions share is declared once."""
    types = {
        name: annotations(options, *(MODELS.values() if name == "fit" else [])) for name, options in FUNCTIONS.items()
    }
    text = KEYWORDS
    bases: list[tuple[str, dict[str, str]]] = [("TypedDict", {})]

    def declare(name: str, fields: dict[str, str]) -> str:
        base, inherited = next(base for base in reversed(bases) if base[1].items() <= fields.items())
        own = [f"    {keyword}: {type}\n" for keyword, type in fields.items() if keyword not in {*inherited, "target"}]
        bases.append((name, fields))
        return f"\n\nclass {name}({base}, total=False):\n{''.join(own)}"

    def shared(*names: str) -> dict[str, str]:
        first, *others = (types[name] for name in names)
        return {keyword: type for keyword, type in first.items() if all(other.get(keyword) == type for other in others)}

    text += declare("_Reading", shared(*types))
    text += declare("_Columns", shared("pca", "backtest", "fit"))
    text += declare("_Target", shared("backtest", "fit"))
    text += declare("_Validation", shared("compare", "select", "fit"))
    return text + "".join(declare(f"{name.title()}Keywords", fields) for name, fields in types.items())


def estimators() -> str:
    """The text of `sklearn/__init__.pyi`."""
    names = outsample.sklearn.__all__
    text = ESTIMATORS + "\n__all__ = [\n" + "".join(f'    "{name}",\n' for name in names) + "]\n"
    for made in (getattr(outsample.sklearn, name) for name in names):
        if not issubclass(made, Estimator):
            continue
        options = made._kind.options
        text += f'\nclass {made.__name__}({made.__base__.__name__}):\n    """{made._kind.about}."""\n\n'
        text += "    def __init__(\n        self,\n        *,\n"
        for keyword, type in annotations(options).items():
            text += f"        {keyword}: {type} = {options[keyword].unset},\n"
        text += "    ) -> None: ...\n"
    return text


def files() -> dict[Path, str]:
    """What each file should hold."""
    return {PACKAGE / "_keywords.py": keywords(), PACKAGE / "sklearn" / "__init__.pyi": estimators()}


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text, encoding="utf-8")
