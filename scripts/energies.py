"""Reads .edr files with `gmx energy`, and takes means by blocks."""

import math
import statistics
import sys
from pathlib import Path
from typing import NamedTuple

from gmx_tools import gmx_columns

ALLOWED_STANDARD_ERRORS = 3


class Mean(NamedTuple):
    value: float
    error: float

    def agrees_with(self, other: "Mean") -> bool:
        return abs(self.value - other.value) <= ALLOWED_STANDARD_ERRORS * math.hypot(self.error, other.error)


def read_term(edr: Path, term: str) -> list[float]:
    _, values = gmx_columns(["energy", "-dp", "-f", str(edr)], term.replace(" ", "-") + "\n")
    return values


def block_mean(values: list[float], blocks: int) -> Mean:
    """Frames that do not fill a block are dropped from the start."""
    size = len(values) // blocks
    if size == 0:
        sys.exit(f"{len(values)} frames are too few for {blocks} blocks")
    means = [statistics.fmean(values[start : start + size]) for start in range(len(values) % blocks, len(values), size)]
    return Mean(statistics.fmean(means), statistics.stdev(means) / math.sqrt(blocks))
