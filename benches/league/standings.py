"""What `cargo xtask league` runs: standings.py BINARY [TABLE ...]. It prints the table of docs/compare.md."""

import json
import subprocess
import sys
import tempfile
import time
import warnings
from statistics import geometric_mean

import numpy as np
import pandas as pd
import rivals
from sources import SOURCES, split


def ours(binary: str, training: pd.DataFrame, test: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    """The model that `compare` chooses with no option, and its forecast of the test rows."""
    with tempfile.TemporaryDirectory() as folder:
        training.to_csv(f"{folder}/training.csv", index=False)
        test.drop(columns="target").to_csv(f"{folder}/test.csv", index=False)
        compare = [binary, "compare", "training.csv", "--target", "target", "--save", "model", "--json"]
        answer = json.loads(subprocess.check_output(compare, cwd=folder))
        predict = [binary, "predict", "model", "test.csv", "--output", "forecast.csv"]
        subprocess.run(predict, cwd=folder, check=True, capture_output=True)
        return answer["chosen"], pd.read_csv(f"{folder}/forecast.csv", skip_blank_lines=False)


def main(binary: str, wanted: list[str]) -> None:
    unknown = set(wanted) - {source.name for source in SOURCES}
    if unknown:
        sys.exit(f"no table is called {', '.join(sorted(unknown))}; see benches/league/sources.py")
    ratios = []
    print(
        "| Table | Chosen | Loss over the best peer's | Best peer | Seconds | CatBoost's |\n|---|---|---|---|---|---|"
    )
    for source in (source for source in SOURCES if source.name in wanted or not wanted):
        training, test = split(source)
        for_classes = source.kind == "classes"
        classes = sorted(training["target"].unique()) if for_classes else []
        outcomes = test["target"].to_numpy()
        truth = outcomes[:, None] == np.array(classes) if for_classes else outcomes
        losses = {}
        seconds = {}
        for name in ["outsample", *rivals.NAMES]:
            started = time.perf_counter()
            if name == "outsample":
                chosen, columns = ours(binary, training, test)
                forecast = columns[[f"p_{level}" for level in classes] or "prediction"].to_numpy()
            else:
                forecast = rivals.forecast(name, training, test, for_classes)
            seconds[name] = time.perf_counter() - started
            losses[name] = np.square(forecast - truth).sum()
        best = min(rivals.NAMES, key=lambda name: losses[name])
        ratios.append(losses["outsample"] / losses[best])
        times = f"{seconds['outsample']:.1f} | {seconds['CatBoost']:.1f}"
        print(f"| `{source.name}` | {chosen} | {ratios[-1]:.3f} | {best} | {times} |", flush=True)
    print(f"\nGeometric mean {geometric_mean(ratios):.3f}, worst {max(ratios):.3f}")


warnings.simplefilter("ignore")
main(sys.argv[1], sys.argv[2:])
