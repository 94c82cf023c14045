"""The manual's Python runs, and the types and docstrings follow the catalogue."""

import inspect
import re
import runpy
from pathlib import Path

import nbclient
import nbformat
import outsample
import outsample.sklearn
import pytest

PACKAGE = Path(__file__).parents[1]
ROOT = PACKAGE.parents[1]
PAGES = [ROOT / "README.md", PACKAGE / "README.md", *ROOT.glob("docs/*.md")]


def blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: str(page.relative_to(ROOT)))
def test_a_pages_python_runs(page, tmp_path, monkeypatch):
    (tmp_path / "xtask").symlink_to(ROOT / "xtask")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in blocks(page):
        exec(compile(block, page, "exec"), names)


def execute(notebook, folder):
    """The notebook's outputs, and every message that its kernel sent."""
    messages = []

    class Client(nbclient.NotebookClient):
        def process_message(self, message, *rest):
            messages.append(message)
            return super().process_message(message, *rest)

    Client(notebook, timeout=900, resources={"metadata": {"path": folder}}).execute()
    return [output for cell in notebook.cells for output in cell.get("outputs", [])], messages


def test_the_notebook_runs_and_shows_plots(tmp_path):
    outputs, _ = execute(nbformat.read(ROOT / "docs/backtest.ipynb", 4), tmp_path)
    assert sum("<svg" in output.get("data", {}).get("text/html", "") for output in outputs) >= 2
    assert not [output for output in outputs if output.get("name") == "stderr"]


def test_a_notebook_shows_progress_and_then_clears_it(tmp_path):
    cell = """
import signal, threading, numpy as np, outsample
x = np.random.default_rng(0).normal(size=(5000, 10))
threading.Timer(2, signal.raise_signal, [signal.SIGINT]).start()
try:
    outsample.fit("forest", x, "x0", trees=100_000)
except KeyboardInterrupt:
    pass
"""
    outputs, messages = execute(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell)]), tmp_path)
    assert any("<progress" in str(message["content"].get("data")) for message in messages)
    assert [output["data"]["text/html"] for output in outputs] == [""]


def test_the_generated_types_are_current():
    for path, text in runpy.run_path(PACKAGE / "tools/stubs.py")["files"]().items():
        assert path.read_text(encoding="utf-8") == text, "run tools/stubs.py"


def test_every_keyword_is_documented():
    functions = [outsample.compare, outsample.fit, outsample.select, outsample.pca, outsample.backtest]
    for public in [
        *functions,
        outsample.Model.predict,
        *(getattr(outsample.sklearn, name) for name in outsample.sklearn.__all__),
    ]:
        for name in inspect.signature(public).parameters.keys() - {"self", "keywords"}:
            assert re.search(rf"^\s*(\w+, )*{name}\b", public.__doc__, re.M), (public, name)
