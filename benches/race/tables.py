"""The race's tables: simulated from fixed seeds, apart from the schools, and written once."""

from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

FOLDS = 10
Sample = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Shape:
    """`kind` is linear, binary, counts, curved or schools."""

    kind: str
    rows: int
    columns: int
    test_rows: int = 5000


def simulate(shape: Shape, rows: int, part: int = 0) -> Sample:
    """Every part of one shape follows the same law."""
    draw = np.random.default_rng([shape.columns, part])
    x = draw.standard_normal((shape.columns, rows)).T
    if shape.kind == "curved":
        signal = 1.2 * x[:, 0] + 1 - x[:, 1] ** 2 + 0.8 * x[:, 0] * x[:, 1]
    else:
        # Eight hidden factors correlate the columns. Two of them, and five columns, carry the signal.
        loadings = np.random.default_rng(shape.columns).standard_normal((8, shape.columns)) / np.sqrt(8)
        hidden = draw.standard_normal((rows, 8))
        x = 0.8 * x + hidden @ loadings
        signal = 0.5 * hidden[:, 0] - 0.3 * hidden[:, 1] + x[:, :5] @ [0.24, -0.2, 0.16, 0.16, -0.12]
    if shape.kind == "linear":
        return x, signal + draw.standard_normal(rows)
    if shape.kind == "counts":
        return x, draw.poisson(np.exp(signal / 2)).astype(float)
    return x, (draw.logistic(size=rows) < signal).astype(float)


def expand_schools(path: Path) -> Sample:
    """The 38 columns with their squares, cubes and products: 817 in all."""
    cells = np.loadtxt(path, delimiter=",", skiprows=1)
    x = cells[:, 1:]
    products = [a * b for a, b in combinations(x.T, 2)]
    return np.column_stack([x, x**2, x**3, *products]), cells[:, 0]


def as_arrow(x: np.ndarray, y: np.ndarray) -> pa.Table:
    return pa.table({"y": y} | {f"x{j}": column for j, column in enumerate(x.T)})


def write(shape: Shape, home: Path, data: Path | None) -> Path | None:
    """The folder of both halves, as Parquet and as raw doubles by column, y first; None without the schools' files."""
    folder = home / "tables" / f"{shape.kind}-{shape.rows}-{shape.columns}-{shape.test_rows}"
    if (folder / "columns").exists():
        return folder
    if shape.kind != "schools":
        halves = [simulate(shape, shape.rows), simulate(shape, shape.test_rows, part=1)]
    elif data:
        halves = [expand_schools(data / f"schools-{half}.csv") for half in ("train", "test")]
    else:
        return None
    folder.mkdir(parents=True, exist_ok=True)
    for half, (x, y) in zip(("train", "test"), halves, strict=True):
        np.vstack([y, x.T]).tofile(folder / f"{half}.f64")
        table = as_arrow(x, y).append_column("fold", pa.array(np.arange(len(y)) % FOLDS))
        pq.write_table(table, folder / f"{half}.parquet", use_dictionary=False)
    (folder / "columns").write_text(f"{shape.columns}\n")
    return folder


def read(folder: Path, half: str) -> Sample:
    columns = np.fromfile(folder / f"{half}.f64").reshape(int((folder / "columns").read_text()) + 1, -1)
    return columns[1:].T, columns[0]
