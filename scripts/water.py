"""Halite's built-in water as files, so that GROMACS can run it too."""

import subprocess
from pathlib import Path

TOPOLOGY = """[ defaults ]
1 2
[ atomtypes ]
OW 15.9994 0 A 0.316557 0.650194
HW 1.008 0 A 0 0
[ moleculetype ]
SOL 2
[ atoms ]
1 OW 1 SOL OW 1 -0.8476
2 HW 1 SOL HW1 1 0.4238
3 HW 1 SOL HW2 1 0.4238
[ settles ]
1 1 0.1 0.1633
[ exclusions ]
1 2 3
2 3
[ system ]
SPC/E water
[ molecules ]
SOL {}
"""


def atom_count(structure: Path) -> int:
    with structure.open() as lines:
        lines.readline()
        return int(lines.readline())


def write_water(folder: Path, atoms: int, steps: int, halite: list[str]) -> None:
    """Leaves water.top, and water.gro as it is after that many steps."""
    command = [*halite, "-water", str(atoms), "-nsteps", str(steps), "-deffnm", "water"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    (folder / "water.top").write_text(TOPOLOGY.format(atom_count(folder / "water.gro") // 3))
