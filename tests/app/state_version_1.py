"""Rewrites a state file of the tests' water by version 1 of docs/file-formats.md: state_version_1.py FROM TO

Every release must read the result, so the layout and the input's traits here never change.
"""

import hashlib
import struct
import sys

import h5py
import numpy as np


def md5_of_md5s(parts):
    return hashlib.md5(b"".join(hashlib.md5(part).digest() for part in parts)).hexdigest()


def text(words):
    return np.frombuffer(words.encode(), np.uint8)


def copied(group, names):
    return {f"{group}/{name}": source[f"{group}/{name}"][()] for name in names.split()}


atoms = [(b"OW", 15.9994, -0.8476), (b"HW1", 1.008, 0.4238), (b"HW2", 1.008, 0.4238)]
water = b"".join(struct.pack(">i4sff", len(name), name, mass, charge) for name, mass, charge in atoms)
traits = {
    "atom count": "648",
    "digest of the atoms' names, masses and charges": md5_of_md5s(216 * [water]),
    "integrator": "md",
    "number of tc-grps": "2",
    "pcoupl": "no",
    "tcoupl": "v-rescale",
}

source = h5py.File(sys.argv[1])
datasets = copied("", "part step time box positions velocities")
datasets |= copied("coupling", "thermostats kinetic_energies bath_energy box_velocity box_moves")
datasets["input/count"] = np.array([len(traits)])
for number, (name, value) in enumerate(traits.items()):
    datasets |= {f"input/{number}/name": text(name), f"input/{number}/value": text(value)}
datasets |= copied("outputs/files", "count")
for number in range(source["outputs/files/count"][0]):
    datasets |= copied(f"outputs/files/{number}", "name size md5 changeable saved")
datasets |= copied("outputs/energies", "samples first_step sums squared_deviations")
datasets |= copied("outputs/averages", "samples sums")

with h5py.File(sys.argv[2], "w") as target:
    target.update(datasets)
    target.attrs["format"] = np.bytes_("Halite state")
    target.attrs["format_version"] = 1
    target.attrs["checksum"] = np.bytes_(md5_of_md5s(values.tobytes() for values in datasets.values()))
