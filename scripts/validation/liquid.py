"""Measures water's O-O distribution and self-diffusion in blocks of a trajectory, with GROMACS's analysis tools."""

import statistics
from pathlib import Path
from typing import TypedDict

from gmx_tools import gmx_columns

BLOCKS = 10
BIN_WIDTH = 0.02  # nm
RANGE = 1.3  # nm; beyond both cut-offs, where an error of either would show
FIT_START, FIT_END = 2, 10  # ps; the mean square displacement is linear by then
OXYGENS = "name OW"


class Liquid(TypedDict):
    radii: list[float]  # nm
    distributions: list[list[float]]  # g(r) at those radii, for each block
    diffusion: list[float]  # 1e-5 cm²/s, for each block


def analyse(work: Path, tool: list[str], start: float, end: float) -> tuple[list[float], list[float]]:
    """The two columns that a gmx tool gives for the frames of WORK/md.xtc from start to end, in ps."""
    frames = ["-s", str(work / "topol.tpr"), "-f", str(work / "md.xtc"), "-b", str(start), "-e", str(end)]
    return gmx_columns([*tool, *frames, "-sel", OXYGENS])


def diffusion_coefficient(lags: list[float], mean_squares: list[float]) -> float:
    """By Einstein's relation, in 1e-5 cm²/s, from ps and nm²."""
    fitted = [index for index, lag in enumerate(lags) if FIT_START <= lag <= FIT_END]
    line = statistics.linear_regression([lags[i] for i in fitted], [mean_squares[i] for i in fitted])
    return line.slope / 6 * 1000


def measure(work: Path, duration: float) -> Liquid:
    """Leaves out the first tenth of the run, whose duration is in ps."""
    liquid = Liquid(radii=[], distributions=[], diffusion=[])
    length = 0.9 * duration / BLOCKS
    for block in range(BLOCKS):
        start = 0.1 * duration + block * length
        rdf = ["rdf", "-ref", OXYGENS, "-bin", str(BIN_WIDTH), "-rmax", str(RANGE)]
        liquid["radii"], distribution = analyse(work, rdf, start, start + length)
        liquid["distributions"].append(distribution)
        # gmx msd of 2022.5 crashes on frames that are less than 1 ps apart.
        lags, mean_squares = analyse(work, ["msd", "-dt", "1", "-trestart", "1"], start, start + length)
        liquid["diffusion"].append(diffusion_coefficient(lags, mean_squares))
    return liquid
