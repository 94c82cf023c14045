"""Our time beside the peers' on the same rows, grid, folds and cores."""

import math
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

import tables
from runner import LIMIT_SECONDS, Setup, outsample, print_heading, print_row, run
from tables import Shape

HERE = Path(__file__).parent
RUST = ("linfa", "smartcore")
SCHOOLS = Shape("schools", 1966, 817, 1966)


@dataclass(frozen=True)
class Job:
    """The peers know it by the last word of its name."""

    name: str
    shape: Shape
    command: str
    peers: str
    target: float
    slack: float = 0.01


class Lap(NamedTuple):
    seconds: float
    loss: float


JOBS = [
    Job("ridge", SCHOOLS, "fit ridge", "glmnet", 15),
    Job("schools lasso", SCHOOLS, "fit lasso", "glmnet adelie sklearn", 10),
    Job("pcr", SCHOOLS, "fit pcr", "sklearn", 2.5),
    Job("tall lasso", Shape("linear", 200_000, 200), "fit lasso", "glmnet sklearn", 50),
    Job("wide lasso", Shape("linear", 500, 20_000, 2000), "fit lasso", "glmnet adelie", 3, slack=0.03),
    Job("ols", Shape("linear", 1_000_000, 50), "fit ols", "intelex glum linfa smartcore", 1.25),
    Job("subset", Shape("linear", 1000, 40), "select --search best --criterion bic", "leaps", 100),
    Job("logistic", Shape("binary", 1_000_000, 50), "fit logistic", "sklearn intelex glum linfa smartcore", 3),
    Job("lasso-logistic", Shape("binary", 20_000, 200, 20_000), "fit logistic --penalty lasso", "glmnet adelie", 3),
    Job(
        "tree", Shape("curved", 200_000, 20, 50_000), "fit tree --min-leaf 20 --no-prune", "sklearn linfa smartcore", 10
    ),
    Job("forest", Shape("curved", 50_000, 20, 50_000), "fit forest --trees 100", "intelex smartcore", 1.5, slack=0.02),
    Job("adaboost", Shape("curved", 20_000, 20, 50_000), "fit adaboost --rounds 200", "sklearn", 50),
    Job("boosting", Shape("curved", 200_000, 20, 50_000), "fit boosting --rounds 200", "lightgbm xgboost sklearn", 1.5),
    Job("svm", Shape("curved", 20_000, 20, 20_000), "fit svm --cost 1", "intelex linfa", 1.5),
    Job("narrow knn", Shape("curved", 100_000, 5, 100_000), "fit knn --neighbors 51", "intelex sklearn smartcore", 2),
    Job("wide knn", Shape("curved", 50_000, 50, 10_000), "fit knn --neighbors 51", "intelex sklearn smartcore", 1.25),
]


def tuning(method: str, folder: Path) -> tuple[str, str] | None:
    """Our option for a method's grid, and its hundred values."""
    if method == "pcr":
        return "--components", ",".join(map(str, range(1, 101)))
    if method == "ridge":
        largest, share = 1e6, 1e-5
    elif "lasso" in method:
        x, y = tables.read(folder, "train")
        largest = 2 * np.abs((y - y.mean()) @ x / x.std(axis=0)).max()
        share = 1e-3 if method == "lasso" and len(y) > x.shape[1] else 1e-2
    else:
        return None
    return "--lambda", ",".join(f"{value:.8g}" for value in np.geomspace(largest, largest * share, 100))


def peer_lap(setup: Setup, peer: str, method: str, folder: Path, grid: str) -> Lap:
    program: list[object] = [sys.executable, HERE / "peers.py"]
    if peer in ("glmnet", "leaps"):
        program = [setup.home / "r/bin/Rscript", HERE / "peers.R"]
    elif peer in RUST:
        program = [setup.home / "rust/release/peers"]
    done = run(*program, peer, method, folder, grid)
    return Lap(*map(float, done.output.split()[-2:])) if done else Lap(math.inf, math.nan)


def race(setup: Setup, job: Job) -> bool:
    folder, method = tables.write(job.shape, setup.home, setup.data), job.name.split()[-1]
    if not folder:
        print_row(job.name, "not run: --data names the folder of the schools' files", *[""] * 6)
        return True
    grid = tuning(method, folder)
    options = ["--fold-column", "fold", *grid] if grid else ["--drop", "fold"]
    peers: dict[str, Lap] = {}
    ours = Lap(math.inf, math.nan)
    # The sides take turns, so that a busy minute slows both. A peer far behind gets no second lap.
    for _ in range(setup.laps):
        for peer in job.peers.split():
            if peer not in peers or peers[peer].seconds < 2 * min(peers.values()).seconds:
                lap = peer_lap(setup, peer, method, folder, grid[1] if grid else "0")
                peers[peer] = min(lap, peers.get(peer, lap))
        result = outsample(setup, job.command, folder / "train.parquet", "--test", folder / "test.parquet", *options)
        seconds, scores = result.json()["seconds"], result.json()["test"]
        ours = min(ours, Lap(seconds["fit"] + seconds["predict"], scores.get("mspe", scores.get("error_rate"))))

    rival = min(peers, key=peers.__getitem__)
    ratio, is_accurate = peers[rival].seconds / ours.seconds, ours.loss <= peers[rival].loss * (1 + job.slack)
    timed = {peer: f"{lap.seconds:.3g}".replace("inf", f"over {LIMIT_SECONDS}") for peer, lap in peers.items()}
    verdict = "" if ratio >= job.target and is_accurate else " (missed)" if is_accurate else " (less accurate)"
    print_row(
        job.name,
        f"{job.shape.rows:,} × {job.shape.columns:,}",
        f"{ours.seconds:.3g}",
        f"{rival} {timed[rival]}",
        f"{ratio:.3g}×",
        f"{job.target}×{verdict}",
        ", ".join(f"{peer} {timed[peer]}" for peer in peers if peer in RUST),
        f"{ours.loss / peers[rival].loss:.3f}",
    )
    return not verdict


def main(setup: Setup, words: list[str]) -> bool:
    jobs = [job for job in JOBS if not words or set(words) & set(job.name.split())]
    if not jobs:
        sys.exit(f"no such job; choose from {', '.join(job.name for job in JOBS)}")
    print_heading("Job", "Shape", "Our seconds", "Fastest peer", "Ratio", "Target", "Rust peers", "Our loss ÷ theirs")
    verdicts = [race(setup, job) for job in jobs]
    return all(verdicts)
