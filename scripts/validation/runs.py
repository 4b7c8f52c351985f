"""Makes the runs, and keeps the series that the checks need. It needs nothing beyond Python, halite and gmx."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from energies import read_term
from validation import liquid, systems
from validation.systems import Mdp, System
from water import atom_count

GROMACS = "gromacs"


class Run(NamedTuple):
    name: str
    system: System
    mdp: Mdp
    terms: tuple[str, ...]
    also_by_gromacs: bool = False
    flags: tuple[str, ...] = ()  # Halite's


def thermostat(kind: str, time: float, temperature: float = systems.TEMPERATURE) -> Mdp:
    return {"tcoupl": kind, "tc-grps": "System", "tau-t": time, "ref-t": temperature, "nsttcouple": 10}


def plan(water: System, beads: System, protein: System | None) -> list[Run]:
    def barostat(pressure: float) -> Mdp:
        coupling: Mdp = {"pcoupl": "C-rescale", "tau-p": 1, "nstpcouple": 10, "compressibility": 4.5e-5}
        return {**thermostat("v-rescale", 0.1), **coupling, "ref-p": pressure, "nsteps": 150_000}

    # Without a thermostat, grompp advises a second iteration of LINCS.
    generous: Mdp = {"verlet-buffer-tolerance": -1, "rlist": 1.25, "nstlist": 20, "lincs-iter": 2}
    runs = [
        Run("npt-low", water, barostat(systems.LOW_PRESSURE), ("Volume", "Potential", "Density"), True),
        Run("npt-high", water, barostat(systems.HIGH_PRESSURE), ("Volume", "Potential")),
    ]
    with_frames: Mdp = {**barostat(systems.LOW_PRESSURE), "nstxout-compressed": 250}
    # For so small a system, auto may keep the input's split. A radius never does.
    for split in ("auto", "0.6", "input"):
        runs.append(Run(f"liquid-{split}", water, with_frames, ("Density",), flags=("-split", split)))
    runs.append(Run("liquid-warm", water, {**with_frames, "ref-t": systems.WARM_TEMPERATURE}, ("Density",)))
    for name, system in {"protein": protein, "water": water}.items():
        if system:
            runs.append(Run(f"nve-{name}", system, {"nsteps": 50_000}, ("Total Energy",)))
            runs.append(Run(f"nve-{name}-generous", system, {"nsteps": 50_000, **generous}, ("Total Energy",), True))
    for name, mdp in {
        "v-rescale": thermostat("v-rescale", 0.1),
        # Friction in kicks ten steps apart would widen the distribution by a tenth.
        "nose-hoover": {**thermostat("nose-hoover", 0.5), "nsttcouple": 1},
        "sd": {**thermostat("no", 0.2), "integrator": "sd"},
    }.items():
        runs.append(Run(f"nvt-{name}", water, {"nsteps": 100_000, **mdp}, ("Kinetic En.",)))
    aging: Mdp = {**thermostat("v-rescale", 1, 320), "nstcalcenergy": 1, "nstenergy": 1}
    unbuffered: Mdp = {"verlet-buffer-tolerance": -1, "rlist": 1.1, "nstlist": 25}
    runs.append(Run("beads", beads, {**aging, "nsteps": 25_000}, ("Pressure",)))
    runs.append(Run("beads-unbuffered", beads, {**aging, **unbuffered, "nsteps": 5_000}, ("Pressure",)))
    return runs


def call(command: list[str], folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed in {folder}:\n{done.stderr[-2000:]}")


def make(run: Run, engine: str, command: list[str], folder: Path) -> None:
    """Leaves ENGINE/NAME.json, unless that is there already."""
    result, work = folder / engine / f"{run.name}.json", folder / engine / run.name
    if result.exists():
        return
    work.mkdir(parents=True, exist_ok=True)
    mdp = {"ld-seed": 2026, **run.system.mdp, **run.mdp}
    (work / "grompp.mdp").write_text("".join(f"{key} = {value}\n" for key, value in mdp.items()))
    inputs = ["-p", str(run.system.topology), "-c", str(run.system.structure)]
    call(["gmx", "grompp", *inputs, "-maxwarn", "2"], work)
    call([*command, *run.flags, "-s", "topol.tpr", "-deffnm", "md", "-noconfout"], work)
    record = {
        "atoms": atom_count(run.system.structure),
        "frame_time": float(mdp["dt"]) * float(mdp["nstenergy"]),
        "series": {term: read_term(work / "md.edr", term) for term in run.terms},
    }
    if "nstxout-compressed" in mdp:
        record["liquid"] = liquid.measure(work, float(mdp["dt"]) * float(mdp["nsteps"]))
    if engine != GROMACS:
        record["search_interval"] = json.loads((work / "md.json").read_text())["pair_list"]["search_interval"]
    result.write_text(json.dumps(record))


def make_all(folder: Path, protein: Path | None, rank_counts: list[int], target: str, jobs: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    halite = ["halite", "run", "-nb", target, "-ntomp", "1"]
    runs = plan(systems.water(folder, halite), systems.beads(folder), systems.protein(protein) if protein else None)
    work = [
        (run, f"halite-{ranks}", ["mpirun", "--oversubscribe", "--bind-to", "none", "-np", str(ranks), *halite])
        for ranks in sorted(rank_counts, reverse=True)
        for run in runs
    ]
    mdrun = ["gmx", "mdrun", "-nb", target, "-ntmpi", "1", "-ntomp", "1", "-notunepme"]
    work += [(run, GROMACS, mdrun) for run in runs if run.also_by_gromacs]
    with ThreadPoolExecutor(jobs) as pool:
        for done in [pool.submit(make, *job, folder) for job in work]:
            done.result()
