#!/usr/bin/env python3
"""Times Halite on its built-in water at several sizes, or on .tpr files, and beside `gmx mdrun` if that is on PATH.

It prints a table, and leaves benchmark.json and benchmark.png in the folder. The plot needs matplotlib.
"""

import argparse
import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from water import write_water

WATER_MDP = """dt = 0.002
coulombtype = PME
rcoulomb = 0.9
rvdw = 0.9
DispCorr = EnerPres
tcoupl = v-rescale
tc-grps = System
tau-t = 1
ref-t = 300
"""
MELTING_STEPS = 10_000


class Result(NamedTuple):
    name: str
    atoms: int
    halite: float
    gromacs: float | None


def call(command: list[str], work: Path) -> None:
    done = subprocess.run(command, cwd=work, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{shlex.join(command)} failed:\n{done.stderr[-2000:]}")


def ns_per_day(command: list[str], name: str, work: Path) -> float:
    call([*command, "-deffnm", name, "-resethway", "-noconfout"], work)
    return float(re.findall(r"^Performance:\s+([\d.]+)", (work / f"{name}.log").read_text(), re.M)[-1])


def measure(source: int | Path, args: argparse.Namespace, work: Path) -> Result:
    halite = ["halite", "run", *shlex.split(args.halite_flags)]
    has_peer = shutil.which("gmx") is not None
    if isinstance(source, Path):
        name, given = source.name, ["-s", str(source.resolve())]
    elif has_peer:
        write_water(work, source, min(MELTING_STEPS, args.steps), halite)
        (work / "grompp.mdp").write_text(WATER_MDP)
        call(["gmx", "grompp", "-p", "water.top", "-c", "water.gro"], work)
        name, given = "water", ["-s", "topol.tpr"]
    else:
        name, given = "water", ["-water", str(source)]
    given += ["-nsteps", str(args.steps)]
    ours = ns_per_day([*halite, *given], "halite", work)
    theirs = ns_per_day(["gmx", "mdrun", *given, *shlex.split(args.gmx_flags)], "gmx", work) if has_peer else None
    return Result(name, json.loads((work / "halite.json").read_text())["atoms"], ours, theirs)


def plot(results: list[Result], path: Path) -> None:
    from matplotlib import pyplot  # late, so that the figures are safe even if it is missing

    figure, axes = pyplot.subplots()
    results = sorted(results, key=lambda result: result.atoms)
    atoms = [result.atoms for result in results]
    axes.loglog(atoms, [result.halite for result in results], "o-", label="Halite")
    if all(result.gromacs for result in results):
        axes.loglog(atoms, [result.gromacs for result in results], "s-", label="GROMACS")
    axes.set(xlabel="Atoms", ylabel="ns/day")
    axes.legend()
    figure.savefig(path)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="*", metavar="TPR", help="in place of water")
    parser.add_argument("--atoms", type=int, nargs="+", default=[10_000, 100_000, 1_000_000], help="of the water")
    parser.add_argument("--steps", type=int, default=10_000, help="of which the second half is timed")
    parser.add_argument("--halite-flags", default="", help="for example --halite-flags='-nb cpu'")
    parser.add_argument("--gmx-flags", default="-notunepme")
    parser.add_argument("--folder", type=Path, default=Path())
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)

    results = []
    print(f"{'Input':24}{'Atoms':>10}{'Halite':>10}{'GROMACS':>10}{'Ratio':>8}")
    for source in args.files or args.atoms:
        with tempfile.TemporaryDirectory() as work:
            result = measure(source, args, Path(work))
        beside = f"{result.gromacs:10.1f}{result.halite / result.gromacs:8.2f}" if result.gromacs else ""
        print(f"{result.name:24}{result.atoms:10}{result.halite:10.1f}{beside}", flush=True)
        results.append(result)
        record = {"format_version": 1, "ns_per_day": [each._asdict() for each in results]}
        (args.folder / "benchmark.json").write_text(json.dumps(record, indent=2) + "\n")
    plot(results, args.folder / "benchmark.png")
    return 0


if __name__ == "__main__":
    sys.exit(main())
