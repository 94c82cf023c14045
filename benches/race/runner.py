"""Running a program for its output, its time and its peak memory."""

import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LIMIT_SECONDS = 60

# A child's peak includes that of the process it was forked from, so a small one stands between.
METER = """
import resource, subprocess, sys
code = subprocess.run(sys.argv[2:], timeout=float(sys.argv[1])).returncode
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak * (1 if sys.platform == "darwin" else 1024), file=sys.stderr)
sys.exit(code)
"""


@dataclass(frozen=True)
class Setup:
    home: Path
    binary: Path
    data: Path | None
    laps: int


@dataclass(frozen=True)
class Run:
    output: str
    seconds: float
    megabytes: float

    def json(self) -> Any:
        return json.loads(self.output)


def run(*command: object) -> Run | None:
    """None if it passes the time limit. Any other failure ends the race."""
    started = time.perf_counter()
    words = [sys.executable, "-S", "-c", METER, str(LIMIT_SECONDS), *map(str, command)]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if "TimeoutExpired" in done.stderr:
        return None
    if done.returncode != 0:
        sys.exit(f"{' '.join(words[5:8])} failed:\n{done.stderr}")
    return Run(done.stdout, time.perf_counter() - started, int(done.stderr.split()[-1]) / 1e6)


def outsample(setup: Setup, command: str, table: Path, *more: object) -> Run:
    """Runs a command such as `fit ridge --lambda 1` on a table whose target is `y`."""
    words = command.split()
    verb = 2 if words[0] == "fit" else 1
    done = run(setup.binary, *words[:verb], table, "--target", "y", "--json", *words[verb:], *more)
    return done or sys.exit(f"outsample {command} took over {LIMIT_SECONDS} s")


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|" + "---|" * len(cells))
