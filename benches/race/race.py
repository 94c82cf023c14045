"""What `cargo xtask race` runs: race.py HOME BINARY DATA LAPS [WORD ...]. It fails if a target is missed."""

import sys
from pathlib import Path

import cluster
import package
import panels
import scale
import speed
from runner import Setup

home, binary, data, laps, *words = sys.argv[1:]
setup = Setup(Path(home), Path(binary), Path(data) if data else None, int(laps))
match words:
    case ["growth"]:
        is_met = scale.growth(setup)
    case ["files"]:
        is_met = scale.files(setup)
    case ["panels"]:
        is_met = panels.main(setup)
    case ["cluster", *names]:
        is_met = cluster.main(setup, names)
    case ["python", *names]:
        is_met = package.main(setup, names)
    case _:
        is_met = speed.main(setup, words)
sys.exit(0 if is_met else 1)
