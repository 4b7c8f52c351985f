#!/usr/bin/env python3
"""Runs the long physical checks, prints a table of them and plots them. Needs `halite` and `gmx` on PATH.

Runs that are in the folder already are kept. Judging needs the packages of scripts/requirements-analysis.txt, and
may be done on another machine. Fails if any check does.
"""

import argparse
import sys
from pathlib import Path

from validation import runs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the runs and the figure")
    parser.add_argument("--protein", type=Path, help="a folder with topol.top and an equilibrated conf.gro")
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 4])
    parser.add_argument("--nb", choices=["gpu", "cpu"], default="gpu")
    parser.add_argument("--jobs", type=int, default=1, help="runs at once")
    parser.add_argument("--only", choices=["run", "judge"])
    args = parser.parse_args()

    if args.only != "judge":
        runs.make_all(args.folder.resolve(), args.protein and args.protein.resolve(), args.ranks, args.nb, args.jobs)
    if args.only == "run":
        return 0
    from validation import checks  # late, since running does without its packages

    return 0 if checks.judge(args.folder) else 1


if __name__ == "__main__":
    sys.exit(main())
