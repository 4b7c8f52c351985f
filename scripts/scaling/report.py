"""A study's table."""

import csv
import math
from pathlib import Path
from typing import NamedTuple

from scaling.measured import PHASES, Measured
from scaling.model import Layout, Model, layout_of


class Row(NamedTuple):
    source: str  # "measured" or "model"
    layout: Layout
    on_gpu: bool
    step: float
    ns_per_day: float
    efficiency: float  # of the devices, against the first run
    run: Measured | None = None
    model_error: float | None = None  # of the step's time, in a measured row

    @property
    def device_hours_per_ns(self) -> float:
        return 24 * self.layout.devices / self.ns_per_day


def make_rows(runs: list[Measured], model: Model, weak: bool, most_ranks: int) -> list[Row]:
    """The measured runs, and then the projection, in which no two ranks share a device."""
    base = runs[0]

    def row(source: str, layout: Layout, step: float) -> Row:
        efficiency = layout.atoms / (step * layout.devices) / (base.atoms / (base.step * base.devices))
        return Row(source, layout, base.on_gpu, step, base.ns_per_day * base.step / step, efficiency)

    rows = [
        row("measured", layout_of(run), run.step)._replace(
            run=run, model_error=model.step(layout_of(run)) / run.step - 1
        )
        for run in runs
    ]
    devices_per_rank = 1 if base.on_gpu else base.devices // base.ranks
    for ranks in sorted({2**power for power in range(most_ranks.bit_length())} | {most_ranks}):
        atoms = base.atoms * ranks // base.ranks if weak else base.atoms
        layout = Layout(atoms, ranks, ranks * devices_per_rank, math.ceil(ranks / model.machine.ranks_per_node))
        if ranks >= base.ranks:
            rows.append(row("model", layout, model.step(layout)))
    return rows


def write_csv(rows: list[Row], path: Path) -> None:
    device = "gpu" if rows[0].on_gpu else "core"
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        columns = [
            "source",
            "atoms",
            "ranks",
            f"{device}s",
            "nodes",
            "ns_per_day",
            "efficiency",
            f"{device}_hours_per_ns",
        ]
        table.writerow([*columns, "step_us", "model_error", "load_imbalance", *(f"{phase}_us" for phase in PHASES)])
        for row in rows:
            values = [row.ns_per_day, row.efficiency, row.device_hours_per_ns, 1e6 * row.step]
            if row.run and row.model_error is not None:
                values += [row.model_error, row.run.imbalance, *(1e6 * seconds for seconds in row.run.phases.values())]
            blanks = [""] * (6 + len(PHASES) - len(values))
            table.writerow([row.source, *row.layout, *(f"{value:.6g}" for value in values), *blanks])


def summary(rows: list[Row]) -> str:
    lines = [f"{'Ranks':>6}{'GPUs' if rows[0].on_gpu else 'Cores':>7}{'ns/day':>10}{'Efficiency':>12}  Model's step"]
    for row in filter(lambda row: row.run, rows):
        figures = f"{row.ns_per_day:10.2f}{row.efficiency:12.0%}  {row.model_error:+.0%}"
        lines.append(f"{row.layout.ranks:6}{row.layout.devices:7}{figures}")
    return "\n".join(lines)
