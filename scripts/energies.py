"""Reads .edr files with `gmx energy`, and takes means by blocks."""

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

    def agrees_with(self, other: "Mean") -> bool:
        return abs(self.value - other.value) <= ALLOWED_STANDARD_ERRORS * math.hypot(self.error, other.error)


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
