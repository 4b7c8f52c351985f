"""Judges and draws the series that runs.py has left."""

import json
import math
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import physical_validation as pv
from matplotlib import pyplot

from energies import ALLOWED_STANDARD_ERRORS, Mean, block_mean
from validation import systems
from validation.liquid import BLOCKS, Liquid
from validation.runs import GROMACS

BOLTZMANN = 0.008314462618  # kJ/mol/K
# Between runs of one liquid, the RMS over the bins of a distribution is near 1.
ALLOWED_RMS_STANDARD_ERRORS = 2
Axes = Any


class Verdict(NamedTuple):
    check: str
    found: str
    wanted: str
    passed: bool


class Record:
    def __init__(self, engine: Path, name: str) -> None:
        stored = json.loads((engine / f"{name}.json").read_text())
        self.atoms: int = stored["atoms"]
        self.frame_time: float = stored["frame_time"]
        self.search_interval: int = stored.get("search_interval", 0)
        self.series: dict[str, list[float]] = stored["series"]
        self.liquid: Liquid = stored.get("liquid")

    def settled(self, term: str) -> list[float]:
        """Without the first tenth."""
        return self.series[term][len(self.series[term]) // 10 :]

    def drift(self) -> Mean:
        """In kJ/mol/ps per atom, from the slopes of five parts of the run."""
        energies = self.settled("Total Energy")
        size = len(energies) // 5
        parts = [energies[start : start + size] for start in range(0, 5 * size, size)]
        slopes = [statistics.linear_regression(range(size), part).slope for part in parts]
        return block_mean([slope / self.frame_time / self.atoms for slope in slopes], len(slopes))

    def density(self) -> Mean:
        return block_mean(self.settled("Density"), BLOCKS)

    def diffusion(self) -> Mean:
        return block_mean(self.liquid["diffusion"], BLOCKS)

    def distribution(self) -> list[Mean]:
        """The O-O distribution, in each of its bins."""
        return [block_mean(list(blocks), BLOCKS) for blocks in zip(*self.liquid["distributions"], strict=True)]

    def as_water(self, ensemble: str, **conditions: float) -> pv.data.SimulationData:
        names = {"Kinetic En.": "kinetic_energy", "Potential": "potential_energy", "Volume": "volume"}
        return pv.data.SimulationData(
            units=pv.data.UnitData.units("GROMACS"),
            system=pv.data.SystemData(self.atoms, self.atoms, ndof_reduction_tra=3, ndof_reduction_rot=0),
            ensemble=pv.data.EnsembleData(ensemble, self.atoms, temperature=systems.TEMPERATURE, **conditions),
            observables=pv.data.ObservableData(**{names[t]: self.settled(t) for t in self.series if t in names}),
        )


def words(mean: Mean, digits: str) -> str:
    return f"{mean.value:{digits}} ± {mean.error:{digits}}"


def check_drift(engine: Path, axes: Axes) -> Iterator[Verdict]:
    for name in ("water", "protein"):
        if not (engine / f"nve-{name}.json").exists():
            continue
        default, generous = Record(engine, f"nve-{name}"), Record(engine, f"nve-{name}-generous")
        peer = Record(engine.parent / GROMACS, f"nve-{name}-generous")
        for label, record in {"default": default, "generous": generous, "GROMACS, generous": peer}.items():
            energies = record.settled("Total Energy")
            times = [frame * record.frame_time for frame in range(len(energies))]
            axes.plot(times, [(e - energies[0]) / record.atoms for e in energies], label=f"{name}, {label}", lw=0.7)
        usual, ours, theirs = default.drift(), generous.drift(), peer.drift()
        limit = systems.DRIFT_TOLERANCE
        yield Verdict(f"Drift of {name}, default", words(usual, ".1e"), f"under {limit}", abs(usual.value) < limit)
        is_small = abs(ours.value) <= 2 * abs(theirs.value) or ours.agrees_with(theirs)
        yield Verdict(f"Drift of {name}, generous list", words(ours, ".1e"), words(theirs, ".1e"), is_small)
    axes.set(xlabel="ps", ylabel="Change of energy, kJ/mol per atom")


def check_kinetic_energy(engine: Path, axes: Axes) -> Iterator[Verdict]:
    for kind in ("v-rescale", "nose-hoover", "sd"):
        record = Record(engine, f"nvt-{kind}")
        off = pv.kinetic_energy.distribution(record.as_water("NVT", volume=1), verbosity=0, bootstrap_seed=1)
        passed = max(map(abs, off)) < ALLOWED_STANDARD_ERRORS
        found = f"mean {off[0]:+.1f}, width {off[1]:+.1f} errors off"
        yield Verdict(f"Kinetic energy, {kind}", found, f"under {ALLOWED_STANDARD_ERRORS}", passed)
        freedom = 2 * record.atoms - 3
        temperatures = [2 * energy / (freedom * BOLTZMANN) for energy in record.settled("Kinetic En.")]
        axes.hist(temperatures, 20, density=True, histtype="step", label=kind)
    canonical = statistics.NormalDist(systems.TEMPERATURE, systems.TEMPERATURE * math.sqrt(2 / freedom))
    points = canonical.quantiles(500)
    axes.plot(points, [canonical.pdf(point) for point in points], "k", lw=0.7, label="canonical")
    axes.set(xlabel="Temperature, K")


def check_volume(engine: Path, axes: Axes) -> Iterator[Verdict]:
    low, high, peer = Record(engine, "npt-low"), Record(engine, "npt-high"), Record(engine.parent / GROMACS, "npt-low")
    ensembles = low.as_water("NPT", pressure=systems.LOW_PRESSURE), high.as_water("NPT", pressure=systems.HIGH_PRESSURE)
    (off,) = pv.ensemble.check(*ensembles, verbosity=0)
    wanted = f"under {ALLOWED_STANDARD_ERRORS}"
    yield Verdict("Volume ensemble, C-rescale", f"{off:.1f} errors off", wanted, off < ALLOWED_STANDARD_ERRORS)
    ours, theirs = low.density(), peer.density()
    yield Verdict("Density of water, kg/m³", words(ours, ".1f"), words(theirs, ".1f"), ours.agrees_with(theirs))
    labels = f"{systems.LOW_PRESSURE} bar", f"{systems.HIGH_PRESSURE} bar", f"GROMACS, {systems.LOW_PRESSURE} bar"
    for label, record in zip(labels, (low, high, peer), strict=True):
        axes.hist(record.settled("Volume"), 20, density=True, histtype="step", label=label)
    axes.set(xlabel="Volume, nm³")


def rms_standard_errors(first: list[Mean], second: list[Mean]) -> float:
    """How far two distributions differ. Bins inside the repulsive core, which hold next to no pairs, don't count."""
    bins = [(a, b) for a, b in zip(first, second, strict=True) if min(a.value, b.value) > 0.01]
    return math.sqrt(statistics.fmean((a.value - b.value) ** 2 / (a.error**2 + b.error**2) for a, b in bins))


def check_split(engine: Path, axes: Axes) -> Iterator[Verdict]:
    """Holds water with other splits to that with the input's. Warmer water must differ, which shows that it can."""
    if not (engine / "liquid-input.json").exists():
        print(f"{engine} has no liquid-* runs, so the splits are not compared; --only run adds them", file=sys.stderr)
        return
    reference = Record(engine, "liquid-input")
    radii = reference.liquid["radii"]
    axes.plot(radii, [mean.value for mean in reference.distribution()], "k", lw=0.7, label="-split input")
    for name, label in {"auto": "-split auto", "0.6": "-split 0.6", "warm": "warmer"}.items():
        record = Record(engine, f"liquid-{name}")
        is_to_agree = name != "warm"
        relation = "as" if is_to_agree else "unlike"
        for quantity, digits, found, wanted in [
            ("Density, kg/m³", ".1f", record.density(), reference.density()),
            ("Diffusion, 1e-5 cm²/s", ".2f", record.diffusion(), reference.diffusion()),
        ]:
            passed = found.agrees_with(wanted) == is_to_agree
            yield Verdict(f"{quantity}, {label}", words(found, digits), f"{relation} {words(wanted, digits)}", passed)
        off = rms_standard_errors(record.distribution(), reference.distribution())
        bound = f"{'under' if is_to_agree else 'over'} {ALLOWED_RMS_STANDARD_ERRORS}"
        passed = (off < ALLOWED_RMS_STANDARD_ERRORS) == is_to_agree
        yield Verdict(f"O-O distribution, {label}", f"{off:.1f} errors off, RMS", bound, passed)
        axes.plot(radii, [mean.value for mean in record.distribution()], ".", ms=3, label=label)
    axes.set(xlabel="O-O distance, nm", ylabel="g(r)")


def check_list_age(engine: Path, axes: Axes) -> Iterator[Verdict]:
    """The run without a buffer must fail, which shows that the check can."""
    for name, is_to_be_flat in {"beads": True, "beads-unbuffered": False}.items():
        record = Record(engine, name)
        life, pressures = record.search_interval, record.series["Pressure"]
        lives = [pressures[start : start + life] for start in range(0, len(pressures) - life, life)]
        lives = lives[len(lives) // 5 :]
        by_age = [statistics.fmean(each) for each in zip(*lives, strict=True)]
        axes.plot([age / life for age in range(life)], [p - by_age[0] for p in by_age], label=name)
        half = life // 2
        rise = block_mean([statistics.fmean(one[half:]) - statistics.fmean(one[:half]) for one in lives], 10)
        is_flat = abs(rise.value) <= systems.PRESSURE_TOLERANCE + ALLOWED_STANDARD_ERRORS * rise.error
        wanted = f"{'within' if is_to_be_flat else 'beyond'} {systems.PRESSURE_TOLERANCE}"
        yield Verdict(f"Old less young list, bar, {name}", words(rise, ".2f"), wanted, is_flat == is_to_be_flat)
    axes.set(xlabel="Age of the list, over its life", ylabel="Change of pressure, bar")


def judge(folder: Path) -> bool:
    """Prints a table, draws FOLDER/validation.png, and says whether all checks passed."""
    engines = sorted(path for path in folder.glob("halite-*") if path.is_dir())
    if not engines:
        raise SystemExit(f"{folder} holds no runs")
    checks = check_drift, check_kinetic_energy, check_volume, check_split, check_list_age
    figure, panels = pyplot.subplots(len(engines), len(checks), figsize=(20, 3.6 * len(engines)), squeeze=False)
    passed = True
    print("| Ranks | Check | Found | Wanted, or GROMACS | |\n|---|---|---|---|---|")
    for engine, row in zip(engines, panels, strict=True):
        ranks = engine.name.removeprefix("halite-")
        for check, axes in zip(checks, row, strict=True):
            for verdict in check(engine, axes):
                outcome = "passed" if verdict.passed else "FAILED"
                print(f"| {ranks} | {verdict.check} | {verdict.found} | {verdict.wanted} | {outcome} |")
                passed &= verdict.passed
            axes.legend(fontsize=7, title=f"{ranks} rank(s)")
    figure.tight_layout()
    figure.savefig(folder / "validation.png", dpi=80)
    return passed
