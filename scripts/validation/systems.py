"""The inputs of the checks."""

import itertools
from pathlib import Path
from typing import NamedTuple

from water import write_water

TEMPERATURE = 300
WARM_TEMPERATURE = 320  # of a control, whose water must be told from that at TEMPERATURE
LOW_PRESSURE, HIGH_PRESSURE = 1, 300
DRIFT_TOLERANCE = 0.005  # GROMACS's default verlet-buffer-tolerance
PRESSURE_TOLERANCE = 0.5  # and its verlet-buffer-pressure-tolerance

Mdp = dict[str, str | float]


class System(NamedTuple):
    topology: Path
    structure: Path
    mdp: Mdp


BEAD_TOPOLOGY = """[ defaults ]
1 2
[ atomtypes ]
W 72 0 A 0.47 4.65
[ moleculetype ]
W 1
[ atoms ]
1 W 1 W W 1 0
[ system ]
Coarse-grained water
[ molecules ]
W {}
"""

ATOMISTIC: Mdp = {
    "dt": 0.002,
    "coulombtype": "PME",
    "rcoulomb": 1,
    "rvdw": 1,
    "DispCorr": "EnerPres",
    "constraints": "h-bonds",
    "nstcalcenergy": 100,
    "nstenergy": 100,
}


def water(folder: Path, halite: list[str]) -> System:
    """Some 2,700 atoms of Halite's built-in water, melted for 50 ps."""
    write_water(folder, 2700, 25_000, halite)
    return System(folder / "water.top", folder / "water.gro", ATOMISTIC)


def beads(folder: Path) -> System:
    """A Lennard-Jones liquid like Martini's water, on a lattice with vacancies so that it melts."""
    side, spacing = 40, 0.385
    sites = [site for site in itertools.product(range(side), repeat=3) if sum(site) % 2 == 0]
    kept = [site for index, site in enumerate(sites) if index % 13 != 0]
    lines = [
        f"{number:5}W        W{number:5}" + "".join(f"{spacing * step:8.3f}" for step in site)
        for number, site in enumerate(kept, 1)
    ]
    (folder / "beads.gro").write_text("\n".join(["Beads", str(len(kept)), *lines, f"{side * spacing} " * 3, ""]))
    (folder / "beads.top").write_text(BEAD_TOPOLOGY.format(len(kept)))
    mdp: Mdp = {"dt": 0.02, "rcoulomb": 1.1, "rvdw": 1.1, "gen-vel": "yes", "gen-seed": 1, "gen-temp": 600}
    return System(folder / "beads.top", folder / "beads.gro", mdp)


def protein(folder: Path) -> System:
    return System(folder / "topol.top", folder / "conf.gro", ATOMISTIC)
