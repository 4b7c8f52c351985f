#!/usr/bin/env python3
"""Compares the means of energy terms between two .edr files, by block averaging. Needs `gmx` on PATH.

Fails if any pair of means differs by more than three combined standard errors.
"""

import argparse
import math
import sys
from pathlib import Path

from energies import block_mean, read_term


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs=2, metavar="EDR")
    parser.add_argument("--terms", nargs="+", default=["Temperature", "Potential"])
    parser.add_argument("--blocks", type=int, default=10, choices=range(2, 1001), metavar="N")
    args = parser.parse_args()

    agree = True
    for term in args.terms:
        first, second = (block_mean(read_term(edr, term), args.blocks) for edr in args.files)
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
