#!/usr/bin/env python3
"""Compares the means of energy terms between two .edr files, by block averaging. Needs `gmx` on PATH.

For a term that changes too slowly for blocks of one run, give several independent runs of each kind, as
`a1.edr a2.edr a3.edr --against b1.edr b2.edr b3.edr`. Each run is then one block.

Fails if any pair of means differs by more than three combined standard errors.
"""

import argparse
import math
import statistics
import sys
from pathlib import Path

from energies import Mean, block_mean, read_term


def mean_of(runs: list[Path], term: str, blocks: int) -> Mean:
    if len(runs) == 1:
        return block_mean(read_term(runs[0], term), blocks)
    return block_mean([statistics.fmean(read_term(run, term)) for run in runs], len(runs))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", metavar="EDR")
    parser.add_argument("--against", type=Path, nargs="+", metavar="EDR")
    parser.add_argument("--terms", nargs="+", default=["Temperature", "Potential"])
    parser.add_argument("--blocks", type=int, default=10, choices=range(2, 1001), metavar="N")
    args = parser.parse_args()
    sides = [args.files, args.against] if args.against else [[edr] for edr in args.files]
    if len(sides) != 2:
        parser.error("give two files, or use --against")

    agree = True
    for term in args.terms:
        first, second = (mean_of(runs, term, args.blocks) for runs in sides)
        difference, error = abs(first.value - second.value), math.hypot(first.error, second.error)
        close = first.agrees_with(second)
        agree &= close
        print(
            f"{term:14}{first.value:12.7g} +- {first.error:<9.2g}{second.value:12.7g} +- {second.error:<9.2g}"
            f"differ by {difference:.3g}, error {error:.2g}: {'agree' if close else 'DISAGREE'}"
        )
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
