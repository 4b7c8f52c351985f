"""Runs GROMACS's analysis tools."""

import subprocess
import sys
import tempfile
from pathlib import Path


def gmx_columns(arguments: list[str], answers: str = "") -> tuple[list[float], list[float]]:
    """The first two columns of the table that `gmx ARGUMENTS` writes. The answers are to the tool's prompts."""
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "table.xvg")
        command = ["gmx", "-quiet", *arguments, "-xvg", "none", "-o", str(table)]
        done = subprocess.run(command, input=answers, text=True, capture_output=True, check=False)
        if done.returncode != 0:
            asked = f" for '{answers.strip()}'" if answers else ""
            sys.exit(f"gmx {' '.join(arguments)} failed{asked}:\n{done.stderr}")
        rows = [line.split() for line in table.read_text().splitlines()]
    return [float(row[0]) for row in rows], [float(row[1]) for row in rows]
