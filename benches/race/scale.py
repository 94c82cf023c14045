"""How time and memory grow with the rows, and what whole files cost."""

import sys
from pathlib import Path

import pyarrow.csv
import pyarrow.parquet as pq

import tables
from runner import Run, Setup, outsample, print_heading, print_row, run
from tables import Shape

COLUMNS = 20

# (command, kind of table, the smaller number of rows)
MODELS = [
    ("fit ols", "linear", 200_000),
    ("fit ridge", "linear", 200_000),
    ("fit lasso", "linear", 200_000),
    ("fit elastic-net", "linear", 200_000),
    ("fit pcr", "linear", 200_000),
    ("select --search best", "linear", 200_000),
    ("fit logistic", "binary", 200_000),
    ("fit probit", "binary", 200_000),
    ("fit poisson", "counts", 200_000),
    ("fit logistic --penalty lasso", "binary", 20_000),
    ("fit lda", "binary", 200_000),
    ("fit qda", "binary", 200_000),
    ("fit fisher", "binary", 200_000),
    ("fit naive-bayes", "binary", 200_000),
    ("fit tree --min-leaf 20 --no-prune", "curved", 20_000),
    ("fit forest --trees 50", "curved", 20_000),
    ("fit bagging --trees 10", "curved", 20_000),
    ("fit adaboost --rounds 200", "curved", 20_000),
    ("fit boosting --rounds 200", "curved", 20_000),
    ("fit knn --neighbors 51", "curved", 5000),
    ("fit svm --kernel linear --cost 1", "binary", 20_000),
    ("fit svm --cost 1", "curved", 5000),
    ("fit kernel-fisher", "curved", 500),
    ("fit network --hidden 5", "curved", 2000),
]

PANDAS = """
import sys, pandas
from sklearn.linear_model import LinearRegression
table = pandas.read_csv(sys.argv[1], engine="pyarrow")
LinearRegression().fit(table.drop(columns="y"), table["y"])
"""


def growth(setup: Setup) -> bool:
    """Each model at n and 10n rows. The time is the fit and a prediction of a tenth as many rows."""
    print_heading("Command", "Rows", "Seconds", "At 10× the rows", "Peak MB", "At 10× the rows")
    for command, kind, rows in MODELS:
        figures = []
        for count in (rows, 10 * rows):
            folder = tables.write(Shape(kind, count, COLUMNS, count // 10), setup.home, None)
            assert folder
            options = ("--test", folder / "test.parquet", "--drop", "fold")
            laps = [outsample(setup, command, folder / "train.parquet", *options) for _ in range(setup.laps)]
            seconds = min(lap.json()["seconds"]["fit"] + lap.json()["seconds"]["predict"] for lap in laps)
            figures.append((seconds, laps[0].megabytes))
        (seconds, megabytes), (later, larger) = figures
        growths = f"{later / seconds:.1f}×", f"{megabytes:.0f}", f"{larger / megabytes:.1f}×"
        print_row(f"`{command}`", f"{rows:,}", f"{seconds:.3f}", *growths)
    return True


def large_parquet(setup: Setup, kind: str) -> Path:
    path = setup.home / "tables" / f"{kind}-5000000-50.parquet"
    if not path.exists():
        parts = (tables.as_arrow(*tables.simulate(Shape(kind, 0, 50), 1_000_000, part)) for part in range(5))
        first = next(parts)
        with pq.ParquetWriter(path.with_suffix(".part"), first.schema) as writer:
            writer.write_table(first)
            for part in parts:
                writer.write_table(part)
        path.with_suffix(".part").rename(path)
    return path


def files(setup: Setup) -> bool:
    """Whole commands, reading and scoring included."""

    def report(job: str, done: Run, gap: str = "") -> Run:
        print_row(job, f"{done.seconds:.1f}", f"{done.megabytes:.0f}", gap)
        return done

    def slopes(done: Run) -> list[float]:
        return [row["estimate"] for row in done.json()["coefficients"]]

    (setup.home / "tables").mkdir(exist_ok=True)
    print_heading("Job", "Seconds", "Peak MB", "Largest difference in a coefficient from the fit in memory")
    is_met, model = True, setup.home / "model.json"
    for command in ("fit ols", "fit ridge", "fit lasso", "fit pcr", "select", "fit lda", "fit logistic"):
        table = large_parquet(setup, "binary" if command in ("fit lda", "fit logistic") else "linear")
        streamed, held = (
            outsample(setup, command, table, "--save", model),
            outsample(setup, command, table, "--memory", 4000),
        )
        gap = max(abs(a - b) for a, b in zip(slopes(streamed), slopes(held), strict=True))
        is_met &= report(f"`{command}`, 5,000,000 × 50 Parquet", streamed, f"{gap:.0e}").megabytes < 300 and gap < 1e-9
    predicted = run(setup.binary, "predict", model, table, "--output", setup.home / "predictions.csv")
    report("`predict`, the same file", predicted or sys.exit("predict took too long"))

    text = setup.home / "tables" / "linear-1000000-50.csv"
    if not text.exists():
        pyarrow.csv.write_csv(tables.as_arrow(*tables.simulate(Shape("linear", 0, 50), 1_000_000)), text)
    ours, theirs = [], []
    for _ in range(setup.laps):
        ours.append(outsample(setup, "fit ols", text))
        theirs.append(run(sys.executable, "-c", PANDAS, text) or sys.exit("pandas took too long"))
    own = report("`fit ols`, 1,000,000 × 50 CSV", min(ours, key=lambda lap: lap.seconds))
    rival = report("pandas with pyarrow, and scikit-learn, the same CSV", min(theirs, key=lambda lap: lap.seconds))
    return is_met and own.seconds < rival.seconds
