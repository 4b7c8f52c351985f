"""Measures water's O-O distribution and self-diffusion in blocks of a trajectory, with GROMACS's analysis tools."""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TypedDict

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
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "result.xvg")
        frames = ["-s", "topol.tpr", "-f", "md.xtc", "-b", str(start), "-e", str(end)]
        command = ["gmx", "-quiet", *tool, *frames, "-sel", OXYGENS, "-xvg", "none", "-o", str(table)]
        done = subprocess.run(command, cwd=work, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(f"gmx {tool[0]} failed in {work}:\n{done.stderr[-2000:]}")
        rows = [line.split() for line in table.read_text().splitlines()]
    return [float(row[0]) for row in rows], [float(row[1]) for row in rows]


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
