#!/usr/bin/env python3
"""Compares the means of energy terms between two .edr files, by block averaging. Needs `gmx` on PATH.

Fails if any pair of means differs by more than three combined standard errors.
"""

import argparse
import math
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ALLOWED_STANDARD_ERRORS = 3


class Mean(NamedTuple):
    value: float
    error: float


def read_term(edr: Path, term: str) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "term.xvg")
        command = ["gmx", "-quiet", "energy", "-dp", "-xvg", "none", "-f", str(edr), "-o", str(table)]
        done = subprocess.run(command, input=term.replace(" ", "-") + "\n", text=True, capture_output=True, check=False)
        if done.returncode != 0:
            sys.exit(f"gmx energy cannot read '{term}' from {edr}:\n{done.stderr}")
        return [float(line.split()[1]) for line in table.read_text().splitlines()]


def block_mean(values: list[float], blocks: int) -> Mean:
    """Frames that do not fill a block are dropped from the start."""
    size = len(values) // blocks
    if size == 0:
        sys.exit(f"{len(values)} frames are too few for {blocks} blocks")
    means = [statistics.fmean(values[start : start + size]) for start in range(len(values) % blocks, len(values), size)]
    return Mean(statistics.fmean(means), statistics.stdev(means) / math.sqrt(blocks))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs=2, metavar="EDR")
    parser.add_argument("--terms", nargs="+", default=["Temperature", "Potential"])
    parser.add_argument("--blocks", type=int, default=10, choices=range(2, 1001), metavar="N")
    args = parser.parse_args()

    agree = True
    for term in args.terms:
        first, second = (block_mean(read_term(edr, term), args.blocks) for edr in args.files)
        difference, error = abs(first.value - second.value), math.hypot(first.error, second.error)
        close = difference <= ALLOWED_STANDARD_ERRORS * error
        agree &= close
        print(
            f"{term:14}{first.value:12.7g} +- {first.error:<9.2g}{second.value:12.7g} +- {second.error:<9.2g}"
            f"differ by {difference:.3g}, error {error:.2g}: {'agree' if close else 'DISAGREE'}"
        )
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
