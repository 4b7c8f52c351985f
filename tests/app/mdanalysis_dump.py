"""Prints as JSON what MDAnalysis reads, in nm and ps: mdanalysis_dump.py STRUCTURE FILE"""

import json
import sys

import MDAnalysis
from MDAnalysis.auxiliary.EDR import EDRReader


def frame_of(step):
    frame = {"time": float(step.time), "box": (step.triclinic_dimensions / 10).ravel().tolist()}
    for name, scale in (("positions", 0.1), ("velocities", 0.1), ("forces", 10)):
        if getattr(step, f"has_{name}"):
            frame[name] = (getattr(step, name) * scale).ravel().tolist()
    return frame


structure, path = sys.argv[1:]
if path.endswith(".edr"):
    terms = EDRReader(path, convert_units=False).get_data()
    print(json.dumps({name: values.tolist() for name, values in terms.items()}))
else:
    print(json.dumps([frame_of(step) for step in MDAnalysis.Universe(structure, path).trajectory]))
